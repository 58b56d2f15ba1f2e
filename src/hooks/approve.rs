//! Skips the permission prompt for commands that are listed and wholly understood.

use anyhow::Result;

use super::{Context, Hook, dispatch, guard, protect};
use crate::client::{Decision, Tool, Trigger, Verdict};
use crate::config::{Kind, Opt};
use crate::project::paths;
use crate::shell::{Command, Dialect, Options, among};
use crate::text;

pub const HOOK: Hook = Hook {
    about: "Skip the permission prompt for listed commands",
    details: "\
A command is approved only if all of it is understood and every part starts with the words of an \
entry. `cd` within the project, `2>&1` and filters such as `| tail` may come along. A substitution, a \
variable, an assignment, a redirection to a file or any other part leaves the prompt in place. So \
does anything that protect or guard would stop, whether or not they are on, and a command that runs \
outside the project. Nothing is approved by default.

It answers PreToolUse only, where the client's sandbox and its deny and ask rules still apply.",
    options: &[&COMMANDS],
    ..Hook::new("approve", &[Trigger::Before(Tool::Shell)], run)
};

const COMMANDS: Opt = Opt::new(
    "commands",
    Kind::List,
    "The leading words of a command to approve, such as `cargo test`",
)
.adding_up();

/// A program that only filters or prints text: its names, the only flags that it may have, and how
/// many operands are not files.
type Companion = (&'static str, &'static str, usize);

const COMPANIONS: &[Companion] = &[
    ("head", "n|lines= c|bytes= 0 1 2 3 4 5 6 7 8 9", 0),
    ("tail", "n|lines= c|bytes= 0 1 2 3 4 5 6 7 8 9", 0),
    ("grep", "E F i v c o w n q a A= B= C= m= color? line-buffered 0 1 2 3 4 5 6 7 8 9", 1),
    ("wc", "l w c m", 0),
    ("sort", "n r u h f k= t=", 0),
    ("uniq", "c d u i", 0),
    ("cut", "c= d= f=", 0),
    ("cat", "n", 0),
    ("echo", "n e", usize::MAX),
    ("true", "", 0),
    ("pwd", "", 0),
];

/// The same for PowerShell, whose flags are written differently.
const CMDLET_COMPANIONS: &[Companion] = &[
    ("select-object select", "first= last= skip= unique", 0),
    ("select-string sls", "pattern= notmatch simplematch context=", 1),
    ("out-string", "stream width=", 0),
    ("out-null", "", 0),
];

fn run(cx: &Context) -> Result<Verdict> {
    let entries = cx.options.list(&COMMANDS).into_iter().map(|entry| {
        text::split_words(entry).map_err(|error| {
            cx.options
                .mistake(&COMMANDS, format!("has an entry that is not a plain command: {error}"))
        })
    });
    let entries = entries.collect::<Result<Vec<_>>>()?;
    // Another agent's `Bash` may be PowerShell, and its approval may skip its own rules.
    let leaves_sandbox = cx.tool().is_some_and(|call| call.leaves_sandbox);
    if entries.is_empty() || cx.event.is_foreign || leaves_sandbox {
        return Ok(Verdict::pass());
    }
    let Some(script) = cx.script() else { return Ok(Verdict::pass()) };
    let Some(commands) = script.only_literal_commands() else { return Ok(Verdict::pass()) };
    let entry_for = |command: &Command| entries.iter().find(|entry| command.starts_with(entry));
    let Some(entry) = commands.iter().find_map(|command| entry_for(command)) else {
        return Ok(Verdict::pass());
    };
    let is_fine = |command: &Command| {
        let runs_in_project =
            command.cwd.as_ref().is_some_and(|cwd| cx.project.checkout_of(cwd).is_some());
        runs_in_project && (entry_for(command).is_some() || is_companion(cx, command))
    };
    // Only a listed command may touch files, so `| tail < file` is no companion.
    let opens_file = |command: &Command| {
        let mut users = script.effects.iter().map(|effect| &script.commands[effect.command]);
        entry_for(command).is_none() && users.any(|user| user.name == command.name)
    };
    let is_stopped = |hook| dispatch::consult(hook, cx.call).decision > Decision::Approve;
    if !commands.iter().all(|command| is_fine(command) && !opens_file(command))
        || is_stopped(&protect::HOOK)
        || is_stopped(&guard::HOOK)
    {
        return Ok(Verdict::pass());
    }
    Ok(Verdict::decide(Decision::Approve, format!("`{}` is listed in `commands`", entry.join(" "))))
}

fn is_companion(cx: &Context, command: &Command) -> bool {
    let cmdlet = command.program.to_ascii_lowercase();
    if let ("cd" | "set-location", [folder]) = (cmdlet.as_str(), &command.args[..]) {
        let folder = command.path(folder).filter(|_| !folder.glob && !folder.text.starts_with('-'));
        return folder.is_some_and(|folder| {
            paths::is_folder(&folder) && cx.project.checkout_of(&folder).is_some()
        });
    }
    let find = |table: &'static [Companion], name| table.iter().find(|row| among(row.0, name));
    let as_cmdlet =
        find(CMDLET_COMPANIONS, &cmdlet).filter(|_| command.dialect == Dialect::PowerShell);
    let (options, flags, max_operands) = match (find(COMPANIONS, &command.program), as_cmdlet) {
        (Some(&(_, flags, max)), _) => (Options::read(&command.args, flags), flags, max),
        (_, Some(&(_, flags, max))) => (Options::cmdlet(&command.args, flags), flags, max),
        _ => return false,
    };
    // With `-Pattern`, the operand would be a path.
    let operands = options.operands.len() + usize::from(options.has("pattern"));
    options.are_all_in(flags)
        && operands <= max_operands
        && !command.args.iter().any(|word| word.glob)
}
