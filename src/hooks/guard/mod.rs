//! Stops destructive commands.

mod aliases;
mod branches;
mod checkout;
mod deletion;
mod discards;
mod disks;
mod earlier;
mod files;
mod git;
mod losses;
mod messages;
mod mirrors;
mod packages;
mod places;
mod processes;
mod pushes;
mod rules;
mod scripts;
mod services;
mod settings;
mod sql;
mod stashes;
mod system;
mod target;
mod undo;

use std::cell::LazyCell;
use std::fmt::Display;

use anyhow::Result;
pub use rules::{RULES, Rule};

use self::undo::Undo;
use super::branch_switches::{Position, Switches};
use super::{Context, Hook};
use crate::model::{Exception, Finding, Level, Outcome, Tool, Trigger};
use crate::policy::branches::{self as branch_lists, NO_COMMIT_ON, PROTECTED_BRANCHES};
use crate::policy::{Kind, Lift, Opt, Options};
use crate::project::Project;
use crate::shell::{Command, Script};
use crate::store::{self, Whose};
use crate::text;

pub const HOOK: Hook = Hook {
    about: "Stop destructive commands",
    options: &[&ALLOW, &WARN, &PROTECTED_BRANCHES, &NO_COMMIT_ON],
    is_guard: true,
    ..Hook::new(branch_lists::SECTION, &[Trigger::Before(Tool::Shell)], run)
};

const ALLOW: Opt = Opt::new("allow", Kind::ListOf(&rules::IDS), "Rules to turn off")
    .adding_up()
    .lifting(Lift::Allow);
const WARN: Opt =
    Opt::new("warn", Kind::ListOf(&rules::IDS), "Rules that warn instead of stopping")
        .lifting(Lift::Warn);

/// More findings of one rule would only take time and memory.
const MAX_FINDINGS_PER_RULE: usize = 3;

fn run(cx: &Context) -> Result<Outcome> {
    let Some(script) = cx.script() else { return Ok(Outcome::pass()) };
    // Reading the store is left until a rule has found something to lose.
    let store = LazyCell::new(|| cx.policy.is_on(store::HOOK_NAME).then(|| cx.store().ok())?);
    let authors = LazyCell::new(|| Some(store.as_ref()?.authors(Whose::AnyAgent)));
    let undo = || Some(Undo { store: store.as_ref()?, authors: authors.as_ref()? });
    let mut guard = Guard::new(cx.project, cx.options, &undo);
    guard.inspect(script);
    Ok(guard.findings.into_iter().collect())
}

/// One inspection: what has been found so far, and what has been learned about repositories.
struct Guard<'a> {
    project: &'a Project,
    options: &'a Options,
    undo: &'a dyn Fn() -> Option<Undo<'a>>,
    findings: Vec<Finding>,
    earlier: earlier::EarlierParts,
    statuses: files::Statuses,
    scripts: scripts::Scripts,
    switches: Switches,
    /// Of the command that is being judged.
    position: Position,
    settings: settings::ConfigChanges,
    /// How many git commands have had their checkout examined.
    looks: usize,
    aliases: aliases::Aliases,
}

impl<'a> Guard<'a> {
    fn new(
        project: &'a Project,
        options: &'a Options,
        undo: &'a dyn Fn() -> Option<Undo<'a>>,
    ) -> Self {
        Self {
            project,
            options,
            undo,
            findings: Vec::new(),
            earlier: earlier::EarlierParts::default(),
            statuses: files::Statuses::default(),
            scripts: scripts::Scripts::default(),
            switches: Switches::default(),
            position: Position::default(),
            settings: settings::ConfigChanges::default(),
            looks: 0,
            aliases: aliases::Aliases::default(),
        }
    }

    fn inspect(&mut self, script: &Script) {
        // A redirection is recorded after the effects of whatever its command starts.
        let mut by_command = Vec::from_iter(&script.effects);
        by_command.sort_by_key(|effect| effect.command);
        let mut groups = by_command.chunk_by(|a, b| a.command == b.command).peekable();
        for (index, command) in script.commands.iter().enumerate() {
            let effects = groups.next_if(|group| group[0].command == index).unwrap_or_default();
            let is_nested = self.scripts.is_inside() || !self.aliases.open.is_empty();
            if is_nested {
                self.position.step += 1;
            } else {
                self.position = Position::of(index, command);
            }
            let git = command.git();
            self.check_system(command);
            if let Some(git) = &git {
                self.check_git(command, git);
            } else {
                self.check_disk_tool(command);
                self.check_services(command);
                self.check_kill(command, &script.commands[..index]);
                self.check_remote_mirror(command);
                self.check_scripts(script, index);
            }
            for effect in effects {
                self.check_deletion(command, effect);
                self.check_overwrite(command, effect, effects);
                self.check_startup_file(command, effect);
                self.check_disk_write(command, effect);
                self.check_permissions(command, effect);
            }
            if is_nested || index + 1 < script.commands.len() {
                self.earlier.note(command, git.as_ref(), effects);
                if let Some(git) = &git {
                    self.switches.note(git, self.position);
                }
            }
        }
        for query in &script.queries {
            self.check_query(&script.commands[query.command], &query.text);
        }
        self.check_messages(script);
        if let Some(cause) = &script.limit {
            self.undecided(format!("{cause}. Split it into simpler commands."));
        }
    }

    /// Reports that `command` breaks `rule`. `harm` continues "… would".
    fn report(&mut self, rule: &'static Rule, command: &Command, harm: impl Display) {
        // Inline code is only skimmed, so the person has the last word on it.
        let decision = if command.inline { Level::Ask } else { rule.decision };
        self.report_as(decision, rule, command, harm);
    }

    fn report_as(
        &mut self,
        decision: Level,
        rule: &'static Rule,
        command: &Command,
        harm: impl Display,
    ) {
        let Some(decision) = self.scripts.level_for(decision, rule, command) else { return };
        let is_alike = |found: &&Finding| found.rule == rule.id && found.level == decision;
        if self.findings.iter().filter(is_alike).count() >= MAX_FINDINGS_PER_RULE {
            return;
        }
        let subject = match text::excerpt(&command.to_string(), 120) {
            _ if command.program.is_empty() => "This redirection".to_owned(),
            typed if command.inline => format!("Inline code in this command (`{typed}`)"),
            typed => format!("`{typed}`"),
        };
        let subject = match self.scripts.innermost() {
            Some(script) => format!("{subject} in {script}"),
            None => subject,
        };
        let reason = format!("would {}", text::excerpt(&harm.to_string(), 400));
        let finding = Finding::new(decision, rule.id, subject, reason);
        self.findings.push(finding.instead(rule.instead).exception(Exception::Rule));
    }

    fn undecided(&mut self, cause: impl Display) {
        let finding = Finding::undecided(cause);
        if !self.scripts.is_inside() && !self.findings.contains(&finding) {
            self.findings.push(finding);
        }
    }
}
