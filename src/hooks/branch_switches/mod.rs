//! The branch that a command will find, after any `git switch` or `git checkout` before it.

mod arguments;

use std::cell::{Cell, OnceCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use self::arguments::{CheckoutArguments, restarted_branch};
use crate::shell::{Command, Git};
use crate::{git, project};

/// Each look at a switch starts git twice. Further ones count as able to fail.
const MAX_LOOKS: usize = 16;
/// How many switches back a command's branch is traced.
const MAX_TRACED: usize = 100;

#[derive(Clone, PartialEq)]
pub enum Head {
    Branch(String),
    Detached,
    Unknown,
}

impl Head {
    /// As it is now in the checkout around `path`, which need not exist.
    pub fn at(path: &Path) -> Self {
        let Some(repository) = project::nearest_checkout(path).and_then(git::open) else {
            return Self::Unknown;
        };
        git::branch(&repository).map_or(Self::Detached, Self::Branch)
    }

    pub fn branch(&self) -> Option<&str> {
        match self {
            Self::Branch(name) => Some(name),
            _ => None,
        }
    }
}

/// The switches of one command line.
#[derive(Default)]
pub struct Switches {
    by_checkout: BTreeMap<Option<PathBuf>, Vec<Switch>>,
    looks: Cell<usize>,
}

struct Switch {
    git: Git,
    to: Head,
    position: Position,
    would_work: OnceCell<bool>,
}

/// Where a command stands in its command line.
#[derive(Clone, Copy, Default)]
pub struct Position {
    index: usize,
    /// Counts the commands of the aliases and scripts that the one at `index` runs.
    pub step: usize,
    resumes_at: Option<usize>,
    is_conditional: bool,
}

impl Position {
    pub fn of(index: usize, command: &Command) -> Self {
        Self { index, step: 0, resumes_at: command.resumes_at, is_conditional: command.conditional }
    }
}

impl Switches {
    /// Records the call of git, if it is a switch.
    pub fn note(&mut self, git: &Git, mut position: Position) {
        let Some(to) = self.target(git) else { return };
        let earlier = self.by_checkout.entry(checkout_of(git.dir.as_deref())).or_default();
        // After `git switch a || git switch -c a`, one of the two has run.
        position.is_conditional &=
            earlier.last().is_none_or(|last| last.to != to || last.position.is_conditional);
        earlier.push(Switch { git: git.clone(), to, position, would_work: OnceCell::new() });
    }

    /// What a command in `folder` may find: first where the switches before it lead, and then where
    /// it is left if they fail.
    pub fn heads(&self, folder: Option<&Path>, position: Position) -> Vec<Head> {
        let order = |it: Position| (it.index, it.step);
        let switches = self.in_checkout_of(folder);
        let earlier = switches.partition_point(|it| order(it.position) < order(position));
        let mut heads = Vec::new();
        for switch in switches[..earlier].iter().rev().take(MAX_TRACED) {
            if !heads.contains(&switch.to) {
                heads.push(switch.to.clone());
            }
            let is_run = !switch.position.is_conditional || position.is_conditional;
            let is_needed = switch.position.resumes_at.is_none_or(|at| position.index < at);
            let look = || {
                self.looks.replace(self.looks.get() + 1) < MAX_LOOKS && switch.look() == Some(true)
            };
            if is_run && (is_needed || *switch.would_work.get_or_init(look)) {
                return heads;
            }
        }
        heads.push(folder.map_or(Head::Unknown, Head::at));
        heads
    }

    fn in_checkout_of(&self, folder: Option<&Path>) -> &[Switch] {
        self.by_checkout.get(&checkout_of(folder)).map_or(&[], Vec::as_slice)
    }

    fn target(&self, git: &Git) -> Option<Head> {
        let CheckoutArguments { options, revision, paths } =
            matches!(&*git.subcommand, "checkout" | "switch")
                .then(|| CheckoutArguments::read(git))?;
        if !paths.is_empty() || options.has("patch") {
            return None;
        }
        Some(match (options.value("new"), revision) {
            // Even with a variable in its name, it is none of the branches that exist.
            (Some(new), _) if new.known || restarted_branch(git).is_none() => {
                Head::Branch(new.text.clone())
            }
            (Some(_), _) => Head::Unknown,
            _ if options.has("detach") => Head::Detached,
            (_, Some(word)) if !word.known => Head::Unknown,
            (_, Some(word)) => match word.text.split_once('/') {
                Some((_remote, name)) if options.has("track") => Head::Branch(name.to_owned()),
                _ if word.text == "HEAD" => return None,
                _ if word.text == "-" => self.previous(git).unwrap_or(Head::Unknown),
                _ => Head::Branch(word.text.clone()),
            },
            (None, None) => return None,
        })
    }

    /// Where `git switch -` leads.
    fn previous(&self, git: &Git) -> Option<Head> {
        let folder = git.dir.as_deref()?;
        match self.in_checkout_of(Some(folder)) {
            [.., before_last, _] => Some(before_last.to.clone()),
            [_] => Some(Head::at(folder)),
            [] => {
                let name =
                    git::open(folder)?.revparse_ext("@{-1}").ok()?.1?.shorthand_bytes().to_vec();
                String::from_utf8(name).ok().map(Head::Branch)
            }
        }
    }
}

impl Switch {
    /// Whether git would accept it as things stand: the branch is there, or its name is free, no
    /// other worktree has it, and no uncommitted change is in the way.
    fn look(&self) -> Option<bool> {
        let checkout = project::nearest_checkout(self.git.dir.as_deref()?)?;
        let repository = git::open(checkout)?;
        let find = |revision: &str| git::resolve(&repository, revision);
        let CheckoutArguments { options, revision, .. } = CheckoutArguments::read(&self.git);
        let name = self.to.branch()?;
        let reference = format!("refs/heads/{name}");
        let target = if let Some(new) = options.value("new") {
            let is_free = find(&reference).is_none() || restarted_branch(&self.git).is_some();
            if !is_free || (new.known && !git2::Reference::is_valid_name(&reference)) {
                return Some(false);
            }
            let Some(start) = revision else { return Some(true) };
            find(&start.text)?
        } else {
            find(&reference).or_else(|| find(&format!("refs/remotes/origin/{name}")))?
        };
        let holders = ["for-each-ref", "--format=%(if)%(HEAD)%(then)%(else)%(worktreepath)%(end)"];
        let holder = git::output(git::command(checkout).ok()?.args(holders).args([&reference]));
        let tree = |id| repository.find_object(id, None).ok()?.peel_to_tree().ok();
        let trees = [tree(find("HEAD")?)?, tree(target)?];
        let is_in_the_way = |change: &git::StatusEntry| {
            let version =
                |tree: &git2::Tree| Some(tree.get_path(Path::new(&change.path)).ok()?.id());
            version(&trees[0]) != version(&trees[1])
        };
        let changes = git::status(checkout, &["--untracked-files=all"]).ok()?.changes;
        Some(holder.ok()?.trim_ascii().is_empty() && !changes.iter().any(is_in_the_way))
    }
}

fn checkout_of(folder: Option<&Path>) -> Option<PathBuf> {
    folder.map(|folder| project::nearest_checkout(folder).unwrap_or(folder).to_owned())
}
