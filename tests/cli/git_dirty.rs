use insta::assert_snapshot;
use serde_json::json;

use crate::harness::Project;
use crate::harness::events::{session_start, stop, with};

#[test]
fn it_is_silent_when_clean_and_outside_a_repository() {
    assert!(Project::repository().hook("git-dirty", stop()).is_silent());
    assert!(Project::new().file("a.txt", "").hook("git-dirty", stop()).is_silent());
}

#[test]
fn it_sums_up_for_the_person_even_while_the_index_is_locked() {
    let project =
        Project::repository().file("README.md", "new\n").file("a.ts", "").file("b.ts", "");
    project.git(&["add", "a.ts"]);
    project.write(".git/index.lock", "");
    assert_snapshot!(project.hook("git-dirty", stop()), @"person: hookbelt git-dirty: uncommitted work on main: 1 staged, 1 modified, 1 untracked (README.md, a.ts, b.ts)");
}

#[test]
fn two_thousand_files_make_a_short_readable_summary() {
    let project = Project::repository().file("a 说明.md", "");
    (1..2000).for_each(|number| project.write(&format!("f{number:04}"), ""));
    assert_snapshot!(project.hook("git-dirty", stop()), @"person: hookbelt git-dirty: uncommitted work on main: 2000 untracked (a 说明.md, f0001, f0002, f0003, f0004 and 1995 more)");
}

#[test]
fn block_sends_claude_back_once_for_the_same_changes() {
    let project = Project::repository().file("a.ts", "");
    let retry = || with(stop(), json!({ "stop_hook_active": true }));
    assert_snapshot!(project.hook("git-dirty --block", stop()), @"block: hookbelt git-dirty: uncommitted work on main: 1 untracked (a.ts). Commit what belongs to this task, or tell the user why it stays uncommitted.");
    assert_eq!(project.hook("git-dirty --block", stop()).decision(), "pass");
    project.write("b.ts", "");
    assert_eq!(project.hook("git-dirty --block", retry()).decision(), "pass");
    assert_eq!(project.hook("git-dirty --block", stop()).decision(), "block");
    let project = project.without_state();
    assert_eq!(project.hook("git-dirty --block", retry()).decision(), "pass");
}

#[test]
fn it_says_nothing_again_until_something_changes() {
    let project = Project::repository().file("a.ts", "one");
    let is_told = || !project.hook("git-dirty", stop()).is_silent();
    assert!(is_told() && !is_told());
    std::thread::sleep(std::time::Duration::from_millis(30));
    project.write("a.ts", "two");
    assert!(is_told() && !is_told());
    project.git(&["add", "a.ts"]);
    assert!(is_told() && !is_told());
    assert!(!project.hook("git-dirty", with(stop(), json!({ "session_id": "next" }))).is_silent());
}

#[test]
fn it_holds_back_while_background_tasks_run() {
    let busy = with(stop(), json!({ "background_tasks": [{ "id": "1" }] }));
    assert!(Project::repository().file("a.ts", "").hook("git-dirty", busy).is_silent());
}

#[test]
fn it_reports_the_checkout_in_use() {
    let project = Project::repository();
    project.git(&["worktree", "add", "-q", "-b", "task", ".claude/worktrees/t1"]);
    project.write(".claude/worktrees/t1/src/a.ts", "");
    let there = with(stop(), json!({ "cwd": ".claude/worktrees/t1/src" }));
    assert_snapshot!(project.hook("git-dirty", there), @"person: hookbelt git-dirty: uncommitted work on task: 1 untracked (src/)");
}

#[test]
fn it_works_in_unusual_checkouts() {
    for (kind, project) in Project::unusual_checkouts() {
        assert!(project.hook("git-dirty", stop()).is_silent(), "{kind}");
        project.write("a.ts", "");
        let branch = if kind == "detached" { "a detached HEAD" } else { "main" };
        let reply = project.hook("git-dirty", stop());
        assert!(
            reply.for_person().ends_with(&format!("on {branch}: 1 untracked (a.ts)")),
            "{kind}: {reply}"
        );
    }
    assert_snapshot!(Project::in_a_merge().hook("git-dirty", stop()), @"person: hookbelt git-dirty: uncommitted work on main: 1 conflicted, 1 staged (README.md, theirs.txt)");
}

#[test]
fn a_missing_git_is_mentioned_once_and_the_rest_works() {
    let project = Project::repository().config("[git-dirty]\n[compact-reminder]").without_tools();
    assert_snapshot!(project.run(stop()), @"person: hookbelt git-dirty: git is not installed, or not on PATH");
    assert!(project.run(stop()).is_silent());
    let reply = project.run(session_start("compact"));
    assert!(
        reply.for_claude().contains("chore: start") && reply.for_person().is_empty(),
        "{reply}"
    );
}
