//! Simulates a shell script's statements.

mod builtins;
mod conditions;
mod words;

use std::collections::HashMap;

use super::halt::{Halt, exit_code, unknown, unknown_use};
use super::streams::{Io, Sink};
use super::{Simulator, placeholder};
use crate::shell::outline::{Block, Redirect, SourceWord, Statement, StatementKind};

/// The values that a loop would take apart.
const MANY_LINES: &[&str] =
    &[placeholder::CHANGES, placeholder::OUTPUT, placeholder::CONTENT_OF, placeholder::COMMAND];

pub fn run(
    simulator: &mut Simulator,
    code: &str,
    arguments: &[String],
    io: &Io,
) -> Result<i32, Halt> {
    let script = simulator.parse(code)?;
    let state = ShellState { arguments: arguments.to_vec(), ..ShellState::default() };
    Shell { simulator, state, is_tested: false }.block(&script, io)
}

struct Shell<'s, 'w, 'a> {
    simulator: &'w mut Simulator<'a>,
    state: ShellState<'s>,
    /// The status is being tested, so `set -e` does not apply.
    is_tested: bool,
}

/// What a subshell gets a copy of.
#[derive(Clone, Default)]
struct ShellState<'s> {
    /// A plain variable is an array of one.
    variables: HashMap<String, Vec<String>>,
    functions: HashMap<&'s str, &'s Statement>,
    arguments: Vec<String>,
    /// Where it is, if not in the project's root.
    folder: Option<String>,
    status: i32,
    exits_on_error: bool,
    pipes_fail: bool,
}

impl<'s> Shell<'s, '_, '_> {
    fn block(&mut self, block: &'s [Statement], io: &Io) -> Result<i32, Halt> {
        block.iter().try_fold(0, |_, statement| self.statement(statement, io))
    }

    fn tested(&mut self, step: impl FnOnce(&mut Self) -> Result<i32, Halt>) -> Result<i32, Halt> {
        let outer = std::mem::replace(&mut self.is_tested, true);
        let status = step(self);
        self.is_tested = outer;
        status
    }

    fn subshell(&mut self, step: impl FnOnce(&mut Self) -> Result<i32, Halt>) -> Result<i32, Halt> {
        self.simulator.spend(self.state.variables.len() / 8)?;
        let outer = self.state.clone();
        let outcome = step(self);
        self.state = outer;
        exit_code(outcome)
    }

    fn statement(&mut self, statement: &'s Statement, io: &Io) -> Result<i32, Halt> {
        self.simulator.enter()?;
        let outcome = self.redirected(&statement.redirects, io).and_then(|io| {
            if statement.is_negated {
                self.tested(|shell| shell.node(&statement.node, &io))
                    .map(|status| i32::from(status == 0))
            } else if statement.in_background {
                self.subshell(|shell| shell.node(&statement.node, &io)).and(Ok(0))
            } else {
                self.node(&statement.node, &io)
            }
        });
        self.simulator.leave();
        let status = outcome?;
        self.state.status = status;
        let can_fail = matches!(
            statement.node,
            StatementKind::Simple { .. }
                | StatementKind::Pipeline(_)
                | StatementKind::Test(_)
                | StatementKind::Group { is_subshell: true, .. }
        );
        if status != 0
            && can_fail
            && self.state.exits_on_error
            && !self.is_tested
            && !statement.is_negated
        {
            return Err(Halt::Exit(status));
        }
        Ok(status)
    }

    fn redirected(&mut self, redirects: &'s [Redirect], io: &Io) -> Result<Io, Halt> {
        let mut io = io.clone();
        for redirect in redirects {
            let (stream, sink) = match redirect {
                Redirect::Input(file) if file.source == "/dev/stdin" => continue,
                Redirect::Input(file) => return unknown_use(&format!("< {}", file.source)),
                Redirect::Text(text) => {
                    io.input = Some(self.text(text, &io)?);
                    continue;
                }
                Redirect::Duplicate { from, to: 1 } => (*from, io.output.clone()),
                Redirect::Duplicate { from, to: 2 } => (*from, io.errors.clone()),
                Redirect::Duplicate { .. } => {
                    return unknown("it uses file descriptors of its own");
                }
                Redirect::Output { stream, target, appends } => match self.text(target, &io)? {
                    // A hook has no terminal.
                    file if file == "/dev/null" || file == "/dev/tty" => (*stream, Sink::Nowhere),
                    file if *appends => (*stream, Sink::File(file)),
                    _ => return unknown_use(&format!("> {}", target.source)),
                },
            };
            *(if stream == 1 { &mut io.output } else { &mut io.errors }) = sink;
        }
        Ok(io)
    }

    fn node(&mut self, node: &'s StatementKind, io: &Io) -> Result<i32, Halt> {
        match node {
            StatementKind::Simple { assignments, words } => self.simple(assignments, words, io),
            StatementKind::Pipeline(stages) => self.pipeline(stages, io),
            StatementKind::Chain(links) => {
                let mut status = 0;
                for (at, (needs_success, link)) in links.iter().enumerate() {
                    status = match (*needs_success == (status == 0), at + 1 == links.len()) {
                        (false, _) => status,
                        (true, false) => self.tested(|shell| shell.statement(link, io))?,
                        (true, true) => self.statement(link, io)?,
                    };
                }
                Ok(status)
            }
            StatementKind::If(branches) => {
                for (condition, body) in branches {
                    if self.tested(|shell| shell.block(condition, io))? == 0 {
                        return self.block(body, io);
                    }
                }
                Ok(0)
            }
            StatementKind::Case { subject, arms } => self.case(subject, arms, io),
            StatementKind::For { name, items, body } => {
                let items = self.fields(items, io)?;
                self.each(name, items, body, io)
            }
            StatementKind::While { condition, body } => {
                // Only `while read NAME`, which takes our one value as one line.
                let [Statement { node: StatementKind::Simple { words, .. }, .. }] = &condition[..]
                else {
                    return unknown_use("while");
                };
                let Some(name) = builtins::read_into(&self.fields(words, io)?) else {
                    return unknown_use("while");
                };
                let lines = self.simulator.read(io)?.lines().map(str::to_owned).collect();
                self.each(&name, lines, body, io)
            }
            StatementKind::Group { body, is_subshell: true } => {
                self.subshell(|shell| shell.block(body, io))
            }
            StatementKind::Group { body, .. } => self.block(body, io),
            StatementKind::Test(words) => self.double_brackets(words, io),
            StatementKind::Function { name, body } => {
                self.state.functions.insert(name, body);
                Ok(0)
            }
            StatementKind::Other(_) => unknown("it uses arithmetic or another rare construct"),
        }
    }

    fn pipeline(&mut self, stages: &'s [Statement], io: &Io) -> Result<i32, Halt> {
        let (mut input, mut status) = (io.input.clone(), 0);
        for (at, stage) in stages.iter().enumerate() {
            let is_last = at + 1 == stages.len();
            let inner = Io { input, ..if is_last { io.clone() } else { io.piped() } };
            let own = self.subshell(|shell| shell.statement(stage, &inner))?;
            status = if self.state.pipes_fail && own == 0 { status } else { own };
            input = (!is_last).then(|| inner.output.take());
        }
        Ok(status)
    }

    fn case(
        &mut self,
        subject: &'s SourceWord,
        arms: &'s [(Vec<SourceWord>, Block)],
        io: &Io,
    ) -> Result<i32, Halt> {
        let subject = self.text(subject, io)?;
        for (patterns, body) in arms {
            let patterns =
                patterns.iter().map(|it| self.pattern(it, io)).collect::<Result<Vec<_>, _>>()?;
            let (expressions, spellings): (Vec<_>, Vec<_>) = patterns.into_iter().unzip();
            if self.simulator.matches(&subject, &expressions.join("|"), &spellings.join("|"))? {
                return self.block(body, io);
            }
        }
        Ok(0)
    }

    fn each(
        &mut self,
        name: &str,
        items: Vec<String>,
        body: &'s [Statement],
        io: &Io,
    ) -> Result<i32, Halt> {
        let mut status = 0;
        for item in items {
            if MANY_LINES.iter().any(|it| item.contains(it)) {
                return unknown("it loops over a program's output");
            }
            self.state.variables.insert(name.to_owned(), vec![item]);
            status = match self.block(body, io) {
                Err(Halt::Break) => return Ok(0),
                Err(Halt::Continue) => 0,
                other => other?,
            };
        }
        Ok(status)
    }
}
