//! Keeps the project's prettier and eslint loaded between edits.
//!
//! A hook talks over a socket to a supervisor, which is a detached copy of hookbelt. The supervisor
//! talks over pipes to Node, and replaces it when it is out of date or out of order. What a tool is
//! asked, and how it answers, is between its script in `scripts/` and the code that asks.

mod address;
mod node;
mod pool;
mod stamp;
mod supervisor;

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use address::{Address, Stream};
use anyhow::{Result, bail};
use pool::Pool;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use supervisor::supervise;

use super::{Invocation, Role};
use crate::process::Job;
use crate::{paths, state};

const START_PATIENCE: Duration = Duration::from_secs(3);
const WARM_UP_PATIENCE: Duration = Duration::from_secs(60);
/// The supervisor and Node give signs of life while they work. Without one, they count as frozen.
const MAX_SILENCE: Duration = Duration::from_millis(1500);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum WarmTool {
    Prettier,
    Eslint,
}

/// How a tool's plain command would be run.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Worker {
    tool: WarmTool,
    checkout: PathBuf,
    node: PathBuf,
    package: PathBuf,
    /// The whole environment, since a script of settings may read any of it.
    variables: BTreeMap<String, String>,
    folder: PathBuf,
    /// Workers that differ in this do not share a process.
    pub scope: Vec<PathBuf>,
    /// How long it stays after an edit. With `None` there is no supervisor: Node ends with the hook.
    idle_seconds: Option<u64>,
}

/// What a tool's script is asked to do.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub input: Value,
    /// The size of the code in question, which earns the task more time.
    pub bytes: u64,
}

#[derive(Serialize, Deserialize)]
struct WorkerRequest {
    worker: Worker,
    task: Task,
    warm_up: Option<Task>,
    /// With none, the task is not done.
    patience: Duration,
}

/// One hook's use of a worker.
pub struct WorkerClient<'a> {
    worker: &'a Worker,
    /// A small task that changes nothing, and loads what the next one is likely to need.
    warm_up: Option<Task>,
    /// Where there is no supervisor.
    own_pool: Option<Pool>,
}

impl WarmTool {
    pub const ALL: [Self; 2] = [Self::Prettier, Self::Eslint];

    pub fn name(self) -> &'static str {
        match self {
            Self::Prettier => "prettier",
            Self::Eslint => "eslint",
        }
    }

    pub fn role(self) -> Role {
        match self {
            Self::Prettier => Role::Format,
            Self::Eslint => Role::Lint,
        }
    }

    /// The process id of the supervisor that serves `checkout` now.
    pub fn supervisor(self, checkout: &Path) -> Option<u32> {
        let address = Address::of(&paths::real(checkout), self).ok()?;
        address.connect().ok().and(address.owner())
    }
}

impl Worker {
    /// `None` unless `plain` has Node run a package's script.
    pub fn new(
        tool: WarmTool,
        plain: &Invocation,
        checkout: &Path,
        idle_seconds: Option<u64>,
    ) -> Option<Self> {
        let program = &plain.program;
        program.path.file_stem().filter(|name| *name == "node")?;
        let inherited =
            env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value)));
        let variables = inherited
            .chain(plain.variables().map(|(name, value)| (name.to_owned(), value.to_owned())))
            .map(|(name, value)| (name, value.to_string_lossy().into_owned()));
        Some(Self {
            tool,
            checkout: checkout.to_owned(),
            node: program.path.clone(),
            package: program.package.clone()?,
            variables: variables.collect(),
            folder: plain.folder.clone(),
            scope: Vec::new(),
            idle_seconds,
        })
    }

    /// Has a new supervisor do `warm_up`, without waiting for that.
    pub fn start(&self, warm_up: Task) -> Result<()> {
        let address = Address::of(&self.checkout, self.tool)?;
        if address.connect().is_err() {
            launch(&address, &self.warm_up_request(warm_up))?;
        }
        Ok(())
    }

    pub fn client(&self, warm_up: Option<Task>) -> WorkerClient<'_> {
        WorkerClient { worker: self, warm_up, own_pool: None }
    }

    fn warm_up_request(&self, task: Task) -> WorkerRequest {
        let warm_up = Some(task.clone());
        WorkerRequest { worker: self.clone(), task, warm_up, patience: WARM_UP_PATIENCE }
    }

    fn idle_limit(&self) -> Duration {
        Duration::from_secs(self.idle_seconds.unwrap_or_default())
    }
}

impl WorkerClient<'_> {
    /// `None` on any doubt. Then the plain command gets its turn.
    pub fn ask<Answer: DeserializeOwned>(
        &mut self,
        task: Task,
        patience: Duration,
    ) -> Option<Answer> {
        let (worker, warm_up) = (self.worker.clone(), self.warm_up.clone());
        let address = Address::of(&worker.checkout, worker.tool).ok()?;
        let request = WorkerRequest { worker, task, warm_up, patience };
        let answer = if self.worker.idle_seconds.is_some() {
            ask_supervisor(&address, &request)
        } else {
            let pool = self.own_pool.get_or_insert_with(|| Pool::new(address.folder()));
            pool.answer(&request, Instant::now() + patience)
        };
        serde_json::from_value(answer?).ok()
    }
}

fn ask_supervisor(address: &Address, request: &WorkerRequest) -> Option<Value> {
    let stream =
        address.connect().or_else(|_| launch_and_connect(address, &request.worker)).ok()?;
    let answer = limit_silence(&stream)
        .and_then(|()| send(&stream, request))
        .and_then(|()| receive(&stream));
    let is_timeout = |kind| matches!(kind, ErrorKind::WouldBlock | ErrorKind::TimedOut);
    if answer.as_ref().is_err_and(|error| is_timeout(error.kind())) {
        address.abandon();
    }
    answer.ok()?
}

fn launch_and_connect(address: &Address, worker: &Worker) -> Result<Stream> {
    let nothing = worker.warm_up_request(Task { input: Value::Null, bytes: 0 });
    launch(address, &WorkerRequest { patience: Duration::ZERO, ..nothing })?;
    let launched = Instant::now();
    while launched.elapsed() < START_PATIENCE {
        thread::sleep(Duration::from_millis(3));
        if let Ok(stream) = address.connect() {
            return Ok(stream);
        }
    }
    bail!("the supervisor did not start")
}

fn launch(address: &Address, first: &WorkerRequest) -> Result<()> {
    state::create_private(address.folder())?;
    address.try_out()?;
    Job::in_background(first.worker.tool.role().hook())?.input(serde_json::to_vec(first)?).detach()
}

fn limit_silence(stream: &Stream) -> io::Result<()> {
    stream.set_read_timeout(Some(MAX_SILENCE))?;
    stream.set_write_timeout(Some(MAX_SILENCE))
}

fn send(mut stream: &Stream, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    stream.write_all(&line)
}

fn receive<T: DeserializeOwned>(stream: &Stream) -> io::Result<T> {
    let mut line = Vec::new();
    BufReader::new(stream).read_until(b'\n', &mut line)?;
    Ok(serde_json::from_slice(&line)?)
}
