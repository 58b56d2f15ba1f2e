//! Commits some files, and leaves whatever else is staged as it is.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use git2::Repository;

use super::index::copy_index;
use super::{changing_index, command, diff, records, resolve, set_entries, stage, work_tree};
use crate::text;

/// For git's own hooks, and for signing.
const DEADLINE: Duration = Duration::from_secs(300);

/// As `git commit --only`, which compares each path with each file of the index, several times over.
///
/// The files are staged first. If we are killed, the index then never lags behind the branch.
pub fn commit_only(repository: &Repository, paths: &[String], message: &str) -> Result<()> {
    let checkout = work_tree(repository)?;
    let git_on = |index: &Path| anyhow::Ok(command(checkout)?.env("GIT_INDEX_FILE", index));
    let is_named: HashSet<_> = paths.iter().map(String::as_str).collect();
    let parent = resolve(repository, "HEAD");
    changing_index(checkout, paths, || {
        let folder = tempfile::Builder::new().prefix("hookbelt-").tempdir()?;
        let (before, partial) = (folder.path().join("before"), folder.path().join("index"));
        copy_index(repository, &before)?;
        stage(command(checkout)?, paths)?;
        let commit = || {
            copy_index(repository, &partial)?;
            let head = diff::or_empty_tree(repository, parent)?.to_string();
            let list = ["diff-index", "--cached", "--ignore-submodules=none", "-z", &head, "--"];
            let staged = records(git_on(&partial)?.args(list))?;
            let others =
                staged.as_chunks().0.iter().filter(|[_, path]| !is_named.contains(&**path));
            let as_in_head = others.filter_map(|[header, path]| {
                let fields = Vec::from_iter(header[1..].split(' '));
                Some(format!("{} {}\t{path}", fields.first()?, fields.get(2)?))
            });
            let as_in_head = Vec::from_iter(as_in_head);
            let is_unnamable = |entry: &String| entry.contains(char::REPLACEMENT_CHARACTER);
            ensure!(!as_in_head.iter().any(is_unnamable), "a staged file's name is not UTF-8");
            set_entries(git_on(&partial)?, &as_in_head)?;
            let commit = git_on(&partial)?.args(["commit", "--quiet", "-m", message]);
            let finished = commit.timeout(DEADLINE).run()?;
            ensure!(finished.succeeded(), "git refused:\n{}", text::clip(&finished.output(), 1500));
            Ok(())
        };
        let restore = || {
            let mut entries = records(git_on(&before)?.args(["ls-files", "--stage", "-z"]))?;
            entries
                .retain(|it| it.split_once('\t').is_some_and(|(_, path)| is_named.contains(path)));
            // Mode 0 removes an entry, whatever the id.
            let any_id = diff::or_empty_tree(repository, None)?;
            let removals = paths.iter().map(|path| format!("0 {any_id}\t{path}"));
            set_entries(command(checkout)?, &Vec::from_iter(removals.chain(entries)))
        };
        let committed = commit();
        // A post-commit hook may run out of time with the commit made.
        if committed.is_err() && resolve(repository, "HEAD") == parent {
            restore()?;
        }
        committed
    })
}
