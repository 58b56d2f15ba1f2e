//! Whether what is uncommitted in a file is the agent's work alone.
//!
//! It is if a chain of the agent's own changes leads from the committed version to the present one.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use git2::Repository;

use super::content::checkout_above;
use super::path::with_real_parent;
use super::repository::{git_in, name_in};
use super::{Change, Content, GitChange, Id, Step, Store, StoredPath, Unsaved, Version, kinds};
use crate::git;

#[derive(Clone, Copy)]
pub enum Whose<'a> {
    Session(&'a str),
    AnyAgent,
}

pub struct Authors<'a> {
    store: &'a Store<'a>,
    steps: Vec<Step>,
    /// Each path's changes, the earliest first.
    by_path: HashMap<PathBuf, Vec<Place>>,
    /// The first change that replaced or deleted each content.
    by_old_content: HashMap<Id, Place>,
    answers: RefCell<HashMap<Place, bool>>,
    /// Whether each step deleted only the agent's own or committed files.
    deletions: RefCell<HashMap<usize, bool>>,
    /// The blobs that HEAD has in each folder.
    folders: RefCell<HashMap<PathBuf, HashMap<StoredPath, Id>>>,
    repositories: RefCell<HashMap<PathBuf, Option<Repository>>>,
}

/// The indexes of a step and of one of its changes.
type Place = (usize, usize);

impl Store<'_> {
    pub fn authors(&self, whose: Whose) -> Authors<'_> {
        self.authors_among(match whose {
            Whose::Session(session) => self.steps_of(session),
            Whose::AnyAgent => self.steps_since(0),
        })
    }

    /// Takes `steps`, the earliest first, for all that the agent did.
    pub fn authors_among(&self, mut steps: Vec<Step>) -> Authors<'_> {
        steps.retain(|step| !step.agent.is_empty());
        let (mut by_path, mut by_old_content) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
        for (index, step) in steps.iter().enumerate() {
            for (number, change) in step.changes.iter().enumerate() {
                by_path.entry(change.path.0.clone()).or_default().push((index, number));
                if let Version::File { content, .. } = change.before {
                    by_old_content.entry(content).or_insert((index, number));
                }
            }
        }
        let (answers, deletions, folders, repositories) = Default::default();
        Authors {
            store: self,
            steps,
            by_path,
            by_old_content,
            answers,
            deletions,
            folders,
            repositories,
        }
    }

    /// Whether the checkpoint before a command would hold the file at `path`, if git does not.
    /// An ignored file, or one outside git, must be named by the command.
    pub fn would_hold(&self, path: &Path) -> bool {
        let Ok(file) = path.symlink_metadata() else { return true };
        let mut above = path.ancestors().skip(1).take_while(|it| !crate::project::is_checkout(it));
        file.len() <= self.limits.room_for_a_snapshot()
            && self.refusal(path, file.len()).is_none()
            && !above.any(kinds::is_dependency_folder)
    }
}

impl Authors<'_> {
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Whether the file at `path`, or its absence, holds no uncommitted work but the agent's.
    pub fn owns(&self, path: &Path) -> bool {
        let path = with_real_parent(path);
        let is_small = !path.metadata().is_ok_and(|it| it.len() > self.store.limits.max_file_size);
        let version = match is_small.then(|| Content::on_disk(&path)) {
            Some(Ok(Content::Absent | Content::Folder { .. })) => Version::Absent,
            Some(Ok(Content::Link(target))) => Version::Link { target: target.into() },
            Some(Ok(Content::File { bytes, mode })) => {
                let Ok(content) = Id::of(&bytes) else { return false };
                Version::File { content, mode }
            }
            _ => return false,
        };
        self.owns_version(&path, &version, self.steps.len())
    }

    /// The same for a blob that the index or a stash holds for `path`.
    pub fn owns_blob(&self, path: &Path, blob: git2::Oid) -> bool {
        let (path, blob) = (with_real_parent(path), Id(blob));
        let mut made = self.by_path.get(&path).into_iter().flatten().rev();
        self.committed(&path) == Some(blob)
            || made.any(|at| {
                self.is_blob(&path, &self.change(*at).after, blob) && self.owns_result(*at)
            })
    }

    /// Whether the agent made this commit, and out of nothing but its own changes.
    pub fn owns_commit(&self, repository: &Repository, id: git2::Oid) -> bool {
        let made_it = |step: &Step| {
            let is_tip = |git: &GitChange| {
                git.head.after.commit == Some(Id(id)) && git.head.before.commit != Some(Id(id))
            };
            step.git.iter().any(is_tip)
                && step.command.as_ref().is_some_and(|it| it.contains("commit"))
        };
        let owns_changes = || {
            let commit = repository.find_commit(id).ok().filter(|it| it.parent_count() == 1)?;
            let (old, new) = (commit.parent(0).ok()?.tree().ok()?, commit.tree().ok()?);
            let diff = repository.diff_tree_to_tree(Some(&old), Some(&new), None).ok()?;
            let root = crate::paths::real(repository.workdir()?);
            Some(diff.deltas().filter(|delta| delta.new_file().exists()).all(|delta| {
                let (old, new) = (delta.old_file(), delta.new_file());
                let base = old.exists().then(|| Id(old.id()));
                new.path().is_some_and(|name| self.leads_from(&root.join(name), base, Id(new.id())))
            }))
        };
        self.steps.iter().any(made_it) && owns_changes() == Some(true)
    }

    /// Whether a chain of the agent's changes to `path` turned the blob `base`, or no file, into `blob`.
    fn leads_from(&self, path: &Path, base: Option<Id>, blob: Id) -> bool {
        let mut next: Option<&Version> = None;
        for &place @ (index, _) in self.by_path.get(path).into_iter().flatten().rev() {
            let (step, change) = (&self.steps[index], self.change(place));
            let fits = match next {
                Some(version) => is_alike(&change.after, version),
                None => self.is_blob(path, &change.after, blob),
            };
            // A switch of branches puts any commit's files in place.
            let only_switches =
                step.git.iter().any(|git| git.refs.is_empty() && git.head.before != git.head.after);
            if !fits || only_switches {
                continue;
            }
            if change.doubtful
                || step.replays_work
                || (step.command.is_some() && !self.owns_sources(index, change))
            {
                return false;
            }
            if base
                .map_or(!change.before.is_file(), |base| self.is_blob(path, &change.before, base))
            {
                return true;
            }
            next = Some(&change.before);
        }
        false
    }

    /// Whether the agent deleted the file at some time, and with it nobody's work.
    pub(super) fn owns_absence(&self, path: &Path) -> bool {
        self.owns_version(path, &Version::Absent, self.steps.len())
    }

    /// Whether `path` held only the agent's work just before `step` changed it from `version`.
    pub(super) fn owned_before(&self, step: &Step, path: &Path, version: &Version) -> bool {
        self.owns_version(path, version, self.steps.partition_point(|it| it.id < step.id))
    }

    /// Only the steps below the index `end` count.
    fn owns_version(&self, path: &Path, version: &Version, end: usize) -> bool {
        let places = self.by_path.get(path).into_iter().flatten().filter(|(step, _)| *step < end);
        // Taking the earliest first keeps the recursion shallow, since each answer is remembered.
        let mut owned = places.filter(|at| self.owns_result(**at));
        owned.any(|at| is_alike(&self.change(*at).after, version))
            || self
                .committed(path)
                .map_or(!version.is_file(), |blob| self.is_blob(path, version, blob))
            || self.merged(path).is_some_and(|blob| self.is_blob(path, version, blob))
    }

    fn owns_result(&self, place @ (index, _): Place) -> bool {
        if let Some(answer) = self.answers.borrow().get(&place) {
            return *answer;
        }
        let (step, change) = (&self.steps[index], self.change(place));
        let answer = !change.doubtful
            && !step.replays_work
            && self.owns_origin(index, change)
            && (step.command.is_none() || self.owns_sources(index, change));
        self.answers.borrow_mut().insert(place, answer);
        answer
    }

    /// Where nobody said what a file held before an edit, it counts as the last step left it.
    fn owns_origin(&self, index: usize, change: &Change) -> bool {
        if change.before != Version::Unsaved(Unsaved::NotAnnounced) {
            return self.owns_version(&change.path, &change.before, index);
        }
        let last = self.by_path[&*change.path].iter().rfind(|(step, _)| *step < index);
        last.is_none_or(|at| self.owns_result(*at))
    }

    /// A command may have moved or copied the content from a file of the person's.
    fn owns_sources(&self, index: usize, change: &Change) -> bool {
        let is_empty = |id: &Id| id.names(b"");
        let earlier = change
            .after
            .id()
            .filter(|id| !is_empty(id))
            .and_then(|id| self.by_old_content.get(&id));
        let source = earlier.filter(|(step, _)| *step <= index).map(|at| (self.change(*at), at.0));
        match (source, &change.copy_of) {
            (Some((source, step)), _) => self.owns_version(&source.path, &source.before, step),
            (None, Some(original)) => self.owns_version(original, &change.after, index),
            // It may have been changed on the way.
            (None, None) => change.before != Version::Absent || self.owns_deletions(index),
        }
    }

    fn owns_deletions(&self, index: usize) -> bool {
        if let Some(answer) = self.deletions.borrow().get(&index) {
            return *answer;
        }
        let mut deleted =
            self.steps[index].files().filter(|it| it.after == Version::Absent && !it.ignored);
        let answer = deleted.all(|change| self.owns_version(&change.path, &change.before, index));
        self.deletions.borrow_mut().insert(index, answer);
        answer
    }

    fn change(&self, (step, change): Place) -> &Change {
        &self.steps[step].changes[change]
    }

    /// The blob that HEAD has for `path`.
    pub(super) fn committed(&self, path: &Path) -> Option<Id> {
        let list = || {
            self.in_repository(path, |repository, name| {
                let mut tree =
                    repository.find_commit(git::resolve(repository, "HEAD")?).ok()?.tree().ok()?;
                if let Some(folder) = name.parent().filter(|it| *it != Path::new("")) {
                    tree = repository.find_tree(tree.get_path(folder).ok()?.id()).ok()?;
                }
                let blobs =
                    tree.iter().filter(|entry| entry.kind() == Some(git2::ObjectType::Blob));
                Some(
                    blobs
                        .map(|it| (StoredPath::from_bytes(it.name_bytes()), Id(it.id())))
                        .collect(),
                )
            })
        };
        let mut folders = self.folders.borrow_mut();
        let blobs =
            folders.entry(path.parent()?.to_owned()).or_insert_with(|| list().unwrap_or_default());
        blobs.get(Path::new(path.file_name()?)).copied()
    }

    /// What a merge or rebase that is under way has put at `path`, conflict markers and all. git can
    /// make that again, so it is nobody's work.
    fn merged(&self, path: &Path) -> Option<Id> {
        self.in_repository(path, |repository, name| {
            let is_under_way = repository.state() != git2::RepositoryState::Clean;
            let tree = is_under_way.then(|| git::resolve(repository, "AUTO_MERGE"))??;
            Some(Id(repository.find_tree(tree).ok()?.get_path(name).ok()?.id()))
        })
    }

    /// Whether git would store `version` as `blob`.
    fn is_blob(&self, path: &Path, version: &Version, blob: Id) -> bool {
        if version.id() == Some(blob) || matches!(version, Version::Committed { .. }) {
            return version.id() == Some(blob);
        }
        let Ok(content) =
            self.store.read_quickly(path, version).or_else(|_| Content::on_disk(path))
        else {
            return false;
        };
        let bytes = content.bytes();
        if !version.is_file()
            || version.id().is_some_and(|id| !id.names(bytes))
            || matches!(version, Version::Unsaved(_))
        {
            return false;
        }
        let lines = bytes.split_inclusive(|byte| *byte == b'\n');
        let with_lf =
            lines.flat_map(|line| line.strip_suffix(b"\r\n").map_or([line, b""], |it| [it, b"\n"]));
        blob.names(bytes)
            || blob.names(&with_lf.collect::<Vec<_>>().concat())
            || self.through_filter(path, bytes) == Some(blob)
    }

    /// The id of `bytes` once a filter such as LFS has seen them, if the file has one.
    fn through_filter(&self, path: &Path, bytes: &[u8]) -> Option<Id> {
        self.in_repository(path, |repository, name| {
            repository.get_attr(name, "filter", Default::default()).ok()??;
            // LFS would put a copy into the repository.
            let elsewhere = tempfile::tempdir().ok()?;
            let storage = format!("lfs.storage={}", elsewhere.path().display());
            let checkout = checkout_above(path)?;
            let name = String::from_utf8(name_in(checkout, path)).ok()?;
            let hash = git_in(checkout)
                .ok()?
                .args(["-c", &storage, "hash-object", "--stdin", "--path", &name]);
            Id::parse(String::from_utf8(git::output(hash.input(bytes)).ok()?).ok()?.trim()).ok()
        })
    }

    fn in_repository<T>(
        &self,
        path: &Path,
        ask: impl FnOnce(&Repository, &Path) -> Option<T>,
    ) -> Option<T> {
        let checkout = checkout_above(path)?;
        let mut repositories = self.repositories.borrow_mut();
        let repository =
            repositories.entry(checkout.to_owned()).or_insert_with(|| git::open(checkout));
        ask(repository.as_ref()?, path.strip_prefix(checkout).ok()?)
    }
}

/// Modes aside: they are not work.
fn is_alike(made: &Version, version: &Version) -> bool {
    match made.id() {
        Some(id) => version.id() == Some(id),
        None => made.is_same_as(version) || (!made.is_file() && !version.is_file()),
    }
}
