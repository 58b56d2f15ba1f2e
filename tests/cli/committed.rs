//! What a command has really committed, and what a push would publish.

use insta::assert_snapshot;
use serde_json::json;

use crate::harness::events::{after, bash, with};
use crate::harness::{Project, Reply};
use crate::secrets::github_token;

const GENERATE_AND_COMMIT: &str = "./generate.sh && git add -A && git commit -m 'feat: more'";

/// All that it has committed is on its remote.
fn published(config: &str) -> Project {
    let project = Project::repository().config(config).file("old.ts", github_token());
    project.commit("chore: set up");
    project.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    project
}

/// The reply after `command`, which passes beforehand and commits `text`.
fn commit_through(project: &Project, command: &str, text: &str) -> Reply {
    assert!(project.run(bash(command)).is_silent(), "{command}");
    project.write("api.ts", text);
    project.commit("feat: more");
    project.run(after(bash(command)))
}

fn without_id(project: &Project, text: impl ToString) -> String {
    text.to_string().replace(&project.git(&["rev-parse", "HEAD"])[..7], "ID")
}

#[test]
fn what_a_program_put_into_a_commit_is_reported_at_once() {
    let project = published("[secrets]\n[commit-check]\n");
    let reply = commit_through(&project, GENERATE_AND_COMMIT, &format!("{} \n", github_token()));
    assert_snapshot!(without_id(&project, reply), @r"
    claude: this has been committed, and should not have been:
    - api.ts:1 in ID: a GitHub token. Read it from the environment instead (warning: secret)
    - api.ts:1 in ID: trailing whitespace. Remove it (warning: whitespace)
    Rewrite the commit, as with `git commit --amend`: a later one would leave this in the history.
    person: hookbelt commit-check: this has been committed, and should not have been:
    - api.ts:1 in ID: a GitHub token. Read it from the environment instead (warning: secret)
    - api.ts:1 in ID: trailing whitespace. Remove it (warning: whitespace)
    Rewrite the commit, as with `git commit --amend`: a later one would leave this in the history.
    ");
    assert!(project.run(after(bash(GENERATE_AND_COMMIT))).is_silent());
}

#[test]
fn secrets_alone_reports_a_secret_however_it_got_there_and_nothing_else() {
    let project = published("[secrets]\n");
    assert!(commit_through(&project, GENERATE_AND_COMMIT, "a \n").is_silent());
    for command in [
        "sed -i s/a/b/ api.ts && git commit -am x",
        "echo $TOKEN > api.ts && git add api.ts && git commit -m x",
        "git stash pop; git commit -am x",
        "cd \"$WHERE\" && git commit -am x",
    ] {
        let reply = commit_through(&project, command, &github_token());
        assert!(reply.for_person().contains("a GitHub token"), "{command}: {reply}");
        project.git(&["reset", "-q", "--hard", "HEAD~"]);
    }
}

#[test]
fn with_checkpoints_a_secret_that_a_script_commits_by_itself_is_reported() {
    let project = published("[secrets]\n[checkpoint]\n");
    assert!(commit_through(&project, "./release.sh", "a \n").is_silent());
    let reply = commit_through(&project, "./commit-all.sh", &github_token());
    assert!(reply.for_person().contains("api.ts:1 in "), "{reply}");
}

#[test]
fn a_command_that_fails_answers_for_its_own_commits_only() {
    let project = published("[commit-check]\n").file("earlier.ts", "a \n");
    project.commit("feat: earlier");
    let event = bash(GENERATE_AND_COMMIT);
    let failure = json!({ "hook_event_name": "PostToolUseFailure", "error": "Exit code 1" });
    let failed = with(event.clone(), failure);
    project.run(event.clone());
    assert!(project.run(failed.clone()).is_silent());
    project.run(event);
    project.git(&["switch", "-qc", "other"]);
    project.write("api.ts", "b \n");
    project.commit("feat: more");
    project.git(&["switch", "-q", "-"]);
    let reply = project.run(failed);
    assert!(reply.for_claude().contains("api.ts:1") && !reply.for_claude().contains("earlier"));
}

#[test]
fn the_first_commit_of_a_new_repository_is_checked() {
    let project = Project::new().config("[secrets]\n").file(".env", "A=1\n");
    let command = "git init && git add -A && git commit -m x";
    assert_eq!(
        project.run(bash(&format!("{command} && gh repo create --push"))).decision(),
        "deny"
    );
    assert!(project.run(bash(command)).is_silent());
    project.git(&["init", "-q"]);
    project.git(&["add", "-A"]);
    project.git(&["-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-qm", "x"]);
    assert!(project.run(after(bash(command))).for_person().contains(".env in "));
}

#[test]
fn a_rule_that_is_lifted_or_softened_is_not_reported_afterwards() {
    let project = published("[commit-check]\nallow = ['secret']\nwarn = ['whitespace']\n");
    let text = format!("{} \n", github_token());
    assert!(commit_through(&project, GENERATE_AND_COMMIT, &text).is_silent());
}

#[test]
fn a_push_is_refused_while_its_history_holds_a_new_secret() {
    for hook in ["secrets", "commit-check"] {
        let project = published(&format!("[{hook}]\n")).file("notes.txt", "a \n");
        project.commit("docs: notes");
        assert!(project.run(bash("git push")).is_silent());
        project.git(&["branch", "clean"]);
        project.write("api.ts", github_token());
        project.commit("feat: pay");
        assert_eq!(
            without_id(&project, project.run(bash("git push")).reason()),
            format!(
                "hookbelt {hook}: the push is refused:\n\
                 - api.ts:1 in ID: a GitHub token. Read it from the environment instead (rule: secret)\n\
                 Nothing was run. Rewrite the commit, as with `git commit --amend`: a later one would \
                 leave this in the history. Then push in a step of its own."
            )
        );
        project.write("api.ts", "process.env.TOKEN\n");
        project.commit("fix: hide it");
        project.git(&["branch", "leaky"]);
        project.git(&["tag", "-am", "One", "v1"]);
        let decisions = |commands: &[&str]| {
            Vec::from_iter(commands.iter().map(|it| project.run(bash(it)).decision().to_owned()))
        };
        assert_eq!(decisions(&["git push -u origin HEAD", "git push origin $B"]), ["deny"; 2]);
        assert_eq!(
            decisions(&["git push origin clean", "git push -n", "git push o :leaky"]),
            ["pass"; 3]
        );
        project.git(&["switch", "-q", "clean"]);
        let elsewhere = [
            "git push origin +leaky:main",
            "git push --all",
            "git push --tags",
            "git push origin v1",
            "git merge leaky && git push",
            "git switch - && git push",
            "git reset --hard leaky && git push",
            "git branch x leaky && git push origin x",
        ];
        assert_eq!(decisions(&elsewhere), ["deny"; 8]);
        let apart = [
            "git push",
            "git branch -D leaky && git push",
            "git checkout leaky -- api.ts && git push",
        ];
        assert_eq!(decisions(&apart), ["pass"; 3]);
    }
}

#[test]
fn what_a_clone_came_with_counts_as_published() {
    let project = published("[secrets]\n");
    project.git(&["tag", "v1"]);
    project.git(&["clone", "-q", "--single-branch", "--branch", "v1", ".", "copy"]);
    assert!(project.run(bash("git -C copy push origin HEAD:refs/heads/fix")).is_silent());
}

#[test]
fn a_line_that_may_commit_unseen_text_cannot_push_it_too() {
    let project = published("[secrets]\n");
    let then_push = |first: &str| {
        project.run(bash(&format!("{first} && git add -A && git commit -m x && git push")))
    };
    assert_snapshot!(then_push("./generate.sh").reason(), @"hookbelt secrets: the push would publish a commit that nothing has searched for secrets, since `./generate.sh` may change files first (rule: unchecked-push). Run the same command without the push, then push in a step of its own.");
    for first in [
        "sed -i s/a/b/ a.ts", "echo $TOKEN > a.ts", "printenv > a.ts", "git stash pop",
        "python gen.py test", "gh auth token > a.ts",
    ] {
        assert_eq!(then_push(first).decision(), "deny", "{first}");
    }
    for first in [
        "npm run -s format; npm run lint:fix; ruff check --fix .",
        "source .venv/bin/activate && pytest",
        "git checkout -b topic",
        "git stash list; gh auth status",
        "python -m unittest; npm --prefix web run test",
        "git status --short | head",
        "cargo fmt && cargo test 2>&1 | tail",
        "npx prettier --write . && timeout 60 npm test",
        "mkdir d && echo a > d/a.txt",
        "rm old.ts",
        "cp README.md b.md",
        "git commit -m \"$(cat <<'M'\nfix: a\nM\n)\"",
        "git diff > /tmp/a.diff",
    ] {
        assert!(then_push(first).is_silent(), "{first}: {}", then_push(first));
    }
    project.write(".claude/hookbelt.toml", "[secrets]\nallow = ['unchecked-push']\n");
    assert!(then_push("./generate.sh").is_silent());
}

#[cfg(unix)]
#[test]
fn a_plain_commit_starts_git_once_with_both_hooks_on() {
    let project = published("[secrets]\n[commit-check]\n").file("a.ts", "a\n");
    project.git(&["add", "a.ts"]);
    let trace = project.home.join("trace");
    let project = project.env("GIT_TRACE", &trace);
    assert!(project.run(bash("git commit -m x")).is_silent());
    assert!(project.run(after(bash("git commit -m x"))).is_silent());
    assert_eq!(std::fs::read_to_string(trace).unwrap().matches("built-in: git").count(), 1);
}
