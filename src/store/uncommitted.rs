//! What is uncommitted in a checkout, and whose it is.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::repository::{CheckoutStatus, Dirty, tree_changes};
use super::{Authors, GitChange, Head, Id, Pair, State, Step, Store, now};
use crate::paths;

pub struct Uncommitted {
    pub path: PathBuf,
    /// From the root of the checkout, as git takes it.
    pub name: String,
    pub difference: Difference,
    /// Neither the file nor what is staged for it holds anyone's work but the agent's.
    pub is_agents: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Difference {
    Untracked,
    Added,
    Modified,
    Deleted,
}

impl Authors<'_> {
    /// Those of `files` that differ from HEAD, conflicts aside. Ignored files never do.
    pub fn uncommitted(
        &self,
        checkout: &Path,
        files: &BTreeSet<&Path>,
    ) -> Result<Vec<Uncommitted>> {
        // git compares every name with every file, so for many it is quicker to ask about all.
        const MAX_NAMED: usize = 30;
        let named = files.iter().filter(|_| files.len() <= MAX_NAMED);
        let names =
            named.filter_map(|file| Some(format!(":(literal){}", paths::within(file, checkout)?)));
        let status =
            CheckoutStatus::of(checkout, &["--untracked-files=all"], &Vec::from_iter(names))?;
        let untracked: BTreeSet<_> = status.untracked.iter().map(|path| &**path).collect();
        let describe = |path: &&Path| {
            let (difference, index_is_agents) = match status.dirty.get(*path) {
                None => untracked.contains(path).then_some((Difference::Untracked, true))?,
                Some(Dirty { committed, index }) => {
                    let exists = path.symlink_metadata().is_ok_and(|it| !it.is_dir());
                    let index_is_agents = match (&index[..], committed) {
                        ([], committed) => {
                            committed.is_none() || !exists || self.owns_absence(path)
                        }
                        ([staged], _) if staged.stage == 0 => {
                            Some(*staged) == *committed || self.owns_blob(path, staged.blob.0)
                        }
                        _ => return None,
                    };
                    let difference = match committed {
                        _ if !exists => Difference::Deleted,
                        None => Difference::Added,
                        Some(_) => Difference::Modified,
                    };
                    (difference, index_is_agents)
                }
            };
            let name =
                path.strip_prefix(checkout).ok()?.to_str().map(|it| paths::slashed(it.as_ref()))?;
            let is_agents = index_is_agents && self.owns(path);
            Some(Uncommitted { path: path.to_path_buf(), name, difference, is_agents })
        };
        Ok(files.iter().filter_map(describe).collect())
    }
}

impl Store<'_> {
    /// Records `step` as having made the latest commit on `branch`, so that it can be undone.
    pub fn record_commit(&self, step: Step, branch: &str, commit: &git2::Commit) -> Result<u64> {
        let tips = Pair { before: commit.parent_id(0).ok().map(Id), after: Some(Id(commit.id())) };
        let head = |commit| Head { branch: Some(branch.to_owned()), commit };
        let index = tree_changes(&step.checkout, tips.clone())?.into_iter().map(|(path, entry)| {
            (
                path,
                Pair { before: Vec::from_iter(entry.before), after: Vec::from_iter(entry.after) },
            )
        });
        let change = GitChange {
            checkout: step.checkout.clone(),
            head: Pair { before: head(tips.before), after: head(tips.after) },
            index: index.collect(),
            refs: [(format!("refs/heads/{branch}"), tips)].into(),
            stashes: Pair::default(),
            pack: None,
        };
        let time = now();
        self.record(Step { time, ended: time, state: State::Done, git: vec![change], ..step })
    }
}
