//! `hookbelt add`: hooks and recipes into one layer's files.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::ArgMatches;

use super::hook_options::{self, HookOptions};
use super::{Recipe, named, names, originals};
use crate::commands::other_agents;
use crate::commands::setup::{self, Mode, Setup, switch};
use crate::commands::terminal::{DIM, WARN, complain, paint, say};
use crate::commands::{Subcommand, list};
use crate::engine::Caller;
use crate::hooks::approve;
use crate::policy::{ConfigText, PathRules, Policy, Protection, Scope};
use crate::project::Project;

pub const COMMAND: Subcommand = Subcommand { define, run };

fn define() -> clap::Command {
    clap::Command::new("add")
        .about("Turn on hooks or recipes")
        .arg(names().required(true))
        .args(setup::flags())
        .arg(switch("print", "Show the snippet to paste, and change nothing"))
        .args(hook_options::flags())
        .after_help("A hook's options may follow it: hookbelt add protect --deny legacy/")
}

fn run(matches: &ArgMatches) -> Result<ExitCode> {
    let recipes = named(matches)?;
    let given = HookOptions::of(&recipes, matches)?;
    let section = given.as_ref().map(HookOptions::section);
    if matches.get_flag("print") {
        recipes.iter().for_each(|it| print(it, section.as_deref().unwrap_or(it.config)));
        return Ok(ExitCode::SUCCESS);
    }
    let project = setup::project_here()?;
    let mut setup = Setup::open(&project, matches)?;
    let before = setup.planned();
    let is_on = setup.policy().map(|policy| move |name: &str| policy.is_on(name))?;
    let mut text = ConfigText::new(setup.config_text.as_deref().unwrap_or_default());
    recipes.iter().flat_map(|recipe| recipe.keys()).for_each(|key| text.turn_on(key));
    given.iter().for_each(|given| given.overrule(&mut text));
    for recipe in &recipes {
        match recipe.require_sections(&text, &setup.config_file.path) {
            Err(_) if given.is_none() && is_on(recipe.name) => continue,
            checked => checked?,
        }
        let sections = section.clone().or_else(|| first_approvals(recipe, &setup, &project.root));
        let sections = ConfigText::new(&sections.unwrap_or_else(|| recipe.sections()));
        for key in text.add(&sections, (!recipe.is_hook()).then_some(recipe.name)) {
            say(paint(WARN, format_args!("{key} keeps the value that you gave it.")));
        }
        for other in recipe.other_handlers() {
            if !setup.settings.handlers().contains(&other.handler) {
                setup.settings.append(&other.event, other.matcher.as_deref(), &other.handler)?;
            }
        }
    }
    setup.config_text = Some(text.text()).filter(|text| !text.is_empty()).or(setup.config_text);
    if setup.serves_claude() {
        let is_first = !setup.settings.calls_run();
        setup.register().context(
            "the recipe does not fit this file's layout; paste it from `hookbelt add --print`",
        )?;
        if is_first {
            setup.settings.explain_if_not_installed()?;
        }
    }
    other_agents::write(&setup, &other_agents::register(&project, setup.scope, &[])?)?;
    if setup.mode == Mode::Write && given.is_none() && setup.planned() != before {
        // Without the note, `remove` still works; it may just leave an empty file or list behind.
        let _ = originals::remember(&setup, &recipes, &before);
    }
    setup.finish_with_copies(&setup.planned())?;
    let policy = setup.policy()?;
    list::warn_of_overruled(&project, &policy);
    if let Some(given) = &given {
        warn_if_still_listed(&project, &policy, given.exempted_paths());
    }
    let new: Vec<_> =
        Caller::Run.hooks(&policy).map(|hook| hook.name).filter(|name| !is_on(name)).collect();
    if let Some(first) = new.first().filter(|_| setup.mode == Mode::Write) {
        let options = paint(DIM, format_args!("(for options: hookbelt {first} --help)"));
        say(format_args!("Turned on: {} {options}", new.join(", ")));
    }
    let old = recipes.iter().filter(|it| it.is_hook() && given.is_none() && is_on(it.name));
    old.for_each(|recipe| say(format_args!("{} was on already.", recipe.name)));
    if setup.scope == Scope::User {
        other_agents::suggest_for_user(&project);
    }
    Ok(ExitCode::SUCCESS)
}

/// An `allow` lifts only the entries of its own file, and the built-in ones.
fn warn_if_still_listed(project: &Project, policy: &Policy, paths: Vec<&str>) {
    let Ok(rules) = PathRules::of(project, policy) else { return };
    for path in paths {
        let inner = if path.ends_with('/') { "file" } else { "" };
        let file =
            project.resolve(&format!("{}{inner}", path.trim_start_matches('/')), &project.root);
        if let Some(Protection::Listed { pattern, .. }) = rules.guards(&file) {
            let text = format!(
                "{path} stays protected: another file lists `{pattern}`, and only that file can \
                 make an exception. `hookbelt list --policy` shows which."
            );
            say(paint(WARN, text));
        }
    }
}

/// approve does nothing without a list, so it starts with one, unless the person has their own.
fn first_approvals(recipe: &Recipe, setup: &Setup, root: &Path) -> Option<String> {
    let present = setup.config_text.as_deref().unwrap_or_default().parse::<toml::Table>().ok()?;
    let has_list = present.get(recipe.name).is_some_and(|it| it.get("commands").is_some());
    let project = (setup.scope != Scope::User).then_some(root);
    (recipe.name == approve::HOOK.name && !has_list).then(|| approve::starter_section(project))
}

/// Labels go to standard error, so that a single snippet can be piped.
fn print(recipe: &Recipe, config: &str) {
    complain(paint(DIM, "For .claude/settings.json:"));
    say(recipe.settings.trim_end());
    if config.contains('[') {
        complain(paint(DIM, "\nFor .claude/hookbelt.toml:"));
        say(config.trim_end());
    }
}
