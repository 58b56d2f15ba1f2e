//! The files that git touches by name, and the shell code that it runs.

use std::path::Path;

use super::{listing, patch};
use crate::paths;
use crate::shell::machine::{Depth, Machine, Transfer};
use crate::shell::model::{Access, Command, Dialect, GIT_GREP, Git, ParsedOptions, Word, searched};

/// Variables and settings whose values git gives to a shell.
const CODE_VARIABLES: &[&str] =
    &["GIT_SSH_COMMAND", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "GIT_PAGER", "GIT_EXTERNAL_DIFF"];
const CODE_SETTINGS: &[&str] = &[
    "core.sshcommand", "core.editor", "sequence.editor", "core.pager", "core.fsmonitor",
    "diff.external",
];
const VIEW_OPTIONS: &str = "p|u|patch s|no-patch stat? numstat shortstat name-only name-status quiet \
    n|max-count= S= G= L= author= grep= since= until= format? pretty? output>";

pub(super) fn follow(machine: &mut Machine, command: &Command) -> Option<Word> {
    let git = command.git()?;
    if git.subcommand == "rev-parse"
        && git.args.first().is_some_and(|flag| flag.text == "--show-toplevel")
    {
        return Some(Word::literal(top_level(&git)?.to_string_lossy()));
    }
    machine.isolated(|machine| {
        machine.cwd = git.dir.as_deref().map(Into::into);
        touch_files(machine, &git);
        if git.subcommand == "apply" {
            let options =
                ParsedOptions::read(&git.args, "check|stat|numstat|summary|cached|inert p=");
            if !options.has("inert") {
                patch::apply(machine, command, options.operands.first().copied());
            }
        }
        for code in code(command, &git) {
            machine.execute(&code, Dialect::Bash, None);
        }
    });
    Some(listing::of_git(command, &git).unwrap_or_else(Word::opaque))
}

fn code(command: &Command, git: &Git) -> Vec<Word> {
    let variables = command.env.iter().filter(|(name, _)| CODE_VARIABLES.contains(&name.as_str()));
    let settings = git.config.iter().filter(|(key, _)| CODE_SETTINGS.contains(&key.as_str()));
    let mut code: Vec<_> = variables.chain(settings).map(|(_, value)| value.clone()).collect();
    if let Some(alias) = git.alias() {
        let body = alias.with_text(alias.text.trim_start_matches('!'));
        code.push(Word::join([&body].into_iter().chain(&git.args), " "));
    }
    match (git.subcommand.as_str(), ParsedOptions::leading(&git.args, "").1) {
        ("grep", _) => code.extend(
            ParsedOptions::read(&git.args, GIT_GREP).values("open-files-in-pager").cloned(),
        ),
        ("rebase", _) => {
            code.extend(ParsedOptions::read(&git.args, "x|exec=").values("exec").cloned())
        }
        ("submodule" | "bisect", [verb, rest @ ..])
            if matches!(verb.text.as_str(), "foreach" | "run") =>
        {
            code.push(Word::join(ParsedOptions::leading(rest, "").1, " "));
        }
        _ => {}
    }
    code
}

fn touch_files(machine: &mut Machine, git: &Git) {
    let read = |spec| ParsedOptions::read(&git.args, spec);
    let mut touch = |kind, files: &[&Word], depth| {
        let files = files.iter().filter(|file| !is_exclusion(&file.text));
        let files: Vec<_> = files.map(|file| (*file).clone().globbed()).collect();
        machine.touch_all(kind, &files, depth);
    };
    match git.subcommand.as_str() {
        "rm" => {
            let options = read("cached n|dry-run r|recursive");
            if !options.has_any_of(&["cached", "dry-run"]) {
                touch(Access::Delete, &options.operands, Depth::of(&options));
            }
        }
        // Past the ignore rules, a file's content is on its way to everyone.
        "add" | "stage" => {
            let options = read("f|force n|dry-run");
            if options.has("force") && !options.has("dry-run") {
                touch(Access::Read, &options.operands, Depth::Itself);
            }
        }
        "mv" => {
            let options = read("n|dry-run");
            if let Some((target, sources)) =
                options.operands.split_last().filter(|_| !options.has("dry-run"))
            {
                machine.transfer(sources, target, Transfer::Move);
            }
        }
        "restore" => {
            let options = read("S|staged W|worktree s|source=");
            if !options.has("staged") || options.has("worktree") {
                touch(Access::Write, &options.operands, Depth::Itself);
            }
        }
        "checkout" => {
            let options = read("b= B= orphan=");
            let paths = options.operands.get(options.dashes.unwrap_or(1)..);
            touch(Access::Write, paths.unwrap_or_default(), Depth::Itself);
        }
        "grep" => {
            let (options, here) = (read(GIT_GREP), Word::literal("."));
            let leaves_index = options.has_any_of(&["no-index", "untracked"]);
            let depth = if leaves_index { Depth::Recursive } else { Depth::Itself };
            match searched(&options) {
                _ if options.has_any_of(&["inert", "lists"]) => {}
                [] if leaves_index => touch(Access::Read, &[&here], depth),
                paths => touch(Access::Read, paths, depth),
            }
        }
        "stash" | "reflog" | "shortlog" | "rev-list" | "whatchanged" | "range-diff"
        | "diff-tree" | "diff-index" | "diff-files" => {
            touch(Access::Write, read(VIEW_OPTIONS).value("output").as_slice(), Depth::Itself);
        }
        "show" | "cat-file" | "diff" | "blame" | "annotate" | "log" => {
            let options = read(VIEW_OPTIONS);
            let summary = options.has_any_of(&[
                "no-patch", "stat", "numstat", "shortstat", "name-only", "name-status", "quiet",
            ]);
            let shows = options.has("patch") || !(summary || git.subcommand == "log");
            let on_disk = options.has("no-index") || compares_with_outside(git, &options.operands);
            let depth = if on_disk { Depth::Recursive } else { Depth::Itself };
            let operands =
                options.operands.iter().copied().filter(|it| shows && !is_exclusion(&it.text));
            for operand in operands.chain(options.values("L")) {
                // `revision:path` names the file as it was then.
                let path =
                    operand.text.rsplit_once(':').map_or(operand.text.as_str(), |(_, path)| path);
                touch(Access::Read, &[&operand.with_text(path)], depth);
            }
            touch(Access::Write, options.value("output").as_slice(), Depth::Itself);
        }
        "commit" => touch(
            Access::Read,
            git.commit().and_then(|commit| commit.file).as_ref().as_slice(),
            Depth::Itself,
        ),
        _ => {}
    }
}

fn top_level(git: &Git) -> Option<&Path> {
    git.dir.as_ref()?.ancestors().find(|dir| paths::exists(&dir.join(".git")))
}

/// `git diff` implies `--no-index` if one of two paths is outside the work tree.
fn compares_with_outside(git: &Git, operands: &[&Word]) -> bool {
    let is_outside = |word: &&Word| {
        let path = git
            .path(word)
            .filter(|path| git.dir.as_ref().is_some_and(|dir| !path.starts_with(dir)));
        path.is_some_and(|path| top_level(git).is_none_or(|root| !path.starts_with(root)))
    };
    git.subcommand == "diff" && operands.len() == 2 && operands.iter().any(is_outside)
}

/// A pathspec that leaves files out.
fn is_exclusion(pathspec: &str) -> bool {
    [":!", ":^", ":(exclude"].iter().any(|magic| pathspec.starts_with(magic))
}
