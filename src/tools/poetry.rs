//! Poetry keeps a project's environment in its own cache folder, unless it is told otherwise.

use std::env;
use std::path::{Path, PathBuf};

use super::Folder;
use crate::{files, paths, state};

/// The environment in which `poetry install` left a link to the project in `folder`.
pub(super) fn environment(folder: &Folder) -> Option<PathBuf> {
    const SITE: &str = if cfg!(windows) { "Lib/site-packages" } else { "lib/*/site-packages" };
    if !folder.has("poetry.lock") {
        return None;
    }
    let names = ["/project/name", "/tool/poetry/name"];
    let name = names.iter().find_map(|pointer| folder.setting("pyproject.toml", pointer))?;
    let link = glob::Pattern::escape(&name.to_lowercase().replace(['-', '.'], "_"));
    let all = environments()?;
    let pattern = format!("{}/*/{SITE}/{link}.pth", glob::Pattern::escape(all.to_str()?));
    let leads_here = |link: &PathBuf| {
        let text = files::read_text(link).ok().flatten().unwrap_or_default();
        let mut sources = text.lines().map(|line| paths::real(Path::new(line)));
        sources.any(|it| it.ancestors().take(2).any(|above| above == folder.path))
    };
    let link = glob::glob(&pattern).ok()?.flatten().filter(leads_here).last()?;
    link.ancestors().find(|above| above.parent() == Some(&all)).map(Path::to_owned)
}

fn environments() -> Option<PathBuf> {
    let named = |variable| env::var_os(variable).map(PathBuf::from).filter(|it| it.is_absolute());
    let usual = if cfg!(windows) { "pypoetry/Cache" } else { "pypoetry" };
    let cache =
        named("POETRY_CACHE_DIR").or_else(|| Some(state::system_caches().ok()?.join(usual)));
    named("POETRY_VIRTUALENVS_PATH").or(cache.map(|cache| cache.join("virtualenvs")))
}
