//! What a step destroyed that was not the agent's own.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::Path;

use super::{Authors, Change, Id, Step, Store, Unsaved, Version, Whose, kinds};

const MAX_TYPED: usize = 4 << 20;

#[derive(Default)]
pub struct Losses<'a> {
    /// Files with uncommitted work that is gone, and that undo brings back.
    pub files: Vec<&'a Path>,
    /// Branches, tags and stashes whose commits are nowhere else.
    pub refs: Vec<String>,
    /// Files that were changed or deleted, and that undo cannot bring back.
    pub unsaved: Vec<(&'a Path, Unsaved)>,
}

impl Store<'_> {
    pub fn losses<'s>(&self, step: &'s Step) -> Losses<'s> {
        let mut losses = Losses::default();
        if step.awaited_consent() {
            return losses;
        }
        let authors = LazyCell::new(|| self.authors(Whose::AnyAgent));
        let moved: HashSet<_> = step.changes.iter().filter_map(|it| it.after.id()).collect();
        let is_stashing =
            step.git.iter().any(|it| it.stashes.after.len() > it.stashes.before.len());
        // What it committed, or what a worktree that it removed had checked out, is in git.
        let has_committed = step
            .git
            .iter()
            .any(|it| it.pack.is_none() && it.refs.values().any(|it| it.after.is_some()));
        let may_be_in_git =
            has_committed || step.changes.iter().any(|it| it.path.ends_with(".git"));
        let repository = may_be_in_git.then(|| crate::git::open(&step.checkout)).flatten();
        let is_in_git = |id: &Id| {
            repository.as_ref().is_some_and(|it| it.odb().is_ok_and(|it| it.exists(id.0)))
        };
        for change @ Change { path, before, after, .. } in step.files() {
            let is_deleted = !after.is_file();
            let is_output = || {
                change.ignored
                    && (!is_deleted
                        || path
                            .ancestors()
                            .take_while(|it| *it != &*step.checkout)
                            .any(kinds::is_output))
            };
            let is_dotenv =
                || path.file_name().is_some_and(|it| it.to_string_lossy().contains(".env"));
            if (change.doubtful && !is_deleted && (step.only_checks || !step.has_ended()))
                || (is_output() && !is_dotenv())
            {
                continue;
            }
            match before {
                Version::Unsaved(Unsaved::Excluded | Unsaved::NotAnnounced) => {}
                Version::Unsaved(cause) => losses.unsaved.push((path, *cause)),
                Version::File { content, .. }
                    if !is_stashing && !moved.contains(content) && !is_in_git(content) =>
                {
                    let is_gone = is_deleted || self.loses_most(change, || &authors);
                    if is_gone && !authors.owned_before(step, path, before) {
                        losses.files.push(path);
                    }
                }
                _ => {}
            }
        }
        for git in step.git.iter().filter(|git| git.pack.is_some()) {
            let deleted = git.refs.iter().filter(|(_, commits)| commits.after.is_none());
            losses.refs.extend(
                deleted.filter_map(|(name, _)| Some(name.splitn(3, '/').last()?.to_owned())),
            );
            let dropped = git.stashes.before.iter().filter(|it| !git.stashes.after.contains(it));
            // `git stash pop` drops what it has applied.
            let dropped = dropped.filter(|_| step.changes.is_empty());
            losses.refs.extend(dropped.map(|stash| format!("the stash \"{}\"", stash.message)));
        }
        losses
    }

    /// Whether most of the file's uncommitted words are gone. Words, since a formatter moves them.
    fn loses_most<'a>(&self, change: &Change, authors: impl FnOnce() -> &'a Authors<'a>) -> bool {
        let read = |version: &Version| self.read_quickly(&change.path, version).ok();
        let Some((before, after)) = read(&change.before).zip(read(&change.after)) else {
            return false;
        };
        // Nobody has typed this much, and counting its words would take seconds.
        if before.bytes().len().max(after.bytes().len()) > MAX_TYPED {
            return after.bytes().len() * 2 < before.bytes().len();
        }
        let (mut own, kept) = (words(before.bytes()), words(after.bytes()));
        if own.is_subset(&kept) {
            return false;
        }
        let committed = authors().committed(&change.path);
        let committed = committed.and_then(|blob| read(&Version::Committed { blob, mode: 0 }));
        for word in committed.iter().flat_map(|it| words(it.bytes())) {
            own.remove(word);
        }
        own.difference(&kept).count() * 2 > own.len()
    }
}

fn words(bytes: &[u8]) -> HashSet<&[u8]> {
    let words = bytes.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
    words.filter(|word| !word.is_empty()).collect()
}
