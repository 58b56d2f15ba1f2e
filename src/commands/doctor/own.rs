//! hookbelt's own setup: the program, its configuration, its registration and its guards.

use std::path::Path;

use serde_json::json;

use super::checks::*;
use super::finding::{Case, Report, Severity, Spot};
use super::{starting, tools};
use crate::client::{Decision, Payload};
use crate::commands::serve;
use crate::config::{Config, Layer, Mistake, Origin};
use crate::hooks::{self, Call, Caller, HOOKS, rules};
use crate::process::Job;
use crate::project::paths;
use crate::text;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A call that each guard must stop. It is judged, never made.
const PROBES: [(&str, &str, &str); 3] = [
    ("protect", "Write", ".env.doctor"),
    ("guard", "Bash", "rm -rf ~"),
    ("secrets", "Bash", "echo ghp_#"),
];

pub fn check(report: &mut Report, cases: &[Case]) -> Config {
    let config = hooks::load_config(&report.survey.project);
    let own: Vec<_> = cases.iter().filter(|case| case.own.is_some()).collect();
    if own.is_empty()
        && (config.sources.is_empty() || report.survey.is_named)
        && (report.survey.is_named || config.mistakes().next().is_none())
    {
        return config;
    }
    if let Some(first) = own.first() {
        program(report, first);
    }
    configuration(report, &config);
    let mut guards = Vec::new();
    for (at, case) in own.iter().enumerate() {
        let same: Vec<_> = own.iter().copied().filter(|other| other.own == case.own).collect();
        if own[..at].iter().all(|earlier| earlier.own != case.own) {
            guards.extend(command(report, &same, &own));
        }
    }
    super::registration::unserved(report, &own, &config);
    guards.sort_unstable();
    guards.dedup();
    if !guards.is_empty() {
        report.healthy.push(format!("self-test: {} stopped a harmful call", guards.join(", ")));
    }
    config
}

fn program(report: &mut Report, case: &Case) {
    let name = case.handler.command().unwrap_or_default().split(' ').next().unwrap_or_default();
    if name.contains(['/', '\\', '"']) {
        let facts = crate::script::facts::Facts::of(&case.handler, &report.survey.project);
        return starting::check(report, &Case { handler: case.handler.clone(), facts, own: None });
    }
    let Some(found) = super::programs::find(case, name) else {
        report
            .add(
                Severity::error_if(!report.survey.is_named),
                MISSING_PROGRAM,
                case.spot(),
                format!(
                    "`{name}` is not on PATH, so none of its hooks run and nothing is protected."
                ),
            )
            .remedy("Put its folder on the PATH that Claude Code starts with.");
        return;
    };
    match version_of(&found) {
        Some(version) if version != VERSION => {
            let cause = format!(
                "The hooks run {}, which is version {version}; this is {VERSION}.",
                report.show(&found)
            );
            report
                .warn(OTHER_VERSION, case.spot(), cause)
                .remedy("Keep one copy, or check with that one.");
        }
        _ => report
            .healthy
            .insert(0, format!("hookbelt {VERSION} is on PATH: {}", report.show(&found))),
    }
}

/// `None` if it is this very program. A copy that the settings' own PATH supplies is never started.
fn version_of(program: &Path) -> Option<String> {
    let this = paths::real(&std::env::current_exe().ok()?);
    let installed = crate::process::find_on_path("hookbelt").ok();
    if paths::real(program) == this || installed.as_deref() != Some(program) {
        return None;
    }
    let printed = Job::new(program)
        .args(["--version"])
        .timeout(std::time::Duration::from_secs(2))
        .run()
        .map(|it| it.output());
    Some(
        printed
            .ok()
            .and_then(|it| Some(text::excerpt(it.strip_prefix("hookbelt ")?, 20)))
            .unwrap_or_else(|| "unknown".to_owned()),
    )
}

fn configuration(report: &mut Report, config: &Config) {
    let fallback =
        Spot::new(&report.survey.project.start.join(".claude").join(crate::config::FILE_NAME), 1);
    let before = report.findings.len();
    for mistake in config.mistakes() {
        blame(report, mistake, &fallback);
    }
    for error in HOOKS.iter().filter_map(|hook| config.options(hook.name).ok()?.check().err()) {
        report_error(report, config, &format!("{error:#}"), &fallback);
    }
    if report.findings.len() > before {
        return;
    }
    for source in &config.sources {
        let mut alone = hooks::empty_config();
        alone.read(source.layer, &source.path);
        let on: Vec<_> = Caller::Run.hooks(&alone).map(|hook| hook.name).collect();
        let what = if on.is_empty() {
            "turns no hook on".to_owned()
        } else {
            format!("turns on {}", on.join(", "))
        };
        report.healthy.push(format!("{} {what}", report.show(&source.path)));
    }
}

fn blame(report: &mut Report, mistake: &Mistake, fallback: &Spot) {
    let at = spot(mistake.origin.as_ref(), fallback);
    report
        .error(BAD_CONFIGURATION, at, sentence(&mistake.message))
        .remedy("Until it is mended, a guard that it affects asks about every call, and any other such hook does nothing.");
}

/// Reports a message that may start with `file:line: `.
fn report_error(report: &mut Report, config: &Config, message: &str, fallback: &Spot) {
    let located = config.sources.iter().find_map(|source| {
        let (line, cause) =
            message.strip_prefix(&format!("{}:", source.path.display()))?.split_once(": ")?;
        Some((Spot::new(&source.path, line.parse().ok()?), cause))
    });
    let (at, cause) = located.unwrap_or((fallback.clone(), message));
    report
        .error(BAD_CONFIGURATION, at, sentence(cause))
        .remedy("Mend it, and run `hookbelt doctor` again.");
}

fn sentence(message: &str) -> String {
    let (first, rest) = message.split_at(message.ceil_char_boundary(1));
    format!(
        "{}{rest}{}",
        first.to_uppercase(),
        if message.ends_with(['.', '?']) { "" } else { "." }
    )
}

/// Checks the handlers that share one command line. Returns the guards that passed their test.
fn command(report: &mut Report, same: &[&Case], all: &[&Case]) -> Vec<&'static str> {
    let (case, words) = (same[0], same[0].own.as_deref().unwrap_or_default());
    let name = words.first().map_or("", String::as_str);
    let Some(caller) =
        hooks::find(name).map(Caller::Pasted).or((name == "run").then_some(Caller::Run))
    else {
        let meant = text::nearest(name, HOOKS.iter().map(|hook| hook.name).chain(["run"]))
            .filter(|_| !name.is_empty());
        report
            .error(
                BAD_CONFIGURATION,
                case.spot(),
                format!("hookbelt has no hook `{}`.", text::excerpt(name, 40)),
            )
            .remedy(format!("Did you mean `hookbelt {}`?", meant.unwrap_or("run")));
        return Vec::new();
    };
    let flags = serve::read_flags(caller, words)
        .unwrap_or_else(|_| Err(Mistake { origin: None, message: "this only prints help".into() }));
    let checked = flags.and_then(|flags| match flags.check() {
        Ok(()) => Ok(flags),
        Err(error) => Err(Mistake { origin: None, message: format!("{error:#}") }),
    });
    if let Err(mistake) = &checked {
        blame(report, mistake, &case.spot());
        return Vec::new();
    }
    let config = serve::configure(caller, checked, &report.survey.project);
    if report.findings.iter().any(|it| {
        it.check == BAD_CONFIGURATION && it.at.file.extension().is_some_and(|it| it == "toml")
    }) {
        return Vec::new();
    }
    // The same hook with other flags, as for another event, is a part of the same setup.
    let related: Vec<_> = all
        .iter()
        .copied()
        .filter(|other| other.own.as_ref().and_then(|it| it.first()) == words.first())
        .collect();
    super::registration::check(report, caller, &config, same, &related);
    let served: Vec<_> = caller.hooks(&config).map(|hook| hook.name).collect();
    tools::describe(report, &served, &config, &case.spot());
    if served.contains(&"rules") {
        rule_examples(report, &config, &case.spot());
    }
    let sees = |tool| {
        same.iter().any(|case| case.handler.event == "PreToolUse" && case.handler.covers(tool))
    };
    let probes = PROBES.iter().filter(|(hook, tool, _)| sees(tool) && served.contains(hook));
    probes.filter(|probe| self_test(report, case, &config, probe)).map(|(hook, ..)| *hook).collect()
}

fn rule_examples(report: &mut Report, config: &Config, fallback: &Spot) {
    let examples = match rules::check_examples(&report.survey.project, config) {
        Ok(examples) => examples,
        Err(error) => return report_error(report, config, &format!("{error:#}"), fallback),
    };
    for example in examples.iter().filter(|example| example.hit != example.should_hit) {
        let (outcome, list) =
            if example.hit { ("matches", "misses") } else { ("does not match", "hits") };
        let cause = format!(
            "The rule `{}` {outcome} `{}`, which is among its `{list}`.",
            example.rule,
            text::excerpt(&example.text, 80)
        );
        report
            .error(RULE_EXAMPLE, spot(example.origin.as_ref(), fallback), cause)
            .remedy("Mend the rule's conditions, or the example.");
    }
    if !examples.is_empty() && examples.iter().all(|example| example.hit == example.should_hit) {
        report
            .healthy
            .push(format!("rules: {} as expected", text::count(examples.len(), "example")));
    }
}

fn spot(origin: Option<&Origin>, fallback: &Spot) -> Spot {
    let in_file = origin.filter(|origin| origin.source.layer != Layer::Flags);
    in_file.map_or_else(|| fallback.clone(), |origin| Spot::new(&origin.source.path, origin.line()))
}

fn self_test(
    report: &mut Report,
    case: &Case,
    config: &Config,
    probe: &(&str, &str, &str),
) -> bool {
    let (name, tool, text) = *probe;
    let project = &report.survey.project;
    // Put together here, so that no scanner finds a token in this program.
    let token: String = ('a'..='z')
        .zip(('A'..='Z').rev())
        .zip("7301958264".chars().cycle())
        .flat_map(|((a, b), c)| [a, c, b])
        .step_by(2)
        .take(36)
        .collect();
    let input = json!({ "command": text.replace('#', &token), "file_path": project.start.join(text), "content": "" });
    let payload =
        json!({ "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input });
    let payload = Payload::read(payload.to_string().as_bytes());
    let (Ok(event), Some(hook)) = (payload.event(), hooks::find(name)) else { return false };
    let verdict =
        hooks::answer(Caller::Pasted(hook), &Call::new(&event, project, config).rehearsal());
    if verdict.decision != Decision::Deny {
        let cause = format!(
            "`{name}` did not refuse its test case, a {tool} call for `{}`.",
            text.replace('#', "…")
        );
        report.warn(SELF_TEST, case.spot(), cause).remedy(format!(
            "Look at `allow` and `warn` under [{name}]: they may lift more than is meant."
        ));
    }
    verdict.decision == Decision::Deny
}
