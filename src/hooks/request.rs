//! What a hook is given to work with.

use std::cell::OnceCell;
use std::fmt::Display;

use anyhow::Result;

use crate::model::{Action, Event, Moment, Outcome, ToolCall};
use crate::policy::{Options, Policy};
use crate::project::Project;
use crate::secret::Masker;
use crate::shell::{self, Script};
use crate::state::Session;
use crate::store::{Limits, Step, Store};

/// With a hook's name, the session's list of files that it has left for later.
pub const POSTPONED: &str = "postponed";

/// One call of hookbelt: what every hook that serves it shares.
pub struct Request<'a> {
    pub event: &'a Event<'a>,
    pub project: &'a Project,
    pub policy: &'a Policy,
    /// Private, so that no hook can behave differently when it is tried.
    is_dry_run: bool,
    /// One hook was pasted into the settings, which may call it for no other event than this.
    pub is_pasted: bool,
    script: OnceCell<Script>,
    masker: OnceCell<Masker>,
}

impl<'a> Request<'a> {
    pub fn new(event: &'a Event<'a>, project: &'a Project, policy: &'a Policy) -> Self {
        let (script, masker) = Default::default();
        Self { event, project, policy, is_dry_run: false, is_pasted: false, script, masker }
    }

    /// For `try` and `doctor`: hooks judge as always, but nothing is started, changed or remembered.
    pub fn dry_run(self) -> Self {
        Self { is_dry_run: true, ..self }
    }

    /// Does work that starts a program or changes something. `description` continues "would …".
    pub fn perform(
        &self,
        description: impl Display,
        work: impl FnOnce() -> Result<Outcome>,
    ) -> Result<Outcome> {
        if self.is_dry_run {
            Ok(Outcome::tell_person(format!("would {description}")))
        } else {
            work()
        }
    }

    /// As [`Self::perform`], for hookbelt's own housekeeping, which is not worth a mention.
    pub fn perform_quietly(&self, work: impl FnOnce() -> Result<Outcome>) -> Result<Outcome> {
        if self.is_dry_run { Ok(Outcome::pass()) } else { work() }
    }

    pub fn session(&self) -> Session<'a> {
        if self.is_dry_run { Session::forgetful() } else { Session::new(&self.event.session_id) }
    }

    /// Who acts, for a message: "Claude".
    pub fn agent_name(&self) -> &'static str {
        self.event.agent.name
    }

    /// The tool call that the event is about, before or after it ran.
    pub fn tool(&self) -> Option<&'a ToolCall<'a>> {
        self.event.moment.tool()
    }

    /// The text of the shell command that the event is about.
    pub fn command_text(&self) -> Option<&'a str> {
        match &self.tool()?.action {
            Action::Run { script, .. } => Some(script),
            _ => None,
        }
    }

    /// What the shell command does. It is parsed once, for whichever hook asks first.
    pub fn script(&self) -> Option<&Script> {
        let Action::Run { script, dialect } = &self.tool()?.action else { return None };
        let Project { cwd, home, .. } = self.project;
        Some(self.script.get_or_init(|| shell::parse(script, *dialect, cwd, home.as_deref())))
    }

    /// It reads the hidden files, once, for whichever hook asks first.
    pub fn masker(&self) -> &Masker {
        self.masker.get_or_init(|| Masker::of(self.project, self.policy))
    }

    /// Whether the model would be shown a secret if we changed a file with this text. Claude Code
    /// quotes the lines around a change that it did not make, and no hook can mask that note.
    pub fn rewriting_reveals(&self, text: &str) -> bool {
        self.event.agent.can.quote_changes
            && self.policy.is_on("mask")
            && self.masker().mask(text) != text
    }

    /// The record of steps. With a mistake in checkpoint's options, it saves all the same.
    pub fn store(&self) -> Result<Store<'a>> {
        Store::open(self.project, Limits::of(self.policy).unwrap_or_else(|_| Limits::lenient()))
    }

    /// Has the history count a tool's rewrite of files, each with its old text, as part of the edit.
    pub fn note_rewrites(&self, rewrites: &[(std::path::PathBuf, String)]) {
        // At worst, it looks like a later edit of the person's.
        let _ =
            self.store().and_then(|store| store.note_rewrites(&self.event.session_id, rewrites));
    }

    /// Tells the person `text`, unless a hook has already done so in this session.
    pub fn tell_once(&self, text: String) -> Outcome {
        let is_news = self.session().is_first_time(("told", &text));
        if is_news { Outcome::tell_person(text) } else { Outcome::pass() }
    }
}

/// One hook's view of the request.
pub struct Context<'a> {
    pub request: &'a Request<'a>,
    /// The event's moment, or [`Moment::Edited`].
    pub moment: &'a Moment<'a>,
    /// The steps that the event has ended or, at [`Moment::Edited`], those that made the edits.
    pub steps: &'a [Step],
    pub options: &'a Options,
    /// What the hooks before this one said.
    pub so_far: &'a Outcome,
}

impl<'a> std::ops::Deref for Context<'a> {
    type Target = Request<'a>;

    fn deref(&self) -> &Request<'a> {
        self.request
    }
}

impl Context<'_> {
    /// Leaves `hook`'s work on an edited file for Stop, or for just before staging. Returns whether
    /// it could: that time may have come, and a pasted hook may never hear of it.
    pub fn postpone(&self, hook: &str, file: &std::path::Path) -> bool {
        let first_step = self.steps.first().map_or(u64::MAX, |step| step.id);
        !self.is_pasted
            && matches!(self.event.moment, Moment::AfterBatch | Moment::AfterTool(_))
            && self.session().push((POSTPONED, hook), &(file, first_step)).is_ok()
    }

    /// Whether this is a Stop at which the work is really over: the agent is not being sent back,
    /// and no background task still runs.
    pub fn turn_is_over(&self) -> bool {
        matches!(self.moment, Moment::Stop(stop) if !stop.has_background_tasks)
            && !self.so_far.denies()
    }
}
