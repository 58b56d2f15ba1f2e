//! Turning what people and models write into the path that the system would open.

use std::path::{Ancestors, Component, Path, PathBuf};

/// Whose spelling rules a path follows. It is data, so that both are tested on every host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavour {
    Unix,
    Windows,
}

impl Flavour {
    pub const HOST: Self = if cfg!(windows) { Self::Windows } else { Self::Unix };
}

/// `text` as an absolute path with no `.` or `..`. The disk is not consulted.
pub fn resolve(text: &str, cwd: &Path, flavour: Flavour) -> PathBuf {
    let cwd = cwd.to_string_lossy();
    let (cwd_root, cwd_rest) = split_root(&cwd, flavour);
    let (root, rest) = split_root(text, flavour);
    let (root, base) = match root.as_str() {
        "" => (cwd_root, cwd_rest.as_str()),
        "/" if !cwd_root.is_empty() => (cwd_root, ""),
        // `C:file` is relative to the working folder on that drive.
        drive if drive.ends_with(':') && cwd_root.starts_with(drive) => (cwd_root, &*cwd_rest),
        drive if drive.ends_with(':') => (format!("{drive}/"), ""),
        _ => (root, ""),
    };
    let mut names = Vec::new();
    for name in base.split('/').chain(rest.split('/')) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()),
            _ if flavour == Flavour::Windows => names.extend(windows_name(name)),
            _ => names.push(name),
        }
    }
    let resolved = root + &names.join("/");
    PathBuf::from(if cfg!(windows) { resolved.replace('/', "\\") } else { resolved })
}

/// The root (`/`, `C:/`, `C:`, `//server/share/` or nothing) and the rest, with forward slashes.
fn split_root(text: &str, flavour: Flavour) -> (String, String) {
    let split = |root: &str, rest: &str| (root.to_owned(), rest.to_owned());
    if flavour == Flavour::Unix {
        return split(if text.starts_with('/') { "/" } else { "" }, text);
    }
    let may_be_git_bash = text.starts_with('/');
    let mut text = text.replace('\\', "/");
    if let Some(verbatim) = text.strip_prefix("//?/").or_else(|| text.strip_prefix("//./")) {
        text = match verbatim.split_at_checked(4) {
            Some((unc, share)) if unc.eq_ignore_ascii_case("UNC/") => format!("//{share}"),
            _ if verbatim.get(1..2) == Some(":") => verbatim.to_owned(),
            _ => text.clone(),
        };
    }
    let drive = |letter: &u8| format!("{}:", letter.to_ascii_uppercase() as char);
    match text.as_bytes() {
        [b'/', letter, b'/', ..] | [b'/', letter]
            if may_be_git_bash && letter.is_ascii_alphabetic() =>
        {
            split(&(drive(letter) + "/"), &text[2..])
        }
        [letter, b':', b'/', ..] if letter.is_ascii_alphabetic() => {
            split(&(drive(letter) + "/"), &text[2..])
        }
        [letter, b':', ..] if letter.is_ascii_alphabetic() => split(&drive(letter), &text[2..]),
        [b'/', b'/', ..] => {
            let mut parts = text[2..].splitn(3, '/');
            let [host, share, rest] = [(); 3].map(|()| parts.next().unwrap_or_default());
            match share.as_bytes() {
                // This machine's own administrative share of a drive.
                [letter, b'$'] if host.eq_ignore_ascii_case("localhost") || host == "127.0.0.1" => {
                    (drive(letter) + "/", rest.to_owned())
                }
                _ => (format!("//{host}/{share}/"), rest.to_owned()),
            }
        }
        [b'/', ..] => split("/", &text),
        _ => split("", &text),
    }
}

/// Windows ignores trailing dots and spaces, and `name:stream` is a part of `name`.
fn windows_name(name: &str) -> Option<&str> {
    let name = name.split(':').next()?.trim_end_matches(['.', ' ']);
    (!name.is_empty()).then_some(name)
}

/// Whether `path` is on a file server that holds neither the working nor the home folder. Merely
/// looking at such a path makes Windows sign in there, so it is judged by its spelling alone.
fn is_on_strange_server(path: &Path) -> bool {
    let Some(named) = cfg!(windows).then(|| server(path)).flatten() else { return false };
    let own = [std::env::current_dir().ok(), std::env::home_dir()].into_iter().flatten();
    // A drive letter may stand for a share.
    let mut own = own.map(|folder| dunce::canonicalize(&folder).unwrap_or(folder));
    !own.any(|folder| server(&folder).as_ref() == Some(&named))
}

/// `path`, if it is safe to ask the disk about it. For paths that come from a tool call.
pub fn reachable(path: &Path) -> Option<&Path> {
    (!is_on_strange_server(path)).then_some(path)
}

pub fn is_folder(path: &Path) -> bool {
    reachable(path).is_some_and(Path::is_dir)
}

/// What a path leads to, or would once it is made. `legacy/` covers a folder of that name, not a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    File,
    Folder,
}

impl Shape {
    pub fn of(path: &Path) -> Self {
        if is_folder(path) { Self::Folder } else { Self::File }
    }
}

pub fn is_link(path: &Path) -> bool {
    reachable(path).is_some_and(Path::is_symlink)
}

pub fn exists(path: &Path) -> bool {
    reachable(path).is_some_and(Path::exists)
}

fn server(path: &Path) -> Option<String> {
    let (root, _) = split_root(&path.to_string_lossy(), Flavour::Windows);
    Some(root.strip_prefix("//")?.split('/').next()?.to_lowercase())
}

/// `path` and the folders above it, for asking the disk about each. Of a very long path, those below
/// the first missing one are left out: trying them all would take quadratic time.
pub fn ancestors(path: &Path) -> Ancestors<'_> {
    const USUAL_LENGTH: usize = 512;
    if path.as_os_str().len() <= USUAL_LENGTH {
        return path.ancestors();
    }
    let all: Vec<_> = path.ancestors().collect();
    let missing = all.partition_point(|above| !is_link(above) && !exists(above));
    all[missing.saturating_sub(1)].ancestors()
}

/// `path` with every link followed, also where its end does not exist yet.
pub fn real(path: &Path) -> PathBuf {
    const MAX_LINKS: usize = 40;
    if is_on_strange_server(path) {
        return path.to_owned();
    }
    let mut existing = ancestors(path).next().unwrap_or(path).to_owned();
    let below = path.strip_prefix(&existing).into_iter().flatten();
    let mut missing: Vec<_> = below.rev().map(ToOwned::to_owned).collect();
    let mut links = 0;
    loop {
        if let Ok(canonical) = dunce::canonicalize(&existing) {
            // A long path or one on a share keeps its `\\?\`, and would be inside no plain folder.
            existing = match canonical.to_str() {
                Some(text) if cfg!(windows) => resolve(text, &canonical, Flavour::Windows),
                _ => canonical,
            };
            break;
        }
        // Writing to a dangling link creates its target.
        if let Some(target) = std::fs::read_link(&existing).ok().filter(|_| links < MAX_LINKS) {
            links += 1;
            existing.pop();
            existing.push(target);
            continue;
        }
        match existing.components().next_back() {
            Some(last @ (Component::Normal(_) | Component::ParentDir)) => {
                missing.push(last.as_os_str().to_owned());
                existing.pop();
            }
            _ => break,
        }
    }
    for name in missing.iter().rev() {
        if name == ".." {
            existing.pop();
        } else {
            existing.push(name);
        }
    }
    existing
}

/// The part of `path` below `root` with forward slashes: empty for `root` itself, `None` outside it.
pub fn within(path: &Path, root: &Path) -> Option<String> {
    const IGNORES_CASE: bool = cfg!(any(windows, target_os = "macos"));
    let folded = |name: Component| name.as_os_str().to_string_lossy().to_lowercase();
    let mut names = path.components();
    for expected in root.components() {
        let name = names.next()?;
        if name != expected && !(IGNORES_CASE && folded(name) == folded(expected)) {
            return None;
        }
    }
    Some(slashed(names.as_path()))
}

/// Whether `path` is `folder` or lies below it.
pub fn is_within(path: &Path, folder: &Path) -> bool {
    within(path, folder).is_some()
}

/// `path` in the spelling that Windows takes at any length. std sees to that, but tempfile does not.
pub fn verbatim(path: &Path) -> PathBuf {
    let whole = cfg!(windows).then(|| std::path::absolute(path).ok()).flatten();
    match whole.as_deref().and_then(Path::to_str) {
        None => path.to_owned(),
        Some(text) if text.starts_with(r"\\?\") => text.into(),
        Some(text) => match text.strip_prefix(r"\\") {
            Some(share) => format!(r"\\?\UNC\{share}").into(),
            None => format!(r"\\?\{text}").into(),
        },
    }
}

/// `path` as text with forward slashes, the way git and patterns spell it.
pub fn slashed(path: &Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) { text.replace('\\', "/") } else { text.into_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolved(text: &str, cwd: &str, flavour: Flavour) -> String {
        slashed(&resolve(text, Path::new(cwd), flavour))
    }

    #[test]
    fn unix_paths_lose_their_dots() {
        for (text, expected) in [("a/../b/./c", "/w/b/c"), ("/../x//y/", "/x/y"), ("", "/w")] {
            assert_eq!(resolved(text, "/w", Flavour::Unix), expected);
        }
    }

    #[test]
    fn every_windows_spelling_names_the_same_file() {
        for text in [
            r"C:\w\app\.env", "c:/w/app/.env", r"\\?\C:\w\app\.env", r"\\.\c:\w\app\.env",
            "/c/w/app/.env", r"\w\app\.env", "C:.env", r"src\..\.env. .", ".env::$DATA",
            r"..\app.\.env",
        ] {
            assert_eq!(resolved(text, r"C:\w\app", Flavour::Windows), "C:/w/app/.env", "{text}");
        }
    }

    #[test]
    fn a_share_is_a_root() {
        for text in [r"\\nas\团队\..\a", r"\\?\UNC\nas\团队\a", "//nas/团队/a"] {
            assert_eq!(resolved(text, r"C:\w", Flavour::Windows), "//nas/团队/a", "{text}");
        }
    }

    #[test]
    fn only_a_share_has_a_server_and_only_windows_signs_in_to_it() {
        let share = Path::new(r"\\?\UNC\Localhost\team\a");
        assert_eq!(server(share).unwrap(), "localhost");
        assert_eq!(server(Path::new(r"\\?\C:\w")), None);
        assert_eq!(is_on_strange_server(share), cfg!(windows));
    }

    #[test]
    fn within_compares_whole_names() {
        assert_eq!(within(Path::new("/w/app/a/b"), Path::new("/w/app")).unwrap(), "a/b");
        assert_eq!(within(Path::new("/w/app2/a"), Path::new("/w/app")), None);
    }
}
