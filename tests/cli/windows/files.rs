//! Replacing a file that another program holds.

use std::fs::{self, File};
use std::thread;
use std::time::Duration;

use hookbelt::files;

use super::{SHARE_READ, SHARE_WRITE, hold, long_folder};
use crate::harness::Project;

fn held(share_mode: u32) -> (Project, File) {
    let project = Project::new().file("a.txt", "the old text");
    let file = hold(&project, "a.txt", share_mode);
    (project, file)
}

fn assert_only_file_holds(project: &Project, text: &str) {
    assert_eq!(project.read("a.txt"), text);
    assert_eq!(project.root.read_dir().unwrap().count(), 1, "a draft was left");
}

#[test]
fn a_scanner_that_lets_go_is_waited_for() {
    let (project, scanner) = held(SHARE_READ);
    thread::spawn(move || {
        thread::sleep(Duration::from_millis(30));
        drop(scanner);
    });
    files::replace(&project.path("a.txt"), b"new").unwrap();
    assert_only_file_holds(&project, "new");
}

#[test]
fn a_file_open_in_an_editor_is_written() {
    let (project, _editor) = held(SHARE_READ | SHARE_WRITE);
    for text in ["new", "a text that is longer than the old one"] {
        files::replace(&project.path("a.txt"), text.as_bytes()).unwrap();
        assert_only_file_holds(&project, text);
    }
}

#[test]
fn a_locked_file_stays_whole_and_the_error_names_it() {
    let (project, _lock) = held(SHARE_READ);
    let error = files::replace(&project.path("a.txt"), b"new").unwrap_err();
    assert!(error.to_string().ends_with("a.txt"), "{error}");
    assert_only_file_holds(&project, "the old text");
}

#[test]
fn a_read_only_file_is_left_alone() {
    let project = Project::new().file("a.txt", "the old text");
    let mut permissions = fs::metadata(project.path("a.txt")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(project.path("a.txt"), permissions).unwrap();
    let error = files::replace(&project.path("a.txt"), b"new").unwrap_err();
    assert_eq!(error.root_cause().to_string(), "it is read-only");
    assert_only_file_holds(&project, "the old text");
}

#[test]
fn a_file_is_created_and_replaced_at_a_long_path() {
    let (project, name) = (Project::new(), format!("{}/a.txt", long_folder()));
    for text in ["first", "second"] {
        files::replace(&project.path(&name), text.as_bytes()).unwrap();
        assert_eq!(project.read(&name), text);
    }
}
