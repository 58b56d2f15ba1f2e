//! A hook's options as flags of `add`, as in `hookbelt add protect --deny legacy/`.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use clap::{Arg, ArgMatches};

use super::Recipe;
use crate::hooks::{self, HOOKS, Hook};
use crate::policy::{ConfigText, Kind, Opt, Options, path_rules};

pub struct HookOptions {
    hook: &'static Hook,
    options: Options,
}

/// Which hook is meant is known only once the line is parsed, so the options of all are taken.
fn all_options() -> impl Iterator<Item = &'static Opt> {
    let options = HOOKS.iter().flat_map(|hook| own_options(hook));
    options.map(|option| (option.name, option)).collect::<BTreeMap<_, _>>().into_values()
}

fn own_options(hook: &Hook) -> impl Iterator<Item = &'static Opt> + use<> {
    hook.options.iter().copied().filter(|option| !matches!(option.kind, Kind::Tables(_)))
}

pub fn flags() -> impl Iterator<Item = Arg> {
    all_options().map(|option| option.to_flag().hide(true))
}

impl HookOptions {
    /// `None` if the line has no hook's option.
    pub fn of(recipes: &[&Recipe], matches: &ArgMatches) -> Result<Option<Self>> {
        let names = all_options().map(|option| option.name);
        let given: Vec<_> = names.filter(|name| matches.contains_id(name)).collect();
        let Some(first) = given.first() else { return Ok(None) };
        let (Some(hook), [_]) = (recipes.first().and_then(|it| hooks::find(it.name)), recipes)
        else {
            bail!("`--{first}` is an option of a hook: add that hook alone");
        };
        for name in given {
            ensure!(
                own_options(hook).any(|option| option.name == name),
                "{0} has no option `--{name}`; `hookbelt {0} --help` lists them",
                hook.name
            );
        }
        let options = Options::from_flags(own_options(hook), matches)?;
        options.check()?;
        Ok(Some(Self { hook, options }))
    }

    /// The flags of a pasted hook, given its command line from the hook's name on.
    pub fn pasted(recipe: &Recipe, words: &[String]) -> Option<Self> {
        let matches = clap::Command::new("").args(flags()).try_get_matches_from(words).ok()?;
        Self::of(&[recipe], &matches).ok()?
    }

    /// What is given to protect's `allow`.
    pub fn exempted_paths(&self) -> Vec<&str> {
        let is_protect = self.hook.name == path_rules::SECTION;
        if is_protect { self.options.list(&path_rules::ALLOW) } else { Vec::new() }
    }

    /// Whether `text` can take these options and keep all that it has.
    pub fn fits(&self, text: &ConfigText) -> bool {
        let section = ConfigText::new(&self.section());
        self.options.as_toml().all(|(it, _)| it.adds_up || !text.has_key(&section, it.name))
    }

    /// As it is written in `hookbelt.toml`.
    pub fn section(&self) -> String {
        let header = match self.hook.options.iter().find(|option| option.top_level) {
            Some(list) => format!("[[{}]]", list.name),
            None => format!("[{}]", self.hook.name),
        };
        let keys =
            self.options.as_toml().map(|(option, value)| format!("{} = {value}\n", option.name));
        format!("{header}\n{}", keys.collect::<String>())
    }

    /// What is asked for by name replaces what the file had, unless it is a list that adds up.
    pub fn overrule(&self, text: &mut ConfigText) {
        let section = ConfigText::new(&self.section());
        for (option, value) in self.options.as_toml().filter(|(option, _)| !option.adds_up) {
            text.replace(&section, option.name, value);
        }
    }
}
