//! Noticing that a file has changed since Node loaded it.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::{files, state};

#[derive(Default)]
pub struct Stamps {
    known: HashMap<PathBuf, Stamp>,
    /// A digest of the configuration files in each folder that prettier has searched.
    searched: HashMap<PathBuf, String>,
    /// A file changed while it was being loaded, so nobody knows which version Node has.
    is_in_doubt: bool,
}

#[derive(Hash, PartialEq)]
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

    /// Whether the folders above `file` hold the configuration that they did when last asked.
    /// prettier may then trust its cache, which saves a quarter of the time.
    pub fn hold_above(&mut self, file: &Path) -> bool {
        file.ancestors().skip(1).all(|folder| {
            let now = configuration_in(folder);
            *self.searched.entry(folder.to_owned()).or_insert_with(|| now.clone()) == now
        })
    }

    pub fn all_hold(&self) -> bool {
        !self.is_in_doubt && self.known.iter().all(|(path, stamp)| Stamp::of(path) == *stamp)
    }
}

fn configuration_in(folder: &Path) -> String {
    const STARTS: [&str; 4] = [".prettierrc", "prettier.config", "package.", ".editorconfig"];
    let names = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let is_searched = |name: &OsString| {
        let name = name.to_string_lossy().to_lowercase();
        // .editorconfig counts only up to the root of a repository.
        STARTS.iter().any(|start| name.starts_with(start)) || name == ".git" || name == ".hg"
    };
    let stamps =
        names.filter(is_searched).map(|name| (name.clone(), Stamp::of(&folder.join(name))));
    state::digest(stamps.collect::<BTreeMap<_, _>>())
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
