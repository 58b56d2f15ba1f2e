//! `hookbelt add` and `hookbelt remove`: hooks and recipes in and out of one layer's files.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Arg, ArgMatches};

use super::recipes::{self, Recipe};
use super::setup::{self, Setup, switch};
use super::terminal::{DIM, WARN, complain, paint, say};
use super::{Command, serve};
use crate::client::settings;
use crate::config::ConfigText;
use crate::{files, hooks, state};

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
    for hook in recipes
        .iter()
        .filter_map(|recipe| hooks::find(recipe.name))
        .filter(|hook| !is_on(hook.name))
    {
        say(paint(DIM, format_args!("Options for [{0}]: hookbelt {0} --help", hook.name)));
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
    let (config, pasted) = (hooks::load_config(&project), serve::pasted_hooks(&project));
    let is_still_on =
        |name: &str| config.is_on(name) || pasted.iter().any(|(hook, _)| hook.name == name);
    for recipe in recipes.iter().filter(|recipe| !setup.is_dry_run && is_still_on(recipe.name)) {
        say(paint(
            WARN,
            format_args!(
                "{} is still on in another file; try --user, --local or neither.",
                recipe.name
            ),
        ));
    }
    Ok(ExitCode::SUCCESS)
}

fn take_out(setup: &mut Setup, recipes: &[&Recipe]) -> Result<()> {
    // Removing the section that has the mistake is a fair way to mend a file.
    let needed_before = setup.needs().unwrap_or_default();
    let mut text = ConfigText::new(setup.config_text.as_deref().unwrap_or_default());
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
