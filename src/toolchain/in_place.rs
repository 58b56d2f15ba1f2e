//! Letting a tool rewrite files itself, with a way back.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::{files, state};

/// Held while a tool may write in a checkout, so that two never work on one file.
pub struct Originals {
    files: Vec<(PathBuf, Vec<u8>)>,
    /// A copy on disk, which outlives us if we are killed together with the tool.
    journal: Option<PathBuf>,
    _lock: Option<File>,
}

impl Originals {
    /// Works from memory alone where nothing can be stored.
    pub fn keep(checkout: &Path, paths: &[PathBuf]) -> Result<Self> {
        let lock = state::lock(("rewriting", checkout)).ok();
        let journal = lock.as_ref().and(journal_of(checkout));
        if let Some(journal) = &journal {
            recover_from(journal)?;
        }
        let mut files = Vec::new();
        for path in paths {
            files.extend(files::read(path)?.map(|bytes| (path.clone(), bytes)));
        }
        let journal = journal.filter(|journal| write_journal(journal, &files).is_ok());
        Ok(Self { files, journal, _lock: lock })
    }

    /// Each file that differs now, with its old content and its new. A missing one reads as empty.
    pub fn changes(&self) -> impl Iterator<Item = (&Path, &[u8], Vec<u8>)> {
        self.files.iter().filter_map(|(path, old)| {
            let new = files::read(path).ok().flatten().unwrap_or_default();
            (new != *old).then_some((path.as_path(), old.as_slice(), new))
        })
    }

    /// Puts back every file that changed. What it held is set aside, in case a person wrote it.
    pub fn restore(&self) -> Result<()> {
        self.changes().try_for_each(|(path, old, new)| {
            let _ = set_aside(path, &new);
            files::replace(path, old)
        })
    }
}

impl Drop for Originals {
    fn drop(&mut self) {
        if let Some(journal) = &self.journal {
            let _ = fs::remove_file(journal);
        }
    }
}

/// Repairs what a killed run left in `checkout`. It costs one look if there was none.
pub fn recover(checkout: &Path) -> Result<()> {
    if journal_of(checkout).is_some_and(|journal| journal.exists()) {
        Originals::keep(checkout, &[])?;
    }
    Ok(())
}

fn journal_of(checkout: &Path) -> Option<PathBuf> {
    Some(state::cache_folder().ok()?.join("originals").join(state::digest(checkout)))
}

/// Each entry is a line of JSON with the path and the length, then that many bytes.
fn write_journal(journal: &Path, files: &[(PathBuf, Vec<u8>)]) -> Result<()> {
    state::create_private(journal.parent().context("no folder")?)?;
    let mut file = File::create(journal)?;
    for (path, bytes) in files {
        file.write_all(format!("{}\n", serde_json::to_string(&(path, bytes.len()))?).as_bytes())?;
        file.write_all(bytes)?;
    }
    Ok(())
}

/// A tool empties a file and then fills it. Any other content may be a later edit, and stays.
fn recover_from(journal: &Path) -> Result<()> {
    let bytes = fs::read(journal).unwrap_or_default();
    let mut rest = bytes.as_slice();
    let mut doubts = Vec::new();
    while let Some((path, original)) = next_entry(&mut rest) {
        let Ok(Some(now)) = files::read(&path) else { continue };
        if now.is_empty() && !original.is_empty() {
            files::replace(&path, original)?;
        } else if substance(&now) < substance(original) * 9 / 10 {
            doubts.push(format!(
                "{} is in {}",
                path.display(),
                set_aside(&path, original)?.display()
            ));
        }
    }
    let _ = fs::remove_file(journal);
    ensure!(
        doubts.is_empty(),
        "a tool was killed while it rewrote files, and may have cut them short. The earlier text of {}",
        doubts.join("; of ")
    );
    Ok(())
}

fn substance(bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| !byte.is_ascii_whitespace()).count()
}

/// Keeps one version of a file where a person can fetch it.
fn set_aside(path: &Path, content: &[u8]) -> Result<PathBuf> {
    let folder = state::cache_folder()?.join("set-aside").join(state::digest(path));
    state::create_private(&folder)?;
    let copy = folder.join(path.file_name().unwrap_or_default());
    files::replace(&copy, content).map(|()| copy)
}

fn next_entry<'a>(rest: &mut &'a [u8]) -> Option<(PathBuf, &'a [u8])> {
    let header = rest.split_off(..=memchr::memchr(b'\n', rest)?)?;
    let (path, length): (PathBuf, usize) = serde_json::from_slice(header).ok()?;
    Some((path, rest.split_off(..length)?))
}
