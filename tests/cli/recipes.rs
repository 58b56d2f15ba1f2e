//! Each recipe, copied into a project, is called as the client would call it and does its job.

use hookbelt::agents::claude::settings::hookbelt_arguments;
use hookbelt::agents::claude::{Matcher, not_installed};
use hookbelt::commands::recipes::{self, RECIPES};
use hookbelt::engine::{self, Caller};
use hookbelt::hooks::{HOOKS, Hook};
use serde_json::{Value, json};

use crate::harness::events::{after, bash, batch, edit, prompt, session_start, stop, write};
use crate::harness::{HOOKBELT, Project, Reply, assert_generated};

struct Installed {
    project: Project,
    settings: Value,
}

impl Installed {
    fn new(name: &str, project: Project) -> Self {
        let recipe = recipes::find(name).unwrap();
        let project = project.file(".claude/settings.json", recipe.settings);
        let project = if recipe.is_hook() { project } else { project.config(recipe.config) };
        Self { project, settings: serde_json::from_str(recipe.settings).unwrap() }
    }

    /// All that the handlers which are registered for these events reply.
    fn play(&self, events: &[Value]) -> String {
        let mut replies = String::new();
        for event in events {
            let subject =
                event["tool_name"].as_str().or(event["source"].as_str()).unwrap_or_default();
            let groups =
                self.settings["hooks"][event["hook_event_name"].as_str().unwrap()].as_array();
            let groups = groups
                .into_iter()
                .flatten()
                .filter(|it| Matcher::new(it["matcher"].as_str().unwrap_or("")).covers(subject));
            for handler in groups.flat_map(|group| group["hooks"].as_array().unwrap()) {
                if not_installed::is_notice(handler) {
                    continue;
                }
                let mut command = self.project.command(HOOKBELT);
                command.args(hookbelt_arguments(handler).unwrap());
                let output =
                    self.project.finish(command, self.project.payload(event.clone()).as_bytes());
                replies += &format!("{}\n", Reply::from(output));
            }
        }
        replies
    }

    /// A whole turn in which Claude writes one file.
    fn turn(&self, file: &str, content: &str) -> String {
        let before = self.play(&[prompt("Go"), write(file, content)]);
        self.project.write(file, content);
        before + &self.play(&[after(write(file, content)), batch(), stop()])
    }
}

/// A recipe may differ from this first draft, for instance to show an option.
fn draft(hook: &'static Hook) -> String {
    let mut config = engine::empty_policy();
    config.add_flags(hook.name, Ok(Default::default()));
    let mut settings = json!({ "hooks": {} });
    for need in engine::needs(Caller::Pasted(hook), &config) {
        let mut group = need.matcher().map_or(json!({}), |matcher| json!({ "matcher": matcher }));
        group["hooks"] =
            json!([{ "type": "command", "command": format!("hookbelt {}", hook.name) }]);
        settings["hooks"][need.event] = json!([group]);
    }
    format!("{settings:#}\n")
}

#[test]
fn every_hook_has_a_recipe() {
    for hook in HOOKS {
        match recipes::find(hook.name) {
            Ok(recipe) => assert!(recipe.settings.contains(&format!("\"hookbelt {}", hook.name))),
            Err(_) => {
                assert_generated(&format!("recipes/{}/settings.json", hook.name), &draft(hook))
            }
        }
    }
}

#[test]
fn a_sets_settings_are_what_add_registers() {
    for recipe in RECIPES.iter().filter(|recipe| !recipe.is_hook()) {
        let project = Project::new();
        assert_eq!(project.cli(&format!("add {}", recipe.name)).code, 0);
        assert_generated(
            &format!("recipes/{}/settings.json", recipe.name),
            &project.read(".claude/settings.json"),
        );
    }
}

#[test]
fn every_recipe_passes_doctor_and_its_own_examples() {
    for recipe in RECIPES {
        let installed = Installed::new(recipe.name, Project::new());
        for command in ["doctor", "try rules"] {
            let output = installed.project.cli(command);
            assert_eq!(output.code, 0, "{}: {output}", recipe.name);
            assert!(!output.stdout.contains("not-registered"), "{}: {output}", recipe.name);
        }
    }
}

#[test]
fn recipes_that_answer_an_event_say_what_they_should() {
    let token = ["ghp", "_", "Zq8Kd3mVx7Lw2Rt9Yb4Nc6Hs1Jf5Pg0Ae8Uo"].concat();
    let commit = |message: &str| bash(&format!("git add -A && git commit -m '{message}'"));
    for (name, event, expected) in [
        ("protect", edit(".env"), "deny"),
        ("guard", bash("git push --force origin topic"), "ask"),
        ("secrets", write("a.ts", &token), "deny"),
        ("commit-lint", commit("Stuff"), "deny"),
        ("commit-check", commit("fix: a"), "conflict marker"),
        ("rules", bash("npm publish"), "ask"),
        ("approve", bash("npm test"), "allow"),
        ("compact-reminder", session_start("compact"), "chore: start"),
        ("inject-context", session_start("startup"), "main"),
        ("inject-todo", prompt("Go"), "Refunds"),
        ("git-dirty", stop(), "TODO.md"),
        ("notify", stop(), "terminal"),
        ("team", commit("fix: a"), "no-commit-on"),
        ("frozen-folder", edit("legacy/a.ts"), "frozen"),
        ("commit-style", commit("fix: round the total."), "fix: Round the total"),
        ("release-gates", commit("fix: a"), "VERSION"),
        ("use-bun", bash("npm install"), "uses Bun"),
        ("approve-tests", bash("cargo test | tail"), "allow"),
        ("slack", stop(), "SLACK_WEBHOOK_URL is not set"),
        ("node", write("a.test.ts", "it.only('a')"), "skips every other test"),
        ("python", write("a.py", "breakpoint()"), "hangs the tests"),
        ("go", edit("a.pb.go"), "generated"),
        ("frontend", edit(".env"), "deny"),
    ] {
        let project =
            Project::repository().env("SSH_TTY", "remote").file("TODO.md", "- [ ] Refunds\n").file(
                "guide/a.md",
                ["<<<<<<<", " HEAD\n", "=======\n", ">>>>>>>", " other\n"].concat(),
            );
        let replies = Installed::new(name, project).play(&[event]);
        assert!(replies.contains(expected), "{name}: {replies}");
    }
}

#[test]
fn recipes_that_keep_records_leave_them() {
    let installed = |name| Installed::new(name, Project::repository());
    let log = installed("log");
    log.turn("a.txt", "a\n");
    assert!(log.project.read(".claude/change-log.txt").contains("a.txt"));

    let stage = installed("auto-stage");
    stage.turn("a.txt", "a\n");
    assert_eq!(stage.project.git(&["diff", "--cached", "--name-only"]), "a.txt\n");

    let commit = installed("auto-commit");
    commit.turn("a.txt", "a\n");
    assert_eq!(commit.project.git(&["show", "--format=", "--name-only"]), "a.txt\n");

    let project = Project::new()
        .file(".env", "PORT=1\n")
        .file(".env.claude", "PORT=1\n")
        .file("~/env.sh", "");
    let exports = project.path("~/env.sh");
    let load = Installed::new("load-env", project.env("CLAUDE_ENV_FILE", exports));
    load.play(&[session_start("startup")]);
    assert!(load.project.read("~/env.sh").contains("PORT"));

    let backup = Installed::new(
        "backup-transcript",
        Project::new().config("[backup-transcript]\ndir = '~/copies'").file("~/t.jsonl", "{}\n"),
    );
    backup.play(&[json!({ "hook_event_name": "PreCompact", "transcript_path": backup.project.path("~/t.jsonl") })]);
    assert_eq!(backup.project.path("~/copies").read_dir().unwrap().count(), 1);
}

#[test]
#[cfg(unix)]
#[ignore = "needs rustfmt, clippy and cargo"]
fn recipes_that_run_tools_find_the_projects_own() {
    const UNTIDY: &str = "pub fn a( ){let unused=1;}\n#[test]fn fails(){panic!(\"on purpose\")}\n";
    for (name, source, expected) in [
        ("format", UNTIDY, "src/lib.rs"),
        ("lint", "pub fn a() -> bool { 1 == 1 }\n", "equal expressions"),
        ("typecheck", "pub fn a() -> u8 { \"\" }\n", "mismatched types"),
        ("run-tests", UNTIDY, "on purpose"),
        ("rust", UNTIDY, "on purpose"),
    ] {
        let project = Project::repository()
            .file("Cargo.toml", "[package]\nname = 'shop'\nedition = '2021'\n");
        let replies = Installed::new(name, project).turn("src/lib.rs", source);
        assert!(replies.contains(expected), "{name}: {replies}");
    }
}

#[test]
#[cfg(unix)]
#[ignore = "needs prettier and eslint"]
fn frontend_formats_fixes_logs_and_notifies_in_a_package_with_its_own_rules() {
    let rules =
        "export default [{ rules: { 'no-var': 2, 'prefer-const': 2, 'no-unused-vars': 2 } }];";
    let project = Project::repository()
        .npm("prettier")
        .npm("eslint")
        .env("SSH_TTY", "remote")
        .file("web/eslint.config.mjs", rules);
    let installed = Installed::new("frontend", project);
    let replies = installed.turn("web/a.js", "import  a from 'a'\nvar c=2\nf(c)\n");
    assert_eq!(installed.project.read("web/a.js"), "import a from \"a\";\nlet c = 2;\nf(c);\n");
    for expected in
        ["prettier reformatted", "eslint fixed", "'a' is defined", "leave it in", "terminal"]
    {
        assert!(replies.contains(expected), "{expected}: {replies}");
    }
    assert!(installed.project.read(".claude/change-log.txt").contains("web/a.js"));
}
