//! `hookbelt add` and `hookbelt remove`.

use std::fs;

use hookbelt::commands::recipes::RECIPES;
use hookbelt::hooks::HOOKS;
use hookbelt::policy::Kind;
use insta::assert_snapshot;
use serde_json::json;

use crate::harness::Project;
use crate::harness::events::{bash, edit, session_start};

const CONFIG: &str = ".claude/hookbelt.toml";
const SETTINGS: &str = ".claude/settings.json";

fn bytes(project: &Project) -> [Option<Vec<u8>>; 2] {
    [CONFIG, SETTINGS].map(|name| fs::read(project.path(name)).ok())
}

/// As if the next command ran on a teammate's machine.
fn forget(project: &Project) {
    for cache in ["~/.cache", "~/Library", "~/AppData"] {
        let _ = fs::remove_dir_all(project.path(cache));
    }
}

fn succeeds(project: &Project, arguments: &str) {
    let output = project.cli(arguments);
    assert_eq!(output.code, 0, "{arguments}: {output}");
}

#[test]
fn add_then_remove_gives_back_the_original_bytes() {
    let sparse = || {
        Project::new()
            .file(CONFIG, "\u{feff}# mine\r\n")
            .file(SETTINGS, "{\"hooks\":{\"Stop\":[]}}")
    };
    for project in [Project::new(), sparse()] {
        let original = bytes(&project);
        for recipe in RECIPES {
            succeeds(&project, &format!("add {}", recipe.name));
            assert_ne!(bytes(&project), original, "{}", recipe.name);
            succeeds(&project, &format!("remove {}", recipe.name));
            assert_eq!(bytes(&project), original, "{}", recipe.name);
        }
    }
}

#[test]
fn it_does_so_on_another_machine_too() {
    let project = Project::new();
    succeeds(&project, "init");
    let original = [CONFIG, SETTINGS].map(|name| project.read(name));
    for recipe in RECIPES.iter().filter(|it| !original[0].contains(&format!("[{}]", it.name))) {
        succeeds(&project, &format!("add {}", recipe.name));
        forget(&project);
        succeeds(&project, &format!("remove {}", recipe.name));
        assert_eq!([CONFIG, SETTINGS].map(|name| project.read(name)), original, "{}", recipe.name);
    }
}

#[test]
fn a_recipe_joins_what_is_there_and_comments_stay() {
    let project = Project::new().config(
        "# Ours\n[protect] # on\ndeny = [\"gen/\"] # why\nreason = \"Mine.\"\n# last words\n",
    );
    assert!(
        project.cli("add frozen-folder log").stdout.contains("[protect] reason keeps the value")
    );
    assert_snapshot!(project.read(CONFIG), @r#"
    # Ours
    [protect] # on
    deny = ["gen/", "legacy/"] # why
    reason = "Mine."
    # last words

    [log]
    "#);
    assert_eq!(project.run(edit("legacy/a")).decision(), "deny");
    assert!(project.run(session_start("startup")).is_silent());
    succeeds(&project, "remove protect");
    assert_snapshot!(project.read(CONFIG), @r#"
    # Ours
    # off: [protect] # on
    # off: deny = ["gen/", "legacy/"] # why
    # off: reason = "Mine."
    # last words

    [log]
    "#);
    assert_eq!(project.run(edit("legacy/a")).decision(), "pass");
}

#[test]
fn add_brings_back_all_that_remove_turned_off() {
    for (hook, original) in [
        (
            "protect",
            "[protect]\r\n# frozen\r\ndeny = [\r\n  'a/', # why\r\n\r\n  'b/',\r\n]\r\n[log]",
        ),
        ("guard", "[guard] # since the outage\n"),
        ("guard", "[guard]\n# Ask Ada first.\n"),
        ("format", "[format]\n[log]\n[[format.tool]]\nfiles = '*.sql'\nrun = 'sqlfmt'\n"),
        ("compact-reminder", "[compact-reminder]\ntext = \'\'\'\n[a]\n\n# b\n\'\'\'\n"),
        (
            "rules",
            "[rules]\n[[rule]]\ncommand = 'a'\nname = 'a'\nask = 'A'\n[[rule]]\ncommand = 'a'\nname = 'b'\nask = 'B'\n",
        ),
    ] {
        let project = Project::new().config(original);
        succeeds(&project, &format!("remove {hook}"));
        assert!(project.cli("list").stdout.contains(&format!("off    {hook} ")), "{original}");
        forget(&project);
        succeeds(&project, &format!("add {hook}"));
        assert_eq!(project.read(CONFIG), original);
    }
}

#[test]
fn a_personal_section_that_is_turned_off_leaves_the_teams_on() {
    let rule = |name| format!("[[rule]]\nname = '{name}'\ncommand = '{name}'\ndeny = 'No.'\n");
    for (flag, file) in
        [("--local", ".claude/hookbelt.local.toml"), ("--user", "~/.claude/hookbelt.toml")]
    {
        let project = Project::new().config(&rule("npm")).file(file, rule("yarn"));
        let decisions = || ["npm", "yarn"].map(|it| project.run(bash(it)).decision().to_owned());
        succeeds(&project, &format!("remove {flag} rules"));
        assert_eq!(decisions(), ["deny", "pass"]);
        succeeds(&project, &format!("add {flag} rules"));
        assert_eq!(decisions(), ["deny", "deny"]);
    }
}

#[test]
fn removing_a_recipe_keeps_what_the_person_wrote_in_it() {
    let project = Project::new().config("[guard]\nno-commit-on = ['main']\n");
    succeeds(&project, "add use-bun frozen-folder team");
    let edited = project.read(CONFIG).replace("instead.", "please.");
    project.write(CONFIG, edited.replace("[\"legacy/\"]", "[\n  'gen/', # why\n  'legacy/',\n]"));
    let output = project.cli("remove use-bun team frozen-folder");
    assert!(output.stdout.contains("[guard] no-commit-on stays"), "{output}");
    let config = project.read(CONFIG);
    for kept in ["\nno-commit-on = ['main', \"master\"]\n", "# off: deny = \"This", "# why"] {
        assert!(config.contains(kept), "{kept}: {config}");
    }
    let decisions = ["gen/a", "legacy/a"].map(|it| project.run(edit(it)).decision().to_owned());
    assert_eq!(decisions, ["deny", "pass"]);
    succeeds(&project, "add use-bun");
    assert!(project.run(bash("npm i")).reason().contains("please."));
}

fn calling(commands: &[&str]) -> String {
    let handlers: Vec<_> =
        commands.iter().map(|it| json!({ "type": "command", "command": it })).collect();
    json!({ "hooks": { "PreToolUse": [{ "hooks": handlers }] } }).to_string()
}

#[test]
fn the_flags_of_a_pasted_hook_outlive_it() {
    let pasted = ["hookbelt protect --deny legacy/ --reason A", "hookbelt protect --reason B"];
    let project = Project::new().file(SETTINGS, calling(&pasted));
    succeeds(&project, "remove protect");
    assert!(!project.read(SETTINGS).contains("hookbelt"));
    assert!(project.read(CONFIG).contains(pasted[1]));
    succeeds(&project, "add protect");
    assert_eq!(project.run(edit("legacy/a")).decision(), "deny");

    let project = Project::new().file(SETTINGS, calling(&pasted));
    succeeds(&project, "remove --all");
    assert!(pasted.iter().all(|command| project.read(CONFIG).contains(command)));
}

#[test]
fn remove_all_keeps_the_persons_commands_whatever_they_are_called() {
    let theirs = [
        "./scripts/hookbelt-report.sh", "hookbelt-report", "hookbelt-protect.py", "hookbelt list",
        "hookbelt run && ./mine.sh",
    ];
    let ours = ["/opt/bin/hookbelt-protect", "hookbelt.exe guard", "hookbelt run"];
    let project = Project::new().file(SETTINGS, calling(&[&theirs[..], &ours[..]].concat()));
    let output = project.cli("remove --all");
    assert!(output.stdout.contains("keeps a command of yours"), "{output}");
    assert_eq!(project.read(SETTINGS), calling(&theirs));
}

#[test]
fn each_line_keeps_its_own_ending() {
    let original = "# Ours\r\n[guard]\n[protect]\r\ndeny = [\"gen/\"]\n# end";
    let project = Project::new().config(original);
    succeeds(&project, "add log");
    assert_eq!(project.read(CONFIG), format!("{original}\r\n\r\n[log]"));
    forget(&project);
    succeeds(&project, "remove log");
    assert_eq!(project.read(CONFIG), original);
}

#[test]
fn a_section_stays_while_another_recipe_needs_it() {
    let project = Project::new();
    succeeds(&project, "add node go");
    succeeds(&project, "remove node");
    let config = project.read(CONFIG);
    assert!(config.contains("[lint] # recipe: go") && !config.contains("[typecheck]"), "{config}");
}

#[test]
fn remove_all_takes_out_hookbelt_and_nothing_else() {
    let theirs = "{\n  \"hooks\": {\n    \"Stop\": [\n      { \"hooks\": [{ \"type\": \"command\", \"command\": \"echo hookbelt run\" }] }\n    ]\n  }\n}\n";
    let project = Project::new().file(SETTINGS, theirs);
    succeeds(&project, "init --strict");
    succeeds(&project, "add frontend finish-the-task");
    succeeds(&project, "remove --all");
    assert_eq!(project.read(SETTINGS), theirs);
    assert!(project.read(CONFIG).contains("[protect]"));
}

#[test]
fn print_shows_the_snippet_and_a_slip_gets_the_nearest_name() {
    let project = Project::new();
    assert!(project.cli("add --print protect").stdout.contains(r#""command": "hookbelt protect""#));
    assert!(project.cli("add fronted").stderr.contains("did you mean `frontend`?"));
    assert!(!project.cli("add xyzzy").stderr.contains("did you mean"));
    assert_eq!(bytes(&project), [None, None]);
}

#[test]
fn init_suggests_the_recipes_that_fit() {
    let project = Project::new().file("package.json", "{}").file("bun.lock", "");
    assert!(project.cli("init").stdout.contains("hookbelt add node use-bun\n"));
    assert!(
        project.cli("add node").stdout.contains("Turned on: typecheck, lint, run-tests, rules")
    );
    assert!(project.cli("init").stdout.contains("hookbelt add use-bun\n"));
}

#[test]
fn a_package_json_that_only_builds_assets_does_not_make_a_node_project() {
    for (marker, recipe) in [
        ("composer.json", "php"),
        ("Gemfile", "ruby"),
        ("Shop.sln", "dotnet"),
        ("build.gradle.kts", "java"),
    ] {
        let project = Project::new()
            .file(marker, "")
            .file("package.json", r#"{"scripts": {"build": "vite"}}"#);
        assert!(
            project.cli("init").stdout.contains(&format!("hookbelt add {recipe}\n")),
            "{marker}"
        );
        project.write("tsconfig.json", "{}");
        assert!(project.cli("init").stdout.contains(&format!("hookbelt add node {recipe}\n")));
    }
}

#[test]
fn remove_takes_the_starters_comments_along_and_names_what_keeps_a_hook_on() {
    let project = Project::new();
    succeeds(&project, "init --user");
    succeeds(&project, "init");
    let output = project.cli("remove protect");
    assert!(output.stdout.contains("hookbelt.toml: hookbelt remove --user protect"), "{output}");
    let config = project.read(CONFIG);
    assert!(config.contains("\"\n\n# Stop destructive commands\n[guard]"), "{config}");
}

#[test]
fn a_hooks_options_may_follow_it() {
    let project = Project::new().config("[protect]\ndeny = ['gen/']\nreason = 'Old.' # why\n");
    succeeds(&project, "add protect --deny legacy/ --reason 'Say \"no\".'");
    succeeds(&project, "add lint --run 'tool --strict' --timeout 5 --block false");
    succeeds(&project, "add lint --run other");
    succeeds(&project, "add rules --name use-bun --command npm --deny 'Use Bun.'");
    assert_snapshot!(project.read(CONFIG), @r#"
    [protect]
    deny = ['gen/', "legacy/"]
    reason = 'Say "no".' # why

    [lint]
    run = ["other"]
    timeout = 5
    block = false

    [[rule]]
    name = "use-bun"
    command = ["npm"]
    deny = "Use Bun."
    "#);
    assert_eq!(project.run(edit("legacy/a")).decision(), "deny");
    let before = bytes(&project);
    for (arguments, cause) in [
        ("add guard --hide x", "guard has no option `--hide`"),
        ("add protect guard --deny x", "add that hook alone"),
        ("add protect --deny a[", "invalid range pattern"),
        ("add lint --timeout soon", "takes a whole number"),
    ] {
        let output = project.cli(arguments);
        assert!(output.code == 1 && output.stderr.contains(cause), "{output}");
    }
    assert_eq!(bytes(&project), before);
}

#[test]
fn options_of_one_name_are_alike_as_flags() {
    let options: Vec<_> = HOOKS.iter().flat_map(|hook| hook.options).collect();
    let is_switch = |kind| matches!(kind, Kind::Flag);
    for option in &options {
        let mut namesakes = options.iter().filter(|other| other.name == option.name);
        assert!(
            namesakes.all(|it| is_switch(it.kind) == is_switch(option.kind)),
            "{}",
            option.name
        );
    }
}

#[test]
fn local_settings_that_register_run_follow_the_teams() {
    const LOCAL: &str = ".claude/settings.local.json";
    let project = Project::repository();
    succeeds(&project, "init");
    succeeds(&project, "init --local");
    let original = project.read(LOCAL);
    succeeds(&project, "add backup-transcript");
    assert!(project.read(LOCAL).contains("PreCompact"));
    succeeds(&project, "remove backup-transcript");
    assert_eq!(project.read(LOCAL), original);
}

#[test]
fn remove_all_leaves_no_call_in_the_project_and_names_the_users() {
    let project = Project::repository();
    for arguments in ["init --git-hooks", "init --local", "init --user"] {
        succeeds(&project, arguments);
    }
    let edited = project.read(".git/hooks/commit-msg") + "# mine\n";
    project.write(".git/hooks/commit-msg", &edited);
    succeeds(&project, "remove --all --dry-run");
    assert!(project.read(".claude/settings.local.json").contains("hookbelt"));
    let output = project.cli("remove --all");
    assert!(
        output.stdout.ends_with("still calls hookbelt: hookbelt remove --user --all\n"),
        "{output}"
    );
    for settings in [SETTINGS, ".claude/settings.local.json"] {
        assert!(!project.read(settings).contains("hookbelt"), "{settings}");
    }
    assert!(!project.path(".git/hooks/pre-commit").exists());
    assert_eq!(project.read(".git/hooks/commit-msg"), edited);
}

#[test]
fn a_hook_that_is_not_written_as_a_section_is_left_to_the_person() {
    let original = "protect.deny = ['a/']\nguard = { warn = ['shred'] }\n";
    let project = Project::new().config(original);
    assert!(project.cli("add protect guard").stdout.contains("guard was on already"));
    for arguments in ["remove guard", "add guard --allow shred"] {
        let output = project.cli(arguments);
        assert!(
            output.code == 1 && output.stderr.contains("toml:2: `guard` is not written"),
            "{output}"
        );
    }
    assert_eq!(project.read(CONFIG), original);
}

#[test]
fn an_edited_plugin_is_neither_replaced_nor_deleted() {
    const PLUGIN: &str = ".opencode/plugins/hookbelt.js";
    let project = Project::new();
    succeeds(&project, "init --agent opencode");
    let fresh = project.read(PLUGIN);
    for edited in [format!("{fresh}// mine\n"), format!("// mine\n{fresh}")] {
        project.write(PLUGIN, &edited);
        for arguments in ["add lint", "init --agent opencode", "remove --all"] {
            let output = project.cli(arguments);
            assert!(output.stdout.contains(" your"), "{output}");
            assert_eq!(project.read(PLUGIN), edited);
        }
    }
    project.write(PLUGIN, fresh.replace('\n', "\r\n"));
    succeeds(&project, "remove --all");
    assert!(!project.path(PLUGIN).exists());
}

#[test]
fn a_project_for_another_agent_is_judged_by_that_agent() {
    let project =
        Project::new().file(".codex/hooks.json", calling(&["hookbelt protect --agent codex"]));
    succeeds(&project, "init --agent codex");
    assert!(!project.cli("list").stdout.contains("will not run"));
    assert!(project.cli("add --user notify").stdout.contains("init --user --agent codex"));
    assert!(project.cli("remove --all").stdout.contains("hooks.json keeps something of yours"));
}

#[test]
fn removing_the_last_hook_also_unregisters_what_an_earlier_version_of_it_needed() {
    let run = json!([{ "hooks": [{ "type": "command", "command": "hookbelt run" }] }]);
    let settings = json!({ "hooks": { "PostToolBatch": run, "Stop": run } });
    let project = Project::new().config("[auto-commit]\n").file(SETTINGS, settings.to_string());
    succeeds(&project, "remove auto-commit");
    assert!(!project.read(SETTINGS).contains("hookbelt"));
}

#[test]
fn an_exception_that_has_no_effect_gets_a_warning() {
    let project = Project::new().config("[protect]\ndeny = ['legacy/']\n");
    let warns = |line| project.cli(line).stdout.contains("stays protected: another file lists");
    assert!(warns("add --local protect --allow legacy/"));
    assert!(!warns("add --local protect --allow .env.test"));
    assert!(!warns("add protect --allow legacy/notes.md"));
}
