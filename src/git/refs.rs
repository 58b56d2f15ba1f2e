//! Branches, revisions and the latest commits.

use git2::{Oid, Repository};

use super::{command, output};

/// The branch that is checked out, even if it has no commit yet. `None` with a detached HEAD.
pub fn branch(repository: &Repository) -> Option<String> {
    let name = match repository.find_reference("HEAD") {
        Ok(head) => String::from_utf8_lossy(head.symbolic_target_bytes()?).into_owned(),
        Err(_) => ask_about_refs(repository, &["symbolic-ref", "HEAD"])?,
    };
    Some(name.strip_prefix("refs/heads/")?.to_owned())
}

/// The object that a revision such as `HEAD` or `v1^` names.
pub fn resolve(repository: &Repository, revision: &str) -> Option<Oid> {
    let found = repository.revparse_single(revision).ok().or_else(|| {
        repository.find_reference("HEAD").err()?;
        let id =
            ask_about_refs(repository, &["rev-parse", "--verify", "--end-of-options", revision]);
        repository.revparse_single(&id?).ok()
    });
    Some(found?.id())
}

/// libgit2 cannot read refs from a reftable on Windows.
fn ask_about_refs(repository: &Repository, arguments: &[&str]) -> Option<String> {
    let answer = output(command(repository.workdir()?).ok()?.args(arguments)).ok()?;
    Some(String::from_utf8_lossy(&answer).trim_end().to_owned())
}

pub struct CommitSummary {
    pub short_id: String,
    pub subject: String,
}

/// The latest commits along first parents, newest first.
pub fn recent_commits(repository: &Repository, count: usize) -> Vec<CommitSummary> {
    let head = resolve(repository, "HEAD").and_then(|id| repository.find_commit(id).ok());
    std::iter::successors(head, |commit| commit.parent(0).ok())
        .take(count)
        .map(|commit| CommitSummary {
            short_id: format!("{:.7}", commit.id().to_string()),
            subject: String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default()).into(),
        })
        .collect()
}
