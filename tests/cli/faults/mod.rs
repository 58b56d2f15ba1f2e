//! The person's files stay whole when hookbelt is killed, or cannot write.

#![cfg(unix)]

mod kills;
mod limits;
#[cfg(target_os = "linux")]
mod machine;
mod metadata;

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::harness::Project;
use crate::harness::events::{after, bash, edit, prompt, stop, write};

const SETTINGS: &str = ".claude/settings.json";

/// Large enough for a kill to fall in the middle of a write.
fn long_settings() -> String {
    format!("{{\n  \"note\": \"{}\"\n}}\n", "x".repeat(200_000))
}

/// The drafts and locks in the project, its `.git` included.
fn litter(project: &Project) -> Vec<String> {
    let root = glob::Pattern::escape(project.root.to_str().unwrap());
    let all = glob::glob(&format!("{root}/**/*")).unwrap().map(Result::unwrap);
    let name = |path: &Path| path.file_name().unwrap().to_str().unwrap().to_owned();
    let is_litter = |name: &String| {
        [".hookbelt-", ".tmp", "tmp_obj"].iter().any(|start| name.starts_with(start))
            || name.ends_with(".lock")
    };
    all.map(|path| name(&path)).filter(is_litter).collect()
}

/// A limit on file size fails a write half-way, as a full disk does.
#[test]
fn a_write_that_fails_half_way_loses_nothing() {
    let project = Project::new().config("[protect]").file(SETTINGS, long_settings());
    let mut limited = project.command("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 64; exec hookbelt init"]);
    let output = project.finish(limited, b"");
    assert!(output.code == 1 && output.stderr.contains("cannot write"), "{output}");
    assert_eq!(project.read(SETTINGS), long_settings());
    assert_eq!(litter(&project), [""; 0]);
}

#[test]
fn guards_and_set_up_work_where_no_state_can_be_kept() {
    let project = Project::new().without_state();
    assert_eq!(project.cli("add protect").code, 0);
    assert_eq!(project.run(edit(".env")).decision(), "deny");
    assert_eq!(project.cli("remove protect").code, 0);
    assert!(project.run(edit(".env")).is_silent());
}

#[test]
fn a_file_in_git_lfs_is_staged_as_a_pointer_and_may_be_large() {
    let filter = "*.csv filter=lfs\n";
    let project = Project::repository().file(".gitattributes", filter).program("clean", "cksum");
    project.git(&["config", "filter.lfs.clean", "clean"]);
    project.commit("chore: track tables");
    project.write(
        "~/.claude/hookbelt.toml",
        "[auto-stage]\n[auto-commit]\n[commit-check]\n[git-dirty]",
    );
    project.run(write("a.csv", ""));
    project.write("a.csv", "1,2\n".repeat(6 << 18));
    assert!(project.hook("commit-check", bash("git add . && git commit -m x")).is_silent());
    project.run(after(write("a.csv", "")));
    let reply = project.run(stop());
    assert!(reply.for_person().ends_with("chore: add a.csv"), "{reply}");
    assert!(project.git(&["show", "HEAD:a.csv"]).ends_with(" 6291456\n"));
}

#[test]
fn format_and_checks_work_in_unusual_checkouts() {
    let usual = [("merge", Project::in_a_merge()), ("no repository", Project::new())];
    for (kind, project) in Project::unusual_checkouts().into_iter().chain(usual) {
        let project = project.config("[format]\n[run-tests]").file("go.mod", "");
        let project = project.program("gofmt", "tr a-z A-Z").program("go", "exit 1");
        project.run(prompt("go"));
        project.claude_writes("run", "src/a.go", "x\n");
        assert_eq!(project.run(stop()).decision(), "block", "{kind}");
        assert_eq!(project.read("src/a.go"), "X\n", "{kind}");
    }
}

#[test]
fn a_pipe_among_gits_own_files_holds_up_no_hook() {
    for name in [".gitignore", "src/.gitignore", ".git/info/exclude", ".git/config", "~/.gitconfig"]
    {
        let project = Project::repository()
            .file("go.mod", "")
            .file("src/a.go", "a")
            .program("gofmt", "echo b");
        let _ = std::fs::remove_file(project.path(name));
        assert!(project.command("mkfifo").arg(project.path(name)).status().unwrap().success());
        project.hook("format", after(edit("src/a.go")));
        assert_eq!(project.read("src/a.go"), "b\n", "{name}");
        assert_ne!(project.hook("guard", bash("git push -f")).decision(), "pass", "{name}");
    }
}

#[test]
fn a_device_in_place_of_the_state_holds_up_no_hook() {
    let project = Project::repository();
    project.claude_writes("auto-stage", "a.ts", "one");
    let cache = glob::Pattern::escape(project.home.to_str().unwrap());
    let state = glob::glob(&format!("{cache}/**/hookbelt/**/*")).unwrap().map(Result::unwrap);
    for file in state.filter(|path| path.is_file()) {
        std::fs::remove_file(&file).unwrap();
        std::os::unix::fs::symlink("/dev/zero", &file).unwrap();
    }
    project.claude_writes("auto-stage", "b.ts", "two");
    assert_eq!(project.status(), "A  a.ts\nA  b.ts\n");
}

#[test]
fn commands_at_once_lose_none_of_their_changes() {
    let project = Project::new();
    let hooks = ["protect", "guard", "secrets", "format", "log", "notify", "lint", "git-dirty"];
    std::thread::scope(|scope| {
        for hook in hooks {
            let project = &project;
            scope.spawn(move || assert_eq!(project.cli(&format!("add {hook}")).code, 0));
        }
    });
    let config = project.read(".claude/hookbelt.toml");
    assert!(hooks.iter().all(|hook| config.contains(&format!("[{hook}]"))), "{config}");
    assert!(!project.cli("list").stdout.contains("will not run"));
}

#[test]
fn state_goes_to_the_temp_folder_only_if_it_is_private_there() {
    let project = Project::new().file("TODO.md", "- [ ] a");
    let project = project.env("XDG_CACHE_HOME", "/dev/null");
    let is_repeated = || {
        project.hook("inject-todo --only-changes", prompt("go"));
        !project.hook("inject-todo --only-changes", prompt("go")).is_silent()
    };
    assert!(!is_repeated());
    let folder = project.bin.with_file_name("tmp").read_dir().unwrap().next().unwrap().unwrap();
    std::fs::set_permissions(folder.path(), PermissionsExt::from_mode(0o777)).unwrap();
    assert!(is_repeated());
}

#[test]
fn no_damaged_note_lets_unchecked_work_be_committed() {
    let turn = |stops: usize| {
        let config = "[auto-commit]\n[run-tests]\nrun = 'false'";
        let project = Project::repository().file("~/.claude/hookbelt.toml", config);
        project.run(prompt("go"));
        project.claude_writes("run", "a.py", "new");
        (0..stops).for_each(|_| drop(project.run(stop())));
        let home = glob::Pattern::escape(project.home.to_str().unwrap());
        let notes = glob::glob(&format!("{home}/**/hookbelt/**/sessions/*/*")).unwrap();
        (notes.map(Result::unwrap).collect::<Vec<_>>(), project)
    };
    for stops in [0, 1] {
        for damaged in 0..turn(stops).0.len() {
            let (notes, project) = turn(stops);
            std::fs::write(&notes[damaged], "{\"x").unwrap();
            project.run(stop());
            assert_eq!(project.status(), "?? a.py\n", "note {damaged} after {stops} stops");
        }
    }
}

#[test]
fn a_manifest_that_hides_the_tests_is_named_and_holds_back_the_commit() {
    for (manifest, content, source, cause) in [
        (
            "pyproject.toml",
            &b"[tool.pytest.ini_options]\nx = ["[..],
            "a.py",
            "pyproject.toml:2: this is not TOML",
        ),
        (
            "package.json",
            b"{\"scripts\": {\"test\": \"x\"}",
            "a.js",
            "package.json:1: this is not JSON",
        ),
        (
            "package.json",
            b"{\"author\": \"Jos\xe9\", \"scripts\": {\"test\": \"x\"}}",
            "a.js",
            "npm",
        ),
    ] {
        let project = Project::repository()
            .file("~/.claude/hookbelt.toml", "[auto-commit]\n[run-tests]\nblock = false")
            .file(manifest, content)
            .program("npm", "exit 1");
        project.run(prompt("go"));
        project.claude_writes("run", source, "new");
        let reply = project.run(stop());
        let told = reply.for_person();
        assert!(told.contains(cause) && told.contains("nothing was committed"), "{reply}");
    }
}
