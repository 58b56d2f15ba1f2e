//! Input at and past each limit gets its answer within a cap on memory and processor time.
//! The caps are loose enough for a debug build on a busy machine, and catch quadratic work.

#![cfg(target_os = "linux")]

use serde_json::Value;

use crate::harness::events::{bash, prompt, session_start, write};
use crate::harness::{Project, Reply};

const MIB: usize = 1 << 20;

fn capped(project: &Project, hook: &str, payload: &str) -> Reply {
    let mut shell = project.command("sh");
    shell.args(["-c", &format!("ulimit -v 1000000; ulimit -t 30; exec hookbelt {hook}")]);
    project.finish(shell, payload.as_bytes()).into()
}

fn answer(project: &Project, hook: &str, event: Value) -> Reply {
    capped(project, hook, &project.payload(event))
}

#[test]
fn a_payload_may_have_64_mib() {
    let project = Project::new();
    let empty = project.payload(write(".env", "BODY"));
    let of_size = |size: usize| empty.replace("BODY", &"x".repeat(size + 4 - empty.len()));
    assert_eq!(capped(&project, "protect", &of_size(64 * MIB)).decision(), "deny");
    let reply = capped(&project, "protect", &of_size(64 * MIB + 1));
    assert!(reply.decision() == "ask" && reply.reason().ends_with("larger than 64 MiB"), "{reply}");
}

#[test]
fn a_file_may_have_16_mib() {
    let padded = |start: &str, size: usize| format!("{start}{}", "#".repeat(size - start.len()));
    let project = Project::new().config(&padded("[protect]\n", 16 * MIB));
    assert_eq!(answer(&project, "run", write(".env", "")).decision(), "deny");
    let project = project.config(&padded("[protect]\n", 16 * MIB + 1));
    let reply = answer(&project, "run", write("a.ts", ""));
    assert!(reply.decision() == "ask" && reply.reason().ends_with("larger than 16 MiB"), "{reply}");

    let project = Project::new().file("TODO.md", padded("- [ ] Add refunds\n", 16 * MIB + 1));
    let reply = answer(&project, "inject-todo", prompt("Go on"));
    assert!(reply.for_person().ends_with("larger than 16 MiB"), "{reply}");
}

#[test]
fn context_is_cut_to_what_the_client_takes() {
    let project = Project::new().file("TODO.md", "- [ ] Add 😀\n".repeat(100_000));
    let reply = answer(&project, "inject-todo", prompt("Go on"));
    assert!((9_000..=9_800).contains(&reply.for_claude().encode_utf16().count()));
    assert!(reply.for_claude().ends_with("more lines]"));
}

#[test]
fn a_pattern_may_have_1024_alternatives_and_16_kib() {
    let with = |pattern: String| {
        let project = Project::new().config(&format!("[protect]\ndeny = '{pattern}'"));
        answer(&project, "run", write("ababababab", ""))
    };
    assert_eq!(with("{a,b}".repeat(10)).decision(), "deny");
    assert!(with("{a,b}".repeat(11)).reason().ends_with("more than 1024 patterns"));
    assert!(with("{a,".repeat(50_000) + &"}".repeat(50_000)).reason().ends_with("than 16 KiB"));
}

#[test]
fn a_path_of_any_depth_is_judged() {
    let project = Project::repository().config("[protect]\ndeny = 'legacy/'\n[guard]\n[secrets]");
    std::fs::create_dir(project.path("legacy")).unwrap();
    std::os::unix::fs::symlink("legacy", project.path("link")).unwrap();
    let deep = "a/".repeat(100_000);
    for (event, expected) in [
        (write(&format!("{deep}b"), ""), "pass"),
        (write(&format!("{deep}.env"), ""), "deny"),
        (write(&format!("link/{deep}b"), ""), "deny"),
        (bash(&format!("rm -rf {deep}")), "ask"),
        (bash(&format!("cd {deep} && git status")), "pass"),
        (prompt(&format!("See @{deep}b")), "pass"),
    ] {
        let start = event.to_string().replace(&deep, "…/");
        assert_eq!(answer(&project, "run", event).decision(), expected, "{start}");
    }
}

#[test]
fn a_long_dotenv_file_is_loaded_whole() {
    let project = Project::new().file(".env", "A=1\n".repeat(200_000));
    let exports = project.path("exports");
    let project = project.env("CLAUDE_ENV_FILE", exports);
    assert!(answer(&project, "load-env --file .env", session_start("startup")).is_silent());
    assert_eq!(project.read("exports").lines().count(), 200_000);
}
