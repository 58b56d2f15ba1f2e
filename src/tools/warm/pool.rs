//! The Node processes of one tool: which of them gets a task, and when one is replaced.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::node::{Allowance, NoAnswer, Node};
use super::{Task, WarmTool, Worker, WorkerRequest};

/// With its types, one may take a gigabyte.
const MAX_NODES: usize = 4;
/// Node keeps what a large file made it take. Above this it is replaced, in a quiet moment.
const MAX_IDLE_MEMORY: u64 = 160 << 20;
const QUIET_AFTER: Duration = Duration::from_secs(3);

pub struct Pool {
    own_folder: PathBuf,
    /// The last used comes last.
    nodes: Vec<KeptNode>,
    /// A new Node gave no answer in the usual time, maybe only because its plugins are large.
    starts_slowly: bool,
}

struct KeptNode {
    node: Node,
    /// Those of its latest request.
    worker: Worker,
    warm_up: Option<Task>,
    /// What it took when it had just been warmed up, plugins and all. 0 if it began otherwise.
    fresh_memory: u64,
    last_used: Instant,
}

impl Pool {
    pub fn new(own_folder: &Path) -> Self {
        Self { own_folder: own_folder.to_owned(), nodes: Vec::new(), starts_slowly: false }
    }

    /// A Node that gives no answer is not asked again.
    pub fn answer(&mut self, request: &WorkerRequest, deadline: Instant) -> Option<Value> {
        let WorkerRequest { worker, task, warm_up, .. } = request;
        let kept = self.nodes.extract_if(.., |it| it.worker.scope == worker.scope).next();
        let current = kept.and_then(|mut it| it.node.is_current(worker).then_some(it));
        let (mut node, fresh_memory) = match current {
            Some(kept) => (kept.node, Some(kept.fresh_memory)),
            None => {
                self.nodes.drain(..self.nodes.len().saturating_sub(MAX_NODES - 1));
                (Node::start(worker, &self.own_folder).ok()?, None)
            }
        };
        let (is_new, is_warm_up) = (fresh_memory.is_none(), warm_up.as_ref() == Some(task));
        let may_be_slow = worker.tool == WarmTool::Eslint || is_warm_up || self.starts_slowly;
        let allowance = if is_new && may_be_slow { Allowance::Unlimited } else { Allowance::Usual };
        let answer = match node.ask(&worker.folder, task, allowance, deadline) {
            Ok(answer) => answer,
            Err(NoAnswer::OutOfDate) if !is_new => {
                drop(node);
                return self.answer(request, deadline);
            }
            Err(_) => {
                self.starts_slowly = is_new && allowance == Allowance::Usual;
                return None;
            }
        };
        if !node.is_untraceable {
            let warmed_up = node.memory.filter(|_| is_warm_up);
            self.nodes.push(KeptNode {
                node,
                worker: worker.clone(),
                warm_up: warm_up.clone(),
                fresh_memory: fresh_memory.or(warmed_up).unwrap_or_default(),
                last_used: Instant::now(),
            });
        }
        Some(answer)
    }

    pub fn free_memory(&mut self) {
        self.nodes.retain(|it| it.last_used.elapsed() < it.worker.idle_limit());
        if self.nodes.iter().any(|it| it.last_used.elapsed() < QUIET_AFTER) {
            return;
        }
        let bloated = self.nodes.extract_if(.., |it| it.is_bloated()).next();
        let warm_up = bloated.and_then(|it| Some(it.worker.warm_up_request(it.warm_up?)));
        if let Some(request) = warm_up {
            self.answer(&request, Instant::now() + request.patience);
        }
    }
}

impl KeptNode {
    fn is_bloated(&self) -> bool {
        let usual = match self.worker.tool {
            WarmTool::Prettier => self.fresh_memory * 3 / 2,
            // Each run leaves a type checker behind, which Node collects only now and then.
            WarmTool::Eslint => self.fresh_memory * 3,
        };
        self.node.memory.unwrap_or_default() > usual.max(MAX_IDLE_MEMORY)
    }
}
