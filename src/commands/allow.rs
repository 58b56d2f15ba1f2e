//! `hookbelt allow ID`: the person lets one refused call through, once.

use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::ArgMatches;

use super::history::list::title;
use super::history::{find_step, open_store};
use super::terminal::{BOLD, paint, say};
use super::{Subcommand, setup};
use crate::store::{self, PERMIT_MINUTES, State, Step};
use crate::{agents, engine, paths, text};

pub const COMMAND: Subcommand = Subcommand { define, run };

/// Pasted hooks that refuse one call record their steps within this many microseconds.
const SAME_CALL_WITHIN: u64 = 10_000_000;

fn define() -> clap::Command {
    clap::Command::new("allow").about("Let one refused call through, once").arg(
        clap::Arg::new("id")
            .value_name("ID")
            .value_parser(clap::value_parser!(u64))
            .help("From the refusal, or `hookbelt history --stops`"),
    )
}

fn run(matches: &ArgMatches) -> Result<ExitCode> {
    ensure!(
        !agents::is_in_agents_shell(),
        "this is an agent's shell, and only you can allow a call: run it in a terminal of your own"
    );
    let id = matches.get_one::<u64>("id").copied();
    let id =
        id.context("give the id of the refused call: `hookbelt history --stops` lists them")?;
    let project = setup::project_here()?;
    let policy = engine::load_policy(&project);
    let store = open_store(&project, &policy)?;

    let refused = find_step(&store, id)?;
    ensure!(refused.state == State::Refused, "step {id} was not refused");
    let refusals = refused.stops.iter().filter(|stop| stop.verdict == "deny");
    for stop in refusals {
        if let Some(lock) = policy.lock_on(&stop.hook) {
            bail!("{} refused step {id}, and {} locks that hook", stop.hook, lock.show(&project));
        }
    }
    let call =
        call_of(&refused).with_context(|| format!("step {id} is not one that can be allowed"))?;
    let since = store.steps_since(refused.time.saturating_sub(SAME_CALL_WITHIN));
    ensure!(
        !since.iter().any(|step| step.allows.contains(&id)),
        "step {id} has been allowed already. If the call is refused again, it gets a new id"
    );
    let is_same_call = |step: &&Step| {
        call_of(step) == Some(call)
            && step.time.abs_diff(refused.time) < SAME_CALL_WITHIN
            && (step.id == id || step.permit != refused.permit)
    };
    let steps: Vec<_> = since.iter().filter(is_same_call).collect();
    // The record comes first, so that nothing is let through without one.
    store.record(Step {
        time: store::now(),
        state: State::Done,
        tool: "allow".to_owned(),
        command: Some(format!("hookbelt allow {id}")),
        checkout: paths::real(&project.root).into(),
        allows: steps.iter().map(|step| step.id).collect(),
        ..Step::default()
    })?;
    steps.iter().try_for_each(|step| store.grant(step))?;
    say(format_args!("Allowed: {}", paint(BOLD, text::excerpt(&title(&project, &refused), 300))));
    say(format_args!("The same call goes through once in the next {PERMIT_MINUTES} minutes."));
    Ok(ExitCode::SUCCESS)
}

fn call_of(step: &Step) -> Option<&str> {
    step.permit.as_deref()?.split('-').next()
}
