//! Follows Bash's lists, pipelines, groups, branches and loops.

use std::mem::replace;

use shuck_ast as ast;
use shuck_parser::parser::ParseResult;

use super::lexer::{self, RawRedirect};
use super::scan::HeredocStyle;
use super::syntax::{Syntax, links, parse, pipes};
use super::{loose, simple, words};
use crate::shell::machine::{Machine, StatementStart, WriteMode};
use crate::shell::model::{Dialect, Word};

/// A syntax tree is many times the size of its text, so a long script is parsed piece by piece.
const PIECE_LENGTH: usize = 8 << 10;

pub fn read(machine: &mut Machine, mut source: &str, stdin: Option<&Word>) -> Word {
    let (mut output, mut length) = (Word::default(), PIECE_LENGTH);
    let mut previous = None;
    while !source.is_empty() && !machine.stopped() {
        let piece = lexer::first_commands(source, length);
        output.append(match parse(piece, machine.depth_left()) {
            Some((parsed, skeleton)) if parsed.is_ok() => {
                let syntax = Syntax { source: piece, skeleton: &skeleton };
                syntax.statements(machine, &parsed.file.body, stdin, &mut previous)
            }
            Some((parsed, _)) if is_too_deep(&parsed) => {
                machine.too_deep();
                break;
            }
            // The piece may end inside a block.
            _ if piece.len() < source.len() => {
                length = 2 * piece.len();
                continue;
            }
            _ => loose::read(machine, piece, stdin),
        });
        (source, length) = (&source[piece.len()..], PIECE_LENGTH);
    }
    output
}

fn is_too_deep(parsed: &ParseResult) -> bool {
    parsed.terminal_error.as_ref().is_some_and(|error| error.to_string().contains("too deep"))
}

fn has_fallback(statement: &ast::Stmt) -> bool {
    matches!(&statement.command, ast::Command::Binary(binary) if binary.op == ast::BinaryOp::Or)
}

/// Whether the statement is `exit`, or a group that ends with it.
fn exits(statement: &str) -> bool {
    let last = statement.trim_end_matches(['}', ';', ' ', '\n']).rsplit([';', '\n', '{']).next();
    matches!(last.and_then(|last| last.split_whitespace().next()), Some("exit" | "return"))
}

impl<'s> Syntax<'s> {
    fn sequence(
        self,
        machine: &mut Machine,
        sequence: &ast::StmtSeq,
        stdin: Option<&Word>,
    ) -> Word {
        self.statements(machine, sequence, stdin, &mut None)
    }

    /// `previous` is where the last statement started, which may be in the piece before this one.
    fn statements(
        self,
        machine: &mut Machine,
        sequence: &ast::StmtSeq,
        stdin: Option<&Word>,
        previous: &mut Option<StatementStart>,
    ) -> Word {
        let mut output = Word::default();
        for statement in sequence.iter() {
            if let Some(before) = previous.take() {
                machine.end_statement(before);
            }
            previous.insert(machine.statement_start()).has_fallback = has_fallback(statement);
            output.append(
                if matches!(statement.terminator, Some(ast::StmtTerminator::Background(_))) {
                    (machine.script.is_dynamic, machine.script.starts_job) = (true, true);
                    self.forked(machine, statement, stdin)
                } else {
                    self.statement(machine, statement, stdin)
                },
            );
        }
        output
    }

    fn forked(self, machine: &mut Machine, statement: &ast::Stmt, stdin: Option<&Word>) -> Word {
        machine.isolated(|machine| {
            machine.context.parallel = true;
            self.statement(machine, statement, stdin)
        })
    }

    fn statement(self, machine: &mut Machine, statement: &ast::Stmt, stdin: Option<&Word>) -> Word {
        if machine.stopped() {
            return Word::default();
        }
        let redirects: Vec<_> =
            statement.redirects.iter().filter_map(|redirect| self.redirect(redirect)).collect();
        if let Some(words) = self.simple_words(&statement.command) {
            return simple::run(machine, &words, &redirects, stdin);
        }
        simple::redirected(machine, &redirects, stdin, |machine, stdin| {
            let (index, stdin) = (machine.script.commands.len(), stdin.as_deref());
            let output = match &statement.command {
                ast::Command::Binary(binary) => self.chain(machine, binary, stdin),
                ast::Command::Compound(compound) => {
                    machine.script.is_dynamic = true;
                    machine
                        .nested(|machine| self.compound(machine, compound, statement.span, stdin))
                }
                ast::Command::Function(function) => {
                    for name in function.static_names() {
                        let body = ast::Span::from_positions(
                            function.header.span().end,
                            function.span.end,
                        );
                        machine.define(name.to_string(), self.text(body), Dialect::Bash);
                    }
                    Word::default()
                }
                _ => loose::read(machine, self.text(statement.span), stdin),
            };
            (index, output)
        })
    }

    fn redirect(self, redirect: &ast::Redirect) -> Option<RawRedirect<'s>> {
        if let Some(ast::Heredoc { delimiter, body }) = redirect.heredoc() {
            let style =
                HeredocStyle { expands: delimiter.expands_body, strips_tabs: delimiter.strip_tabs };
            return Some(RawRedirect::Heredoc(self.text(body.span), style));
        }
        let target = self.text(redirect.word_target()?.span);
        Some(match redirect.kind {
            ast::RedirectKind::Input => RawRedirect::Input(target),
            ast::RedirectKind::HereString => RawRedirect::HereString(target),
            ast::RedirectKind::DupInput | ast::RedirectKind::DupOutput => {
                RawRedirect::Duplicate(target)
            }
            kind => RawRedirect::Output {
                target,
                mode: match kind {
                    ast::RedirectKind::Append => WriteMode::Append,
                    _ => WriteMode::Replace,
                },
                stdout: redirect.fd.is_none_or(|descriptor| descriptor == 1),
            },
        })
    }

    fn chain(
        self,
        machine: &mut Machine,
        binary: &ast::BinaryCommand,
        stdin: Option<&Word>,
    ) -> Word {
        let (first, links) = links(binary);
        let mut start = machine.script.commands.len();
        if pipes(binary.op) {
            let output = self.forked(machine, first, stdin);
            return links.iter().rev().fold(output, |input, (_, next)| {
                machine.resume_on_failure(replace(&mut start, machine.script.commands.len()));
                self.forked(machine, next, Some(&input))
            });
        }
        let mut output = self.statement(machine, first, stdin);
        let mut rest = |machine: &mut Machine| {
            let (mut output, mut absent) = (Word::default(), self.test(machine, first));
            for &(operator, next) in links.iter().rev() {
                if operator == ast::BinaryOp::Or {
                    let failing = replace(&mut start, machine.script.commands.len());
                    if exits(self.text(next.span)) {
                        machine.exit_on_failure(failing);
                    } else {
                        machine.resume_on_failure(failing);
                    }
                }
                let run = |machine: &mut Machine| self.statement(machine, next, stdin);
                output.append(match operator {
                    ast::BinaryOp::And => machine.assuming_absent(absent.on_success.clone(), run),
                    _ => machine
                        .assuming_absent(absent.on_failure.clone(), |it| it.conditionally(run)),
                });
                absent = self.joined(machine, absent, operator, next);
            }
            output
        };
        // A command before `&&` is expected to succeed; a test is not.
        let tests = ["[", "test ", "false", "!", "grep "]
            .iter()
            .any(|test| self.text(first.span).starts_with(test));
        output.append(if tests { machine.conditionally(rest) } else { rest(machine) });
        output
    }

    fn compound(
        self,
        machine: &mut Machine,
        compound: &ast::CompoundCommand,
        span: ast::Span,
        stdin: Option<&Word>,
    ) -> Word {
        use ast::CompoundCommand as Compound;
        let mut branches = Vec::new();
        match compound {
            Compound::Subshell(body) => {
                return machine.isolated(|machine| self.sequence(machine, body, stdin));
            }
            Compound::BraceGroup(body) => return self.sequence(machine, body, stdin),
            Compound::Coproc(coproc) => return self.forked(machine, &coproc.body, None),
            Compound::Time(time) => {
                let timed = time.command.as_ref().map(|it| self.statement(machine, it, stdin));
                return timed.unwrap_or_default();
            }
            Compound::For(each) => {
                let name = each.targets.first().map_or("", |target| self.text(target.span));
                return self.for_loop(machine, name, each.words.as_deref(), &each.body, stdin);
            }
            Compound::Select(select) => {
                let items = Some(&select.words[..]);
                return self.for_loop(machine, &select.variable, items, &select.body, stdin);
            }
            Compound::If(branch) => return self.if_statement(machine, branch, stdin),
            Compound::While(repeat) => {
                self.sequence(machine, &repeat.condition, stdin);
                branches.push(&repeat.body);
            }
            Compound::Until(repeat) => {
                self.sequence(machine, &repeat.condition, stdin);
                branches.push(&repeat.body);
            }
            Compound::ArithmeticFor(repeat) => {
                words::text(
                    machine,
                    self.text(repeat.left_paren_span.merge(repeat.right_paren_span)),
                );
                branches.push(&repeat.body);
            }
            Compound::Case(case) => {
                let patterns =
                    case.cases.iter().flat_map(|item| &item.patterns).map(|pattern| pattern.span);
                for span in patterns.chain([case.word.span]) {
                    words::single(machine, self.text(span));
                }
                branches.extend(case.cases.iter().map(|item| &item.body));
            }
            Compound::Conditional(test) => {
                machine.checks_folders = true;
                words::single(machine, self.text(test.span));
            }
            Compound::Arithmetic(sum) => drop(words::text(machine, self.text(sum.span))),
            Compound::Repeat(_) | Compound::Foreach(_) | Compound::Always(_) => {
                return loose::read(machine, self.text(span), stdin);
            }
        }
        let mut output = Word::default();
        for branch in branches {
            output.append(machine.conditionally(|machine| self.sequence(machine, branch, stdin)));
        }
        output
    }

    fn if_statement(
        self,
        machine: &mut Machine,
        choice: &ast::IfCommand,
        stdin: Option<&Word>,
    ) -> Word {
        let start = machine.script.commands.len();
        self.sequence(machine, &choice.condition, stdin);
        let absent = self.absent_after(machine, &choice.condition);
        let branch = |machine: &mut Machine, body| {
            machine.conditionally(|machine| self.sequence(machine, body, stdin))
        };
        let mut output =
            machine.assuming_absent(absent.on_success, |it| branch(it, &choice.then_branch));
        machine.resume_on_failure(start);
        let others = choice.elif_branches.iter().flat_map(|(condition, body)| [condition, body]);
        for other in others.chain(&choice.else_branch) {
            output
                .append(machine.assuming_absent(absent.on_failure.clone(), |it| branch(it, other)));
        }
        output
    }

    fn for_loop(
        self,
        machine: &mut Machine,
        name: &str,
        list: Option<&[ast::Word]>,
        body: &ast::StmtSeq,
        stdin: Option<&Word>,
    ) -> Word {
        let mut items = Vec::new();
        match list {
            Some(list) => list
                .iter()
                .for_each(|word| words::fields(machine, self.text(word.span), &mut items)),
            None => words::fields(machine, "\"$@\"", &mut items),
        }
        // A body that enters each folder can be followed only with the folders' names.
        if let [only] = items.as_slice() {
            items = machine.folders(only.clone());
        }
        let mut output = Word::default();
        for item in machine.iterations(items, &format!("${name}")) {
            machine.charge(self.text(body.span).len());
            machine.variables.set(name, item);
            output.append(self.sequence(machine, body, stdin));
        }
        output
    }
}
