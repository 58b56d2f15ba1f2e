//! Spares `git status` its search for untracked and ignored files, which is about half of its time.
//!
//! Those lists stand for as long as no folder has gained or lost an entry, and the index and the
//! ignore rules are as they were. git's own cache of this kind is off when it lists ignored files,
//! and would have to be written into the repository.

use std::collections::{HashMap, HashSet};
use std::fs::{self, DirEntry};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use git2::Repository;
use serde::{Deserialize, Serialize};

use super::Stamp;
use crate::project;
use crate::store::path::StoredPath;
use crate::store::repository::CheckoutStatus;
use crate::store::step::now;

/// In microseconds. The rules may also come from settings in files that we do not know.
const MAX_AGE: u64 = 10 * 60 * 1_000_000;
/// Longer lists take more time to store than they save.
const MAX_LISTED: usize = 5000;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct UntrackedCache {
    pub untracked: Vec<StoredPath>,
    pub ignored: Vec<StoredPath>,
    /// The folders that git was told to leave out.
    skipped: Vec<StoredPath>,
    /// When git began to make the lists.
    time: u64,
    /// Every folder that git entered, and every file that it took rules from.
    watched: Vec<Watched>,
}

/// A path, and the hashes of its stamp and of a folder's entries. `None` matches nothing.
#[derive(Clone, Serialize, Deserialize)]
struct Watched(StoredPath, Option<u64>, Option<u64>);

impl UntrackedCache {
    /// The cache, unless git would now list something else.
    pub fn if_current(&self, skipped: &[StoredPath]) -> Option<Self> {
        let time = now();
        if self.skipped != skipped || !(self.time..self.time + MAX_AGE).contains(&time) {
            return None;
        }
        let check = |watched @ Watched(path, known, names): &Watched| {
            let stamp = Stamp::behind_links(path);
            if *known == Some(hash(stamp)) {
                return Some(watched.clone());
            }
            // An editor that saves a file by renaming changes the folder, and none of its names.
            let is_same = (*names)? == hash_of_names(&entries(path));
            is_same.then(|| Watched(path.clone(), settled(stamp, time), *names))
        };
        let watched = self.watched.iter().map(check).collect::<Option<_>>()?;
        let (untracked, ignored) = (self.untracked.clone(), self.ignored.clone());
        Some(Self { untracked, ignored, skipped: skipped.to_vec(), time: self.time, watched })
    }

    /// For a `status` that git began at `time`. Only folders that changed since `earlier` are read.
    pub fn of(
        checkout: &Path,
        git: &Repository,
        status: &CheckoutStatus,
        skipped: &[StoredPath],
        time: u64,
        earlier: Option<&Self>,
    ) -> Option<Self> {
        // FAT and some network drives do not note a folder's changes. They count in whole seconds
        // or tenths, and on Windows nothing tells them apart.
        let keeps_times = cfg!(unix) && !Stamp::at(checkout)?.changed.is_multiple_of(10_000);
        if !keeps_times || status.untracked.len() + status.ignored.len() > MAX_LISTED {
            return None;
        }
        let git_folder = StoredPath(checkout.join(".git"));
        let left_out = status.ignored.iter().chain(skipped).chain([&git_folder]);
        let left_out: HashSet<&Path> = left_out.map(|path| &**path).collect();
        let known = earlier.iter().flat_map(|it| &it.watched).map(|it| (&*it.0, it));
        let known: HashMap<&Path, _> = known.collect();
        let formerly_left_out = earlier.iter().flat_map(|it| it.ignored.iter().chain(&it.skipped));
        let mut pending: Vec<_> = known.keys().map(|path| path.to_path_buf()).collect();
        pending.extend(formerly_left_out.map(|path| path.0.clone()).chain([checkout.to_owned()]));

        let (mut watched, mut rules, mut seen) = (Vec::new(), rule_files(git), HashSet::new());
        while let Some(path) = pending.pop() {
            let is_entered = path.starts_with(checkout)
                && !path.ancestors().any(|above| left_out.contains(above));
            let found = is_entered.then(|| path.symlink_metadata().ok()).flatten();
            let Some(folder) = found.filter(|it| it.is_dir() && seen.insert(path.clone())) else {
                continue;
            };
            let stamp = settled(Some(Stamp::of(&folder)), time);
            let ignore_file = path.join(".gitignore");
            if let Some(same) = known.get(&*path).filter(|it| stamp.is_some() && it.1 == stamp) {
                watched.push((*same).clone());
                rules.extend(known.contains_key(&*ignore_file).then_some(ignore_file));
                continue;
            }
            let entries = entries(&path);
            let has = |name| entries.iter().any(|entry| entry.file_name() == name);
            rules.extend(has(".gitignore").then_some(ignore_file));
            if !has(".git") || !is_other_repository(checkout, git, status, &path) {
                let folders =
                    entries.iter().filter(|it| it.file_type().is_ok_and(|it| it.is_dir()));
                pending.extend(folders.map(DirEntry::path));
            }
            // It may have changed after git read it, or just now.
            let stamp = stamp.filter(|it| *it == hash(Stamp::at(&path)));
            watched.push(Watched(path.into(), stamp, stamp.map(|_| hash_of_names(&entries))));
        }
        watched.extend(rules.into_iter().map(|file| {
            let stamp = settled(Stamp::behind_links(&file), time);
            Watched(file.into(), stamp, None)
        }));
        let (untracked, ignored) = (status.untracked.clone(), status.ignored.clone());
        Some(Self { untracked, ignored, skipped: skipped.to_vec(), time, watched })
    }
}

/// Whether git took `folder` for a submodule or an untracked repository, and did not enter it.
fn is_other_repository(
    checkout: &Path,
    git: &Repository,
    status: &CheckoutStatus,
    folder: &Path,
) -> bool {
    let is_submodule = || {
        let tree = git.head().ok()?.peel_to_tree().ok()?;
        let entry = tree.get_path(folder.strip_prefix(checkout).ok()?).ok()?;
        Some(entry.kind() == Some(git2::ObjectType::Commit) && project::is_checkout(folder))
    };
    status.untracked.iter().any(|path| **path == *folder) || is_submodule() == Some(true)
}

/// What decides whether a file is tracked or ignored, beside each folder's `.gitignore`.
fn rule_files(git: &Repository) -> Vec<PathBuf> {
    let home = std::env::home_dir().unwrap_or_default();
    let settings = std::env::var_os("XDG_CONFIG_HOME").map_or(home.join(".config"), PathBuf::from);
    let personal = git.config().and_then(|config| config.get_path("core.excludesFile"));
    vec![
        git.path().join("index"),
        git.commondir().join("config"),
        git.commondir().join("info/exclude"),
        home.join(".gitconfig"),
        settings.join("git/config"),
        personal.unwrap_or(settings.join("git/ignore")),
    ]
}

/// The hash of a stamp that is older than `time`, so that any change since then would show in it.
fn settled(stamp: Option<Stamp>, time: u64) -> Option<u64> {
    stamp.is_none_or(|it| it.is_settled_at(time)).then(|| hash(stamp))
}

fn entries(folder: &Path) -> Vec<DirEntry> {
    fs::read_dir(folder).into_iter().flatten().flatten().collect()
}

/// The order of the entries does not matter.
fn hash_of_names(entries: &[DirEntry]) -> u64 {
    let hashes = entries.iter().map(|entry| hash((entry.file_name(), entry.file_type().ok())));
    hashes.fold(0, u64::wrapping_add)
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
