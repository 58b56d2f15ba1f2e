//! Stages each file that the agent edits.

use std::path::PathBuf;

use anyhow::Result;

use super::{EXCLUDE, authors, eligible, left_alone, lock_index, names_of, open_if_idle};
use crate::hooks::{Context, Hook};
use crate::model::{Moment, Outcome, Tool, Trigger};
use crate::{git, paths, text};

pub const HOOK: Hook = Hook {
    about: "Stage the files that the agent edited",
    options: &[&EXCLUDE],
    ..Hook::new("auto-stage", ON, run)
};

const ON: &[Trigger] = &[
    Trigger::Before(Tool::Edit),
    Trigger::Optional(&Trigger::Before(Tool::Shell)),
    Trigger::After(Tool::Edit),
    Trigger::Edits,
];

fn run(cx: &Context) -> Result<Outcome> {
    let Moment::Edited(files) = cx.moment else { return Ok(Outcome::pass()) };
    let names = text::some_of(files.iter().map(|file| cx.project.show(file)), 5);
    cx.perform(format_args!("stage {names}, unless it holds work of yours"), || stage(cx, files))
}

fn stage(cx: &Context, edited: &[PathBuf]) -> Result<Outcome> {
    let (_lock, store) = (lock_index(cx), cx.store()?);
    let authors = authors(cx, &store);
    let edited: Vec<_> = edited.iter().map(|file| paths::real(file)).collect();
    let mut outcome = Outcome::pass();
    for (checkout, files) in eligible(cx, &authors, edited.iter().map(PathBuf::as_path))? {
        if open_if_idle(&checkout).is_none() {
            continue;
        }
        let uncommitted = authors.uncommitted(&checkout, &files)?.into_iter();
        let (own, shared): (Vec<_>, Vec<_>) = uncommitted.partition(|file| file.is_agents);
        let names = names_of(&own);
        if !names.is_empty() {
            git::changing_index(&checkout, &names, || {
                git::stage(git::command(&checkout)?, &names)
            })?;
        }
        outcome = outcome.and(left_alone(cx, &shared));
    }
    Ok(outcome)
}
