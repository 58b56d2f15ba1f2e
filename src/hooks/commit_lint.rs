//! Checks the message of each `git commit`, before the agent runs it or as git's commit-msg hook.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

use super::{Context, GitHook, Hook};
use crate::commits::message::{OPTIONS, SECTION, problems, review};
use crate::model::{Finding, Level, Outcome, Tool, Trigger};
use crate::policy::{Kind, Opt, Options, PathRules, Policy};
use crate::project::{self, Project};
use crate::shell::{Git, Origin, Script, Word};
use crate::{files, git, paths, text};

pub const HOOK: Hook = Hook {
    about: "Check the commit message",
    options: OPTIONS,
    git_hook: Some(GitHook { flag: &FILE, run: run_on_file }),
    ..Hook::new(SECTION, &[Trigger::Before(Tool::Shell)], run)
};

const FILE: Opt =
    Opt::new("file", Kind::Text, "Check the message in this file, as git's commit-msg hook");

fn run(cx: &Context) -> Result<Outcome> {
    let Some(script) = cx.script() else { return Ok(Outcome::pass()) };
    let mut scratch_repositories = HashSet::new();
    let messages = script.commands.iter().enumerate().filter_map(|(index, command)| {
        let git = command.git().filter(|_| !command.remote)?;
        // The project's conventions are not those of a repository made elsewhere for an experiment.
        let is_elsewhere = |dir: &PathBuf| cx.project.checkout_of(dir).is_none();
        if git.subcommand == "init" && git.dir.as_ref().is_some_and(is_elsewhere) {
            scratch_repositories.insert(git.dir.clone());
        }
        let is_checked = !scratch_repositories.contains(&git.dir);
        is_checked.then(|| CommitCommand { cx, script, index }.message(&git))?
    });
    Ok(messages.map(|message| judge(cx.options, &message)).collect())
}

fn judge(options: &Options, message: &str) -> Outcome {
    let review = review(options, message);
    if review.problems.is_empty() {
        return Outcome::pass();
    }
    let header = text::excerpt(message.trim_start().lines().next().unwrap_or_default(), 120);
    let mut lines = vec![format!("the commit message `{header}` needs changes.")];
    lines.extend(review.problems.iter().map(|problem| format!("- {problem}")));
    lines.extend(review.corrected.map(|header| format!("Use this header: {header}")));
    Finding::report(Level::Deny, "commit-message", lines.join("\n")).into()
}

/// One command of a script.
struct CommitCommand<'a> {
    cx: &'a Context<'a>,
    script: &'a Script,
    index: usize,
}

impl CommitCommand<'_> {
    /// The message that git would get, if this is a commit and at least its header can be known.
    fn message(&self, git: &Git) -> Option<String> {
        let commit = git.commit().filter(|it| !(it.dry_run || it.fixup || it.reuse))?;
        let header = match &commit.file {
            Some(file) if matches!(file.text.as_str(), "-" | "/dev/stdin") => {
                self.text(self.script.commands[self.index].stdin.as_ref()?)
            }
            Some(file) => self.file(&git.path(file)?),
            None => self.text(commit.messages.first()?),
        };
        let mut paragraphs = vec![header?.trim_end().to_owned()];
        let body = commit.messages.iter().skip(1);
        paragraphs.extend(body.map(|word| self.text(word).unwrap_or_else(|| word.text.clone())));
        paragraphs.extend(commit.trailers.iter().map(|trailer| trailer.text.replacen('=', ":", 1)));
        paragraphs.extend(commit.signoff.then(|| "Signed-off-by: the committer".to_owned()));
        let message = paragraphs.join("\n\n");
        let strips_comments = commit.cleanup.is_some_and(|mode| mode.text == "strip");
        Some(if strips_comments { without_comments(&message, "#") } else { message })
    }

    fn text(&self, word: &Word) -> Option<String> {
        let header = word.text.trim_start().lines().next().unwrap_or_default();
        match &word.origin {
            Origin::File(path) => self.file(path),
            _ => (word.known || !header.contains(['$', '`', '%', '('])).then(|| word.text.clone()),
        }
    }

    fn file(&self, path: &Path) -> Option<String> {
        if let Some(write) = self.script.written_to(path, self.index) {
            return write
                .content
                .as_ref()
                .filter(|it| it.known && !write.append)
                .map(|it| it.text.clone());
        }
        // A refusal quotes the header, and must not read a hidden file out that way.
        let is_hidden = PathRules::of(self.cx.project, self.cx.policy).ok()?.hides(path).is_some();
        let bytes = files::read(paths::reachable(path)?).ok()?.filter(|_| !is_hidden)?;
        Some(files::decode_loosely(&bytes).into_owned())
    }
}

fn run_on_file(project: &Project, _: &Policy, options: &Options) -> Result<Outcome> {
    let path = project.resolve(options.text(&FILE).unwrap_or_default(), &project.cwd);
    let bytes =
        files::read(&path)?.with_context(|| format!("there is no file {}", path.display()))?;
    // git takes a message in any encoding.
    let message = files::decode_loosely(&bytes);
    if problems(options, &without_comments(&message, "#")).is_empty()
        || project::git_folder(&project.root).join("MERGE_HEAD").exists()
    {
        return Ok(Outcome::pass());
    }
    // Opening the repository costs more than all the rest, so it waits until it can matter.
    let settings = git::open(&project.root).and_then(|repository| repository.config().ok());
    let mark = settings.and_then(|settings| settings.get_string("core.commentChar").ok());
    Ok(judge(
        options,
        &without_comments(&message, mark.as_deref().filter(|it| *it != "auto").unwrap_or("#")),
    ))
}

/// What git keeps of an edited message: no comments, and nothing below the scissors line.
fn without_comments(message: &str, mark: &str) -> String {
    let is_scissors = |line: &str| line.starts_with(mark) && line.contains("-- >8 --");
    let lines = message.lines().take_while(|line| !is_scissors(line));
    lines.filter(|line| !line.starts_with(mark)).collect::<Vec<_>>().join("\n")
}
