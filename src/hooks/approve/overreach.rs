//! Uses of a listed program that do more than its entry means, as `sed -n` does with `-i`.

use super::Listed;
use crate::shell::{Command, Dialect, ParsedOptions, Word, program_name};

/// Programs and git commands that people list in order to look, although some can do more.
const VIEWERS: &[&str] = &[
    "find", "fd", "sed", "awk", "sort", "uniq", "xxd", "base64", "grep", "rg", "jq", "yq", "tree",
    "ls", "file", "diff", "du", "cut", "echo",
];
const GIT_VIEWERS: &[&str] = &[
    "status", "diff", "log", "show", "grep", "blame", "stash", "reflog", "shortlog", "rev-list",
    "ls-files", "whatchanged", "range-diff", "diff-tree", "diff-index", "diff-files",
];
/// An entry with one of these words is meant for more than looking.
const ACTING_FLAGS: &[&str] =
    &["-i", "--in-place", "--inplace", "-delete", "-exec", "-x", "--exec", "-o", "--output"];

/// With options that start so, a test, linter or build rewrites files or runs another program.
const CHANGING_OPTIONS: &[&str] = &[
    "--fix", "--write", "--apply", "--unsafe", "--add-noqa", "--update", "--snapshot-update",
    "--bless", "--init", "--install", "--out", "--basetemp", "--junit", "--config=", "--eval",
    "--script-shell", "--node-options", "-update", "-exec", "-toolexec", "-vettool", "-fix",
    "-Dexec", "-Z",
];
const CHANGING_FLAGS: &[&str] = &["-u", "-o", "--config"];
/// With options that start so, a viewer takes its files or its code from where we cannot see.
const UNSEEN_INPUT: &[&str] = &["--files0", "-files0", "--files-from", "--ext-diff", "--compile"];

/// The options with which a git command that can also change things only lists them.
const GIT_LISTINGS: &[(&str, &str)] = &[
    (
        "branch",
        "l|list a|all r|remotes v|verbose show-current contains|no-contains|merged|no-merged|points-at|filter sort= format= color? no-color",
    ),
    ("tag", "l|list n? contains|no-contains|merged|no-merged|points-at|filter sort= format="),
    ("remote", "v|verbose"),
    ("config", "l|get|get-all|get-regexp|list local show-origin"),
];
/// To these, each further operand is another task.
const TASK_RUNNERS: &[&str] = &["make", "just", "task", "mvn", "mvnw", "gradle", "gradlew", "rake"];
const TASK_OPTIONS: &str =
    "j? k s q|quiet B D= P= pl= am tests= info stacktrace offline console= no-daemon";
/// On Windows these are batch files, so cmd reads their arguments a second time.
const BATCH_FILES: &[&str] = &[
    "npm", "npx", "pnpm", "yarn", "mvn", "mvnw", "gradle", "gradlew", "composer", "flutter", "az",
    "gcloud",
];

pub fn is_for_looking(entry: &[String]) -> bool {
    is_viewer(entry) && !entry.iter().any(|word| ACTING_FLAGS.contains(&word.as_str()))
}

pub fn is_viewer(entry: &[String]) -> bool {
    match entry {
        [git, subcommand, ..] if git == "git" => GIT_VIEWERS.contains(&subcommand.as_str()),
        _ => entry.first().is_some_and(|program| VIEWERS.contains(&program_name(program).as_str())),
    }
}

/// For what the shell model does not record as an effect or a started command.
pub fn goes_beyond(listed: &Listed) -> bool {
    let Listed { command, entry, rest } = *listed;
    let starts_with =
        |starts: &[&str]| rest.iter().any(|arg| starts.iter().any(|it| arg.text.starts_with(it)));
    let does_more = if is_viewer(entry) {
        is_for_looking(entry)
            && (starts_with(UNSEEN_INPUT) || viewer_does_more(&command.program, rest))
    } else if let [git, subcommand, words @ ..] = entry
        && git == "git"
    {
        let words: Vec<_> = words.iter().map(Word::literal).collect();
        only_lists(subcommand, &words) && !only_lists(subcommand, &[&words, rest].concat())
    } else {
        let has_flag = command.program != "git"
            && rest.iter().any(|arg| CHANGING_FLAGS.contains(&arg.text.as_str()));
        starts_with(CHANGING_OPTIONS) || has_flag || starts_with(UNSEEN_INPUT) || adds_tasks(listed)
    };
    does_more || is_read_again(command)
}

fn viewer_does_more(program: &str, args: &[Word]) -> bool {
    let mentions =
        |names: &[&str]| args.iter().any(|arg| names.iter().any(|it| arg.text.contains(it)));
    let has = |spec, flag| ParsedOptions::read(args, spec).has(flag);
    match program {
        "sed" => has("f|file= e=", "file"),
        "awk" => has("f|file= e= v= F=", "file") || mentions(&["system(", "getline", "ARGV"]),
        "jq" => has("f|from-file", "from-file") || mentions(&["import ", "include "]),
        "file" => has("C|f|other", "other"),
        "tree" => has("R|l|other L= P= I=", "other"),
        // These follow links, wherever they lead.
        "grep" => has("R|dereference-recursive e=", "dereference-recursive"),
        "rg" => has("L|follow e= g= t=", "follow"),
        _ => false,
    }
}

/// Whether `git SUBCOMMAND ARGS` is one of the forms that change nothing.
fn only_lists(subcommand: &str, args: &[Word]) -> bool {
    let Some((_, spec)) = GIT_LISTINGS.iter().find(|(name, _)| *name == subcommand) else {
        return false;
    };
    let options = ParsedOptions::read(args, spec);
    let takes_operands = options.switch("list") == Some(true)
        || options.has("filter")
        || (subcommand == "remote" && options.operand(0) == "get-url");
    options.are_all_in(spec) && (options.operands.is_empty() || takes_operands)
}

fn adds_tasks(Listed { command, entry, rest }: &Listed) -> bool {
    let options = ParsedOptions::read(rest, TASK_OPTIONS);
    TASK_RUNNERS.contains(&command.program.as_str())
        && entry.len() > 1
        && !(options.operands.is_empty() && options.are_all_in(TASK_OPTIONS))
}

pub fn prints_environment(command: &Command) -> bool {
    let mut args = command.args.iter().map(|arg| arg.text.to_ascii_lowercase());
    match command.program.as_str() {
        _ if command.shows_environment() => true,
        "yq" | "gojq" => args.any(|arg| arg.contains("env")),
        "ps" => {
            command.has_any_arg(&["-E"])
                || args.any(|arg| arg.contains('e') && !arg.starts_with('-'))
        }
        _ => false,
    }
}

/// PowerShell passes on `"a&b"` without its quotes, and a batch file would then run `b`.
fn is_read_again(command: &Command) -> bool {
    let is_batch_file = || {
        let name = command.name.text.to_ascii_lowercase();
        BATCH_FILES.contains(&command.program.as_str())
            || name.ends_with(".cmd")
            || name.ends_with(".bat")
    };
    let has_bare_operator = |Word { text, .. }: &Word| {
        text.contains(['&', '|', '<', '>']) && (text.contains('"') || !text.contains(' '))
    };
    command.dialect == Dialect::PowerShell
        && is_batch_file()
        && command.args.iter().any(has_bare_operator)
}
