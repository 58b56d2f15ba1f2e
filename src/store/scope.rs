//! Where to look for what a step changes.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::path::{StoredPath, folded, with_real_parent};
use crate::project::{self, Project};
use crate::shell::{Access, Effect, Git, Script};
use crate::{files, paths};

const MAX_CHECKOUTS_NAMED: usize = 8;
const MAX_MATCHES: usize = 20_000;

/// How much of a command's work the hooks that are on need to know.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Eq, Ord, Serialize, Deserialize)]
pub enum Coverage {
    /// The files that it spells out. This costs no scan.
    #[default]
    NamedFiles,
    /// Whatever `git status` shows.
    Checkout,
    /// Ignored files, branches and stashes too.
    Everything,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StepScope {
    pub(super) coverage: Coverage,
    pub(super) checkouts: BTreeSet<StoredPath>,
    /// Real paths, but for a link at the end.
    pub(super) named: BTreeMap<StoredPath, Intent>,
    /// Paths with wildcards. What they matched before the step is in `named`.
    wildcards: Vec<StoredPath>,
    pub(super) runs_git: bool,
    pub(super) only_checks: bool,
    /// Its text tells all that it does, so any other change is someone else's.
    pub(super) changes_only_named: bool,
    /// It deletes the untracked repositories in a checkout.
    pub(super) cleans_repositories: bool,
    /// It may bring back work that was stashed or committed, by whoever.
    pub(super) replays_work: bool,
    /// The content that a tool was told to write.
    pub(super) expected: Option<super::Id>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord, Serialize, Deserialize)]
pub(super) enum Intent {
    /// Some of what is below may be changed, as by `find`.
    Search,
    /// The path itself is changed, and nothing below it. It is saved even if git has it.
    Exact,
    Write,
    /// What git does not track below it is deleted.
    Clean,
    Delete,
}

impl StepScope {
    /// For a tool that edits `files`, wherever they are.
    pub fn of_files(project: &Project, files: &[PathBuf], new_content: Option<&[u8]>) -> Self {
        let expected = new_content.and_then(|bytes| super::Id::of(bytes).ok());
        let mut scope = Self { expected, ..Self::default() };
        files.iter().for_each(|file| scope.name(project, file, Intent::Write));
        scope
    }

    pub fn of_command(project: &Project, script: &Script, coverage: Coverage) -> Self {
        let mut scope = Self {
            coverage,
            only_checks: super::commands::only_checks(script),
            changes_only_named: super::commands::changes_only_named(script),
            ..Self::default()
        };
        let mut followed = HashSet::new();
        for effect in script.effects.iter().filter(|effect| effect.kind != Access::Read) {
            // Following a path costs system calls, and a script may add to one file a thousand times.
            let Effect { path, word, kind, moved, .. } = effect;
            if followed.insert((path, &word.text, word.glob, kind, moved)) {
                scope.follow(project, effect);
            }
            let guesses = effect.guesses(&script.commands[effect.command]);
            guesses.iter().for_each(|guess| scope.follow(project, guess));
        }
        let mut folders: BTreeSet<_> =
            script.commands.iter().filter_map(|it| it.cwd.as_deref().map(Path::to_owned)).collect();
        for git in script.commands.iter().filter_map(|command| command.git()) {
            scope.follow_git(project, &git);
            folders.extend(git.dir);
        }
        folders.extend(scope.named.keys().filter_map(|path| Some(path.parent()?.to_owned())));
        let own = [project.checkout(), project.cwd.clone()];
        let real =
            own.iter().chain(&folders).filter_map(|it| paths::reachable(it)).map(paths::real);
        let home = project.home.as_deref().map(paths::real);
        for folder in real {
            // A repository of dotfiles would have us look through the whole home folder.
            let checkout = project::nearest_checkout(&folder).filter(|it| {
                Some(*it) != home.as_deref()
                    && !scope.checkouts.contains(*it)
                    && !project.is_scratch(it)
            });
            if let Some(checkout) = checkout {
                scope.add_checkout(checkout);
            }
            if scope.checkouts.len() >= MAX_CHECKOUTS_NAMED {
                break;
            }
        }
        scope
    }

    pub(super) fn of_undo<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Self {
        let named = paths.map(|path| (path.clone().into(), Intent::Exact)).collect();
        Self {
            coverage: Coverage::Everything,
            named,
            runs_git: true,
            changes_only_named: true,
            ..Self::default()
        }
    }

    /// With its submodules, for each of which git would run a `status` of its own anyway.
    pub(super) fn add_checkout(&mut self, checkout: &Path) {
        if !self.checkouts.insert(checkout.into()) {
            return;
        }
        let list = files::read_text(&checkout.join(".gitmodules")).ok().flatten();
        let settings =
            list.iter().flat_map(|list| list.lines()).filter_map(|it| it.split_once('='));
        for (_, name) in settings.filter(|(key, _)| key.trim() == "path") {
            let submodule = paths::real(&checkout.join(name.trim().trim_matches('"')));
            if submodule.starts_with(checkout) && project::is_checkout(&submodule) {
                self.add_checkout(&submodule);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.named.is_empty() && self.wildcards.is_empty() && self.checkouts.is_empty()
    }

    /// Whether the step said that it would change `path`, or a folder above it in the checkout.
    pub(super) fn names(&self, path: &Path) -> bool {
        let mut above = path.ancestors().take_while(|it| !self.checkouts.contains(*it));
        above.any(|it| self.named.get(it).is_some_and(|intent| *intent != Intent::Search))
    }

    pub(super) fn needs_inventories(&self) -> bool {
        self.coverage == Coverage::Everything && !self.changes_only_named
    }

    /// Tells whether a path is named, or is below or above one that is.
    pub(super) fn reach(&self) -> impl Fn(&Path) -> bool + use<> {
        let named: BTreeSet<_> = self.named.keys().map(|path| folded(path)).collect();
        move |path| {
            let path = folded(path);
            let is_above_one =
                || named.range(path.clone()..).next().is_some_and(|it| it.starts_with(&path));
            path.ancestors().any(|above| named.contains(above)) || is_above_one()
        }
    }

    /// The paths that the wildcards match now, and did not before. They count as named from here on.
    pub(super) fn match_again(&mut self) -> Vec<StoredPath> {
        let matches = self.wildcards.iter().flat_map(|it| matches(it).unwrap_or_default());
        let matches = matches.map(|path| StoredPath(with_real_parent(&path)));
        let new: Vec<_> = matches.filter(|path| !self.named.contains_key(path)).collect();
        self.named.extend(new.iter().map(|path| (path.clone(), Intent::Write)));
        new
    }

    fn follow(&mut self, project: &Project, effect: &Effect) {
        let Some(path) = effect.path.as_deref().and_then(paths::reachable) else { return };
        let intent = if effect.kind == Access::Delete { Intent::Delete } else { Intent::Write };
        // What is moved out of a temp folder has to go back there.
        if effect.moved && !effect.word.glob && project.is_scratch(path) {
            self.named.insert(with_real_parent(path).into(), intent);
        }
        if !effect.word.glob || path.exists() {
            self.name(project, path, intent);
        }
        // `rm -r link/` empties the folder that the link leads to.
        if effect.word.text.ends_with('/') && path.is_symlink() {
            self.name(project, &paths::real(path), intent);
        }
        if !effect.word.glob || project.is_scratch(path) {
            return;
        }
        match matches(path) {
            Some(matches) => {
                matches.iter().for_each(|path| self.name(project, path, intent));
                self.wildcards.push(path.into());
            }
            None => self.name(project, plain_part(path), Intent::Search),
        }
    }

    fn follow_git(&mut self, project: &Project, git: &Git) {
        let has = |words: &[&str]| git.args.iter().any(|arg| words.contains(&&*arg.text));
        let has_letter = |letters: &[char]| {
            let mut short = git.args.iter().filter_map(|arg| arg.text.strip_prefix('-'));
            short.any(|flags| !flags.starts_with('-') && flags.contains(letters))
        };
        self.runs_git = true;
        self.replays_work |= git.args.iter().any(|arg| arg.text.starts_with("stash"));
        let forces = git
            .args
            .iter()
            .filter(|arg| arg.text.starts_with('-'))
            .map(|arg| arg.text.matches('f').count());
        self.cleans_repositories |= git.subcommand == "clean" && forces.sum::<usize>() > 1;
        let doomed = match git.subcommand.as_str() {
            "clean" if has_letter(&['x', 'X']) => git.dir.clone().zip(Some(Intent::Clean)),
            "stash" => {
                self.replays_work |= has(&["pop", "apply", "branch"]);
                git.dir.clone().zip(has(&["-a", "--all"]).then_some(Intent::Clean))
            }
            "worktree" | "submodule" if has(&["remove", "deinit"]) => {
                let operand = git.args.iter().rfind(|arg| !arg.text.starts_with('-'));
                operand.and_then(|operand| git.path(operand)).zip(Some(Intent::Delete))
            }
            _ => None,
        };
        if let Some((folder, intent)) = doomed {
            self.name(project, &folder, intent);
            // git forgets a worktree that it removes.
            if git.subcommand == "worktree" && folder.join(".git").is_file() {
                self.name(project, &project::git_folder(&folder), intent);
            }
        }
    }

    fn name(&mut self, project: &Project, path: &Path, intent: Intent) {
        let is_device = ["/dev", "/proc", "/sys"].iter().any(|it| path.starts_with(it));
        if paths::reachable(path).is_none() || project.is_scratch(path) {
            return;
        }
        let through_link = (intent != Intent::Delete).then(|| paths::real(path));
        for path in through_link.into_iter().chain([with_real_parent(path)]) {
            if !is_device || path.starts_with(&project.root) {
                let known = self.named.entry(path.into()).or_insert(intent);
                *known = intent.max(*known);
            }
        }
    }
}

/// `None` if finding them all would mean a search of a whole tree.
fn matches(wildcard: &Path) -> Option<Vec<PathBuf>> {
    let base = plain_part(wildcard);
    let rest = paths::within(wildcard, base).filter(|rest| !rest.contains("**"))?;
    let base = glob::Pattern::escape(base.to_str()?);
    let pattern = Path::new(&base).join(rest.replace("[^", "[!"));
    let found: Vec<_> = glob::glob(pattern.to_str()?).ok()?.flatten().take(MAX_MATCHES).collect();
    (found.len() < MAX_MATCHES).then_some(found)
}

fn plain_part(wildcard: &Path) -> &Path {
    let is_plain = |it: &&Path| !it.to_string_lossy().contains(['*', '?', '[']) || it.is_dir();
    wildcard.ancestors().skip(1).find(is_plain).unwrap_or(wildcard)
}
