//! Where a command's target lies, with links followed and wildcards allowed for.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use super::Guard;
use crate::paths;
use crate::project::TempFolders;
use crate::shell::{Command, Word};
use crate::text::among;

pub(super) struct Target {
    /// The part before any wildcard.
    pub base: PathBuf,
    /// The rest, if there is a wildcard.
    pub wildcards: Option<String>,
}

impl Target {
    pub fn new(command: &Command, word: &Word, path: &Path) -> Self {
        // A bracket in the name of the working folder is no wildcard.
        let is_plain = |above: &&Path| {
            !word.glob
                || !above.to_string_lossy().contains(['*', '?', '['])
                || command.cwd.as_ref().is_some_and(|cwd| cwd.starts_with(above))
        };
        let base = path.ancestors().find(is_plain).unwrap_or(path);
        let wildcards = paths::within(path, base).filter(|rest| !rest.is_empty());
        let base = match (base.parent(), base.file_name()) {
            // A path for another system, such as `D:/x` on Linux.
            _ if !base.has_root() => base.to_owned(),
            // Deleting a link leaves what it leads to, unless a slash follows.
            (Some(parent), Some(name))
                if wildcards.is_none()
                    && !word.text.ends_with(['/', '.'])
                    && paths::is_link(base) =>
            {
                paths::real(parent).join(name)
            }
            _ => paths::real(base),
        };
        Self { base, wildcards }
    }

    pub fn path(&self) -> PathBuf {
        self.wildcards.as_ref().map_or_else(|| self.base.clone(), |rest| self.base.join(rest))
    }

    /// Whether it is the base folder, or all that is in it.
    pub fn is_whole(&self) -> bool {
        matches!(self.wildcards.as_deref(), None | Some("*" | "**" | "**/*" | "*.*" | "*/*"))
    }

    /// Whether it stands for whatever a search turns up.
    pub fn is_search(&self) -> bool {
        self.wildcards.as_ref().is_some_and(|rest| rest.starts_with("**") || rest == "?*")
    }

    /// Whether `path` is the target or lies below it.
    pub fn holds(&self, path: &Path) -> bool {
        let Some(below) = paths::within(path, &self.base) else { return false };
        let Some(wildcards) = &self.wildcards else { return true };
        let options = MatchOptions {
            case_sensitive: !cfg!(windows),
            require_literal_separator: true,
            require_literal_leading_dot: true,
        };
        let Ok(pattern) = Pattern::new(wildcards) else { return true };
        // A pattern that matches nothing is passed on as a name, as `[id]` is.
        Path::new(&below)
            .ancestors()
            .any(|above| pattern.matches_path_with(above, options) || above == Path::new(wildcards))
    }

    /// Whether it takes in all of `folder`.
    pub fn swallows(&self, folder: &Path) -> bool {
        if self.is_whole() {
            is_within(folder, &self.base)
        } else {
            !self.is_search() && self.holds(folder)
        }
    }
}

pub(super) fn is_within(path: &Path, folder: &Path) -> bool {
    paths::within(path, folder).is_some()
}

/// The folders that targets are measured against, with links followed.
pub(super) struct Landmarks {
    pub home: Option<PathBuf>,
    pub root: PathBuf,
    /// The root again, or the linked worktree that Claude is in.
    pub checkout: PathBuf,
    temp_folders: OnceCell<TempFolders>,
}

impl Guard<'_> {
    pub(super) fn landmarks(&self) -> &Landmarks {
        self.landmarks.get_or_init(|| Landmarks {
            home: self.project.home.as_deref().map(paths::real),
            root: paths::real(&self.project.root),
            checkout: paths::real(&self.project.checkout()),
            temp_folders: OnceCell::new(),
        })
    }

    pub(super) fn is_temporary(&self, path: &Path) -> bool {
        self.landmarks().temp_folders.get_or_init(|| TempFolders::of(self.project)).hold(path)
    }
}

/// Whether `path` is a drive, a top folder, somebody's home, or part of the operating system.
pub(super) fn is_system(path: &Path) -> bool {
    let text = paths::slashed(path).to_lowercase();
    let names: Vec<_> =
        text.split('/').filter(|name| !name.is_empty() && !name.ends_with(':')).collect();
    // macOS keeps `/etc` and `/var` under `/private`.
    match names.strip_prefix(&["private"]).unwrap_or(&names) {
        ["usr", "local" | "src", _, ..] => false,
        [] | [_] | ["home" | "users", _] | ["var", "lib" | "log" | "db"] => true,
        [top, ..] => among("bin boot dev etc lib lib64 sbin sys usr system library windows", top),
    }
}
