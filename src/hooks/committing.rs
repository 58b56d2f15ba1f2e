//! How commit-check, and secrets in its absence, judge a command that commits or pushes.
//!
//! Beforehand they work out what it would do. Where another program in the line may change files,
//! they also look at the commits that it has really made.

use std::path::PathBuf;

use anyhow::Result;
use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::Context;
use crate::commits::contents::Judge;
use crate::commits::script::Plan;
use crate::git;
use crate::model::{CommitStage, Level, Moment, Outcome};

/// A checkout just before the command ran.
#[derive(Serialize, Deserialize)]
struct Start {
    checkout: PathBuf,
    head: Option<String>,
    /// In seconds since 1970, as a commit has it.
    time: i64,
}

pub fn judge_command(cx: &Context, judge: Judge) -> Result<Outcome> {
    let text = cx.command_text().unwrap_or_default();
    if !["commit", "push"].iter().any(|it| memmem::find(text.as_bytes(), it.as_bytes()).is_some()) {
        return Ok(Outcome::pass());
    }
    let note = ("before committing", judge.options.is_some(), text);
    if !matches!(cx.moment, Moment::BeforeTool(_)) {
        let starts: Vec<Start> = cx.session().get(note).unwrap_or_default();
        cx.session().remove(note);
        return starts.iter().map(|start| judge_new_commits(cx, judge, start)).collect();
    }
    let plans = cx.script().map(|script| Plan::all_in(script, cx.project)).unwrap_or_default();
    let starts = Vec::from_iter(plans.iter().filter(|plan| plan.may_commit_more()).map(start_of));
    if !starts.is_empty() {
        // Without the note, a secret is still found before it is pushed.
        let _ = cx.session().set(note, &starts);
    }
    plans.iter().map(|plan| plan.judge(judge)).collect()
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
