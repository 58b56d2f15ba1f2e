//! The folders whose content nobody counts on.

use std::path::{Path, PathBuf};

use super::Project;
use crate::paths::{self, is_within};

const FIXED: &[&str] = &["/tmp", "/var/tmp", "/var/folders", "/dev/shm"];

pub struct TempFolders {
    folders: Vec<PathBuf>,
    home: Option<PathBuf>,
}

impl TempFolders {
    pub(super) fn of(project: &Project) -> Self {
        let fixed = FIXED.iter().map(|folder| project.resolve(folder, &project.cwd));
        let folders = fixed.chain([std::env::temp_dir()]).map(|it| paths::real(&it)).collect();
        Self { folders, home: project.real_home().map(Path::to_owned) }
    }

    /// Whether the real `path` is one of them itself.
    pub fn includes(&self, path: &Path) -> bool {
        self.folders.iter().any(|folder| folder == path)
    }

    /// Whether the real `path` is in one of them. A home folder that is kept there does not count.
    pub fn hold(&self, path: &Path) -> bool {
        let home = self.home.as_ref().filter(|home| is_within(path, home));
        let holds =
            |folder| is_within(path, folder) && !home.is_some_and(|it| is_within(it, folder));
        self.folders.iter().map(PathBuf::as_path).any(holds)
    }
}
