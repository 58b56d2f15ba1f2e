//! A tool that is ready to run, and what its output means.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use regex_lite::Regex;

use super::eslint::KeptWarm;
use super::skipping::Skipping;
use super::{Invocation, ToolSpec};
use crate::process::{Finished, Missing};
use crate::{files, text};

/// Files with equal plans are served by one run.
#[derive(Clone, PartialEq)]
pub struct Plan {
    pub invocation: Invocation,
    /// See [`super::ToolSpec::rewrites_with`].
    pub rewriting: Option<Invocation>,
    pub checkout: PathBuf,
    /// `None` for a command of the user's.
    pub tool: Option<&'static ToolSpec>,
    /// Last arguments, which pick the file's package. One run can take those of many files.
    pub targets: Vec<String>,
    pub(super) covers_workspace: bool,
    pub(super) skipping: Option<Skipping>,
}

/// Where a tool's exit code does not tell the whole story.
#[derive(PartialEq)]
pub enum OutputRule {
    /// These exit codes are no failure either, as when there was nothing to check.
    PassesWith(&'static [i32]),
    /// What this regular expression finds is of no use to anyone.
    Noise(&'static str),
    /// A failure that says this only means that the file is not the tool's business.
    NothingToDo(&'static str),
    /// A failure that says any of these is about the tool's setup, not about the code.
    CannotRun(&'static [&'static str]),
    /// It failed for want of something that we kept it from fetching, which `remedy` fetches.
    NeedsDownload { says: &'static [&'static str], remedy: &'static str },
    /// It exits 0 with warnings, which this regular expression finds.
    Warns(&'static str),
    /// It warns about the whole crate and exits 0. Warnings in the changed files are a failure.
    FailsByWarningInFiles,
    /// Asked for fixes, it writes no file and lists the fixed texts, as eslint's JSON does.
    ListsFixesAsJson,
    /// Without this argument, its rewriting command only fails if it would change the file.
    OnlyChecksWithout(&'static str),
}

impl Plan {
    pub fn output_rules(&self) -> &'static [OutputRule] {
        self.tool.map_or(&[], |tool| tool.output)
    }

    /// With the arguments that take git to work out, and so wait for a run.
    pub fn complete_invocation(&self) -> Invocation {
        let mut invocation = self.invocation.clone();
        let folder = &self.invocation.folder;
        invocation.arguments.extend(self.skipping.iter().flat_map(|it| it.arguments(folder)));
        invocation.arguments.extend_from_slice(&self.targets);
        invocation
    }

    /// If its program is eslint, that stays loaded for so long after a run.
    pub(super) fn keep_warm(&mut self, idle_seconds: u64) {
        for invocation in self.rewriting.iter_mut().chain([&mut self.invocation]) {
            invocation.kept_warm = Some(KeptWarm { checkout: self.checkout.clone(), idle_seconds });
        }
    }

    /// The same run in a copy of the checkout. `first` go before the variables of their names.
    pub fn moved_to(&self, copy: &Path, first: Vec<(String, OsString)>) -> Self {
        let (real, root) = (self.checkout.to_string_lossy(), copy.to_string_lossy());
        let moved = |text: &str| text.replace(&*real, &root);
        let mut plan = Self { checkout: copy.to_owned(), ..self.clone() };
        let Invocation { program, arguments, folder, kept_warm, .. } = &mut plan.invocation;
        *kept_warm = None;
        *folder = moved(&folder.to_string_lossy()).into();
        arguments.iter_mut().for_each(|argument| *argument = moved(argument));
        let path = PathBuf::from(moved(&program.path.to_string_lossy()));
        if path.exists() {
            program.path = path;
        }
        let inherited =
            env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value)));
        let all = inherited.chain(program.variables.drain(..));
        let mut variables: BTreeMap<_, OsString> =
            all.filter_map(|(name, value)| Some((name, moved(value.to_str()?).into()))).collect();
        for (name, value) in first {
            let rest = variables.remove(&name).filter(|_| name.ends_with("PATH"));
            let parts = [value].into_iter().chain(rest).filter(|part| !part.is_empty());
            let separator = OsString::from(if cfg!(windows) { ";" } else { ":" });
            variables.insert(name, Vec::from_iter(parts).join(&separator));
        }
        program.variables = variables.into_iter().collect();
        plan
    }

    /// Whether one run can serve both, with the targets of both.
    pub fn can_take(&self, other: &Self) -> bool {
        (&self.invocation, &self.rewriting) == (&other.invocation, &other.rewriting)
            && self.targets.is_empty() == other.targets.is_empty()
    }

    /// Whether its run does all that `other` would. Without targets, it covers every package.
    pub fn includes(&self, other: &Self) -> bool {
        let has_targets = || {
            !other.targets.is_empty() && other.targets.iter().all(|it| self.targets.contains(it))
        };
        self.invocation == other.invocation && (self.targets.is_empty() || has_targets())
    }

    /// The text of the program, if that is a script of the project which the user has named.
    pub fn own_script(&self) -> Option<String> {
        let program = &self.invocation.program.path;
        let is_own = program.starts_with(&self.checkout) && self.tool.is_none();
        is_own.then(|| files::read_text(program).ok()?).flatten()
    }

    pub fn waits_for_stop(&self) -> bool {
        self.tool.is_some_and(|tool| tool.waits_for_stop)
    }

    pub fn has_passed(&self, finished: &Finished) -> bool {
        let passes = |rule: &OutputRule| matches!((rule, finished.code), (OutputRule::PassesWith(codes), Some(code)) if codes.contains(&code));
        finished.succeeded() || self.output_rules().iter().any(passes)
    }

    /// What the tool printed that is worth reading.
    pub fn output(&self, finished: &Finished) -> String {
        let mut output = self.invocation.output(finished);
        for rule in self.output_rules() {
            if let OutputRule::Noise(pattern) = rule
                && let Ok(noise) = Regex::new(pattern)
            {
                output = noise.replace_all(&output, "").trim().to_owned();
            }
        }
        output
    }

    /// Whether `message`, from a run that failed, says that the file is not the tool's business.
    pub fn passes_over(&self, message: &str) -> bool {
        let says = |rule: &OutputRule| matches!(rule, &OutputRule::NothingToDo(it) if message.contains(it));
        self.output_rules().iter().any(says)
    }

    pub fn warns(&self, output: &str) -> bool {
        let finds = |pattern| Regex::new(pattern).is_ok_and(|it| it.is_match(output));
        let warns =
            |rule: &OutputRule| matches!(rule, &OutputRule::Warns(pattern) if finds(pattern));
        !output.is_empty() && self.output_rules().iter().any(warns)
    }

    /// For a run that failed: an error if it did not get as far as the code.
    pub fn require_result(&self, code: Option<i32>, output: &str) -> Result<()> {
        if let Some(line) = says_not_installed(code, output) {
            bail!("{} ({line})", Missing("a program that it needs".into()));
        }
        // Once tests have started, the words may be theirs.
        if ["test result:", "--- FAIL", "Tests run:", "tests completed"]
            .iter()
            .any(|it| output.contains(it))
        {
            return Ok(());
        }
        let says_any = |texts: &[&str]| texts.iter().any(|it| output.contains(it));
        for rule in self.output_rules() {
            match *rule {
                OutputRule::CannotRun(says) if says_any(says) => {
                    bail!("{}", text::clip(output.trim(), 1_000));
                }
                OutputRule::NeedsDownload { says, remedy } => {
                    require_download(!says_any(says), remedy)?
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// An error unless a dependency `is_downloaded`.
pub fn require_download(is_downloaded: bool, remedy: &str) -> Result<()> {
    ensure!(
        is_downloaded,
        "a dependency is not downloaded yet, and hookbelt fetches nothing. Run `{remedy}`."
    );
    Ok(())
}

/// The line in which a launcher says that the tool behind it is not there.
fn says_not_installed(code: Option<i32>, output: &str) -> Option<&str> {
    const LAUNCHERS: &[&str] = &[
        "is not installed for the toolchain",
        "rustup could not choose a version",
        "error: no such command",
        "is not recognized as an internal or external command",
        "Network access disabled by the environment",
        "The project doesn't seem to have been installed",
    ];
    // A shell exits 127 for a command that it cannot find; pnpm hides that code.
    let from_shell = |line: &str| {
        (code == Some(127) || line.starts_with("sh: "))
            && (line.ends_with("not found") || line.contains("command not found"))
    };
    let is_it = |line: &&str| from_shell(line) || LAUNCHERS.iter().any(|it| line.contains(it));
    // A launcher has little else to say, while a failing test may print anything.
    output.lines().find(is_it).filter(|_| output.lines().count() <= 15)
}

/// Items that share a key, such as the files that one run serves, in the order of first sight.
pub type Groups<Key, Item> = Vec<(Key, Vec<Item>)>;

pub fn add_to_group<Key: PartialEq, Item>(groups: &mut Groups<Key, Item>, key: Key, item: Item) {
    match groups.iter_mut().find(|(other, _)| *other == key) {
        Some((_, items)) => items.push(item),
        None => groups.push((key, vec![item])),
    }
}
