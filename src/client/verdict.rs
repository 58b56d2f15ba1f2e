//! What a hook has to say.

/// No opinion by default. [`Verdict::and`] combines several.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdict {
    pub decision: Decision,
    /// Why, one entry for each hook that made this decision.
    pub reasons: Vec<String>,
    pub for_claude: Vec<String>,
    pub for_person: Vec<String>,
    /// Escape sequences for the client to write to the terminal.
    pub for_terminal: String,
    /// A check did not pass, whether or not Claude is sent back for it.
    pub check_failed: bool,
}

/// In the order in which they beat one another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Decision {
    #[default]
    Pass,
    Approve,
    Ask,
    /// Refuses a tool call or a prompt; at Stop, sends Claude back.
    Deny,
}

impl Verdict {
    pub fn pass() -> Self {
        Self::default()
    }

    pub fn decide(decision: Decision, reason: impl Into<String>) -> Self {
        Self { decision, reasons: vec![reason.into()], ..Self::default() }
    }

    pub fn deny(reason: impl Into<String>) -> Self {
        Self::decide(Decision::Deny, reason)
    }

    pub fn ask(reason: impl Into<String>) -> Self {
        Self::decide(Decision::Ask, reason)
    }

    pub fn tell_claude(text: impl Into<String>) -> Self {
        Self { for_claude: vec![text.into()], ..Self::default() }
    }

    pub fn tell_person(text: impl Into<String>) -> Self {
        Self { for_person: vec![text.into()], ..Self::default() }
    }

    #[must_use]
    pub fn and(mut self, other: Self) -> Self {
        if other.decision > self.decision {
            (self.decision, self.reasons) = (other.decision, other.reasons);
        } else if other.decision == self.decision {
            add_new(&mut self.reasons, other.reasons);
        }
        add_new(&mut self.for_claude, other.for_claude);
        add_new(&mut self.for_person, other.for_person);
        self.for_terminal += &other.for_terminal;
        self.check_failed |= other.check_failed;
        self
    }

    /// For an agent that would take a question for a yes.
    #[must_use]
    pub fn without_asking(mut self) -> Self {
        if self.decision == Decision::Ask {
            self.decision = Decision::Deny;
            self.reasons
                .push("This agent cannot ask for consent: leave the step to the user.".into());
        }
        self
    }

    /// Puts the hook's name before its reasons and what it tells the person.
    #[must_use]
    pub fn signed(mut self, hook: &str) -> Self {
        for text in self.reasons.iter_mut().chain(&mut self.for_person) {
            *text = format!("hookbelt {hook}: {text}");
        }
        self
    }
}

impl FromIterator<Verdict> for Verdict {
    fn from_iter<I: IntoIterator<Item = Verdict>>(verdicts: I) -> Self {
        verdicts.into_iter().fold(Self::pass(), Self::and)
    }
}

/// Keeps enough to fill any reply, so that merging stays linear.
fn add_new(texts: &mut Vec<String>, more: Vec<String>) {
    const MAX_TEXTS: usize = 200;
    for text in more {
        if texts.len() < MAX_TEXTS && !texts.contains(&text) {
            texts.push(text);
        }
    }
}
