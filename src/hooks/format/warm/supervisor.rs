//! The background process: it takes requests in turn, and ends when it is no longer needed.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{process, thread};

use anyhow::Result;

use super::address::{Address, Stream};
use super::node::Node;
use super::{Answer, Request, receive, send, set_patience};

const LOOK_AROUND_EVERY: Duration = Duration::from_secs(1);
const HOOK_PATIENCE: Duration = Duration::from_secs(2);

/// `input` is a first request, which nobody waits for.
pub fn supervise(input: &[u8]) -> Result<()> {
    let first: Request = serde_json::from_slice(input)?;
    let address = Address::of(&first.worker.checkout)?;
    let (listener, _lock) = address.claim()?;
    let (sender, hooks) = mpsc::channel();
    thread::spawn(move || {
        listener
            .incoming()
            .map_while(Result::ok)
            .try_for_each(|it| sender.send((it, Instant::now())))
    });

    let mut supervisor = Supervisor {
        address,
        node: None,
        last_used: Instant::now(),
        idle_limit: first.worker.idle_limit(),
    };
    if !first.text.is_empty() {
        supervisor.answer(&first, Instant::now());
    }
    let is_ours = |address: &Address| address.owner() == Some(process::id());
    loop {
        match hooks.recv_timeout(LOOK_AROUND_EVERY) {
            // A hook that gives up runs prettier plainly, so there is nobody to tell.
            Ok((hook, arrived)) => drop(supervisor.serve(&hook, arrived)),
            Err(RecvTimeoutError::Timeout)
                if supervisor.last_used.elapsed() < supervisor.idle_limit
                    && first.worker.checkout.is_dir()
                    && is_ours(&supervisor.address) => {}
            Err(_) => break,
        }
    }
    if is_ours(&supervisor.address) {
        supervisor.address.abandon();
    }
    Ok(())
}

struct Supervisor {
    address: Address,
    node: Option<Node>,
    last_used: Instant,
    idle_limit: Duration,
}

impl Supervisor {
    fn serve(&mut self, hook: &Stream, arrived: Instant) -> Result<()> {
        set_patience(hook, HOOK_PATIENCE)?;
        let request = receive(hook)?;
        send(hook, &self.answer(&request, arrived))
    }

    /// A Node that gives no answer is not asked again.
    fn answer(&mut self, request: &Request, arrived: Instant) -> Option<Answer> {
        let deadline = Some(arrived + request.patience).filter(|it| *it > Instant::now())?;
        self.idle_limit = request.worker.idle_limit();
        self.last_used = Instant::now();
        let current =
            self.node.take().and_then(|mut node| node.is_current(request).then_some(node));
        let mut node = current.or_else(|| Node::start(request, self.address.folder()).ok())?;
        let answer = node.ask(request, deadline)?;
        (self.node, self.last_used) = (Some(node), Instant::now());
        Some(answer)
    }
}
