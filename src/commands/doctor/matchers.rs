//! Whether a handler fires when it should, and only then.

use super::checks::*;
use super::finding::{Case, Repair, Report, Severity, Spot};
use crate::client::schema::{self, EDIT_TOOLS, FORMER_TOOLS, TOOLS};
use crate::client::settings::matcher_covers;
use crate::shell::among;
use crate::text::excerpt;

pub fn check(report: &mut Report, case: &Case) {
    let handler = &case.handler;
    if among(schema::EVENTS_WITHOUT_MATCHER, handler.event) {
        if !handler.covers_everything() {
            let cause = format!("{} has no matcher, so this hook runs every time.", handler.event);
            report
                .warn(MATCHER_IGNORED, case.matcher_spot(), cause)
                .remedy("Take the matcher out, and test in the hook itself.");
        }
    } else if handler.is_about_tools() {
        names(report, case, TOOLS);
        width(report, case);
    } else if let Some(sources) = schema::sources(handler.event) {
        names(report, case, sources);
    } else if handler.event == "Notification"
        && !handler.covers_everything()
        && handler.covers(TOOLS)
        && !handler.covers("permission_prompt idle_prompt")
    {
        report
            .error(
                MATCHER_NEVER_MATCHES,
                case.matcher_spot(),
                "A Notification's matcher sees its type, never a tool, so this hook never runs.",
            )
            .remedy("Use `permission_prompt` or `idle_prompt`, or no matcher.");
    }
    condition(report, case);
}

fn names(report: &mut Report, case: &Case, known: &'static str) {
    let handler = &case.handler;
    let (matcher, shown) = (handler.matcher, excerpt(handler.matcher, 60));
    let is_alive = handler.covers(known);
    let has_groups = matcher.contains(['(', '[']);
    let choices: Vec<_> =
        matcher.split(['|', ',']).map(str::trim).filter(|it| !it.is_empty()).collect();
    let is_rule = |choice: &&str| {
        choice
            .split_once(['(', ':', '.'])
            .is_some_and(|(tool, _)| among(TOOLS, tool) || among(FORMER_TOOLS, tool))
    };
    // `Task(Create|Update)` and `Bash(Output)?` are expressions that do match.
    let rule = choices.iter().copied().find(is_rule).filter(|it| {
        !is_alive || (it.ends_with(')') && !known.split(' ').any(|name| matcher_covers(it, name)))
    });
    if let Some(rule) = rule.filter(|_| handler.is_about_tools()) {
        let cause = format!(
            "A matcher sees only the tool's name, so `{}` never matches.",
            excerpt(rule, 60)
        );
        let tool = rule.split(['(', ':', '.']).next().unwrap_or_default();
        let remedy = if handler.event == "PermissionRequest" {
            "To approve a command, use `hookbelt approve`; `hookbelt migrate` rewrites this for you.".to_owned()
        } else {
            format!("Match `{tool}`, and put one permission rule in the handler's `if`.")
        };
        report
            .add(Severity::error_if(!is_alive), MATCHER_NEVER_MATCHES, case.matcher_spot(), cause)
            .remedy(remedy);
        return;
    }
    let respell = |choice: &str| {
        known.split_whitespace().find(|name| name.eq_ignore_ascii_case(choice) && *name != choice)
    };
    let miscased = choices
        .iter()
        .find_map(|it| Some((*it, respell(it).filter(|right| !choices.contains(right))?)));
    if let Some((wrong, right)) = miscased.filter(|_| !has_groups) {
        let mended: Vec<_> =
            choices.iter().map(|choice| respell(choice).unwrap_or(choice)).collect();
        let pointer = format!("{}/matcher", handler.group_pointer());
        // A repair must not switch on an approval that never ran.
        let is_safe = !case.facts.mentions("allow approve") && !matcher.contains('{');
        report
            .add(
                Severity::error_if(!is_alive),
                MATCHER_NEVER_MATCHES,
                case.matcher_spot(),
                format!("Matchers are case-sensitive, so `{wrong}` never matches."),
            )
            .remedy(format!("Write `{right}`."))
            .repair(
                Repair::value(handler.document, &pointer, mended.join("|")).filter(|_| is_safe),
            );
        return;
    }
    let is_expression = matcher.contains(['=', '"', '/']) || matcher.contains("&&");
    let is_for_mcp = handler.is_about_tools()
        && !is_expression
        && (matcher.contains("mcp") || matcher.contains("__"));
    let is_server =
        |choice: &&str| choice.starts_with("mcp__") && choice.matches("__").count() == 1;
    let is_plain = matcher.chars().all(|c| c.is_alphanumeric() || "_-,| ".contains(c));
    if is_plain && is_for_mcp && choices.iter().all(is_server) {
        report
            .error(
                MATCHER_NEVER_MATCHES,
                case.matcher_spot(),
                format!(
                    "`{shown}` must equal a tool's whole name, and a server's name never does."
                ),
            )
            .remedy("Add `__.*` to it.");
    }
    // Our expressions have no look-around, and the client's do.
    if is_alive || is_for_mcp || matcher.contains("(?") {
        return;
    }
    let may_be_newer = |choice: &&str| {
        let name = choice.trim_matches(['^', '$', '(', ')', '.', '*']);
        let is_name = name
            .chars()
            .all(|c| c.is_alphanumeric() || c == '_' || (c == '.' || c == '*') && !name.is_empty());
        let is_cased = name.starts_with(char::is_uppercase) == handler.is_about_tools();
        is_name
            && is_cased
            && !name.is_empty()
            && !among(FORMER_TOOLS, name)
            && !choice.starts_with('*')
    };
    let (severity, cause) = if choices.iter().any(may_be_newer) && !is_expression {
        (
            Severity::Warning,
            format!(
                "`{shown}` matches nothing that hookbelt knows of. Unless it is new, this hook never runs."
            ),
        )
    } else {
        (
            Severity::Error,
            format!(
                "`{shown}` matches nothing that {} is compared with, so this hook never runs.",
                handler.event
            ),
        )
    };
    let remedy = if handler.is_about_tools() {
        "A matcher names tools, as in `Edit|Write` or `Bash|PowerShell`; it never sees a path or a command.".to_owned()
    } else {
        format!("Use any of {}, or no matcher.", known.replace(' ', ", "))
    };
    report.add(severity, MATCHER_NEVER_MATCHES, case.matcher_spot(), cause).remedy(remedy);
}

fn condition(report: &mut Report, case: &Case) {
    let handler = &case.handler;
    let Some(rule) = handler.value["if"].as_str().filter(|rule| !rule.is_empty()) else { return };
    let tool = rule.split('(').next().unwrap_or_default();
    let cause = if !handler.is_about_tools() {
        format!(
            "`if` is about a tool call, and {} has none, so this hook never runs.",
            handler.event
        )
    } else if tool.contains('|') || rule.contains(")|") {
        "`if` takes one permission rule, so with `|` this hook never runs.".to_owned()
    } else if among(TOOLS, tool) && !handler.covers(tool) && handler.covers(TOOLS) {
        format!("`if` is about {tool}, which the matcher leaves out, so this hook never runs.")
    } else {
        return;
    };
    report
        .error(MATCHER_NEVER_MATCHES, Spot::of(handler.document, &handler.pointer("if")), cause)
        .remedy("Write one handler for each rule, under a matcher for its tool, or take `if` out.");
}

fn width(report: &mut Report, case: &Case) {
    let (handler, facts) = (&case.handler, &case.facts);
    let is_narrowed = handler.value["if"].is_string();
    let approves = facts.has_pair("behavior", "allow")
        || facts.has_pair("permissionDecision", "allow")
        || facts.has_pair("decision", "approve");
    let looks =
        facts.is_partial || facts.reads_input || case.blocks() || !facts.variables.is_empty();
    if approves
        && !looks
        && !is_narrowed
        && handler.covers("Bash PowerShell Edit Write")
        && among(schema::STRICT_EVENTS, handler.event)
    {
        let what = if handler.covers_everything() {
            "tool".to_owned()
        } else {
            excerpt(handler.matcher, 60)
        };
        report
            .warn(APPROVES_EVERYTHING, case.spot(), format!("This approves every {what} call without looking at it, destructive ones included."))
            .remedy("List the commands to approve, as in `hookbelt approve --commands \"npm test\"`.");
    }
    let is_for_edits =
        facts.tools().next().is_some() || (facts.has_word("file_path") && case.blocks());
    if handler.covers("Read")
        && handler.covers("WebFetch")
        && is_for_edits
        && !is_narrowed
        && !facts.mentions("tool_name")
    {
        report
            .warn(MATCHER_TOO_WIDE, case.matcher_spot(), "This hook works on files or commands, but runs for every tool, each read and search included.")
            .remedy("Name the tools that it is for, as in `Edit|Write`.");
    }
}

/// Gaps in what the guards see. `all` may fill them.
pub fn coverage(report: &mut Report, case: &Case, has_shell_guard_for_files: bool) {
    let (handler, facts) = (&case.handler, &case.facts);
    let guards = handler.event == "PreToolUse"
        && (case.blocks() || super::replies::failed_block(case).is_some());
    let only_bash = !handler.covers("PowerShell")
        || (facts.has_word("Bash") && facts.has_word("tool_name") && !facts.has_word("PowerShell"));
    let reads_command = facts.has_word("command") || !handler.covers(EDIT_TOOLS);
    if guards && handler.covers("Bash") && only_bash && reads_command {
        report
            .warn(MISSES_POWERSHELL, case.matcher_spot(), "This guard sees Bash but not the PowerShell tool, which Claude uses on Windows.")
            .remedy("Match `Bash|PowerShell`, or use `hookbelt guard` or a `[[rule]]`, which read both.");
    }
    let judges_content = facts.has_word("new_string") || facts.has_word("content");
    let sees_commands = handler.covers("Bash") && facts.has_word("command");
    if guards
        && handler.covers(EDIT_TOOLS)
        && facts.mentions("file_path FILE_PATH TOOL_INPUT")
        && !judges_content
        && !sees_commands
        && !has_shell_guard_for_files
    {
        report
            .warn(MISSES_SHELL_WRITES, case.matcher_spot(), "This protects files from the edit tools, but a shell command such as `sed -i` or `>` gets past it.")
            .remedy("`hookbelt protect` covers both; `hookbelt migrate` can carry the paths over.");
    }
}
