//! `hookbelt init`: a starter configuration, and `hookbelt run` registered for it.

use std::process::ExitCode;

use anyhow::Result;
use clap::ArgMatches;

use super::setup::{self, Setup, switch};
use super::terminal::{BOLD, WARN, paint, say};
use super::{Subcommand, git_hooks, other_agents, recipes, starter};
use crate::engine::Caller;
use crate::policy::Scope;
use crate::process;

pub const COMMAND: Subcommand = Subcommand { define, run };

fn define() -> clap::Command {
    clap::Command::new("init")
        .about("Write a starter hookbelt.toml and register it with your coding agents")
        .args(setup::flags())
        .arg(other_agents::flag("The agent to register with, instead of Claude Code. It repeats"))
        .arg(switch("strict", "Block tool calls on a machine where hookbelt is not installed"))
        .arg(switch(
            "git-hooks",
            "Also check people's commits, with git's pre-commit and commit-msg",
        ))
}

fn run(matches: &ArgMatches) -> Result<ExitCode> {
    let project = setup::project_here()?;
    let mut setup = Setup::open(&project, matches)?;
    let is_new = setup.config_text.is_none();
    if is_new {
        // Personal settings start out empty beside a team's, which they would otherwise widen.
        let follows_team = setup.scope == Scope::Local
            && setup.policy()?.layers.iter().any(|it| it.scope == Scope::Project);
        setup.config_text = Some(if follows_team {
            starter::PREAMBLE.to_owned()
        } else {
            starter::text(&project, setup.scope)
        });
    }
    let named = other_agents::Named::by(matches);
    let added = named.files(&project, setup.scope)?;
    let others = other_agents::register(&project, setup.scope, &added)?;
    if named.has_claude() {
        setup.register()?;
        setup.settings.explain_if_not_installed()?;
    }
    if matches.get_flag("strict") {
        setup.settings.block_on_failure();
    }
    let policy = setup.policy()?;
    other_agents::write(&setup, &others)?;
    setup.finish_with_copies(&setup.planned())?;
    if matches.get_flag("git-hooks") {
        git_hooks::install(&project, setup.mode)?;
    }

    // What the project turns on does not hold elsewhere.
    let policy = if setup.scope == Scope::User { setup.own_policy() } else { policy };
    let on: Vec<_> = Caller::Run.hooks(&policy).map(|hook| hook.name).collect();
    say(format_args!("\nOn: {}", if on.is_empty() { "nothing".to_owned() } else { on.join(", ") }));
    let lints_commits = setup.config_text.as_ref().is_some_and(|it| it.contains("[commit-lint]"));
    if is_new && lints_commits {
        say("commit-lint is on because the latest commits follow Conventional Commits.");
    }
    other_agents::advise(&project, &added);
    if named.is_empty() && setup.scope == Scope::Project {
        other_agents::suggest(&project);
    }
    if process::find_on_path("hookbelt").is_err() {
        say(paint(WARN, "hookbelt is not on PATH, so no agent will find it. Install it first."));
    }
    let texts: Vec<_> = policy.layers.iter().map(|source| source.text.as_str()).collect();
    let fitting = recipes::fitting(&project, &texts.join("\n"));
    if setup.scope != Scope::User && !fitting.is_empty() {
        say(format_args!(
            "Recipes that fit this project: {}",
            paint(BOLD, format_args!("hookbelt add {}", fitting.join(" ")))
        ));
    }
    say(format_args!("Check it: {}", paint(BOLD, "hookbelt try edit .env")));
    Ok(ExitCode::SUCCESS)
}
