//! Whether what a hook prints and exits with has the effect that its author wants.

use crate::adopt::doctor::faults::*;
use crate::adopt::doctor::{DiagnosticLevel, ExistingHook, Report};
use crate::adopt::script::facts::{Exit, ScriptFacts};
use crate::adopt::script::tools::Purpose;
use crate::agents::claude::schema;

/// Words of a message that refuses.
const REFUSALS: &[&str] = &[
    "block", "denied", "deny", "not allowed", "forbid", "refus", "prohibit", "reject", "protected",
    "dangerous", "禁止", "拦截", "阻止", "不允许", "拒绝", "ブロック", "차단", "금지", "bloque",
];
/// Words of a message or condition that is about the hook's own trouble.
const MISHAPS: &[&str] = &[
    "usage", "not installed", "please install", "install it", "not found", "is required",
    "missing", "invalid json", "decode", "parse", "except", "catch", "non-block", "not block",
    "warn", "argv", "__name__", "command -v", "-z\n", "-f\n", "exists", "hook error",
    "permission denied",
];
/// Words of a condition that judges the call, or the result of a check.
const JUDGEMENTS: &[&str] = &[
    "grep", "=~", "==\n*", "case ", "search", "match", "test", "includes", " in ", "startswith",
    "endswith", "issue", "errors", "violation", "block", "danger", "lint", "?\n",
];
const REPLY_KEYS: &[&str] = &[
    "hookSpecificOutput", "systemMessage", "decision", "permissionDecision", "continue",
    "suppressOutput", "terminalSequence",
];

pub fn check(report: &mut Report, hook: &ExistingHook) {
    let (handler, facts) = (&hook.handler, &hook.facts);
    if let Some((exit, severity)) = failed_block(hook) {
        let cause =
            "Exit code 1 blocks nothing: the client carries on, and Claude never sees the message.";
        let remedy = "Print the reason to standard error, and `exit 2`.";
        report
            .add(severity, EXIT_1_DOES_NOT_BLOCK, hook.location_of(&exit.place), cause)
            .remedy(remedy);
    }
    if handler.is_async()
        && matches!(handler.event, "PreToolUse" | "UserPromptSubmit")
        && hook.blocks()
    {
        let cause = "An `async` hook is not waited for, so it cannot block anything.";
        report.error(CANNOT_BLOCK, hook.location(), cause).remedy("Take `async` out.");
    }
    if let Some(exit) = facts.exits_with(2).next() {
        exit_2(report, hook, exit);
    }
    if let Some((cause, remedy)) = invalid_reply(hook).filter(|_| !facts.is_partial) {
        report.error(INVALID_REPLY, hook.location(), cause).remedy(remedy);
    }
    let is_stop = matches!(handler.event, "Stop" | "SubagentStop");
    if is_stop
        && hook.blocks()
        && !facts.is_partial
        && !facts.text.to_lowercase().contains("stop_hook_active")
        && !handler.is_async()
    {
        let cause = "This sends Claude back for as long as its test fails, \
            and never looks at `stop_hook_active`, so it can loop.";
        let remedy = "Exit with 0 when `stop_hook_active` is true, \
            or use `hookbelt run-tests`, which counts its retries.";
        report.warn(STOP_LOOP, hook.location(), cause).remedy(remedy);
    }
    if facts.mentions(&["/dev/tty"]) {
        report
            .warn(
                OUTPUT_LOST,
                hook.location(),
                "A hook has no terminal, so /dev/tty cannot be opened.",
            )
            .remedy("Reply with `terminalSequence`, as `hookbelt notify --via terminal` does.");
    }
    lost_output(report, hook);
}

fn says(text: &str, any: &[&str]) -> bool {
    let text = text.to_lowercase();
    any.iter().any(|word| text.contains(word))
}

/// An `exit 1` that is meant to reach Claude. It is an error if it is plainly meant as a refusal.
pub fn failed_block<'a>(hook: &'a ExistingHook) -> Option<(&'a Exit, DiagnosticLevel)> {
    let (handler, event) = (&hook.handler, hook.handler.event);
    let can_block = matches!(event, "PreToolUse" | "UserPromptSubmit" | "Stop" | "SubagentStop");
    let turns_into_2 = hook.facts.exits_with(2).any(|exit| exit.place.file.is_none())
        && !hook.facts.scripts.is_empty();
    // A valid decision in JSON holds whatever the exit code.
    if !(can_block || event == "PostToolUse")
        || handler.value["onFailure"] == "block"
        || turns_into_2
        || hook.decides_in_json()
    {
        return None;
    }
    let has_other_way = hook.blocks();
    let judge = |exit: &'a Exit| {
        let says_blocked =
            says(&exit.message, &["blocked"]) && !says(&exit.message, &["not blocked"]);
        let is_mishap = says(&exit.message, MISHAPS) || says(&exit.condition, MISHAPS);
        let judges = says(&exit.condition, JUDGEMENTS);
        let refuses = says(&exit.message, REFUSALS) || (judges && event == "PreToolUse");
        let is_meant = says_blocked || (!is_mishap && !has_other_way && (refuses || judges));
        is_meant
            .then_some((exit, DiagnosticLevel::error_if(can_block && (says_blocked || refuses))))
    };
    hook.facts
        .exits_with(1)
        .filter_map(judge)
        .min_by_key(|(_, severity)| *severity != DiagnosticLevel::Error)
}

fn exit_2(report: &mut Report, hook: &ExistingHook, exit: &Exit) {
    let (event, facts) = (hook.handler.event, &hook.facts);
    if schema::EVENTS_THAT_CANNOT_BLOCK.contains(&event) {
        let is_guard = event == "PermissionRequest" && !facts.has_word("behavior");
        if is_guard || says(&exit.message, REFUSALS) {
            report
                .warn(
                    CANNOT_BLOCK,
                    hook.location_of(&exit.place),
                    format!("Exit code 2 stops nothing at `{event}`."),
                )
                .error_if(is_guard)
                .remedy("Refuse a tool call at PreToolUse, and a prompt at UserPromptSubmit.");
        }
    } else if !facts.prints_errors && !facts.is_partial && !hook.decides_in_json() {
        let cause = if facts.prints.is_some()
            || !exit.message.is_empty()
            || facts.tools().next().is_some()
        {
            "The reason goes to standard output, which exit code 2 discards, so Claude is blocked and not told why."
        } else {
            "This blocks with no reason, so Claude can only guess what to do instead."
        };
        report
            .warn(BLOCK_WITHOUT_REASON, hook.location_of(&exit.place), cause)
            .remedy("Print the reason to standard error (`>&2`).");
    }
}

fn invalid_reply(hook: &ExistingHook) -> Option<(&'static str, String)> {
    let (event, facts) = (hook.handler.event, &hook.facts);
    let has = |key| facts.has_word(key);
    let exits_2 = facts.exits_with(2).next().is_some();
    let wrapped = |fields: &str| {
        format!(r#"Print {{"hookSpecificOutput": {{"hookEventName": "{event}", {fields}}}}}."#)
    };
    let deny = || wrapped(r#""permissionDecision": "deny", "permissionDecisionReason": "…""#);
    let is_wrapped = has("hookSpecificOutput") && has("hookEventName");
    let is_before_tool = event == "PreToolUse" && !exits_2 && !facts.has_pair("decision", "block");
    Some(if is_before_tool && has("permissionDecision") && !is_wrapped {
        (
            "Without `hookSpecificOutput` and its `hookEventName`, the decision is lost and the tool runs.",
            deny(),
        )
    } else if is_before_tool && facts.has_pair("permissionDecision", "block") {
        ("`permissionDecision` has no value `block`, so the tool runs.", deny())
    } else if is_before_tool
        && !has("permissionDecision")
        && (facts.has_pair("decision", "deny") || facts.has_pair("block", "true"))
        && facts.prints.is_some()
    {
        ("The client does not know this form of refusal, so the tool runs.", deny())
    } else if event == "PermissionRequest" && has("permissionDecision") && !has("behavior") {
        (
            "PermissionRequest ignores `permissionDecision`.",
            wrapped(r#""decision": {"behavior": "deny"}"#),
        )
    } else if event == "WorktreeCreate" && hook.handler.command().is_some() && is_silent(facts) {
        (
            "This replaces the client's own way of making a worktree, and prints no path, so every worktree fails.",
            "Make the worktree here and print its path, or move the hook to SessionStart."
                .to_owned(),
        )
    } else if has("additionalContext") && !is_wrapped && !hook.blocks() && !has("systemMessage") {
        (
            "Without `hookSpecificOutput` and its `hookEventName`, `additionalContext` never reaches Claude.",
            wrapped(r#""additionalContext": "…""#),
        )
    } else {
        return None;
    })
}

/// Whether it certainly prints nothing.
fn is_silent(facts: &ScriptFacts) -> bool {
    const PRINTERS: &[&str] = &[
        "echo", "printf", "print", "stdout", "console", "pwd", "jq", "cat", "mktemp", "realpath",
        "readlink", "rev", "sed", "awk",
    ];
    facts.prints.is_none() && !PRINTERS.iter().any(|word| facts.has_word(word))
}

fn lost_output(report: &mut Report, hook: &ExistingHook) {
    let (handler, facts) = (&hook.handler, &hook.facts);
    let event = handler.event;
    let replies = REPLY_KEYS.iter().any(|key| facts.has_word(key))
        || facts.exits.iter().any(|exit| exit.code.is_none_or(|code| code == 2));
    if !schema::EVENTS_THAT_LOSE_OUTPUT.contains(&event)
        || replies
        || handler.is_async()
        || failed_block(hook).is_some()
    {
        return;
    }
    let check = facts.runs.iter().find(|run| {
        run.tool.as_ref().is_some_and(|it| {
            matches!(it.purpose, Purpose::Lint | Purpose::Typecheck | Purpose::Test)
                && !it.changes_files
        })
    });
    // tsc is the one check that fails with 2 by itself.
    let speaks =
        |name: &str| name == "tsc" && !handler.command().unwrap_or_default().contains(['|', ';']);
    if let Some((run, tool)) =
        check.and_then(|run| Some((run, run.tool.as_ref()?))).filter(|(_, it)| !speaks(&it.name))
    {
        let cause = format!(
            "When `{}` fails, Claude is not told: at `{event}` only exit code 2 or a JSON reply gets through.",
            tool.name
        );
        let remedy = "Send its output to standard error and `exit 2`, \
            or let `hookbelt migrate` make it a built-in check.";
        report.warn(OUTPUT_LOST, hook.location_of(&run.place), cause).remedy(remedy);
    } else if let Some(place) = facts.prints.as_ref().filter(|_| {
        !facts.is_partial
            && facts.tools().next().is_none()
            && !facts.mentions(&["{}", "\\a", "\\007", "\\033"])
    }) {
        report
            .warn(
                OUTPUT_LOST,
                hook.location_of(place),
                format!("Plain output at `{event}` is shown to nobody."),
            )
            .remedy(
                r#"For the person, print {"systemMessage": "…"}; for Claude, `additionalContext`."#,
            );
    }
}
