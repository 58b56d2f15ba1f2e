//! How a hook describes itself, and what it is given to work with.

use std::cell::OnceCell;
use std::path::Path;

use anyhow::Result;

use crate::client::{Action, Decision, Event, Moment, ToolCall, Trigger, Verdict};
use crate::config::{Config, Opt, Options, Schema};
use crate::project::Project;
use crate::shell::{self, Script};
use crate::state::Session;
use crate::{files, paths};

pub struct Hook {
    pub name: &'static str,
    /// One line, for help and lists.
    pub about: &'static str,
    /// Markdown for the reference: what it does, its defaults and its limits.
    pub details: &'static str,
    pub options: &'static [&'static Opt],
    /// When it is called with no options set.
    pub on: &'static [Trigger],
    /// When it is called, if that depends on its options.
    pub on_with: Option<fn(&Options) -> Vec<Trigger>>,
    /// A guard that cannot decide asks; any other hook tells the person and lets work go on.
    pub is_guard: bool,
    pub run: fn(&Context) -> Result<Verdict>,
    pub git_hook: Option<GitHook>,
    /// Work for a detached copy of hookbelt. See [`crate::process::Job::in_background`].
    pub background: Option<BackgroundWork>,
}

pub type BackgroundWork = fn(input: &[u8]) -> Result<()>;

/// A way for git to call the hook. A denial is printed, and the exit code is then 1.
pub struct GitHook {
    /// The flag that selects it.
    pub flag: &'static Opt,
    pub run: fn(&Project, &Config, &Options) -> Result<Verdict>,
}

impl Hook {
    /// A hook with no options and no extras, to build on with `..Hook::new(…)`.
    pub const fn new(
        name: &'static str,
        on: &'static [Trigger],
        run: fn(&Context) -> Result<Verdict>,
    ) -> Self {
        Self {
            name,
            about: "",
            details: "",
            options: &[],
            on,
            on_with: None,
            is_guard: false,
            run,
            git_hook: None,
            background: None,
        }
    }

    pub fn schema(&self) -> Schema {
        Schema { name: self.name, options: self.options }
    }

    pub fn triggers(&self, config: &Config) -> Vec<Trigger> {
        match (self.on_with, config.options(self.name)) {
            (Some(on_with), Ok(options)) => on_with(options),
            _ => self.on.to_vec(),
        }
    }
}

/// One call of hookbelt: what every hook that serves it shares.
pub struct Call<'a> {
    pub event: &'a Event<'a>,
    pub project: &'a Project,
    pub config: &'a Config,
    /// `try` is asking: judge as always, but start nothing and change nothing.
    pub is_rehearsal: bool,
    script: OnceCell<Script>,
}

impl<'a> Call<'a> {
    pub fn new(event: &'a Event<'a>, project: &'a Project, config: &'a Config) -> Self {
        Self { event, project, config, is_rehearsal: false, script: OnceCell::new() }
    }

    pub fn rehearsal(self) -> Self {
        Self { is_rehearsal: true, ..self }
    }

    /// The tool call that the event is about, before or after it ran.
    pub fn tool(&self) -> Option<&'a ToolCall<'a>> {
        match &self.event.moment {
            Moment::BeforeTool(call) | Moment::AfterTool(call) | Moment::AfterFailedTool(call) => {
                Some(call)
            }
            _ => None,
        }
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

    pub fn session(&self) -> Session<'a> {
        Session::new(&self.event.session_id)
    }

    /// Tells the person `text`, unless a hook has already done so in this session.
    pub fn tell_once(&self, text: String) -> Verdict {
        let is_news = self.is_rehearsal || self.session().is_first_time(("told", &text));
        if is_news { Verdict::tell_person(text) } else { Verdict::pass() }
    }
}

/// One hook's view of the call.
pub struct Context<'a> {
    pub call: &'a Call<'a>,
    /// The event's moment, or [`Moment::Edited`].
    pub moment: &'a Moment<'a>,
    pub options: &'a Options,
    /// What the hooks before this one said.
    pub so_far: &'a Verdict,
}

impl<'a> std::ops::Deref for Context<'a> {
    type Target = Call<'a>;

    fn deref(&self) -> &Call<'a> {
        self.call
    }
}

impl Context<'_> {
    /// Whether this is a Stop at which the work is really over: Claude is not being sent back,
    /// and no background task still runs.
    pub fn turn_is_over(&self) -> bool {
        matches!(self.moment, Moment::Stop(stop) if !stop.has_background_tasks)
            && self.so_far.decision != Decision::Deny
    }
}

/// What a file that a tool call names holds now. Empty if that cannot be read.
pub fn text_on_disk(path: &Path) -> String {
    paths::reachable(path).and_then(|path| files::read_text(path).ok()?).unwrap_or_default()
}
