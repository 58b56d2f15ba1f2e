//! The state of a [`StepScope`] at one moment. Only what git cannot give back is saved.

mod finding;
mod inventory;
mod pace;
mod saving;
mod scan;
mod untracked;
mod unwatched;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Metadata};
use std::path::Path;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use self::inventory::Inventory;
pub(super) use self::pace::{Pace, ScanDepth};
use self::untracked::UntrackedCache;
use self::unwatched::Unwatched;
use super::path::StoredPath;
use super::repository::{CheckoutStatus, Refs};
use super::step::{micros, now};
use super::{StepScope, Store, Unsaved, Version};
use crate::{files, project};

const MAX_IGNORED_ENTRIES: usize = 1000;
const TIME_TO_SAVE: Duration = Duration::from_secs(20);

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Snapshot {
    pub began: u64,
    pub ended: u64,
    pub files: BTreeMap<StoredPath, Seen>,
    /// Paths of which nothing is known, beyond what `files` says.
    pub unseen: BTreeSet<StoredPath>,
    /// What git ignores, folders by their top.
    pub ignored: BTreeSet<StoredPath>,
    /// How much there is at each unseen path that someone may have made by hand: a file's bytes, or
    /// a folder's entries.
    #[serde(default)]
    pub amounts: BTreeMap<StoredPath, u64>,
    /// What is at those paths. Before a script they are current, and otherwise only handed on.
    #[serde(default)]
    pub inventories: BTreeMap<StoredPath, Inventory>,
    pub checkouts: BTreeMap<StoredPath, Checkout>,
    pub pace: Pace,
    /// What the person should know of its gaps.
    #[serde(skip)]
    pub warnings: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Seen(pub Version, pub Stamp);

/// What tells that a file has not changed.
#[derive(Clone, Copy, Default, PartialEq, Hash, Serialize, Deserialize)]
pub(super) struct Stamp {
    pub size: u64,
    modified: u64,
    /// Of any kind, and no program can set it.
    pub changed: u64,
    inode: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Checkout {
    pub status: CheckoutStatus,
    pub refs: Refs,
    #[serde(default)]
    unwatched: Unwatched,
    cache: Option<UntrackedCache>,
}

impl Stamp {
    fn of(file: &Metadata) -> Self {
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(file);
        #[cfg(not(unix))]
        let inode = 0;
        let (modified, changed) =
            (file.modified().map_or(0, micros), micros(files::last_change(file)));
        Self { size: file.len(), modified, changed, inode }
    }

    fn at(path: &Path) -> Option<Self> {
        path.symlink_metadata().ok().map(|found| Self::of(&found))
    }

    fn behind_links(path: &Path) -> Option<Self> {
        path.metadata().ok().map(|found| Self::of(&found))
    }

    /// Whether a change after `time` would show. Some file systems count in seconds, or in twos.
    fn is_settled_at(self, time: u64) -> bool {
        let tick = if self.changed.is_multiple_of(1_000_000) { 2_000_000 } else { 20_000 };
        self.changed + tick < time
    }
}

pub(super) fn mode_of(file: &Metadata) -> u32 {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::mode(file) & 0o7777;
    #[cfg(not(unix))]
    if file.permissions().readonly() { 0o444 } else { 0o644 }
}

/// Which of the two snapshots of a step is taken.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Before,
    After,
}

impl Store<'_> {
    /// Files that have not changed since the `earlier` snapshot are not read again. After a step,
    /// that is the one from before it. Also returns how the next step should scan.
    pub(super) fn snapshot(
        &self,
        scope: &StepScope,
        earlier: &Snapshot,
        side: Side,
    ) -> (Snapshot, Pace) {
        let mut taking = Taking::new(self, scope, earlier);
        for checkout in scope.checkouts.iter().filter(|it| project::is_checkout(it)) {
            if let Err(error) = taking.scan(checkout, side) {
                let warning = format!("only the files that commands name are saved: {error:#}");
                taking.snapshot.warnings.push(warning);
            }
        }
        taking.find_named(side);
        if side == Side::After {
            earlier.files.keys().for_each(|path| taking.find(path));
        }
        taking.take_own_names();
        let room = taking.save(self.limits.room_for_a_snapshot(), Instant::now() + TIME_TO_SAVE);
        if side == Side::Before && scope.needs_inventories() {
            taking.take_inventories(room);
        }
        taking.snapshot.warnings.dedup();
        taking.snapshot.ended = now();
        (taking.snapshot, taking.next_pace)
    }

    /// Why a file of this `size` is not saved, if it is not.
    pub(super) fn refusal(&self, path: &Path, size: u64) -> Option<Unsaved> {
        let exclude = &self.limits.exclude;
        if !exclude.is_empty() && exclude.matches(&self.project.subject(path)) {
            return Some(Unsaved::Excluded);
        }
        (size > self.limits.max_file_size).then_some(Unsaved::TooLarge)
    }
}

struct Taking<'a> {
    store: &'a Store<'a>,
    scope: &'a StepScope,
    earlier: &'a Snapshot,
    snapshot: Snapshot,
    /// `None` where there is nothing.
    found: BTreeMap<StoredPath, Option<Metadata>>,
    next_pace: Pace,
}

impl<'a> Taking<'a> {
    fn new(store: &'a Store<'a>, scope: &'a StepScope, earlier: &'a Snapshot) -> Self {
        let (pace, inventories) = (earlier.pace, earlier.inventories.clone());
        let snapshot = Snapshot { began: now(), pace, inventories, ..Snapshot::default() };
        Self { store, scope, earlier, snapshot, found: BTreeMap::new(), next_pace: pace }
    }
}

/// See [`Snapshot::amounts`].
pub(super) fn amount(path: &Path) -> u64 {
    match fs::read_dir(path) {
        Ok(entries) => entries.take(MAX_IGNORED_ENTRIES).count() as u64,
        Err(_) => path.metadata().map_or(0, |file| file.len()),
    }
}
