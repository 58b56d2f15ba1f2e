//! Starting and ending programs. Node plays the program, because it runs on every system.

use std::thread::sleep;
use std::time::Duration;

use hookbelt::process::{Job, TimedOut, find_on_path};

use crate::harness::Project;

/// Names that a shell, or cmd.exe, would read as more than text.
pub const AWKWARD_NAMES: [&str; 6] =
    ["a&b.ts", "100%PATH%.ts", "x^y.ts", "(group) page.ts", "it's !x!.ts", "中文.ts"];

/// Starts a child that keeps writing to `pulse`, and waits until it has begun.
const START_A_CHILD: &str = r#"
    const beat = "setInterval(() => fs.appendFileSync('pulse', '.'), 20); setTimeout(process.exit, 60000)";
    child_process.spawn(process.execPath, ["-e", beat], { stdio: "inherit" });
    while (!fs.existsSync("pulse")) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
"#;

fn node(project: &Project, script: &str) -> Job {
    Job::new(&find_on_path("node").unwrap()).dir(&project.root).args(["-e", script])
}

fn assert_no_pulse(project: &Project) {
    sleep(Duration::from_millis(500));
    let before = project.read("pulse");
    sleep(Duration::from_millis(500));
    assert_eq!(project.read("pulse"), before);
}

#[test]
#[ignore = "needs Node"]
fn arguments_stay_text() {
    let job = node(&Project::new(), "console.log(process.argv.slice(1).join('\\n'))");
    let output = job.dir(&std::env::temp_dir()).args(AWKWARD_NAMES).run().unwrap().output();
    assert_eq!(output, AWKWARD_NAMES.join("\n"));
}

#[test]
#[ignore = "needs Node"]
fn a_deadline_ends_the_whole_tree() {
    let project = Project::new();
    let job = node(&project, START_A_CHILD).timeout(Duration::from_secs(8));
    assert!(job.run().unwrap_err().is::<TimedOut>());
    assert_no_pulse(&project);
}

#[test]
#[ignore = "needs Node"]
fn a_child_left_behind_neither_holds_us_up_nor_lives_on() {
    let project = Project::new();
    // On Windows, Node would end a child that is not detached itself.
    let start = START_A_CHILD.replace("{ stdio", "{ detached: process.platform == 'win32', stdio");
    let job = node(&project, &format!("{start} process.exit(3)"));
    assert_eq!(job.run().unwrap().code, Some(3));
    assert_no_pulse(&project);
}

#[test]
#[cfg(any(windows, target_os = "linux"))]
#[ignore = "needs Node"]
fn a_program_ends_when_the_hook_is_killed_outright() {
    use crate::harness::events::{after, edit};
    let beat = "setInterval(() => require('fs').appendFileSync('pulse', '.'), 20); setTimeout(process.exit, 60000)";
    let project = Project::new().file("beat.cjs", beat);
    project.write("payload", project.payload(after(edit("beat.cjs"))));
    let payload = std::fs::File::open(project.path("payload")).unwrap();
    let mut hook = project.hookbelt("lint --run 'node beat.cjs'").stdin(payload).spawn().unwrap();
    crate::notify::eventually(|| project.path("pulse").exists().then_some(()));
    hook.kill().and(hook.wait()).unwrap();
    assert_no_pulse(&project);
}
