//! Replacing a file without losing anything.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::append::append;
use super::read::{MAX_FILE_MIB, read};
use crate::{paths, state};

const DRAFT_PREFIX: &str = ".hookbelt-draft-";

/// Takes up `bytes` of the disk that holds `folder` until the result is dropped. Only a full disk is
/// an error: whatever else stands in the way, the writer that follows will name.
pub fn reserve_room(folder: &Path, bytes: u64) -> Result<Option<File>> {
    let nameless = tempfile::tempfile_in(folder).and_then(|mut file| {
        io::copy(&mut io::repeat(0).take(bytes.min(MAX_FILE_MIB << 20)), &mut file).and(Ok(file))
    });
    let full = [ErrorKind::StorageFull, ErrorKind::QuotaExceeded];
    ensure!(!nameless.as_ref().is_err_and(|it| full.contains(&it.kind())), "the disk is full");
    Ok(nameless.ok())
}

/// Gives `path` this content in one step, keeping its mode, owner and links. Creates what is missing.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    replace_real(&paths::real(path), content, None)
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Copies `path` to a new file beside it that is no more readable than itself, and returns that.
pub fn back_up(path: &Path) -> Result<PathBuf> {
    let content = read(path)?.with_context(|| format!("{} is gone", path.display()))?;
    for number in 1.. {
        let suffix = if number == 1 { "bak".to_owned() } else { format!("bak{number}") };
        let copy = path.with_added_extension(suffix);
        if fs::symlink_metadata(&copy).is_err() {
            replace_real(&copy, &content, fs::metadata(path).ok())
                .with_context(|| format!("cannot write {}", copy.display()))?;
        }
        if !copy.is_symlink() && read(&copy).is_ok_and(|kept| kept.as_ref() == Some(&content)) {
            return Ok(copy);
        }
    }
    anyhow::bail!("{} has too many backups", path.display())
}

/// A new file gets the mode and owner of `model`.
fn replace_real(target: &Path, content: &[u8], model: Option<Metadata>) -> Result<()> {
    let folder = target.parent().context("it is not a file")?;
    let existing = fs::symlink_metadata(target).ok();
    match &existing {
        Some(existing) => ensure!(existing.is_file(), "it is not a regular file"),
        None => fs::create_dir_all(folder)?,
    }
    // Renaming over a file would part it from its other hard links.
    #[cfg(unix)]
    if existing.as_ref().is_some_and(|file| std::os::unix::fs::MetadataExt::nlink(file) > 1) {
        return Ok(overwrite_in_place(target, content)?);
    }
    let swap_from =
        |drafts: &Path| swap(drafts, target, content, existing.as_ref().or(model.as_ref()));
    if cfg!(windows) {
        ensure!(
            existing.as_ref().is_none_or(|file| !file.permissions().readonly()),
            "it is read-only"
        );
        // A file takes its access rights from the folder that it was made in. An editor that
        // keeps one open often lets others write to it, but not replace it.
        return match swap_from(folder) {
            Err(_) if existing.is_some() => Ok(overwrite_in_place(target, content)?),
            swapped => Ok(swapped?),
        };
    }
    // A draft elsewhere is seen by no watcher, and litters no project if we are killed. It has to
    // be on the same file system, which only the attempt shows.
    let git_folder = folder.ancestors().map(|above| above.join(".git")).find(|git| git.is_dir());
    let cache = || state::cache_folder().ok().filter(|cache| state::create_private(cache).is_ok());
    if git_folder.or_else(cache).is_none_or(|drafts| swap_from(&drafts).is_err()) {
        swap_from(folder)?;
    }
    Ok(())
}

fn swap(drafts: &Path, target: &Path, content: &[u8], like: Option<&Metadata>) -> io::Result<()> {
    remove_stale_drafts(drafts);
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    if like.is_none() {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let mut draft = builder.prefix(DRAFT_PREFIX).tempfile_in(drafts)?;
    draft.as_file_mut().write_all(content)?;
    if let Some(like) = like {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away; everyone else ends up owning it, as with an editor.
            let _ = fchown(draft.as_file(), Some(like.uid()), Some(like.gid()));
        }
        draft.as_file().set_permissions(like.permissions())?;
    }
    // On Windows a virus scanner or an editor may hold the target for a moment.
    let mut pauses = [10, 40, 150, 400].into_iter().filter(|_| cfg!(windows));
    while let Err(refusal) = draft.persist(target) {
        std::thread::sleep(Duration::from_millis(pauses.next().ok_or(refusal.error)?));
        draft = refusal.file;
    }
    Ok(())
}

/// A killed run cannot remove its draft, so a later one does.
fn remove_stale_drafts(folder: &Path) {
    const STALE_AFTER: Duration = Duration::from_secs(60);
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    for draft in entries.filter(|it| it.file_name().to_string_lossy().starts_with(DRAFT_PREFIX)) {
        let age = draft.metadata().ok().and_then(|it| it.modified().ok()?.elapsed().ok());
        if age.is_some_and(|age| age > STALE_AFTER) {
            let _ = fs::remove_file(draft.path());
        }
    }
}

/// Needs no room for a draft, but is not one step. Prefer [`replace`].
pub fn overwrite_in_place(target: &Path, content: &[u8]) -> io::Result<()> {
    let mut file = OpenOptions::new().write(true).open(target)?;
    let old_length = file.metadata()?.len();
    // Growing first makes a full disk fail before any old byte is gone.
    append(&mut file, content.get(old_length as usize..).unwrap_or_default())?;
    file.rewind()?;
    file.write_all(content)?;
    file.set_len(content.len() as u64)
}
