//! What the earlier parts of a command may have changed. A look at the disk, taken before any of it
//! runs, proves something about a later part only if they leave the answer alone.

use std::path::{Path, PathBuf};

use super::target::Target;
use crate::git::StatusEntry;
use crate::shell::{Access, Command, Effect, Git, ParsedOptions, Word};
use crate::{paths, project};

/// Programs that change nothing but what the shell model records as their effects.
const UNDERSTOOD: &[&str] = &[
    "", "cd", "pushd", "popd", "pwd", "set", "export", "true", ":", "test", "[", "sleep", "date",
    "echo", "printf", "ls", "cat", "head", "tail", "wc", "grep", "rg", "sort", "cut", "diff",
    "dirname", "mkdir", "cp", "rm", "tee", "sudo", "env", "time", "timeout", "command",
    "set-location", "get-childitem", "get-content", "write-host", "write-output", "select-object",
    "out-null", "remove-item",
];

/// A command that names more files is not followed file by file.
const MAX_PATHS: usize = 256;

#[derive(Default)]
pub(super) struct EarlierParts {
    /// Files or the index may differ in ways that are not listed here.
    changed_any_file: bool,
    /// A commit may have left the branch or tag that holds it now.
    dropped_any_commit: bool,
    /// HEAD, a branch or the list of stashes may be elsewhere.
    pub moved_refs: bool,
    pub fetched: bool,
    pub committed: bool,
    /// A repository is made, so what is on disk may be another one's.
    pub makes_repository: bool,
    pub added_worktree: bool,
    /// Uncommitted work may have turned up anywhere, as after `git stash pop` or `mv $a $b`.
    brought_in_work: bool,
    pub deleted_branches: Vec<String>,
    written: Vec<PathBuf>,
    /// What the latest pipeline reads or moves. If it also writes a file, that may be a copy.
    read: Vec<PathBuf>,
    copied: Vec<PathBuf>,
    stash: Option<(PathBuf, Stashed)>,
    /// What has been moved, and where it is now.
    moves: Vec<(Target, PathBuf)>,
    /// The arguments of the latest command, if that is `git diff`.
    pub diff: Option<Vec<Word>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stashed {
    Tracked,
    UntrackedToo,
}

impl Stashed {
    pub fn takes(self, file: &StatusEntry) -> bool {
        !file.is_ignored() && (self == Self::UntrackedToo || !file.is_untracked())
    }
}

impl EarlierParts {
    pub fn left_files_alone(&self, checkout: &Path) -> bool {
        !self.changed_any_file && !self.written.iter().any(|path| paths::is_within(path, checkout))
    }

    pub fn left_commits_alone(&self) -> bool {
        !self.dropped_any_commit
    }

    /// What a `git stash` has put aside in `checkout`.
    pub fn stashed(&self, checkout: &Path) -> Option<Stashed> {
        self.stash.as_ref().filter(|(place, _)| place == checkout).map(|(_, what)| *what)
    }

    pub fn may_have_copied(&self, file: &Path) -> bool {
        self.copied.iter().any(|source| paths::is_within(file, source))
    }

    /// Where the files are now that will be in `target` by the time that it is deleted.
    pub fn moved_into(&self, target: &Target) -> Vec<Target> {
        let moves = self.moves.iter().filter(|(_, place)| target.contains(place));
        moves.map(|(source, _)| source.clone()).collect()
    }

    pub fn may_have_moved_work_into(&self, target: &Target) -> bool {
        self.brought_in_work || self.moves.len() >= MAX_PATHS || !self.moved_into(target).is_empty()
    }

    pub fn note(&mut self, command: &Command, git: Option<&Git>, effects: &[&Effect]) {
        self.diff = git.filter(|git| git.subcommand == "diff").map(|git| git.args.clone());
        self.note_moves(command, effects);
        match git {
            Some(git) => self.note_git(git),
            None if is_understood(command) => {}
            None => self.note_unknown(),
        }
        // Of git's effects only a redirection counts: `note_git` has dealt with the rest.
        let is_own = |effect: &&&Effect| git.is_none() || effect.content.is_some();
        if command.stdin.is_none() {
            self.read.clear();
        }
        let is_search = matches!(command.program.as_str(), "grep" | "rg");
        for effect in effects.iter().filter(is_own) {
            let is_source =
                effect.moved || (effect.kind == Access::Read && !(is_search && effect.recursive));
            if is_source && self.read.len() + self.copied.len() < MAX_PATHS {
                self.read.extend(real_path(effect));
            }
        }
        effects.iter().filter(is_own).for_each(|effect| self.note_change(effect));
    }

    /// For a git command that brings back old versions, which may hold other ignore rules.
    pub fn note_changed_files(&mut self) {
        self.changed_any_file = true;
    }

    fn note_unknown(&mut self) {
        (self.changed_any_file, self.dropped_any_commit, self.moved_refs) = (true, true, true);
    }

    fn note_moves(&mut self, command: &Command, effects: &[&Effect]) {
        let target = |effect| Target::of(command, effect);
        for pair in effects.windows(2).filter(|pair| pair[0].moved && pair[1].kind == Access::Write)
        {
            let (Some(source), Some(place)) = (target(pair[0]), target(pair[1])) else {
                self.brought_in_work = true;
                continue;
            };
            self.moves.retain(|(_, earlier_place)| !source.contains(earlier_place));
            if self.moves.len() < MAX_PATHS {
                self.moves.push((source, place.path()));
            }
        }
    }

    fn note_change(&mut self, effect: &Effect) {
        let uncovers_files = effect.kind == Access::Delete && effect.word.text.contains(".git");
        if effect.kind == Access::Write || uncovers_files {
            self.copied.append(&mut self.read);
            match (self.written.len() < MAX_PATHS).then(|| real_path(effect)).flatten() {
                Some(path) => self.written.push(path),
                None => self.changed_any_file = true,
            }
        }
    }

    fn note_git(&mut self, git: &Git) {
        let options = ParsedOptions::read(&git.args, "m|message= d|delete f|force");
        match git.subcommand.as_str() {
            _ if git.only_looks() => {}
            // These only take changes away.
            "restore" | "clean" | "reset" if is_plain_discard(git, &options) => {
                self.moved_refs = true
            }
            "fetch" => (self.fetched, self.moved_refs) = (true, true),
            "stash" => self.note_stash(git),
            "branch" if options.has("delete") || options.has("D") => {
                self.deleted_branches.extend(options.operands.iter().map(|name| name.text.clone()));
                self.dropped_any_commit |=
                    options.has("r") || options.operands.iter().any(|it| !it.known);
                self.moved_refs = true;
            }
            "branch" | "tag" | "remote" if options.operands.is_empty() => {}
            "worktree" if matches!(options.operand(0), "list" | "remove" | "prune") => {}
            "checkout" if options.dashes.is_some() || options.operand(0) == "." => {
                self.moved_refs = true
            }
            "checkout" | "switch" | "pull" if !options.has("B") && !options.has("C") => {
                (self.changed_any_file, self.moved_refs) = (true, true);
                self.fetched |= git.subcommand == "pull";
            }
            name => {
                self.committed |= name == "commit";
                self.added_worktree |= name == "worktree" && options.operand(0) == "add";
                self.brought_in_work |= !matches!(name, "add" | "commit" | "push");
                self.makes_repository |= matches!(name, "init" | "clone");
                self.note_unknown();
            }
        }
    }

    fn note_stash(&mut self, git: &Git) {
        const TAKES_ALL: &str = "m|message= q|quiet u|a|all|include-untracked";
        let options = ParsedOptions::read(&git.args, TAKES_ALL);
        let checkout = git.dir.as_deref().map(paths::real);
        let checkout = checkout.as_deref().and_then(project::nearest_checkout);
        match (options.operand(0), options.operands.len(), checkout) {
            ("list" | "show", ..) => return,
            ("", 0, Some(checkout)) | ("push", 1, Some(checkout)) | ("save", _, Some(checkout))
                if options.are_all_in(TAKES_ALL) =>
            {
                let has_untracked = options.has("include-untracked");
                let what = if has_untracked { Stashed::UntrackedToo } else { Stashed::Tracked };
                self.stash = Some((checkout.to_owned(), what));
            }
            ("drop" | "clear", ..) => self.stash = None,
            _ => (self.stash, self.changed_any_file, self.brought_in_work) = (None, true, true),
        }
        self.moved_refs = true;
    }
}

fn real_path(effect: &Effect) -> Option<PathBuf> {
    effect.path.as_deref().filter(|_| !effect.word.glob).map(paths::real)
}

/// A reset that keeps the files turns staged and committed work into changes.
fn is_plain_discard(git: &Git, options: &ParsedOptions) -> bool {
    match git.subcommand.as_str() {
        "reset" => options.has("hard") && matches!(options.operand(0), "" | "HEAD"),
        "restore" => options.are_all_in("W worktree q quiet"),
        _ => true,
    }
}

fn is_understood(command: &Command) -> bool {
    let runs_visible_code = command.is_posix_shell()
        && matches!(&command.args[..], [flag, code] if flag.text == "-c" && code.known);
    runs_visible_code || (command.name.known && UNDERSTOOD.contains(&command.program.as_str()))
}
