//! What to point a tool at, where its configuration leaves that open.

use std::path::Path;

use super::call::{Call, call};
use crate::state;
use crate::toolchain::{Folder, Source, Trail};

/// A `tsconfig.json` with no sources of its own only lists others, and checks nothing itself.
pub fn tsc_projects(folder: &Folder) -> Vec<String> {
    let config = folder.document("tsconfig.json");
    let lengths = ["files", "include"].map(|key| config[key].as_array().map(Vec::len));
    let references = config["references"].as_array().into_iter().flatten();
    let listed: Vec<_> =
        references.filter_map(|it| Some(it["path"].as_str()?.to_owned())).collect();
    let is_only_a_list = lengths.into_iter().max() == Some(Some(0)) && !listed.is_empty();
    if is_only_a_list { listed } else { vec!["tsconfig.json".into()] }
}

pub fn tsc(trail: &Trail, folder: &Folder, project: &str) -> Call {
    let mut call = call(folder, &["--noEmit", "--pretty", "false", "--project", project]);
    // What it remembers makes the next run fast, and must not land in the project.
    if let Some(memory) = tsc_memory(&folder.path, project) {
        call.arguments.extend(["--incremental".into(), "--tsBuildInfoFile".into(), memory]);
    }
    if trail.folders().any(|above| above.depends_on_npm("vue-tsc")) {
        (call.name, call.source) =
            (Some("vue-tsc".into()), Some(Source::Npm("vue-tsc", "vue-tsc")));
    }
    call
}

fn tsc_memory(folder: &Path, project: &str) -> Option<String> {
    let memories = state::cache_folder().ok()?.join("tsc");
    state::create_private(&memories).ok()?;
    Some(format!("{}.tsbuildinfo", memories.join(state::digest((folder, project))).to_str()?))
}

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
