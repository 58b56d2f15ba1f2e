//! The settings that formatters overlook when they are given one file's text.

use anyhow::{Context, Result};

use crate::project::{Patterns, Subject, paths};
use crate::toolchain::{Folder, Trail};

/// For a file that it is given by name, black heeds only `force-exclude`.
pub fn black_excludes(folder: &Folder) -> Option<String> {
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

/// rustfmt cannot apply its `ignore` list to input that has no name.
pub fn rustfmt_ignores(trail: &Trail) -> Result<bool> {
    let names = ["rustfmt.toml", ".rustfmt.toml"];
    let mut configs = trail.folders().flat_map(|folder| names.map(|name| (folder, name)));
    let Some((folder, name)) = configs.find(|(folder, name)| folder.has(name)) else {
        return Ok(false);
    };
    let config = folder.document(name);
    let ignored = config["ignore"].as_array().into_iter().flatten().flat_map(|it| it.as_str());
    is_listed(trail, folder, ignored)
}

/// Nor does clang-format apply its ignore file to input. Each line counts from that file's folder.
pub fn clang_format_ignores(trail: &Trail) -> Result<bool> {
    const LIST: &str = ".clang-format-ignore";
    let Some(folder) = trail.nearest_with(LIST) else { return Ok(false) };
    for line in folder.text(LIST).lines().map(str::trim) {
        let pattern = format!("/{}", line.trim_start_matches('!').trim_start_matches("./"));
        let is_pattern = !line.is_empty() && !line.starts_with('#');
        if is_pattern && is_listed(trail, folder, [pattern.as_str()])? != line.starts_with('!') {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Nor taplo its lists. It would take a file's name as a pattern, so it cannot be given one.
pub fn taplo_ignores(trail: &Trail, folder: &Folder) -> Result<bool> {
    let config =
        folder.document(if folder.has(".taplo.toml") { ".taplo.toml" } else { "taplo.toml" });
    let lists = |key: &str| {
        let written = config[key].as_array().into_iter().flatten().flat_map(|it| it.as_str());
        let rooted: Vec<_> =
            written.map(|it| format!("/{}", it.trim_start_matches("./"))).collect();
        is_listed(trail, folder, rooted.iter().map(String::as_str))
    };
    Ok(lists("exclude")? || (config["include"].is_array() && !lists("include")?))
}

fn is_listed<'a>(
    trail: &Trail,
    folder: &Folder,
    patterns: impl IntoIterator<Item = &'a str>,
) -> Result<bool> {
    let relative = paths::within(&trail.file, &folder.path).unwrap_or_default();
    Ok(Patterns::new(patterns)?.matches(&Subject::relative(&relative)))
}
