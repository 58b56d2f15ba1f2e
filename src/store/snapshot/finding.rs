//! Finds the paths that a step names, and what is below them.

use std::collections::VecDeque;
use std::fs::{self, Metadata};
use std::path::Path;

use super::{ScanDepth, Side, Snapshot, Taking};
use crate::store::path::in_other_case;
use crate::store::scope::Intent;
use crate::store::{Version, kinds};

pub(super) const SMALL_FILE: u64 = 1 << 20;
pub(super) const MAX_NAMED_ENTRIES: usize = 20_000;
/// Named files that git has are saved too, for their exact mode and line endings.
const MAX_CLEAN_FILES: usize = 100;

impl Taking<'_> {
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
    pub(super) fn find_folder(&mut self, path: &Path) -> bool {
        self.find(path);
        self.found[path].as_ref().is_some_and(Metadata::is_dir)
    }

    /// Finds `top` and what is below it, in at most `room` entries. Links are not followed.
    pub(super) fn walk(&mut self, top: &Path, room: &mut usize, intent: Intent) {
        if !self.find_folder(top) {
            return;
        }
        let mut folders = VecDeque::from([(top.to_owned(), false)]);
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
