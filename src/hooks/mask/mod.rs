//! Replaces the secrets in what tools return.

mod filter;
mod placeholders;
mod shell;

use std::borrow::Cow;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context as _, Result};
pub use filter::{End, filter};
use memchr::memmem;
pub use shell::FILTER_FLAG;

use super::{Context, Hook};
use crate::model::{Moment, Outcome, Tool, ToolCall, Trigger};
use crate::policy::{PathRules, Policy, path_rules};
use crate::project::Project;
use crate::secret::{self, Masker, PLACEHOLDER};

pub const HOOK: Hook = Hook {
    about: "Mask secrets in what tools return",
    options: &[&secret::ALLOW],
    is_guard: true,
    screens_results: true,
    ..Hook::new(secret::SECTION, ON, run)
};

const ON: &[Trigger] = &[
    Trigger::SessionStart,
    Trigger::Before(Tool::Edit),
    Trigger::Before(Tool::Shell),
    Trigger::After(Tool::Any),
    Trigger::Optional(&Trigger::AfterFailedCommand),
    Trigger::BeforeModel,
];

const EXPLANATION: &str = "`[masked NAME]` stands for a secret that hookbelt keeps out of this \
    conversation. The file or variable has the real value, so edit around it and never write the \
    placeholder.";

fn run(cx: &Context) -> Result<Outcome> {
    match (cx.moment, cx.tool()) {
        (Moment::BeforeTool(call), _) => Ok(placeholders::judge(cx, call)),
        (Moment::AfterFailedTool(call), _) => {
            Ok(if has_placeholder(call.output) { explanation(cx) } else { Outcome::pass() })
        }
        (_, Some(call)) if cx.event.agent.can.replace_output => mask_result(cx, call),
        (_, Some(_)) => Ok(Outcome::pass()),
        (_, None) => cx.perform_quietly(|| shell::put_behind_filter(cx).map(|()| Outcome::pass())),
    }
}

/// The masker makes do without the hidden files that a broken section lists. For what goes to the
/// model, that is not enough.
pub fn require_sound(project: &Project, policy: &Policy) -> Result<()> {
    // A guard may go on in spite of a mistake, but the broken part may be what hides a file.
    let mistake = policy.mistake_in(HOOK.name).or(policy.mistake_in(path_rules::SECTION));
    mistake.map_or(Ok(()), |mistake| Err(mistake.clone()))?;
    let rules = PathRules::of(project, policy)?;
    if cfg!(windows) { secret::require_unlocked(project, &rules) } else { Ok(()) }
}

fn mask_result(cx: &Context, call: &ToolCall) -> Result<Outcome> {
    require_sound(cx.project, cx.policy)?;
    if let Some(saved) = call.saved_output() {
        cx.perform_quietly(|| mask_file(cx.masker(), &saved).map(|()| Outcome::pass()))?;
    }
    let output = cx.masker().mask_json(call.output);
    let is_masked = output.is_some() || has_placeholder(call.output);
    Ok(if is_masked { Outcome { output, ..explanation(cx) } } else { Outcome::pass() })
}

/// The shell's filter may have put one there.
fn has_placeholder(output: &str) -> bool {
    memmem::find(output.as_bytes(), PLACEHOLDER.as_bytes()).is_some()
}

/// Once in a session.
fn explanation(cx: &Context) -> Outcome {
    let is_news = cx.session().is_first_time("placeholders");
    if is_news { Outcome::tell_agent(EXPLANATION) } else { Outcome::pass() }
}

/// The file is the agent's own, and may be larger than those that we read of people's.
fn mask_file(masker: &Masker, path: &Path) -> Result<()> {
    let masked = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        read => read.and_then(|bytes| match masker.mask_bytes(&bytes) {
            Cow::Borrowed(_) => Ok(()),
            Cow::Owned(masked) => fs::write(path, masked),
        }),
    };
    masked.with_context(|| format!("cannot mask {}", path.display()))
}
