//! Records the commands that a script runs.

use super::{CallContext, Machine};
use crate::shell::model::{
    Command, MAX_COMMANDS, Origin, Query, Substitution, Word, likely_program,
};

impl Machine<'_> {
    /// The record of the running command.
    pub fn current(&mut self) -> &mut Command {
        &mut self.script.commands[self.context.command]
    }

    /// Records one command, follows whatever it starts, and returns what it prints.
    pub fn call(&mut self, mut words: Vec<Word>, stdin: Option<Word>) -> Word {
        if words.is_empty() {
            return Word::default();
        }
        let name = words.remove(0);
        self.call_as(likely_program(&name, &words), name, words, stdin)
    }

    pub fn call_as(
        &mut self,
        program: String,
        name: Word,
        args: Vec<Word>,
        stdin: Option<Word>,
    ) -> Word {
        let index = self.script.commands.len();
        if index >= MAX_COMMANDS {
            self.exceed(format!("it runs more than {MAX_COMMANDS} commands"));
        }
        let mut cost = args.iter().chain(&stdin).map(Word::size).sum::<usize>();
        let mut env = Vec::new();
        for (name, value) in self.variables.environment() {
            cost += name.len() + value.map_or(size_of::<Word>(), Word::size);
            env.extend(value.map(|value| (name.clone(), value.clone())));
        }
        self.charge(cost);
        if self.stopped() {
            return Word::opaque();
        }
        let CallContext { dialect, remote, inline, conditional, wrapped, .. } = self.context;
        if !wrapped {
            self.script.is_dynamic |= !(name.known && args.iter().all(|word| word.known));
        }
        let runs_input = name.is_input() && !remote;
        let runs_download = name.origin == Origin::Download && name.text.ends_with([')', '`']);
        let mut command = Command {
            program,
            name,
            args: Vec::new(),
            cwd: self.cwd.clone(),
            stdin: None,
            env: Vec::new(),
            dialect,
            remote,
            inline,
            runs_download,
            runs_input,
            forks_itself: false,
            conditional,
            resumes_at: None,
            wrapped,
        };
        // The bulky parts go into the record afterwards, which saves a copy of them.
        self.script.commands.push(command.clone());
        (command.args, command.stdin, command.env) = (args, stdin, env);
        let outer = std::mem::replace(&mut self.context.command, index);
        self.context.wrapped = true;
        let output = self.follow(&command);
        (self.context.command, self.context.wrapped) = (outer, wrapped);
        command.args.shrink_to_fit();
        let recorded = &mut self.script.commands[index];
        (recorded.args, recorded.stdin, recorded.env) = (command.args, command.stdin, command.env);
        self.charge(output.size());
        output
    }

    /// Runs `words` as a child process.
    pub fn start(&mut self, words: Vec<Word>, stdin: Option<Word>) -> Word {
        self.isolated(|machine| machine.nested(|machine| machine.call(words, stdin)))
    }

    /// Records that the running command gives `text` to a database.
    pub fn query(&mut self, text: &str) {
        self.charge(size_of::<Query>() + text.len());
        if !self.stopped() {
            let query = Query { command: self.context.command, text: text.to_owned() };
            self.script.queries.push(query);
        }
    }

    /// The value of a substitution that ran the commands from `first` on, and printed `output`.
    pub fn substituted(&mut self, first: usize, output: Word, spelling: &str) -> Word {
        let value = output.or_spelling(spelling);
        if !value.known && value.text == spelling {
            let (spelling, commands) = (spelling.to_owned(), first..self.script.commands.len());
            self.script.substitutions.push(Substitution { spelling, commands });
        }
        value
    }
}
