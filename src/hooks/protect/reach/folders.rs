//! The protected files that a command reaches through their folder.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Reach, strictest};
use crate::agents::claude;
use crate::hooks::protect::shown::{is_shown, shows_a_line, skips_folder};
use crate::hooks::protect::walk::{self, Budget, WalkEntry, Walker};
use crate::hooks::protect::{exceptions, refuse};
use crate::model::{Finding, Level, Outcome};
use crate::paths::{self, Shape};
use crate::policy::Protection;
use crate::project::{NameFilter, generated};
use crate::shell::{Access, Command, Dialect, Effect, ReadFilter};
use crate::{files, git};

/// What the walks of one call share.
pub(super) struct Walks {
    budget: Budget,
    names_of_hidden: OnceCell<NameFilter>,
    names_of_guarded: OnceCell<NameFilter>,
    /// A loop may search one folder many times.
    done: RefCell<HashMap<WalkKey, Rc<[WalkEntry]>>>,
}

impl Walks {
    pub fn new() -> Self {
        let (names_of_hidden, names_of_guarded, done) = Default::default();
        Self { budget: Budget::new(), names_of_hidden, names_of_guarded, done }
    }
}

/// All that decides what a walk finds.
#[derive(PartialEq, Eq, Hash)]
struct WalkKey {
    folder: PathBuf,
    access: Access,
    exclude: Vec<String>,
    skips_ignored: bool,
    skips_dotfiles: bool,
}

impl Reach<'_> {
    /// Judges all that is below `folder`.
    pub(super) fn inside(&self, folder: &Path, effect: &Effect, command: &Command) -> Outcome {
        let filter =
            if effect.kind == Access::Read { command.read_filter() } else { ReadFilter::default() };
        strictest(self.worth_walking(folder, effect.kind).into_iter().map(|start| {
            self.through_folder(
                folder,
                self.candidates(&start, effect.kind, &filter).iter(),
                effect,
                command,
            )
        }))
    }

    pub(super) fn expand(
        &self,
        wildcard: &Path,
        dialect: Dialect,
        access: Access,
    ) -> Vec<WalkEntry> {
        self.walker(access).expand(wildcard, dialect, |folder| is_worth_entering(folder, access))
    }

    /// The files that an earlier search picks at or below `root`.
    pub(super) fn listed(
        &self,
        root: &Path,
        filter: &ReadFilter,
        effect: &Effect,
        command: &Command,
    ) -> Outcome {
        let is_tree = paths::is_folder(root);
        let entries = if is_tree {
            self.candidates(root, effect.kind, filter)
        } else {
            self.expand(root, Dialect::Bash, effect.kind).into()
        };
        let listed =
            entries.iter().filter(|WalkEntry { path, is_folder, is_candidate, .. }| {
                *is_candidate
                    && !is_folder
                    && self.policy.judge(path, Shape::File, effect.kind).is_some()
                    && if is_tree {
                        is_shown(filter, root, path)
                    } else {
                        shows_a_line(filter, path)
                    }
            });
        self.through_folder(root, listed, effect, command)
    }

    /// Unless something is listed, a change can only matter in the project's or the user's folder.
    fn worth_walking(&self, folder: &Path, access: Access) -> Vec<PathBuf> {
        if access == Access::Read || self.policy.lists_anything() || self.is_own(folder) {
            return vec![folder.to_owned()];
        }
        self.own_folders().filter(|own| paths::is_within(own, folder)).collect()
    }

    fn walker(&self, access: Access) -> Walker<'_> {
        let filter = match access {
            Access::Read => {
                self.walks.names_of_hidden.get_or_init(|| self.policy.names_of_hidden())
            }
            _ => self.walks.names_of_guarded.get_or_init(|| self.policy.names_of_guarded()),
        };
        Walker { budget: &self.walks.budget, filter }
    }

    /// The entries below `folder` that may be protected from `access`.
    pub(super) fn candidates(
        &self,
        folder: &Path,
        access: Access,
        filter: &ReadFilter,
    ) -> Rc<[WalkEntry]> {
        let ReadFilter { exclude, skips_ignored, skips_dotfiles, .. } = filter;
        let walk = WalkKey {
            folder: folder.to_owned(),
            access,
            exclude: exclude.clone(),
            skips_ignored: *skips_ignored,
            skips_dotfiles: *skips_dotfiles,
        };
        let enters = |entry: &WalkEntry| {
            is_worth_entering(entry, access) && !skips_folder(filter, folder, &entry.path)
        };
        let find = || self.walker(access).below(folder, enters, |entry| entry.is_candidate).into();
        Rc::clone(self.walks.done.borrow_mut().entry(walk).or_insert_with(find))
    }

    /// Adds a question if a walk was cut short.
    pub(super) fn unless_cut_short(&self, outcome: Outcome) -> Outcome {
        if !self.walks.budget.is_spent() {
            return outcome;
        }
        let (entries, seconds) = (walk::MAX_ENTRIES, walk::MAX_TIME.as_secs());
        let cause = format!(
            "it goes through more than {entries} files, or more than {seconds} seconds' worth. Name a narrower folder."
        );
        outcome.and(Finding::undecided(cause).into())
    }

    /// Files that a command reaches without naming them, which is less often a mistake.
    pub(super) fn through_folder<'e>(
        &self,
        folder: &Path,
        entries: impl Iterator<Item = &'e WalkEntry>,
        effect: &Effect,
        command: &Command,
    ) -> Outcome {
        if effect.kind == Access::Read {
            return self.read_through_folder(folder, entries, &command.read_filter());
        }
        let may_lose_secrets = !effect.moved && paths::is_within(folder, &self.project.root);
        strictest(entries.filter_map(|entry @ WalkEntry { path, is_folder, .. }| {
            let protection = self.policy.judge(path, entry.shape(), effect.kind)?;
            match protection {
                Protection::Secret { rule, .. }
                    if may_lose_secrets && !is_folder && !is_built(folder, path, rule) =>
                {
                    Some(self.ask_about(path, rule, "change or delete"))
                }
                Protection::Listed { .. } | Protection::NeedsConsent { .. } => {
                    Some(refuse(self.project, path, Some(protection)))
                }
                Protection::Settings if !effect.word.glob && self.is_own(path) => {
                    Some(refuse(self.project, path, Some(protection)))
                }
                _ => None,
            }
        }))
    }

    /// Whether `path` is the project's or the user's, and not that of some scratch copy.
    fn is_own(&self, path: &Path) -> bool {
        self.own_folders().any(|folder| paths::is_within(path, &folder))
    }

    fn own_folders(&self) -> impl Iterator<Item = PathBuf> {
        claude::user_folder(self.project).into_iter().chain([self.project.root.clone()])
    }

    pub(super) fn read_through_folder<'e>(
        &self,
        folder: &Path,
        entries: impl Iterator<Item = &'e WalkEntry>,
        filter: &ReadFilter,
    ) -> Outcome {
        let hidden = entries.filter(|entry| !entry.is_folder).filter_map(|entry| {
            let WalkEntry { path, is_link, .. } = entry;
            let protection = if *is_link {
                self.policy.hides(path)
            } else {
                self.policy.judge(path, Shape::File, Access::Read)
            };
            let is_fixture = |it: &Protection| {
                matches!(it, Protection::Secret { rule, .. } if *rule != "dotenv")
                    && walk::is_in_package(path)
            };
            let is_open = |it: &Protection| {
                is_fixture(it) || exceptions::is_throwaway(self.project, *it, path)
            };
            protection.filter(|it| !is_open(it)).map(|protection| (path, protection))
        });
        let mut shown = hidden.filter(|(path, _)| is_shown(filter, folder, path));
        match shown.next() {
            Some((path, Protection::Secret { rule, .. })) if filter.expressions.is_empty() => {
                self.ask_about(path, rule, "show, copy or send")
            }
            Some((path, protection)) => {
                let mut outcome = refuse(self.project, path, Some(protection));
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                outcome.findings[0].instead.insert_str(0, &format!(
    "This call reaches it through its folder: leave that file out, as with `--exclude={name}` or the glob `!{name}`, or name a narrower folder. "
));
                outcome
            }
            None => Outcome::pass(),
        }
    }

    fn ask_about(&self, path: &Path, rule: &'static str, action: &str) -> Outcome {
        let reason = format!("would also {action} {}, which is hidden", self.project.show(path));
        Finding::new(Level::Ask, rule, "this", reason)
            .instead("Leave that file out, or name a narrower folder.")
            .into()
    }
}

/// Changing an installed package loses nothing of anyone's.
fn is_worth_entering(folder: &WalkEntry, access: Access) -> bool {
    access == Access::Read
        || folder.is_candidate
        || !folder.path.parent().is_some_and(walk::holds_packages)
}

/// Whether a secret in the output `folder` that is being cleared was put there by a build: keys are
/// copied and generated all the time, and a dotenv file counts as built if its original is still there.
fn is_built(folder: &Path, file: &Path, rule: &str) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let is_ignored =
        || git::open(folder).is_none_or(|it| git::is_ignored(&it, &paths::real(folder)));
    let has_original = || {
        let (Some(name), Ok(content)) = (file.file_name(), files::read(file)) else { return false };
        folder
            .ancestors()
            .skip(1)
            .any(|above| files::read(&above.join(name)).is_ok_and(|it| it == content))
    };
    (generated::is_cache(&name) || (generated::may_be_output(&name) && is_ignored()))
        && (rule != "dotenv" || has_original())
}
