//! What a folder or a wildcard stands for.
//!
//! Listing a folder is far cheaper than judging what is in it, so a walk only marks the entries
//! whose name, or whose folder's name, could belong to a protected path.

use std::cell::Cell;
use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use glob::{MatchOptions, Pattern};

use crate::paths::{self, Shape};
use crate::project::NameFilter;
use crate::shell::{Dialect, Effect, Origin};

/// For one call. Past either, protect asks.
pub const MAX_ENTRIES: usize = 1_000_000;
pub const MAX_TIME: Duration = Duration::from_secs(10);

/// Each is tried on every entry. Ignoring the rest only makes protect stricter.
const MAX_EXCEPTIONS: usize = 64;

#[derive(Clone)]
pub struct WalkEntry {
    pub path: PathBuf,
    pub is_folder: bool,
    pub is_link: bool,
    /// If not, neither it nor what it links to is protected.
    pub is_candidate: bool,
}

impl WalkEntry {
    pub fn shape(&self) -> Shape {
        if self.is_folder { Shape::Folder } else { Shape::File }
    }
}

/// What all walks of one call may spend.
pub struct Budget {
    entries: Cell<usize>,
    deadline: Instant,
}

impl Budget {
    pub fn new() -> Self {
        Self { entries: Cell::new(MAX_ENTRIES), deadline: Instant::now() + MAX_TIME }
    }

    pub fn is_spent(&self) -> bool {
        self.entries.get() == 0
    }
}

pub struct Walker<'a> {
    pub budget: &'a Budget,
    pub filter: &'a NameFilter,
}

/// Whether `path` is part of an installed dependency.
pub fn is_in_package(path: &Path) -> bool {
    path.ancestors().skip(2).any(holds_packages)
}

pub fn holds_packages(folder: &Path) -> bool {
    folder.ends_with("node_modules") || folder.ends_with("site-packages")
}

impl Walker<'_> {
    /// The entries below `root` that `keeps` wants, nearest first, from the folders that it `enters`.
    pub fn below(
        &self,
        root: &Path,
        enters: impl Fn(&WalkEntry) -> bool,
        keeps: impl Fn(&WalkEntry) -> bool,
    ) -> Vec<WalkEntry> {
        let mut kept = Vec::new();
        let mut pending = VecDeque::from([self.start(root)]);
        while let Some(folder) = pending.pop_front() {
            for entry in self.list(&folder) {
                if entry.is_folder && !entry.path.ends_with(".git") && enters(&entry) {
                    pending.push_back(entry.clone());
                }
                kept.extend(keeps(&entry).then_some(entry));
            }
        }
        kept
    }

    /// The entries that a path with wildcards matches.
    pub fn expand(
        &self,
        wildcard: &Path,
        dialect: Dialect,
        enters: impl Fn(&WalkEntry) -> bool,
    ) -> Vec<WalkEntry> {
        let is_plain = |folder: &&Path| {
            !folder.to_string_lossy().contains(['*', '?', '[']) || paths::is_folder(folder)
        };
        let base = wildcard.ancestors().skip(1).find(is_plain).unwrap_or(wildcard);
        let rest = paths::within(wildcard, base).unwrap_or_default().replace("[^", "[!");
        let is_deep = rest.contains("**");
        let options = MatchOptions {
            case_sensitive: false,
            require_literal_separator: true,
            require_literal_leading_dot: dialect == Dialect::Bash && !is_deep,
        };
        let fits = |pattern: &Option<Pattern>, text: &str| {
            pattern.as_ref().is_some_and(|it| it.matches_with(text, options))
        };
        if is_deep {
            let pattern = Pattern::new(&rest).ok();
            return self.below(base, enters, |entry| {
                paths::within(&entry.path, base).is_some_and(|below| fits(&pattern, &below))
            });
        }
        rest.split('/').fold(vec![self.start(base)], |folders, name| {
            let pattern = Pattern::new(name).ok();
            let folders = folders.iter().filter(|it| it.is_folder || it.is_link);
            let entries = folders.flat_map(|folder| self.list(folder));
            entries
                .filter(|it| {
                    fits(&pattern, &it.path.file_name().unwrap_or_default().to_string_lossy())
                })
                .collect()
        })
    }

    fn start(&self, folder: &Path) -> WalkEntry {
        let real = paths::real(folder);
        let is_candidate =
            folder.iter().chain(&real).any(|name| self.filter.matches(&name.to_string_lossy()));
        WalkEntry { path: folder.to_owned(), is_folder: true, is_link: false, is_candidate }
    }

    fn list(&self, folder: &WalkEntry) -> impl Iterator<Item = WalkEntry> + use<'_> {
        let is_in_candidate = folder.is_candidate;
        let left = &self.budget.entries;
        if Instant::now() > self.budget.deadline {
            left.set(0);
        }
        let listing = paths::reachable(&folder.path)
            .filter(|_| left.get() > 0)
            .and_then(|it| fs::read_dir(it).ok());
        listing.into_iter().flatten().flatten().take(left.get()).filter_map(move |entry| {
            left.set(left.get().saturating_sub(1));
            let (path, kind) = (entry.path(), entry.file_type().ok()?);
            let is_candidate = is_in_candidate
                || kind.is_symlink()
                || self.filter.matches(&path.file_name()?.to_string_lossy());
            Some(WalkEntry {
                path,
                is_folder: kind.is_dir(),
                is_link: kind.is_symlink(),
                is_candidate,
            })
        })
    }
}

/// Drops the `entries` that a search for `wildcard` is told to leave out. A folder whose content is
/// left out goes too, unless the command would go into it by itself.
pub fn leave_out(entries: &mut Vec<WalkEntry>, wildcard: &Path, effect: &Effect) {
    let Origin::Except(except) = &effect.word.origin else { return };
    let root = wildcard.ancestors().skip(1).find(|above| !above.ends_with("**"));
    let patterns: Vec<_> =
        except.iter().take(MAX_EXCEPTIONS).filter_map(|it| Pattern::new(it).ok()).collect();
    entries.retain(|entry| {
        let Some(below) = root.and_then(|root| paths::within(&entry.path, root)) else {
            return true;
        };
        let is_left_out = |path: String| patterns.iter().any(|pattern| pattern.matches(&path));
        let is_emptied = entry.is_folder && !effect.recursive && is_left_out(format!("/{below}/"));
        !is_emptied && !is_left_out(format!("/{below}"))
    });
}
