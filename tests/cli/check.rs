//! `hookbelt check` on ranges of commits.

use insta::assert_snapshot;
use serde_json::Value;

use crate::harness::Project;

/// In two parts, so that no scanner takes this file for a leak.
fn token() -> String {
    ["ghp", "R7kq2LmZ9xVb4TnW8cYd3HsJ6fPa1UeG5oBi"].join("_")
}

fn on_a_branch(config: &str) -> Project {
    let project = Project::repository().config(config);
    project.commit("chore: configure");
    project.git(&["checkout", "-qb", "topic"]);
    project
}

fn commit(project: &Project, message: &str, file: &str, text: &str) {
    project.write(file, text);
    project.commit(message);
}

/// The exit code, and each finding as `hook rule severity file:line`.
fn findings(project: &Project, range: &str) -> (i32, Vec<String>) {
    let output = project.cli(&format!("check --json {range}"));
    assert_eq!(output.stderr, "");
    let brief = |line| {
        let entry: Value = serde_json::from_str(line).unwrap();
        let [hook, rule, severity, file] =
            ["hook", "rule", "severity", "file"].map(|key| entry[key].as_str().unwrap_or("-"));
        format!("{hook} {rule} {severity} {file}:{}", entry["line"])
    };
    (output.code, output.stdout.lines().map(brief).collect())
}

#[test]
fn each_commit_answers_for_its_message_and_what_it_adds() {
    let project = on_a_branch("");
    commit(&project, "feat: pay.", "付 款.ts", &format!("a\nkey = '{}'\nb \n", token()));
    commit(&project, "fix: drop the key", "付 款.ts", "a\nb \nc\n");
    project.git(&["mv", "付 款.ts", "pay.ts"]);
    project.commit(&format!("chore: use {}", token()));
    project.commit("chore: nothing");

    let output = project.cli("check main..HEAD").to_string();
    assert!(!output.contains(&token()[10..]), "{output}");
    let ids = project.git(&["log", "--format=%h", "--abbrev=7"]);
    let output = ids.lines().fold(output, |output, id| output.replace(id, "ID"));
    assert_snapshot!(output.replace(output.lines().nth(4).unwrap(), "ID chore: use …"), @"
    ID feat: pay.
      error the subject must not end with a period (commit-lint, rule: full-stop)
      error 付 款.ts:3: trailing whitespace. Remove it (commit-check, rule: whitespace)
      error 付 款.ts:2: a GitHub token. Read it from the environment instead (secrets, rule: secret)
    ID chore: use …
      error the message holds a GitHub token (secrets, rule: secret)
    Checked 4 commits with commit-lint, commit-check, secrets: 4 problems.
    A later commit does not undo a problem. Fix these with `git rebase -i`, and revoke any secret.
    [exit 1]
    ");
    assert_eq!(findings(&project, "HEAD~2"), (0, vec![]));
    assert_eq!(findings(&project, "HEAD..HEAD"), (0, vec![]));
    assert_eq!(findings(&project, "main~1"), (0, vec![]));
}

#[test]
fn the_hooks_that_are_on_apply_with_their_exceptions() {
    for (config, code, expected) in [
        ("[commit-lint]", 1, &["commit-lint format error -:null"][..]),
        ("[secrets]", 1, &["secrets secret error a.ts:1"]),
        ("[secrets]\nallow = ['a.ts']", 0, &[]),
        (
            "[commit-check]\nallow = ['secret']\nwarn = ['whitespace']\nneeds-test = true",
            0,
            &[
                "commit-check whitespace warning a.ts:1",
                "commit-check needs-test warning a.ts:null",
            ],
        ),
    ] {
        let project = on_a_branch(config);
        commit(&project, "stuff", "a.ts", &format!("{} \n", token()));
        let (exit, found) = findings(&project, "main...HEAD");
        assert!(exit == code && found == expected, "{config}: {exit} {found:?}");
    }
    let output = on_a_branch("[secrets]\nalow = []").cli("check HEAD");
    assert!(output.code == 1 && output.stderr.contains("hookbelt.toml:2"), "{output}");
}

#[test]
fn a_merge_answers_only_for_what_it_brings_itself() {
    let project = on_a_branch("");
    commit(&project, "docs: one way", "README.md", "# One\n");
    project.git(&["checkout", "-q", "main"]);
    project.write("theirs.txt", "untidy \n");
    commit(&project, "Not linted here", "README.md", "# Other \n");
    project.git(&["checkout", "-q", "topic"]);
    let mut merge = project.command("git");
    merge.args(["merge", "main"]);
    assert_eq!(project.finish(merge, b"").code, 1);
    project.commit("Catch up");
    commit(&project, "feat: go on", "a.ts", "a \n");
    let markers =
        [1, 3, 5].map(|line| format!("commit-check conflict-marker error README.md:{line}"));
    let expected = [&markers[..], &["commit-check whitespace error a.ts:1".into()]].concat();
    assert_eq!(findings(&project, "main..HEAD"), (1, expected));
}

#[test]
fn on_github_findings_are_annotations_and_no_text_becomes_a_command() {
    let project = on_a_branch("[commit-check]").env("GITHUB_ACTIONS", "true");
    commit(&project, "::error::x ##[group]", "a,100%.ts", "a \n");
    let id = project.git(&["rev-parse", "--short=7", "HEAD"]);
    assert_snapshot!(project.cli("check HEAD").stdout.replace(id.trim(), "ID"), @"
    ID ::error::x ## [group]
    ::error title=commit-check whitespace,file=a%2C100%25.ts,line=1::a,100%25.ts:1: trailing whitespace. Remove it (commit ID)
    Checked 1 commit with commit-check: 1 problem.
    A later commit does not undo a problem. Fix these with `git rebase -i`, and revoke any secret.
    ");
}

#[test]
#[cfg(unix)]
fn a_range_that_is_not_all_there_is_an_error_with_the_cure() {
    let project = on_a_branch("");
    commit(&project, "feat: a", "a.ts", "a\n");
    commit(&project, "feat: b", "a.ts", "b\n");
    project.git(&["config", "uploadpack.allowFilter", "true"]);
    let url = format!("file://{}", project.root.display());
    for (clone, range, said) in [
        ("--depth=1", "origin/main..HEAD", "`fetch-depth: 0`"),
        ("--depth=1", "HEAD", "git fetch --unshallow"),
        ("--depth=2", "HEAD~1..HEAD", "no problems"),
        ("--filter=blob:none", "origin/main..HEAD", "Clone without `--filter`"),
        ("--no-tags", "absent..HEAD", "`absent..HEAD` is no range"),
    ] {
        let _ = std::fs::remove_dir_all(project.path("~/clone"));
        project.git(&["clone", "-q", clone, &url, "../clone"]);
        let mut check = project.hookbelt(&format!("check {range}"));
        check.current_dir(project.path("~/clone"));
        let output = project.finish(check, b"");
        assert!(output.to_string().contains(said), "{clone} {range}: {output}");
        assert_eq!(output.code, i32::from(said != "no problems"));
    }
}

#[test]
fn in_a_long_range_each_finding_stays_with_its_commit() {
    let project = on_a_branch("");
    for number in 0..30 {
        let text = if number % 13 == 0 { "untidy \n" } else { "tidy\n" };
        commit(&project, &format!("feat: add {number}"), &format!("{number}.txt"), text);
    }
    let output = project.cli("check --json main..HEAD").stdout;
    let entries = output.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let found: Vec<_> = entries.map(|it| format!("{} {}", it["subject"], it["file"])).collect();
    assert_eq!(found, [0, 13, 26].map(|it| format!("\"feat: add {it}\" \"{it}.txt\"")));
}

#[test]
fn it_works_in_unusual_checkouts() {
    for (name, project) in Project::unusual_checkouts() {
        commit(&project, "feat: a", "a.ts", "a \n");
        let expected = vec!["commit-check whitespace error a.ts:1".to_owned()];
        assert_eq!(findings(&project, "HEAD"), (1, expected), "{name}");
    }
}

#[test]
fn naming_only_the_base_branch_gives_no_false_comfort() {
    let project = Project::repository();
    project.git(&["branch", "base"]);
    project.write("a.ts", "a \n");
    project.commit("feat: more");
    assert!(project.cli("check base").stdout.ends_with("check `base..HEAD`.\n"));
}
