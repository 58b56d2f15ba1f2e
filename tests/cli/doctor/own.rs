//! hookbelt's own setup.

use super::{SETTINGS, findings, ids, project, settings};

const ALL: &str = "*";

fn registered() -> String {
    settings(
        &[("SessionStart", ""), ("UserPromptSubmit", ""), ("PreToolUse", ALL)]
            .map(|(event, matcher)| (event, matcher, "hookbelt run")),
    )
}

#[test]
fn a_healthy_setup_is_a_few_green_lines() {
    let output =
        project().config("[protect]\n[secrets]").file(SETTINGS, registered()).cli("doctor");
    let (first, rest) = output.stdout.split_once('\n').unwrap();
    assert!(first.starts_with("ok hookbelt 0.") && first.contains("is on PATH"), "{output}");
    insta::assert_snapshot!(rest, @r"
    ok .claude/settings.json loads, with 3 handlers
    ok .claude/hookbelt.toml turns on protect, secrets
    ok `hookbelt run` is registered for SessionStart, UserPromptSubmit, PreToolUse
    ok self-test: protect, secrets stopped a harmful call
    No problems found.
    ");
}

#[test]
fn a_mistake_in_the_configuration_has_its_line() {
    for toml in ["[protect]\ndenny = []", "[protect]\ndeny = ['a[']"] {
        let project = project().config(toml).file(SETTINGS, registered());
        let [finding] = &findings(&project)[..] else { panic!("{toml}") };
        assert_eq!(
            (finding["id"].as_str(), finding["line"].as_u64()),
            (Some("bad-configuration"), Some(2))
        );
    }
}

#[test]
fn protection_that_is_not_in_force_is_found() {
    let project = project().config("[protect]");
    assert_eq!(ids(&project), "!not-registered");
    project.write(SETTINGS, registered().replace(ALL, "Edit|Write"));
    assert_eq!(ids(&project), "!not-registered");
    project.write(SETTINGS, registered());
    project.write(".claude/hookbelt.local.toml", "[protect]\nallow = ['*']");
    assert_eq!(ids(&project), "guard-weakened self-test");
    let empty = project.path("nothing");
    assert_eq!(ids(&project.env("PATH", empty)), "!missing-program guard-weakened self-test");
}

#[test]
fn the_matcher_of_an_earlier_version_gets_a_warning_that_init_mends() {
    const EARLIER: &str = "Edit|Write|NotebookEdit|Read|Grep|Bash|PowerShell|Monitor";
    let project = project().config("[protect]");
    for command in ["hookbelt protect", "hookbelt run"] {
        let text = settings(&[("PreToolUse", EARLIER, command)]);
        project.write(SETTINGS, text);
        assert_eq!(ids(&project), "not-registered");
        assert!(findings(&project)[0]["message"].as_str().unwrap().contains("SendUserFile"));
    }
    project.cli("init");
    assert_eq!(ids(&project), "");
}

#[test]
fn pasted_hooks() {
    let project = project();
    for (event, matcher, command, expected) in [
        ("PreToolUse", ALL, "hookbelt protect --deny legacy/", ""),
        ("PreToolUse", "Edit|Write", "hookbelt protect", "not-registered"),
        ("PreToolUse", "WebFetch", "hookbelt protect", "!not-registered"),
        ("PostToolUse", ALL, "hookbelt protect", "!not-registered"),
        ("PreToolUse", ALL, "hookbelt protect --denny x", "!bad-configuration"),
        ("PreToolUse", ALL, "hookbelt protcet", "!bad-configuration"),
        ("Notification", "", "hookbelt notify", ""),
    ] {
        project.write(SETTINGS, settings(&[(event, matcher, command)]));
        assert_eq!(ids(&project), expected, "{event} {matcher} {command}");
    }
}

#[test]
fn a_pasted_hook_that_run_also_serves_runs_twice() {
    let project = project().config("[protect]").file(SETTINGS, registered());
    project.write("~/.claude/settings.json", settings(&[("PreToolUse", ALL, "hookbelt protect")]));
    assert_eq!(ids(&project), "runs-twice");
}

#[test]
fn rule_examples_are_tried() {
    let rule =
        "[[rule]]\nname = 'no-yarn'\ncommand = 'yarn'\ndeny = 'Use pnpm.'\nmisses = ['pnpm i']\n";
    let project = project().config(rule).file(SETTINGS, registered());
    assert!(project.cli("doctor").stdout.contains("ok rules: 1 example as expected"));
    project.write(".claude/hookbelt.toml", format!("{rule}hits = ['npm i']"));
    let [finding] = &findings(&project)[..] else { panic!() };
    assert_eq!((finding["id"].as_str(), finding["line"].as_u64()), (Some("rule-example"), Some(6)));
}

#[test]
fn each_kind_of_file_has_its_tool_and_the_reason() {
    let project = project()
        .config("[format]\n[lint]")
        .file("api/go.mod", "")
        .file("api/a.go", "")
        .file("lua/stylua.toml", "")
        .file("lua/a.lua", "");
    super::executable(&project, &format!("../../bin/gofmt{}", std::env::consts::EXE_SUFFIX), "MZ");
    assert_eq!(project.cli("init").code, 0);
    let output = project.cli("doctor");
    assert!(output.stdout.contains("ok format: gofmt for .go (api/go.mod)"), "{output}");
    assert!(output.stdout.contains("stylua for .lua (lua/stylua.toml)"), "{output}");
}

#[test]
fn whatever_add_sets_up_is_healthy() {
    for hook in hookbelt::hooks::HOOKS {
        let project = project();
        assert_eq!(project.cli(&format!("add {}", hook.name)).code, 0);
        assert_eq!(ids(&project), "", "{}", hook.name);
    }
}

#[test]
#[cfg(unix)]
fn another_version_on_path_is_named() {
    let project = project().file(SETTINGS, registered()).program("hookbelt", "echo hookbelt 0.0.1");
    assert!(findings(&project)[0]["message"].as_str().unwrap().contains("version 0.0.1"));
}

#[test]
fn a_source_file_is_no_lockfile_for_its_name() {
    let project = project().config("[format]").file("blocks/clock.py", "");
    project.cli("init");
    assert!(project.cli("doctor").stdout.contains("format: nothing covers Python"));
}

#[test]
fn a_key_that_belongs_at_the_top_is_one_finding() {
    let project = project().config("[protect]\nextends = ['a.toml']").file(SETTINGS, registered());
    assert_eq!(ids(&project), "!bad-configuration");
    assert_eq!(project.cli("doctor").stdout.matches("`extends`").count(), 1);
}

#[test]
fn the_remedy_for_a_gap_names_the_layer_that_has_it() {
    let project = project()
        .file("~/.claude/hookbelt.toml", "[protect]")
        .file("~/.claude/settings.json", settings(&[("SessionStart", "", "hookbelt run")]));
    assert!(project.cli("doctor").stdout.contains("Run `hookbelt init --user`"));
    project.cli("init --user");
    assert_eq!(ids(&project), "");
}
