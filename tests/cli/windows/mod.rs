//! What only the Windows build does.

mod files;
mod lookup;
mod paths;
mod real_tools;
mod secrets;
mod undo;
mod update;

use std::fs::{File, OpenOptions};
use std::os::windows::fs::OpenOptionsExt;

use crate::harness::Project;

const SHARE_NOTHING: u32 = 0;
const SHARE_READ: u32 = 1;
const SHARE_WRITE: u32 = 2;

/// Keeps a file open, as another program would.
fn hold(project: &Project, name: &str, share_mode: u32) -> File {
    OpenOptions::new().read(true).share_mode(share_mode).open(project.path(name)).unwrap()
}

/// A folder whose name alone is longer than the 260 characters that Windows used to allow a path.
fn long_folder() -> String {
    ["a folder with a rather long name"; 9].join("/")
}
