use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::harness::events::{edit, session_start};
use crate::harness::{Project, as_people_save};

const SETTINGS: &str = ".claude/settings.json";

fn json_in(project: &Project, name: &str) -> Value {
    serde_json::from_str(&project.read(name)).unwrap()
}

#[test]
fn it_protects_at_once_and_is_idempotent() {
    let project = Project::new();
    project.cli("init");
    assert_eq!(project.run(edit(".env")).decision(), "deny");
    assert!(project.run(session_start("startup")).is_silent());
    assert_eq!(
        json_in(&project, SETTINGS)["hooks"]["PreToolUse"],
        json!([{
            "matcher": "Edit|Write|NotebookEdit|Read|Grep|SendUserFile|SendUserMessage|SendFile|Artifact|ArtifactData|Projects|DesignSync|mcp__claude-in-chrome__file_upload|Bash|PowerShell|Monitor",
            "hooks": [{ "type": "command", "command": "hookbelt run; exit 0", "timeout": 600 }],
        }])
    );
    let files = || [SETTINGS, ".claude/hookbelt.toml"].map(|name| project.read(name));
    let before = files();
    assert!(project.cli("init").stdout.starts_with("kept"));
    assert_eq!(files(), before);
}

#[test]
fn everything_unrelated_keeps_its_bytes() {
    let start = "{\r\n\t\"model\": \"a\\u0062\",\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [\r\n\t\t\t{ \"hooks\": [{\"type\":\"command\", \"command\": \"node D:/工具/检查.js\"}] }";
    let end = "\r\n\t},\r\n\t\"z\": 1.50\r\n}";
    let project = Project::new().file(SETTINGS, format!("{start}\r\n\t\t]{end}"));
    project.cli("init");
    let text = project.read(SETTINGS);
    assert!(
        text.starts_with(start) && text.ends_with(end) && text.contains("hookbelt run"),
        "{text}"
    );
    assert!(!text.replace("\r\n", "").contains('\n') && !text.contains("\n "), "{text}");
}

#[test]
fn settings_keep_their_encoding() {
    for bytes in as_people_save("{\n  \"model\": \"模型\"\n}\n") {
        let project = Project::new().file(SETTINGS, &bytes);
        assert_eq!(project.cli("init").code, 0);
        assert_ne!(std::fs::read(project.path(SETTINGS)).unwrap(), bytes);
        assert_eq!(project.cli("remove --all").code, 0);
        assert_eq!(std::fs::read(project.path(SETTINGS)).unwrap(), bytes);
    }
}

#[test]
fn a_file_that_cannot_be_parsed_is_left_alone() {
    for (name, text, cause) in [
        (
            SETTINGS,
            "{\n  // mine\n}",
            "settings.json:2: this is not valid JSON: JSON has no comments",
        ),
        (SETTINGS, "{\n  \"a\": 1,\n}", "settings.json:3: this is not valid JSON: trailing comma"),
        (SETTINGS, "{\n  \"hooks\": []\n}", "settings.json:2: `hooks` must be an object"),
        (".claude/hookbelt.toml", "[protect]\nden = 1", "hookbelt.toml:2: unknown key `den`"),
    ] {
        let project = Project::new().file(name, text);
        let output = project.cli("init");
        assert!(output.code == 1 && output.stderr.contains(cause), "{output}");
        assert_eq!(project.read(name), text);
        assert_eq!(project.path(".claude").read_dir().unwrap().count(), 1);
    }
}

#[test]
fn a_dry_run_shows_the_changes_and_makes_none() {
    let project = Project::new();
    assert!(project.cli("init --dry-run").stdout.contains("+[protect]"));
    assert!(!project.path(".claude").exists());
}

#[test]
fn user_and_local_have_files_of_their_own() {
    let project = Project::new().file(".git/HEAD", "");
    project.cli("init --user");
    assert!(json_in(&project, "~/.claude/settings.json")["hooks"]["PreToolUse"].is_array());
    assert!(!project.path(".claude").exists());
    project.cli("init --local");
    assert!(project.read(".claude/hookbelt.local.toml").contains("[protect]"));
    assert_snapshot!(project.read(".git/info/exclude"), @"
    /.claude/hookbelt.local.toml
    /.claude/settings.local.json
    ");
}

#[test]
fn commit_lint_is_on_where_the_history_already_follows_it() {
    for (message, expected) in [("feat: add refunds", true), ("Add refunds", false)] {
        let project = Project::repository();
        project.commit(message);
        project.cli("init");
        assert_eq!(project.read(".claude/hookbelt.toml").contains("[commit-lint]"), expected);
    }
}

#[test]
fn a_hook_that_is_on_but_not_registered_is_reported_and_init_mends_it() {
    let project = Project::new().config("[commit-lint]");
    project.cli("init");
    project.write(".claude/hookbelt.toml", "[commit-lint]\n[protect]");
    assert_snapshot!(project.run(session_start("startup")), @"person: hookbelt: some hooks are on but will not run, since the settings do not register PreToolUse (Edit|Write|NotebookEdit|Read|Grep). Run `hookbelt init`.");
    project.cli("init");
    assert!(project.run(session_start("startup")).is_silent());
    assert_eq!(json_in(&project, SETTINGS)["hooks"]["PreToolUse"].as_array().unwrap().len(), 1);
}

#[test]
fn strict_blocks_on_failure_before_tools_only() {
    let project = Project::new();
    project.cli("init --strict");
    assert_eq!(
        json_in(&project, SETTINGS)["hooks"]["PreToolUse"][0]["hooks"][0]["onFailure"],
        "block"
    );
    assert_eq!(project.read(SETTINGS).matches("onFailure").count(), 1);
}

#[test]
#[cfg(unix)]
fn links_and_modes_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = Project::new().file("~/dotfiles/claude.json", "{}").config("[protect]");
    let target = project.path("~/dotfiles/claude.json");
    std::fs::set_permissions(&target, PermissionsExt::from_mode(0o640)).unwrap();
    symlink(&target, project.path(SETTINGS)).unwrap();
    project.cli("init");
    assert!(project.path(SETTINGS).is_symlink());
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    std::fs::hard_link(&target, project.path("~/twin.json")).unwrap();
    project.cli("init --strict");
    assert!(project.read("~/twin.json").contains("onFailure"));
}

#[test]
fn a_setting_that_turns_another_agents_hooks_off_is_named() {
    for (agent, file, text) in [
        ("qwen", ".qwen/settings.json", r#"{ "disableAllHooks": true }"#),
        ("copilot", ".github/hooks/hookbelt.json", r#"{ "disableAllHooks": true }"#),
        ("gemini", ".gemini/settings.json", r#"{ "hooksConfig": { "enabled": false } }"#),
    ] {
        let project = Project::new().file(file, text);
        assert!(
            project.cli(&format!("init --agent {agent}")).stdout.contains("No hook runs until")
        );
        assert!(project.cli("doctor").stdout.contains("hooks-disabled"), "{agent}");
    }
}

#[test]
fn for_a_user_it_lists_only_what_is_on_everywhere() {
    let output = Project::new().config("[format]").cli("init --user").stdout;
    assert!(output.contains("On: protect") && !output.contains("format"), "{output}");
}
