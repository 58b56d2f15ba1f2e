//! Whether a handler's matcher and `if` can match at all.

use crate::adopt::doctor::faults::*;
use crate::adopt::doctor::{ExistingHook, Location, Repair, Report};
use crate::agents::claude::Matcher;
use crate::agents::claude::document::Handler;
use crate::agents::claude::schema::{self, FORMER_TOOLS, TOOLS};
use crate::text::excerpt;

pub fn check(report: &mut Report, hook: &ExistingHook) {
    let handler = &hook.handler;
    if schema::EVENTS_WITHOUT_MATCHER.contains(&handler.event) {
        if !handler.covers_everything() {
            let cause =
                format!("`{}` has no matcher, so this hook runs every time.", handler.event);
            report
                .warn(MATCHER_IGNORED, hook.matcher_location(), cause)
                .remedy("Take the matcher out, and test in the hook itself.");
        }
    } else if handler.is_about_tools() {
        names(report, hook, TOOLS);
    } else if let Some(sources) = schema::sources(handler.event) {
        names(report, hook, sources);
    } else if handler.event == "Notification"
        && !handler.covers_everything()
        && handler.covers_any(TOOLS)
        && !handler.covers_any(&["permission_prompt", "idle_prompt"])
    {
        let cause =
            "A Notification's matcher sees its type, never a tool, so this hook never runs.";
        report
            .error(MATCHER_NEVER_MATCHES, hook.matcher_location(), cause)
            .remedy("Use `permission_prompt` or `idle_prompt`, or no matcher.");
    }
    condition(report, hook);
}

/// `known` are the names that the event's matcher is compared with.
fn names(report: &mut Report, hook: &ExistingHook, known: &'static [&'static str]) {
    let handler = &hook.handler;
    let choices = handler.matcher.split(['|', ',']).map(str::trim).filter(|it| !it.is_empty());
    let (choices, is_alive) = (choices.collect(), handler.covers_any(known));
    let matcher = Choices { handler, known, choices, is_alive };
    let (slip, repair) = match (matcher.permission_rule(), matcher.wrong_case()) {
        (None, Some((slip, mended))) => {
            // A repair must not switch on an approval that never ran.
            let is_safe =
                !hook.facts.mentions(&["allow", "approve"]) && !handler.matcher.contains('{');
            let repair = Repair::value(handler.document, &handler.matcher_pointer(), mended);
            (Some(slip), repair.filter(|_| is_safe))
        }
        (rule, _) => (rule.or_else(|| matcher.server()).or_else(|| matcher.unknown()), None),
    };
    if let Some(Slip { is_fatal, cause, remedy }) = slip {
        report
            .warn(MATCHER_NEVER_MATCHES, hook.matcher_location(), cause)
            .error_if(is_fatal)
            .remedy(remedy)
            .repair(repair);
    }
}

/// A matcher, taken apart.
struct Choices<'a> {
    handler: &'a Handler<'a>,
    known: &'static [&'static str],
    choices: Vec<&'a str>,
    /// At least one choice does match.
    is_alive: bool,
}

struct Slip {
    is_fatal: bool,
    cause: String,
    remedy: String,
}

impl Choices<'_> {
    /// As in `Bash(npm test*)`.
    fn permission_rule(&self) -> Option<Slip> {
        let (rule, tool) = self.choices.iter().find_map(|choice| {
            let (tool, _) = choice.split_once(['(', ':', '.'])?;
            (TOOLS.contains(&tool) || FORMER_TOOLS.contains(&tool)).then_some((*choice, tool))
        })?;
        // `Task(Create|Update)` and `Bash(Output)?` are expressions that do match.
        let alone = Matcher::new(rule);
        let is_idle = !self.is_alive
            || (rule.ends_with(')') && !self.known.iter().any(|it| alone.covers(it)));
        let rule = excerpt(rule, 60);
        let cause = format!("A matcher sees only the tool's name, so `{rule}` never matches.");
        let remedy = match self.handler.event {
            "PermissionRequest" => "To approve a command, use `hookbelt approve`; \
                `hookbelt migrate` rewrites this for you."
                .to_owned(),
            _ => format!("Match `{tool}`, and put one permission rule in the handler's `if`."),
        };
        let slip = Slip { is_fatal: !self.is_alive, cause, remedy };
        (is_idle && self.handler.is_about_tools()).then_some(slip)
    }

    /// As in `edit`. Also returns the matcher as it was meant.
    fn wrong_case(&self) -> Option<(Slip, String)> {
        let respell = |choice: &str| {
            self.known.iter().copied().find(|it| it.eq_ignore_ascii_case(choice) && *it != choice)
        };
        let (wrong, right) = self.choices.iter().find_map(|choice| {
            Some((*choice, respell(choice).filter(|right| !self.choices.contains(right))?))
        })?;
        let mended: Vec<_> = self.choices.iter().map(|it| respell(it).unwrap_or(it)).collect();
        let cause = format!("Matchers are case-sensitive, so `{wrong}` never matches.");
        let slip = Slip { is_fatal: !self.is_alive, cause, remedy: format!("Write `{right}`.") };
        (!self.handler.matcher.contains(['(', '['])).then(|| (slip, mended.join("|")))
    }

    /// As in `mcp__github`.
    fn server(&self) -> Option<Slip> {
        let is_server = |choice: &&str| {
            let is_plain = choice.chars().all(|c| c.is_alphanumeric() || "_- ".contains(c));
            is_plain && choice.starts_with("mcp__") && choice.matches("__").count() == 1
        };
        let shown = excerpt(self.handler.matcher, 60);
        let cause =
            format!("`{shown}` must equal a tool's whole name, and a server's name never does.");
        let slip = Slip { is_fatal: true, cause, remedy: "Add `__.*` to it.".to_owned() };
        (self.is_for_mcp() && self.choices.iter().all(is_server)).then_some(slip)
    }

    fn unknown(&self) -> Option<Slip> {
        let Handler { matcher, event, .. } = *self.handler;
        // Our expressions have no look-around, and the client's do.
        if self.is_alive || self.is_for_mcp() || matcher.contains("(?") {
            return None;
        }
        let is_fatal = self.is_code() || !self.choices.iter().any(|it| self.may_be_newer(it));
        let shown = excerpt(matcher, 60);
        let cause = if is_fatal {
            format!(
                "`{shown}` matches nothing that `{event}` is compared with, so this hook never runs."
            )
        } else {
            format!(
                "`{shown}` matches nothing that hookbelt knows of. Unless it is new, this hook never runs."
            )
        };
        let remedy = if self.handler.is_about_tools() {
            "A matcher names tools, as in `Edit|Write` or `Bash|PowerShell`; \
             it never sees a path or a command."
                .to_owned()
        } else {
            format!("Use any of {}, or no matcher.", self.known.join(", "))
        };
        Some(Slip { is_fatal, cause, remedy })
    }

    /// As in `tool == "Bash" && …`.
    fn is_code(&self) -> bool {
        self.handler.matcher.contains(['=', '"', '/']) || self.handler.matcher.contains("&&")
    }

    fn is_for_mcp(&self) -> bool {
        let names_mcp = ["mcp", "__"].iter().any(|it| self.handler.matcher.contains(it));
        names_mcp && self.handler.is_about_tools() && !self.is_code()
    }

    fn may_be_newer(&self, choice: &str) -> bool {
        let name = choice.trim_matches(['^', '$', '(', ')', '.', '*']);
        let is_name =
            !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_.*".contains(c));
        let is_cased = name.starts_with(char::is_uppercase) == self.handler.is_about_tools();
        is_name && is_cased && !FORMER_TOOLS.contains(&name) && !choice.starts_with('*')
    }
}

fn condition(report: &mut Report, hook: &ExistingHook) {
    let handler = &hook.handler;
    let Some(rule) = handler.value["if"].as_str().filter(|rule| !rule.is_empty()) else { return };
    let tool = rule.split('(').next().unwrap_or_default();
    let cause = if !handler.is_about_tools() {
        format!(
            "`if` is about a tool call, and `{}` has none, so this hook never runs.",
            handler.event
        )
    } else if tool.contains('|') || rule.contains(")|") {
        "`if` takes one permission rule, so with `|` this hook never runs.".to_owned()
    } else if TOOLS.contains(&tool) && !handler.covers(tool) && handler.covers_any(TOOLS) {
        format!("`if` is about `{tool}`, which the matcher leaves out, so this hook never runs.")
    } else {
        return;
    };
    report
        .error(MATCHER_NEVER_MATCHES, Location::of(handler.document, &handler.pointer("if")), cause)
        .remedy("Write one handler for each rule, under a matcher for its tool, or take `if` out.");
}
