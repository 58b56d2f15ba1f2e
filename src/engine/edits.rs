//! Which edited files are due for work: those that a tool changed, or that a command spelt out.

use std::path::PathBuf;

use crate::hooks::{POSTPONED, Request};
use crate::model::{Action, Moment};
use crate::state;
use crate::store::Step;

/// When a hook gets the files that were edited.
#[derive(Clone, Copy)]
pub enum Timing<'a> {
    Call,
    Batch,
    /// At Stop, for the hook of this name.
    Turn(&'a str),
}

/// Has `work` done on the files that are due, with the steps that edited them. This event has
/// `ended` some steps.
pub fn when_due(
    request: &Request,
    timing: Timing,
    ended: &[Step],
    work: impl FnOnce(&Moment, &[Step]),
) {
    let (event, subagent) = (request.event, &request.event.subagent_id);
    if let Moment::AfterTool(call) = &event.moment
        && let Action::Change(edits) = &call.action
        // What could not be recorded is due at once.
        && (matches!(timing, Timing::Call) || ended.iter().all(|step| step.id == 0) || !request.session().is_writable())
    {
        // Pasted hooks run side by side, and one may rewrite what another stages.
        let _one_at_a_time = state::lock(("edit", &state::digest(call.input)[..2])).ok();
        let files =
            edits.iter().map(|edit| request.project.resolve(&edit.path, &request.project.cwd));
        return work_on(files.collect(), ended, work);
    }
    let ends_batch = match event.moment {
        Moment::AfterTool(_) => !event.agent.can.report_batches,
        _ => matches!(event.moment, Moment::AfterBatch),
    };
    let ends_all = ends_all(request);
    let reader = match timing {
        Timing::Batch if ends_batch || ends_all => ("batch", subagent.as_str()),
        Timing::Turn(hook) if ends_all => ("turn", hook),
        _ => return,
    };
    let Ok(mut news) = request.news(reader) else { return };
    if news.steps.is_empty() || !request.session().is_writable() {
        return news.mark_as_read();
    }
    news.steps.retain(|step| matches!(timing, Timing::Turn(_)) || step.subagent == *subagent);
    let files = news.steps.iter().flat_map(Step::edited).map(PathBuf::from);
    work_on(files.collect(), &news.steps, work);
    // Only now, so that the files stay due if we are killed.
    news.mark_as_read();
}

/// Has `work` done on what `hook` has postponed, once that is due.
pub fn postponed(request: &Request, hook: &str, work: impl FnOnce(&Moment, &[Step])) {
    if !ends_all(request) {
        return;
    }
    request.session().process_entries((POSTPONED, hook), |entries: Vec<(PathBuf, u64)>| {
        let (files, ids): (_, Vec<_>) = entries.into_iter().unzip();
        let steps = request.store().map(|store| store.steps_of(&request.event.session_id));
        let (mut steps, first) = (steps.unwrap_or_default(), ids.into_iter().min());
        steps.retain(|step| Some(step.id) >= first);
        work_on(files, &steps, work);
    });
}

/// Everything is due at Stop and before staging.
fn ends_all(request: &Request) -> bool {
    matches!(request.event.moment, Moment::Stop(_)) || is_about_to_stage(request)
}

fn work_on(mut files: Vec<PathBuf>, steps: &[Step], work: impl FnOnce(&Moment, &[Step])) {
    files.sort();
    files.dedup();
    files.retain(|file| file.is_file());
    if !files.is_empty() {
        work(&Moment::Edited(files), steps);
    }
}

fn is_about_to_stage(request: &Request) -> bool {
    let script = matches!(request.event.moment, Moment::BeforeTool(_)).then(|| request.script());
    let commands = script.into_iter().flatten().flat_map(|script| &script.commands);
    let mut gits = commands.filter_map(|command| command.git());
    gits.any(|git| matches!(git.subcommand.as_str(), "add" | "stage" | "commit"))
}
