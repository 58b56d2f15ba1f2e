//! The project that the client started in, and where a path stands towards it.

pub mod braces;
pub mod generated;
mod patterns;
mod temp;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use patterns::Names;
pub use patterns::{NameFilter, Patterns, Subject};
pub use temp::TempFolders;

use crate::files;
use crate::paths::{self, Flavour};

pub struct Project {
    /// The folder that the client started in.
    pub start: PathBuf,
    /// The root of the repository that holds `start`, or else `start`.
    pub root: PathBuf,
    /// Where Claude's shell is now. It may be anywhere, so nothing is trusted for being there.
    pub cwd: PathBuf,
    pub home: Option<PathBuf>,
    real_home: OnceCell<Option<PathBuf>>,
    real_root: OnceCell<PathBuf>,
    checkout: OnceCell<PathBuf>,
    temp_folders: OnceCell<TempFolders>,
}

impl Project {
    /// The project of a hook call. What the agent does not say is this process's working folder.
    pub fn locate(start: Option<&Path>, cwd: Option<&Path>) -> Self {
        let here = || std::env::current_dir().unwrap_or_default();
        let cwd = cwd.filter(|cwd| cwd.has_root()).map_or_else(here, Path::to_owned);
        Self::new(start.unwrap_or(&cwd), &cwd)
    }

    pub fn new(start: &Path, cwd: &Path) -> Self {
        let tidy = |path: &Path| paths::resolve(&path.to_string_lossy(), cwd, Flavour::HOST);
        let home = std::env::home_dir().filter(|home| home.is_absolute()).map(|home| tidy(&home));
        let start = tidy(start);
        // A repository of dotfiles does not make the whole home folder one project.
        let mut below_home = start.ancestors().take_while(|above| Some(*above) != home.as_deref());
        let root = below_home.find(|above| is_checkout(above)).unwrap_or(&start).to_owned();
        let cwd = tidy(Path::new(""));
        let (real_home, real_root, checkout, temp_folders) = Default::default();
        Self { start, root, cwd, home, real_home, real_root, checkout, temp_folders }
    }

    /// The absolute path that `text` means in the folder `base`. A leading `~` is the home folder.
    pub fn resolve(&self, text: &str, base: &Path) -> PathBuf {
        match (text.strip_prefix('~'), &self.home) {
            (Some(rest), Some(home)) if rest.is_empty() || rest.starts_with(['/', '\\']) => {
                paths::resolve(&format!("./{}", rest.get(1..).unwrap_or("")), home, Flavour::HOST)
            }
            _ => paths::resolve(text, base, Flavour::HOST),
        }
    }

    /// The checkout that Claude is working in: `root`, or a linked worktree of its repository.
    pub fn checkout(&self) -> PathBuf {
        let find = || {
            let mut checkouts = paths::ancestors(&self.cwd).filter(|above| is_checkout(above));
            let is_in_use =
                |it: &&Path| *it == self.root || (is_linked_worktree(it) && self.owns(it));
            checkouts.find(is_in_use).unwrap_or(&self.root).to_owned()
        };
        self.checkout.get_or_init(find).clone()
    }

    /// The root of the checkout that holds `path`, with links followed, if it is the project's own:
    /// `root`, a linked worktree or a submodule. A repository that was merely cloned into it is not.
    pub fn checkout_of(&self, path: &Path) -> Option<PathBuf> {
        let real = paths::real(path);
        let nearest =
            paths::ancestors(&real).find(|above| self.is_root(above) || is_checkout(above))?;
        (self.is_root(nearest) || self.owns(nearest)).then(|| nearest.to_owned())
    }

    /// Prepares an absolute path for [`Patterns`]. Links are not followed.
    pub fn subject(&self, path: &Path) -> Subject {
        let mut in_checkouts = Vec::new();
        for above in path.parent().into_iter().flat_map(paths::ancestors) {
            let is_root = self.is_root(above);
            if is_root || (is_checkout(above) && Some(above) != self.home.as_deref()) {
                in_checkouts.extend(paths::within(path, above).as_deref().map(Names::of));
                if is_root || is_linked_worktree(above) {
                    break;
                }
            }
        }
        let in_a_checkout = !in_checkouts.is_empty();
        if !in_a_checkout && !self.is_root(path) {
            in_checkouts.extend(path.file_name().map(|name| Names::of(&name.to_string_lossy())));
        }
        let in_home = self.in_home(path).as_deref().map(Names::of);
        let absolute = Names::of(&paths::slashed(path));
        Subject { absolute, in_home, in_checkouts, in_a_checkout, shape: paths::Shape::File }
    }

    /// Prepares a path for the patterns that start at the home folder or the disk's root only.
    pub fn subject_outside(&self, path: &Path) -> Subject {
        Subject { in_checkouts: Vec::new(), ..self.subject(path) }
    }

    /// Whether `path` is in a temp folder, and is not the project's own.
    pub fn is_scratch(&self, path: &Path) -> bool {
        self.temp_folders().hold(&paths::real(path)) && !self.holds(path)
    }

    pub fn temp_folders(&self) -> &TempFolders {
        self.temp_folders.get_or_init(|| TempFolders::of(self))
    }

    /// Whether `path` is in the project or in one of its worktrees, as spelt or through links.
    fn holds(&self, path: &Path) -> bool {
        paths::is_within(path, &self.root)
            || paths::is_within(&paths::real(path), self.real_root())
            || self.checkout_of(path).is_some()
    }

    /// `path` as a message should name it: from the checkout in use, else from `~`, else whole.
    pub fn show(&self, path: &Path) -> String {
        let checkout = self.checkout();
        let below = |root: &Path| paths::within(path, root);
        let in_root = below(&checkout)
            .or_else(|| below(&paths::real(&checkout)))
            .or_else(|| below(&self.root))
            .or_else(|| below(self.real_root()));
        let shown = match in_root {
            Some(relative) if relative.is_empty() => ".".to_owned(),
            Some(relative) => relative,
            None => {
                self.in_home(path).map_or_else(|| paths::slashed(path), |rest| format!("~/{rest}"))
            }
        };
        crate::text::excerpt(&shown, 300)
    }

    fn in_home(&self, path: &Path) -> Option<String> {
        paths::within(path, self.home.as_ref()?).or_else(|| paths::within(path, self.real_home()?))
    }

    /// `home` with links followed.
    pub fn real_home(&self) -> Option<&Path> {
        self.real_home.get_or_init(|| self.home.as_deref().map(paths::real)).as_deref()
    }

    /// `root` with links followed.
    pub fn real_root(&self) -> &Path {
        self.real_root.get_or_init(|| paths::real(&self.root))
    }

    fn is_root(&self, folder: &Path) -> bool {
        let is = |root| paths::within(folder, root).is_some_and(|rest| rest.is_empty());
        is(&self.root) || is(self.real_root())
    }

    /// Worktrees and submodules keep their git data inside the main repository's.
    fn owns(&self, checkout: &Path) -> bool {
        let ours = paths::real(&common_git_folder(&self.root));
        paths::is_within(&paths::real(&git_folder(checkout)), &ours)
    }
}

/// Whether `folder` is the root of a work tree.
pub fn is_checkout(folder: &Path) -> bool {
    paths::exists(&folder.join(".git"))
}

/// The checkout that holds `path`, whether or not it is the project's.
pub fn nearest_checkout(path: &Path) -> Option<&Path> {
    path.ancestors().find(|above| is_checkout(above))
}

/// The checkout that `checkout` is a linked worktree of, unless that repository is bare.
pub fn main_checkout(checkout: &Path) -> Option<PathBuf> {
    let is_linked = checkout.join(".git").is_file() && is_linked_worktree(checkout);
    let common = is_linked.then(|| paths::real(&common_git_folder(checkout)))?;
    common.parent().filter(|_| common.ends_with(".git")).map(Path::to_owned)
}

fn is_linked_worktree(checkout: &Path) -> bool {
    git_folder(checkout).join("commondir").exists()
}

/// Where git keeps this checkout's HEAD and index.
pub fn git_folder(checkout: &Path) -> PathBuf {
    let dot_git = checkout.join(".git");
    let pointer = files::read_text(&dot_git).ok().flatten();
    let target = pointer.as_deref().and_then(|text| text.strip_prefix("gitdir:"));
    target.map_or(dot_git, |target| checkout.join(target.trim()))
}

/// Where git keeps what all worktrees of this checkout's repository share.
pub fn common_git_folder(checkout: &Path) -> PathBuf {
    let own = git_folder(checkout);
    match files::read_text(&own.join("commondir")) {
        Ok(Some(common)) => own.join(common.trim()),
        _ => own,
    }
}
