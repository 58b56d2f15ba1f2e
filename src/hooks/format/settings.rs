//! The settings that formatters overlook when they are given one file's text.

use anyhow::{Context, Result};

use crate::paths;
use crate::project::{Patterns, Subject};
use crate::toolchain::{BIOME_CONFIGURATIONS, Folder, Trail};

/// For a file that it is given by name, black heeds only `force-exclude`.
pub fn black_exclusions(folder: &Folder) -> Option<String> {
    let expressions =
        ["exclude", "extend-exclude", "force-exclude"].into_iter().filter_map(|key| {
            let written = folder.setting("pyproject.toml", &format!("/tool/black/{key}"))?;
            // black reads an expression of several lines as verbose, and so it will read ours.
            let is_verbose = written.contains('\n') || written.starts_with("(?x)");
            let written = Some(written.replace("(?x)", "")).filter(|it| !it.trim().is_empty())?;
            Some(if is_verbose { format!("(?x:{written}\n)") } else { format!("(?-x:{written})") })
        });
    let all = expressions.collect::<Vec<_>>().join("|");
    (!all.is_empty()).then(|| format!("--force-exclude={all}"))
}

/// rustfmt assumes 2015 unless told, and editions differ in syntax and in the order of imports.
pub fn rust_edition(trail: &Trail) -> Result<Option<String>> {
    const MANIFEST: &str = "Cargo.toml";
    let Some(package) = trail.nearest_with(MANIFEST) else { return Ok(None) };
    let manifest = package.document(MANIFEST);
    manifest.as_object().context("Cargo.toml cannot be read, so the edition is unknown")?;
    let edition = if manifest["package"]["edition"].is_object() || manifest["package"].is_null() {
        trail.folders().find_map(|above| above.setting(MANIFEST, "/workspace/package/edition"))
    } else {
        package.setting(MANIFEST, "/package/edition")
    };
    Ok(edition.map(|edition| format!("--edition={edition}")))
}

pub fn biome_excludes(trail: &Trail, _: &Folder) -> Result<bool> {
    const DEFAULT_MAX_SIZE: u64 = 1 << 20;
    let mut configs = configurations(trail, &BIOME_CONFIGURATIONS);
    let set = configs.find_map(|(folder, name)| folder.document(name)["files"]["maxSize"].as_u64());
    Ok(trail.file.metadata().is_ok_and(|file| file.len() > set.unwrap_or(DEFAULT_MAX_SIZE)))
}

pub fn rustfmt_excludes(trail: &Trail, _: &Folder) -> Result<bool> {
    let config = configurations(trail, &["rustfmt.toml", ".rustfmt.toml"]).next();
    config
        .map_or(Ok(false), |(folder, name)| is_listed(trail, folder, &folder.list(name, "/ignore")))
}

/// `go fmt ./...` leaves these out.
pub fn go_excludes(trail: &Trail, module: &Folder) -> Result<bool> {
    let mut names = trail.file.strip_prefix(&module.path)?.iter();
    Ok(names.any(|name| name == "vendor" || name == "testdata"))
}

pub fn clang_format_excludes(trail: &Trail, _: &Folder) -> Result<bool> {
    const LIST: &str = ".clang-format-ignore";
    let Some(folder) = trail.nearest_with(LIST) else { return Ok(false) };
    for line in folder.text(LIST).lines().map(str::trim) {
        let pattern = rooted(line.trim_start_matches('!'));
        let is_pattern = !line.is_empty() && !line.starts_with('#');
        if is_pattern && is_listed(trail, folder, &[pattern])? != line.starts_with('!') {
            return Ok(true);
        }
    }
    Ok(false)
}

/// taplo would take a file's name as a pattern, so it cannot be given one.
pub fn taplo_excludes(trail: &Trail, folder: &Folder) -> Result<bool> {
    let name = if folder.has(".taplo.toml") { ".taplo.toml" } else { "taplo.toml" };
    is_left_out(trail, folder, &folder.list(name, "/include"), &folder.list(name, "/exclude"))
}

/// The lists of a workspace's root hold for its members too.
pub fn deno_excludes(trail: &Trail, _: &Folder) -> Result<bool> {
    for (folder, name) in configurations(trail, &["deno.json", "deno.jsonc"]) {
        let mut excluded =
            [folder.list(name, "/exclude"), folder.list(name, "/fmt/exclude")].concat();
        excluded.extend((folder.document(name)["vendor"] == true).then(|| "vendor".into()));
        if is_left_out(trail, folder, &folder.list(name, "/fmt/include"), &excluded)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The files of these names above the file, nearest first.
fn configurations<'a>(
    trail: &'a Trail,
    names: &'a [&'a str],
) -> impl Iterator<Item = (&'a Folder, &'a str)> {
    let first_in = move |folder: &Folder| names.iter().copied().find(|name| folder.has(name));
    trail.folders().filter_map(move |folder| Some((folder, first_in(folder)?)))
}

/// For lists whose patterns all count from `folder`.
fn is_left_out(
    trail: &Trail,
    folder: &Folder,
    only: &[String],
    excluded: &[String],
) -> Result<bool> {
    let covers = |list: &[String]| {
        is_listed(trail, folder, &Vec::from_iter(list.iter().map(|pattern| rooted(pattern))))
    };
    Ok(covers(excluded)? || (!only.is_empty() && !covers(only)?))
}

fn rooted(pattern: &str) -> String {
    let (not, path) = pattern.split_at(usize::from(pattern.starts_with('!')));
    format!("{not}/{}", path.trim_start_matches("./"))
}

fn is_listed(trail: &Trail, folder: &Folder, patterns: &[String]) -> Result<bool> {
    let relative = paths::within(&trail.file, &folder.path).unwrap_or_default();
    Ok(Patterns::new(patterns.iter().map(String::as_str))?.matches(&Subject::relative(&relative)))
}
