//! What shows that a project uses a tool.

use super::project_file::has_type;
use super::{Folder, ProjectFile, ToolSpec, catalogue, scripts};
use crate::paths;

pub const BIOME_CONFIGURATIONS: &[&str] =
    &["biome.json", "biome.jsonc", ".biome.json", ".biome.jsonc"];

/// Something in one folder.
pub enum Marker {
    /// Any of these names.
    File(&'static [&'static str]),
    /// This stem with any of these extensions.
    FileAs(&'static str, &'static [&'static str]),
    /// A file of any of these types.
    FileOfType(&'static [&'static str]),
    /// Any of these files has this text.
    Mentions(&'static [&'static str], &'static str),
    /// Any of these TOML or JSON files has a value at this JSON pointer.
    Key(&'static [&'static str], &'static str),
    /// A line of this file starts with any of these texts.
    Line(&'static str, &'static [&'static str]),
    NpmDependency(&'static str),
    /// `package.json` has a script of any of these names.
    NpmScript(&'static [&'static str]),
    PythonDependency(&'static str),
    Gem(&'static str),
    PreCommitHook(&'static str),
    /// A biome configuration that leaves this part, `formatter` or `linter`, on for the file.
    BiomeEnables(&'static str),
    /// Any of these files, with this marker beside it or above.
    Under(&'static [&'static str], &'static Marker),
}

/// A tool that the project uses for a file.
pub struct Detected<'a> {
    pub tool: &'static ToolSpec,
    /// It holds the marker.
    pub folder: &'a Folder,
    /// The marker in words, such as `web/package.json lists prettier`.
    pub reason: String,
}

/// The tools with the nearest and strongest markers, in the order given.
pub fn detect<'a>(file: &'a ProjectFile, tools: &[&'static ToolSpec]) -> Vec<Detected<'a>> {
    for folder in file.folders() {
        for look in [configuration, hint] {
            let see = |&tool: &&'static ToolSpec| {
                Some(Detected { tool, folder, reason: look(tool, file, folder)? })
            };
            let detected: Vec<_> = tools.iter().filter_map(see).collect();
            if !detected.is_empty() {
                return detected;
            }
        }
    }
    Vec::new()
}

fn configuration(tool: &ToolSpec, file: &ProjectFile, folder: &Folder) -> Option<String> {
    tool.configured_by.iter().find_map(|marker| marker.seen(file, folder))
}

fn hint(tool: &ToolSpec, file: &ProjectFile, folder: &Folder) -> Option<String> {
    let hint = tool.hinted_by.iter().find_map(|marker| marker.seen(file, folder))?;
    let rival = catalogue::with_role(tool.role).find(|it| Some(it.name) == tool.yields_to);
    rival.is_none_or(|rival| detect(file, &[rival]).is_empty()).then_some(hint)
}

impl Marker {
    /// In words that start with the file that shows it, named from the root of the checkout.
    fn seen(&self, file: &ProjectFile, folder: &Folder) -> Option<String> {
        let seen = match *self {
            Self::Under(names, marker) => {
                folder.first_of(names)?;
                let mut upwards = file.folders().filter(|it| folder.path.starts_with(&it.path));
                return upwards.find_map(|above| marker.seen(file, above));
            }
            Self::FileOfType(types) => folder.files_of_type(types).pop(),
            Self::Mentions(names, text) => {
                let name = names.iter().find(|name| folder.text(name).contains(text))?;
                Some(format!("{name} mentions {text}"))
            }
            Self::Gem(name) => folder.depends_on_gem(name).then(|| format!("Gemfile lists {name}")),
            Self::File(names) => folder.first_of(names).map(Into::into),
            Self::FileAs(stem, extensions) => {
                extensions.iter().map(|it| format!("{stem}.{it}")).find(|name| folder.has(name))
            }
            Self::Key(names, pointer) => {
                let name =
                    names.iter().find(|it| folder.document(it).pointer(pointer).is_some())?;
                Some(format!("{name} has {}", pointer[1..].replace('/', ".")))
            }
            Self::Line(name, starts) => {
                let text = folder.text(name).to_lowercase();
                let is_there = |start: &&&str| {
                    let start = start.to_lowercase();
                    text.split(['\n', '\r']).any(|line| line.trim().starts_with(&start))
                };
                Some(format!("{name} has {}", starts.iter().find(is_there)?))
            }
            Self::NpmDependency(package) => {
                folder.depends_on_npm(package).then(|| format!("package.json lists {package}"))
            }
            Self::NpmScript(names) => {
                let name = names.iter().find(|name| scripts::script(folder, name).is_some())?;
                Some(format!("package.json has the script {name}"))
            }
            Self::PythonDependency(package) => {
                Some(format!("{} lists {package}", folder.depends_on_python(package)?))
            }
            Self::PreCommitHook(id) => {
                folder.has_pre_commit_hook(id).then(|| format!(".pre-commit-config.yaml runs {id}"))
            }
            Self::BiomeEnables(part) => biome_enables(part, file, folder).map(Into::into),
        }?;
        Some(match paths::within(&folder.path, &file.checkout) {
            Some(folder) if !folder.is_empty() => format!("{folder}/{seen}"),
            _ => seen,
        })
    }
}

fn biome_enables(part: &str, file: &ProjectFile, folder: &Folder) -> Option<&'static str> {
    const LANGUAGES: [(&str, &[&str]); 4] = [
        ("javascript", catalogue::JAVASCRIPT),
        ("json", &["json", "jsonc"]),
        ("css", &["css"]),
        ("graphql", &["graphql", "graphqls", "gql"]),
    ];
    let name = folder.first_of(BIOME_CONFIGURATIONS)?;
    let config = folder.document(name);
    let language = LANGUAGES.iter().find(|(_, types)| has_type(&file.path, types));
    let for_language = language.and_then(|(name, _)| config[name][part]["enabled"].as_bool());
    let enabled = for_language.or(config[part]["enabled"].as_bool());
    // A nested configuration inherits, so the root one decides where this one is silent.
    let is_nested = config["root"] == false || config["extends"] == "//";
    enabled.unwrap_or(!is_nested).then_some(name)
}
