//! Plays what a command line does to the index on a copy of it.
//!
//! The commands are rebuilt from their parsed options, never run as typed: nothing may open an
//! editor, change a file or take a setting from the command line.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use anyhow::Result;
use git2::{AttrCheckFlags, Repository};

use super::earlier::{EarlierWrites, MAX_WRITTEN_FILES};
use crate::commits::contents::{self, Problem};
use crate::git::{self, Index};
use crate::process::Job;
use crate::shell::{Git, ParsedOptions, Script, Word};
use crate::{files, paths};

const ADD: &str =
    "A|all u|update f|force n|dry-run N|intent-to-add no-ignore-removal chmod= pathspec-from-file=";

pub struct Replay<'a> {
    /// It becomes a copy when a command first changes it.
    pub index: Index<'a>,
    script: &'a Script,
    size_limit: u64,
    /// Files that were not staged on the copy, since that could take long.
    unplayed: BTreeMap<String, Problem>,
}

/// Which files a command stages.
#[derive(Clone, Copy, PartialEq)]
enum Staging {
    Tracked,
    Untracked,
    Ignored,
}

impl<'a> Replay<'a> {
    pub fn new(
        checkout: &'a Path,
        repository: &'a Repository,
        script: &'a Script,
        size_limit: u64,
    ) -> Self {
        let index = Index::of(checkout, repository);
        Self { index, script, size_limit, unplayed: BTreeMap::new() }
    }

    pub fn unplayed(self) -> impl Iterator<Item = Problem> {
        self.unplayed.into_values()
    }

    /// Plays the command at `at` in the script. Returns the pathspecs that a commit is limited to.
    pub fn play(&mut self, git: &Git, dir: &Path, at: usize) -> Result<Vec<String>> {
        if let Some(commit) = git.commit().filter(|commit| !commit.dry_run) {
            let named = pathspecs(dir, &commit.pathspecs);
            if commit.all || !named.is_empty() {
                self.add(dir, &named, Staging::Tracked, at)?;
            }
            return Ok(if commit.include { Vec::new() } else { named });
        }
        match git.subcommand.as_str() {
            "add" | "stage" => {
                let options = ParsedOptions::read(&git.args, ADD);
                let named = pathspecs(dir, options.operands.iter().copied());
                let staging = match (options.has("update"), options.has("force")) {
                    (true, _) => Staging::Tracked,
                    (_, false) => Staging::Untracked,
                    (_, true) => Staging::Ignored,
                };
                let takes_all = options
                    .has_any_of(&["all", "update", "no-ignore-removal", "pathspec-from-file"]);
                if (takes_all || !named.is_empty()) && !options.has("dry-run") {
                    self.add(dir, &named, staging, at)?;
                }
            }
            "rm" => self.unstage(dir, git, &["rm", "-rqf", "--cached", "--ignore-unmatch"])?,
            "reset" | "restore" => self.unstage(dir, git, &["reset", "-q"])?,
            _ => {}
        }
        Ok(Vec::new())
    }

    fn unstage(&mut self, dir: &Path, git: &Git, command: &[&str]) -> Result<()> {
        let options = ParsedOptions::read(&git.args, "S|staged s|source= soft n|dry-run p|patch");
        let operands = options.operands.iter().copied().filter(|word| word.text != "HEAD");
        let has_no_effect = options.has_any_of(&["soft", "dry-run", "patch"])
            || (git.subcommand == "restore" && !options.has("staged"))
            || operands.clone().any(|word| !word.known);
        let mut named = pathspecs(dir, operands);
        named.extend((named.is_empty() && git.subcommand == "reset").then(|| ":/".to_owned()));
        if has_no_effect || named.is_empty() {
            return Ok(());
        }
        self.index.detach()?;
        // If it fails here it fails for real, and unstages nothing.
        self.index.git(dir)?.args(command).args(["--"]).args(&named).run()?;
        if !self.unplayed.is_empty() {
            for path in list(self.index.git(dir)?, &["--cached", "--others"], &named)? {
                self.unplayed.remove(&path);
            }
        }
        Ok(())
    }

    fn add(&mut self, dir: &Path, pathspecs: &[String], staging: Staging, at: usize) -> Result<()> {
        self.index.detach()?;
        let flags: &[&str] = match staging {
            Staging::Tracked => &["--modified"],
            Staging::Untracked => &["--modified", "--others", "--exclude-standard"],
            Staging::Ignored => &["--modified", "--others"],
        };
        let changed = list(self.index.git(dir)?, flags, pathspecs)?;
        let earlier = EarlierWrites::new(self.script, at);
        let checkout = self.index.checkout;
        let (deleted, mut kept): (Vec<_>, _) =
            changed.into_iter().partition(|path| earlier.deletes(&checkout.join(path)));
        kept.retain(|path| !self.set_aside_if_oversized(path));
        self.index.stage_lazily(kept)?;
        git::update_index(self.index.git(checkout)?, &["--force-remove"], &deleted)?;
        if let Some(path) = earlier.left_out.as_ref().and_then(|it| paths::within(it, checkout)) {
            let complaint = format!(
                "not checked, nor any later file: the line writes more than {MAX_WRITTEN_FILES}. \
                 Commit in a step of its own"
            );
            self.unplayed.insert(path.clone(), Problem::new("limit", path, complaint).warning());
        }
        self.add_written(&earlier, dir, pathspecs, staging)
    }

    fn set_aside_if_oversized(&mut self, path: &str) -> bool {
        let Index { checkout, repository, .. } = self.index;
        let size = checkout.join(path).symlink_metadata().map_or(0, |file| file.len());
        if size <= files::MAX_FILE_MIB << 20 {
            return false;
        }
        let filter = repository.get_attr(Path::new(path), "filter", AttrCheckFlags::default());
        let committed = repository.revparse_single(&format!("HEAD:{path}")).ok();
        let old_size = committed.and_then(|it| Some(it.as_blob()?.size() as u64)).unwrap_or(0);
        let problem = contents::too_large(path, old_size, size, self.size_limit);
        self.unplayed
            .extend(problem.filter(|_| filter != Ok(Some("lfs"))).map(|it| (path.into(), it)));
        true
    }

    /// Stages the files that the line has written by now, none of which is on disk yet.
    fn add_written(
        &self,
        earlier: &EarlierWrites,
        dir: &Path,
        pathspecs: &[String],
        staging: Staging,
    ) -> Result<()> {
        let Index { checkout, repository, .. } = self.index;
        let in_checkout =
            |(path, content)| Some((paths::within(&paths::real(path), checkout)?, content));
        let written = earlier.written.iter().map(|(path, content)| (path.as_path(), content));
        let written: BTreeMap<_, _> = written.filter_map(in_checkout).collect();
        if written.is_empty() {
            return Ok(());
        }
        let tracked: HashSet<_> = self.index.paths()?.into_iter().collect();
        let is_staged = |path: &str| match staging {
            _ if tracked.contains(path) => true,
            Staging::Untracked => !git::is_ignored(repository, &checkout.join(path)),
            _ => staging == Staging::Ignored,
        };
        let mut entries = Vec::new();
        for (path, content) in written.iter().filter(|(path, _)| is_staged(path)) {
            let store =
                self.index.git(checkout)?.args(["hash-object", "-w", "--stdin", "--path", path]);
            let id = git::output(store.input(content.as_slice()))?;
            entries.push(format!("100644 {}\t{path}", String::from_utf8_lossy(&id).trim()));
        }
        // An index of these files alone lets git say which of them the pathspecs cover.
        let folder = tempfile::tempdir()?;
        let on_candidates = |dir| {
            anyhow::Ok(self.index.git(dir)?.env("GIT_INDEX_FILE", folder.path().join("index")))
        };
        git::set_entries(on_candidates(checkout)?, &entries)?;
        let covered = list(on_candidates(dir)?, &["--stage"], pathspecs)?;
        git::set_entries(self.index.git(checkout)?, &covered)
    }
}

fn list(git: Job, selection: &[&str], pathspecs: &[String]) -> Result<Vec<String>> {
    let git = git.args(["ls-files", "-z", "--full-name"]).args(selection).args(["--"]);
    git::records(git.args(pathspecs).args(pathspecs.is_empty().then_some(":/")))
}

fn pathspecs<'a>(dir: &Path, words: impl IntoIterator<Item = &'a Word>) -> Vec<String> {
    let as_git_gets_it = |word: &Word| match word {
        // It may stand for any file.
        Word { known: false, .. } => vec![":/".into()],
        Word { glob: true, text, .. } => {
            as_the_shell_expands(dir, text).unwrap_or(vec![text.clone()])
        }
        Word { text, .. } => vec![text.clone()],
    };
    words.into_iter().flat_map(as_git_gets_it).collect()
}

/// The shell's `*` passes over dotfiles and stops at a slash; git's does neither. A pattern that
/// matches nothing reaches git as it is.
fn as_the_shell_expands(dir: &Path, wildcard: &str) -> Option<Vec<String>> {
    let undotted = format!("/{wildcard}").replace("**", "*").replace("/*", "/[!.]*");
    let pattern = undotted[1..].trim_end_matches('/');
    let whole = Path::new(&glob::Pattern::escape(dir.to_str()?)).join(pattern);
    let has_match = glob::glob(whole.to_str()?).ok()?.next().is_some();
    has_match.then(|| vec![format!(":(glob){pattern}"), format!(":(glob){pattern}/**")])
}
