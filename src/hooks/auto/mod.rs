//! Stages or commits what Claude changed, and nothing of the person's.

mod commit;
mod ledger;
mod stage;

use std::path::Path;

pub use commit::HOOK as COMMIT;
pub use stage::HOOK as STAGE;

use super::Context;
use crate::client::Verdict;
use crate::config::{Kind, Opt};
use crate::git::{self, Change};
use crate::text;

const EXCLUDE: Opt = Opt::new("exclude", Kind::Patterns, "Paths to leave alone").adding_up();

/// The repository at `checkout`, unless a merge, rebase or the like is in progress there.
fn at_rest(checkout: &Path) -> Option<git2::Repository> {
    git::open(checkout).filter(|repository| repository.state() == git2::RepositoryState::Clean)
}

fn paths_of<'a>(changes: impl IntoIterator<Item = &'a Change>) -> Vec<String> {
    changes.into_iter().map(|change| change.path.clone()).collect()
}

fn left_alone(cx: &Context, changes: &[Change]) -> Verdict {
    if changes.is_empty() {
        return Verdict::pass();
    }
    let names = text::some_of(paths_of(changes), 5);
    cx.tell_once(format!(
        "left {names} alone, since not all changes there are known to be Claude's"
    ))
}
