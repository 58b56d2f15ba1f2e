//! Faults in how the user's, the project's and the local settings come together.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::adopt::Survey;
use crate::adopt::doctor::faults::*;
use crate::adopt::doctor::{ExistingHook, Location, Report};
use crate::agents::claude::document::Document;
use crate::agents::claude::hook_files::{self, Owner};
use crate::agents::claude::schema::EVENTS;
use crate::agents::claude::{self, settings};
use crate::files;
use crate::policy::Scope;
use crate::project::is_checkout;

pub fn check(report: &mut Report, documents: &[Document], hooks: &[ExistingHook]) {
    disabled(report, documents, hooks);
    subfolders(report, documents, hooks);
    unread_files(report, documents, hooks);
    strictness(report, hooks);
}

fn disabled(report: &mut Report, documents: &[Document], hooks: &[ExistingHook]) {
    let turned_on = |key: &str| {
        let deciding = documents.iter().rev().find(|it| it.value[key].is_boolean())?;
        (deciding.value[key] == true)
            .then(|| (deciding, Location::of(deciding, &format!("/{key}"))))
    };
    if let Some((_, at)) = turned_on("disableAllHooks") {
        let cause = "`disableAllHooks` is true, so no hook runs.";
        report.warn(HOOKS_DISABLED, at, cause).error_if(!hooks.is_empty()).remedy("Take it out.");
    }
    let Some((document, at)) = turned_on("allowManagedHooksOnly") else { return };
    if document.owner == Owner::Organisation {
        let loses_hooks = hooks.iter().any(|it| it.handler.document.owner == Owner::Person);
        let cause = "`allowManagedHooksOnly` is true, so no hook of the user's, the project's or the local settings runs.";
        report
            .warn(HOOKS_DISABLED, at, cause)
            .error_if(loses_hooks)
            .remedy("Ask your administrator to add the hooks to the managed settings.");
    } else {
        report
            .warn(UNKNOWN_KEY, at, "The client ignores `allowManagedHooksOnly` here.")
            .remedy("It belongs in the managed settings.");
    }
}

fn strictness(report: &mut Report, hooks: &[ExistingHook]) {
    let mut strict: HashMap<String, &ExistingHook> = HashMap::new();
    for hook in hooks {
        let is_later =
            |earlier: &&&ExistingHook| earlier.handler.document.scope < hook.handler.document.scope;
        if hook.handler.value["onFailure"] == "block" {
            strict.insert(hook.identity(), hook);
        } else if let Some(earlier) = strict.get(&hook.identity()).filter(is_later) {
            let cause = format!(
                "This entry replaces the same command in `{}`, and with it `onFailure`: if the program is missing, calls are no longer blocked.",
                report.show(earlier.handler.document.path())
            );
            report
                .warn(STRICT_CANCELLED, hook.location(), cause)
                .remedy(r#"Add "onFailure": "block" here too, as `hookbelt init --strict` does."#);
        }
    }
}

fn subfolders(report: &mut Report, documents: &[Document], hooks: &[ExistingHook]) {
    let project = &report.survey.project;
    let team = settings::team_file(&project.root);
    let Some(document) =
        documents.iter().find(|it| it.path() == team && it.scope == Scope::Project)
    else {
        return;
    };
    let (shared, others): (Vec<_>, Vec<_>) =
        hooks.iter().partition(|hook| hook.handler.document.path() == team);
    let others: HashSet<_> = others.into_iter().map(ExistingHook::identity).collect();
    if shared.iter().all(|hook| others.contains(&hook.identity())) {
        return;
    }
    let start = if project.start == project.root {
        package_with_settings(&project.root)
    } else {
        Some(project.start.clone())
    };
    if let Some(start) = start {
        let cause = format!(
            "Started in {}, the client skips this file, and these hooks do not run.",
            report.show(&start)
        );
        report.warn(SKIPPED_IN_SUBFOLDER, Location::of(document, "/hooks"), cause).remedy(
            "Start it in the repository's root. For hookbelt, `hookbelt init` covers every folder.",
        );
    }
}

/// A package with a .claude folder of its own is a place where people start.
fn package_with_settings(root: &Path) -> Option<PathBuf> {
    const MAX_ENTRIES: usize = 200;
    let has_own = |folder: &PathBuf| folder.join(claude::FOLDER).is_dir() && !is_checkout(folder);
    let children = |folder: &Path| {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten().take(MAX_ENTRIES);
        entries
            .filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
            .map(|entry| entry.path())
            .collect::<Vec<_>>()
    };
    let packages = ["", "packages", "apps", "services", "crates"]
        .iter()
        .flat_map(|name| children(&root.join(name)));
    packages.filter(has_own).min()
}

fn unread_files(report: &mut Report, documents: &[Document], hooks: &[ExistingHook]) {
    let Survey { project, files: own, is_named, .. } = report.survey;
    for path in hook_files::tempting(project) {
        let holds_hooks = |text: &str| {
            text.contains("command")
                && (text.contains("hooks") || EVENTS.iter().any(|it| text.contains(it)))
        };
        let is_loaded = || {
            own.iter().any(|(_, it)| *it == path) || documents.iter().any(|it| it.path() == path)
        };
        // One hook may read the others from a file of its own.
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_read_by_hook =
            || name.starts_with("hooks") && hooks.iter().any(|it| it.facts.mentions(&[&name]));
        let text = files::read_text(&path).ok().flatten().filter(|_| !is_named && !is_loaded());
        if text.is_some_and(|text| holds_hooks(&text)) && !is_read_by_hook() {
            let cause = format!(
                "The client does not load `{}`, so the hooks in it never run.",
                report.show(&path)
            );
            report
                .warn(MISPLACED_HOOKS, Location::new(&path, 1), cause)
                .remedy("Move them to .claude/settings.json.");
        }
    }
}
