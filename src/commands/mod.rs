//! The command line: hook calls take the short way, and commands for people go through clap.

mod allow;
mod check;
mod completions;
mod doctor;
mod git_hooks;
mod history;
mod init;
mod list;
mod mask_output;
mod migrate;
mod other_agents;
mod plugin;
pub mod recipes;
mod schema;
mod serve;
mod try_hooks;
mod undo;
mod update;

use std::io::Read;
use std::path::Path;
use std::process::ExitCode;

use crate::setup::{self, hook_flags, registered, starter, subfolders};
use crate::terminal::{self, BAD, BOLD, complain, paint};
use anyhow::Result;
use clap::ArgMatches;

use crate::engine::Caller;
use crate::hooks::{self, HOOKS};
use crate::process::BACKGROUND_FLAG;

/// A command for people.
struct Subcommand {
    define: fn() -> clap::Command,
    run: fn(&ArgMatches) -> Result<ExitCode>,
}

const COMMANDS: &[Subcommand] = &[
    init::COMMAND,
    recipes::add::COMMAND,
    recipes::remove::COMMAND,
    list::COMMAND,
    update::COMMAND,
    try_hooks::COMMAND,
    history::COMMAND,
    undo::COMMAND,
    allow::COMMAND,
    doctor::COMMAND,
    migrate::COMMAND,
    check::COMMAND,
    schema::COMMAND,
    completions::COMMAND,
];

pub fn main() -> ExitCode {
    let mut words = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
    let linked = words.next().and_then(|program| linked_hook(&program));
    let mut words: Vec<_> = words.collect();
    if let [flag, hook] = &words[..]
        && flag == BACKGROUND_FLAG
    {
        return finish(work_in_background(hook));
    }
    if let [flag, rest @ ..] = &words[..]
        && flag == hooks::mask::FILTER_FLAG
    {
        return finish(mask_output::run(rest));
    }
    if let [flag, hook, agent, event_name] = &words[..]
        && flag == serve::CRASHED_FLAG
    {
        serve::answer_for_crash(hook, agent, event_name);
        return ExitCode::SUCCESS;
    }
    words.splice(..0, linked);
    let caller = match words.first().map(String::as_str) {
        Some("run") => Some(Caller::Run),
        Some(plugin::EVENT_FLAG) => Some(Caller::Plugin { without: Default::default() }),
        Some(plugin::ROW_FLAG) => return finish(plugin::mask_row()),
        name => name.and_then(hooks::find).map(Caller::Pasted),
    };
    finish(match caller {
        Some(caller) => serve::serve(caller, &words),
        None => run_command(&words),
    })
}

/// `protect` for a program called `hookbelt-protect`.
fn linked_hook(program: &str) -> Option<String> {
    let name = Path::new(program).file_stem()?.to_str()?.to_lowercase();
    let hook = name.strip_prefix("hookbelt-")?;
    (hook == "run" || hooks::find(hook).is_some()).then(|| hook.to_owned())
}

fn run_command(words: &[String]) -> Result<ExitCode> {
    let command_line = ["hookbelt"].into_iter().chain(words.iter().map(String::as_str));
    let first = words.first().map(String::as_str);
    let command = COMMANDS.iter().find(|command| Some((command.define)().get_name()) == first);
    match (command, program().try_get_matches_from(command_line)) {
        (Some(command), Ok(matches)) => {
            (command.run)(matches.subcommand().map_or(&matches, |(_, own)| own))
        }
        (None, Err(error)) if error.use_stderr() && serve::answer_for_unknown_hook(words) => {
            Ok(ExitCode::SUCCESS)
        }
        (_, Err(error)) => Ok(show_usage(&error)),
        (None, Ok(_)) => anyhow::bail!("name the command first, as in `hookbelt list`"),
    }
}

/// clap would exit with 2, which tells the client to block the call.
fn show_usage(error: &clap::Error) -> ExitCode {
    let _ = error.print();
    ExitCode::from(u8::from(error.use_stderr()))
}

fn finish(outcome: Result<ExitCode>) -> ExitCode {
    outcome.unwrap_or_else(|error| {
        complain(format_args!(
            "{} {}",
            paint(BAD, "error:"),
            crate::text::printable(&format!("{error:#}"))
        ));
        ExitCode::FAILURE
    })
}

fn work_in_background(hook: &str) -> Result<ExitCode> {
    let work = hooks::find(hook).and_then(|hook| hook.background);
    let work = work.ok_or_else(|| anyhow::anyhow!("`{hook}` has no background work"))?;
    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input)?;
    work(&input).map(|()| ExitCode::SUCCESS)
}

/// The whole command line, for help and completions. Hook calls never build it.
fn program() -> clap::Command {
    let commands: Vec<_> = COMMANDS.iter().map(|command| (command.define)()).collect();
    let callers = [Caller::Run].into_iter().chain(HOOKS.iter().copied().map(Caller::Pasted));
    let hooks: Vec<_> = callers.map(hook_flags::define).collect();
    let list = |title: &str, entries: &[clap::Command]| {
        let rows = entries.iter().map(|entry| {
            let name = paint(BOLD, format_args!("{:<18}", entry.get_name()));
            format!("  {name} {}\n", entry.get_about().unwrap_or_default())
        });
        format!("{}\n{}", paint(BOLD.underline(), title), rows.collect::<String>())
    };
    let overview = [list("Commands:", &commands), list("Hooks, for settings.json:", &hooks)];
    clap::Command::new("hookbelt")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .help_template(format!(
            "{{about}}\n\n{}\nStart with `hookbelt try`. Each of these takes --help.",
            overview.join("\n")
        ))
        .arg_required_else_help(true)
        .subcommands(commands)
        .subcommands(hooks)
}
