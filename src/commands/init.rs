//! `hookbelt init`: a starter configuration, and `hookbelt run` registered for it.

use std::process::ExitCode;

use anyhow::Result;
use clap::ArgMatches;

use super::setup::{self, Setup, switch};
use super::terminal::{BOLD, WARN, paint, say};
use super::{Command, git_hooks, recipes};
use crate::config::{self, Layer};
use crate::hooks::{self, Caller, Hook, commit_lint};
use crate::project::Project;
use crate::{git, process};

pub const COMMAND: Command = Command { define, run };

const FOR_A_PROJECT: &[&str] = &["protect", "guard", "secrets", "format", "compact-reminder"];
const FOR_A_USER: &[&str] = &["protect", "guard", "secrets", "notify", "git-dirty", "inject-todo"];

/// What a starter section holds besides its header.
const SECTION_BODIES: &[(&str, &str)] = &[
    ("protect", "# deny = [\"legacy/\"]\n"),
    ("guard", "# protected-branches = [\"main\", \"release/*\"]\n"),
    ("compact-reminder", "# text = \"Run the tests before you commit.\"\n"),
    ("inject-todo", "only-changes = true\n"),
];

const PREAMBLE: &str = "\
# A section turns its hook on. `hookbelt list` shows them all, and
# `hookbelt HOOK --help` a hook's options: `--max-length 72` is `max-length = 72` here.
";

fn define() -> clap::Command {
    clap::Command::new("init")
        .about("Write a starter hookbelt.toml and register it with Claude Code")
        .args(setup::flags())
        .arg(switch("strict", "Block tool calls on a machine where hookbelt is not installed"))
        .arg(switch(
            "git-hooks",
            "Also check people's commits, with git's pre-commit and commit-msg",
        ))
}

fn run(matches: &ArgMatches) -> Result<ExitCode> {
    let project = setup::project_here()?;
    let mut setup = Setup::open(&project, matches)?;
    if setup.config_text.is_none() {
        // Personal settings start out empty beside a team's, which they would otherwise widen.
        let follows_team = setup.layer == Layer::Local
            && setup.config()?.sources.iter().any(|it| it.layer == Layer::Project);
        setup.config_text =
            Some(if follows_team { PREAMBLE.to_owned() } else { starter(&project, setup.layer) });
    }
    setup.register()?;
    if matches.get_flag("strict") {
        setup.settings.block_on_failure();
    }
    let config = setup.config()?;
    setup.finish()?;
    if matches.get_flag("git-hooks") {
        git_hooks::install(&project, matches.get_flag("dry-run"))?;
    }

    let on: Vec<_> = Caller::Run.hooks(&config).map(|hook| hook.name).collect();
    say(format_args!("\nOn: {}", if on.is_empty() { "nothing".to_owned() } else { on.join(", ") }));
    let has_local = config::locations(&project)
        .iter()
        .any(|(layer, path)| *layer == Layer::Local && path.exists());
    if setup.layer == Layer::Project && !has_local {
        say(
            "Claude Code ignores these settings when it is started in a subfolder. To cover that,\n\
             also run `hookbelt init --local` or `hookbelt init --user` here.",
        );
    }
    if process::find_on_path("hookbelt").is_err() {
        say(paint(
            WARN,
            "hookbelt is not on PATH, so Claude Code will not find it. Install it first.",
        ));
    }
    let texts: Vec<_> = config.sources.iter().map(|source| source.text.as_str()).collect();
    let fitting = recipes::fitting(&project, &texts.join("\n"));
    if setup.layer != Layer::User && !fitting.is_empty() {
        say(format_args!(
            "Recipes that fit this project: {}",
            paint(BOLD, format_args!("hookbelt add {}", fitting.join(" ")))
        ));
    }
    say(format_args!("Check it: {}", paint(BOLD, "hookbelt try edit .env")));
    Ok(ExitCode::SUCCESS)
}

/// The text of a new configuration file.
pub fn starter(project: &Project, layer: Layer) -> String {
    let mut names = if layer == Layer::User { FOR_A_USER } else { FOR_A_PROJECT }.to_vec();
    if layer != Layer::User && follows_conventional_commits(project) {
        names.push(commit_lint::HOOK.name);
    }
    let sections = names.into_iter().filter_map(hooks::find).map(section);
    let version = concat!(env!("CARGO_PKG_VERSION_MAJOR"), ".", env!("CARGO_PKG_VERSION_MINOR"));
    format!("{PREAMBLE}min-version = \"{version}\"\n{}", sections.collect::<String>())
}

fn section(hook: &Hook) -> String {
    let body = SECTION_BODIES.iter().find(|(name, _)| *name == hook.name).map_or("", |(_, it)| it);
    format!("\n# {}\n[{}]\n{body}", hook.about, hook.name)
}

/// `text` without the comments that [`starter`] wrote about `hook`.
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
    let is_conventional = |commit: &git::Commit| {
        commit_lint::problems(&Default::default(), &commit.subject).is_empty()
    };
    // "Initial commit" says nothing about a team's habits.
    commits.pop_if(|oldest| !is_conventional(oldest));
    let conventional = commits.iter().filter(|commit| is_conventional(commit)).count();
    conventional > 0 && conventional * 5 >= commits.len() * 4
}
