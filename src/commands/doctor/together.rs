//! Faults that only show when handlers and files are seen side by side.

use std::collections::HashMap;

use super::checks::*;
use super::finding::{Case, Report, Severity, Spot};
use super::matchers;
use crate::client::document::{Document, Handler};
use crate::client::schema::{self, TOOLS};
use crate::config::{Config, Layer};
use crate::script::tools::{Job, Tool};

/// Each handler is compared with this many before it.
const MAX_COMPARED: usize = 100;

pub fn check(report: &mut Report, documents: &[Document], cases: &[Case], config: &Config) {
    disabled(report, documents, cases);
    subfolders(report, documents, cases);
    unread_files(report);
    strictness(report, cases);
    let protects =
        cases.iter().any(|case| serves(case, "protect", config) && case.handler.covers("Bash"));
    let work: Vec<_> = cases.iter().map(|case| work_on_files(case, config)).collect();
    let firings: Vec<_> = cases.iter().map(Firing::of).collect();
    let kinds: Vec<_> = cases
        .iter()
        .zip(&work)
        .map(|(case, work)| if work.is_empty() { Vec::new() } else { kinds_of_file(case) })
        .collect();
    for (at, case) in cases.iter().enumerate() {
        matchers::coverage(report, case, protects);
        let earlier = || {
            (at.saturating_sub(MAX_COMPARED)..at)
                .filter(|other| firings[*other].coincides_with(&firings[at]))
        };
        let place = |other: usize| {
            format!(
                "{}:{}",
                report.show(cases[other].handler.document.path()),
                cases[other].handler.line()
            )
        };
        if let Some((other, job)) =
            earlier().find_map(|other| Some((other, same_job(&cases[other], case, config)?)))
        {
            let cause = format!("{job} also runs from {}, so it runs twice.", place(other));
            report.warn(RUNS_TWICE, case.spot(), cause).remedy("Keep one of the two.");
        } else if let Some((other, (ours, theirs))) = earlier()
            .filter(|other| !are_apart(&kinds[*other], &kinds[at]))
            .find_map(|other| Some((other, clash(&work[at], &work[other])?)))
        {
            let cause = format!(
                "`{ours}` runs at the same time as `{theirs}` ({}) on the same file, so one can undo or miss the other's work.",
                place(other)
            );
            report
                .warn(FORMATTERS_RACE, case.spot(), cause)
                .remedy("Call both from one hook. `hookbelt migrate` puts format, lint and staging in order.");
        }
    }
}

fn serves(case: &Case, hook: &str, config: &Config) -> bool {
    case.own
        .as_ref()
        .and_then(|words| words.first())
        .is_some_and(|name| name == hook || (name == "run" && config.is_on(hook)))
}

/// The client starts equal commands only once.
fn identity(case: &Case) -> String {
    let value = case.handler.value;
    serde_json::json!([case.handler.event, value["command"], value["args"], value["if"]])
        .to_string()
}

/// When a handler runs, worked out once: a matcher may be an expression to compile.
struct Firing<'a> {
    handler: &'a Handler<'a>,
    identity: String,
    /// Whether it fires for each of the event's tools or sources, if we know those.
    fires_for: Option<Vec<bool>>,
}

impl<'a> Firing<'a> {
    fn of(case: &'a Case) -> Self {
        let handler = &case.handler;
        let names =
            if handler.is_about_tools() { Some(TOOLS) } else { schema::sources(handler.event) };
        let fires_for =
            names.map(|names| names.split_whitespace().map(|name| handler.covers(name)).collect());
        Self { handler, identity: identity(case), fires_for }
    }

    fn coincides_with(&self, other: &Self) -> bool {
        let (first, second) = (self.handler, other.handler);
        let overlap = || match self.fires_for.as_ref().zip(other.fires_for.as_ref()) {
            Some((ours, theirs)) => ours.iter().zip(theirs).any(|(a, b)| *a && *b),
            None => {
                first.matcher == second.matcher
                    || first.covers_everything()
                    || second.covers_everything()
            }
        };
        let rules = || first.value["if"].as_str().zip(second.value["if"].as_str());
        first.event == second.event
            && self.identity != other.identity
            && overlap()
            && rules().is_none_or(|(a, b)| a == b)
    }
}

fn same_job(a: &Case, b: &Case, config: &Config) -> Option<String> {
    match (a.own.as_deref(), b.own.as_deref()) {
        (Some(first), Some(second)) if first == second => {
            Some(format!("`hookbelt {}`", first.first()?))
        }
        (Some([run]), Some([hook])) | (Some([hook]), Some([run]))
            if run == "run" && config.is_on(hook) =>
        {
            Some(format!("`{hook}`"))
        }
        (None, None) => {
            // The same script with other arguments is another job.
            let call = |case: &Case| {
                let (script, command) = (case.facts.scripts.first()?, case.handler.command()?);
                let is_last = command.ends_with(&script.spelling) && !command.contains('=');
                (is_last && script.place.file.is_none()).then(|| script.path.clone())
            };
            let script = call(a).filter(|script| Some(script) == call(b).as_ref())?;
            Some(script.file_name()?.to_string_lossy().into_owned())
        }
        _ => None,
    }
}

/// The tools that a handler gives an edited file to.
fn work_on_files(case: &Case, config: &Config) -> Vec<Tool> {
    if case.handler.event != "PostToolUse" || !case.handler.covers("Edit Write") {
        return Vec::new();
    }
    // `run` only records the edit here, and works once the other hooks are done.
    let is_pasted = |hook: &str| serves(case, hook, config) && !serves(case, "run", config);
    let own = [("format", Job::Format), ("lint", Job::Lint), ("auto-stage", Job::Stage)]
        .into_iter()
        .filter(|(hook, _)| is_pasted(hook));
    let own = own.map(|(hook, job)| Tool {
        job,
        name: format!("hookbelt {hook}"),
        extensions: "",
        is_task: false,
        start: 0,
        changes_files: job == Job::Format,
    });
    let is_involved = |tool: &&Tool| tool.changes_files || tool.job == Job::Stage;
    case.facts.tools().filter(is_involved).take(20).cloned().chain(own).collect()
}

/// The extensions that a handler names, which are most likely its filter.
fn kinds_of_file(case: &Case) -> Vec<&'static str> {
    const KINDS: &str =
        "js jsx ts tsx vue svelte css scss html md yaml yml py go rs rb php java kt swift sql";
    let flags = case.own.as_deref().unwrap_or_default().join(" ");
    KINDS
        .split(' ')
        .filter(|kind| case.facts.has_word(kind) || flags.contains(&format!(".{kind}")))
        .collect()
}

fn are_apart(ours: &[&str], theirs: &[&str]) -> bool {
    !ours.is_empty() && !theirs.is_empty() && ours.iter().all(|kind| !theirs.contains(kind))
}

fn clash<'a>(ours: &'a [Tool], theirs: &'a [Tool]) -> Option<(&'a str, &'a str)> {
    let mut pairs = ours.iter().flat_map(|a| theirs.iter().map(move |b| (a, b)));
    let (a, b) = pairs.find(|(a, b)| (a.changes_files || b.changes_files) && a.overlaps(b))?;
    Some((&a.name, &b.name))
}

fn disabled(report: &mut Report, documents: &[Document], cases: &[Case]) {
    let deciding =
        documents.iter().rev().find(|document| document.value["disableAllHooks"].is_boolean());
    if let Some(document) = deciding.filter(|document| document.value["disableAllHooks"] == true) {
        report
            .add(
                Severity::error_if(!cases.is_empty()),
                HOOKS_DISABLED,
                Spot::of(document, "/disableAllHooks"),
                "`disableAllHooks` is true, so no hook runs.",
            )
            .remedy("Take it out.");
    }
}

fn strictness(report: &mut Report, cases: &[Case]) {
    let mut strict: HashMap<String, &Case> = HashMap::new();
    for case in cases {
        let is_later =
            |earlier: &&&Case| earlier.handler.document.layer < case.handler.document.layer;
        if case.handler.value["onFailure"] == "block" {
            strict.insert(identity(case), case);
        } else if let Some(earlier) = strict.get(&identity(case)).filter(is_later) {
            let cause = format!(
                "This entry replaces the same command in {}, and with it `onFailure`: if the program is missing, calls are no longer blocked.",
                report.show(earlier.handler.document.path())
            );
            report
                .warn(STRICT_CANCELLED, case.spot(), cause)
                .remedy(r#"Add "onFailure": "block" here too, as `hookbelt init --strict` does."#);
        }
    }
}

fn subfolders(report: &mut Report, documents: &[Document], cases: &[Case]) {
    let project = &report.survey.project;
    let team = project.root.join(".claude").join("settings.json");
    let Some(document) =
        documents.iter().find(|it| *it.path() == team && it.layer == Layer::Project)
    else {
        return;
    };
    let (shared, others): (Vec<_>, Vec<_>) =
        cases.iter().partition(|case| *case.handler.document.path() == team);
    let others: Vec<_> = others.into_iter().take(MAX_COMPARED).map(identity).collect();
    if shared.iter().all(|case| others.contains(&identity(case))) {
        return;
    }
    // A package with a .claude folder of its own is a place where people start.
    let has_own = |folder: &std::path::PathBuf| {
        folder.join(".claude").is_dir() && !crate::project::is_checkout(folder)
    };
    let children = |folder: &std::path::Path| {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten().take(200);
        entries
            .filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
            .map(|entry| entry.path())
            .collect::<Vec<_>>()
    };
    let packages = ["", "packages", "apps", "services", "crates"]
        .iter()
        .flat_map(|name| children(&project.root.join(name)));
    let start = if project.start == project.root {
        packages.filter(has_own).min()
    } else {
        Some(project.start.clone())
    };
    if let Some(start) = start {
        let cause = format!(
            "Started in {}, the client skips this file, and these hooks do not run.",
            report.show(&start)
        );
        report
            .warn(SKIPPED_IN_SUBFOLDER, Spot::of(document, "/hooks"), cause)
            .remedy("Start it in the repository's root. For hookbelt, `hookbelt init --local` covers every folder.");
    }
}

fn unread_files(report: &mut Report) {
    let folder = report.survey.project.start.join(".claude");
    for name in ["hooks.json", "settings.yaml", "settings.yml", "settings.jsonc", "hooks.yaml"] {
        let path = folder.join(name);
        let holds_hooks = crate::files::read_text(&path)
            .is_ok_and(|text| text.is_some_and(|it| it.contains("hooks")));
        if holds_hooks && !report.survey.is_named {
            report
                .warn(
                    MISPLACED_HOOKS,
                    Spot::new(&path, 1),
                    format!("The client never reads {name}, so the hooks in it do not run."),
                )
                .remedy("Move them to .claude/settings.json.");
        }
    }
}
