//! The result of reading a command line.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::{Git, Word, among};
use crate::project::paths::{self, Flavour};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Bash,
    PowerShell,
    Cmd,
}

#[derive(Clone, Debug, Default)]
pub struct Script {
    /// In execution order. A wrapper such as `sudo` comes before the command that it wraps.
    pub commands: Vec<Command>,
    pub effects: Vec<Effect>,
    /// The stated limit that the text passed. The rest of it was not read.
    pub limit: Option<String>,
    /// The parser refused the text, so the commands are a conservative reading of it.
    pub rejected: bool,
    /// The text holds more than literal commands in lists and pipes.
    pub(super) dynamic: bool,
    /// Indexes of the commands that stand in the text itself.
    pub(super) outermost: Vec<usize>,
    typed: OnceLock<Vec<Command>>,
}

impl Script {
    /// The outermost commands exactly as typed, if there is nothing else to the text: no
    /// substitution, variable, assignment, redirection to a file, background job or compound.
    pub fn only_literal_commands(&self) -> Option<Vec<&Command>> {
        if self.dynamic || self.rejected || self.limit.is_some() {
            return None;
        }
        let as_typed = |&index: &usize| {
            let command = &self.commands[index];
            Command { program: command.name.text.clone(), as_typed: true, ..command.clone() }
        };
        Some(
            self.typed
                .get_or_init(|| self.outermost.iter().map(as_typed).collect())
                .iter()
                .collect(),
        )
    }

    /// What an earlier part of the script leaves in the file at `path`, if it writes that file.
    pub fn written_to(&self, path: &Path, before_command: usize) -> Option<&Effect> {
        self.effects.iter().rev().find(|effect| {
            effect.kind == Access::Write
                && effect.command < before_command
                && effect.path.as_deref() == Some(path)
        })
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
    pub cwd: Option<PathBuf>,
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
    pub(super) as_typed: bool,
}

impl Command {
    pub fn git(&self) -> Option<Git> {
        Git::read(self)
    }

    /// Whether these are the leading words. git's global options are skipped, except in the
    /// commands of [`Script::only_literal_commands`], where `-c` could hide a program.
    pub fn starts_with(&self, words: &[String]) -> bool {
        let Some((first, rest)) = words.split_first() else { return false };
        let leads = |args: &[Word], words: &[String]| {
            args.len() >= words.len()
                && args.iter().zip(words).all(|(arg, word)| arg.known && arg.text == *word)
        };
        if self.as_typed {
            let any_case =
                self.dialect != Dialect::Bash && self.program.eq_ignore_ascii_case(first);
            return (any_case || self.program == *first) && leads(&self.args, rest);
        }
        let program = program_name(first);
        if self.program != program && program_name(&self.name.text) != program {
            return false;
        }
        leads(&self.args, rest)
            || self
                .git()
                .is_some_and(|git| git.subcommand == rest[0] && leads(&git.args, &rest[1..]))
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
}

pub(super) fn file_name(path: &str) -> &str {
    path.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or(path)
}

pub fn program_name(typed: &str) -> String {
    let mut name = file_name(typed).to_ascii_lowercase();
    if let Some((stem, "exe" | "cmd" | "bat" | "com")) = name.rsplit_once('.') {
        name.truncate(stem.len());
    }
    // `npx` and its kin take `tool@version`.
    if let Some(at @ 1..) = name.find('@') {
        name.truncate(at);
    }
    name
}

/// The program that a command's first word starts. `$GIT` and `${VCS:-git}` are taken for git,
/// and `$tool -rf` for rm.
pub(super) fn likely_program(name: &Word, args: &[Word]) -> String {
    let variable = name.text.strip_prefix('$').filter(|_| !name.known);
    let Some(variable) = variable.map(|rest| rest.trim_matches(['{', '}'])) else {
        return program_name(&name.text);
    };
    match variable.split_once(":-") {
        Some((_, default)) => program_name(default),
        None if args.first().is_some_and(|flags| among("-rf -fr -Rf", &flags.text)) => {
            "rm".to_owned()
        }
        None if variable == "SHELL" => "sh".to_owned(),
        None if variable.bytes().all(|byte| byte.is_ascii_uppercase()) => program_name(variable),
        None => program_name(&name.text),
    }
}

pub(super) fn resolve(word: &Word, cwd: Option<&Path>, dialect: Dialect) -> Option<PathBuf> {
    let text = word.text.as_str();
    if !word.known || text.is_empty() {
        return None;
    }
    let on_drive = |text: &str| {
        matches!(text.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic())
            || text.starts_with(r"\\")
    };
    let absolute = on_drive(text) || text.starts_with(['/', '\\']);
    let cwd = cwd.or(absolute.then_some(Path::new("/")))?;
    let windows =
        cwd.to_str().is_some_and(on_drive) || (dialect != Dialect::Bash && on_drive(text));
    Some(if windows {
        paths::resolve(text, cwd, Flavour::Windows)
    } else if dialect == Dialect::Bash {
        paths::resolve(text, cwd, Flavour::HOST)
    } else {
        // PowerShell takes either slash on every system.
        paths::resolve(&text.replace('\\', "/"), cwd, Flavour::HOST)
    })
}
