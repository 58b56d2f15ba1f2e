//! What git says of a checkout: one `git status`, which takes no lock, and its refs.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::path::StoredPath;
use super::step::{IndexEntry, Stash};
use super::{Head, Id, Pair, Version};
use crate::process::Job;
use crate::{git, paths, project};

const SCAN_TIMEOUT: Duration = Duration::from_secs(15);
const SUBMODULE: u32 = 0o160000;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct CheckoutStatus {
    pub head: Head,
    /// The tracked paths that differ from HEAD, in the index or on disk.
    pub dirty: BTreeMap<StoredPath, Dirty>,
    #[serde(skip)]
    pub untracked: Vec<StoredPath>,
    /// Files, and folders that git did not enter.
    #[serde(skip)]
    pub ignored: Vec<StoredPath>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Dirty {
    pub committed: Option<IndexEntry>,
    pub index: Vec<IndexEntry>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Refs {
    pub by_name: BTreeMap<String, Id>,
    pub stashes: Vec<Stash>,
}

/// `git` for exactly this checkout, whatever repository our caller's variables name.
pub(super) fn git_in(checkout: &Path) -> Result<Job> {
    const VARIABLES: &[&str] =
        &["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_LITERAL_PATHSPECS"];
    let git = VARIABLES.iter().fold(git::command(checkout)?, |git, name| git.without_env(name));
    // Otherwise Git for Windows passes over a file whose path is longer than 260 characters.
    Ok(if cfg!(windows) { git.args(["-c", "core.longpaths=true"]) } else { git })
}

impl CheckoutStatus {
    /// `options` say which files that are not tracked to list.
    pub fn of(checkout: &Path, options: &[&str], pathspecs: &[String]) -> Result<Self> {
        let status = git_in(checkout)?
            .args(["status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind"])
            .args(["--no-renames", "--ignore-submodules=dirty"])
            .args(options)
            .args(["--"])
            .args(pathspecs);
        let output = git::output(status.timeout(SCAN_TIMEOUT))?;
        let mut status = Self::default();
        for record in output.split(|byte| *byte == 0).filter(|record| !record.is_empty()) {
            status
                .read(checkout, record)
                .context("git status gave an answer of an unknown form")?;
        }
        Ok(status)
    }

    fn read(&mut self, checkout: &Path, record: &[u8]) -> Option<()> {
        let field_count = match record[0] {
            b'#' => 2,
            b'1' => 8,
            b'u' => 10,
            _ => 1,
        };
        let mut parts = record.splitn(field_count + 1, |byte| *byte == b' ');
        let fields = parts.by_ref().take(field_count).map(|field| str::from_utf8(field).ok());
        let (fields, rest) = (fields.collect::<Option<Vec<_>>>()?, parts.next()?);
        let path = || below(checkout, rest.strip_suffix(b"/").unwrap_or(rest));
        match fields[..] {
            ["#", "branch.oid"] => self.head.commit = Id::parse(str::from_utf8(rest).ok()?).ok(),
            ["#", "branch.head"] if rest != b"(detached)" => {
                self.head.branch = Some(String::from_utf8_lossy(rest).into_owned());
            }
            ["#", _] => {}
            ["1", _, _, head_mode, index_mode, _, head_blob, index_blob] => {
                let index = Vec::from_iter(entry(0, index_mode, index_blob));
                self.dirty
                    .insert(path(), Dirty { committed: entry(0, head_mode, head_blob), index });
            }
            ["u", _, _, mode_1, mode_2, mode_3, _, base, ours, theirs] => {
                let sides =
                    [entry(1, mode_1, base), entry(2, mode_2, ours), entry(3, mode_3, theirs)];
                let index = sides.into_iter().flatten().collect();
                self.dirty.insert(path(), Dirty { committed: entry(0, mode_2, ours), index });
            }
            ["?"] => self.untracked.push(path()),
            ["!"] => self.ignored.push(path()),
            _ => return None,
        }
        Some(())
    }
}

impl IndexEntry {
    /// What a checkout of it leaves on disk. `None` for a submodule, which has its own status.
    pub(super) fn on_disk(entry: Option<Self>) -> Option<Version> {
        match entry {
            None => Some(Version::Absent),
            Some(Self { mode: SUBMODULE, .. }) => None,
            Some(Self { blob, mode, .. }) => Some(Version::Committed { blob, mode }),
        }
    }
}

/// `None` for the zeros that stand for no file.
pub(super) fn entry(stage: u8, mode: &str, blob: &str) -> Option<IndexEntry> {
    let mode = u32::from_str_radix(mode, 8).ok().filter(|mode| *mode != 0)?;
    Some(IndexEntry { stage, mode, blob: Id::parse(blob).ok()? })
}

/// The absolute path of a name that git printed.
pub(super) fn below(checkout: &Path, name: &[u8]) -> StoredPath {
    checkout.join(&*StoredPath::from_bytes(name)).into()
}

/// The name by which git knows `path`.
pub(super) fn name_in(checkout: &Path, path: &Path) -> Vec<u8> {
    let name = path.strip_prefix(checkout).unwrap_or(path);
    if cfg!(windows) {
        paths::slashed(name).into()
    } else {
        name.as_os_str().as_encoded_bytes().into()
    }
}

pub(super) type TreeChanges = BTreeMap<StoredPath, Pair<Option<IndexEntry>>>;

/// How the files of two commits differ.
pub(super) fn tree_changes(checkout: &Path, commits: Pair<Option<Id>>) -> Result<TreeChanges> {
    let Some(either) = commits.before.or(commits.after).filter(|_| commits.before != commits.after)
    else {
        return Ok(TreeChanges::new());
    };
    let empty = git2::Oid::hash_object_ext(git2::ObjectType::Tree, b"", either.0.object_format())?;
    let trees = [commits.before, commits.after].map(|it| it.unwrap_or(Id(empty)).to_string());
    let diff = git_in(checkout)?.args(["diff-tree", "-r", "-z", "--no-renames"]).args(trees);
    let output = git::output(diff)?;
    let (mut records, mut changes) = (output.split(|byte| *byte == 0), TreeChanges::new());
    while let Some((header, name)) = records.next().zip(records.next()) {
        let header = String::from_utf8_lossy(header);
        if let [old_mode, new_mode, old, new, _] = header[1..].split(' ').collect::<Vec<_>>()[..] {
            let sides = Pair { before: entry(0, old_mode, old), after: entry(0, new_mode, new) };
            changes.insert(below(checkout, name), sides);
        }
    }
    Ok(changes)
}

impl Refs {
    pub fn of(git: &git2::Repository) -> Self {
        // libgit2 cannot read a reftable on Windows.
        if git.commondir().join("reftable").is_dir() {
            return Self::from_git(git.workdir().unwrap_or(git.path()));
        }
        let globs = ["refs/heads/*", "refs/tags/*"].into_iter();
        let all = globs.flat_map(|glob| git.references_glob(glob)).flatten().flatten();
        let by_name = all.filter_map(|it| Some((it.name().ok()?.to_owned(), Id(it.target()?))));
        // Asking for a log that is not there would create it.
        let log = git.find_reference("refs/stash").and_then(|_| git.reflog("refs/stash"));
        let stashes = log.iter().flat_map(|log| log.iter().rev()).map(|it| Stash {
            commit: Id(it.id_new()),
            message: String::from_utf8_lossy(it.message_bytes().unwrap_or_default()).into_owned(),
        });
        Self { by_name: by_name.collect(), stashes: stashes.collect() }
    }

    fn from_git(checkout: &Path) -> Self {
        let rows = |arguments: &[&str]| -> Vec<(String, Id)> {
            let listed = git_in(checkout).and_then(|git| git::output(git.args(arguments)));
            let row = |line: &str| {
                let (id, text) = line.split_once(' ')?;
                Some((text.to_owned(), Id::parse(id).ok()?))
            };
            String::from_utf8_lossy(&listed.unwrap_or_default()).lines().filter_map(row).collect()
        };
        let refs =
            rows(&["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags"]);
        let stashes = rows(&["stash", "list", "--format=%H %gs"]).into_iter().rev();
        let stashes = stashes.map(|(message, commit)| Stash { commit, message });
        Self { by_name: refs.into_iter().collect(), stashes: stashes.collect() }
    }
}

/// The full names of the branches that the repository's other worktrees have checked out.
pub(super) fn branches_in_use_elsewhere(checkout: &Path) -> Vec<String> {
    let (own, common) = (project::git_folder(checkout), project::common_git_folder(checkout));
    let linked = fs::read_dir(common.join("worktrees")).into_iter().flatten().flatten();
    let others = linked.map(|it| it.path()).chain([common.clone()]);
    let others = others.filter(|folder| paths::real(folder) != paths::real(&own));
    let heads = others.flat_map(|folder| fs::read_to_string(folder.join("HEAD")));
    heads.filter_map(|head| Some(head.strip_prefix("ref: ")?.trim().to_owned())).collect()
}

/// `branch main` for `refs/heads/main`.
pub fn describe_ref(name: &str) -> String {
    name.replacen("refs/heads/", "branch ", 1).replacen("refs/tags/", "tag ", 1)
}
