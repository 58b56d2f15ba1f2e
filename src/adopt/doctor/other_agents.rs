//! hookbelt's registration with agents other than Claude Code.

use super::faults::*;
use super::{Location, Repair, Report};
use crate::agents::{self, Adapter, Registered};
use crate::model::Scope;
use crate::process;

/// Checks the `named` agent, or else each one that is registered.
pub fn check(report: &mut Report, named: Option<&'static Adapter>) {
    let project = &report.survey.project;
    let mut files: Vec<_> = [Scope::User, Scope::Project]
        .into_iter()
        .flat_map(|it| agents::registered(project, it))
        .collect();
    files.retain(|file| named.is_none_or(|named| named.agent.id == file.adapter.agent.id));
    let expected = named.and_then(|named| named.registered(project, Scope::Project));
    if let (None, Some(file)) = (files.first(), expected) {
        let cause = format!("{} does not call hookbelt.", file.adapter.agent.product);
        report.error(NOT_REGISTERED, Location::new(&file.path, 1), cause).remedy(run_init(&file));
    }
    files.iter().for_each(|file| check_file(report, file));
}

fn check_file(report: &mut Report, registered: &Registered) {
    let (at, product) = (Location::new(&registered.path, 1), registered.adapter.agent.product);
    let found_before = report.diagnostics.len();
    match registered.with_hookbelt() {
        Err(error) => {
            let remedy = format!("Fix it: {product} runs no hook of this file until then.");
            report.error(INVALID_JSON, at.clone(), format!("{error:#}.")).remedy(remedy);
        }
        Ok((file, Some(whole))) if file.text.as_ref() != Some(&whole) => {
            let cause = format!("{product} does not call hookbelt for every event.");
            let repair = Repair::Replace(vec![(0..file.text.map_or(0, |it| it.len()), whole)]);
            report
                .error(NOT_REGISTERED, at.clone(), cause)
                .remedy(run_init(registered))
                .repair(repair);
        }
        Ok(_) => {}
    }
    if let Some(setting) = registered.disabled_by() {
        let cause = format!("`{setting}` keeps {product} from running these hooks.");
        report.error(HOOKS_DISABLED, at.clone(), cause).remedy("Take that setting out.");
    }
    if let Some(step) = registered.distrust(&report.survey.project) {
        let cause = format!("{product} skips these hooks in silence until you trust them.");
        report.error(NOT_TRUSTED, at.clone(), cause).remedy(step);
    }
    if process::find_on_path("hookbelt").is_err() {
        let cause = "`hookbelt` is not on PATH, so none of its hooks run and nothing is protected.";
        let remedy = format!("Put its folder on the PATH that {product} starts with.");
        report.error(MISSING_PROGRAM, at, cause).remedy(remedy).is_about_machine = true;
    }
    if report.diagnostics.len() == found_before {
        let file = report.show(&registered.path);
        report.healthy.push(format!("{file} has {product} call hookbelt"));
    }
}

fn run_init(file: &Registered) -> String {
    format!("Run `hookbelt init{} --agent {}`.", file.scope.flag(), file.adapter.agent.id)
}
