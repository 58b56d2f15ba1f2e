//! git2 reads refs and history; the `git` program does whatever involves the index or work tree.

mod scratch;
mod staged;
mod status;

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use git2::{Oid, Repository};
pub use scratch::Scratch;
pub use staged::{Comparison, Index, Objection, StagedFile};
pub use status::{Change, Status, status};

use crate::files::TextFile;
use crate::process::{self, Job};
use crate::project::{self, paths};
use crate::text;

/// `git`, ready to run in `folder`. It takes no lock that it can do without.
pub fn command(folder: &Path) -> Result<Job> {
    let git = Job::new(&process::find_on_path("git")?);
    Ok(git.dir(folder).env("GIT_OPTIONAL_LOCKS", "0").env("GIT_TERMINAL_PROMPT", "0"))
}

/// What a git command prints, or its complaint as an error.
pub fn output(command: Job) -> Result<Vec<u8>> {
    let finished = command.run()?;
    let complaint = String::from_utf8_lossy(&finished.stderr);
    ensure!(finished.succeeded(), "git failed: {}", text::excerpt(&complaint, 400));
    Ok(finished.stdout)
}

/// What a git command prints with `-z`.
pub fn records(command: Job) -> Result<Vec<String>> {
    let output = output(command)?;
    Ok(String::from_utf8_lossy(&output).split_terminator('\0').map(str::to_owned).collect())
}

/// Has `git` stage exactly `paths` as they are on disk. No name is read as a pattern.
pub fn stage(git: Job, paths: &[String]) -> Result<()> {
    if !paths.is_empty() {
        let arguments = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
        output(git.args(arguments).input(paths.join("\0")))?;
    }
    Ok(())
}

/// Waits up to two seconds for the index's lock, which an editor's `git status` may hold. git
/// itself gives up at once.
pub fn wait_for_index(checkout: &Path) {
    let lock = project::git_folder(checkout).join("index.lock");
    for _ in (0..40).take_while(|_| lock.exists()) {
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// The repository that holds `folder`.
pub fn open(folder: &Path) -> Option<Repository> {
    Repository::discover(paths::reachable(folder)?).ok()
}

/// Whether an ignore rule covers `file`, which lies in the repository's work tree.
pub fn is_ignored(repository: &Repository, file: &Path) -> bool {
    let relative = repository.workdir().and_then(|root| paths::within(file, root));
    relative.is_some_and(|relative| repository.is_path_ignored(relative).unwrap_or(false))
}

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

pub struct Commit {
    pub short_id: String,
    pub subject: String,
}

/// The latest commits along first parents, newest first.
pub fn recent_commits(repository: &Repository, count: usize) -> Vec<Commit> {
    let head = resolve(repository, "HEAD").and_then(|id| repository.find_commit(id).ok());
    std::iter::successors(head, |commit| commit.parent(0).ok())
        .take(count)
        .map(|commit| Commit {
            short_id: format!("{:.7}", commit.id().to_string()),
            subject: String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default()).into(),
        })
        .collect()
}

/// Lists a personal file in `.git/info/exclude`, so that it is never committed by accident.
/// `suffix` widens the entry: `*` covers rotated copies too.
pub fn exclude(checkout: &Path, file: &Path, suffix: &str) -> Result<()> {
    let Some(relative) = paths::within(file, checkout).filter(|_| project::is_checkout(checkout))
    else {
        return Ok(());
    };
    let escape = |text: String, special| text.replace(special, &format!("\\{special}"));
    let entry = format!("/{}{suffix}", ['\\', '*', '?', '['].into_iter().fold(relative, escape));
    let list = TextFile::open(&project::common_git_folder(checkout).join("info/exclude"))?;
    let old = list.text.as_deref().unwrap_or_default();
    if old.lines().any(|line| line == entry) {
        return Ok(());
    }
    let separator = if old.is_empty() || old.ends_with('\n') { "" } else { "\n" };
    list.save(&format!("{old}{separator}{entry}\n"))
}
