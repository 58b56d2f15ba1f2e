//! Plain data that knows no agent: what happened, and what the hooks make of it.

mod agent;
mod event;
mod finding;
mod outcome;
mod reply;
mod trigger;

pub use agent::{Abilities, Agent};
pub use event::{Action, Edit, Event, Moment, Stop, ToolCall};
pub use finding::{CommitStage, Exception, Finding, Layout, Level};
pub use outcome::Outcome;
pub use reply::Reply;
pub use trigger::{Tool, Trigger};

/// Whose a setting is. Later ones win.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    User,
    Project,
    Local,
    Flags,
}

impl Scope {
    /// The flag of `init`, `add`, `remove` and `update` that chooses it, with a space before it.
    pub fn flag(self) -> &'static str {
        match self {
            Self::User => " --user",
            Self::Local => " --local",
            Self::Project | Self::Flags => "",
        }
    }
}
