//! Refusals, questions and warnings become a rule, or a part of `protect`.

use super::clauses::{Clause, searches};
use super::protections::ProtectedPaths;
use super::subject::{self, TestedValue};
use super::wildcards::Fit;
use super::{Translation, patterns};
use crate::adopt::migrate::builtin::Builtin;
use crate::adopt::migrate::simulate::{Act, Condition, placeholder};
use crate::agents::claude::schema::{EDIT_TOOLS, SHELL_TOOLS};
use crate::project::Patterns;

/// What stands in a fixed message for the values that the script put in.
const IN_WORDS: [(&str, &str); 4] = [
    (placeholder::PATH, "this file"),
    (placeholder::FILE_NAME, "this file"),
    (placeholder::COMMAND, "this command"),
    (placeholder::LOWER_COMMAND, "this command"),
];

/// Adds a rule, or returns what is for `protect`, to be joined with the hook's other paths.
pub fn add(
    translation: &mut Translation,
    clause: &Clause,
) -> Result<Option<ProtectedPaths>, String> {
    let (wanted, exempt) = (searches(&clause.when), searches(&clause.unless));
    // Refusing for want of jq is no protection to keep.
    if clause.is_fallback() && wanted.is_empty() {
        return Ok(None);
    }
    clause.require(|condition, _| matches!(condition, Condition::Matches(_)))?;
    let event = translation.handler.event;
    let (action, message) = match (clause.act, event) {
        (Act::Block(message) | Act::Complain(message), "PreToolUse") => ("deny", message),
        (Act::Ask(message), "PreToolUse") => ("ask", message),
        (Act::Context(message), "PreToolUse" | "PostToolUse") => ("warn", message),
        _ => return Err(format!("no built-in makes this decision at {event}")),
    };
    if let Act::Complain(_) = clause.act {
        translation.note_never_worked("It exited with 1, which blocks nothing.");
    }
    let message =
        placeholder::fill(message, &IN_WORDS).ok_or("its message is put together as it runs")?;
    let rule = |name: &str, conditions: &dyn Fn(Builtin) -> Builtin| {
        let rule =
            Builtin::rule(name).with_some("on", (event == "PostToolUse").then_some("after-tool"));
        let text = if message.is_empty() { "This project does not allow it." } else { &message };
        conditions(rule).with(action, text)
    };
    let search = match wanted[..] {
        [] if exempt.is_empty() && !translation.handler.covers("mcp__a__b") => {
            translation.add(rule(clause.tool, &|it| it.with("tool", clause.tool)));
            return Ok(None);
        }
        [search] => search,
        [] => return Err("it applies to everything that it does not list".to_owned()),
        _ => return Err("it needs several tests to hold at once".to_owned()),
    };
    let paths = match subject::of(translation, search, clause.tool, Fit::Wide)? {
        TestedValue::Path(paths) => paths,
        TestedValue::Command(_) if !exempt.is_empty() => {
            return Err("a rule cannot keep its exceptions".to_owned());
        }
        TestedValue::Command(expression) => {
            let tools = SHELL_TOOLS.join("|");
            translation.add(rule(&search.spelling, &|it| {
                it.with("tool", &tools).with("matches", &expression)
            }));
            translation.change("The rule also sees PowerShell. Like the original it matches any text in a command, quoted prose too; `command` and `hookbelt add guard` are more exact.");
            return Ok(None);
        }
    };
    if search.subject == placeholder::PATH && patterns::expects_relative_path(&search.expression) {
        translation.note_never_worked(
            "It compared a relative path with the absolute one that hooks are given.",
        );
    }
    let paths: Vec<_> = paths.into_iter().map(|path| in_every_folder(translation, path)).collect();
    let mut exceptions = Vec::new();
    for search in exempt {
        let TestedValue::Path(paths) = subject::of(translation, search, clause.tool, Fit::Narrow)?
        else {
            return Err("a built-in cannot keep its exceptions".to_owned());
        };
        exceptions.extend(paths.iter().map(|path| format!("!{path}")));
    }
    let hides = !EDIT_TOOLS.contains(&clause.tool);
    if action == "deny" {
        let spelling = search.spelling.clone();
        return Ok(Some(ProtectedPaths { hides, paths, exceptions, message, spelling }));
    }
    let paths = [paths, exceptions].concat();
    translation.add(rule(&search.spelling, &|it| {
        it.with_some("tool", hides.then_some(clause.tool)).with_list("path", &paths)
    }));
    Ok(None)
}

/// The old test saw the whole path, so it also covered folders outside the project.
fn in_every_folder(translation: &mut Translation, pattern: String) -> String {
    let is_for_names = !pattern.contains('/') && !pattern.ends_with('*');
    let is_anchored = pattern.trim_end_matches('/').contains('/') && !pattern.starts_with("**/");
    if is_for_names || is_anchored {
        return pattern;
    }
    let name = pattern.trim_start_matches("**/");
    if name.starts_with('*') {
        translation.change(format!(
            "`{name}` is as wide as the old test, which matched part of any name."
        ));
    }
    let everywhere = format!("/**/{name}");
    let inside = translation.project.subject(&translation.project.root.join("_"));
    if Patterns::new([&*everywhere]).is_ok_and(|it| it.matches(&inside)) {
        translation.change("The old test also matched the project's own folder, and so every file. Folders above the project no longer count.");
        return pattern;
    }
    everywhere
}
