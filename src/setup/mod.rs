//! One layer's two files, as `init`, `add` and `remove` change them: all in memory, then saved.

pub mod hook_flags;
pub mod registered;
pub mod starter;
pub mod subfolders;

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};
use clap::{Arg, ArgAction, ArgMatches};

use self::subfolders::{Holder, LocalCopies};
use crate::agents;
use crate::agents::claude::settings::Settings;
use crate::agents::claude::{self, Need};
use crate::engine::{self, Caller};
use crate::files::TextFile;
use crate::policy::{self, Layer, Policy, Scope};
use crate::project::Project;
use crate::terminal::{DIM, GOOD, WARN, paint, say, show_diff};
use crate::{git, state};

pub struct Setup<'a> {
    project: &'a Project,
    pub scope: Scope,
    pub mode: Mode,
    pub config_file: TextFile,
    /// What the configuration file is to hold. `None` for no file.
    pub config_text: Option<String>,
    pub settings: Settings,
    _turn: Option<File>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Write,
    DryRun,
}

/// What a layer's configuration and settings hold. `None` for no file.
pub type Texts = [Option<String>; 2];

pub fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).help(help).action(ArgAction::SetTrue)
}

pub fn flags() -> [Arg; 3] {
    [
        switch("user", "For you, in every project"),
        switch("local", "For you, in this project").conflicts_with("user"),
        switch("dry-run", "Show the changes and make none"),
    ]
}

/// A person's command is about the folder that they are in, whatever a client has exported.
pub fn project_here() -> Result<Project> {
    let here = std::env::current_dir().context("cannot tell which folder this is")?;
    Ok(Project::new(&here, &here))
}

/// Commands that write go one after the other, from reading to saving, so that none undoes another.
pub fn wait_for_turn() -> Option<File> {
    state::lock("settings").ok()
}

impl<'a> Setup<'a> {
    pub fn open(project: &'a Project, matches: &ArgMatches) -> Result<Self> {
        let mode = if matches.get_flag("dry-run") { Mode::DryRun } else { Mode::Write };
        let _turn = (mode == Mode::Write).then(wait_for_turn).flatten();
        let is_in_home = claude::user_folder(project) == Some(project.root.join(claude::FOLDER));
        let scope = match (matches.get_flag("user"), matches.get_flag("local")) {
            (_, true) => Scope::Local,
            (false, _) if !is_in_home => Scope::Project,
            _ => Scope::User,
        };
        Ok(Self { mode, _turn, ..Self::of_layer(project, scope)? })
    }

    pub fn of_layer(project: &'a Project, scope: Scope) -> Result<Self> {
        let folder = match scope {
            Scope::User => claude::user_folder(project).context("there is no home folder")?,
            _ => project.root.join(claude::FOLDER),
        };
        let (config_name, settings_name) = match scope {
            Scope::Local => (policy::LOCAL_FILE_NAME, "settings.local.json"),
            _ => (policy::FILE_NAME, "settings.json"),
        };
        let config = if scope == Scope::Project {
            policy::team_file(project)?
        } else {
            folder.join(config_name)
        };
        Self::new(project, scope, &config, &folder.join(settings_name))
    }

    pub fn new(project: &'a Project, scope: Scope, policy: &Path, settings: &Path) -> Result<Self> {
        let config_file = TextFile::open(policy)?;
        Ok(Self {
            project,
            scope,
            mode: Mode::Write,
            config_text: config_file.text.clone(),
            config_file,
            settings: Settings::open(settings)?,
            _turn: None,
        })
    }

    /// The configuration that this layer's settings must serve, with the planned text in place.
    /// The team's file never depends on one person's; the user's covers a start in a subfolder.
    pub fn policy(&self) -> Result<Policy> {
        let mut policy = engine::empty_policy();
        for (scope, path) in policy::locations(self.project) {
            if path == self.config_file.path {
                policy.add(Layer { scope, ..self.planned_layer() });
            } else if self.scope != Scope::Project || scope == Scope::Project {
                policy.read(scope, &path);
            }
        }
        let mistake = policy.mistakes().next().cloned();
        mistake.map_or(Ok(policy), |mistake| Err(mistake.into()))
    }

    /// This layer's planned text alone, with what it extends.
    pub fn own_policy(&self) -> Policy {
        let mut policy = engine::empty_policy();
        policy.add(self.planned_layer());
        policy
    }

    fn planned_layer(&self) -> Layer {
        let text = self.config_text.clone().unwrap_or_default();
        Layer { scope: self.scope, path: self.config_file.path.clone(), text }
    }

    /// Nothing at all, while no hook is on.
    pub fn needs(&self) -> Result<Vec<Need>> {
        let policy = self.policy()?;
        let is_any_on = Caller::Run.hooks(&policy).next().is_some();
        Ok(if is_any_on { engine::needs(Caller::Run, &policy) } else { Vec::new() })
    }

    /// Whether the settings are to follow the policy: not if only other agents were asked for.
    pub fn serves_claude(&self) -> bool {
        let scope = self.scope.min(Scope::Project);
        let settings = claude::settings::locations(self.project).into_iter();
        let mut own = settings
            .filter(|(it, _)| *it.min(&Scope::Project) == scope)
            .flat_map(|(_, it)| Settings::open(&it));
        agents::registered(self.project, scope).is_empty()
            || own.any(|file| file.text().contains("hookbelt"))
    }

    pub fn register(&self) -> Result<()> {
        self.needs()?.iter().try_for_each(|need| self.settings.register(need))
    }

    /// Unregisters what was `needed_before` and no longer is.
    pub fn narrow(&self, needed_before: &[Need]) -> Result<()> {
        let needed = self.needs()?;
        // With the last hook goes what an earlier version of it needed.
        let is_last = needed.is_empty() && !needed_before.is_empty();
        let others = Vec::from_iter(Need::every_event().filter(|_| is_last));
        for old in needed_before.iter().chain(&others) {
            self.settings.narrow(old, needed.iter().find(|need| need.event == old.event));
        }
        Ok(())
    }

    /// What the two files are to hold.
    pub fn planned(&self) -> Texts {
        let settings = self.settings.text();
        let is_untouched = settings.trim() == "{}"
            && self.settings.file.text.as_deref().is_none_or(|it| it.trim().is_empty());
        let settings = if is_untouched { self.settings.file.text.clone() } else { Some(settings) };
        [self.config_text.clone(), settings]
    }

    /// Saves the two files.
    pub fn finish(&self) -> Result<()> {
        self.write(&self.planned()).map(|()| self.conclude())
    }

    /// Saves `texts`, and keeps the copies for a start in a subfolder in step.
    pub fn finish_with_copies(&self, texts: &Texts) -> Result<()> {
        self.write(texts)?;
        if self.scope == Scope::Project
            && let Err(error) = self.write_copies(texts[1].as_deref().unwrap_or_default())
        {
            say(paint(WARN, format_args!("A start in a subfolder is not covered: {error:#}")));
        }
        self.conclude();
        Ok(())
    }

    /// The configuration goes first, so that nothing is registered before it is whole.
    fn write(&self, [config, settings]: &Texts) -> Result<()> {
        for (file, new) in [(&self.config_file, config), (&self.settings.file, settings)] {
            if file.text != *new && self.mode == Mode::Write {
                crate::files::require_writable(&file.path)?;
            }
        }
        self.write_file(&self.config_file, config.as_deref())?;
        self.write_file(&self.settings.file, settings.as_deref())
    }

    fn conclude(&self) {
        if self.mode == Mode::DryRun {
            say("This was a dry run: nothing was written.");
        }
    }

    fn write_copies(&self, settings: &str) -> Result<()> {
        let holder = Holder::of(self.project);
        let Some(mut copies) = LocalCopies::of(&holder, settings)? else { return Ok(()) };
        copies.local.mode = self.mode;
        copies.local.write_file(&copies.local.settings.file, copies.text().as_deref())?;
        if self.mode == Mode::Write { copies.remember() } else { Ok(()) }
    }

    /// Gives `file` this text, or deletes it, and says so.
    pub fn write_file(&self, file: &TextFile, text: Option<&str>) -> Result<()> {
        let name = self.project.show(&file.path);
        let outcome = match (file.text.as_deref(), text) {
            (None, None) => return Ok(()),
            (old, new) if old == new => {
                say(format_args!("{} {name}", paint(DIM, "kept   ")));
                return Ok(());
            }
            (old, new) if self.mode == Mode::DryRun => {
                show_diff(&name, old.unwrap_or_default(), new.unwrap_or_default());
                return Ok(());
            }
            (_, None) => "removed",
            (None, _) => "created",
            _ => "updated",
        };
        self.store(file, text)?;
        say(format_args!("{} {name}", paint(GOOD, outcome)));
        Ok(())
    }

    pub fn store(&self, file: &TextFile, text: Option<&str>) -> Result<()> {
        let Some(text) = text else { return delete(&file.path) };
        if self.scope == Scope::Local {
            git::exclude(&self.project.root, &file.path, "")?;
        }
        file.save(text)
    }
}

fn delete(path: &Path) -> Result<()> {
    crate::files::require_writable(path)?;
    std::fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
    // This fails, as it should, unless the folder is now empty.
    let _ = path.parent().map(std::fs::remove_dir);
    Ok(())
}
