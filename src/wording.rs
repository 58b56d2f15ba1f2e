//! Findings to sentences. This is the only place that words a refusal.

use std::collections::HashSet;

use crate::model::{Agent, CommitStage, Exception, Finding, Layout, Level, Outcome, Reply, Scope};
use crate::policy::{FILE_NAME, LOCAL_FILE_NAME, Policy};
use crate::text;

/// More findings of one rule would only lengthen the reply.
const MAX_PER_RULE: usize = 3;
const PLACES_SHOWN: usize = 8;

/// Who reads the reasons.
#[derive(Clone, Copy)]
pub enum Reader<'a> {
    Agent(&'a Agent),
    /// Someone whose own commit is being checked.
    Person,
}

pub fn reply(outcome: Outcome, policy: &Policy, reader: Reader) -> Reply {
    let decision = outcome.level().filter(|level| *level != Level::Warn);
    let Outcome { findings, context, notices, terminal, output, allowable_step, .. } = outcome;
    let wording = Wording { policy, reader, is_allowable: allowable_step.is_some() };
    let mut seen = HashSet::new();
    let distinct: Vec<_> = findings.iter().filter(|finding| seen.insert(*finding)).collect();
    let by_hook = distinct.chunk_by(|a, b| a.hook == b.hook && a.layout == b.layout);
    let worded = by_hook.map(|findings| match findings[0].layout {
        Layout::CommitProblem(stage) => wording.commit_problems(findings, stage),
        _ => wording.one_by_one(findings),
    });
    let mut reply = worded.fold(Reply::default(), Reply::and);
    reply.notices.extend(allowable_step.and_then(|id| wording.offer(&id, &distinct, &reply)));
    reply.and(Reply { decision, reasons: Vec::new(), context, notices, terminal, output })
}

/// `text` with the name of the hook that says it.
pub fn signed(hook: &str, text: &str) -> String {
    match hook {
        "" => format!("hookbelt {text}"),
        _ => format!("hookbelt {hook}: {text}"),
    }
}

/// One finding, without its hook's name.
pub fn describe(finding: &Finding) -> String {
    let Finding { rule, subject, reason, instead, .. } = finding;
    let text = match finding.layout {
        Layout::Sentence => format!("{subject} {reason} (rule: {rule}). {instead}"),
        Layout::Message if subject.is_empty() => format!("{reason} (rule: {rule})\n{instead}"),
        Layout::Message => format!("{reason} (rule: {rule}, matched `{subject}`)\n{instead}"),
        Layout::Report => format!("{reason}\n{instead}"),
        Layout::CommitProblem(_) => format!("{subject}: {reason} (rule: {rule})"),
    };
    text.trim().to_owned()
}

struct Wording<'a> {
    policy: &'a Policy,
    reader: Reader<'a>,
    is_allowable: bool,
}

impl Wording<'_> {
    fn one_by_one(&self, findings: &[&Finding]) -> Reply {
        let mut shown: Vec<&Finding> = Vec::new();
        for finding in findings {
            let is_alike = |it: &&&Finding| it.rule == finding.rule && it.level == finding.level;
            let is_capped = finding.layout == Layout::Sentence;
            if !is_capped || shown.iter().filter(is_alike).count() < MAX_PER_RULE {
                shown.push(finding);
            }
        }
        let replies = shown.into_iter().map(|finding| {
            let mut reply = self.say(finding, &describe(finding));
            reply.notices.extend(self.exception(finding).map(|how| signed(finding.hook, &how)));
            reply
        });
        replies.fold(Reply::default(), Reply::and)
    }

    /// `text` is about `finding`, or about a list that it leads.
    fn say(&self, finding: &Finding, text: &str) -> Reply {
        let Finding { hook, level, layout, .. } = *finding;
        let texts = vec![signed(hook, text)];
        match (level, self.reader) {
            (Level::Warn, Reader::Person) => Reply { notices: texts, ..Reply::default() },
            (Level::Warn, _) => {
                let context =
                    if layout == Layout::Sentence { texts.clone() } else { vec![text.into()] };
                Reply { context, notices: texts, ..Reply::default() }
            }
            _ => Reply { decision: Some(level), reasons: texts, ..Reply::default() },
        }
    }

    /// It names the refusal, unless a notice in `reply` has.
    fn offer(&self, step: &str, findings: &[&Finding], reply: &Reply) -> Option<String> {
        let Reader::Agent(agent) = self.reader else { return None };
        let Finding { hook, rule, subject, layout, .. } =
            findings.iter().find(|it| agent.refuses(it.level))?;
        let call = if *layout == Layout::Sentence { subject } else { "a call" };
        let offer = format!(
            "To let this one call through, run `hookbelt allow {step}` in another terminal, and \
             have {} try again.",
            agent.name
        );
        let is_named = reply.notices.iter().any(|it| it.starts_with(&signed(hook, "")));
        Some(if is_named {
            offer
        } else {
            signed(hook, &format!("refused {call} (rule: {rule}). {offer}"))
        })
    }

    /// Only the person learns how to lift a refusal for good.
    fn exception(&self, finding: &Finding) -> Option<String> {
        let Reader::Agent(Agent { name: agent, .. }) = self.reader else { return None };
        let Finding { hook, rule, subject, .. } = finding;
        let (what, how) =
            match finding.exception.as_ref().filter(|_| finding.level == Level::Deny)? {
                // Turning a rule off for good is too much for the sake of one command.
                Exception::Rule | Exception::Entry if self.is_allowable => return None,
                Exception::Rule | Exception::Entry => {
                    ("stopped a command".to_owned(), self.ways_to_lift(&[finding])?)
                }
                Exception::ListedPath(_) if self.policy.lock_on(hook).is_some() => (
                    format!("kept {agent} from {subject}"),
                    format!("add it to `allow` under {}", self.section(hook)),
                ),
                Exception::ListedPath(Scope::Flags) => (
                    format!("kept {agent} from {subject}"),
                    "add it to the hook's command with `--allow`".to_owned(),
                ),
                Exception::ListedPath(scope) => (
                    format!("kept {agent} from {subject}"),
                    format!("add it to `allow` under [{hook}] in {}", file_of(*scope)),
                ),
                Exception::BuiltInPath => (
                    format!("kept {agent} from {subject}"),
                    format!("add it to `allow` under {}", self.section(hook)),
                ),
                Exception::Secret { name, file } => {
                    let file = file.as_ref().map(|file| format!("{file} or ")).unwrap_or_default();
                    let how = format!("add {file}`{rule}` to `allow` under {}", self.section(hook));
                    (format!("kept {agent} from using {name}"), how)
                }
            };
        Some(format!("{what}. To make an exception, {how}."))
    }

    fn ways_to_lift(&self, findings: &[&Finding]) -> Option<String> {
        let rules_lifted_by = |exception| {
            let refusals = findings.iter().filter(|it| it.level == Level::Deny);
            let lifted = refusals.filter(|it| it.exception.as_ref() == Some(&exception));
            let mut rules: Vec<_> = lifted.map(|finding| &*finding.rule).collect();
            rules.dedup();
            rules
        };
        let (hook, lifted) = (findings[0].hook, rules_lifted_by(Exception::Rule));
        let in_order = self.policy.rule_ids(hook).iter().filter(|id| lifted.contains(id));
        let quoted: Vec<_> = in_order.map(|id| format!("{id:?}")).collect();
        let listing =
            (!quoted.is_empty()).then(|| format!("add {} to `allow` or `warn`", quoted.join(", ")));
        let lists = rules_lifted_by(Exception::Entry).into_iter();
        let ways = listing.into_iter().chain(lists.map(|it| format!("change the entry of `{it}`")));
        let ways = ways.reduce(|first, second| format!("{first}, and {second}"))?;
        Some(format!("{ways} under {}", self.section(hook)))
    }

    /// Where an exception to one of `hook`'s refusals counts.
    fn section(&self, hook: &str) -> String {
        if let Some(lock) = self.policy.lock_on(hook) {
            return format!("[{hook}] in {}, which locks it", lock.layer.path.display());
        }
        let options = self.policy.options(hook);
        let in_project = options.is_ok_and(|it| it.may_lift(Scope::Project, Level::Deny));
        format!("[{hook}] in {}", file_of(if in_project { Scope::Project } else { Scope::Local }))
    }

    /// One message for them all. Places that share a reason share a line, and refusals come first.
    fn commit_problems(&self, findings: &[&Finding], stage: CommitStage) -> Reply {
        let mut findings = findings.to_vec();
        findings.sort_by_key(|it| (it.level != Level::Deny, &it.rule, &it.reason));
        let line = |group: &[&Finding]| {
            let Finding { rule, reason, level, .. } = group[0];
            let places = text::some_of(group.iter().map(|it| &it.subject), PLACES_SHOWN);
            let label = if *level == Level::Deny { "rule" } else { "warning" };
            format!("\n- {places}: {reason} ({label}: {rule})")
        };
        let list: String = findings.chunk_by(|a, b| a.reason == b.reason).map(line).collect();
        let Finding { hook, level, .. } = *findings[0];
        const REWRITE: &str = "Rewrite the commit, as with `git commit --amend`: a later one would \
                               leave this in the history.";
        if level != Level::Deny {
            let text = match stage {
                CommitStage::Planned => {
                    format!("the commit may be incomplete or unfinished:{list}")
                }
                _ => format!("this has been committed, and should not have been:{list}\n{REWRITE}"),
            };
            return self.say(findings[0], &text);
        }
        let exception =
            self.ways_to_lift(&findings).map(|it| format!("To make an exception, {it}."));
        let (what, remedy) = match stage {
            CommitStage::Pushing => ("push", format!("{REWRITE} Then push in a step of its own.")),
            _ => ("commit", "Fix this in a step of its own, then commit again.".to_owned()),
        };
        let (advice, notice) = match self.reader {
            Reader::Person => (exception.unwrap_or_default(), None),
            Reader::Agent(_) => (
                format!("Nothing was run. {remedy}"),
                exception.map(|how| signed(hook, &format!("stopped a {what}. {how}"))),
            ),
        };
        let text = format!("the {what} is refused:{list}\n{advice}");
        Reply { notices: Vec::from_iter(notice), ..self.say(findings[0], text.trim_end()) }
    }
}

fn file_of(scope: Scope) -> String {
    match scope {
        Scope::User => format!("your user's {FILE_NAME}"),
        Scope::Local => LOCAL_FILE_NAME.to_owned(),
        Scope::Project | Scope::Flags => FILE_NAME.to_owned(),
    }
}
