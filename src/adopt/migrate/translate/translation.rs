//! The built-ins that have been found for one handler so far.

use crate::adopt::migrate::builtin::{Builtin, without_repeats};
use crate::adopt::migrate::simulate::Quirks;
use crate::agents::claude::document::Handler;
use crate::project::Project;

pub struct Translation<'a> {
    pub handler: &'a Handler<'a>,
    pub project: &'a Project,
    pub builtins: Vec<Builtin>,
    /// Where behaviour changes, a sentence each.
    pub changes: Vec<String>,
    pub quirks: Quirks,
    /// If not, what it knows of the event comes from variables that are never set.
    pub reads_input: bool,
    /// It exits with 0 whatever happens.
    pub always_succeeds: bool,
    /// The files that its matcher or its `if` lists. Empty if it has no such list.
    pub listed_files: Vec<String>,
}

impl Translation<'_> {
    pub fn add(&mut self, builtin: Builtin) {
        // `a || b` gives the same tool once for each test.
        if let Some(known) = self.builtins.iter_mut().find(|it| differ_in_files(it, &builtin)) {
            let (wanted, skipped) = known.files();
            let files = without_repeats([wanted, builtin.files().0, skipped].concat());
            *known = builtin.with_list("files", &files);
        } else if self.builtins.iter().all(|known| known.words() != builtin.words()) {
            self.builtins.push(builtin);
        }
    }

    /// At the handler's own event and matcher.
    pub fn add_in_place(&mut self, builtin: Builtin) {
        let at = Some((self.handler.event.to_owned(), self.handler.matcher.to_owned()));
        self.add(Builtin { at, ..builtin });
    }

    /// Warns that something which never took effect is about to.
    pub fn note_never_worked(&mut self, cause: &str) {
        self.change(format!("It never worked as meant, and from now on it does. {cause}"));
    }

    pub fn change(&mut self, change: impl Into<String>) {
        let change = change.into();
        if !self.changes.contains(&change) {
            self.changes.push(change);
        }
    }
}

fn differ_in_files(a: &Builtin, b: &Builtin) -> bool {
    let rest = |it: &Builtin| it.clone().with("files", it.files().1.join(" ")).words();
    a.options.contains_key("files") && b.options.contains_key("files") && rest(a) == rest(b)
}
