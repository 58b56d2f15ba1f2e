//! What an index holds that a commit does not, and how git words such differences.

use std::collections::HashMap;
use std::iter::Peekable;
use std::path::Path;

use anyhow::Result;
use git2::{ObjectFormat, ObjectType, Oid, Repository};

use super::Index;
use crate::process::Job;

pub struct ChangedFile {
    pub path: String,
    /// Where it was before, if it is being renamed.
    pub old_path: Option<String>,
    /// The blobs of a regular file. Links and submodules have none.
    pub old: Option<Oid>,
    pub new: Option<Oid>,
}

impl ChangedFile {
    pub fn is_added(&self) -> bool {
        self.old.is_none() && self.new.is_some()
    }

    pub fn is_deleted(&self) -> bool {
        self.old.is_some() && self.new.is_none()
    }

    /// Its path, and the one that it is renamed from.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        [self.path.as_str()].into_iter().chain(self.old_path.as_deref())
    }
}

/// A line that `git diff --check` objects to.
pub struct Objection {
    pub line: usize,
    pub cause: String,
}

/// By path.
pub type Objections = HashMap<String, Vec<Objection>>;

/// Which pairs of a deleted and an added file count as one.
#[derive(Clone, Copy)]
pub enum Renames {
    /// git reads no blob for this.
    Identical,
    Similar,
}

/// The difference between `base`, which is nothing for a first commit, and an index.
#[derive(Clone, Copy)]
pub struct Comparison<'a> {
    pub index: &'a Index<'a>,
    pub base: Option<Oid>,
    /// Where `pathspecs` start from.
    pub folder: &'a Path,
    pub pathspecs: &'a [String],
}

impl Comparison<'_> {
    pub fn files(&self, renames: Renames) -> Result<Vec<ChangedFile>> {
        let renames = match renames {
            Renames::Identical => "-M100%",
            Renames::Similar => "-M",
        };
        let records = super::records(self.diff(&[], &[renames, "--raw", "-z"])?)?;
        Ok(read_files(&mut records.into_iter().peekable()))
    }

    /// Whitespace errors and conflict markers, as git's attributes and settings define them.
    pub fn objections(&self) -> Result<Objections> {
        let rules = whitespace_rules(self.index.repository)?;
        let checked = self.diff(&["-c", &rules], &["-M", "--check"])?.env("LC_ALL", "C").run()?;
        read_objections(String::from_utf8_lossy(&checked.stdout).lines())
    }

    fn diff(&self, settings: &[&str], options: &[&str]) -> Result<Job> {
        let base = or_empty_tree(self.index.repository, self.base)?.to_string();
        let git = self.index.git(self.folder)?.args(settings);
        let git = git.args(["diff-index", "--cached", "--ita-invisible-in-index"]);
        Ok(git.args(options).args([&base, "--"]).args(self.pathspecs))
    }
}

pub(super) fn or_empty_tree(repository: &Repository, commit: Option<Oid>) -> Result<Oid> {
    let empty = || Oid::hash_object_ext(ObjectType::Tree, b"", repository.object_format());
    Ok(commit.map_or_else(empty, Ok)?)
}

/// The setting with which git is to check whitespace.
pub(super) fn whitespace_rules(repository: &Repository) -> Result<String> {
    let own = repository.config()?.get_string("core.whitespace").unwrap_or_default();
    // Left to itself, git takes every CRLF for trailing whitespace.
    Ok(format!("core.whitespace=cr-at-eol,-blank-at-eof,-space-before-tab,{own}"))
}

/// Reads the records of `--raw -z`, up to the first that is not about a file.
pub(super) fn read_files(records: &mut Peekable<impl Iterator<Item = String>>) -> Vec<ChangedFile> {
    let mut files = Vec::new();
    while let Some(header) = records.next_if(|record| record.starts_with(':')) {
        let path = records.next().unwrap_or_default();
        let mut file = ChangedFile { path, old_path: None, old: None, new: None };
        // That of a merge has more fields.
        if let [old_mode, new_mode, old, new, status] = Vec::from_iter(header[1..].split(' '))[..] {
            let renamed = status.starts_with('R').then(|| records.next()).flatten();
            file.old_path = renamed.map(|new_path| std::mem::replace(&mut file.path, new_path));
            (file.old, file.new) = (blob(old_mode, old), blob(new_mode, new));
        }
        files.push(file);
    }
    files
}

/// Reads the lines of `--check`.
pub(super) fn read_objections<'a>(mut lines: impl Iterator<Item = &'a str>) -> Result<Objections> {
    let mut objections = Objections::new();
    while let Some((place, cause)) = lines.next().and_then(|line| line.rsplit_once(": ")) {
        if !cause.contains("conflict marker") && !cause.contains("at EOF") {
            // The offending line itself follows.
            lines.next();
        }
        let Some((path, line)) = place.rsplit_once(':') else { continue };
        let objection =
            Objection { line: line.parse()?, cause: cause.trim_end_matches('.').into() };
        objections.entry(path.to_owned()).or_default().push(objection);
    }
    Ok(objections)
}

fn blob(mode: &str, id: &str) -> Option<Oid> {
    let format = if id.len() == 64 { ObjectFormat::Sha256 } else { ObjectFormat::Sha1 };
    Oid::from_str_ext(id, format).ok().filter(|_| mode.starts_with("100"))
}
