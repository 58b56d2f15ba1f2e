//! Noticing that a file has changed since Node loaded it.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::{files, state};

#[derive(Default)]
pub struct Stamps {
    known: HashMap<PathBuf, Stamp>,
    /// A file changed while it was being loaded, so nobody knows which version Node has.
    is_in_doubt: bool,
}

#[derive(PartialEq)]
enum Stamp {
    Absent,
    /// Its time says nothing: formatting a file in it changes that.
    Folder,
    /// The project's own files go by content, since an edit may keep size and time.
    Content(String),
    Installed {
        size: u64,
        changed: SystemTime,
    },
}

impl Stamps {
    pub fn add(&mut self, paths: impl Iterator<Item = PathBuf>, loaded_after: SystemTime) {
        for path in paths {
            self.known.entry(path).or_insert_with_key(|path| {
                let stamp = Stamp::of(path);
                let changed = fs::metadata(path).map(|it| files::last_change(&it));
                self.is_in_doubt |=
                    stamp != Stamp::Folder && changed.is_ok_and(|it| it > loaded_after);
                stamp
            });
        }
    }

    pub fn all_hold(&self) -> bool {
        !self.is_in_doubt && self.known.iter().all(|(path, stamp)| Stamp::of(path) == *stamp)
    }
}

impl Stamp {
    fn of(path: &Path) -> Self {
        const MAX_HASHED: u64 = 64 << 10;
        let Ok(metadata) = fs::metadata(path) else { return Self::Absent };
        let is_installed = path.iter().any(|name| name == "node_modules");
        if metadata.is_dir() && !is_installed {
            Self::Folder
        } else if is_installed || metadata.len() > MAX_HASHED {
            Self::Installed { size: metadata.len(), changed: files::last_change(&metadata) }
        } else {
            Self::Content(state::digest(files::read(path).ok()))
        }
    }
}
