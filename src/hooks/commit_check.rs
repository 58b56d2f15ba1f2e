//! Checks what a commit would contain.

use anyhow::{Context as _, Result};

use super::{Context, GitHook, Hook, committing};
use crate::commits::contents::{self, Committing, Judge};
use crate::git::{self, Index};
use crate::model::{Outcome, Tool, Trigger};
use crate::policy::{Kind, Opt, Options, Policy};
use crate::project::Project;

pub const HOOK: Hook = Hook {
    about: "Check what a commit would contain",
    options: contents::OPTIONS,
    git_hook: Some(GitHook { flag: &STAGED, run: run_for_git }),
    ..Hook::new(contents::SECTION, ON, run)
};

const ON: &[Trigger] =
    &[Trigger::Before(Tool::Shell), Trigger::After(Tool::Shell), Trigger::AfterFailedCommand];

const STAGED: Opt = Opt::new("staged", Kind::Flag, "Check the index, as git's pre-commit hook");

fn run(cx: &Context) -> Result<Outcome> {
    let judge = Judge { project: cx.project, policy: cx.policy, options: Some(cx.options) };
    committing::judge_command(cx, judge)
}

fn run_for_git(project: &Project, policy: &Policy, options: &Options) -> Result<Outcome> {
    let repository = git::open(&project.cwd).context("this is not a git repository")?;
    let checkout = git::work_tree(&repository)?;
    let judge = Judge { project, policy, options: Some(options) };
    let problems =
        judge.staged(&Index::of(checkout, &repository), Committing::New, checkout, &[])?;
    Ok(problems.into_iter().collect())
}
