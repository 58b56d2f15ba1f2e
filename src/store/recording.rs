//! A step's life: it begins with a snapshot, and ends with its changes in the journal.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::attribution::{Meanwhile, set_aside_unreached};
use super::compare::SnapshotComparison;
use super::open::Open;
use super::snapshot::{ScanDepth, Seen, Side, Snapshot, Stamp};
use super::step::now;
use super::{Change, Coverage, State, Step, StepScope, Store, Version, read_file};
use crate::state;

const SECOND: u64 = 1_000_000;
/// No client lets a command run in the foreground for longer.
const LONGEST_COMMAND: u64 = 15 * 60 * SECOND;
/// Pasted hooks serve one event side by side, and may record it this far apart.
const SAME_EVENT: u64 = 5 * SECOND;

/// Pairs the events before and after one tool call.
pub struct CallKey {
    digest: String,
    /// If not, the same call made again has the same key.
    is_unique: bool,
}

impl CallKey {
    /// Where the agent gives a call no `id`, its `input` stands in.
    pub fn new(session: &str, subagent: &str, id: &str, input: impl std::hash::Hash) -> Self {
        let input = id.is_empty().then_some(input);
        Self { digest: state::digest((session, subagent, id, input)), is_unique: !id.is_empty() }
    }
}

impl std::fmt::Display for CallKey {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.digest)
    }
}

#[derive(Clone, Copy)]
pub struct Ending {
    pub state: State,
    /// How long the tool itself ran. The rest of the time, it waited for consent.
    pub ran_for: Option<Duration>,
}

/// What to do about a step whose end has not been reported.
#[derive(Clone, Copy, PartialEq)]
pub enum Unended {
    Leave,
    /// Record what has changed so far.
    Note,
    /// Record that, and wait no longer.
    Close,
}

impl Store<'_> {
    /// Saves what `step` could destroy. Returns what the person should know of gaps in that.
    pub fn begin(&self, key: &CallKey, step: Step, scope: StepScope) -> Result<Vec<String>> {
        self.writing(|| {
            let _alone = self.lock_call(&key.digest)?;
            if let Some(open) = self.peek(&self.open_path(&key.digest)) {
                let known = open.scope.coverage;
                if known > scope.coverage || (known == scope.coverage && key.is_unique) {
                    return Ok(Vec::new());
                }
                self.end(&key.digest, Ending { state: State::Unfinished, ran_for: None })?;
            }
            let mut earlier = self.latest(&scope).unwrap_or_default();
            earlier.pace = earlier.pace.or_retry();
            let (snapshot, pace) = self.snapshot(&scope, &earlier, Side::Before);
            let step = Step {
                time: snapshot.began,
                call: key.digest.clone(),
                only_checks: scope.only_checks,
                ..step
            };
            let open = Open { step, scope, is_abandoned: false };
            self.keep_open(&open, &snapshot)?;
            let warnings = snapshot.warnings.clone();
            if pace != earlier.pace {
                self.keep_latest(&open.scope, &Snapshot { pace, ..snapshot });
            }
            Ok(warnings)
        })
    }

    /// Records what the step changed, unless another process just has. `None` if it never began.
    pub fn finish(&self, key: &CallKey, ending: Ending) -> Result<Option<Step>> {
        let began = now();
        let end = || {
            let _alone = self.lock_call(&key.digest)?;
            self.end(&key.digest, ending)
        };
        let ended = self.open_path(&key.digest).exists().then(|| self.writing(end)).transpose()?;
        let recent = || self.steps_since(began.saturating_sub(SAME_EVENT)).into_iter();
        // Without an id, the same edit may have been made a moment ago.
        let is_current = |change: &Change| {
            change
                .after
                .id()
                .is_some_and(|id| read_file(&change.path).is_some_and(|it| id.names(&it)))
        };
        let is_this_call = |step: &Step| {
            key.is_unique
                || step.command.is_some()
                || (!step.changes.is_empty() && step.changes.iter().all(is_current))
        };
        Ok(ended.flatten().or_else(|| {
            recent().rfind(|it| it.call == key.digest && it.ended > 0).filter(is_this_call)
        }))
    }

    /// Deals with the steps whose end has not been reported. Returns those with new changes.
    pub fn settle(&self, choose: impl Fn(&Step) -> Unended) -> Result<Vec<Step>> {
        let mut settled = Vec::new();
        for Open { step, is_abandoned, .. } in self.open_steps() {
            let is_overdue = step.state == State::Begun && step.time + LONGEST_COMMAND < now();
            let state = match choose(&step) {
                // An undo holds this lock for as long as its process lives.
                _ if step.agent.is_empty() => match self.lock_file("undo")?.try_lock() {
                    Ok(()) => State::Unfinished,
                    Err(_) => continue,
                },
                Unended::Close if is_abandoned => {
                    self.discard(&step.call);
                    continue;
                }
                Unended::Close => State::Unfinished,
                _ if is_abandoned => continue,
                Unended::Leave if !is_overdue => continue,
                _ => step.state,
            };
            settled.extend(self.writing(|| {
                let _alone = self.lock_call(&step.call)?;
                self.end(&step.call, Ending { state, ran_for: None })
            })?);
        }
        Ok(settled)
    }

    fn end(&self, call: &str, ending: Ending) -> Result<Option<Step>> {
        let Some((mut open, mut before)) = self.read_open(call)? else { return Ok(None) };
        let mut scope = open.scope.clone();
        for path in scope.match_again() {
            // In a checkout, git tells whether a file is new.
            if !path
                .ancestors()
                .any(|it| before.checkouts.contains_key(it) && !is_unseen(&before, &path))
            {
                before.files.entry(path).or_insert(Seen(Version::Absent, Stamp::default()));
            }
        }
        if scope.needs_inventories() {
            self.add_destroyed(&mut before);
        }
        let (after, pace) = self.snapshot(&scope, &before, Side::After);
        let mut step = Step { ended: after.began, state: ending.state, ..open.step.clone() };
        if open.step.state == State::Background {
            step.state = State::Background;
        }
        // In this order, since a step is in the journal before it is no longer open.
        let running = self.running_beside(&step);
        let recent = self.steps_since(step.time.saturating_sub(SAME_EVENT));
        let is_own =
            |it: &&Step| it.call == call && matches!(it.state, State::Begun | State::Background);
        let earlier = recent.iter().rfind(is_own);
        let recorded =
            recent.iter().filter(|it| it.call != call && it.ended >= step.time).collect();
        let meanwhile = Meanwhile { between: before.ended..after.began, recorded, running };
        self.compare(&mut step, &scope, [&before, &after], &meanwhile)?;

        let is_timely = ending.state != open.step.state && ending.state != State::Unfinished;
        if let Some(earlier) = earlier {
            step.id = earlier.id;
            step.stops.clone_from(&earlier.stops);
        }
        meanwhile.cast_doubt(&mut step, &scope, &after, earlier, is_timely.then_some(ending));
        let is_news = match earlier {
            Some(it) => (&it.changes, &it.git) != (&step.changes, &step.git),
            None => !step.changes.is_empty() || !step.git.is_empty() || step.is_partial,
        };
        // An undo that the command ran is a step already.
        let was_undo = !is_news && meanwhile.recorded.iter().any(|it| !it.run_by.is_empty());
        let is_timely = is_timely && !(was_undo && step.runs_undo());
        if is_news || is_timely || earlier.is_some_and(|it| it.state != step.state) {
            self.append(&mut step)?;
        }
        if matches!(ending.state, State::Begun | State::Background) {
            let is_abandoned = ending.state == State::Begun && step.time + LONGEST_COMMAND < now();
            if (open.step.state, open.is_abandoned) != (ending.state, is_abandoned) {
                (open.step.state, open.is_abandoned) = (ending.state, is_abandoned);
                self.keep_open(&open, &before)?;
            }
        } else {
            self.discard(call);
        }
        self.keep_latest(&scope, &Snapshot { pace, ..after });
        Ok((is_news || is_timely).then_some(step))
    }

    fn compare(
        &self,
        step: &mut Step,
        scope: &StepScope,
        [before, after]: [&Snapshot; 2],
        meanwhile: &Meanwhile,
    ) -> Result<()> {
        let comparison = SnapshotComparison::new(before, after)?;
        step.changes =
            comparison.changes(meanwhile.certain_changes().map(|(_, change)| &change.path));
        let is_scanned = |it: &Snapshot| {
            it.checkouts.contains_key(&step.checkout) && it.pace.depth() == ScanDepth::Full
        };
        step.is_partial = scope.coverage > Coverage::NamedFiles
            && !step.agent.is_empty()
            && !(is_scanned(before) && is_scanned(after));
        step.lost = comparison.lost(&step.changes);
        meanwhile.subtract(scope, &mut step.changes);
        step.git = comparison.git;
        step.git.iter_mut().for_each(|change| meanwhile.subtract_from_git(change));
        step.git.retain(|change| !change.is_empty());
        set_aside_unreached(step, scope);
        if !step.has_ended() && !scope.runs_git && !step.git.is_empty() {
            // The person has committed or switched branches since.
            step.git.clear();
            step.is_partial = true;
            step.changes
                .retain(|it| !matches!(it.after, Version::Committed { .. }) && !it.is_gits_own());
        }
        step.replays_work = scope.replays_work
            || step.git.iter().any(|it| it.stashes.after.len() < it.stashes.before.len());
        self.keep_what_git_may_prune(step, after);
        Ok(())
    }

    fn running_beside(&self, step: &Step) -> Vec<StepScope> {
        let others = self.open_steps().filter(|Open { step: other, .. }| {
            let is_anothers = (&other.session, &other.subagent) != (&step.session, &step.subagent);
            match other.state {
                State::Background => other.call != step.call,
                _ => is_anothers && other.time + LONGEST_COMMAND > step.ended,
            }
        });
        // Only another conversation's script casts doubt beyond the files that it names.
        let as_seen = |Open { step: other, mut scope, .. }| {
            let is_rival = other.session != step.session && other.state == State::Begun;
            if !is_rival || scope.changes_only_named {
                scope.checkouts.clear();
            }
            // A server goes on writing its log.
            scope.named.retain(|path, _| other.state == State::Begun || path.is_file());
            scope
        };
        others.map(as_seen).collect()
    }

    /// The agent that is running `hookbelt undo` just now.
    pub(super) fn agent_in_undo(&self) -> Option<String> {
        let mut running = self.open_steps().filter(|it| !it.is_abandoned).map(|it| it.step);
        running.find(Step::runs_undo).map(|step| step.agent)
    }
}

fn is_unseen(snapshot: &Snapshot, path: &Path) -> bool {
    path.ancestors().any(|above| snapshot.unseen.contains(above))
}
