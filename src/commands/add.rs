//! `hookbelt add` and `hookbelt remove`: hooks and recipes in and out of one layer's files.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Arg, ArgMatches};

use super::recipes::{self, Recipe};
use super::setup::{self, Setup, switch};
use super::terminal::{DIM, WARN, complain, paint, say};
use super::{Command, init, serve};
use crate::client::settings;
use crate::config::{ConfigText, Layer, Source};
use crate::hooks::{self, Caller};
use crate::project::Project;
use crate::{files, state};

pub const ADD: Command = Command { define: define_add, run: add };
pub const REMOVE: Command = Command { define: define_remove, run: remove };

fn names() -> Arg {
    Arg::new("names")
        .value_name("NAME")
        .num_args(1..)
        .help("Hooks or recipes; `hookbelt list` shows them")
}

fn define_add() -> clap::Command {
    clap::Command::new("add")
        .about("Turn on hooks or recipes")
        .arg(names().required(true))
        .args(setup::flags())
        .arg(switch("print", "Show the snippet to paste, and change nothing"))
}

fn define_remove() -> clap::Command {
    clap::Command::new("remove")
        .about("Turn off hooks or recipes")
        .arg(names().required_unless_present("all"))
        .args(setup::flags())
        .arg(
            switch("all", "Take every hookbelt entry out of the settings; hookbelt.toml stays")
                .conflicts_with("names"),
        )
}

fn named(matches: &ArgMatches) -> Result<Vec<&'static Recipe>> {
    matches
        .get_many::<String>("names")
        .into_iter()
        .flatten()
        .map(|name| recipes::find(name))
        .collect()
}

fn add(matches: &ArgMatches) -> Result<ExitCode> {
    let recipes = named(matches)?;
    if matches.get_flag("print") {
        recipes.into_iter().for_each(print);
        return Ok(ExitCode::SUCCESS);
    }
    let project = setup::project_here()?;
    let mut setup = Setup::open(&project, matches)?;
    let before = setup.planned();
    let is_on = setup.config().map(|config| move |name: &str| config.is_on(name))?;
    let mut text = ConfigText::new(setup.config_text.as_deref().unwrap_or_default());
    for recipe in &recipes {
        for key in text
            .add(&ConfigText::new(&recipe.sections()), (!recipe.is_hook()).then_some(recipe.name))
        {
            say(paint(WARN, format_args!("{key} keeps the value that you gave it.")));
        }
        for (event, matcher, handler) in recipe.other_handlers() {
            if !setup.settings.handlers().contains(&handler) {
                setup.settings.append(&event, matcher.as_deref(), &handler)?;
            }
        }
    }
    setup.config_text = Some(text.text()).filter(|text| !text.is_empty()).or(setup.config_text);
    setup.register().context(
        "the recipe does not fit this file's layout; paste it from `hookbelt add --print`",
    )?;
    if !setup.is_dry_run && setup.planned() != before {
        // Without the note, `remove` still works; it may just leave an empty file or list behind.
        let _ = remember(&setup, &recipes, &before);
    }
    setup.finish()?;
    let config = setup.config()?;
    let new: Vec<_> =
        Caller::Run.hooks(&config).map(|hook| hook.name).filter(|name| !is_on(name)).collect();
    if let Some(first) = new.first().filter(|_| !setup.is_dry_run) {
        let options = paint(DIM, format_args!("(for options: hookbelt {first} --help)"));
        say(format_args!("Turned on: {} {options}", new.join(", ")));
    }
    Ok(ExitCode::SUCCESS)
}

/// Labels go to standard error, so that a single snippet can be piped.
fn print(recipe: &Recipe) {
    complain(paint(DIM, "For .claude/settings.json:"));
    say(recipe.settings.trim_end());
    if recipe.config.contains('[') {
        complain(paint(DIM, "\nFor .claude/hookbelt.toml:"));
        say(recipe.config.trim_end());
    }
}

fn remove(matches: &ArgMatches) -> Result<ExitCode> {
    let recipes = named(matches)?;
    let project = setup::project_here()?;
    let mut setup = Setup::open(&project, matches)?;
    if matches.get_flag("all") {
        let of_recipes: Vec<_> = recipes::RECIPES.iter().flat_map(Recipe::other_handlers).collect();
        setup.settings.remove(|handler| {
            settings::hookbelt_arguments(handler).is_some()
                || of_recipes.iter().any(|(.., it)| it == handler)
        });
        return setup.finish().map(|()| ExitCode::SUCCESS);
    }
    match recall(&setup, &recipes) {
        Some(original) => setup.write(original)?,
        None => take_out(&mut setup, &recipes).and_then(|()| setup.finish())?,
    }
    if !setup.is_dry_run {
        recipes.iter().for_each(|recipe| warn_if_still_on(&project, recipe.name));
    }
    Ok(ExitCode::SUCCESS)
}

fn warn_if_still_on(project: &Project, name: &str) {
    let config = hooks::load_config(project);
    let turns_it_on = |source: &Source| {
        let mut alone = hooks::empty_config();
        alone.read(source.layer, &source.path);
        config.is_on(name) && alone.is_on(name)
    };
    for source in config.sources.iter().filter(|source| turns_it_on(source)) {
        let flag = match source.layer {
            Layer::User => " --user",
            Layer::Local => " --local",
            _ => "",
        };
        let file = project.show(&source.path);
        say(paint(
            WARN,
            format_args!("{name} is still on in {file}: hookbelt remove{flag} {name}"),
        ));
    }
    if serve::pasted_hooks(project).iter().any(|(hook, _)| hook.name == name) {
        say(paint(WARN, format_args!("{name} is still pasted into another settings file.")));
    }
}

fn take_out(setup: &mut Setup, recipes: &[&Recipe]) -> Result<()> {
    // Removing the section that has the mistake is a fair way to mend a file.
    let needed_before = setup.needs().unwrap_or_default();
    let named = recipes.iter().filter_map(|recipe| hooks::find(recipe.name));
    let text = setup.config_text.clone().unwrap_or_default();
    let mut text =
        ConfigText::new(&named.fold(text, |text, hook| init::without_comments_on(hook, &text)));
    for recipe in recipes {
        if let Some(hook) = hooks::find(recipe.name) {
            let top_level =
                hook.options.iter().filter(|option| option.top_level).map(|option| option.name);
            top_level.chain([hook.name]).for_each(|key| text.remove_sections(key));
        } else {
            text.remove(&ConfigText::new(recipe.config), recipe.name);
        }
        let others = recipe.other_handlers();
        setup.settings.remove(|handler| {
            let is_pasted = settings::hookbelt_arguments(handler)
                .is_some_and(|it| it.first().is_some_and(|it| it == recipe.name));
            is_pasted || others.iter().any(|(.., it)| it == handler)
        });
    }
    setup.config_text = setup.config_text.as_ref().map(|_| text.text());
    let needed = setup.needs()?;
    for old in &needed_before {
        setup.settings.narrow(old, needed.iter().find(|need| need.event == old.event));
    }
    Ok(())
}

/// Where the files' texts from before an `add` are noted, for as long as they stay as it left them.
/// Nothing else can tell an empty file or list that was there from one that `add` made.
fn note_path(setup: &Setup, recipes: &[&Recipe]) -> Result<PathBuf> {
    let mut names: Vec<_> = recipes.iter().map(|recipe| recipe.name).collect();
    names.sort_unstable();
    Ok(state::cache_folder()?.join("added").join(state::digest((
        &setup.config_file.path,
        names,
        setup.planned(),
    ))))
}

fn remember(setup: &Setup, recipes: &[&Recipe], before: &[Option<String>; 2]) -> Result<()> {
    let path = note_path(setup, recipes)?;
    state::create_private(path.parent().unwrap_or(&path))?;
    Ok(std::fs::write(path, serde_json::to_vec(before)?)?)
}

fn recall(setup: &Setup, recipes: &[&Recipe]) -> Option<[Option<String>; 2]> {
    let original: [Option<String>; 2] =
        serde_json::from_slice(&files::read(&note_path(setup, recipes).ok()?).ok()??).ok()?;
    // If `add` only registered a hook that was already on, undoing that would not turn it off.
    (original[0] != setup.config_text || recipes.iter().all(|recipe| !recipe.is_hook()))
        .then_some(original)
}
