//! What to point Python's tools at, where their configuration leaves that open.

use crate::toolchain::{Folder, Trail};

pub fn mypy_names_targets(folder: &Folder) -> bool {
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
pub fn python_package<'a>(trail: &'a Trail, configured_in: &'a Folder) -> &'a Folder {
    let nearest = trail.nearest_with("pyproject.toml");
    nearest.filter(|it| it.path.starts_with(&configured_in.path)).unwrap_or(configured_in)
}
