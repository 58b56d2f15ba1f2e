//! Whether a failed run may have left part of its work undone, so that a known failure hides others.

use regex_lite::Regex;

use crate::tools::{Folder, Plan, Role};

/// The starts of the options that end a run at a failure.
const FAIL_FAST: &[&str] = &[
    "--bail", "--fail-fast", "--failfast", "-failfast", "--exitfirst", "--stop-on-",
    "--max-failures",
];

/// What pytest, pnpm, jest, RSpec and PHPUnit print when they leave tests out.
const STOPPED: &str = r"stopping after \d+ failures|Interrupted: \d+ errors? during|RECURSIVE_RUN_FIRST_FAIL|Test Suites: .*\d+ of \d+ total|errors? occurred outside of examples|\d+ / \d+ \( ?\d?\d%\)\s+Time:";

/// For a run that failed with `output`.
pub fn may_have_stopped_early(plan: &Plan, role: Role, output: &str) -> bool {
    let steps = steps(plan);
    finds(STOPPED, output)
        || steps.iter().any(|step| fails_fast(step))
        || !has_reached_last_step(&steps, role, output)
}

/// The commands of the run, each of which starts only if the one before has passed.
fn steps(plan: &Plan) -> Vec<String> {
    let run = &plan.invocation;
    let folder = Folder::new(&run.folder);
    let program = run.program.path.file_stem().unwrap_or_default().to_string_lossy();
    let task = run.arguments.iter().find(|word| *word != "run" && !word.starts_with('-'));
    let script = match (&*program, task) {
        ("npm" | "pnpm" | "yarn" | "bun", Some(name)) => {
            folder.setting("package.json", &format!("/scripts/{name}"))
        }
        ("make", Some(target)) => recipe(&folder.text("Makefile"), target),
        _ => plan.own_script().filter(|text| finds(r"(?m)^(set|#!\S+) -\w*e", text)),
    };
    let script = script.unwrap_or_else(|| format!("{program} {}", run.arguments.join(" ")));
    let steps = script
        .lines()
        .flat_map(|line| line.split("&&"))
        .map(|step| step.trim().trim_start_matches(['@', '-']));
    let does_nothing = |step: &str| {
        ["#", "set ", "cd ", "export ", "echo ", "printf ", "mkdir ", "rm "]
            .iter()
            .any(|it| step.starts_with(it))
    };
    steps.filter(|step| !step.is_empty() && !does_nothing(step)).map(str::to_owned).collect()
}

/// What `target` depends on and then its commands, one on each line.
fn recipe(makefile: &str, target: &str) -> Option<String> {
    let mut lines = makefile.lines();
    let prerequisites = lines.find_map(|line| line.strip_prefix(target)?.strip_prefix(':'))?;
    let prerequisites = prerequisites.split_whitespace().take_while(|it| !it.starts_with('#'));
    let commands = lines.take_while(|line| line.starts_with('\t'));
    Some(Vec::from_iter(prerequisites.chain(commands)).join("\n").replace("\\\n", " "))
}

fn fails_fast(step: &str) -> bool {
    let has = |word| step.split_whitespace().any(|it| it == word);
    step.split_whitespace().any(|word| FAIL_FAST.iter().any(|it| word.starts_with(it)))
        || (step.contains("mocha") && has("-b"))
        || (has("cargo") && (has("test") || has("nextest")) && !has("--no-fail-fast"))
}

/// It has if the output is of a kind that only the last step prints.
fn has_reached_last_step(steps: &[String], role: Role, output: &str) -> bool {
    let (program, result) = match role {
        Role::Test => (
            "test|spec|jest|mocha",
            r"\d+ (failed|failing|failures?)|FAIL|not ok|fail \d|Failures: ",
        ),
        _ => ("tsc|check|lint|mypy|pyright", r"error TS|: error|\d:\d"),
    };
    let earlier = steps.split_last().map_or(&[][..], |(_, earlier)| earlier);
    earlier.is_empty() || (finds(result, output) && !earlier.iter().any(|it| finds(program, it)))
}

fn finds(pattern: &str, text: &str) -> bool {
    Regex::new(pattern).expect("the pattern is valid").is_match(text)
}
