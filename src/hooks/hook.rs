//! How a hook describes itself.

use std::path::Path;

use anyhow::Result;

use super::Context;
use crate::model::{Outcome, Trigger};
use crate::policy::{Opt, Options, Policy, Schema};
use crate::project::Project;
use crate::store::Coverage;
use crate::{files, paths};

pub struct Hook {
    pub name: &'static str,
    /// One line, for help and lists.
    pub about: &'static str,
    pub options: &'static [&'static Opt],
    /// When it is called with no options set.
    pub on: &'static [Trigger],
    /// When it is called, if that depends on its options.
    pub on_with: Option<fn(&Options) -> Vec<Trigger>>,
    /// A guard that cannot decide asks; any other hook tells the person and lets work go on.
    pub is_guard: bool,
    /// A result that it cannot check is withheld.
    pub screens_results: bool,
    /// How much it needs the store to know of a command, if it is called before one.
    pub tracks: Option<Coverage>,
    pub run: fn(&Context) -> Result<Outcome>,
    pub git_hook: Option<GitHook>,
    /// Work for a detached copy of hookbelt. See [`crate::process::Job::in_background`].
    pub background: Option<BackgroundWork>,
}

pub type BackgroundWork = fn(input: &[u8]) -> Result<()>;

/// A way for git to call the hook. A denial is printed, and the exit code is then 1.
pub struct GitHook {
    /// The flag that selects it.
    pub flag: &'static Opt,
    pub run: fn(&Project, &Policy, &Options) -> Result<Outcome>,
}

impl Hook {
    /// A hook with no options and no extras, to build on with `..Hook::new(…)`.
    pub const fn new(
        name: &'static str,
        on: &'static [Trigger],
        run: fn(&Context) -> Result<Outcome>,
    ) -> Self {
        Self {
            name,
            about: "",
            options: &[],
            on,
            on_with: None,
            is_guard: false,
            screens_results: false,
            tracks: None,
            run,
            git_hook: None,
            background: None,
        }
    }

    pub fn schema(&self) -> Schema {
        Schema { name: self.name, options: self.options, is_guard: self.is_guard }
    }

    pub fn triggers(&self, policy: &Policy) -> Vec<Trigger> {
        match (self.on_with, policy.options(self.name)) {
            (Some(on_with), Ok(options)) => on_with(options),
            _ => self.on.to_vec(),
        }
    }
}

/// What a file that a tool call names holds now. Empty if that cannot be read.
pub fn text_on_disk(path: &Path) -> String {
    paths::reachable(path).and_then(|path| files::read_text(path).ok()?).unwrap_or_default()
}
