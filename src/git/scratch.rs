//! A copy of the index to try staging on. The repository is never written to.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use git2::Repository;
use tempfile::TempDir;

use super::Index;
use crate::paths;

pub struct Scratch<'a> {
    pub index: Index<'a>,
    folder: TempDir,
}

impl<'a> Scratch<'a> {
    pub fn copy_of(checkout: &'a Path, repository: &'a Repository) -> Result<Self> {
        let copy = || -> std::io::Result<Self> {
            let folder = tempfile::Builder::new().prefix("hookbelt-").tempdir()?;
            let (index, objects) = (folder.path().join("index"), folder.path().join("objects"));
            fs::create_dir_all(objects.join("info"))?;
            let real_objects = repository.commondir().join("objects");
            fs::write(objects.join("info/alternates"), paths::slashed(&real_objects) + "\n")?;
            copy_with_time(&repository.path().join("index"), &index)?;
            Ok(Self {
                index: Index { checkout, repository, scratch: Some((index, objects)) },
                folder,
            })
        };
        copy().context("cannot copy the index to the temporary folder")
    }

    /// A second, empty index that shares this one's objects.
    pub fn sibling(&self) -> Result<Index<'a>> {
        let name = tempfile::Builder::new().tempfile_in(self.folder.path())?.path().to_owned();
        let scratch = Some((name, self.folder.path().join("objects")));
        Ok(Index { scratch, ..self.index })
    }
}

/// git trusts an entry's recorded size and time only if they are older than the index itself.
fn copy_with_time(from: &Path, to: &Path) -> std::io::Result<()> {
    let mut original = match File::open(from) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        opened => opened?,
    };
    let mut copy = File::create(to)?;
    std::io::copy(&mut original, &mut copy)?;
    copy.set_modified(original.metadata()?.modified()?)
}
