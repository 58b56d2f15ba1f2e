//! Undo of what a step did to HEAD, branches, tags, stashes and the index.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Selection, UndoAction};
use crate::store::path::StoredPath;
use crate::store::repository::{self, Refs, describe_ref, git_in, name_in};
use crate::store::step::IndexEntry;
use crate::store::{GitChange, Head, Id, Pair, Store};
use crate::{git, project, text};

const MESSAGE: &str = "hookbelt undo";

pub(super) struct GitPlan {
    checkout: StoredPath,
    head: Pair<Head>,
    refs: Pair<Refs>,
    /// The whole index as it is.
    index: BTreeMap<StoredPath, Vec<IndexEntry>>,
    /// The entries that will be different.
    staged: BTreeMap<StoredPath, Vec<IndexEntry>>,
    packs: Vec<Id>,
}

impl GitPlan {
    pub fn of(checkout: &StoredPath) -> Result<Self> {
        ensure!(project::is_checkout(checkout), "the checkout is gone");
        let repository = git::open(checkout).context("cannot open the repository")?;
        let head = Head {
            branch: git::branch(&repository),
            commit: git::resolve(&repository, "HEAD").map(Id),
        };
        let refs = Refs::of(&repository);
        let listing = git::output(git_in(checkout)?.args(["ls-files", "--stage", "-z"]))?;
        let mut index = BTreeMap::<_, Vec<_>>::new();
        for record in listing.split(|byte| *byte == 0) {
            let Some(tab) = memchr::memchr(b'\t', record) else { continue };
            if let [mode, blob, stage] =
                str::from_utf8(&record[..tab])?.split(' ').collect::<Vec<_>>()[..]
            {
                let entries = index.entry(repository::below(checkout, &record[tab + 1..]));
                entries.or_default().extend(repository::entry(stage.parse()?, mode, blob));
            }
        }
        Ok(Self {
            checkout: checkout.clone(),
            head: Pair { before: head.clone(), after: head },
            refs: Pair { before: refs.clone(), after: refs },
            index,
            staged: BTreeMap::new(),
            packs: Vec::new(),
        })
    }

    /// Where HEAD will be, as planned so far.
    pub fn head(&self) -> &Head {
        &self.head.after
    }

    /// Returns what has to stay as it is, each with the cause.
    pub fn take_back(
        &mut self,
        change: &GitChange,
        selection: &Selection,
        files_are_back: bool,
    ) -> Vec<(String, &'static str)> {
        let mut left = Vec::new();
        let head_is_same = self.head.after == change.head.after;
        if head_is_same {
            for (path, entries) in change.index.iter().filter(|(path, _)| selection.covers(path)) {
                let planned =
                    self.staged.get(path).or(self.index.get(path)).map_or(&[][..], |it| it);
                // `git add --intent-to-add` shows here as an empty file.
                let is_intent =
                    entries.after.is_empty() && planned.iter().all(|it| it.blob.names(b""));
                if planned == entries.after || is_intent {
                    self.staged.insert(path.clone(), entries.before.clone());
                } else if planned != entries.before {
                    let name = String::from_utf8_lossy(&name_in(&self.checkout, path)).into_owned();
                    left.push((format!("the staged {name}"), "it has been staged anew since"));
                }
            }
        }
        if !selection.paths.is_empty() {
            return left;
        }
        self.packs.extend(change.pack);
        let mut in_use = repository::branches_in_use_elsewhere(&self.checkout);
        if head_is_same {
            self.head.after = change.head.before.clone();
        } else {
            let heads = [&self.head.after, &change.head.after].map(|head| head.branch.iter());
            in_use.extend(heads.into_iter().flatten().map(|branch| format!("refs/heads/{branch}")));
            if change.head.before != change.head.after || !change.index.is_empty() {
                left.push(("HEAD and the index".into(), "HEAD has moved since"));
            }
        }
        let refs = &mut self.refs.after.by_name;
        for (name, commits) in &change.refs {
            match refs.get(name).copied() {
                planned if planned == commits.before => {}
                planned if planned != commits.after => {
                    left.push((describe_ref(name), "it has moved since"))
                }
                _ if in_use.contains(name) => left.push((describe_ref(name), "it is in use")),
                _ => match commits.before {
                    Some(commit) => drop(refs.insert(name.clone(), commit)),
                    None => drop(refs.remove(name)),
                },
            }
        }
        let (stashes, Pair { before, after }) = (&mut self.refs.after.stashes, &change.stashes);
        // A stash that the step made is the only other copy of the files.
        stashes.retain(|it| !files_are_back || before.contains(it) || !after.contains(it));
        for (place, dropped) in before.iter().enumerate().filter(|(_, it)| !after.contains(it)) {
            if !stashes.contains(dropped) {
                stashes.insert(place.min(stashes.len()), dropped.clone());
            }
        }
        left
    }

    fn moved_refs(&self) -> impl Iterator<Item = (&String, Pair<Option<Id>>)> {
        let Pair { before, after } = &self.refs;
        let names: BTreeSet<_> = before.by_name.keys().chain(after.by_name.keys()).collect();
        let sides = names.into_iter().map(|name| {
            (
                name,
                Pair {
                    before: before.by_name.get(name).copied(),
                    after: after.by_name.get(name).copied(),
                },
            )
        });
        sides.filter(|(_, commits)| commits.before != commits.after)
    }

    fn restaged(&self) -> impl Iterator<Item = (&StoredPath, &Vec<IndexEntry>)> {
        self.staged
            .iter()
            .filter(|(path, entries)| self.index.get(*path).map_or(&[][..], |it| it) != *entries)
    }

    pub fn describe(&self) -> Vec<(String, UndoAction)> {
        let refs = self.moved_refs().map(|(name, commits)| match commits.after {
            Some(commit) => {
                (format!("{} at {}", describe_ref(name), commit.short()), UndoAction::Restore)
            }
            None => (describe_ref(name), UndoAction::Remove),
        });
        let Pair { before: old, after: new } = &self.head;
        let head = match new {
            Head { branch: Some(branch), .. } if old.branch != new.branch => {
                Some(format!("HEAD on {branch}"))
            }
            Head { branch: None, commit: Some(commit) } if old != new => {
                Some(format!("HEAD at {}", commit.short()))
            }
            _ => None,
        };
        let stashes = (self.refs.before.stashes != self.refs.after.stashes)
            .then(|| "the list of stashes".to_owned());
        let staged = self.restaged().count();
        let index = (staged > 0).then(|| format!("the index, for {}", text::count(staged, "file")));
        refs.chain([head, stashes, index].into_iter().flatten().map(|it| (it, UndoAction::Restore)))
            .collect()
    }

    pub fn apply(&self, store: &Store) -> Result<()> {
        let checkout = &*self.checkout;
        let run = |arguments: &[&str]| git::output(git_in(checkout)?.args(arguments)).map(drop);
        let feed = |arguments: &[&str], input: Vec<u8>| {
            git::output(git_in(checkout)?.args(arguments).input(input)).map(drop)
        };
        // If a pack is lost, git may still have its commits.
        for pack in self.packs.iter().flat_map(|pack| store.get(*pack)) {
            feed(&["unpack-objects", "-q"], pack)?;
        }
        let entries = self.index_lines(store, checkout)?;
        let moves = self.moved_refs().map(|(name, Pair { before, after })| match (before, after) {
            (Some(old), Some(new)) => format!("update {name} {new} {old}\n"),
            (None, Some(new)) => format!("create {name} {new}\n"),
            _ => format!("delete {name}\n"),
        });
        let moves: String = moves.collect();
        if !entries.is_empty() {
            feed(&["update-index", "-z", "--index-info"], entries)?;
        }
        // HEAD leaves a branch before that is deleted.
        match &self.head.after {
            Head { branch: Some(branch), .. }
                if self.head.before.branch.as_ref() != Some(branch) =>
            {
                run(&["symbolic-ref", "-m", MESSAGE, "HEAD", &format!("refs/heads/{branch}")])?;
            }
            Head { branch: None, commit: Some(commit) } if self.head.before != self.head.after => {
                run(&["update-ref", "-m", MESSAGE, "--no-deref", "HEAD", &commit.to_string()])?;
            }
            _ => {}
        }
        if !moves.is_empty() {
            feed(&["update-ref", "-m", MESSAGE, "--stdin"], moves.into())?;
        }
        // git can only put a stash on top.
        let (old, new) = (&self.refs.before.stashes, &self.refs.after.stashes);
        let common = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        let mut replaced = old.len() - common;
        // git passes over a commit that is on top already.
        if replaced > 0 && old.last() == new.get(common) {
            run(&["stash", "drop", "-q"])?;
            replaced -= 1;
        }
        for stash in &new[common..] {
            run(&["stash", "store", "-m", &stash.message, &stash.commit.to_string()])?;
        }
        let below_them = format!("{}", new.len() - common);
        (0..replaced).try_for_each(|_| run(&["stash", "drop", "-q", &below_them]))
    }

    /// The input of `git update-index --index-info`. Blobs that git has pruned are put back first.
    fn index_lines(&self, store: &Store, checkout: &Path) -> Result<Vec<u8>> {
        let repository = git::open(checkout).context("cannot open the repository")?;
        let (objects, mut lines) = (repository.odb()?, [Vec::new(), Vec::new()]);
        let is_sha256 = repository.object_format() == git2::ObjectFormat::Sha256;
        let zeros = if is_sha256 { git2::Oid::ZERO_SHA256 } else { git2::Oid::ZERO_SHA1 };
        for (path, entries) in self.restaged() {
            let name = name_in(checkout, path);
            lines[0].extend([format!("0 {zeros}\t").as_bytes(), &name, b"\0"].concat());
            for entry @ IndexEntry { stage, mode, blob } in entries {
                if IndexEntry::on_disk(Some(*entry)).is_some() && !objects.exists(blob.0) {
                    let bytes = store
                        .get(*blob)
                        .with_context(|| format!("cannot stage {}", path.display()))?;
                    objects.write(git2::ObjectType::Blob, &bytes)?;
                }
                lines[1].extend(
                    [format!("{mode:o} {blob} {stage}\t").as_bytes(), &name, b"\0"].concat(),
                );
            }
        }
        Ok(lines.concat())
    }

    /// Until then, git would take every file whose entry is new for modified.
    pub fn refresh_index(&self) -> Result<()> {
        git_in(&self.checkout)?
            .args(["update-index", "-q", "--unmerged", "--refresh"])
            .run()
            .map(drop)
    }
}
