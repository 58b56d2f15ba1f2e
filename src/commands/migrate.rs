//! `hookbelt migrate`.

use std::process::ExitCode;

use anyhow::Result;
use clap::ArgMatches;

use super::Subcommand;
use super::doctor::file_argument;
use crate::adopt::{Survey, migrate};
use crate::setup::{Mode, project_here, switch, wait_for_turn};

pub(super) const COMMAND: Subcommand = Subcommand { define, run };

fn define() -> clap::Command {
    clap::Command::new("migrate")
        .about("Replace pasted one-liners and short scripts with built-in hooks")
        .arg(file_argument())
        .arg(switch("write", "Make the changes, keeping a backup"))
        .after_help(
            "Hooks and scripts are read, never run. What is not fully understood stays as it is.",
        )
}

fn run(matches: &ArgMatches) -> Result<ExitCode> {
    let writes = matches.get_flag("write");
    let _turn = writes.then(wait_for_turn);
    let survey = Survey::of(project_here()?, matches.get_one("file"))?;
    Ok(migrate::run(&survey, if writes { Mode::Write } else { Mode::DryRun }))
}
