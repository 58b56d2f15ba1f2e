//! A call of git, seen past its global options.

use std::path::PathBuf;

use super::commit::Commit;
use super::names::{Dialect, resolve};
use super::options::ParsedOptions;
use super::script::{Command, MAX_DEPTH};
use super::word::Word;

const GLOBAL_OPTIONS: &str =
    "C= c= git-dir= work-tree= namespace= config-env= attr-source= super-prefix=";

/// Subcommands that change nothing, whatever their arguments.
const LOOKING: &[&str] = &[
    "blame", "cat-file", "check-ignore", "describe", "diff", "diff-tree", "for-each-ref", "grep",
    "help", "log", "ls-files", "ls-remote", "ls-tree", "merge-base", "rev-list", "rev-parse",
    "shortlog", "show", "show-ref", "status", "version",
];

#[derive(Clone, Debug)]
pub struct Git {
    /// Lower case, with an alias from the command line resolved.
    pub subcommand: String,
    pub args: Vec<Word>,
    /// The folder that git works in, after `-C` and `--work-tree`.
    pub dir: Option<PathBuf>,
    /// Settings from `-c` and from `GIT_CONFIG_*` variables, with their keys in lower case.
    pub config: Vec<(String, Word)>,
    dialect: Dialect,
}

impl Command {
    pub fn git(&self) -> Option<Git> {
        (self.program == "git").then(|| Git::read(self))?
    }
}

impl Git {
    fn read(command: &Command) -> Option<Self> {
        let (globals, rest) = ParsedOptions::leading(&command.args, GLOBAL_OPTIONS);
        let (subcommand, args) = rest.split_first()?;
        let mut git = Self {
            subcommand: subcommand.text.to_ascii_lowercase(),
            args: args.to_vec(),
            dir: command.cwd.as_deref().map(PathBuf::from),
            config: settings(command, &globals),
            dialect: command.dialect,
        };
        let work_tree = globals.value("work-tree").or(command.env("GIT_WORK_TREE"));
        for dir in globals.values("C").chain(work_tree).filter(|dir| !dir.text.is_empty()) {
            git.dir = git.path(dir).filter(|_| !command.remote);
        }
        // A repository that lives apart from its files is not the one found from `dir`.
        if let Some(git_dir) = globals.value("git-dir").or(command.env("GIT_DIR"))
            && git.path(git_dir) != git.dir.as_ref().map(|dir| dir.join(".git"))
        {
            git.dir = None;
        }
        // Aliases may lead to one another, but each is used once at most.
        for _ in 0..git.config.len().min(MAX_DEPTH) {
            match git.alias() {
                Some(alias) if !alias.text.starts_with('!') => {
                    git.expand_alias(&alias.text.clone())
                }
                _ => break,
            }
        }
        Some(git)
    }

    /// The value that the command line gives a setting. `key` is in lower case.
    pub fn setting(&self, key: &str) -> Option<&Word> {
        self.config.iter().rev().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// The file that `word` names for this call, if that is known.
    pub fn path(&self, word: &Word) -> Option<PathBuf> {
        resolve(word, self.dir.as_deref(), self.dialect)
    }

    pub fn only_looks(&self) -> bool {
        LOOKING.contains(&self.subcommand.as_str())
    }

    pub fn commit(&self) -> Option<Commit> {
        (self.subcommand == "commit").then(|| Commit::read(&self.args))
    }

    pub fn alias(&self) -> Option<&Word> {
        self.setting(&format!("alias.{}", self.subcommand))
    }

    fn expand_alias(&mut self, definition: &str) {
        let mut words = definition.split_whitespace().map(|word| word.trim_matches(['\'', '"']));
        self.subcommand = words.next().unwrap_or_default().to_ascii_lowercase();
        self.args.splice(..0, words.map(Word::literal));
    }
}

fn settings(command: &Command, globals: &ParsedOptions) -> Vec<(String, Word)> {
    let pair = |word: &Word| {
        let (key, value) = word.text.split_once('=').unwrap_or((&word.text, "true"));
        (key.to_ascii_lowercase(), word.with_text(value))
    };
    let numbered = (0..).map_while(|number| {
        let part = |part| command.env(&format!("GIT_CONFIG_{part}_{number}"));
        Some((part("KEY")?.text.to_ascii_lowercase(), part("VALUE")?.clone()))
    });
    let mut settings: Vec<_> = numbered.take(64).collect();
    if let Some(list) = command.env("GIT_CONFIG_PARAMETERS") {
        let entries = list.text.replace("'='", "=");
        settings.extend(
            entries.split('\'').skip(1).step_by(2).map(|entry| pair(&list.with_text(entry))),
        );
    }
    settings.extend(globals.values("c").map(pair));
    for (key, variable) in globals.values("config-env").map(pair) {
        let value = command.env(&variable.text).cloned();
        settings.push((key, value.unwrap_or_else(|| Word::unknown(format!("${}", variable.text)))));
    }
    settings
}
