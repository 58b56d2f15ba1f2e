//! A formatter becomes `format`.

use super::translation::Translation;
use crate::adopt::migrate::builtin::{Builtin, command_line};
use crate::adopt::script::tools::{self, Purpose, ToolUse};
use crate::agents::claude::schema::EDIT_TOOLS;
use crate::hooks::format;
use crate::policy::{Kind, Scope};
use crate::tools::Folder;

/// Arguments that change nothing about how a formatter lays a file out.
const USUAL_ARGUMENTS: &[&str] = &[
    "format",
    "fmt",
    "--write",
    "-w",
    "-i",
    "-q",
    "--quiet",
    "-u",
    "--ignore-unknown",
    "--log-level",
    "--loglevel",
    "silent",
    "warn",
    "error",
    "--log-level=silent",
    "--log-level=warn",
    "--log-level=error",
    "--all",
    "--cache",
    "--no-error-on-unmatched-pattern",
    "--no-errors-on-unmatched",
    "--",
    ".",
    "./...",
    "{files}",
];

pub fn add(
    translation: &mut Translation,
    command: &[String],
    tool: &ToolUse,
    mut files: Vec<String>,
    when: &str,
) -> Result<(), String> {
    let at_stop = (when == "stop").then_some(when);
    let takes_files = command.iter().any(|word| word == "{files}");
    // The user's own hook meets another script in each project.
    let is_known_task =
        tool.is_task && tool.is_plain && translation.handler.document.scope != Scope::User;
    let script = is_known_task.then(|| package_script(translation, tool)).flatten();
    let named = script
        .as_deref()
        .and_then(|it| crate::text::split_words(it).ok())
        .and_then(|it| built_in_formatter(&it));
    let builtin = match named.or_else(|| built_in_formatter(command)) {
        Some(name) => Builtin::new("format").with_list("with", &[name]),
        None if is_known_task
            && script.is_none()
            && matches!(&*command[0], "npm" | "pnpm" | "yarn" | "bun") =>
        {
            let outcome = "so each file gets the formatter that its project uses";
            translation.change(format!("There is no script for `{}` here, {outcome}.", tool.name));
            Builtin::new("format")
        }
        None if takes_files => {
            if files.is_empty() {
                files = usual_files(tool);
            }
            Builtin::new("format").with("run", command_line(command)?)
        }
        // It formats the whole project in a way of its own, so it keeps doing just that.
        None if when == "edit" => {
            let rule = Builtin::rule(&tool.name).with("on", "after-tool");
            translation.add(
                rule.with("tool", EDIT_TOOLS.join("|"))
                    .with_list("path", &files)
                    .with("run", command_line(command)?),
            );
            translation.change("If it fails, Claude is now shown its output.");
            return Ok(());
        }
        None => {
            return Err(format!("`{}` formats in a way that hookbelt does not know", tool.name));
        }
    };
    translation.add(builtin.with_list("files", &files).with_some("when", at_stop));
    if !takes_files {
        translation
            .change("Only the files that Claude edited are formatted, not the whole project.");
    }
    translation.change("The project's own formatter runs, and none is downloaded. Ignored and protected files are left alone.");
    Ok(())
}

fn usual_files(tool: &ToolUse) -> Vec<String> {
    if tool.extensions.is_empty() || matches!(program(tool), "prettier" | "biome") {
        return vec!["*".to_owned()];
    }
    tool.extensions.iter().map(|it| format!("*.{it}")).collect()
}

fn program(tool: &ToolUse) -> &str {
    tool.name.split(' ').next().unwrap_or_default()
}

fn package_script(translation: &Translation, tool: &ToolUse) -> Option<String> {
    let name = tool.name.rsplit(' ').next()?;
    Folder::new(&translation.project.start).setting("package.json", &format!("/scripts/{name}"))
}

/// The name for `with`, if the command does what `format` itself would.
fn built_in_formatter(command: &[String]) -> Option<String> {
    let tool = tools::recognise(command)
        .filter(|tool| !tool.is_task && tool.purpose == Purpose::Format)?;
    let name = match program(&tool) {
        "cargo" => "rustfmt",
        "go" => "gofmt",
        name => name,
    };
    let mut options = format::HOOK.options.iter();
    let is_listed =
        options.any(|it| matches!(it.kind, Kind::ListOf(names) if names.contains(&name)));
    let is_usual =
        command[tool.start + 1..].iter().all(|word| USUAL_ARGUMENTS.contains(&word.as_str()));
    (is_listed && is_usual && tool.is_plain).then(|| name.to_owned())
}
