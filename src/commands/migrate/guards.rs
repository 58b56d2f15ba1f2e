//! Refusals become `protect` or a rule, and approvals become `approve`.

use super::acts::Act;
use super::builtin::Builtin;
use super::conditions::{Rule, matches};
use super::patterns::{self, Fit, without_repeats};
use super::recognise::{Recognised, Subject};
use crate::client::document::Handler;
use crate::client::schema::{EDIT_TOOLS, SHELL_TOOLS};
use crate::project::Patterns;
use crate::script::meaning::{Test, hole};
use crate::shell::among;

#[derive(Clone)]
pub struct Protection {
    hides: bool,
    paths: Vec<String>,
    /// Each starts with `!`.
    exceptions: Vec<String>,
    message: String,
    /// The pattern as the script has it.
    spelling: String,
}

impl Protection {
    /// The message without the pattern that it may name, which `protect` names anyway.
    fn wording(&self) -> String {
        if self.spelling.is_empty() {
            self.message.clone()
        } else {
            self.message.replace(&self.spelling, "…")
        }
    }
}

pub fn refuse(found: &mut Recognised, rule: &Rule) -> Result<(), String> {
    let tests = matches(&rule.when);
    // Refusing for want of jq is no protection to keep.
    if rule.is_fallback() && tests.is_empty() {
        return Ok(());
    }
    rule.only(|test, _| matches!(test, Test::Matches { .. }))?;
    let (action, message) = match (rule.act, found.handler.event) {
        (Act::Block(message) | Act::Complain(message), "PreToolUse") => ("deny", message),
        (Act::Ask(message), "PreToolUse") => ("ask", message),
        (Act::Context(message), "PreToolUse" | "PostToolUse") => ("warn", message),
        (_, event) => return Err(format!("no built-in makes this decision at {event}")),
    };
    if let Act::Complain(_) = rule.act {
        found.change("It exited with 1, which blocks nothing. The built-in does block.");
    }
    let fills = [
        (hole::PATH, "this file"),
        (hole::NAME, "this file"),
        (hole::COMMAND, "this command"),
        (hole::LOWER_COMMAND, "this command"),
    ];
    let message = hole::fill(message, &fills).ok_or("its message is put together as it runs")?;
    let team_rule = |name: &str| {
        let on = (found.handler.event == "PostToolUse").then_some("after-tool");
        Builtin::new("rules").with("name", rule_name(name)).with_some("on", on)
    };
    let text = if message.is_empty() { "This project does not allow it." } else { &message };
    let exemptions = matches(&rule.unless);
    let test = match &tests[..] {
        [] if exemptions.is_empty() && !found.handler.covers("mcp__a__b") => {
            found.add(team_rule(rule.tool).with("tool", rule.tool).with(action, text));
            return Ok(());
        }
        [test] => test,
        [] => return Err("it applies to everything that it does not list".to_owned()),
        _ => return Err("it needs several tests to hold at once".to_owned()),
    };
    match found.subject(test, rule.tool, Fit::Wide)? {
        Subject::Command(_) if !exemptions.is_empty() => {
            return Err("a rule cannot keep its exceptions".to_owned());
        }
        Subject::Command(expression) => {
            let tool = SHELL_TOOLS.replace(' ', "|");
            found.add(
                team_rule(test.spelling)
                    .with("tool", tool)
                    .with("matches", for_rule(&expression))
                    .with(action, text),
            );
            found.change("The rule also sees PowerShell. Like the original it matches any text in a command, quoted prose too; `command` and `hookbelt add guard` are more exact.");
        }
        Subject::Path(paths) => {
            let paths: Vec<_> =
                paths.into_iter().map(|path| anywhere(found, path, test.spelling)).collect();
            let mut exceptions = Vec::new();
            for exemption in &exemptions {
                let Subject::Path(exempt) = found.subject(exemption, rule.tool, Fit::Narrow)?
                else {
                    return Err("a built-in cannot keep its exceptions".to_owned());
                };
                exceptions.extend(exempt.iter().map(|path| format!("!{path}")));
            }
            let changes = among(EDIT_TOOLS, rule.tool);
            if action == "deny" {
                let spelling = test.spelling.to_owned();
                found.protections.push(Protection {
                    hides: !changes,
                    paths,
                    exceptions,
                    message,
                    spelling,
                });
            } else {
                let tool = (!changes).then_some(rule.tool);
                found.add(
                    team_rule(test.spelling)
                        .with_some("tool", tool)
                        .with_list("path", &[paths, exceptions].concat())
                        .with(action, text),
                );
            }
        }
    }
    Ok(())
}

/// grep looks at one line at a time.
pub fn for_rule(expression: &str) -> String {
    let (case, rest) = expression.strip_prefix("(?i)").map_or(("", expression), |rest| ("i", rest));
    let is_pattern = rest.starts_with("^.*") || rest.ends_with(".*$");
    // A shell pattern's `*` also crosses lines.
    let rest =
        if is_pattern { rest.replace("^.*", "").replace(".*$", "") } else { rest.to_owned() };
    let lines = if rest.replace("[^", "").contains(['^', '$']) { "m" } else { "" };
    let flags = [case, lines, if rest.contains(".*") { "s" } else { "" }].concat();
    if flags.is_empty() { rest } else { format!("(?{flags}){rest}") }
}

pub fn rule_name(spelling: &str) -> String {
    let plain = [r"\s", r"\b", r"\S", r"\w", "[:space:]"]
        .iter()
        .fold(spelling.to_lowercase(), |it, class| it.replace(class, " "));
    let words: Vec<_> =
        plain.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).take(3).collect();
    if words.is_empty() { "migrated".to_owned() } else { words.join("-") }
}

/// The test saw the whole path, so it also covered folders outside the project.
fn anywhere(found: &mut Recognised, pattern: String, spelling: &str) -> String {
    let is_for_names = !pattern.contains('/') && !pattern.ends_with('*');
    let is_anchored = pattern.trim_end_matches('/').contains('/') && !pattern.starts_with("**/");
    if is_for_names || is_anchored {
        return pattern;
    }
    let name = pattern.trim_start_matches("**/");
    let core = name.trim_matches(['*', '.']);
    // In an expression, `.env` also matches `venv`, which its author hardly had in mind.
    let dot = if spelling.contains(&format!(".{core}")) { "." } else { "" };
    if name.starts_with('*') || name.ends_with('*') {
        found.change(format!(
            "`{name}` is as wide as the old test, which matched part of any name. To narrow it, write `{dot}{core}`."
        ));
    }
    let everywhere = format!("/**/{name}");
    let inside = found.project.subject(&found.project.root.join("_"));
    if Patterns::new([&*everywhere]).is_ok_and(|it| it.matches(&inside)) {
        found.change("The old test also matched the project's own folder, and so every file. Folders above the project no longer count.");
        return pattern;
    }
    everywhere
}

/// One `protect` for the protections that share their message and their exceptions.
pub fn gather(found: &mut Recognised) {
    let mut all = std::mem::take(&mut found.protections);
    while let Some(first) = all.first().cloned() {
        let is_alike = |it: &mut Protection| {
            it.exceptions == first.exceptions && it.wording() == first.wording()
        };
        let group: Vec<_> = all.extract_if(.., is_alike).collect();
        let listed = |hides| {
            without_repeats(
                group
                    .iter()
                    .filter(|it| it.hides == hides)
                    .flat_map(|it| it.paths.clone())
                    .collect(),
            )
        };
        let (mut deny, hide) = (listed(false), listed(true));
        deny.retain(|path| !hide.contains(path));
        let with_exceptions = |list: Vec<String>| {
            if list.is_empty() { list } else { [list, first.exceptions.clone()].concat() }
        };
        let reason = if group.iter().all(|it| it.message == first.message) {
            first.message.clone()
        } else {
            first.wording()
        };
        let protect = Builtin::new("protect")
            .with_list("deny", &with_exceptions(deny))
            .with_list("hide", &with_exceptions(hide));
        found.add(protect.with_some("reason", Some(reason).filter(|reason| !reason.is_empty())));
        found.change("protect also sees shell commands and ignores letter case, and it brings its own list: dotenv files, keys, lockfiles and .git.");
    }
}

/// The commands in a matcher or an `if` such as `Bash(npm test*)`, if it approves by them.
pub fn permission_rules(handler: &Handler) -> Option<Vec<String>> {
    let rules =
        handler.value["if"].as_str().filter(|_| handler.covers("Bash")).unwrap_or(handler.matcher);
    let commands = rules.split('|').map(|rule| {
        let words =
            rule.strip_prefix("Bash(")?.strip_suffix("*)")?.trim_end_matches([':', '.', ' ']);
        patterns::prefixes(words)?.pop()
    });
    commands.collect::<Option<_>>().filter(|_| handler.is_about_tools())
}

pub fn approve_listed(
    found: &mut Recognised,
    rules: &[Rule],
    commands: &[String],
) -> Result<(), String> {
    if !matches!(rules, [Rule { act: Act::Approve, when, unless, .. }] if when.is_empty() && unless.is_empty())
    {
        return Err("a built-in cannot keep its permission rule".to_owned());
    }
    if found.handler.matcher.contains('(') {
        found.change("It never ran, because a matcher sees only the tool's name. These commands are now approved.");
    }
    add_approval(found, commands)
}

pub fn approve(found: &mut Recognised, rule: &Rule) -> Result<(), String> {
    rule.only(|test, holds| holds && matches!(test, Test::Matches { .. }))?;
    let commands = match &matches(&rule.when)[..] {
        [test] if test.subject == hole::COMMAND => patterns::prefixes(test.expression),
        _ => None,
    };
    add_approval(found, &commands.ok_or("it approves more than a list of commands")?)
}

fn add_approval(found: &mut Recognised, commands: &[String]) -> Result<(), String> {
    if !among("PreToolUse PermissionRequest", found.handler.event) {
        return Err("it approves at an event that asks for no approval".to_owned());
    }
    let earlier =
        found.builtins.extract_if(.., |it| it.hook == "approve").flat_map(|it| it.list("commands"));
    let commands = without_repeats(earlier.chain(commands.iter().cloned()).collect());
    found.add(Builtin::new("approve").with_list("commands", &commands));
    found.change("approve answers at PreToolUse, where the sandbox and your deny rules still apply. A line with any other command in it still prompts.");
    Ok(())
}
