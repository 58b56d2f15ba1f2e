//! `hookbelt undo`: takes back one step, or every step from one on.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Arg, ArgMatches, value_parser};

use super::Subcommand;
use super::history::list::{ADDED, CHANGED, REMOVED, title};
use super::history::{chosen, find_step, open_store, step_or_path, stored_path};
use super::setup::{self, switch};
use super::terminal::{BOLD, DIM, WARN, paint, say};
use crate::project::{self, Project};
use crate::store::{Conflicts, Left, Selection, Step, Store, UndoAction, UndoPlan, UndoSubject};
use crate::{engine, paths, text};

pub const COMMAND: Subcommand = Subcommand { define, run };

const FILES_SHOWN: usize = 30;

fn define() -> clap::Command {
    clap::Command::new("undo")
        .about("Take back a step, and leave everything else alone")
        .arg(step_or_path().help(
            "The step, from `hookbelt history`, or a file to take back its latest change. By default, the latest step that changed something",
        ))
        .arg(
            Arg::new("to")
                .long("to")
                .value_name("ID")
                .value_parser(value_parser!(u64))
                .help("Go back to just before this step: take back it and all later ones"),
        )
        .arg(switch("dry-run", "Show what would happen, and change nothing"))
        .arg(switch("force", "Put a file back even over later changes. That can be undone too"))
        .arg(
            Arg::new("paths")
                .value_name("PATH")
                .num_args(1..)
                .last(true)
                .help("Only these files or folders"),
        )
}

fn run(matches: &ArgMatches) -> Result<ExitCode> {
    run_in(&setup::project_here()?, matches)
}

/// A bare `hookbelt undo` in `project`.
pub(super) fn latest(project: &Project) -> Result<ExitCode> {
    run_in(project, &define().get_matches_from(["undo"]))
}

fn run_in(project: &Project, matches: &ArgMatches) -> Result<ExitCode> {
    let policy = engine::load_policy(project);
    let store = open_store(project, &policy)?;
    let ((id, path), to) = (chosen(matches), matches.get_one::<u64>("to").copied());
    anyhow::ensure!(id.and(to).is_none(), "give either a step or --to, not both");
    let paths = matches.get_many::<String>("paths").into_iter().flatten().chain(path);
    let selection = Selection {
        paths: paths.map(|path| stored_path(project, path)).collect(),
        conflicts: if matches.get_flag("force") { Conflicts::Overwrite } else { Conflicts::Leave },
        is_explicit: id.is_some(),
    };
    let steps = choose(&store, project, &selection, id, to)?;
    let mut plan = store.plan_undo(&steps, &selection)?;
    let what = match &steps[..] {
        [step] => {
            format!("step {}: {}", step.id, paint(BOLD, text::excerpt(&title(project, step), 80)))
        }
        steps => format!(
            "{}, back to before step {}",
            text::count(steps.len(), "step"),
            to.unwrap_or_default()
        ),
    };
    let is_dry_run = matches.get_flag("dry-run");
    let mut undo = None;
    if !is_dry_run && !plan.is_empty() {
        undo = store.undo(&mut plan, as_step(project, &steps, to))?;
    }
    say(match (plan.is_empty(), is_dry_run) {
        (true, _) if !steps.iter().any(|step| selection.concerns(step)) => format!(
            "Nothing to undo of {what}\nIt changed no file or branch here. What it did elsewhere, such as a push, stays."
        ),
        (true, _) if plan.left.is_empty() => format!("Nothing is left to undo of {what}"),
        (true, _) => format!("Cannot undo {what}"),
        (_, true) => format!("Would undo {what}"),
        _ => format!("Undid {what}"),
    });
    show(project, &plan, if is_dry_run { usize::MAX } else { FILES_SHOWN });
    if let Some(Step { id, .. }) = undo.filter(|_| !plan.is_empty()) {
        say(paint(DIM, format_args!("This is step {id}. `hookbelt undo {id}` takes it back.")));
    }
    Ok(ExitCode::from(u8::from(!plan.left.is_empty())))
}

/// The latest comes first.
fn choose(
    store: &Store,
    project: &Project,
    selection: &Selection,
    id: Option<u64>,
    to: Option<u64>,
) -> Result<Vec<Step>> {
    // Agents in other worktrees have a history of their own.
    let is_in = |step: &Step, checkout: &Path| {
        step.checkout.starts_with(checkout)
            || (!project::is_checkout(checkout) && checkout.starts_with(&*step.checkout))
    };
    if let Some(id) = id {
        let step = find_step(store, id)?;
        anyhow::ensure!(
            selection.paths.is_empty() || selection.concerns(&step),
            "step {id} did not change that. See `hookbelt history {id}`"
        );
        return Ok(vec![step]);
    }
    if let Some(to) = to {
        let first = find_step(store, to)?;
        let later = store.steps().take_while(|step| step.id > to);
        let mut steps: Vec<_> = later
            .filter(|step| step.checkout == first.checkout && selection.concerns(step))
            .collect();
        steps.push(first);
        return Ok(steps);
    }
    let here = paths::real(&project.root);
    let latest = store.steps().find(|step| is_in(step, &here) && selection.concerns(step));
    let nothing = if selection.paths.is_empty() {
        "no step here has changed anything"
    } else {
        "no step has changed that"
    };
    Ok(vec![
        latest.with_context(|| {
            format!("there is nothing to undo: {nothing}. See `hookbelt history`")
        })?,
    ])
}

fn as_step(project: &Project, undone: &[Step], to: Option<u64>) -> Step {
    let ids: Vec<_> = undone.iter().map(|step| step.id).collect();
    let argument = to.map_or_else(|| text::some_of(&ids, 1), |to| format!("--to {to}"));
    Step {
        tool: "undo".to_owned(),
        command: Some(format!("hookbelt undo {argument}")),
        checkout: undone
            .first()
            .map_or_else(|| paths::real(&project.root).into(), |step| step.checkout.clone()),
        undoes: ids,
        ..Step::default()
    }
}

fn show(project: &Project, plan: &UndoPlan, limit: usize) {
    let mut files = plan.files();
    let label = |action| match action {
        UndoAction::Restore => paint(ADDED, "restore"),
        UndoAction::Remove => paint(REMOVED, "remove "),
        UndoAction::Merge => paint(CHANGED, "merge  "),
    };
    for (path, action) in files.by_ref().take(limit) {
        say(format_args!("  {}  {}", label(action), project.show(path)));
    }
    if let more @ 1.. = files.count() {
        say(paint(DIM, format_args!("  and {}", text::count(more, "more file"))));
    }
    for (what, action) in plan.git() {
        say(format_args!("  {}  {}", label(action), text::one_line(&what)));
    }
    for Left { step, what, cause, can_be_forced } in &plan.left {
        let name = match what {
            UndoSubject::File(path) => project.show(path),
            UndoSubject::Git(what) => text::one_line(what),
        };
        say(format_args!("  {}  {name}: {}", paint(WARN, "leave  "), text::one_line(cause)));
        if let (UndoSubject::File(path), true) = (what, can_be_forced) {
            let name = paths::within(path, &paths::real(&project.cwd))
                .unwrap_or_else(|| paths::slashed(path));
            let is_plain = name.chars().all(|it| it.is_alphanumeric() || "/._-:".contains(it));
            let name = if is_plain {
                name
            } else {
                format!("'{}'", text::printable(&name).replace('\'', r"'\''"))
            };
            say(paint(
                DIM,
                format_args!(
                    "           For the old version: hookbelt undo {step} --force -- {name}"
                ),
            ));
        }
    }
}
