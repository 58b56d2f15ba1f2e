//! Each hook against a bare process start, and how the cost grows with the input.

use hookbelt::hooks::HOOKS;
use serde_json::json;

use crate::race::{Runner, race};
use crate::scratch::{Scratch, source};
use crate::{Programs, STARTER};

pub fn every_hook(programs: &Programs) {
    let scratch = Scratch::new(&[
        ("TODO.md", "- [x] Cart\n- [ ] Refunds\n"),
        ("notes.txt", "a\n"),
        ("dev.vars", "A=1\n"),
    ]);
    let edit =
        |event| vec![scratch.writing(event, "notes.txt", &source("const a# = total(#);\n", 100))];
    let at = |event, fields| vec![scratch.event(event, fields)];
    let (prompt, stop) =
        (json!({ "prompt": "Add refunds" }), json!({ "last_assistant_message": "Done." }));
    let commit = vec![scratch.bash("git commit -m 'fix: round the total'")];
    let rows = [
        ("protect", "a Write", edit("PreToolUse")),
        ("protect", "everyday commands", scratch.everyday()),
        ("protect", "a recursive search", vec![scratch.bash("grep -rn TODO .")]),
        ("guard", "everyday commands", scratch.everyday()),
        ("guard", "a reset; runs git", vec![scratch.bash("git reset --hard")]),
        ("secrets", "a Write", edit("PreToolUse")),
        ("mask", "an edit's result", edit("PostToolUse")),
        ("checkpoint", "a read-only command", vec![scratch.bash("git status")]),
        ("format", "a file with no formatter", edit("PostToolUse")),
        ("lint", "a file with no linter", edit("PostToolUse")),
        ("typecheck", "Stop, nothing changed", at("Stop", stop.clone())),
        ("run-tests", "Stop, nothing changed", at("Stop", stop.clone())),
        ("auto-stage", "everyday commands", scratch.everyday()),
        ("commit-lint", "a commit", commit.clone()),
        ("commit-check", "a command that is no commit", vec![scratch.bash("git status")]),
        ("commit-check", "a commit; runs git", commit),
        ("rules --command npm --deny No", "everyday commands", scratch.everyday()),
        (
            "approve --commands 'cargo test'",
            "an approval",
            vec![scratch.bash("cargo test 2>&1 | tail")],
        ),
        (
            "load-env --file dev.vars",
            "a prompt, not its event",
            at("UserPromptSubmit", prompt.clone()),
        ),
        (
            "compact-reminder",
            "after compaction; runs git",
            at("SessionStart", json!({ "source": "compact" })),
        ),
        ("inject-context --text Hello", "a prompt", at("UserPromptSubmit", prompt.clone())),
        ("inject-todo", "a prompt", at("UserPromptSubmit", prompt)),
        ("backup-transcript", "a small transcript", at("PreCompact", json!({}))),
        ("auto-commit", "Stop, nothing changed", at("Stop", stop.clone())),
        ("git-dirty", "Stop; runs git", at("Stop", stop.clone())),
        ("log", "an edit", edit("PostToolUse")),
        ("notify --via terminal", "Stop", at("Stop", stop)),
    ];
    let has_row = |name| rows.iter().any(|(command, ..)| command.split(' ').next() == Some(name));
    assert!(HOOKS.iter().all(|hook| has_row(hook.name)), "a hook has no row");
    let mut runners = vec![Runner::new("An empty Rust program |", &programs.empty, "")];
    runners.extend(rows.map(|(command, work, inputs)| {
        let name = command.split(' ').next().unwrap();
        Runner::new(&format!("{name} | {work}"), &programs.released, command).inputs(inputs)
    }));
    let times = race(&scratch, &runners);
    println!("| Hook | Work | ms | Times the empty program | Peak MB |\n|---|---|--:|--:|--:|");
    for (runner, time) in runners.iter().zip(&times) {
        let memory = runner.peak_memory(&scratch).unwrap_or(f64::NAN);
        println!("| {} | {time:.2} | {:.2} | {memory:.1} |", runner.label, time / times[0]);
    }
}

/// One policy: in the project's own file, in a file that it extends, and pinned from git.
pub fn shared_policy(programs: &Programs) {
    let policy = format!("locked = ['guard', 'protect']\n{STARTER}");
    let scratch = Scratch::new(&[("base.toml", &policy)]);
    let ways = [
        ("own", policy.as_str()),
        ("path", "extends = ['../base.toml']"),
        ("git", "extends = [{ git = '.', file = 'base.toml' }]"),
    ];
    let runners = ways.map(|(name, text)| {
        let folder = scratch.root.join(name);
        scratch.write(&format!("{name}/.claude/hookbelt.toml"), text);
        let mut update = scratch.command(&programs.released);
        assert!(update.arg("update").current_dir(&folder).output().unwrap().status.success());
        Runner::new(name, &programs.released, "run").inputs(scratch.everyday()).starts_in(folder)
    });
    crate::compare(&scratch, &runners);
}

/// A workload: its name, and for a size in tenths, the configuration and the event.
type Workload = (&'static str, fn(&Scratch, usize) -> (String, String));

const WORKLOADS: &[Workload] = &[
    ("A 10 MB Write", |scratch, tenths| {
        let line = "  const key# = await load(\"orders/#\", { retries: 3 }); // 订单\n";
        (STARTER.into(), scratch.writing("PreToolUse", "big.ts", &source(line, tenths * 13_800)))
    }),
    ("A 1 MB heredoc, then a bad command", |scratch, tenths| {
        let body = source("Line #: never run `rm -rf /` or $(this).\n", tenths * 2_250);
        (STARTER.into(), scratch.bash(&format!("cat > notes.md <<'T'\n{body}T\ngit reset --hard")))
    }),
    ("1 MB of commands", |scratch, tenths| {
        let line = "printf '%s\\n' 'order # was shipped to the customer, as was agreed with them, on time' >> out/report.txt\n";
        (STARTER.into(), scratch.bash(&source(line, tenths * 990)))
    }),
    ("1,000 path patterns", |scratch, tenths| {
        let patterns =
            source("'pkg#/gen/', '*.v#.json', '/apps/**/f#?.ts', '{a,b}#/',\n", tenths * 25);
        (
            format!("[protect]\ndeny = [{patterns}]"),
            scratch.writing("PreToolUse", "apps/web/src/a.ts", "a"),
        )
    }),
    ("200 rules", |scratch, tenths| {
        let pair = "[[rule]]\nname = 'a#'\ncommand = 'tool# run'\ndeny = 'No.'\n\
                    [[rule]]\nname = 'b#'\nmatches = 'flag#=\\w+'\nwarn = 'Hm.'\n";
        (source(pair, tenths * 10), scratch.bash("cargo test --workspace 2>&1 | tail -40"))
    }),
    ("200 rules on a 1 MB Write", |scratch, tenths| {
        let four =
            [r"legacy#\.\w+\(", r"(?i)\btodo-#\b", r"\d{3}-\d{2}-#\d{4}", r"const.*=.*eval#"]
                .map(|it| format!("[[rule]]\npath = '*.ts'\nmatches = '{it}'\ndeny = 'No.'\n"));
        let line = "  const key# = await load(\"orders/#\", { retries: 3 }); // 订单\n";
        let text = source(line, tenths * 1_380);
        (source(&four.concat(), 50), scratch.writing("PreToolUse", "big.ts", &text))
    }),
];

pub fn large_inputs(programs: &Programs) {
    println!(
        "| Input, under `run` | ms | ms at a tenth | Growth | Peak MB |\n|---|--:|--:|--:|--:|"
    );
    for (name, workload) in WORKLOADS {
        let [(full, memory), (tenth, _)] = [10, 1].map(|tenths| {
            let scratch = Scratch::new(&[]);
            let (config, event) = workload(&scratch, tenths);
            scratch.write(".claude/hookbelt.toml", &config);
            let runner = Runner::new(name, &programs.released, "run").inputs([event]);
            let runner = if name.contains("bad") { runner.prints("reset") } else { runner };
            let memory = runner.peak_memory(&scratch).unwrap_or(f64::NAN);
            (race(&scratch, &[runner])[0], memory)
        });
        println!("| {name} | {full:.1} | {tenth:.1} | {:.1} | {memory:.1} |", full / tenth);
    }
}
