//! checkpoint and undo with locked files, long paths, and names that differ only in case.

use std::fs;

use super::{SHARE_NOTHING, SHARE_READ, SHARE_WRITE, hold, long_folder};
use crate::harness::Project;
use crate::harness::events::{bash, powershell, session_start};

const HOOK: &str = "checkpoint";

fn project() -> Project {
    let project = Project::repository().file("src/clean.ts", "clean");
    project.git(&["config", "core.ignoreCase", "true"]);
    project.commit("feat: begin");
    project.file("src/mine.ts", "mine").file("notes.md", "notes")
}

fn rename(project: &Project, from: &str, to: &str) {
    fs::rename(project.path(from), project.path("in between")).unwrap();
    fs::rename(project.path("in between"), project.path(to)).unwrap();
}

#[test]
fn a_locked_file_is_left_and_named_and_a_second_undo_finishes() {
    let project = project();
    let before = project.tree();
    project.script(|| {
        ["notes.md", "src/mine.ts", "new.ts"].iter().for_each(|it| project.write(it, "Claude's"));
        project.remove("src/clean.ts");
    });
    let locks = [
        hold(&project, "notes.md", SHARE_NOTHING),
        hold(&project, "src/mine.ts", SHARE_READ),
        hold(&project, "new.ts", SHARE_READ),
    ];
    let output = project.cli("undo");
    for name in ["notes.md", "src/mine.ts", "new.ts"] {
        assert!(output.stdout.contains(&format!("leave    {name}: ")), "{output}");
    }
    assert_eq!((output.code, project.read("src/clean.ts")), (1, "clean".into()));
    drop(locks);
    project.undo("1");
    assert_eq!(project.tree(), before);
}

#[test]
fn a_file_open_in_an_editor_is_saved_and_restored() {
    let project = project();
    let _editor = hold(&project, "notes.md", SHARE_READ | SHARE_WRITE);
    project.agent_writes("notes.md", "Claude's");
    project.undo("");
    assert_eq!(project.read("notes.md"), "notes");
}

#[test]
fn a_file_that_cannot_be_read_is_told_of_only_if_the_step_destroys_it() {
    let project = project();
    let lock = hold(&project, "notes.md", SHARE_NOTHING);
    assert!(project.script(|| project.write("a.ts", "new")).is_silent());
    assert!(!project.undo("").contains("notes.md"));
    let reply = project.script(|| {
        drop(lock);
        project.remove("notes.md");
    });
    assert!(reply.for_person().contains("notes.md, which undo cannot bring back"), "{reply}");
}

#[test]
fn a_file_that_was_saved_before_it_was_locked_comes_back() {
    let project = project();
    project.script(|| ());
    let lock = hold(&project, "notes.md", SHARE_NOTHING);
    project.script(|| {
        drop(lock);
        project.remove("notes.md");
    });
    project.undo("");
    assert_eq!(project.read("notes.md"), "notes");
}

#[test]
fn files_at_long_paths_come_back_from_a_store_at_a_long_path() {
    let (project, folder) = (project(), long_folder());
    let data = project.path(&format!("~/{folder}"));
    let project = project.env("LOCALAPPDATA", data).file(&format!("{folder}/clean.ts"), "clean");
    project.git(&["config", "core.longpaths", "true"]);
    project.commit("feat: go deep");
    ["mine.ts", "other.ts"].iter().for_each(|it| project.write(&format!("{folder}/{it}"), "mine"));
    let before = project.tree();
    project.script(|| {
        ["clean.ts", "mine.ts"].iter().for_each(|it| project.remove(&format!("{folder}/{it}")));
        ["other.ts", "new.ts"]
            .iter()
            .for_each(|it| project.write(&format!("{folder}/{it}"), "new"));
    });
    project.undo("");
    assert_eq!(project.tree(), before);
}

#[test]
fn a_rename_that_changes_only_the_case_is_undone() {
    for (command, from, to) in [
        ("mv notes.md Notes.md", "notes.md", "Notes.md"),
        ("npm run tidy", "notes.md", "NOTES.md"),
        ("Rename-Item src/clean.ts Clean.ts", "src/clean.ts", "src/Clean.ts"),
        ("mv src Src", "src", "Src"),
    ] {
        let project = project();
        let before = project.tree();
        let event = if command.starts_with('R') { powershell(command) } else { bash(command) };
        let reply = project.step(HOOK, event, || rename(&project, from, to));
        assert!(reply.is_silent(), "{command}: {reply}");
        let report = project.undo("");
        assert_eq!(project.tree(), before, "{command}\n{report}");
    }
}

#[test]
fn a_file_that_is_named_in_another_case_comes_back_under_its_own_name() {
    let project = project();
    let before = project.tree();
    project.agent_writes("SRC/MINE.TS", "Claude's");
    project.step(HOOK, bash("rm NOTES.MD Src/Clean.ts"), || {
        ["notes.md", "src/clean.ts"].iter().for_each(|name| project.remove(name));
    });
    project.undo("-- Notes.md");
    assert_eq!(project.read("notes.md"), "notes");
    project.undo("2");
    project.undo("1");
    assert_eq!(project.tree(), before);
}

#[test]
fn clearing_the_cache_deletes_no_checkpoint() {
    let project = project();
    project.script(|| project.remove("notes.md"));
    project.hook("mask", session_start("startup"));
    project.remove("~/AppData/Local/hookbelt/cache");
    let rest = project.path("~/AppData/Local/hookbelt").read_dir().unwrap();
    assert_eq!(Vec::from_iter(rest.map(|it| it.unwrap().file_name())), ["checkpoints"]);
    project.undo("");
    assert_eq!(project.read("notes.md"), "notes");
}
