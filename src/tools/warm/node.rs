//! One Node process with a tool loaded, and what would make it out of date.

use std::collections::BTreeSet;
use std::env;
use std::path::Path;
use std::time::{Instant, SystemTime};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::stamp::Stamps;
use super::{MAX_SILENCE, START_PATIENCE, Task, Worker};
use crate::process::{Dialogue, Job};
use crate::{files, state};

pub const SCRIPTS: &[(&str, &str)] = &[
    ("worker.cjs", include_str!("scripts/worker.cjs")),
    ("trace.cjs", include_str!("scripts/trace.cjs")),
    ("prettier.cjs", include_str!("scripts/prettier.cjs")),
    ("eslint.cjs", include_str!("scripts/eslint.cjs")),
    ("typescript.cjs", include_str!("scripts/typescript.cjs")),
];
/// Starts the line that is meant for us. Plugins and configurations may print too.
const REPLY_MARK: &[u8] = b"\x1ehookbelt ";

/// Node, its version manager and the package manager read these unseen.
const INSTALLATION: [&str; 7] = [
    "package.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", ".nvmrc",
    ".node-version",
];

pub struct Node {
    /// What it was started for.
    worker: Worker,
    dialogue: Dialogue,
    /// A change to these takes a new process.
    loaded: Stamps,
    /// It is told of changes to these.
    sources: Stamps,
    variables_read: BTreeSet<String>,
    /// It has looked at something that we cannot, such as the output of a program.
    pub is_untraceable: bool,
    /// In bytes, as of its last answer. `None` before the first.
    pub memory: Option<u64>,
}

/// How much processor time a task may take before it counts as spinning.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Allowance {
    Usual,
    Unlimited,
}

pub enum NoAnswer {
    /// By its own account. A new process would answer.
    OutOfDate,
    /// It has ended, is stuck, or took too long.
    OutOfOrder,
}

#[derive(Deserialize)]
struct NodeReply {
    answer: Option<Value>,
    /// What it has looked at for the first time.
    inputs: Vec<NodeInput>,
    memory: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct NodeInput {
    kind: InputKind,
    name: String,
    is_source: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum InputKind {
    File,
    Place,
    Listing,
    Variable,
    Untraceable,
}

impl Node {
    pub fn start(worker: &Worker, own_folder: &Path) -> Result<Self> {
        let scripts = own_folder.join(state::digest(SCRIPTS));
        state::create_private(&scripts)?;
        for (name, text) in SCRIPTS {
            let script = scripts.join(name);
            // Writing it again would put the processes that have loaded it out of date.
            if files::read_text(&script)?.as_deref() != Some(text) {
                files::replace(&script, text.as_bytes())?;
            }
        }
        // A version manager picks Node by the folder, but on Windows its shim would then hold it.
        let folder = if cfg!(windows) { own_folder } else { &worker.folder };
        let mut job = Job::new(&worker.node).args([scripts.join("worker.cjs")]).dir(folder);
        job = job.args([worker.tool.name()]).args([&worker.package]);
        // The supervisor has the variables of the session that started it.
        let inherited = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        job = inherited.fold(job, |job, name| job.without_env(&name));
        job = worker.variables.iter().fold(job, |job, (name, value)| job.env(name, value));

        let mut loaded = Stamps::default();
        let above = worker.folder.ancestors().take_while(|it| it.starts_with(&worker.checkout));
        let installation = above.flat_map(|folder| INSTALLATION.map(|name| folder.join(name)));
        for file in installation.chain([worker.node.clone()]) {
            loaded.add_file(file, SystemTime::now());
        }
        Ok(Self {
            worker: worker.clone(),
            dialogue: job.converse()?,
            loaded,
            sources: Stamps::default(),
            variables_read: BTreeSet::new(),
            is_untraceable: false,
            memory: None,
        })
    }

    /// Whether it has loaded what a new process for `worker` would. Once false, it is of no use.
    pub fn is_current(&mut self, worker: &Worker) -> bool {
        let own = &self.worker;
        let matters =
            |name: &&String| name.starts_with("NODE_") || self.variables_read.contains(*name);
        let mut names = own.variables.keys().chain(worker.variables.keys()).filter(matters);
        names.all(|name| own.variables.get(name) == worker.variables.get(name))
            && (&own.node, &own.package) == (&worker.node, &worker.package)
            && self.loaded.take_changes().is_empty()
    }

    pub fn ask(
        &mut self,
        folder: &Path,
        task: &Task,
        allowance: Allowance,
        deadline: Instant,
    ) -> Result<Value, NoAnswer> {
        let asked = SystemTime::now();
        let changes = self.sources.take_changes();
        let message =
            json!({ "folder": folder, "task": task, "allowance": allowance, "changes": changes });
        // Some versions of Node end a line at these two, which JSON leaves as they are.
        let line =
            message.to_string().replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029");
        self.dialogue.say(line.into_bytes());
        let NodeReply { answer, inputs, memory } =
            self.hear(deadline).ok_or(NoAnswer::OutOfOrder)?;
        for NodeInput { kind, name, is_source } in inputs {
            let stamps = if is_source { &mut self.sources } else { &mut self.loaded };
            match kind {
                InputKind::File => stamps.add_file(name.into(), asked),
                InputKind::Place => stamps.add_place(name.into(), asked),
                InputKind::Listing => stamps.add_listing(name.into(), asked),
                InputKind::Variable => drop(self.variables_read.insert(name)),
                InputKind::Untraceable => self.is_untraceable = true,
            }
        }
        self.memory = Some(memory);
        answer.ok_or(NoAnswer::OutOfDate)
    }

    fn hear(&self, deadline: Instant) -> Option<NodeReply> {
        let mut patience = if self.memory.is_some() { MAX_SILENCE } else { START_PATIENCE };
        loop {
            let line = self.dialogue.hear(deadline.min(Instant::now() + patience))?;
            if let Some(reply) = line.strip_prefix(REPLY_MARK) {
                return serde_json::from_slice(reply).ok();
            }
            // It prints empty lines while it works.
            patience = MAX_SILENCE;
        }
    }
}
