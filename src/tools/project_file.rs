//! A file of the project, and the folders above it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, anyhow};
use git2::Repository;

use super::Folder;
use crate::project::{Project, is_checkout};
use crate::{git, paths};

/// A file type: a shell script that has no extension, and is known by its first line.
pub const SHELL_SCRIPT: &str = "#!";
/// A file type that every file has.
pub const ANY_FILE: &str = "*";

/// Installed code, which is nobody's to change or check even where no ignore file says so.
const INSTALLED: [&str; 3] = ["node_modules", "site-packages", ".venv"];

/// Looks at each folder of a project once, however many files ask.
pub struct Locator<'a> {
    project: &'a Project,
    folders: RefCell<HashMap<PathBuf, Rc<Folder>>>,
    repositories: RefCell<HashMap<PathBuf, Option<Rc<Repository>>>>,
}

#[derive(Clone)]
pub struct ProjectFile {
    /// With links followed.
    pub path: PathBuf,
    pub checkout: PathBuf,
    /// From the file's own folder up to the root of its checkout.
    folders: Vec<Rc<Folder>>,
    /// From there up to the project's root. A worktree or submodule may use what is installed there.
    outer: Vec<Rc<Folder>>,
}

impl<'a> Locator<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, folders: RefCell::default(), repositories: RefCell::default() }
    }

    /// `None` if the file is not the project's own. It need not exist.
    pub fn locate(&self, path: &Path) -> Option<ProjectFile> {
        let path = paths::real(path);
        let checkout = self.project.checkout_of(&path)?;
        let below = path.strip_prefix(&checkout).ok()?;
        if below.iter().any(|name| INSTALLED.iter().any(|installed| name == *installed)) {
            return None;
        }
        let root = paths::real(&self.project.root);
        let above = |path: &Path, top: &Path| {
            let folders = path.ancestors().skip(1).take_while(|folder| folder.starts_with(top));
            folders.map(|folder| self.folder(folder)).collect::<Vec<_>>()
        };
        let (folders, outer) = (above(&path, &checkout), above(&checkout, &root));
        (!folders.is_empty()).then_some(ProjectFile { path, checkout, folders, outer })
    }

    /// Whether git ignores the file. This opens the repository, so ask it last.
    pub fn is_ignored(&self, file: &ProjectFile) -> bool {
        self.repository(&file.checkout).is_some_and(|it| git::is_ignored(&it, &file.path))
    }

    /// Opening one takes a hundred system calls.
    pub(super) fn repository(&self, checkout: &Path) -> Option<Rc<Repository>> {
        let open = || is_checkout(checkout).then(|| git::open(checkout))?.map(Rc::new);
        self.repositories.borrow_mut().entry(checkout.to_owned()).or_insert_with(open).clone()
    }

    fn folder(&self, path: &Path) -> Rc<Folder> {
        let mut known = self.folders.borrow_mut();
        known.entry(path.to_owned()).or_insert_with(|| Rc::new(Folder::new(path))).clone()
    }
}

impl ProjectFile {
    /// Nearest first, up to the root of the checkout.
    pub fn folders(&self) -> impl Iterator<Item = &Folder> + Clone {
        self.folders.iter().map(Rc::as_ref)
    }

    pub fn own_folder(&self) -> &Folder {
        &self.folders[0]
    }

    pub fn root(&self) -> &Folder {
        &self.folders[self.folders.len() - 1]
    }

    pub fn nearest_with(&self, name: &str) -> Option<&Folder> {
        self.folders().find(|folder| folder.has(name))
    }

    /// The file's path from `folder`, with slashes.
    pub fn below(&self, folder: &Folder) -> String {
        paths::within(&self.path, &folder.path).unwrap_or_default()
    }

    /// For when no tool was found: the marker of one may be in a file that could not be read. A
    /// tool that was found names such a cause itself.
    pub(super) fn require_readable(&self) -> Result<()> {
        self.folders().find_map(Folder::flaw).map_or(Ok(()), |flaw| Err(anyhow!("{flaw}")))
    }

    /// Where programs may be installed: `start` and above, beyond the checkout too.
    pub(super) fn folders_from<'a>(
        &'a self,
        start: &'a Path,
    ) -> impl Iterator<Item = &'a Folder> + Clone {
        let all = self.folders.iter().chain(&self.outer).map(Rc::as_ref);
        all.filter(move |folder| start.starts_with(&folder.path))
    }
}

/// A type is an extension, a whole name, [`SHELL_SCRIPT`] or [`ANY_FILE`].
pub fn has_type(path: &Path, types: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    types.iter().any(|&wanted| match wanted {
        ANY_FILE => true,
        SHELL_SCRIPT => !name.contains(&b'.') && is_run_by(path, &["sh", "bash", "dash", "mksh"]),
        _ => name.len().checked_sub(wanted.len()).is_some_and(|start| {
            name[start..].eq_ignore_ascii_case(wanted.as_bytes())
                && (start == 0 || name[start - 1] == b'.')
        }),
    })
}

/// Whether the file's `#!` line names one of `interpreters`.
pub(super) fn is_run_by(path: &Path, interpreters: &[&str]) -> bool {
    let mut start = [0; 64];
    let read = || File::open(path).and_then(|mut file| file.read(&mut start)).ok();
    let length = path.is_file().then(read).flatten().unwrap_or(0);
    let start = String::from_utf8_lossy(&start[..length]);
    let line = start.lines().next().and_then(|line| line.strip_prefix("#!"));
    line.is_some_and(|line| line.split([' ', '/']).any(|word| interpreters.contains(&word)))
}
