//! Steps and checkpoints: the one answer to "what changed, and who changed it?".
//!
//! Before a step, a [`snapshot`] saves what git could not give back. After it, a second one is
//! compared with the first, and the differences go into the [`journal`] as a [`Step`].
//!
//! Each repository has a folder in the user's data folder:
//!
//! | Name | Holds |
//! |---|---|
//! | `format` | The version of this layout |
//! | `journal` | The steps, one JSON object a line |
//! | `objects/` | Each content once, as it is, named by the id that git would give it. Also the snapshots of large ignored folders |
//! | `open/` | The snapshots of steps that have not ended |
//! | `latest/`, `usage`, `locks/`, `tmp/` | Nothing that cannot be made again |

mod amendments;
mod attribution;
mod authors;
mod commands;
mod compare;
mod content;
mod journal;
mod kinds;
mod limits;
mod losses;
mod objects;
mod open;
mod path;
mod permits;
mod prunable;
mod prune;
mod recording;
mod repository;
mod scope;
mod snapshot;
mod step;
mod uncommitted;
mod undo;

use std::cell::Cell;
use std::fs::{self, File, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

pub use amendments::ReportedText;
use anyhow::{Context, Result, ensure};
pub use authors::{Authors, Whose};
pub use commands::{is_read_only, only_looks};
pub use content::Content;
pub use limits::{HOOK_NAME, Limits, OPTIONS};
pub use losses::Losses;
pub use objects::Id;
pub use path::{StoredPath, with_real_parent};
pub use permits::PERMIT_MINUTES;
pub use recording::{CallKey, Ending, Unended};
pub use repository::describe_ref;
pub use scope::{Coverage, StepScope};
pub use step::{Change, GitChange, Head, Pair, RecordedStop, State, Step, Unsaved, Version, now};
pub use uncommitted::{Difference, Uncommitted};
pub use undo::{Conflicts, Left, Selection, UndoAction, UndoPlan, UndoSubject};

use crate::project::{self, Project};
use crate::{paths, state};

const FORMAT: u32 = 1;

/// Why what is in a step's `lost` was not saved.
pub const NOT_NAMED: &str =
    "a linked worktree or a very large folder is saved only if the command names it";

/// The store of one repository with its worktrees, or of one folder outside git.
pub struct Store<'a> {
    folder: PathBuf,
    project: &'a Project,
    limits: Limits<'a>,
    /// Bytes that have been written and are not yet counted in `usage`.
    added: Cell<u64>,
}

/// The folder that holds every project's store.
pub fn location() -> Result<PathBuf> {
    Ok(state::data_folder()?.join("checkpoints"))
}

impl<'a> Store<'a> {
    /// Creates nothing: the first write does.
    pub fn open(project: &'a Project, limits: Limits<'a>) -> Result<Self> {
        Self::at(folder_for(&project.root)?, project, limits)
    }

    /// For a person's command. Outside git, the agent may have started in a folder above.
    pub fn nearest(project: &'a Project, limits: Limits<'a>) -> Result<Self> {
        let above = project.root.ancestors().filter(|_| !project::is_checkout(&project.root));
        match above.flat_map(folder_for).find(|folder| folder.exists()) {
            Some(folder) => Self::at(folder, project, limits),
            None => Self::open(project, limits),
        }
    }

    fn at(folder: PathBuf, project: &'a Project, limits: Limits<'a>) -> Result<Self> {
        let format = read_file(&folder.join("format")).and_then(|it| String::from_utf8(it).ok());
        let format = format.and_then(|text| text.trim().parse().ok()).unwrap_or(FORMAT);
        ensure!(
            format <= FORMAT,
            "{} was written by a newer hookbelt (format {format}). Upgrade this one",
            folder.display()
        );
        Ok(Self { folder, project, limits, added: Cell::new(0) })
    }

    /// Whether steps can be recorded at all.
    pub fn is_writable(&self) -> bool {
        self.lock_file("pruning").is_ok()
    }

    /// Forgets every step, as far as the files can be deleted.
    pub fn delete(self) {
        let _ = fs::remove_dir_all(self.folder);
    }

    /// Runs `write` while nothing is pruned, and then keeps the store within its limits.
    fn writing<T>(&self, write: impl FnOnce() -> Result<T>) -> Result<T> {
        let against_pruning = self.lock_file("pruning")?;
        against_pruning.lock_shared()?;
        let written = write();
        drop(against_pruning);
        // What could not be pruned is tried again after the next write.
        let _ = self.keep_within_limits();
        written
    }

    /// Waits for the lock called `name`. Dropping the file releases it.
    fn lock(&self, name: &str) -> Result<File> {
        let file = self.lock_file(name)?;
        file.lock()?;
        Ok(file)
    }

    fn lock_file(&self, name: &str) -> Result<File> {
        let path = self.folder.join("locks").join(name);
        let open = || open_to_write(&path, OpenOptions::new().write(true));
        open().or_else(|_| {
            state::create_private(&self.folder.join("locks"))?;
            self.put_file(&self.folder.join("format"), format!("{FORMAT}\n").as_bytes())?;
            open().with_context(|| format!("cannot write {}", path.display()))
        })
    }

    /// Writes one of the store's files whole or not at all.
    fn put_file(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let drafts = self.folder.join("tmp");
        let write = || -> Result<()> {
            let mut draft = tempfile::NamedTempFile::new_in(paths::verbatim(&drafts))?;
            draft.as_file_mut().write_all(bytes)?;
            draft.persist(paths::verbatim(path)).map(drop).map_err(|refusal| refusal.error.into())
        };
        let folder = path.parent().unwrap_or(path);
        let create = || [&*drafts, folder].into_iter().try_for_each(state::create_private);
        if !folder.is_dir() {
            create()?;
        }
        write()
            .or_else(|_| create().and_then(|()| write()))
            .with_context(|| format!("cannot write in {}", self.folder.display()))
    }
}

fn folder_for(root: &Path) -> Result<PathBuf> {
    let git = paths::real(&project::common_git_folder(root));
    let main = git.parent().filter(|_| git.ends_with(".git")).unwrap_or(&git);
    let name = main.file_name().unwrap_or_default().to_string_lossy();
    let name: String = name.chars().filter(char::is_ascii_alphanumeric).take(24).collect();
    // The id of a content is the one digest that every release computes alike.
    let digest = Id::of(main.as_os_str().as_encoded_bytes())?.to_string();
    Ok(location()?.join(format!("{name}-{digest:.16}")))
}

/// `None` unless it is a regular file: a pipe or device in its place would hold us up for ever.
fn read_file(path: &Path) -> Option<Vec<u8>> {
    path.is_file().then(|| fs::read(path).ok())?
}

fn open_to_write(path: &Path, options: &mut OpenOptions) -> std::io::Result<File> {
    if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        fs::remove_file(path)?;
    }
    options.create(true).open(path)
}
