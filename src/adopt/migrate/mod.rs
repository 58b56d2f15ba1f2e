//! `hookbelt migrate`: replaces the hooks that it fully understands with built-ins.

mod builtin;
mod merge;
mod nearest;
mod place;
mod plan;
pub mod simulate;
mod translate;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use plan::PlannedHook;

use super::Survey;
use crate::agents::claude;
use crate::agents::claude::document::Document;
use crate::policy::{self, Scope};
use crate::process;
use crate::setup::{Mode, Setup};
use crate::terminal::{BAD, BOLD, DIM, GOOD, WARN, complain, paint, say, show_diff};
use crate::text::{count, excerpt, one_line};

pub fn run(survey: &Survey, mode: Mode) -> ExitCode {
    let (mut replaced, mut has_failed) = (0, false);
    for (scope, path) in &survey.files {
        match migrate(survey, *scope, path, mode) {
            Ok(count) => replaced += count,
            Err(error) => {
                complain(format_args!(
                    "{} {}",
                    paint(BAD, "error:"),
                    one_line(&format!("{error:#}"))
                ));
                has_failed = true;
            }
        }
    }
    let hooks = count(replaced, "hook");
    match (replaced, mode) {
        (0, _) if has_failed => say("Nothing was changed. `hookbelt doctor` says more."),
        (0, _) => say("There is nothing that a built-in can replace."),
        (_, Mode::DryRun) => {
            say(format_args!("Nothing was changed. `hookbelt migrate --write` replaces {hooks}."))
        }
        (_, Mode::Write) => say(format_args!(
            "Replaced {hooks}. Everyone who uses these settings now needs hookbelt on PATH; `hookbelt doctor` checks."
        )),
    }
    if replaced > 0 && process::find_on_path("hookbelt").is_err() {
        say(format_args!(
            "{} hookbelt is not on PATH here, and the new hooks only run once it is.",
            paint(WARN, "warning:")
        ));
    }
    ExitCode::from(u8::from(has_failed))
}

/// Returns how many handlers are, or would be, replaced.
fn migrate(survey: &Survey, scope: Scope, path: &Path, mode: Mode) -> Result<usize> {
    let Some(document) = Document::open(path, scope)? else { return Ok(0) };
    let name = survey.project.show(path);
    let is_ambiguous = document.overridden.iter().any(|(pointer, _)| pointer.starts_with("/hooks"));
    ensure!(!is_ambiguous, "{name} has a key twice under `hooks`");
    let folder = path.parent().filter(|it| it.ends_with(claude::FOLDER)).and_then(Path::parent);
    let is_in_package = folder.is_some_and(|it| it != survey.project.root);
    let config_path = match scope {
        Scope::Project if !is_in_package => policy::team_file(&survey.project)?,
        Scope::Local => path.with_file_name(policy::LOCAL_FILE_NAME),
        _ => path.with_file_name(policy::FILE_NAME),
    };
    let mut setup = Setup::new(&survey.project, scope, &config_path, path)?;
    let entries = plan::make(&document, &mut setup, survey)?;
    entries.iter().for_each(|entry| describe(&name, entry));
    let replaced = entries.iter().filter(|entry| entry.outcome.is_ok()).count();
    if replaced == 0 {
        return Ok(0);
    }
    let files = [&setup.config_file, &setup.settings.file].into_iter().zip(setup.planned());
    for (file, new) in files.filter(|(file, new)| file.text != *new) {
        if mode == Mode::DryRun {
            let [old, new] = [&file.text, &new].map(|text| text.as_deref().unwrap_or_default());
            show_diff(&survey.project.show(&file.path), old, new);
        } else if file.text.is_some() {
            say(format_args!("{} {}", paint(DIM, "backup "), survey.back_up(&file.path)?));
        }
    }
    if mode == Mode::Write {
        // The configuration goes first, so that the old hooks stay until the new ones are whole.
        setup.finish()?;
    }
    say("");
    Ok(replaced)
}

fn describe(file: &str, entry: &PlannedHook) {
    let label = if entry.outcome.is_ok() { paint(GOOD, "replace") } else { paint(WARN, "keep") };
    let place = paint(BOLD, format_args!("{file}:{}", entry.line));
    say(format_args!("{label} {place} {}", paint(DIM, excerpt(&entry.original, 70))));
    match &entry.outcome {
        Ok(replacement) => {
            for name in &replacement.names {
                say(format_args!("  with {}", one_line(name)));
            }
            for change in &replacement.changes {
                say(format_args!("  - {}", one_line(change)));
            }
        }
        Err(kept) => {
            say(format_args!("  because {}.", one_line(&kept.reason)));
            say(format_args!("  Nearest built-in: `{}`.", kept.nearest));
        }
    }
    say("");
}
