//! Commits what the agent changed, once the turn is over and its checks have passed.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use anyhow::{Context as _, Result, bail, ensure};
use git2::Repository;

use super::{EXCLUDE, authors, eligible, left_alone, lock_index, names_of, open_if_idle};
use crate::commits::contents;
use crate::commits::message::{self, Flaw};
use crate::git;
use crate::hooks::{Context, Hook};
use crate::model::{Level, Outcome, Tool, Trigger};
use crate::policy::{Kind, Opt, branches};
use crate::store::{Authors, Coverage, Difference, State, Step, Uncommitted};
use crate::text;
use crate::wording::{self, Reader};

pub const HOOK: Hook = Hook {
    about: "Commit what the agent changed, once the checks have passed",
    options: &[&MESSAGE, &EXCLUDE],
    tracks: Some(Coverage::Checkout),
    ..Hook::new("auto-commit", ON, run)
};

const ON: &[Trigger] = &[
    Trigger::Before(Tool::Edit),
    Trigger::Before(Tool::Shell),
    Trigger::After(Tool::Edit),
    Trigger::After(Tool::Shell),
    Trigger::AfterFailedCommand,
    Trigger::Stop,
];

const MESSAGE: Opt = Opt::new(
    "message",
    Kind::Text,
    "The commit message, where `{files}` names the files. If unset, one that commit-lint accepts",
);

fn run(cx: &Context) -> Result<Outcome> {
    if cx.turn_is_over() {
        let agent = cx.agent_name();
        return cx.perform(format_args!("commit the files that only {agent} changed"), || {
            finish_turn(cx)
        });
    }
    let is_lost = cx.steps.iter().any(|step| step.id == 0);
    let notice = || {
        format!(
            "cannot keep track of {}'s changes: the data folder is not writable",
            cx.agent_name()
        )
    };
    Ok(if is_lost { cx.tell_once(notice()) } else { Outcome::pass() })
}

fn finish_turn(cx: &Context) -> Result<Outcome> {
    let refusal = |cause: String| Outcome::tell_person(format!("nothing was committed: {cause}"));
    let news = cx.news(HOOK.name)?;
    if news.steps.iter().flat_map(changed_files).next().is_none() {
        news.mark_as_read();
        return Ok(Outcome::pass());
    }
    if cx.so_far.check_failed {
        return Ok(refusal("a check failed".into()));
    }
    let (_lock, store) = (lock_index(cx), cx.store()?);
    let authors = authors(cx, &store);
    let by_checkout = eligible(cx, &authors, authors.steps().iter().flat_map(changed_files))?;
    let outcomes = by_checkout.iter().map(|(checkout, files)| {
        commit_files(cx, &authors, checkout, files)
            .unwrap_or_else(|error| refusal(format!("{error:#}")))
    });
    let outcome = outcomes.collect();
    news.mark_as_read();
    Ok(outcome)
}

/// What else changed while a call was refused, or while tests ran, is the person's doing.
fn changed_files(step: &Step) -> impl Iterator<Item = &Path> {
    let has_run = (step.has_ended() || step.state == State::Background) && !step.only_checks;
    let changes =
        step.files().filter(move |change| !change.ignored && (has_run || !change.doubtful));
    changes.map(|change| &*change.path)
}

/// The agent's files, and those that must stay out. A command's changes go in together or not at all.
fn split_by_owner(
    authors: &Authors,
    uncommitted: Vec<Uncommitted>,
) -> (Vec<Uncommitted>, Vec<Uncommitted>) {
    let shared: HashSet<_> =
        uncommitted.iter().filter(|it| !it.is_agents).map(|it| it.path.clone()).collect();
    let mut is_held_back = HashMap::new();
    for step in authors.steps() {
        let has_shared = changed_files(step).any(|file| shared.contains(file));
        is_held_back.extend(changed_files(step).map(|file| (file, has_shared)));
    }
    uncommitted.into_iter().partition(|file| file.is_agents && !is_held_back[&*file.path])
}

fn commit_files(
    cx: &Context,
    authors: &Authors,
    checkout: &Path,
    files: &BTreeSet<&Path>,
) -> Result<Outcome> {
    let (own, shared) = split_by_owner(authors, authors.uncommitted(checkout, files)?);
    let mut outcome = Outcome::pass();
    if !own.is_empty() {
        let Some(repository) = open_if_idle(checkout) else {
            bail!("a merge, rebase or bisection is in progress")
        };
        let conflicts = git::output(git::command(checkout)?.args(["ls-files", "--unmerged"]))?;
        ensure!(conflicts.is_empty(), "there are unresolved conflicts");
        let Some(branch) = git::branch(&repository) else { bail!("HEAD is detached") };
        ensure!(
            !branches::refuses_commits_on(cx.policy, &branch)?,
            "`no-commit-on` names {branch}"
        );
        let judged = contents::judge_files(cx.project, cx.policy, checkout, &names_of(&own))?;
        let judged = wording::reply(judged, cx.policy, Reader::Person);
        ensure!(judged.decision != Some(Level::Deny), judged.reasons.concat());
        outcome.notices = judged.notices;
        git::commit_only(&repository, &names_of(&own), &commit_message(cx, &own)?)?;
        // Without the record, the commit is only missing from the history.
        let _ = record(cx, &repository, checkout, &branch);
        let made = git::recent_commits(&repository, 1).into_iter();
        outcome.notices.extend(made.map(|it| format!("committed {} {}", it.short_id, it.subject)));
    }
    Ok(outcome.and(left_alone(cx, &shared)))
}

fn record(cx: &Context, repository: &Repository, checkout: &Path, branch: &str) -> Result<u64> {
    let commit = repository.find_commit(git::resolve(repository, "HEAD").context("no commit")?)?;
    let subject = String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default());
    let step = Step {
        agent: cx.event.agent.id.to_owned(),
        session: cx.event.session_id.clone(),
        tool: HOOK.name.to_owned(),
        command: Some(format!("{}: {subject}", HOOK.name)),
        checkout: checkout.to_owned().into(),
        ..Step::default()
    };
    cx.store()?.record_commit(step, branch, &commit)
}

fn commit_message(cx: &Context, changes: &[Uncommitted]) -> Result<String> {
    let lint = cx.policy.options(message::SECTION).map_err(Clone::clone)?;
    let names = text::some_of(changes.iter().filter_map(|it| it.name.rsplit('/').next()), 3);
    let all = |kinds: &[Difference]| changes.iter().all(|it| kinds.contains(&it.difference));
    let verb = if all(&[Difference::Untracked, Difference::Added]) {
        "add"
    } else if all(&[Difference::Deleted]) {
        "remove"
    } else {
        "update"
    };
    let kind = if changes.iter().all(|it| it.name.ends_with(".md")) { "docs" } else { "chore" };
    let message = match cx.options.text(&MESSAGE) {
        Some(template) => template.replace("{files}", &names),
        None => message::header(lint, kind, &format!("{verb} {names}")),
    };
    if cx.policy.is_on(message::SECTION) {
        let problems =
            Vec::from_iter(message::problems(lint, &message).iter().map(Flaw::to_string));
        ensure!(problems.is_empty(), "commit-lint refuses the message: {}", problems.join(" "));
    }
    Ok(message)
}
