//! Judges a commit that is yet to be made.
//!
//! Each file is skimmed first. Only for those that look wrong does git store the content, look for
//! renames and check whitespace.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use super::additions::Checks;
use super::versions::Versions;
use super::{Judge, Problem, companions, in_all};
use crate::git::{self, ChangedFile, Comparison, Index, Objections, Renames};

#[derive(Clone, Copy, PartialEq)]
pub enum Committing {
    New,
    Amend,
}

impl Judge<'_> {
    /// The problems of committing `index`, or the `pathspecs` in it, which start from `folder`.
    pub fn staged(
        self,
        index: &Index,
        committing: Committing,
        folder: &Path,
        pathspecs: &[String],
    ) -> Result<Vec<Problem>> {
        git::trust_object_ids();
        let repository = index.repository;
        let (checks, versions) = (Checks::new(self, repository)?, Versions::of(index)?);
        let head = git::resolve(repository, "HEAD");
        let mut comparison = Comparison { index, base: head, folder, pathspecs };
        let mut files = comparison.files(Renames::Identical)?;
        let mut problems = self.additions(&checks, &versions, comparison, &files)?;
        if let Ok(other) = repository.refname_to_id("MERGE_HEAD") {
            comparison.base = Some(other);
            let files = comparison.files(Renames::Identical)?;
            return Ok(in_all(vec![
                problems,
                self.additions(&checks, &versions, comparison, &files)?,
            ]));
        }
        let Some(options) = self.options else { return Ok(problems) };
        if let Some(head) = head.filter(|_| committing == Committing::Amend) {
            let base = repository.find_commit(head)?.parent_id(0).ok();
            comparison = Comparison { base, pathspecs: &[], ..comparison };
            files = comparison.files(Renames::Identical)?;
        }
        let lacking =
            |files: &[_]| companions::problems(options, &versions, files, || index.paths());
        let mut found = lacking(&files)?;
        if !found.is_empty() && files.iter().any(ChangedFile::is_deleted) {
            index.write_blobs(files.iter().filter(|file| file.is_added()))?;
            found = lacking(&comparison.files(Renames::Similar)?)?;
        }
        problems.extend(found);
        Ok(problems)
    }

    fn additions(
        self,
        checks: &Checks,
        versions: &Versions,
        comparison: Comparison,
        files: &[ChangedFile],
    ) -> Result<Vec<Problem>> {
        let doubtful = checks.doubtful(versions, files)?;
        if doubtful.is_empty() {
            return Ok(Vec::new());
        }
        let may_be_renamed = doubtful.iter().any(|file| file.is_added());
        let sources = files.iter().filter(|file| may_be_renamed && file.is_deleted());
        let named: HashSet<_> =
            doubtful.iter().copied().chain(sources).flat_map(ChangedFile::paths).collect();
        let pathspecs = git::literal_pathspecs(named.iter().copied());
        // A name also covers the folder that has taken a file's place.
        let is_covered = |file: &&ChangedFile| {
            let mut above = Path::new(&file.path).ancestors().filter_map(Path::to_str);
            pathspecs.is_none() || above.any(|path| named.contains(path))
        };
        comparison.index.write_blobs(files.iter().filter(is_covered))?;
        let pathspecs = pathspecs.as_deref().unwrap_or(comparison.pathspecs);
        let closer = Comparison { pathspecs, ..comparison };
        let objections = match self.options {
            Some(_) => closer.objections()?,
            None => Objections::new(),
        };
        let files = closer.files(Renames::Similar)?;
        checks.problems(
            versions,
            files.iter().filter(|file| named.contains(&*file.path)),
            &objections,
        )
    }
}
