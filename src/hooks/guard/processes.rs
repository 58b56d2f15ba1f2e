//! Ending processes by a name that the person's other programs have too.

use super::{Guard, rules};
use crate::shell::{Command, ParsedOptions, Word, program_name};

/// Runtimes, shells, editors, browsers and the agents themselves.
const SHARED_NAMES: &[&str] = &[
    "node", "nodejs", "npm", "bun", "deno", "electron", "python", "pythonw", "java", "javaw",
    "ruby", "php", "perl", "dotnet", "sh", "bash", "zsh", "fish", "pwsh", "powershell", "cmd",
    "tmux", "ssh", "sshd", "code", "cursor", "chrome", "google chrome", "msedge", "firefox",
    "safari", "claude", "codex", "gemini", "copilot", "opencode", "qwen",
];
/// `ps | grep | grep -v | awk | xargs kill` is about the longest way to feed `kill`.
const PIPELINE_LENGTH: usize = 6;

impl Guard<'_> {
    pub(super) fn check_kill(&mut self, command: &Command, earlier: &[Command]) {
        let is_fed = || command.stdin.is_some() || command.args.iter().any(|arg| !arg.known);
        let victims = match command.program.as_str() {
            _ if command.remote => None,
            "pkill" | "killall" | "taskkill" => selection(command),
            "kill" | "stop-process" if is_fed() => selection_in_pipeline(earlier),
            "stop-process" => selection(command),
            _ => None,
        };
        let only_probes = || command.has_any_arg(&["-0"]) || command.is_what_if();
        if let Some(victims) = victims.filter(|_| !only_probes()) {
            let harm =
                format!("end {victims}: the user's other programs, and perhaps this session");
            self.report(&rules::KILL_BY_NAME, command, harm);
        }
    }
}

/// The processes that `command` picks, if they are more than one program's.
fn selection(command: &Command) -> Option<String> {
    match command.program.as_str() {
        "pkill" | "pgrep" | "killall" | "pidof" => {
            // A signal's name is no bundle of options.
            let is_signal = |arg: &&Word| {
                arg.text.len() > 2
                    && arg.text == arg.text.to_uppercase()
                    && arg.text.starts_with('-')
            };
            let args: Vec<_> = command.args.iter().filter(|arg| !is_signal(arg)).cloned().collect();
            let options =
                ParsedOptions::read(&args, "u|U|euid|uid|user= signal= P|g|t|F|parent= n|newest");
            match options.operands[..] {
                _ if options.has("parent") || options.has("newest") => None,
                [] => options.has("user").then(|| "every process of that user".to_owned()),
                _ => shared(options.operands),
            }
        }
        "taskkill" => {
            let is_image =
                |word: &Word| word.text.trim_start_matches(['/', '-']).eq_ignore_ascii_case("im");
            shared(command.args.windows(2).filter(|pair| is_image(&pair[0])).map(|pair| &pair[1]))
        }
        _ => {
            let options =
                ParsedOptions::cmdlet(&command.args, "processname|name= id= erroraction=");
            shared(options.values("name").chain(options.operands.iter().copied()))
        }
    }
}

/// The same for the listing that feeds a `kill`. Any further filter may narrow it enough.
fn selection_in_pipeline(earlier: &[Command]) -> Option<String> {
    let mut by_grep = None;
    for command in earlier.iter().rev().take(PIPELINE_LENGTH) {
        match command.program.as_str() {
            "pgrep" | "pidof" | "get-process" | "gps" => return selection(command),
            "ps" => return by_grep,
            "grep" => {
                let options = ParsedOptions::read(&command.args, "");
                if !options.has("v") {
                    by_grep = Some(shared(options.operands)?);
                }
            }
            "awk" | "cut" | "tr" | "xargs" => {}
            _ => return None,
        }
    }
    None
}

/// Describes the processes, if a pattern is a name that many programs share.
fn shared<'a>(patterns: impl IntoIterator<Item = &'a Word>) -> Option<String> {
    let mut names = patterns.into_iter().flat_map(|pattern| pattern.text.split(['|', ',']));
    names.find_map(|pattern| {
        let name = program_name(&pattern.replace(['^', '$', '*', '[', ']', '(', ')'], ""));
        let unversioned = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
        SHARED_NAMES.contains(&unversioned).then(|| format!("every {name} process"))
    })
}
