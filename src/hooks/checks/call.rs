//! How a check is started.

use std::ffi::OsString;
use std::path::PathBuf;

use super::skipping::Skipping;
use crate::toolchain::{Folder, Source};

#[derive(Default)]
pub struct Call {
    pub arguments: Vec<String>,
    pub folder: PathBuf,
    pub variables: Vec<(&'static str, OsString)>,
    pub skipping: Option<Skipping>,
    /// Where they are not the row's.
    pub name: Option<String>,
    pub source: Option<Source<'static>>,
}

pub fn call(folder: &Folder, arguments: &[&str]) -> Call {
    let arguments = arguments.iter().map(|&argument| argument.to_owned()).collect();
    Call { arguments, folder: folder.path.clone(), ..Call::default() }
}
