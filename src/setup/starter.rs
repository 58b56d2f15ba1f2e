//! The configuration that a project or a user starts with.

use crate::hooks::{
    Hook, checkpoint, commit_lint, context, format, git_dirty, guard, inject_todo, mask, notify,
    protect, secrets,
};
use crate::policy::{Layer, Policy, Scope};
use crate::project::Project;
use crate::{engine, git};

const FOR_A_PROJECT: &[&Hook] = &[
    &protect::HOOK,
    &guard::HOOK,
    &secrets::HOOK,
    &mask::HOOK,
    &checkpoint::HOOK,
    &format::HOOK,
    &context::COMPACT_REMINDER,
];
const FOR_A_USER: &[&Hook] = &[
    &protect::HOOK,
    &guard::HOOK,
    &secrets::HOOK,
    &mask::HOOK,
    &checkpoint::HOOK,
    &notify::HOOK,
    &git_dirty::HOOK,
    &inject_todo::HOOK,
];

/// What a starter section holds besides its header.
const SECTION_BODIES: &[(&str, &str)] = &[
    ("protect", "# deny = [\"legacy/\"]\n"),
    ("guard", "# protected-branches = [\"main\", \"release/*\"]\n"),
    ("compact-reminder", "# text = \"Run the tests before you commit.\"\n"),
    ("inject-todo", "only-changes = true\n"),
];

pub const PREAMBLE: &str = "\
# A section turns its hook on. `hookbelt list` shows them all, and
# `hookbelt HOOK --help` a hook's options: `--max-length 72` is `max-length = 72` here.
";

pub fn text(project: &Project, scope: Scope) -> String {
    let mut hooks = if scope == Scope::User { FOR_A_USER } else { FOR_A_PROJECT }.to_vec();
    if scope != Scope::User && follows_conventional_commits(project) {
        hooks.push(&commit_lint::HOOK);
    }
    let sections = hooks.into_iter().map(section);
    let version = concat!(env!("CARGO_PKG_VERSION_MAJOR"), ".", env!("CARGO_PKG_VERSION_MINOR"));
    format!("{PREAMBLE}min-version = \"{version}\"\n{}", sections.collect::<String>())
}

fn section(hook: &Hook) -> String {
    let body = SECTION_BODIES.iter().find(|(name, _)| *name == hook.name).map_or("", |(_, it)| it);
    format!("\n# {}\n[{}]\n{body}", hook.about, hook.name)
}

/// A file's `text` without the comments that [`text`] wrote about `hook`.
pub fn without_comments_on(hook: &Hook, text: &str) -> String {
    let section = section(hook);
    let is_ours = |line: &str| line.starts_with('#') && section.lines().any(|it| it == line);
    text.split_inclusive('\n').filter(|line| !is_ours(line.trim_end())).collect()
}

/// At least four in five of the latest commits do, merges and the first commit aside.
fn follows_conventional_commits(project: &Project) -> bool {
    const SAMPLE: usize = 30;
    let Some(repository) = git::open(&project.root) else { return false };
    let mut commits = git::recent_commits(&repository, SAMPLE);
    commits.retain(|commit| !commit.subject.starts_with("Merge "));
    let is_conventional = |commit: &git::CommitSummary| {
        crate::commits::message::problems(&Default::default(), &commit.subject).is_empty()
    };
    // "Initial commit" says nothing about a team's habits.
    commits.pop_if(|oldest| !is_conventional(oldest));
    let conventional = commits.iter().filter(|commit| is_conventional(commit)).count();
    conventional > 0 && conventional * 5 >= commits.len() * 4
}

/// The plugin's policy: the user's starter set, and every layer on top of it.
pub fn plugin_policy(project: &Project) -> Policy {
    let mut policy = engine::empty_policy();
    let text = text(project, Scope::User);
    policy.add(Layer { scope: Scope::User, path: "the plugin's starter set".into(), text });
    policy.read_all(project);
    policy
}
