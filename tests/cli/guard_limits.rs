//! Each limit that the manual states, at its edge and far past it.

use serde_json::Value;

use crate::harness::Project;
use crate::harness::events::{bash, powershell};

fn assert_asks(project: &Project, event: Value, cause: &str) {
    let reply = project.hook("guard", event);
    assert!(reply.decision() == "ask" && reply.reason().contains(cause), "{cause}: {reply}");
}

#[test]
fn a_command_passes_at_a_limit_and_asks_just_past_it() {
    let project = Project::repository();
    project.git(&["config", "alias.st", "status"]);
    type Command = fn(usize) -> Value;
    let limits: [(usize, &str, Command); 11] = [
        (16, "16 levels", |n| bash(&format!("{}ls{}", "echo $(".repeat(n), ")".repeat(n)))),
        (16, "16 levels", |n| bash(&format!("{}ls{}", "( ".repeat(n), " )".repeat(n)))),
        (16, "16 levels", |n| bash(&format!("{}ls{}", "if a; then ".repeat(n), "; fi".repeat(n)))),
        (16, "16 levels", |n| bash(&format!("{}ls", "sudo ".repeat(n)))),
        (16, "16 levels", |n| powershell(&format!("{}ls{}", "$(".repeat(n), ")".repeat(n)))),
        (10_000, "10000 commands", |n| bash(&"true\n".repeat(n))),
        (10_000, "10000 commands", |n| powershell(&"whoami\n".repeat(n))),
        (10_000, "10000 turns", |n| bash(&format!("for n in 0 {{2..{n}}}; do a=$n; done"))),
        (10_000, "10000 words", |n| bash(&format!("echo {{1..{n}}}"))),
        (256, "256 folders", |n| bash(&format!("cat {}", "/ab".repeat(n)))),
        (100, "100 times", |n| bash(&"git st\n".repeat(n))),
    ];
    for (limit, cause, command) in limits {
        let reply = project.hook("guard", command(limit));
        assert!(reply.is_silent(), "{cause}: {reply}");
        assert_asks(&project, command(limit + 1), cause);
    }
}

#[test]
fn far_past_a_limit_it_still_answers() {
    let project = Project::new();
    let alias = |n: usize| format!("git config alias.a{n} '!git a{0}; git a{0}'\n", n + 1);
    for (event, cause) in [
        (bash(&"echo $(".repeat(5_000)), "16 levels"),
        (bash(&format!("{}ls{}", "( ".repeat(5_000), " )".repeat(5_000))), "16 levels"),
        (bash(&"sudo ".repeat(5_000)), "16 levels"),
        (powershell(&"$(".repeat(5_000)), "16 levels"),
        (bash(&format!("echo {}", "{a,b}".repeat(40))), "10000 words"),
        (bash(&format!("echo {}{{1..2000}}", "a".repeat(1_000))), "1 MB"),
        (bash(&format!("a=word; {}", "a=$a$a; ".repeat(60))), "64 MB"),
        (bash(&"true | ".repeat(10_001)), "10000 commands"),
        (bash(&format!("rm -r {}*", "a/".repeat(50_000))), "256 folders"),
        (bash(&format!("{}git a0", (0..200).map(alias).collect::<String>())), "100 times"),
    ] {
        assert_asks(&project, event, cause);
    }
}

#[test]
fn a_large_heredoc_passes_and_hides_nothing_after_it() {
    let project = Project::new();
    let line = format!("git reset --hard is prose{}\n", ".".repeat(998));
    let heredoc =
        |megabytes: usize| format!("cat > big <<'E'\n{}E\n", line.repeat(megabytes << 10));
    assert!(project.hook("guard", bash(&heredoc(15))).is_silent());
    assert_asks(&project, bash(&heredoc(17)), "64 MB");
    assert_eq!(project.hook("guard", bash(&format!("{}rm -rf ~", heredoc(1)))).decision(), "deny");
}

#[test]
fn many_loops_hide_nothing_after_them() {
    let project = Project::new();
    let loops = "for q in a b c d; do echo $q; done\n".repeat(300);
    for (last, decision) in [("{1..300} .env", "deny"), ("{1..300}", "pass")] {
        let script = format!("{loops}for file in {last}; do cat $file; done");
        assert_eq!(project.hook("protect", bash(&script)).decision(), decision);
    }
}
