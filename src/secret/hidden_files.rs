//! Finds the hidden files of a project and of the user, without walking the project on every call.
//!
//! What was found is remembered: names, never content. The folders nearest to the root and to the
//! working folder are listed again as soon as they change, and the rest of the tree now and then.

use std::cell::OnceCell;
use std::collections::{HashMap, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use crate::paths::Shape;
use crate::policy::{PathRules, built_in, credential_files};
use crate::project::generated::{is_cache, may_be_output};
use crate::project::{NameFilter, Project};
use crate::shell::Access;
use crate::{files, paths, state};

const NEAR_FOLDERS: usize = 32;
const MAX_FOLDERS: usize = 20_000;
const MAX_FILES: usize = 200;
const WALK_AGAIN_AFTER: Duration = Duration::from_secs(60);

/// Where programs keep a user's credentials, from the home folder.
const IN_HOME: &[&str] = &[
    "",
    ".ssh",
    ".aws",
    ".azure",
    ".cargo",
    ".claude",
    ".docker",
    ".gem",
    ".kube",
    ".terraform.d",
    ".bundle",
    ".codex",
    ".gemini",
    ".gradle",
    ".m2",
    ".config/pip",
    ".config/rclone",
    ".config/gh",
    ".config/gcloud",
    #[cfg(windows)]
    "AppData/Roaming/GitHub CLI",
    #[cfg(windows)]
    "AppData/Roaming/gcloud",
];

/// It has a folder for each app.
const DOTNET_SECRETS: &str =
    if cfg!(windows) { "AppData/Roaming/Microsoft/UserSecrets" } else { ".microsoft/usersecrets" };

/// With caches and build output, these are large, and full of other people's test keys.
const NOT_THE_PROJECTS: &[&str] = &[".git", "vendor", "site-packages"];

#[derive(Default, Serialize, Deserialize)]
struct RememberedListings {
    near: HashMap<String, Listing>,
    far: Option<(SystemTime, Vec<PathBuf>)>,
}

#[derive(Default, Serialize, Deserialize)]
struct Listing {
    /// In nanoseconds since 1970. `None` while it is too recent to go by.
    changed: Option<u64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    hidden: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    folders: Vec<String>,
    #[serde(skip)]
    is_visited: bool,
}

/// The nearest come first.
pub fn find(project: &Project, rules: &PathRules) -> Vec<PathBuf> {
    let memory = state::cache_folder()
        .map(|it| it.join("hidden").join(state::digest((&project.root, rules.patterns()))));
    let read = |path: &PathBuf| serde_json::from_slice(&files::read(path).ok()??).ok();
    let mut search = Search {
        lister: Lister { rules, names: OnceCell::new() },
        listings: memory.as_ref().ok().and_then(read).unwrap_or_default(),
        needs_saving: false,
        found: Vec::new(),
    };

    let checkout = project.checkout();
    for folder in
        project.cwd.ancestors().take_while(|it| it.starts_with(&checkout) && *it != checkout)
    {
        search.visit_folder(folder);
    }
    search.visit_folder(&checkout);
    // A home folder is not one project, and macOS asks before a program lists its Documents.
    let is_project = project.home.as_ref().is_none_or(|home| !home.starts_with(&project.root));
    let mut pending = VecDeque::from_iter(is_project.then(|| project.root.clone()));
    for _ in 0..NEAR_FOLDERS {
        let Some(folder) = pending.pop_front() else { break };
        pending.extend(search.visit_folder(&folder).iter().map(|name| folder.join(name)));
    }
    if !pending.is_empty() {
        search.visit_tree(&project.root);
    }
    search.found.truncate(MAX_FILES);
    if let Some(home) = &project.home {
        IN_HOME.iter().for_each(|folder| _ = search.visit_folder(&home.join(folder)));
        let apps = home.join(DOTNET_SECRETS);
        search
            .visit_folder(&apps)
            .to_vec()
            .iter()
            .for_each(|app| _ = search.visit_folder(&apps.join(app)));
    }
    if let Some(path) = memory.ok().filter(|_| search.needs_saving) {
        search.listings.near.retain(|_, listing| listing.is_visited);
        // Without it the next call only takes longer, and a torn one reads as none.
        let _ = path.parent().map(state::create_private);
        // Emptying the old one would make ext4 write it to the disk before we may go on.
        let _ = fs::remove_file(&path);
        let _ = serde_json::to_vec(&search.listings).map(|json| fs::write(path, json));
    }
    search.found
}

struct Search<'a> {
    lister: Lister<'a>,
    listings: RememberedListings,
    needs_saving: bool,
    found: Vec<PathBuf>,
}

impl Search<'_> {
    /// Notes the hidden files in `folder` as it is now, and returns its first subfolders.
    fn visit_folder(&mut self, folder: &Path) -> &[String] {
        let Some(changed) = time_of_change(folder) else { return &[] };
        let listing = self.listings.near.entry(folder.to_string_lossy().into()).or_default();
        if !listing.is_visited {
            let nanoseconds = Some(changed.as_nanos() as u64);
            if listing.changed != nanoseconds {
                *listing = self.lister.list(folder);
                listing.changed = nanoseconds.filter(|_| is_settled(changed));
                listing.folders.truncate(NEAR_FOLDERS);
                self.needs_saving = true;
            }
            listing.is_visited = true;
            self.found.extend(listing.hidden.iter().map(|name| folder.join(name)));
        }
        &listing.folders
    }

    /// Notes the hidden files of the whole tree, as they were a short while ago.
    fn visit_tree(&mut self, root: &Path) {
        let far = &mut self.listings.far;
        far.take_if(|(time, _)| !time.elapsed().is_ok_and(|age| age < WALK_AGAIN_AFTER));
        self.needs_saving |= far.is_none();
        let (_, files) = far.get_or_insert_with(|| (SystemTime::now(), self.lister.walk(root)));
        let others: Vec<_> = files.iter().filter(|it| !self.found.contains(it)).cloned().collect();
        self.found.extend(others);
    }
}

/// Since 1970. `None` if there is no such folder.
fn time_of_change(folder: &Path) -> Option<Duration> {
    let time = fs::metadata(folder).and_then(|it| it.modified()).ok()?;
    Some(time.duration_since(UNIX_EPOCH).unwrap_or_default())
}

/// A folder's time does not show a change within the same tick, which on some disks is two seconds.
fn is_settled(changed: Duration) -> bool {
    let tick = Duration::from_millis(if changed.subsec_nanos() == 0 { 2000 } else { 50 });
    (UNIX_EPOCH + changed).elapsed().is_ok_and(|age| age > tick)
}

struct Lister<'a> {
    rules: &'a PathRules<'a>,
    names: OnceCell<NameFilter>,
}

impl Lister<'_> {
    fn list(&self, folder: &Path) -> Listing {
        let names = self.names.get_or_init(|| self.rules.names_of_hidden());
        let may_hide_all = folder.iter().any(|name| names.matches(&name.to_string_lossy()));
        let mut listing = Listing::default();
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type()) else {
                continue;
            };
            if kind.is_dir() {
                let is_others =
                    NOT_THE_PROJECTS.contains(&&*name) || is_cache(&name) || may_be_output(&name);
                listing.folders.extend((!is_others).then_some(name));
            } else if (may_hide_all || names.matches(&name)) && self.may_hold_secrets(&entry.path())
            {
                listing.hidden.push(name);
            }
        }
        listing.hidden.sort();
        listing.hidden.truncate(MAX_FILES);
        listing.folders.sort();
        listing
    }

    /// A file such as `.npmrc` gains a token with no change to its folder, so it always counts.
    /// `auth.json` does not, since translations have that name too.
    fn may_hold_secrets(&self, path: &Path) -> bool {
        let is_settings =
            built_in::covers(credential_files::PATTERNS, &paths::slashed(path), Shape::File);
        (is_settings && !path.ends_with("auth.json"))
            || self.rules.judge(path, Shape::File, Access::Read).is_some()
    }

    /// Keys that lie deep in a tree are test data, often by the hundred, and their shape gives them away.
    fn walk(&self, root: &Path) -> Vec<PathBuf> {
        let is_key = |name: &&String| {
            built_in::covers(built_in::PRIVATE_KEYS, name, Shape::File) && !name.ends_with(".key")
        };
        let (mut found, mut pending) = (Vec::new(), VecDeque::from([root.to_owned()]));
        for _ in 0..MAX_FOLDERS {
            let Some(folder) = pending.pop_front().filter(|_| found.len() < MAX_FILES) else {
                break;
            };
            let listing = self.list(&folder);
            found.extend(
                listing.hidden.iter().filter(|name| !is_key(name)).map(|name| folder.join(name)),
            );
            pending.extend(listing.folders.iter().map(|name| folder.join(name)));
        }
        found
    }
}
