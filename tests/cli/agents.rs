//! Agents other than Claude Code: their captured payloads, their files and the manual's table.

use std::fs;
use std::path::Path;

use hookbelt::agents::{ADAPTERS, Adapter, EventKind};
use serde_json::{Value, json};

use crate::harness::{Project, Reply, assert_generated};

const WITH_COMMAND_HOOKS: [&str; 4] = ["codex", "gemini", "copilot", "qwen"];
const FILES: [(&str, &str); 6] = [
    ("codex", ".codex/hooks.json"),
    ("gemini", ".gemini/settings.json"),
    ("copilot", ".github/hooks/hookbelt.json"),
    ("qwen", ".qwen/settings.json"),
    ("opencode", ".opencode/plugins/hookbelt.js"),
    ("cursor", ".cursor/hooks.json"),
];

fn fixtures(agent: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/fixtures/agents").join(agent)
}

fn captured(project: &Project, agent: &str, name: &str) -> String {
    let root = Value::from(project.root.to_str().unwrap()).to_string();
    let payload = fs::read_to_string(fixtures(agent).join(name)).unwrap();
    payload.replace("/home/dev/shop", root.trim_matches('"'))
}

fn send(project: &Project, arguments: &str, payload: &str) -> Reply {
    project.finish(project.hookbelt(arguments), payload.as_bytes()).into()
}

#[test]
fn no_captured_payload_is_refused_or_misread() {
    let project = Project::repository().config("[protect]\n[guard]\n[secrets]\n[format]");
    for agent in WITH_COMMAND_HOOKS {
        for entry in fixtures(agent).read_dir().unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            let reply =
                send(&project, &format!("run --agent {agent}"), &captured(&project, agent, &name));
            assert!(reply.is_silent(), "{agent}/{name}: {reply}");
        }
    }
}

#[test]
fn each_agent_is_refused_in_its_own_form_and_by_its_own_name() {
    let project = Project::repository().config("[protect]\ndeny = 'src/'");
    for (agent, name) in WITH_COMMAND_HOOKS.into_iter().zip(["Codex", "Gemini", "Copilot", "Qwen"])
    {
        for file in ["before-write.json", "before-edit.json"] {
            for arguments in ["run".to_owned(), format!("protect --agent={agent}")] {
                let reply = send(&project, &arguments, &captured(&project, agent, file));
                assert_eq!(reply.decision(), "deny", "{agent} {arguments}");
                assert_eq!(reply.json.get("decision").is_some(), agent == "gemini");
                assert!(
                    reply.for_person().contains(&format!("kept {name} from src/cart.js")),
                    "{reply}"
                );
            }
        }
    }
}

#[test]
fn a_masked_result_is_not_taken_for_a_failure_and_is_no_longer_than_the_agents_own() {
    let project = crate::mask::project();
    let long = format!("{}{}", "one more line\\n".repeat(20_000), crate::mask::PASSWORD);
    for (agent, max_length) in [("codex", 290_000), ("gemini", 41_000)] {
        let payload = captured(&project, agent, "after-shell.json").replace("hello", &long);
        let reply = send(&project, &format!("run --agent {agent}"), &payload);
        let result = reply.json["reason"].as_str().unwrap();
        assert!(result.starts_with("[The call ran.") && result.contains("[masked DB_PASSWORD]"));
        assert!(result.len() < max_length, "{agent}: {}", result.len());
    }
}

#[test]
fn a_command_runs_in_the_folder_that_its_call_names() {
    let project = Project::repository().config("[protect]\ndeny = 'legacy/'");
    for agent in ["codex", "gemini", "qwen"] {
        let payload = captured(&project, agent, "before-shell-in-subfolder.json");
        let mut payload: Value = serde_json::from_str(&payload).unwrap();
        payload["tool_input"]["command"] = "echo a > b.txt".into();
        let reply = send(&project, &format!("run --agent {agent}"), &payload.to_string());
        assert!(reply.reason().contains("legacy/b.txt is read-only"), "{agent}: {reply}");
    }
}

#[test]
fn an_ask_is_a_refusal_where_it_would_pass_or_hang() {
    let project = Project::repository().config("[guard]");
    for (agent, decision) in WITH_COMMAND_HOOKS.into_iter().zip(["deny", "deny", "ask", "ask"]) {
        let payload = captured(&project, agent, "before-shell.json");
        let payload = payload.replace("echo hello", "git commit --no-verify -m a");
        let reply = send(&project, &format!("run --agent {agent}"), &payload);
        assert_eq!(reply.decision(), decision, "{agent}");
        assert_eq!(reply.reason().contains("cannot ask"), decision == "deny");
    }
}

#[test]
fn a_patch_is_edits_with_content() {
    let project = Project::repository()
        .config("[secrets]\n[protect]\ndeny = 'legacy/'\n[[rule]]\nname = 'r'\npath = '*.js'\nmatches = 'debugger'\ndeny = 'No.'");
    let judge = |body: &str| {
        let input = json!({ "command": format!("*** Begin Patch\n{body}\n*** End Patch\n") });
        let payload = json!({ "hook_event_name": "PreToolUse", "tool_name": "apply_patch", "tool_input": input });
        project.hook("run --agent codex", payload).reason().to_owned()
    };
    let token = concat!("ghp_", "aB3xK9mQ2vL7pR4tY8wZ5nC1dF6gH0jS3uE7");
    assert!(
        judge(&format!("*** Add File: a.md\n+a\n*** Add File: b.md\n+\n+{token}"))
            .contains("line 2 of b.md")
    );
    assert!(judge("*** Update File: a.js\n@@\n-a\n+debugger").contains("rule: r"));
    assert_eq!(judge("*** Update File: a.js\n@@\n debugger\n-a\n+b"), "");
    assert!(
        judge("*** Update File: a.js\n*** Move to: legacy/a.js\n@@\n-a\n+b")
            .contains("legacy/a.js")
    );
    assert!(judge("*** Delete File: legacy/a.js").contains("legacy/a.js"));
}

#[test]
fn a_payload_that_cannot_be_placed_is_a_broken_guard() {
    let project = Project::repository().config("[guard]");
    let call = |event: &str, tool: &str, input| json!({ "hook_event_name": event, "tool_name": tool, "tool_input": input });
    for (agent, payload) in [
        ("claude", call("BeforeToolUse", "Bash", json!({ "command": "ls" }))),
        ("codex", call("BeforeTool", "run_shell_command", json!({ "command": "ls" }))),
        ("gemini", call("PreToolUse", "Bash", json!({ "command": "ls" }))),
        ("gemini", call("BeforeTool", "run_shell_command", json!({ "cmd": "ls" }))),
        ("qwen", json!({ "novel": 1 })),
    ] {
        let reply = project.hook(&format!("run --agent {agent}"), payload.clone());
        assert!(reply.reason().contains("cannot decide"), "{agent} {payload}: {reply}");
    }
}

#[test]
fn a_tool_of_another_agent_is_judged_all_the_same() {
    let project = Project::repository().config("[guard]");
    let input = json!({ "command": "git push -f origin main" });
    let payload = json!({ "hook_event_name": "PreToolUse", "tool_name": "run_shell_command", "tool_input": input });
    assert_eq!(project.hook("run --agent codex", payload).decision(), "deny");
}

#[test]
fn init_registers_only_the_named_agents_and_remove_gives_their_files_back() {
    let gemini = "{\r\n  // Ours\r\n  \"theme\": \"dark\",\r\n  \"hooks\": {\r\n    \"BeforeTool\": [\r\n      { \"hooks\": [{ \"type\": \"command\", \"command\": \"./own.sh\" }] }\r\n    ]\r\n  }\r\n}\r\n";
    let project = Project::repository().file(".gemini/settings.json", gemini);
    let flags: String = FILES.iter().map(|(agent, _)| format!(" --agent {agent}")).collect();
    let output = project.cli(&format!("init{flags}"));
    assert!(output.code == 0 && output.stdout.contains("/hooks"), "{output}");
    let texts = || FILES.map(|(_, file)| project.read(file));
    let first = texts();
    for ((agent, _), text) in FILES.iter().zip(&first) {
        assert!(text.contains(&format!("hookbelt run --agent {agent}")), "{text}");
    }
    assert!(first[1].contains("\"timeout\": 600000") && first[1].contains("// Ours"));
    for command in [&format!("init{flags}"), "add log", "remove guard"] {
        assert_eq!(project.cli(command).code, 0, "{command}");
        assert_eq!(texts(), first, "{command}");
        assert!(!project.path(".claude/settings.json").exists(), "{command}");
    }
    project.cli("remove --agent codex");
    assert!(!project.path(".codex").exists() && project.path(".qwen/settings.json").exists());
    project.cli("remove --all");
    assert_eq!(project.read(".gemini/settings.json"), gemini);
    assert_eq!(FILES.iter().filter(|(_, file)| project.path(file).exists()).count(), 1);
}

#[test]
fn the_entry_that_codex_trusts_never_changes() {
    let project = Project::repository();
    project.cli("init --user --agent codex");
    let hooks: Value = serde_json::from_str(&project.read("~/.codex/hooks.json")).unwrap();
    let handler =
        json!({ "type": "command", "command": "hookbelt run --agent codex", "timeout": 600 });
    assert_eq!(hooks["hooks"]["PreToolUse"], json!([{ "hooks": [handler] }]));
}

#[test]
fn a_file_that_cannot_be_parsed_stops_init_before_any_change() {
    for broken in ["{\"hooks\": {},}", "[]", "{\"hooks\": []}", "// a\n{}"] {
        let project = Project::repository().file(".codex/hooks.json", broken);
        let output = project.cli("init --agent qwen --agent codex");
        assert!(output.code == 1 && output.stderr.contains("hooks.json"), "{output}");
        assert_eq!(project.git(&["status", "--short"]), "?? .codex/\n");
        assert_eq!(project.read(".codex/hooks.json"), broken);
    }
}

#[test]
fn a_plain_init_names_the_other_agents_and_registers_none() {
    let project = Project::repository().file("GEMINI.md", "").file(".cursor/rules/a.mdc", "");
    let output = project.cli("init");
    assert!(output.stdout.contains("hookbelt init --agent gemini --agent cursor"), "{output}");
    assert!(!project.path(".gemini").exists() && !project.path(".cursor/hooks.json").exists());
}

#[test]
fn doctor_checks_each_registration_and_the_trust_of_codex() {
    let project = Project::repository();
    project.cli("init --agent qwen");
    assert_eq!(project.cli("doctor").code, 0, "{}", project.cli("doctor"));
    assert!(project.cli("doctor --agent codex").stdout.contains("hookbelt init --agent codex"));
    let whole = project.read(".qwen/settings.json");
    project.write(".qwen/settings.json", whole.replace("\"PreToolUse\"", "\"SubagentStop\""));
    assert!(project.cli("doctor").stdout.contains("for every event"));
    assert_eq!(project.cli("doctor --fix").code, 0);
    assert!(project.read(".qwen/settings.json").contains("\"PreToolUse\""));

    project.cli("init --agent codex");
    assert!(project.cli("doctor").stdout.contains("trust the folder"));
    let mut trust = format!("[projects.'{}']\ntrust_level = 'trusted'\n", project.root.display());
    for event in [
        "session_start", "user_prompt_submit", "pre_tool_use", "post_tool_use", "pre_compact",
        "stop",
    ] {
        project.write("~/.codex/config.toml", &trust);
        assert_eq!(project.cli("doctor --agent codex").code, 1);
        let file = project.path(".codex/hooks.json");
        trust +=
            &format!("[hooks.state.'{}:{event}:0:0']\ntrusted_hash = 'sha256:0'\n", file.display());
    }
    project.write("~/.codex/config.toml", &trust);
    assert_eq!(project.cli("doctor").code, 0, "{}", project.cli("doctor"));
}

#[test]
fn every_agents_settings_need_consent() {
    let project = Project::repository().config("[protect]");
    let others =
        ["~/.codex/config.toml", "~/.config/opencode/plugins/hookbelt.js", "hookbelt.toml"];
    for file in FILES.map(|(_, file)| file).into_iter().chain(others) {
        assert_eq!(project.run(crate::harness::events::edit(file)).decision(), "ask", "{file}");
    }
}

#[test]
fn the_policy_may_be_at_the_root_but_not_in_both_places() {
    let project = Project::repository().file("hookbelt.toml", "[protect]\ndeny = 'src/'\n");
    project.cli("init --agent gemini");
    project.cli("add guard");
    assert!(project.read("hookbelt.toml").contains("[guard]") && !project.path(".claude").exists());
    let payload = captured(&project, "gemini", "before-write.json");
    assert!(send(&project, "run", &payload).reason().contains("read-only"));
    project.write(".claude/hookbelt.toml", "");
    assert!(send(&project, "run", &payload).reason().contains("has both hookbelt.toml and"));
    assert!(project.cli("add log").stderr.contains("has both hookbelt.toml and"));
}

#[test]
fn copilot_calls_three_registrations_and_one_does_the_work() {
    let project = Project::repository().config("[log]\n[protect]\ndeny = 'src/'");
    project.cli("init --agent claude --agent copilot");
    let call_all = |name| {
        let payload = captured(&project, "copilot", name);
        ["run --agent copilot", "run", "run"]
            .map(|it| send(&project, it, &payload).decision().to_owned())
    };
    call_all("claude-after-shell.json");
    assert_eq!(project.read(".claude/change-log.txt").lines().count(), 1);
    call_all("claude-after-shell.json");
    assert_eq!(project.read(".claude/change-log.txt").lines().count(), 2);
    assert_eq!(call_all("claude-before-write.json"), ["deny"; 3]);
}

#[test]
fn the_table_of_agents_is_current() {
    let has = |adapter: &Adapter, kind| adapter.event_name(kind).is_some();
    let yes_or = |is_so: bool, otherwise: &str| if is_so { "yes" } else { otherwise }.to_owned();
    type Row<'a> = (&'a str, &'a dyn Fn(&Adapter) -> String);
    let rows: [Row; 11] = [
        ("Guards, checkpoint, undo", &|it| yes_or(has(it, EventKind::BeforeTool), "no")),
        ("Asks you", &|it| yes_or(it.agent.can.ask, "refuses")),
        ("approve", &|it| yes_or(it.agent.can.approve, "no")),
        ("format, lint", &|it| yes_or(it.takes_context_at(EventKind::AfterTool), "no")),
        ("mask", &|it| yes_or(it.agent.can.replace_output, "no")),
        ("Sent back for a failed check", &|it| yes_or(it.agent.can.continue_at_stop, "no")),
        ("Context with a prompt", &|it| {
            yes_or(it.takes_context_at(EventKind::Prompt), "at the start")
        }),
        ("backup-transcript", &|it| yes_or(has(it, EventKind::BeforeCompaction), "no")),
        ("notify", &|it| yes_or(has(it, EventKind::Notification), "when done")),
        ("Shows you notices", &|it| yes_or(it.agent.can.show_notices, "no")),
        ("Tested with", &|it| it.tested_version.unwrap_or("**never run**").to_owned()),
    ];
    let line = |title: &str, cell: &dyn Fn(&Adapter) -> String| {
        format!(
            "| {title} | {} |\n",
            Vec::from_iter(ADAPTERS.iter().map(|it| cell(it))).join(" | ")
        )
    };
    let mut table = line("", &|it| it.agent.product.to_owned()) + &line("---", &|_| "---".into());
    table.extend(rows.map(|(title, cell)| line(title, cell)));
    let page =
        fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/agents.md")).unwrap();
    let (before, rest) = page.split_once("<!-- Generated from the adapters. -->\n").unwrap();
    let after = &rest[rest.find("\n\n").unwrap() + 1..];
    assert_generated(
        "docs/agents.md",
        &format!("{before}<!-- Generated from the adapters. -->\n{table}{after}"),
    );
}
