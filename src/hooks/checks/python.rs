//! How Python's tools are called, where their configuration leaves that open.

use anyhow::Result;

use super::call::{Call, call};
use super::skipping::Skipping;
use crate::paths;
use crate::toolchain::{Folder, Source, Trail};

pub fn mypy(trail: &Trail, folder: &Folder) -> Result<Vec<Call>> {
    let package = paths::within(&python_package(trail, folder).path, &folder.path);
    let target = package.as_deref().filter(|it| !it.is_empty()).unwrap_or(".");
    let targets = Vec::from_iter((!mypy_names_targets(folder)).then_some(target));
    Ok(vec![Call { skipping: Some(Skipping::Mypy), ..call(folder, &targets) }])
}

pub fn pyright(trail: &Trail, folder: &Folder) -> Result<Vec<Call>> {
    // It resolves imports through the first Python on PATH, unless it is told.
    let call = match trail.program(Source::Python("python"), &folder.path) {
        Ok(python) => call(folder, &["--pythonpath", &python.path.to_string_lossy()]),
        Err(_) => call(folder, &[]),
    };
    let settings = [("pyrightconfig.json", ""), ("pyproject.toml", "/tool/pyright")];
    let names_targets = settings.iter().any(|(name, table)| {
        let has = |key| folder.document(name).pointer(&format!("{table}/{key}")).is_some();
        has("include") || has("extends")
    });
    Ok(vec![Call { skipping: (!names_targets).then_some(Skipping::ByNamingTheRest), ..call }])
}

pub fn pytest(trail: &Trail, folder: &Folder) -> Result<Vec<Call>> {
    let package = python_package(trail, folder);
    // As with `python -m pytest`. Cached bytecode can hide an edit made in the same second.
    let imports = std::env::var_os("PYTHONPATH").unwrap_or_else(|| package.path.clone().into());
    let variables = vec![("PYTHONPATH", imports), ("PYTHONDONTWRITEBYTECODE", "1".into())];
    let call = call(package, &["-q", "--tb=short", "--color=no"]);
    Ok(vec![Call { variables, skipping: Some(Skipping::Pytest), ..call }])
}

fn mypy_names_targets(folder: &Folder) -> bool {
    const KEYS: [&str; 3] = ["files", "packages", "modules"];
    let in_ini = |name| {
        let text = folder.text(name);
        let section =
            text.split("\n[").find(|it| it.starts_with("mypy]") || it.starts_with("[mypy]"));
        let mut keys =
            section.unwrap_or_default().lines().filter_map(|line| line.split('=').next());
        keys.any(|key| KEYS.contains(&key.trim()))
    };
    let manifest = folder.document("pyproject.toml");
    KEYS.iter().any(|key| !manifest["tool"]["mypy"][key].is_null())
        || ["mypy.ini", ".mypy.ini", "setup.cfg"].into_iter().any(in_ini)
}

/// The workspace member that holds the file, where the tool is configured for the whole workspace.
fn python_package<'a>(trail: &'a Trail, configured_in: &'a Folder) -> &'a Folder {
    let nearest = trail.nearest_with("pyproject.toml");
    nearest.filter(|it| it.path.starts_with(&configured_in.path)).unwrap_or(configured_in)
}
