//! The secrets that a push would publish, whoever made the commits and however.

use std::collections::BTreeSet;

use anyhow::Result;
use git2::Repository;

use super::Plan;
use crate::commits::contents::Judge;
use crate::git;
use crate::model::{CommitStage, Finding};
use crate::shell::{Command, Git, ParsedOptions};

const OPTIONS: &str = "d|delete mirror branches|all tags n|dry-run h|help repo= o|push-option= \
    receive-pack= exec= recurse-submodules=";

/// These bring the commits that they name into what a later push sends.
const BRING_COMMITS: &[&str] =
    &["checkout", "switch", "merge", "rebase", "cherry-pick", "reset", "pull", "branch", "tag"];
/// With one of these, they only take files or delete a name.
const BRING_NONE: &[&str] = &["--", "-d", "-D", "--delete"];

pub fn is_push(command: &Command) -> bool {
    let sends = |git: Git| {
        git.subcommand == "push"
            && !ParsedOptions::read(&git.args, OPTIONS).has_any_of(&["delete", "dry-run", "help"])
    };
    command.git().is_some_and(sends)
        || (command.program == "gh" && command.args.iter().any(|word| word.text == "--push"))
}

impl Plan<'_> {
    pub(super) fn secrets_in_push(
        &self,
        judge: Judge,
        repository: &Repository,
    ) -> Result<Vec<Finding>> {
        let Some(last) = self.pushes.last() else { return Ok(Vec::new()) };
        let commands = &self.script.commands;
        let mut tips = BTreeSet::new();
        for at in &self.pushes {
            let git = commands[*at].git();
            tips.extend(git.map_or_else(|| vec!["HEAD".into()], |git| sources(repository, &git)));
        }
        let earlier = commands[..*last].iter().filter_map(Command::git);
        for git in earlier.filter(|git| BRING_COMMITS.contains(&git.subcommand.as_str())) {
            let words = Vec::from_iter(git.args.iter().map(|word| word.text.as_str()));
            if !words.iter().any(|word| BRING_NONE.contains(word)) {
                let names = words.into_iter().map(|word| if word == "-" { "@{-1}" } else { word });
                let named = names.filter_map(|name| git::resolve(repository, name));
                tips.extend(named.map(|id| id.to_string()));
            }
        }
        let published = ["--not".into(), "--remotes".into()].into_iter().chain(cloned(repository));
        let unpushed = tips.into_iter().chain(published);
        let commits = git::latest_commits(repository, unpushed)?;
        Judge { options: None, ..judge }.findings_in(repository, &commits, CommitStage::Pushing)
    }
}

/// The commit that the repository was cloned at. A clone of a tag has no remote branch to show it.
fn cloned(repository: &Repository) -> Option<String> {
    let log = std::fs::read_to_string(repository.commondir().join("logs/HEAD")).ok()?;
    let first = log.lines().next().filter(|line| line.contains("\tclone: "))?;
    first.split(' ').nth(1).map(str::to_owned)
}

/// What `git push` sends, as arguments of `git rev-list`.
fn sources(repository: &Repository, push: &Git) -> Vec<String> {
    let options = ParsedOptions::read(&push.args, OPTIONS);
    let mut sources = Vec::new();
    for refspec in options.operands.iter().skip(1) {
        let source = refspec.text.trim_start_matches('+').split(':').next().unwrap_or_default();
        sources.push(match git::resolve(repository, source) {
            _ if source.is_empty() => continue,
            _ if source.contains('*') => "--branches".into(),
            Some(id) => id.to_string(),
            // A variable, or a branch that the same line creates.
            None => "HEAD".into(),
        });
    }
    sources.extend(options.has_any_of(&["all", "mirror"]).then(|| "--branches".into()));
    sources.extend(options.has_any_of(&["tags", "mirror"]).then(|| "--tags".into()));
    if sources.is_empty() && options.operands.len() < 2 {
        sources.push("HEAD".into());
    }
    sources
}
