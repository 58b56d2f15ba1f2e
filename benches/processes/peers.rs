//! hookbelt beside the programs that people use for the same job.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use crate::race::Runner;
use crate::scratch::{Scratch, source};
use crate::{Programs, STARTER, chart, compare, installed};

const ONE_LINER: &str = "command=$(jq -r .tool_input.command)
if echo \"$command\" | grep -qE 'rm -rf /|git reset --hard|push --force'; then exit 2; fi";

const TYPESCRIPT: &str = "export async function total#(cart:Cart,rate=1){\nconst lines=cart.items.filter(item=>item.count>#)\n\
    if(!lines.length){return {sum:0,note:'empty'}}\nreturn {sum:lines.reduce((sum,item)=>sum+item.price*rate,0)}\n}\n";

pub fn before_a_command(programs: &Programs) {
    let scratch = Scratch::new(&[(".claude/hookbelt.toml", STARTER), ("guard.sh", ONE_LINER)]);
    let runner = |label, program: &Path, arguments| {
        Runner::new(label, program, arguments).inputs(scratch.everyday())
    };
    let mut runners = vec![
        runner("hookbelt run", &programs.released, "run"),
        runner("An empty Rust program", &programs.empty, ""),
        runner("hookbelt run, plain build", &programs.plain, "run"),
    ];
    runners.extend(
        installed("cc-toolgate")
            .map(|it| runner("cc-toolgate", &it, "").prints("permissionDecision")),
    );
    runners.extend(
        installed("jq").and(installed("bash")).map(|it| runner("bash and jq", &it, "guard.sh")),
    );
    runners.extend(
        installed("cc-safety-net").map(|it| runner("cc-safety-net", &it, "hook --coding-cli")),
    );
    let times = compare(&scratch, &runners);
    if env::var_os("UPDATE_DOCS").is_some() {
        let rows: Vec<_> = runners.iter().map(|runner| runner.label.as_str()).zip(times).collect();
        let svg = chart::bars("Judging one shell command, whole process", &rows);
        std::fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/performance.svg"), svg)
            .unwrap();
    }
}

pub fn commit_messages(programs: &Programs) {
    let scratch = Scratch::new(&[
        ("MSG", "fix(cart): round the total\n\nIt was off by a cent.\n"),
        ("committed.toml", "style = 'conventional'\nsubject_capitalized = false\n"),
        (".commitlintrc.json", r#"{ "extends": ["@commitlint/config-conventional"] }"#),
    ]);
    if let Some(peers) = env::var_os("HOOKBELT_BENCH_PEERS") {
        link(&Path::new(&peers).join("node_modules"), &scratch.root.join("node_modules"));
    }
    let mut runners = vec![Runner::new(
        "hookbelt commit-lint --file", &programs.released, "commit-lint --file MSG",
    )];
    runners.extend(
        installed("committed").map(|it| Runner::new("committed", &it, "--commit-file MSG")),
    );
    runners.extend(installed("commitlint").map(|it| Runner::new("commitlint", &it, "--edit MSG")));
    compare(&scratch, &runners);
}

/// 1,000 commits, each of which changes a few lines in three of 300 files.
pub fn range_of_commits(programs: &Programs) {
    let Some(git) = installed("git") else { return };
    let scratch = Scratch::new(&[]);
    let mut texts = vec![source("export const price# = total(#, tax);\n", 400); 300];
    for commit in 0..1_000 {
        for file in [7, 11, 13].map(|step| commit * step % 300) {
            let old = format!("price{} =", commit % 400);
            texts[file] = texts[file].replace(&old, &format!("cost{commit}_{file} ="))
                + &format!("console.log({commit}, {file});\n");
            scratch.write(&format!("pkg{}/f{file}.ts", file / 20), &texts[file]);
        }
        scratch.commit();
    }
    scratch.git("gc -q");
    let ours = Runner::new("hookbelt check", &programs.released, "check HEAD~1000..HEAD");
    let log = Runner::new("git log -p", &git, "log -p HEAD~1000..HEAD");
    compare(&scratch, &[log, ours.prints("1000 commits with commit-lint, commit-check, secrets")]);
}

pub fn git_dirty(programs: &Programs) {
    let Some(git) = installed("git") else { return };
    for files in [500, 50_000] {
        let scratch = Scratch::new(&[]);
        (0..files)
            .for_each(|file| drop(scratch.write(&format!("pkg{}/f{file}.txt", file / 50), "a\n")));
        // Files as new as the index are compared by content on every run.
        std::thread::sleep(std::time::Duration::from_millis(1100));
        scratch.commit();
        scratch.write("README.md", "changed\n");
        let hookbelt = || {
            Runner::new("hookbelt git-dirty", &programs.released, "git-dirty")
                .inputs([scratch.event("Stop", json!({}))])
        };
        // From then on it does the same work, but has no news.
        hookbelt().prints("README.md").practise(&scratch, 1);
        compare(
            &scratch,
            &[
                Runner::new(
                    &format!("git status --porcelain, {files} files"),
                    &git,
                    "status --porcelain",
                ),
                hookbelt(),
            ],
        );
    }
}

pub fn native_formatters(programs: &Programs) {
    let biome = node_modules()
        .map(|modules| modules.join("@biomejs/cli-linux-x64/biome"))
        .filter(|it| it.exists());
    let rows = [
        (
            installed("ruff"),
            "format --no-cache",
            ("ruff.toml", ""),
            "a.py",
            "def total#( cart,rate = 1 ):\n  return { 'sum':cart*# }\n",
        ),
        (biome, "format --write", ("biome.json", "{}"), "a.ts", TYPESCRIPT),
        (
            installed("rustfmt"),
            "--edition 2021",
            ("Cargo.toml", "[package]\nedition = '2021'"),
            "a.rs",
            "fn total#(a:u32)->u32{\na*#}\n",
        ),
        (
            installed("gofmt"),
            "-w",
            ("go.mod", "module shop"),
            "a.go",
            "func total#(a int)int{\nreturn a*#}\n",
        ),
    ];
    for (tool, arguments, sign, name, template) in rows {
        let Some(tool) = tool else { continue };
        let scratch = with_node_modules(Scratch::new(&[sign, (".gitignore", "node_modules")]));
        let package = if name == "a.go" { "package shop\n" } else { "" };
        let text = package.to_owned() + &source(template, 40);
        let file = scratch.write(name, &text);
        let label = tool.file_stem().unwrap().to_string_lossy();
        let edited = [scratch.writing("PostToolUse", name, &text)];
        compare(
            &scratch,
            &[
                Runner::new(&label, &tool, &format!("{arguments} {name}")).rewrites(&file, &text),
                Runner::new("hookbelt format", &programs.released, "format")
                    .inputs(edited)
                    .rewrites(&file, &text),
            ],
        );
    }
}

pub fn prettier(programs: &Programs) {
    if node_modules().is_none() {
        return println!("Left out: HOOKBELT_TEST_NODE_MODULES names no folder with prettier.");
    }
    let scratch = with_node_modules(Scratch::new(&[(".prettierrc", "{}"), ("package.json", "{}")]));
    // 203 lines once it is formatted.
    let text = source(TYPESCRIPT, 29);
    let file = scratch.write("a.ts", &text);
    let ours = |label, arguments| {
        let edited = [scratch.writing("PostToolUse", "a.ts", &text)];
        Runner::new(label, &programs.released, arguments).inputs(edited).rewrites(&file, &text)
    };
    let mut runners = vec![
        ours("hookbelt format", "format"),
        ours("hookbelt format, not warm", "format --warm false"),
    ];
    let daemon = installed("prettierd");
    runners.extend(daemon.iter().map(|it| {
        Runner::new("prettierd", it, "a.ts").inputs([text.clone()]).prints("cart: Cart")
    }));
    runners.extend(installed("npx").map(|it| {
        Runner::new("npx prettier", &it, "--no-install prettier --write a.ts")
            .rewrites(&file, &text)
    }));
    // Node compiles hot code as it goes, so both daemons are given the same practice.
    let daemons =
        runners.iter().filter(|it| ["hookbelt format", "prettierd"].contains(&&*it.label));
    daemons.for_each(|daemon| daemon.practise(&scratch, 20));
    compare(&scratch, &runners);
    if let Some(daemon) = daemon {
        scratch.command(&daemon).arg("stop").output().unwrap();
    }
}

/// The edited file has 60 lines and one warning, which only its imports' types reveal.
pub fn eslint(programs: &Programs) {
    const SETTINGS: &str = "import ts from 'typescript-eslint';
        export default [...ts.configs.recommendedTypeChecked, {
          languageOptions: { parserOptions: { projectService: true } },
          rules: { '@typescript-eslint/no-floating-promises': 'warn' } }];";
    const TSCONFIG: &str =
        r#"{"compilerOptions": {"strict": true, "module": "preserve", "target": "es2022"}}"#;
    const MODULE: &str = "export interface Item# { id: number; tags: string[] }
export async function load#(id: number): Promise<Item#> {
  const found = await base(id);
  return { id: found.id, tags: [document.title].filter((tag) => tag.length > #) };
}\n\n";
    let Some(modules) = node_modules().map(|it| it.join("../../eslint10/node_modules")) else {
        return println!("Left out: HOOKBELT_TEST_NODE_MODULES names no folder.");
    };
    let scratch = Scratch::new(&[
        ("eslint.config.mjs", SETTINGS),
        ("tsconfig.json", TSCONFIG),
        (".gitignore", "node_modules"),
        ("p0/f0.ts", "export const load1 = (id: number) => Promise.resolve({ id });\n"),
    ]);
    link(&modules, &scratch.root.join("node_modules"));
    let text = |file: usize| {
        let import =
            format!("import {{ load1 as base }} from '../p{}/f{}';\n", file / 100, file / 2);
        import + &source(MODULE, 10) + "base(1);\n"
    };
    for file in 1..1_000 {
        scratch.write(&format!("p{}/f{file}.ts", file / 50), &text(file));
    }
    let name = "p1/f70.ts";
    let runner = |label, program: &Path, arguments| {
        let runner = Runner::new(label, program, arguments).prints("no-floating-promises");
        runner.after_editing(&scratch.root.join(name))
    };
    let edited = scratch.writing("PostToolUse", name, &text(70));
    let mut runners = vec![runner("hookbelt lint", &programs.released, "lint").inputs([edited])];
    let daemon = installed("eslint_d");
    runners.extend(daemon.iter().map(|it| runner("eslint_d", it, name)));
    runners.iter().for_each(|daemon| daemon.practise(&scratch, 20));
    runners.push(runner("eslint", &scratch.root.join("node_modules/.bin/eslint"), name));
    compare(&scratch, &runners);
    if let Some(daemon) = daemon {
        scratch.command(&daemon).arg("stop").output().unwrap();
    }
}

fn node_modules() -> Option<PathBuf> {
    env::var_os("HOOKBELT_TEST_NODE_MODULES").map(PathBuf::from)
}

fn with_node_modules(scratch: Scratch) -> Scratch {
    node_modules().inspect(|modules| link(modules, &scratch.root.join("node_modules")));
    scratch
}

fn link(target: &Path, name: &Path) {
    assert!(Command::new("ln").arg("-s").args([target, name]).status().unwrap().success());
}
