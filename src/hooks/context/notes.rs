//! Finds and reads the files that people write for Claude.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::files;
use crate::hooks::Call;
use crate::hooks::protect::Policy;
use crate::project::Project;

pub struct Note {
    /// As a message should name it.
    pub name: String,
    /// With line feeds only.
    pub text: String,
}

/// `None` if there is no such file. A file that `protect` hides is an error.
pub fn read(call: &Call, name: &str) -> Result<Option<Note>> {
    let Some(path) = find(call.project, name) else { return Ok(None) };
    let name = call.project.show(&path);
    let is_hidden = Policy::of(call.project, call.config)?.hides(&path).is_some();
    ensure!(!is_hidden, "{name} is a hidden file or a link to one, so Claude is not given it");
    let text = files::read_text(&path)?;
    Ok(text.map(|text| Note { name, text: text.replace("\r\n", "\n").replace('\r', "\n") }))
}

/// A personal file is often untracked, so a worktree falls back on the main checkout's.
pub fn find(project: &Project, name: &str) -> Option<PathBuf> {
    let checkout = project.checkout();
    let worktree = (checkout != project.root).then_some(&checkout);
    let folders = worktree.into_iter().chain([&project.start, &project.root]);
    let mut places: Vec<_> = folders.map(|folder| project.resolve(name, folder)).collect();
    places.dedup();
    places.into_iter().flat_map(usual_spellings).find(|path| path.symlink_metadata().is_ok())
}

/// `todo.md` is found for `TODO.md` on macOS and Windows, so it is on Linux too.
fn usual_spellings(path: PathBuf) -> Vec<PathBuf> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let upper_until = |end: usize| name[..end].to_uppercase() + &name[end..];
    let ends = [0, name.ceil_char_boundary(1), name.rfind('.').unwrap_or(0), name.len()];
    let others = ends.map(|end| path.with_file_name(upper_until(end)));
    [path.clone()].into_iter().chain(others.into_iter().filter(|other| *other != path)).collect()
}
