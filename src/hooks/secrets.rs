//! Keeps credentials out of files, commands and prompts.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::hook::text_on_disk;
use super::{Context, Hook, committing};
use crate::commits::contents::{self, Judge};
use crate::model::{Action, Edit, Exception, Finding, Level, Moment, Outcome, Tool, Trigger};
use crate::policy::PathRules;
use crate::secret;
use crate::secret::allowed::{ALLOW, AllowedSecrets, SECTION, essence, essences};
use crate::shell::Access;
use crate::{paths, text};

pub const HOOK: Hook = Hook {
    about: "Keep credentials out of files, commands and prompts",
    options: &[&ALLOW],
    is_guard: true,
    ..Hook::new(SECTION, ON, run)
};

const ON: &[Trigger] = &[
    Trigger::Before(Tool::Edit),
    Trigger::Before(Tool::Shell),
    Trigger::Optional(&Trigger::After(Tool::Shell)),
    Trigger::Optional(&Trigger::AfterFailedCommand),
    Trigger::Prompt,
];

const INSTEAD: &str = "Read it from an environment variable that the user sets, or write an obvious \
    placeholder such as YOUR_KEY.";

fn run(cx: &Context) -> Result<Outcome> {
    let allowed = AllowedSecrets::of(cx.policy)?;
    match (cx.moment, cx.tool().map(|call| &call.action)) {
        (Moment::Prompt { text, is_typed: true }, _) => judge_prompt(cx, &allowed, text),
        (_, Some(Action::Change(edits))) => {
            edits.iter().map(|edit| judge_edit(cx, &allowed, edit)).collect()
        }
        (Moment::BeforeTool(_), Some(Action::Run { script, .. })) => {
            let outcome = judge_command(cx, &allowed, script)?;
            if outcome.denies() { Ok(outcome) } else { judge_commits(cx) }
        }
        (_, Some(Action::Run { .. })) => judge_commits(cx),
        _ => Ok(Outcome::pass()),
    }
}

fn judge_edit(cx: &Context, allowed: &AllowedSecrets, edit: &Edit) -> Result<Outcome> {
    if !secret::may_be_in_json(edit.new_json()) {
        return Ok(Outcome::pass());
    }
    let new = edit.new_text();
    let path = cx.project.resolve(&edit.path, &cx.project.cwd);
    let before = || text_on_disk(&path) + "\n" + &edit.old_text();
    let Some(added) = allowed.added(&new, before).next() else { return Ok(Outcome::pass()) };
    // Whether a key is public depends on what stands around it.
    let is_public = || {
        let (old, file) = (edit.old_text(), text_on_disk(&path));
        let edited = file.replacen(&*old, &new, 1);
        !old.is_empty() && edited != file && allowed.added(&edited, || file).next().is_none()
    };
    if (added.kind.id == "google-key" && is_public()) || allowed.covers(cx.project, &path)? {
        return Ok(Outcome::pass());
    }
    let file = cx.project.show(&path);
    let line = text::line_at(&new, added.range.start);
    let place = if edit.is_whole_file { file.clone() } else { format!("the new text for {file}") };
    Ok(refuse(&format!("line {line} of {place}"), added.kind, Some(file)))
}

fn judge_command(cx: &Context, allowed: &AllowedSecrets, command: &str) -> Result<Outcome> {
    let mut findings = allowed.scan(command).peekable();
    if findings.peek().is_none() {
        return Ok(Outcome::pass());
    }
    let mut for_allowed_files = HashSet::new();
    for effect in cx.script().iter().flat_map(|script| &script.effects) {
        if let (Access::Write, Some(path), Some(content)) =
            (effect.kind, &effect.path, &effect.content)
            && allowed.covers(cx.project, path)?
        {
            for_allowed_files.extend(essences(&content.text));
        }
    }
    let added = findings.find(|finding| !for_allowed_files.remove(&essence(command, finding)));
    Ok(added.map_or_else(Outcome::pass, |added| refuse("the command", added.kind, None)))
}

/// Unless commit-check is about to do the same, and more.
fn judge_commits(cx: &Context) -> Result<Outcome> {
    if cx.so_far.denies() || (!cx.is_pasted && cx.policy.is_on(contents::SECTION)) {
        return Ok(Outcome::pass());
    }
    let judge = Judge { project: cx.project, policy: cx.policy, options: None };
    let mut outcome = committing::judge_command(cx, judge)?;
    outcome.findings.iter_mut().for_each(|finding| finding.exception = None);
    Ok(outcome)
}

fn refuse(
    place: &str,
    secret::SecretKind { id, name }: secret::SecretKind,
    file: Option<String>,
) -> Outcome {
    let finding = Finding::new(Level::Deny, id, place, format!("holds {name}"));
    finding.instead(INSTEAD).exception(Exception::Secret { name, file }).into()
}

fn judge_prompt(cx: &Context, allowed: &AllowedSecrets, prompt: &str) -> Result<Outcome> {
    if let Some(secret::FoundSecret { kind: secret::SecretKind { id, name }, range }) =
        allowed.scan(prompt).next()
    {
        let reason = format!(
            "line {} of your prompt holds {name} (rule: {id}), so it was not sent. Put it in an \
             environment variable and name that, or add `{id}` to `allow` under [secrets] in \
             hookbelt.toml.",
            text::line_at(prompt, range.start)
        );
        return Ok(Finding::report(Level::Deny, id, reason).into());
    }
    let names: BTreeSet<_> = mentions(prompt).collect();
    let mentioned = names.into_iter().map(|name| cx.project.resolve(name, &cx.project.cwd));
    let is_file = |path: &PathBuf| paths::reachable(path).is_some_and(Path::is_file);
    let files: Vec<_> = mentioned.filter(is_file).collect();
    if files.is_empty() {
        return Ok(Outcome::pass());
    }
    let path_rules = PathRules::of(cx.project, cx.policy)?;
    for file in files {
        if path_rules.hides(&file).is_some() && !allowed.covers(cx.project, &file)? {
            let file = cx.project.show(&file);
            let reason = format!("would send the hidden file {file} with `@`, so it was not sent");
            let instead =
                "Name it without the `@`, or add it to `allow` under [protect] in hookbelt.toml.";
            return Ok(Finding::new(Level::Deny, "hidden-file", "your prompt", reason)
                .instead(instead)
                .into());
        }
    }
    Ok(Outcome::pass())
}

/// The paths in `@path`, `@path#L1-9` and `@"a path"`.
fn mentions(prompt: &str) -> impl Iterator<Item = &str> {
    let quoted = prompt.split("@\"").skip(1).filter_map(|rest| Some(rest.split_once('"')?.0));
    let bare = prompt.split_whitespace().filter_map(|word| {
        let (before, path) = word.split_once('@')?;
        let is_address = before.ends_with(|c: char| c.is_ascii_alphanumeric());
        (!is_address).then_some(path)
    });
    // The client drops whatever follows the last ASCII letter or digit, such as a full stop.
    let trimmed = |path| [path, str::trim_end_matches(path, |c: char| !c.is_ascii_alphanumeric())];
    quoted.chain(bare).filter_map(|path| path.split('#').next()).flat_map(trimmed)
}
