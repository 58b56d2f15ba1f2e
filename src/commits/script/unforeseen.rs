//! Command lines whose commits hold more than can be worked out beforehand.

use std::collections::HashSet;

use super::{Plan, folder_of};
use crate::model::{Finding, Level};
use crate::project::Project;
use crate::shell::{Access, Command, Effect, Origin};
use crate::{paths, store, text};

pub const UNCHECKED_PUSH: &str = "unchecked-push";

/// After these, a commit may hold text that is nowhere to be seen now.
const GIT_BRINGS_TEXT: &[&str] = &["init", "clone", "stash", "apply", "am"];
const ADD_NO_TEXT: &[&str] = &["mkdir", "rmdir", "rm", "touch", "chmod"];
/// These add text only to the files that the shell model says.
const ADD_NAMED_TEXT: &[&str] = &["cp", "mv", "tee", "gh"];
/// Programs, subcommands and scripts that at most rearrange what is there.
const CHECKING: &[&str] = &[
    "test", "tests", "pytest", "jest", "vitest", "check", "typecheck", "tsc", "mypy", "lint",
    "eslint", "ruff", "clippy", "vet", "biome", "fmt", "format", "prettier", "gofmt", "rustfmt",
    "black", "unittest", "nextest", "pre-commit",
];

impl Plan<'_> {
    /// Whether anything comes before the last commit but looking and plain staging.
    pub fn may_commit_more(&self) -> bool {
        let Some(last) = self.commits.last() else { return false };
        let is_plain = |command: &Command| match command.git() {
            Some(git) if matches!(&*git.subcommand, "add" | "commit") => {
                folder_of(command).is_some()
            }
            _ => store::only_looks(command),
        };
        let changes = |effect: &Effect| effect.command < *last && effect.kind.changes_content();
        !self.script.commands[..=*last].iter().all(is_plain)
            || self.script.effects.iter().any(changes)
    }

    /// No hook runs between a commit and a push in one line, and a push cannot be taken back.
    pub(super) fn unchecked_push(&self, project: &Project) -> Option<Finding> {
        let push = self.pushes.last()?;
        let commit = self.commits.iter().rfind(|at| *at < push)?;
        let is_inside = |effect: &&Effect| {
            effect.path.as_ref().is_none_or(|path| project.checkout_of(path).is_some())
        };
        let writes = self.script.effects.iter().filter(|it| it.kind == Access::Write);
        let writers: HashSet<_> =
            writes.filter(|it| !is_foreseen(it)).filter(is_inside).map(|it| it.command).collect();
        let commands = &self.script.commands;
        let brings_text = |at: &usize| {
            let (command, program) = (&commands[*at], commands[*at].program.as_str());
            let only_wraps = commands[at + 1].wrapped && !command.wrapped && !command.inline;
            match command.git() {
                _ if only_wraps
                    || store::only_looks(command)
                    || ADD_NAMED_TEXT.contains(&program) =>
                {
                    writers.contains(at)
                }
                Some(git) => GIT_BRINGS_TEXT.contains(&&*git.subcommand),
                None => !ADD_NO_TEXT.contains(&program) && !checks_or_formats(command),
            }
        };
        let cause = text::excerpt(&commands[(0..*commit).find(brings_text)?].to_string(), 60);
        let reason = format!(
            "would publish a commit that nothing has searched for secrets, since `{cause}` may \
             change files first"
        );
        let finding = Finding::new(Level::Deny, UNCHECKED_PUSH, "the push", reason);
        Some(
            finding
                .instead("Run the same command without the push, then push in a step of its own."),
        )
    }
}

fn is_foreseen(write: &Effect) -> bool {
    let is_known = write.content.as_ref().is_some_and(|content| match &content.origin {
        Origin::File(source) => source.is_file(),
        _ => content.known,
    });
    is_known && write.path.as_ref().is_some_and(|path| !paths::is_folder(path))
}

/// Also a script such as `lint:fix`, and the activation of the environment that they run in.
fn checks_or_formats(command: &Command) -> bool {
    let operands = command.args.iter().map(|it| it.text.as_str()).filter(|it| !it.starts_with('-'));
    // What follows a script's path or an expression is that one's business.
    let subcommands = operands.clone().take_while(|word| !word.contains(['.', '/'])).take(3);
    let mut names = subcommands.chain([command.program.as_str()]).flat_map(|word| word.split(':'));
    names.any(|name| CHECKING.contains(&name))
        || operands.take(1).any(|it| it.ends_with("/activate"))
}
