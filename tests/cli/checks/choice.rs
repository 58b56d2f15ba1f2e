//! Which tool runs, where and on what, seen through fakes.

use insta::assert_snapshot;

use super::turn;
use crate::harness::Project;
use crate::harness::events::{after, batch, edit, prompt, stop};

/// Each call that a change to `file` leads to, as `folder: program arguments`.
fn calls(hook: &str, file: &str, others: &[(&str, &str)]) -> String {
    let record = r#"echo "${PWD##*/}: ${0##*/} $*" >>~/calls"#;
    let mut project = Project::named("root").file("~/calls", "").program("record", record);
    for name in "npm pnpm yarn bun eslint oxlint biome tsc mypy pytest cargo go".split(' ') {
        std::os::unix::fs::symlink("record", project.bin.join(name)).unwrap();
    }
    for (name, text) in others {
        project = project.file(name, text);
    }
    assert!(turn(&project, hook, file, "text").is_silent());
    let calls = project.read("~/calls");
    calls
        .lines()
        .map(|it| it.split(" --incremental").next().unwrap().trim())
        .collect::<Vec<_>>()
        .join("; ")
}

#[test]
fn tests_run_in_the_package_under_its_own_manager() {
    let tested = r#"{"scripts": {"test": "vitest"}}"#;
    let (root, web) = (("package.json", tested), ("web/package.json", tested));
    assert_eq!(calls("run-tests", "web/src/a.ts", &[root, web]), "web: npm run test");
    assert_eq!(
        calls("run-tests", "web/a.ts", &[root, ("web/package.json", "{}")]),
        "root: npm run test"
    );
    assert_eq!(
        calls("run-tests", "web/a.ts", &[web, ("pnpm-lock.yaml", "")]),
        "web: pnpm run test"
    );
    assert_eq!(calls("run-tests", "web/a.ts", &[web, ("bun.lock", "")]), "web: bun run test");
    let declared = ("package.json", r#"{"packageManager": "yarn@4.1.0"}"#);
    assert_eq!(calls("run-tests", "web/a.ts", &[web, declared]), "web: yarn run test");
    let watching =
        ("package.json", r#"{"scripts": {"test": "jest --watch", "test:ci": "jest -w 2"}}"#);
    assert_eq!(calls("run-tests", "a.ts", &[watching]), "root: npm run test:ci");

    let (workspace, member) =
        (("pyproject.toml", "[tool.pytest.ini_options]"), ("api/pyproject.toml", ""));
    assert_eq!(
        calls("run-tests", "api/a.py", &[root, workspace, member]),
        "api: pytest -q --tb=short --color=no --maxfail=0 --continue-on-collection-errors"
    );
}

#[test]
fn a_task_that_turbo_prepares_runs_from_the_root() {
    let files = [
        (
            "package.json",
            r#"{"scripts": {"test": "turbo test", "typecheck": "turbo run typecheck"}}"#,
        ),
        ("turbo.json", r#"{"tasks": {"test": {}, "typecheck": {"dependsOn": ["^build"]}}}"#),
        ("web/package.json", r#"{"scripts": {"test": "jest", "typecheck": "tsc"}}"#),
    ];
    assert_eq!(
        calls("typecheck", "web/a.ts", &files),
        "root: npm run typecheck -- --continue --filter=./web"
    );
    assert_eq!(calls("run-tests", "web/a.ts", &files), "web: npm run test");
}

#[test]
fn only_files_that_concern_a_tool_start_it() {
    let module = ("go.mod", "");
    assert_eq!(calls("run-tests", "README.md", &[module]), "");
    assert_eq!(calls("run-tests --files *.sql", "a.go", &[module]), "");
    assert_eq!(calls("run-tests --files *.sql", "db/a.sql", &[module]), "root: go test ./...");
    assert_eq!(calls("run-tests --exclude gen/", "gen/a.go", &[module]), "");
    assert_eq!(calls("run-tests", "~/elsewhere/a.go", &[("~/elsewhere/go.mod", "")]), "");
    assert_eq!(calls("lint --run 'go {files}'", ".env", &[]), "");
}

#[test]
fn a_tsconfig_that_only_lists_others_has_them_checked() {
    let list = (
        "tsconfig.json",
        r#"{"files": [], "references": [{"path": "./app.json"}, {"path": "./node.json"}]}"#,
    );
    assert_snapshot!(calls("typecheck", "a.ts", &[list]), @"root: tsc --noEmit --pretty false --project app.json; root: tsc --noEmit --pretty false --project node.json");
    let script = ("package.json", r#"{"scripts": {"typecheck": "tsc -b"}}"#);
    assert_eq!(calls("typecheck", "a.ts", &[list, script]), "root: npm run typecheck");
}

#[test]
fn a_script_above_a_typescript_package_runs_if_it_covers_the_package() {
    for (script, config, covers) in [
        ("tsc -b", r#"{"files": [], "references": [{"path": "./p/web/"}]}"#, true),
        ("tsc -b", r#"{"files": [], "references": [{"path": "p/api"}]}"#, false),
        ("tsc -p p/api && tsc -p p/web --noEmit", r#"{"include": ["src"]}"#, true),
        ("tsc --noEmit", "{}", true),
        ("tsc --noEmit", r#"{"include": ["p/*/src"], "exclude": ["**/dist"]}"#, true),
        ("tsc --noEmit", r#"{"include": ["**/*.ts"], "exclude": ["p/web/**"]}"#, false),
        ("tsc --noEmit", r#"{"include": ["src", "*.ts"]}"#, false),
        ("pnpm -r typecheck", "{}", false),
    ] {
        let manifest = format!(r#"{{"scripts": {{"typecheck": "{script}"}}}}"#);
        let files = [
            ("package.json", &*manifest),
            ("tsconfig.json", config),
            ("p/web/tsconfig.json", "{}"),
            ("p/api/tsconfig.json", "{}"),
        ];
        let calls = calls("typecheck", "p/web/src/a.ts", &files);
        let expected = if covers { "root: npm run typecheck" } else { "web: tsc --noEmit" };
        assert!(calls.starts_with(expected), "{script}, {config}: {calls}");
    }
}

#[test]
fn mypy_checks_what_its_configuration_names() {
    assert_eq!(
        calls("typecheck", "a.py", &[("mypy.ini", "[mypy]\nstrict = true")]),
        "root: mypy ."
    );
    assert_eq!(calls("typecheck", "a.py", &[("mypy.ini", "[mypy]\nfiles = src")]), "root: mypy");
}

#[test]
fn poetrys_environment_for_this_very_project_supplies_the_tool() {
    let mut project = Project::new()
        .file("pyproject.toml", "[tool.poetry]\nname = 'My-Shop'\n[tool.mypy]")
        .file("poetry.lock", "");
    let cache = project.path("~/cache");
    for (name, sources) in [("a", "~/clone/src"), ("b", "src"), ("c", "trees/task/src")] {
        let environment = format!("~/cache/pypoetry/virtualenvs/my-shop-{name}-py3.12");
        let link = format!("{environment}/lib/python3.12/site-packages/my_shop.pth");
        project.write(&link, project.path(sources).to_str().unwrap());
        project = project
            .program_at(&format!("{environment}/bin/mypy"), &format!("echo from {name}; exit 1"));
    }
    let reply = turn(&project.env("XDG_CACHE_HOME", cache), "typecheck", "src/a.py", "");
    assert!(reply.reason().contains("from b"), "{reply}");
}

#[test]
fn linters_that_share_a_folder_all_run() {
    let configs =
        [("web/eslint.config.js", ""), ("web/.oxlintrc.json", "{}"), ("biome.json", "{}")];
    assert_snapshot!(calls("lint", "web/-a b.ts", &configs), @"web: oxlint --format=unix --no-error-on-unmatched-pattern ./-a b.ts; web: eslint --no-color ./-a b.ts");
}

#[test]
fn lint_sees_a_batch_together_and_formatted() {
    let project = Project::repository()
        .config("[format]\n[lint]\nrun = 'vet {files}'")
        .file("go.mod", "")
        .program("gofmt", "tr a-z A-Z")
        .program("vet", r#"! grep -H BAD "$@""#);
    for file in ["a.go", "b.go"] {
        project.write(file, "bad\n");
        assert!(project.run(after(edit(file))).is_silent());
    }
    assert_snapshot!(project.run(batch()), @"
    claude: gofmt reformatted a.go, b.go.
    vet failed:
    a.go:BAD
    b.go:BAD
    ");

    project.write("a.go", "GOOD\n");
    project.run(after(edit("a.go")));
    assert!(project.run(batch()).is_silent());
    assert_snapshot!(project.run(stop()), @"
    person: hookbelt lint: vet failed:
    b.go:BAD
    ");
    assert!(project.run(stop()).is_silent());
}

#[test]
fn a_fix_that_drops_an_import_is_taken_back() {
    let project = Project::new().program("mend", r#"text=$(grep -v unused $1); echo "$text" >$1"#);
    let lint = "lint --fix --run 'mend {files}'";
    assert_snapshot!(turn(&project, lint, "a.py", "import a\nunused = 1\n"), @"claude: mend fixed a.py. Read a file again before you edit it.");
    assert_eq!(project.read("a.py"), "import a\n");
    turn(&project, lint, "a.py", "import a\nimport unused\n");
    assert_eq!(project.read("a.py"), "import a\nimport unused\n");
}

#[test]
fn an_edit_that_arrives_while_a_fixer_reports_is_kept() {
    let project = Project::new().program("mend", "[ -e once ] && echo 'x = 2' >a.py; : >once");
    turn(&project, "lint --fix --run 'mend {files}'", "a.py", "x = 1\n");
    assert_eq!(project.read("a.py"), "x = 2\n");
}

#[test]
fn the_packages_that_use_a_changed_one_are_checked_too() {
    let package = |name: &str, used: &str| {
        let scripts = r#""scripts": {"test": "jest"}"#;
        format!(r#"{{"name": "{name}", {scripts}, "dependencies": {{"{used}": "*"}}}}"#)
    };
    let [core, ui, app, other] =
        [("core", "app"), ("ui", "core"), ("app", "ui"), ("other", "react")]
            .map(|(a, b)| package(a, b));
    for root in [
        ("package.json", r#"{"workspaces": ["p/*", "!p/old"]}"#),
        ("package.json", r#"{"workspaces": {"packages": ["./p/**", "!p/old"]}}"#),
        (
            "pnpm-workspace.yaml",
            "packages:\r\n  # all\r\n  - 'p/*'\r\n  - \"!p/old\"\r\nx:\r\n  - q/*",
        ),
    ] {
        let files = [
            root,
            ("p/core/package.json", &core),
            ("p/ui/package.json", &ui),
            ("p/app/package.json", &app),
            ("p/other/package.json", &other),
            ("p/old/package.json", &ui),
            ("q/fixture/package.json", &ui),
        ];
        let folders = |hook, file| {
            let calls = calls(hook, file, &files);
            calls.split("; ").map(|it| it.split(':').next().unwrap()).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(folders("run-tests", "p/core/a.ts"), "core ui app");
        assert_eq!(folders("run-tests", "p/core/a.test.ts"), "core");
        assert_eq!(folders("run-tests --exclude p/ui/", "p/core/a.ts"), "core app");
        assert_eq!(folders("run-tests --dependents=false", "p/core/a.ts"), "core");
    }
    let uv = [
        ("pyproject.toml", "[tool.uv.workspace]\nmembers = ['p/*']\n[tool.mypy]"),
        ("p/core/pyproject.toml", "project.name = 'core'"),
        ("p/app/pyproject.toml", "project = { name = 'app', dependencies = ['core'] }"),
    ];
    assert_eq!(calls("typecheck", "p/core/a.py", &uv), "root: mypy p/core; root: mypy p/app");
}

#[test]
fn a_pasted_check_and_its_namesake_under_run_both_see_every_change() {
    let project = Project::new()
        .config("[run-tests]")
        .file("go.mod", "")
        .program("go", "echo from go; exit 1")
        .program("junit", "echo from junit; exit 1");
    let hooks = ["run", "run-tests --files *.java --run junit", "run-tests --run 'junit -q'"];
    for file in ["a.go", "A.java"] {
        project.write(file, "");
        hooks.iter().for_each(|hook| drop(project.hook(hook, after(edit(file)))));
    }
    for (hook, tool) in hooks.into_iter().zip(["from go", "from junit", "from junit"]) {
        assert!(project.hook(hook, stop()).reason().contains(tool), "{hook}");
    }
}

#[test]
fn a_tool_of_your_own_gets_its_files_and_the_detected_ones_keep_the_rest() {
    for hook in ["lint", "typecheck", "run-tests"] {
        let config =
            format!("[[{hook}.tool]]\nfiles = ['*.sql', 'old/']\nrun = 'bun db {{files}}'");
        let files = [(".claude/hookbelt.toml", &*config), ("Cargo.toml", "")];
        assert_eq!(calls(hook, "db/a.sql", &files), "root: bun db db/a.sql");
        assert_eq!(calls(hook, "old/a.rs", &files), "root: bun db old/a.rs");
        assert!(calls(hook, "a.rs", &files).starts_with("root: cargo "));
        assert_eq!(calls(hook, "a.md", &files), "");
    }
}

#[test]
fn warnings_reach_claude_and_hold_no_commit_back() {
    let project = Project::repository()
        .config("[lint]\n[auto-commit]")
        .file(".oxlintrc.json", "{}")
        .program("oxlint", "echo 'a.ts:1:1: no debugger [Warning/eslint(no-debugger)]'");
    project.commit("chore: add oxlint");
    project.run(prompt("go"));
    project.claude_writes("run", "a.ts", "debugger;");
    assert!(project.run(batch()).for_claude().starts_with("oxlint warned:\na.ts:1:1"));
    project.run(stop());
    assert_eq!(project.status(), "");
}

#[test]
fn the_tests_wait_until_the_type_check_lets_claude_go() {
    let project = Project::new()
        .config("[typecheck]\nrun = 'types'\n[run-tests]\nrun = 'tests'")
        .program("types", "echo mismatch; exit 1")
        .program("tests", "echo wrong sum; exit 1")
        .file("a.ts", "1");
    project.run(after(edit("a.ts")));
    let first = project.run(stop());
    assert!(first.reason().contains("mismatch") && !first.reason().contains("sum"), "{first}");
    assert!(project.run(stop()).reason().contains("wrong sum"));
}
