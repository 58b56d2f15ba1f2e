//! Reads Bash. shuck supplies the statements; their words are expanded from the source text.

mod braces;
mod compound;
mod conditions;
mod loose;
pub mod outline;
mod scan;
mod simple;
mod skeleton;
mod words;

use shuck_ast as ast;
use shuck_parser::parser::{ParseResult, Parser};
use shuck_parser::{ShellDialect, ShellProfile};

use self::simple::Redirect;
use self::skeleton::Skeleton;
use super::machine::Machine;
use super::{Dialect, Word};

/// A syntax tree is many times the size of its text, so a long script is parsed piece by piece.
const PIECE_LENGTH: usize = 8 << 10;

pub(super) fn read(machine: &mut Machine, mut source: &str, stdin: Option<&Word>) -> Word {
    let (mut output, mut length) = (Word::default(), PIECE_LENGTH);
    while !source.is_empty() && !machine.stopped() {
        let piece = loose::first_commands(source, length);
        output.append(match parse(piece, machine.depth_left()) {
            Some((parsed, skeleton)) if parsed.is_ok() => {
                let reader = Reader { source: piece, skeleton: &skeleton };
                reader.statements(machine, &parsed.file.body, stdin, piece.len() < source.len())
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

fn parse(source: &str, max_depth: usize) -> Option<(ParseResult, Skeleton)> {
    // With its default depth the parser overflows the 1 MB stack that Windows gives us.
    let fuel = 100_000 + 4 * source.len();
    let profile = ShellProfile::native(ShellDialect::Bash);
    let skeleton = Skeleton::of(source)?;
    Some((
        Parser::with_limits_and_profile(&skeleton.text, max_depth, fuel, profile).parse(),
        skeleton,
    ))
}

fn pipes(operator: ast::BinaryOp) -> bool {
    matches!(operator, ast::BinaryOp::Pipe | ast::BinaryOp::PipeAll)
}

fn has_fallback(statement: &ast::Stmt) -> bool {
    matches!(&statement.command, ast::Command::Binary(binary) if binary.op == ast::BinaryOp::Or)
}

/// The first statement of a list or pipeline, and the others from the last one back. The tree nests
/// one level per link, so it is flattened, not recursed into.
fn links(binary: &ast::BinaryCommand) -> (&ast::Stmt, Vec<(ast::BinaryOp, &ast::Stmt)>) {
    let mut links = vec![(binary.op, &*binary.right)];
    let mut first = &*binary.left;
    while let ast::Command::Binary(inner) = &first.command
        && pipes(inner.op) == pipes(binary.op)
        && first.redirects.is_empty()
    {
        links.push((inner.op, &inner.right));
        first = &inner.left;
    }
    (first, links)
}

/// The words of `text`, for programs that split a string as a shell would.
pub(super) fn split(machine: &mut Machine, text: &str) -> Vec<Word> {
    let mut fields = Vec::new();
    for source in loose::words(text) {
        words::fields(machine, source, &mut fields);
    }
    fields
}

#[derive(Clone, Copy)]
struct Reader<'s> {
    source: &'s str,
    skeleton: &'s Skeleton,
}

impl<'s> Reader<'s> {
    fn text(self, span: ast::Span) -> &'s str {
        let [start, end] = [span.start, span.end].map(|at| self.skeleton.in_source(at.offset()));
        self.source.get(start..end).unwrap_or_default()
    }

    fn sequence(
        self,
        machine: &mut Machine,
        sequence: &ast::StmtSeq,
        stdin: Option<&Word>,
    ) -> Word {
        self.statements(machine, sequence, stdin, false)
    }

    /// With `goes_on`, more statements follow in the next piece of the script.
    fn statements(
        self,
        machine: &mut Machine,
        sequence: &ast::StmtSeq,
        stdin: Option<&Word>,
        goes_on: bool,
    ) -> Word {
        let (mut output, mut statements) = (Word::default(), sequence.iter().peekable());
        while let Some(statement) = statements.next() {
            let departure = machine.departure();
            output.append(
                if matches!(statement.terminator, Some(ast::StmtTerminator::Background(_))) {
                    machine.script.dynamic = true;
                    self.forked(machine, statement, stdin)
                } else {
                    self.statement(machine, statement, stdin)
                },
            );
            if goes_on || statements.peek().is_some() {
                machine.undo_failed_cd(departure, has_fallback(statement));
            }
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
                    machine.script.dynamic = true;
                    machine
                        .nested(|machine| self.compound(machine, compound, statement.span, stdin))
                }
                ast::Command::Function(function) => {
                    for name in function.static_names() {
                        let body = ast::Span::from_positions(
                            function.header.span().end,
                            function.span.end,
                        );
                        machine.define(name.to_string(), self.text(body), Dialect::Bash, true);
                    }
                    Word::default()
                }
                _ => loose::read(machine, self.text(statement.span), stdin),
            };
            (index, output)
        })
    }

    fn simple_words(self, command: &ast::Command) -> Option<Vec<&'s str>> {
        let (assignments, name, rest): (_, _, Vec<_>) = match command {
            ast::Command::Simple(simple) => (
                &simple.assignments,
                simple.name.span,
                simple.args.iter().map(|word| word.span).collect(),
            ),
            ast::Command::Decl(clause) => {
                let span = |operand: &ast::DeclOperand| match operand {
                    ast::DeclOperand::Flag(word) | ast::DeclOperand::Dynamic(word) => word.span,
                    ast::DeclOperand::Name(name) => name.span,
                    ast::DeclOperand::Assignment(assignment) => assignment.span,
                };
                (
                    &clause.assignments,
                    clause.variant_span,
                    clause.operands.iter().map(span).collect(),
                )
            }
            ast::Command::Builtin(builtin) => {
                return Some(loose::words(self.text(match builtin {
                    ast::BuiltinCommand::Break(command) => command.span,
                    ast::BuiltinCommand::Continue(command) => command.span,
                    ast::BuiltinCommand::Return(command) => command.span,
                    ast::BuiltinCommand::Exit(command) => command.span,
                })));
            }
            _ => return None,
        };
        let spans = assignments.iter().map(|assignment| assignment.span).chain([name]).chain(rest);
        Some(spans.map(|span| self.text(span)).filter(|word| !word.is_empty()).collect())
    }

    fn redirect(self, redirect: &ast::Redirect) -> Option<Redirect<'s>> {
        if let Some(ast::Heredoc { delimiter, body }) = redirect.heredoc() {
            let (expands, strips_tabs) = (delimiter.expands_body, delimiter.strip_tabs);
            return Some(Redirect::Heredoc { body: self.text(body.span), expands, strips_tabs });
        }
        let target = self.text(redirect.word_target()?.span);
        Some(match redirect.kind {
            ast::RedirectKind::Input => Redirect::Input(target),
            ast::RedirectKind::HereString => Redirect::HereString(target),
            ast::RedirectKind::DupInput | ast::RedirectKind::DupOutput => {
                Redirect::Duplicate(target)
            }
            kind => Redirect::Output {
                target,
                append: kind == ast::RedirectKind::Append,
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
        if pipes(binary.op) {
            let output = self.forked(machine, first, stdin);
            return links
                .iter()
                .rev()
                .fold(output, |input, (_, next)| self.forked(machine, next, Some(&input)));
        }
        let mut output = self.statement(machine, first, stdin);
        let rest = |machine: &mut Machine| {
            let (mut output, mut absent) = (Word::default(), self.test(machine, first));
            for &(operator, next) in links.iter().rev() {
                let run = |machine: &mut Machine| self.statement(machine, next, stdin);
                output.append(match operator {
                    ast::BinaryOp::And => machine.without(absent.on_success.clone(), run),
                    _ => machine.without(absent.on_failure.clone(), |it| it.perhaps(run)),
                });
                absent = self.joined(machine, absent, operator, next);
            }
            output
        };
        // A command before `&&` is expected to succeed; a test is not.
        let tests = ["[", "test ", "false", "!", "grep "]
            .iter()
            .any(|test| self.text(first.span).starts_with(test));
        output.append(if tests { machine.perhaps(rest) } else { rest(machine) });
        output
    }
}
