#[cfg(unix)]
mod choice;
#[cfg(unix)]
mod faults;
#[cfg(unix)]
mod real;
#[cfg(unix)]
mod small_diff;
#[cfg(unix)]
mod warm;

use insta::assert_snapshot;

use crate::harness::events::{after, edit};
#[cfg(unix)]
use crate::harness::events::{bash, batch};
use crate::harness::{Project, Reply};

fn edited(project: &Project, file: &str) -> Reply {
    project.hook("format", after(edit(file)))
}

/// Writes a file, lets the hook see it, and returns what it holds then.
#[cfg(unix)]
fn formatted(project: &Project, file: &str, text: &str) -> String {
    project.write(file, text);
    let reply = edited(project, file);
    assert_eq!(reply.for_person(), "", "{file}");
    project.read(file)
}

/// A Go module whose `gofmt` is this script. The real one filters its input.
#[cfg(unix)]
fn with_gofmt(script: &str) -> Project {
    Project::repository().file("go.mod", "module shop\n").program("gofmt", script)
}

#[cfg(unix)]
const SHOUT: &str = "tr abcdefghijklmnopqrstuvwxyz ABCDEFGHIJKLMNOPQRSTUVWXYZ";

#[test]
fn a_project_with_no_formatter_is_left_alone() {
    let project = Project::new().file("package.json", "{}");
    for file in ["a.ts", "a.py", "a.rs", "a.go", "a.c", "a.sh", "a.toml", "notes"] {
        project.write(file, "x  =  1");
        assert!(edited(&project, file).is_silent(), "{file}");
        assert_eq!(project.read(file), "x  =  1");
    }
}

#[test]
fn a_formatter_that_is_not_installed_is_named_once() {
    let project =
        Project::new().env("PATH", "").file("app/stylua.toml", "").file("app/a.lua", "x=1");
    assert_snapshot!(edited(&project, "app/a.lua"), @"person: hookbelt format: stylua is not installed, or not on PATH, so files for stylua stay unformatted (app/stylua.toml).");
    assert!(edited(&project, "app/a.lua").is_silent());
}

#[test]
fn a_tool_without_a_command_is_a_mistake_with_a_line() {
    let project = Project::new().config("[[format.tool]]\nfiles = ['*.sql']\n").file("a.sql", "");
    let told = edited(&project, "a.sql").for_person().to_owned();
    assert!(
        told.ends_with("hookbelt.toml:2: `run` is missing from this [[format.tool]]"),
        "{told}"
    );
}

#[test]
#[cfg(unix)]
fn under_run_what_a_command_edits_by_hand_is_formatted_once_it_has_changed() {
    let project = with_gofmt(SHOUT).config("[format]");
    for (command, has_run, expected) in [
        ("cat > a.go <<'E'\nnew text\nE", true, "NEW TEXT"),
        ("cat >> a.go <<E\nnew $TEXT\nE", true, "NEW TEXT"),
        ("sed -i s/old/new/ a.go", true, "NEW TEXT"),
        ("python3 -c \"open('a.go', 'w').write('new text')\"", true, "NEW TEXT"),
        ("sed -i s/old/new/ a.go", false, "old"),
        ("cp ~/vendor/a.go a.go", true, "new text"),
        ("./generate > a.go", true, "new text"),
    ] {
        project.write("a.go", "old");
        assert!(project.run(bash(command)).is_silent());
        if has_run {
            project.write("a.go", "new text");
        }
        project.run(batch());
        assert_eq!(project.read("a.go"), expected, "{command}");
    }
}

#[test]
#[cfg(unix)]
fn a_file_with_a_secret_is_not_rewritten_where_the_change_would_be_quoted() {
    let tools = "[[format.tool]]\nfiles = ['*.txt']\nrun = 'mend'\n[lint]\nfix = true\nrun = 'mend {files}'";
    let mend = r#"text=$(sed s/untidy/tidy/ "$1"); echo "$text" >"$1""#;
    let text = "postgres://shop:kq83Hd7sLp2x@db/shop\nuntidy\n";
    for hook in ["format", "lint"] {
        for (mask, stays) in [("[mask]", true), ("", false)] {
            let project = Project::repository().config(&format!("{mask}\n{tools}"));
            let project = project.program("mend", mend).file(".env", "DB_PASSWORD=kq83Hd7sLp2x\n");
            project.write("a.txt", text);
            let reply = project.hook(hook, after(edit("a.txt")));
            assert_eq!(project.read("a.txt") == text, stays, "{hook} {mask}: {reply}");
            assert_eq!(reply.for_person().contains("holds a secret"), stays && hook == "format");
        }
    }
}

#[test]
fn a_missing_formatter_is_not_named_for_a_file_that_it_would_hardly_take() {
    let project = Project::new().env("PATH", "").file(".prettierrc", "{}").file("a.txt", "a");
    assert!(edited(&project, "a.txt").is_silent());
}
