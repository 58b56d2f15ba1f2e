//! The state that all readers share while they follow a script.

mod calls;
mod failures;
mod files;
mod functions;
mod limits;
mod transfer;
mod variables;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub(super) use self::failures::StatementStart;
pub(super) use self::files::{Depth, WriteMode};
use self::functions::Function;
pub(super) use self::transfer::Transfer;
pub(super) use self::variables::ARGUMENTS;
use self::variables::Variables;
use crate::shell::model::{Command, Dialect, Origin, Script, Word};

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
    /// How many commands from the start cannot affect whether a `cd` fails.
    inert_commands: usize,
    depth: usize,
    spent: usize,
    turns: usize,
}

/// What holds for everything inside the construct being read.
#[derive(Clone, Copy)]
pub(super) struct CallContext {
    /// The index of the running command, which new effects and queries belong to.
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
            inert_commands: 0,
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
        let shows_substitutions = dialect == Dialect::Bash && code.shows_substitutions();
        self.current().runs_download |= code.origin == Origin::Download && !shows_substitutions;
        self.current().runs_input |= code.is_input();
        let lines = code.items().iter().filter(|line| !line.is_opaque());
        let lines: Vec<_> = lines.map(|line| line.text.as_str()).collect();
        if lines.is_empty() { Word::opaque() } else { self.read(&lines.join("\n"), dialect, stdin) }
    }

    /// Follows `code` that the running command gives to `sh`.
    pub fn start_shell(&mut self, code: &Word) -> Word {
        self.isolated(|machine| machine.execute(code, Dialect::Bash, None))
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
}
