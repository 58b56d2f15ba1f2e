//! Undo in the work tree.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use git2::MergeFileInput;

use super::{Conflicts, Left, UndoPlan, UndoSubject};
use crate::store::path::{folded, in_other_case, with_real_parent};
use crate::store::{Change, Content, Pair, Step, Store, Version};
use crate::{files, paths};

impl Store<'_> {
    pub(super) fn plan_files(
        &self,
        plan: &mut UndoPlan,
        step: &Step,
        changes: &[&Change],
        conflicts: Conflicts,
    ) {
        let befores: Vec<_> = changes.iter().map(|it| (&*it.path, &it.before)).collect();
        let afters: Vec<_> = changes.iter().map(|it| (&*it.path, &it.after)).collect();
        let sides = self.read(&befores).into_iter().zip(self.read(&afters));
        for (change, (before, after)) in changes.iter().zip(sides) {
            let path = &*change.path;
            let planned = plan.files.get(path).map(|file| Ok(file.after.clone()));
            let (before, now) = match (before, planned.unwrap_or_else(|| self.present(path))) {
                (Ok(before), Ok(now)) => (before, now),
                (Err(error), _) | (_, Err(error)) => {
                    plan.leave(step, path, format_args!("{error:#}"));
                    continue;
                }
            };
            if change.moved_in && now != Content::Absent && conflicts == Conflicts::Leave {
                let cause =
                    "it was moved here from a place that was not saved, and may be the only copy";
                plan.leave(step, path, cause).can_be_forced = true;
                continue;
            }
            // The id tells that nothing has changed since, even if the saved copy is lost.
            let is_untouched = after.as_ref().is_ok_and(|after| is_alike(after, &now))
                || (matches!(now, Content::File { .. })
                    && change.after.id().is_some_and(|id| id.names(now.bytes())));
            let is_forced =
                conflicts == Conflicts::Overwrite && !matches!(now, Content::Folder { .. });
            let mut wanted = if is_untouched || is_alike(&before, &now) || is_forced {
                before
            } else if let Some(merged) = after.ok().and_then(|after| merge(&before, &after, &now)) {
                plan.merged.insert(path.to_owned());
                merged
            } else {
                let can_be_forced = !matches!(now, Content::Folder { .. });
                plan.leave(step, path, "it has changed since").can_be_forced = can_be_forced;
                continue;
            };
            if let (Content::File { mode, .. }, Content::File { mode: present, .. }) =
                (&mut wanted, &now)
            {
                *mode = mode_after_undo(change, *present);
            }
            let file = plan.files.entry(path.to_owned());
            file.or_insert(Pair { before: now, after: Content::Absent }).after = wanted;
        }
    }

    fn present(&self, path: &Path) -> Result<Content> {
        if with_real_parent(path) != path {
            return Ok(Content::Absent);
        }
        let size = path.symlink_metadata().map_or(0, |file| file.len());
        ensure!(
            size <= self.limits.max_file_size,
            "it is larger than `max-file-size`, so this could not be undone"
        );
        Content::on_disk(path)
    }
}

fn is_alike(a: &Content, b: &Content) -> bool {
    std::mem::discriminant(a) == std::mem::discriminant(b) && a.bytes() == b.bytes()
}

/// `now` without the lines that changed from `before` to `after`, unless they have changed again.
fn merge(before: &Content, after: &Content, now: &Content) -> Option<Content> {
    let [ancestor, ours, theirs] = [after, now, before].map(|side| {
        let mut input = MergeFileInput::new();
        input.content(side.bytes());
        matches!(side, Content::File { .. }).then_some(input)
    });
    let (ancestor, ours, theirs) = (ancestor?, ours?, theirs?);
    // Only the mode has changed.
    if before.bytes() == after.bytes() {
        return Some(now.clone());
    }
    let merged = git2::merge_file(&ancestor, &ours, &theirs, None)
        .ok()
        .filter(|it| it.is_automergeable())?;
    Some(Content::File { bytes: merged.content().to_vec(), mode: 0 })
}

/// The bits that the step changed go back. Of a committed file, git knows only if it is executable.
fn mode_after_undo(change: &Change, present: u32) -> u32 {
    let mode = |version: &Version| match version {
        Version::File { mode, .. } | Version::Committed { mode, .. } => Some(*mode),
        _ => None,
    };
    match (&change.before, &change.after) {
        (Version::File { mode: old, .. }, Version::File { mode: new, .. }) => {
            (present & !(old ^ new)) | (old & (old ^ new))
        }
        (Version::File { mode, .. }, _) => *mode,
        (before, after) => {
            match (mode(before).map(|it| it & 0o100), mode(after).map(|it| it & 0o100)) {
                (old, new) if old == new => present,
                (Some(0o100), _) => present | (present & 0o444) >> 2,
                _ => present & !0o111,
            }
        }
    }
}

/// What fails is moved to `plan.left`.
pub(super) fn apply(plan: &mut UndoPlan) {
    let mut failures = Vec::new();
    let mut attempt = |path: &Path, outcome: Result<()>| {
        failures.extend(outcome.err().map(|error| (path.to_owned(), format!("{error:#}"))));
    };
    for (path, file) in plan.files.iter().rev() {
        attempt(path, clear(path, file));
    }
    for (path, file) in &plan.files {
        attempt(path, write(path, file));
    }
    // A folder may be closed to writing, so its mode comes last.
    for (path, file) in plan.files.iter().rev() {
        if let Content::Folder { mode } = file.after {
            attempt(path, set_mode(path, mode));
        }
    }
    for (path, cause) in failures {
        if plan.files.remove(&path).is_some() {
            plan.left.push(Left {
                step: 0,
                what: UndoSubject::File(path),
                cause,
                can_be_forced: false,
            });
        }
    }
}

fn clear(path: &Path, file: &Pair<Content>) -> Result<()> {
    match (&file.before, &file.after) {
        (Content::Absent, _) | (Content::File { .. }, Content::File { .. }) => {}
        (Content::Folder { .. }, Content::Folder { .. }) => {}
        // One that holds later work stays.
        (Content::Folder { .. }, Content::Absent) => drop(fs::remove_dir(path)),
        (Content::Folder { .. }, _) => fs::remove_dir(path).context("a folder is in its place")?,
        (present, _) => {
            ensure_unchanged(path, present)?;
            // On Windows, a link to a folder is one.
            fs::remove_file(path).or_else(|error| fs::remove_dir(path).or(Err(error)))?;
        }
    }
    Ok(())
}

fn write(path: &Path, file: &Pair<Content>) -> Result<()> {
    let Some(folder) = path.parent().filter(|_| file.after != Content::Absent) else {
        return Ok(());
    };
    ensure!(folded(&with_real_parent(path)) == folded(path), "a folder above it has become a link");
    fs::create_dir_all(folder).context("a file is in the place of its folder")?;
    match (&file.before, &file.after) {
        (present @ Content::File { mode: old, .. }, Content::File { bytes, mode }) => {
            // Through another hard link, it may be back already.
            if Content::on_disk(path)?.bytes() != bytes {
                ensure_unchanged(path, present)?;
                if old & 0o200 == 0 {
                    set_mode(path, old | 0o200)?;
                }
                files::replace(path, bytes).inspect_err(|_| drop(set_mode(path, *old)))?;
            }
            set_mode(path, *mode)
        }
        (_, Content::File { bytes, mode }) => {
            // It is private until it has its mode, and takes no name that has been taken meanwhile.
            let mut draft = tempfile::Builder::new()
                .prefix(".hookbelt-draft-")
                .tempfile_in(paths::verbatim(folder))?;
            draft.as_file_mut().write_all(bytes)?;
            draft.persist_noclobber(paths::verbatim(path)).map_err(|refusal| refusal.error)?;
            set_mode(path, *mode)
        }
        (_, Content::Link(target)) => Ok(link(target, path)?),
        // The step changed only the case of its name, and it still holds committed files.
        _ => Ok(in_other_case(path)
            .map_or_else(|| fs::create_dir_all(path), |it| fs::rename(it, path))?),
    }
}

fn ensure_unchanged(path: &Path, planned_from: &Content) -> Result<()> {
    ensure!(is_alike(&Content::on_disk(path)?, planned_from), "it was changed just now");
    Ok(())
}

#[cfg(unix)]
fn set_mode(path: &Path, mode: u32) -> Result<()> {
    Ok(fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))?)
}

#[cfg(not(unix))]
fn set_mode(path: &Path, mode: u32) -> Result<()> {
    let mut permissions = path.metadata()?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    Ok(fs::set_permissions(path, permissions)?)
}

#[cfg(unix)]
use std::os::unix::fs::symlink as link;

#[cfg(windows)]
fn link(target: &Path, path: &Path) -> std::io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    let leads_to_folder = path.with_file_name(target).is_dir();
    if leads_to_folder { symlink_dir(target, path) } else { symlink_file(target, path) }
}
