//! Judges commits that have been made, many at a time.

use anyhow::{Result, ensure};
use git2::{Commit, Repository};

use super::additions::Checks;
use super::versions::Versions;
use super::{Judge, Problem, companions, in_all};
use crate::git::{self, ChangedFile, CommitDiffs, Index, Objections};

/// Bounds what one run of git prints.
const COMMITS_AT_ONCE: usize = 500;

impl Judge<'_> {
    /// The problems of each of `commits`.
    pub fn commits(self, repository: &Repository, commits: &[Commit]) -> Result<Vec<Vec<Problem>>> {
        git::trust_object_ids();
        let index = Index::of(git::work_tree(repository)?, repository);
        let (checks, versions) = (Checks::new(self, repository)?, Versions::of(&index)?);
        let range = Range { judge: self, checks, versions, repository };
        let mut all = Vec::new();
        for commits in commits.chunks(COMMITS_AT_ONCE) {
            let ids = Vec::from_iter(commits.iter().map(|commit| commit.id().to_string()));
            let diffs = CommitDiffs { repository, commits: &ids, pathspecs: &[] };
            let files = diffs.files()?;
            let added = range.additions(diffs, &files)?;
            for ((commit, files), added) in commits.iter().zip(&files).zip(added) {
                all.push(match commit.parent_count() {
                    0 | 1 => [added, range.companions(commit, files)?].concat(),
                    _ => range.merge(commit, files)?,
                });
            }
        }
        Ok(all)
    }
}

struct Range<'a> {
    judge: Judge<'a>,
    checks: Checks<'a>,
    versions: Versions<'a>,
    repository: &'a Repository,
}

impl Range<'_> {
    /// For each of `diffs`, whose `files` these are. git checks only the commits that look wrong.
    fn additions(
        &self,
        diffs: CommitDiffs,
        files: &[Vec<ChangedFile>],
    ) -> Result<Vec<Vec<Problem>>> {
        let Self { checks, versions, .. } = self;
        for file in files.iter().flatten() {
            let is_here = file.new.is_none_or(|blob| versions.has(blob));
            ensure!(is_here, "a version of {} is missing from the repository", file.path);
        }
        let doubtful = files.iter().map(|files| checks.doubtful(versions, files));
        let doubtful: Vec<_> = doubtful.collect::<Result<_>>()?;
        let to_check = diffs.commits.iter().zip(&doubtful).filter(|(_, files)| !files.is_empty());
        let commits = Vec::from_iter(to_check.map(|(commit, _)| commit.clone()));
        let mut objections = Vec::new().into_iter();
        if !commits.is_empty() && self.judge.options.is_some() {
            objections = CommitDiffs { commits: &commits, ..diffs }.objections()?.into_iter();
        }
        let problems = |files: Vec<_>| {
            let objections = if files.is_empty() { None } else { objections.next() };
            checks.problems(
                versions,
                files.into_iter(),
                &objections.unwrap_or_else(Objections::new),
            )
        };
        doubtful.into_iter().map(problems).collect()
    }

    fn companions(&self, commit: &Commit, files: &[ChangedFile]) -> Result<Vec<Problem>> {
        let Some(options) = self.judge.options else { return Ok(Vec::new()) };
        companions::problems(options, &self.versions, files, || {
            let git = git::command(git::work_tree(self.repository)?)?;
            git::records(git.args(["ls-tree", "-r", "-z", "--name-only", &commit.id().to_string()]))
        })
    }

    /// `mixed` are the files that it took from no one parent.
    fn merge(&self, merge: &Commit, mixed: &[ChangedFile]) -> Result<Vec<Problem>> {
        if mixed.is_empty() {
            return Ok(Vec::new());
        }
        let pairs =
            Vec::from_iter(merge.parent_ids().map(|parent| format!("{} {parent}", merge.id())));
        let pathspecs = git::literal_pathspecs(mixed.iter().flat_map(ChangedFile::paths));
        let pathspecs = &pathspecs.unwrap_or_default();
        let diffs = CommitDiffs { repository: self.repository, commits: &pairs, pathspecs };
        Ok(in_all(self.additions(diffs, &diffs.files()?)?))
    }
}
