//! Keeps files from being changed or read.

mod dotenv;
mod exceptions;
mod reach;
mod shown;
mod walk;

use std::path::Path;

use anyhow::Result;

use reach::Reach;

use super::hook::text_on_disk;
use super::{Context, Hook};
use crate::model::{Action, Exception, Finding, Level, Outcome, Tool, Trigger};
use crate::policy::path_rules::{self, ALLOW, ASK, DENY, HIDE, REASON, SHELL_ALLOW};
use crate::policy::{PathRules, Protection};
use crate::project::Project;
use crate::shell::{Command, Script};
use crate::{secret, text};

pub const HOOK: Hook = Hook {
    about: "Keep files from being changed or read",
    options: &[&DENY, &HIDE, &ASK, &ALLOW, &SHELL_ALLOW, &REASON],
    is_guard: true,
    ..Hook::new(path_rules::SECTION, ON, run)
};

const ON: &[Trigger] =
    &[Trigger::Before(Tool::Edit), Trigger::Before(Tool::Read), Trigger::Before(Tool::Shell)];

fn run(cx: &Context) -> Result<Outcome> {
    let Some(call) = cx.tool() else { return Ok(Outcome::pass()) };
    let resolve = |path: &str| cx.project.resolve(path, &cx.project.cwd);
    let policy = || PathRules::of(cx.project, cx.policy);
    Ok(match &call.action {
        Action::Change(edits) => {
            let policy = policy()?;
            let paths = edits.iter().map(|edit| resolve(&edit.path));
            paths.map(|path| refuse(cx.project, &path, policy.guards(&path))).collect()
        }
        Action::Read(paths) => {
            let policy = policy()?;
            let paths = paths.iter().map(|path| resolve(path));
            paths.map(|path| refuse(cx.project, &path, policy.hides(&path))).collect()
        }
        Action::Search { path, glob, shows } => Reach::new(cx.project, policy()?).of_search(
            &resolve(path),
            glob.as_deref(),
            shows.as_deref(),
        ),
        Action::Run { .. } => match cx.script() {
            Some(Script { limit: Some(limit), .. }) => anyhow::bail!("{limit}"),
            Some(script) if script.effects.is_empty() => reconfigures(script),
            Some(script) => Reach::new(cx.project, policy()?.for_commands()?)
                .of_script(script)
                .and(reconfigures(script)),
            None => Outcome::pass(),
        },
        Action::Other => Outcome::pass(),
    })
}

/// hookbelt's own commands are a way to change the settings too.
fn reconfigures(script: &Script) -> Outcome {
    let writes = |command: &&Command| {
        command.program == "hookbelt"
            && match command.args.first().map(|word| word.text.as_str()) {
                Some("init" | "add" | "remove" | "update") => {
                    !command.has_any_arg(&["--dry-run", "--print", "--check", "--help", "-h"])
                }
                _ => command.has_any_arg(&["--write", "--fix"]),
            }
    };
    script.commands.iter().find(writes).map_or_else(Outcome::pass, |command| {
        let command = text::excerpt(&command.to_string(), 80);
        Finding::new(Level::Ask, "settings", format!("`{command}`"), "changes which hooks apply")
            .instead("It needs the user's consent.")
            .into()
    })
}

/// Most attempts to read a dotenv file only want to know whether a setting is there.
fn outline(path: &Path, rule: &str) -> String {
    let is_file = rule == "dotenv" && path.is_absolute();
    let outline = is_file.then(|| secret::outline(&text_on_disk(path))).filter(|it| !it.is_empty());
    outline.map_or_else(String::new, |outline| format!(" It has: {outline}."))
}

fn refuse(project: &Project, path: &Path, protection: Option<Protection>) -> Outcome {
    let Some(protection) = protection.filter(|it| !exceptions::is_throwaway(project, *it, path))
    else {
        return Outcome::pass();
    };
    let file = project.show(path);
    let deny = |rule: &'static str, reason: &str| {
        Finding::new(Level::Deny, rule, &file, reason).exception(Exception::BuiltInPath)
    };
    Outcome::from(match protection {
        Protection::Settings => {
            Finding::new(Level::Ask, "settings", &file, "decides which hooks and permissions apply")
                .instead("A change to it needs the user's consent.")
        }
        Protection::Listed { pattern, hidden, reason, scope } => {
            let (state, list) =
                if hidden { ("is hidden", "hide") } else { ("is read-only", "deny") };
            Finding::new(Level::Deny, format!("{list} `{pattern}`"), &file, state)
                .instead(
                    reason.unwrap_or("Leave it as it is, and tell the user if the task needs it."),
                )
                .exception(Exception::ListedPath(scope))
        }
        Protection::NeedsConsent { pattern, reason } => Finding::new(
            Level::Ask,
            format!("ask `{pattern}`"),
            &file,
            "may change only with the user's consent",
        )
        .instead(reason.unwrap_or_default()),
        Protection::Secret { rule, holds } => {
            deny(rule, &format!("holds {holds} and may not be read or changed")).instead(format!(
                "Work from an example file, or ask the user to do this step.{}",
                outline(path, rule)
            ))
        }
        Protection::GitData if is_edited_by_hand(path) => deny("git-data", "is git's own data")
            .instead(
                "Use a file in the project, such as .gitignore, or ask the user to do this step.",
            ),
        Protection::GitData => deny("git-data", "is git's own data")
            .instead("Use a git command instead, such as `git config`."),
        Protection::Lockfile { updated_by } => deny("lockfile", "is a generated lockfile")
            .instead(format!("Change the manifest, then run `{updated_by}`.")),
    })
}

/// No git command writes a hook or `info/exclude`.
fn is_edited_by_hand(git_data: &Path) -> bool {
    git_data.parent().is_some_and(|it| it.ends_with(".git/hooks") || it.ends_with(".git/info"))
}
