//! What a command's text tells for certain: that it changes no file, or only those that it names.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::paths;
use crate::shell::{Access, Command, Dialect, Effect, Git, Script, Word};

/// A redirection, a command that one of these starts, and a flag such as `sort -o` all show in the
/// script by themselves.
const PROGRAMS: &[&str] = &[
    "", ":", "[", "[[", "basename", "cat", "cd", "cmp", "column", "comm", "command", "cut", "date",
    "df", "diff", "dirname", "du", "echo", "egrep", "env", "exit", "export", "false", "fgrep",
    "file", "grep", "head", "hostname", "id", "jq", "ls", "lsof", "md5sum", "nl", "nproc", "od",
    "pgrep", "popd", "printenv", "printf", "ps", "pushd", "pwd", "read", "readlink", "realpath",
    "seq", "set", "sha1sum", "sha256sum", "shasum", "sleep", "sort", "stat", "strings", "tac",
    "tail", "test", "time", "timeout", "tr", "tree", "true", "type", "uname", "uniq", "wc",
    "which", "whoami", "xargs",
];
const CMDLETS: &[&str] = &[
    "format-list", "format-table", "get-childitem", "get-command", "get-content", "get-date",
    "get-item", "get-location", "get-process", "measure-object", "out-null", "out-string",
    "resolve-path", "select-object", "select-string", "set-location", "sort-object", "test-path",
    "write-host", "write-output",
];
/// These only look, unless an argument holds one of the texts.
const UNLESS: &[(&str, &[&str])] = &[
    ("awk", &[">", "|", "system", "-f", "-i"]),
    ("fd", &["-x", "-X", "--exec"]),
    ("find", &["-delete", "-fprint", "-fls", "-ok"]),
    ("rg", &["--pre"]),
];
/// With no other arguments than these, they list what there is.
const GIT_LISTS: &[(&str, &[&str])] = &[
    ("branch", &["-a", "-r", "-v", "-vv", "--all", "--list", "--show-current"]),
    ("reflog", &[]),
    ("remote", &["-v"]),
    ("tag", &["-l", "--list"]),
];

/// With plain arguments, these change the files that the shell model says, and no others.
const FILE_PROGRAMS: &[&str] = &[
    "add-content", "chmod", "copy-item", "cp", "ln", "mkdir", "move-item", "mv", "new-item",
    "out-file", "remove-item", "rename-item", "rm", "rmdir", "sed", "set-content", "tee", "touch",
    "truncate", "unlink",
];
const GIT_FILE_COMMANDS: &[&str] = &["mv", "restore", "rm"];
/// These change only git's own records, and run no hook that edits files.
const GIT_RECORD_COMMANDS: &[&str] = &["add", "branch", "fetch", "tag"];

pub fn is_read_only(script: &Script) -> bool {
    script.limit.is_none()
        && !script.rejected
        && script.effects.iter().all(|effect| effect.kind == Access::Read)
        && script.commands.iter().all(only_looks)
}

pub(super) fn changes_only_named(script: &Script) -> bool {
    let changes = || script.effects.iter().filter(|effect| effect.kind != Access::Read);
    let is_exact = |effect: &Effect| {
        let command = &script.commands[effect.command];
        // git and PowerShell match by other rules than we do, and so may a bracket.
        let is_simple_wildcard = command.dialect == Dialect::Bash
            && command.program != "git"
            && !effect.word.text.contains(['[', '(']);
        // After a link, `..` leads elsewhere than it seems to.
        let goes_up = effect.word.text.split(['/', '\\']).any(|name| name == "..");
        // A folder may hold a submodule, and then git edits `.gitmodules` too.
        let is_gits = |path: &PathBuf| {
            path.iter().any(|name| name == ".git")
                || (command.program == "git" && paths::is_folder(path))
        };
        effect.path.as_ref().is_some_and(|path| !is_gits(path))
            && !goes_up
            && (!effect.word.glob || is_simple_wildcard)
    };
    let changing: HashSet<_> = changes().map(|effect| effect.command).collect();
    let is_understood = |(index, command): (usize, &Command)| match command.git() {
        _ if only_looks(command) => true,
        _ if !is_on_path(command) || command.wrapped => false,
        Some(git) if GIT_RECORD_COMMANDS.contains(&&*git.subcommand) => true,
        git => {
            let (names, name) = git.as_ref().map_or((FILE_PROGRAMS, &command.program), |git| {
                (GIT_FILE_COMMANDS, &git.subcommand)
            });
            names.contains(&&**name) && changing.contains(&index) && has_plain_arguments(command)
        }
    };
    // By CDPATH or zoxide, `cd` goes elsewhere if there is no such folder.
    let may_go_astray = |command: &Command| {
        let target = command.args.last().and_then(|word| command.path(word));
        matches!(command.program.as_str(), "cd" | "pushd")
            && !target.is_some_and(|it| paths::is_folder(&it))
    };
    // In PowerShell, any expression may call a method that deletes.
    let is_bash = script.commands.iter().all(|command| command.dialect == Dialect::Bash);
    script.limit.is_none()
        && !script.rejected
        && (is_bash || script.only_literal_commands().is_some())
        && changes().all(is_exact)
        && !script.commands.iter().any(may_go_astray)
        && script.commands.iter().enumerate().all(is_understood)
}

/// Whether none of them makes the program write a backup, or write elsewhere than it seems to.
fn has_plain_arguments(command: &Command) -> bool {
    const LONG_OPTIONS: &[&str] = &["--", "--force", "--in-place", "--verbose"];
    let is_plain = |arg: &Word| {
        let text = arg.text.as_str();
        let letters = text.strip_prefix('-').unwrap_or_default();
        match command.program.as_str() {
            _ if text.starts_with("--") => LONG_OPTIONS.contains(&text),
            // A script in a file may write others.
            "sed" if letters.contains('f') => false,
            "sed" => letters.split_once(['i', 'I']).is_none_or(|(_, suffix)| suffix.is_empty()),
            // A copy of a tree writes through the links that it meets.
            "cp" => letters.chars().all(|letter| "finpv".contains(letter)),
            "mv" | "ln" => !letters.contains(['b', 'S']),
            "git" => !text.starts_with(':'),
            _ => true,
        }
    };
    let is_hard_link = command.program == "ln"
        && !command.args.iter().any(|arg| arg.text.starts_with('-') && arg.text.contains('s'));
    !is_hard_link && command.args.iter().all(|arg| arg.known && is_plain(arg))
}

/// Whether it just runs tests, a checker or a server. Those seldom change a source file, and often
/// run for long enough that a person does.
pub(super) fn only_checks(script: &Script) -> bool {
    script.commands.iter().all(|command| only_looks(command) || runs_checks(command))
        && script
            .effects
            .iter()
            .all(|effect| effect.kind == Access::Read || effect.content.is_some())
}

/// `./ls` is another program than `ls`.
fn is_on_path(command: &Command) -> bool {
    command.name.known && !command.name.text.contains(['/', '\\'])
}

fn runs_checks(command: &Command) -> bool {
    const VERBS: &[&str] = &[
        "test", "tests", "pytest", "jest", "vitest", "check", "clippy", "vet", "lint", "typecheck",
        "tsc", "mypy", "dev", "start", "serve",
    ];
    let args = || command.args.iter().map(|arg| arg.text.as_str());
    let mut leading = [command.program.as_str()].into_iter().chain(args().take(2));
    let rewrites = |arg: &str| {
        arg == "-u" || ["fix", "update", "write", "bless"].iter().any(|it| arg.contains(it))
    };
    leading.any(|word| VERBS.contains(&word)) && !args().any(rewrites) && command.program != "git"
}

pub fn only_looks(command: &Command) -> bool {
    let (program, args) = (command.program.as_str(), &command.args[..]);
    if !is_on_path(command) {
        return false;
    }
    if let Some((_, texts)) = UNLESS.iter().find(|(name, _)| *name == program) {
        return args.iter().all(|arg| arg.known && !texts.iter().any(|it| arg.text.contains(it)));
    }
    match program {
        "git" => command.git().is_some_and(|git| git_only_looks(&git)),
        "sed" => prints_lines(args),
        "hookbelt" => args.first().is_some_and(|first| first.text == "history"),
        _ => PROGRAMS.contains(&program) || CMDLETS.contains(&program),
    }
}

fn git_only_looks(git: &Git) -> bool {
    let name = git.subcommand.as_str();
    let has_only = |flags: &[&str]| git.args.iter().all(|arg| flags.contains(&&*arg.text));
    git.only_looks()
        || GIT_LISTS.iter().any(|(list, flags)| *list == name && has_only(flags))
        || (matches!(name, "stash" | "worktree")
            && git.args.first().is_some_and(|it| it.text == "list"))
}

/// `sed -n 10,20p FILE`. Any other script might hold a `w` or `e` command.
fn prints_lines(args: &[Word]) -> bool {
    let [quiet, script, files @ ..] = args else { return false };
    quiet.text == "-n"
        && script.known
        && script.text.chars().all(|it| it.is_ascii_digit() || ",$p;+ ".contains(it))
        && files.iter().all(|file| !file.text.starts_with('-'))
}
