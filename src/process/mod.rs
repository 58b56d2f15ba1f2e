//! The one way to start a program: from an argument list, with a deadline and none of our pipes.

mod detach;
mod dialogue;
mod find;
mod pipes;
mod shim;
#[cfg(unix)]
mod signals;
mod tree;

use std::ffi::OsStr;
use std::fmt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
pub use detach::BACKGROUND_FLAG;
pub use dialogue::Dialogue;
pub use find::{Missing, find_in, find_on_path};
use pipes::{Flow, Pipes, Printed};
#[cfg(unix)]
pub use signals::restart_after_crash;
use tree::{IfOrphaned, Tree};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(20);
/// A program that prints more than this is stopped.
const MAX_OUTPUT_MIB: usize = 64;

/// Windows lets no handler see an abort.
#[cfg(windows)]
pub fn restart_after_crash(_arguments: &[&str]) {}

/// A program to run.
pub struct Job {
    name: String,
    command: Command,
    input: Option<Vec<u8>>,
    timeout: Duration,
    if_orphaned: IfOrphaned,
}

/// What a program left when it ended by itself.
#[derive(Debug)]
pub struct Finished {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// The error of a program that was stopped at its deadline.
#[derive(Debug)]
pub struct TimedOut {
    pub program: String,
    pub after: Duration,
}

impl fmt::Display for TimedOut {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} timed out after {} s", self.program, self.after.as_secs())
    }
}

impl std::error::Error for TimedOut {}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.code == Some(0)
    }

    /// Both streams as text, without colour codes.
    pub fn output(&self) -> String {
        let streams = [&self.stdout, &self.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        let both = streams.each_ref().map(|text| text.trim_end()).join("\n");
        crate::text::printable(both.trim())
    }
}

impl Job {
    /// `program` is a full path, from [`find_on_path`] or [`find_in`].
    pub fn new(program: &Path) -> Self {
        let target = shim::target(program).unwrap_or_else(|| shim::ShimTarget::itself(program));
        #[expect(clippy::disallowed_methods, reason = "this is the one place")]
        let mut command = Command::new(target.program);
        command.args(target.arguments).envs(target.node_path.map(|list| ("NODE_PATH", list)));
        if cfg!(windows) {
            // Otherwise cmd.exe looks for programs in the working folder first, and Python prints
            // in the local code page.
            command.env("NoDefaultCurrentDirectoryInExePath", "1").env("PYTHONIOENCODING", "utf-8");
        }
        let name = program.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Self { name, command, input: None, timeout: DEFAULT_TIMEOUT, if_orphaned: IfOrphaned::End }
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub fn dir(mut self, folder: &Path) -> Self {
        self.command.current_dir(folder);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn without_env(mut self, name: &str) -> Self {
        self.command.env_remove(name);
        self
    }

    pub fn input(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self { input: Some(bytes.into()), ..self }
    }

    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// If we are killed outright, it goes on to its end, as it must to give back a lock.
    pub fn left_to_finish(self) -> Self {
        Self { if_orphaned: IfOrphaned::Finish, ..self }
    }

    /// Runs to the end. Whatever the program started is ended with it, on every way out.
    pub fn run(mut self) -> Result<Finished> {
        let name = self.name;
        let is_filter = self.input.is_some();
        self.command.stdin(if is_filter { Stdio::piped() } else { Stdio::null() });
        self.command.stdout(Stdio::piped()).stderr(Stdio::piped());
        // On Linux this costs a fork, and a filter ends by itself once its pipes are closed.
        let if_orphaned =
            if is_filter && !cfg!(windows) { IfOrphaned::Finish } else { self.if_orphaned };
        let mut tree = Tree::spawn(self.command, if_orphaned)
            .with_context(|| format!("cannot start {name}"))?;
        let (stdin, stdout, stderr) = tree.take_pipes();
        let pipes = Pipes::new((stdin.zip(self.input), stdout, stderr))?;
        collect(&mut tree, pipes, &name, self.timeout).inspect_err(|_| tree.interrupt())
    }
}

fn collect(tree: &mut Tree, mut pipes: Pipes, name: &str, timeout: Duration) -> Result<Finished> {
    const POLL: Duration = Duration::from_millis(25);
    let started = Instant::now();
    let mut printed = Printed::default();
    let mut exit = None;
    let mut pause = Duration::from_micros(20);
    loop {
        let flow = pipes.pump(&mut printed, POLL);
        if printed.iter().map(Vec::len).sum::<usize>() > MAX_OUTPUT_MIB << 20 {
            bail!("{name} printed more than {MAX_OUTPUT_MIB} MiB and was stopped");
        }
        // Once the program has exited, a pipe that is open but quiet is held by something it left.
        let is_abandoned = exit.is_some() && flow == Flow::Quiet;
        if exit.is_none() {
            exit = tree.exit_status()?;
        }
        match exit {
            Some(status) if flow == Flow::Closed || is_abandoned => {
                let [stdout, stderr] = printed;
                return Ok(Finished { code: status.code(), stdout, stderr });
            }
            Some(_) => tree.kill(),
            None if flow == Flow::Closed => {
                thread::sleep(pause);
                pause = POLL.min(pause * 3 / 2);
            }
            None => {}
        }
        if started.elapsed() > timeout {
            bail!(TimedOut { program: name.to_owned(), after: timeout });
        }
    }
}
