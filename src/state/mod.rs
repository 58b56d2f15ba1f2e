//! What hookbelt remembers between calls. It is private to the user, and losing it costs nothing.

mod folders;
mod session;

use std::fs::{File, OpenOptions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use anyhow::{Context, Result, ensure};
pub use folders::{cache_folder, create_private, data_folder, system_caches};
pub use session::{Session, overwrite};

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
