//! Whether a command is the one that a rule names, however it is spelt.

use super::spellings;
use crate::shell::{Command, Word, program_name};

/// These install when they are given no subcommand.
const INSTALL_BY_DEFAULT: &[&str] = &["yarn", "bundle"];
/// These take any number of tasks, in any order.
const TASK_RUNNERS: &[&str] = &["gradle", "mvn", "make", "ant", "sbt", "rake", "task", "just"];
/// Gradle's options whose value is a task that is not run.
const NAMES_A_TASK: &[&str] = &["-x", "--exclude-task", "--task"];
/// After an option, these are still no value of it.
const SUBCOMMANDS: &[&str] = &["run", "run-script", "exec", "help"];

/// `words` are a program, its subcommands in order, and options that may stand anywhere.
pub fn is_named(command: &Command, words: &[String]) -> bool {
    let Some((first, rest)) = words.split_first() else { return false };
    let named = program_name(first);
    let (program, mut wanted) = spellings::usual_program(&named);
    wanted.extend(rest.iter().map(String::as_str));
    let matches = |name: &str, subcommand: Option<&str>, args: &[Word]| {
        let (name, mut given) = spellings::usual_program(name);
        if name != program {
            return false;
        }
        let installs = INSTALL_BY_DEFAULT.contains(&program) && args.iter().all(is_install_option);
        given.extend(subcommand.or(installs.then_some("install")));
        given.extend(args.iter().map(text));
        let mut spellings = spellings::of_subcommand(program, &wanted).into_iter();
        spellings.any(|wanted| ProgramWords(program).takes(&given, &wanted))
    };
    if let Some(git) = (program == "git").then(|| command.git()).flatten() {
        // git's own options are not among its `args`, but a rule may spell one.
        let as_typed = command.args.iter().map(text).take(rest.len()).eq(rest);
        return as_typed || matches("git", Some(&git.subcommand), &git.args);
    }
    match command.args.split_first() {
        _ if matches(&command.program, None, &command.args) => true,
        // `sh gradlew publish`
        Some((script, args)) if command.is_posix_shell() => {
            matches(&program_name(&script.text), None, args)
        }
        // A PowerShell alias, as it was typed.
        _ => program_name(&command.name.text) == named && matches(&named, None, &command.args),
    }
}

/// A word whose value is unknown equals none.
fn text(word: &Word) -> &str {
    if word.known { &word.text } else { "" }
}

fn is_install_option(word: &Word) -> bool {
    word.text.starts_with('-') && !matches!(&*word.text, "-v" | "--version" | "-h" | "--help")
}

#[derive(Clone, Copy)]
struct ProgramWords<'a>(&'a str);

impl ProgramWords<'_> {
    fn takes(self, given: &[&str], wanted: &[&str]) -> bool {
        let (options, mut operands): (Vec<&str>, Vec<&str>) =
            wanted.iter().partition(|word| word.starts_with('-'));
        if let ["run", script, ..] = operands[..]
            && self.runs_by_name(script)
        {
            operands.remove(0);
        }
        let has_operands = match TASK_RUNNERS.contains(&self.0) {
            true => operands.iter().all(|task| self.runs_task(given, task)),
            false => self.leads_with(given, &operands),
        };
        has_operands && options.iter().all(|option| self.has_option(given, option))
    }

    /// Any option may have a value, so a word that follows one is passed over unless it is wanted.
    fn leads_with(self, given: &[&str], mut wanted: &[&str]) -> bool {
        let mut may_be_value = false;
        for &word in given {
            let [next, later @ ..] = wanted else { break };
            // `cargo +nightly`, and `yarn workspace NAME`, only say where or how.
            let is_option = word.starts_with(['-', '+']) || (self.0, word) == ("yarn", "workspace");
            let is_filler = self.usual(word) == "run" && self.runs_by_name(next);
            // kubectl takes `pod/web` for `pod web`.
            let kind = word.split('/').next().filter(|_| self.0 == "kubectl");
            if [word].into_iter().chain(kind).any(|it| self.usual(it) == self.usual(next)) {
                wanted = later;
            } else if !is_option && !is_filler && (!may_be_value || SUBCOMMANDS.contains(&word)) {
                return false;
            }
            may_be_value =
                is_option && !word.starts_with('+') && !word.contains('=') && word != "--";
        }
        wanted.is_empty()
    }

    /// Whether `run` may be left out before this script.
    fn runs_by_name(self, script: &str) -> bool {
        matches!(self.0, "yarn" | "pnpm" | "bun")
            || (self.0 == "npm"
                && matches!(self.usual(script), "test" | "start" | "stop" | "restart"))
    }

    fn runs_task(self, given: &[&str], task: &str) -> bool {
        let is_gradle = self.0 == "gradle";
        let before = [""].iter().chain(given);
        given.iter().zip(before).any(|(word, before)| {
            // `:app:publish` is `publish` in one project.
            let is_it = *word == task || (is_gradle && word.rsplit(':').next() == Some(task));
            is_it && !(is_gradle && NAMES_A_TASK.contains(before))
        })
    }

    fn has_option(self, given: &[&str], option: &str) -> bool {
        let options = || given.iter().take_while(|word| **word != "--");
        let is_it = |word: &&str| {
            self.usual(word) == self.usual(option) || word.split('=').next() == Some(option)
        };
        let has_letter =
            |letter| options().any(|word| letters(word).is_some_and(|it| it.contains(letter)));
        options().any(is_it) || letters(option).is_some_and(|all| all.chars().all(has_letter))
    }

    fn usual(self, word: &str) -> &str {
        spellings::usual_word(self.0, word)
    }
}

/// `rf` for `-rf`. A longer word after one dash is more likely one option, such as `-force`.
fn letters(word: &str) -> Option<&str> {
    let is_cluster = |it: &&str| (1..=3).contains(&it.len()) && it.chars().all(char::is_alphabetic);
    word.strip_prefix('-').filter(is_cluster)
}
