//! The everyday shell work that a built-in entry is not there to stop.

use std::collections::BTreeSet;
use std::path::Path;

use super::dotenv;
use crate::policy::{Protection, built_in};
use crate::project::Project;
use crate::shell::{Access, Command, Effect, Origin, Script, Word};
use crate::{git, paths, project};

/// Programs that use a value without showing it.
const KEEP_QUIET: &[&str] =
    &["source", ".", "export", "cd", "test", "[", "pg_dump", "pg_isready", "mysqldump"];
const TRACING: &[&str] = &["-x", "-ex", "-ax", "-eux", "-euxo", "-v", "xtrace"];

/// What may follow a `$` and owes nothing to a dotenv file.
const SHELLS_OWN: &[&str] = &["?", "PIPESTATUS[", "(date"];

pub fn loses_nothing(
    project: &Project,
    protection: Protection,
    path: &Path,
    effect: &Effect,
    command: &Command,
) -> bool {
    let is_scratch = || effect.kind != Access::Read && project.is_scratch(path);
    match protection {
        // The file is there, so the write never happens.
        _ if effect.only_creates && paths::exists(path) && !paths::is_folder(path) => true,
        // A first `.env` from its example, or a key that is made or downloaded on the spot.
        Protection::Secret { rule, .. } => {
            let downloads = effect.content.as_ref().is_some_and(|it| it.origin == Origin::Download);
            let makes_key = rule == "private-key"
                && effect.kind == Access::Write
                && (downloads || command.program == "openssl");
            let shows_nothing = || {
                (rule == "dotenv" && dotenv::shows_only_names(command, path))
                    || is_unknown_to_diff(command, effect, path)
            };
            ((copies_template(effect) || makes_key) && !paths::exists(path))
                || is_scratch()
                || (effect.kind == Access::Read && shows_nothing())
        }
        // git brings back what a package manager once wrote.
        Protection::Lockfile { .. } => {
            command.git().is_some_and(|git| matches!(&*git.subcommand, "checkout" | "restore"))
                || is_scratch()
        }
        // It belongs to a clone that the same command makes.
        Protection::GitData => {
            let is_to_come = effect.kind == Access::Delete && path.ends_with(".git");
            (is_to_come || is_scratch())
                && !path.ancestors().any(|it| it.ends_with(".git") && paths::exists(it))
        }
        Protection::Listed { .. } | Protection::NeedsConsent { .. } | Protection::Settings => false,
    }
}

/// Whether `path` is part of a repository that was made for an experiment in a temp folder.
/// A clone or a copy of a real one may hold real secrets.
pub fn is_throwaway(project: &Project, protection: Protection, path: &Path) -> bool {
    let repository = || {
        let real = paths::real(path);
        let checkout = project::nearest_checkout(&real).filter(|_| project.is_scratch(path))?;
        git::open(checkout).filter(|it| project.is_scratch(it.commondir()))
    };
    match protection {
        Protection::GitData | Protection::Lockfile { .. } => repository().is_some(),
        Protection::Secret { rule: "dotenv", .. } => {
            repository().is_some_and(|it| it.remotes().is_ok_and(|remotes| remotes.is_empty()))
        }
        _ => false,
    }
}

/// Whether the script reads back a file that it has just filled with its own words in a temp folder.
pub fn reads_own_scratch(project: &Project, script: &Script, effect: &Effect) -> bool {
    let Some(path) = effect.path.as_ref().filter(|_| effect.kind == Access::Read) else {
        return false;
    };
    let written = script
        .written_to(path, effect.command)
        .filter(|write| !write.append && !write.only_creates);
    written.is_some_and(|write| write.content.as_ref().is_some_and(|it| it.known))
        && project.is_scratch(path)
}

/// `git diff` prints nothing of a file that is in neither the index nor HEAD.
fn is_unknown_to_diff(command: &Command, effect: &Effect, path: &Path) -> bool {
    let Some(git) = command.git().filter(|git| git.subcommand == "diff" && !effect.recursive)
    else {
        return false;
    };
    let is_no_other_revision = |word: &Word| {
        word.text.starts_with('-')
            || word.text == "HEAD"
            || git.path(word).is_some_and(|it| it == path || paths::exists(&it))
    };
    let is_unknown = || {
        let listing = ["--literal-pathspecs", "ls-files", "-z", "--with-tree=HEAD", "--"];
        let known =
            git::records(git::command(git.dir.as_deref()?).ok()?.args(listing).args([path]));
        Some(known.ok()?.is_empty())
    };
    git.args.iter().all(is_no_other_revision) && is_unknown() == Some(true)
}

pub fn copies_template(effect: &Effect) -> bool {
    let Some(Origin::File(source)) = effect.content.as_ref().map(|content| &content.origin) else {
        return false;
    };
    source.file_name().is_some_and(|name| built_in::is_template(&name.to_string_lossy()))
}

/// Whether the variables that the script loads only reach the environment of the programs that it
/// starts, as with `--env-file`.
pub fn only_passes_variables_on(script: &Script) -> bool {
    let settings = dotenv::plain_settings(script);
    let starts_program =
        script.commands.last().is_some_and(|it| !matches!(&*it.program, "source" | "." | "export"));
    starts_program && !script.commands.iter().any(|it| may_show_variables(it, &settings))
}

/// The variables called `settings` may be shown.
fn may_show_variables(command: &Command, settings: &BTreeSet<String>) -> bool {
    let fills_heredoc = command.stdin.as_ref().is_some_and(|it| !it.known && !it.is_opaque());
    match command.program.as_str() {
        _ if command.shows_environment() => true,
        "env" => false,
        "set" | "sh" | "bash" if command.args.is_empty() || command.has_any_arg(TRACING) => true,
        program if KEEP_QUIET.contains(&program) || command.is_database_client() => false,
        _ => {
            let mut words = [&command.name].into_iter().chain(&command.args);
            let uses_variable = words.any(|word| may_hold_secret(word, settings));
            // awk has no way to the environment but by its name.
            (command.inline && !command.program.ends_with("awk")) || uses_variable || fills_heredoc
        }
    }
}

fn may_hold_secret(word: &Word, settings: &BTreeSet<String>) -> bool {
    let is_harmless = |text: &str| {
        let name = text.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or(text);
        text.is_empty()
            || SHELLS_OWN.iter().any(|it| text.starts_with(it))
            || settings.contains(name)
    };
    let mut expansions = word.text.split('$').skip(1).map(|name| name.trim_start_matches('{'));
    !word.known && (word.text.contains('`') || !expansions.all(is_harmless))
}
