//! What a command line would commit and push, judged before it runs.

mod earlier;
mod push;
mod replay;
mod unforeseen;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use git2::Repository;
use replay::Replay;
use unforeseen::UNCHECKED_PUSH;

use super::contents::{Committing, Judge, Problem};
use crate::model::Outcome;
use crate::project::Project;
use crate::secret::AllowedSecrets;
use crate::shell::{Command, Script};
use crate::{git, paths};

/// More commits in one line than this are judged together with the last.
const MAX_COMMITS: usize = 8;

/// The commands of a script that commit in one checkout or push from it, by their places.
pub struct Plan<'a> {
    script: &'a Script,
    pub checkout: PathBuf,
    commits: Vec<usize>,
    pushes: Vec<usize>,
}

impl<'a> Plan<'a> {
    /// One for each of the project's checkouts. A folder that cannot be known counts as the usual one.
    pub fn all_in(script: &'a Script, project: &Project) -> Vec<Self> {
        let mut places: BTreeMap<_, (Vec<_>, Vec<_>)> = BTreeMap::new();
        for (at, command) in script.commands.iter().enumerate().filter(|(_, it)| !it.remote) {
            let commit = command.git().and_then(|git| git.commit()).filter(|it| !it.dry_run);
            if commit.is_none() && !push::is_push(command) {
                continue;
            }
            let folder = folder_of(command).unwrap_or_else(|| project.cwd.clone());
            if let Some(checkout) = project.checkout_of(&folder) {
                let (commits, pushes) = places.entry(checkout).or_default();
                if commit.is_some() { commits } else { pushes }.push(at);
            }
        }
        let plan = |(checkout, (commits, pushes))| Self { script, checkout, commits, pushes };
        places.into_iter().map(plan).collect()
    }

    pub fn judge(&self, judge: Judge) -> Result<Outcome> {
        let mut outcome = Outcome::pass();
        if let Some(repository) = git::open(&self.checkout) {
            outcome = self.commit_problems(judge, &repository)?.into_iter().collect();
            outcome.findings.extend(self.secrets_in_push(judge, &repository)?);
        }
        if !AllowedSecrets::of(judge.policy)?.lifts(UNCHECKED_PUSH) {
            outcome.findings.extend(self.unchecked_push(judge.project));
        }
        Ok(outcome)
    }

    fn commit_problems(&self, judge: Judge, repository: &Repository) -> Result<Vec<Problem>> {
        let Self { script, checkout, commits, .. } = self;
        let Some(last) = commits.last() else { return Ok(Vec::new()) };
        let mut replay = Replay::new(checkout, repository, script, judge.size_limit()?);
        let judged = &commits[commits.len().saturating_sub(MAX_COMMITS)..];
        let mut problems = Vec::new();
        for (at, command) in script.commands[..=*last].iter().enumerate() {
            let Some(git) = command.git() else { continue };
            let is_here = |dir: &&Path| judge.project.checkout_of(dir).as_ref() == Some(checkout);
            let Some(dir) = git.dir.as_deref().filter(|dir| paths::is_folder(dir)).filter(is_here)
            else {
                continue;
            };
            let only = replay.play(&git, dir, at)?;
            if let Some(commit) = git.commit().filter(|_| judged.contains(&at)) {
                let committing = if commit.amend { Committing::Amend } else { Committing::New };
                problems.extend(judge.staged(&replay.index, committing, dir, &only)?);
            }
        }
        Ok(problems.into_iter().chain(replay.unplayed()).collect())
    }
}

fn folder_of(command: &Command) -> Option<PathBuf> {
    command.git().map_or_else(|| command.cwd.as_deref().map(PathBuf::from), |git| git.dir)
}
