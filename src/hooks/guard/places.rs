//! What kind of place a path is in: the project, a cache, somebody's home or the system.

use std::path::Path;

use super::Guard;
use super::target::Target;
use crate::project::generated;
use crate::{files, paths};

/// The folders in a home that hold years of somebody's files or settings.
const MAIN_FOLDERS: &[&str] = &[
    "Desktop", "Documents", "Downloads", "Pictures", "Music", "Movies", "Videos", "Applications",
    "Library", "AppData", "OneDrive", "Dropbox", ".config", ".local", ".local/share", ".ssh",
    ".gnupg", "Library/Application Support", "Library/Mobile Documents", "AppData/Roaming",
    "AppData/Local", "OneDrive/Desktop", "OneDrive/Documents", "OneDrive/Pictures",
];
/// Below the home folder. Their tools download or build the content again.
const HOME_CACHES: &[&str] = &[
    ".cache",
    "Library/Caches",
    "Library/Developer/Xcode/DerivedData",
    "Library/Developer/CoreSimulator/Caches",
    ".npm",
    ".node-gyp",
    ".pnpm-store",
    ".local/share/pnpm/store",
    "Library/pnpm/store",
    ".yarn/berry/cache",
    ".bun/install/cache",
    ".gradle/caches",
    ".gradle/daemon",
    ".gradle/wrapper",
    ".m2/repository",
    ".ivy2/cache",
    ".cargo/registry",
    ".cargo/git",
    "go/pkg/mod",
    ".nuget/packages",
    ".pub-cache",
    ".cocoapods/repos",
    ".composer/cache",
    ".conda/pkgs",
    ".ccache",
    ".android/cache",
    "AppData/Local/npm-cache",
    "AppData/Local/pip/cache",
    "AppData/Local/uv/cache",
    "AppData/Local/Yarn/Cache",
    "AppData/Local/pnpm/store",
    "AppData/Local/ms-playwright",
    "AppData/Local/go-build",
];
const SYSTEM_CACHES: &[&str] = &["/var/cache/apt", "/var/cache/apk", "/var/lib/apt/lists"];
const SYSTEM_FOLDERS: &[&str] = &[
    "bin", "boot", "dev", "etc", "lib", "lib64", "sbin", "sys", "usr", "system", "library",
    "windows",
];

impl Guard<'_> {
    pub(super) fn is_temporary(&self, path: &Path) -> bool {
        self.project.temp_folders().hold(path)
    }

    pub(super) fn is_in_project(&self, path: &Path) -> bool {
        let root = self.project.real_root();
        match self.project.real_home().filter(|home| paths::is_within(home, root)) {
            // Starting the client in the home folder, or above it, does not make all of that disposable.
            Some(home) => {
                paths::is_within(path, root)
                    && !is_system(path)
                    && path != home
                    && path.parent() != Some(home)
            }
            None => {
                paths::is_within(path, root)
                    || (path.has_root() && self.project.checkout_of(path).is_some())
            }
        }
    }

    /// For a path outside the project.
    pub(super) fn is_known_cache(&self, path: &Path) -> bool {
        let home = self.project.real_home();
        let in_home = home.is_some_and(|home| {
            HOME_CACHES.iter().any(|it| paths::is_within(path, &home.join(it)))
        });
        // `~/.gradle` holds settings too, and the system's `node_modules` holds npm itself.
        let is_a_projects =
            path.file_name().is_some_and(|name| generated::is_cache(&name.to_string_lossy()))
                && path.parent() != home
                && !is_system(path)
                && !path.parent().is_some_and(|parent| parent.ends_with("lib"));
        in_home || is_a_projects || SYSTEM_CACHES.iter().any(|cache| path.starts_with(cache))
    }

    /// Whether `target` takes in all of a folder such as Documents, in anybody's home.
    pub(super) fn takes_main_folder(&self, target: &Target) -> bool {
        let other_home = target.base.parent().filter(|parent| is_system(parent));
        let homes = self.project.real_home().into_iter().chain(other_home);
        let mut folders = homes.flat_map(|home| {
            let names =
                MAIN_FOLDERS.iter().map(|name| (*name).to_owned()).chain(translated_folders(home));
            names.map(move |name| home.join(name))
        });
        folders.any(|folder| {
            target.takes_all_of(&folder) || target.takes_all_of(&paths::real(&folder))
        })
    }
}

/// Linux desktops name these folders in the user's language, in lines like `X="$HOME/Bilder"`.
fn translated_folders(home: &Path) -> Vec<String> {
    let list = home.join(".config/user-dirs.dirs");
    let text =
        paths::reachable(&list).and_then(|list| files::read_text(list).ok()?).unwrap_or_default();
    let names = text.lines().filter_map(|line| line.split_once("=\"$HOME/")?.1.strip_suffix('"'));
    names.map(str::to_owned).collect()
}

/// Whether `path` is `/usr`, `/etc` or the like itself.
pub(super) fn is_system_root(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_at_top = |parent: &Path| parent.parent().is_none() || parent == Path::new("/private");
    SYSTEM_FOLDERS.contains(&name.as_str()) && path.parent().is_some_and(is_at_top)
}

/// Whether `path` is a drive, a top folder, somebody's home, or part of the operating system.
pub(super) fn is_system(path: &Path) -> bool {
    let text = paths::slashed(path).to_lowercase();
    let names: Vec<_> =
        text.split('/').filter(|name| !name.is_empty() && !name.ends_with(':')).collect();
    // macOS keeps `/etc` and `/var` under `/private`.
    match names.strip_prefix(&["private"]).unwrap_or(&names) {
        ["usr", "local" | "src", _, ..] => false,
        [] | [_] | ["home" | "users", _] | ["var", "lib" | "log" | "db"] => true,
        [top, ..] => SYSTEM_FOLDERS.contains(top),
    }
}
