//! `hookbelt init --git-hooks`, and the hooks for the pre-commit framework.

use crate::harness::Project;

const INIT: &str = "init --git-hooks";

#[cfg(unix)]
fn assert_people_meet_the_rules(project: &Project) {
    let commit = |content: &str, message: &str| {
        project.write("README.md", content);
        let mut git = project.command("git");
        git.args(["commit", "-qam", message]);
        project.finish(git, b"")
    };
    let refused = commit(crate::commit_check::CONFLICT, "fix: merge");
    assert!(refused.code == 1 && refused.stderr.contains("README.md:1"), "{refused}");
    let refused = commit("good\n", "Fixed it.");
    assert!(refused.code == 1 && refused.stderr.contains("hookbelt commit-lint"), "{refused}");
    assert_eq!(commit("good\n", "fix: mend it").code, 0);
}

#[cfg(unix)]
#[test]
fn real_commits_are_checked() {
    let project = Project::repository();
    assert!(project.cli(INIT).stdout.contains("created .git/hooks/commit-msg"));
    assert_people_meet_the_rules(&project);
    assert!(
        project.cli(INIT).stdout.contains("kept    .git/hooks/pre-commit, which already calls")
    );
}

#[test]
fn the_hooks_path_is_respected_and_another_tools_hook_is_kept() {
    let project = Project::repository().file(".githooks/pre-commit", "npm test\n");
    project.git(&["config", "core.hooksPath", ".githooks"]);
    assert!(
        project
            .cli("init --git-hooks --dry-run")
            .stdout
            .contains("would create .githooks/commit-msg")
    );
    assert!(!project.path(".githooks/commit-msg").exists());
    assert!(project.cli(INIT).stdout.contains("Have it run: hookbelt commit-check --staged"));
    assert_eq!(project.read(".githooks/pre-commit"), "npm test\n");
    assert!(
        project.read(".githooks/commit-msg").contains("exec hookbelt commit-lint --file \"$1\"")
    );
}

#[test]
fn outside_a_repository_it_says_so() {
    let output = Project::new().cli(INIT);
    assert!(output.code == 1 && output.stderr.contains("need a git repository"), "{output}");
}

/// The framework would build hookbelt from source; here it uses the build under test.
#[cfg(unix)]
#[test]
#[ignore = "needs pre-commit"]
fn the_pre_commit_framework_runs_our_hooks() {
    let shipped = concat!(env!("CARGO_MANIFEST_DIR"), "/.pre-commit-hooks.yaml");
    let hooks =
        std::fs::read_to_string(shipped).unwrap().replace("language: rust", "language: system");
    let config =
        format!("repos:\n- repo: local\n  hooks:\n  {}\n", hooks.trim().replace('\n', "\n  "));
    let project = Project::repository().file(".pre-commit-config.yaml", config);
    project.commit("chore: configure");
    for arguments in
        [&["validate-manifest", shipped][..], &["install", "-t", "pre-commit", "-t", "commit-msg"]]
    {
        let mut framework = project.command("pre-commit");
        framework.args(arguments);
        assert_eq!(project.finish(framework, b"").code, 0);
    }
    assert_people_meet_the_rules(&project);
}
