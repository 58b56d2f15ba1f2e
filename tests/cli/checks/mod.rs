#[cfg(unix)]
mod baseline;
#[cfg(unix)]
mod choice;
#[cfg(unix)]
mod ecosystems;
#[cfg(unix)]
mod real;
#[cfg(unix)]
mod turns;
#[cfg(unix)]
mod warm;

use insta::assert_snapshot;

use crate::harness::events::{after, edit, prompt, stop};
use crate::harness::{Project, Reply};

/// A whole turn in which Claude writes one file, as a pasted hook sees it. Returns the reply that
/// has the result: to the edit for lint, else to Stop.
fn turn(project: &Project, hook: &str, file: &str, text: &str) -> Reply {
    assert!(project.hook(hook, prompt("go")).is_silent());
    project.write(file, text);
    let reply = project.hook(hook, after(edit(file)));
    if hook.starts_with("lint") {
        return reply;
    }
    assert!(reply.is_silent(), "{reply}");
    project.hook(hook, stop())
}

#[test]
fn a_project_with_no_tools_gets_no_check() {
    let placeholder = r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;
    let project = Project::new().file("package.json", placeholder);
    for hook in ["lint", "typecheck", "run-tests"] {
        for file in ["a.ts", "a.py", "a.rs", "a.go"] {
            assert!(turn(&project, hook, file, "x").is_silent(), "{hook} {file}");
        }
    }
}

#[test]
fn a_missing_tool_is_no_failure_and_is_named_once() {
    let project = Project::new().env("PATH", "").file("web/tsconfig.json", "{}");
    assert_snapshot!(turn(&project, "typecheck", "web/a.ts", "1"), @"person: hookbelt typecheck: cannot run tsc (web/tsconfig.json): tsc is not installed, or not on PATH.");
    assert!(turn(&project, "typecheck", "web/a.ts", "2").is_silent());
}

#[test]
fn a_command_of_your_own_decides_by_its_exit_code() {
    let project = Project::new();
    assert!(turn(&project, "run-tests --run 'hookbelt --version'", "a.txt", "1").is_silent());
    let reply = turn(&project, "run-tests --run 'hookbelt no-such-command'", "a.txt", "2");
    assert_eq!(reply.decision(), "block");
    assert!(reply.reason().starts_with("hookbelt run-tests: hookbelt no-such-command failed:\n"));
}

#[test]
fn a_watch_mode_never_starts() {
    let scripts = ["jest --watchAll", "tsc && vitest watch", "npm run unit", "ng test", "mocha -w"];
    for script in scripts {
        let scripts = serde_json::json!({ "scripts": { "test": script, "unit": "jest --watch" } });
        let project = Project::new().file("package.json", scripts.to_string());
        let reply = turn(&project, "run-tests", "a.ts", "1");
        assert!(reply.for_person().contains("would watch for changes"), "{script}: {reply}");
    }
    let reply = turn(&Project::new(), "typecheck --run 'tsc -w'", "a.ts", "1");
    assert!(reply.for_person().contains("`tsc -w` would watch for changes"), "{reply}");
}
