//! guard lets the agent lose its own work, since undo has it.

use crate::guard::assert_verdicts;
use crate::guard_losses::in_conflict;
use crate::harness::Project;
use crate::harness::events::bash;

fn page() -> Project {
    let project = Project::repository().config("[guard]\n[checkpoint]");
    let project =
        project.file("a.ts", "one\n").file("web/b.css", "one\n").file(".gitignore", "*.db");
    project.commit("feat: add the page");
    project.git(&["switch", "-qc", "work"]);
    project
}

const LOSSES: &[&str] = &[
    "git reset --hard", "git checkout -- a.ts", "git clean -fdx", "rm -r notes", "rm a.ts",
    "echo three > notes/new.md",
];

fn assert_all(project: &Project, verdict: &str) {
    let lines: Vec<_> = LOSSES.iter().map(|command| format!("{verdict} {command}")).collect();
    assert_verdicts(project, "guard", &lines.join("\n"));
}

fn agent_works(project: &Project) {
    for name in ["a.ts", "notes/new.md", "try.db"] {
        project.agent_writes(name, &format!("the agent's {name}\n"));
    }
}

#[test]
fn the_agents_own_work_may_go_only_while_a_checkpoint_would_hold_it() {
    let project = page();
    agent_works(&project);
    project.agent_writes("~/try.txt", "a");
    assert_all(&project, "pass");
    let table = "
        pass node a.ts; rm a.ts try.db ~/try.txt
        pass node notes/new.md; rm -r notes
        ask  git stash pop && rm -r notes
        ask  make && git reset --hard
        ask  mv ~/clips notes/ && rm -r notes
    ";
    assert_verdicts(&project, "guard", table);
    for checkpoint in ["enabled = false", "exclude = ['a.ts', 'notes/']"] {
        project.write(".claude/hookbelt.local.toml", format!("[checkpoint]\n{checkpoint}"));
        assert_all(&project, "ask");
    }
}

#[test]
fn a_file_that_both_changed_is_the_persons() {
    let before = page().file("a.ts", "mine\n").file("notes/new.md", "mine\n");
    agent_works(&before);
    assert_all(&before, "ask");
    let after = page();
    agent_works(&after);
    assert_all(&after.file("a.ts", "mine\n").file("notes/new.md", "mine\n"), "ask");
}

#[test]
fn the_question_names_only_the_persons_work() {
    let project = page().file("web/b.css", "two\nthree\n");
    agent_works(&project);
    let reply = project.hook("guard", bash("git reset --hard"));
    assert!(reply.reason().contains("would discard your changes to web/b.css, +2 −1 ("), "{reply}");
    assert_verdicts(&project, "guard", "pass git restore a.ts");
}

#[test]
fn a_version_that_the_person_staged_counts() {
    let project = page().file("a.ts", "mine\n");
    project.git(&["add", "a.ts"]);
    project.write("a.ts", "one\n");
    project.agent_writes("a.ts", "two\n");
    assert_verdicts(&project, "guard", "ask git reset --hard");
}

#[test]
fn a_stash_of_the_agents_work_may_be_dropped() {
    let project = page();
    agent_works(&project);
    project.agent_runs_git("git stash -u");
    assert_verdicts(&project, "guard", "pass git stash drop");
    project.write("web/b.css", "mine\n");
    project.agent_runs_git("git stash");
    assert_verdicts(
        &project,
        "guard",
        "ask git stash drop\nask git stash clear\npass git stash drop 1",
    );
}

#[test]
fn the_agent_may_give_up_its_own_resolution() {
    for start in ["merge", "rebase"] {
        let project = in_conflict(page(), start);
        let table = |it| format!("{it} git {start} --abort\n{it} git checkout --theirs a.ts");
        project.agent_writes("a.ts", "resolved\n");
        assert_verdicts(&project, "guard", &table("pass"));
        project.write("a.ts", "resolved by hand\n");
        assert_verdicts(&project, "guard", &table("ask"));
    }
}

#[test]
fn a_script_is_not_stopped_for_what_can_be_undone() {
    let project = page().file("reset.sh", "git reset --hard\n").file("a.ts", "mine\n");
    assert_verdicts(&project, "guard", "pass sh reset.sh");
}

#[test]
fn a_commit_is_the_agents_only_if_all_in_it_is() {
    for (persons_file, verdict) in [(None, "pass"), (Some("a.ts"), "ask"), (Some("b.md"), "ask")] {
        let project = page();
        persons_file.iter().for_each(|name| project.write(name, "mine\n"));
        agent_works(&project);
        project.agent_writes("a.ts", "again\n");
        project.agent_runs_git("git add -A && git commit -m try");
        assert_verdicts(&project, "guard", &format!("{verdict} git reset --hard HEAD~"));
        project.agent_runs_git("git switch main");
        assert_verdicts(&project, "guard", &format!("{verdict} git branch -D work"));
    }
    let project = page();
    agent_works(&project);
    project.commit("feat: the person's own commit");
    project.agent_runs_git("git switch main");
    assert_verdicts(&project, "guard", "ask git branch -D work");
}
