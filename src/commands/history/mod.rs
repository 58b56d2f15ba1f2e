//! `hookbelt history`: the project's steps, and what the hooks said about them.

mod diff;
mod json;
pub(super) mod list;
mod summary;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Arg, ArgMatches, value_parser};

use super::Subcommand;
use super::setup::{self, switch};
use super::terminal::{DIM, WARN, complain, paint, say};
use crate::policy::Policy;
use crate::project::Project;
use crate::store::{self, Limits, Step, Store, Unended};
use crate::{engine, paths};

pub const COMMAND: Subcommand = Subcommand { define, run };

const STEPS_SHOWN: usize = 20;

fn define() -> clap::Command {
    clap::Command::new("history")
        .about("Show what agents did here, and what the hooks stopped")
        .arg(
            step_or_path()
                .help("Show this step's diff, or the steps that changed this file or folder"),
        )
        .arg(switch("stops", "Only denies, asks and warnings"))
        .arg(
            Arg::new("since").long("since").value_name("AGE").value_parser(parse_since).help(
                "All steps of the last 30m, 12h, 7d or 2w, or since a date such as 2026-03-02",
            ),
        )
        .arg(
            Arg::new("limit")
                .long("limit")
                .short('n')
                .value_name("COUNT")
                .value_parser(value_parser!(usize))
                .help("At most so many steps. The plain list has 20"),
        )
        .arg(switch("summary", "Count the steps, the stops by rule, and the files changed"))
        .arg(switch("json", "One JSON object a line").conflicts_with("summary"))
}

pub(super) fn step_or_path() -> Arg {
    Arg::new("which").value_name("ID|PATH")
}

/// What was given for [`step_or_path`]: at most one of the two.
pub(super) fn chosen(matches: &ArgMatches) -> (Option<u64>, Option<&String>) {
    let given = matches.get_one::<String>("which");
    let id = given.and_then(|it| it.parse().ok());
    (id, given.filter(|_| id.is_none()))
}

/// A path that the person typed, as the store spells it.
pub(super) fn stored_path(project: &Project, path: &str) -> PathBuf {
    store::with_real_parent(&project.resolve(path, &project.cwd))
}

/// The project's store, with the steps noted that were never reported to have ended.
pub(super) fn open_store<'a>(project: &'a Project, policy: &'a Policy) -> Result<Store<'a>> {
    let store = Store::nearest(project, Limits::of(policy).unwrap_or_else(|_| Limits::lenient()))?;
    if let Err(error) = store.settle(|_| Unended::Note) {
        complain(format_args!("{} {error:#}", paint(WARN, "warning:")));
    }
    Ok(store)
}

pub(super) fn find_step(store: &Store, id: u64) -> Result<Step> {
    store.step(id).with_context(|| {
        format!("there is no step {id}. `hookbelt history` shows those that are kept")
    })
}

fn run(matches: &ArgMatches) -> Result<ExitCode> {
    let project = setup::project_here()?;
    let policy = engine::load_policy(&project);
    let store = open_store(&project, &policy)?;
    let (is_json, is_summary) = (matches.get_flag("json"), matches.get_flag("summary"));
    let (since, only_stops) = (matches.get_one::<u64>("since"), matches.get_flag("stops"));
    let (id, path) = chosen(matches);
    if let Some(id) = id {
        ensure!(
            since.is_none() && !only_stops && !is_summary,
            "--since, --stops and --summary are for many steps, and do not go with an id"
        );
        let step = find_step(&store, id)?;
        if is_json {
            say(json::line(&project, &step));
        } else {
            diff::show(&store, &project, &policy, &step)?;
        }
        return Ok(ExitCode::SUCCESS);
    }
    let usual = if is_json || is_summary || since.is_some() { usize::MAX } else { STEPS_SHOWN };
    let limit = matches.get_one("limit").copied().unwrap_or(usual);
    let steps: Box<dyn Iterator<Item = Step>> = match since {
        Some(since) => Box::new(
            store.steps_since(*since).into_iter().rev().filter(move |it| it.time >= *since),
        ),
        None => Box::new(store.steps()),
    };
    let path = path.map(|path| stored_path(&project, path));
    let has_changed_path = |step: &Step| {
        path.as_ref().is_none_or(|path| step.files().any(|it| paths::is_within(&it.path, path)))
    };
    let steps = steps.filter(|step| !only_stops || !step.stops.is_empty());
    let mut steps = steps.filter(has_changed_path).peekable();
    if is_json {
        steps.take(limit).for_each(|step| say(json::line(&project, &step)));
    } else if steps.peek().is_none() {
        say(if only_stops { "No stops." } else { "No steps." });
        if !only_stops && since.is_none() && !policy.is_on(store::HOOK_NAME) {
            say(
                "`hookbelt add checkpoint` records each edit and command, so that it can be undone.",
            );
        }
    } else if is_summary {
        summary::show(&project, steps.take(limit));
    } else {
        list::List::new(&store, &project).show(steps.by_ref().take(limit));
        let more = if steps.peek().is_some() { " `--since 7d` goes further back." } else { "" };
        say(paint(
            DIM,
            format_args!(
                "\n`hookbelt history ID` shows a diff, `hookbelt undo ID` takes it back.{more}"
            ),
        ));
    }
    Ok(ExitCode::SUCCESS)
}

/// In microseconds since 1970, as the store counts.
fn parse_since(text: &str) -> Result<u64, String> {
    const UNITS: &[(char, u64)] =
        &[('s', 1), ('m', 60), ('h', 3600), ('d', 86_400), ('w', 604_800)];
    let age = UNITS.iter().find_map(|(unit, seconds)| {
        Some(text.strip_suffix(*unit)?.parse::<u64>().ok()?.saturating_mul(seconds * 1_000_000))
    });
    let date = || {
        let midnight =
            text.parse::<jiff::civil::Date>().ok()?.to_zoned_datetime(jiff::tz::TimeZone::system());
        u64::try_from(midnight.ok()?.timestamp().as_microsecond()).ok()
    };
    let time = age.map(|age| store::now().saturating_sub(age)).or_else(date);
    time.ok_or_else(|| {
        "write an age such as 30m, 12h, 7d or 2w, or a date such as 2026-03-02".to_owned()
    })
}

fn local_time(step: &Step) -> jiff::ZonedDateTime {
    let time = jiff::Timestamp::from_microsecond(step.time as i64).unwrap_or_default();
    time.to_zoned_datetime(jiff::tz::TimeZone::system())
}
