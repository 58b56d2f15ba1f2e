//! How commit-check, and secrets in its absence, judge a command that commits or pushes.
//!
//! Beforehand they work out what it would do. Where another program in the line may change files,
//! they also look at the commits that it has really made.

use std::hash::Hash;
use std::path::PathBuf;

use anyhow::Result;
use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::Context;
use crate::commits::contents::Judge;
use crate::commits::script::Plan;
use crate::git;
use crate::model::{CommitStage, Level, Moment, Outcome};
use crate::shell::Command;

/// A checkout just before the command ran.
#[derive(Serialize, Deserialize)]
struct Start {
    checkout: PathBuf,
    head: Option<String>,
    /// In seconds since 1970, as a commit has it.
    time: i64,
}

pub fn judge_command(cx: &Context, judge: Judge) -> Result<Outcome> {
    match cx.moment {
        Moment::BeforeTool(_) if mentions(cx, "commit") || mentions(cx, "push") => {
            before(cx, judge)
        }
        Moment::BeforeTool(_) => Ok(Outcome::pass()),
        _ => after(cx, judge),
    }
}

fn mentions(cx: &Context, word: &str) -> bool {
    cx.command_text().is_some_and(|text| memmem::find(text.as_bytes(), word.as_bytes()).is_some())
}

/// Pasted side by side, both hooks keep a note.
fn note_name<'a>(cx: &Context<'a>, judge: Judge) -> impl Hash + use<'a> {
    ("before committing", judge.options.is_some(), cx.command_text())
}

fn before(cx: &Context, judge: Judge) -> Result<Outcome> {
    let plans = cx.script().map(|script| Plan::all_in(script, cx.project)).unwrap_or_default();
    let starts = Vec::from_iter(plans.iter().filter(|plan| plan.may_commit_more()).map(start_of));
    if !starts.is_empty() {
        // Without the note, a secret is still found before it is pushed.
        let _ = cx.session().set(note_name(cx, judge), &starts);
    }
    plans.iter().map(|plan| plan.judge(judge)).collect()
}

fn after(cx: &Context, judge: Judge) -> Result<Outcome> {
    let script = mentions(cx, "commit").then(|| cx.script()).flatten();
    let commands = script.iter().flat_map(|script| &script.commands);
    if commands.filter_map(Command::git).any(|git| git.commit().is_some()) {
        let starts: Vec<Start> = cx.session().get(note_name(cx, judge)).unwrap_or_default();
        cx.session().remove(note_name(cx, judge));
        return starts.iter().map(|start| judge_new_commits(cx, judge, start)).collect();
    }
    // The store may have seen a script or an alias commit. As that could be a rebase of anyone's
    // work, only secrets are worth a word.
    let own = cx.steps.iter().filter(|step| step.session == cx.event.session_id);
    let changes = own.flat_map(|step| step.git.iter().map(move |change| (step, change)));
    let starts =
        changes.filter(|(_, change)| !change.refs.is_empty()).map(|(step, change)| Start {
            checkout: change.checkout.to_path_buf(),
            head: change.head.before.commit.map(|id| id.to_string()),
            time: (step.time / 1_000_000) as i64,
        });
    starts.map(|start| judge_new_commits(cx, Judge { options: None, ..judge }, &start)).collect()
}

fn start_of(plan: &Plan) -> Start {
    let head = git::open(&plan.checkout).and_then(|repository| git::resolve(&repository, "HEAD"));
    let time = jiff::Timestamp::now().as_second();
    Start { checkout: plan.checkout.clone(), head: head.map(|id| id.to_string()), time }
}

fn judge_new_commits(cx: &Context, judge: Judge, start: &Start) -> Result<Outcome> {
    let Some(repository) = git::open(&start.checkout) else { return Ok(Outcome::pass()) };
    // The line may have gone on to another branch. git's clock can be a tick behind ours.
    let recent = ["HEAD".into(), "--branches".into(), format!("--max-age={}", start.time - 1)];
    let older = start.head.iter().map(|head| format!("^{head}"));
    let commits = git::latest_commits(&repository, recent.into_iter().chain(older))?;
    let mut findings = judge.findings_in(&repository, &commits, CommitStage::Made)?;
    // What would only have been a warning is not worth changing a commit for.
    cx.options.make_exceptions(&mut findings);
    findings.retain(|finding| finding.level == Level::Deny);
    findings.iter_mut().for_each(|finding| finding.level = Level::Warn);
    Ok(Outcome { findings, ..Outcome::pass() })
}
