//! Names under which tools keep what they can make again.

use std::path::Path;

/// Tools fill and refill these, wherever they are.
const CACHES: &[&str] = &[
    "node_modules", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis",
    ".tox", ".nox", ".turbo", ".next", ".nuxt", ".svelte-kit", ".astro", ".docusaurus", ".angular",
    ".vite", ".parcel-cache", ".eslintcache", ".nyc_output", ".gradle", ".dart_tool", ".zig-cache",
    ".ipynb_checkpoints", ".coverage", ".DS_Store", "Thumbs.db",
];
const CACHE_EXTENSIONS: &[&str] = &["pyc", "pyo", "egg-info", "tsbuildinfo", "orig", "rej"];

/// These hold output in most projects, and sources in some.
const OUTPUTS: &[&str] = &[
    "dist", "build", "_build", ".build", "out", ".output", "target", "obj", "_site",
    "storybook-static", "coverage", "htmlcov", "test-results", "playwright-report", ".cache",
    ".venv", "venv", ".terraform", "DerivedData", "tmp", ".tmp", "temp",
];
const OUTPUT_EXTENSIONS: &[&str] = &["log", "tmp", "pid", "o", "class"];

/// These hold output only where git ignores them.
const IGNORED_OUTPUTS: &[&str] = &[
    "bin", "lib", "es", "esm", "cjs", "pkg", "gen", "generated", "site", "vendor", "deps", "Pods",
    "log", "logs", "cache",
];
const IGNORED_OUTPUT_EXTENSIONS: &[&str] =
    &["lock", "out", "map", "exe", "dll", "so", "dylib", "a", "jar", "wasm", "whl", "tgz"];

pub fn is_cache(name: &str) -> bool {
    CACHES.contains(&name) || has_extension(name, CACHE_EXTENSIONS)
}

/// The name alone is no proof: `src/build/` may well be source code.
pub fn may_be_output(name: &str) -> bool {
    OUTPUTS.contains(&name) || has_extension(name, OUTPUT_EXTENSIONS)
}

/// Logs, object files, and the backups that editors and `sed -i.bak` leave.
pub fn may_be_leftover(name: &str) -> bool {
    has_extension(name, OUTPUT_EXTENSIONS)
        || has_extension(name, &["bak", "swp"])
        || name.ends_with('~')
}

/// Whether a tool made the file at this path from the checkout's root, given that git ignores it.
pub fn is_output_if_ignored(path: &str) -> bool {
    let names = || path.split_terminator('/');
    // These say nothing of what is ignored further down, as `src/lib/local.ts` may be.
    let is_own_name_telling = names().next_back().is_some_and(|name| {
        IGNORED_OUTPUTS.contains(&name)
            || has_extension(name, IGNORED_OUTPUT_EXTENSIONS)
            || name.starts_with("build-")
            || name.starts_with("cmake-build-")
    });
    is_own_name_telling || names().any(|name| is_cache(name) || may_be_output(name))
}

/// Cargo, virtualenv and others leave a mark in their folders, whatever those are called.
pub fn is_marked_as_cache(folder: &Path) -> bool {
    ["CACHEDIR.TAG", "pyvenv.cfg"].iter().any(|mark| folder.join(mark).exists())
}

fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| extensions.contains(&extension))
}
