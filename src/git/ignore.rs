//! git's ignore rules.

use std::path::Path;

use anyhow::Result;
use git2::Repository;

use super::{in_home, is_pipe};
use crate::{files, paths, project};

/// Whether an ignore rule covers `file`, which lies in the repository's work tree.
pub fn is_ignored(repository: &Repository, file: &Path) -> bool {
    let Some(root) = repository.workdir() else { return false };
    let Some(relative) = paths::within(file, root) else { return false };
    let above = Path::new(&relative).ancestors().map(|above| root.join(above).join(".gitignore"));
    let mut lists = above
        .chain([repository.commondir().join("info/exclude")])
        .chain(in_home([".config/git/ignore"]));
    !lists.any(|list| is_pipe(&list)) && repository.is_path_ignored(&relative).unwrap_or(false)
}

/// Lists a personal file in `.git/info/exclude`, so that it is never committed by accident.
/// `suffix` widens the entry: `*` covers rotated copies too.
pub fn exclude(checkout: &Path, file: &Path, suffix: &str) -> Result<()> {
    let Some(relative) = paths::within(file, checkout).filter(|_| project::is_checkout(checkout))
    else {
        return Ok(());
    };
    let escape = |text: String, special| text.replace(special, &format!("\\{special}"));
    let entry = format!("/{}{suffix}", ['\\', '*', '?', '['].into_iter().fold(relative, escape));
    // To git, the list is bytes in no encoding.
    let list = project::common_git_folder(checkout).join("info/exclude");
    let old = files::read(&list)?.unwrap_or_default();
    if String::from_utf8_lossy(&old).lines().any(|line| line == entry) {
        return Ok(());
    }
    let separator = if old.last().is_none_or(|last| *last == b'\n') { "" } else { "\n" };
    files::replace(&list, &[old, format!("{separator}{entry}\n").into_bytes()].concat())
}
