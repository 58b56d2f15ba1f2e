//! The project's own scripts: shell files, and those of `package.json`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::rules::{self, Rule};
use super::{Guard, packages};
use crate::model::Level;
use crate::shell::{self, Command, Dialect, ParsedOptions, Script, Word};
use crate::{files, paths};

const MAX_SCRIPTS: usize = 64;
/// Anything larger was generated, as `configure` is.
const MAX_SCRIPT_BYTES: usize = 128 << 10;
const SHELLS: &[&str] = &["sh", "bash", "zsh", "dash", "ksh"];
/// These are about harm that may happen, or that can be undone.
const UNCERTAIN: &[&Rule] = &[
    &rules::DELETE_UNKNOWN,
    &rules::RUN_DOWNLOAD,
    &rules::RUN_INPUT,
    &rules::SKIP_HOOKS,
    &rules::KILL_BY_NAME,
    &rules::GIT_ABORT,
    &rules::GIT_DELETE_REF,
    &rules::GIT_FORCE_PUSH,
    &rules::NO_COMMIT_ON,
    &rules::SHRED,
];

/// The scripts that are being read, outermost first.
#[derive(Default)]
pub(super) struct Scripts {
    open: Vec<OpenScript>,
    /// The code that has been read, with its folder.
    seen: BTreeSet<(PathBuf, String)>,
}

struct OpenScript {
    name: String,
    /// Another script runs this one only in some cases.
    is_conditional: bool,
}

impl Scripts {
    pub fn is_inside(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn innermost(&self) -> Option<&str> {
        self.open.last().map(|script| script.name.as_str())
    }

    /// The level of a finding, or `None` to drop it. A script is stopped only for what is certain and
    /// cannot be undone: in an `if` or `case`, what would be denied asks, and the rest passes.
    pub fn level_for(&self, level: Level, rule: &Rule, command: &Command) -> Option<Level> {
        if !self.is_inside() {
            return Some(level);
        }
        let is_conditional = command.conditional || self.open.iter().any(|it| it.is_conditional);
        let is_known = command.name.known && command.args.iter().all(|arg| arg.known);
        let is_for_tests =
            || command.args.iter().any(|arg| arg.text.contains("test") || arg.text.contains("e2e"));
        let is_deletion = matches!(*rule, rules::DELETE_ROOT | rules::DELETE_OUTSIDE);
        match level {
            _ if UNCERTAIN.contains(&rule) => None,
            Level::Deny if is_conditional => Some(Level::Ask),
            Level::Deny => Some(level),
            _ if is_conditional || !is_known => None,
            _ => (is_deletion || !is_for_tests()).then_some(level),
        }
    }
}

impl Guard<'_> {
    pub(super) fn check_scripts(&mut self, script: &Script, index: usize) {
        let command = &script.commands[index];
        let Some(cwd) = command.cwd.as_deref().filter(|_| !command.remote) else { return };
        if let Some((file, args)) = script_file(command)
            && let Some(path) = command.path(file)
            // The shell model has followed what the command itself writes there.
            && script.written_to(&path, index).is_none()
            && let Some((code, dialect)) = self.read_script(command, &path)
        {
            let line = match dialect {
                Dialect::Bash => in_child_shell(command, &code, file, args),
                _ => code,
            };
            self.inspect_script(command, self.project.show(&path), &line, dialect, cwd);
        }
        for found in packages::scripts(command, cwd) {
            if self.is_in_project(&paths::real(&found.folder)) {
                let line = in_child_shell(command, &found.code, &Word::literal("sh"), &[]);
                let name = format!("the script \"{}\" of package.json", found.name);
                self.inspect_script(command, name, &line, Dialect::Bash, &found.folder);
            }
        }
    }

    fn read_script(&self, command: &Command, path: &Path) -> Option<(String, Dialect)> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let start = files::read_start(paths::reachable(path)?, 128)?;
        let first_line = String::from_utf8_lossy(&start).lines().next()?.to_owned();
        let dialect = match (extension.to_str()?, first_line.strip_prefix("#!")) {
            ("ps1", _) => Dialect::PowerShell,
            ("cmd" | "bat", _) => Dialect::Cmd,
            _ if SHELLS.contains(&command.program.as_str()) => Dialect::Bash,
            (_, Some(line)) if line.split(['/', ' ']).any(|name| SHELLS.contains(&name)) => {
                Dialect::Bash
            }
            ("sh" | "bash", None) => Dialect::Bash,
            _ => return None,
        };
        let real = paths::real(path);
        let is_installed = real.iter().any(|name| name == "node_modules");
        if is_installed || !(self.is_in_project(&real) || self.is_temporary(&real)) {
            return None;
        }
        let bytes = files::read_start(path, MAX_SCRIPT_BYTES + 1)
            .filter(|it| it.len() <= MAX_SCRIPT_BYTES)?;
        Some((files::decode_loosely(&bytes).replace("\r\n", "\n"), dialect))
    }

    fn inspect_script(
        &mut self,
        caller: &Command,
        name: String,
        code: &str,
        dialect: Dialect,
        cwd: &Path,
    ) {
        if self.scripts.seen.len() >= MAX_SCRIPTS
            || !self.scripts.seen.insert((cwd.to_owned(), code.to_owned()))
        {
            return;
        }
        let is_conditional = self.scripts.is_inside() && caller.conditional;
        self.scripts.open.push(OpenScript { name, is_conditional });
        self.inspect(&shell::parse(code, dialect, cwd, self.project.home.as_deref()));
        self.scripts.open.pop();
    }
}

/// The file that `command` may run as a script, and the arguments that it gets.
fn script_file(command: &Command) -> Option<(&Word, &[Word])> {
    match command.program.as_str() {
        "source" | "." | "call" => command.args.split_first(),
        "pwsh" | "powershell" => {
            let at = command.args.iter().position(|arg| arg.text.ends_with(".ps1"))?;
            command.args[at..].split_first()
        }
        program if SHELLS.contains(&program) => {
            let (options, rest) = ParsedOptions::leading(&command.args, "o= O=");
            rest.split_first().filter(|_| !options.has_any_of(&["c", "n", "s"]))
        }
        _ => command.name.text.contains(['/', '\\']).then_some((&command.name, &command.args[..])),
    }
}

/// A line that runs `code` with the variables, the name and the arguments that `caller` gives it.
fn in_child_shell(caller: &Command, code: &str, name: &Word, args: &[Word]) -> String {
    let variables = caller.env.iter().map(|(name, value)| format!("{name}={} ", quoted(value)));
    let flags =
        if caller.args.first().is_some_and(|it| it.text.starts_with("-e")) { "-ec" } else { "-c" };
    let start =
        format!("{}BASH_SOURCE={} bash {flags}", variables.collect::<String>(), quoted(name));
    // A script that misses an argument usually exits before it comes to use the empty one.
    let missing = vec![Word::unknown(""); if args.is_empty() { 3 } else { 0 }];
    with_arguments(start, &[&[Word::literal(code), name.clone()], args, &missing].concat())
}

pub(super) fn with_arguments(line: String, args: &[Word]) -> String {
    args.iter().fold(line, |line, arg| format!("{line} {}", quoted(arg)))
}

fn quoted(word: &Word) -> String {
    if word.known { word.in_single_quotes() } else { r#""$unknown""#.to_owned() }
}
