//! Keeps the store within `keep-days` and `max-size`. The oldest steps go first.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::limits::DAY;
use super::snapshot::Snapshot;
use super::step::{micros, now};
use super::{Id, Store, open_to_write, read_file};

/// Spares every call from measuring the store.
#[derive(Default, Serialize, Deserialize)]
struct Usage {
    bytes: u64,
    pruned: u64,
    /// By then every step is too old, and any project's pruning removes the whole folder.
    expires: u64,
}

impl Usage {
    fn of(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&read_file(&folder.join("usage"))?).ok()
    }
}

impl Store<'_> {
    pub(super) fn keep_within_limits(&self) -> Result<()> {
        let added = self.added.take();
        if added == 0 {
            return Ok(());
        }
        let _one_at_a_time = self.lock("usage")?;
        let keep = self.limits.keep;
        let mut usage = Usage::of(&self.folder).unwrap_or_default();
        usage.bytes += added;
        usage.expires = now() + (keep + DAY).as_micros() as u64;
        if usage.bytes > self.limits.max_size || usage.pruned < ago(keep.min(DAY)) {
            let _no_writers = self.lock("pruning")?;
            (usage.bytes, usage.pruned) = (self.prune()?, now());
            self.remove_expired_stores();
        }
        // In place and of one length, which is quick and needs no room on a full disk.
        let text = format!("{:100}", serde_json::to_string(&usage)?);
        let mut file =
            open_to_write(&self.folder.join("usage"), fs::OpenOptions::new().write(true))?;
        Ok(std::io::Write::write_all(&mut file, text.as_bytes())?)
    }

    /// Returns the size of what is left. A kill at any point leaves no step without its contents.
    fn prune(&self) -> Result<u64> {
        let objects = self.objects();
        let mut wanted = HashSet::new();
        let mut newly_wanted = |ids: &mut dyn Iterator<Item = Id>| -> (u64, HashSet<Id>) {
            let new: HashSet<_> = ids.filter(|id| wanted.insert(*id)).collect();
            (new.iter().filter_map(|id| objects.get(id)).sum(), new)
        };
        let mut size = 0;
        for snapshot in self.live_snapshots() {
            let staged = snapshot.checkouts.values().flat_map(|it| it.status.dirty.values());
            let staged = staged.flat_map(|dirty| &dirty.index).map(|entry| entry.blob);
            let listed = snapshot.inventories.values().flat_map(|it| self.contents_of(it));
            let files = snapshot.files.values().filter_map(|it| it.0.id());
            size += newly_wanted(&mut files.chain(staged).chain(listed)).0;
        }
        // Stopping short of the limit puts off the next pruning.
        let (target, oldest) = (self.limits.max_size / 4 * 3, ago(self.limits.keep));
        let (mut kept, mut unwanted) = (HashSet::new(), HashSet::new());
        for step in self.steps() {
            let (contents, new) = newly_wanted(&mut step.contents());
            let with_it = size + contents + serde_json::to_vec(&step)?.len() as u64;
            if !kept.is_empty() && (step.time.max(step.ended) < oldest || with_it > target) {
                unwanted = new;
                break;
            }
            size = with_it;
            kept.insert(step.id);
        }
        wanted.retain(|id| !unwanted.contains(id));
        if self.lines().any(|line| !kept.contains(&line.step.id)) {
            self.rewrite_journal(kept)?;
        }
        for id in objects.keys().filter(|id| !wanted.contains(id)) {
            let _ = fs::remove_file(self.object_path(*id));
        }
        remove_older(&self.folder.join("tmp"), ago(Duration::from_secs(60 * 60)));
        Ok(size.min(target))
    }

    /// Keeps the last line of each of these steps.
    fn rewrite_journal(&self, mut ids: HashSet<u64>) -> Result<()> {
        let kept = self.lines().filter(|line| ids.remove(&line.step.id));
        let mut lines = kept.map(|line| line.to_bytes()).collect::<Result<Vec<_>>>()?;
        lines.reverse();
        self.put_file(&self.folder.join("journal"), &lines.concat())
    }

    /// Those of open steps, and the latest of each checkout.
    fn live_snapshots(&self) -> impl Iterator<Item = Snapshot> {
        let folders = ["open", "latest"].map(|name| self.folder.join(name));
        folders.iter().for_each(|folder| remove_older(folder, ago(self.limits.keep.max(DAY))));
        let files = folders
            .into_iter()
            .flat_map(|folder| entries(&folder))
            .filter_map(|path| read_file(&path));
        files.filter_map(|bytes| {
            serde_json::from_slice(bytes.rsplit(|it| *it == b'\n').next()?).ok()
        })
    }

    fn objects(&self) -> HashMap<Id, u64> {
        let files = entries(&self.folder.join("objects")).flat_map(|folder| entries(&folder));
        let sized = files.filter_map(|path| {
            let hex = [path.parent()?.file_name()?.to_str()?, path.file_name()?.to_str()?].concat();
            Some((Id::parse(&hex).ok()?, path.metadata().ok()?.len().next_multiple_of(4096)))
        });
        sized.collect()
    }

    /// Nobody prunes the store of a project that is no longer worked on.
    fn remove_expired_stores(&self) {
        let others =
            self.folder.parent().into_iter().flat_map(entries).filter(|it| *it != self.folder);
        for folder in others.filter(|it| Usage::of(it).is_some_and(|usage| usage.expires < now())) {
            let _ = fs::remove_dir_all(folder);
        }
    }
}

fn ago(span: Duration) -> u64 {
    now().saturating_sub(span.as_micros() as u64)
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn remove_older(folder: &Path, time: u64) {
    let is_older = |path: &PathBuf| {
        path.metadata().and_then(|it| it.modified()).is_ok_and(|it| micros(it) < time)
    };
    for path in entries(folder).filter(is_older) {
        let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
    }
}
