//! Decides which handlers of one settings file are replaced, and which stay.

use std::rc::Rc;

use anyhow::Result;

use super::place::{self, Replacement};
use super::translate::{Translation, translate};
use super::{merge, nearest};
use crate::adopt::script::facts::ScriptFacts;
use crate::adopt::{Survey, doctor};
use crate::agents::claude::document::{Document, Handler, child};
use crate::agents::claude::{schema, settings};
use crate::project::Project;
use crate::setup::Setup;

pub struct PlannedHook {
    pub line: usize,
    pub original: String,
    pub outcome: Result<Replacement, Kept>,
}

pub struct Kept {
    pub reason: String,
    pub nearest: &'static str,
}

/// Makes the edits in `setup`, and returns an entry for each handler.
pub fn make(document: &Document, setup: &mut Setup, survey: &Survey) -> Result<Vec<PlannedHook>> {
    let project = &survey.project;
    let mut handlers = document.handlers();
    handlers.retain(|handler| settings::hookbelt_arguments(handler.value).is_none());
    let mut entries = invented_events(document);
    let mut accepted: Vec<Translation> = Vec::new();
    let mut staying = Vec::new();
    for handler in &handlers {
        let facts = Rc::new(ScriptFacts::of(handler, project));
        let translation = translate(handler, &facts, project);
        match translation.and_then(|it| fits(&it, &accepted, project).map(|()| it)) {
            Ok(mut translation) => {
                for cause in doctor::why_it_fails(survey, handler, facts) {
                    translation.note_never_worked(&cause);
                }
                accepted.push(translation);
            }
            Err(reason) => {
                entries.push(entry(
                    handler,
                    Err(Kept { reason, nearest: nearest::of(handler, &facts) }),
                ));
                staying.push((handler, facts));
            }
        }
    }
    if !accepted.is_empty() {
        let replacements = place::all(&accepted, &staying, setup, project)?;
        entries
            .extend(accepted.iter().zip(replacements).map(|(it, new)| entry(it.handler, Ok(new))));
    }
    entries.sort_by_key(|entry| entry.line);
    Ok(entries)
}

fn entry(handler: &Handler, outcome: Result<Replacement, Kept>) -> PlannedHook {
    let text = ["command", "prompt", "url", "tool"]
        .into_iter()
        .find_map(|key| handler.value[key].as_str());
    PlannedHook { line: handler.line(), original: text.unwrap_or_default().to_owned(), outcome }
}

fn invented_events(document: &Document) -> Vec<PlannedHook> {
    let events = document.value["hooks"].as_object().into_iter().flatten();
    let unknown = events
        .filter(|(event, groups)| !schema::EVENTS.contains(&event.as_str()) && groups.is_array());
    let entry = |(event, _): (&String, _)| {
        let nearest =
            if event.to_lowercase().contains("commit") { "commit-check" } else { "rules" };
        let kept = Kept {
            reason: "hookbelt does not know this event; see `hookbelt doctor`".to_owned(),
            nearest,
        };
        PlannedHook {
            line: document.line(&child("/hooks", event)),
            original: event.clone(),
            outcome: Err(kept),
        }
    };
    unknown.map(entry).collect()
}

/// Whether the built-ins would really be in force, beside those that are already planned.
fn fits(
    translation: &Translation,
    accepted: &[Translation],
    project: &Project,
) -> Result<(), String> {
    let mut formatters: Vec<_> =
        accepted.iter().flat_map(|it| &it.builtins).filter(|it| it.hook == "format").collect();
    for builtin in &translation.builtins {
        let alone = merge::formatters(&[builtin]).filter(|_| builtin.hook == "format");
        let config = place::configure(alone.as_ref().unwrap_or(builtin), project)
            .map_err(|error| format!("{error:#}"))?;
        if !config.is_on(builtin.hook) {
            return Err(format!("hookbelt.toml turns `{}` off", builtin.hook));
        }
        if builtin.hook == "format"
            && !formatters.iter().all(|other| merge::can_join(other, builtin))
        {
            return Err(
                "`format` cannot run it beside another formatter for the same files".to_owned()
            );
        }
        formatters.extend(Some(builtin).filter(|it| it.hook == "format"));
    }
    Ok(())
}
