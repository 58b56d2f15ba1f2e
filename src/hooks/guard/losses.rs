//! The uncommitted work that a command would lose. git is asked once per checkout at most.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use super::places::{Target, is_within};
use crate::git::{self, Change};
use crate::text::{self, among};
use crate::{paths, project};

/// Names that tools fill and refill, wherever they are.
pub(super) const CACHES: &str = "node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .turbo .next .nuxt \
    .svelte-kit .parcel-cache .gradle .ipynb_checkpoints .DS_Store Thumbs.db *.pyc *.pyo *.egg-info *.tsbuildinfo \
    *.orig *.rej";
/// Names that hold build output when git does not track them.
pub(super) const OUTPUTS: &str =
    "dist build out target obj coverage htmlcov .cache .venv venv tmp temp";

#[derive(Default)]
pub(super) struct Losses {
    changes: BTreeMap<PathBuf, Result<Vec<Change>, String>>,
}

impl Losses {
    /// The changed and untracked files that deleting `target` would lose.
    pub fn under(&mut self, target: &Target) -> Result<Vec<String>> {
        let Some(checkout) = project::nearest_checkout(&target.base)
            .filter(|_| target.base.exists() && !target.base.is_symlink())
        else {
            return Ok(Vec::new());
        };
        let relative = paths::within(&target.path(), checkout).unwrap_or_default();
        if is_ignored(&target.base) {
            return Ok(Vec::new());
        }
        let is_lost = |change: &&Change| {
            let path = checkout.join(&change.path);
            if !change.is_untracked() {
                return target.holds(&path) && path.exists();
            }
            // git names only the top of an untracked tree.
            (target.holds(&path) || is_within(&target.base, &path))
                && !is_generated(&change.path)
                && !is_generated(&relative)
        };
        Ok(self.of(checkout)?.iter().filter(is_lost).map(|change| change.path.clone()).collect())
    }

    /// The changes in the checkout around `folder`, for a message. Empty if they cannot be told.
    pub fn matching(
        &mut self,
        folder: Option<&Path>,
        wanted: impl Fn(&Change, &Path) -> bool,
    ) -> Vec<String> {
        let folder = folder.map(paths::real);
        let Some(checkout) = folder.as_deref().and_then(project::nearest_checkout) else {
            return Vec::new();
        };
        let changes = self.of(checkout).unwrap_or_default().iter();
        changes
            .filter(|change| wanted(change, &checkout.join(&change.path)))
            .map(|change| change.path.clone())
            .collect()
    }

    fn of(&mut self, checkout: &Path) -> Result<&[Change]> {
        let read = || {
            git::status(checkout, &["--untracked-files=normal"])
                .map(|status| status.changes)
                .map_err(|error| format!("{error:#}"))
        };
        self.changes
            .entry(checkout.to_owned())
            .or_insert_with(read)
            .as_deref()
            .map_err(|cause| anyhow!("{cause}"))
    }
}

pub(super) fn describe(files: &[String]) -> String {
    match files {
        [] => "any uncommitted changes".to_owned(),
        _ => format!("uncommitted changes in {}", text::some_of(files, 5)),
    }
}

pub(super) fn is_ignored(path: &Path) -> bool {
    let repository =
        project::nearest_checkout(path).filter(|checkout| *checkout != path).and_then(git::open);
    repository.is_some_and(|repository| git::is_ignored(&repository, path))
}

fn is_generated(path: &str) -> bool {
    path.split('/')
        .any(|name| among(CACHES, name) || among(OUTPUTS, name) || name.ends_with(".egg-info"))
}
