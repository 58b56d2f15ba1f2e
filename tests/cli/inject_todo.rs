use insta::assert_snapshot;

use crate::harness::events::{prompt, session_start};
use crate::harness::{Project, as_people_save};

const LIST: &str =
    "# 今天\n- [x] old\n  with a note\n- [ ] 修复登录\n\nShip by Friday.\n\n# Done\n- [X] older\n";

#[test]
fn open_items_of_both_default_files_reach_claude() {
    let project = Project::new().file("TODO.md", LIST).file("~/today-todo.md", "call Li");
    assert_snapshot!(project.hook("inject-todo", prompt("hi")), @r"
    claude: Open items in TODO.md:
    # 今天
    - [ ] 修复登录

    Ship by Friday.
    Open items in ~/today-todo.md:
    call Li
    ");
}

#[test]
fn nothing_open_adds_nothing() {
    assert!(Project::new().hook("inject-todo", prompt("hi")).is_silent());
    for list in
        [String::new(), "\u{feff}\r\n".into(), format!("# TODO\n{}", "- [x] done\n".repeat(5000))]
    {
        assert!(Project::new().file("TODO.md", list).hook("inject-todo", prompt("hi")).is_silent());
    }
}

#[test]
fn a_task_notification_gets_nothing() {
    let project = Project::new().file("TODO.md", LIST);
    assert!(project.hook("inject-todo", prompt("<task-notification>\n…")).is_silent());
}

#[test]
fn the_way_it_was_saved_makes_no_difference() {
    let given = |name, bytes: &[u8]| {
        let reply = Project::new().file(name, bytes).hook("inject-todo", prompt("hi"));
        reply.for_claude().split_once('\n').unwrap().1.to_owned()
    };
    let clean = given("TODO.md", LIST.as_bytes());
    assert_eq!(given("todo.md", LIST.as_bytes()), clean);
    for saved in as_people_save(LIST) {
        assert_eq!(given("TODO.md", &saved), clean);
    }
}

#[test]
fn gbk_is_named_and_the_other_file_still_arrives() {
    let project =
        Project::new().file("TODO.md", b"\xd0\xde\xb8\xb4").file("~/today-todo.md", "call Li");
    let reply = project.hook("inject-todo", prompt("hi"));
    assert!(reply.for_person().contains("encoding is not UTF-8"), "{reply}");
    assert_eq!(reply.for_claude(), "Open items in ~/today-todo.md:\ncall Li");
}

#[test]
fn a_long_list_says_what_was_cut() {
    let project = Project::new().file("TODO.md", "- [ ] 😀 one more thing\n".repeat(5000));
    let reply = project.hook("inject-todo", prompt("hi"));
    assert!(reply.for_claude().encode_utf16().count() <= 10_000);
    assert!(reply.for_claude().ends_with("more lines]"));
}

#[test]
fn only_changes_repeats_the_list_when_it_changed_or_was_forgotten() {
    let project = Project::new().file("TODO.md", "- [ ] a");
    let gives =
        |project: &Project, event| !project.hook("inject-todo --only-changes", event).is_silent();
    assert!(gives(&project, session_start("startup")));
    assert!(!gives(&project, prompt("hi")));
    project.write("TODO.md", "- [ ] b");
    assert!(gives(&project, prompt("hi")));
    assert!(!gives(&project, prompt("hi")));
    assert!(gives(&project, session_start("compact")));
    project.corrupt_state();
    assert!(gives(&project, prompt("hi")));
    assert!(gives(&project.without_state(), prompt("hi")));
}

#[cfg(unix)]
#[test]
fn a_link_to_a_hidden_file_is_not_read_out() {
    let project = Project::new().file(".env", "KEY=1");
    std::os::unix::fs::symlink(".env", project.path("TODO.md")).unwrap();
    assert_snapshot!(project.hook("inject-todo", prompt("hi")), @"person: hookbelt inject-todo: TODO.md is a hidden file or a link to one, so Claude is not given it");
}

#[cfg(unix)]
#[test]
fn what_is_no_small_text_file_gets_a_message() {
    let project = Project::new();
    for name in project.odd_files() {
        for hook in ["inject-todo", "inject-context", "load-env"] {
            let reply = project.hook(&format!("{hook} --file {name}"), session_start("startup"));
            assert!(reply.for_person().contains("cannot read"), "{hook} {name}: {reply}");
        }
    }
}
