//! The state that all readers share while they follow a script, and the limits on that work.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::model::{program_name, resolve};
use super::variables::{ARGUMENTS, Variables};
use super::{
    Access, Command, Dialect, Effect, Origin, Script, Word, bash, cmd, powershell, programs,
};

/// How deeply shells, substitutions, wrappers and blocks may nest.
pub const MAX_DEPTH: usize = 16;
/// How many commands a script may run, counting each turn of a loop over known words.
pub const MAX_COMMANDS: usize = 10_000;
/// How many words one word may expand to.
pub const MAX_WORDS: usize = 10_000;
/// How much text may be read and produced in all.
const MAX_MEGABYTES: usize = 64;
/// A longer loop is read once, with its variable unknown.
const MAX_TURNS: usize = 256;

pub(super) struct Machine<'a> {
    pub script: Script,
    pub home: Option<&'a Path>,
    pub cwd: Option<PathBuf>,
    /// Where `cd -` and `popd` lead.
    pub previous_dir: Option<PathBuf>,
    pub pushed_dirs: Vec<Option<PathBuf>>,
    pub variables: Variables,
    pub functions: BTreeMap<String, Function>,
    /// Bash code that runs when the script ends.
    pub traps: Vec<Word>,
    pub context: Context,
    /// What the script has put into files so far.
    files: BTreeMap<PathBuf, Word>,
    depth: usize,
    spent: usize,
    turns: usize,
}

/// What holds for everything inside the construct being read.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub dialect: Dialect,
    pub remote: bool,
    pub inline: bool,
    /// In a pipeline or a background job.
    pub parallel: bool,
    wrapped: bool,
}

pub(super) struct Function {
    body: String,
    dialect: Dialect,
    called: bool,
    running: bool,
}

impl<'a> Machine<'a> {
    pub fn new(dialect: Dialect, cwd: &Path, home: Option<&'a Path>) -> Self {
        Self {
            script: Script::default(),
            home,
            cwd: Some(cwd.to_owned()),
            previous_dir: None,
            pushed_dirs: Vec::new(),
            variables: Variables::default(),
            functions: BTreeMap::new(),
            traps: Vec::new(),
            context: Context {
                dialect,
                remote: false,
                inline: false,
                parallel: false,
                wrapped: false,
            },
            files: BTreeMap::new(),
            depth: 0,
            spent: 0,
            turns: 0,
        }
    }

    pub fn run(mut self, source: &str) -> Script {
        self.read(source, self.context.dialect, None);
        self.context.wrapped = true;
        for trap in std::mem::take(&mut self.traps) {
            self.read(&trap.text, Dialect::Bash, None);
        }
        // Something out of sight may call a function that the script itself does not.
        for name in self.functions.keys().cloned().collect::<Vec<_>>() {
            if !self.functions[&name].called {
                self.call_function(&name, Word::unknown("$@"), None);
            }
        }
        self.script
    }

    /// Follows `source` in the current shell and returns what it prints.
    pub fn read(&mut self, source: &str, dialect: Dialect, stdin: Option<&Word>) -> Word {
        // Starting a parser costs about as much as reading a kilobyte.
        self.spend(source.len() + 1024);
        self.nested(|machine| {
            machine.context.dialect = dialect;
            match dialect {
                Dialect::Bash => bash::read(machine, source, stdin),
                Dialect::PowerShell => powershell::read(machine, source, stdin),
                Dialect::Cmd => cmd::read(machine, source, stdin),
            }
        })
    }

    /// Records one command, follows whatever it starts, and returns what it prints.
    pub fn call(&mut self, mut words: Vec<Word>, stdin: Option<Word>) -> Word {
        if words.is_empty() {
            return Word::default();
        }
        let name = words.remove(0);
        self.call_as(program_name(&name.text), name, words, stdin)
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
        self.spend(cost + self.cwd.as_ref().map_or(0, |cwd| cwd.as_os_str().len()));
        if self.stopped() {
            return Word::opaque(Origin::Plain);
        }
        let Context { dialect, remote, inline, wrapped, .. } = self.context;
        if !wrapped {
            self.script.outermost.push(index);
        }
        let command = Command {
            program,
            name,
            args,
            cwd: self.cwd.clone(),
            stdin,
            env,
            dialect,
            remote,
            inline,
            runs_download: false,
            runs_input: false,
            forks_itself: false,
            as_typed: false,
        };
        self.script.commands.push(command.clone());
        self.context.wrapped = true;
        let output = self.follow(&command, index);
        self.context.wrapped = wrapped;
        self.spend(output.size());
        output
    }

    fn follow(&mut self, command: &Command, index: usize) -> Word {
        let name =
            if command.dialect == Dialect::Bash { &command.name.text } else { &command.program };
        match self.functions.get(name) {
            Some(function) if !function.running => {
                self.call_function(name, Word::list(command.args.clone()), command.stdin.as_ref())
            }
            running => {
                self.script.commands[index].forks_itself =
                    running.is_some() && self.context.parallel;
                programs::follow(self, command, index)
            }
        }
    }

    pub fn define(&mut self, name: String, body: &str) {
        self.script.dynamic = true;
        let dialect = self.context.dialect;
        self.functions.insert(
            name,
            Function { body: body.to_owned(), dialect, called: false, running: false },
        );
    }

    fn call_function(&mut self, name: &str, arguments: Word, stdin: Option<&Word>) -> Word {
        let Some(function) = self.functions.get_mut(name) else { return Word::default() };
        (function.called, function.running) = (true, true);
        let (body, dialect) = (function.body.clone(), function.dialect);
        let outer = self.variable(ARGUMENTS).unwrap_or_else(|| Word::unknown("$@"));
        self.variables.set(ARGUMENTS, arguments);
        let parallel = std::mem::take(&mut self.context.parallel);
        let output = self.read(&body, dialect, stdin);
        self.context.parallel = parallel;
        self.variables.set(ARGUMENTS, outer);
        if let Some(function) = self.functions.get_mut(name) {
            function.running = false;
        }
        output
    }

    /// Goes one level deeper, unless a limit forbids it. Changes to the context end with `inner`.
    pub fn nested(&mut self, inner: impl FnOnce(&mut Self) -> Word) -> Word {
        if self.depth > MAX_DEPTH {
            self.too_deep();
        }
        if self.stopped() {
            return Word::opaque(Origin::Plain);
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
        let result = inner(self);
        self.variables.restore(mark);
        (self.cwd, self.context) = (cwd, context);
        result
    }

    /// Runs a branch that may or may not be taken, so that what it changes is unknown afterwards.
    pub fn perhaps(&mut self, inner: impl FnOnce(&mut Self) -> Word) -> Word {
        let (mark, cwd) = (self.variables.mark(), self.cwd.clone());
        let mut output = inner(self);
        self.variables.doubt(mark);
        if self.cwd != cwd {
            self.cwd = None;
        }
        output.known &= output.text.is_empty();
        output
    }

    /// The values that a loop over `items` is read with.
    pub fn turns(&mut self, items: Vec<Word>, spelling: &str) -> Vec<Word> {
        self.turns += items.len();
        let too_many = items.len() > MAX_TURNS || self.turns > 4 * MAX_TURNS;
        if items.is_empty() || too_many { vec![Word::unknown(spelling)] } else { items }
    }

    /// A variable that the script set, or one that every machine has.
    pub fn variable(&mut self, name: &str) -> Option<Word> {
        if let Some(value) = self.variables.get(name).cloned() {
            self.spend(value.size());
            return (!self.stopped()).then_some(value);
        }
        let path = match name {
            _ if self.context.remote => return None,
            "HOME" | "USERPROFILE" => self.home?.to_owned(),
            "LOCALAPPDATA" => self.home?.join("AppData/Local"),
            "APPDATA" => self.home?.join("AppData/Roaming"),
            "PWD" => self.cwd.clone()?,
            "TMPDIR" | "TEMP" | "TMP" => std::env::temp_dir(),
            "SYSTEMDRIVE" => "C:".into(),
            "SYSTEMROOT" | "WINDIR" => r"C:\Windows".into(),
            "PROGRAMFILES" => r"C:\Program Files".into(),
            "PROGRAMDATA" => r"C:\ProgramData".into(),
            _ => return None,
        };
        Some(Word::literal(path.to_string_lossy()))
    }

    pub fn path(&self, word: &Word) -> Option<PathBuf> {
        resolve(word, self.cwd.as_deref(), self.context.dialect).filter(|_| !self.context.remote)
    }

    pub fn change_dir(&mut self, target: &Word) {
        let target = self.path(target).filter(|_| !target.glob);
        self.previous_dir = std::mem::replace(&mut self.cwd, target);
    }

    /// What reading the file would give.
    pub fn content(&mut self, file: &Word) -> Word {
        if let ([piped], true) = (file.items(), file.text.starts_with("<(")) {
            return piped.clone();
        }
        let Some(path) = self.path(file).filter(|_| !file.glob) else {
            return Word::opaque(Origin::Plain);
        };
        let content = self.files.get(&path).filter(|_| !self.stopped()).cloned();
        self.spend(content.as_ref().map_or(0, Word::size));
        content.unwrap_or_else(|| Word::opaque(Origin::File(path)))
    }

    /// Records that a command touches the file that `word` names.
    pub fn touch(
        &mut self,
        command: usize,
        kind: Access,
        word: &Word,
        recursive: bool,
    ) -> Option<&mut Effect> {
        if is_stream(&word.text) || self.stopped() {
            return None;
        }
        let path = self.path(word);
        self.spend(
            size_of::<Effect>()
                + word.size()
                + path.as_ref().map_or(0, |path| path.as_os_str().len()),
        );
        if let Some(path) = path.as_ref().filter(|_| kind != Access::Read) {
            self.files.remove(path);
        }
        let word = word.clone();
        let effect = Effect {
            kind,
            path,
            word,
            recursive,
            command,
            content: None,
            append: false,
            moved: false,
        };
        self.script.effects.push(effect);
        self.script.effects.last_mut()
    }

    /// Records a write, and remembers known content in case the script goes on to run the file.
    pub fn write(&mut self, command: usize, file: &Word, content: Word, append: bool) {
        self.spend(content.size());
        let earlier = self.path(file).filter(|_| append).and_then(|path| self.files.remove(&path));
        let Some(effect) = self.touch(command, Access::Write, file, false) else { return };
        (effect.content, effect.append) = (Some(content.clone()), append);
        if let Some(path) = effect.path.clone().filter(|_| !content.is_opaque()) {
            let mut whole =
                earlier.unwrap_or_else(|| if append { Word::unknown("") } else { Word::default() });
            whole.append(content);
            self.files.insert(path, whole);
        }
    }

    /// The command that owns a redirection: the one recorded at `index`, or else an empty one.
    pub fn owner(&mut self, index: usize) -> usize {
        if index >= self.script.commands.len() {
            self.call(vec![Word::default()], None);
        }
        index
    }

    pub fn spend(&mut self, bytes: usize) {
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

/// Names that lead to a stream or to nowhere, not to a file.
pub(super) fn is_stream(name: &str) -> bool {
    matches!(
        name,
        "" | "-" | "/dev/null" | "/dev/stdin" | "/dev/stdout" | "/dev/stderr" | "/dev/tty"
    ) || name.starts_with("/dev/fd/")
        || name.starts_with("<(")
        || name.starts_with(">(")
        || name.eq_ignore_ascii_case("nul")
}
