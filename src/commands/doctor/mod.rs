//! `hookbelt doctor`: finds the hooks that cannot work, whoever wrote them, without running any.

mod case;
mod faults;
mod finding;
mod fix;
mod handlers;
mod hookbelt;
mod print;
mod report;
mod settings;

use std::collections::BTreeMap;
use std::process::ExitCode;

use anyhow::Result;
use case::Case;
use clap::ArgMatches;
pub use faults::FAULTS;
use finding::{Repair, Severity, Spot};
use report::Report;

use super::Command;
use super::setup::switch;
use super::survey::{Survey, file_argument};

/// One repair can uncover the next: the hooks under a misspelt event are not looked at.
const MAX_REPAIR_ROUNDS: usize = 3;

pub(super) const COMMAND: Command = Command { define, run };

fn define() -> clap::Command {
    clap::Command::new("doctor")
        .about("Find hooks that cannot work, and prove that protection is on")
        .arg(file_argument())
        .arg(switch("json", "Print the findings as JSON"))
        .arg(switch("fix", "Make the repairs that are certain, keeping a backup"))
        .after_help(
            "Hooks and scripts are read, never run. The exit code is 1 if there is an error.",
        )
}

fn run(matches: &ArgMatches) -> Result<ExitCode> {
    let _turn = super::setup::wait_for_turn(matches.get_flag("fix"));
    let survey = Survey::of(matches)?;
    let mut report = examine(&survey);
    let mut repaired = BTreeMap::new();
    for _ in 0..MAX_REPAIR_ROUNDS {
        if matches.get_flag("fix") && report.findings.iter().any(|it| it.repair.is_some()) {
            fix::apply(&survey, &report.findings, &mut repaired)?;
            report = examine(&survey);
        }
    }
    let repaired: Vec<_> = repaired.into_values().collect();
    if matches.get_flag("json") {
        print::json(&report, &repaired);
    } else {
        print::text(&report, &repaired);
    }
    let has_error = report.findings.iter().any(|finding| finding.severity == Severity::Error);
    Ok(ExitCode::from(u8::from(has_error)))
}

fn examine(survey: &Survey) -> Report<'_> {
    let mut report = Report::new(survey);
    let documents = settings::open_all(&mut report);
    let cases = Case::all(&documents, &survey.project);
    cases.iter().for_each(|case| handlers::check(&mut report, case));
    report.summarise(&documents);
    let config = hookbelt::check(&mut report, &cases);
    settings::layers::check(&mut report, &documents, &cases);
    handlers::check_together(&mut report, &cases, &config);
    report.sort();
    report
}
