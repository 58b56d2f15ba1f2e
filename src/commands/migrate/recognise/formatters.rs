//! A formatter becomes `format`.

use super::found::Recognised;
use crate::client::schema::EDIT_TOOLS;
use crate::commands::migrate::builtin::{Builtin, command_line};
use crate::config::{Kind, Layer};
use crate::hooks::format;
use crate::script::tools::{self, Job, Tool};
use crate::shell::among;
use crate::toolchain::Folder;

/// Arguments that change nothing about how a formatter lays a file out.
const USUAL_ARGUMENTS: &str = "format fmt --write -w -i -q --quiet -u --ignore-unknown --log-level \
    --loglevel silent warn error --log-level=silent --log-level=warn --log-level=error --all --cache \
    --no-error-on-unmatched-pattern --no-errors-on-unmatched -- . {files}";

pub fn add(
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
            Builtin::new("format").with("run", command_line(command)?)
        }
        // It formats the whole project in a way of its own, so it keeps doing just that.
        None if when == "edit" => {
            let rule = Builtin::rule(&tool.name).with("on", "after-tool");
            found.add(
                rule.with("tool", EDIT_TOOLS.replace(' ', "|"))
                    .with_list("path", &files)
                    .with("run", command_line(command)?),
            );
            found.change("If it fails, Claude is now shown its output.");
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
    let tool = tools::recognise(command).filter(|tool| !tool.is_task && tool.job == Job::Format)?;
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
