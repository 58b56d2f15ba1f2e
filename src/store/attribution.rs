//! Of all that changed while a step was open, what was its own doing.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use super::snapshot::Snapshot;
use super::{Change, Ending, GitChange, Step, StepScope, Version, kinds};

/// In microseconds. During a longer command, the person may well save a file.
const SHORT_COMMAND: u64 = 15_000_000;
/// How far the agent's clock and the files' may be apart.
const SLACK: u64 = 2_000_000;
/// A file that changed this much earlier still was certainly not changed by the command.
const BEYOND_DOUBT: u64 = 3_000_000;

/// What else went on meanwhile.
pub(super) struct Meanwhile<'a> {
    /// From the end of this step's first snapshot to the beginning of its second.
    pub between: Range<u64>,
    /// Other steps that have been recorded, the earliest first.
    pub recorded: Vec<&'a Step>,
    /// The scopes of other agents' steps that are still running, and of those in the background.
    pub running: Vec<StepScope>,
}

/// Takes out of `step` what its command cannot have done.
pub(super) fn set_aside_unreached(step: &mut Step, scope: &StepScope) {
    if !scope.changes_only_named {
        return;
    }
    let reaches = scope.reach();
    (step.changes, step.by_others) =
        std::mem::take(&mut step.changes).into_iter().partition(|change| reaches(&change.path));
    step.lost.retain(|path| reaches(path));
    if !scope.runs_git {
        step.git.clear();
    }
}

impl Meanwhile<'_> {
    pub fn certain_changes(&self) -> impl Iterator<Item = (&Step, &Change)> {
        let changes =
            self.recorded.iter().flat_map(|step| step.changes.iter().map(|it| (*step, it)));
        changes.filter(|(_, change)| !change.doubtful)
    }

    /// Marks the changes that someone else may have made. `ending` is there if the step's end has
    /// just been reported, and `earlier` if it has been looked at before.
    pub fn cast_doubt(
        &self,
        step: &mut Step,
        scope: &StepScope,
        after: &Snapshot,
        earlier: Option<&Step>,
        ending: Option<Ending>,
    ) {
        let is_alone = ending.is_some() && !self.has_rival(step, scope);
        let ran_for = ending.and_then(|it| it.ran_for).map(|it| it.as_micros() as u64 + SLACK);
        let started = ran_for.map_or(step.time, |it| step.ended.saturating_sub(it).max(step.time));
        let may_change_anything =
            !scope.only_checks && step.ended.saturating_sub(started) < SHORT_COMMAND;
        let known = earlier.iter().flat_map(|it| &it.changes).filter(|it| !it.doubtful);
        let known: HashMap<_, _> = known.map(|change| (&change.path, &change.after)).collect();
        let was_not_run = step.awaited_consent();
        let changed_at = |it: &Change| after.files.get(&it.path).map_or(0, |seen| seen.1.changed);
        let waiting = step.time..started.saturating_sub(BEYOND_DOUBT);
        let came_first =
            |it: &mut Change| waiting.contains(&changed_at(it)) && !scope.names(&it.path);
        step.by_others.extend(step.changes.extract_if(.., came_first));
        for change in &mut step.changes {
            let is_certain = match &step.command {
                _ if was_not_run => false,
                _ if known.get(&change.path) == Some(&&change.after) => true,
                // An edit that was never confirmed shows by its result.
                None if ending.is_none() => {
                    scope.expected.is_some() && scope.expected == change.after.id()
                }
                _ if scope.names(&change.path) => true,
                // It was waiting for consent then.
                _ if (step.time..started).contains(&changed_at(change)) => false,
                _ => is_alone && (may_change_anything || kinds::is_package_list(&change.path)),
            };
            change.doubtful = !is_certain;
        }
    }

    /// Whether another conversation ran a command that may have changed anything in `scope`.
    fn has_rival(&self, step: &Step, scope: &StepScope) -> bool {
        let is_rival = |other: &&Step| {
            other.session != step.session
                && other.has_ended()
                && other.files().any(|change| change.doubtful)
                && scope.checkouts.contains(&other.checkout)
        };
        self.recorded.iter().any(is_rival)
            || self.running.iter().any(|other| !other.checkouts.is_disjoint(&scope.checkouts))
    }

    /// Leaves in `changes` only the part that no other step accounts for.
    pub fn subtract(&self, scope: &StepScope, changes: &mut Vec<Change>) {
        let mut first_and_last = HashMap::<&Path, [(&Step, &Change); 2]>::new();
        for made @ (_, change) in self.certain_changes() {
            first_and_last.entry(&change.path).or_insert([made; 2])[1] = made;
        }
        changes.retain_mut(|change| {
            match first_and_last.get(&*change.path) {
                // They were at work on it while this step looked.
                Some([_, (last, _)])
                    if last.noted > self.between.end && !scope.names(&change.path) =>
                {
                    return false;
                }
                Some([(step, first), (_, last)]) if last.after.is_same_as(&change.after) => {
                    if step.time < self.between.start || change.before == Version::Absent {
                        return false;
                    }
                    // They went on from what this step had left.
                    change.after = first.before.clone();
                }
                Some([_, (step, last)]) if step.has_ended() => change.before = last.after.clone(),
                _ => {}
            }
            let is_anothers = || {
                !scope.names(&change.path) && self.running.iter().any(|it| it.names(&change.path))
            };
            !change.before.is_same_as(&change.after) && !is_anothers()
        });
    }

    pub fn subtract_from_git(&self, change: &mut GitChange) {
        let others = self.recorded.iter().filter(|it| it.has_ended()).flat_map(|step| &step.git);
        for other in others {
            change.refs.retain(|name, _| !other.refs.contains_key(name));
            change.index.retain(|path, _| !other.index.contains_key(path));
            if other.stashes.before != other.stashes.after {
                change.stashes.before.clone_from(&change.stashes.after);
            }
            if other.checkout == change.checkout && other.head.before != other.head.after {
                change.head.before = change.head.after.clone();
            }
        }
    }
}
