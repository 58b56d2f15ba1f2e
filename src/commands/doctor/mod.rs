//! `hookbelt doctor`: finds the hooks that cannot work, whoever wrote them, without running any.

mod checks;
mod entries;
mod finding;
mod fix;
mod input;
mod matchers;
mod own;
mod programs;
mod registration;
mod replies;
mod report;
mod starting;
mod structure;
mod together;
mod tools;

use std::collections::BTreeMap;
use std::process::ExitCode;

use anyhow::Result;
pub use checks::CHECKS;
use clap::ArgMatches;
use finding::{Case, Report, Severity};

use super::Command;
use super::setup::switch;
use super::survey::{Survey, file_argument};
use crate::client::document::Document;
use crate::client::settings;
use crate::script::facts::Facts;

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
    let survey = Survey::of(matches)?;
    let mut report = examine(&survey);
    let mut repaired = BTreeMap::new();
    // One repair can uncover the next: the hooks under a misspelt event are not looked at.
    for _ in 0..if matches.get_flag("fix") { 3 } else { 0 } {
        if report.findings.iter().any(|finding| finding.repair.is_some()) {
            fix::apply(&survey, &report.findings, &mut repaired)?;
            report = examine(&survey);
        }
    }
    let repaired: Vec<_> = repaired.into_values().collect();
    if matches.get_flag("json") {
        report::print_json(&report, &repaired);
    } else {
        report::print(&report, &repaired);
    }
    let has_error = report.findings.iter().any(|finding| finding.severity == Severity::Error);
    Ok(ExitCode::from(u8::from(has_error)))
}

fn examine(survey: &Survey) -> Report<'_> {
    let mut report = Report::new(survey);
    let open = |(layer, path): &(_, std::path::PathBuf)| {
        Document::open(path, *layer).unwrap_or_else(|error| {
            structure::unreadable(&mut report, path, &error);
            None
        })
    };
    let documents: Vec<_> = survey.files.iter().filter_map(open).collect();
    let mut cases = Vec::new();
    for document in &documents {
        structure::check(&mut report, document);
        for handler in document.handlers() {
            let own = settings::hookbelt_arguments(handler.value);
            let facts =
                if own.is_some() { Facts::default() } else { Facts::of(&handler, &survey.project) };
            cases.push(Case { handler, facts, own });
        }
    }
    for case in &cases {
        matchers::check(&mut report, case);
        starting::check(&mut report, case);
        input::check(&mut report, case);
        replies::check(&mut report, case);
    }
    report.summarise(&documents);
    let config = own::check(&mut report, &cases);
    together::check(&mut report, &documents, &cases, &config);
    report.sort();
    report
}
