//! Noticing that a file or a folder has changed since Node looked at it.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Serialize;

use crate::{files, paths, state};

/// Some file systems keep times no finer than this, so a younger file can change unnoticed.
const TIME_STEP: Duration = Duration::from_secs(2);
const MAX_HASHED: u64 = 1 << 20;

#[derive(Default)]
pub struct Stamps {
    files: HashMap<PathBuf, FileStamp>,
    folders: HashMap<PathBuf, FolderStamp>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Changes {
    /// Those with another content.
    files: Vec<PathBuf>,
    /// Something has appeared, gone or moved.
    has_new_structure: bool,
}

/// What shows cheaply that a file, or the names in a folder, are as they were.
#[derive(Clone, Copy, Default, PartialEq)]
enum Version {
    Absent,
    Settled(u64, SystemTime),
    #[default]
    Recent,
}

struct FileStamp {
    version: Version,
    content: Content,
}

#[derive(PartialEq)]
enum Content {
    Absent,
    /// It changed while Node was at work, so nobody knows what Node has.
    Unknown,
    Digest(String),
}

#[derive(Default)]
struct FolderStamp {
    version: Version,
    listing: Option<Content>,
    places: Vec<(PathBuf, Place)>,
}

#[derive(PartialEq)]
enum Place {
    Absent,
    Unknown,
    File,
    Folder,
    /// Where it leads, if anything is there.
    Link(Option<PathBuf>),
}

impl Stamps {
    /// Node has read `file` at some time after `asked`.
    pub fn add_file(&mut self, file: PathBuf, asked: SystemTime) {
        self.files.entry(file).or_insert_with_key(|file| {
            let (version, content) = (Version::of(file), Content::of_file(file));
            match changed_since(file, asked) && !file.is_dir() {
                true => FileStamp { version: Version::Recent, content: Content::Unknown },
                false => FileStamp { version, content },
            }
        });
    }

    pub fn add_listing(&mut self, folder: PathBuf, asked: SystemTime) {
        let listing = Content::of_folder(&folder);
        let listing = if changed_since(&folder, asked) { Content::Unknown } else { listing };
        let stamp = self.folders.entry(folder).or_default();
        (stamp.version, stamp.listing) = (Version::Recent, Some(listing));
    }

    /// Node has asked what is at `path`.
    pub fn add_place(&mut self, path: PathBuf, asked: SystemTime) {
        let Some(folder) = path.parent() else { return };
        let stamp = self.folders.entry(folder.to_owned()).or_default();
        let place = match Place::of(&path) {
            Place::File if changed_since(&path, asked) => Place::Unknown,
            place => place,
        };
        stamp.version = Version::Recent;
        stamp.places.push((path, place));
    }

    /// What has changed since the last call.
    pub fn take_changes(&mut self) -> Changes {
        let mut changes = Changes::default();
        for (file, stamp) in &mut self.files {
            if stamp.version.holds(file) {
                continue;
            }
            let old = std::mem::replace(&mut stamp.content, Content::of_file(file));
            if old != stamp.content {
                changes.has_new_structure |= [&old, &stamp.content].contains(&&Content::Absent);
                changes.files.push(file.clone());
            }
        }
        for (folder, stamp) in &mut self.folders {
            let holds = stamp.version.holds(folder);
            if let Some(listing) = stamp.listing.as_mut().filter(|_| !holds) {
                changes.has_new_structure |= update(listing, Content::of_folder(folder));
            }
            for (path, place) in &mut stamp.places {
                if !holds || matches!(place, Place::Link(_)) {
                    changes.has_new_structure |= update(place, Place::of(path));
                }
            }
        }
        changes
    }
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && !self.has_new_structure
    }
}

/// Whether that was a change.
fn update<T: PartialEq>(known: &mut T, now: T) -> bool {
    std::mem::replace(known, now) != *known
}

fn changed_since(path: &Path, time: SystemTime) -> bool {
    fs::metadata(path).is_ok_and(|it| files::last_change(&it) > time)
}

impl Version {
    fn of(path: &Path) -> Self {
        let Ok(metadata) = fs::metadata(path) else { return Self::Absent };
        let changed = files::last_change(&metadata);
        match changed.elapsed() {
            Ok(age) if age > TIME_STEP => Self::Settled(metadata.len(), changed),
            _ => Self::Recent,
        }
    }

    /// Whether `path` is sure to be as it was. If not, this becomes its present version.
    fn holds(&mut self, path: &Path) -> bool {
        !update(self, Self::of(path)) && *self != Self::Recent
    }
}

impl Content {
    /// The project's own files go by their bytes, since a save need not change those.
    fn of_file(path: &Path) -> Self {
        let Ok(metadata) = fs::metadata(path) else { return Self::Absent };
        let is_installed = path.iter().any(|name| name == "node_modules");
        Self::Digest(match metadata.is_file() && (is_installed || metadata.len() > MAX_HASHED) {
            true => state::digest((metadata.len(), files::last_change(&metadata))),
            false => state::digest(files::read(path).ok()),
        })
    }

    fn of_folder(path: &Path) -> Self {
        let Ok(entries) = fs::read_dir(path) else { return Self::Absent };
        let names: BTreeSet<_> = entries.flatten().map(|entry| entry.file_name()).collect();
        Self::Digest(state::digest(names))
    }
}

impl Place {
    fn of(path: &Path) -> Self {
        match fs::symlink_metadata(path) {
            Err(_) => Self::Absent,
            Ok(it) if it.is_symlink() => Self::Link(path.exists().then(|| paths::real(path))),
            Ok(it) if it.is_dir() => Self::Folder,
            Ok(_) => Self::File,
        }
    }
}
