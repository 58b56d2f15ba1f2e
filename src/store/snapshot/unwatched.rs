//! Tracked files that may differ from their commit though `git status` says nothing: those marked
//! `--assume-unchanged` or `--skip-worktree`, and those with a filter such as nbstripout.

use std::path::Path;

use git2::{IndexEntryExtendedFlag, IndexEntryFlag, Repository};
use serde::{Deserialize, Serialize};

use super::Stamp;
use crate::store::path::StoredPath;
use crate::store::repository::{below, git_in};
use crate::{git, state};

pub(super) const MAX_FILES: usize = 2000;
/// They lose nothing, and their files are large.
const LOSSLESS_FILTERS: &[&str] = &["lfs", "annex"];

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::store) struct Unwatched {
    pub files: Vec<StoredPath>,
    /// Of all that the list depends on.
    digest: String,
}

impl Unwatched {
    pub(super) fn of(checkout: &Path, git: &Repository, earlier: Option<&Self>) -> Self {
        let sources = [
            git.path().join("index"),
            git.commondir().join("info/attributes"),
            checkout.join(".gitattributes"),
        ];
        let has_filter = has_lossy_filter(git);
        let digest = state::digest((sources.each_ref().map(|it| Stamp::at(it)), has_filter));
        if let Some(same) = earlier.filter(|it| it.digest == digest) {
            return same.clone();
        }
        let mut names = if sources[0].is_file() { marked(checkout, git) } else { Vec::new() };
        if has_filter {
            let mut others = vec![":(exclude,attr:!filter)".to_owned()];
            others.extend(LOSSLESS_FILTERS.iter().map(|it| format!(":(exclude,attr:filter={it})")));
            names.extend(list(checkout, &others));
        }
        let files = names.iter().map(|name| below(checkout, name));
        Self { files: files.filter(|it| it.is_file()).take(MAX_FILES).collect(), digest }
    }
}

fn has_lossy_filter(git: &Repository) -> bool {
    let mut found = false;
    let look = |entry: &git2::ConfigEntry| {
        let key = String::from_utf8_lossy(entry.name_bytes());
        let filter = key.strip_prefix("filter.").and_then(|rest| rest.rsplit_once('.'));
        found |= filter.is_some_and(|(name, _)| !LOSSLESS_FILTERS.contains(&name));
    };
    let _ = git.config().and_then(|config| config.entries(None)?.for_each(look));
    found
}

fn marked(checkout: &Path, git: &Repository) -> Vec<Vec<u8>> {
    // There git marks what it leaves out, and does look at such a file if it is present.
    let is_sparse = git.config().and_then(|it| it.get_bool("core.sparseCheckout")) == Ok(true);
    // libgit2 cannot read a split or sparse index.
    let Ok(index) = git.index() else {
        let is_marked = |tag: u8| tag.is_ascii_lowercase() || (tag == b'S' && !is_sparse);
        let lines = list(checkout, &["-v".to_owned(), "--sparse".to_owned()]).into_iter();
        return lines.filter(|line| is_marked(line[0])).map(|line| line[2..].to_vec()).collect();
    };
    let is_marked = |entry: &git2::IndexEntry| {
        let more = IndexEntryExtendedFlag::from_bits_truncate(entry.flags_extended);
        IndexEntryFlag::from_bits_truncate(entry.flags).is_valid()
            || (more.is_skip_worktree() && !is_sparse)
    };
    index.iter().filter(is_marked).map(|entry| entry.path).collect()
}

/// If git fails here, so does the scan, which says why.
fn list(checkout: &Path, arguments: &[String]) -> Vec<Vec<u8>> {
    let ask =
        git_in(checkout).and_then(|it| git::output(it.args(["ls-files", "-z"]).args(arguments)));
    let output = ask.unwrap_or_default();
    output.split(|byte| *byte == 0).filter(|name| !name.is_empty()).map(Vec::from).collect()
}
