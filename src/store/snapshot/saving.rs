//! Copies the files that were found into the store, within its limits.

use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::Path;
use std::time::Instant;

use super::{Seen, Stamp, Taking, mode_of};
use crate::store::{Id, Unsaved, Version};

impl Taking<'_> {
    /// Small files come first, so that a large one crowds out no source code. Returns the room left.
    pub(super) fn save(&mut self, mut room: u64, deadline: Instant) -> u64 {
        let mut found: Vec<_> = std::mem::take(&mut self.found).into_iter().collect();
        found.sort_by_key(|(_, file)| file.as_ref().map(Metadata::len));
        for (path, file) in found {
            let stamp = file.as_ref().map(Stamp::of).unwrap_or_default();
            let version = match &file {
                None => Version::Absent,
                Some(file) if file.is_dir() => Version::Folder { mode: mode_of(file) },
                Some(file) if file.is_symlink() => fs::read_link(&*path)
                    .map_or(Version::Absent, |target| Version::Link { target: target.into() }),
                Some(file) if file.is_file() => self.save_file(&path, file, room, deadline),
                Some(_) => continue,
            };
            room -= version.id().map_or(0, |_| stamp.size);
            self.snapshot.files.insert(path, Seen(version, stamp));
        }
        room
    }

    fn save_file(&mut self, path: &Path, file: &Metadata, room: u64, deadline: Instant) -> Version {
        let refusal = self.store.refusal(path, file.len());
        if let Some(cause) = refusal.or((file.len() > room).then_some(Unsaved::NoRoom)) {
            return Version::Unsaved(cause);
        }
        let content = match self.saved(path, Stamp::of(file)) {
            Some(content) => content,
            None if Instant::now() > deadline => return Version::Unsaved(Unsaved::NoRoom),
            None => match fs::read(path).map(|bytes| self.store.put(&bytes)) {
                Ok(Ok(content)) => content,
                Ok(Err(error)) => {
                    self.snapshot.warnings.push(format!("not every file is saved: {error:#}"));
                    return Version::Unsaved(Unsaved::Failed);
                }
                Err(error) if error.kind() == ErrorKind::NotFound => return Version::Absent,
                Err(_) => return Version::Unsaved(Unsaved::Failed),
            },
        };
        Version::File { content, mode: mode_of(file) }
    }

    /// The content of a file that has not changed since it was saved, if its copy has not either.
    fn saved(&self, path: &Path, stamp: Stamp) -> Option<Id> {
        let Seen(version, earlier) = self.earlier.files.get(path)?;
        let content = version
            .id()
            .filter(|_| *earlier == stamp && stamp.is_settled_at(self.earlier.began))?;
        let copy = Stamp::of(&fs::metadata(self.store.object_path(content)).ok()?);
        (copy.size == stamp.size && copy.changed <= self.earlier.ended).then_some(content)
    }
}
