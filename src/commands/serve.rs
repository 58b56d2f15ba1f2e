//! `hookbelt run` and `hookbelt HOOK`: one payload in, at most one reply out, and exit code 0.

use std::io::{IsTerminal, Write, stdin, stdout};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use anyhow::Result;

use super::hook_flags::{self, Flags, configure};
use super::terminal::{complain, say};
use super::{plugin, registered};
use crate::agents::{self, Adapter, Damaged, EventKind, Payload, claude};
use crate::engine::{self, Caller, broken};
use crate::hooks::{self, GitHook, HOOKS, Hook, Request};
use crate::model::{Event, Level, Moment, Outcome, Reply};
use crate::policy::{Options, Policy};
use crate::project::Project;
use crate::wording::{self, Reader};
use crate::{process, text};

/// The first argument of the hookbelt that answers for one that crashed.
pub const CRASHED_FLAG: &str = "--crashed";

pub fn serve(caller: Caller, words: &[String]) -> Result<ExitCode> {
    let (sender, words) = hook_flags::take_agent(words);
    let flags = match hook_flags::read(caller, &words) {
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
    prepare_for_crash(caller, sender.unwrap_or(&claude::ADAPTER), "");
    let payload = Payload::read(stdin().lock()).sent_by(sender);
    // No agent sends nothing, so this is a script or CI, which must not take a typo for a pass.
    if let (Err(mistake), true) = (&flags, payload.is_empty()) {
        return Err(mistake.clone().into());
    }
    match payload.event() {
        Ok(event) => {
            let sender = agents::of(event.agent);
            prepare_for_crash(caller, sender, &event.name);
            match catch_unwind(AssertUnwindSafe(|| judge(caller, flags, &payload, &event))) {
                Ok(reply) => send(sender, &event.name, reply),
                Err(_) => {
                    let cause = "a bug made it panic".to_owned();
                    let damaged = Damaged { sender, event_name: Some(event.name), cause };
                    answer_blindly(caller, &damaged);
                }
            }
        }
        Err(damaged) => {
            let project = Project::locate(claude::start_folder().as_deref(), None);
            answer_damaged(caller, &configure(caller, flags, &project), &damaged);
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// The agent would take a crash for a pass, and `; exit 0` in the settings even hides it.
fn prepare_for_crash(caller: Caller, sender: &Adapter, event_name: &str) {
    let name = if let Caller::Pasted(hook) = caller { hook.name } else { "run" };
    process::restart_after_crash(&[CRASHED_FLAG, name, sender.agent.id, event_name]);
}

pub fn answer_for_crash(hook: &str, agent: &str, event_name: &str) {
    let damaged = Damaged {
        sender: agents::find(agent).unwrap_or(&claude::ADAPTER),
        event_name: (!event_name.is_empty()).then(|| event_name.to_owned()),
        cause: "it crashed, for lack of memory or by a bug".to_owned(),
    };
    answer_blindly(hooks::find(hook).map_or(Caller::Run, Caller::Pasted), &damaged);
}

/// As if every hook were on, since reading the policy may be what went wrong.
fn answer_blindly(caller: Caller, damaged: &Damaged) {
    let mut policy = engine::empty_policy();
    HOOKS.iter().for_each(|hook| policy.add_flags(hook.name, Ok(Options::default())));
    answer_damaged(caller, &policy, damaged);
}

fn send(to: &Adapter, event_name: &str, reply: Reply) {
    if let Some(reply) = to.reply(event_name, reply) {
        // With the client gone, there is nobody left to tell.
        let _ = stdout().write_all(reply.as_bytes());
    }
}

fn send_failure(to: &Adapter, event_name: &str, level: Level, cause: &str) {
    let reader = Reader::Agent(&to.agent);
    let mut reply = wording::reply(broken(level, cause), &engine::empty_policy(), reader);
    if to.event_kind(event_name) == Some(EventKind::BeforeTool) {
        reply = engine::without_asking(reply, &to.agent);
    }
    send(to, event_name, reply);
}

fn judge(caller: Caller, flags: Flags, payload: &Payload, event: &Event) -> Reply {
    if matches!(event.moment, Moment::Other) {
        return Reply::default();
    }
    let project = Project::locate(event.start.as_deref(), event.cwd.as_deref());
    let sender = agents::of(event.agent);
    let calls = match caller {
        Caller::Run => (sender.count_calls)(sender, &project, event),
        Caller::Pasted(_) | Caller::Plugin { .. } => 1,
    };
    engine::once(event, payload.bytes(), calls, || judge_in(project, caller, flags, event))
}

fn judge_in(project: Project, caller: Caller, flags: Flags, event: &Event) -> Reply {
    let policy = configure(caller, flags, &project);
    let (caller, failure) = match caller {
        Caller::Plugin { .. } => {
            let without = plugin::served_by_settings(&project, event);
            (Caller::Plugin { without }, plugin::put_on_path(event).err())
        }
        _ => (caller, None),
    };
    let mut request = Request::new(event, &project, &policy);
    request.is_pasted = matches!(caller, Caller::Pasted(_));
    let mut outcome = engine::answer(caller, &request);
    outcome =
        outcome.and(failure.map(|it| broken(Level::Warn, format!("{it:#}"))).unwrap_or_default());
    if let (Caller::Run, Moment::SessionStart { after_compaction: false }) = (caller, &event.moment)
    {
        outcome = outcome.and(check_setup(event, &project, &policy));
    }
    // We are about to exit, which frees it at once.
    std::mem::forget(request);
    engine::word(outcome, &policy, event.agent, &event.moment)
}

fn answer_damaged(caller: Caller, policy: &Policy, damaged: &Damaged) {
    let Some(level) = caller.hooks(policy).map(level_when_broken).max() else { return };
    let usual_event = match caller {
        Caller::Pasted(hook) if !hook.is_guard => {
            engine::needs(caller, policy).first().map(|it| it.event)
        }
        _ => damaged.sender.event_name(EventKind::BeforeTool),
    };
    let event_name = damaged.event_name.as_deref().or(usual_event).unwrap_or_default();
    let is_screened = caller.hooks(policy).any(|hook| hook.screens_results);
    if is_screened && damaged.sender.event_kind(event_name) == Some(EventKind::AfterTool) {
        let reader = Reader::Agent(&damaged.sender.agent);
        let reply = wording::reply(engine::withhold("", &damaged.cause), policy, reader);
        return send(damaged.sender, event_name, reply);
    }
    send_failure(damaged.sender, event_name, level, &damaged.cause);
}

fn level_when_broken(hook: &Hook) -> Level {
    if hook.is_guard { Level::Ask } else { Level::Warn }
}

/// Tells the person what would otherwise fail in silence for the whole session.
fn check_setup(event: &Event, project: &Project, policy: &Policy) -> Outcome {
    if policy.mistakes().next().is_some() {
        return policy.mistakes().map(|mistake| broken(Level::Warn, mistake)).collect();
    }
    if event.agent.id != claude::ADAPTER.agent.id {
        return Outcome::pass();
    }
    let notices = registered::check_at_session_start(project, policy);
    notices.into_iter().map(|notice| broken(Level::Warn, notice)).collect()
}

fn serve_git(hook: &'static Hook, git_hook: &GitHook, flags: Flags) -> Result<ExitCode> {
    // git runs its hooks in the repository that is being committed to, whichever project is open.
    let here = std::env::current_dir()?;
    let project = Project::new(&here, &here);
    let policy = configure(Caller::Pasted(hook), flags, &project);
    if !policy.is_on(hook.name) {
        return Ok(ExitCode::SUCCESS);
    }
    let reply = engine::judge_for_git(hook, git_hook, &project, &policy)?;
    let lines = reply.reasons.iter().chain(&reply.context).chain(&reply.notices);
    lines.for_each(|line| complain(text::printable(line)));
    Ok(ExitCode::from(u8::from(reply.decision >= Some(Level::Ask))))
}

/// A misspelt hook, or a client that dropped the arguments, must not switch a guard off in silence.
/// Returns whether the caller was an agent.
pub fn answer_for_unknown_hook(words: &[String]) -> bool {
    if stdin().is_terminal() {
        return false;
    }
    let (sender, words) = hook_flags::take_agent(words);
    let payload = Payload::read(stdin().lock()).sent_by(sender);
    let (sender, event_name) = match payload.event() {
        Ok(event) => (agents::of(event.agent), event.name),
        Err(Damaged { sender, event_name: Some(event_name), .. }) => (sender, event_name),
        Err(_) => return false,
    };
    let name = words.first().map(String::as_str);
    let names = HOOKS.iter().map(|hook| hook.name).chain(["run"]);
    let meant = name.and_then(|name| text::meant(name, names));
    let cause = match (name, meant) {
        (Some(name), Some(meant)) => format!("there is no hook `{name}`; did you mean `{meant}`?"),
        (Some(name), None) => format!("there is no hook `{name}`; `hookbelt --help` lists them"),
        (None, _) => {
            "the settings call `hookbelt` with no hook; write `hookbelt run` as the command".into()
        }
    };
    let level = meant.and_then(hooks::find).map_or(Level::Ask, level_when_broken);
    send_failure(sender, &event_name, level, &cause);
    true
}
