//! What hookbelt remembers between calls. It is private to the user, and losing it costs nothing.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

const MAX_VALUE_BYTES: u64 = 64 << 20;
const KEEP_SESSIONS_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// hookbelt's place in the system's cache folder. It may not exist yet.
pub fn cache_folder() -> Result<PathBuf> {
    system_folder("XDG_CACHE_HOME", ".cache", "Library/Caches")
}

/// hookbelt's place in the system's data folder, for what a person may come back for.
pub fn data_folder() -> Result<PathBuf> {
    system_folder("XDG_DATA_HOME", ".local/share", "Library/Application Support")
}

fn system_folder(xdg_variable: &str, on_linux: &str, on_macos: &str) -> Result<PathBuf> {
    let (variable, in_home) = match std::env::consts::OS {
        "windows" => ("LOCALAPPDATA", r"AppData\Local"),
        "macos" => (xdg_variable, on_macos),
        _ => (xdg_variable, on_linux),
    };
    let named = std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    let folder = named.or_else(|| Some(std::env::home_dir()?.join(in_home)));
    Ok(folder.context("there is no home folder")?.join("hookbelt"))
}

/// Creates `folder` and its parents so that only this user can enter them.
pub fn create_private(folder: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
        .recursive(true)
        .create(folder)
        .with_context(|| format!("cannot create {}", folder.display()))
}

/// A short file name that stands for `value`.
pub fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// Waits for the lock called `name`, across all sessions. Dropping the file releases it.
pub fn lock(name: impl Hash) -> Result<File> {
    let folder = cache_folder()?.join("locks");
    create_private(&folder)?;
    open_locked(&folder.join(digest(name)))
}

fn open_locked(path: &Path) -> Result<File> {
    let opened = OpenOptions::new().read(true).write(true).create(true).truncate(false).open(path);
    let lock = |file: File| {
        // Two names for one device would have us wait for our own lock.
        ensure!(file.metadata()?.is_file(), "it is not a regular file");
        file.lock()?;
        Ok(file)
    };
    opened
        .map_err(Into::into)
        .and_then(lock)
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Named values that last as long as one conversation. A damaged one reads as absent.
pub struct Session<'a> {
    id: &'a str,
}

impl<'a> Session<'a> {
    pub fn new(id: &'a str) -> Self {
        Self { id }
    }

    pub fn has(&self, name: impl Hash) -> bool {
        self.open_existing(name).is_some()
    }

    pub fn get<T: DeserializeOwned>(&self, name: impl Hash) -> Option<T> {
        let bytes = read_all(&mut self.open_existing(name)?);
        serde_json::from_slice(&bytes).ok()
    }

    pub fn set(&self, name: impl Hash, value: &impl Serialize) -> Result<()> {
        overwrite(&mut self.open(name)?, &serde_json::to_vec(value)?)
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
    pub fn work_off<T: DeserializeOwned>(&self, name: impl Hash, work: impl FnOnce(Vec<T>)) {
        let listed = self.open_existing(&name).map(|mut file| read_all(&mut file));
        let Some(listed) = listed.filter(|listed| !listed.is_empty()) else { return };
        work(entries(&listed));
        let Some(mut file) = self.open_existing(&name) else { return };
        if let Some(later) = read_all(&mut file).strip_prefix(&*listed) {
            let _ = overwrite(&mut file, later);
        }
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
        Ok(cache_folder()?.join("sessions").join(digest(self.id)))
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
fn overwrite(file: &mut File, bytes: &[u8]) -> Result<()> {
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
