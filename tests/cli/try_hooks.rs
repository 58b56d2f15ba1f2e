//! `hookbelt try` and `hookbelt list`.

use insta::assert_snapshot;

use crate::harness::Project;
use crate::harness::events::{bash, edit, read};

#[test]
fn try_gives_the_real_hooks_verdict_and_what_it_saw() {
    let project = Project::new().config("[protect]\ndeny = ['legacy/']");
    for (arguments, event) in
        [("try edit legacy/a.ts", edit("legacy/a.ts")), ("try read .env", read(".env"))]
    {
        project.write("event.json", project.payload(event.clone()));
        let expected = format!("deny    {}\n", project.run(event).reason());
        assert!(project.cli(arguments).stdout.starts_with(&expected));
        assert!(project.cli("try event event.json").stdout.starts_with(&expected));
    }
    project.cli("init");
    assert_snapshot!(project.cli("try bash 'cd src && sudo cp a.ts b.ts'"), @"
    runs    cd src
    runs    sudo cp a.ts b.ts
    runs    cp a.ts b.ts
    reads   src/a.ts
    writes  src/b.ts
    pass    no opinion
    Asked: protect
    [exit 0]
    ");
    assert!(project.cli("try powershell Remove-Item legacy -Recurse").stdout.contains("deny"));
}

#[test]
fn try_gives_the_advice_of_a_real_refusal() {
    let project = Project::new().config("[guard]");
    let advice = project.run(bash("rm -rf ~")).for_person().replace("allow 1", "allow ID");
    let output = project.cli("try bash 'rm -rf ~'").stdout;
    assert!(
        advice.contains("allow ID") && output.contains(&format!("notice  {advice}\n")),
        "{output}"
    );
    assert_eq!(output.matches("notice ").count(), 1);
}

#[test]
fn try_and_list_know_of_pasted_hooks() {
    let settings = r#"{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "hookbelt protect --deny gen/"}]}]}}"#;
    let project = Project::new().file(".claude/settings.json", settings).config("[commit-lint]");
    assert!(project.cli("try edit gen/a.ts").stdout.starts_with("deny"));
    let list = project.cli("list").stdout;
    assert!(list.contains("pasted protect") && list.contains("on     commit-lint"), "{list}");
}

#[test]
fn with_no_setup_try_shows_what_init_would_give() {
    let output = Project::new().cli("try edit .env").stdout;
    assert!(output.starts_with("Nothing is set up here") && output.contains("deny"), "{output}");
}

#[test]
fn try_edit_names_the_tools_that_would_follow() {
    let project = Project::new().env("PATH", "").config("[format]\n[run-tests]").file("go.mod", "");
    project.cli("init");
    assert_snapshot!(project.cli("try edit a.go"), @"
    pass    no opinion
    Asked: format, run-tests
    then    format runs gofmt (go.mod), but gofmt is not installed, or not on PATH
    then    run-tests runs go test (go.mod), but go is not installed, or not on PATH
    [exit 0]
    ");
}

#[test]
fn try_says_when_the_client_would_not_ask() {
    let project = Project::repository().file("web/a.ts", "");
    project.cli("init");
    std::fs::remove_file(project.path(".claude/settings.local.json")).unwrap();
    let in_subfolder = || {
        let mut command = project.hookbelt("try read ../.env");
        command.current_dir(project.path("web"));
        project.finish(command, b"").stdout
    };
    assert!(in_subfolder().ends_with("Run `hookbelt init`.\n"));
    project.cli("init");
    assert!(!in_subfolder().contains("will not run"));
}

#[test]
fn the_tour_masks_and_undoes_for_real_and_leaves_no_history() {
    let project = Project::repository();
    let output = project.cli("try");
    assert_eq!(output.code, 0, "{output}");
    for shown in [
        "masked  cannot log in with [masked DB_PASSWORD]",
        "restore  notes.md",
        "(rule: delete-root)",
        "Use this header: fix: round the total",
    ] {
        assert!(output.stdout.contains(shown), "{shown}: {output}");
    }
    let data = match std::env::consts::OS {
        "windows" => "AppData/Local",
        "macos" => "Library/Application Support",
        _ => ".local/share",
    };
    assert_eq!(project.home.join(data).join("hookbelt/checkpoints").read_dir().unwrap().count(), 0);
}
