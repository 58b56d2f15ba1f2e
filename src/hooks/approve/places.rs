//! Whether a command keeps to the project, and away from its hidden files.

use std::path::{Path, PathBuf};

use super::{Listed, overreach};
use crate::policy::PathRules;
use crate::project::Project;
use crate::shell::{Dialect, Git, ParsedOptions, Word};
use crate::{git, paths};

/// A wildcard that matches more is left to the person.
const MAX_MATCHES: usize = 2_000;

/// Any argument may be a path, since few programs are known well enough to tell.
pub fn are_open(project: &Project, rules: &PathRules, listed: &Listed) -> bool {
    let git = listed.command.git();
    let resolve =
        |word: &Word| git.as_ref().map_or_else(|| listed.command.path(word), |git| git.path(word));
    let is_open = |path: &Path| {
        let is_inside = project.checkout_of(path).is_some()
            || paths::is_within(&paths::real(path), &paths::real(&project.root));
        // To `grep`, `/api/users` is a pattern.
        let is_pattern = || {
            overreach::is_viewer(listed.entry)
                && path.ancestors().filter(|it| it.parent().is_some()).all(|it| !paths::exists(it))
        };
        if is_inside && path.has_root() {
            !paths::exists(path) || rules.hides(path).is_none()
        } else {
            is_pattern()
        }
    };
    let mut words = listed.rest.iter().flat_map(possible_paths).filter(|it| it.text != "/dev/null");
    let names_open_paths = words.all(|word| match resolve(&word) {
        Some(path) if word.glob => {
            is_open(&path) && matches(&path).is_some_and(|it| it.iter().all(|path| is_open(path)))
        }
        path => path.is_none_or(|path| is_open(&path)),
    });
    names_open_paths
        && !names_provider(listed)
        && git.is_none_or(|git| {
            git.dir.as_ref().is_some_and(|dir| project.checkout_of(dir).is_some())
                && !may_show_hidden(&git, rules)
        })
}

/// To a cmdlet, `Env:` and `HKLM:` are drives.
fn names_provider(Listed { command, rest, .. }: &Listed) -> bool {
    let is_drive = |name: &str| name.len() > 1 && name.chars().all(char::is_alphabetic);
    let mut words = rest.iter().flat_map(possible_paths);
    command.dialect == Dialect::PowerShell
        && command.program.contains('-')
        && words.any(|word| word.text.split_once(':').is_some_and(|(name, _)| is_drive(name)))
}

/// The word, and any value in it: `--file=PATH`, `-fPATH`, `-Path:PATH`, `a,b`.
fn possible_paths(word: &Word) -> Vec<Word> {
    let text = word.text.as_str();
    let attached = text.strip_prefix('-').and_then(|flag| flag.get(1..)).filter(|it| it.len() > 1);
    let after_colon = attached.and_then(|it| Some(it.split_once(':')?.1));
    let values =
        text.split_once('=').map(|(_, value)| value).into_iter().chain(attached).chain(after_colon);
    let parts = values.map(|value| Word { text: value.to_owned(), ..word.clone() });
    parts.chain([word.clone()]).collect()
}

fn matches(wildcard: &Path) -> Option<Vec<PathBuf>> {
    // To the shell, `**` is `*`.
    let pattern = wildcard.to_str()?.replace("**", "*");
    let options = glob::MatchOptions {
        require_literal_leading_dot: !cfg!(windows),
        ..glob::MatchOptions::new()
    };
    let found: Vec<_> =
        glob::glob_with(&pattern, options).ok()?.flatten().take(MAX_MATCHES + 1).collect();
    (found.len() <= MAX_MATCHES).then_some(found)
}

/// Whether git would print the content of files among which a hidden one is tracked.
fn may_show_hidden(git: &Git, rules: &PathRules) -> bool {
    let options = ParsedOptions::read(
        &git.args,
        "p|u|patch U|unified? stat|numstat|shortstat|name-only|name-status|quiet|no-patch|summary n= S= G= e=",
    );
    let shows_content = match git.subcommand.as_str() {
        "diff" | "show" | "grep" | "cat-file" => {
            options.has_any_of(&["patch", "unified"]) || !options.has("summary")
        }
        "log" | "stash" | "reflog" => options.has_any_of(&["patch", "unified", "cc", "c"]),
        "status" => options.has_any_of(&["v", "verbose"]),
        _ => false,
    };
    let Some(folder) = git.dir.as_deref().filter(|_| shows_content) else { return false };
    // Without `--`, the last words are paths if there are such files.
    let is_path =
        |word: &&Word| git.subcommand != "grep" && paths::exists(&folder.join(&word.text));
    let first_path = options
        .dashes
        .or_else(|| options.operands.iter().rposition(|it| !is_path(it)).map(|at| at + 1))
        .unwrap_or(0);
    let named = &options.operands[first_path..];
    let pathspecs =
        named.iter().map(|word| word.text.as_str()).chain(named.is_empty().then_some(":/"));
    let tracked = git::command(folder)
        .and_then(|it| git::records(it.args(["ls-files", "-z", "--"]).args(pathspecs)));
    let filter = rules.names_of_hidden();
    let is_hidden = |file: &String| {
        file.split('/').any(|name| filter.matches(name))
            && rules.hides(&paths::real(&folder.join(file))).is_some()
    };
    tracked.is_ok_and(|files| files.iter().any(is_hidden))
}
