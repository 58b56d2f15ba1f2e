//! Finds the paths that a snapshot has to hold: by `git status`, and by what the step names.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;

use super::unwatched::{self, Unwatched};
use super::{Checkout, MAX_IGNORED_ENTRIES, ScanDepth, Side, Snapshot, Taking, amount};
use crate::git;
use crate::process::TimedOut;
use crate::store::repository::{CheckoutStatus, Refs};
use crate::store::scope::{Intent, in_other_case};
use crate::store::step::StoredPath;
use crate::store::{Coverage, Version, kinds};

const SMALL_FILE: u64 = 1 << 20;
/// An ignored folder that no command names is saved if it has at most so many entries.
const SMALL_FOLDER: usize = 200;
const MAX_NAMED_ENTRIES: usize = 20_000;
/// Named files that git has are saved too, for their exact mode and line endings.
const MAX_CLEAN_FILES: usize = 100;

/// What git keeps of a merge, rebase or the like that is in progress.
const OPERATION_FILES: &[&str] = &[
    "MERGE_HEAD", "MERGE_MODE", "MERGE_MSG", "SQUASH_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD",
    "REBASE_HEAD", "rebase-apply", "rebase-merge", "sequencer",
];

impl Taking<'_> {
    pub(super) fn scan(&mut self, checkout: &Path, side: Side) -> Result<()> {
        const SLOW: &str = "`git status` takes seconds here, so for an hour checkpoints leave out";
        const ADVICE: &str = "`git config core.fsmonitor true` may help";
        let saves_everything = self.scope.coverage == Coverage::Everything;
        let options: &[&str] = match self.snapshot.pace.depth() {
            ScanDepth::Full if saves_everything => &["--untracked-files=all", "--ignored=matching"],
            ScanDepth::Full => &["--untracked-files=all"],
            ScanDepth::TrackedFiles => {
                let warning = format!("{SLOW} untracked files that no command names. {ADVICE}");
                self.snapshot.warnings.push(warning);
                &["--untracked-files=no"]
            }
            ScanDepth::NoScan => {
                self.snapshot
                    .warnings
                    .push(format!("{SLOW} files that no command names. {ADVICE}"));
                return Ok(());
            }
        };
        let started = Instant::now();
        let skipped = self.untracked_dependencies(checkout);
        let names = skipped.iter().filter_map(|folder| crate::paths::within(folder, checkout));
        let pathspecs: Vec<_> = names.map(|name| format!(":(exclude,literal){name}")).collect();
        let known = self.earlier.checkouts.get(checkout).map(|it| &it.unwatched);
        let (status, git, refs, unwatched) = std::thread::scope(|threads| {
            let status = threads.spawn(|| CheckoutStatus::of(checkout, options, &pathspecs));
            let git = saves_everything.then(|| git::open(checkout)).flatten();
            let refs = git.as_ref().map(Refs::of).unwrap_or_default();
            // After a step, all that was saved before it is looked at anyway.
            let unwatched = match &git {
                Some(git) if side == Side::Before => Unwatched::of(checkout, git, known),
                _ => known.cloned().unwrap_or_default(),
            };
            let status = status.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            (status, git, refs, unwatched)
        });
        let mut pace = self.snapshot.pace.after_scan(started.elapsed());
        if status.as_ref().is_err_and(|error| error.is::<TimedOut>()) {
            pace.slow_scans = pace.slow_scans.next_multiple_of(2);
        }
        if self.snapshot.checkouts.is_empty() || pace.slow_scans > self.next_pace.slow_scans {
            self.next_pace = pace;
        }
        let status = status?;
        self.snapshot.unseen.extend(skipped.into_iter().map(StoredPath));
        status.dirty.keys().for_each(|path| self.find(path));
        status.untracked.iter().for_each(|path| self.find_untracked(checkout, path));
        self.find_ignored(checkout, &status.ignored);
        if side == Side::Before {
            self.find_unwatched(&unwatched.files);
        }
        if let Some(git) = git {
            self.save_staged(&git, &status)?;
            let folder = crate::paths::real(git.path());
            for path in OPERATION_FILES.iter().map(|name| folder.join(name)) {
                self.walk(&path, &mut { MAX_NAMED_ENTRIES }, Intent::Write);
            }
        }
        self.snapshot.checkouts.insert(checkout.into(), Checkout { status, refs, unwatched });
        Ok(())
    }

    /// Dependency folders that git would walk through, since nobody has told it to ignore them.
    fn untracked_dependencies(&self, checkout: &Path) -> Vec<PathBuf> {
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
        folders.into_iter().take(MAX_FOLDERS).collect()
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

    pub(super) fn find_named(&mut self, side: Side) {
        let mut room = MAX_NAMED_ENTRIES;
        let mut clean_files = if side == Side::Before { MAX_CLEAN_FILES } else { 0 };
        for (path, intent) in &self.scope.named {
            let is_scanned = self.is_scanned(path);
            let found = fs::symlink_metadata(&**path).ok();
            match found {
                Some(found) if *intent == Intent::Exact => {
                    if found.is_dir() && !is_scanned {
                        self.snapshot.unseen.insert(path.clone());
                    }
                    self.found.insert(path.clone(), Some(found));
                }
                None => {
                    let missing = path.ancestors().take_while(|it| it.symlink_metadata().is_err());
                    self.found.extend(missing.map(|it| (it.into(), None)));
                }
                Some(folder) if folder.is_dir() => {
                    let is_new =
                        self.earlier.files.get(path).is_some_and(|it| it.0 == Version::Absent);
                    if !is_scanned || *intent >= Intent::Clean || (side == Side::After && is_new) {
                        self.walk(path, &mut room, *intent);
                    }
                }
                Some(file) if is_scanned && (clean_files == 0 || file.len() > SMALL_FILE) => {}
                Some(file) => {
                    clean_files = clean_files.saturating_sub(usize::from(is_scanned));
                    self.found.insert(path.clone(), Some(file));
                }
            }
        }
        let nested =
            self.snapshot.amounts.keys().filter(|it| {
                self.scope.cleans_repositories && !self.snapshot.ignored.contains(*it)
            });
        for repository in Vec::from_iter(nested.cloned()) {
            self.walk(&repository, &mut room, Intent::Delete);
        }
        if room == 0 {
            let warning = format!(
                "a command named more than {MAX_NAMED_ENTRIES} files, and the rest are not saved"
            );
            self.snapshot.warnings.push(warning);
        }
    }

    /// Whether `git status` would have listed a file at `path` that git could not give back.
    fn is_scanned(&self, path: &Path) -> bool {
        let Snapshot { checkouts, unseen, ignored, pace, .. } = &self.snapshot;
        for above in path.ancestors() {
            if checkouts.contains_key(above) {
                return pace.depth() == ScanDepth::Full;
            }
            if unseen.contains(above) || ignored.contains(above) || above.ends_with(".git") {
                return false;
            }
        }
        false
    }

    /// Where case does not matter, a file answers to several names. It counts under its own alone.
    pub(super) fn take_own_names(&mut self) {
        let misnamed = self.found.iter_mut().filter(|(_, found)| found.is_some());
        let own = misnamed.filter_map(|(path, found)| Some((in_other_case(path)?, found.take())));
        let own: Vec<_> = own.map(|(path, found)| (path.into(), found)).collect();
        self.found.extend(own);
    }

    pub(super) fn find(&mut self, path: &Path) {
        self.found.entry(path.into()).or_insert_with(|| fs::symlink_metadata(path).ok());
    }

    /// Returns whether it is a folder.
    fn find_folder(&mut self, path: &Path) -> bool {
        self.find(path);
        self.found[path].as_ref().is_some_and(Metadata::is_dir)
    }

    /// Finds `top` and what is below it, in at most `room` entries. Links are not followed.
    fn walk(&mut self, top: &Path, room: &mut usize, intent: Intent) {
        if !self.find_folder(top) {
            return;
        }
        let mut folders = std::collections::VecDeque::from([(top.to_owned(), false)]);
        while let Some((folder, mut is_in_no_scan)) = folders.pop_front() {
            // A checkout that is deleted whole takes its git data with it.
            is_in_no_scan |=
                intent == Intent::Delete && self.snapshot.checkouts.contains_key(&*folder);
            let is_scanned = !is_in_no_scan && self.is_scanned(&folder);
            let is_wanted = *room > 0 && (is_scanned || !kinds::is_dependency_folder(&folder));
            let entries = is_wanted.then(|| fs::read_dir(&folder).ok()).flatten();
            let entries: Option<Vec<_>> = entries.map(|it| it.flatten().take(*room).collect());
            *room -= entries.as_ref().map_or(0, Vec::len);
            if entries.is_none() || *room == 0 {
                if !is_scanned {
                    self.snapshot.unseen.insert(folder.clone().into());
                }
            } else {
                self.snapshot.unseen.remove(&*folder);
            }
            for entry in entries.into_iter().flatten() {
                let path = entry.path();
                if is_scanned && entry.file_name() == ".git" {
                    continue;
                }
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    self.find(&path);
                    folders.push_back((path, !is_scanned));
                } else if !is_scanned || self.snapshot.ignored.contains(&*path) {
                    self.find(&path);
                }
            }
        }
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
