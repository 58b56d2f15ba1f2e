//! One layer's two files, as `init`, `add` and `remove` change them: all in memory, then saved.

use std::path::Path;

use anyhow::{Context, Result};
use clap::{Arg, ArgAction, ArgMatches};

use super::terminal::{DIM, GOOD, paint, say, show_diff};
use crate::client::Need;
use crate::client::settings::Settings;
use crate::config::{self, Config, Layer, Source};
use crate::files::TextFile;
use crate::git;
use crate::hooks::{self, Caller};
use crate::project::Project;

pub struct Setup<'a> {
    project: &'a Project,
    pub layer: Layer,
    pub is_dry_run: bool,
    pub config_file: TextFile,
    /// What the configuration file is to hold. `None` for no file.
    pub config_text: Option<String>,
    pub settings_file: TextFile,
    pub settings: Settings,
}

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

impl<'a> Setup<'a> {
    pub fn open(project: &'a Project, matches: &ArgMatches) -> Result<Self> {
        let in_project = project.root.join(".claude");
        let (layer, folder) = match (matches.get_flag("user"), matches.get_flag("local")) {
            (true, _) => (Layer::User, project.user_folder().context("there is no home folder")?),
            (_, true) => (Layer::Local, in_project),
            _ if project.user_folder().as_ref() == Some(&in_project) => (Layer::User, in_project),
            _ => (Layer::Project, in_project),
        };
        let (config_name, settings_name) = match layer {
            Layer::Local => (config::LOCAL_FILE_NAME, "settings.local.json"),
            _ => (config::FILE_NAME, "settings.json"),
        };
        let setup =
            Self::new(project, layer, &folder.join(config_name), &folder.join(settings_name))?;
        Ok(Self { is_dry_run: matches.get_flag("dry-run"), ..setup })
    }

    pub fn new(project: &'a Project, layer: Layer, config: &Path, settings: &Path) -> Result<Self> {
        let config_file = TextFile::open(config)?;
        Ok(Self {
            project,
            layer,
            is_dry_run: false,
            config_text: config_file.text.clone(),
            config_file,
            settings_file: TextFile::open(settings)?,
            settings: Settings::open(settings)?,
        })
    }

    /// The configuration that this layer's settings must serve, with the planned text in place.
    /// The team's file never depends on one person's; the user's covers a start in a subfolder.
    pub fn config(&self) -> Result<Config> {
        let mut config = hooks::empty_config();
        for (layer, path) in config::locations(self.project) {
            if path == self.config_file.path {
                config.add(Source {
                    layer,
                    path,
                    text: self.config_text.clone().unwrap_or_default(),
                });
            } else if self.layer != Layer::Project || layer == Layer::Project {
                config.read(layer, &path);
            }
        }
        let mistake = config.mistakes().next().cloned();
        mistake.map_or(Ok(config), |mistake| Err(mistake.into()))
    }

    /// Nothing at all, while no hook is on.
    pub fn needs(&self) -> Result<Vec<Need>> {
        let config = self.config()?;
        let is_any_on = Caller::Run.hooks(&config).next().is_some();
        Ok(if is_any_on { hooks::needs(Caller::Run, &config) } else { Vec::new() })
    }

    pub fn register(&self) -> Result<()> {
        self.needs()?.iter().try_for_each(|need| self.settings.register(need).map(drop))
    }

    /// What the two files are to hold.
    pub fn planned(&self) -> [Option<String>; 2] {
        let settings = self.settings.text();
        let is_untouched = settings.trim() == "{}"
            && self.settings_file.text.as_deref().is_none_or(|it| it.trim().is_empty());
        [
            self.config_text.clone(),
            if is_untouched { self.settings_file.text.clone() } else { Some(settings) },
        ]
    }

    pub fn finish(&self) -> Result<()> {
        self.write(self.planned())
    }

    pub fn write(&self, texts: [Option<String>; 2]) -> Result<()> {
        for (file, text) in [&self.config_file, &self.settings_file].into_iter().zip(texts) {
            let name = self.project.show(&file.path);
            let outcome = match (&file.text, &text) {
                (None, None) => continue,
                (old, new) if old == new => paint(DIM, "kept   "),
                (old, new) if self.is_dry_run => {
                    show_diff(&name, old.as_deref().unwrap_or(""), new.as_deref().unwrap_or(""));
                    continue;
                }
                (_, None) => delete(&file.path).map(|()| paint(GOOD, "removed"))?,
                (None, Some(text)) => self.save(file, text).map(|()| paint(GOOD, "created"))?,
                (Some(_), Some(text)) => self.save(file, text).map(|()| paint(GOOD, "updated"))?,
            };
            say(format_args!("{outcome} {name}"));
        }
        if self.is_dry_run {
            say("This was a dry run: nothing was written.");
        }
        Ok(())
    }

    fn save(&self, file: &TextFile, text: &str) -> Result<()> {
        if self.layer == Layer::Local {
            git::exclude(&self.project.root, &file.path, "")?;
        }
        file.save(text)
    }
}

fn delete(path: &Path) -> Result<()> {
    std::fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
    // This fails, as it should, unless the folder is now empty.
    let _ = path.parent().map(std::fs::remove_dir);
    Ok(())
}
