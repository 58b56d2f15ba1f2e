//! Whether the programs that a hook runs are there, on every system, and quick.

use super::checks::*;
use super::finding::{Case, Report, Severity};
use crate::config::Layer;
use crate::process;
use crate::script::facts::Run;
use crate::script::launch::{self, Language};
use crate::script::tools::Job;
use crate::shell::among;
use crate::text::excerpt;
use std::path::Path;

use super::starting::looks_like_windows;

const PLATFORM_PROGRAMS: [(&str, &str); 3] = [
    ("macOS", "osascript afplay say terminal-notifier pbcopy"),
    ("Linux", "notify-send paplay aplay canberra-gtk-play xdg-open zenity"),
    ("Windows", "powershell cmd msg wsl"),
];

/// Programs that many machines have and this one may not. In a script, only these are looked for.
const COMMON_PROGRAMS: &str = "jq python python3 py node npx npm pnpm yarn bun bunx deno uv uvx \
    poetry bash sh zsh pwsh ruby perl php go cargo make just docker gh curl git hookbelt";

pub fn check(report: &mut Report, case: &Case, run: &Run) {
    let (at, name) = (case.spot_of(&run.place), crate::shell::program_name(&run.program));
    let is_shared = case.handler.document.layer == Layer::Project;
    speed(report, case, run);
    if run.program.contains(['/', '\\']) || case.facts.probed.contains(&run.program) {
        return;
    }
    let found = find(case, &run.program);
    if let Some((system, _)) = PLATFORM_PROGRAMS.iter().find(|(_, names)| among(names, &name)) {
        if (is_shared || found.is_none()) && !case.facts.mentions("uname OSTYPE") {
            report
                .warn(
                    NOT_PORTABLE,
                    at,
                    format!("`{name}` exists only on {system}, so this hook fails elsewhere."),
                )
                .remedy(if name == "powershell" {
                    "`hookbelt migrate` shows whether a built-in does the same job."
                } else {
                    "`hookbelt notify` works on every system."
                });
        }
    } else if let Some(found) = found {
        if let Some(cause) = impostor(&name, &found) {
            report
                .warn(MISSING_PROGRAM, at, cause)
                .remedy("Name the real program by its full path, or put it first on PATH.");
        } else if name == "jq" && is_shared {
            let first = report
                .findings
                .iter()
                .all(|it| it.check != NOT_PORTABLE || !it.cause.contains("jq"));
            if first {
                report
                    .warn(NOT_PORTABLE, at, "This needs jq and a POSIX shell. On a machine without them, as Windows usually is, it fails in silence.")
                    .remedy("`hookbelt migrate` shows which hooks a built-in can replace.");
            }
        }
    } else {
        missing_program(report, case, run);
    }
}

fn missing_program(report: &mut Report, case: &Case, run: &Run) {
    let is_common = among(COMMON_PROGRAMS, &run.program) || run.tool.is_some();
    let is_name = run.program.chars().all(|c| c.is_alphanumeric() || "._-+ ".contains(c));
    // On Windows, Git Bash brings programs of its own, and PowerShell has its cmdlets.
    let may_be_hidden = (cfg!(windows) && (!is_common || among("bash sh", &run.program)))
        || case.facts.assigned.contains("PATH")
        || (case.facts.changes_environment && run.place.file.is_none());
    let is_in_script = run.place.file.is_some();
    if !is_name || may_be_hidden || (is_in_script && (!is_common || run.words.is_empty())) {
        return;
    }
    let is_excused = run.is_optional || run.tool.is_some() || (is_common && report.survey.is_named);
    let is_certain = !is_excused && (cfg!(windows) || !looks_like_windows(case));
    let remedy = if Language::of_name(&run.program).is_some() {
        "A script needs its path, starting with \"$CLAUDE_PROJECT_DIR\"."
    } else if run.program.contains(' ') {
        "With `args`, `command` names the program alone."
    } else {
        "Install it, or see whether `hookbelt migrate` can do without it."
    };
    let cause = format!(
        "`{}` is not on PATH, so this hook fails and the client carries on without it.",
        excerpt(&run.program, 60)
    );
    report
        .add(Severity::error_if(is_certain), MISSING_PROGRAM, case.spot_of(&run.place), cause)
        .remedy(remedy);
}

/// The settings may give hooks a PATH of their own.
pub fn find(case: &Case, program: &str) -> Option<std::path::PathBuf> {
    match case.handler.document.value["env"]["PATH"].as_str().filter(|path| !path.contains('$')) {
        Some(path) => {
            std::env::split_paths(path).find_map(|folder| process::find_in(&folder, program))
        }
        None => process::find_on_path(program).ok(),
    }
}

fn impostor(name: &str, found: &Path) -> Option<String> {
    let folder = found.parent()?.file_name()?.to_string_lossy().to_lowercase();
    match (&*launch::program_name(name), &*folder) {
        ("python", "windowsapps") => Some(format!(
            "`{name}` is the Microsoft Store's placeholder, which runs nothing unless Python came from the Store."
        )),
        ("bash", "system32" | "windowsapps") => {
            Some("`bash` on PATH is WSL's, which cannot open Windows paths.".to_owned())
        }
        _ => None,
    }
}

fn speed(report: &mut Report, case: &Case, run: &Run) {
    let handler = &case.handler;
    if !handler.is_about_tools() || handler.is_async() || handler.value["if"].is_string() {
        return;
    }
    let is_whole_suite = run
        .tool
        .as_ref()
        .is_some_and(|it| it.job == Job::Test && run.words.iter().all(|word| !word.contains('$')));
    let (cause, remedy) = if run.words.iter().any(|word| word.ends_with("@latest")) {
        (
            "`@latest` asks the registry on every tool call.",
            "Install the package in the project, and call that.",
        )
    } else if is_whole_suite && handler.event == "PostToolUse" && handler.covers("Edit Write") {
        (
            "The whole test suite runs after every edit, and Claude waits for it.",
            "`hookbelt run-tests` runs it once, when Claude stops.",
        )
    } else {
        return;
    };
    report.warn(SLOW_HOOK, case.spot_of(&run.place), cause).remedy(remedy);
}
