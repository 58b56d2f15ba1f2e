//! git2 reads refs and history; the `git` program does whatever involves the index or work tree.

mod attributes;
mod commit;
mod diff;
mod ignore;
mod index;
mod range;
mod refs;
mod staging;
mod status;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
pub use attributes::TextSettings;
pub use commit::commit_only;
pub use diff::{ChangedFile, Comparison, Objection, Objections, Renames};
use git2::{ErrorCode, Repository};
pub use ignore::{exclude, is_ignored};
pub use index::Index;
pub use range::{CommitDiffs, commits_in, latest_commits};
pub use refs::{CommitSummary, branch, recent_commits, resolve};
pub use staging::{changing_index, set_entries, stage, update_index};
pub use status::{Status, StatusEntry, status};

use crate::process::{self, Job};
use crate::{paths, project, text};

/// `git`, ready to run in `folder`. It takes no lock that it can do without.
pub fn command(folder: &Path) -> Result<Job> {
    let git = Job::new(&process::find_on_path("git")?).left_to_finish();
    // Some editors set this for their commits, and so for git's hooks.
    let git = git.without_env("GIT_LITERAL_PATHSPECS");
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

/// Pathspecs for `paths`, which start from the checkout's root. `None` if they cannot all be named.
pub fn literal_pathspecs<'a>(paths: impl Iterator<Item = &'a str>) -> Option<Vec<String>> {
    // A command line on Windows holds 32,767 characters.
    const MAX_LENGTH: usize = 24_000;
    let pathspecs = Vec::from_iter(paths.map(|path| format!(":(top,literal){path}")));
    let fits = pathspecs.iter().map(|it| it.len() + 3).sum::<usize>() <= MAX_LENGTH;
    let is_exact = !pathspecs.iter().any(|it| it.contains(char::REPLACEMENT_CHARACTER));
    (fits && is_exact).then_some(pathspecs)
}

/// The repository that holds `folder`, whoever owns it.
#[expect(unsafe_code, reason = "libgit2 has only a global switch for this")]
pub fn open(folder: &Path) -> Option<Repository> {
    let folder = paths::reachable(folder)?;
    let own = project::nearest_checkout(folder).map(project::git_folder);
    let own = own.iter().flat_map(|git| ["config", "HEAD", "packed-refs"].map(|it| git.join(it)));
    if own.chain(in_home([".gitconfig", ".config/git/config"])).any(|file| is_pipe(&file)) {
        return None;
    }
    match Repository::discover(folder) {
        // git distrusts another's repository because its settings can name programs. libgit2 starts
        // none, and without it we would overlook ignore rules and protected branches.
        Err(error) if error.code() == ErrorCode::Owner => {
            // SAFETY: it sets one flag, and only the main thread opens repositories.
            unsafe { git2::opts::set_verify_owner_validation(false) }.ok()?;
            Repository::discover(folder).ok()
        }
        opened => opened.ok(),
    }
}

/// Spares libgit2 hashing each object that it reads, which takes most of the time with many.
#[expect(unsafe_code, reason = "libgit2 has only a global switch for this")]
pub fn trust_object_ids() {
    // SAFETY: it sets one flag, and only the main thread uses libgit2.
    unsafe { git2::opts::strict_hash_verification(false) };
}

pub fn work_tree(repository: &Repository) -> Result<&Path> {
    repository.workdir().context("this repository has no work tree")
}

/// Whether this path below `.git` is git's own, and not what another tool keeps there.
pub fn is_own_data(path: &str) -> bool {
    const FOLDERS: &[&str] = &[
        "objects", "refs", "reftable", "logs", "hooks", "info", "worktrees", "modules",
        "rebase-merge", "rebase-apply", "sequencer", "rr-cache", "branches", "remotes", "common",
        "lfs", "annex", "svn",
    ];
    const FILES: &[&str] = &[
        "config", "index", "sharedindex", "packed-refs", "shallow", "commondir", "gitdir",
        "description",
    ];
    let first = path.split('/').next().unwrap_or(path);
    let stem = first.split('.').next().unwrap_or(first).to_ascii_lowercase();
    // HEAD and its kin, such as MERGE_MSG, have no lower-case letter.
    let is_state =
        !first.trim_end_matches(".lock").contains(char::is_lowercase) || stem.ends_with("head");
    is_state
        || first.contains(['*', '?', '['])
        || FOLDERS.contains(&stem.as_str())
        || FILES.contains(&stem.as_str())
}

/// libgit2 has no deadline, and would wait for a writer for ever.
#[cfg(unix)]
fn is_pipe(file: &Path) -> bool {
    file.metadata().is_ok_and(|it| std::os::unix::fs::FileTypeExt::is_fifo(&it.file_type()))
}

#[cfg(not(unix))]
fn is_pipe(_: &Path) -> bool {
    false
}

fn in_home<const N: usize>(names: [&str; N]) -> impl Iterator<Item = PathBuf> {
    std::env::home_dir().into_iter().flat_map(move |home| names.map(|name| home.join(name)))
}
