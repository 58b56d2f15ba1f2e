//! Where the system has programs keep their own files.

use std::fs::DirBuilder;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// hookbelt's place in the system's cache folder. It may not exist yet.
pub fn cache_folder() -> Result<PathBuf> {
    // Windows has one folder for both caches and data.
    let name = if cfg!(windows) { r"hookbelt\cache" } else { "hookbelt" };
    let usual = || system_caches().map(|caches| caches.join(name));
    // In a container or sandbox, the home folder may be read-only.
    #[cfg(unix)]
    {
        static STAND_IN: std::sync::OnceLock<Option<PathBuf>> = std::sync::OnceLock::new();
        let find =
            || (!usual().is_ok_and(|it| write_access(&it).is_ok())).then(private_temp_folder)?;
        if let Some(stand_in) = STAND_IN.get_or_init(find) {
            return Ok(stand_in.clone());
        }
    }
    usual()
}

/// Where all programs keep their caches.
pub fn system_caches() -> Result<PathBuf> {
    system_folder("XDG_CACHE_HOME", ".cache", "Library/Caches")
}

/// Whether we may write in `folder`, or create it.
#[cfg(unix)]
fn write_access(folder: &Path) -> rustix::io::Result<()> {
    use rustix::fs::{Access, access};
    let mut answers = folder.ancestors().map(|above| access(above, Access::WRITE_OK));
    let missing = Err(rustix::io::Errno::NOENT);
    answers.find(|it| *it != missing).unwrap_or(missing)
}

/// Anyone can take a name in the temp folder first, so the folder has to prove to be ours.
#[cfg(unix)]
fn private_temp_folder() -> Option<PathBuf> {
    use std::os::unix::fs::MetadataExt;
    let user = rustix::process::geteuid().as_raw();
    let folder = std::env::temp_dir().join(format!("hookbelt-{user}"));
    create_private(&folder).ok()?;
    let found = folder.symlink_metadata().ok()?;
    (found.is_dir() && found.uid() == user && found.mode() & 0o077 == 0).then_some(folder)
}

/// hookbelt's place in the system's data folder, for what a person may come back for.
pub fn data_folder() -> Result<PathBuf> {
    let usual = system_folder("XDG_DATA_HOME", ".local/share", "Library/Application Support")?
        .join("hookbelt");
    // One that exists may be only read-only for now, as in an agent's sandbox, and is still the record.
    #[cfg(unix)]
    if !usual.exists()
        && let Err(rustix::io::Errno::ROFS | rustix::io::Errno::ACCESS) = write_access(&usual)
        && let Some(stand_in) = private_temp_folder()
    {
        return Ok(stand_in.join("hookbelt"));
    }
    Ok(usual)
}

fn system_folder(xdg_variable: &str, on_linux: &str, on_macos: &str) -> Result<PathBuf> {
    let (variable, in_home) = match std::env::consts::OS {
        "windows" => ("LOCALAPPDATA", r"AppData\Local"),
        "macos" => (xdg_variable, on_macos),
        _ => (xdg_variable, on_linux),
    };
    let named = std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    let folder = named.or_else(|| Some(std::env::home_dir()?.join(in_home)));
    folder.context("there is no home folder")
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
