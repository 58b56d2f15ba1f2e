//! Keeps the history: each step that may change something, and each deny, ask and warning.

use std::collections::{BTreeSet, HashSet};
use std::fmt::Display;
use std::path::PathBuf;

use anyhow::Result;

use super::Permit;
use crate::hooks::Request;
use crate::model::{Action, Finding, Level, Moment, Outcome, ToolCall};
use crate::shell::{Access, Effect, Origin};
use crate::store::{
    self, CallKey, Coverage, Ending, RecordedStop, ReportedText, State, Step, StepScope, Store,
    Unended,
};
use crate::{text, wording};

const MAX_STOPS: usize = 10;
/// The text of a Write only tells whose change it was if its end is never reported. That is not
/// worth hashing more than this for.
const MAX_EXPECTED: usize = 256 << 10;
const MAX_REASON: usize = 300;

pub struct Recorder<'a> {
    pub request: &'a Request<'a>,
    /// The widest that any hook needs. `None` if only stops are recorded.
    pub coverage: Option<Coverage>,
}

impl Recorder<'_> {
    /// Before the hooks run: notes what changed in the steps that this event ends.
    pub fn end_steps(&self) -> (Vec<Step>, Outcome) {
        let mut steps = Vec::new();
        let ended = self.request.perform_quietly(|| {
            steps = self.coverage.map_or(Ok(Vec::new()), |coverage| self.ended_steps(coverage))?;
            Ok(Outcome::pass())
        });
        (
            steps,
            ended.unwrap_or_else(|error| self.failure("cannot note what the step changed", &error)),
        )
    }

    /// After the hooks have run: takes the checkpoint, and records what they objected to.
    pub fn begin_step(&self, outcome: &Outcome, permit: &Permit) -> Outcome {
        let begun = self.request.perform_quietly(|| self.begin(outcome, permit));
        begun.unwrap_or_else(|error| self.failure("this step cannot be undone", &error))
    }

    fn ended_steps(&self, coverage: Coverage) -> Result<Vec<Step>> {
        let (request, event) = (self.request, self.request.event);
        let (call, state) = match &event.moment {
            Moment::AfterTool(call) if self.goes_on(call) => (call, State::Background),
            Moment::AfterTool(call) => (call, State::Done),
            Moment::AfterFailedTool(call) => (call, State::Failed),
            Moment::AfterBatch | Moment::Stop(_) => {
                return request.store()?.settle(|it| self.fate(it));
            }
            _ => return Ok(Vec::new()),
        };
        if !self.is_tracked(call, coverage) {
            return Ok(Vec::new());
        }
        let (store, ending) = (request.store()?, Ending { state, ran_for: call.duration });
        let step =
            store.finish(&self.key(call), ending)?.or_else(|| self.unannounced(&store, call));
        Ok(store.settle(|_| Unended::Leave)?.into_iter().chain(step).collect())
    }

    /// For a hook that is registered after edits only.
    fn unannounced(&self, store: &Store, call: &ToolCall) -> Option<Step> {
        let (Action::Change(edits), Moment::AfterTool(_)) =
            (&call.action, &self.request.event.moment)
        else {
            return None;
        };
        let texts: Vec<_> = edits.iter().map(|edit| edit.file_before()).collect();
        let project = self.request.project;
        let reports = edits.iter().zip(&texts).map(|(edit, text)| {
            let before = match text {
                _ if edit.has_created_file() => ReportedText::Absent,
                Some(text) => ReportedText::Text(text),
                None => ReportedText::Nothing,
            };
            (project.resolve(&edit.path, &project.cwd), before)
        });
        Some(store.record_unannounced(
            Step { state: State::Done, ..self.step() },
            &Vec::from_iter(reports),
        ))
    }

    /// At the end of a batch or a turn, a call whose own end was not reported has been refused.
    fn fate(&self, step: &Step) -> Unended {
        let event = self.request.event;
        let is_own_call = step.subagent == event.subagent_id && step.state == State::Begun;
        match &event.moment {
            _ if step.session != event.session_id => Unended::Leave,
            Moment::Stop(stop) if stop.has_background_tasks => Unended::Note,
            Moment::Stop(_) => Unended::Close,
            _ if is_own_call => Unended::Close,
            _ => Unended::Leave,
        }
    }

    fn goes_on(&self, call: &ToolCall) -> bool {
        call.runs_in_background || self.request.script().is_some_and(|script| script.starts_job)
    }

    fn begin(&self, outcome: &Outcome, permit: &Permit) -> Result<Outcome> {
        let request = self.request;
        let call = request.tool().filter(|_| matches!(request.event.moment, Moment::BeforeTool(_)));
        let is_refused = outcome.level().is_some_and(|it| request.event.agent.refuses(it));
        let tracked =
            call.zip(self.coverage).filter(|(call, it)| !is_refused && self.is_tracked(call, *it));
        let objections: Vec<_> =
            outcome.findings.iter().filter(|it| it.level != Level::Approve).collect();
        if tracked.is_none() && objections.is_empty() && permit.lifted.is_empty() {
            return Ok(Outcome::pass());
        }
        let mut step = self.step();
        step.stops = self.stops(&objections);
        let lifted = self.stops(&Vec::from_iter(&permit.lifted)).into_iter();
        step.stops.extend(lifted.map(|stop| RecordedStop { verdict: "allow".to_owned(), ..stop }));
        step.permit = permit.on_offer(outcome);
        step.state = match call {
            _ if is_refused => State::Refused,
            Some(_) => State::Begun,
            None => State::Done,
        };
        if !step.stops.is_empty() {
            // The guard's answer counts for more than its record.
            let id = request.store().and_then(|store| store.record(step.clone()));
            if step.permit.is_some() {
                let allowable_step = id.ok().map(|id| id.to_string());
                return Ok(Outcome { allowable_step, ..Outcome::pass() });
            }
        }
        let Some((call, coverage)) = tracked else { return Ok(Outcome::pass()) };
        let scope = self.scope(call, coverage);
        if scope.is_empty() && step.command.is_none() {
            return Ok(Outcome::pass());
        }
        let gaps = request.store()?.begin(&self.key(call), step, scope)?;
        let gaps = gaps.into_iter().filter(|_| coverage == Coverage::Everything);
        Ok(gaps.map(|gap| request.tell_once(wording::signed(store::HOOK_NAME, &gap))).collect())
    }

    fn is_tracked(&self, call: &ToolCall, coverage: Coverage) -> bool {
        match self.request.script() {
            Some(_) if coverage == Coverage::NamedFiles => !self.targets(call).is_empty(),
            Some(script) => !store::is_read_only(script),
            None => matches!(call.action, Action::Change(_)),
        }
    }

    fn scope(&self, call: &ToolCall, coverage: Coverage) -> StepScope {
        let project = self.request.project;
        match (self.request.script(), &call.action) {
            (Some(script), _) if coverage > Coverage::NamedFiles => {
                StepScope::of_command(project, script, coverage)
            }
            (_, Action::Change(edits)) => {
                let whole = edits
                    .first()
                    .filter(|edit| edit.is_whole_file && edit.new_json().len() <= MAX_EXPECTED)
                    .map(|edit| edit.new_text());
                StepScope::of_files(
                    project,
                    &self.targets(call),
                    whole.as_deref().map(str::as_bytes),
                )
            }
            _ => StepScope::of_files(project, &self.targets(call), None),
        }
    }

    fn targets(&self, call: &ToolCall) -> Vec<PathBuf> {
        let project = self.request.project;
        let mut names: Vec<_> = match &call.action {
            Action::Change(edits) => edits.iter().map(|edit| &edit.path).collect(),
            Action::Read(paths) => paths.iter().collect(),
            Action::Search { path, .. } => vec![path],
            _ => return self.spelt_out(),
        };
        names.dedup();
        names.into_iter().map(|name| project.resolve(name, &project.cwd)).collect()
    }

    /// The project's files that a command edits by hand, as with a heredoc or `sed -i`.
    fn spelt_out(&self) -> Vec<PathBuf> {
        let Some(script) = self.request.script() else { return Vec::new() };
        let is_by_hand = |effect: &&Effect| {
            let command = &script.commands[effect.command];
            match &effect.content {
                _ if effect.kind != Access::Write || effect.word.glob => false,
                Some(content) => content.origin == Origin::Plain && !content.is_opaque(),
                None => {
                    command.inline || matches!(&*command.program, "sed" | "gsed" | "perl" | "sd")
                }
            }
        };
        let written = script.effects.iter().filter(is_by_hand).filter_map(|it| it.path.clone());
        let distinct = BTreeSet::from_iter(written).into_iter();
        distinct.filter(|path| self.request.project.checkout_of(path).is_some()).collect()
    }

    fn key(&self, call: &ToolCall) -> CallKey {
        let event = self.request.event;
        let input = self.request.command_text().ok_or_else(|| self.targets(call));
        CallKey::new(&event.session_id, &event.subagent_id, &call.id, input)
    }

    fn step(&self) -> Step {
        let (request, event) = (self.request, self.request.event);
        let call = request.tool();
        Step {
            time: store::now(),
            agent: event.agent.id.to_owned(),
            session: event.session_id.clone(),
            subagent: event.subagent_id.clone(),
            call: call.map(|call| self.key(call).to_string()).unwrap_or_default(),
            tool: match &event.moment {
                Moment::Prompt { .. } => "Prompt".to_owned(),
                Moment::Stop(_) => "End of turn".to_owned(),
                _ => call.map_or(&event.name, |call| &call.name).clone(),
            },
            command: request.command_for_record(),
            targets: call.into_iter().flat_map(|call| self.targets(call)).map(Into::into).collect(),
            checkout: crate::paths::real(&request.project.checkout()).into(),
            ..Step::default()
        }
    }

    /// The most severe come first, and each rule once.
    fn stops(&self, findings: &[&Finding]) -> Vec<RecordedStop> {
        let mut findings = findings.to_vec();
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.level));
        let mut seen = HashSet::new();
        findings.retain(|finding| seen.insert((finding.hook, &finding.rule)));
        let stop = |finding: &&Finding| {
            let verdict = match finding.level {
                level if self.request.event.agent.refuses(level) => "deny",
                Level::Ask => "ask",
                _ => "warn",
            };
            let reason = format!("{} {}", finding.subject, finding.reason);
            let reason = self
                .request
                .masker()
                .mask_record(&reason[..reason.floor_char_boundary(MAX_REASON * 32)]);
            RecordedStop {
                verdict: verdict.to_owned(),
                hook: finding.hook.to_owned(),
                rule: finding.rule.to_string(),
                reason: text::excerpt(&reason, MAX_REASON),
            }
        };
        findings.iter().take(MAX_STOPS).map(stop).collect()
    }

    /// Hooks other than checkpoint do without the store, and say so themselves where it matters.
    fn failure(&self, consequence: &str, cause: &impl Display) -> Outcome {
        if self.coverage != Some(Coverage::Everything) {
            return Outcome::pass();
        }
        Outcome::tell_person(wording::signed(
            store::HOOK_NAME,
            &format!("{consequence}: {cause:#}"),
        ))
    }
}
