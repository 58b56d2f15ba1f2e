//! The files of the steps that have not ended, and of each checkout's latest snapshot.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::snapshot::Snapshot;
use super::{Coverage, Step, StepScope, Store, read_file};
use crate::state;

/// The first line of a file in `open/`. The snapshot is the second.
#[derive(Serialize, Deserialize)]
pub(super) struct Open {
    pub step: Step,
    pub scope: StepScope,
    /// It is so old that what changes now is not its doing, unless its end is reported after all.
    pub is_abandoned: bool,
}

impl Store<'_> {
    /// Calls share 256 locks, so that no lock file ever has to be removed.
    pub(super) fn lock_call(&self, call: &str) -> Result<File> {
        self.lock(&format!("call-{call:.2}"))
    }

    pub(super) fn open_path(&self, call: &str) -> PathBuf {
        self.folder.join("open").join(call)
    }

    pub(super) fn open_steps(&self) -> impl Iterator<Item = Open> {
        let files = fs::read_dir(self.folder.join("open")).into_iter().flatten().flatten();
        let is_at_home =
            |open: &Open, path: &Path| path.file_name().is_some_and(|it| *it == *open.step.call);
        let open = files.filter_map(move |it| {
            self.peek(&it.path()).filter(|open| is_at_home(open, &it.path()))
        });
        let mut open: Vec<_> = open.collect();
        open.sort_by_key(|open| open.step.time);
        open.into_iter()
    }

    pub(super) fn peek(&self, path: &Path) -> Option<Open> {
        let first_line =
            BufReader::new(path.is_file().then(|| File::open(path).ok())??).lines().next()?;
        serde_json::from_str(&first_line.ok()?).ok()
    }

    pub(super) fn read_open(&self, call: &str) -> Result<Option<(Open, Snapshot)>> {
        let Some(bytes) = read_file(&self.open_path(call)) else { return Ok(None) };
        let (first, second) = bytes.split_at(memchr::memchr(b'\n', &bytes).unwrap_or(0));
        let (Ok(open), Ok(snapshot)) =
            (serde_json::from_slice(first), serde_json::from_slice(second))
        else {
            self.discard(call);
            bail!("the checkpoint of this step is damaged, so it cannot be undone");
        };
        Ok(Some((open, snapshot)))
    }

    pub(super) fn keep_open(&self, open: &Open, snapshot: &Snapshot) -> Result<()> {
        let lines = [serde_json::to_vec(open)?, serde_json::to_vec(snapshot)?].join(&b'\n');
        self.put_file(&self.open_path(&open.step.call), &lines)
    }

    pub(super) fn discard(&self, call: &str) {
        // Pruning removes what is left.
        let _ = fs::remove_file(self.open_path(call));
    }

    fn latest_path(&self, scope: &StepScope) -> Option<PathBuf> {
        let name =
            state::digest((scope.checkouts.first()?, scope.coverage == Coverage::Everything));
        Some(self.folder.join("latest").join(name))
    }

    pub(super) fn latest(&self, scope: &StepScope) -> Option<Snapshot> {
        serde_json::from_slice(&read_file(&self.latest_path(scope)?)?).ok()
    }

    /// It only spares the next snapshot from reading every file again.
    pub(super) fn keep_latest(&self, scope: &StepScope, snapshot: &Snapshot) {
        let Some((path, bytes)) = self.latest_path(scope).zip(serde_json::to_vec(snapshot).ok())
        else {
            return;
        };
        // Renaming over a file would make ext4 write the new one to the disk first.
        let _ = fs::remove_file(&path);
        let _ = self.put_file(&path, &bytes);
    }
}
