//! The state that all readers share while they follow a script, and the limits on that work.

mod failures;
mod files;
mod functions;
mod transfer;
mod variables;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub(super) use self::variables::ARGUMENTS;
use self::variables::Variables;
use crate::shell::model::{
    Command, Dialect, MAX_COMMANDS, MAX_DEPTH, Origin, Query, Script, Substitution, Word,
    likely_program,
};

/// How much text may be read and produced in all.
const MAX_MEGABYTES: usize = 64;
/// How many turns all loops over known words may take together.
const MAX_TURNS: usize = 10_000;

type Read = fn(&mut Machine, &str, Option<&Word>) -> Word;

/// The readers and the programs call the machine, so it is handed the way back to them.
pub(super) struct Callbacks {
    pub read_bash: Read,
    pub read_powershell: Read,
    pub read_cmd: Read,
    pub call_powershell_function: fn(&mut Machine, &str, &[Word], Option<&Word>) -> Word,
    pub follow_program: fn(&mut Machine, &Command) -> Word,
}

pub(super) struct Machine<'a> {
    callbacks: Callbacks,
    pub script: Script,
    pub home: Option<&'a Path>,
    pub cwd: Option<Rc<Path>>,
    /// Where `cd -` and `popd` lead.
    previous_dir: Option<Rc<Path>>,
    pushed_dirs: Vec<Option<Rc<Path>>>,
    pub variables: Variables,
    functions: BTreeMap<String, Function>,
    defined: Vec<String>,
    /// The variables that running functions have made local, with their values outside.
    shadowed: Vec<(String, Word)>,
    /// Bash code that runs when the script ends.
    pub traps: Vec<Word>,
    pub context: CallContext,
    /// For each file, the effects whose content makes up what the script has put there so far.
    files: BTreeMap<PathBuf, Vec<usize>>,
    /// The symbolic links that the script makes, and where they lead.
    links: BTreeMap<PathBuf, PathBuf>,
    /// The files that cannot exist if the branch being read is taken.
    absent: Vec<PathBuf>,
    /// A `[[ … ]]` may keep the script from going on after a failed `cd`.
    pub checks_folders: bool,
    /// How many commands from the start are known to have no bearing on whether a `cd` fails.
    idle: usize,
    depth: usize,
    spent: usize,
    turns: usize,
}

/// What holds for everything inside the construct being read.
#[derive(Clone, Copy)]
pub(super) struct CallContext {
    /// The index of the running command, to which effects and queries are put down.
    pub command: usize,
    pub dialect: Dialect,
    pub remote: bool,
    pub inline: bool,
    conditional: bool,
    /// After `set -e`.
    pub exits_on_error: bool,
    /// In a pipeline or a background job.
    pub parallel: bool,
    /// The next call comes straight from the text, not from a wrapper, so it may name a function.
    pub finds_functions: bool,
    wrapped: bool,
}

/// A function that the script defines. Its body is kept as text and read at each call.
struct Function {
    body: String,
    dialect: Dialect,
    called: bool,
    running: bool,
}

/// Where the shell stood before a statement.
pub(super) struct StatementStart {
    cwd: Option<Rc<Path>>,
    first_command: usize,
    /// The statement goes on with `||`, which may deal with a failure.
    pub has_fallback: bool,
}

/// How much of a folder a command affects.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Depth {
    Itself,
    Recursive,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum WriteMode {
    Replace,
    Append,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Transfer {
    Copy(Depth),
    Move,
    Link,
}

impl<'a> Machine<'a> {
    pub fn new(callbacks: Callbacks, dialect: Dialect, cwd: &Path, home: Option<&'a Path>) -> Self {
        Self {
            callbacks,
            script: Script::default(),
            home,
            cwd: Some(cwd.into()),
            previous_dir: None,
            pushed_dirs: Vec::new(),
            variables: Variables::default(),
            functions: BTreeMap::new(),
            defined: Vec::new(),
            shadowed: Vec::new(),
            traps: Vec::new(),
            context: CallContext {
                command: 0,
                dialect,
                remote: false,
                inline: false,
                conditional: false,
                exits_on_error: false,
                parallel: false,
                finds_functions: false,
                wrapped: false,
            },
            files: BTreeMap::new(),
            links: BTreeMap::new(),
            absent: Vec::new(),
            checks_folders: false,
            idle: 0,
            depth: 0,
            spent: 0,
            turns: 0,
        }
    }

    pub fn run(mut self, source: &str) -> Script {
        self.read(source, self.context.dialect, None);
        self.context.wrapped = true;
        self.finish();
        self.script
    }

    /// Follows `source` in the current shell and returns what it prints.
    pub fn read(&mut self, source: &str, dialect: Dialect, stdin: Option<&Word>) -> Word {
        // Starting a parser costs about as much as reading a kilobyte.
        self.charge(source.len() + 1024);
        self.nested(|machine| {
            machine.context.dialect = dialect;
            let read = match dialect {
                Dialect::Bash => machine.callbacks.read_bash,
                Dialect::PowerShell => machine.callbacks.read_powershell,
                Dialect::Cmd => machine.callbacks.read_cmd,
            };
            read(machine, source, stdin)
        })
    }

    /// Follows `code` on behalf of the running command.
    pub fn execute(&mut self, code: &Word, dialect: Dialect, stdin: Option<&Word>) -> Word {
        // Bash code that spells out a `$(curl …)` is read below, where its place in a command shows.
        let is_spelt_out = dialect == Dialect::Bash && code.is_spelt_out();
        self.current().runs_download |= code.origin == Origin::Download && !is_spelt_out;
        self.current().runs_input |= code.is_input();
        let lines = code.items().iter().filter(|line| !line.is_opaque());
        let lines: Vec<_> = lines.map(|line| line.text.as_str()).collect();
        if lines.is_empty() { Word::opaque() } else { self.read(&lines.join("\n"), dialect, stdin) }
    }

    /// Follows `code` that the running command gives to `sh`.
    pub fn start_shell(&mut self, code: &Word) -> Word {
        self.isolated(|machine| machine.execute(code, Dialect::Bash, None))
    }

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
            self.script.dynamic |= !(name.known && args.iter().all(|word| word.known));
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
            self.script
                .queries
                .push(Query { command: self.context.command, text: text.to_owned() });
        }
    }

    /// The value of a substitution that ran the commands from `first` on, and printed `output`.
    pub fn substituted(&mut self, first: usize, output: Word, spelling: &str) -> Word {
        let value = output.spelled(spelling);
        if !value.known && value.text == spelling {
            let commands = first..self.script.commands.len();
            self.script
                .substitutions
                .push(Substitution { spelling: spelling.to_owned(), commands });
        }
        value
    }

    /// Goes one level deeper, unless a limit forbids it. Changes to the context end with `inner`.
    pub fn nested(&mut self, inner: impl FnOnce(&mut Self) -> Word) -> Word {
        if self.depth > MAX_DEPTH {
            self.too_deep();
        }
        if self.stopped() {
            return Word::opaque();
        }
        let context = self.context;
        self.depth += 1;
        let output = inner(self);
        self.depth -= 1;
        self.context = context;
        output
    }

    /// Runs `inner` as another process, whose variables and folder end with it.
    pub fn isolated<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let (mark, cwd, context) = (self.variables.mark(), self.cwd.clone(), self.context);
        let outer_traps = self.traps.len();
        let result = inner(self);
        self.run_traps(outer_traps);
        self.variables.restore(mark);
        (self.cwd, self.context) = (cwd, context);
        result
    }

    /// Runs a branch that may or may not be taken, so that what it changes is unknown afterwards.
    pub fn conditionally(&mut self, inner: impl FnOnce(&mut Self) -> Word) -> Word {
        let (mark, cwd) = (self.variables.mark(), self.cwd.clone());
        let was_conditional = std::mem::replace(&mut self.context.conditional, true);
        let mut output = inner(self);
        self.context.conditional = was_conditional;
        self.variables.forget_since(mark);
        if self.cwd != cwd {
            self.cwd = None;
        }
        output.known &= output.text.is_empty();
        output
    }

    /// The values that a loop over `items` is read with.
    pub fn iterations(&mut self, items: Vec<Word>, spelling: &str) -> Vec<Word> {
        self.turns += items.len();
        if self.turns > MAX_TURNS {
            self.exceed(format!("its loops take more than {MAX_TURNS} turns"));
        }
        if items.is_empty() || self.stopped() { vec![Word::unknown(spelling)] } else { items }
    }

    /// A variable that the script set, or one that every machine has.
    pub fn variable(&mut self, name: &str) -> Option<Word> {
        if let Some(value) = self.variables.get(name).cloned() {
            self.charge(value.size());
            return (!self.stopped()).then_some(value);
        }
        let path = match name {
            _ if self.context.remote => return None,
            "HOME" | "USERPROFILE" => self.home?.to_owned(),
            "LOCALAPPDATA" => self.home?.join("AppData/Local"),
            "APPDATA" => self.home?.join("AppData/Roaming"),
            "USER" | "USERNAME" | "LOGNAME" => self.home?.file_name()?.into(),
            "PWD" => self.cwd.as_deref()?.to_owned(),
            "TMPDIR" | "TEMP" | "TMP" => std::env::temp_dir(),
            "IFS" => " \t\n".into(),
            "SYSTEMDRIVE" => "C:".into(),
            "SYSTEMROOT" | "WINDIR" => r"C:\Windows".into(),
            "PROGRAMFILES" => r"C:\Program Files".into(),
            "PROGRAMDATA" => r"C:\ProgramData".into(),
            _ => return None,
        };
        Some(Word::literal(path.to_string_lossy()))
    }

    pub fn charge(&mut self, bytes: usize) {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent > MAX_MEGABYTES << 20 {
            self.exceed(format!("it expands to more than {MAX_MEGABYTES} MB"));
        }
    }

    pub fn depth_left(&self) -> usize {
        MAX_DEPTH + 2 - self.depth
    }

    pub fn too_deep(&mut self) {
        self.exceed(format!("it nests more than {MAX_DEPTH} levels deep"));
    }

    pub fn exceed(&mut self, cause: String) {
        self.script.limit.get_or_insert(cause);
    }

    pub fn stopped(&self) -> bool {
        self.script.limit.is_some()
    }
}
