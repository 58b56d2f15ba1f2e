//! The protected files that a shell command or a search reaches, by name, wildcard or folder.

mod folders;

use std::cell::{LazyCell, RefCell};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use self::folders::Walks;
use super::exceptions::{self, copies_template, loses_nothing};
use super::{dotenv, refuse, walk};
use crate::model::{Finding, Level, Outcome};
use crate::paths::{self, Shape};
use crate::policy::{LOCKFILES, PathRules, Protection};
use crate::project::Project;
use crate::shell::{Access, Command, Effect, Origin, ReadFilter, Script, split_folder};
use crate::text;

/// More findings would tell the agent nothing new.
const MAX_FINDINGS: usize = 3;
const MAX_REMEMBERED: usize = 256;

pub struct Reach<'a> {
    project: &'a Project,
    policy: PathRules<'a>,
    walks: Walks,
    /// A long script names the same few files again and again.
    unprotected: RefCell<HashSet<(Access, PathBuf)>>,
}

impl<'a> Reach<'a> {
    pub fn new(project: &'a Project, policy: PathRules<'a>) -> Self {
        Self { project, policy, walks: Walks::new(), unprotected: RefCell::default() }
    }

    pub fn of_script(&self, script: &Script) -> Outcome {
        let is_quiet = LazyCell::new(|| exceptions::only_passes_variables_on(script));
        let guesses = script.effects.iter().flat_map(|it| it.guesses(&script.commands[it.command]));
        let guesses: Vec<_> = guesses.collect();
        let is_harmless = |effect: &Effect| {
            (effect.loads && self.is_dotenv(effect) && *is_quiet)
                || exceptions::reads_own_scratch(self.project, script, effect)
        };
        let effects = script.effects.iter().chain(&guesses).filter(|it| !is_harmless(it));
        let verdicts = effects.map(|effect| {
            self.of_regeneration(effect, script)
                .unwrap_or_else(|| self.of_effect(effect, &script.commands[effect.command]))
        });
        let mut outcome = Outcome::pass();
        for found in verdicts {
            let count =
                |level| outcome.findings.iter().filter(|it| Some(it.level) == level).count();
            if count(Some(Level::Deny)) >= MAX_FINDINGS {
                break;
            } else if count(found.level()) < MAX_FINDINGS {
                outcome = outcome.and(found);
            }
        }
        self.unless_cut_short(outcome)
    }

    /// The Grep tool, which runs ripgrep on dotfiles too.
    pub fn of_search(&self, path: &Path, glob: Option<&str>, expression: Option<&str>) -> Outcome {
        let named = refuse(self.project, path, self.policy.hides(path));
        let globs = glob.iter().flat_map(|globs| globs.split_whitespace()).map(str::to_owned);
        let (exclude, include): (Vec<_>, Vec<_>) = globs.partition(|glob| glob.starts_with('!'));
        let aimed =
            include.iter().map(|glob| self.of_unmatched_wildcard(&path.join(glob), Access::Read));
        let named = named.and(aimed.collect());
        let Some(expression) = expression.filter(|_| named == Outcome::pass()) else {
            return named;
        };
        let filter = ReadFilter {
            expressions: vec![expression.to_owned()],
            skips_ignored: include.is_empty(),
            skips_dotfiles: false,
            include,
            exclude: exclude.iter().map(|glob| glob[1..].to_owned()).collect(),
        };
        let candidates = self.candidates(path, Access::Read, &filter);
        self.unless_cut_short(self.read_through_folder(path, candidates.iter(), &filter))
    }

    fn of_effect(&self, effect: &Effect, command: &Command) -> Outcome {
        if effect.kind == Access::Adjust {
            return self.of_adjustment(effect, command);
        }
        let changes = effect.kind != Access::Read;
        if let Origin::Listing(listing) = &effect.word.origin {
            return listing
                .roots
                .iter()
                .map(|root| self.listed(root, &listing.filter, effect, command))
                .collect();
        }
        let Some(path) = &effect.path else {
            // Another machine's files are not ours to keep, but their secrets would show here.
            let stays_there =
                changes || matches!(&*command.program, "cp" | "install" | "rsync" | "tar");
            let is_theirs = command.remote && stays_there;
            return if is_theirs { Outcome::pass() } else { self.in_unknown_folder(effect) };
        };
        if !effect.word.glob {
            return self.of_path(path, effect, command);
        }
        let mut matches = self.expand(path, command.dialect, effect.kind);
        walk::leave_out(&mut matches, path, effect);
        let takes_everything = path.file_name().is_some_and(|name| name == "*" || name == "?*");
        if takes_everything
            && (path.iter().any(|name| name == "**") || !(changes || effect.recursive))
        {
            let candidates = matches.iter().filter(|entry| entry.is_candidate);
            return self.through_folder(path.parent().unwrap_or(path), candidates, effect, command);
        }
        if matches.is_empty() {
            return self.of_unmatched_wildcard(path, effect.kind);
        }
        let entries =
            matches.iter().filter(|it| it.is_candidate || (it.is_folder && effect.recursive));
        strictest(entries.map(|entry| self.of_path(&entry.path, effect, command)))
    }

    /// `rm package-lock.json && npm install` is sometimes meant, so it asks where `rm` alone is denied.
    fn of_regeneration(&self, effect: &Effect, script: &Script) -> Option<Outcome> {
        let path = effect.path.as_ref().filter(|_| effect.kind == Access::Delete)?;
        let name = path.file_name()?;
        let (_, updated_by) = LOCKFILES.iter().find(|(lockfile, _)| name == *lockfile)?;
        let manager = updated_by.split(' ').next()?;
        script.commands[effect.command..].iter().find(|later| later.program == manager)?;
        let is_refused =
            self.of_effect(effect, &script.commands[effect.command]) != Outcome::pass();
        let is_only_a_lockfile = matches!(self.policy.guards(path)?, Protection::Lockfile { .. });
        (is_refused && is_only_a_lockfile).then(|| {
            let subject = format!("without {},", self.project.show(path));
            let reason = format!("{manager} picks new versions of all dependencies");
            Finding::new(Level::Ask, "lockfile", subject, reason)
                .instead(format!("Try `{updated_by}` with the file in place first."))
                .into()
        })
    }

    fn is_dotenv(&self, effect: &Effect) -> bool {
        let by_name = || self.project.root.join(split_folder(&effect.word.text).1);
        let protection = self.policy.hides(&effect.path.clone().unwrap_or_else(by_name));
        matches!(protection, Some(Protection::Secret { rule: "dotenv", .. }))
    }

    /// Only what the team lists is kept from this: `chmod 600 .env` is good practice.
    fn of_adjustment(&self, effect: &Effect, command: &Command) -> Outcome {
        let Some(path) = effect.path.as_ref().filter(|_| self.policy.lists_anything()) else {
            return Outcome::pass();
        };
        let protection = match command.program.as_str() {
            "mkdir" | "md" if paths::is_folder(path) => None,
            "mkdir" | "md" => self.policy.judge(path, Shape::Folder, Access::Write),
            _ => self.policy.guards(path),
        };
        let is_listed = |it: &Protection| {
            matches!(it, Protection::Listed { .. } | Protection::NeedsConsent { .. })
        };
        refuse(self.project, path, protection.filter(is_listed))
    }

    fn protection(&self, path: &Path, access: Access) -> Option<Protection<'a>> {
        let (mut unprotected, key) = (self.unprotected.borrow_mut(), (access, path.to_owned()));
        let protection = match access {
            _ if unprotected.contains(&key) => return None,
            Access::Read => self.policy.hides(path),
            _ => self.policy.guards(path),
        };
        if protection.is_none() && unprotected.len() < MAX_REMEMBERED {
            unprotected.insert(key);
        }
        protection
    }

    fn of_path(&self, path: &Path, effect: &Effect, command: &Command) -> Outcome {
        let protection = match effect.kind {
            // Deleting a link leaves its target alone.
            Access::Delete if paths::is_link(path) && !effect.word.text.ends_with('/') => {
                let folder = paths::real(path.parent().unwrap_or(path));
                let link = folder.join(path.file_name().unwrap_or_default());
                self.policy.judge(&link, Shape::File, Access::Delete)
            }
            access => self.protection(path, access),
        };
        if protection.is_some_and(|it| loses_nothing(self.project, it, path, effect, command)) {
            return Outcome::pass();
        }
        if let Some(Protection::Secret { rule: rule @ "dotenv", .. }) = protection
            && let Some(names) = dotenv::new_names(effect, path)
        {
            let reason = format!("would gain {}", text::some_of(names, 5));
            return Finding::new(Level::Ask, rule, self.project.show(path), reason)
                .instead("It holds secrets, so that needs the user's consent.")
                .into();
        }
        // An earlier part of the command may create the folder.
        let as_folder = || self.policy.judge(path, Shape::Folder, effect.kind);
        let protection =
            protection.or_else(|| (effect.recursive && !paths::exists(path)).then(as_folder)?);
        let may_hold_stricter =
            protection.is_none_or(|it| matches!(it, Protection::NeedsConsent { .. }));
        let outcome = refuse(self.project, path, protection);
        if !may_hold_stricter || !effect.recursive {
            return outcome;
        }
        strictest([outcome, self.inside(path, effect, command)])
    }

    /// A wildcard that matches nothing yet may still plainly aim at something: `.env*`, `legacy/*`.
    fn of_unmatched_wildcard(&self, wildcard: &Path, access: Access) -> Outcome {
        let spelling = wildcard.to_string_lossy();
        let plainest = PathBuf::from(spelling.replace("**", "x").replace('*', ""));
        let plainest = if spelling.ends_with("/*") || spelling.ends_with("\\*") {
            plainest.join("x")
        } else {
            plainest
        };
        refuse(self.project, wildcard, self.policy.judge(&plainest, Shape::File, access))
    }

    /// In `$DIR/.env`, the name alone says enough.
    fn in_unknown_folder(&self, effect: &Effect) -> Outcome {
        let (_, name) = split_folder(&effect.word.text);
        let path = self.project.root.join(name);
        let is_spelt_out = !name.is_empty() && !name.contains(['$', '%', '`', '(', ')', '{', '}']);
        let protection = (is_spelt_out && !copies_template(effect))
            .then(|| self.protection(&path, Access::Read));
        refuse(self.project, Path::new(&effect.word.text), protection.flatten())
    }
}

/// The first refusal, or else the first question.
fn strictest(outcomes: impl IntoIterator<Item = Outcome>) -> Outcome {
    let mut strictest = Outcome::pass();
    for outcome in outcomes {
        if outcome.level() == Some(Level::Deny) {
            return outcome;
        } else if outcome.level() > strictest.level() {
            strictest = outcome;
        }
    }
    strictest
}
