//! A checkpoint against a commit in a shadow repository, and `history` and `undo` on a long record.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::race::Runner;
use crate::scratch::{Scratch, source};
use crate::{Programs, compare};

const GUARDS: &str = "[protect]\n[guard]\n[secrets]\n";

/// The events before and after a command.
fn around(scratch: &Scratch, command: &str) -> [String; 2] {
    let call = json!({ "tool_name": "Bash", "tool_input": { "command": command } });
    ["PreToolUse", "PostToolUse"].map(|event| scratch.event(event, call.clone()))
}

pub fn checkpoints(programs: &Programs) {
    for size in [500, 50_000] {
        let scratch = Scratch::new(&[(".gitignore", ".env\nnode_modules\n"), (".env", "A=1\n")]);
        let text = source("export const total# = sum(cart, #);\n", 40);
        for number in 0..size {
            scratch.write(
                &format!("src/{}/{number}.ts", number / 50),
                &format!("// {number}\n{text}"),
            );
        }
        scratch.commit();
        for number in 0..10 {
            scratch.write(&format!("src/0/{}.ts", number * 10), &format!("{text}// {number}\n"));
        }
        // Until its index is younger than the files, git reads each of them again.
        std::thread::sleep(std::time::Duration::from_millis(1100));
        scratch.git("update-index -q --refresh");
        scratch.git("init -q --bare ../shadow");
        let git = "git --git-dir=../shadow --work-tree=. -c user.name=A -c user.email=a@example.com -c gc.auto=0";
        let shadow = format!("-c '{git} add -A && {git} commit -q --allow-empty -m step'");
        let [before, after] = around(&scratch, "npm run clean");
        let [edit, edited] =
            ["PreToolUse", "PostToolUse"].map(|it| scratch.writing(it, "src/0/1.ts", "a"));
        let hookbelt = |label, prepared: &String, timed: &String| {
            let runner = Runner::new(label, &programs.released, "checkpoint");
            runner.inputs([timed.clone()]).after(prepared.clone())
        };
        let runners = [
            Runner::new(
                "`git add -A && git commit` in a shadow repository",
                Path::new("sh"),
                &shadow,
            ),
            Runner::new(
                "`git status`, without locks",
                Path::new("git"),
                "--no-optional-locks status --porcelain",
            ),
            hookbelt("checkpoint before a command", &after, &before),
            hookbelt("checkpoint after it", &before, &after),
            hookbelt("checkpoint before an edit", &edited, &edit),
        ];
        runners.iter().for_each(|runner| runner.practise(&scratch, 2));
        println!("{size} files, ten of them uncommitted:\n");
        compare(&scratch, &runners);
        // It runs apart, since each new file would make the next runner search for it too.
        let searching =
            hookbelt("checkpoint after a command that adds or deletes a file", &before, &after);
        let [shadow, ..] = runners;
        compare(&scratch, &[shadow, searching.toggling(scratch.root.join("src/0/new.ts"))]);
    }
}

pub fn read_only_commands(programs: &Programs) {
    let commands = ["git status", "ls -la src && cat package.json", "grep -rn total src | head"];
    for (label, config) in [
        ("guards", GUARDS.to_owned()),
        ("guards and checkpoint", format!("{GUARDS}[checkpoint]\n")),
    ] {
        let scratch = Scratch::new(&[(".claude/hookbelt.toml", &config)]);
        let run = Runner::new(&format!("run with the {label}"), &programs.released, "run");
        let empty = Runner::new("An empty Rust program", &programs.empty, "");
        compare(&scratch, &[empty, run.inputs(commands.map(|it| scratch.bash(it)))]);
    }
}

pub fn long_history(programs: &Programs) {
    const STEPS: u64 = 10_000;
    let scratch = Scratch::new(&[]);
    let hook = |event| {
        Runner::new("", &programs.released, "checkpoint")
            .inputs([scratch.writing(event, "a.ts", "a")])
    };
    hook("PreToolUse").practise(&scratch, 1);
    scratch.write("a.ts", "a");
    hook("PostToolUse").practise(&scratch, 1);
    let pattern = scratch.root.with_file_name("**").join("checkpoints/*/journal");
    let journal = glob::glob(pattern.to_str().unwrap()).unwrap().next().unwrap().unwrap();
    let mut line: Value = serde_json::from_slice(&fs::read(&journal).unwrap()).unwrap();
    let lines = (1..=STEPS).map(|id| {
        (line["highest"], line["step"]["id"]) = (id.into(), id.into());
        format!("\n{line}")
    });
    fs::write(journal, lines.collect::<String>()).unwrap();
    let command =
        |arguments, prints| Runner::new(arguments, &programs.released, arguments).prints(prints);
    let runners = [
        Runner::new("An empty Rust program", &programs.empty, ""),
        command("history", "10000"),
        command("undo --dry-run", "Would undo step 10000"),
        command("undo 1 --dry-run", "Would undo step 1:"),
    ];
    compare(&scratch, &runners);
}
