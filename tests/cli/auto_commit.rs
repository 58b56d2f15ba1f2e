use insta::assert_snapshot;
use serde_json::json;

use crate::harness::Project;
use crate::harness::events::{after, bash, batch, prompt, stop, with, write};

const HOOK: &str = "auto-commit";
const USER_CONFIG: &str = "~/.claude/hookbelt.toml";

fn last_commit(project: &Project) -> String {
    project.git(&["show", "--format=%s", "--name-status", "-z"]).replace('\0', " ").trim().into()
}

#[test]
fn it_commits_claudes_files_and_leaves_the_persons_work_as_it_was() {
    let project = Project::repository()
        .file("staged.ts", "mine")
        .file("shared.ts", "mine")
        .file("i.ts", "mine");
    project.git(&["add", "staged.ts"]);
    for name in ["README.md", "[id].ts", "shared.ts", ".env"] {
        project.claude_writes(HOOK, name, "mine and new\n");
    }
    let reply = project.hook(HOOK, stop());
    let id = project.git(&["rev-parse", "--short=7", "HEAD"]);
    assert_snapshot!(reply.for_person().replace(id.trim(), "ID"), @r"
    hookbelt auto-commit: committed ID chore: update README.md, [id].ts
    hookbelt auto-commit: left shared.ts alone, since not all changes there are known to be Claude's
    ");
    assert_eq!(last_commit(&project), "chore: update README.md, [id].ts \nM README.md A [id].ts");
    assert_eq!(project.status(), "A  staged.ts\n?? .env\n?? i.ts\n?? shared.ts\n");
    assert!(project.hook(HOOK, stop()).is_silent());
}

#[test]
fn what_claudes_commands_do_to_its_files_counts_and_a_refused_edit_does_not() {
    let project = Project::repository();
    project.claude_writes(HOOK, "a.ts", "one");
    let command = || bash("npm run fix && rm README.md");
    project.hook(HOOK, command());
    project.write("a.ts", "fixed");
    std::fs::remove_file(project.path("README.md")).unwrap();
    project.hook(HOOK, after(command()));
    project.hook(HOOK, write("refused.ts", "Claude's"));
    project.write("refused.ts", "mine");
    project.hook("auto-commit --message 'wip: {files}'", stop());
    assert_eq!(last_commit(&project), "wip: README.md, a.ts \nD README.md A a.ts");
}

#[test]
fn the_persons_edit_after_claudes_is_noticed() {
    let project = Project::repository();
    project.claude_writes(HOOK, "a.ts", "one");
    project.write("a.ts", "one mine");
    project.hook(HOOK, bash("ls"));
    project.hook(HOOK, after(bash("ls")));
    assert!(project.hook(HOOK, stop()).for_person().contains("left a.ts alone"));
    assert_eq!(project.status(), "?? a.ts\n");
}

#[test]
fn its_message_meets_the_teams_commit_lint() {
    let config = "[auto-commit]\n[auto-stage]\n[commit-lint]\ntypes = ['change']\nsubject-case = 'upper'\nmax-length = 20";
    let project = Project::repository().file(USER_CONFIG, config);
    project.claude_writes("run", "a-rather-long-name.ts", "new");
    project.run(stop());
    assert_eq!(project.git(&["log", "-1", "--format=%s"]), "change: Add a-rathe…\n");
    project.claude_writes("run", "b.ts", "new");
    assert!(
        project
            .hook("auto-commit --message wip", stop())
            .for_person()
            .contains("commit-lint refuses")
    );
}

#[test]
fn it_makes_no_commit_that_claude_could_not() {
    let detached = Project::repository();
    detached.git(&["checkout", "-q", "--detach"]);
    let configured = |config| Project::repository().file(USER_CONFIG, config);
    for (project, cause) in [
        (Project::in_a_merge(), "a merge, rebase or bisection is in progress"),
        (detached, "HEAD is detached"),
        (configured("[guard]\nno-commit-on = ['ma*']"), "`no-commit-on` names main"),
        (configured("[commit-check]"), "a.ts:1: trailing whitespace"),
    ] {
        let before = last_commit(&project);
        project.claude_writes(HOOK, "a.ts", "untidy \n");
        let reply = project.hook(HOOK, stop());
        assert!(reply.for_person().contains(cause), "{reply}");
        assert_eq!(last_commit(&project), before);
    }
}

#[test]
fn it_commits_only_once_the_checks_pass() {
    for check in ["run-tests", "lint"] {
        let config = format!(
            "[auto-commit]\n[{check}]\nretries = 0\nfiles = ['*.ts']\nrun = 'git grep -q --untracked mended'"
        );
        let project = Project::repository().file(USER_CONFIG, config);
        let turn = |name: &str, content: &str| {
            project.run(prompt("go on"));
            project.claude_writes("run", name, content);
            project.run(batch());
            project.run(stop())
        };
        for reply in [turn("a.ts", "broken"), turn("notes.md", "unrelated")] {
            assert!(
                reply.for_person().contains("nothing was committed: a check failed"),
                "{check}: {reply}"
            );
        }
        turn("a.ts", "mended");
        assert_eq!(last_commit(&project), "chore: add a.ts, notes.md \nA a.ts A notes.md");
    }
}

#[test]
fn it_waits_for_background_tasks() {
    let project = Project::repository();
    project.claude_writes(HOOK, "a.ts", "new");
    assert!(project.hook(HOOK, with(stop(), json!({ "background_tasks": [{}] }))).is_silent());
    assert!(project.hook(HOOK, stop()).for_person().contains("chore: add a.ts"));
}

#[test]
fn it_works_in_unusual_checkouts() {
    for (kind, project) in Project::unusual_checkouts().into_iter().filter(|it| it.0 != "detached")
    {
        project.claude_writes(HOOK, "src/a.ts", "new");
        let reply = project.hook(HOOK, stop());
        assert_eq!(last_commit(&project), "chore: add a.ts \nA src/a.ts", "{kind}: {reply}");
        assert_eq!(project.status(), "", "{kind}");
    }
}

#[test]
fn a_lost_record_means_no_commit() {
    let project = Project::repository();
    let data = project.path("~/data");
    let project = project.env("XDG_DATA_HOME", &data).env("LOCALAPPDATA", &data);
    project.claude_writes(HOOK, "a.ts", "new");
    std::fs::remove_dir_all(&data).unwrap();
    assert!(project.hook(HOOK, stop()).is_silent());
    // On Windows the cache is there too, and has been made again.
    let _ = std::fs::remove_dir_all(&data);
    project.write("~/data", "");
    assert!(project.claude_writes(HOOK, "b.ts", "new").for_person().contains("cannot keep track"));
    project.hook(HOOK, stop());
    assert_eq!(project.status(), "?? a.ts\n?? b.ts\n");
}

/// The events around a command, whose `work` the test does.
fn claude_runs(project: &Project, command: &str, work: impl FnOnce()) {
    project.hook(HOOK, bash(command));
    work();
    project.hook(HOOK, after(bash(command)));
}

fn claude_runs_git(project: &Project, arguments: &[&str]) {
    claude_runs(project, &format!("git {}", arguments.join(" ")), || drop(project.git(arguments)));
}

#[test]
fn the_persons_work_is_never_committed_however_it_gets_into_claudes_way() {
    let cases: [fn(&Project); 8] = [
        |project| {
            project.claude_writes(HOOK, "old/a.py", "if a:\n    b\n    c\n");
            project.write("old/a.py", "if a:\n    b\nc\n");
        },
        |project| {
            project.claude_writes(HOOK, "old/a.py", "one");
            let other = || with(write("old/a.py", "two"), json!({ "session_id": "other" }));
            project.hook(HOOK, other());
            project.write("old/a.py", "two");
            project.hook(HOOK, after(other()));
        },
        |project| claude_runs_git(project, &["mv", "old", "new"]),
        |project| {
            claude_runs_git(project, &["stash", "-q"]);
            claude_runs_git(project, &["stash", "pop", "-q"]);
        },
        |project| {
            claude_runs(project, "./copy", || project.write("copy.py", project.read("old/mine.py")))
        },
        |project| {
            claude_runs(project, "./move", || {
                std::fs::remove_file(project.path("old/mine.py")).unwrap()
            });
            claude_runs(project, "./back", || project.write("back.py", "mine"));
        },
        |project| {
            claude_runs(project, "npm test | tail", || project.write("old/a.py", "saved meanwhile"))
        },
        |project| {
            project.hook(HOOK, bash("npm run generate"));
            std::thread::sleep(std::time::Duration::from_millis(30));
            project.write("old/a.py", "saved while it waited for consent");
            std::thread::sleep(std::time::Duration::from_millis(2100));
            project.hook(HOOK, with(after(bash("npm run generate")), json!({ "duration_ms": 5 })));
        },
    ];
    for (number, case) in cases.into_iter().enumerate() {
        let project = Project::repository().file("old/a.py", "a").file("old/mine.py", "committed");
        project.commit("feat: begin");
        project.write("old/mine.py", "mine");
        case(&project);
        let reply = project.hook(HOOK, stop());
        assert!(last_commit(&project).starts_with("feat: begin"), "case {number}: {reply}");
    }
}

#[test]
fn all_of_a_commands_change_is_committed() {
    let project = [
        "old/a.ts", "old/deep/b.ts", "gone/c.ts", "d.md", "e.md", "package.json",
        "package-lock.json",
    ]
    .iter()
    .fold(Project::repository(), |project, name| project.file(name, name));
    project.commit("feat: begin");
    project.write("mine.ts", "mine");
    claude_runs_git(&project, &["mv", "old", "new"]);
    claude_runs(&project, "rm -r gone", || std::fs::remove_dir_all(project.path("gone")).unwrap());
    claude_runs(&project, "sed -i s/a/b/ ?.md", || {
        ["d.md", "e.md"].iter().for_each(|it| project.write(it, "new"))
    });
    claude_runs(&project, "npm install x", || {
        ["package.json", "package-lock.json", "node_modules/x/index.js"]
            .iter()
            .for_each(|it| project.write(it, "x"));
    });
    let reply = project.hook(HOOK, stop());
    assert_eq!(project.status(), "?? mine.ts\n?? node_modules/x/index.js\n", "{reply}");
}

#[cfg(unix)]
fn with_pre_commit(script: &str) -> Project {
    let project =
        Project::repository().program("hooks/pre-commit", script).file("staged.ts", "mine");
    project.git(&["config", "core.hooksPath", project.bin.join("hooks").to_str().unwrap()]);
    project.git(&["add", "staged.ts"]);
    project.claude_writes(HOOK, "a.ts", "new");
    project
}

#[cfg(unix)]
#[test]
fn when_gits_hook_refuses_everything_is_as_before() {
    let project = with_pre_commit("echo 'not on Fridays'; exit 1");
    assert_snapshot!(project.hook(HOOK, stop()), @r"
    person: hookbelt auto-commit: nothing was committed: git refused:
    not on Fridays
    ");
    assert_eq!(project.status(), "A  staged.ts\n?? a.ts\n");
}

#[cfg(unix)]
#[test]
fn killed_in_the_middle_of_a_commit_it_loses_nothing() {
    use std::io::Write;

    use crate::notify::eventually;

    let project = with_pre_commit("touch ~/started; until [ -e ~/killed ]; do sleep 0.05; done");
    let mut hook = project.hookbelt(HOOK).stdin(std::process::Stdio::piped()).spawn().unwrap();
    hook.stdin.take().unwrap().write_all(project.payload(stop()).as_bytes()).unwrap();
    eventually(|| project.path("~/started").exists().then_some(()));
    hook.kill().and_then(|()| hook.wait()).unwrap();
    project.write("~/killed", "");
    eventually(|| (!project.path(".git/index.lock").exists()).then_some(()));
    project.hook(HOOK, stop());
    assert_eq!(last_commit(&project), "chore: add a.ts \nA a.ts");
    assert_eq!(project.status(), "A  staged.ts\n");
}

#[test]
fn it_waits_for_a_squash_merge_and_for_the_conflicts_of_a_stash() {
    let squashing = Project::repository();
    squashing.git(&["switch", "-qc", "topic"]);
    squashing.write("topic.ts", "topic");
    squashing.commit("feat: topic");
    squashing.git(&["switch", "-q", "main"]);
    squashing.git(&["merge", "--squash", "topic"]);

    let conflicted = Project::repository().file("README.md", "stashed");
    conflicted.git(&["stash", "-q"]);
    conflicted.write("README.md", "committed");
    conflicted.commit("docs: change");
    assert!(!conflicted.command("git").args(["stash", "pop"]).output().unwrap().status.success());

    for project in [squashing, conflicted] {
        project.claude_writes(HOOK, "a.ts", "new");
        assert!(project.hook(HOOK, stop()).for_person().contains("nothing was committed"));
        assert!(project.status().contains("?? a.ts"));
    }
}

#[test]
fn its_commit_is_a_step_that_can_be_undone() {
    let project = Project::repository();
    let start = project.git(&["rev-parse", "HEAD"]);
    project.claude_writes("auto-commit", "a.ts", "a\n");
    project.hook("auto-commit", stop());
    assert!(project.cli("history").stdout.contains("auto-commit: chore: add a.ts"));
    assert_eq!(project.cli("undo").code, 0);
    assert_eq!(project.git(&["rev-parse", "HEAD"]), start);
    assert_eq!(project.status().trim(), "?? a.ts");
    assert!(project.hook("auto-commit", stop()).is_silent());
}
