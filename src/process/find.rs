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

/// The executable `name` in `folder`. On Windows it has an extension from PATHEXT, a real
/// program's before a batch file's, and none that needs an interpreter, such as `.js`.
pub fn find_in(folder: &Path, name: &str) -> Option<PathBuf> {
    let mut found = which::which_all(folder.join(name)).ok()?;
    if !cfg!(windows) {
        return found.next();
    }
    found
        .filter(|program| has_extension(program, ["exe", "com"]) || is_batch_file(program))
        .min_by_key(|program| is_batch_file(program))
}

pub(super) fn is_batch_file(program: &Path) -> bool {
    cfg!(windows) && has_extension(program, ["cmd", "bat"])
}

fn has_extension(path: &Path, any_of: [&str; 2]) -> bool {
    path.extension().is_some_and(|found| any_of.iter().any(|one| found.eq_ignore_ascii_case(one)))
}
