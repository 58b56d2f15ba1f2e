//! Finding a program by name, never in the working folder.

use std::env;
use std::fmt;
use std::path::{Path, PathBuf};

/// The error of a program that is not installed. The person is told once per session.
#[derive(Debug)]
pub struct Missing(pub String);

impl fmt::Display for Missing {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} is not installed, or not on PATH", self.0)
    }
}

impl std::error::Error for Missing {}

pub fn find_on_path(name: &str) -> Result<PathBuf, Missing> {
    let path = env::var_os("PATH").unwrap_or_default();
    // An empty or relative entry means the working folder, which may be a stranger's repository.
    env::split_paths(&path)
        .filter(|folder| folder.is_absolute())
        .find_map(|folder| find_in(&folder, name))
        .ok_or_else(|| Missing(name.to_owned()))
}

/// The executable `name` in `folder`, with any extension from PATHEXT on Windows.
pub fn find_in(folder: &Path, name: &str) -> Option<PathBuf> {
    which::which(folder.join(name)).ok()
}
