//! The layers of `hookbelt.toml`. A mistake stays with the section that it was made in.

mod editing;
mod file;
mod flags;
mod option;
mod options;
mod values;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use editing::ConfigText;
pub use option::{ENABLED, Kind, Opt, Preset};
pub use options::{Options, Origin, Source};
pub use values::Mistake;

use crate::files;
use crate::project::Project;

pub const FILE_NAME: &str = "hookbelt.toml";
pub const LOCAL_FILE_NAME: &str = "hookbelt.local.toml";

/// Who a setting comes from. Later layers win.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    User,
    Project,
    Local,
    Flags,
}

/// A section that may be written, and its keys.
#[derive(Clone, Copy)]
pub struct Schema {
    pub name: &'static str,
    pub options: &'static [&'static Opt],
}

pub struct Config {
    sections: Vec<Section>,
    /// The files that were read, in order.
    pub sources: Vec<Arc<Source>>,
    /// A mistake that may concern any hook.
    general_mistake: Option<Mistake>,
}

struct Section {
    schema: Schema,
    is_written: bool,
    options: Options,
    mistake: Option<Mistake>,
}

/// Where configuration may be, in the order in which it applies.
pub fn locations(project: &Project) -> Vec<(Layer, PathBuf)> {
    let user = project.user_folder().map(|folder| folder.join(FILE_NAME));
    let mut folders: Vec<_> =
        project.start.ancestors().take_while(|folder| folder.starts_with(&project.root)).collect();
    folders.reverse();
    let in_project = [(Layer::Project, FILE_NAME), (Layer::Local, LOCAL_FILE_NAME)]
        .into_iter()
        .flat_map(|(layer, name)| {
            folders.iter().map(move |folder| (layer, folder.join(".claude").join(name)))
        })
        .filter(|(_, path)| Some(path) != user.as_ref());
    user.iter().map(|path| (Layer::User, path.clone())).chain(in_project).collect()
}

impl Config {
    pub fn empty(schemas: impl IntoIterator<Item = Schema>) -> Self {
        let section = |schema| Section {
            schema,
            is_written: false,
            options: Options::default(),
            mistake: None,
        };
        let sections = schemas.into_iter().map(section).collect();
        Self { sections, sources: Vec::new(), general_mistake: None }
    }

    /// Adds the file at `path`, if there is one, on top of what was read before.
    pub fn read(&mut self, layer: Layer, path: &Path) {
        match files::read_text(path) {
            Ok(Some(text)) => self.add(Source { layer, path: path.to_owned(), text }),
            Ok(None) => {}
            Err(error) => self.blame(None, Mistake { origin: None, message: format!("{error:#}") }),
        }
    }

    /// Adds a pasted hook's flags, which also turn it on.
    pub fn add_flags(&mut self, name: &str, flags: Result<Options, Mistake>) {
        self.extend(name, flags);
    }

    /// Whether the hook is on. With a mistake that hides the answer it is, so that it can say so.
    pub fn is_on(&self, name: &str) -> bool {
        self.general_mistake.is_some()
            || self.section(name).is_some_and(|it| it.is_written && it.options.flag(&ENABLED))
    }

    /// The hook's options, whether or not it is on.
    pub fn options(&self, name: &str) -> Result<&Options, &Mistake> {
        const NO_OPTIONS: &Options = &Options { entries: Vec::new() };
        let section = self.section(name);
        match self.general_mistake.as_ref().or(section.and_then(|it| it.mistake.as_ref())) {
            Some(mistake) => Err(mistake),
            None => Ok(section.map_or(NO_OPTIONS, |section| &section.options)),
        }
    }

    pub fn mistakes(&self) -> impl Iterator<Item = &Mistake> {
        self.general_mistake.iter().chain(self.sections.iter().flat_map(|section| &section.mistake))
    }

    fn section(&self, name: &str) -> Option<&Section> {
        self.sections.iter().find(|section| section.schema.name == name)
    }

    fn extend(&mut self, name: &str, read: Result<Options, Mistake>) {
        let Some(section) = self.sections.iter_mut().find(|it| it.schema.name == name) else {
            return;
        };
        section.is_written = true;
        match read {
            Ok(options) if !section.would_lift_users_entries(&options) => {
                section.options.entries.extend(options.entries);
            }
            Ok(_) => {}
            Err(mistake) => drop(section.mistake.get_or_insert(mistake)),
        }
    }

    /// Records a mistake of one section, or of them all.
    pub fn blame(&mut self, section: Option<&str>, mistake: Mistake) {
        match section {
            Some(name) => self.extend(name, Err(mistake)),
            None => drop(self.general_mistake.get_or_insert(mistake)),
        }
    }
}

impl Section {
    /// A project cannot switch off what the user's own file lists.
    fn would_lift_users_entries(&self, added: &Options) -> bool {
        let by_project = added.origin(&ENABLED).is_some_and(|it| it.source.layer == Layer::Project);
        let mut users = self.options.entries.iter().filter(|it| it.layer() == Layer::User);
        by_project && !added.flag(&ENABLED) && users.any(|entry| entry.option.protects)
    }
}
