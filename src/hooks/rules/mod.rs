//! A team's own gates, written as `[[rule]]` entries.

mod command;
mod examples;
mod facts;
mod rule;
mod search;
mod spellings;

use anyhow::{Context as _, Result};
pub use examples::{Example, check_examples};
use facts::Facts;
use rule::{CustomRule, Found, When};
use search::RuleSearch;

use super::{Context, Hook};
use crate::model::{Finding, Layout, Level, Moment, Outcome, Tool, Trigger};
use crate::policy::{Kind, Opt, Options, Preset};
use crate::process::Finished;
use crate::tools::{Deadline, Invocation, Locator};
use crate::{text, wording};

pub const HOOK: Hook = Hook {
    about: "Apply a team's own [[rule]] entries",
    options: &[
        &RULE, &NAME, &ON, &TOOL, &COMMAND, &PATH, &MATCHES, &UNLESS, &EXISTING, &BRANCH, &DENY,
        &ASK, &WARN, &NOTIFY, &RUN, &TIMEOUT, &HITS, &MISSES, &ALLOW,
    ],
    on_with: Some(triggers),
    is_guard: true,
    ..Hook::new("rules", &[Trigger::Before(Tool::Any)], run)
};

const RULE: Opt =
    Opt::new("rule", Kind::Tables(KEYS), "A rule, with the keys below").protecting().at_top_level();
const ALLOW: Opt = Opt::new(
    "allow",
    Kind::List,
    "Under [rules]: rules to leave out, by name, such as those of an extended file",
)
.adding_up();
const KEYS: &[&Opt] = &[
    &NAME, &ON, &TOOL, &COMMAND, &PATH, &MATCHES, &UNLESS, &EXISTING, &BRANCH, &DENY, &ASK, &WARN,
    &NOTIFY, &RUN, &TIMEOUT, &HITS, &MISSES,
];

const NAME: Opt = Opt::new("name", Kind::Text, "What messages call the rule");
const ON: Opt = Opt::new(
    "on",
    Kind::OneOf(&["before-tool", "after-tool", "prompt", "session-start", "stop"]),
    "When the rule applies",
)
.preset(Preset::Text("before-tool"));
const TOOL: Opt = Opt::new(
    "tool",
    Kind::List,
    "The tool's whole name, or an expression such as `mcp__github__.*`",
);
const COMMAND: Opt =
    Opt::new("command", Kind::List, "A command anywhere in the line, such as `git push --force`");
const PATH: Opt = Opt::new("path", Kind::Patterns, "A file that is edited");
const MATCHES: Opt = Opt::new(
    "matches",
    Kind::Regex,
    "An expression over the command, the added text or the prompt",
);
const UNLESS: Opt =
    Opt::new("unless", Kind::Regex, "An expression that exempts a command or a line");
const EXISTING: Opt =
    Opt::new("existing", Kind::Flag, "Only files that exist already, not new ones");
const BRANCH: Opt = Opt::new("branch", Kind::List, "Only on these branches; `release/*` works");
const DENY: Opt = Opt::new("deny", Kind::Text, "Refuse, with this message");
const ASK: Opt = Opt::new("ask", Kind::Text, "Ask the person, with this message");
const WARN: Opt =
    Opt::new("warn", Kind::Text, "Let it pass, and tell the agent and the person this");
const NOTIFY: Opt = Opt::new("notify", Kind::Text, "Send this as a notification");
const RUN: Opt = Opt::new(
    "run",
    Kind::Words,
    "Run this program in the project's root, with `{files}` for the edited files",
);
const TIMEOUT: Opt = Opt::new("timeout", Kind::Number, "The seconds that `run` may take")
    .preset(Preset::Number(300));
const HITS: Opt = Opt::new("hits", Kind::List, "Examples that the rule must match");
const MISSES: Opt = Opt::new("misses", Kind::List, "Examples that the rule must not match");

/// Every `[[rule]]`, and the one that a pasted hook spells as flags.
fn rules(options: &Options) -> impl Iterator<Item = CustomRule<'_>> {
    let as_flags = KEYS.iter().any(|key| options.is_set(key)).then_some(options);
    options.unwaived(&RULE, &NAME, &ALLOW).chain(as_flags).map(CustomRule::new)
}

fn triggers(options: &Options) -> Vec<Trigger> {
    let mut triggers: Vec<_> = rules(options).flat_map(|rule| rule.triggers()).collect();
    triggers.dedup();
    triggers
}

fn run(cx: &Context) -> Result<Outcome> {
    let Some((when, facts)) = Facts::of(cx) else { return Ok(Outcome::pass()) };
    let due = || rules(cx.options).filter(|rule| rule.when == when);
    let search = RuleSearch::new(due().flat_map(|rule| rule.expressions()));
    let apply = |rule: CustomRule| {
        let outcome = rule.check().and_then(|()| rule.find(&facts, &search, cx.project));
        let outcome =
            outcome.and_then(|found| found.map_or(Ok(Outcome::pass()), |it| act(cx, &rule, &it)));
        outcome.unwrap_or_else(|error| match when {
            When::BeforeTool if rule.may_block() => {
                let cause = format!("rule {} cannot decide: {error:#}", rule.name());
                Finding::report(Level::Ask, "undecided", cause).into()
            }
            _ => Outcome::tell_person(format!("rule {}: {error:#}", rule.name())),
        })
    };
    // Nothing is started or announced for a call that will not happen.
    let (acting, judging): (Vec<_>, Vec<_>) = due().partition(CustomRule::acts);
    let judged: Outcome = judging.into_iter().map(apply).collect();
    if judged.denies() || cx.so_far.denies() {
        return Ok(judged);
    }
    Ok(acting.into_iter().map(apply).fold(judged, Outcome::and))
}

fn act(cx: &Context, rule: &CustomRule, found: &Found) -> Result<Outcome> {
    let options = rule.options;
    let finding = |level, message: &str| {
        let matched = text::excerpt(&found.what, 80);
        Finding::new(level, rule.name().to_owned(), matched, message).layout(Layout::Message)
    };
    for (option, level) in [(&DENY, Level::Deny), (&ASK, Level::Ask), (&WARN, Level::Warn)] {
        if let Some(message) = options.text(option) {
            return Ok(without_looping(cx, finding(level, message)));
        }
    }
    if let Some(message) = options.text(&NOTIFY) {
        return Ok(Outcome { notifications: vec![message.to_owned()], ..Outcome::pass() });
    }
    let words = options.list(&RUN);
    let command = format!("`{}`", words.join(" "));
    let explain = |message: &str| wording::describe(&finding(Level::Warn, message));
    cx.perform(explain(&format!("run {command}")), || {
        let finished = start(cx, &words, found, options.number(&TIMEOUT))?;
        if finished.succeeded() {
            return Ok(Outcome::tell_person(explain(&format!("{command} succeeded"))));
        }
        let headline = format!("{command} failed");
        let failure = finding(Level::Deny, &headline).instead(text::clip(&finished.output(), 2000));
        Ok(match rule.when {
            When::BeforeTool | When::Stop => without_looping(cx, failure),
            _ => Outcome::tell_person(explain(&headline))
                .and(Outcome::tell_agent(wording::describe(&failure))),
        })
    })
}

fn start(cx: &Context, words: &[&str], found: &Found, seconds: u64) -> Result<Finished> {
    let (name, arguments) = words.split_first().context("`run` names no program")?;
    let folder = cx.project.checkout();
    // Programs are looked for above a file, and any name in the root will do.
    let file = Locator::new(cx.project).locate(&folder.join("any"));
    let program = file.context("the project's folder is gone")?.own_program(name)?;
    let arguments = arguments.iter().map(|word| (*word).to_owned()).collect();
    let invocation = Invocation::new((*name).to_owned(), program, arguments, folder);
    invocation.run(&found.files, Deadline::in_seconds(seconds))
}

/// At Stop, the agent is sent back only once, and never for a warning, so that a rule cannot loop.
fn without_looping(cx: &Context, finding: Finding) -> Outcome {
    match cx.moment {
        Moment::Stop(stop) if stop.is_retry || finding.level == Level::Warn => {
            Outcome::tell_person(wording::describe(&finding))
        }
        _ => finding.into(),
    }
}
