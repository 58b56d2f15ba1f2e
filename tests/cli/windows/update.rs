//! `hookbelt update` with locked files, long paths, and names in another case.

use super::{SHARE_NOTHING, SHARE_READ, SHARE_WRITE, hold, long_folder};
use crate::harness::Project;
use crate::harness::events::edit;

const LOCK: &str = ".claude/hookbelt.lock";

/// It extends `file` of the repository `~/policy`.
fn extending(file: &str) -> Project {
    let source = format!("extends = [{{ git = '../policy', ref = 'main', file = '{file}' }}]");
    let project = Project::new().config(&source);
    project.git(&["init", "-q", "../policy"]);
    project.git(&["-C", "../policy", "config", "core.longpaths", "true"]);
    publish(&project, file, "first");
    project
}

fn publish(project: &Project, file: &str, frozen: &str) {
    project.write(&format!("~/policy/{file}"), format!("[protect]\ndeny = ['{frozen}/']\n"));
    project.git(&["-C", "../policy", "add", "-A"]);
    project.git(&["-C", "../policy", "commit", "-qm", frozen]);
}

#[track_caller]
fn assert_updates_to(project: &Project, frozen: &str) {
    let output = project.cli("update");
    assert_eq!(output.code, 0, "{output}");
    assert_eq!(project.run(edit(&format!("{frozen}/a"))).decision(), "deny");
}

#[test]
fn a_lock_file_that_another_program_holds_stays_whole() {
    let project = extending("hookbelt.toml");
    assert_updates_to(&project, "first");
    let text = project.read(LOCK);
    publish(&project, "hookbelt.toml", "second");
    for share_mode in [SHARE_NOTHING, SHARE_READ] {
        let lock = hold(&project, LOCK, share_mode);
        let output = project.cli("update");
        assert!(output.code == 1 && output.stderr.contains("hookbelt.lock"), "{output}");
        assert_ne!(project.run(edit("first/a")).decision(), "pass");
        drop(lock);
        assert_eq!(project.read(LOCK), text);
    }
    let _editor = hold(&project, LOCK, SHARE_READ | SHARE_WRITE);
    assert_updates_to(&project, "second");
}

#[test]
fn a_policy_at_a_long_path_is_fetched() {
    assert_updates_to(&extending(&format!("{}/hookbelt.toml", long_folder())), "first");
}

#[test]
fn a_lock_file_in_another_case_is_the_same_file() {
    let project = extending("hookbelt.toml").file(".claude/Hookbelt.LOCK", "version = 1\n");
    assert_updates_to(&project, "first");
    let names = project.path(".claude").read_dir().unwrap().map(|it| it.unwrap().file_name());
    let mut names = Vec::from_iter(names);
    names.sort();
    assert_eq!(names, ["Hookbelt.LOCK", "hookbelt.toml"]);
}
