//! The hooks around a commit, against git's own commands.

use std::io::Write;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::race::Runner;
use crate::scratch::{Scratch, source};
use crate::{Programs, compare};

/// In milliseconds. Processor time includes that of child processes, and is known on Linux only.
#[derive(Clone, Copy)]
struct Cost {
    wall: f64,
    processor: f64,
}

fn cost(scratch: &Scratch, program: &Path, arguments: &[&str], input: &str) -> Cost {
    let mut command = scratch.command(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
    let (started, spent) = (Instant::now(), processor_time_of_children());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{arguments:?}: {printed}");
    assert!(input.is_empty() || printed.is_empty() || printed.contains(": committed"), "{printed}");
    let wall = started.elapsed().as_secs_f64() * 1000.0;
    Cost { wall, processor: processor_time_of_children() - spent }
}

fn shell(scratch: &Scratch, line: &str) -> Cost {
    cost(scratch, Path::new("sh"), &["-c", line], "")
}

fn processor_time_of_children() -> f64 {
    const MS_PER_TICK: f64 = 10.0;
    let Ok(stat) = std::fs::read_to_string("/proc/self/stat") else { return f64::NAN };
    let ticks = stat.rsplit_once(") ").unwrap().1.split(' ').skip(13).take(2);
    ticks.map(|it| it.parse::<f64>().unwrap() * MS_PER_TICK).sum()
}

/// Each of the `rounds` has the cost of ours and of git's for each of the `rows`. Prints the medians.
fn print_table<const N: usize>(rows: [&str; N], rounds: &[[[Cost; 2]; N]]) {
    println!("| Work | ms | git's ms | Ratio | CPU ms | git's CPU ms | Ratio |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for (row, label) in rows.iter().enumerate() {
        let cells = |measure: fn(Cost) -> f64| {
            let [ours, gits] = [0, 1].map(|side| {
                let mut all = Vec::from_iter(rounds.iter().map(|it| measure(it[row][side])));
                all.sort_by(f64::total_cmp);
                all[all.len() / 2]
            });
            format!("{ours:.0} | {gits:.0} | {:.2}", ours / gits)
        };
        println!("| {label} | {} | {} |", cells(|it| it.wall), cells(|it| it.processor));
    }
    println!();
}

fn name(number: usize) -> String {
    format!("src/{}/{}/{number}.ts", number / 2_000, number / 50)
}

/// `size` files, committed and packed.
fn repository(size: usize) -> Scratch {
    let scratch = Scratch::new(&[]);
    for setting in ["user.name Dev", "user.email dev@example.com", "gc.auto 0"] {
        scratch.git(&format!("config {setting}"));
    }
    let mut stream =
        "commit refs/heads/topic\ncommitter A <a@example.com> 1 +0000\ndata 0\n".to_owned();
    stream += "from refs/heads/topic^0\n";
    let text = source("export const total# = sum(cart, #);\n", 40);
    stream.extend(
        (0..size).map(|it| format!("M 644 inline {}\ndata {}\n{text}", name(it), text.len())),
    );
    cost(&scratch, Path::new("git"), &["fast-import", "--quiet"], &stream);
    scratch.git("reset -q --hard");
    // Until its index is younger than the files, git reads each of them again.
    std::thread::sleep(Duration::from_millis(1100));
    scratch.git("update-index -q --refresh");
    scratch
}

/// Gives every tenth of `size` files a content that git has not seen.
fn change(scratch: &Scratch, size: usize, round: impl std::fmt::Display) {
    let text = source("export const total# = sum(cart, #);\n", 40);
    for number in (0..size).step_by(10) {
        scratch.write(&name(number), &format!("{text}// {number}, round {round}\n"));
    }
}

pub fn large_commit(programs: &Programs) {
    const SIZE: usize = 100_000;
    let scratch = repository(SIZE);
    let check = |flags: &[&str], event: &str| {
        cost(&scratch, &programs.released, &[&["commit-check"], flags].concat(), event)
    };
    println!(
        "commit-check on 100,000 files of which 10,000 changed, against the commands that it checks:\n"
    );
    let rows = [
        "`git commit -a`, against `git add -A` alone",
        "`git add -A && git commit`",
        "`git commit`",
        "As git's pre-commit hook",
    ];
    change(&scratch, SIZE, 0);
    let [all, added] = ["git commit -am x", "git add -A && git commit -m x"]
        .map(|line| check(&[], &scratch.bash(line)));
    let add = shell(&scratch, "git add -A");
    let (plain, staged) = (check(&[], &scratch.bash("git commit -m x")), check(&["--staged"], ""));
    let commit = shell(&scratch, "git commit -m x");
    let both = Cost { wall: add.wall + commit.wall, processor: add.processor + commit.processor };
    print_table(rows, &[[[all, add], [added, both], [plain, commit], [staged, commit]]]);
}

pub fn small_commit(programs: &Programs) {
    let scratch = Scratch::new(&[]);
    let mut init = scratch.command(&programs.released);
    assert!(init.arg("init").output().unwrap().status.success());
    scratch.commit();
    scratch.write("src/cart.ts", &source("export const total# = sum(cart, #);\n", 40));
    scratch.git("add -A");
    let before = |label, hook, line| {
        Runner::new(label, &programs.released, hook).inputs([scratch.bash(line)])
    };
    let commit = "git commit -m 'fix: round the total'";
    compare(
        &scratch,
        &[
            before("commit-check before `git commit`", "commit-check", commit),
            before("secrets before `git commit`", "secrets", commit),
            before("The starter set before `git commit`, with its checkpoint", "run", commit),
            before("The starter set before `git push` of two commits", "run", "git push"),
        ],
    );
}

pub fn automatic(programs: &Programs) {
    const SIZE: usize = 10_000;
    let scratch = repository(SIZE);
    let edited = Vec::from_iter((0..SIZE).step_by(10).map(name)).join(" ");
    // The time of the event at which `hook` acts, after a command that has changed the files.
    let after_command = |hook: &str, command: &str, event: &str, round| {
        scratch.write(".claude/hookbelt.toml", &format!("[{hook}]\n"));
        let send = |name, mut fields: serde_json::Value| {
            fields["session_id"] = format!("{hook} {round}").into();
            cost(&scratch, &programs.released, &["run"], &scratch.event(name, fields))
        };
        let call = json!({ "tool_name": "Bash", "tool_input": { "command": command } });
        send("PreToolUse", call.clone());
        change(&scratch, SIZE, format_args!("{round} of {hook}"));
        send("PostToolUse", call);
        send(event, json!({}))
    };
    println!("1,000 changed files among 10,000:\n");
    let rows = ["auto-stage, against `git add`", "auto-commit, against `git add && git commit`"];
    let rounds = [0, 1, 2].map(|round| {
        let stage =
            after_command("auto-stage", &format!("sed -i s/a/b/ {edited}"), "PostToolBatch", round);
        shell(&scratch, "git diff --quiet && git commit -qm x");
        let commit = after_command("auto-commit", "npm run generate", "Stop", round);
        shell(&scratch, "git diff --quiet HEAD");
        change(&scratch, SIZE, round);
        let add = shell(&scratch, "git add src");
        scratch.git("commit -qm x");
        change(&scratch, SIZE, format_args!("{round} again"));
        [[stage, add], [commit, shell(&scratch, "git add src && git commit -qm x")]]
    });
    print_table(rows, &rounds);
}
