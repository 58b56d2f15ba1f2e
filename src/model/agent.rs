//! What hooks and the engine may know of the agent that called.

use super::Level;

#[derive(Debug)]
pub struct Agent {
    /// As `--agent` takes it.
    pub id: &'static str,
    /// Who acts, in a message: "kept Claude from .env".
    pub name: &'static str,
    /// The program, as its makers call it.
    pub product: &'static str,
    pub can: Abilities,
}

#[derive(Clone, Copy, Debug)]
pub struct Abilities {
    /// Ask the person before a tool call. Where it cannot, the call is refused.
    pub ask: bool,
    /// Skip its prompt, and still apply its own sandbox and rules.
    pub approve: bool,
    /// Give the model a hook's text instead of a tool's result.
    pub replace_output: bool,
    /// Go back to work when a hook objects at the end of a turn.
    pub continue_at_stop: bool,
    /// Show the person a hook's notice.
    pub show_notices: bool,
    /// Send an event after each batch of tool calls.
    pub report_batches: bool,
    /// Show the model what someone else has changed in a file that it has read.
    pub quote_changes: bool,
}

impl Agent {
    /// Whether a finding of this level keeps a call from running, with no question to the person.
    pub fn refuses(&self, level: Level) -> bool {
        level == Level::Deny || (level == Level::Ask && !self.can.ask)
    }
}
