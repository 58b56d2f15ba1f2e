//! A file's next content, written out in full before it takes the file's place.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use tempfile::NamedTempFile;

use crate::{paths, state};

const PREFIX: &str = ".hookbelt-draft-";

/// Has `install` move a draft with `content` to `target`. The draft has the mode, owner and
/// extended attributes of the file `like`.
pub fn install_with<T>(
    target: &Path,
    content: &[u8],
    like: Option<&Path>,
    install: impl Fn(NamedTempFile) -> io::Result<T>,
) -> io::Result<T> {
    let folder = target.parent().unwrap_or(target);
    let install_from = |drafts: &Path| install(write(drafts, content, like)?);
    // There a file takes its access rights from the folder that it was made in.
    if cfg!(windows) {
        return install_from(&paths::verbatim(folder));
    }
    // A draft elsewhere is seen by no watcher, and litters no project if we are killed. It has to
    // be on the same file system, which only the attempt shows.
    let git_folder = folder.ancestors().map(|above| above.join(".git")).find(|git| git.is_dir());
    let cache = || state::cache_folder().ok().filter(|cache| state::create_private(cache).is_ok());
    match git_folder.or_else(cache).map(|drafts| install_from(&drafts)) {
        Some(Ok(installed)) => Ok(installed),
        _ => install_from(folder),
    }
}

fn write(folder: &Path, content: &[u8], like: Option<&Path>) -> io::Result<NamedTempFile> {
    remove_stale(folder);
    let mut draft =
        tempfile::Builder::new().prefix(PREFIX).make_in(folder, |path| create(path, like))?;
    draft.as_file_mut().write_all(content)?;
    #[cfg(unix)]
    if let Some(like) = like {
        copy_metadata(like, draft.as_file())?;
    }
    Ok(draft)
}

#[cfg(unix)]
fn create(path: &Path, like: Option<&Path>) -> io::Result<File> {
    use std::os::unix::fs::OpenOptionsExt;
    let mode = if like.is_some() { 0o600 } else { 0o666 };
    OpenOptions::new().write(true).create_new(true).mode(mode).open(path)
}

/// A copy has the other streams of the file, which are the extended attributes of Windows.
#[cfg(windows)]
fn create(path: &Path, like: Option<&Path>) -> io::Result<File> {
    let Some(like) = like else { return File::create_new(path) };
    fs::copy(like, path)?;
    let file = OpenOptions::new().write(true).open(path)?;
    file.set_len(0)?;
    Ok(file)
}

#[cfg(unix)]
fn copy_metadata(from: &Path, to: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};

    use rustix::fs::{XattrFlags, fsetxattr, getxattr, getxattr_query, listxattr, listxattr_query};
    use rustix::io::Errno;

    let metadata = fs::metadata(from)?;
    // Only root may give a file away; everyone else ends up owning it, as with an editor.
    let _ = fchown(to, Some(metadata.uid()), Some(metadata.gid()));
    let mut names = vec![0; listxattr_query(from).unwrap_or_default()];
    let length = listxattr(from, &mut names).unwrap_or_default();
    for name in names[..length].split(|byte| *byte == 0).filter(|name| !name.is_empty()) {
        let copy = |size| {
            let mut value = vec![0; size];
            let length = getxattr(from, name, &mut value)?;
            fsetxattr(to, name, &value[..length], XattrFlags::empty())
        };
        match getxattr_query(from, name).and_then(copy) {
            // Some are the system's alone to set.
            Ok(()) | Err(Errno::PERM | Errno::ACCESS) => {}
            Err(error) => return Err(error.into()),
        }
    }
    to.set_permissions(metadata.permissions())
}

/// A killed run cannot remove its draft, so a later one does.
fn remove_stale(folder: &Path) {
    const STALE_AFTER: Duration = Duration::from_secs(60);
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    for draft in entries.filter(|it| it.file_name().to_string_lossy().starts_with(PREFIX)) {
        let age = draft.metadata().ok().and_then(|it| it.modified().ok()?.elapsed().ok());
        if age.is_some_and(|age| age > STALE_AFTER) {
            let _ = fs::remove_file(draft.path());
        }
    }
}
