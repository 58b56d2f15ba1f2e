//! `hookbelt check`: holds the commits of a pull request to the rules that the hooks enforce.

mod report;

use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Arg, ArgAction, ArgMatches};
use git2::{Commit, Repository};
use report::{Entry, Severity};

use super::terminal::{BAD, GOOD, paint, say};
use super::{Subcommand, hook_flags, registered, setup};
use crate::commits::contents::{self, Judge, Problem};
use crate::commits::message::{self, Flaw};
use crate::engine::{self, Caller};
use crate::model::Level;
use crate::policy::{ENABLED, Policy};
use crate::project::Project;
use crate::secret::{AllowedSecrets, Masker, allowed as allowed_secrets};
use crate::{git, text};

pub const COMMAND: Subcommand = Subcommand { define, run };

const HOOKS: [&str; 3] = [message::SECTION, contents::SECTION, allowed_secrets::SECTION];

const HOW_TO_MEND: &str = "A later commit does not undo a problem. Fix these with `git rebase -i`, \
                           and revoke any secret.";

fn define() -> clap::Command {
    let range = "The commits, such as `origin/main..HEAD`; a single revision is that one commit";
    let json = "Print each finding as one line of JSON";
    clap::Command::new("check")
        .about("Apply commit-lint, commit-check and secrets to commits, for CI")
        .arg(Arg::new("range").value_name("RANGE").required(true).help(range))
        .arg(Arg::new("json").long("json").action(ArgAction::SetTrue).help(json))
}

fn run(matches: &ArgMatches) -> Result<ExitCode> {
    let project = setup::project_here()?;
    let repository = git::open(&project.cwd).context("this is not a git repository")?;
    let policy = policy_with_pasted_hooks(&project);
    let masker = Masker::of(&project, &policy);
    let checker = Checker { hooks: hooks_in_force(&policy)?, policy: &policy, masker };
    let range = matches.get_one::<String>("range").context("name a range")?;
    // git would take HEAD for it, and a check of nothing would pass for ever.
    ensure!(
        !range.trim_matches('.').is_empty(),
        "the range `{range}` names no commit: is a variable unset?"
    );
    let commits = git::commits_in(&repository, range)?;

    let mut problems = Vec::new();
    if checker.hooks != [message::SECTION] {
        let options = policy.options(contents::SECTION).map_err(Clone::clone)?;
        let options = checker.hooks.contains(&contents::SECTION).then_some(options);
        problems =
            Judge { project: &project, policy: &policy, options }.commits(&repository, &commits)?;
    }
    problems.resize(commits.len(), Vec::new());
    let mut entries = Vec::new();
    for (commit, problems) in commits.iter().zip(problems) {
        entries.extend(checker.entries(commit, problems)?);
    }

    let errors = entries.iter().filter(|entry| entry.severity == Severity::Error).count();
    if matches.get_flag("json") {
        entries.iter().flat_map(serde_json::to_string).for_each(say);
    } else {
        report::print(&entries);
        let verdict = match errors {
            0 => paint(GOOD, "no problems"),
            _ => paint(BAD, text::count(errors, "problem")),
        };
        let (commits, hooks) = (text::count(commits.len(), "commit"), checker.hooks.join(", "));
        say(format_args!("Checked {commits} with {hooks}: {verdict}."));
        if errors > 0 {
            say(HOW_TO_MEND);
        } else if is_branch_behind(&repository, range) {
            say(format_args!(
                "That is only the tip of {range}. For your commits, check `{range}..HEAD`."
            ));
        }
    }
    Ok(ExitCode::from(u8::from(errors > 0)))
}

/// Whether `name` is a branch that HEAD has gone on from.
fn is_branch_behind(repository: &Repository, name: &str) -> bool {
    let tip = repository.resolve_reference_from_short_name(name).ok().and_then(|it| it.target());
    let ends = git::resolve(repository, "HEAD").zip(tip);
    ends.is_some_and(|(head, tip)| repository.graph_descendant_of(head, tip) == Ok(true))
}

fn policy_with_pasted_hooks(project: &Project) -> Policy {
    let mut policy = engine::load_policy(project);
    for (hook, words) in registered::pasted_hooks(project) {
        if HOOKS.contains(&hook.name)
            && let Ok(flags) = hook_flags::read(Caller::Pasted(hook), &words)
        {
            policy.add_flags(hook.name, flags);
        }
    }
    policy
}

/// Those that are on. Where none is, all that are not turned off, so that no check is an empty one.
fn hooks_in_force(policy: &Policy) -> Result<Vec<&'static str>> {
    let is_any_on = HOOKS.iter().any(|hook| policy.is_on(hook));
    let mut hooks = Vec::new();
    for hook in HOOKS {
        let is_enabled = policy.options(hook).map_err(Clone::clone)?.flag(&ENABLED);
        hooks.extend((is_enabled && (policy.is_on(hook) || !is_any_on)).then_some(hook));
    }
    ensure!(!hooks.is_empty(), "{} are all turned off", HOOKS.join(", "));
    Ok(hooks)
}

struct Checker<'a> {
    policy: &'a Policy,
    hooks: Vec<&'static str>,
    masker: Masker,
}

impl Checker<'_> {
    /// What is wrong with the commit's message, and those of its `problems` that count.
    fn entries(&self, commit: &Commit, problems: Vec<Problem>) -> Result<Vec<Entry>> {
        let written = String::from_utf8_lossy(commit.message_bytes());
        // A finding may quote the message, and the log may be public.
        let masked = self.masker.mask(&written);
        let entry = |hook, rule: &str, message: &str| Entry {
            commit: commit.id().to_string(),
            subject: text::excerpt(masked.lines().next().unwrap_or_default(), 100),
            hook,
            rule: rule.to_owned(),
            severity: Severity::Error,
            file: None,
            line: None,
            message: message.to_owned(),
        };
        let mut entries = Vec::new();
        if self.hooks.contains(&message::SECTION) && commit.parent_count() < 2 {
            let options = self.policy.options(message::SECTION).map_err(Clone::clone)?;
            for Flaw { rule, advice } in message::problems(options, &masked) {
                entries.push(entry(message::SECTION, rule, &advice));
            }
        }
        let seeks_secrets = self.hooks.contains(&allowed_secrets::SECTION);
        if seeks_secrets && let Some(found) = AllowedSecrets::of(self.policy)?.scan(&written).next()
        {
            let text = format!("the message holds {}", found.kind.name);
            entries.push(entry(allowed_secrets::SECTION, "secret", &text));
        }
        for problem in problems {
            let (hook, severity) = match problem.rule {
                "secret" if seeks_secrets => (allowed_secrets::SECTION, Some(Severity::Error)),
                _ => (contents::SECTION, self.severity(&problem)?),
            };
            let text = format!("{}: {}", problem.place(), problem.complaint);
            let (file, line) = (Some(problem.path), problem.line);
            entries.extend(severity.map(|severity| Entry {
                severity,
                file,
                line,
                ..entry(hook, problem.rule, &text)
            }));
        }
        Ok(entries)
    }

    /// `None` if commit-check lets it pass.
    fn severity(&self, problem: &Problem) -> Result<Option<Severity>> {
        let mut findings =
            Vec::from_iter(self.hooks.contains(&contents::SECTION).then(|| problem.finding()));
        self.policy
            .options(contents::SECTION)
            .map_err(Clone::clone)?
            .make_exceptions(&mut findings);
        Ok(findings
            .first()
            .map(|it| if it.level == Level::Warn { Severity::Warning } else { Severity::Error }))
    }
}
