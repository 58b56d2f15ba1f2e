use insta::assert_snapshot;

use crate::harness::events::{bash, powershell};
use crate::harness::{Project, as_people_save};

/// Each way to give git the header `HEADER`.
const BASH_SPELLINGS: &[&str] = &[
    "git commit -m 'HEADER'",
    "git add -A && git -C . -c a=b commit -qam \"HEADER\" && git push",
    "git commit --message='HEADER' -m 'More.'",
    "git commit -m 'HEADER' -m \"$UNKNOWN\"",
    "git commit -F - <<'M'\nHEADER\n\nMore.\nM",
    "echo 'HEADER' | git commit --file=-",
    "printf 'HEADER\\n' > msg.txt; git commit -F msg.txt",
    "git commit -m \"$(cat <<'M'\nHEADER\n\n1) it's done (mostly, 7\"\nM\n)\"",
    "git commit -m \"$(cat <<M\nHEADER\n\nBuilt on $(date)\nM\n)\"",
    "sh -c \"git commit --amend -m 'HEADER'\"",
];

const POWERSHELL_SPELLINGS: &[&str] = &[
    "git add .; git.exe commit -m 'HEADER'",
    "git commit -m @'\nHEADER\n\nMore.\n'@",
    "$m = \"HEADER\"; git commit -m $m",
];

#[test]
fn the_message_is_found_however_it_is_given() {
    let project = Project::new();
    for (header, expected) in [("fix: fit the panel", "pass"), ("fit the panel", "deny")] {
        let bash = BASH_SPELLINGS.iter().map(|it| bash(&it.replace("HEADER", header)));
        for event in bash
            .chain(POWERSHELL_SPELLINGS.iter().map(|it| powershell(&it.replace("HEADER", header))))
        {
            assert_eq!(project.hook("commit-lint", event.clone()).decision(), expected, "{event}");
        }
    }
}

#[test]
fn what_git_writes_or_cannot_be_known_passes() {
    let project = Project::new().file(".env", "SECRET=1").file("msg.txt", "stale");
    for command in [
        "git commit -m \"Merge branch 'a'\"",
        "git commit -m 'Revert \"feat: a\"'",
        "git commit --fixup HEAD",
        "git commit -m 'fixup! feat: a'",
        "git commit --amend --no-edit",
        "git commit",
        "git commit -m \"$MSG\"",
        "git commit -m \"$(./describe)\"",
        "./describe > msg.txt && git commit -F msg.txt",
        "git commit -F .env",
        "echo git commit -m bad",
        "git log -m --grep commit",
        "git commit -m 'fix(io::read)!: a: b'",
    ] {
        assert!(project.hook("commit-lint", bash(command)).is_silent(), "{command}");
    }
}

#[test]
fn a_refusal_lists_every_problem_and_the_corrected_header() {
    let flags = "commit-lint --subject-case upper --scopes cart --forbid-trailers Co-Authored-By";
    let command =
        "git commit -m 'Feature(Cart):add refunds.' --trailer 'co-authored-by=A <a@example.com>'";
    assert_snapshot!(Project::new().hook(flags, bash(command)), @"
    deny: hookbelt commit-lint: the commit message `Feature(Cart):add refunds.` needs changes.
    - format: write `Feature(Cart): `, with one space after the colon and none before
    - types: `Feature` is not one of feat, fix, docs, style, refactor, perf, test, build, ci, chore, revert
    - scopes: `Cart` is not one of cart
    - full-stop: the subject must not end with a period
    - subject-case: start the subject with a capital letter
    - forbid-trailers: remove the `Co-Authored-By` trailer
    Use this header: feat(cart): Add refunds
    ");
}

#[test]
fn chinese_has_no_case_and_its_punctuation_is_named() {
    let project = Project::new();
    for case in ["any", "upper", "lower"] {
        let flags = format!("commit-lint --subject-case {case} --max-length 14");
        assert!(project.hook(&flags, bash("git commit -m 'feat(订单): 支持退款'")).is_silent());
    }
    assert_snapshot!(project.hook("commit-lint", bash("git commit -m 'fix：修正金额'")), @"
    deny: hookbelt commit-lint: the commit message `fix：修正金额` needs changes.
    - format: `：` is a full-width colon; write `:`
    Use this header: fix: 修正金额
    ");
}

#[test]
fn the_header_may_have_a_hundred_characters() {
    let project = Project::new();
    let with_length =
        |length: usize| bash(&format!("git commit -m 'fix: {}'", "é".repeat(length - 5)));
    assert!(project.hook("commit-lint", with_length(100)).is_silent());
    assert!(project.hook("commit-lint", with_length(101)).reason().contains("101 characters"));
}

#[test]
fn as_gits_hook_it_exits_1_on_a_bad_message() {
    let project = Project::new().config("[commit-lint]\nforbid-trailers = 'Refs'");
    let good = "# Say why\nfix: a\n# Comment\n\nBody.\n# ------------------------ >8 ------------------------\nRefs: 1\n";
    for bytes in as_people_save(good) {
        project.write("MSG", bytes);
        assert_eq!(project.cli("commit-lint --file MSG").to_string(), "[exit 0]");
    }
    project.write("MSG", "fix: a\nbody\n\nRefs: 1\n");
    assert_snapshot!(project.cli("commit-lint --file MSG"), @"
    hookbelt commit-lint: the commit message `fix: a` needs changes.
    - format: a blank line must follow the header
    - forbid-trailers: remove the `Refs` trailer
    [exit 1]
    ");
    assert_eq!(project.cli("commit-lint --file absent").code, 1);
}

#[test]
fn a_scratch_repository_outside_the_project_has_no_conventions() {
    let project = Project::new();
    let decision = |command| project.hook("commit-lint", bash(command)).decision().to_owned();
    assert_eq!(decision("cd $(mktemp -d) && git init && git commit -m x"), "pass");
    assert_eq!(decision("git init && git commit -m x"), "deny");
    assert_eq!(decision("git -C $(mktemp -d) init && git commit -m x"), "deny");
}

#[test]
fn a_message_in_a_code_page_is_judged_too() {
    let project = Project::repository().file("bad", b"bad caf\xe9.").file("good", b"fix: caf\xe9");
    assert_eq!(project.hook("commit-lint", bash("git commit -F bad")).decision(), "deny");
    assert_eq!(project.cli("commit-lint --file good").code, 0);
}
