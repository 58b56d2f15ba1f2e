//! `hookbelt allow`, from the side of the hooks: which refusals it can lift, and lifting them once.

use super::Caller;
use crate::hooks::Request;
use crate::model::{Action, Finding, Level, Moment, Outcome, Scope, ToolCall};
use crate::state::digest;
use crate::store::Step;
use crate::wording;

/// The person's permission for this call, if they gave one. It is looked for only after a stop.
pub struct Permit<'a> {
    request: &'a Request<'a>,
    caller: Caller,
    /// The step in which the same call was refused.
    refused: Option<Step>,
    pub lifted: Vec<Finding>,
}

impl<'a> Permit<'a> {
    pub fn new(request: &'a Request<'a>, caller: Caller) -> Self {
        Self { request, caller, refused: None, lifted: Vec::new() }
    }

    /// Sets aside the stops that the person saw. This comes before the next hook runs, since a
    /// hook may skip its own check for a call that is refused already.
    pub fn lift(&mut self, mut said: Outcome) -> Outcome {
        if said.stops() && self.refused.is_none() {
            let _ = self.request.perform_quietly(|| {
                let store = self.request.store()?;
                self.refused = self.name().and_then(|name| store.granted(&name));
                Ok(Outcome::pass())
            });
        }
        let Some(refused) = &self.refused else { return said };
        let was_seen = |it: &Finding| {
            refused.stops.iter().any(|stop| stop.hook == it.hook && stop.rule == it.rule)
        };
        let request = self.request;
        let is_lifted =
            |it: &mut Finding| it.level >= Level::Ask && was_seen(it) && can_be_lifted(request, it);
        self.lifted.extend(said.findings.extract_if(.., is_lifted));
        said
    }

    /// Uses the permission up, unless the call is refused for something else.
    pub fn redeem(&mut self, mut outcome: Outcome) -> Outcome {
        let Some(refused) = self.refused.as_ref().filter(|_| !self.lifted.is_empty()) else {
            return outcome;
        };
        let redeem = || Some(self.request.store().ok()?.redeem(&self.name()?));
        if refusals(self.request, &outcome).next().is_some() || redeem() != Some(true) {
            outcome.findings.append(&mut self.lifted);
            return outcome;
        }
        let text = format!("allow {}: this call goes through, once.", refused.id);
        outcome.and(Outcome::tell_person(wording::signed("", &text)))
    }

    /// The name of the permit that would let this call through, if it is refused and one can.
    pub fn on_offer(&self, outcome: &Outcome) -> Option<String> {
        let mut refusals = refusals(self.request, outcome).peekable();
        refusals.peek()?;
        refusals.all(|finding| can_be_lifted(self.request, finding)).then(|| self.name())?
    }

    /// Pasted hooks answer one call side by side, so each has a permit of its own.
    fn name(&self) -> Option<String> {
        let Moment::BeforeTool(call) = &self.request.event.moment else { return None };
        let refuser = match self.caller {
            Caller::Run | Caller::Plugin { .. } => None,
            Caller::Pasted(hook) => {
                let options = self.request.policy.options(hook.name).ok()?;
                Some((hook.name, options.written_in(Scope::Flags)))
            }
        };
        let call = (&self.request.project.cwd, &call.name, call.leaves_sandbox, essence(call));
        Some(format!("{}-{}", digest(call), digest(refuser)))
    }
}

/// What the agent has to repeat. It may word a command's description anew, and change its timeout.
fn essence<'a>(call: &'a ToolCall) -> Vec<std::borrow::Cow<'a, str>> {
    match &call.action {
        Action::Run { script, .. } => vec![script.into()],
        Action::Change(edits) => {
            edits.iter().flat_map(|it| [(&it.path).into(), it.old_text(), it.new_text()]).collect()
        }
        Action::Read(paths) => paths.iter().map(Into::into).collect(),
        _ => vec![call.input.into()],
    }
}

fn refusals<'a>(
    request: &Request,
    outcome: &'a Outcome,
) -> impl Iterator<Item = &'a Finding> + use<'a> {
    let agent = request.event.agent;
    outcome.findings.iter().filter(|finding| agent.refuses(finding.level))
}

/// A finding with no hook is about a broken policy, which may hide a lock, or is [`keep_from_agent`]'s.
fn can_be_lifted(request: &Request, finding: &Finding) -> bool {
    !finding.hook.is_empty() && request.policy.lock_on(finding.hook).is_none()
}

/// Refuses a command that runs `hookbelt allow`, whichever hooks are on.
pub fn keep_from_agent(request: &Request) -> Outcome {
    let is_before = matches!(request.event.moment, Moment::BeforeTool(_));
    let may_name_it = is_before && request.command_text().is_some_and(|it| it.contains("allow"));
    let script = may_name_it.then(|| request.script()).flatten();
    let runs_it = script.iter().flat_map(|script| &script.commands).any(|command| {
        let words = Vec::from_iter(command.args.iter().map(|word| word.text.as_str()));
        command.program == "hookbelt"
            && matches!(words[..], ["allow", ..])
            && !matches!(words[..], [_, "--help" | "-h"])
    });
    if !runs_it {
        return Outcome::pass();
    }
    let finding = Finding::new(Level::Deny, "allow", "`allow`", "is for the user alone");
    finding.instead("Tell them what was refused and why you need it.").into()
}
