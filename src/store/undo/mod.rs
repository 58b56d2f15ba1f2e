//! Taking steps back: first an [`UndoPlan`] that changes nothing, and then its execution as a new step.

mod files;
mod git;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use self::git::GitPlan;
use super::path::StoredPath;
use super::recording::CallKey;
use super::step::now;
use super::{Change, Content, Ending, Pair, State, Step, StepScope, Store, Version};

/// Which of a step's changes to take back.
pub struct Selection {
    /// Only those at or below these paths. Empty for all.
    pub paths: Vec<PathBuf>,
    pub conflicts: Conflicts,
    /// The person chose the step, and so also its changes that someone else may have made.
    pub is_explicit: bool,
}

/// What happens to a file that has changed since, where the two changes do not merge.
#[derive(Clone, Copy, PartialEq)]
pub enum Conflicts {
    Leave,
    Overwrite,
}

#[derive(Clone, Copy, PartialEq)]
pub enum UndoAction {
    Restore,
    Remove,
    Merge,
}

#[derive(Default)]
pub struct UndoPlan {
    /// What is on the disk, and what will be.
    files: BTreeMap<PathBuf, Pair<Content>>,
    merged: BTreeSet<PathBuf>,
    git: BTreeMap<StoredPath, GitPlan>,
    pub left: Vec<Left>,
}

/// A part of a step that is not taken back.
pub struct Left {
    pub step: u64,
    pub what: UndoSubject,
    pub cause: String,
    /// [`Conflicts::Overwrite`] would take it back.
    pub can_be_forced: bool,
}

pub enum UndoSubject {
    File(PathBuf),
    Git(String),
}

impl Selection {
    fn covers(&self, path: &Path) -> bool {
        self.paths.is_empty() || self.paths.iter().any(|it| crate::paths::is_within(path, it))
    }

    /// What someone else changed meanwhile is taken back only if it is asked for by name.
    fn changes<'a>(&'a self, step: &'a Step) -> impl Iterator<Item = &'a Change> {
        let is_asked_for = |it: &&Change| self.is_explicit && self.paths.contains(&it.path.0);
        let own = step.changes.iter().filter(|change| self.takes(step, change));
        own.chain(step.by_others.iter().filter(is_asked_for))
    }

    /// While tests ran, or a step that never ended was open, the person went on working. Losses are taken back
    /// all the same, since that harms no work.
    fn takes(&self, step: &Step, change: &Change) -> bool {
        let is_loss = change.before.is_file()
            && (!change.after.is_file() || change.after.id().is_some_and(|id| id.names(b"")));
        self.covers(&change.path)
            && (!change.doubtful
                || (step.has_ended() && !step.only_checks)
                || self.is_explicit
                || is_loss
                || !step.git.is_empty())
    }

    /// Whether `step` has anything to take back.
    pub fn concerns(&self, step: &Step) -> bool {
        if step.awaited_consent() && !self.is_explicit {
            return false;
        }
        let concerns_git = |git: &super::GitChange| {
            self.paths.is_empty() || git.index.keys().any(|it| self.covers(it))
        };
        self.changes(step).next().is_some()
            || step.git.iter().any(concerns_git)
            || step.lost.iter().any(|path| self.covers(path))
    }
}

impl Store<'_> {
    /// `steps` come latest first.
    pub fn plan_undo(&self, steps: &[Step], selection: &Selection) -> Result<UndoPlan> {
        let mut plan = UndoPlan::default();
        for step in steps {
            let mut moved_on = Vec::new();
            for change in &step.git {
                if !plan.git.contains_key(&change.checkout) {
                    let Ok(git) = GitPlan::of(&change.checkout) else {
                        plan.leave_git(step, "git's records", "the checkout is gone");
                        continue;
                    };
                    plan.git.insert(change.checkout.clone(), git);
                }
                if plan.git[&change.checkout].head() != &change.head.after
                    && selection.paths.is_empty()
                {
                    moved_on.push(&change.checkout);
                }
            }
            // Files that only followed HEAD stay with it.
            let stays_with_head = |change: &Change| {
                (change.is_gits_own() || matches!(change.after, Version::Committed { .. }))
                    && moved_on.iter().any(|checkout| change.path.starts_with(&***checkout))
            };
            let changes = selection.changes(step).filter(|it| !stays_with_head(it));
            let left_before = plan.left.len();
            self.plan_files(&mut plan, step, &changes.collect::<Vec<_>>(), selection.conflicts);
            let files_are_back = plan.left.len() == left_before;
            for change in &step.git {
                let Some(git) = plan.git.get_mut(&change.checkout) else { continue };
                let left = git.take_back(change, selection, files_are_back);
                left.into_iter().for_each(|(what, cause)| plan.leave_git(step, &what, cause));
            }
            for folder in step.lost.iter().filter(|it| selection.covers(it)) {
                plan.leave(step, folder, super::NOT_NAMED);
            }
        }
        plan.files.retain(|_, file| file.before != file.after);
        plan.git.retain(|_, git| !git.describe().is_empty());
        Ok(plan)
    }

    /// Carries out `plan` as `step`, which it returns. Nothing is touched unless it is saved first.
    pub fn undo(&self, plan: &mut UndoPlan, step: Step) -> Result<Option<Step>> {
        let mut scope = StepScope::of_undo(plan.files.keys());
        plan.git.keys().for_each(|checkout| scope.add_checkout(checkout));
        let _one_at_a_time = self.lock("undo")?;
        let key = CallKey::new("", "", &format!("{} {}", std::process::id(), now()), ());
        let step = Step { run_by: self.agent_in_undo().unwrap_or_default(), ..step };
        self.begin(&key, step, scope)
            .context("nothing was undone, since the present state cannot be saved")?;
        let applied = self.apply(plan);
        let state = if applied.is_ok() { State::Done } else { State::Failed };
        let recorded = self.finish(&key, Ending { state, ran_for: None });
        applied.and(recorded)
    }

    fn apply(&self, plan: &mut UndoPlan) -> Result<()> {
        let replaced =
            plan.files.iter().filter(|(_, file)| matches!(file.before, Content::File { .. }));
        for (path, file) in replaced {
            if self.refusal(path, 0).is_none()
                && self.get(super::Id::of(file.before.bytes())?).is_err()
            {
                bail!(
                    "nothing was undone, since {} cannot be saved first",
                    self.project.show(path)
                );
            }
        }
        // git is the likelier to refuse, as when another program holds its lock.
        plan.git.values().try_for_each(|git| git.apply(self))?;
        files::apply(plan);
        plan.git.values().try_for_each(GitPlan::refresh_index)
    }
}

impl UndoPlan {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.git.is_empty()
    }

    /// What happens to people's files. Folders count only where no file in them does.
    pub fn files(&self) -> impl Iterator<Item = (&Path, UndoAction)> {
        let is_shown = |(path, file): &(&PathBuf, &Pair<Content>)| {
            let is_file = |it: &Content| matches!(it, Content::File { .. } | Content::Link(_));
            let mut later = self.files.range::<PathBuf, _>(*path..).skip(1);
            let holds_others = later.next().is_some_and(|(next, _)| next.starts_with(path));
            let is_gits_own = path.iter().any(|name| name == ".git");
            !is_gits_own && (is_file(&file.before) || is_file(&file.after) || !holds_others)
        };
        self.files.iter().filter(is_shown).map(|(path, file)| match file.after {
            Content::Absent => (&**path, UndoAction::Remove),
            _ if self.merged.contains(path) => (&**path, UndoAction::Merge),
            _ => (&**path, UndoAction::Restore),
        })
    }

    /// What happens to git's records, in words.
    pub fn git(&self) -> impl Iterator<Item = (String, UndoAction)> {
        self.git.values().flat_map(GitPlan::describe)
    }

    fn leave(&mut self, step: &Step, path: &Path, cause: impl ToString) -> &mut Left {
        let what = UndoSubject::File(path.to_owned());
        self.left.push_mut(Left {
            step: step.id,
            what,
            cause: cause.to_string(),
            can_be_forced: false,
        })
    }

    fn leave_git(&mut self, step: &Step, what: &str, cause: &str) {
        let what = UndoSubject::Git(what.to_owned());
        self.left.push(Left { step: step.id, what, cause: cause.to_owned(), can_be_forced: false });
    }
}
