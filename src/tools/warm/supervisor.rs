//! The background process: it takes requests in turn, and ends when it is no longer needed.

use std::io::Write;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{process, thread};

use anyhow::Result;
use serde_json::Value;

use super::address::{Address, Stream};
use super::pool::Pool;
use super::{MAX_SILENCE, WorkerRequest, limit_silence, receive, send};

const LOOK_AROUND_EVERY: Duration = Duration::from_secs(1);

struct Order {
    request: WorkerRequest,
    deadline: Instant,
    answer_to: Sender<Option<Value>>,
}

/// `input` is a first request, which nobody waits for.
pub fn supervise(input: &[u8]) -> Result<()> {
    let first: WorkerRequest = serde_json::from_slice(input)?;
    let address = Address::of(&first.worker.checkout, first.worker.tool)?;
    let (listener, _lock) = address.claim()?;
    let (sender, orders) = mpsc::channel();
    thread::spawn(move || {
        for hook in listener.incoming().map_while(Result::ok) {
            let orders = sender.clone();
            // A hook that gives up runs the plain command, so there is nobody to tell.
            thread::spawn(move || attend(&hook, &orders));
        }
    });

    let mut pool = Pool::new(address.folder());
    if !first.patience.is_zero() {
        pool.answer(&first, Instant::now() + first.patience);
    }
    let (mut latest, mut last_used) = (first.worker, Instant::now());
    let owns_address = || address.owner() == Some(process::id());
    loop {
        let is_needed = || {
            last_used.elapsed() < latest.idle_limit() && latest.checkout.is_dir() && owns_address()
        };
        match orders.recv_timeout(LOOK_AROUND_EVERY) {
            Ok(Order { request, deadline, answer_to }) if Instant::now() < deadline => {
                let _ = answer_to.send(pool.answer(&request, deadline));
                (latest, last_used) = (request.worker, Instant::now());
            }
            Ok(_) => {}
            Err(RecvTimeoutError::Timeout) if is_needed() => pool.free_memory(),
            Err(_) => break,
        }
    }
    if owns_address() {
        address.abandon();
    }
    Ok(())
}

/// Passes one hook's request on, and sends it spaces until the answer is there.
fn attend(mut hook: &Stream, orders: &Sender<Order>) -> Result<()> {
    limit_silence(hook)?;
    let request: WorkerRequest = receive(hook)?;
    let deadline = Instant::now() + request.patience;
    let (answer_to, answers) = mpsc::channel();
    let _ = orders.send(Order { request, deadline, answer_to });
    loop {
        match answers.recv_timeout(MAX_SILENCE / 5) {
            Err(RecvTimeoutError::Timeout) if Instant::now() < deadline => hook.write_all(b" ")?,
            answer => return Ok(send(hook, &answer.ok().flatten())?),
        }
    }
}
