//! `extends`: other policy files, layered under the one that names them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use toml::Spanned;
use toml::de::DeValue;

use super::values::{one_or_more, unknown_key};
use super::{FILE_NAME, GitFile, Layer, Mistake, Policy};
use crate::agents::claude;
use crate::paths::{self, Flavour};
use crate::{files, text};

pub const EXTENDS: &str = "extends";
const MAX_DEPTH: usize = 16;

/// Where the files of git repositories come from: the lock file, or for `update` the repositories.
pub trait GitSource {
    fn read(&mut self, file: &GitFile) -> Result<Option<String>>;
    /// The cause and the cure, when [`Self::read`] found nothing.
    fn explain_absence(&self, file: &GitFile) -> String;
}

/// A file, and all that it extends.
pub(super) type Family = Vec<Arc<Layer>>;

/// Follows `extends` from one of the person's or the project's own files.
pub(super) struct Loader<'a> {
    source: &'a mut dyn GitSource,
    /// The extended files that are being read, the outermost first.
    open: Vec<PolicySource>,
    done: HashMap<PolicySource, Family>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum PolicySource {
    Disk(PathBuf),
    Git(GitFile),
}

impl PolicySource {
    fn name(&self) -> PathBuf {
        match self {
            Self::Disk(path) => path.clone(),
            Self::Git(file) => file.to_string().into(),
        }
    }
}

impl<'a> Loader<'a> {
    pub fn new(source: &'a mut dyn GitSource) -> Self {
        Self { source, open: Vec::new(), done: HashMap::new() }
    }

    /// Adds to `policy` the files that `layer` lists, and returns them with all that they extend.
    pub fn load(
        &mut self,
        policy: &mut Policy,
        list: &Spanned<DeValue>,
        layer: &Arc<Layer>,
    ) -> Family {
        let mut family = Family::new();
        for item in one_or_more(list) {
            match self.load_one(policy, item.get_ref(), layer) {
                Ok(members) => {
                    family.retain(|old| !members.iter().any(|it| Arc::ptr_eq(it, old)));
                    family.extend(members);
                }
                Err(error) => {
                    policy.blame(None, Mistake::at(layer, item.span().start, format!("{error:#}")))
                }
            }
        }
        family
    }

    fn load_one(&mut self, policy: &mut Policy, item: &DeValue, from: &Layer) -> Result<Family> {
        let (place, text) = self.find(item, from)?;
        if let Some(family) = self.done.get(&place) {
            return Ok(family.clone());
        }
        let is_outermost = self.open.is_empty() && place.name() == from.path;
        let is_cycle = is_outermost || self.open.contains(&place);
        let path = place.name();
        ensure!(!is_cycle, "{} extends itself: take this entry out of the cycle", path.display());
        ensure!(self.open.len() < MAX_DEPTH, "`{EXTENDS}` is more than {MAX_DEPTH} files deep");
        let layer = Arc::new(Layer { scope: from.scope, path, text });
        policy.extended.push(layer.clone());
        self.open.push(place.clone());
        let family = policy.add_text(&layer.text, &layer, self);
        self.open.pop();
        self.done.insert(place, family.clone());
        Ok(family)
    }

    fn find(&mut self, item: &DeValue, from: &Layer) -> Result<(PolicySource, String)> {
        let Some(path) = item.as_str() else { return self.find_in_git(&[git_file(item)?]) };
        ensure!(
            !path.contains("://") && !path.starts_with("git@"),
            "name a repository as {{ git = \"URL\", ref = \"TAG\" }}"
        );
        match self.open.last() {
            Some(PolicySource::Git(beside)) => self.find_in_git(&beside.neighbours(path)?),
            // pnpm links a package to where its own dependencies are.
            Some(PolicySource::Disk(file)) => find_on_disk(path, &paths::real(file)),
            None => find_on_disk(path, &from.path),
        }
    }

    fn find_in_git(&mut self, candidates: &[GitFile]) -> Result<(PolicySource, String)> {
        for file in candidates {
            if let Some(text) = self.source.read(file)? {
                return Ok((PolicySource::Git(file.clone()), text));
            }
        }
        bail!(self.source.explain_absence(&candidates[0]))
    }
}

/// `written` starts at the folder of the file `from`, or else at the one that holds `.claude`.
fn find_on_disk(written: &str, from: &Path) -> Result<(PolicySource, String)> {
    let folder = from.parent().unwrap_or(from);
    let above = folder.parent().filter(|_| folder.ends_with(claude::FOLDER));
    let home = written.starts_with("~/").then(std::env::home_dir).flatten();
    for base in [folder].into_iter().chain(above) {
        let mut path = match &home {
            Some(home) => paths::resolve(&written[2..], home, Flavour::HOST),
            None => paths::resolve(written, base, Flavour::HOST),
        };
        if !written.ends_with(".toml") && path.is_dir() {
            path.push(FILE_NAME);
        }
        if let Some(text) = files::read_text(&path)? {
            return Ok((PolicySource::Disk(path), text));
        }
    }
    let cure = match written.contains("node_modules") {
        true => "install the project's packages",
        false => "fix the path, or for a submodule run `git submodule update --init`",
    };
    bail!("there is no file {} to extend: {cure}", text::excerpt(written, 200))
}

fn git_file(item: &DeValue) -> Result<GitFile> {
    const KEYS: [&str; 3] = ["git", "ref", "file"];
    let misfit = || anyhow!("`{EXTENDS}` takes paths, and tables with git, ref and file");
    let table = item.as_table().ok_or_else(misfit)?;
    if let Some(key) = table.keys().find(|key| !KEYS.contains(&key.get_ref().as_ref())) {
        bail!(unknown_key(key.get_ref(), KEYS.into_iter()));
    }
    let [url, revision, file] = KEYS.map(|key| {
        table.get(key).map(|value| value.get_ref().as_str().ok_or_else(misfit)).transpose()
    });
    let url = url?.context("`git` is missing: the repository's URL")?;
    GitFile::new(url, revision?.unwrap_or("HEAD"), file?.unwrap_or(FILE_NAME))
}
