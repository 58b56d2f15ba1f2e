//! From one handler to the built-ins that do the same.

mod approvals;
mod clauses;
mod context;
mod coverage;
mod formatters;
mod patterns;
mod protections;
mod refusals;
mod reports;
mod subject;
mod tools;
mod translation;
mod wildcards;

use clauses::Clause;
use coverage::HookCoverage;
pub use translation::Translation;

use super::simulate::{self, Act};
use crate::adopt::script::facts::{ScriptFacts, ScriptUse};
use crate::agents::claude::document::Handler;
use crate::policy::Scope;
use crate::project::Project;

const RULE_NOT_KEPT: &str = "a built-in cannot keep its permission rule";

/// The error says why the handler stays.
pub fn translate<'a>(
    handler: &'a Handler<'a>,
    facts: &ScriptFacts,
    project: &'a Project,
) -> Result<Translation<'a>, String> {
    handler.command().ok_or("it is not a command")?;
    if let Some(owner) = facts.scripts.iter().find_map(|it| varies_by(it, handler.document.scope)) {
        return Err(format!("its script is another one for each {owner}"));
    }
    let coverage = HookCoverage::of(handler, facts)?;
    let (traces, quirks) = simulate::traces(handler, coverage.tools(), project)?;
    let mut clauses = Vec::new();
    for same_tool in traces.chunk_by(|a, b| a.tool == b.tool) {
        clauses.extend(clauses::of(same_tool)?);
    }
    let mut translation = Translation {
        handler,
        project,
        builtins: Vec::new(),
        changes: Vec::new(),
        quirks,
        reads_input: facts.reads_input,
        always_succeeds: traces.iter().all(|trace| trace.exit_code == 0),
        listed_files: Vec::new(),
    };
    for name in translation.quirks.unset_variables.clone() {
        translation.note_never_worked(&format!("Claude Code never sets `${name}`."));
    }
    match coverage {
        HookCoverage::Tools(_) => add_builtins(&mut translation, &clauses)?,
        HookCoverage::Commands(commands) => {
            approvals::add_listed(&mut translation, &clauses, &commands)?
        }
        HookCoverage::Files(files) => add_for_files(&mut translation, &clauses, files)?,
    }
    if translation.builtins.is_empty() {
        let prints = clauses.iter().any(|clause| *clause.act == Act::PrintUnseen);
        let job = if prints {
            "only prints text, which is shown to nobody at this event"
        } else {
            "does nothing"
        };
        return Err(format!("it {job}"));
    }
    if handler.is_async() && translation.builtins.iter().any(|it| it.hook != "notify") {
        translation.change("Claude now waits for it.");
    }
    Ok(translation)
}

/// Who has a script of their own under this name, among those who share the settings.
fn varies_by(script: &ScriptUse, scope: Scope) -> Option<&'static str> {
    let names = |part| script.spelling.contains(part);
    match scope {
        Scope::User if script.is_relative || names("$(") || names("CLAUDE_PROJECT_DIR") => {
            Some("project")
        }
        Scope::Project if script.spelling.starts_with('~') || names("HOME") => Some("person"),
        _ => None,
    }
}

fn add_for_files(
    translation: &mut Translation,
    clauses: &[Clause],
    files: Vec<String>,
) -> Result<(), String> {
    translation.listed_files = files;
    add_builtins(translation, clauses)?;
    let takes_files = |hook| matches!(hook, "format" | "lint" | "typecheck" | "run-tests");
    translation
        .builtins
        .iter()
        .all(|it| takes_files(it.hook))
        .then_some(())
        .ok_or(RULE_NOT_KEPT)?;
    translation.change(
        "The kinds of file in its permission rule become `files`, which holds for every edit tool.",
    );
    Ok(())
}

fn add_builtins(translation: &mut Translation, clauses: &[Clause]) -> Result<(), String> {
    let runs_tools = clauses.iter().any(|it| matches!(it.act, Act::RunTool(_)));
    let logs_into = |folder: &str| {
        clauses.iter().any(|it| matches!(it.act, Act::Log { file, .. } if file.starts_with(folder)))
    };
    let reports_changes = reports::git_dirty(translation, clauses)?;
    let mut protections = Vec::new();
    for clause in clauses {
        match clause.act {
            Act::RunTool(words) => tools::add(translation, clause, words, clauses)?,
            // What follows a failed check is the check's report.
            Act::Block(_) | Act::Complain(_) | Act::Context(_) | Act::TellPerson
                if runs_tools && clause.follows_failure() => {}
            Act::Block(_) | Act::TellPerson if reports_changes => {}
            Act::TellPerson => return Err("no built-in shows its `systemMessage`".to_owned()),
            // These are gathered below.
            Act::Context(_) if !translation.handler.is_about_tools() => {}
            Act::Notify(_) | Act::PrintUnseen => {}
            Act::Block(_) | Act::Complain(_) | Act::Ask(_) | Act::Context(_) => {
                protections.extend(refusals::add(translation, clause)?);
            }
            Act::Approve => approvals::add(translation, clause)?,
            Act::Log { file, line } => reports::log(translation, clause, file, line)?,
            Act::MakeFolder(folder) if logs_into(folder) => {}
            Act::MakeFolder(_) => return Err("it makes a folder".to_owned()),
        }
    }
    protections::add(translation, protections);
    reports::notify(translation, clauses)?;
    context::add(translation, clauses)
}
