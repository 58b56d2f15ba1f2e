//! The checks on what has to change along with a file.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::versions::{Version, Versions};
use super::{NEEDS_TEST, PATH, Problem, TOGETHER, WITH};
use crate::git::{self, ChangedFile};
use crate::paths;
use crate::policy::{LOCKFILES, Options};
use crate::project::{Patterns, Subject};
use crate::tools::TEST_FILES;

/// `all_paths` lists every file of the commit, changed or not.
pub fn problems(
    options: &Options,
    versions: &Versions,
    files: &[ChangedFile],
    all_paths: impl FnOnce() -> Result<Vec<String>>,
) -> Result<Vec<Problem>> {
    let changed: Vec<_> = files.iter().flat_map(ChangedFile::paths).collect();
    let mut problems = Vec::new();
    for entry in options.tables(&TOGETHER) {
        problems.extend(changed_alone(entry, &changed)?);
    }
    problems.extend(files.iter().filter_map(|file| stale_lockfile(versions, file, &changed)));
    if options.flag(&NEEDS_TEST) {
        problems.extend(untested(versions, files, all_paths)?);
    }
    Ok(problems)
}

fn changed_alone(entry: &Options, changed: &[&str]) -> Result<Vec<Problem>> {
    let (paths, with) = (entry.patterns(&PATH)?, entry.patterns(&WITH)?);
    if paths.is_empty() || with.is_empty() {
        return Err(entry.mistake(&TOGETHER, "needs `path` and `with` in each entry"));
    }
    if changed.iter().any(|path| with.matches(&Subject::relative(path))) {
        return Ok(Vec::new());
    }
    let complaint = format!("changed without {}. Update that too", entry.list(&WITH).join(" or "));
    let alone = changed.iter().filter(|path| paths.matches(&Subject::relative(path)));
    Ok(alone.map(|path| Problem::new("together", *path, &complaint)).collect())
}

/// Each manifest, and the lockfiles that may follow it.
const MANIFESTS: &[(&str, &[&str])] = &[
    (
        "package.json",
        &[
            "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb", "npm-shrinkwrap.json",
            "package-lock.json",
        ],
    ),
    ("Cargo.toml", &["Cargo.lock"]),
    ("pyproject.toml", &["uv.lock", "poetry.lock", "pdm.lock"]),
    ("Pipfile", &["Pipfile.lock"]),
    ("composer.json", &["composer.lock"]),
    ("go.mod", &["go.sum"]),
    ("Gemfile", &["Gemfile.lock"]),
];

fn stale_lockfile(versions: &Versions, file: &ChangedFile, changed: &[&str]) -> Option<Problem> {
    let manifest = Path::new(&file.path);
    let own_name = manifest.file_name()?;
    let (name, lockfiles) = MANIFESTS.iter().find(|(name, _)| own_name == *name)?;
    // A workspace keeps one lockfile at its top.
    let places =
        manifest.ancestors().skip(1).flat_map(|folder| lockfiles.iter().map(|it| folder.join(it)));
    let is_kept = |path: &Path| {
        let path = versions.on_disk(path);
        path.is_file() && !git::is_ignored(versions.repository(), &path)
    };
    let lockfile = paths::slashed(&places.into_iter().find(|path| is_kept(path))?);
    let needs = |version: Version| dependencies(name, &version.text);
    if changed.contains(&lockfile.as_str())
        || needs(versions.before(file)) == needs(versions.after(file))
    {
        return None;
    }
    let (_, updater) = LOCKFILES.iter().find(|(name, _)| lockfile.ends_with(name))?;
    let complaint = format!("its dependencies changed and {lockfile} did not. Run `{updater}`");
    Some(Problem::new("lockfile", &file.path, complaint).warning())
}

/// The parts of a manifest that a lockfile follows, in a form that can be compared.
fn dependencies(manifest: &str, text: &str) -> Vec<Value> {
    let document = match manifest {
        "go.mod" | "Gemfile" => {
            let lines = text.lines().filter_map(|line| line.split("//").next()?.split('#').next());
            let listed =
                lines.map(str::trim).filter(|line| line.starts_with("gem ") || line.contains(" v"));
            return listed.map(Value::from).collect();
        }
        "package.json" | "composer.json" => serde_json::from_str(text).ok(),
        _ => toml::from_str(text).ok(),
    };
    let mut found = Vec::new();
    let mut pending = Vec::from_iter(document);
    while let Some(value) = pending.pop() {
        let Value::Object(mut fields) = value else { continue };
        fields.sort_keys();
        for (key, value) in fields {
            let lists_packages = key.contains("ependenc")
                || ["require", "require-dev", "overrides", "resolutions"].contains(&key.as_str())
                || (manifest == "Pipfile" && key.ends_with("packages"));
            if lists_packages { &mut found } else { &mut pending }.push(value);
        }
    }
    found
}

const SOURCES: &[&str] = &[
    "*.{ts,tsx,js,jsx,mjs,vue,svelte,py,rs,go,java,kt,cs,rb,php,swift,c,cc,cpp}",
    "!*.{d.ts,config.*,stories.*}",
    "!{index.*,main.*,types.*,__init__.py,__main__.py,setup.py,build.rs,mod.rs,lib.rs}",
    "!{docs,examples,scripts,migrations,benches,vendor}/",
];

fn untested(
    versions: &Versions,
    files: &[ChangedFile],
    all_paths: impl FnOnce() -> Result<Vec<String>>,
) -> Result<Vec<Problem>> {
    let new: Vec<_> = files.iter().filter(|file| file.is_added()).collect();
    if new.is_empty() {
        return Ok(Vec::new());
    }
    let (sources, tests) =
        (Patterns::new(SOURCES.iter().copied())?, Patterns::new(TEST_FILES.iter().copied())?);
    let is_test = |path: &str| tests.matches(&Subject::relative(path));
    let tested: HashSet<_> =
        all_paths()?.iter().filter(|path| is_test(path)).map(|path| topic(path)).collect();
    let lacks_test = |file: &&ChangedFile| {
        sources.matches(&Subject::relative(&file.path))
            && !is_test(&file.path)
            && !tested.contains(&topic(&file.path))
            && !versions.after(file).text.contains("#[cfg(test)]")
    };
    let problem = |file: &ChangedFile| {
        Problem::new("needs-test", &file.path, "new, with no test named after it. Add one")
            .warning()
    };
    Ok(new.into_iter().filter(lacks_test).map(problem).collect())
}

/// `cartitem` for `CartItem.tsx`, `cart-item.test.ts`, `test_cart_item.py` and `CartItemTests.cs`.
fn topic(path: &str) -> String {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let stem = name.rsplit_once('.').map_or(&*name, |(stem, _)| stem).replace(['.', '-', '_'], "");
    ["tests", "test", "spec"].iter().fold(stem, |stem, word| stem.replace(word, ""))
}
