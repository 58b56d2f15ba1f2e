//! compact-reminder and inject-context.

use insta::assert_snapshot;
use serde_json::json;

use crate::harness::events::{prompt, session_start, with};
use crate::harness::{Project, as_people_save};

#[test]
fn the_reminder_has_text_file_and_git_state() {
    let project = Project::repository().file(".claude/reminder.md", "Use Bun.\n");
    project.commit("docs: remind");
    project.write("说明.md", "");
    let reply = project
        .hook("compact-reminder --text 'Sprint: auth' --commits 1", session_start("compact"));
    let id = project.git(&["rev-parse", "--short=7", "HEAD"]);
    assert_snapshot!(reply.for_claude().replace(id.trim(), "ID"), @r"
    Sprint: auth
    From .claude/reminder.md:
    Use Bun.
    Git branch: main
    Latest commits:
      ID docs: remind
    Uncommitted: 1 untracked (说明.md)
    ");
}

#[test]
fn the_reminder_comes_only_after_compaction() {
    let project = Project::repository();
    for event in [session_start("startup"), session_start("resume"), prompt("hi")] {
        assert!(project.hook("compact-reminder --text x", event).is_silent());
    }
    assert!(Project::new().hook("compact-reminder", session_start("compact")).is_silent());
}

#[test]
fn the_way_the_reminder_was_saved_makes_no_difference() {
    for saved in as_people_save("用 Bun\nnot npm\n") {
        let project = Project::new().file(".claude/reminder.md", saved);
        let reply = project.hook("compact-reminder", session_start("compact"));
        assert_eq!(reply.for_claude(), "From .claude/reminder.md:\n用 Bun\nnot npm");
    }
}

#[test]
fn hidden_and_missing_files_are_reported_and_the_rest_is_given() {
    let project = Project::new().config("[protect]\nhide = ['pay.md']").file("pay.md", "100");
    let hook = "inject-context --text hello --file pay.md --file gone.md";
    assert_snapshot!(project.hook(hook, session_start("startup")), @r"
    claude: hello
    person: hookbelt inject-context: pay.md is a hidden file or a link to one, so Claude is not given it
    hookbelt inject-context: there is no file gone.md
    ");
}

#[test]
fn a_prompt_repeats_what_the_start_gave_only_once_it_changed() {
    let project = Project::repository();
    let gives = |event| !project.hook("inject-context", event).is_silent();
    assert!(gives(prompt("alone")) && gives(prompt("under this event")));
    assert!(gives(session_start("startup")));
    assert!(!gives(prompt("hi")));
    project.write("a.ts", "");
    assert!(gives(prompt("hi")));
}

#[test]
fn a_worktree_has_its_own_git_state_and_the_main_checkouts_reminder() {
    let project = Project::repository().file(".claude/reminder.md", "Use Bun.");
    project.git(&["worktree", "add", "-q", "-b", "task", ".claude/worktrees/t1"]);
    let there = with(session_start("compact"), json!({ "cwd": ".claude/worktrees/t1" }));
    assert_snapshot!(project.hook("compact-reminder --commits 0", there), @r"
    claude: From .claude/reminder.md:
    Use Bun.
    Git branch: task
    Nothing is uncommitted.
    ");
}

#[test]
fn git_state_is_right_in_unusual_checkouts() {
    for (kind, project) in Project::unusual_checkouts() {
        let reply = project.hook("compact-reminder", session_start("compact"));
        let given = reply.for_claude();
        let branch = if kind == "detached" { "none (detached HEAD)" } else { "main" };
        assert!(given.starts_with(&format!("Git branch: {branch}\n")), "{kind}: {reply}");
        assert_eq!(given.contains("docs: add a guide"), kind != "no commits", "{kind}: {reply}");
        assert!(given.ends_with("Nothing is uncommitted."), "{kind}: {reply}");
    }
}
