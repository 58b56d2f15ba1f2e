//! Keeps credentials out of files, commands and prompts.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::hook::text_on_disk;
use super::protect::Policy;
use super::{Context, Hook};
use crate::client::{Action, Edit, Moment, Tool, Trigger, Verdict};
use crate::config::{Config, Kind, Opt, Options};
use crate::project::Project;
use crate::secret::{self, Finding};
use crate::shell::Access;
use crate::{paths, text};

pub const HOOK: Hook = Hook {
    about: "Keep credentials out of files, commands and prompts",
    details: "Refuses an edit or a command that adds a private key or a token of a well-known provider \
        (AWS, Azure, Google, GitHub, GitLab, Anthropic, OpenAI, Slack, Stripe, npm, PyPI and some 35 \
        more). It stops a prompt that holds one, or that pulls in a file that `protect` hides with \
        `@`. It never repeats the secret, and keeps the client from showing the prompt again; the \
        client's transcript still has it.\n\n\
        Placeholders, the examples from providers' manuals, and secrets that the file already holds \
        pass. Passwords and tokens with no known shape are not recognised. `commit-check` looks for \
        the same secrets in commits, and honours `allow`.\n",
    options: &[&ALLOW],
    is_guard: true,
    ..Hook::new("secrets", ON, run)
};

const ON: &[Trigger] =
    &[Trigger::Before(Tool::Edit), Trigger::Before(Tool::Shell), Trigger::Prompt];

const ALLOW: Opt = Opt::new(
    "allow",
    Kind::Patterns,
    "Paths that may hold secrets, or rules such as `google-key` that may be anywhere",
)
.adding_up();

const INSTEAD: &str = "Read it from an environment variable that the user sets, or write an obvious \
    placeholder such as YOUR_KEY.";

/// What the `[secrets]` section lets through, whether or not the hook is on.
pub struct Allowed<'a>(&'a Options);

impl<'a> Allowed<'a> {
    pub fn of(config: &'a Config) -> Result<Self> {
        Ok(Self(config.options(HOOK.name).map_err(Clone::clone)?))
    }

    /// The secrets in `text` whose rules are not lifted.
    fn scan(&self, text: &str) -> impl Iterator<Item = Finding> {
        let lifted = self.0.list(&ALLOW);
        secret::scan(text).filter(move |finding| !lifted.contains(&finding.kind.id))
    }

    /// The secrets in `text`, less lifted ones and those that `before` holds too. That is called only
    /// once one is found.
    pub fn added(
        &self,
        text: &str,
        before: impl FnOnce() -> String,
    ) -> impl Iterator<Item = Finding> {
        let there = LazyCell::new(|| essences(&before()).collect::<HashSet<_>>());
        self.scan(text).filter(move |finding| !there.contains(&essence(text, finding)))
    }

    pub fn covers(&self, project: &Project, path: &Path) -> Result<bool> {
        Ok(self.0.patterns(&ALLOW)?.matches(&project.subject(&paths::real(path))))
    }
}

fn run(cx: &Context) -> Result<Verdict> {
    let allowed = Allowed(cx.options);
    match (cx.moment, cx.tool().map(|call| &call.action)) {
        (Moment::Prompt { text, is_typed: true }, _) => judge_prompt(cx, &allowed, text),
        (_, Some(Action::Change(edits))) => {
            edits.iter().map(|edit| judge_edit(cx, &allowed, edit)).collect()
        }
        (_, Some(Action::Run { script, .. })) => judge_command(cx, &allowed, script),
        _ => Ok(Verdict::pass()),
    }
}

fn judge_edit(cx: &Context, allowed: &Allowed, edit: &Edit) -> Result<Verdict> {
    if !secret::may_be_in_json(edit.new_json()) {
        return Ok(Verdict::pass());
    }
    let new = edit.new_text();
    let path = cx.project.resolve(&edit.path, &cx.project.cwd);
    let before = || text_on_disk(&path) + "\n" + &edit.old_text();
    let Some(added) = allowed.added(&new, before).next() else { return Ok(Verdict::pass()) };
    if allowed.covers(cx.project, &path)? {
        return Ok(Verdict::pass());
    }
    let file = cx.project.show(&path);
    let line = text::line_at(&new, added.range.start);
    let place = if edit.is_whole_file { file.clone() } else { format!("the new text for {file}") };
    Ok(refuse(&format!("line {line} of {place}"), added.kind, &format!("{file} or ")))
}

/// The same whatever the line endings and indentation around a key.
fn essence(text: &str, finding: &Finding) -> String {
    text[finding.range.clone()].split_whitespace().collect()
}

fn essences(text: &str) -> impl Iterator<Item = String> {
    secret::scan(text).map(|finding| essence(text, &finding))
}

fn judge_command(cx: &Context, allowed: &Allowed, command: &str) -> Result<Verdict> {
    let mut findings = allowed.scan(command).peekable();
    if findings.peek().is_none() {
        return Ok(Verdict::pass());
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
    Ok(added.map_or_else(Verdict::pass, |added| refuse("the command", added.kind, "")))
}

fn refuse(place: &str, secret::Kind { id, name }: secret::Kind, other_exception: &str) -> Verdict {
    Verdict::deny(format!("{place} holds {name} (rule: {id}). {INSTEAD}")).and(
        Verdict::tell_person(format!(
            "kept Claude from using {name}. To make an exception, add {other_exception}`{id}` to \
             `allow` under [secrets] in hookbelt.toml."
        )),
    )
}

fn judge_prompt(cx: &Context, allowed: &Allowed, prompt: &str) -> Result<Verdict> {
    if let Some(Finding { kind: secret::Kind { id, name }, range }) = allowed.scan(prompt).next() {
        return Ok(Verdict::deny(format!(
            "line {} of your prompt holds {name} (rule: {id}), so it was not sent. Put it in an \
             environment variable and name that, or add `{id}` to `allow` under [secrets] in \
             hookbelt.toml.",
            text::line_at(prompt, range.start)
        )));
    }
    let names: BTreeSet<_> = mentions(prompt).collect();
    let mentioned = names.into_iter().map(|name| cx.project.resolve(name, &cx.project.cwd));
    let is_file = |path: &PathBuf| paths::reachable(path).is_some_and(Path::is_file);
    let files: Vec<_> = mentioned.filter(is_file).collect();
    if files.is_empty() {
        return Ok(Verdict::pass());
    }
    let policy = Policy::of(cx.project, cx.config)?;
    for file in files {
        if policy.hides(&file).is_some() && !allowed.covers(cx.project, &file)? {
            return Ok(Verdict::deny(format!(
                "your prompt would send the hidden file {} with `@` (rule: hidden-file), so it was \
                 not sent. Name it without the `@`, or add it to `allow` under [protect] in \
                 hookbelt.toml.",
                cx.project.show(&file)
            )));
        }
    }
    Ok(Verdict::pass())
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
