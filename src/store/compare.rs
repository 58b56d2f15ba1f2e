//! The differences between the snapshots before and after a step.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use anyhow::Result;

use super::path::StoredPath;
use super::repository::{self, Dirty, TreeChanges};
use super::snapshot::{Checkout, ScanDepth, Seen, Snapshot, amount, mode_of};
use super::step::{IndexEntry, micros};
use super::{Change, GitChange, Pair, Version};

pub(super) struct SnapshotComparison<'a> {
    before: &'a Snapshot,
    after: &'a Snapshot,
    /// For each path that is dirty on either side or differs between the two HEADs.
    committed: TreeChanges,
    pub git: Vec<GitChange>,
}

impl<'a> SnapshotComparison<'a> {
    pub fn new(before: &'a Snapshot, after: &'a Snapshot) -> Result<Self> {
        let mut comparison = Self { before, after, committed: TreeChanges::new(), git: Vec::new() };
        for (root, old) in &before.checkouts {
            let Some(new) = after.checkouts.get(root) else { continue };
            let commits = Pair { before: old.status.head.commit, after: new.status.head.commit };
            let mut committed = repository::tree_changes(root, commits)?;
            for (path, Dirty { committed: entry, .. }) in
                old.status.dirty.iter().chain(&new.status.dirty)
            {
                committed.entry(path.clone()).or_insert(Pair { before: *entry, after: *entry });
            }
            comparison.git.push(git_change(root, Pair { before: old, after: new }, &committed));
            comparison.committed.append(&mut committed);
        }
        Ok(comparison)
    }

    /// Every path that may have changed, and what it held on both sides, where that is known.
    pub fn changes<'s>(&'s self, also: impl Iterator<Item = &'s StoredPath>) -> Vec<Change> {
        let paths = self.after.files.keys().chain(self.committed.keys());
        let paths: BTreeSet<_> = paths.chain(also).collect();
        let mut changes: Vec<_> = paths.into_iter().filter_map(|path| self.change(path)).collect();
        changes.extend(self.new_folders(&changes));
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        self.note_copies(&mut changes);
        self.note_arrivals(&mut changes);
        changes
    }

    fn change(&self, path: &StoredPath) -> Option<Change> {
        let (old, new) = (self.before.files.get(path), self.after.files.get(path));
        if let (Some(Seen(before, stamp)), Some(Seen(after, later))) = (old, new) {
            let is_unsaved = [before, after].iter().any(|it| matches!(it, Version::Unsaved(_)));
            if is_unsaved && stamp == later {
                return None;
            }
        }
        let committed = self.committed.get(path);
        let before = match (old, committed) {
            (Some(Seen(version, _)), _) => version.clone(),
            (None, Some(Pair { before: Some(entry), .. })) => IndexEntry::on_disk(Some(*entry))?,
            (None, _) => self.was_absent(path).then_some(Version::Absent)?,
        };
        let after = match (new, committed) {
            // What a link leads to is not what was in the folder that the link replaced.
            (Some(_), _) if self.is_behind_link(path) => Version::Absent,
            (Some(Seen(version, _)), _) => version.clone(),
            // A sparse checkout leaves committed files out.
            (None, Some(Pair { after: Some(_), .. })) if path.symlink_metadata().is_err() => {
                return None;
            }
            (None, Some(entries)) => IndexEntry::on_disk(entries.after)?,
            (None, None) => path.symlink_metadata().is_err().then_some(Version::Absent)?,
        };
        let is_ignored =
            |it: &Path| self.before.ignored.contains(it) || self.after.ignored.contains(it);
        Some(Change {
            ignored: path.ancestors().any(is_ignored),
            ..Change::new(path.clone(), before, after)
        })
    }

    /// Whether the first snapshot would have seen a file at `path`. Taking an unseen file for a new
    /// one would have undo delete it.
    fn was_absent(&self, path: &Path) -> bool {
        let Snapshot { files, unseen, checkouts, pace, .. } = self.before;
        let checkout = path.ancestors().find(|above| checkouts.contains_key(*above));
        let may_be_committed = checkout.is_some_and(|it| !self.after.checkouts.contains_key(it));
        for above in path.ancestors() {
            match files.get(above) {
                // A repository inside another is unseen by that one only.
                _ if unseen.contains(above) && Some(above) != checkout => return false,
                Some(Seen(Version::Folder { .. }, _)) => return !may_be_committed,
                Some(_) => return true,
                None if Some(above) == checkout => {
                    return !may_be_committed && pace.depth() == ScanDepth::Full;
                }
                None => {}
            }
        }
        false
    }

    fn is_behind_link(&self, path: &Path) -> bool {
        let mut above = path.ancestors().skip(1).filter_map(|above| self.after.files.get(above));
        above.any(|seen| matches!(seen.0, Version::Link { .. }))
    }

    /// git knows no folders, so those that were made for new files are told by their age.
    fn new_folders(&self, changes: &[Change]) -> Vec<Change> {
        let mut seen = BTreeSet::new();
        let mut folders = Vec::new();
        for created in
            changes.iter().filter(|it| it.before == Version::Absent && it.after.is_file())
        {
            for above in created.path.ancestors().skip(1).take_while(|above| seen.insert(*above)) {
                if self.after.files.contains_key(above) || self.committed.contains_key(above) {
                    continue;
                }
                let is_new =
                    |it: &std::fs::Metadata| it.created().map_or(0, micros) >= self.before.began;
                let Some(folder) = above.symlink_metadata().ok().filter(is_new) else { break };
                let after = Version::Folder { mode: mode_of(&folder) };
                folders.push(Change::new(above.into(), Version::Absent, after));
            }
        }
        folders
    }

    fn note_copies(&self, changes: &mut [Change]) {
        let saved = self.before.files.iter().filter(|(_, Seen(_, stamp))| stamp.size > 0);
        let holders: HashMap<_, _> =
            saved.filter_map(|(path, it)| Some((it.0.id()?, path))).collect();
        for change in changes.iter_mut().filter(|it| !it.before.is_same_as(&it.after)) {
            let holder = change.after.id().and_then(|id| holders.get(&id).copied());
            change.copy_of = holder.filter(|holder| **holder != change.path).cloned();
        }
    }

    /// A file that is older than the step, and came from nowhere that it knows.
    fn note_arrivals(&self, changes: &mut [Change]) {
        const CLOCK_LAG: u64 = 20_000;
        let old: HashSet<_> = changes.iter().filter_map(|it| it.before.id()).collect();
        let new: HashSet<_> = changes.iter().filter_map(|it| it.after.id()).collect();
        // Line endings or a filter make a committed file differ from its blob.
        let may_be_source = |it: &Change| {
            it.after == Version::Absent
                && matches!(it.before, Version::Committed { blob, .. } if !new.contains(&blob))
        };
        if changes.iter().any(may_be_source) {
            return;
        }
        let is_old = |time: std::io::Result<_>| {
            time.is_ok_and(|it| micros(it) + CLOCK_LAG < self.before.began)
        };
        for change in changes.iter_mut().filter(|it| it.copy_of.is_none()) {
            change.moved_in = matches!(change.after, Version::File { content, .. } if !old.contains(&content))
                && change
                    .path
                    .symlink_metadata()
                    .is_ok_and(|it| is_old(it.created()) && is_old(it.modified()))
                && change.before == Version::Absent;
        }
    }

    /// What was not saved, and has lost more than half. Less may be the work of a running server.
    pub fn lost(&self, changes: &[Change]) -> Vec<StoredPath> {
        let unsaved = self.before.amounts.iter().filter(|(path, _)| {
            self.before.unseen.contains(*path)
                && !changes.iter().any(|it| it.path.starts_with(&***path))
        });
        let now = |path| {
            self.after.amounts.get::<StoredPath>(path).copied().unwrap_or_else(|| amount(path))
        };
        unsaved
            .filter(|(path, before)| now(path) * 2 < **before)
            .map(|(path, _)| path.clone())
            .collect()
    }
}

fn git_change(root: &StoredPath, sides: Pair<&Checkout>, committed: &TreeChanges) -> GitChange {
    let Pair { before: old, after: new } = sides;
    let staged = |side: &Checkout, path, committed: Option<IndexEntry>| {
        side.status
            .dirty
            .get::<StoredPath>(path)
            .map_or_else(|| Vec::from_iter(committed), |it| it.index.clone())
    };
    let index = committed.iter().map(|(path, it)| {
        (
            path.clone(),
            Pair { before: staged(old, path, it.before), after: staged(new, path, it.after) },
        )
    });
    let names = old.refs.by_name.keys().chain(new.refs.by_name.keys());
    let refs = names.filter_map(|name| {
        let [before, after] = [old, new].map(|side| side.refs.by_name.get(name).copied());
        (before != after).then(|| (name.clone(), Pair { before, after }))
    });
    let mut refs: BTreeMap<_, _> = refs.collect();
    if !refs.is_empty() {
        // Whoever works in another worktree has moved those.
        let elsewhere = repository::branches_in_use_elsewhere(root);
        refs.retain(|name, _| !elsewhere.contains(name));
    }
    let stashes = Pair { before: old.refs.stashes.clone(), after: new.refs.stashes.clone() };
    GitChange {
        checkout: root.clone(),
        head: Pair { before: old.status.head.clone(), after: new.status.head.clone() },
        refs,
        stashes: if stashes.before == stashes.after {
            Pair { before: Vec::new(), after: Vec::new() }
        } else {
            stashes
        },
        index: index.filter(|(_, entries)| entries.before != entries.after).collect(),
        pack: None,
    }
}

impl GitChange {
    pub(super) fn is_empty(&self) -> bool {
        self.head.before == self.head.after
            && self.stashes.before == self.stashes.after
            && self.refs.is_empty()
            && self.index.is_empty()
    }
}
