//! Runs the project's own formatter on the files that the agent edited.

mod alignment;
mod baseline;
mod candidates;
mod formatter;
mod indentation;
mod report;
mod rewrite;
mod warm;

use std::path::PathBuf;

use anyhow::Result;

use super::{Context, Hook};
use crate::model::{Moment, Outcome, Trigger};
use crate::policy::{Kind, Opt, Options, Preset};
use crate::text;
use crate::tools::options::{EXCLUDE, ONLY, OWN_FORMATTERS, WARM, WARM_SECONDS, WITH};
use crate::tools::{Choice, Chooser, Deadline, Groups, Role, add_to_group};
use baseline::EarlierTexts;
use formatter::Formatter;
use report::FormatReport;
use rewrite::{Rewrite, rewrite};

pub const HOOK: Hook = Hook {
    about: "Run the project's own formatter on edited files",
    options: &[
        &ONLY, &EXCLUDE, &WITH, &WHEN, &WHOLE_FILE, &TIMEOUT, &WARM, &WARM_SECONDS, &OWN_FORMATTERS,
    ],
    on_with: Some(triggers),
    background: Some(crate::tools::warm::supervise),
    ..Hook::new("format", &[Trigger::Edits, WARM_UP], run)
};

const WARM_UP: Trigger = Trigger::Optional(&Trigger::SessionStart);

const WHEN: Opt =
    Opt::new("when", Kind::OneOf(&["edit", "stop"]), "After edits, or once when the agent stops")
        .preset(Preset::Text("edit"));
const WHOLE_FILE: Opt = Opt::new(
    "whole-file",
    Kind::Flag,
    "Lay out the whole file even if it was not formatted before",
);
const TIMEOUT: Opt = Opt::new("timeout", Kind::Number, "Seconds for all of a batch's files")
    .preset(Preset::Number(60));

fn triggers(options: &Options) -> Vec<Trigger> {
    vec![if waits_for_stop(options) { Trigger::EditsAtStop } else { Trigger::Edits }, WARM_UP]
}

fn waits_for_stop(options: &Options) -> bool {
    options.text(&WHEN) == Some("stop")
}

fn run(cx: &Context) -> Result<Outcome> {
    match cx.moment {
        Moment::Edited(files) => format(cx, files),
        Moment::SessionStart { .. } if cx.options.flag(&WARM) => cx.perform_quietly(|| {
            // The first edit reports whatever is wrong.
            let _ = warm_up(cx);
            Ok(Outcome::pass())
        }),
        _ => Ok(Outcome::pass()),
    }
}

fn warm_up(cx: &Context) -> Result<()> {
    let sample = cx.project.checkout().join(warm::WARM_UP_FILE);
    let Some(choice) = Chooser::new(Role::Format, cx.project, cx.policy)?.choose(&sample).pop()
    else {
        return Ok(());
    };
    Formatter::new(choice.plan?, &choice.file, cx.options).warm.map_or(Ok(()), |warm| warm.start())
}

fn format(cx: &Context, files: &[PathBuf]) -> Result<Outcome> {
    let deadline = Deadline::in_seconds(cx.options.number(&TIMEOUT));
    let chooser = Chooser::new(Role::Format, cx.project, cx.policy)?;
    let mut report = FormatReport::new(cx);
    let mut work: Groups<Formatter, PathBuf> = Vec::new();
    for Choice { name, reason, file, plan } in files.iter().flat_map(|it| chooser.choose(it)) {
        match plan.map_err(anyhow::Error::downcast) {
            Ok(plan) if plan.waits_for_stop() && cx.postpone(HOOK.name, &file.path) => {}
            Ok(plan) => add_to_group(&mut work, Formatter::new(plan, &file, cx.options), file.path),
            Err(Ok(missing)) => report.missing(&name, &reason, &missing),
            Err(Err(error)) => report.cannot_choose(&file.path, &error),
        }
    }
    let mut performed = Outcome::pass();
    for (formatter, files) in &work {
        let plan = &formatter.plan;
        let name = &plan.invocation.name;
        let names = text::some_of(files.iter().map(|file| cx.project.show(file)), 5);
        performed = performed.and(cx.perform(format_args!("run {name} on {names}."), || {
            let earlier = EarlierTexts { cx, repository: chooser.repository(plan) };
            let mut rewrites = Vec::new();
            for (file, result) in rewrite(&earlier, files, formatter.start(deadline)) {
                match &result {
                    Rewrite::Changed { old, .. } => rewrites.push((file.clone(), old.clone())),
                    _ => earlier.keep_for_next_edit(&file),
                }
                report.add(name, &file, result);
            }
            cx.note_rewrites(&rewrites);
            Ok(Outcome::pass())
        })?);
    }
    Ok(performed.and(report.into_outcome()))
}
