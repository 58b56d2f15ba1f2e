//! A tool's command line, with room for the files that it is to work on.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::Program;
use super::eslint::{self, KeptWarm};
use crate::paths;
use crate::process::{Finished, Job, TimedOut};

/// An argument that stands for the files, named from the working folder.
pub const FILES: &str = "{files}";
/// Part of an argument that stands for the whole path of one file.
pub const FILE: &str = "{file}";

/// A `.cmd` file's command line ends at 8,191 characters.
pub const MAX_FILE_ARGUMENTS: usize = if cfg!(windows) { 6_000 } else { 100_000 };

/// No colours, no questions, no watching, and no launcher that fetches a tool or a newer version.
const UNATTENDED: &[(&str, &str)] = &[
    ("pnpm_config_verify_deps_before_run", "false"),
    ("RUST_BACKTRACE", "0"),
    ("CI", "true"),
    ("NO_COLOR", "1"),
    ("PYTHONUTF8", "1"),
    ("COREPACK_ENABLE_NETWORK", "0"),
    ("RUSTUP_AUTO_INSTALL", "0"),
    ("NO_UPDATE_NOTIFIER", "1"),
    ("DENO_NO_UPDATE_CHECK", "1"),
    ("PYRIGHT_PYTHON_IGNORE_WARNINGS", "1"),
    ("CHECKPOINT_DISABLE", "1"),
    ("TURBO_TELEMETRY_DISABLED", "1"),
    ("TURBO_NO_UPDATE_NOTIFIER", "1"),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Invocation {
    /// The tool, as messages name it.
    pub name: String,
    pub program: Program,
    pub arguments: Vec<String>,
    pub folder: PathBuf,
    pub(super) kept_warm: Option<KeptWarm>,
}

/// The time that all of one hook's runs share.
#[derive(Clone, Copy)]
pub struct Deadline {
    started: Instant,
    allowed: Duration,
}

impl Deadline {
    pub fn in_seconds(seconds: u64) -> Self {
        Self { started: Instant::now(), allowed: Duration::from_secs(seconds) }
    }

    pub fn remaining(self) -> Duration {
        self.allowed.saturating_sub(self.started.elapsed())
    }
}

impl Invocation {
    pub fn new(name: String, program: Program, arguments: Vec<String>, folder: PathBuf) -> Self {
        Self { name, program, arguments, folder, kept_warm: None }
    }

    pub fn takes_files(&self) -> bool {
        self.lists_files() || self.arguments.iter().any(|argument| argument.contains(FILE))
    }

    pub fn lists_files(&self) -> bool {
        self.arguments.iter().any(|argument| argument == FILES)
    }

    /// `files` in groups that each fit on one command line.
    pub fn batches<'a>(&self, files: &'a [PathBuf]) -> Vec<&'a [PathBuf]> {
        let size = if self.arguments.iter().any(|argument| argument.contains(FILE)) {
            1
        } else if self.lists_files() {
            let longest = files.iter().map(|file| self.spell(file).len() + 3).max();
            MAX_FILE_ARGUMENTS / longest.unwrap_or(1)
        } else {
            files.len()
        };
        files.chunks(size.max(1)).collect()
    }

    /// Runs the tool on one of its [`Self::batches`].
    pub fn run(&self, files: &[PathBuf], deadline: Deadline) -> Result<Finished> {
        eslint::run_warm(self, files, deadline)
            .map_or_else(|| self.finish(self.job(files), deadline), Ok)
    }

    /// Runs the tool with the text of `file` as its input.
    pub fn filter(&self, file: &Path, text: &str, deadline: Deadline) -> Result<Finished> {
        self.finish(self.job(&[file.to_owned()]).input(text), deadline)
    }

    fn finish(&self, job: Job, deadline: Deadline) -> Result<Finished> {
        let timed_out = TimedOut { program: self.name.clone(), after: deadline.allowed };
        if deadline.remaining().is_zero() {
            bail!(timed_out);
        }
        let finished = job.timeout(deadline.remaining()).run();
        finished.map_err(|error| if error.is::<TimedOut>() { timed_out.into() } else { error })
    }

    /// The arguments, with `files` in their place.
    pub(super) fn words(&self, files: &[PathBuf]) -> Vec<String> {
        let first = files.first().map(|file| file.to_string_lossy()).unwrap_or_default();
        let words = self.arguments.iter().flat_map(|argument| match argument.as_str() {
            FILES => files.iter().map(|file| self.spell(file)).collect(),
            _ => vec![argument.replace(FILE, &first)],
        });
        words.collect()
    }

    fn job(&self, files: &[PathBuf]) -> Job {
        let job = Job::new(&self.program.path).args(&self.program.leading).args(self.words(files));
        self.variables().fold(job.dir(&self.folder), |job, (name, value)| job.env(name, value))
    }

    /// What the tool's environment has beyond ours.
    pub fn variables(&self) -> impl Iterator<Item = (&str, &OsStr)> {
        let own =
            self.program.variables.iter().map(|(name, value)| (name.as_str(), value.as_os_str()));
        own.chain(UNATTENDED.iter().map(|&(name, value)| (name, OsStr::new(value))))
    }

    /// A bare name could pass for an option, a negated pattern or a file of arguments.
    fn spell(&self, file: &Path) -> String {
        match paths::within(file, &self.folder) {
            Some(relative) if relative.starts_with(['-', '!', '@', '+']) => format!("./{relative}"),
            Some(relative) => relative,
            None => file.to_string_lossy().into_owned(),
        }
    }

    /// What the tool printed, with paths in its working folder made short.
    pub fn output(&self, finished: &Finished) -> String {
        let folder = self.folder.join("").to_string_lossy().into_owned();
        finished.output().replace(&format!("file://{folder}"), "").replace(&folder, "")
    }
}
