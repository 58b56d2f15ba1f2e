//! Whether a handler's command and scripts can start, here and on a teammate's machine.

use std::path::Path;

use super::checks::*;
use super::finding::{Case, Repair, Report, Severity};
use crate::config::Layer;
use crate::files;
use crate::project::paths;
use crate::script::facts::ScriptUse;
use crate::script::launch::Language;
use crate::shell::among;
use crate::text::excerpt;

pub fn check(report: &mut Report, case: &Case) {
    let facts = &case.facts;
    facts.scripts.iter().for_each(|script| self::script(report, case, script));
    facts.runs.iter().for_each(|run| super::programs::check(report, case, run));
    personal_path(report, case);
    if let Some((cause, place)) = &facts.syntax_error {
        // Windows without Git Bash gives the command to PowerShell, and a script may be for zsh.
        let is_certain = place.file.is_none() && !looks_like_windows(case);
        report
            .add(Severity::error_if(is_certain), SHELL_SYNTAX, case.spot_of(place), format!("A POSIX shell cannot parse this: {}.", excerpt(cause, 100)))
            .remedy("Mend the quoting. A shell that fails to parse exits with 2, which blocks the call.");
    }
    if let Some(variable) = facts.variables.iter().find(|it| {
        it.name == "env" && case.handler.command().is_some_and(|command| command.contains("$env:"))
    }) {
        report.warn(NOT_PORTABLE, case.spot_of(&variable.place), "`$env:` is PowerShell's, but the command goes to sh, on Windows too where Git Bash is installed.")
   .remedy(r#"Add "shell": "powershell" to the handler."#);
    }
    if let Some(place) = &facts.lost_quotes {
        report.warn(SHELL_SYNTAX, case.spot_of(place), "The double quotes inside this code end the shell's own, so the interpreter gets other code than is written.")
      .remedy("Move the code into a script, or escape the inner quotes.");
    }
    if let Some((what, place)) = &facts.bash_only {
        report
            .warn(NOT_PORTABLE, case.spot_of(place), format!("This uses Bash's syntax ({what}) but is run by `sh`, which lacks it on Debian and Ubuntu."))
            .remedy("Write it for plain sh, or run it with bash.");
    }
    if let Some(place) = &facts.opens_dev_stdin {
        report
            .warn(NOT_PORTABLE, case.spot_of(place), "On Linux a hook's input is a socket, so opening /dev/stdin fails and the hook sees no event.")
            .remedy("Read standard input itself, as plain `cat` does.");
    }
}

pub fn looks_like_windows(case: &Case) -> bool {
    let command = case.handler.command().unwrap_or_default();
    cfg!(windows)
        || ["$env:", ".ps1", ".exe", "%CLAUDE", "-Path", "Write-", "Get-"]
            .iter()
            .any(|it| command.contains(it))
}

fn script(report: &mut Report, case: &Case, script: &ScriptUse) {
    let at = case.spot_of(&script.place);
    let name = report.show(&script.path);
    let is_in_handler = script.place.file.is_none();
    if script.is_unquoted && is_in_handler {
        let has_space = report.survey.project.start.to_string_lossy().contains(' ');
        let quoted = ["${CLAUDE_PROJECT_DIR}", "$CLAUDE_PROJECT_DIR"].iter().find_map(|variable| {
            Some(format!("\"{variable}\"{}", script.spelling.strip_prefix(variable)?))
        });
        let cause = if has_space {
            "this project's path has a space, so the script is not found"
        } else {
            "the hook breaks in a folder whose path has a space"
        };
        report
            .add(
                Severity::error_if(has_space),
                UNQUOTED_PROJECT_DIR,
                at.clone(),
                format!("$CLAUDE_PROJECT_DIR is not in quotes: {cause}."),
            )
            .remedy("Write \"$CLAUDE_PROJECT_DIR\".")
            .repair(quoted.and_then(|quoted| respell(case, script, quoted)));
    }
    match &script.content {
        None => return missing(report, case, script),
        Some(Err(cause)) => {
            report
                .error(SCRIPT_MISSING, at, format!("{name} cannot be read: {cause}."))
                .remedy("Make it an ordinary file.");
            return;
        }
        Some(Ok(bytes)) => encoding(report, case, script, bytes),
    }
    if script.is_relative && is_in_handler {
        let is_plain = script.spelling.chars().all(|c| c.is_alphanumeric() || "./_-".contains(c));
        let rest = script.spelling.trim_start_matches("./");
        let is_exec = case.handler.exec_words().is_some();
        let anchored = if is_exec {
            format!("${{CLAUDE_PROJECT_DIR}}/{rest}")
        } else {
            format!("\"$CLAUDE_PROJECT_DIR\"/{rest}")
        };
        // PowerShell, which may be given the command on Windows, spells the variable otherwise.
        let is_certain = is_plain
            && !is_exec
            && !looks_like_windows(case)
            && report.survey.project.start.join(rest) == script.path;
        report
            .warn(RELATIVE_PATH, at.clone(), format!("`{}` is looked for in the working folder, so the hook fails once Claude runs `cd`.", excerpt(&script.spelling, 80)))
            .remedy(if is_plain { format!("Write {anchored}.") } else { "Start the path with \"$CLAUDE_PROJECT_DIR\".".to_owned() })
            .repair(respell(case, script, anchored).filter(|_| is_certain));
    }
    if script.is_direct && !is_executable(&script.path) {
        let has_shebang = script.content.iter().flatten().any(|bytes| bytes.starts_with(b"#!"));
        report
            .error(
                SCRIPT_NOT_EXECUTABLE,
                at,
                format!("{name} is not executable, so it never runs."),
            )
            .remedy("Run `chmod +x` on it, and commit the change.")
            .repair(has_shebang.then(|| Repair::MakeExecutable(script.path.clone())));
    }
}

/// A repair of the word that names `script`, if it stands exactly once in a command with no nested code.
fn respell(case: &Case, script: &ScriptUse, new: String) -> Option<Repair> {
    let command = case.handler.command()?;
    let [(before, _)] = command.match_indices(&script.spelling).collect::<Vec<_>>()[..] else {
        return None;
    };
    let string = case.handler.document.span(&case.handler.pointer("command"))?.value.clone();
    let is_outside_quotes = !command[..before].contains(['"', '\'', '`']);
    is_outside_quotes.then(|| Repair::Word { string, old: script.spelling.clone(), new })
}

fn missing(report: &mut Report, case: &Case, script: &ScriptUse) {
    let is_nested = script.place.file.is_some();
    if script.is_optional || (is_nested && script.is_relative) {
        return;
    }
    let project = &report.survey.project;
    let is_built = script
        .path
        .iter()
        .any(|it| among("node_modules .venv venv dist build target vendor", &it.to_string_lossy()));
    let is_in_project = paths::within(&script.path, &project.root).is_some();
    let is_for_any_project = case.handler.document.layer == Layer::User
        && is_in_project
        && Some(&project.root) != project.home.as_ref();
    let is_elsewhere = report.survey.is_named && !is_in_project && !is_personal(&script.spelling);
    let (cause, remedy) = if script.spelling.contains("CLAUDE_PROJECT_DIR")
        && script.path.to_string_lossy().contains("CLAUDE_PROJECT_DIR")
    {
        let remedy =
            "Use \"$CLAUDE_PROJECT_DIR\" in double quotes, or with `args`, ${CLAUDE_PROJECT_DIR}.";
        ("The project folder is not filled in here, so the script is not found.".to_owned(), remedy)
    } else {
        (
            format!("There is no {}, so this hook fails.", report.show(&script.path)),
            "Mend the path, add the file, or take the hook out.",
        )
    };
    let is_certain = !(is_built || is_for_any_project || is_elsewhere || is_nested);
    report
        .add(Severity::error_if(is_certain), SCRIPT_MISSING, case.spot_of(&script.place), cause)
        .remedy(remedy);
}

fn encoding(report: &mut Report, case: &Case, script: &ScriptUse, bytes: &[u8]) {
    let Ok(text) = files::decode(bytes, &script.path) else { return };
    let is_shell = script.language == Language::Shell;
    let needs_first_line = script.is_direct && text.starts_with("#!");
    let (fault, cannot_work) = match bytes {
        _ if matches!(script.language, Language::PowerShell)
            || !(needs_first_line
                || Language::of_name(&script.path.to_string_lossy()).is_some()) =>
        {
            return;
        }
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => ("is saved as UTF-16", true),
        [0xef, 0xbb, 0xbf, ..] if needs_first_line => ("has a BOM before its `#!`", !is_shell),
        _ if (is_shell || needs_first_line)
            && text.split('\n').next().is_some_and(|it| it.ends_with('\r')) =>
        {
            ("has Windows line endings (CRLF)", !cfg!(windows))
        }
        _ => return,
    };
    let cause = format!(
        "{} {fault}, which keeps it from running as it should on macOS and Linux.",
        report.show(&script.path)
    );
    report
        .add(Severity::error_if(cannot_work), SCRIPT_ENCODING, case.spot_of(&script.place), cause)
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

fn is_personal(text: &str) -> bool {
    personal_folder(text).is_some()
}

/// The first home folder that `text` spells out, as in `/Users/kim` or `C:/Users/kim`.
fn personal_folder(text: &str) -> Option<String> {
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

fn personal_path(report: &mut Report, case: &Case) {
    let handler = &case.handler;
    let command = handler
        .exec_words()
        .map_or_else(|| handler.command().unwrap_or_default().to_owned(), |it| it.join(" "));
    let root = report.survey.project.root.to_string_lossy();
    let in_project =
        (root.len() > 4 && command.contains(&format!("{root}/"))).then(|| root.to_string());
    if let Some(folder) = personal_folder(&command)
        .or(in_project)
        .filter(|_| handler.document.layer == Layer::Project)
    {
        report
            .warn(PERSONAL_PATH, case.spot(), format!("`{}` is one person's folder, so this hook fails for everyone else.", excerpt(&folder, 80)))
            .remedy("Start from \"$CLAUDE_PROJECT_DIR\" or \"$HOME\", or move the hook to settings.local.json.");
    }
}
