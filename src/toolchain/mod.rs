//! Which tools a project uses for a file, where its own copies are, and how to run them safely.

mod evidence;
mod folder;
pub mod in_place;
mod invocation;
mod node;
mod poetry;
mod program;

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, anyhow};
pub use evidence::{BIOME_CONFIGURATIONS, Found, Sign, Tool, biome_enables};
pub use folder::{Folder, texts};
use git2::Repository;
pub use invocation::{
    Deadline, FILE, FILES, Invocation, MAX_FILE_ARGUMENTS, require_downloads, says_not_installed,
};
pub use program::{Program, Source};

use crate::project::{Project, is_checkout};
use crate::{git, paths};

/// The extensions of JavaScript and TypeScript.
pub const SCRIPTS: &str = "js jsx mjs cjs ts tsx mts cts";

/// Patterns for the files that hold tests.
pub const TEST_FILES: &[&str] = &[
    "{test,tests,__tests__,spec,e2e,*.tests}/",
    "*{.test,.spec,_test,_spec}.*",
    "test_*",
    "conftest.py",
    "*{test,tests}.{java,kt,cs,php,swift}",
];

/// Installed code, which is nobody's to change or check even where no ignore file says so.
const INSTALLED: [&str; 3] = ["node_modules", "site-packages", ".venv"];

/// Looks at each folder of a project once, however many files ask.
pub struct Toolchain<'a> {
    project: &'a Project,
    folders: RefCell<HashMap<PathBuf, Rc<Folder>>>,
    repositories: RefCell<HashMap<PathBuf, Option<Repository>>>,
}

/// A file of the project, and the folders above it.
pub struct Trail {
    /// With links followed.
    pub file: PathBuf,
    pub checkout: PathBuf,
    /// From the file's own folder up to the root of its checkout.
    folders: Vec<Rc<Folder>>,
    /// From there up to the project's root. A worktree or submodule may use what is installed there.
    outer: Vec<Rc<Folder>>,
}

impl<'a> Toolchain<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, folders: RefCell::default(), repositories: RefCell::default() }
    }

    /// `None` if the file is not the project's own. It need not exist.
    pub fn trail(&self, file: &Path) -> Option<Trail> {
        let file = paths::real(file);
        let checkout = self.project.checkout_of(&file)?;
        let below = file.strip_prefix(&checkout).ok()?;
        if below.iter().any(|name| INSTALLED.iter().any(|installed| name == *installed)) {
            return None;
        }
        let root = paths::real(&self.project.root);
        let above = |path: &Path, top: &Path| {
            let folders = path.ancestors().skip(1).take_while(|folder| folder.starts_with(top));
            folders.map(|folder| self.folder(folder)).collect::<Vec<_>>()
        };
        let (folders, outer) = (above(&file, &checkout), above(&checkout, &root));
        (!folders.is_empty()).then_some(Trail { file, checkout, folders, outer })
    }

    /// Whether git ignores the file. This opens the repository, so ask it last.
    pub fn is_ignored(&self, trail: &Trail) -> bool {
        let mut known = self.repositories.borrow_mut();
        let open = || is_checkout(&trail.checkout).then(|| git::open(&trail.checkout))?;
        let repository = known.entry(trail.checkout.clone()).or_insert_with(open);
        repository.as_ref().is_some_and(|repository| git::is_ignored(repository, &trail.file))
    }

    fn folder(&self, path: &Path) -> Rc<Folder> {
        let mut known = self.folders.borrow_mut();
        known.entry(path.to_owned()).or_insert_with(|| Rc::new(Folder::new(path))).clone()
    }
}

impl Trail {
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

    /// For when no tool was found: the sign of one may be in a file that could not be read. A tool
    /// that was found names such a cause itself.
    pub fn require_readable(&self) -> Result<()> {
        self.folders().find_map(Folder::flaw).map_or(Ok(()), |flaw| Err(anyhow!("{flaw}")))
    }

    /// Whether the file has one of the extensions or names in a list separated by spaces.
    pub fn is_one_of(&self, kinds: &str) -> bool {
        is_one_of(&self.file, kinds)
    }

    fn folders_from<'a>(&'a self, start: &'a Path) -> impl Iterator<Item = &'a Folder> + Clone {
        let all = self.folders.iter().chain(&self.outer).map(Rc::as_ref);
        all.filter(move |folder| start.starts_with(&folder.path))
    }
}

fn is_one_of(file: &Path, kinds: &str) -> bool {
    let spellings = [file.extension(), file.file_name()];
    let is = |kind| spellings.iter().flatten().any(|it| it.eq_ignore_ascii_case(kind));
    kinds.split(' ').any(is)
}
