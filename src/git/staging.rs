//! Changing an index.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::output;
use crate::process::{Job, TimedOut};
use crate::{files, project};

/// Has `git` stage exactly `paths` as they are on disk. No name is read as a pattern.
pub fn stage(git: Job, paths: &[String]) -> Result<()> {
    update_index(git, &[], paths)
}

/// As [`stage`], with further `options` of `git update-index`.
pub fn update_index(git: Job, options: &[&str], paths: &[String]) -> Result<()> {
    let git = git.args(["update-index", "--add", "--remove", "--replace"]).args(options);
    // A file must go before the files of a folder that has taken its place.
    let mut paths = paths.to_vec();
    paths.sort_unstable();
    feed(git.args(["-z", "--stdin"]), &paths)
}

/// Each of `entries` is as `git ls-files --stage` prints it.
pub fn set_entries(git: Job, entries: &[String]) -> Result<()> {
    feed(git.args(["update-index", "-z", "--index-info"]), entries)
}

fn feed(git: Job, records: &[String]) -> Result<()> {
    if !records.is_empty() {
        output(git.input(records.join("\0")))?;
    }
    Ok(())
}

/// Runs git commands that store `paths` and lock the index of `checkout`.
pub fn changing_index<T>(
    checkout: &Path,
    paths: &[String],
    commands: impl FnOnce() -> Result<T>,
) -> Result<T> {
    const ROOM_FOR_TREES_AND_REFS: u64 = 64 << 10;
    let folder = project::git_folder(checkout);
    let size = |file: PathBuf| file.metadata().map_or(0, |it| it.len());
    let (index, lock) = (size(folder.join("index")), folder.join("index.lock"));
    // On a full disk git would leave half an object behind, and a step could not be taken back.
    let _room_to_undo = files::reserve_room(&folder, index)?;
    let objects: u64 = paths.iter().map(|path| size(checkout.join(path))).sum();
    files::reserve_room(&folder, objects + index + ROOM_FOR_TREES_AND_REFS)?;
    // An editor's `git status` may hold the lock for a moment, and git would give up at once.
    for _ in (0..40).take_while(|_| lock.exists()) {
        std::thread::sleep(Duration::from_millis(50));
    }
    commands().inspect_err(|error| {
        // Only Windows stops git without a chance to give the lock back.
        if cfg!(windows) && error.is::<TimedOut>() {
            let _ = std::fs::remove_file(&lock);
        }
    })
}
