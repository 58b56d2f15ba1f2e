//! All that hookbelt knows of Claude Code: its payloads, its replies and its settings files.

pub mod document;
mod event;
mod foreign;
mod json;
mod matcher;
mod need;
mod payload;
mod reply;
mod samples;
pub mod schema;
pub mod settings;
pub mod transcript;
mod trigger;
mod verdict;

pub use event::{Action, Agent, Edit, Event, Moment, Stop, ToolCall};
pub use matcher::Matcher;
pub use need::Need;
pub use payload::{Damaged, MAX_PAYLOAD_MIB, Payload};
pub use reply::{MAX_CONTEXT, reply};
pub use trigger::{Tool, Trigger};
pub use verdict::{Decision, Verdict};
