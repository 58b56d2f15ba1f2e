//! Looks at a checkout, to find out what git would lose in it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use git2::{Repository, RepositoryState};

use super::Guard;
use super::losses::{self, Loss};
use crate::git::{self, StatusEntry};
use crate::paths;
use crate::project::{self, generated};
use crate::shell::{Command, Git, ParsedOptions, Word};

/// Each look starts git a few times. Past this many, guard asks without looking.
const MAX_LOOKS: usize = 32;

/// Where the old versions come from.
#[derive(Clone, Copy)]
pub(super) enum OldVersions<'a> {
    Index,
    Head,
    Revision(&'a Word),
}

/// The checkout that one call of git works on.
pub(super) struct OpenCheckout {
    pub repository: Repository,
    pub root: PathBuf,
    /// Where git runs, which is what its pathspecs start from.
    folder: PathBuf,
}

impl Guard<'_> {
    /// `None` if the command may see another repository, index or configuration than we would.
    pub(super) fn checkout_for(&mut self, command: &Command, git: &Git) -> Option<OpenCheckout> {
        self.looks += 1;
        let is_plain = self.looks <= MAX_LOOKS && git.config.is_empty() && !is_redirected(command);
        OpenCheckout::around(git.dir.as_deref().filter(|_| is_plain && !command.remote)?)
    }

    /// What `paths` lose to the versions in `source`. No paths stand for the whole checkout.
    pub(super) fn loss_by_restoring(
        &mut self,
        checkout: &OpenCheckout,
        source: OldVersions,
        paths: &[&Word],
    ) -> Option<Loss> {
        let revision = match source {
            OldVersions::Revision(word) if !word.known => return None,
            OldVersions::Revision(word) => word.text.as_str(),
            OldVersions::Index | OldVersions::Head => "HEAD",
        };
        let id = git::resolve(&checkout.repository, revision)?;
        let tree = checkout.repository.find_object(id, None).ok()?.peel_to_tree().ok()?;
        let is_in_the_way = |path: &str| {
            let path = Path::new(path.trim_end_matches('/'));
            let is_file = |above| tree.get_path(above).is_ok_and(|it| it.filemode() != 0o40000);
            tree.get_path(path).is_ok() || path.ancestors().any(is_file)
        };
        let from_index = matches!(source, OldVersions::Index);
        let mut loss = self.uncommitted(checkout, paths)?;
        loss.files.retain(|file| match file.code {
            _ if file.is_untracked() || file.is_ignored() => {
                !from_index && is_in_the_way(&file.path)
            }
            // A file that is gone has nothing to lose.
            [b' ' | b'D', b'D'] | [b'D', b' '] => false,
            [_, b' ' | b'D'] if !file.is_conflicted() => !from_index,
            _ => true,
        });
        let is_head = revision == "HEAD";
        loss.is_complete &= checkout.tracks_plainly(paths, (!from_index).then(|| tree.id()))
            && (is_head || !self.earlier.fetched);
        if !is_head || loss.files.iter().any(|file| file.path.ends_with(".gitignore")) {
            self.earlier.note_changed_files();
        }
        Some(loss)
    }

    /// The same for `git reset --hard`, which also takes the branch off its commits.
    pub(super) fn loss_by_reset(
        &mut self,
        checkout: &OpenCheckout,
        target: Option<&Word>,
    ) -> Option<Loss> {
        let mut loss = self.loss_by_restoring(
            checkout,
            target.map_or(OldVersions::Head, OldVersions::Revision),
            &[],
        )?;
        if let Some(target) = target.filter(|target| target.text != "HEAD") {
            let target = git::resolve(&checkout.repository, &target.text)?.to_string();
            let branch = Vec::from_iter(git::branch(&checkout.repository));
            loss.commits =
                self.count_unshared_commits(checkout, "HEAD", &branch, &["--remotes", &target])?;
            loss.is_complete &=
                self.earlier.left_commits_alone() && self.earlier.deleted_branches.is_empty();
        }
        Some(loss)
    }

    pub(super) fn loss_by_cleaning(
        &self,
        checkout: &OpenCheckout,
        options: &ParsedOptions,
    ) -> Option<Loss> {
        let here = Word::literal(".");
        let paths = if options.operands.is_empty() { &[&here] } else { &options.operands[..] };
        let mut loss = self.uncommitted(checkout, paths)?;
        loss.files.retain(|file| {
            if file.is_ignored() {
                (options.has("x") || options.has("X")) && !checkout.is_output(&file.path)
            } else {
                file.is_untracked()
                    && !options.has("X")
                    && !file.path.split('/').any(generated::is_cache)
            }
        });
        if !options.has("d") && options.operands.is_empty() {
            let listing = ["ls-files", "-z", "--others", "--directory", "--full-name"];
            let outermost =
                git::records(git::command(&checkout.folder).ok()?.args(listing)).ok()?;
            let outermost = BTreeSet::from_iter(outermost);
            loss.files.retain(|file| outermost.contains(&file.path) && !file.path.ends_with('/'));
        }
        let exists = |word: &&Word| word.glob || paths::exists(&checkout.folder.join(&word.text));
        loss.is_complete &= paths.iter().all(exists);
        Some(loss)
    }

    /// `None` as well if nothing is under way.
    pub(super) fn loss_by_aborting(&self, checkout: &OpenCheckout) -> Option<Loss> {
        let is_rebase = match checkout.repository.state() {
            RepositoryState::Clean => return None,
            RepositoryState::Merge => false,
            _ => true,
        };
        let mut loss = self.uncommitted(checkout, &[])?;
        // A merge is aborted without touching the files that it has no part in.
        loss.files.retain(|it| {
            !it.is_untracked() && !it.is_ignored() && (is_rebase || it.code[0] != b' ')
        });
        loss.commits = if is_rebase { checkout.commits_made_in_rebase()? } else { 0 };
        Some(loss)
    }

    pub(super) fn loss_by_removing_worktree(&self, folder: &Path) -> Option<Loss> {
        let checkout = OpenCheckout::around(folder).filter(|it| it.root == paths::real(folder))?;
        let mut loss = self.uncommitted(&checkout, &[])?;
        loss.files.retain(|it| !(it.is_ignored() && checkout.is_output(&it.path)));
        loss.commits = self.count_unshared_commits(&checkout, "HEAD", &[], &["--remotes"])?;
        loss.is_complete &=
            checkout.tracks_plainly(&[], None) && !checkout.root.join(".gitmodules").exists();
        Some(loss)
    }

    /// The files among `paths` that hold something which git could not make again.
    fn uncommitted(&self, checkout: &OpenCheckout, paths: &[&Word]) -> Option<Loss> {
        let mut files = losses::changes(&checkout.folder, &pathspecs(paths)?).ok()?;
        // git refuses to stash a conflict.
        let stashed = self
            .earlier
            .stashed(&checkout.root)
            .filter(|_| !files.iter().any(StatusEntry::is_conflicted));
        files.retain(|file| !stashed.is_some_and(|stash| stash.takes(file)));
        if let Some(edited) = checkout.edited_since_merging() {
            files.retain(|it| it.is_untracked() || it.is_ignored() || edited.contains(&it.path));
        }
        let is_complete = self.earlier.left_files_alone(&checkout.root);
        Some(Loss { checkout: checkout.root.clone(), files, commits: 0, is_complete })
    }
}

impl OpenCheckout {
    fn around(folder: &Path) -> Option<Self> {
        let folder = Some(paths::real(folder)).filter(|folder| paths::is_folder(folder))?;
        let root = project::nearest_checkout(&folder)?.to_owned();
        Some(Self { repository: git::open(&root)?, root, folder })
    }

    /// For a path that git ignores.
    fn is_output(&self, path: &str) -> bool {
        generated::is_output_if_ignored(path)
            || generated::is_marked_as_cache(&self.root.join(path))
    }

    /// Whether each of `paths` names a file of the index or of `tree`, and git watches them all:
    /// `git status` is silent about a file that is marked assume-unchanged or skip-worktree.
    fn tracks_plainly(&self, paths: &[&Word], tree: Option<git2::Oid>) -> bool {
        let list = || {
            let whole = paths.is_empty().then_some(":/");
            let git = git::command(&self.folder)
                .ok()?
                .args(["ls-files", "-vz", "--full-name", "--error-unmatch"]);
            let git = git.args(tree.map(|id| format!("--with-tree={id}"))).args(["--"]);
            git::records(git.args(pathspecs(paths)?).args(whole)).ok()
        };
        let is_watched = |record: &String| match record.split_once(' ') {
            Some(("H" | "M", _)) | None => true,
            Some((_, path)) => !self.root.join(path).exists(),
        };
        list().is_some_and(|records| records.iter().all(is_watched))
    }

    /// During a merge or rebase, the files that are no longer as git left them, markers and all.
    pub fn edited_since_merging(&self) -> Option<BTreeSet<String>> {
        if self.repository.state() == RepositoryState::Clean {
            return None;
        }
        let diff =
            ["diff", "--name-only", "--no-renames", "--no-relative", "-z", "AUTO_MERGE", "--"];
        Some(git::records(git::command(&self.root).ok()?.args(diff)).ok()?.into_iter().collect())
    }

    /// Those that git did not simply pick: each holds a resolution or an amendment.
    fn commits_made_in_rebase(&self) -> Option<usize> {
        let log = self.repository.reflog("HEAD").ok()?;
        let mut made = 0;
        for entry in log.iter() {
            let message = String::from_utf8_lossy(entry.message_bytes()?);
            match message.split(':').next()? {
                action if action.ends_with("(start)") => return Some(made),
                action if action.ends_with("(pick)") => {}
                _ => made += 1,
            }
        }
        None
    }
}

/// The shell's `*` matches no more than git's does, so a wildcard is passed on as it is.
fn pathspecs<'a>(paths: &[&'a Word]) -> Option<Vec<&'a str>> {
    paths.iter().map(|word| word.known.then_some(word.text.as_str())).collect()
}

/// Whether git is pointed at another repository, index or work tree than its folder's.
pub(super) fn is_redirected(command: &Command) -> bool {
    const HARMLESS: &[&str] =
        &["GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_PAGER", "GIT_EDITOR", "GIT_TERMINAL_"];
    let by_variable =
        |name: &str| name.starts_with("GIT_") && !HARMLESS.iter().any(|it| name.starts_with(it));
    let by_option = |text: &str| text.starts_with("--work-tree") || text.ends_with("-pathspecs");
    command.env.iter().any(|(name, _)| by_variable(name))
        || command.args.iter().any(|arg| by_option(&arg.text))
}
