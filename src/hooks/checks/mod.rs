//! lint, typecheck and run-tests: one hook in three roles.

mod baseline;
mod changes;
mod early_stop;
mod failure;
mod fix;
mod memory;
mod output;
mod runner;
mod turn;

use anyhow::Result;

use super::{Context, Hook};
use crate::model::{Moment, Outcome, Tool, Trigger};
use crate::policy::{Kind, Opt, Options, Preset};
use crate::store::Coverage;
use crate::tools::Role;
use crate::tools::options::{EXCLUDE, FIX, ONLY, OWN_CHECKS, RUN, WARM, WARM_SECONDS};
use turn::Turn;

pub const LINT: Hook = Hook {
    about: "Run the project's linter on edited files, and show the agent what it found",
    options: &[
        &RUN, &ONLY, &EXCLUDE, &LINTING.when, &LINTING.timeout, &RETRIES, &BLOCK, &BASELINE, &FIX,
        &WARM, &WARM_SECONDS, &OWN_CHECKS,
    ],
    background: Some(crate::tools::warm::supervise),
    tracks: Some(Coverage::Checkout),
    on_with: Some(|options| LINTING.triggers(options)),
    ..Hook::new(LINTING.role.hook(), AFTER_EDITS, |cx| LINTING.serve(cx))
};

pub const TYPECHECK: Hook = Hook {
    about: "Check types when the agent stops, and send it back to fix errors",
    options: &[
        &RUN, &ONLY, &EXCLUDE, &TYPES.when, &TYPES.timeout, &RETRIES, &BLOCK, &BASELINE,
        &DEPENDENTS, &OWN_CHECKS,
    ],
    tracks: Some(Coverage::Checkout),
    on_with: Some(|options| TYPES.triggers(options)),
    ..Hook::new(TYPES.role.hook(), AT_STOP, |cx| TYPES.serve(cx))
};

pub const RUN_TESTS: Hook = Hook {
    about: "Run the tests when the agent stops, and send it back to fix failures",
    options: &[
        &RUN, &ONLY, &EXCLUDE, &TESTS.when, &TESTS.timeout, &RETRIES, &BLOCK, &BASELINE,
        &DEPENDENTS, &OWN_CHECKS,
    ],
    tracks: Some(Coverage::Checkout),
    on_with: Some(|options| TESTS.triggers(options)),
    ..Hook::new(TESTS.role.hook(), AT_STOP, |cx| TESTS.serve(cx))
};

const AFTER_EDITS: &[Trigger] = &[Trigger::Edits, Trigger::Optional(&Trigger::Stop)];
const AT_STOP: &[Trigger] = &[
    Trigger::Prompt,
    Trigger::Before(Tool::Shell),
    Trigger::After(Tool::Edit),
    Trigger::After(Tool::Shell),
    Trigger::AfterFailedCommand,
    Trigger::Stop,
];

const RETRIES: Opt = Opt::new(
    "retries",
    Kind::Number,
    "How often a failure may send the agent back, for each prompt",
)
.preset(Preset::Number(2));
const BLOCK: Opt = Opt::new(
    "block",
    Kind::Flag,
    "A failure at Stop sends the agent back; if off, you are only told",
)
.preset(Preset::On);
const BASELINE: Opt = Opt::new(
    "baseline",
    Kind::Flag,
    "Run a failed check again on a copy of the files as they were, to tell old failures from new",
)
.preset(Preset::On);
const DEPENDENTS: Opt = Opt::new(
    "dependents",
    Kind::Flag,
    "Also check the workspace's packages that use a changed one",
)
.preset(Preset::On);

/// What sets the three hooks apart.
struct Check {
    role: Role,
    when: Opt,
    timeout: Opt,
}

// With format's, the three timeouts fit into the time that the client allows at Stop.
const LINTING: Check = Check::new(Role::Lint, "edit", 90);
const TYPES: Check = Check::new(Role::Typecheck, "stop", 180);
const TESTS: Check = Check::new(Role::Test, "stop", 420);

impl Check {
    const fn new(role: Role, when: &'static str, seconds: u64) -> Self {
        let moments = Kind::OneOf(&["edit", "stop"]);
        Self {
            role,
            when: Opt::new("when", moments, "After edits, or when the agent stops")
                .preset(Preset::Text(when)),
            timeout: Opt::new("timeout", Kind::Number, "Seconds for the whole check")
                .preset(Preset::Number(seconds)),
        }
    }

    fn waits_for_stop(&self, options: &Options) -> bool {
        options.text(&self.when) == Some("stop")
    }

    fn triggers(&self, options: &Options) -> Vec<Trigger> {
        if self.waits_for_stop(options) { AT_STOP } else { AFTER_EDITS }.to_vec()
    }

    fn serve(&self, cx: &Context) -> Result<Outcome> {
        let turn = Turn::new(self, cx);
        match cx.moment {
            Moment::Stop(_) => {}
            Moment::Edited(files) => baseline::note_start(cx, files),
            _ => {
                let edited = cx.steps.iter().flat_map(|step| step.edited()).map(Into::into);
                baseline::note_start(cx, &Vec::from_iter(edited));
            }
        }
        let outcome = match cx.moment {
            Moment::Edited(files) => match &cx.event.moment {
                Moment::Stop(stop) => turn.check_postponed(stop, files),
                _ => turn.after_edits(files),
            },
            // Tests are slow, and would mostly repeat what an earlier check has found.
            Moment::Stop(_) if self.role == Role::Test && cx.so_far.denies() => Ok(Outcome::pass()),
            Moment::Stop(stop) if self.waits_for_stop(cx.options) => turn.at_stop(stop),
            Moment::Stop(_) => turn.review_edits(),
            Moment::Prompt { is_typed, .. } => {
                turn.note_prompt(*is_typed);
                Ok(Outcome::pass())
            }
            _ => Ok(Outcome::pass()),
        };
        // A check that could not even be set up has not passed either.
        Ok(outcome.unwrap_or_else(|error| Outcome {
            check_failed: true,
            ..Outcome::tell_person(format!("{error:#}"))
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agents::claude::{Need, Registration};
    use crate::hooks::format;

    #[test]
    fn the_default_timeouts_fit_into_one_stop() {
        let options = [&format::HOOK, &LINT, &TYPECHECK, &RUN_TESTS].map(|hook| hook.options);
        let timeouts = options.into_iter().flatten().filter(|option| option.name == "timeout");
        let total: u64 = timeouts.map(|option| Options::default().number(option)).sum();
        assert!(
            (400..Need::of(&Trigger::Stop, Registration::Run)[0].timeout() - 100).contains(&total)
        );
    }
}
