//! What the client's settings must register.

use std::fmt;

use super::{ADAPTER, Matcher};
use crate::agents::{EventKind, ToolKind};
use crate::model::{Tool, Trigger};

/// How hookbelt stands in the settings: as `hookbelt run`, or as one hook by its name.
#[derive(Clone, Copy, PartialEq)]
pub enum Registration {
    Run,
    Pasted,
}

/// An event to register, and the tools or sources that its matcher must cover.
#[derive(Clone, Debug, PartialEq)]
pub struct Need {
    pub event: &'static str,
    /// Empty for all of them.
    pub matching: Vec<String>,
}

impl Need {
    /// What must be registered for `trigger` to fire.
    pub fn of(trigger: &Trigger, registration: Registration) -> Vec<Need> {
        let all = |event| Need { event, matching: Vec::new() };
        let tools = |event, tool: &Tool| Need { event, matching: tool_names(tool) };
        match trigger {
            Trigger::Before(tool) => vec![tools("PreToolUse", tool)],
            Trigger::After(tool) => vec![tools("PostToolUse", tool)],
            Trigger::AfterFailedCommand => vec![tools("PostToolUseFailure", &Tool::Shell)],
            Trigger::Edits | Trigger::EditsAtStop => {
                let (under_run, waits) =
                    (registration == Registration::Run, *trigger == Trigger::EditsAtStop);
                let mut needs = vec![tools("PostToolUse", &Tool::Edit)];
                needs.extend((under_run && !waits).then(|| all("PostToolBatch")));
                needs.extend(under_run.then(|| tools("PreToolUse", &Tool::Shell)));
                needs.extend((under_run || waits).then(|| all("Stop")));
                needs
            }
            Trigger::Prompt => vec![all("UserPromptSubmit")],
            Trigger::SessionStart => vec![all("SessionStart")],
            Trigger::AfterCompaction => {
                vec![Need { event: "SessionStart", matching: vec!["compact".into()] }]
            }
            Trigger::BeforeCompaction => vec![all("PreCompact")],
            Trigger::Stop => vec![all("Stop")],
            Trigger::FailedTurn => vec![all("StopFailure")],
            Trigger::Notification => vec![all("Notification")],
            Trigger::BeforeModel | Trigger::Optional(_) => Vec::new(),
        }
    }

    /// Each event that hookbelt serves, for any tool.
    pub fn every_event() -> impl Iterator<Item = Need> {
        ADAPTER.events.iter().map(|&(_, event)| Need { event, matching: Vec::new() })
    }

    /// One entry for each event, in the order of a turn.
    pub fn merge(needs: impl IntoIterator<Item = Need>) -> Vec<Need> {
        let needs: Vec<_> = needs.into_iter().collect();
        let merged = ADAPTER.events.iter().filter_map(|&(_, event)| {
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

    /// Less what only doctor warns of: the settings of 0.1 have no StopFailure and no uploads.
    pub fn essential(&self) -> Option<Need> {
        let mut need = self.clone();
        need.matching.retain(|name| upload_tools().all(|tool| tool != name));
        let is_lost = need.matching.is_empty() && !self.matching.is_empty();
        (self.event != "StopFailure" && !is_lost).then_some(need)
    }

    pub fn matcher(&self) -> Option<String> {
        (!self.matching.is_empty()).then(|| self.matching.join("|"))
    }

    pub fn timeout(&self) -> u64 {
        ADAPTER.event_kind(self.event).map_or(60, EventKind::timeout)
    }
}

impl fmt::Display for Need {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.event)?;
        self.matcher().map_or(Ok(()), |matcher| write!(formatter, " ({matcher})"))
    }
}

fn upload_tools() -> impl Iterator<Item = &'static str> {
    ADAPTER.tools.iter().filter(|(kind, _)| *kind == ToolKind::Upload).map(|(_, name)| *name)
}

fn tool_names(tool: &Tool) -> Vec<String> {
    let names = match tool {
        Tool::Edit => "Edit|Write|NotebookEdit",
        Tool::Read => {
            return ["Read", "Grep"].into_iter().chain(upload_tools()).map(str::to_owned).collect();
        }
        Tool::Shell => "Bash|PowerShell|Monitor",
        Tool::Any => return Vec::new(),
        Tool::Named(names) if names.contains('(') => return vec![names.clone()],
        Tool::Named(names) => names,
    };
    names.split('|').map(str::to_owned).collect()
}
