//! The functions, aliases and traps that a script defines.

use std::mem::take;

use super::{ARGUMENTS, Machine};
use crate::shell::model::{Command, Dialect, Script, Word};

/// A function that the script defines. Its body is kept as text and read at each call.
pub(super) struct Function {
    body: String,
    dialect: Dialect,
    called: bool,
    running: bool,
}

impl Machine<'_> {
    /// Follows a command into the function or the program of its name.
    pub(super) fn follow(&mut self, command: &Command) -> Word {
        let name =
            if command.dialect == Dialect::Bash { &command.name.text } else { &command.program };
        let finds_functions = take(&mut self.context.finds_functions);
        match self.functions.get(name).filter(|it| finds_functions && it.dialect == command.dialect)
        {
            Some(function) if !function.running => {
                self.call_function(name, Word::list(command.args.clone()), command.stdin.as_ref())
            }
            running => {
                let forks_itself = running.is_some() && self.context.parallel;
                self.current().forks_itself = forks_itself;
                (self.callbacks.follow_program)(self, command)
            }
        }
    }

    /// The body is followed at the end if nothing has called it by then.
    pub fn define(&mut self, name: String, body: &str, dialect: Dialect) {
        self.script.is_dynamic = true;
        self.defined.push(name.clone());
        let function = Function { body: body.to_owned(), dialect, called: false, running: false };
        let replaced = self
            .functions
            .insert(name, function)
            .filter(|old| !old.called && old.dialect == Dialect::Bash);
        self.traps.extend(replaced.map(|old| Word::literal(old.body)));
    }

    /// Unlike a function's body, an alias is followed only where it is used.
    pub fn define_alias(&mut self, name: &str, value: &str) {
        self.define(name.to_owned(), &format!("{value} \"$@\""), Dialect::Bash);
        self.functions.entry(name.to_owned()).and_modify(|alias| alias.called = true);
    }

    pub fn defines(&self, name: &str) -> bool {
        self.functions.get(name).is_some_and(|function| !function.running)
    }

    /// Runs `inner` and leaves no record of what it would do.
    pub fn dry_run(&mut self, inner: impl FnOnce(&mut Self) -> Word) -> Word {
        let Script { commands, effects, queries, substitutions, .. } = &self.script;
        let lengths = (commands.len(), effects.len(), queries.len(), substitutions.len());
        let kept = (
            take(&mut self.functions),
            take(&mut self.files),
            self.previous_dir.clone(),
            take(&mut self.pushed_dirs),
            self.inert_commands,
        );
        let output = self.isolated(inner);
        (self.functions, self.files, self.previous_dir, self.pushed_dirs, self.inert_commands) =
            kept;
        self.script.commands.truncate(lengths.0);
        self.script.effects.truncate(lengths.1);
        self.script.queries.truncate(lengths.2);
        self.script.substitutions.truncate(lengths.3);
        output
    }

    /// Gives the variable its present value back when the running function returns.
    pub fn make_local(&mut self, name: &str) {
        let value = self.variable(name).unwrap_or_else(|| Word::unknown(format!("${name}")));
        self.shadowed.push((name.to_owned(), value));
    }

    fn call_function(&mut self, name: &str, arguments: Word, stdin: Option<&Word>) -> Word {
        let Some(function) = self.functions.get_mut(name) else { return Word::default() };
        (function.called, function.running) = (true, true);
        let (body, dialect) = (function.body.clone(), function.dialect);
        let outer = self.shadowed.len();
        let parallel = take(&mut self.context.parallel);
        let output = if dialect == Dialect::Bash {
            self.make_local(ARGUMENTS);
            self.variables.set(ARGUMENTS, arguments);
            self.read(&body, dialect, stdin)
        } else {
            let outer = std::mem::replace(&mut self.context.dialect, dialect);
            let output =
                (self.callbacks.call_powershell_function)(self, &body, arguments.items(), stdin);
            self.context.dialect = outer;
            output
        };
        self.context.parallel = parallel;
        for (name, value) in self.shadowed.drain(outer..).rev() {
            self.variables.set(&name, value);
        }
        if let Some(function) = self.functions.get_mut(name) {
            function.running = false;
        }
        output
    }

    /// Follows the traps that a shell which ends here has set, after the `outer` ones.
    pub fn run_traps(&mut self, outer: usize) {
        while self.traps.len() > outer
            && let Some(code) = self.traps.pop()
        {
            self.read(&code.text, Dialect::Bash, None);
        }
    }

    /// Follows the traps, and the functions that only something out of sight could call.
    pub(super) fn finish(&mut self) {
        self.run_traps(0);
        self.context.conditional = true;
        while let Some(name) = self.defined.pop() {
            if self.functions.get(&name).is_some_and(|function| !function.called) {
                self.call_function(&name, Word::unknown("$@"), None);
                self.run_traps(0);
            }
        }
    }
}
