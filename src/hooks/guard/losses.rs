//! The work that a command would really lose, and whether anyone needs to be asked about it.

use std::path::{Path, PathBuf};

use super::Guard;
use super::checkout::OpenCheckout;
use super::rules::{self, Rule};
use super::undo::Undo;
use crate::git::{self, StatusEntry};
use crate::shell::Command;
use crate::text;

/// The default is a loss of which nothing is known.
#[derive(Default)]
pub(super) struct Loss {
    pub checkout: PathBuf,
    pub files: Vec<StatusEntry>,
    /// Commits that no other branch, tag or remote holds.
    pub commits: usize,
    /// Nothing else would be lost.
    pub is_complete: bool,
}

const MAX_NAMED: usize = 5;

impl Guard<'_> {
    /// Asks, unless it is proven that nobody would miss anything.
    pub(super) fn report_loss(&mut self, rule: &'static Rule, command: &Command, mut loss: Loss) {
        let undo = (!loss.files.is_empty()).then(self.undo).flatten();
        let is_in_script = self.scripts.is_inside();
        let undo = undo.filter(|_| loss.is_complete || is_in_script);
        if let Some(undo) = undo {
            loss.files.retain(|file| match is_in_script {
                true => !undo.would_save(&loss.checkout.join(&file.path)),
                false => !undo.covers_change(&loss.checkout, file),
            });
        }
        let is_empty = loss.files.is_empty() && loss.commits == 0;
        if (is_empty && loss.is_complete) || (is_in_script && (is_empty || self.earlier.committed))
        {
            return;
        }
        let is_the_persons = |undo: Undo| {
            loss.files
                .iter()
                .take(MAX_NAMED)
                .all(|it| !undo.authors.owns(&loss.checkout.join(&it.path)))
        };
        let whose =
            if undo.is_some_and(is_the_persons) { Authorship::Person } else { Authorship::Unknown };
        let cause = match is_empty && !self.earlier.left_files_alone(&loss.checkout) {
            true => {
                ", which cannot be checked because an earlier part of this command may change it"
            }
            false => "",
        };
        self.report(rule, command, format_args!("{} {}{cause}", verb(rule), loss.describe(whose)));
    }

    /// Counts the commits up to `tip` that are not the agent's and that nothing else holds: no tag,
    /// no branch but those `leaving`, and none of the revisions in `holders`.
    pub(super) fn count_unshared_commits(
        &self,
        checkout: &OpenCheckout,
        tip: &str,
        leaving: &[String],
        holders: &[&str],
    ) -> Option<usize> {
        let excluded = leaving.iter().map(|branch| format!("--exclude={branch}"));
        let list =
            git::command(&checkout.root).ok()?.args(["rev-list", tip, "--not"]).args(excluded);
        let output =
            git::output(list.args(["--branches", "--tags"]).args(holders).args(["--"])).ok()?;
        let is_the_agents = |id: &&str| {
            (self.undo)()
                .zip(id.parse().ok())
                .is_some_and(|(undo, id)| undo.authors.owns_commit(&checkout.repository, id))
        };
        Some(String::from_utf8_lossy(&output).lines().filter(|id| !is_the_agents(id)).count())
    }
}

/// What a command that breaks `rule` does to files.
pub(super) fn verb(rule: &Rule) -> &'static str {
    match *rule {
        rules::OVERWRITE_FILE => "overwrite",
        rules::DELETE_UNCOMMITTED | rules::DELETE_OUTSIDE | rules::GIT_CLEAN => "delete",
        _ => "discard",
    }
}

enum Authorship {
    Person,
    Unknown,
}

impl Loss {
    fn describe(&self, author: Authorship) -> String {
        let (new, changed): (Vec<_>, Vec<_>) =
            self.files.iter().partition(|file| file.is_untracked() || file.is_ignored());
        let names =
            |files: &[&StatusEntry]| text::some_of(files.iter().map(|it| &it.path), MAX_NAMED);
        let mut parts = Vec::new();
        if !changed.is_empty() {
            let names = names(&changed);
            parts.push(match (author, line_counts(&self.checkout, &changed)) {
                (Authorship::Person, Some(lines)) => format!("your changes to {names}, {lines}"),
                (Authorship::Person, None) => format!("your changes to {names}"),
                (Authorship::Unknown, Some(lines)) => {
                    format!("uncommitted changes in {names} ({lines})")
                }
                (Authorship::Unknown, None) => format!("uncommitted changes in {names}"),
            });
        }
        if !new.is_empty() {
            parts.push(format!("files that git does not have, such as {}", names(&new)));
        }
        if self.commits > 0 {
            parts.push(format!("{} that no other branch has", text::count(self.commits, "commit")));
        }
        if parts.is_empty() { "any uncommitted work".to_owned() } else { parts.join(", and ") }
    }
}

/// `+12 −3`, against HEAD.
fn line_counts(checkout: &Path, files: &[&StatusEntry]) -> Option<String> {
    const MAX_COUNTED: usize = 100;
    let paths = Some(files).filter(|files| files.len() <= MAX_COUNTED)?.iter().map(|it| &it.path);
    let diff = ["--literal-pathspecs", "diff-index", "--numstat", "-z", "HEAD", "--"];
    let records = git::records(git::command(checkout).ok()?.args(diff).args(paths)).ok()?;
    let total = |column| -> usize {
        records.iter().filter_map(|it| it.split('\t').nth(column)?.parse::<usize>().ok()).sum()
    };
    let (added, removed) = (total(0), total(1));
    (added + removed > 0).then(|| format!("+{added} −{removed}"))
}

/// The changed, untracked and ignored files that `pathspecs` match, as seen from `folder`.
pub(super) fn changes(folder: &Path, pathspecs: &[&str]) -> anyhow::Result<Vec<StatusEntry>> {
    let everything = ["--untracked-files=all", "--ignored=matching", "--ignore-submodules=none"];
    let arguments = [&everything, &["--no-renames", "--"][..], pathspecs].concat();
    Ok(git::status(folder, &arguments)?.changes)
}
