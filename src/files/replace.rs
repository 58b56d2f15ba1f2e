//! Replacing a file without losing anything.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use tempfile::NamedTempFile;

use super::append::append;
use super::draft;
use super::read::{MAX_FILE_MIB, read};
use crate::paths;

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

/// An error if `path` is read-only. Renaming over it, or being root, would not stop at that.
pub fn require_writable(path: &Path) -> Result<()> {
    let is_read_only = fs::metadata(path).is_ok_and(|file| file.permissions().readonly());
    #[cfg(unix)]
    let is_read_only = is_read_only
        || rustix::fs::access(path, rustix::fs::Access::WRITE_OK) == Err(rustix::io::Errno::ACCESS);
    if is_read_only {
        return Err(anyhow!("it is read-only").context(format!("cannot write {}", path.display())));
    }
    Ok(())
}

/// Gives `path` this content in one step, keeping its mode, owner, links and extended attributes.
/// Creates what is missing.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    require_writable(path)?;
    replace_real(&paths::real(path), content, None)
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Before `path` is changed, copies it to a new file beside it that is no more readable than itself.
pub fn back_up(path: &Path) -> Result<PathBuf> {
    require_writable(path)?;
    let content = read(path)?.with_context(|| format!("{} is gone", path.display()))?;
    for number in 1.. {
        let suffix = if number == 1 { "bak".to_owned() } else { format!("bak{number}") };
        let copy = path.with_added_extension(suffix);
        if fs::symlink_metadata(&copy).is_err() {
            replace_real(&copy, &content, Some(path))
                .with_context(|| format!("cannot write {}", copy.display()))?;
        }
        if !copy.is_symlink() && read(&copy).is_ok_and(|kept| kept.as_ref() == Some(&content)) {
            return Ok(copy);
        }
    }
    anyhow::bail!("{} has too many backups", path.display())
}

/// A new file takes after `like`.
fn replace_real(target: &Path, content: &[u8], like: Option<&Path>) -> Result<()> {
    let install = |like| draft::install_with(target, content, like, |draft| rename(draft, target));
    let Ok(existing) = fs::symlink_metadata(target) else {
        fs::create_dir_all(target.parent().context("it is not a file")?)?;
        return Ok(install(like)?);
    };
    ensure!(existing.is_file(), "it is not a regular file");
    let in_place = || overwrite(&mut OpenOptions::new().write(true).open(target)?, content);
    if has_other_names(&existing) {
        return Ok(in_place()?);
    }
    match install(Some(target)) {
        // An editor that keeps a file open often lets others write to it, but not replace it.
        Err(_) if cfg!(windows) => Ok(in_place()?),
        installed => Ok(installed?),
    }
}

/// Renaming over such a file would part it from its other hard links.
#[cfg(unix)]
pub(super) fn has_other_names(file: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(file) > 1
}

#[cfg(windows)]
fn has_other_names(_: &fs::Metadata) -> bool {
    false
}

/// How long to wait, time after time, for a virus scanner or an editor to let go of a file.
pub(super) const PAUSES_MS: [u64; 5] = [2, 10, 40, 150, 400];

fn rename(mut draft: NamedTempFile, target: &Path) -> io::Result<()> {
    let mut pauses = PAUSES_MS.into_iter().filter(|_| cfg!(windows));
    while let Err(refusal) = draft.persist(paths::verbatim(target)) {
        std::thread::sleep(Duration::from_millis(pauses.next().ok_or(refusal.error)?));
        draft = refusal.file;
    }
    Ok(())
}

/// Keeps the file itself, but is not one step.
pub(super) fn overwrite(file: &mut File, content: &[u8]) -> io::Result<()> {
    let old_length = file.metadata()?.len();
    // Growing first makes a full disk fail before any old byte is gone.
    append(file, content.get(old_length as usize..).unwrap_or_default())?;
    file.rewind()?;
    file.write_all(content)?;
    file.set_len(content.len() as u64)
}
