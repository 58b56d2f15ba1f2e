//! The warm prettier must be invisible.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{fs, thread};

use super::{edited, formatted};
use crate::harness::Project;
use crate::harness::events::{after, batch, edit, session_start};
use crate::harness::tools::{eventually, is_running, node_modules, signal};
use crate::harness::warm::{WITNESS, Warm};

const VERSIONS: [&str; 2] = ["prettier", "prettier2"];

impl Warm {
    fn prettier(version: &str) -> Self {
        let project = Project::repository().npm(version).file("witness.cjs", WITNESS);
        Self(project.file("prettier.config.cjs", config("{}")))
    }

    #[track_caller]
    fn assert_gives(&self, tidy: &str) {
        assert_eq!(formatted(self, "src/a.ts", "if (a) {  f('b') }\n"), tidy);
    }
}

const TIDY: &str = "if (a) {\n  f(\"b\");\n}\n";

fn config(options: &str) -> String {
    format!("require('./witness.cjs'); module.exports = {options};")
}

#[test]
#[ignore = "needs prettier"]
fn one_worker_starts_with_the_session_and_serves_every_edit() {
    for version in VERSIONS {
        let project = Warm::prettier(version);
        assert!(project.hook("format", session_start("startup")).is_silent());
        eventually("prettier is loaded", || project.loads("warm").len() == 1);
        for number in 0..10 {
            project.write(&format!("[id]/-{number} 中.ts"), "let  a=`\u{2028}`");
        }
        thread::scope(|scope| {
            for number in 0..20 {
                let (project, file) = (&project, format!("[id]/-{} 中.ts", number % 10));
                scope.spawn(move || assert_eq!(edited(project, &file).for_person(), ""));
            }
        });
        for number in 0..10 {
            assert_eq!(project.read(&format!("[id]/-{number} 中.ts")), "let a = `\u{2028}`;\n");
        }
        assert_eq!(formatted(&project, "notes.xyz", "a  b"), "a  b");
        project.write("broken.ts", "let  a = {\n");
        assert!(edited(&project, "broken.ts").for_claude().contains("SyntaxError: '}' expected"));

        let mut workers = project.loads("warm");
        workers.dedup();
        assert_eq!((workers.len(), project.loads("plain").len()), (1, 0), "{version}");
        let mode = fs::metadata(project.cache().join("warm")).unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o700);
    }
}

#[test]
#[ignore = "needs prettier"]
fn a_changed_setting_counts_from_the_next_edit() {
    for version in VERSIONS {
        let project = Warm::prettier(version);
        project.assert_gives(TIDY);
        project.write(".editorconfig", "[*.ts]\nindent_size = 4");
        project.assert_gives("if (a) {\n    f(\"b\");\n}\n");
        fs::remove_file(project.path(".editorconfig")).unwrap();

        project.write("base.cjs", "module.exports = { semi: false };");
        project.write("prettier.config.cjs", config("require('./base.cjs')"));
        project.assert_gives("if (a) {\n  f(\"b\")\n}\n");
        project.write(
            "base.cjs",
            "module.exports = JSON.parse(require('fs').readFileSync('style.txt'));",
        );
        for (width, tidy) in [(1, "if (a) {\n f(\"b\");\n}\n"), (2, TIDY)] {
            project.write("style.txt", format!(r#"{{"tabWidth": {width}}}"#));
            project.assert_gives(tidy);
        }

        project.write(
            "src/.prettierrc",
            "overrides: [{ files: '*.ts', options: { singleQuote: true } }]",
        );
        project.assert_gives("if (a) {\n  f('b');\n}\n");
        project.write(".prettierignore", "a.ts");
        project.assert_gives("if (a) {  f('b') }\n");
        project.write(".prettierignore", "b.ts");
        project.assert_gives("if (a) {\n  f('b');\n}\n");
        assert_eq!(project.loads("plain").len(), 0, "{version}");
    }
}

#[test]
#[ignore = "needs prettier"]
fn a_changed_module_plugin_or_version_counts_from_the_next_edit() {
    let project = Warm::prettier("prettier");
    project.write(
        "src/prettier.config.mjs",
        "import '../witness.cjs'; export { default } from './base.mjs';",
    );
    for (options, tidy) in
        [("{ semi: false }", "if (a) {\n  f(\"b\")\n}\n"), ("{ semi: true  }", TIDY)]
    {
        project.write("src/base.mjs", format!("export default {options};"));
        project.assert_gives(tidy);
    }

    project.write("prettier.config.cjs", config("{ plugins: ['stamp'] }"));
    for version in ["one", "two"] {
        let plugin = format!(
            "export const languages = [{{ name: 'x', extensions: ['.x'], parsers: ['x'] }}];
             export const parsers = {{ x: {{ parse: () => ({{}}), astFormat: 'x', locStart: () => 0, locEnd: () => 0 }} }};
             export const printers = {{ x: {{ print: () => '{version}' }} }};"
        );
        project.write(&format!("store/{version}/index.mjs"), plugin);
        project.write(&format!("store/{version}/package.json"), r#"{"main": "index.mjs"}"#);
        project.link("node_modules/stamp", project.path(&format!("store/{version}")));
        assert_eq!(formatted(&project, "a.x", "text"), version);
    }

    // The default for trailing commas changed with version 3.
    project.write("prettier.config.cjs", config("{ printWidth: 5 }"));
    assert_eq!(formatted(&project, "b.ts", "call(a)"), "call(\n  a,\n);\n");
    project.link("node_modules/prettier", node_modules().join("prettier2"));
    assert_eq!(formatted(&project, "b.ts", "call(a)"), "call(\n  a\n);\n");
    assert_eq!(project.loads("plain").len(), 0);
}

const NO_SEMI: &str = "if (a) {\n  f(\"b\")\n}\n";

#[test]
#[ignore = "needs prettier"]
fn a_link_that_is_pointed_elsewhere_counts_from_the_next_edit() {
    for (version, name, text) in [
        ("prettier2", "prettier.config.cjs", "module.exports = require('@acme/style');"),
        ("prettier", "prettier.config.cjs", "module.exports = require('@acme/style');"),
        ("prettier", "prettier.config.cjs", "module.exports = require('./style/index');"),
        ("prettier", "prettier.config.mjs", "export { default } from '@acme/style';"),
        ("prettier", ".prettierrc", "\"@acme/style\""),
    ] {
        let project = Warm::prettier(version);
        project.write(&format!("src/{name}"), text);
        for semi in [true, false] {
            project.write(&format!("store/{semi}/index.js"), format!("exports.semi = {semi};"));
        }
        for (semi, tidy) in [(true, TIDY), (false, NO_SEMI)] {
            for link in ["node_modules/@acme/style", "src/style"] {
                project.link(link, project.path(&format!("store/{semi}")));
            }
            project.assert_gives(tidy);
        }
    }
}

#[test]
#[ignore = "needs prettier"]
fn whatever_a_script_of_settings_looks_at_counts_from_the_next_edit() {
    for question in [
        "require('fs').readdirSync('flags').length < 2",
        "!require('fs').statSync('flags/new', { throwIfNoEntry: false })",
        "!String(require('child_process').execSync('ls flags')).includes('new')",
        "!process.env.NO_SEMI",
    ] {
        let project = Warm::prettier("prettier");
        project.write("prettier.config.cjs", config(&format!("{{ semi: {question} }}")));
        project.write("flags/old", "");
        project.assert_gives(TIDY);
        project.write("flags/new", "");
        let mut hook = project.hookbelt("format");
        hook.env("NO_SEMI", "1");
        project.finish(hook, project.payload(after(edit("src/a.ts"))).as_bytes());
        assert_eq!(project.read("src/a.ts"), NO_SEMI, "{question}");
        assert_eq!(project.loads("plain").len(), 0);
    }
}

#[test]
#[ignore = "needs prettier"]
fn a_slow_node_is_waited_for_and_a_frozen_or_bloated_one_is_replaced() {
    let project = Warm::prettier("prettier");
    project.assert_gives(TIDY);
    let slow = "for (const end = Date.now() + 1800; Date.now() < end; );";
    let greedy = "globalThis.kept = Buffer.alloc(200e6, 1);";
    project.write("big/prettier.config.cjs", format!("{slow} {greedy} module.exports = {{}};"));
    // The first request for a folder adds its settings to those that Node has.
    assert_eq!(formatted(&project, "big/a.ts", "a"), "a;\n");
    assert_eq!((project.loads("warm").len(), project.loads("plain").len()), (1, 0));
    eventually("a fresh Node starts", || project.loads("warm").len() == 2);
    assert!(!is_running(&project.loads("warm")[0]));

    project.assert_gives(TIDY);
    let frozen = project.loads("warm").pop().unwrap();
    signal("STOP", &frozen);
    project.assert_gives(TIDY);
    eventually("the frozen Node ends", || !is_running(&frozen));
}

#[test]
#[ignore = "needs prettier"]
fn a_worker_that_crashes_or_hangs_costs_no_edit() {
    let deadlock = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);";
    for trouble in ["process.exit(1)", "for (;;);", deadlock] {
        let project = Warm::prettier("prettier");
        // No deadline would end it.
        project.write(".claude/hookbelt.toml", "[format]\ntimeout = 6000");
        project.write("witness.cjs", format!("{WITNESS} if (isWarm) {trouble}"));
        project.assert_gives(TIDY);
        assert!(!project.loads("plain").is_empty(), "{trouble}");
        eventually("Node ends", || !is_running(&project.loads("warm")[0]));
    }
}

#[test]
#[ignore = "needs prettier"]
fn plugins_that_are_only_slow_to_load_get_their_time_at_the_next_edit() {
    let project = Warm::prettier("prettier");
    project.write(
        "witness.cjs",
        format!(
            "{WITNESS} while (isWarm && process.cpuUsage().user + process.cpuUsage().system < 4e6);"
        ),
    );
    project.assert_gives(TIDY);
    let plain_runs = project.loads("plain").len();
    project.assert_gives(TIDY);
    assert!(plain_runs > 0 && project.loads("plain").len() == plain_runs);
}

#[test]
#[ignore = "needs prettier"]
fn a_supervisor_that_is_killed_or_frozen_is_replaced_and_leaves_no_orphan() {
    let project = Warm::prettier("prettier");
    project.write("witness.cjs", format!("{WITNESS} if (isWarm) for (;;);"));
    project.hook("format", session_start("startup"));
    eventually("Node spins", || project.loads("warm").len() == 1);
    signal("KILL", &project.supervisor().unwrap());
    eventually("Node ends", || !is_running(&project.loads("warm")[0]));

    project.write("witness.cjs", WITNESS);
    project.assert_gives(TIDY);
    assert_eq!(project.loads("plain").len(), 0);

    let frozen = project.supervisor().unwrap();
    signal("STOP", &frozen);
    project.assert_gives(TIDY);
    let plain_runs = project.loads("plain").len();
    project.assert_gives(TIDY);
    signal("CONT", &frozen);
    assert!(plain_runs > 0 && project.loads("plain").len() == plain_runs);
    eventually("the old supervisor ends", || !is_running(&frozen));
    assert!(is_running(&project.supervisor().unwrap()));
}

#[test]
#[ignore = "needs prettier"]
fn an_idle_worker_ends() {
    let project = Warm::prettier("prettier");
    project.write(".claude/hookbelt.toml", "[format]\nwarm-seconds = 1");
    project.assert_gives(TIDY);
    eventually("it ends", || {
        project.supervisor().is_none() && !is_running(&project.loads("warm")[0])
    });
}

#[test]
#[ignore = "needs prettier"]
fn nothing_stays_when_it_is_off_and_one_node_serves_a_batch() {
    let project = Warm::prettier("prettier");
    project.write(".claude/hookbelt.toml", "[format]\nwarm = false");
    assert!(project.hook("format", session_start("startup")).is_silent());
    for file in ["a.ts", "b.ts"] {
        project.claude_writes("run", file, "let  a");
    }
    assert_eq!(project.run(batch()).for_claude(), "prettier reformatted a.ts, b.ts.");
    let nodes = project.loads("warm");
    assert_eq!((nodes.len(), project.loads("plain").len()), (1, 0));
    assert!(!is_running(&nodes[0]) && project.supervisor().is_none());
}

#[test]
#[ignore = "needs prettier"]
fn there_is_no_worker_where_it_has_no_place() {
    let project = Warm::prettier("prettier");
    project.block_state();
    assert!(project.hook("format", session_start("startup")).is_silent());
    project.assert_gives(TIDY);
    assert!(project.loads("warm").is_empty());
}

#[test]
#[ignore = "needs prettier and its organize-imports plugin"]
fn an_import_that_is_not_used_yet_survives_a_plugin_that_drops_them() {
    for warm in [true, false] {
        let project = Warm::prettier("prettier");
        let plugin = "prettier-plugin-organize-imports";
        project.link(
            &format!("node_modules/{plugin}"),
            node_modules().join(format!("../../plugins/node_modules/{plugin}")),
        );
        project.write("package.json", format!(r#"{{"devDependencies": {{"{plugin}": "*"}}}}"#));
        project.write("prettier.config.cjs", config(&format!("{{ plugins: ['{plugin}'] }}")));
        project.write(".claude/hookbelt.toml", format!("[format]\nwarm = {warm}"));
        let sorted = "import a from \"a\";\nimport b from \"b\";\n";
        assert_eq!(formatted(&project, "a.ts", "import b from 'b'\nimport a from 'a'\n"), sorted);
    }
}

#[test]
#[ignore = "needs prettier"]
fn its_output_is_the_commands_on_hundreds_of_real_files() {
    let mut samples = Vec::new();
    collect(&node_modules(), &mut samples);
    let samples: Vec<_> = samples.iter().step_by(samples.len() / 400).collect();
    let name = |number, path: &Path| {
        format!("src/{}/{number}/{}", number % 4, path.file_name().unwrap().display())
    };
    for version in VERSIONS {
        let [warm, plain] = [(); 2].map(|()| Warm::prettier(version));
        for project in [&warm, &plain] {
            let overrides = "{ semi: false, overrides: [{ files: 'src/1/**', options: { printWidth: 60, proseWrap: 'always' } }] }";
            project.write("prettier.config.cjs", config(overrides));
            project.write(
                ".editorconfig",
                "[src/2/**]\nindent_style = tab\nend_of_line = crlf\nmax_line_length = 110",
            );
            project.write(".prettierignore", "src/3/*7/\n");
            project.write(".claude/hookbelt.toml", "[format]\ntimeout = 600");
            for (number, sample) in samples.iter().enumerate() {
                project.write(&name(number, sample), fs::read(sample).unwrap());
            }
        }
        let command = if version == "prettier" { "bin/prettier.cjs" } else { "bin-prettier.js" };
        let mut prettier = plain.command("node");
        prettier.arg(node_modules().join(version).join(command)).args(["--write", "src"]);
        plain.finish(prettier, b"");
        for (number, sample) in samples.iter().enumerate() {
            warm.run(after(edit(&name(number, sample))));
        }
        assert_eq!(warm.run(batch()).for_person(), "");

        let mut changed = 0;
        for (number, sample) in samples.iter().enumerate() {
            let [ours, theirs] =
                [&warm, &plain].map(|it| fs::read(it.path(&name(number, sample))).unwrap());
            assert!(ours == theirs, "{version} differs on {}", sample.display());
            changed += usize::from(ours != fs::read(sample).unwrap());
        }
        assert!(changed > 250, "only {changed} of {} files changed", samples.len());
        assert_eq!(warm.loads("plain").len(), 0);
    }
}

fn collect(folder: &Path, samples: &mut Vec<PathBuf>) {
    let mut entries: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    entries.sort();
    for path in entries.into_iter().filter(|path| !path.is_symlink()) {
        let kinds = ["js", "mjs", "cjs", "ts", "json", "md", "yml", "css", "html"];
        if path.is_dir() {
            collect(&path, samples);
        } else if kinds.iter().any(|kind| path.extension() == Some(kind.as_ref()))
            && (100..20_000).contains(&path.metadata().unwrap().len())
        {
            samples.push(path);
        }
    }
}
