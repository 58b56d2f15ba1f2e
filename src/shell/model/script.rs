//! The result of reading a command line.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::names::{Dialect, POSIX_SHELLS, resolve};
use super::options::ParsedOptions;
use super::word::{Origin, Word};

/// How deeply shells, substitutions, wrappers and blocks may nest.
pub const MAX_DEPTH: usize = 16;
/// How many commands a script may run, counting each turn of a loop over known words.
pub const MAX_COMMANDS: usize = 10_000;
/// How many words one word may expand to.
pub const MAX_WORDS: usize = 10_000;

#[derive(Clone, Debug, Default)]
pub struct Script {
    /// In execution order. A wrapper such as `sudo` comes before the command that it wraps.
    pub commands: Vec<Command>,
    pub effects: Vec<Effect>,
    pub queries: Vec<Query>,
    pub substitutions: Vec<Substitution>,
    /// The stated limit that the text passed. The rest of it was not read.
    pub limit: Option<String>,
    /// The parser refused the text, so the commands are a conservative reading of it.
    pub rejected: bool,
    /// It leaves a job running, as with `&`.
    pub starts_job: bool,
    /// The text holds more than literal commands in lists and pipes.
    pub(crate) is_dynamic: bool,
    /// The indexes of the effects that write each file.
    writes: OnceCell<BTreeMap<PathBuf, Vec<usize>>>,
}

impl Script {
    /// The commands that stand in the text itself, if there is nothing else to it: no
    /// substitution, variable, assignment, redirection to a file, background job or compound.
    pub fn only_literal_commands(&self) -> Option<Vec<&Command>> {
        let is_literal = !(self.is_dynamic || self.rejected || self.limit.is_some());
        is_literal.then(|| self.commands.iter().filter(|command| !command.wrapped).collect())
    }

    /// What an earlier part of the script leaves in the file at `path`, if it writes that file.
    pub fn written_to(&self, path: &Path, before_command: usize) -> Option<&Effect> {
        let writes = self.writes.get_or_init(|| {
            let mut writes: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for (index, effect) in self.effects.iter().enumerate() {
                if let (Access::Write, Some(path)) = (effect.kind, &effect.path) {
                    writes.entry(path.clone()).or_default().push(index);
                }
            }
            writes
        });
        let writes = writes.get(path)?;
        let earlier = writes.partition_point(|&at| self.effects[at].command < before_command);
        Some(&self.effects[*writes[..earlier].last()?])
    }
}

#[derive(Clone, Debug)]
pub struct Command {
    /// Lower case, without folder or `.exe`, and with PowerShell's aliases resolved. Empty for a
    /// redirection that belongs to no one command.
    pub program: String,
    /// The first word as it was typed.
    pub name: Word,
    pub args: Vec<Word>,
    /// `None` after a `cd` to an unknown place, and on another machine.
    pub cwd: Option<Rc<Path>>,
    /// A heredoc, here-string, redirected file or pipe.
    pub stdin: Option<Word>,
    /// The environment variables that the script itself sets for this command.
    pub env: Vec<(String, Word)>,
    pub dialect: Dialect,
    /// It runs in a container or on another machine.
    pub remote: bool,
    /// It is an interpreter with inline code, such as `python -c`, or is started by one.
    pub inline: bool,
    /// It executes text that comes from the network.
    pub runs_download: bool,
    /// It builds shell code out of its input, as `xargs sh -c` does.
    pub runs_input: bool,
    /// It is a function that starts further copies of itself in parallel.
    pub forks_itself: bool,
    /// It may not run: it stands in a branch, after `||` or a test, or in a function that nothing calls.
    pub conditional: bool,
    /// The index of the first command that runs even if this one fails, as after `;` but not `&&`.
    pub resumes_at: Option<usize>,
    /// Another command starts it.
    pub wrapped: bool,
}

impl Command {
    /// Whether a cmdlet is told only to say what it would do.
    pub fn is_what_if(&self) -> bool {
        ParsedOptions::cmdlet(&self.args, "wi|whatif").has("whatif")
    }

    pub fn is_posix_shell(&self) -> bool {
        POSIX_SHELLS.contains(&self.program.as_str())
    }

    pub fn has_any_arg(&self, texts: &[&str]) -> bool {
        self.args.iter().any(|arg| texts.contains(&arg.text.as_str()))
    }

    pub fn env(&self, name: &str) -> Option<&Word> {
        self.env.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    /// The file that `word` names for this command, if that is known.
    pub fn path(&self, word: &Word) -> Option<PathBuf> {
        resolve(word, self.cwd.as_deref(), self.dialect).filter(|_| !self.remote)
    }
}

/// Shows the words as typed, quoting those with spaces.
impl fmt::Display for Command {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.name.text)?;
        self.args.iter().try_for_each(|Word { text, known, .. }| {
            if text.is_empty() || (*known && text.contains(char::is_whitespace)) {
                write!(formatter, " {text:?}")
            } else {
                write!(formatter, " {text}")
            }
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// Shows, sends or copies the content. Merely naming a file is no access.
    Read,
    Write,
    Delete,
    /// Changes permissions or the owner, or makes a folder. No content changes.
    Adjust,
}

impl Access {
    pub fn changes_content(self) -> bool {
        matches!(self, Self::Write | Self::Delete)
    }
}

#[derive(Clone, Debug)]
pub struct Effect {
    pub kind: Access,
    /// `None` when unknown. It holds wildcards if `word.glob`; a search by `find` is `dir/**/name`.
    pub path: Option<PathBuf>,
    pub word: Word,
    /// Everything below the path is affected too.
    pub recursive: bool,
    /// Index into [`Script::commands`].
    pub command: usize,
    /// What a write puts into the file. For a copy its origin is the source file.
    pub content: Option<Word>,
    /// A write adds to the end of the file.
    pub append: bool,
    /// A deletion is half of a move, so the content lives on.
    pub moved: bool,
    /// A write happens only if the file is not there, as with `cp -n` or after a test for it.
    pub only_creates: bool,
    /// A read fills variables and shows nothing by itself, as `source` does.
    pub loads: bool,
}

impl Effect {
    /// For an unknown file, the effect on each that it may be: an item of a list, or a default.
    pub fn guesses(&self, command: &Command) -> Vec<Self> {
        let words = match &self.word.origin {
            _ if self.word.known => return Vec::new(),
            Origin::List(items) => items.to_vec(),
            _ => Vec::from_iter(self.word.by_default()),
        };
        let on =
            |word| Self { path: command.path(&word), word, content: self.content.clone(), ..*self };
        words.into_iter().map(on).collect()
    }
}

/// Text that a database is given: SQL, a Redis command, or a call in a client's own language.
#[derive(Clone, Debug)]
pub struct Query {
    /// Index into [`Script::commands`].
    pub command: usize,
    pub text: String,
}

/// Backticks or `$(…)` whose output is not known, so that a word holds their spelling in its place.
/// One that is all of an assignment is left out.
#[derive(Clone, Debug)]
pub struct Substitution {
    pub spelling: String,
    /// Indexes into [`Script::commands`].
    pub commands: Range<usize>,
}
