//! Backticks and `$(…)` that were meant as the text of a message, but that the shell would run.

use super::{Guard, rules};
use crate::shell::{Access, Command, ParsedOptions, Script, Substitution, Word};
use crate::text;

/// How many of the substitutions before a command are looked for in its message.
const MAX_SUBSTITUTIONS: usize = 16;

/// People do put these in backticks, to get their output.
const RUN_FOR_OUTPUT: &[&str] = &["date", "hostname", "whoami", "uname"];
/// Subcommands that are run for what they do, not for what they print.
const ACTIONS: &[&str] = &[
    "install", "i", "ci", "add", "remove", "build", "test", "clean", "publish", "push", "deploy",
    "release", "reset", "checkout",
];

impl Guard<'_> {
    pub(super) fn check_messages(&mut self, script: &Script) {
        if script.substitutions.is_empty() {
            return;
        }
        for (index, command) in
            script.commands.iter().enumerate().filter(|(_, it)| takes_message(it))
        {
            let options = ParsedOptions::read(&command.args, "F|body-file|notes-file|file=");
            let file = options.value("file").and_then(|file| command.path(file));
            let written = file.and_then(|file| script.written_to(&file, index)?.content.as_ref());
            let texts: Vec<_> = command
                .args
                .iter()
                .chain(&command.stdin)
                .chain(written)
                .filter(|it| !it.known)
                .collect();
            let earlier = script.substitutions.partition_point(|it| it.commands.end <= index);
            let mistake = script.substitutions[..earlier]
                .iter()
                .rev()
                .take(MAX_SUBSTITUTIONS)
                .find(|it| texts.iter().any(|text| is_meant_as_text(it, text, script)));
            if let Some(mistake) = mistake {
                let harm = format!(
                    "run {} as a command, in place of that text",
                    text::excerpt(&mistake.spelling, 80)
                );
                self.report(&rules::RUN_MESSAGE, command, harm);
            }
        }
    }
}

fn takes_message(command: &Command) -> bool {
    match command.git() {
        Some(git) => {
            matches!(git.subcommand.as_str(), "commit" | "tag" | "merge" | "notes" | "stash")
        }
        None => {
            matches!(command.program.as_str(), "gh" | "glab" | "tea" | "jj" | "hg" | "svn" | "gt")
        }
    }
}

/// Among other words, backticks are nearly always Markdown, and `$(…)` is nearly always meant.
fn is_meant_as_text(substitution: &Substitution, word: &Word, script: &Script) -> bool {
    let Some((before, after)) = word.text.trim().split_once(&substitution.spelling) else {
        return false;
    };
    let is_in_prose = [before, after].iter().any(|it| it.contains([' ', '\n', '(']));
    let commands = &script.commands[substitution.commands.clone()];
    let acts = || matches!(commands, [only] if is_action(only)) || deletes(substitution, script);
    match (substitution.spelling.starts_with('`'), is_in_prose) {
        (true, true) => !commands.first().is_some_and(is_run_for_output),
        (false, false) => false,
        _ => acts(),
    }
}

/// Whether it installs, builds or the like, or is really a variable of make's, as in `$(CC)`.
fn is_action(command: &Command) -> bool {
    let verb = command.args.iter().find(|arg| arg.text != "run");
    let is_bare =
        || command.program == "make" || command.name.text.bytes().all(|it| it.is_ascii_uppercase());
    verb.map_or_else(is_bare, |verb| ACTIONS.contains(&verb.text.as_str()))
}

fn deletes(Substitution { commands, .. }: &Substitution, script: &Script) -> bool {
    let start = script.effects.partition_point(|it| it.command < commands.start);
    let mut effects =
        script.effects[start..].iter().take_while(|it| commands.contains(&it.command));
    effects.any(|it| it.kind == Access::Delete)
}

fn is_run_for_output(command: &Command) -> bool {
    match command.git() {
        Some(git) => match git.subcommand.as_str() {
            "rev-parse" | "describe" => !git.args.is_empty(),
            _ => git.args.iter().any(|arg| arg.text == "--show-current"),
        },
        None if command.program == "cat" => !command.args.is_empty(),
        None => RUN_FOR_OUTPUT.contains(&command.program.as_str()),
    }
}
