//! Whether a hook looks for the event where the client puts it.

use super::checks::*;
use super::finding::{Case, Report, Severity};
use crate::script::facts::VariableUse;
use crate::script::imagined;
use crate::shell::among;
use crate::text::excerpt;

pub fn check(report: &mut Report, case: &Case) {
    let facts = &case.facts;
    let mut seen = Vec::new();
    for variable in &facts.variables {
        if !seen.contains(&&variable.name) && self::variable(report, case, variable) {
            seen.push(&variable.name);
        }
    }
    if let Some(place) = facts.missing_argument.as_ref().filter(|_| !facts.reads_input) {
        report
            .error(
                UNSET_VARIABLE,
                case.spot_of(place),
                "This takes its data from an argument (`$1`), and the client passes none.",
            )
            .remedy(
                "Read the event's JSON from standard input: the file is `.tool_input.file_path`.",
            );
    }
    if case.handler.is_about_tools() && facts.reads_input {
        fields(report, case);
    }
}

/// Returns whether it is never set.
fn variable(report: &mut Report, case: &Case, variable: &VariableUse) -> bool {
    let (facts, name) = (&case.facts, &*variable.name);
    let document = case.handler.document;
    if facts.assigned.contains(name)
        || document.value["env"].get(name).is_some()
        || facts.mentions(&format!("{name}="))
    {
        return false;
    }
    let is_in_handler = variable.place.file.is_none();
    let (is_needed, remedy) = match imagined::field(name) {
        // A file that was not read may set a name that does not claim to be the client's.
        Some(_)
            if !name.starts_with("CLAUDE_")
                && !is_in_handler
                && (facts.is_partial || facts.reads_input) =>
        {
            return false;
        }
        Some(_)
            if !name.starts_with("CLAUDE_")
                && !is_in_handler
                && (!case.handler.is_about_tools() || name != name.to_uppercase()) =>
        {
            return false;
        }
        Some(_) if variable.has_default && facts.reads_input => return false,
        Some(field) => {
            // With a default, `CLAUDE_COMMAND` may well be a setting of the script's own.
            let is_plain = !variable.has_default
                || ["TOOL", "FILE", "INPUT", "PROMPT"].iter().any(|it| name.contains(it));
            let is_needed =
                is_plain && !facts.reads_input && !among("session_id cwd message", field);
            (
                is_needed,
                format!(
                    "Read `.{field}` from the JSON on standard input. `hookbelt migrate` may do it for you."
                ),
            )
        }
        None if name == "CLAUDE_PLUGIN_ROOT"
            && is_in_handler
            && !variable.has_default
            && !document.path().ends_with("hooks.json") =>
        {
            (true, "It exists only for a plugin's hooks. Use \"$CLAUDE_PROJECT_DIR\".".to_owned())
        }
        None => return false,
    };
    let cause =
        format!("Claude Code never sets ${}, so it is always empty here.", excerpt(name, 60));
    report
        .add(Severity::error_if(is_needed), UNSET_VARIABLE, case.spot_of(&variable.place), cause)
        .remedy(remedy);
    true
}

fn fields(report: &mut Report, case: &Case) {
    let facts = &case.facts;
    for (lookup, place) in &facts.lookups {
        let path = lookup.split([' ', '/', '|']).next().unwrap_or_default().trim_start_matches('.');
        let (first, last) = (
            path.split('.').next().unwrap_or_default(),
            path.rsplit('.').next().unwrap_or_default(),
        );
        let right = if among("tool_output tool_result", first) && !facts.has_word("tool_response") {
            "tool_response".to_owned()
        } else if among("file_path command", last)
            && !facts.mentions("tool_input tool_response")
            && !facts.is_partial
        {
            format!("tool_input.{last}")
        } else {
            continue;
        };
        // A hook that misses the result may still do the rest of its job.
        let severity = Severity::error_if(right != "tool_response");
        let cause = format!(
            "The event has no `{}` at this place, so the hook always reads nothing.",
            excerpt(path, 60)
        );
        report
            .add(severity, UNKNOWN_FIELD, case.spot_of(place), cause)
            .remedy(format!("Read `.{right}`."));
        return;
    }
}
