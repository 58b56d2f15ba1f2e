//! What a command line would stage and commit.

use super::{CONFLICT, assert_refusals};
use crate::harness::Project;
use crate::harness::events::powershell;

#[test]
fn it_judges_what_the_command_would_stage() {
    let project = Project::repository().file(".gitignore", "*.log\n").file("lib/old.ts", "");
    project.commit("chore: more");
    let project = project
        .file("lib/old.ts", CONFLICT)
        .file("src/new.ts", CONFLICT)
        .file("a.log", CONFLICT)
        .file("good.ts", "ok\n");
    assert_refusals(
        &project,
        &[
            ("git commit -m x", false),
            ("git commit -am x", true),
            ("git commit -m x lib", true),
            ("git commit --dry-run -a", false),
            ("git add good.ts && git commit -m x", false),
            ("git add -u; git commit -m x", true),
            ("git add -u src; git commit -m x", false),
            ("git add -n . && git commit -m x", false),
            ("git add 'src/*.ts' && git commit -m x", true),
            ("git add . ':!src' ':!lib' && git commit -m x", false),
            ("git add -f a.log && git commit -m x", true),
            ("cd src && git add . && git commit -m x", true),
            ("git -C src add new.ts && git commit -m x", true),
            ("git add $(git ls-files -m) && git commit -m x", true),
            ("git add -A && git reset HEAD src lib && git commit -m x", false),
            ("git add -A && git restore --staged src && git commit -m x", true),
            ("git add -A && git commit -m x good.ts", false),
            ("git add good.ts && git commit -m x && git add src", false),
            ("git add good.ts && git commit -m x && git add src && git commit -m y", true),
            ("rm -r src lib/*.ts && git add -A && git commit -m x", false),
            ("echo 'git commit -a'", false),
        ],
    );
    assert_eq!(
        project.hook("commit-check", powershell("git add -A; git commit -m x")).decision(),
        "deny"
    );
}

#[test]
fn a_wildcard_means_what_the_shell_makes_of_it() {
    let project = Project::repository().file(".env", "A=1\n").file("a.ts", "").file("b.py", "");
    assert_refusals(
        &project,
        &[("git add * && git commit -m x", false), ("git add '*' && git commit -m x", true)],
    );
    let project = project.file("src/c.ts", CONFLICT).file("src/d.js", CONFLICT);
    assert_refusals(
        &project,
        &[
            ("git add *.ts && git commit -m x", false),
            ("git add *.js && git commit -m x", true),
            ("git add ./s* && git commit -m x", true),
            ("echo 'a ' > e.py && git add *.py && git commit -m x", true),
        ],
    );
}

#[test]
fn the_staged_content_counts_and_not_the_work_trees() {
    let project = Project::repository().file("a.ts", CONFLICT);
    project.git(&["add", "a.ts"]);
    project.write("a.ts", "resolved\n");
    assert_refusals(
        &project,
        &[
            ("git commit -m x", true),
            ("git commit -am x", false),
            ("git commit -m x README.md", false),
            ("git commit -i -m x README.md", true),
            ("git rm --cached a.ts && git commit -m x", false),
        ],
    );
}

#[test]
fn files_that_the_same_line_writes_are_judged() {
    let project = Project::repository().file(".gitignore", "*.log\n").file("~/bad.txt", CONFLICT);
    assert_refusals(
        &project,
        &[
            (
                &format!("mkdir d; cat > d/a.ts <<'E'\n{CONFLICT}E\ngit add d && git commit -m x"),
                true,
            ),
            ("echo 'a ' > a.ts && git add README.md && git commit -m x", false),
            ("echo 'a ' > a.ts && git commit -am x", false),
            ("echo 'a ' >> README.md && git commit -am x", true),
            ("echo 'a ' > a.log && git add -A && git commit -m x", false),
            ("cp ~/bad.txt a.ts && git add a.ts && git commit -m x", true),
            ("git add -A && echo 'a ' > a.ts && git commit -m x", false),
        ],
    );
    project.write("a.ts", CONFLICT);
    assert_refusals(&project, &[("echo fixed > a.ts && git add -A && git commit -m x", false)]);
}
