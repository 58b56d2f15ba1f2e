//! What a folder or a wildcard stands for, within a budget.

use std::cell::Cell;
use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use crate::paths;

/// The most entries that are looked at for one call, nearest first.
const MAX_ENTRIES: usize = 10_000;

/// Each is tried on every entry. Ignoring the rest only makes protect stricter.
const MAX_EXCEPTIONS: usize = 64;

/// Full of other people's keys and lockfiles, and too large to look through.
const GENERATED: &[&str] = &[
    ".git",
    "node_modules",
    "target",
    "dist",
    "build",
    ".next",
    ".venv",
    "venv",
    "site-packages",
    "__pycache__",
    ".cache",
    ".terraform",
];

pub struct Entry {
    pub path: PathBuf,
    pub is_folder: bool,
    pub is_link: bool,
}

pub struct Walker {
    budget: Cell<usize>,
}

pub fn is_generated(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| GENERATED.iter().any(|it| name == *it))
}

impl Walker {
    pub fn new() -> Self {
        Self { budget: Cell::new(MAX_ENTRIES) }
    }

    /// Everything below `folder`, down to `max_depth` levels.
    pub fn below(&self, folder: &Path, max_depth: usize) -> Vec<Entry> {
        let mut entries = Vec::new();
        let mut pending =
            VecDeque::from_iter(paths::reachable(folder).map(|it| (it.to_owned(), 1)));
        while let Some((folder, depth)) = pending.pop_front().filter(|_| self.budget.get() > 0) {
            for entry in
                fs::read_dir(folder).into_iter().flatten().flatten().take(self.budget.get())
            {
                self.budget.set(self.budget.get() - 1);
                let (path, Ok(kind)) = (entry.path(), entry.file_type()) else { continue };
                if kind.is_dir() && depth < max_depth && !is_generated(&path) {
                    pending.push_back((path.clone(), depth + 1));
                }
                entries.push(Entry { path, is_folder: kind.is_dir(), is_link: kind.is_symlink() });
            }
        }
        entries
    }

    /// The entries that a path with wildcards matches. Bash's `*` leaves out names with a leading dot.
    pub fn expand(&self, wildcard: &Path, skips_dotfiles: bool) -> Vec<Entry> {
        let is_plain = |folder: &&Path| {
            !folder.to_string_lossy().contains(['*', '?', '[']) || paths::is_folder(folder)
        };
        let base = wildcard.ancestors().skip(1).find(is_plain).unwrap_or(wildcard);
        let rest = paths::within(wildcard, base).unwrap_or_default();
        let Ok(pattern) = Pattern::new(&rest.replace("[^", "[!")) else { return Vec::new() };
        let is_deep = rest.contains("**");
        let options = MatchOptions {
            case_sensitive: false,
            require_literal_separator: true,
            require_literal_leading_dot: skips_dotfiles && !is_deep,
        };
        let mut entries =
            self.below(base, if is_deep { usize::MAX } else { rest.split('/').count() });
        entries.retain(|entry| {
            paths::within(&entry.path, base).is_some_and(|it| pattern.matches_with(&it, options))
        });
        entries
    }
}

/// Drops the `entries` that a search for `wildcard` is told to leave out. A folder whose content is
/// left out goes too, unless the command would go `into_folders` by itself.
pub fn leave_out(entries: &mut Vec<Entry>, wildcard: &Path, except: &[String], into_folders: bool) {
    let root = wildcard.ancestors().skip(1).find(|above| !above.ends_with("**"));
    let patterns: Vec<_> =
        except.iter().take(MAX_EXCEPTIONS).filter_map(|it| Pattern::new(it).ok()).collect();
    entries.retain(|entry| {
        let Some(below) = root.and_then(|root| paths::within(&entry.path, root)) else {
            return true;
        };
        let is_left_out = |path: String| patterns.iter().any(|pattern| pattern.matches(&path));
        let is_emptied = entry.is_folder && !into_folders && is_left_out(format!("/{below}/"));
        !is_emptied && !is_left_out(format!("/{below}"))
    });
}
