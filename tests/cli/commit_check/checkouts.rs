//! Unusual checkouts, and git's own pre-commit hook.

use insta::assert_snapshot;
use serde_json::json;

use super::{COMMIT_ALL, CONFLICT, assert_refusals, check};
use crate::harness::Project;
use crate::harness::events::{bash, with};
use crate::secrets::github_token;

#[test]
fn it_works_in_unusual_checkouts() {
    for (kind, project) in Project::unusual_checkouts() {
        assert!(check(&project, &format!("echo ok > a.ts; {COMMIT_ALL}")).is_silent(), "{kind}");
        project.write("a.ts", github_token());
        let reply = check(&project, COMMIT_ALL);
        assert!(reply.reason().contains("a.ts:1: a GitHub token"), "{kind}: {reply}");
    }
    assert!(check(&Project::new().file("a.ts", CONFLICT), COMMIT_ALL).is_silent());
    assert!(
        check(&Project::repository().without_tools(), COMMIT_ALL)
            .for_person()
            .contains("git is not installed")
    );
}

#[test]
fn a_merge_is_refused_until_it_is_resolved_and_the_other_side_is_not_judged() {
    let project = Project::in_a_merge();
    assert_refusals(&project, &[(COMMIT_ALL, true)]);
    project.write("README.md", "# Both\n");
    assert!(project.read("theirs.txt").ends_with(" \n"));
    assert_refusals(&project, &[(COMMIT_ALL, false)]);
}

#[test]
fn worktrees_and_submodules_are_judged_and_a_strangers_clone_is_not() {
    let project = Project::with_submodule();
    project.git(&["worktree", "add", "-q", "../task"]);
    project.git(&["init", "-q", "clone"]);
    for (folder, decision) in [("../task", "deny"), ("lib", "deny"), ("clone", "pass")] {
        project.write(&format!("{folder}/a.ts"), CONFLICT);
        let reply = project.hook("commit-check", with(bash(COMMIT_ALL), json!({ "cwd": folder })));
        assert_eq!(reply.decision(), decision, "{folder}: {reply}");
    }
    assert_refusals(&project, &[(COMMIT_ALL, false)]);
}

#[cfg(unix)]
#[test]
fn odd_files_in_the_work_tree_do_not_hold_it_up() {
    let project = Project::repository();
    project.odd_files();
    assert!(check(&project, COMMIT_ALL).reason().contains("\n- huge (4096 MB): larger"));
}

#[cfg(unix)]
#[test]
#[ignore = "needs git-lfs"]
fn files_in_git_lfs_may_be_large() {
    let project =
        Project::repository().file("a.psd", vec![1; 6 << 20]).file("b.psd", vec![1; 20 << 20]);
    project.git(&["lfs", "install", "--local"]);
    project.git(&["lfs", "track", "*.psd"]);
    assert_refusals(&project, &[(COMMIT_ALL, false)]);
    project.commit("chore: art");
    assert!(project.hook("git-dirty", crate::harness::events::stop()).is_silent());
}

#[test]
fn staged_serves_gits_pre_commit_hook() {
    let project = Project::repository().file("a.ts", "a \n");
    assert_snapshot!(project.cli("commit-check --staged"), @"[exit 0]");
    project.git(&["add", "a.ts"]);
    assert_snapshot!(project.cli("commit-check --staged"), @r#"
    hookbelt commit-check: the commit is refused:
    - a.ts:1: trailing whitespace. Remove it (rule: whitespace)
    To make an exception, add "whitespace" to `allow` or `warn` under [commit-check] in hookbelt.toml.
    [exit 1]
    "#);
    assert_snapshot!(project.cli("commit-check --staged --allow whitespace"), @"[exit 0]");
}

#[test]
fn an_editors_literal_pathspecs_hide_nothing_from_the_pre_commit_hook() {
    let project = Project::repository().file("a.ts", "a \n").env("GIT_LITERAL_PATHSPECS", "1");
    project.git(&["add", "a.ts"]);
    assert_eq!(project.cli("commit-check --staged").code, 1);
}
