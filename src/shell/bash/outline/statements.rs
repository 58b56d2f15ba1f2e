//! shuck's statements as our own.

use shuck_ast as ast;

use super::tree::{Assignment, Block, Redirect, SourceWord, Statement, StatementKind, SyntaxError};
use crate::shell::bash::lexer;
use crate::shell::bash::syntax::{self, Syntax};
use crate::shell::model::MAX_DEPTH;

pub fn read(source: &str) -> Result<Block, SyntaxError> {
    read_from(source, 1, 0)
}

/// The offset of a word that runs to the end for want of a closing quote or bracket.
fn unclosed_word(source: &str) -> Option<usize> {
    const END: &str = "\n\nend";
    let marked = [source, END].concat();
    let length = lexer::words(&marked).last().filter(|word| word.ends_with(END))?.len();
    Some(marked.len() - length)
}

fn read_from(source: &str, line: usize, depth: usize) -> Result<Block, SyntaxError> {
    let too_much = || SyntaxError { line, cause: String::new(), is_our_limit: true };
    let (parsed, skeleton) =
        &syntax::parse(source, (2 * MAX_DEPTH).saturating_sub(depth)).ok_or_else(too_much)?;
    let line_ends = &memchr::memchr_iter(b'\n', source.as_bytes()).collect::<Vec<_>>();
    let reader =
        Outliner { syntax: Syntax { source, skeleton }, line_ends, first_line: line, line, depth };
    // The parser never sees inside words. One that is not closed hides the last line break too.
    let may_be_open = depth == 0 && !skeleton.text.ends_with('\n');
    if let Some(offset) = may_be_open.then(|| unclosed_word(source)).flatten() {
        let cause = "a quote or bracket is never closed".to_owned();
        return Err(SyntaxError { line: reader.line_at(offset), cause, is_our_limit: false });
    } else if parsed.is_ok() {
        return Ok(reader.block(&parsed.file.body));
    }
    let shuck_parser::Error::Parse { message, .. } = parsed.strict_error();
    let offset =
        parsed.diagnostics.first().map_or(0, |it| skeleton.in_source(it.span.start.offset()));
    let is_our_limit = message.contains("too deep") || message.contains("fuel");
    Err(SyntaxError { line: reader.line_at(offset), cause: message, is_our_limit })
}

#[derive(Clone, Copy)]
pub(super) struct Outliner<'s> {
    pub syntax: Syntax<'s>,
    pub line_ends: &'s [usize],
    /// Where the text starts in the file, since it may be the inside of a substitution.
    pub first_line: usize,
    /// The line of the statement that is being read.
    pub line: usize,
    pub depth: usize,
}

impl Outliner<'_> {
    pub(super) fn nested(self, source: &str) -> Option<Block> {
        (self.depth < MAX_DEPTH).then(|| read_from(source, self.line, self.depth + 1).ok())?
    }

    fn line_at(self, offset: usize) -> usize {
        self.first_line + self.line_ends.partition_point(|end| *end < offset)
    }

    fn at(self, span: ast::Span) -> SourceWord {
        self.source_word(self.syntax.text(span))
    }

    fn block(self, sequence: &ast::StmtSeq) -> Block {
        sequence.iter().map(|statement| self.statement(statement)).collect()
    }

    fn statement(self, statement: &ast::Stmt) -> Statement {
        let start = self.syntax.skeleton.in_source(statement.span.start.offset());
        let line = self.line_at(start);
        let this = Self { line, depth: self.depth + 1, ..self };
        let words = self.syntax.simple_words(&statement.command);
        let node = match (&statement.command, words) {
            (_, Some(words)) => this.simple(&words),
            (ast::Command::Binary(binary), _) => this.chain(binary),
            (ast::Command::Compound(compound), _) => this.compound(compound),
            (ast::Command::Function(function), _) => StatementKind::Function {
                name: function.static_names().map(ToString::to_string).next().unwrap_or_default(),
                body: Box::new(this.statement(&function.body)),
            },
            _ => StatementKind::Other(Vec::new()),
        };
        // The parser is not shown the `!` before a subshell, so which one it negates is unknown.
        let before =
            self.syntax.source.get(..start).unwrap_or_default().trim_end_matches([' ', '(', '\n']);
        let node = match node {
            StatementKind::Group { body, is_subshell: true } if before.ends_with('!') => {
                StatementKind::Other(body)
            }
            node => node,
        };
        Statement {
            line,
            node,
            is_negated: statement.negated,
            in_background: matches!(statement.terminator, Some(ast::StmtTerminator::Background(_))),
            redirects: statement.redirects.iter().flat_map(|it| this.redirect(it)).collect(),
        }
    }

    fn simple(self, sources: &[&str]) -> StatementKind {
        let first = sources.first().copied().unwrap_or_default();
        if lexer::declares(first) {
            let assignments = sources.iter().filter_map(|it| {
                Some(Assignment { is_exported: first == "export", ..self.assignment(it)? })
            });
            return StatementKind::Simple { assignments: assignments.collect(), words: Vec::new() };
        }
        let assignments: Vec<_> = sources.iter().map_while(|it| self.assignment(it)).collect();
        let words =
            sources[assignments.len()..].iter().map(|word| self.source_word(word)).collect();
        StatementKind::Simple { assignments, words }
    }

    fn assignment(self, source: &str) -> Option<Assignment> {
        let (name, operator, value) = lexer::assignment(source)?;
        let array = value.strip_prefix('(').and_then(|items| items.strip_suffix(')'));
        let values = array.map_or_else(|| vec![value], lexer::words);
        Some(Assignment {
            name: name.to_owned(),
            values: values.into_iter().map(|value| self.source_word(value)).collect(),
            is_array: array.is_some() || operator.starts_with('['),
            appends: !operator.is_empty(),
            is_exported: false,
        })
    }

    fn redirect(self, redirect: &ast::Redirect) -> Vec<Redirect> {
        use ast::RedirectKind as Kind;
        if let Some(heredoc) = redirect.heredoc() {
            return vec![Redirect::Text(self.heredoc(heredoc))];
        }
        let Some(target) = redirect.word_target().map(|word| self.at(word.span)) else {
            return Vec::new();
        };
        let stream = redirect.fd.unwrap_or(1);
        match (redirect.kind, target.source.parse()) {
            (Kind::Input | Kind::DupInput, _) => vec![Redirect::Input(target)],
            (Kind::HereString, _) => vec![Redirect::Text(target)],
            (Kind::DupOutput, Ok(to)) => vec![Redirect::Duplicate { from: stream, to }],
            (Kind::OutputBoth | Kind::DupOutput, _) => vec![
                Redirect::Output { stream, target, appends: false },
                Redirect::Duplicate { from: 2, to: 1 },
            ],
            _ if target.source == "/dev/stderr" => {
                vec![Redirect::Duplicate { from: stream, to: 2 }]
            }
            (kind, _) => vec![Redirect::Output { stream, target, appends: kind == Kind::Append }],
        }
    }

    fn chain(self, binary: &ast::BinaryCommand) -> StatementKind {
        let (first, links) = syntax::links(binary);
        let first = (ast::BinaryOp::And, first);
        let links = [first].into_iter().chain(links.into_iter().rev());
        let links =
            links.map(|(operator, it)| (operator == ast::BinaryOp::And, self.statement(it)));
        if syntax::pipes(binary.op) {
            StatementKind::Pipeline(links.map(|(_, statement)| statement).collect())
        } else {
            StatementKind::Chain(links.collect())
        }
    }

    fn compound(self, compound: &ast::CompoundCommand) -> StatementKind {
        use ast::CompoundCommand as Compound;
        match compound {
            Compound::Subshell(body) => {
                StatementKind::Group { body: self.block(body), is_subshell: true }
            }
            Compound::BraceGroup(body) => {
                StatementKind::Group { body: self.block(body), is_subshell: false }
            }
            Compound::If(branch) => {
                let later = branch.elif_branches.iter().map(|(condition, body)| (condition, body));
                let branches = [(&branch.condition, &branch.then_branch)].into_iter().chain(later);
                let branches =
                    branches.map(|(condition, body)| (self.block(condition), self.block(body)));
                let otherwise =
                    branch.else_branch.iter().map(|body| (Vec::new(), self.block(body)));
                StatementKind::If(branches.chain(otherwise).collect())
            }
            Compound::For(each) => StatementKind::For {
                name: each.targets.first().map_or("", |it| self.syntax.text(it.span)).to_owned(),
                items: match &each.words {
                    Some(words) => words.iter().map(|word| self.at(word.span)).collect(),
                    None => vec![self.source_word("\"$@\"")],
                },
                body: self.block(&each.body),
            },
            Compound::While(repeat) => StatementKind::While {
                condition: self.block(&repeat.condition),
                body: self.block(&repeat.body),
            },
            Compound::Case(case) => self.case(case),
            Compound::Conditional(test) => {
                let mut words = Vec::new();
                match self.test(&test.expression, 0, &mut words) {
                    Some(()) => StatementKind::Test(words),
                    None => StatementKind::Other(Vec::new()),
                }
            }
            Compound::Until(repeat) => StatementKind::Other(self.block(&repeat.body)),
            Compound::ArithmeticFor(repeat) => StatementKind::Other(self.block(&repeat.body)),
            _ => StatementKind::Other(Vec::new()),
        }
    }

    fn case(self, case: &ast::CaseCommand) -> StatementKind {
        let bodies = case.cases.iter().map(|arm| self.block(&arm.body));
        if case.cases.iter().any(|arm| arm.terminator != ast::CaseTerminator::Break) {
            return StatementKind::Other(bodies.flatten().collect());
        }
        let patterns =
            |arm: &ast::CaseItem| arm.patterns.iter().map(|it| self.at(it.span)).collect();
        let arms = case.cases.iter().map(patterns).zip(bodies).collect();
        StatementKind::Case { subject: self.at(case.word.span), arms }
    }

    fn test(
        self,
        test: &ast::ConditionalExpr,
        depth: usize,
        words: &mut Vec<SourceWord>,
    ) -> Option<()> {
        use ast::ConditionalExpr as Test;
        match test {
            _ if depth > 4 * MAX_DEPTH => return None,
            Test::Binary(binary) => {
                self.test(&binary.left, depth + 1, words)?;
                words.push(self.at(binary.op_span));
                self.test(&binary.right, depth + 1, words)?;
            }
            Test::Unary(unary) => {
                words.push(self.at(unary.op_span));
                self.test(&unary.expr, depth + 1, words)?;
            }
            Test::Parenthesized(group) => {
                words.push(self.source_word("("));
                self.test(&group.expr, depth + 1, words)?;
                words.push(self.source_word(")"));
            }
            Test::Word(word) | Test::Regex(word) => words.push(self.at(word.span)),
            Test::Pattern(pattern) => words.push(self.at(pattern.span)),
            Test::VarRef(reference) => words.push(self.at(reference.span)),
        }
        Some(())
    }
}
