//! An adapter for each coding agent: what it can do, and how it words events and reads replies.

mod answer;
pub mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod installation;
mod opencode;
mod patch;
mod payload;
mod qwen;
mod tool_call;
mod vscode;

use answer::Answer;
pub use answer::MAX_CONTEXT;
pub use installation::Registered;
use installation::{Format, Installation};
pub use payload::{Damaged, MAX_PAYLOAD_MIB, Payload};
use serde_json::Value;

use crate::json::Object;
use crate::model::{Agent, Event, Reply, Scope};
use crate::project::Project;

/// Claude Code comes first: the others copy its names, so it gets what fits several.
pub static ADAPTERS: &[&Adapter] = &[
    &claude::ADAPTER,
    &codex::ADAPTER,
    &gemini::ADAPTER,
    &copilot::ADAPTER,
    &qwen::ADAPTER,
    &opencode::ADAPTER,
    &cursor::ADAPTER,
    &vscode::ADAPTER,
];

pub struct Adapter {
    pub agent: Agent,
    /// The variable in which it repeats the payload's `session_id`.
    session_variable: Option<&'static str>,
    /// Whether it sent this payload, which came with no `--agent`.
    is_sender: fn(&Object) -> bool,
    /// The variable that holds the folder in which it started. Without one, hooks start there.
    start_variable: Option<&'static str>,
    /// Its name for each event. Where one has several, the first is registered.
    events: &'static [(EventKind, &'static str)],
    /// The events at which it passes context on to the model.
    takes_context_at: &'static [EventKind],
    tools: &'static [(ToolKind, &'static str)],
    /// The key of a command's input that names a folder to run it in.
    folder_key: Option<&'static str>,
    /// Where a payload holds the result that the model gets: a key, and perhaps one below it.
    output_keys: &'static [&'static str],
    render: fn(&Answer) -> Value,
    /// Patterns for the files that decide which hooks it runs.
    pub settings_patterns: &'static [&'static str],
    /// `None` for Claude Code, whose registration follows the policy, and for an agent that has none.
    installation: Option<Installation>,
    /// How many of its registrations of `hookbelt run` it calls for one event.
    pub count_calls: fn(&'static Adapter, &Project, &Event) -> usize,
    /// It sends a hook's reason for going back to work as a prompt.
    repeats_stop_as_prompt: bool,
    /// The version that the tests run, if any.
    pub tested_version: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EventKind {
    SessionStart,
    Prompt,
    BeforeTool,
    AfterTool,
    AfterFailedTool,
    /// The end of a batch, where the only thing of use is that its last result can be replaced.
    BeforeModel,
    AfterBatch,
    Notification,
    BeforeCompaction,
    Stop,
    FailedTurn,
}

impl EventKind {
    /// The seconds that an agent should wait. They are generous because hookbelt's own deadlines
    /// come first, and can say what happened.
    pub fn timeout(self) -> u64 {
        match self {
            Self::Stop => 900,
            Self::BeforeTool | Self::AfterTool | Self::AfterBatch => 600,
            Self::BeforeCompaction => 120,
            _ => 60,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum ToolKind {
    Bash,
    PowerShell,
    /// PowerShell on Windows and Bash elsewhere, whatever the tool is called.
    SystemShell,
    /// Bash, unless it is given a socket to watch.
    Monitor,
    Write,
    /// One edit, a list of them, or a patch.
    Edit,
    Read,
    /// Sends local files elsewhere, if it is given any.
    Upload,
    /// Shows the matching lines unless it is told otherwise.
    Search,
    /// Shows only names unless it is told otherwise.
    SearchForNames,
}

pub fn find(id: &str) -> Option<&'static Adapter> {
    ADAPTERS.iter().copied().find(|adapter| adapter.agent.id.eq_ignore_ascii_case(id))
}

pub fn of(agent: &Agent) -> &'static Adapter {
    find(agent.id).unwrap_or(&claude::ADAPTER)
}

/// The files of `scope` in which agents other than Claude Code call hookbelt.
pub fn registered(project: &Project, scope: Scope) -> Vec<Registered> {
    let is_shared = matches!(scope, Scope::User | Scope::Project);
    let files =
        ADAPTERS.iter().filter(|_| is_shared).filter_map(|it| it.registered(project, scope));
    files.filter(Registered::exists).collect()
}

/// Whether an agent's shell started this process, as far as the environment shows.
pub fn is_in_agents_shell() -> bool {
    const VARIABLES: &[&str] = &[
        "CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "GEMINI_CLI", "COPILOT_CLI", "QWEN_CODE",
        "OPENCODE", "CURSOR_AGENT",
    ];
    // An editor's own terminal may have this one too, with a person at it.
    let is_claude =
        variable("CLAUDECODE").is_some() && !std::io::IsTerminal::is_terminal(&std::io::stdin());
    is_claude || VARIABLES.iter().any(|name| variable(name).is_some())
}

/// For an agent that calls equal handlers once.
fn one_call(_: &Adapter, _: &Project, _: &Event) -> usize {
    1
}

/// For an agent that calls both the user's registration and the project's.
fn a_call_per_scope(adapter: &'static Adapter, project: &Project, _: &Event) -> usize {
    let files = [Scope::User, Scope::Project].map(|scope| adapter.registered(project, scope));
    files.iter().flatten().filter(|file| file.exists()).count()
}

/// For an agent that calls Claude Code's registrations in the project as well as its own.
fn a_call_per_file(adapter: &'static Adapter, project: &Project, event: &Event) -> usize {
    let calls_run = |name: &&str| {
        let text = crate::files::read_text(&project.root.join(claude::FOLDER).join(name));
        text.ok().flatten().is_some_and(|text| text.contains(claude::settings::RUN_COMMAND))
    };
    let claudes = ["settings.json", "settings.local.json"].into_iter().filter(calls_run);
    a_call_per_scope(adapter, project, event) + claudes.count()
}

/// Who sent a payload that came with no `--agent`. Several agents run Claude Code's settings, and
/// one agent may be started from another and inherit its variables, so the surest signs go first.
fn identify(fields: &Object) -> &'static Adapter {
    let session = fields.get("session_id").filled();
    let owns_session = |adapter: &Adapter| {
        session.is_some() && adapter.session_variable.and_then(variable) == session
    };
    let (event, tool) = (fields.string("hook_event_name"), fields.get("tool_name").text());
    let knows_names = |adapter: &Adapter| {
        adapter.event_kind(&event).is_some()
            && tool.as_ref().is_none_or(|tool| adapter.tool_kind(tool).is_some())
    };
    let knows_event = |adapter: &Adapter| adapter.event_kind(&event).is_some();
    let signs: [&dyn Fn(&Adapter) -> bool; 4] =
        [&owns_session, &|adapter| (adapter.is_sender)(fields), &knows_names, &knows_event];
    let sender = signs.iter().find_map(|sign| ADAPTERS.iter().find(|adapter| sign(adapter)));
    sender.copied().unwrap_or(&claude::ADAPTER)
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

impl Adapter {
    /// The one line of JSON to print, if there is anything to say.
    pub fn reply(&self, event_name: &str, reply: Reply) -> Option<String> {
        let answer = Answer::new(self, event_name, reply);
        let reply = answer::without_empty_fields((self.render)(&answer))?.to_string() + "\n";
        match (answer.output, reply.split_once(&Value::from(Answer::OUTPUT).to_string())) {
            // It may be large, so the rest is put around it.
            (Some(mut output), Some((before, after))) => {
                output.reserve_exact(reply.len());
                output.insert_str(0, before);
                Some(output + after)
            }
            _ => Some(reply),
        }
    }

    pub fn event_name(&self, kind: EventKind) -> Option<&'static str> {
        self.events.iter().find(|(it, _)| *it == kind).map(|(_, name)| *name)
    }

    pub fn event_kind(&self, name: &str) -> Option<EventKind> {
        self.events.iter().find(|(_, it)| *it == name).map(|(kind, _)| *kind)
    }

    pub fn takes_context_at(&self, kind: EventKind) -> bool {
        self.takes_context_at.contains(&kind)
    }

    /// A tool that it is not known to have is read as another agent's of that name would be.
    fn likely_tool_kind(&self, name: &str) -> Option<ToolKind> {
        self.tool_kind(name).or_else(|| ADAPTERS.iter().find_map(|other| other.tool_kind(name)))
    }

    fn tool_kind(&self, name: &str) -> Option<ToolKind> {
        self.tools.iter().find(|(_, it)| *it == name).map(|(kind, _)| *kind)
    }
}
