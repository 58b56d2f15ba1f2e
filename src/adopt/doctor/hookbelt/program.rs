//! Whether the hookbelt that the settings call is there, and is this version.

use std::path::Path;
use std::time::Duration;

use crate::adopt::doctor::faults::*;
use crate::adopt::doctor::{ExistingHook, Report, handlers};
use crate::adopt::script::facts::ScriptFacts;
use crate::paths;
use crate::process::{self, Job};
use crate::text::excerpt;

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn check(report: &mut Report, entry: &ExistingHook) {
    let name = entry.handler.command().unwrap_or_default().split(' ').next().unwrap_or_default();
    if name.contains(['/', '\\', '"']) {
        let facts = ScriptFacts::of(&entry.handler, &report.survey.project).into();
        let as_script =
            ExistingHook { handler: entry.handler.clone(), facts, hookbelt_words: None };
        return handlers::check_start(report, &as_script);
    }
    let Some(found) = handlers::programs::find(entry, name) else {
        let cause =
            format!("`{name}` is not on PATH, so none of its hooks run and nothing is protected.");
        let is_for_this_machine = !report.survey.is_named;
        report
            .warn(MISSING_PROGRAM, entry.location(), cause)
            .error_if(is_for_this_machine)
            .remedy("Put its folder on the PATH that Claude Code starts with.")
            .is_about_machine = true;
        return;
    };
    let path = report.show(&found);
    if let Some(version) = version_of(&found).filter(|version| version != VERSION) {
        let cause = format!("The hooks run {path}, which is version {version}; this is {VERSION}.");
        report
            .warn(OTHER_VERSION, entry.location(), cause)
            .remedy("Keep one copy, or check with that one.");
    } else {
        report.healthy.insert(0, format!("hookbelt {VERSION} is on PATH: {path}"));
    }
}

/// `None` if it is this very program. A copy that the settings' own PATH supplies is never started.
fn version_of(program: &Path) -> Option<String> {
    let this = paths::real(&std::env::current_exe().ok()?);
    let installed = process::find_on_path("hookbelt").ok();
    if paths::real(program) == this || installed.as_deref() != Some(program) {
        return None;
    }
    let finished = Job::new(program).args(["--version"]).timeout(Duration::from_secs(2)).run();
    let printed = finished.map(|it| it.output()).unwrap_or_default();
    Some(excerpt(printed.strip_prefix("hookbelt ").unwrap_or("unknown"), 20))
}
