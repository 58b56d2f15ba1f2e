use insta::assert_snapshot;

use crate::harness::events::session_start;
use crate::harness::{Project, Reply, as_people_save};

fn load(dotenv: impl AsRef<[u8]>) -> (Project, Reply) {
    let project = Project::new().file(".env", dotenv).file("~/exports.sh", "export OTHER=1");
    let exports = project.path("~/exports.sh");
    let project = project.env("CLAUDE_ENV_FILE", exports);
    let reply = project.hook("load-env --file .env", session_start("startup"));
    (project, reply)
}

const DOTENV: &str =
    "# local\nA=1\nexport B = two words # note\nC=\"x\\ny \\\"z\\\"\"\nD='一\n# 二'\nE=\nF=a#b=c\n";

#[test]
fn variables_are_added_once_after_other_hooks_lines() {
    let (project, reply) = load(DOTENV);
    assert!(reply.is_silent(), "{reply}");
    project.hook("load-env --file .env", session_start("compact"));
    assert_snapshot!(project.read("~/exports.sh"), @r#"
    export OTHER=1
    export A='1'
    export B='two words'
    export C='x
    y "z"'
    export D='一
    # 二'
    export E=''
    export F='a#b=c'
    "#);
}

#[test]
fn the_way_it_was_saved_makes_no_difference() {
    let clean = load(DOTENV).0.read("~/exports.sh");
    for saved in as_people_save(DOTENV) {
        assert_eq!(load(saved).0.read("~/exports.sh"), clean);
    }
    assert!(load("").1.is_silent());
    assert!(load(b"A=\xd0\xde\xb8\xb4").1.for_person().contains("encoding is not UTF-8"));
}

#[cfg(unix)]
#[test]
fn a_shell_gets_each_value_as_text() {
    let value = r"it's $(echo a) `echo b` $HOME \ ; * !";
    let (project, _) = load(format!("A={value}"));
    let mut shell = project.command("sh");
    shell.args(["-c", r#". "$CLAUDE_ENV_FILE"; printf %s "$A""#]);
    assert_eq!(project.finish(shell, b"").stdout, value);
}

#[test]
fn bad_lines_are_named_by_number_alone() {
    let (project, reply) = load("hush\nA B=hush\nOK=1\nC='hush'x\nD=\"hush\nE=hush\n");
    assert_snapshot!(reply, @r"
    person: hookbelt load-env: .env:1: this is not NAME=value, so it was skipped
    hookbelt load-env: .env:2: a shell cannot have this name, so it was skipped
    hookbelt load-env: .env:4: text follows the closing quote, so it was skipped
    hookbelt load-env: .env:5: a quote is never closed, so the rest was skipped
    ");
    assert_eq!(project.read("~/exports.sh"), "export OTHER=1\nexport OK='1'\n");
}

#[test]
fn nothing_is_loaded_unless_a_file_is_named() {
    let project = Project::new().file(".env", "A=1");
    let said = |hook| project.hook(hook, session_start("startup"));
    assert_snapshot!(said("load-env"), @"person: hookbelt load-env: `file` must name the dotenv file: there is no default");
    assert_snapshot!(said("load-env --file gone"), @"person: hookbelt load-env: there is no file gone");
    assert_snapshot!(said("load-env --file .env"), @"person: hookbelt load-env: the client gave no CLAUDE_ENV_FILE, so nothing was loaded");
}
