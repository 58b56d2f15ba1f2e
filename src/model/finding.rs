//! One thing that a hook objects to, or approves of. [`crate::wording`] makes sentences of it.

use std::borrow::Cow;

use super::Scope;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Finding {
    /// The engine fills this in. It stays empty for a failure that is no one hook's.
    pub hook: &'static str,
    pub rule: Cow<'static, str>,
    pub level: Level,
    /// What was matched: a command, a file, a line.
    pub subject: String,
    /// What is wrong with it, continuing the subject.
    pub reason: String,
    /// The way out, for the agent.
    pub instead: String,
    /// The way out, for the person.
    pub exception: Option<Exception>,
    pub layout: Layout,
}

/// In the order in which they beat one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// Work goes on, and both the agent and the person are told.
    Warn,
    Approve,
    Ask,
    /// Refuses a tool call or a prompt; at Stop, sends the agent back.
    Deny,
}

/// What the person could write in `hookbelt.toml` to let it through.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Exception {
    /// The rule, in `allow` or `warn`.
    Rule,
    /// The subject, a path that is protected by default, in `allow`.
    BuiltInPath,
    /// The subject, in the `allow` of the scope that lists it.
    ListedPath(Scope),
    /// The rule or the file, in `allow`.
    Secret { name: &'static str, file: Option<String> },
    /// A change to the entry of the list that the rule is named after.
    Entry,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    /// "SUBJECT REASON (rule: RULE). INSTEAD"
    Sentence,
    /// A team's own message: "REASON (rule: RULE, matched `SUBJECT`)", with `instead` below.
    Message,
    /// A reason that speaks for itself, such as a checker's output, with `instead` below.
    Report,
    /// One line in the list of a commit's problems.
    CommitProblem(CommitStage),
}

/// How far a commit has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CommitStage {
    Planned,
    Made,
    Pushing,
}

impl Finding {
    pub fn new(
        level: Level,
        rule: impl Into<Cow<'static, str>>,
        subject: impl Into<String>,
        reason: impl Into<String>,
    ) -> Self {
        Self {
            hook: "",
            rule: rule.into(),
            level,
            subject: subject.into(),
            reason: reason.into(),
            instead: String::new(),
            exception: None,
            layout: Layout::Sentence,
        }
    }

    /// See [`Layout::Report`].
    pub fn report(level: Level, rule: &'static str, reason: impl Into<String>) -> Self {
        Self::new(level, rule, "", reason).layout(Layout::Report)
    }

    /// A guard could not reach a verdict.
    pub fn undecided(cause: impl std::fmt::Display) -> Self {
        Self::report(Level::Ask, "undecided", format!("cannot decide: {cause:#}"))
    }

    #[must_use]
    pub fn instead(self, instead: impl Into<String>) -> Self {
        Self { instead: instead.into(), ..self }
    }

    #[must_use]
    pub fn exception(self, exception: Exception) -> Self {
        Self { exception: Some(exception), ..self }
    }

    #[must_use]
    pub fn layout(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }
}
