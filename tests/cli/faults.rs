//! The person's files stay whole when hookbelt is killed, or cannot write.

#![cfg(unix)]

use std::process::Stdio;
use std::time::Duration;

use crate::harness::Project;
use crate::harness::events::{bash, edit};

const SETTINGS: &str = ".claude/settings.json";

/// Large enough for a kill to fall in the middle of a write.
fn long_settings() -> String {
    format!("{{\n  \"note\": \"{}\"\n}}\n", "x".repeat(200_000))
}

fn files_in_claude_folder(project: &Project) -> Vec<String> {
    let entries = project.path(".claude").read_dir().unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn init_killed_at_any_moment_leaves_the_old_file_or_the_new() {
    let (old, project) = (long_settings(), Project::new());
    project.write(SETTINGS, &old);
    let started = std::time::Instant::now();
    project.cli("init");
    let (whole_run, new) =
        (started.elapsed().min(Duration::from_millis(200)), project.read(SETTINGS));
    for step in 0..25 {
        project.write(SETTINGS, &old);
        let mut init = project.hookbelt("init").stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(whole_run * step / 20);
        let _ = init.kill();
        init.wait().unwrap();
        assert!([&old, &new].contains(&&project.read(SETTINGS)), "step {step}");
        assert_eq!(files_in_claude_folder(&project), ["hookbelt.toml", "settings.json"]);
    }
}

/// A limit on file size fails a write half-way, as a full disk does.
#[test]
fn a_write_that_fails_half_way_loses_nothing() {
    let project = Project::new().config("[protect]").file(SETTINGS, long_settings());
    let mut limited = project.command("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 64; exec hookbelt init"]);
    let output = project.finish(limited, b"");
    assert!(output.code == 1 && output.stderr.contains("cannot write"), "{output}");
    assert_eq!(project.read(SETTINGS), long_settings());
    assert_eq!(files_in_claude_folder(&project), ["hookbelt.toml", "settings.json"]);
}

#[test]
fn guards_and_set_up_work_where_no_state_can_be_kept() {
    let project = ["~/.cache", "~/Library", "~/AppData"]
        .into_iter()
        .fold(Project::new(), |it, name| it.file(name, ""));
    assert_eq!(project.cli("add protect").code, 0);
    assert_eq!(project.run(edit(".env")).decision(), "deny");
    assert_eq!(project.cli("remove protect").code, 0);
    assert!(project.run(edit(".env")).is_silent());
}

#[test]
fn a_running_program_ends_when_the_client_ends_the_hook() {
    let slow = "trap 'touch ended; exit' TERM; sleep 0.2; touch started; sleep 30 & wait";
    let project = Project::new().program("slow", slow);
    project.write("payload.json", project.payload(bash("make")));
    let payload = std::fs::File::open(project.path("payload.json")).unwrap();
    let mut hook =
        project.hookbelt("rules --command make --run slow").stdin(payload).spawn().unwrap();
    let appears = |name: &str| {
        (0..1000).any(|_| {
            std::thread::sleep(Duration::from_millis(20));
            project.path(name).exists()
        })
    };
    assert!(appears("started"));
    project.command("sh").args(["-c", &format!("kill {}", hook.id())]).status().unwrap();
    hook.wait().unwrap();
    assert!(appears("ended"));
}
