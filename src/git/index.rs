//! The index, and a copy of it to try staging on, with which the repository is never written to.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use git2::{Odb, OdbLookupFlags, Oid, Repository};
use tempfile::TempDir;

use super::ChangedFile;
use crate::paths;
use crate::process::Job;

pub struct Index<'a> {
    pub checkout: &'a Path,
    pub repository: &'a Repository,
    /// For a copy: the folder that holds it, and its new objects.
    scratch: Option<TempDir>,
}

impl<'a> Index<'a> {
    /// The index that git would use, which in a hook of git's is the one being committed.
    pub fn of(checkout: &'a Path, repository: &'a Repository) -> Self {
        Self { checkout, repository, scratch: None }
    }

    /// From here on, changes go to a copy.
    pub fn detach(&mut self) -> Result<()> {
        let copy = || -> std::io::Result<TempDir> {
            let folder = tempfile::Builder::new().prefix("hookbelt-").tempdir()?;
            let info = folder.path().join("objects/info");
            fs::create_dir_all(&info)?;
            let real_objects = self.repository.commondir().join("objects");
            fs::write(info.join("alternates"), paths::slashed(&real_objects) + "\n")?;
            copy_index(self.repository, &folder.path().join("index"))?;
            Ok(folder)
        };
        if self.scratch.is_none() {
            self.scratch = Some(copy().context("cannot copy the index to the temporary folder")?);
        }
        Ok(())
    }

    /// `git` in `folder`, working on this index.
    pub fn git(&self, folder: &Path) -> Result<Job> {
        let git = super::command(folder)?;
        let Some(scratch) = self.scratch.as_ref().map(TempDir::path) else { return Ok(git) };
        let git = git.env("GIT_INDEX_FILE", scratch.join("index"));
        let git = git.env("GIT_OBJECT_DIRECTORY", scratch.join("objects"));
        // A split index would leave its shared half in the repository.
        let git = git.args(["-c", "core.splitIndex=false", "-c", "core.safecrlf=false"]);
        // glibc would hand zlib's buffer back to the system after each object, which doubles the cost.
        let git = git.env("MALLOC_TRIM_THRESHOLD_", "8000000");
        // All of it is read once and thrown away.
        Ok(git.args(["-c", "core.looseCompression=0", "-c", "index.skipHash=true"]))
    }

    pub fn objects(&self) -> Result<Odb<'a>> {
        let objects = self.repository.odb()?;
        if let Some(scratch) = &self.scratch {
            let own = scratch.path().join("objects");
            objects.add_disk_alternate(own.to_str().context("the temporary folder's name")?)?;
        }
        Ok(objects)
    }

    pub fn paths(&self) -> Result<Vec<String>> {
        super::records(self.git(self.checkout)?.args(["ls-files", "-z"]))
    }

    /// Stages `paths` on a copy. Writing blobs is most of what staging costs, so a regular file gets
    /// only its id: read it from the work tree, or call [`Self::write_blobs`].
    pub fn stage_lazily(&mut self, paths: Vec<String>) -> Result<()> {
        self.detach()?;
        let is_link = |path: &String| self.checkout.join(path).is_symlink();
        let (links, others): (Vec<_>, Vec<_>) = paths.into_iter().partition(is_link);
        super::update_index(self.git(self.checkout)?, &["--info-only"], &others)?;
        super::stage(self.git(self.checkout)?, &links)
    }

    /// Whether `blob` has been staged lazily.
    pub fn lacks(&self, objects: &Odb, blob: Oid) -> bool {
        self.scratch.is_some() && !objects.exists_ext(blob, OdbLookupFlags::NO_REFRESH)
    }

    /// Lets git read the new version of each of `files`.
    pub fn write_blobs<'f>(&self, files: impl Iterator<Item = &'f ChangedFile>) -> Result<()> {
        let objects = self.objects()?;
        let (mut entries, mut paths) = (Vec::new(), Vec::new());
        for ChangedFile { path, old, new, .. } in files {
            if let Some(new) = new.filter(|new| self.lacks(&objects, *new)) {
                // git passes over an entry that is up to date, and takes line endings from the old blob.
                entries.push(format!("100644 {}\t{path}", old.unwrap_or(new)));
                paths.push(path.clone());
            }
        }
        super::set_entries(self.git(self.checkout)?, &entries)?;
        super::stage(self.git(self.checkout)?, &paths)
    }
}

/// git trusts an entry's recorded size and time only if they are older than the index itself, so the
/// copy gets the original's time.
pub(super) fn copy_index(repository: &Repository, to: &Path) -> std::io::Result<()> {
    let mut original = match File::open(repository.path().join("index")) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        opened => opened?,
    };
    let mut copy = File::create(to)?;
    std::io::copy(&mut original, &mut copy)?;
    copy.set_modified(original.metadata()?.modified()?)
}
