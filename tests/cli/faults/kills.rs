//! hookbelt is ended from outside: by the client with SIGTERM, or outright.

use std::fs::File;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant, SystemTime};

use serde_json::{Value, json};

use super::{SETTINGS, litter, long_settings};
use crate::harness::Project;
use crate::harness::events::{after, bash, batch, edit, prompt, stop, with};
use crate::harness::tools::{eventually, is_running, signal};

/// The first time, it writes its id to `~/pid` and hangs. From then on it fails.
const HANG_ONCE: &str = "[ -e ~/pid ] && { echo broken; exit 1; }; echo $$ >~/pid; exec sleep 600";

fn start(project: &Project, arguments: &str, event: Value) -> Child {
    project.write("~/payload", project.payload(event));
    let payload = File::open(project.path("~/payload")).unwrap();
    project.hookbelt(arguments).stdin(payload).stdout(Stdio::null()).spawn().unwrap()
}

/// Signals the hook once a program has written its id to `~/pid`, and sees that program end.
fn interrupt(project: &Project, mut hook: Child, name: &str) {
    let pid = || std::fs::read_to_string(project.path("~/pid")).unwrap_or_default();
    eventually("the program starts", || pid().ends_with('\n'));
    std::thread::sleep(Duration::from_millis(200));
    signal(name, &hook.id().to_string());
    hook.wait().unwrap();
    if name == "KILL" && !cfg!(target_os = "linux") {
        signal(name, &pid());
    }
    eventually("the program ends", || !is_running(&pid()));
}

/// Kills a run at 25 moments. `file` must then hold `old`, or what a whole run makes of it.
fn kill_at_any_moment(project: &Project, arguments: &str, file: &str, old: &str) {
    let start = || {
        project.write(file, old);
        start(project, arguments, after(edit(file)))
    };
    let started = Instant::now();
    start().wait().unwrap();
    let (whole_run, new) = (started.elapsed().min(Duration::from_millis(200)), project.read(file));
    assert!(new != old);
    let files = project.status();
    for step in 0..25 {
        let mut run = start();
        std::thread::sleep(whole_run * step / 20);
        run.kill().and(run.wait()).unwrap();
        assert!([old, &new].contains(&&*project.read(file)), "step {step}");
        assert_eq!(project.status(), files, "step {step}");
    }
}

#[test]
fn init_killed_at_any_moment_leaves_the_old_file_or_the_new() {
    kill_at_any_moment(&Project::repository(), "init", SETTINGS, &long_settings());
}

#[test]
fn format_killed_at_any_moment_leaves_the_old_file_or_the_new() {
    let project = Project::repository().file("go.mod", "").program("gofmt", "tr a-z A-Z");
    kill_at_any_moment(&project, "format", "a.go", &"x".repeat(2 << 20));
}

#[test]
fn the_draft_of_a_killed_run_is_removed_by_a_later_one() {
    let project = Project::repository();
    let draft = File::create(project.path(".git/.hookbelt-draft-old")).unwrap();
    draft.set_modified(SystemTime::now() - Duration::from_secs(70)).unwrap();
    project.write(".git/.hookbelt-draft-in-use", "");
    project.cli("init");
    assert_eq!(litter(&project), [".hookbelt-draft-in-use"]);
}

#[test]
fn what_a_program_started_ends_too_when_the_client_ends_the_hook() {
    let project = Project::new().program("slow", "sleep 600 & echo $! >~/pid; wait");
    interrupt(&project, start(&project, "rules --command make --run slow", bash("make")), "TERM");
}

#[test]
fn a_check_that_was_killed_is_due_again_and_holds_back_the_commit() {
    for (check, killed_at) in [("run-tests", stop()), ("lint", batch())] {
        for name in ["TERM", "KILL"] {
            let project = Project::repository()
                .file("~/.claude/hookbelt.toml", format!("[auto-commit]\n[{check}]\nrun = 'check'"))
                .program("check", HANG_ONCE);
            project.run(prompt("go"));
            project.claude_writes("run", "a.ts", "new");
            interrupt(&project, start(&project, "run", killed_at.clone()), name);
            project.run(prompt("go on"));
            let reply = project.run(stop());
            assert!(reply.to_string().contains("check failed:\nbroken"), "{check} {name}: {reply}");
            assert_eq!(project.status(), "?? a.ts\n", "{check} {name}");
        }
    }
}

#[test]
fn git_gives_back_its_locks_when_the_client_ends_a_commit() {
    let project = Project::repository().program_at(
        ".git/hooks/pre-commit",
        "[ -e ~/pid ] && exit; echo $$ >~/pid; exec sleep 600",
    );
    project.claude_writes("auto-commit", "a.ts", "new");
    interrupt(&project, start(&project, "auto-commit", stop()), "TERM");
    eventually("the locks are gone", || litter(&project).is_empty());
    assert!(project.hook("auto-commit", stop()).for_person().ends_with("chore: add a.ts"));
    assert_eq!(project.status(), "");
}

#[test]
fn git_gives_back_its_locks_at_a_deadline() {
    let project = Project::repository().program_at(".git/hooks/pre-commit", "exec sleep 600");
    project.write("README.md", "changed");
    let hook = "lint --timeout 2 --run 'git commit -m x {files}'";
    assert!(project.hook(hook, after(edit("README.md"))).for_person().contains("timed out"));
    assert_eq!(litter(&project), [""; 0]);
}

#[test]
fn a_format_that_was_killed_is_due_again() {
    let project = Project::repository().config("[format]").file("go.mod", "").file("a.go", "a");
    let project =
        project.program("gofmt", "[ -e ~/pid ] && exec echo b; echo $$ >~/pid; exec sleep 600");
    project.run(after(edit("a.go")));
    interrupt(&project, start(&project, "run", batch()), "TERM");
    project.run(stop());
    assert_eq!(project.read("a.go"), "b\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_deadline_also_ends_a_child_in_a_session_of_its_own() {
    let project =
        Project::new().file("a.ts", "").program("slow", "setsid sleep 600 & echo $! >~/pid; wait");
    assert!(
        project
            .hook("lint --run slow --timeout 1", after(edit("a.ts")))
            .for_person()
            .contains("timed out")
    );
    eventually("the child ends", || !is_running(&project.read("~/pid")));
}

#[test]
fn a_crash_is_answered_for() {
    const CAUSE: &str = "it crashed, for lack of memory or by a bug";
    let rules = ["before-tool", "after-tool"]
        .map(|on| format!("[[rule]]\non = '{on}'\ncommand = 'ls'\nrun = 'crash'\n"));
    for name in ["SEGV", "ABRT", "BUS"] {
        let crash = format!("echo $$ >~/pid; sleep 0.1; kill -{name} $PPID; exec sleep 600");
        let project = Project::new().config(&rules.concat()).program("crash", &crash);
        let reply = project.run(bash("ls"));
        assert!(reply.decision() == "ask" && reply.reason().ends_with(CAUSE), "{reply}");
        eventually("the program ends", || !is_running(&project.read("~/pid")));
        assert_eq!(project.hook("run --agent codex", bash("ls")).decision(), "deny");

        let reply =
            project.run(with(after(bash("ls")), json!({ "tool_response": { "stdout": "a" } })));
        assert!(reply.for_claude().contains("withheld") && reply.for_person().ends_with(CAUSE));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn running_out_of_memory_is_a_question() {
    let project = Project::new().config("[guard]");
    let mut shell = project.command("sh");
    shell.args(["-c", "ulimit -d 20000; hookbelt run 2>/dev/null; exit 0"]);
    let payload = project.payload(bash(&"a".repeat(30 << 20)));
    let reply = crate::harness::Reply::from(project.finish(shell, payload.as_bytes()));
    assert_eq!(reply.decision(), "ask");
}
