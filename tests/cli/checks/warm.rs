//! The warm eslint must find what the plain command finds.

use std::fs;

use crate::harness::Project;
use crate::harness::events::{after, edit};
use crate::harness::tools::{eventually, is_running, node_modules, signal};
use crate::harness::warm::{WITNESS, Warm};

const TSCONFIG: &str = r#"{"include": ["src"], "compilerOptions": {"strict": true, "types": [], "lib": ["es5"], "module": "preserve"}}"#;
const FLOATING: &str = "no-floating-promises";
const UNSAFE: &str = "no-unsafe-call";

impl Warm {
    fn eslint(version: u32) -> Self {
        let project = Project::repository().file("witness.cjs", WITNESS);
        project.link(
            "node_modules",
            node_modules().join(format!("../../eslint{version}/node_modules")),
        );
        Self(project.file("package.json", "{}"))
    }

    /// What the agent hears of `file`, which is one error for each of `rules`.
    #[track_caller]
    fn assert_finds(&self, file: &str, rules: &[&str]) -> String {
        let reply = self.hook("lint", after(edit(file)));
        let found = reply.for_claude();
        let count = found.lines().filter(|line| line.contains("  error  ")).count();
        let is_right = rules.iter().all(|it| found.contains(it)) && count == rules.len();
        assert!(is_right && reply.for_person().is_empty(), "{rules:?}: {reply}");
        found.to_owned()
    }

    #[track_caller]
    fn assert_finds_as_plain(&self, file: &str, rules: &[&str]) {
        let plain = self.hook("lint --warm false", after(edit(file)));
        assert_eq!(self.assert_finds(file, rules), plain.for_claude());
    }

    fn starts(&self) -> usize {
        let mut processes = self.loads("warm");
        processes.dedup();
        processes.len()
    }
}

fn flat(entries: &str) -> String {
    format!("require('./witness.cjs'); module.exports = [{entries}];")
}

/// Each gets its types from TypeScript in another way.
fn typed(version: u32) -> Warm {
    let project = Warm::eslint(version);
    let rules = format!(
        "rules: {{ '@typescript-eslint/{FLOATING}': 2, '@typescript-eslint/{UNSAFE}': 2, 'import/no-cycle': 2,
                   'import/no-unresolved': 2, 'no-var': 2 }},
         settings: {{ 'import/extensions': ['.ts'], 'import/resolver': {{ node: {{ extensions: ['.ts'] }} }},
                      'import-x/extensions': ['.ts'], 'import-x/resolver': {{ typescript: true }} }}"
    );
    let with_types = |plugin, service| {
        flat(&format!(
            "require('typescript-eslint').configs.base, {{ files: ['**/*.ts'], plugins: {{ import: require('{plugin}') }},
             languageOptions: {{ parserOptions: {{ projectService: {service} }} }}, {rules} }}"
        ))
    };
    let (name, settings) = match version {
        10 => ("eslint.config.cjs", with_types("eslint-plugin-import-x", "true")),
        9 => ("eslint.config.cjs", with_types("eslint-plugin-import", "{ allowDefaultProject: ['*.ts'] }")),
        _ => (
            ".eslintrc.cjs",
            format!(
                "require('./witness.cjs'); module.exports = {{ root: true, parser: '@typescript-eslint/parser',
                 parserOptions: {{ project: true }}, plugins: ['@typescript-eslint', 'import'], {rules} }};"
            ),
        ),
    };
    // A script of settings that prints does so only when it is loaded.
    project.write("witness.cjs", WITNESS.replace("console.log", "String"));
    project.write(name, settings);
    project.write("tsconfig.json", TSCONFIG);
    project
}

fn types_follow_every_file(version: u32) {
    let project = typed(version);
    let promise = "export declare function f(): Promise<void>;\n";
    project.write("src/a.ts", "import { f } from './b';\nf();\n");
    project.write("src/b.ts", "export function f() {}\n");
    project.assert_finds("src/a.ts", &[]);
    project.write("src/b.ts", promise);
    project.assert_finds_as_plain("src/a.ts", &[FLOATING]);
    project.assert_finds("src/b.ts", &[]);
    project.write("src/b.ts", "import { a } from './a';\nexport const f = () => a;\n");
    project.assert_finds("src/a.ts", &["no-cycle"]);

    // This fix is never saved, so its text must not stand in for the file's.
    project.write("src/b.ts", "export var f = () => {};\n");
    project.hook("lint --run 'eslint --fix-dry-run {files}'", after(edit("src/b.ts")));
    project.write("src/b.ts", promise);
    project.assert_finds("src/a.ts", &[FLOATING]);

    project.write("src/a.ts", "global();\n");
    project.assert_finds("src/a.ts", &[UNSAFE]);
    project.write("src/new/global.d.ts", "declare function global(): Promise<void>;\n");
    project.assert_finds("src/a.ts", &[FLOATING]);
    assert_eq!(project.starts(), 1);

    fs::remove_file(project.path("src/new/global.d.ts")).unwrap();
    project.write("src/a.ts", "import { f } from './c';\nf();\n");
    project.assert_finds("src/a.ts", &[UNSAFE, "no-unresolved"]);
    project.write("src/c.ts", promise);
    project.assert_finds("src/a.ts", &[FLOATING]);

    project.write("src/a.ts", "'a'.includes('b');\n");
    project.assert_finds("src/a.ts", &[UNSAFE]);
    project.write("tsconfig.json", TSCONFIG.replace("es5", "es6"));
    project.assert_finds("src/a.ts", &[]);
    let mut plain = project.loads("plain");
    plain.dedup();
    assert_eq!(plain.len(), 1);
}

#[test]
#[ignore = "needs eslint 10 and typescript-eslint"]
fn the_types_of_a_program_follow_every_file() {
    types_follow_every_file(10);
}

#[test]
#[ignore = "needs eslint 9 and typescript-eslint"]
fn the_types_of_a_project_service_follow_every_file() {
    types_follow_every_file(9);
}

#[test]
#[ignore = "needs eslint 8 and typescript-eslint"]
fn the_types_of_a_watch_program_follow_every_file() {
    types_follow_every_file(8);
}

#[test]
#[ignore = "needs eslint 8, 9 and 10"]
fn whatever_the_settings_load_counts_from_the_next_edit() {
    for version in [8, 9, 10] {
        let project = Warm::eslint(version);
        let settings = "{ ignores: require('fs').readFileSync('ignored', 'utf8').split(' ') }, require('./base.cjs')";
        project.write("eslint.config.cjs", flat(settings));
        project.write("ignored", "dist/");
        project.write("a.js", "var a; debugger;");
        for rule in ["no-var", "no-debugger"] {
            project.write("base.cjs", format!("exports.rules = {{ '{rule}': 2 }};"));
            project.assert_finds("a.js", &[rule]);
            project.assert_finds("a.js", &[rule]);
        }
        project.write("ignored", "a.js");
        project.assert_finds("a.js", &[]);
        assert_eq!((project.starts(), project.loads("plain").len()), (3, 0), "{version}");
    }
}

#[test]
#[ignore = "needs eslint 8"]
fn legacy_settings_and_ignore_files_count_from_the_next_edit() {
    let project = Warm::eslint(8);
    project.write(".eslintrc.json", r#"{"root": true, "rules": {"no-debugger": 2}}"#);
    project.write("src/a.js", "var a; debugger;");
    project.assert_finds("src/a.js", &["no-debugger"]);
    project.write(".eslintrc.json", r#"{"root": true, "rules": {"no-var": 2}}"#);
    project.assert_finds_as_plain("src/a.js", &["no-var"]);
    project.write(".eslintignore", "src/");
    project.assert_finds("src/a.js", &[]);
}

#[test]
#[ignore = "needs eslint 10"]
fn each_package_keeps_a_process_and_fixes_and_own_arguments_use_it() {
    let project = Warm::eslint(10);
    for (package, rule) in [("api", "no-var"), ("web", "no-debugger")] {
        let settings = flat(&format!("{{ rules: {{ '{rule}': 2, semi: 1 }} }}"));
        project.write(&format!("{package}/eslint.config.cjs"), settings.replace("./", "../"));
        project.write(&format!("{package}/a.js"), "var a; debugger;");
    }
    for _ in 0..2 {
        project.assert_finds("api/a.js", &["no-var"]);
        project.assert_finds("web/a.js", &["no-debugger"]);
    }
    project.write("web/b.js", "f()\n");
    project.hook("lint --fix", after(edit("web/b.js")));
    assert_eq!((project.read("web/b.js"), project.starts()), ("f();\n".into(), 2));

    project.write("web/b.js", "f()\n");
    let own = |options| format!("lint --run 'eslint {options} {{files}}'");
    assert!(project.hook(&own(""), after(edit("web/b.js"))).is_silent());
    let strict = project.hook(&own("--max-warnings 0"), after(edit("web/b.js")));
    assert!(strict.for_claude().contains("too many warnings (maximum: 0)"), "{strict}");
    assert_eq!((project.starts(), project.loads("plain").len()), (3, 0));
}

#[test]
#[ignore = "needs eslint 10 and eslint-plugin-prettier"]
fn what_a_thread_a_program_or_the_command_line_tells_counts_too() {
    let project = Warm::eslint(10);
    let prettier =
        "{ plugins: { p: require('eslint-plugin-prettier') }, rules: { 'p/prettier': 2 } }";
    project.write("eslint.config.cjs", flat(prettier));
    project.write("a.js", "f()\n");
    project.assert_finds("a.js", &["p/prettier"]);
    project.write(".prettierrc", "semi: false");
    project.assert_finds("a.js", &[]);

    let from_program = "+require('child_process').execSync('cat level')";
    project.write("eslint.config.cjs", flat(&format!("{{ rules: {{ semi: {from_program} }} }}")));
    for (level, rules) in [("0", &[][..]), ("2", &["semi"])] {
        project.write("level", level);
        project.assert_finds("a.js", rules);
    }

    let by_option = "{ rules: { semi: process.argv.includes('--quiet') ? 0 : 2 } }";
    project.write("eslint.config.cjs", flat(by_option));
    assert!(project.hook("lint --run 'eslint --quiet {files}'", after(edit("a.js"))).is_silent());
    project.assert_finds("a.js", &["semi"]);
    assert!(project.loads("plain").is_empty());
}

#[test]
#[ignore = "needs eslint 10"]
fn a_process_that_crashes_spins_or_is_frozen_costs_no_finding() {
    let project = Warm::eslint(10);
    let rule = "{ create: (it) => (/worker/.test(require.main.filename) && eval(it.sourceCode.text), {}) }";
    let plugin = format!(
        "{{ plugins: {{ p: {{ rules: {{ run: {rule} }} }} }}, rules: {{ 'p/run': 2, 'no-var': 2 }} }}"
    );
    project.write("eslint.config.cjs", flat(&plugin));
    // No deadline would end it.
    project.write(".claude/hookbelt.toml", "[lint]\ntimeout = 6000");
    for (round, trouble) in ["process.exit(0);", "for (;;);", ""].into_iter().enumerate() {
        project.write("a.js", "1;");
        project.assert_finds("a.js", &[]);
        let process = project.loads("warm").pop().unwrap();
        if trouble.is_empty() {
            signal("STOP", &process);
        }
        project.write("a.js", format!("var a; {trouble}"));
        project.assert_finds("a.js", &["no-var"]);
        assert_eq!(project.loads("plain").len(), round + 1);
        eventually("the process ends", || !is_running(&process));
    }

    project.write("a.js", "1;");
    project.assert_finds("a.js", &[]);
    let greedy = project.loads("warm").pop().unwrap();
    project.write("b.js", "globalThis.kept = Buffer.alloc(400e6, 1);");
    project.assert_finds("b.js", &[]);
    project.write("b.js", "1;");
    eventually("its memory is given back", || !is_running(&greedy));
}
