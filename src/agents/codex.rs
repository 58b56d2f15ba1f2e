//! OpenAI's Codex. It drops a whole reply for one unknown key, and runs a call that we `ask` about.

use serde_json::Value;

use super::EventKind::*;
use super::{Adapter, Answer, Format, Installation, Registered, ToolKind};
use crate::files;
use crate::model::{Abilities, Agent, Scope};
use crate::paths;
use crate::project::Project;

pub const ADAPTER: Adapter = Adapter {
    agent: Agent {
        id: "codex",
        name: "Codex",
        product: "Codex",
        can: Abilities {
            ask: false,
            approve: false,
            replace_output: true,
            continue_at_stop: true,
            show_notices: true,
            report_batches: false,
            quote_changes: false,
        },
    },
    session_variable: None,
    is_sender: |fields| {
        let has = |key| fields.get(key).exists();
        fields.string("transcript_path").contains("rollout-2")
            || (has("turn_id") && has("model") && !has("prompt_id"))
    },
    start_variable: None,
    events: &[
        (SessionStart, "SessionStart"),
        (Prompt, "UserPromptSubmit"),
        (BeforeTool, "PreToolUse"),
        (AfterTool, "PostToolUse"),
        (BeforeCompaction, "PreCompact"),
        (Stop, "Stop"),
    ],
    takes_context_at: &[SessionStart, Prompt, BeforeTool, AfterTool],
    tools: &[(ToolKind::SystemShell, "Bash"), (ToolKind::Edit, "apply_patch")],
    folder_key: None,
    output_keys: &[],
    render,
    settings_patterns: &["**/.codex/hooks.json", "**/.codex/config.toml"],
    installation: Some(Installation {
        project_file: ".codex/hooks.json",
        user_file: ".codex/hooks.json",
        user_variable: Some(("CODEX_HOME", ".codex")),
        format: Format::Groups { ticks_per_second: 1 },
        signs: &[".codex"],
        advice: "",
        distrust: Some(distrust),
        off_switch: None,
    }),
    count_calls: super::a_call_per_scope,
    repeats_stop_as_prompt: false,
    tested_version: Some("0.177.4"),
};

fn render(answer: &Answer) -> Value {
    let mut reply = answer.in_common_form();
    if let Some(output) = answer.output_as_error() {
        (reply["decision"], reply["reason"]) = ("block".into(), output.into());
    }
    reply
}

/// Trust is the person's to grant. Codex records it for the project, and for each handler's position.
fn distrust(project: &Project, hooks: &Registered) -> Option<&'static str> {
    let config = ADAPTER.registered(project, Scope::User)?.path.with_file_name("config.toml");
    let text = files::read_text(&config).ok().flatten().unwrap_or_default();
    let config: toml_edit::DocumentMut = text.parse().unwrap_or_default();
    let entry = |table: Option<&toml_edit::Item>, path: &std::path::Path, suffix: &str| {
        let is_it = |key: &str| {
            key.strip_suffix(suffix)
                .is_some_and(|key| paths::real(key.as_ref()) == paths::real(path))
        };
        table?.as_table_like()?.iter().find(|(key, _)| is_it(key)).map(|(_, value)| value.clone())
    };
    let trusts_project = entry(config.get("projects"), &project.root, "")
        .is_some_and(|it| it.get("trust_level").and_then(|it| it.as_str()) == Some("trusted"));
    let is_trusted = |(event, (group, handler)): &(&str, (usize, usize))| {
        let states = config.get("hooks").and_then(|hooks| hooks.get("state"));
        let state =
            entry(states, &hooks.path, &format!(":{}:{group}:{handler}", snake_case(event)));
        state.is_some_and(|state| {
            state.get("trusted_hash").is_some()
                && state.get("enabled").and_then(|it| it.as_bool()) != Some(false)
        })
    };
    let step = if hooks.scope == Scope::Project && !trusts_project {
        "Start Codex here, trust the folder, then type /hooks and trust hookbelt's entries."
    } else if !hooks.positions().ok()?.iter().all(is_trusted) {
        "Start Codex, type /hooks and trust hookbelt's entries."
    } else {
        return None;
    };
    Some(step)
}

fn snake_case(event: &str) -> String {
    let marked = |c: char| if c.is_uppercase() { format!("_{c}") } else { c.to_string() };
    event.chars().map(marked).collect::<String>()[1..].to_lowercase()
}
