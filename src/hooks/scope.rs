//! Which files a hook that runs the project's tools may work on.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::protect::Policy;
use crate::config::{Config, Opt, Options};
use crate::project::{Patterns, Project};
use crate::toolchain::{Toolchain, Trail};

pub struct Scope<'a> {
    pub project: &'a Project,
    pub toolchain: Toolchain<'a>,
    pub policy: Policy<'a>,
    only: Patterns<'a>,
    excluded: Patterns<'a>,
}

impl<'a> Scope<'a> {
    pub fn new(
        project: &'a Project,
        config: &'a Config,
        options: &'a Options,
        [files, exclude]: [&Opt; 2],
    ) -> Result<Self> {
        Ok(Self {
            project,
            toolchain: Toolchain::new(project),
            policy: Policy::of(project, config)?,
            only: options.patterns(files)?,
            excluded: options.patterns(exclude)?,
        })
    }

    pub fn names_files(&self) -> bool {
        !self.only.is_empty()
    }

    /// `None` if the file is not the project's own, or the options leave it out.
    pub fn trail(&self, file: &Path) -> Option<Trail> {
        let trail = self.toolchain.trail(file)?;
        let subject = self.project.subject(&trail.file);
        let is_named = !self.names_files() || self.only.matches(&subject);
        (is_named && !self.excluded.matches(&subject)).then_some(trail)
    }
}

/// Adds `file` to those that share its plan, so that one run serves them all.
pub fn add_to_plan<Plan: PartialEq>(
    work: &mut Vec<(Plan, Vec<PathBuf>)>,
    plan: Plan,
    file: PathBuf,
) {
    match work.iter_mut().find(|(other, _)| *other == plan) {
        Some((_, files)) => files.push(file),
        None => work.push((plan, vec![file])),
    }
}
