//! When a check at Stop runs, how often it sends Claude back, and what goes wrong on the way.

use std::time::Duration;
use std::{fs, thread};

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::turn;
use crate::harness::Project;
use crate::harness::events::{after, bash, batch, edit, prompt, stop, with};
use crate::harness::tools::{eventually, is_running};

const HOOK: &str = "run-tests";
const FAIL: &str = r"printf '\033[31m--- FAIL: TestSum\033[0m\n'; exit 1";

/// A Go module whose `go test` is this script.
fn with_tests(project: Project, script: &str) -> Project {
    project.file("go.mod", "").file("~/runs", "").program("go", &format!("echo >>~/runs; {script}"))
}

fn runs(project: &Project) -> usize {
    project.read("~/runs").lines().count()
}

fn retry() -> Value {
    with(stop(), json!({ "stop_hook_active": true }))
}

fn change(project: &Project, text: &str) {
    project.write("a.go", text);
    project.hook(HOOK, after(edit("a.go")));
}

/// A turn with one shell command, for which `effect` stands in. Returns whether the check ran.
fn runs_after(project: &Project, command: &str, effect: impl FnOnce()) -> bool {
    let before = runs(project);
    project.hook(HOOK, prompt("go"));
    let_file_times_advance();
    assert!(project.hook(HOOK, bash(command)).is_silent());
    effect();
    project.hook(HOOK, stop());
    runs(project) > before
}

fn let_file_times_advance() {
    thread::sleep(Duration::from_millis(30));
}

#[test]
fn a_check_that_always_fails_sends_claude_back_twice_for_each_typed_prompt() {
    let project = with_tests(Project::repository(), FAIL);
    assert_snapshot!(turn(&project, HOOK, "a.go", "1"), @"
    block: hookbelt run-tests: go test failed:
    --- FAIL: TestSum
    Fix this before you finish. If your changes did not cause it, tell the user instead.
    ");
    change(&project, "2");
    assert_eq!(project.hook(HOOK, retry()).decision(), "block");
    change(&project, "3");
    assert_snapshot!(project.hook(HOOK, retry()), @"
    person: hookbelt run-tests: after Claude was sent back 2 times, go test failed:
    --- FAIL: TestSum
    ");

    project.hook(HOOK, with(prompt("<task-notification>done"), json!({ "prompt_id": "task" })));
    change(&project, "4");
    assert_eq!(project.hook(HOOK, stop()).decision(), "pass");
    assert_eq!(turn(&project, HOOK, "a.go", "5").decision(), "block");
}

#[test]
fn a_known_error_in_another_file_sends_claude_back_no_more_but_a_test_does() {
    let script = r#"grep -Hn error *.py && echo "took 0.$$s" && exit 1; exit 0"#;
    for (check, once_told) in [("typecheck", "pass"), ("run-tests", "block")] {
        let project = Project::repository()
            .config(&format!("[{check}]\nrun = 'check'\n[auto-commit]"))
            .program("check", script);
        project.commit("chore: configure");
        project.run(prompt("go"));
        project.write("old.py", "error\n");
        let turn = |file, text| {
            project.run(prompt("go"));
            project.claude_writes("run", file, text);
            project.run(stop())
        };
        assert_eq!(turn("cart.py", "1").decision(), "block");
        assert_eq!(turn("cart.py", "2").decision(), "block", "the person interrupted, untold");
        assert!(project.run(retry()).for_person().contains("old.py:1:error"));
        let reply = turn("cart.py", "3");
        assert_eq!(reply.decision(), once_told, "{check}");
        assert!(reply.to_string().contains("old.py:1:error"), "{reply}");
        assert_eq!(project.status(), "?? cart.py\n?? old.py\n");

        assert_eq!(turn("old.py", "error\nan attempt\n").decision(), "block");
        assert_eq!(turn("cart.py", "error\n").decision(), "block");
    }
}

#[test]
fn unchanged_files_are_not_checked_twice() {
    let project = with_tests(Project::repository(), FAIL);
    turn(&project, HOOK, "a.go", "1");
    change(&project, "1");
    assert_snapshot!(project.hook(HOOK, retry()), @"
    person: hookbelt run-tests: Claude changed nothing after go test failed:
    --- FAIL: TestSum
    ");
    project.hook(HOOK, prompt("why?"));
    assert!(project.hook(HOOK, stop()).is_silent());
    assert_eq!(runs(&project), 1);
}

#[test]
fn a_repair_elsewhere_has_the_failing_package_checked_again() {
    let project = with_tests(Project::new(), "[ -d app ] || grep -q mended ../a.go");
    project.write("app/go.mod", "");
    assert!(turn(&project, HOOK, "app/a.go", "1").reason().contains("go test failed in app:"));
    change(&project, "mended");
    assert!(project.hook(HOOK, retry()).is_silent());
    assert_eq!(runs(&project), 3);
}

#[test]
fn without_block_the_person_is_told_and_after_edits_claude() {
    let project = with_tests(Project::new(), FAIL);
    assert_snapshot!(turn(&project, "run-tests --block=false", "a.go", "1"), @"
    person: hookbelt run-tests: go test failed:
    --- FAIL: TestSum
    ");
    assert_snapshot!(project.hook("run-tests --when edit", after(edit("a.go"))), @"
    claude: go test failed:
    --- FAIL: TestSum
    ");
}

#[test]
fn changes_by_commands_count_and_an_already_dirty_tree_does_not() {
    for project in [Project::repository(), Project::new()] {
        let project = with_tests(project, "true").file("dirty.go", "").file("old/b.go", "");
        let project = project.file(".gitignore", "build/").file("c.go", "");
        project.hook(HOOK, prompt("what does this do?"));
        project.hook(HOOK, stop());
        assert!(!runs_after(&project, "cat dirty.go", || {}));
        assert!(!runs_after(&project, "make", || project.write("build/a.go", "")));
        assert!(!runs_after(&project, "make docs", || project.write("notes.md", "")));
        assert!(!runs_after(&project, "rm c.go", || {}), "the command was refused");
        assert!(runs_after(&project, "make gen", || project.write("deep/er/a.go", "")));
        assert!(runs_after(&project, "make fix", || project.write("dirty.go", "1")));
        assert!(runs_after(&project, "rm c.go", || fs::remove_file(project.path("c.go")).unwrap()));
        assert!(
            runs_after(&project, "rm -r old", || fs::remove_dir_all(project.path("old")).unwrap())
        );
        assert!(!runs_after(&project, "ls", || {}));
    }
}

#[test]
fn what_a_background_command_changed_counts_when_it_reports_back() {
    let project = with_tests(Project::repository(), FAIL);
    project.hook(HOOK, prompt("go"));
    project.hook(HOOK, bash("make gen"));
    assert!(project.hook(HOOK, with(stop(), json!({ "background_tasks": [{}] }))).is_silent());
    project.write("a.go", "");
    let_file_times_advance();
    project.hook(HOOK, prompt("<task-notification>done"));
    assert_eq!(project.hook(HOOK, stop()).decision(), "block");
}

#[test]
fn git_shows_what_a_script_committed_or_deleted() {
    let project = with_tests(Project::repository(), "true");
    assert!(runs_after(&project, "./release", || {
        project.write("a.go", "");
        project.commit("feat: add a");
    }));
    assert!(runs_after(&project, "./clean", || fs::remove_file(project.path("a.go")).unwrap()));
    assert!(!runs_after(&project, "ls", || {}));
}

#[test]
fn pasted_for_stop_alone_it_goes_by_the_transcript() {
    let project = with_tests(Project::repository(), FAIL).file("dirty.go", "");
    let_file_times_advance();
    let mut transcript = String::new();
    let mut stop_after = |entry: &str| {
        transcript += &format!("{}\n", json!({ "message": { "content": [{ "type": entry }] } }));
        project.write("~/transcript", &transcript);
        let path = json!({ "transcript_path": project.path("~/transcript") });
        project.hook(HOOK, with(stop(), path)).decision().to_owned()
    };
    assert_eq!(stop_after("text"), "pass");
    assert_eq!(stop_after("tool_use"), "pass");
    let_file_times_advance();
    project.write("a.go", "1");
    assert_eq!(stop_after("tool_use"), "block");
    project.write("a.go", "the person's own work");
    assert_eq!(stop_after("text"), "pass");
}

#[test]
fn long_output_is_cut_down_to_the_failure_and_the_summary() {
    for lines in [5_000, 300_000] {
        let script = format!(
            "seq -f 'log %g' {lines}; echo '--- FAIL: TestSum'; seq -f 'detail %g' {lines}; echo '1 failed'; exit 1"
        );
        let reply = turn(&with_tests(Project::new(), &script), HOOK, "a.go", "1");
        let reason = reply.reason();
        let start = format!("[cut: {lines} lines]\n--- FAIL: TestSum\ndetail 1\n");
        assert!(reason.contains(&start) && reason.len() < 3_300, "{reason}");
        assert!(reason.contains(&format!("detail {lines}\n1 failed\n")), "{reason}");
    }
}

#[test]
fn a_check_that_comes_to_no_result_is_no_failure() {
    for (script, told) in [
        (
            "sleep 600 & echo $! >~/child; wait",
            "go test timed out after 2 s, so its result is unknown",
        ),
        ("jest", "a program that it needs is not installed"),
    ] {
        let project = with_tests(Project::new(), script).file("~/child", "");
        let reply = turn(&project, "run-tests --timeout 2", "a.go", "1");
        assert!(reply.decision() == "pass" && reply.for_person().contains(told), "{reply}");
        eventually("its child ends", || !is_running(&project.read("~/child")));
    }
    let reply = turn(&with_tests(Project::new(), "yes"), HOOK, "a.go", "1");
    assert!(
        reply.decision() == "pass" && reply.for_person().contains("more than 64 MiB"),
        "{reply}"
    );
}

#[test]
fn a_silent_failure_is_still_one_and_a_child_left_behind_is_ended() {
    let project = with_tests(Project::new(), "sleep 600 & echo $! >~/child; exit 3");
    assert!(
        turn(&project, HOOK, "a.go", "1")
            .reason()
            .contains("It printed nothing, and exited with 3.")
    );
    eventually("its child ends", || !is_running(&project.read("~/child")));
}

#[test]
fn fifos_and_link_loops_among_the_sources_are_no_obstacle() {
    for project in [Project::repository(), Project::new()] {
        let project = with_tests(project, FAIL);
        assert!(runs_after(&project, "make", || {
            assert!(project.command("mkfifo").arg("pipe.go").status().unwrap().success());
            project.link("loop.go", "loop.go");
            project.link("up", ".");
            project.write("huge.go", vec![0; 17 << 20]);
        }));
    }
}

#[test]
fn fifty_edits_at_once_all_reach_the_check() {
    let project = Project::new().program("count", "echo $#; exit 1");
    let hook = "typecheck --run 'count {files}'";
    thread::scope(|scope| {
        for number in 0..50 {
            let (project, file) = (&project, format!("{number}.ts"));
            project.write(&file, "");
            scope.spawn(move || project.hook(hook, after(edit(&file))));
        }
    });
    assert!(project.hook(hook, stop()).reason().contains("failed:\n50\n"));
}

#[test]
fn corrupt_state_costs_one_more_check() {
    let project = with_tests(Project::new(), FAIL);
    let cache = project.path("~/cache");
    let project = project.env("XDG_CACHE_HOME", &cache);
    runs_after(&project, "make", || project.write("a.go", "1"));
    let session = fs::read_dir(cache.join("hookbelt/sessions")).unwrap().next().unwrap().unwrap();
    for file in fs::read_dir(session.path()).unwrap() {
        fs::write(file.unwrap().path(), b"{\"unsettled\": \xff").unwrap();
    }
    assert_eq!(project.hook(HOOK, stop()).decision(), "block");
    assert_eq!(project.hook(HOOK, stop()).decision(), "pass");
}

#[test]
fn with_no_place_for_state_it_still_checks_and_cannot_loop() {
    let project = with_tests(Project::new(), FAIL).file("~/transcript", r#"{"type":"tool_use"}"#);
    let transcript = project.path("~/transcript");
    let project = project.without_state();
    let transcript = json!({ "transcript_path": transcript });
    change(&project, "1");
    assert_eq!(project.hook(HOOK, with(stop(), transcript.clone())).decision(), "block");
    assert_eq!(project.hook(HOOK, with(retry(), transcript)).decision(), "pass");
}

#[test]
fn lint_does_not_repeat_the_compile_error_that_typecheck_reports() {
    for block in [true, false] {
        let project = Project::repository()
            .config(&format!("[lint]\n[typecheck]\nblock = {block}"))
            .file("Cargo.toml", "")
            .program("cargo", "echo 'src/a.rs:1:1: error[E0308]: mismatched types'; exit 101");
        project.run(prompt("go"));
        project.claude_writes("run", "src/a.rs", "wrong");
        assert!(project.run(batch()).for_claude().contains("clippy failed"));
        let reply = project.run(stop()).to_string();
        assert!(reply.contains("cargo check failed") && !reply.contains("clippy"), "{reply}");
    }
}
