//! Which program a name means.

use std::fs;

use hookbelt::process::{Job, find_in};

use crate::harness::events::{edit, stop};
use crate::harness::{HOOKBELT, Project};

/// Shims as npm's `cmd-shim` and pnpm's `@zkochan/cmd-shim` write them, for the package `tool`.
pub fn install_shim(project: &Project, shim: &str) -> Job {
    let fixture = format!("{}/tests/cli/fixtures/shims/{shim}.cmd", env!("CARGO_MANIFEST_DIR"));
    let text = fs::read_to_string(fixture).unwrap().replace('\n', "\r\n");
    project.write("node_modules/.bin/tool.cmd", text);
    project.write("node_modules/.bin/tool", "#!/bin/sh\n");
    Job::new(&find_in(&project.path("node_modules/.bin"), "tool").unwrap()).dir(&project.root)
}

#[test]
fn a_real_program_comes_before_a_batch_file_and_a_script_never() {
    let project = Project::new().file("tool", "#!/bin/sh\n").file("tool.js", "");
    assert_eq!(find_in(&project.root, "tool"), None);
    for name in ["tool.cmd", "tool.exe"] {
        project.write(name, "");
        assert_eq!(find_in(&project.root, "tool"), Some(project.path(name)));
    }
}

#[test]
fn the_program_behind_a_shim_is_started_directly() {
    for shim in ["npm-program", "pnpm-program"] {
        let project =
            Project::new().file("node_modules/tool/bin/tool.exe", fs::read(HOOKBELT).unwrap());
        let finished = install_shim(&project, shim).args(["completions", "%OS%&^"]).run().unwrap();
        assert!(finished.output().contains("'%OS%&^'"), "{shim}: {}", finished.output());
    }
}

#[test]
fn a_hand_written_batch_file_runs_as_it_is() {
    let script = "@set MODE=strict\r\n@echo %MODE%\r\n@rem \"%~dp0\\node_modules\\a.exe\" %*\r\n";
    let project = Project::new().file("check.cmd", script).file("node_modules/a.exe", "");
    let job = Job::new(&find_in(&project.root, "check").unwrap());
    assert_eq!(job.run().unwrap().output(), "strict");
}

#[test]
fn the_working_folder_supplies_no_program_and_a_missing_git_is_named_once() {
    let project = Project::repository()
        .env("PATH", ".;;")
        .config("[git-dirty]\n[protect]\n")
        .file("git.cmd", "@echo ran> ran.txt\r\n");
    assert!(project.run(stop()).for_person().contains("git is not installed"));
    assert!(project.run(stop()).is_silent());
    assert!(!project.path("ran.txt").exists());
    assert_eq!(project.run(edit(".env")).decision(), "deny");
}
