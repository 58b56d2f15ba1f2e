//! What commit-check finds in a commit's contents.

mod checkouts;
mod commands;

use insta::assert_snapshot;

use crate::harness::events::bash;
use crate::harness::{Project, Reply, as_people_save};
use crate::secrets::github_token;

pub const CONFLICT: &str = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n";
const COMMIT_ALL: &str = "git add -A && git commit -m 'fix: x'";

fn check(project: &Project, command: &str) -> Reply {
    project.hook("commit-check", bash(command))
}

#[test]
fn a_refusal_lists_every_problem_and_leaves_the_repository_untouched() {
    let project = Project::repository()
        .file("src/说明 1.ts", CONFLICT)
        .file("+page.ts", format!("a \n\nt = '{}' \n", github_token()))
        .file(".env", "A=1\n")
        .file("dump.bin", vec![0; 6 << 20]);
    let state =
        || (std::fs::read(project.path(".git/index")).unwrap(), project.git(&["count-objects"]));
    let before = state();
    assert_snapshot!(check(&project, COMMIT_ALL), @r#"
    deny: hookbelt commit-check: the commit is refused:
    - src/说明 1.ts:1, src/说明 1.ts:3, src/说明 1.ts:5: a conflict marker. Finish resolving the conflict (rule: conflict-marker)
    - dump.bin (6 MB): larger than 5 MB. Leave it out, or track it with Git LFS (rule: max-file-size)
    - +page.ts:3: a GitHub token. Read it from the environment instead (rule: secret)
    - .env: such a file holds secrets. Unstage it, and add it to .gitignore (rule: secret)
    - +page.ts:1, +page.ts:3: trailing whitespace. Remove it (rule: whitespace)
    Nothing was run. Fix this in a step of its own, then commit again.
    person: hookbelt commit-check: stopped a commit. To make an exception, add "conflict-marker", "whitespace", "secret", "max-file-size" to `allow` or `warn` under [commit-check] in hookbelt.toml.
    "#);
    assert!(before == state());
    assert_eq!(std::fs::read_dir(project.bin.with_file_name("tmp")).unwrap().count(), 0);
}

/// Each command, and whether it is refused.
fn assert_refusals(project: &Project, cases: &[(&str, bool)]) {
    for (command, is_refused) in cases {
        let reply = check(project, command);
        assert!(
            if *is_refused { reply.decision() == "deny" } else { reply.is_silent() },
            "{command}: {reply}"
        );
    }
}

#[test]
fn old_lines_renames_crlf_headings_and_gits_attributes_pass() {
    let old = format!("old \n{CONFLICT}{}\n", github_token());
    let project = Project::repository().file("a.ts", &old).file("b.ts", old.repeat(2));
    project.commit("chore: legacy");
    std::fs::rename(project.path("b.ts"), project.path("c.ts")).unwrap();
    let project = project
        .file("a.ts", format!("new\n{old}"))
        .file("dos.txt", "one\r\ntwo\r\n\r\n")
        .file("guide.rst", "Install\n=======\n")
        .file(".gitattributes", "*.md -whitespace\n")
        .file("notes.md", "a stray space \n")
        .file("image.png", b"\0 \n<<<<<<< a\n");
    assert_refusals(&project, &[(COMMIT_ALL, false)]);
}

#[test]
fn a_secret_is_found_however_the_file_was_saved_unless_it_is_allowed() {
    let project = Project::repository();
    for saved in as_people_save(&format!("# 配置\nt = {}\n", github_token())) {
        project.write("fixtures/a.txt", saved);
        assert!(check(&project, COMMIT_ALL).reason().contains("a.txt:2: a GitHub token"));
    }
    assert_refusals(&project.config("[secrets]\nallow = ['fixtures/']\n"), &[(COMMIT_ALL, false)]);
}

#[test]
fn forbid_refuses_or_warns_by_path() {
    let config = "[commit-check]\nforbid = [\n  { path = 'src/', matches = 'console\\.log', deny = 'Use the logger.' },\n  { matches = 'FIXME$', warn = 'File a ticket.' },\n  { path = '*.sqlite' },\n]\n";
    let project = Project::repository().config(config).file("src/a.ts", "console.log(1)");
    project.commit("chore: legacy");
    let project =
        project.file("src/a.ts", "console.log(1)\n// FIXME\r\n").file("b.ts", "console.log(2)\n");
    assert_snapshot!(check(&project, COMMIT_ALL).for_claude(), @r"
    the commit may be incomplete or unfinished:
    - src/a.ts:2: matches `FIXME$`. File a ticket (warning: forbid)
    ");
    assert_snapshot!(check(&project.file("src/a.ts", "\nconsole.log(3)\n").file("a.sqlite", ""), COMMIT_ALL), @r"
    deny: hookbelt commit-check: the commit is refused:
    - src/a.ts:2: matches `console\.log`. Use the logger (rule: forbid)
    - a.sqlite: may not be committed. Take it out (rule: forbid)
    Nothing was run. Fix this in a step of its own, then commit again.
    person: hookbelt commit-check: stopped a commit. To make an exception, change the entry of `forbid` under [commit-check] in hookbelt.toml.
    ");
}

#[test]
fn together_requires_one_path_to_change_with_another() {
    let project = Project::repository()
        .config("[commit-check]\ntogether = [{ path = 'guide/', with = 'VERSION' }]\n");
    project.write("guide/a.md", "a\n");
    assert!(check(&project, COMMIT_ALL).reason().contains("guide/a.md: changed without VERSION"));
    assert_refusals(&project, &[(&format!("echo 2 > VERSION && {COMMIT_ALL}"), false)]);
    project.write("VERSION", "2\n");
    project.commit("docs: both");
    project.write("guide/a.md", "b\n");
    assert_refusals(
        &project,
        &[("git commit -a --amend --no-edit", false), ("git commit -am x", true)],
    );
}

#[test]
fn changed_dependencies_without_their_lockfile_get_a_warning() {
    for (manifest, lockfile, text) in [
        (
            "app/package.json",
            "pnpm-lock.yaml",
            "{\"version\": \"A\", \"devDependencies\": {\"x\": \"B\"}}\n",
        ),
        (
            "Cargo.toml",
            "Cargo.lock",
            "[package]\nedition = 'A'\n[target.x.dependencies]\nx = 'B'\n",
        ),
        ("pyproject.toml", "uv.lock", "[project]\nreadme = 'A'\ndependencies = ['B']\n"),
        ("go.mod", "go.sum", "module A\nrequire x vB\n"),
    ] {
        let project = Project::repository().file(manifest, text).file(lockfile, "1\n");
        project.commit("chore: depend");
        project.write(manifest, text.replace('A', "2"));
        assert_refusals(&project, &[(COMMIT_ALL, false)]);
        project.write(manifest, text.replace('B', "2"));
        let reply = check(&project, COMMIT_ALL);
        assert!(
            reply.decision() == "pass"
                && reply.for_claude().contains(&format!("{lockfile} did not")),
            "{reply}"
        );
        assert_refusals(&project.file(lockfile, "2\n"), &[(COMMIT_ALL, false)]);
    }
}

#[test]
fn needs_test_warns_of_new_sources_that_no_test_is_named_after() {
    let files = [
        "src/CartItem.tsx", "src/cart-item.test.ts", "app/tax.py", "tests/test_tax.py",
        "src/pay.ts", "vite.config.ts", "a.md",
    ];
    let project = files.iter().fold(Project::repository(), |project, name| project.file(name, ""));
    project.write("src/inline.rs", "#[cfg(test)]\nmod tests {}\n");
    assert_snapshot!(project.hook("commit-check --needs-test", bash(COMMIT_ALL)).for_claude(), @r"
    the commit may be incomplete or unfinished:
    - src/pay.ts: new, with no test named after it. Add one (warning: needs-test)
    ");
}

#[test]
fn the_size_limit_takes_units_and_a_huge_file_is_not_read() {
    let project =
        Project::repository().file("a.bin", vec![0; 2000]).file("yarn.lock", vec![0; 9000]);
    let with_limit =
        |limit| project.hook(&format!("commit-check --max-file-size {limit}"), bash(COMMIT_ALL));
    assert_eq!(
        ["1999", "1.5kb", "2KiB", "0"].map(|it| with_limit(it).decision() == "deny"),
        [true, true, false, false]
    );
    assert!(with_limit("big").for_person().contains("takes a size such as 500KB"));
    std::fs::File::create(project.path("huge.iso")).unwrap().set_len(64 << 20).unwrap();
    assert!(with_limit("5MB").reason().contains("huge.iso (64 MB)"));
    assert_refusals(&project, &[("git add -A && git reset huge.iso && git commit -m x", false)]);
}

#[test]
fn whitespace_that_a_format_needs_passes_unless_gits_attributes_object() {
    let project = Project::repository()
        .file("a.md", "one  \r\ntwo  \r\nthree\r\n")
        .file("patches/a.patch", "@@ -1,2 +1,2 @@\n \n-a \n+a\n-- \n")
        .file("src/__snapshots__/a.ts.snap", "<p> \n")
        .file(".gitattributes", "* whitespace=cr-at-eol\n");
    assert_refusals(&project, &[(COMMIT_ALL, false)]);
    let project = project
        .file("b.md", "one \ntwo   \n  \nfour\t  \nfive  \n")
        .file("b.ts", "one  \n")
        .file(".gitattributes", "a.md whitespace=trailing-space,cr-at-eol\n*.snap whitespace\n");
    let places =
        "a.md:1, a.md:2, b.md:1, b.md:2, b.md:3, b.md:4, b.ts:1, src/__snapshots__/a.ts.snap:1";
    let reply = check(&project, COMMIT_ALL);
    assert!(reply.reason().contains(&format!("- {places}: trailing")), "{reply}");
}

#[test]
fn a_commit_of_many_files_is_judged_as_a_small_one_is() {
    let fill = |project: Project, text: &str| {
        (0..120).fold(project, |project, number| project.file(&format!("src/{number}.ts"), text))
    };
    let project = fill(Project::repository(), "old \n");
    project.commit("feat: add them");
    let mut project = fill(project, "old \n\tnew\n");
    assert!(check(&project, COMMIT_ALL).is_silent());
    for (file, text, complaint) in [
        ("src/99.ts", "old \nnew \n", "src/99.ts:2: trailing whitespace"),
        ("src/99.ts", CONFLICT, "a conflict marker"),
        (".gitattributes", "5.ts whitespace=tab-in-indent\n", "src/5.ts:2: tab in indent"),
    ] {
        project = project.file("src/99.ts", "old \n").file(file, text);
        let reply = check(&project, COMMIT_ALL);
        assert!(reply.reason().contains(complaint), "{reply}");
    }
}

#[test]
fn a_rule_can_be_lifted_or_softened() {
    let config = "[commit-check]\nallow = ['conflict-marker']\nwarn = ['whitespace']\n";
    let project = Project::repository().config(config).file("a.ts", format!("a \n{CONFLICT}"));
    assert_snapshot!(check(&project, COMMIT_ALL), @r"
    claude: the commit may be incomplete or unfinished:
    - a.ts:1: trailing whitespace. Remove it (warning: whitespace)
    person: hookbelt commit-check: the commit may be incomplete or unfinished:
    - a.ts:1: trailing whitespace. Remove it (warning: whitespace)
    ");
    assert_refusals(&project.file(".env", "A=1\n"), &[(COMMIT_ALL, true)]);
}

#[test]
fn a_file_that_is_renamed_to_a_hidden_name_is_a_new_hidden_file() {
    let project = Project::repository().file(".env.example", "DB_PASSWORD=x9Kq2mZp7\n");
    project.commit("chore: add an example");
    project.git(&["mv", ".env.example", ".env"]);
    assert!(
        project
            .hook("commit-check", bash("git commit -m a"))
            .reason()
            .contains(".env: such a file")
    );
    project.commit("chore: rename");
    assert_eq!(project.cli("check HEAD").code, 1);
    assert!(project.cli("check ..").stderr.contains("names no commit"));
}

#[test]
fn a_file_that_is_moved_and_edited_adds_only_its_new_lines() {
    let filler: String = (0..40).map(|number| format!("line {number}\r\n")).collect();
    let old = format!("old \r\n{}\r\n{filler}", github_token());
    let project = Project::repository().file(".gitattributes", "* text=auto\n");
    let project = project.file("a.ts", &old).file("lib", "a file\n");
    project.commit("chore: legacy");
    for name in ["a.ts", "lib"] {
        std::fs::remove_file(project.path(name)).unwrap();
    }
    let project = project.file("b.ts", format!("{old}new\r\n")).file("lib/c.md", "fine\r\n");
    assert!(project.hook("commit-check --needs-test", bash(COMMIT_ALL)).is_silent());
    let reply = check(&project.file("b.ts", format!("{old}new \r\n")), COMMIT_ALL);
    assert!(reply.reason().contains("refused:\n- b.ts:43: trailing whitespace"), "{reply}");
}

#[test]
fn more_bad_files_than_a_command_line_can_name_are_all_found() {
    let name = |number| format!("{}/{number}.ts", "long".repeat(10));
    let project =
        (0..500).fold(Project::repository(), |project, it| project.file(&name(it), "a \n"));
    assert!(check(&project, COMMIT_ALL).reason().contains("and 492 more: trailing whitespace"));
}

#[test]
fn a_secret_is_found_in_a_file_that_git_recodes() {
    let utf16: Vec<_> = github_token().bytes().flat_map(|byte| [byte, 0]).collect();
    let project = Project::repository()
        .file(".gitattributes", "*.rc text working-tree-encoding=UTF-16LE\n")
        .file("res/a.rc", utf16);
    assert!(check(&project, COMMIT_ALL).reason().contains("res/a.rc:1: a GitHub token"));
}

#[test]
fn each_kind_of_hidden_file_is_refused_in_any_folder_and_letter_case() {
    for name in ["app/.ENV.local", "keys/id_rsa", "home/.aws/credentials"] {
        let reply = check(&Project::repository().file(name, "a\n"), COMMIT_ALL);
        assert!(reply.reason().contains(&format!("{name}: such a file")), "{name}: {reply}");
    }
}
