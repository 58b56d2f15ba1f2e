//! All that a hook has to say.

use super::{Finding, Level};

/// No opinion by default. [`Outcome::and`] combines several.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    pub findings: Vec<Finding>,
    /// For the agent.
    pub context: Vec<String>,
    /// For the person.
    pub notices: Vec<String>,
    /// For the person too, sent in the ways that `[notify]` names.
    pub notifications: Vec<String>,
    /// Escape sequences for the client to write to the terminal.
    pub terminal: String,
    /// What the model gets instead of [`super::ToolCall::output`]: JSON of the same shape.
    pub output: Option<String>,
    /// A check did not pass, whether or not the agent is sent back for it.
    pub check_failed: bool,
    /// The id that the person can give `hookbelt allow`, if the call is refused.
    pub allowable_step: Option<String>,
}

impl Outcome {
    pub fn pass() -> Self {
        Self::default()
    }

    pub fn tell_agent(text: impl Into<String>) -> Self {
        Self { context: vec![text.into()], ..Self::default() }
    }

    pub fn tell_person(text: impl Into<String>) -> Self {
        Self { notices: vec![text.into()], ..Self::default() }
    }

    /// The highest level among the findings.
    pub fn level(&self) -> Option<Level> {
        self.findings.iter().map(|finding| finding.level).max()
    }

    pub fn denies(&self) -> bool {
        self.level() == Some(Level::Deny)
    }

    /// Whether it denies or asks.
    pub fn stops(&self) -> bool {
        self.level() >= Some(Level::Ask)
    }

    #[must_use]
    pub fn and(mut self, other: Self) -> Self {
        self.findings.extend(other.findings);
        add_new(&mut self.context, other.context);
        add_new(&mut self.notices, other.notices);
        add_new(&mut self.notifications, other.notifications);
        self.terminal += &other.terminal;
        self.output = other.output.or(self.output);
        self.allowable_step = other.allowable_step.or(self.allowable_step);
        self.check_failed |= other.check_failed;
        self
    }
}

impl From<Finding> for Outcome {
    fn from(finding: Finding) -> Self {
        Self { findings: vec![finding], ..Self::default() }
    }
}

impl<T: Into<Outcome>> FromIterator<T> for Outcome {
    fn from_iter<I: IntoIterator<Item = T>>(parts: I) -> Self {
        parts.into_iter().map(Into::into).fold(Self::pass(), Self::and)
    }
}

/// Keeps enough to fill any reply, so that merging stays linear.
pub(super) fn add_new(texts: &mut Vec<String>, more: impl IntoIterator<Item = String>) {
    const MAX_TEXTS: usize = 200;
    for text in more {
        if texts.len() < MAX_TEXTS && !texts.contains(&text) {
            texts.push(text);
        }
    }
}
