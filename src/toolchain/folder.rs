//! One folder, and what its manifests and configuration files say.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

use crate::files;

const NPM_DEPENDENCIES: [&str; 3] = ["devDependencies", "dependencies", "optionalDependencies"];
const PYTHON_DEPENDENCIES: [&str; 9] = [
    "/project/dependencies",
    "/project/optional-dependencies",
    "/dependency-groups",
    "/tool/uv/dev-dependencies",
    "/tool/pdm/dev-dependencies",
    "/tool/hatch/envs",
    "/tool/poetry/dependencies",
    "/tool/poetry/dev-dependencies",
    "/tool/poetry/group",
];
const REQUIREMENTS: [&str; 7] = [
    "requirements.txt",
    "requirements-dev.txt",
    "requirements_dev.txt",
    "requirements-test.txt",
    "dev-requirements.txt",
    "requirements/dev.txt",
    "Pipfile",
];

/// A file that cannot be read says nothing here: the tool that owns it will name the cause.
pub struct Folder {
    pub path: PathBuf,
    documents: RefCell<HashMap<String, Rc<Value>>>,
}

impl Folder {
    pub fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), documents: RefCell::default() }
    }

    pub fn has(&self, name: &str) -> bool {
        self.path.join(name).exists()
    }

    pub fn text(&self, name: &str) -> String {
        files::read_text(&self.path.join(name)).ok().flatten().unwrap_or_default()
    }

    /// A TOML file, or JSON with comments, as one kind of tree. Null if there is none.
    pub fn document(&self, name: &str) -> Rc<Value> {
        let parse = || match self.text(name) {
            text if text.is_empty() => None,
            text if name.ends_with(".toml") => toml::from_str(&text).ok(),
            text => {
                let parsed =
                    jsonc_parser::parse_to_ast(&text, &Default::default(), &Default::default());
                parsed.ok()?.value.map(Value::from)
            }
        };
        let mut known = self.documents.borrow_mut();
        known.entry(name.to_owned()).or_insert_with(|| Rc::new(parse().unwrap_or_default())).clone()
    }

    /// The texts in the list at a JSON pointer in a document.
    pub fn list(&self, name: &str, pointer: &str) -> Vec<String> {
        let document = self.document(name);
        let items = document.pointer(pointer).and_then(Value::as_array).into_iter().flatten();
        items.filter_map(Value::as_str).map(str::to_owned).collect()
    }

    /// The text at a JSON pointer in a document.
    pub fn setting(&self, name: &str, pointer: &str) -> Option<String> {
        Some(self.document(name).pointer(pointer)?.as_str()?.to_owned())
    }

    pub fn depends_on_npm(&self, package: &str) -> bool {
        let manifest = self.document("package.json");
        NPM_DEPENDENCIES.iter().any(|list| manifest[list].get(package).is_some())
    }

    /// The file that lists `package` as a dependency.
    pub fn depends_on_python(&self, package: &str) -> Option<&'static str> {
        let manifest = self.document("pyproject.toml");
        let mut lists = PYTHON_DEPENDENCIES.iter().filter_map(|list| manifest.pointer(list));
        if lists.any(|list| lists_requirement(list, package)) {
            return Some("pyproject.toml");
        }
        let lists_it = |name: &&str| self.text(name).lines().any(|line| requires(line, package));
        REQUIREMENTS.into_iter().find(lists_it)
    }

    pub(super) fn has_pre_commit_hook(&self, id: &str) -> bool {
        self.text(".pre-commit-config.yaml").lines().any(|line| {
            let value = line.trim_start_matches([' ', '-']).strip_prefix("id:");
            let value = value.and_then(|value| value.split_whitespace().next());
            value.is_some_and(|value| value.trim_matches(['"', '\'']) == id)
        })
    }
}

/// The texts in a list, or the one text that stands in its place.
pub fn texts(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().into_iter().flatten().chain([value]).filter_map(Value::as_str)
}

/// Requirements are items of lists, or for Poetry the keys of tables.
fn lists_requirement(value: &Value, package: &str) -> bool {
    match value {
        Value::Array(items) => items.iter().flat_map(Value::as_str).any(|it| requires(it, package)),
        Value::Object(table) => {
            table.iter().any(|(key, value)| key == package || lists_requirement(value, package))
        }
        _ => false,
    }
}

fn requires(requirement: &str, package: &str) -> bool {
    let ends_name = |c: char| !c.is_alphanumeric() && !"-_.".contains(c);
    requirement.trim().split(ends_name).next().is_some_and(|it| it.eq_ignore_ascii_case(package))
}
