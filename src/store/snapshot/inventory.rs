//! Large ignored files and folders, and other repositories, which no scan covers.
//!
//! Each has a snapshot of its own, which is read only when something in it has changed. Servers and
//! editors write there at any time, so of a step's changes only the destructive ones count.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::path::Path;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::{Seen, Snapshot, Stamp, Taking, amount};
use crate::store::path::StoredPath;
use crate::store::step::now;
use crate::store::{Id, Store, kinds};
use crate::{git, project, state};

/// Each costs a system call before and after every script.
const MAX_ENTRIES: usize = 10_000;
const MAX_BYTES: u64 = 250 << 20;
const MAX_BYTES_OF_ONE: u64 = 100 << 20;
/// The next checkpoint goes on with the rest.
const TIME_TO_SAVE: Duration = Duration::from_secs(3);

#[derive(Clone, Serialize, Deserialize)]
pub(in crate::store) struct Inventory {
    /// `None` if there are too many files.
    snapshot: Option<Id>,
    /// The snapshot is current for as long as the files have this digest. `None` if it has gaps.
    digest: Option<String>,
    bytes: u64,
}

#[derive(Default)]
struct Listing {
    entries: Vec<(StoredPath, Metadata)>,
    /// They are left out: their commits are elsewhere, and other agents are at work in them.
    worktrees: Vec<StoredPath>,
}

impl Listing {
    /// `top` and what is below it, unless that is more than `max` entries.
    fn of(top: &Path, max: usize) -> Option<Self> {
        let (mut listing, mut paths) = (Self::default(), Vec::new());
        let mut pending = vec![(top.to_owned(), top.symlink_metadata().ok()?.is_dir())];
        while let Some((path, is_folder)) = pending.pop() {
            if is_folder && project::main_checkout(&path).is_some() {
                listing.worktrees.push(path.into());
                continue;
            }
            if is_folder && !kinds::is_dependency_folder(&path) {
                let entries = fs::read_dir(&path).into_iter().flatten().flatten().take(max);
                pending.extend(
                    entries.map(|it| (it.path(), it.file_type().is_ok_and(|kind| kind.is_dir()))),
                );
            }
            paths.push(path);
            if paths.len() + pending.len() > max {
                return None;
            }
        }
        let found = paths.into_iter().map(|path| Some((path.symlink_metadata().ok()?, path)));
        listing.entries = found.flatten().map(|(found, path)| (path.into(), found)).collect();
        Some(listing)
    }

    fn digest(&self) -> String {
        let stamps = self.entries.iter().map(|(path, found)| (path.as_os_str(), Stamp::of(found)));
        state::digest(Vec::from_iter(stamps))
    }
}

impl Taking<'_> {
    /// Takes up at most `room` bytes. The smallest come first.
    pub(super) fn take_inventories(&mut self, room: u64) {
        let Snapshot { amounts, unseen, .. } = &self.snapshot;
        let mut tops: Vec<_> = amounts.keys().filter(|it| unseen.contains(*it)).cloned().collect();
        tops.retain(|top| self.store.refusal(top, 0).is_none());
        tops.sort_by_key(|top| amounts[top]);
        let (mut entries, mut bytes) = (MAX_ENTRIES, room.min(MAX_BYTES));
        let deadline = Instant::now() + TIME_TO_SAVE;
        self.snapshot.inventories.clear();
        for top in tops {
            let earlier = self.earlier.inventories.get(&top);
            // Counting them again would only tell the same.
            let digest = Some(state::digest(Stamp::at(&top)));
            let too_many = Inventory { snapshot: None, digest, bytes: 0 };
            let is_uncounted = earlier.is_none_or(|it| it.digest != too_many.digest);
            let listing = is_uncounted.then(|| Listing::of(&top, entries)).flatten();
            let inventory = listing.map_or(too_many, |listing| {
                entries -= listing.entries.len();
                for worktree in &listing.worktrees {
                    self.snapshot.amounts.insert(worktree.clone(), amount(worktree));
                    self.snapshot.unseen.insert(worktree.clone());
                }
                self.inventory(listing, earlier, bytes.min(MAX_BYTES_OF_ONE), deadline)
            });
            bytes = bytes.saturating_sub(inventory.bytes);
            self.snapshot.inventories.insert(top, inventory);
        }
    }

    fn inventory(
        &mut self,
        listing: Listing,
        earlier: Option<&Inventory>,
        room: u64,
        deadline: Instant,
    ) -> Inventory {
        let digest = Some(listing.digest());
        let is_kept = |id| self.store.object_path(id).exists();
        if let Some(same) =
            earlier.filter(|it| it.digest == digest && it.snapshot.is_some_and(is_kept))
        {
            return same.clone();
        }
        let earlier = earlier.and_then(|it| self.store.read_inventory(it)).unwrap_or_default();
        let mut taking = Taking::new(self.store, self.scope, &earlier);
        taking.snapshot.began = self.snapshot.began;
        taking.found.extend(listing.entries.into_iter().map(|(path, found)| (path, Some(found))));
        let bytes = room - taking.save(room, deadline);
        let mut saved = Snapshot { ended: now(), ..taking.snapshot };
        let is_whole = saved.warnings.is_empty()
            && Instant::now() < deadline
            && saved.files.values().all(|seen| seen.1.is_settled_at(saved.began));
        self.snapshot.warnings.append(&mut saved.warnings);
        let snapshot = serde_json::to_vec(&saved).ok().and_then(|it| self.store.put(&it).ok());
        Inventory { snapshot, digest: digest.filter(|_| is_whole), bytes }
    }
}

impl Store<'_> {
    fn read_inventory(&self, inventory: &Inventory) -> Option<Snapshot> {
        serde_json::from_slice(&self.get(inventory.snapshot?).ok()?).ok()
    }

    /// The objects that an inventory needs.
    pub(in crate::store) fn contents_of(&self, inventory: &Inventory) -> Vec<Id> {
        let files = self.read_inventory(inventory).unwrap_or_default().files.into_values();
        files.filter_map(|seen| seen.0.id()).chain(inventory.snapshot).collect()
    }

    /// Moves what has been destroyed since from the inventories into `before` itself.
    pub(in crate::store) fn add_destroyed(&self, before: &mut Snapshot) {
        let changed = before.inventories.iter().filter(|(top, inventory)| {
            inventory.snapshot.is_some()
                && Listing::of(top, MAX_ENTRIES)
                    .is_none_or(|it| Some(it.digest()) != inventory.digest)
        });
        for saved in Vec::from_iter(changed.filter_map(|(_, it)| self.read_inventory(it))) {
            for path in destroyed(&saved, before) {
                before.files.entry(path.clone()).or_insert_with(|| saved.files[path].clone());
            }
        }
    }
}

/// What has been deleted or cut to less than half, and the overwritten files of repositories.
/// Also notes in `before` which of the latter their repository ignores.
fn destroyed<'a>(saved: &'a Snapshot, before: &mut Snapshot) -> Vec<&'a StoredPath> {
    let changed = saved.files.iter().filter_map(|(path, Seen(version, stamp))| {
        let now = Stamp::at(path);
        let may_differ = now != Some(*stamp) || !stamp.is_settled_at(saved.began);
        let is_cut = now.is_none_or(|now| version.is_file() && now.size * 2 < stamp.size);
        (is_cut || (version.is_file() && may_differ)).then_some((path, is_cut))
    });
    let changed: Vec<_> = changed.collect();
    let git_folders = saved.files.keys().filter(|path| path.ends_with(".git"));
    let roots: BTreeSet<_> = git_folders.filter_map(|path| path.parent()).collect();
    let root_of = |path: &'a StoredPath| path.ancestors().find(|above| roots.contains(above));
    let cut = changed.iter().filter(|(path, is_cut)| *is_cut && root_of(path).is_none());
    let mut destroyed: Vec<_> = cut.map(|(path, _)| *path).collect();
    // Of a repository that the command worked in, the scan tells more.
    let is_scanned =
        |root: &Path| before.checkouts.contains_key(root) && project::is_checkout(root);
    for root in roots.iter().filter(|root| !is_scanned(root)) {
        let (git, objects) = (root.join(".git"), root.join(".git/objects"));
        let own = || changed.iter().filter(|(path, _)| root_of(path) == Some(*root));
        // Short of that, git's data changes with every look at the repository.
        let has_lost_history = own().any(|(path, is_cut)| *is_cut && path.starts_with(&objects));
        let repository = project::is_checkout(root).then(|| git::open(root)).flatten();
        for (path, _) in own().filter(|(path, _)| has_lost_history || !path.starts_with(&git)) {
            if repository.as_ref().is_some_and(|it| git::is_ignored(it, path)) {
                before.ignored.insert((*path).clone());
            }
            destroyed.push(*path);
        }
    }
    destroyed
}
