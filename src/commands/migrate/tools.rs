//! Formatters, checks and `git add` become `format`, `lint`, `typecheck`, `run-tests` and `auto-stage`.

use super::acts::Act;
use super::builtin::{Builtin, command_line};
use super::conditions::{Rule, matches};
use super::guards::{for_rule, rule_name};
use super::patterns::Fit;
use super::recognise::{Recognised, Subject};
use crate::client::schema::EDIT_TOOLS;
use crate::config::{Kind, Layer};
use crate::hooks::format;
use crate::script::meaning::{Test, hole};
use crate::script::tools::{self, Job, Tool};
use crate::shell::among;
use crate::toolchain::Folder;

/// Arguments that change nothing about how a formatter lays a file out.
const USUAL_ARGUMENTS: &str = "format fmt --write -w -i -q --quiet -u --ignore-unknown --log-level \
    --loglevel silent warn error --log-level=silent --log-level=warn --log-level=error --all --cache \
    --no-error-on-unmatched-pattern --no-errors-on-unmatched -- . {files}";
/// Starters that may download, and that finding the project's own copy makes needless.
const FINDERS: &str = "npx bunx uvx pipx dlx timeout";

pub fn run(
    found: &mut Recognised,
    rule: &Rule,
    words: &[String],
    all: &[Rule],
) -> Result<(), String> {
    let words = words.iter().map(|word| hole::path(&word.replace(hole::PATH, "{files}")));
    let words: Vec<_> =
        words.collect::<Option<_>>().ok_or("it gives its tool more than the edited file")?;
    let tool = recognise(&words).ok_or("its tool is not known")?;
    let is_usual = |other: &Rule| {
        !other.is_fallback()
            && !other.follows_failure()
            && !other.unless.iter().any(|it| matches!(it, Test::Exists(_)))
    };
    let is_twin = |other: &Rule| matches!(other.act, Act::Tool(words) if recognise(words).is_some_and(|it| it.name == tool.name));
    if !is_usual(rule) {
        // Another way to start the same tool, or a course in which an earlier one failed.
        let is_covered = all.iter().any(|other| is_usual(other) && is_twin(other));
        return if is_covered { Ok(()) } else { Err(format!("it falls back on `{}`", tool.name)) };
    }
    rule.only(|test, holds| match test {
        Test::Exists(path) => is_a_sign_of_tools(path),
        Test::IsRetry => !holds,
        Test::HasChanges => false,
        _ => true,
    })?;
    let blocks = |other: &Rule| {
        matches!(other.act, Act::Block(_) | Act::Complain(_))
            && other.unless.contains(&&Test::Passes(tool.name.clone()))
    };
    let blocks = all.iter().any(blocks);
    let command = own_command(&words, &tool);
    let when = match found.handler.event {
        "PreToolUse" => return gate(found, rule, &command, &tool, blocks),
        "PostToolUse" if among(EDIT_TOOLS, rule.tool) => "edit",
        "PostToolUse"
            if found.handler.covers("Edit Write")
                && matches(&rule.when).iter().all(|it| it.subject != hole::COMMAND) =>
        {
            found.change("It now runs only after edits.");
            return Ok(());
        }
        "Stop" => "stop",
        event => return Err(format!("no built-in runs `{}` at {event} for this", tool.name)),
    };
    let files = files(found, rule)?;
    match tool.job {
        Job::Stage => stage(found, &command, &files, when),
        Job::Format if tool.changes_files => format(found, &command, &tool, files, when),
        _ => check(found, &command, &tool, &files, when, blocks),
    }
}

fn recognise(words: &[String]) -> Option<Tool> {
    tools::recognise(&words.iter().map(String::as_str).collect::<Vec<_>>())
}

fn is_a_sign_of_tools(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    path.contains("node_modules")
        || path.contains("venv/bin")
        || among("package.json tsconfig.json Cargo.toml pyproject.toml go.mod", name)
}

fn own_command(words: &[String], tool: &Tool) -> Vec<String> {
    let mut command = words.to_vec();
    if words[..tool.start].iter().any(|word| among(FINDERS, word)) {
        command.drain(..tool.start);
        command[0] = command[0].split('@').next().unwrap_or_default().to_owned();
    }
    command
}

fn line(command: &[String]) -> Result<String, String> {
    command_line(command).ok_or_else(|| "its arguments hold both kinds of quote".to_owned())
}

/// The paths that it is for, with `!` before those that it skips. Empty for all of them.
fn files(found: &Recognised, rule: &Rule) -> Result<Vec<String>, String> {
    let paths = |test| match found.subject(test, rule.tool, Fit::Narrow)? {
        Subject::Path(paths) => Ok(paths),
        Subject::Command(_) => Err("it depends on the command that was run".to_owned()),
    };
    let (wanted, skipped) = (matches(&rule.when), matches(&rule.unless));
    let mut files = match &wanted[..] {
        [] => Vec::new(),
        [test] => paths(test)?,
        _ => return Err("it needs several tests on the file to hold at once".to_owned()),
    };
    // An earlier branch for other extensions takes nothing away.
    let extension = |pattern: &str| {
        pattern
            .strip_prefix("*.")
            .filter(|it| it.chars().all(char::is_alphanumeric))
            .map(str::to_owned)
    };
    let own: Option<Vec<_>> = files.iter().map(|it| extension(it)).collect();
    let is_apart = |pattern: &String| {
        own.as_ref()
            .zip(extension(pattern))
            .is_some_and(|(own, it)| !own.is_empty() && !own.contains(&it))
    };
    for test in &skipped {
        files.extend(paths(test)?.iter().filter(|it| !is_apart(it)).map(|it| format!("!{it}")));
    }
    if files.first().is_some_and(|first| first.starts_with('!')) {
        files.insert(0, "*".to_owned());
    }
    Ok(files)
}

fn stage(
    found: &mut Recognised,
    command: &[String],
    files: &[String],
    when: &str,
) -> Result<(), String> {
    let is_for_the_edit = command[2..].iter().filter(|word| *word != "--").eq(["{files}"]);
    if !is_for_the_edit || !files.is_empty() || when == "stop" {
        return Err("it stages something other than each edited file".to_owned());
    }
    found.add(Builtin::new("auto-stage"));
    found.change("A file that also holds your own unstaged work is no longer staged.");
    Ok(())
}

fn format(
    found: &mut Recognised,
    command: &[String],
    tool: &Tool,
    mut files: Vec<String>,
    when: &str,
) -> Result<(), String> {
    let at_stop = (when == "stop").then_some(when);
    let takes_files = command.iter().any(|word| word == "{files}");
    // The user's own hook meets another script in each project.
    let is_known_task = tool.is_task && found.handler.document.layer != Layer::User;
    let script = is_known_task.then(|| package_script(found, tool)).flatten();
    let named = script
        .as_deref()
        .and_then(|it| crate::text::split_words(it).ok())
        .and_then(|it| built_in_formatter(&it));
    let builtin = match named.or_else(|| built_in_formatter(command)) {
        Some(name) => Builtin::new("format").with_list("with", &[name]),
        None if is_known_task && script.is_none() && among("npm pnpm yarn bun", &command[0]) => {
            found.change(format!("There is no script for `{}` here, so each file gets the formatter that its project uses.", tool.name));
            Builtin::new("format")
        }
        None if takes_files => {
            if files.is_empty() {
                let extensions = tool.extensions.split(' ').filter(|_| {
                    !among("prettier biome", tool.name.split(' ').next().unwrap_or_default())
                });
                files =
                    extensions.filter(|it| !it.is_empty()).map(|it| format!("*.{it}")).collect();
                files.extend(files.is_empty().then(|| "*".to_owned()));
            }
            Builtin::new("format").with("run", line(command)?)
        }
        // It formats the whole project in a way of its own, so it keeps doing just that.
        None if when == "edit" => {
            let rule =
                Builtin::new("rules").with("name", rule_name(&tool.name)).with("on", "after-tool");
            found.add(
                rule.with("tool", EDIT_TOOLS.replace(' ', "|"))
                    .with_list("path", &files)
                    .with("run", line(command)?),
            );
            return Ok(());
        }
        None => {
            return Err(format!("`{}` formats in a way that hookbelt does not know", tool.name));
        }
    };
    found.add(builtin.with_list("files", &files).with_some("when", at_stop));
    if !takes_files {
        found.change("Only the files that Claude edited are formatted, not the whole project.");
    }
    found.change("The project's own formatter runs, and none is downloaded. Ignored and protected files are left alone.");
    Ok(())
}

fn package_script(found: &Recognised, tool: &Tool) -> Option<String> {
    let name = tool.name.rsplit(' ').next()?;
    Folder::new(&found.project.start).document("package.json")["scripts"][name]
        .as_str()
        .map(str::to_owned)
}

/// The name for `with`, if the command does what `format` itself would.
fn built_in_formatter(command: &[String]) -> Option<String> {
    let tool = recognise(command).filter(|tool| !tool.is_task && tool.job == Job::Format)?;
    let name = match tool.name.split(' ').next()? {
        "cargo" => "rustfmt",
        "go" => "gofmt",
        name => name,
    };
    let is_listed = |option: &&&crate::config::Opt| matches!(option.kind, Kind::ListOf(names) if names.contains(&name));
    let is_usual = command[tool.start + 1..]
        .iter()
        .all(|word| among(USUAL_ARGUMENTS, word) || word == "./...");
    format::HOOK.options.iter().find(is_listed).filter(|_| is_usual).map(|_| name.to_owned())
}

fn check(
    found: &mut Recognised,
    command: &[String],
    tool: &Tool,
    files: &[String],
    when: &str,
    blocks: bool,
) -> Result<(), String> {
    let (hook, usual) = match tool.job {
        Job::Typecheck => ("typecheck", "stop"),
        Job::Test => ("run-tests", "stop"),
        _ => ("lint", "edit"),
    };
    // Whoever wrote `|| true` or `; exit 0` did not want Claude sent back.
    let only_reports = when == "stop" && !blocks && found.always_succeeds;
    let builtin = Builtin::new(hook).with("run", line(command)?).with_list("files", files);
    let builtin = builtin
        .with_some("when", (when != usual).then_some(when))
        .with_some("block", only_reports.then_some(false));
    found.add(builtin.with_some("fix", (hook == "lint" && tool.changes_files).then_some(true)));
    found.change(match (when, blocks, only_reports) {
        ("edit", false, _) => "Claude is now shown what fails, which the old hook's output never did.",
        ("edit", ..) => "Claude is shown what fails, in hookbelt's words.",
        (_, _, true) => "It runs only if files changed during the turn, and you are told if it fails.",
        _ => "It runs only if files changed during the turn. A failure sends Claude back, at most twice for each prompt.",
    });
    if when == "edit" && usual == "stop" {
        found.change(
            "It still runs after edits. Without `when`, it would run once, when Claude stops.",
        );
    }
    Ok(())
}

/// A check that must pass before some command may run.
fn gate(
    found: &mut Recognised,
    rule: &Rule,
    command: &[String],
    tool: &Tool,
    blocks: bool,
) -> Result<(), String> {
    let expression = match (&matches(&rule.when)[..], matches(&rule.unless).is_empty() && blocks) {
        ([test], true) => found.subject(test, rule.tool, Fit::Wide).ok(),
        _ => None,
    };
    let Some(Subject::Command(expression)) = expression else {
        return Err(format!("no built-in runs `{}` before a tool in this way", tool.name));
    };
    let gate =
        Builtin::new("rules").with("name", rule_name(&tool.name)).with("tool", "Bash|PowerShell");
    found.add(
        gate.with("matches", for_rule(&expression))
            .with("run", line(command)?)
            .with("timeout", 500),
    );
    found.change("If the check fails, the command is refused and Claude sees the check's output.");
    Ok(())
}
