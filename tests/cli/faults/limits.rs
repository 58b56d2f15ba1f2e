//! Each limit, from just below and from just above.

use std::fs::File;
use std::time::{Duration, SystemTime};

use crate::harness::events::{after, bash, batch, edit, prompt, stop};
use crate::harness::{Project, Reply};

const MIB: usize = 1 << 20;

/// As [`Project::hook`], with at most this much address space where the system can enforce that.
fn capped(project: &Project, mib: usize, hook: &str, file: &str) -> Reply {
    let cap = if cfg!(target_os = "linux") { (mib << 10).to_string() } else { "unlimited".into() };
    let mut shell = project.command("sh");
    shell.args(["-c", &format!("ulimit -v {cap}; exec hookbelt {hook}")]);
    project.finish(shell, project.payload(after(edit(file))).as_bytes()).into()
}

#[test]
fn a_source_file_may_have_16_mib() {
    let project = Project::new().file("go.mod", "").program("gofmt", "tr a-z A-Z");
    let longest = "x\n".repeat(8 * MIB);
    project.write("a.go", &longest);
    assert!(capped(&project, 200, "format", "a.go").for_claude().contains("Much has changed"));
    assert!(project.read("a.go") == longest.to_uppercase());
    project.write("a.go", longest + "x");
    assert!(capped(&project, 80, "format", "a.go").for_person().ends_with("larger than 16 MiB"));
}

#[test]
fn a_program_may_print_64_mib() {
    let project = Project::new().file("a.ts", "").program("flood", "head -c $1 /dev/zero");
    let lint = |bytes: usize| capped(&project, 300, &format!("lint --run 'flood {bytes}'"), "a.ts");
    assert!(lint(64 * MIB).is_silent());
    assert!(lint(64 * MIB + 1).for_person().ends_with("printed more than 64 MiB and was stopped"));
}

#[test]
fn a_failure_of_many_short_lines_takes_little_memory() {
    let script = "yes | head -n 2100000; echo end; exit 1";
    let project = Project::new().file("a.ts", "").program("flood", script);
    let reply = capped(&project, 80, "lint --run flood", "a.ts");
    assert_eq!(reply.for_claude(), "flood failed:\ny\n[cut: 1837858 lines]\ny\nend");
}

#[test]
fn a_deadline_holds_against_a_program_that_ignores_signals() {
    let project = Project::new().file("a.ts", "").program("deaf", "trap '' TERM; sleep $1");
    let lint = |flags: &str| project.hook(&format!("lint {flags}"), after(edit("a.ts")));
    assert!(lint("--run 'deaf 0.5' --timeout 30").is_silent());
    assert!(lint("--run 'deaf 600' --timeout 1").for_person().contains("timed out after 1 s"));
}

#[test]
fn more_files_than_a_command_line_holds_are_checked_and_staged() {
    let project = Project::repository()
        .file("~/.claude/hookbelt.toml", "[auto-stage]\n[lint]\nrun = 'count {files}'")
        .program("count", "echo $# >>~/counts");
    let folder = vec!["d".repeat(200); 4].join("/");
    for number in 0..130 {
        let file = format!("{folder}/{number:03}.ts");
        project.write(&file, "");
        project.run(after(edit(&file)));
    }
    assert!(project.run(batch()).is_silent());
    assert_eq!(project.read("~/counts"), "123\n7\n");
    assert_eq!(project.status().lines().filter(|line| line.starts_with("A ")).count(), 130);
}

#[test]
fn commits_past_the_eighth_of_a_line_are_still_judged() {
    let project = Project::repository().file("a.ts", "untidy \n");
    for commits in [8, 9] {
        let line = format!("git add a.ts{}", "; git commit -m x".repeat(commits));
        assert_eq!(project.hook("commit-check", bash(&line)).decision(), "deny");
    }
}

#[test]
fn a_hundred_files_that_a_line_writes_before_it_commits_are_judged() {
    let project = Project::repository();
    let tidy: String = (1..100).map(|number| format!("echo a >{number}.ts; ")).collect();
    let line = format!("{tidy}echo 'untidy ' >last.ts; git add .; git commit -m x");
    assert!(project.hook("commit-check", bash(&line)).reason().contains("last.ts:1"));
    let reply = project.hook("commit-check", bash(&format!("echo a >first.ts; {line}")));
    assert!(reply.for_claude().contains("last.ts: not checked"), "{reply}");
}

#[test]
fn a_session_is_remembered_for_a_week() {
    for (hours, sessions_left) in [(7 * 24 - 1, 2), (7 * 24 + 1, 1)] {
        let project = Project::new();
        let (cache, old) = (project.path("~/cache"), "~/cache/hookbelt/sessions/old");
        let project = project.env("XDG_CACHE_HOME", cache).file(&format!("{old}/value"), "");
        let then = SystemTime::now() - Duration::from_secs(hours * 3600);
        File::open(project.path(old)).unwrap().set_modified(then).unwrap();
        project.hook("run-tests", prompt("go"));
        project.hook("run-tests", stop());
        let sessions = project.path("~/cache/hookbelt/sessions").read_dir().unwrap();
        assert_eq!(sessions.count(), sessions_left);
    }
}
