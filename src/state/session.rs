//! Named values that last as long as one conversation.

use std::fs::{self, File};
use std::hash::Hash;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::{cache_folder, create_private, digest, open_locked};

const MAX_VALUE_BYTES: u64 = 64 << 20;
const KEEP_SESSIONS_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// A damaged value reads as absent.
pub struct Session<'a> {
    /// `None` for one that holds nothing and takes nothing.
    id: Option<&'a str>,
}

impl<'a> Session<'a> {
    pub fn new(id: &'a str) -> Self {
        Self { id: Some(id) }
    }

    pub fn forgetful() -> Self {
        Self { id: None }
    }

    pub fn has(&self, name: impl Hash) -> bool {
        self.open_existing(name).is_some()
    }

    pub fn is_writable(&self) -> bool {
        self.open("writable").is_ok()
    }

    pub fn is_damaged(&self, name: impl Hash) -> bool {
        let bytes = self.read(name).unwrap_or_default();
        let mut lines = bytes.split(|byte| *byte == b'\n').filter(|line| !line.is_empty());
        lines.any(|line| serde_json::from_slice::<IgnoredAny>(line).is_err())
    }

    pub fn get<T: DeserializeOwned>(&self, name: impl Hash) -> Option<T> {
        serde_json::from_slice(&self.read(name)?).ok()
    }

    pub fn set(&self, name: impl Hash, value: &impl Serialize) -> Result<()> {
        overwrite(&mut self.open(name)?, &serde_json::to_vec(value)?)
    }

    pub fn remove(&self, name: impl Hash) {
        // What stays goes with the session's folder.
        let _ = self.folder().map(|folder| fs::remove_file(folder.join(digest(name))));
    }

    /// Adds to the list called `name`. Safe beside other writers.
    pub fn push(&self, name: impl Hash, value: &impl Serialize) -> Result<()> {
        let mut file = self.open(name)?;
        file.seek(SeekFrom::End(0))?;
        // The line break comes first, so that a torn entry cannot swallow this one.
        Ok(file.write_all(format!("\n{}", serde_json::to_string(value)?).as_bytes())?)
    }

    /// Empties the list called `name` and returns what it held.
    pub fn take<T: DeserializeOwned>(&self, name: impl Hash) -> Vec<T> {
        let Some(mut file) = self.open_existing(name) else { return Vec::new() };
        let bytes = read_all(&mut file);
        if !bytes.is_empty() {
            // At worst the entries come up again.
            let _ = file.set_len(0);
        }
        entries(&bytes)
    }

    /// As [`Self::take`], but the entries stay listed until `work` is done, in case we are killed.
    pub fn process_entries<T: DeserializeOwned>(&self, name: impl Hash, work: impl FnOnce(Vec<T>)) {
        let Some(listed) = self.read(&name).filter(|listed| !listed.is_empty()) else { return };
        work(entries(&listed));
        let Some(mut file) = self.open_existing(&name) else { return };
        if let Some(later) = read_all(&mut file).strip_prefix(&*listed) {
            let _ = overwrite(&mut file, later);
        }
    }

    /// The file behind `name`, for nobody else until it is dropped.
    pub fn lock(&self, name: impl Hash) -> Result<File> {
        self.open(name)
    }

    /// True once per session for each `name`; always, where nothing can be remembered.
    pub fn is_first_time(&self, name: impl Hash) -> bool {
        let Ok(mut file) = self.open(name) else { return true };
        let is_first = read_all(&mut file).is_empty();
        if is_first {
            let _ = file.write_all(b"seen");
        }
        is_first
    }

    fn folder(&self) -> Result<PathBuf> {
        Ok(cache_folder()?.join("sessions").join(digest(self.id.context("nothing is remembered")?)))
    }

    fn read(&self, name: impl Hash) -> Option<Vec<u8>> {
        Some(read_all(&mut self.open_existing(name)?))
    }

    fn open_existing(&self, name: impl Hash) -> Option<File> {
        let path = self.folder().ok()?.join(digest(name));
        path.is_file().then(|| open_locked(&path).ok())?
    }

    fn open(&self, name: impl Hash) -> Result<File> {
        let folder = self.folder()?;
        let path = folder.join(digest(name));
        open_locked(&path).or_else(|_| {
            create_private(&folder)?;
            forget_old_sessions(folder.parent().unwrap_or(&folder));
            open_locked(&path)
        })
    }
}

fn read_all(file: &mut File) -> Vec<u8> {
    let mut bytes = Vec::new();
    file.take(MAX_VALUE_BYTES).read_to_end(&mut bytes).map_or(Vec::new(), |_| bytes)
}

fn entries<T: DeserializeOwned>(list: &[u8]) -> Vec<T> {
    list.split(|byte| *byte == b'\n').flat_map(serde_json::from_slice).collect()
}

/// Emptying it first would make ext4 write it to the disk before we may go on.
pub fn overwrite(file: &mut File, bytes: &[u8]) -> Result<()> {
    file.rewind()?;
    file.write_all(bytes)?;
    Ok(file.set_len(bytes.len() as u64)?)
}

fn forget_old_sessions(sessions: &Path) {
    for session in fs::read_dir(sessions).into_iter().flatten().flatten() {
        let age = session.metadata().ok().and_then(|folder| folder.modified().ok()?.elapsed().ok());
        if age.is_some_and(|age| age > KEEP_SESSIONS_FOR) {
            // The next new session tries again.
            let _ = fs::remove_dir_all(session.path());
        }
    }
}
