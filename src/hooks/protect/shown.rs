//! Whether a command that goes through a folder would show anything of one file in it.

use std::path::Path;

use regex_lite::RegexBuilder;

use crate::project::{Patterns, Subject, generated};
use crate::shell::ReadFilter;
use crate::{files, git, paths};

pub fn is_shown(filter: &ReadFilter, folder: &Path, path: &Path) -> bool {
    is_read(filter, folder, path) && shows_a_line(filter, path)
}

/// Whether the command leaves out all of `subfolder`, as far as that is quick to tell.
pub fn skips_folder(filter: &ReadFilter, folder: &Path, subfolder: &Path) -> bool {
    let name = subfolder.file_name().unwrap_or_default().to_string_lossy();
    // Asking git about every folder would cost more than going through them.
    let is_ignored = || {
        (generated::is_cache(&name) || generated::may_be_output(&name))
            && git::open(folder).is_some_and(|it| git::is_ignored(&it, &paths::real(subfolder)))
    };
    filter
        .exclude
        .iter()
        .any(|excluded| excluded.trim_start_matches("./").trim_end_matches('/') == name)
        || (filter.skips_dotfiles && name.starts_with('.'))
        || (filter.skips_ignored && is_ignored())
}

fn is_read(filter: &ReadFilter, folder: &Path, path: &Path) -> bool {
    let relative = paths::within(path, folder).unwrap_or_else(|| paths::slashed(path));
    let subject = Subject::relative(&relative);
    let is_in = |patterns: &[String]| {
        Patterns::new(patterns.iter().map(String::as_str)).map(|it| it.matches(&subject))
    };
    let is_ignored = |repository| git::is_ignored(&repository, &paths::real(path));
    let is_skipped = is_in(&filter.exclude).unwrap_or(false)
        || (filter.skips_dotfiles && relative.split('/').any(|name| name.starts_with('.')))
        || (filter.skips_ignored && git::open(folder).is_some_and(is_ignored));
    !is_skipped && (filter.include.is_empty() || is_in(&filter.include).unwrap_or(true))
}

/// In doubt, it does.
pub fn shows_a_line(filter: &ReadFilter, path: &Path) -> bool {
    let Ok(Some(bytes)) = files::read(path) else { return true };
    let text = files::decode_loosely(&bytes);
    let finds = |expression: &String| {
        let regex = RegexBuilder::new(expression).case_insensitive(true).multi_line(true).build();
        regex.map_or(true, |regex| regex.is_match(&text))
    };
    filter.expressions.is_empty() || filter.expressions.iter().any(finds)
}
