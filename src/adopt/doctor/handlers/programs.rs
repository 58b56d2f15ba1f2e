//! Whether the programs that a hook runs are there, on every system, and quick.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::adopt::doctor::faults::*;
use crate::adopt::doctor::{ExistingHook, Report};
use crate::adopt::script::facts::ProgramRun;
use crate::adopt::script::launch;
use crate::adopt::script::tools::Purpose;
use crate::policy::Scope;
use crate::process;
use crate::text::excerpt;

const PLATFORM_PROGRAMS: [(&str, &[&str]); 3] = [
    ("macOS", &["osascript", "afplay", "say", "terminal-notifier", "pbcopy"]),
    ("Linux", &["notify-send", "paplay", "aplay", "canberra-gtk-play", "xdg-open", "zenity"]),
    ("Windows", &["powershell", "cmd", "msg", "wsl"]),
];

/// Programs that many machines have and this one may not. In a script, only these are looked for.
const COMMON_PROGRAMS: &[&str] = &[
    "jq", "python", "python3", "py", "node", "npx", "npm", "pnpm", "yarn", "bun", "bunx", "deno",
    "uv", "uvx", "poetry", "bash", "sh", "zsh", "pwsh", "ruby", "perl", "php", "go", "cargo",
    "make", "just", "docker", "gh", "curl", "git", "hookbelt",
];

pub fn check(report: &mut Report, hook: &ExistingHook) {
    let mut seen = HashSet::new();
    for run in &hook.facts.runs {
        speed(report, hook, run);
        let is_looked_up =
            !run.program.contains(['/', '\\']) && !hook.facts.probed.contains(&run.program);
        if is_looked_up && seen.insert((&run.program, run.place.file.is_some(), run.is_optional)) {
            presence(report, hook, run);
        }
    }
}

fn presence(report: &mut Report, hook: &ExistingHook, run: &ProgramRun) {
    let (at, name) = (hook.location_of(&run.place), crate::shell::program_name(&run.program));
    let is_shared = hook.handler.document.scope == Scope::Project;
    if let Some((system, _)) = PLATFORM_PROGRAMS.iter().find(|(_, names)| names.contains(&&*name)) {
        let matters = is_shared || find(hook, &run.program).is_none();
        if matters && !hook.facts.mentions(&["uname", "OSTYPE"]) {
            let cause = format!("`{name}` exists only on {system}, so this hook fails elsewhere.");
            report.warn(NOT_PORTABLE, at, cause).remedy(match &*name {
                "powershell" => "`hookbelt migrate` shows whether a built-in does the same job.",
                _ => "`hookbelt notify` works on every system.",
            });
        }
        return;
    }
    if run.program.contains('\u{a0}') {
        let cause = "A no-break space, as copied from a web page, joins the first words of this \
            command, so the program is not found.";
        report.error(SHELL_SYNTAX, at, cause).remedy("Type the spaces anew.");
        return;
    }
    if run.place.file.is_some() && (!is_common(run) || run.words.is_empty()) {
        return;
    }
    let Some(found) = find(hook, &run.program) else {
        return missing(report, hook, run);
    };
    if let Some(cause) = impostor(&name, &found) {
        let remedy = "Name the real program by its full path, or put it first on PATH.";
        report.warn(MISSING_PROGRAM, at, cause).remedy(remedy).is_about_machine = true;
    } else if name == "jq" && is_shared {
        let remedy = "`hookbelt migrate` shows which hooks a built-in can replace.";
        let cause = "This needs jq and a POSIX shell. \
            On a machine without them, as Windows usually is, it fails in silence.";
        report.warn(NOT_PORTABLE, at, cause).remedy(remedy);
    }
}

fn is_common(run: &ProgramRun) -> bool {
    COMMON_PROGRAMS.contains(&&*run.program) || run.tool.is_some()
}

fn missing(report: &mut Report, hook: &ExistingHook, run: &ProgramRun) {
    let is_name = run.program.chars().all(|c| c.is_alphanumeric() || "._-+ ".contains(c));
    // On Windows, Git Bash brings programs of its own, and PowerShell has its cmdlets.
    let may_be_hidden = (cfg!(windows)
        && (!is_common(run) || matches!(run.program.as_str(), "bash" | "sh")))
        || hook.facts.assigned.contains("PATH")
        || (hook.facts.changes_environment && run.place.file.is_none());
    if !is_name || may_be_hidden {
        return;
    }
    let is_excused =
        run.is_optional || run.tool.is_some() || (is_common(run) && report.survey.is_named);
    let is_certain = !is_excused && (cfg!(windows) || !hook.may_be_for_powershell());
    let slip = if launch::language_of_name(&run.program).is_some() {
        Some("A script needs its path, starting with \"$CLAUDE_PROJECT_DIR\".")
    } else {
        run.program.contains(' ').then_some("With `args`, `command` names the program alone.")
    };
    let cause = format!(
        "`{}` is not on PATH, so this hook fails and the client carries on without it.",
        excerpt(&run.program, 60)
    );
    report
        .warn(MISSING_PROGRAM, hook.location_of(&run.place), cause)
        .error_if(is_certain)
        .remedy(slip.unwrap_or("Install it, or see whether `hookbelt migrate` can do without it."))
        .is_about_machine = slip.is_none();
}

/// The settings may give hooks a PATH of their own.
pub fn find(hook: &ExistingHook, program: &str) -> Option<PathBuf> {
    match hook.handler.document.value["env"]["PATH"].as_str().filter(|path| !path.contains('$')) {
        Some(path) => {
            std::env::split_paths(path).find_map(|folder| process::find_in(&folder, program))
        }
        None => process::find_on_path(program).ok(),
    }
}

fn impostor(name: &str, found: &Path) -> Option<String> {
    let folder = found.parent()?.file_name()?.to_string_lossy().to_lowercase();
    match (name.trim_end_matches('3'), &*folder) {
        ("python", "windowsapps") => Some(format!(
            "`{name}` is the Microsoft Store's placeholder, which runs nothing unless Python came from the Store."
        )),
        ("bash", "system32" | "windowsapps") => {
            Some("`bash` on PATH is WSL's, which cannot open Windows paths.".to_owned())
        }
        _ => None,
    }
}

fn speed(report: &mut Report, hook: &ExistingHook, run: &ProgramRun) {
    let handler = &hook.handler;
    if !handler.is_about_tools() || handler.is_async() || handler.has_condition() {
        return;
    }
    let is_whole_suite = run.tool.as_ref().is_some_and(|it| {
        it.purpose == Purpose::Test && run.words.iter().all(|word| !word.contains('$'))
    });
    let (cause, remedy) = if run.words.iter().any(|word| word.ends_with("@latest")) {
        (
            "`@latest` asks the registry on every tool call.",
            "Install the package in the project, and call that.",
        )
    } else if is_whole_suite
        && handler.event == "PostToolUse"
        && handler.covers_any(&["Edit", "Write"])
    {
        (
            "The whole test suite runs after every edit, and Claude waits for it.",
            "`hookbelt run-tests` runs it once, when Claude stops.",
        )
    } else {
        return;
    };
    report.warn(SLOW_HOOK, hook.location_of(&run.place), cause).remedy(remedy);
}
