//! git's aliases, which are judged by what they stand for.

use super::Guard;
use super::scripts::with_arguments;
use crate::shell::{self, Dialect, Git};

/// Aliases that each use another twice would double the work at every step.
const MAX_ALIASES: usize = 100;

#[derive(Default)]
pub(super) struct Aliases {
    /// Those that are being judged, outermost first.
    pub open: Vec<String>,
    followed: usize,
}

impl Guard<'_> {
    /// Looks into an alias from git's configuration files.
    pub(super) fn check_alias(&mut self, git: &Git) {
        let is_new = !self.aliases.open.contains(&git.subcommand);
        // The model has followed an alias that `-c` gives.
        let Some(dir) = git.dir.as_ref().filter(|_| is_new && git.alias().is_none()) else {
            return;
        };
        let settings = self.settings.seen_by(git).with_files();
        let Some(definition) = settings.value(&format!("alias.{}", git.subcommand)) else { return };
        self.aliases.followed += 1;
        if self.aliases.followed == MAX_ALIASES + 1 {
            self.undecided(format!("it uses git aliases more than {MAX_ALIASES} times"));
        }
        if self.aliases.followed > MAX_ALIASES {
            return;
        }
        let start =
            definition.strip_prefix('!').map_or_else(|| format!("git {definition}"), str::to_owned);
        let line = with_arguments(start, &git.args);
        self.aliases.open.push(git.subcommand.clone());
        self.inspect(&shell::parse(&line, Dialect::Bash, dir, self.project.home.as_deref()));
        self.aliases.open.pop();
    }
}
