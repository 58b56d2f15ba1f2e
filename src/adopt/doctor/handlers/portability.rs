//! Whether a handler's shell code and paths hold on other machines than its author's.

use crate::adopt::doctor::faults::*;
use crate::adopt::doctor::{ExistingHook, Report};
use crate::policy::Scope;
use crate::text::excerpt;

pub fn check(report: &mut Report, hook: &ExistingHook) {
    let (facts, command) = (&hook.facts, hook.handler.command().unwrap_or_default());
    personal_path(report, hook);
    if let Some((slip, place)) = &facts.syntax_error {
        // A script may be for zsh.
        let is_certain = place.file.is_none() && !hook.may_be_for_powershell();
        let cause = format!("A POSIX shell cannot parse this: {}.", excerpt(slip, 100));
        let remedy =
            "Fix the quoting. A shell that fails to parse exits with 2, which blocks the call.";
        report
            .warn(SHELL_SYNTAX, hook.location_of(place), cause)
            .error_if(is_certain)
            .remedy(remedy);
    }
    if let Some(variable) =
        facts.variables.iter().find(|it| it.name == "env" && command.contains("$env:"))
    {
        let cause = "`$env:` is PowerShell's, but the command goes to sh, \
            on Windows too where Git Bash is installed.";
        let remedy = r#"Add "shell": "powershell" to the handler."#;
        report.warn(NOT_PORTABLE, hook.location_of(&variable.place), cause).remedy(remedy);
    }
    if let Some(place) = &facts.lost_quotes {
        let cause = "The double quotes inside this code end the shell's own, \
            so the interpreter gets other code than is written.";
        let remedy = "Move the code into a script, or escape the inner quotes.";
        report.warn(SHELL_SYNTAX, hook.location_of(place), cause).remedy(remedy);
    }
    if let Some((what, place)) = &facts.bash_only {
        let cause = format!(
            "This uses Bash's syntax ({what}) but is run by `sh`, which lacks it on Debian and Ubuntu."
        );
        let remedy = "Write it for plain sh, or run it with bash.";
        report.warn(NOT_PORTABLE, hook.location_of(place), cause).remedy(remedy);
    }
    if let Some(place) = &facts.opens_dev_stdin {
        let cause = "On Linux a hook's input is a socket, \
            so opening /dev/stdin fails and the hook sees no event.";
        let remedy = "Read standard input itself, as plain `cat` does.";
        report.warn(NOT_PORTABLE, hook.location_of(place), cause).remedy(remedy);
    }
}

/// The first home folder that `text` spells out, as in `/Users/kim` or `C:/Users/kim`.
pub fn personal_folder(text: &str) -> Option<String> {
    let text = text.replace("\\\\", "/").replace('\\', "/");
    let words = text.split([' ', '"', '\'', '=', '(', ';', '>']);
    words.into_iter().find_map(|word| {
        let on_drive =
            word.get(1..3) == Some(":/") && word.starts_with(|c: char| c.is_ascii_alphabetic());
        let is_home = ["/Users/", "/home/", "/c/Users/", "/mnt/c/Users/"]
            .iter()
            .any(|it| word.starts_with(it));
        let is_shared =
            ["/linuxbrew", "/Shared", ":/Windows", ":/Program"].iter().any(|it| word.contains(it));
        ((on_drive || is_home) && !is_shared)
            .then(|| word.splitn(4, '/').take(3).collect::<Vec<_>>().join("/"))
    })
}

fn personal_path(report: &mut Report, hook: &ExistingHook) {
    let handler = &hook.handler;
    let command = handler
        .exec_words()
        .map_or_else(|| handler.command().unwrap_or_default().to_owned(), |it| it.join(" "));
    let root = report.survey.project.root.to_string_lossy();
    let in_project =
        (root.len() > 4 && command.contains(&format!("{root}/"))).then(|| root.to_string());
    if let Some(folder) = personal_folder(&command)
        .or(in_project)
        .filter(|_| handler.document.scope == Scope::Project)
    {
        let folder = excerpt(&folder, 80);
        let cause =
            format!("`{folder}` is one person's folder, so this hook fails for everyone else.");
        let remedy = "Start from \"$CLAUDE_PROJECT_DIR\" or \"$HOME\", \
            or move the hook to settings.local.json.";
        report.warn(PERSONAL_PATH, hook.location(), cause).remedy(remedy);
    }
}
