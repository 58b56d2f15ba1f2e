//! git2 reads refs and history; the `git` program does whatever involves the index or work tree.

mod attributes;
mod commit;
mod diff;
mod index;
mod range;
mod status;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
pub use attributes::TextSettings;
pub use commit::commit_only;
pub use diff::{ChangedFile, Comparison, Objection, Objections, Renames};
use git2::{ErrorCode, Oid, Repository};
pub use index::Index;
pub use range::{CommitDiffs, commits_in, latest_commits};
pub use status::{Status, StatusEntry, status};

use crate::process::{self, Job, TimedOut};
use crate::project;
use crate::text;
use crate::{files, paths};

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

/// Has `git` stage exactly `paths` as they are on disk. No name is read as a pattern.
pub fn stage(git: Job, paths: &[String]) -> Result<()> {
    update_index(git, &[], paths)
}

/// As [`stage`], with further `options` of `git update-index`.
pub fn update_index(git: Job, options: &[&str], paths: &[String]) -> Result<()> {
    let git = git.args(["update-index", "--add", "--remove", "--replace"]).args(options);
    // A file must go before the files of a folder that has taken its place.
    let mut paths = paths.to_vec();
    paths.sort_unstable();
    feed(git.args(["-z", "--stdin"]), &paths)
}

/// Each of `entries` is as `git ls-files --stage` prints it.
pub fn set_entries(git: Job, entries: &[String]) -> Result<()> {
    feed(git.args(["update-index", "-z", "--index-info"]), entries)
}

fn feed(git: Job, records: &[String]) -> Result<()> {
    if !records.is_empty() {
        output(git.input(records.join("\0")))?;
    }
    Ok(())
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

/// Runs git commands that store `paths` and lock the index of `checkout`.
pub fn changing_index<T>(
    checkout: &Path,
    paths: &[String],
    commands: impl FnOnce() -> Result<T>,
) -> Result<T> {
    const ROOM_FOR_TREES_AND_REFS: u64 = 64 << 10;
    let folder = project::git_folder(checkout);
    let size = |file: PathBuf| file.metadata().map_or(0, |it| it.len());
    let (index, lock) = (size(folder.join("index")), folder.join("index.lock"));
    // On a full disk git would leave half an object behind, and a step could not be taken back.
    let _room_to_undo = files::reserve_room(&folder, index)?;
    let objects: u64 = paths.iter().map(|path| size(checkout.join(path))).sum();
    files::reserve_room(&folder, objects + index + ROOM_FOR_TREES_AND_REFS)?;
    // An editor's `git status` may hold the lock for a moment, and git would give up at once.
    for _ in (0..40).take_while(|_| lock.exists()) {
        std::thread::sleep(Duration::from_millis(50));
    }
    commands().inspect_err(|error| {
        // Only Windows stops git without a chance to give the lock back.
        if cfg!(windows) && error.is::<TimedOut>() {
            let _ = std::fs::remove_file(&lock);
        }
    })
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

/// Whether an ignore rule covers `file`, which lies in the repository's work tree.
pub fn is_ignored(repository: &Repository, file: &Path) -> bool {
    let Some(root) = repository.workdir() else { return false };
    let Some(relative) = paths::within(file, root) else { return false };
    let above = Path::new(&relative).ancestors().map(|above| root.join(above).join(".gitignore"));
    let mut lists = above
        .chain([repository.commondir().join("info/exclude")])
        .chain(in_home([".config/git/ignore"]));
    !lists.any(|list| is_pipe(&list)) && repository.is_path_ignored(&relative).unwrap_or(false)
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

/// Lists a personal file in `.git/info/exclude`, so that it is never committed by accident.
/// `suffix` widens the entry: `*` covers rotated copies too.
pub fn exclude(checkout: &Path, file: &Path, suffix: &str) -> Result<()> {
    let Some(relative) = paths::within(file, checkout).filter(|_| project::is_checkout(checkout))
    else {
        return Ok(());
    };
    let escape = |text: String, special| text.replace(special, &format!("\\{special}"));
    let entry = format!("/{}{suffix}", ['\\', '*', '?', '['].into_iter().fold(relative, escape));
    // To git, the list is bytes in no encoding.
    let list = project::common_git_folder(checkout).join("info/exclude");
    let old = files::read(&list)?.unwrap_or_default();
    if String::from_utf8_lossy(&old).lines().any(|line| line == entry) {
        return Ok(());
    }
    let separator = if old.last().is_none_or(|last| *last == b'\n') { "" } else { "\n" };
    files::replace(&list, &[old, format!("{separator}{entry}\n").into_bytes()].concat())
}
