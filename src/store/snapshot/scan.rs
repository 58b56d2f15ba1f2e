//! Finds what git could not give back in a checkout.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::path::Path;
use std::time::Instant;

use anyhow::Result;

use super::finding::{MAX_NAMED_ENTRIES, SMALL_FILE};
use super::untracked::UntrackedCache;
use super::unwatched::{self, Unwatched};
use super::{Checkout, MAX_IGNORED_ENTRIES, ScanDepth, Side, Taking, amount};
use crate::process::TimedOut;
use crate::store::repository::{CheckoutStatus, Refs};
use crate::store::scope::Intent;
use crate::store::step::now;
use crate::store::{Coverage, StoredPath, kinds};
use crate::{git, paths};

/// An ignored folder that no command names is saved if it has at most so many entries.
const SMALL_FOLDER: usize = 200;

/// What git keeps of a merge, rebase or the like that is in progress.
const OPERATION_FILES: &[&str] = &[
    "MERGE_HEAD", "MERGE_MODE", "MERGE_MSG", "SQUASH_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD",
    "REBASE_HEAD", "rebase-apply", "rebase-merge", "sequencer",
];

impl Taking<'_> {
    pub(super) fn scan(&mut self, checkout: &Path, side: Side) -> Result<()> {
        let depth = self.snapshot.pace.depth();
        self.snapshot.warnings.extend(depth.warning());
        if depth == ScanDepth::NoScan {
            return Ok(());
        }
        let (started, skipped) = (Instant::now(), self.untracked_dependencies(checkout));
        let answer = self.ask_git(checkout, side, &skipped);
        let mut pace = self.snapshot.pace.after_scan(started.elapsed());
        if answer.as_ref().is_err_and(|error| error.is::<TimedOut>()) {
            pace = pace.one_depth_less();
        }
        if self.snapshot.checkouts.is_empty() || pace.slow_scans > self.next_pace.slow_scans {
            self.next_pace = pace;
        }
        let (state, git) = answer?;
        self.snapshot.unseen.extend(skipped);
        state.status.dirty.keys().for_each(|path| self.find(path));
        state.status.untracked.iter().for_each(|path| self.find_untracked(checkout, path));
        self.find_ignored(checkout, &state.status.ignored);
        if side == Side::Before {
            self.find_unwatched(&state.unwatched.files);
        }
        if let Some(git) = git {
            self.save_staged(&git, &state.status)?;
            let (folder, mut room) = (paths::real(git.path()), MAX_NAMED_ENTRIES);
            for name in OPERATION_FILES {
                self.walk(&folder.join(name), &mut room, Intent::Write);
            }
        }
        self.snapshot.checkouts.insert(checkout.into(), state);
        Ok(())
    }

    /// Runs `git status`. If everything is to be saved, opens and reads the repository meanwhile.
    fn ask_git(
        &self,
        checkout: &Path,
        side: Side,
        skipped: &[StoredPath],
    ) -> Result<(Checkout, Option<git2::Repository>)> {
        let (began, earlier) = (now(), self.earlier.checkouts.get(checkout));
        let saves_everything = self.scope.coverage == Coverage::Everything;
        let is_full = self.snapshot.pace.depth() == ScanDepth::Full;
        let earlier_cache = earlier.and_then(|it| it.cache.as_ref()).filter(|_| is_full);
        let mut cache = earlier_cache.and_then(|cache| cache.if_current(skipped));
        let options: &[&str] = if !is_full || cache.is_some() {
            &["--untracked-files=no"]
        } else if saves_everything {
            &["--untracked-files=all", "--ignored=matching"]
        } else {
            &["--untracked-files=all"]
        };
        let names = skipped.iter().filter_map(|folder| paths::within(folder, checkout));
        let pathspecs: Vec<_> = names.map(|name| format!(":(exclude,literal){name}")).collect();
        std::thread::scope(|threads| {
            let status = threads.spawn(|| CheckoutStatus::of(checkout, options, &pathspecs));
            let git = saves_everything.then(|| git::open(checkout)).flatten();
            let refs = git.as_ref().map(Refs::of).unwrap_or_default();
            let known = earlier.map(|it| &it.unwatched);
            // After a step, all that was saved before it is looked at anyway.
            let unwatched = match &git {
                Some(git) if side == Side::Before => Unwatched::of(checkout, git, known),
                _ => known.cloned().unwrap_or_default(),
            };
            let mut status = status.join().unwrap_or_else(|it| std::panic::resume_unwind(it))?;
            if let Some(cache) = &cache {
                (status.untracked, status.ignored) =
                    (cache.untracked.clone(), cache.ignored.clone());
            } else if let Some(git) = git.as_ref().filter(|_| is_full) {
                cache = UntrackedCache::of(checkout, git, &status, skipped, began, earlier_cache);
            }
            Ok((Checkout { status, refs, unwatched, cache }, git))
        })
    }

    /// Dependency folders that git would walk through, since nobody has told it to ignore them.
    fn untracked_dependencies(&self, checkout: &Path) -> Vec<StoredPath> {
        const MAX_FOLDERS: usize = 50;
        let met = self.earlier.unseen.iter().filter(|it| kinds::has_dependency_name(it));
        let usual = ["node_modules", ".venv"].map(|name| checkout.join(name));
        let mut folders: BTreeSet<_> = met.map(|it| it.0.clone()).chain(usual).collect();
        folders.retain(|it| {
            !self.earlier.ignored.contains(&**it)
                && it.starts_with(checkout)
                && it.is_dir()
                && kinds::is_dependency_folder(it)
        });
        let Some(git) = folders.first().and_then(|_| git::open(checkout)) else {
            return Vec::new();
        };
        let tree = git.head().and_then(|head| head.peel_to_tree()).ok();
        let is_committed = |folder: &Path| {
            let name = folder.strip_prefix(checkout).unwrap_or(folder);
            tree.as_ref().is_some_and(|tree| tree.get_path(name).is_ok())
        };
        folders.retain(|folder| !is_committed(folder) && !git::is_ignored(&git, folder));
        folders.into_iter().take(MAX_FOLDERS).map(StoredPath).collect()
    }

    fn find_untracked(&mut self, checkout: &Path, path: &Path) {
        let above = path.ancestors().skip(1).take_while(|above| *above != checkout);
        let dependencies = above.filter(|above| kinds::has_dependency_name(above));
        let dependencies = dependencies
            .filter(|it| self.snapshot.unseen.contains(*it) || kinds::is_dependency_folder(it))
            .last();
        // The only folders that git lists are other repositories.
        if dependencies.is_some() || self.find_folder(path) {
            self.found.remove(path);
            self.snapshot.unseen.insert(dependencies.unwrap_or(path).into());
            self.snapshot
                .amounts
                .extend(dependencies.is_none().then(|| (path.into(), amount(path))));
        }
    }

    fn find_unwatched(&mut self, files: &[StoredPath]) {
        for path in files {
            // Where it cannot be saved, the committed version is better than none.
            let file = fs::symlink_metadata(&**path).ok();
            if self.store.refusal(path, file.as_ref().map_or(0, Metadata::len)).is_none() {
                self.found.insert(path.clone(), file);
            }
        }
        if files.len() == unwatched::MAX_FILES {
            self.snapshot.warnings.push(format!(
                "of the files that are filtered, assume-unchanged or skip-worktree, only {} are saved",
                files.len()
            ));
        }
    }

    /// Small ignored files and folders, such as `.env` and `.vscode`, are often made by hand.
    fn find_ignored(&mut self, checkout: &Path, ignored: &[StoredPath]) {
        let mut room = MAX_IGNORED_ENTRIES;
        let mut nearest_first: Vec<_> = ignored.iter().collect();
        nearest_first.sort_by_cached_key(|path| path.iter().count());
        for path in nearest_first {
            self.snapshot.ignored.insert(path.clone());
            // Of a cache that ignores itself, as `.pytest_cache` does, git lists the contents.
            let is_cache =
                |folder: &Path| folder != checkout && kinds::is_dependency_folder(folder);
            let is_wanted = room > 0
                && !kinds::is_output(path)
                && !kinds::has_dependency_name(path)
                && !path.parent().is_some_and(is_cache);
            match is_wanted.then(|| small_tree(path, &mut room)).flatten() {
                Some(tree) => self.found.extend(tree),
                None => {
                    self.snapshot.unseen.insert(path.clone());
                    self.snapshot.amounts.extend(is_wanted.then(|| (path.clone(), amount(path))));
                }
            }
        }
    }

    /// What is staged and in no file or commit is one `git reset` and one `git gc` from gone.
    fn save_staged(&self, git: &git2::Repository, status: &CheckoutStatus) -> Result<()> {
        let saved = status.dirty.iter().filter(|(path, _)| self.store.refusal(path, 0).is_none());
        let staged = saved.filter_map(|(_, dirty)| {
            dirty.index.first().filter(|it| it.stage == 0 && Some(**it) != dirty.committed)
        });
        let max_size = self.store.limits.max_file_size;
        staged
            .take(MAX_NAMED_ENTRIES)
            .try_for_each(|it| self.store.copy_blob(git, it.blob, max_size))
    }
}

/// `top` and all that is below it, unless that is much or large.
fn small_tree(top: &Path, room: &mut usize) -> Option<Vec<(StoredPath, Option<Metadata>)>> {
    let (mut tree, mut pending, mut size) = (Vec::new(), vec![top.to_owned()], 0);
    while let Some(path) = pending.pop() {
        *room = room.saturating_sub(1);
        let found = fs::symlink_metadata(&path).ok()?;
        if found.is_dir() {
            let entries = fs::read_dir(&path).ok()?.flatten().take(SMALL_FOLDER);
            pending.extend(entries.map(|entry| entry.path()));
        } else {
            size += found.len();
        }
        let is_foreign = path.ends_with(".git") || kinds::has_dependency_name(&path);
        if is_foreign || size > SMALL_FILE || tree.len() + pending.len() >= SMALL_FOLDER {
            return None;
        }
        tree.push((path.into(), Some(found)));
    }
    Some(tree)
}
