//! Whether a hook looks for the event where the client puts it.

use std::collections::HashSet;

use crate::adopt::doctor::faults::*;
use crate::adopt::doctor::{DiagnosticLevel, ExistingHook, Report};
use crate::adopt::script::facts::{ScriptFacts, VariableUse};
use crate::agents::claude::hook_files::Owner;
use crate::agents::claude::schema::{self, TOOL_FIELDS};
use crate::agents::claude::unset_variables;
use crate::text::excerpt;

/// Each suspect variable costs a search through the hook's text.
const MAX_SUSPECTS: usize = 32;

pub fn check(report: &mut Report, hook: &ExistingHook) {
    let facts = &hook.facts;
    variables(report, hook);
    if let Some(place) = facts.missing_argument.as_ref().filter(|_| !facts.reads_input) {
        let cause = "This takes its data from an argument (`$1`), and the client passes none.";
        let remedy =
            "Read the event's JSON from standard input: the file is `.tool_input.file_path`.";
        report.error(UNSET_VARIABLE, hook.location_of(place), cause).remedy(remedy);
    }
    if let Some((place, is_certain)) = &facts.second_read {
        let cause = "Standard input has been read to its end by now, so this jq gets nothing.";
        report
            .warn(INPUT_READ_TWICE, hook.location_of(place), cause)
            .error_if(*is_certain)
            .remedy(r#"Keep the event with `input=$(cat)`, and give each jq `echo "$input" |`."#);
    }
    if hook.handler.is_about_tools() && facts.reads_input {
        fields(report, hook);
    }
}

fn variables(report: &mut Report, hook: &ExistingHook) {
    let mut seen = HashSet::new();
    let suspects = hook.facts.variables.iter().filter_map(|it| Some((it, judge(hook, it)?)));
    let suspects = suspects.filter(|(variable, _)| seen.insert(&variable.name));
    for (VariableUse { name, place, .. }, (severity, remedy)) in suspects.take(MAX_SUSPECTS) {
        if !hook.facts.mentions(&[&format!("{name}=")]) {
            let name = excerpt(name, 60);
            let cause = format!("Claude Code never sets `${name}`, so it is always empty here.");
            report.add(severity, UNSET_VARIABLE, hook.location_of(place), cause).remedy(remedy);
        }
    }
}

/// How bad it is and what helps, if the hook expects the client to set `variable`.
fn judge(hook: &ExistingHook, variable: &VariableUse) -> Option<(DiagnosticLevel, String)> {
    let (facts, name, document) = (&hook.facts, &*variable.name, hook.handler.document);
    if facts.assigned.contains(name) || document.value["env"].get(name).is_some() {
        return None;
    }
    let is_in_script = variable.place.file.is_some();
    if name == "CLAUDE_PLUGIN_ROOT" {
        let is_lost =
            !is_in_script && !variable.has_default && !matches!(document.owner, Owner::Plugin(_));
        let remedy = "It exists only for a plugin's hooks. Use \"$CLAUDE_PROJECT_DIR\".";
        return is_lost.then(|| (DiagnosticLevel::Error, remedy.to_owned()));
    }
    let field = unset_variables::field(name)?;
    // A name that does not claim to be the client's may be set in a way that we did not see.
    let may_be_own = is_in_script
        && !name.starts_with("CLAUDE_")
        && (facts.is_partial
            || facts.reads_input
            || !hook.handler.is_about_tools()
            || name != name.to_uppercase());
    if may_be_own || (variable.has_default && facts.reads_input) {
        return None;
    }
    // With a default, `CLAUDE_COMMAND` may well be a setting of the script's own.
    let is_data = !variable.has_default
        || ["TOOL", "FILE", "INPUT", "PROMPT"].iter().any(|it| name.contains(it));
    let is_needed =
        is_data && !facts.reads_input && !matches!(field, "session_id" | "cwd" | "message");
    let remedy = format!(
        "Read `.{field}` from the JSON on standard input. `hookbelt migrate` may do it for you."
    );
    Some((DiagnosticLevel::error_if(is_needed), remedy))
}

fn fields(report: &mut Report, hook: &ExistingHook) {
    let facts = &hook.facts;
    let misses_result = !facts.has_word("tool_response");
    let looks_inside = facts.is_partial || facts.mentions(&["tool_input", "tool_response"]);
    let missed_keys = ["file_path", "command"]
        .map(|key| Some(key).filter(|key| !looks_inside && !searches_for(facts, key)));
    for (lookup, place) in &facts.lookups {
        let path = lookup.split([' ', '/', '|']).next().unwrap_or_default().trim_start_matches('.');
        let (first, last) =
            (path.split('.').next().unwrap_or(path), path.rsplit('.').next().unwrap_or(path));
        let (severity, right) = if misses_result && matches!(first, "tool_output" | "tool_result") {
            // A hook that misses the result may still do the rest of its job.
            (DiagnosticLevel::Warning, "tool_response".to_owned())
        } else if missed_keys.contains(&Some(last)) {
            (DiagnosticLevel::Error, format!("tool_input.{last}"))
        } else {
            continue;
        };
        let path = excerpt(path, 60);
        let cause =
            format!("The event has no `{path}` at this place, so the hook always reads nothing.");
        report
            .add(severity, UNKNOWN_FIELD, hook.location_of(place), cause)
            .remedy(format!("Read `.{right}`."));
        return;
    }
}

/// As when a Stop hook reads `tool_name`.
pub fn fields_of_other_events(report: &mut Report, hooks: &[ExistingHook]) {
    let code = |hook: &ExistingHook| {
        hook.facts
            .scripts
            .first()
            .map_or_else(|| hook.handler.command().unwrap_or_default().into(), |it| it.path.clone())
    };
    for field in TOOL_FIELDS {
        // One script may serve many events, and read the field only where there is one.
        let (lacking, having): (Vec<_>, Vec<_>) =
            hooks.iter().partition(|it| schema::lacks_field(it.handler.event, field));
        let shared: HashSet<_> = having.into_iter().map(code).collect();
        for hook in lacking.into_iter().filter(|hook| !shared.contains(&code(hook))) {
            let facts = &hook.facts;
            let is_sure =
                facts.reads_input && !facts.mentions(&["hook_event_name", "transcript_path"]);
            if let Some((_, place)) =
                facts.lookups.iter().find(|(it, _)| is_sure && it.contains(field))
            {
                let cause = format!(
                    "`{}` has no `{field}`, so the hook always reads nothing.",
                    hook.handler.event
                );
                report
                    .warn(UNKNOWN_FIELD, hook.location_of(place), cause)
                    .remedy("To see a tool call and its result, move the hook to PostToolUse.");
            }
        }
    }
}

/// Whether it also searches the event's text for the key, which finds it at any depth.
fn searches_for(facts: &ScriptFacts, key: &str) -> bool {
    [":", "[", "\\", " *", " ?"]
        .iter()
        .any(|colon| facts.text.contains(&format!("\"{key}\"{colon}")))
}
