//! Stages or commits what Claude changed, and nothing of the person's.

mod commit;
mod ledger;
mod stage;

use std::path::{Path, PathBuf};

use anyhow::Result;
pub use commit::HOOK as COMMIT;
pub use stage::HOOK as STAGE;

use super::Context;
use super::protect::Policy;
use crate::client::Verdict;
use crate::config::{Kind, Opt};
use crate::git::{self, Change};
use crate::project::paths;
use crate::text;

const EXCLUDE: Opt = Opt::new("exclude", Kind::Patterns, "Paths to leave alone").adding_up();

/// The repository at `checkout`, unless a merge, rebase or the like is in progress there.
fn at_rest(checkout: &Path) -> Option<git2::Repository> {
    git::open(checkout).filter(|repository| repository.state() == git2::RepositoryState::Clean)
}

fn real_paths(files: &[PathBuf]) -> Vec<PathBuf> {
    files.iter().map(|file| paths::real(file)).collect()
}

/// What is uncommitted among `files`, which are real paths. Ignored files never are.
fn changes_among(checkout: &Path, files: &[PathBuf]) -> Result<Vec<Change>> {
    // Windows allows a command line of 32,000 characters.
    const FILES_PER_CALL: usize = 100;
    let literal = |file: &PathBuf| Some(format!(":(literal){}", paths::within(file, checkout)?));
    let pathspecs: Vec<_> = files.iter().filter_map(literal).collect();
    let mut changes = Vec::new();
    for chunk in pathspecs.chunks(FILES_PER_CALL) {
        let mut arguments = vec!["--untracked-files=all", "--no-renames", "--"];
        arguments.extend(chunk.iter().map(String::as_str));
        changes.extend(git::status(checkout, &arguments)?.changes);
    }
    Ok(changes)
}

/// As [`changes_among`], less protected and excluded files.
fn eligible_changes(cx: &Context, checkout: &Path, files: &[PathBuf]) -> Result<Vec<Change>> {
    let (policy, excluded) = (Policy::of(cx.project, cx.config)?, cx.options.patterns(&EXCLUDE)?);
    let mut changes = changes_among(checkout, files)?;
    changes.retain(|change| {
        let path = checkout.join(&change.path);
        !change.is_conflicted()
            && policy.guards(&path).is_none()
            && !excluded.matches(&cx.project.subject(&path))
    });
    Ok(changes)
}

fn left_alone(cx: &Context, changes: &[Change]) -> Verdict {
    if changes.is_empty() {
        return Verdict::pass();
    }
    let names = text::some_of(changes.iter().map(|change| &change.path), 5);
    cx.tell_once(format!(
        "left {names} alone, since not all changes there are known to be Claude's"
    ))
}
