//! Stages or commits what the agent changed, and nothing of the person's.

mod commit;
mod stage;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Result;
pub use commit::HOOK as COMMIT;
pub use stage::HOOK as STAGE;

use super::Context;
use crate::model::Outcome;
use crate::policy::{Kind, Opt, PathRules, Protection};
use crate::store::{Authors, Step, Store, Uncommitted};
use crate::{git, project, state, text};

const EXCLUDE: Opt = Opt::new("exclude", Kind::Patterns, "Paths to leave alone").adding_up();

/// The repository at `checkout`, unless a merge, rebase or the like is in progress there.
fn open_if_idle(checkout: &Path) -> Option<git2::Repository> {
    // A squash merge leaves nothing but its message to show for it.
    let is_squashing =
        |repository: &git2::Repository| repository.path().join("SQUASH_MSG").exists();
    git::open(checkout).filter(|it| it.state() == git2::RepositoryState::Clean && !is_squashing(it))
}

/// git would give up at once if another of our calls held the index.
fn lock_index(cx: &Context) -> Option<File> {
    state::lock(("index", &cx.project.root)).ok()
}

/// Knows this conversation's steps, also one that could not be recorded.
fn authors<'a>(cx: &Context, store: &'a Store) -> Authors<'a> {
    let mut steps = store.steps_of(&cx.event.session_id);
    steps.extend(cx.steps.iter().filter(|step| step.id == 0).cloned());
    store.authors_among(steps)
}

/// Those of `files` that are the project's and that nothing keeps from git, by their checkout.
fn eligible<'a>(
    cx: &Context,
    authors: &Authors,
    files: impl Iterator<Item = &'a Path>,
) -> Result<BTreeMap<PathBuf, BTreeSet<&'a Path>>> {
    let (rules, excluded) = (PathRules::of(cx.project, cx.policy)?, cx.options.patterns(&EXCLUDE)?);
    let of_commands =
        || authors.steps().iter().filter(|it| it.command.is_some()).flat_map(Step::files);
    let (mut by_checkout, mut checkouts) = (BTreeMap::<_, BTreeSet<_>>::new(), BTreeMap::new());
    for file in files.collect::<BTreeSet<_>>() {
        let is_open = match rules.guards(file) {
            None => true,
            // A package manager writes it together with the manifest.
            Some(Protection::Lockfile { .. }) => of_commands().any(|change| *change.path == *file),
            Some(_) => false,
        };
        let Some(folder) = file.parent() else { continue };
        let find = || cx.project.checkout_of(folder).filter(|it| project::is_checkout(it));
        if let Some(checkout) = checkouts.entry(folder).or_insert_with(find)
            && is_open
            && (excluded.is_empty() || !excluded.matches(&cx.project.subject(file)))
        {
            by_checkout.entry(checkout.clone()).or_default().insert(file);
        }
    }
    Ok(by_checkout)
}

fn names_of<'a>(files: impl IntoIterator<Item = &'a Uncommitted>) -> Vec<String> {
    files.into_iter().map(|file| file.name.clone()).collect()
}

fn left_alone(cx: &Context, files: &[Uncommitted]) -> Outcome {
    if files.is_empty() {
        return Outcome::pass();
    }
    let names = text::some_of(names_of(files), 5);
    cx.tell_once(format!(
        "left {names} alone, since not all changes there are known to be {}'s",
        cx.agent_name()
    ))
}
