//! The secrets that a policy lets through.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use super::{FoundSecret, scan};
use crate::model::Level;
use crate::paths;
use crate::policy::{Kind, Opt, Options, Policy};
use crate::project::{Patterns, Project};

pub const SECTION: &str = "secrets";

pub const ALLOW: Opt = Opt::new(
    "allow",
    Kind::Patterns,
    "Paths that may hold secrets, or rules such as `google-key` that may be anywhere",
)
.adding_up();

/// What the `[secrets]` section lets through, whether or not the hook is on.
pub struct AllowedSecrets<'a>(&'a Options);

impl<'a> AllowedSecrets<'a> {
    pub fn of(policy: &'a Policy) -> Result<Self> {
        Ok(Self(policy.options(SECTION).map_err(Clone::clone)?))
    }

    /// The secrets in `text` whose rules are not lifted.
    pub fn scan(&self, text: &str) -> impl Iterator<Item = FoundSecret> {
        let lifted = Vec::from_iter(self.0.exceptions(&ALLOW, Level::Deny));
        scan(text).filter(move |finding| !lifted.contains(&finding.kind.id))
    }

    /// The secrets in `text`, less lifted ones and those that `before` holds too. That is called only
    /// once one is found.
    pub fn added(
        &self,
        text: &str,
        before: impl FnOnce() -> String,
    ) -> impl Iterator<Item = FoundSecret> {
        let there = LazyCell::new(|| essences(&before()).collect::<HashSet<_>>());
        self.scan(text).filter(move |finding| !there.contains(&essence(text, finding)))
    }

    pub fn lifts(&self, rule: &str) -> bool {
        self.0.exceptions(&ALLOW, Level::Deny).any(|id| id == rule)
    }

    pub fn covers(&self, project: &Project, path: &Path) -> Result<bool> {
        // Only this names the line of a bad pattern.
        self.0.patterns(&ALLOW)?;
        let in_force = Patterns::new(self.0.exceptions(&ALLOW, Level::Deny))?;
        Ok(in_force.matches(&project.subject(&paths::real(path))))
    }
}

/// The same whatever the line endings and indentation around a key.
pub fn essence(text: &str, finding: &FoundSecret) -> String {
    text[finding.range.clone()].split_whitespace().collect()
}

pub fn essences(text: &str) -> impl Iterator<Item = String> {
    scan(text).map(|finding| essence(text, &finding))
}
