//! What `git status` does not show: large ignored paths, other repositories, and hidden changes.

use serde_json::json;

use super::{HOOK, size_of_tree, tree};
use crate::harness::Project;
use crate::harness::events::bash;

fn with_uploads() -> Project {
    let project = Project::repository().file(".gitignore", "dev.db\nuploads/\n");
    (0..210).for_each(|number| project.write(&format!("uploads/{number}"), format!("{number}")));
    project.file("dev.db", vec![1; 2 << 20])
}

/// An untracked repository in `tool`, with a commit that is nowhere else, and uncommitted work.
fn with_nested_repository() -> Project {
    let project = Project::repository().file("tool/a.rs", "committed").file("tool/b.rs", "clean");
    for arguments in [&["init", "-q"][..], &["add", "-A"], &["commit", "-qm", "unpushed"]] {
        project.git(&[&["-C", "tool"], arguments].concat());
    }
    project.file("tool/a.rs", "uncommitted").file("tool/notes.md", "mine")
}

#[test]
fn a_large_ignored_file_or_folder_that_a_script_empties_comes_back() {
    let project = with_uploads();
    project.script(|| ());
    project.write("uploads/7", "changed between two steps");
    project.write("uploads/deep/new", "added between them");
    project.step(HOOK, bash("touch a"), || project.write("a", ""));
    let before = project.tree();
    let reply = project.script(|| {
        project.write("dev.db", "");
        project.remove("uploads");
    });
    assert!(reply.for_person().contains("uploads/0, uploads/1"), "{reply}");
    assert!(!reply.for_person().contains("cannot"), "{reply}");
    project.undo("");
    assert!(project.tree() == before);
}

#[test]
fn what_a_server_writes_there_is_no_part_of_a_step_and_fills_no_store() {
    let project = with_uploads().config("[checkpoint]\nmax-size = '12MB'");
    for number in 0..8 {
        let reply = project.script(|| {
            project.write("dev.db", vec![number; 2 << 20]);
            project.write(&format!("uploads/new-{number}"), "new");
        });
        assert!(reply.is_silent(), "{reply}");
    }
    let history = project.history();
    assert_eq!(Vec::from_iter(history.iter().map(|step| &step["files"])), [&json!([]); 8]);
    assert!(size_of_tree(&project.store()) < 13_000_000);
    // Pruning has kept the copies.
    let before = project.tree();
    project.script(|| ["dev.db", "uploads"].iter().for_each(|name| project.remove(name)));
    project.undo("");
    assert!(project.tree() == before);
}

#[test]
fn a_nested_repository_comes_back_with_its_commits_and_uncommitted_work() {
    let project = with_nested_repository();
    let before = tree(&project.path("tool"));
    // Wine cannot delete git's read-only files.
    let remove = || std::fs::rename(project.path("tool"), project.path("~/gone")).unwrap();
    assert!(project.script(remove).for_person().contains("tool/a.rs"));
    project.undo("");
    assert!(tree(&project.path("tool")) == before);
    project.script(|| {
        project.git(&["-C", "tool", "reset", "-q", "--hard"]);
        project.git(&["-C", "tool", "clean", "-qf"]);
    });
    assert_eq!(project.history()[0]["files"], json!(["tool/a.rs", "tool/notes.md"]));
    project.undo("");
    assert_eq!(project.git(&["-C", "tool", "status", "--short"]), " M a.rs\n?? notes.md\n");
}

#[test]
fn a_script_that_runs_in_a_nested_repository_is_undone_whole() {
    let project = with_nested_repository();
    let before = project.tree();
    project.step(HOOK, bash("cd tool && make"), || {
        project.write("tool/new.rs", "new");
        project.remove("tool/b.rs");
    });
    project.undo("");
    assert_eq!(project.tree(), before);
}

#[test]
fn it_tells_when_a_script_deletes_a_worktree_that_it_does_not_hold() {
    let project = Project::repository().file(".gitignore", "tasks/\n").file("tasks/list", "mine");
    project.git(&["worktree", "add", "-q", "tasks/one"]);
    let reply = project.script(|| project.remove("tasks"));
    assert!(reply.for_person().contains("emptied tasks/one, which undo cannot"), "{reply}");
    assert_eq!(project.cli("undo").code, 1);
    assert_eq!(project.read("tasks/list"), "mine");
}

#[test]
fn a_cache_that_ignores_itself_is_left_out() {
    let project = Project::repository();
    project.script(|| {
        for name in [".pytest_cache/v/lastfailed", ".pytest_cache/README.md", "env/pyvenv.cfg"] {
            project.write(name, "a");
        }
        [".pytest_cache", "env"]
            .iter()
            .for_each(|it| project.write(&format!("{it}/.gitignore"), "*"));
    });
    assert_eq!(project.history()[0]["files"], json!([]));
}

#[test]
fn a_change_that_git_was_told_to_overlook_comes_back() {
    for index in ["--no-split-index", "--split-index"] {
        let project = Project::repository().file("a.json", "shared").file("b.json", "shared");
        project.commit("chore: add settings");
        project.script(|| ());
        project.git(&["update-index", "--assume-unchanged", "a.json"]);
        project.git(&["update-index", index, "--skip-worktree", "b.json"]);
        let before = project.file("a.json", "my port").file("b.json", "my host");
        let (project, before) = (&before, before.tree());
        project.script(|| {
            project.write("a.json", "reset");
            project.remove("b.json");
        });
        project.undo("");
        assert_eq!(project.tree(), before, "{index}");
    }
}

#[test]
fn what_a_filter_keeps_from_git_comes_back() {
    let project = Project::repository().file(".gitattributes", "*.ipynb filter=strip\n");
    project.git(&["config", "filter.strip.clean", "sed /output/d"]);
    project.write("study/a.ipynb", "code\noutput of a week's run\n");
    project.commit("feat: add a study");
    let before = project.tree();
    project.script(|| project.remove("study"));
    project.undo("");
    assert_eq!(project.tree(), before);
    project.script(|| project.write("study/a.ipynb", "code\n"));
    project.undo("");
    assert_eq!(project.tree(), before);
}
