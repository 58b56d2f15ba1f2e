//! The files that one word of a command stands for, with links followed and wildcards allowed for.

use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use crate::paths;
use crate::shell::{Command, Effect, Word};

const AS_THE_SHELL: MatchOptions = MatchOptions {
    case_sensitive: !cfg!(windows),
    require_literal_separator: true,
    require_literal_leading_dot: true,
};

#[derive(Clone)]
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

    pub fn of(command: &Command, effect: &Effect) -> Option<Self> {
        Some(Self::new(command, &effect.word, effect.path.as_ref()?))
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
    pub fn contains(&self, path: &Path) -> bool {
        self.fits(path, usize::MAX)
    }

    /// Whether `path` is the target itself.
    pub fn names(&self, path: &Path) -> bool {
        self.fits(path, 1)
    }

    /// Tries `path` and the folders above it, `tries` of them in all.
    fn fits(&self, path: &Path, tries: usize) -> bool {
        let Some(below) = paths::within(path, &self.base) else { return false };
        let mut candidates = Path::new(&below).ancestors().take(tries);
        let Some(wildcards) = &self.wildcards else {
            return candidates.any(|it| it.as_os_str().is_empty());
        };
        let Ok(pattern) = Pattern::new(wildcards) else { return true };
        // A pattern that matches nothing is passed on as a name, as `[id]` is.
        candidates
            .any(|it| pattern.matches_path_with(it, AS_THE_SHELL) || it == Path::new(wildcards))
    }

    /// What it stands for on the disk now. For a search, that is the folder in which it starts.
    pub fn matches(&self) -> impl Iterator<Item = PathBuf> {
        let base = paths::reachable(&self.base).map(|it| Pattern::escape(&it.to_string_lossy()));
        let pattern =
            base.map(|base| match self.wildcards.as_ref().filter(|it| !it.contains("**")) {
                Some(wildcards) => format!("{base}/{wildcards}"),
                None => base,
            });
        let found = pattern.and_then(|pattern| glob::glob_with(&pattern, AS_THE_SHELL).ok());
        found.into_iter().flatten().flatten()
    }

    /// Whether it takes in all of `folder`.
    pub fn takes_all_of(&self, folder: &Path) -> bool {
        if self.is_whole() {
            paths::is_within(folder, &self.base)
        } else {
            !self.is_search() && self.contains(folder)
        }
    }
}
