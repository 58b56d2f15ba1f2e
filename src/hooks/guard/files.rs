//! What deleting or overwriting files would lose.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Guard;
use super::losses::{self, Loss};
use super::rules::Rule;
use super::target::Target;
use crate::git::{self, StatusEntry};
use crate::paths;
use crate::project::{self, generated};
use crate::shell::Command;

/// After this many narrow questions, one about the whole checkout is cheaper.
const MAX_NARROW_LOOKS: usize = 8;
/// An ignored folder with more files is named as a whole.
const MAX_LISTED: usize = 1_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent<'a> {
    Files,
    Trees,
    /// The files below the target that this folder has too, and so replaces when it is copied there.
    AlsoIn(&'a Path),
}

/// What git has said so far, by the path that it was asked about.
#[derive(Default)]
pub(super) struct Statuses(BTreeMap<PathBuf, Vec<StatusEntry>>);

impl Statuses {
    fn around(&mut self, path: &Path, checkout: &Path) -> Result<&[StatusEntry]> {
        let path = if self.0.len() < MAX_NARROW_LOOKS { path } else { checkout };
        if !self.0.contains_key(path) {
            let relative = paths::within(path, checkout).unwrap_or_default();
            let changes = losses::changes(checkout, &[&format!(":(literal)./{relative}")])?;
            self.0.insert(path.to_owned(), changes);
        }
        Ok(&self.0[path])
    }
}

impl Guard<'_> {
    /// Asks if `target` holds uncommitted work. Outside a checkout there is nothing to go by.
    pub(super) fn check_files(
        &mut self,
        rule: &'static Rule,
        command: &Command,
        target: &Target,
        extent: Extent,
    ) {
        let is_there = paths::exists(&target.base) && !paths::is_link(&target.base);
        let Some(checkout) = project::nearest_checkout(&target.base).filter(|_| is_there) else {
            return;
        };
        let mut files = match self.statuses.around(&target.base, checkout) {
            Ok(changes) => uncommitted(changes, checkout, target, extent),
            Err(error) => return self.undecided(format!("{error:#}")),
        };
        let is_sure = self.earlier.left_files_alone(checkout) || self.scripts.is_inside();
        let stashed = self.earlier.stashed(checkout).filter(|_| is_sure);
        files.retain(|file| !stashed.is_some_and(|stash| stash.takes(file)));
        // Build scripts give their output any name.
        files.retain(|file| !(file.is_ignored() && self.scripts.is_inside()));
        if extent != Extent::Trees {
            let is_saved = |file: &StatusEntry| {
                self.earlier.committed || self.earlier.may_have_copied(&checkout.join(&file.path))
            };
            files.retain(|file| !is_saved(file));
        }
        if !files.is_empty() {
            // An earlier `mv` or git command may put the person's work into a folder.
            let is_complete = extent != Extent::Trees
                || !self.earlier.may_have_moved_work_into(target)
                || files.iter().all(StatusEntry::is_ignored);

            let loss = Loss { checkout: checkout.to_owned(), files, commits: 0, is_complete };
            self.report_loss(rule, command, loss);
        }
    }
}

fn uncommitted(
    changes: &[StatusEntry],
    checkout: &Path,
    target: &Target,
    extent: Extent,
) -> Vec<StatusEntry> {
    let is_hit = |path: &Path| match extent {
        Extent::Files => target.names(path),
        Extent::Trees => target.contains(path),
        Extent::AlsoIn(source) => {
            let in_source = paths::within(path, &target.base).map(|below| source.join(below));
            target.contains(path) && in_source.is_some_and(|it| paths::exists(&it))
        }
    };
    let is_output = names_output(checkout, target);
    let mut lost = Vec::new();
    for change in changes {
        let path = checkout.join(change.path.trim_end_matches('/'));
        if change.is_ignored() {
            let start = if paths::is_within(&target.base, &path) { &target.base } else { &path };
            if (start == &target.base || is_hit(start))
                && !generated::is_output_if_ignored(&change.path)
            {
                lost.extend(ignored_files(checkout, start, &is_hit));
            }
        } else if is_hit(&path)
            && path.exists()
            && !(change.is_untracked() && is_output(&change.path))
        {
            lost.push(StatusEntry { path: change.path.clone(), code: change.code });
        }
    }
    lost
}

/// Tells whether an untracked file is a tool's output. A folder such as `build` counts only if the
/// command names it, it is not in `src`, and git has nothing in it: `rm -r src` loses `src/build`.
fn names_output(checkout: &Path, target: &Target) -> impl Fn(&str) -> bool {
    let spelt = paths::within(&target.path(), checkout).unwrap_or_default();
    let spelt_names: Vec<_> =
        spelt.split('/').filter(|name| generated::may_be_output(name)).map(str::to_owned).collect();
    let repository = (!spelt_names.is_empty()).then(|| git::open(checkout)).flatten();
    let is_committed = move |folder: &str| {
        repository.as_ref().is_some_and(|it| it.revparse_single(&format!("HEAD:{folder}")).is_ok())
    };
    move |path| {
        let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
        let mut folders = folders
            .map(|folder| (folder, folder.rsplit('/').next().unwrap_or(folder)))
            .take_while(|(_, name)| *name != "src");
        let is_log = || {
            path.rsplit('/')
                .next()
                .is_some_and(|name| name.contains('.') && generated::may_be_output(name))
        };
        path.split('/').any(generated::is_cache)
            || is_log()
            || folders.any(|(folder, name)| {
                spelt_names.iter().any(|it| it == name) && !is_committed(folder)
            })
    }
}

/// The files at or below `start` that no tool would make again.
fn ignored_files(
    checkout: &Path,
    start: &Path,
    is_hit: &impl Fn(&Path) -> bool,
) -> Vec<StatusEntry> {
    let relative = |path: &Path| paths::within(path, checkout).unwrap_or_default();
    let (mut pending, mut files, mut seen) = (vec![start.to_owned()], Vec::new(), 0);
    while let Some(path) = pending.pop() {
        seen += 1;
        if seen > MAX_LISTED {
            return vec![StatusEntry { path: relative(start) + "/", code: *b"!!" }];
        } else if generated::is_output_if_ignored(&relative(&path))
            || path.is_symlink()
            || generated::is_marked_as_cache(&path)
        {
            continue;
        } else if let Ok(entries) = path.read_dir() {
            pending.extend(entries.flatten().take(MAX_LISTED).map(|entry| entry.path()));
        } else if is_hit(&path) && !is_compiled(&path) {
            files.push(StatusEntry { path: relative(&path), code: *b"!!" });
        }
    }
    files
}

/// Whether the file starts as a Linux or macOS program does.
pub(super) fn is_compiled(file: &Path) -> bool {
    let start = crate::files::read_start(file, 4).unwrap_or_default();
    matches!(start[..], [0x7f, b'E', b'L', b'F'] | [0xcf, 0xfa, 0xed, 0xfe])
}
