//! What the client's settings must register.

use super::Matcher;

/// An event to register, and the tools or sources that its matcher must cover.
#[derive(Clone, Debug, PartialEq)]
pub struct Need {
    pub event: &'static str,
    /// Empty for all of them.
    pub matching: Vec<String>,
}

/// The events that hookbelt serves, with the seconds that the client should wait for each.
/// They are generous because hookbelt's own deadlines come first, and can say what happened.
const EVENT_TIMEOUTS: [(&str, u64); 9] = [
    ("SessionStart", 60),
    ("UserPromptSubmit", 60),
    ("PreToolUse", 600),
    ("PostToolUse", 600),
    ("PostToolUseFailure", 60),
    ("PostToolBatch", 600),
    ("Notification", 60),
    ("PreCompact", 120),
    ("Stop", 900),
];

impl Need {
    /// One entry for each event, in the order of a turn.
    pub fn merge(needs: impl IntoIterator<Item = Need>) -> Vec<Need> {
        let needs: Vec<_> = needs.into_iter().collect();
        let merged = EVENT_TIMEOUTS.iter().filter_map(|&(event, _)| {
            needs.iter().filter(|need| need.event == event).cloned().reduce(Need::widen)
        });
        merged.collect()
    }

    fn widen(mut self, other: Need) -> Need {
        if self.matching.is_empty() || other.matching.is_empty() {
            return Need { event: self.event, matching: Vec::new() };
        }
        for name in other.matching {
            if !self.matching.contains(&name) {
                self.matching.push(name);
            }
        }
        self
    }

    /// What is left once handlers with these matchers are registered for its event.
    pub fn unmet_by(&self, matchers: &[String]) -> Option<Need> {
        let ignores_matcher = matches!(self.event, "Stop" | "UserPromptSubmit" | "PostToolBatch");
        let covers_all =
            |matcher: &String| ignores_matcher || matches!(&**matcher, "" | "*" | ".*");
        let is_covered = |name: &&String| {
            matchers
                .iter()
                .any(|it| it.contains(*name) && name.contains('(') || Matcher::new(it).covers(name))
        };
        let matching: Vec<_> =
            self.matching.iter().filter(|name| !is_covered(name)).cloned().collect();
        let is_met =
            matchers.iter().any(covers_all) || (matching.is_empty() && !self.matching.is_empty());
        (!is_met).then_some(Need { event: self.event, matching })
    }

    pub fn matcher(&self) -> Option<String> {
        (!self.matching.is_empty()).then(|| self.matching.join("|"))
    }

    pub fn timeout(&self) -> u64 {
        EVENT_TIMEOUTS
            .iter()
            .find(|(event, _)| *event == self.event)
            .map_or(60, |(_, seconds)| *seconds)
    }
}
