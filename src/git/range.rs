//! The commits of a range, and what each of them changes.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use git2::{Commit, Repository};

use super::diff::{ChangedFile, Objections, read_files, read_objections, whitespace_rules};
use crate::process::Job;

const TIMEOUT: Duration = Duration::from_secs(600);
const FETCH_HISTORY: &str = "This clone is shallow: run `git fetch --unshallow`, or give \
                             actions/checkout `fetch-depth: 0`";

/// Oldest first. A single revision is one commit, and `A...B` is `A..B`, as in a pull request.
pub fn commits_in<'a>(repository: &'a Repository, range: &str) -> Result<Vec<Commit<'a>>> {
    let is_partial = repository.config()?.get_bool("remote.origin.promisor").unwrap_or(false);
    ensure!(!is_partial, "this clone lacks the files of older commits. Clone without `--filter`");
    let git = super::command(super::work_tree(repository)?)?.timeout(TIMEOUT);
    let git = git.args(["rev-list", "--topo-order", "--reverse"]);
    let is_single = !range.contains("..") && !range.contains("^-");
    let git = git.args(is_single.then_some("--max-count=1"));
    let listed =
        match super::output(git.args(["--end-of-options", &range.replace("...", ".."), "--"])) {
            Err(_) if repository.is_shallow() => {
                bail!("`{range}` cannot be found. {FETCH_HISTORY}")
            }
            listed => listed.with_context(|| format!("`{range}` is no range of commits here"))?,
        };
    let cut_off = std::fs::read_to_string(repository.commondir().join("shallow"));
    let cut_off = cut_off.unwrap_or_default();
    let commit = |id: &str| {
        // All of the files would seem to be new in it.
        ensure!(!cut_off.contains(id), "the history before {id:.7} is missing. {FETCH_HISTORY}");
        Ok(repository.find_commit_by_prefix(id)?)
    };
    String::from_utf8_lossy(&listed).lines().map(commit).collect()
}

/// The newest 1,000 of the commits that these arguments of `git rev-list` select, oldest first.
pub fn latest_commits(
    repository: &Repository,
    selection: impl Iterator<Item = String>,
) -> Result<Vec<Commit<'_>>> {
    let git = super::command(super::work_tree(repository)?)?;
    // HEAD is missing before the first commit.
    let git = git.args(["rev-list", "--max-count=1000", "--reverse", "--ignore-missing"]);
    let listed = super::output(git.args(selection).args(["--"]))?;
    let commit = |id| Ok(repository.find_commit_by_prefix(id)?);
    String::from_utf8_lossy(&listed).lines().map(commit).collect()
}

/// Many commits' differences, from one run of git.
#[derive(Clone, Copy)]
pub struct CommitDiffs<'a> {
    pub repository: &'a Repository,
    /// Each is a commit's id, and perhaps after a space that of the one parent to compare it with.
    pub commits: &'a [String],
    pub pathspecs: &'a [String],
}

impl CommitDiffs<'_> {
    /// Of a merge, only the names of the files that differ from all of its parents.
    pub fn files(&self) -> Result<Vec<Vec<ChangedFile>>> {
        let records = super::records(self.diff(&[], &["--raw", "-z", "-c"])?)?;
        let mut records = records.into_iter().peekable();
        // An id stands before each commit's files.
        Ok(std::iter::from_fn(|| records.next().map(|_| read_files(&mut records))).collect())
    }

    /// A merge has none.
    pub fn objections(&self) -> Result<Vec<Objections>> {
        let rules = whitespace_rules(self.repository)?;
        let checked = self.diff(&["-c", &rules], &["--check"])?.env("LC_ALL", "C").run()?;
        let report = String::from_utf8_lossy(&checked.stdout);
        let lines: Vec<_> = report.lines().collect();
        let is_id = |line: &&str| line.len() >= 40 && line.bytes().all(|it| it.is_ascii_hexdigit());
        let by_commit =
            lines.split(is_id).skip(1).map(|lines| read_objections(lines.iter().copied()));
        let all: Vec<_> = by_commit.collect::<Result<_>>()?;
        let complaint = String::from_utf8_lossy(&checked.stderr);
        ensure!(
            all.len() == self.commits.len() && !complaint.contains("fatal:"),
            "git failed: {complaint}"
        );
        Ok(all)
    }

    fn diff(&self, settings: &[&str], options: &[&str]) -> Result<Job> {
        let git = super::command(super::work_tree(self.repository)?)?.timeout(TIMEOUT);
        let git = git.env("GIT_NO_LAZY_FETCH", "1").args(settings);
        let git =
            git.args(["diff-tree", "--stdin", "--always", "--root", "-r", "-M"]).args(options);
        Ok(git.args(["--"]).args(self.pathspecs).input(self.commits.join("\n") + "\n"))
    }
}
