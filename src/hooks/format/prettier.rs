//! What the plain and the warm way of running prettier must agree on.

use std::path::PathBuf;

use crate::toolchain::{Folder, Source, Trail};

/// Claude adds an import in one edit and its first use in the next.
pub const KEEP_IMPORTS: &str = "--organize-imports-skip-destructive-code-actions=true";

pub fn drops_imports(trail: &Trail) -> bool {
    trail.folders().any(|folder| folder.depends_on_npm("prettier-plugin-organize-imports"))
}

/// Prettier looks only in its working folder, while people run it from any folder that has one.
/// Naming a file replaces the default `.gitignore`, so that is named too.
pub fn all_ignore_files(trail: &Trail, working_folder: &Folder) -> Vec<PathBuf> {
    let own = trail.folders().map(|folder| folder.path.join(".prettierignore"));
    own.chain([working_folder.path.join(".gitignore")]).filter(|list| list.is_file()).collect()
}

/// As many of them as the project's prettier takes.
pub fn ignore_files(trail: &Trail, working_folder: &Folder) -> Vec<PathBuf> {
    let mut lists = all_ignore_files(trail, working_folder);
    if lists.len() > 1 && takes_one_ignore_file(trail) {
        lists.truncate(1);
    }
    lists
}

pub fn as_arguments(lists: &[PathBuf]) -> Vec<String> {
    lists.iter().map(|list| format!("--ignore-path={}", list.display())).collect()
}

/// Before version 3, and for all we know where the version cannot be seen.
fn takes_one_ignore_file(trail: &Trail) -> bool {
    let program = trail.program(Source::Npm("prettier", "prettier"), &trail.own_folder().path);
    let package = program.ok().and_then(|program| program.package);
    let version = package.and_then(|it| Folder::new(&it).setting("package.json", "/version"));
    version.is_none_or(|version| version.starts_with("1.") || version.starts_with("2."))
}
