//! Failures that were there before the session are told to the person, and send nobody back.

use crate::harness::events::{after, bash, batch, edit, prompt, stop};
use crate::harness::{Project, Reply};

/// Fails for each line `error…` in a Python file, and notes that it ran.
const CHECK: &str = r#"echo >>~/runs; grep -Hn ^error *.py && echo "took 0.$$s" && exit 1; exit 0"#;

fn project(hook: &str) -> Project {
    let project = Project::repository().config(&format!("[checkpoint]\n[{hook}]\nrun = 'check'"));
    let project = project.program("check", CHECK).file("old.py", "error old\n");
    project.commit("feat: add old");
    project
}

fn turn(project: &Project, file: &str, text: &str) -> Reply {
    // The session starts later than the last change before it.
    std::thread::sleep(std::time::Duration::from_millis(20));
    project.run(prompt("go"));
    project.claude_writes("run", file, text);
    project.run(stop())
}

#[track_caller]
fn assert_old(reply: &Reply) {
    let is_told = reply.for_person().contains("as before this session");
    assert!(reply.decision() == "pass" && is_told, "{reply}");
}

#[test]
fn only_a_new_failure_sends_the_agent_back_and_it_is_shown_alone() {
    for hook in ["typecheck", "run-tests"] {
        let project = project(hook);
        assert_old(&turn(&project, "cart.py", "fine\n"));
        assert_old(&turn(&project, "old.py", "a line above\nerror old\n"));
        let reply = turn(&project, "cart.py", "error new\n");
        assert!(
            reply.reason().contains("error new") && !reply.reason().contains("error old"),
            "{reply}"
        );
        assert_eq!(project.read("~/runs").lines().count(), 4, "the copy is checked once");

        project.write("cart.py", "");
        assert!(turn(&project, "old.py", "mended\n").is_silent());
        assert_eq!(turn(&project, "old.py", "error old\n").decision(), "block");
    }
}

#[test]
fn the_persons_uncommitted_failure_is_old_too() {
    let project =
        project("run-tests").file("old.py", "error mine\n").file("new.py", "error untracked\n");
    assert_old(&turn(&project, "old.py", "error mine\nmore\n"));
    assert_eq!(project.status(), " M old.py\n?? new.py\n");
}

#[test]
fn what_the_agent_has_committed_or_deleted_is_not_old() {
    let project = project("run-tests").program("check", &format!("cat needed || exit 1; {CHECK}"));
    project.write("needed", "");
    project.commit("feat: add what is needed");
    project.run(prompt("go"));
    project.write("cart.py", "error new\n");
    project.hook("run-tests", after(edit("cart.py")));
    project.run(bash("./release"));
    project.git(&["rm", "-q", "needed"]);
    project.commit("feat: add cart");
    project.run(after(bash("./release")));
    assert!(project.run(stop()).reason().contains("needed"));
}

#[test]
fn a_command_that_would_see_the_real_files_is_not_trusted() {
    let through_variable =
        project("run-tests").program("check", &format!("cd \"$CLAUDE_PROJECT_DIR\"; {CHECK}"));
    let by_path = project("run-tests");
    let script =
        format!("! grep -H ^error '{}'/*.py", by_path.path("").display()).replace("/'/", "'/");
    let by_path = by_path.program("check", &script);
    let root = |project: &Project| format!("cd '{}'; {CHECK}", project.path("").display());
    let in_container = project("run-tests").config("[run-tests]\nrun = 'docker exec app check'");
    let script = root(&in_container);
    for project in [through_variable, by_path, in_container.program("docker", &script)] {
        assert_eq!(turn(&project, "cart.py", "error new\n").decision(), "block");
    }
}

#[test]
fn baseline_off_and_changed_dependencies_leave_every_failure_new() {
    let off = project("run-tests").config("[run-tests]\nrun = 'check'\nbaseline = false");
    assert_eq!(turn(&off, "cart.py", "").decision(), "block");
    let project = project("run-tests");
    project.run(prompt("go"));
    project.write("uv.lock", "another version");
    assert_eq!(turn(&project, "cart.py", "").decision(), "block");
}

#[test]
fn the_copy_has_its_own_packages_and_output_and_is_removed() {
    let script =
        "cat .env node_modules/lib/a >/dev/null || exit 2; mkdir -p dist; cp core/a.py dist/a
                  ! grep -H error old.py node_modules/@shop/core/a.py";
    let project = project("run-tests").program("check", script);
    let project = project.file(".gitignore", "node_modules\ndist\n.env").file("core/a.py", "one");
    project.commit("feat: add core");
    let cache = project.path("~/cache");
    let project =
        project.file(".env", "").file("node_modules/lib/a", "").env("XDG_CACHE_HOME", &cache);
    project.link("node_modules/@shop/core", "../../core");
    let reply = turn(&project, "core/a.py", "error new");
    assert!(
        reply.reason().contains("error new") && !reply.reason().contains("error old"),
        "{reply}"
    );
    assert_eq!(project.read("dist/a"), "error new");
    assert_eq!(project.read("node_modules/lib/a"), "");
    assert_eq!(cache.join("hookbelt/baseline").read_dir().unwrap().count(), 0);
}

/// `files` are committed, and fail already. `file` gets a harmless change, and then a harmful one.
#[track_caller]
fn assert_tells_apart(
    project: Project,
    hook: &str,
    files: &[(&str, &str)],
    [file, harmless, harmful]: [&str; 3],
) {
    let ignored = "node_modules\ntarget\n.mypy_cache\n.pytest_cache";
    let project = project.config(&format!("[{hook}]")).file(".gitignore", ignored);
    files.iter().for_each(|(name, text)| project.write(name, text));
    project.commit("feat: add what fails");
    assert_old(&turn(&project, file, harmless));
    let reply = turn(&project, file, harmful);
    assert_eq!(reply.decision(), "block", "{reply}");
}

#[test]
#[ignore = "needs tsc, mypy, pytest, npm, cargo and go"]
fn with_real_tools() {
    let new = Project::repository;
    let files = [
        ("tsconfig.json", r#"{"compilerOptions": {"lib": ["es5"], "types": []}}"#),
        ("a.ts", "export const a = 1;"),
        ("b.ts", "import { a } from './a';\nconst b: number = a;\nconst c: string = 1;"),
    ];
    assert_tells_apart(
        new().npm("typescript"),
        "typecheck",
        &files,
        ["a.ts", "export const a = 2;", "export const a = '';"],
    );

    let files = [("mypy.ini", ""), ("a.py", "a: int = ''\n")];
    assert_tells_apart(
        new(),
        "typecheck",
        &files,
        ["a.py", "\na: int = ''\n", "a: int = ''\nb: str = 1\n"],
    );

    let tests = "import shop\ndef test_old():\n    assert 1 == 2\ndef test_one():\n    assert shop.one == 1\n";
    let files =
        [("pytest.ini", ""), ("src/shop/__init__.py", "one = 1"), ("tests/test_a.py", tests)];
    let project = new();
    let installed_for_editing = project.path("src");
    let project = project.env("PYTHONPATH", installed_for_editing);
    assert_tells_apart(
        project,
        "run-tests",
        &files,
        ["src/shop/__init__.py", "one = 2 - 1", "one = 2"],
    );

    let tests = "const test = require('node:test'), assert = require('assert');\n\
                 test('old', () => assert.equal(1, 2));\ntest('one', () => assert.equal(1, 1));\n";
    let files = [("package.json", r#"{"scripts": {"test": "node --test"}}"#), ("a.test.js", tests)];
    let more = format!("{tests}test('added', () => {{}});");
    assert_tells_apart(
        new(),
        "run-tests",
        &files,
        ["a.test.js", &more, &tests.replace("1, 1", "1, 3")],
    );

    let test = |name, body| format!("#[test] fn {name}() {{ assert!({body}) }}\n");
    let old = test("old", "1 > 2");
    let files = [("Cargo.toml", "package.name = 'a'"), ("src/lib.rs", &old)];
    let texts = [test("added", "1 < 2") + &old, test("added", "1 > 3") + &old];
    assert_tells_apart(new(), "run-tests", &files, ["src/lib.rs", &texts[0], &texts[1]]);

    let test = |name, body| {
        format!("package a\nimport \"testing\"\nfunc Test{name}(t *testing.T) {{ {body} }}")
    };
    let files = [("go.mod", "module a\ngo 1.21"), ("a_test.go", &test("Old", "t.Fail()"))];
    let project =
        new().env("GOCACHE", std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("go"));
    assert_tells_apart(
        project,
        "run-tests",
        &files,
        ["b_test.go", &test("New", ""), &test("New", "t.Fail()")],
    );
}

#[test]
fn an_old_failure_is_no_excuse_where_the_command_may_have_stopped_at_it() {
    let summary = format!("echo 1 failed; {CHECK}");
    for (run, makefile, is_whole) in [
        ("check --bail", "", false),
        ("make test", "test:\n\tcheck --unit-tests\n\tcheck --slow-tests\n", false),
        ("make test", "test: unit-tests\n\tcheck\n", false),
        ("make test", "test: build ## All tests\n\tcd src && check\n", true),
        ("make test", "test:\n\t@echo Running tests\n\tcheck\n", true),
        ("npm test", "", false),
        ("npm run built", "", true),
        ("./all", "", false),
    ] {
        let scripts = r#"{"scripts": {"test": "jest a && jest b", "built": "tsc && jest"}}"#;
        let project =
            project("run-tests").config(&format!("[checkpoint]\n[run-tests]\nrun = '{run}'"));
        let project = project.program("make", &summary).program("npm", &summary);
        let project = project.program_at("all", "set -e\ncheck --tests\ncheck");
        let reply = turn(
            &project.file("Makefile", makefile).file("package.json", scripts),
            "cart.py",
            "fine\n",
        );
        match is_whole {
            true => assert_old(&reply),
            false => assert!(reply.reason().contains("may have stopped at it"), "{run}: {reply}"),
        }
    }
}

#[test]
#[ignore = "needs pytest"]
fn pytest_goes_on_after_an_old_failure() {
    for old in ["def test_old():\n    assert False\n", "import absent\n"] {
        let project = Project::repository().config("[checkpoint]\n[run-tests]");
        let project = project.file("pytest.ini", "[pytest]\naddopts = -x").file("test_a.py", old);
        project.commit("test: add a");
        let reply = turn(&project, "test_b.py", "def test_new():\n    assert 1 == 2\n");
        assert!(reply.reason().contains("test_new"), "{reply}");
    }
}

#[test]
fn a_finding_that_remains_is_told_once() {
    let project = Project::repository().config("[lint]\nrun = 'check {files}'");
    let project = project.program("check", r#"! grep -H ^error "$@""#);
    let turn = |file, text| {
        project.claude_writes("run", file, text);
        project.run(batch());
        project.run(stop()).for_person().contains("error old")
    };
    assert_eq!([turn("a.py", "error old\n"), turn("b.py", "fine\n")], [true, false]);
}
