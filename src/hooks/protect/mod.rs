//! Keeps files from being changed or read.

mod built_in;
mod policy;
mod reach;
mod routine;
mod shown;
mod walk;

use std::path::Path;

use anyhow::Result;
pub use built_in::LOCKFILES;
pub use policy::{Policy, Protection};
use reach::Reach;

use super::{Context, Hook};
use crate::client::{Action, Tool, Trigger, Verdict};
use crate::config::{Kind, Layer, Opt};
use crate::project::Project;
use crate::shell::{Command, Script};
use crate::text;

pub const HOOK: Hook = Hook {
    about: "Keep files from being changed or read",
    details: include_str!("details.md"),
    options: &[&DENY, &HIDE, &ALLOW, &REASON],
    is_guard: true,
    ..Hook::new("protect", ON, run)
};

const ON: &[Trigger] =
    &[Trigger::Before(Tool::Edit), Trigger::Before(Tool::Read), Trigger::Before(Tool::Shell)];

const DENY: Opt =
    Opt::new("deny", Kind::Patterns, "Paths that Claude may read but not change").protecting();
const HIDE: Opt =
    Opt::new("hide", Kind::Patterns, "Paths that Claude may neither read nor change").protecting();
const ALLOW: Opt =
    Opt::new("allow", Kind::Patterns, "Exceptions to the built-in entries and to this layer's own")
        .adding_up();
const REASON: Opt =
    Opt::new("reason", Kind::Text, "What Claude is told about the paths that you list");

fn run(cx: &Context) -> Result<Verdict> {
    let Some(call) = cx.tool() else { return Ok(Verdict::pass()) };
    let resolve = |path: &str| cx.project.resolve(path, &cx.project.cwd);
    let policy = || Policy::new(cx.project, cx.options);
    Ok(match &call.action {
        Action::Change(edits) => {
            let policy = policy()?;
            let paths = edits.iter().map(|edit| resolve(&edit.path));
            paths.map(|path| refuse(cx.project, &path, policy.guards(&path))).collect()
        }
        Action::Read(path) => {
            let path = resolve(path);
            refuse(cx.project, &path, policy()?.hides(&path))
        }
        Action::Search { path, glob, shows } => Reach::new(cx.project, policy()?).of_search(
            &resolve(path),
            glob.as_deref(),
            shows.as_deref(),
        ),
        Action::Run { .. } => match cx.script() {
            Some(Script { limit: Some(limit), .. }) => anyhow::bail!("{limit}"),
            Some(script) if script.effects.is_empty() => reconfigures(script),
            Some(script) => {
                Reach::new(cx.project, policy()?).of_script(script).and(reconfigures(script))
            }
            None => Verdict::pass(),
        },
        Action::Other => Verdict::pass(),
    })
}

/// hookbelt's own commands are a way to change the settings too.
fn reconfigures(script: &Script) -> Verdict {
    let writes = |command: &&Command| {
        let has = |flag: &str| command.args.iter().any(|word| word.text == flag);
        command.program == "hookbelt"
            && match command.args.first().map(|word| word.text.as_str()) {
                Some("init" | "add" | "remove") => {
                    !["--dry-run", "--print", "--help", "-h"].into_iter().any(has)
                }
                _ => has("--write") || has("--fix"),
            }
    };
    script.commands.iter().find(writes).map_or_else(Verdict::pass, |command| {
        let command = text::excerpt(&command.to_string(), 80);
        Verdict::ask(format!("`{command}` changes which hooks apply (rule: settings), so it needs the user's consent."))
    })
}

/// Says what was matched and what to do instead. Only the person learns how to make an exception.
fn refuse(project: &Project, path: &Path, protection: Option<Protection>) -> Verdict {
    let Some(protection) = protection else { return Verdict::pass() };
    let file = project.show(path);
    let reason = match protection {
        Protection::Settings => {
            return Verdict::ask(format!(
                "{file} decides which hooks and permissions apply (rule: settings), so a change to it needs the user's consent."
            ));
        }
        Protection::Listed { pattern, hidden, reason, .. } => {
            let (state, list) = if hidden { ("hidden", "hide") } else { ("read-only", "deny") };
            let instead =
                reason.unwrap_or("Leave it as it is, and tell the user if the task needs it.");
            format!("{file} is {state} (rule: {list} `{pattern}`). {instead}")
        }
        Protection::Secret { rule, holds } => format!(
            "{file} holds {holds} and may not be read or changed (rule: {rule}). Work from an example file, or ask the user to do this step."
        ),
        Protection::GitData => {
            format!(
                "{file} is git's own data (rule: git-data). Use a git command instead, such as `git config`."
            )
        }
        Protection::Lockfile { updated_by } => format!(
            "{file} is a generated lockfile (rule: lockfile). Change the manifest, then run `{updated_by}`."
        ),
    };
    let place = match protection {
        Protection::Listed { layer: Layer::Flags, .. } => "the hook's command with `--allow`",
        Protection::Listed { layer: Layer::User, .. } => {
            "`allow` under [protect] in your user's hookbelt.toml"
        }
        Protection::Listed { layer: Layer::Local, .. } => {
            "`allow` under [protect] in hookbelt.local.toml"
        }
        _ => "`allow` under [protect] in hookbelt.toml",
    };
    let exception = format!("kept Claude from {file}. To make an exception, add it to {place}.");
    Verdict::deny(reason).and(Verdict::tell_person(exception))
}
