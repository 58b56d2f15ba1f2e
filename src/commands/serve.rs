//! `hookbelt run` and `hookbelt HOOK`: one payload in, at most one reply out, and exit code 0.

use std::io::{IsTerminal, Write, stdin, stdout};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use anyhow::Result;

use super::hook_flags::{self, Flags, configure};
use super::registered;
use super::terminal::{complain, say};
use crate::client::{self, Agent, Damaged, Decision, Event, Moment, Payload, Verdict};
use crate::config::{Config, Mistake};
use crate::hooks::{self, Call, Caller, GitHook, HOOKS, Hook, broken};
use crate::project::Project;
use crate::text;

pub fn serve(caller: Caller, words: &[String]) -> Result<ExitCode> {
    let flags = match hook_flags::read(caller, words) {
        Ok(flags) => flags,
        Err(help) => return Ok(super::show_usage(&help)),
    };
    if let Caller::Pasted(hook @ Hook { git_hook: Some(git_hook), .. }) = caller
        && words
            .iter()
            .any(|word| word.split('=').next() == Some(&format!("--{}", git_hook.flag.name)))
    {
        return serve_git(hook, git_hook, flags);
    }
    if stdin().is_terminal() {
        flags?;
        say(hook_flags::define(caller)
            .bin_name(format!("hookbelt {}", words[0]))
            .render_help()
            .ansi());
        return Ok(ExitCode::SUCCESS);
    }
    let payload = Payload::read(stdin().lock());
    let (event_name, verdict) = match payload.event() {
        Ok(event) => {
            let verdict = catch_unwind(AssertUnwindSafe(|| judge(caller, flags, &event)));
            (
                event.name,
                verdict.unwrap_or_else(|_| broken(true, "a bug in hookbelt made it panic")),
            )
        }
        Err(damaged) => judge_damaged(caller, flags, damaged),
    };
    send(&event_name, verdict);
    Ok(ExitCode::SUCCESS)
}

fn send(event_name: &str, verdict: Verdict) {
    if let Some(reply) = client::reply(event_name, verdict) {
        // With the client gone, there is nobody left to tell.
        let _ = stdout().write_all((reply + "\n").as_bytes());
    }
}

fn judge(caller: Caller, flags: Flags, event: &Event) -> Verdict {
    if matches!(event.moment, Moment::Other) {
        return Verdict::pass();
    }
    let project = Project::locate(event.cwd.as_deref());
    let config = configure(caller, flags, &project);
    let verdict = hooks::answer(caller, &Call::new(event, &project, &config));
    match (caller, &event.moment) {
        (Caller::Run, Moment::SessionStart { after_compaction: false }) => {
            verdict.and(check_setup(&project, &config))
        }
        (_, Moment::BeforeTool(_)) if event.agent == Agent::OtherThatCannotAsk => {
            verdict.without_asking()
        }
        _ => verdict,
    }
}

fn judge_damaged(caller: Caller, flags: Flags, damaged: Damaged) -> (String, Verdict) {
    let config = configure(caller, flags, &Project::locate(None));
    let usual_event = match caller {
        Caller::Pasted(hook) if !hook.is_guard => {
            hooks::needs(caller, &config).first().map(|it| it.event)
        }
        _ => None,
    };
    let event_name = damaged.event_name.unwrap_or(usual_event.unwrap_or("PreToolUse").to_owned());
    let verdict = caller.hooks(&config).map(|hook| broken(hook.is_guard, &damaged.cause));
    let verdict = verdict.max_by_key(|verdict| verdict.decision).unwrap_or_default();
    (event_name, verdict)
}

/// Tells the person what would otherwise fail in silence for the whole session.
fn check_setup(project: &Project, config: &Config) -> Verdict {
    if config.mistakes().next().is_some() {
        return config.mistakes().map(|mistake| broken(false, mistake)).collect();
    }
    registered::describe_gap(project, config).map_or_else(Verdict::pass, |gap| broken(false, gap))
}

fn serve_git(hook: &'static Hook, git_hook: &GitHook, flags: Flags) -> Result<ExitCode> {
    // git runs its hooks in the repository that is being committed to, whichever project is open.
    let here = std::env::current_dir()?;
    let project = Project::new(&here, &here);
    let config = configure(Caller::Pasted(hook), flags, &project);
    if !config.is_on(hook.name) {
        return Ok(ExitCode::SUCCESS);
    }
    let options = config.options(hook.name).map_err(Mistake::clone)?;
    let verdict = (git_hook.run)(&project, &config, options)?.signed(hook.name);
    let lines = verdict.reasons.iter().chain(&verdict.for_claude).chain(&verdict.for_person);
    lines.for_each(|line| complain(text::printable(line)));
    Ok(ExitCode::from(u8::from(verdict.decision > Decision::Approve)))
}

/// A misspelt hook, or a client that dropped the arguments, must not switch a guard off in silence.
/// Returns whether the caller was the client.
pub fn answer_for_unknown_hook(name: Option<&str>) -> bool {
    if stdin().is_terminal() {
        return false;
    }
    let payload = Payload::read(stdin().lock());
    let Ok(event) = payload.event() else { return false };
    let names = HOOKS.iter().map(|hook| hook.name).chain(["run"]);
    let meant = name.and_then(|name| text::nearest(name, names));
    let cause = match name.zip(meant) {
        Some((name, meant)) => format!("there is no hook `{name}`; did you mean `{meant}`?"),
        None => {
            "the settings call `hookbelt` with no hook; write `hookbelt run` as the command".into()
        }
    };
    send(&event.name, broken(meant.and_then(hooks::find).is_none_or(|hook| hook.is_guard), cause));
    true
}
