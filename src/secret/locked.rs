//! On Windows, a program can keep all others from reading a file, and then print what it holds.

use std::fs::File;

use anyhow::{Result, bail};

use super::hidden_files;
use crate::paths::Shape;
use crate::policy::{PathRules, built_in};
use crate::project::Project;

const ERROR_SHARING_VIOLATION: i32 = 32;

/// An error if the values of a dotenv file cannot be learnt just now. Other hidden files, such as
/// a database, may be locked all day.
pub fn require_unlocked(project: &Project, rules: &PathRules) -> Result<()> {
    for path in hidden_files::find(project, rules) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if built_in::covers(built_in::DOTENV, &name, Shape::File)
            && File::open(&path).is_err_and(|it| it.raw_os_error() == Some(ERROR_SHARING_VIOLATION))
        {
            bail!("another program has locked {}, so its secrets are unknown", project.show(&path));
        }
    }
    Ok(())
}
