//! The signs by which a project shows that it uses a tool.

use std::path::Path;

use super::{Folder, Source, Trail};

/// What every table of tools says about a row.
pub struct Tool {
    pub name: &'static str,
    pub source: Source<'static>,
    /// Lists of extensions and file names, each separated by spaces.
    pub takes: &'static [&'static str],
    /// In one folder, these beat every tool's hints.
    pub configured_by: &'static [Sign],
    pub hinted_by: &'static [Sign],
    /// Its hints count for nothing where this tool shows any sign above the file.
    pub yields_to: Option<&'static Tool>,
}

pub enum Sign {
    /// Any of these names, separated by spaces.
    File(&'static str),
    /// This stem with any of these extensions.
    FileAs(&'static str, &'static str),
    /// Any of these TOML or JSON files has a value at this JSON pointer.
    Key(&'static str, &'static str),
    /// A line of this file starts with any of these words.
    Line(&'static str, &'static str),
    NpmDependency(&'static str),
    PythonDependency(&'static str),
    PreCommitHook(&'static str),
    /// Returns what it saw.
    Other(fn(&Trail, &Folder) -> Option<String>),
}

/// A row of a table that applies to a file.
pub struct Found<'a, Row> {
    pub row: &'a Row,
    pub folder: &'a Folder,
    /// The sign in words that start with the file that shows it.
    pub sign: String,
}

impl Tool {
    /// A tool on PATH with no signs, to build on with `..Tool::new(…)`.
    pub const fn new(name: &'static str, takes: &'static [&'static str]) -> Self {
        let source = Source::Path(name);
        Self { name, source, takes, configured_by: &[], hinted_by: &[], yields_to: None }
    }

    pub fn takes(&self, file: &Path) -> bool {
        self.takes.iter().any(|kinds| super::is_one_of(file, kinds))
    }

    fn configuration(&self, trail: &Trail, folder: &Folder) -> Option<String> {
        self.configured_by.iter().find_map(|sign| sign.seen(trail, folder))
    }

    fn hint(&self, trail: &Trail, folder: &Folder) -> Option<String> {
        let hint = self.hinted_by.iter().find_map(|sign| sign.seen(trail, folder))?;
        let shows = |rival: &Tool| {
            let sign_in = |it| rival.configuration(trail, it).or_else(|| rival.hint(trail, it));
            trail.folders().find_map(sign_in).is_some()
        };
        (!self.yields_to.is_some_and(shows)).then_some(hint)
    }
}

impl Trail {
    /// The rows with the nearest and strongest signs, in the order given.
    pub fn detect<'a, Row: AsRef<Tool>>(&'a self, rows: &[&'a Row]) -> Vec<Found<'a, Row>> {
        for folder in self.folders() {
            for look in [Tool::configuration, Tool::hint] {
                let see = |&row: &&'a Row| {
                    Some(Found { row, folder, sign: look(row.as_ref(), self, folder)? })
                };
                let found: Vec<_> = rows.iter().filter_map(see).collect();
                if !found.is_empty() {
                    return found;
                }
            }
        }
        Vec::new()
    }
}

impl<Row> Found<'_, Row> {
    /// The sign, with its file named from the root of the checkout.
    pub fn reason(&self, trail: &Trail) -> String {
        match crate::paths::within(&self.folder.path, &trail.checkout) {
            Some(folder) if !folder.is_empty() => format!("{folder}/{}", self.sign),
            _ => self.sign.clone(),
        }
    }
}

impl Sign {
    fn seen(&self, trail: &Trail, folder: &Folder) -> Option<String> {
        match *self {
            Self::File(names) => names.split(' ').find(|name| folder.has(name)).map(Into::into),
            Self::FileAs(stem, extensions) => {
                let mut names = extensions.split(' ').map(|it| format!("{stem}.{it}"));
                names.find(|name| folder.has(name))
            }
            Self::Key(names, pointer) => {
                let name =
                    names.split(' ').find(|it| folder.document(it).pointer(pointer).is_some());
                Some(format!("{} has {}", name?, pointer[1..].replace('/', ".")))
            }
            Self::Line(name, starts) => {
                let text = folder.text(name);
                let is_there = |start: &&str| text.lines().any(|it| it.trim().starts_with(start));
                Some(format!("{name} has {}", starts.split(' ').find(is_there)?))
            }
            Self::NpmDependency(package) => {
                folder.depends_on_npm(package).then(|| format!("package.json lists {package}"))
            }
            Self::PythonDependency(package) => {
                Some(format!("{} lists {package}", folder.depends_on_python(package)?))
            }
            Self::PreCommitHook(id) => {
                folder.has_pre_commit_hook(id).then(|| format!(".pre-commit-config.yaml runs {id}"))
            }
            Self::Other(look) => look(trail, folder),
        }
    }
}

pub const BIOME_CONFIGURATIONS: [&str; 4] =
    ["biome.json", "biome.jsonc", ".biome.json", ".biome.jsonc"];

/// The biome configuration in `folder`, if it leaves `part` (`formatter` or `linter`) on for the file.
pub fn biome_enables(part: &str, trail: &Trail, folder: &Folder) -> Option<String> {
    let name = BIOME_CONFIGURATIONS.into_iter().find(|name| folder.has(name))?;
    let config = folder.document(name);
    let languages = [("json", "json jsonc"), ("css", "css"), ("graphql", "graphql gql")];
    let language = languages.iter().find(|(_, kinds)| trail.is_one_of(kinds));
    let for_language = &config[language.map_or("javascript", |(name, _)| name)][part]["enabled"];
    let enabled = for_language.as_bool().or(config[part]["enabled"].as_bool());
    // A nested configuration inherits, so the root one decides where this one is silent.
    let is_nested = config["root"] == false || config["extends"] == "//";
    enabled.unwrap_or(!is_nested).then(|| name.to_owned())
}
