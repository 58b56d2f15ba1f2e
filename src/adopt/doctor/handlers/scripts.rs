//! Whether a handler's scripts are found, and can be started.

use std::path::Path;

use regex_lite::Regex;

use super::portability::personal_folder;
use crate::adopt::doctor::faults::*;
use crate::adopt::doctor::{ExistingHook, Repair, Report};
use crate::adopt::script::facts::{ScriptUse, UnquotedFolder};
use crate::adopt::script::launch;
use crate::policy::Scope;
use crate::shell::code::Language;
use crate::text::excerpt;
use crate::{files, paths};

const BUILT_FOLDERS: &[&str] =
    &["node_modules", ".venv", "venv", "dist", "build", "target", "vendor"];

pub fn check(report: &mut Report, hook: &ExistingHook) {
    hook.facts.unquoted.iter().for_each(|word| unquoted(report, hook, word));
    for script in &hook.facts.scripts {
        match &script.content {
            None => missing(report, hook, script),
            Some(Err(error)) => {
                let cause = format!("`{}` cannot be read: {error}.", report.show(&script.path));
                let at = hook.location_of(&script.place);
                report.error(SCRIPT_MISSING, at, cause).remedy("Make it an ordinary file.");
            }
            Some(Ok(bytes)) => {
                encoding(report, hook, script, bytes);
                if script.is_relative && script.place.file.is_none() {
                    relative(report, hook, script);
                }
                mode(report, hook, script, bytes);
            }
        }
    }
}

fn unquoted(report: &mut Report, hook: &ExistingHook, word: &UnquotedFolder) {
    let spelling = &word.spelling;
    let variable = Regex::new(r#"^\$(\w+|\{[^{}"']*\})"#).ok().and_then(|it| it.find(spelling));
    let quoted = variable.map(|it| format!("\"{}\"{}", it.as_str(), &spelling[it.end()..]));
    let outcome = if word.has_space {
        "the folder's path has a space, so the shell splits it"
    } else {
        "the hook breaks in a folder whose path has a space"
    };
    let cause = format!("`{}` is not in quotes: {outcome}.", excerpt(spelling, 80));
    report
        .warn(UNQUOTED_PROJECT_DIR, hook.location_of(&word.place), cause)
        .error_if(word.has_space)
        .remedy(
            quoted
                .as_ref()
                .map_or("Put it in double quotes.".to_owned(), |it| format!("Write {it}.")),
        )
        .repair(
            quoted
                .filter(|_| word.place.file.is_none())
                .and_then(|it| respell(hook, spelling, &it)),
        );
}

fn relative(report: &mut Report, hook: &ExistingHook, script: &ScriptUse) {
    let is_plain = script.spelling.chars().all(|c| c.is_alphanumeric() || "./_-".contains(c));
    let has_shell = hook.handler.exec_words().is_none();
    let folder = if has_shell { "\"$CLAUDE_PROJECT_DIR\"" } else { "${CLAUDE_PROJECT_DIR}" };
    let rest = script.spelling.trim_start_matches("./");
    let anchored = format!("{folder}/{rest}");
    // PowerShell spells the variable otherwise.
    let is_certain = is_plain
        && has_shell
        && !hook.may_be_for_powershell()
        && report.survey.project.start.join(rest) == script.path;
    let cause = format!(
        "`{}` is looked for in the working folder, so the hook fails once Claude runs `cd`.",
        excerpt(&script.spelling, 80)
    );
    let remedy = if is_plain {
        format!("Write {anchored}.")
    } else {
        format!("Start the path with {folder}.")
    };
    report
        .warn(RELATIVE_PATH, hook.location(), cause)
        .remedy(remedy)
        .repair(respell(hook, &script.spelling, &anchored).filter(|_| is_certain));
}

fn mode(report: &mut Report, hook: &ExistingHook, script: &ScriptUse, bytes: &[u8]) {
    if script.is_direct && !is_executable(&script.path) {
        let cause = format!("`{}` is not executable, so it never runs.", report.show(&script.path));
        report
            .error(SCRIPT_NOT_EXECUTABLE, hook.location_of(&script.place), cause)
            .remedy("Run `chmod +x` on it, and commit the change.")
            .repair(bytes.starts_with(b"#!").then(|| Repair::MakeExecutable(script.path.clone())));
    }
}

/// A repair of the first place where `word` stands by itself, outside quotes and nested code.
fn respell(hook: &ExistingHook, word: &str, new: &str) -> Option<Repair> {
    let command = hook.handler.command()?;
    let is_edge = |it: Option<char>| it.is_none_or(|it| it.is_whitespace() || ";&|()".contains(it));
    let mut splits =
        command.match_indices(word).map(|(at, _)| (&command[..at], &command[at + word.len()..]));
    let (before, after) = splits.find(|(before, after)| {
        is_edge(before.chars().next_back()) && is_edge(after.chars().next())
    })?;
    let is_outside_quotes =
        !before.contains(['\'', '`', '\\']) && before.matches('"').count() % 2 == 0;
    let command = is_outside_quotes.then(|| [before, new, after].concat())?;
    Repair::value(hook.handler.document, &hook.handler.pointer("command"), command)
}

fn missing(report: &mut Report, hook: &ExistingHook, script: &ScriptUse) {
    let is_nested = script.place.file.is_some();
    if script.is_optional || (is_nested && script.is_relative) {
        return;
    }
    let project = &report.survey.project;
    let is_built = script.path.iter().any(|it| BUILT_FOLDERS.iter().any(|name| it == *name));
    let is_in_project = paths::within(&script.path, &project.root).is_some();
    let is_for_any_project = hook.handler.document.scope == Scope::User
        && is_in_project
        && Some(&project.root) != project.home.as_ref();
    let is_elsewhere =
        report.survey.is_named && !is_in_project && personal_folder(&script.spelling).is_none();
    let (cause, remedy) = if script.spelling.contains("CLAUDE_PROJECT_DIR")
        && script.path.to_string_lossy().contains("CLAUDE_PROJECT_DIR")
    {
        let remedy =
            "Use \"$CLAUDE_PROJECT_DIR\" in double quotes, or with `args`, ${CLAUDE_PROJECT_DIR}.";
        ("The project folder is not filled in here, so the script is not found.".to_owned(), remedy)
    } else {
        (
            format!("There is no `{}`, so this hook fails.", report.show(&script.path)),
            "Fix the path, add the file, or take the hook out.",
        )
    };
    let is_certain = !(is_built || is_for_any_project || is_elsewhere || is_nested);
    report
        .warn(SCRIPT_MISSING, hook.location_of(&script.place), cause)
        .error_if(is_certain)
        .remedy(remedy)
        .is_about_machine = is_built || is_elsewhere;
}

fn encoding(report: &mut Report, hook: &ExistingHook, script: &ScriptUse, bytes: &[u8]) {
    let Ok(text) = files::decode(bytes, &script.path) else { return };
    let is_shell = script.language == Language::Shell;
    let needs_first_line = script.is_direct && text.starts_with("#!");
    let has_known_name = launch::language_of_name(&script.path.to_string_lossy()).is_some();
    if script.language == Language::PowerShell || !(needs_first_line || has_known_name) {
        return;
    }
    let (fault, cannot_work) = match bytes {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => ("is saved as UTF-16", true),
        [0xef, 0xbb, 0xbf, ..] if needs_first_line => ("has a BOM before its `#!`", !is_shell),
        _ if (is_shell || needs_first_line)
            && text.split('\n').next().is_some_and(|it| it.ends_with('\r')) =>
        {
            ("has Windows line endings (CRLF)", !cfg!(windows))
        }
        _ if is_shell && text.contains("\r\n") => ("has some Windows line endings (CRLF)", false),
        _ => return,
    };
    let cause = format!(
        "`{}` {fault}, which keeps it from running as it should on macOS and Linux.",
        report.show(&script.path)
    );
    report
        .warn(SCRIPT_ENCODING, hook.location_of(&script.place), cause)
        .error_if(cannot_work)
        .remedy("Save it as UTF-8 with LF, and keep it so with `eol=lf` in .gitattributes.")
        .repair(Repair::SavePlainly(script.path.clone()));
}

#[cfg(unix)]
fn is_executable(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.metadata().ok().is_none_or(|file| file.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_executable(_: &Path) -> bool {
    true
}
