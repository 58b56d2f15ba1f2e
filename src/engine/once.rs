//! Serves an event once, although the agent calls every registration that it finds.

use std::io::Read;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::model::{Event, Level, Moment, Reply};
use crate::state::{self, Session};

/// The calls for one event follow each other at once. A later one is a new event that looks alike.
const SAME_EVENT_WITHIN: Duration = Duration::from_secs(3);

/// What the first call leaves for the others.
#[derive(Serialize, Deserialize)]
struct Served {
    calls: usize,
    refusal: Vec<String>,
    output: Option<String>,
}

/// The first of `copies` calls with this `payload` does the work. The others only repeat a refusal
/// or a replaced output, since silence could be taken for a pass.
pub fn once(event: &Event, payload: &[u8], copies: usize, work: impl FnOnce() -> Reply) -> Reply {
    let session = Session::new(&event.session_id);
    let name = ("served", payload);
    let Some(mut file) = (copies > 1).then(|| session.lock(name).ok()).flatten() else {
        return work();
    };
    let age = file.metadata().and_then(|it| it.modified()).ok().and_then(|it| it.elapsed().ok());
    let mut text = String::new();
    let _ = file.read_to_string(&mut text);
    let earlier = serde_json::from_str::<Served>(&text).ok();
    let (reply, calls) = match earlier.filter(|_| age.is_none_or(|age| age < SAME_EVENT_WITHIN)) {
        Some(Served { calls, refusal, output }) => {
            let decision = (!refusal.is_empty()).then_some(Level::Deny);
            (Reply { decision, reasons: refusal, output, ..Reply::default() }, calls + 1)
        }
        None => (work(), 1),
    };
    if calls >= copies {
        session.remove(name);
        return reply;
    }
    let refuses =
        matches!(event.moment, Moment::BeforeTool(_)) && reply.decision == Some(Level::Deny);
    let refusal = if refuses { reply.reasons.clone() } else { Vec::new() };
    let served = serde_json::to_vec(&Served { calls, refusal, output: reply.output.clone() });
    // Without the note, the next call does the work again.
    let _ = state::overwrite(&mut file, &served.unwrap_or_default());
    reply
}
