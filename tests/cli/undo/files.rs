//! What a checkpoint holds of the work tree, and how undo puts it back.

use insta::assert_snapshot;

use super::{HOOK, in_use, size_of_tree, tree};
use crate::harness::Project;
#[cfg(unix)]
use crate::harness::events::{after, batch, write};
use crate::harness::events::{bash, read};

#[test]
fn what_a_script_destroys_comes_back_and_the_person_is_told_at_once() {
    let project = in_use();
    let (before, git_data) = (project.tree(), tree(&project.path(".git")));
    let reply = project.script(|| {
        ["src", "notes", ".env", "uploads"].iter().for_each(|name| project.remove(name));
        project.write("gen/deep/new.ts", "new");
    });
    assert_snapshot!(reply, @"person: hookbelt checkpoint: `npm run tidy` destroyed work that was not Claude's: .env, notes/想法 1.md, src/changed.ts, src/staged.ts, uploads/a.png. `hookbelt undo 1` brings it back.");
    assert!(tree(&project.path(".git")) == git_data, "a checkpoint changes nothing in .git");
    let destroyed = project.tree();
    assert!(project.undo("--dry-run").starts_with("Would undo step 1"));
    assert_eq!(project.tree(), destroyed);
    assert_snapshot!(project.undo(""), @r"
    Undid step 1: npm run tidy
      restore  .env
      remove   gen/deep/new.ts
      restore  notes/想法 1.md
      restore  src/changed.ts
      restore  src/clean.ts
      restore  src/staged.ts
      restore  uploads/a.png
    This is step 2. `hookbelt undo 2` takes it back.
    ");
    assert_eq!(project.tree(), before);
    project.undo("");
    assert_eq!(project.tree(), destroyed);
}

#[cfg(unix)]
#[test]
fn commands_that_no_guard_stops_are_undone_byte_for_byte() {
    for command in [
        "rm -f src/*",
        "git show HEAD:src/changed.ts > src/changed.ts",
        "git diff | git apply -R",
        "sh -c 'eval \"$(echo cm0gLXIgc3JjCg== | base64 -d)\"'",
        "rm -rf uploads",
        "find uploads -name '*.bin' -delete",
        "mkdir gen && mv notes gen/ && rm -rf gen",
        "mkdir out; for f in */a.png; do mv \"$f\" out/; done",
        "git clean -fdxq",
        "chmod 700 src/clean.ts notes/*; rm link",
        "rm -r notes && echo file > notes",
        "rm src/changed.ts && mkdir src/changed.ts && echo a > src/changed.ts/a",
        "mv src lib && ln -s lib src",
        "echo more >> link",
        "rm -r .pictures/ || true",
    ] {
        let project = in_use().file("uploads/video.bin", vec![7; 2 << 20]).file("notes/a.png", "b");
        project.link("link", "src/changed.ts");
        project.link(".pictures", "uploads");
        let before = project.tree();
        let git_state = project.git_state();
        project.agent_runs(command);
        assert!(project.tree() != before, "{command}");
        project.undo("");
        assert!(project.tree() == before, "{command}: {}", project.cli("history"));
        assert_eq!(project.git_state(), git_state, "{command}");
        assert!(["out", "gen", "lib"].iter().all(|name| !project.path(name).exists()), "{command}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf8_and_a_private_mode_come_back() {
    use std::os::unix::ffi::OsStrExt;
    let project = in_use();
    std::fs::write(project.root.join(std::ffi::OsStr::from_bytes(b"caf\xe9\n.txt")), "mine")
        .unwrap();
    project.agent_runs("chmod 600 .env; mkdir -p empty/inner");
    let before = project.tree();
    project.agent_runs("rm -r .env empty; ls > /dev/null; git clean -fq");
    project.undo("");
    assert_eq!(project.tree(), before);
    assert!(project.path("empty/inner").is_dir());
}

#[test]
fn later_steps_and_the_persons_later_edits_stay() {
    let lines = |first: &str, last: &str| format!("{first}\n2\n3\n4\n5\n6\n{last}\n");
    let project = Project::repository().file("a.txt", lines("1", "7")).file("b.txt", "old\n");
    project.script(|| {
        project.write("a.txt", lines("Claude", "7"));
        project.write("b.txt", "Claude\n");
    });
    project.agent_writes("later.txt", "later");
    project.write("a.txt", lines("Claude", "mine"));
    project.write("b.txt", "mine\n");
    assert_snapshot!(project.cli("undo 1"), @r"
    Undid step 1: npm run tidy
      merge    a.txt
      leave    b.txt: it has changed since
               For the old version: hookbelt undo 1 --force -- b.txt
    This is step 3. `hookbelt undo 3` takes it back.
    [exit 1]
    ");
    assert_eq!(
        ["a.txt", "b.txt", "later.txt"].map(|it| project.read(it)),
        [&lines("1", "mine"), "mine\n", "later"]
    );
    project.undo("1 --force -- b.txt");
    assert_eq!(project.read("b.txt"), "old\n");
    project.undo("");
    assert_eq!(project.read("b.txt"), "mine\n");
}

#[test]
fn to_goes_back_over_several_steps_and_a_path_narrows_it() {
    let project = in_use();
    project.agent_writes("kept.ts", "kept");
    let before = project.tree();
    project.agent_writes("src/changed.ts", "one");
    project.agent_writes("new/a.ts", "new");
    project.agent_runs_git("git add -A && git commit -qm all");
    project.script(|| project.remove("src"));
    project.undo("-- src/clean.ts");
    assert!(project.path("src/clean.ts").exists() && !project.path("src/changed.ts").exists());
    assert!(project.undo("--to 2").starts_with("Undid 5 steps, back to before step 2"));
    assert_eq!(project.tree(), before);
    assert!(!project.path("new").exists());
    assert_eq!(project.git(&["show", ":src/staged.ts"]), "only in the index\n");
}

#[test]
fn only_the_loss_of_someone_elses_work_is_told() {
    let project = in_use();
    project.agent_writes("own.ts", "Claude's");
    project.agent_writes("README.md", "Claude's");
    assert!(
        project
            .script(|| ["own.ts", "README.md", "src/clean.ts"]
                .iter()
                .for_each(|it| project.remove(it)))
            .is_silent()
    );
    assert!(project.agent_writes("src/changed.ts", "mine\nand Claude's\n").is_silent());
    assert!(
        project
            .script(|| std::fs::rename(project.path("notes"), project.path("docs")).unwrap())
            .is_silent()
    );
    assert!(project.script(|| project.remove("docs")).for_person().contains("docs/想法 1.md"));
    assert!(
        project
            .agent_writes("src/staged.ts", "other")
            .for_person()
            .contains("Claude's Write destroyed")
    );
}

#[test]
fn it_says_what_it_could_not_save() {
    let project = in_use().config("[checkpoint]\nmax-file-size = '1MB'\nexclude = ['private/']");
    project.write("large.bin", vec![1; 1_500_000]);
    project.write("uploads/large.bin", vec![1; 1_500_000]);
    project.write("private/a.txt", "never to be copied");
    let reply = project
        .script(|| ["large.bin", "uploads", "private"].iter().for_each(|it| project.remove(it)));
    assert_snapshot!(reply, @r"
    person: hookbelt checkpoint: `npm run tidy` destroyed work that was not Claude's: uploads/a.png. `hookbelt undo 1` brings it back.
    hookbelt checkpoint: `npm run tidy` changed large.bin, uploads/large.bin, which undo cannot bring back: it is larger than `max-file-size`.
    ");
    assert_snapshot!(project.cli("undo"), @r"
    Undid step 1: npm run tidy
      restore  uploads/a.png
      leave    large.bin: it was not saved, since it is larger than `max-file-size`
      leave    private/a.txt: it was not saved, since `exclude` names it
      leave    uploads/large.bin: it was not saved, since it is larger than `max-file-size`
    This is step 2. `hookbelt undo 2` takes it back.
    [exit 1]
    ");
    assert!(!tree(&project.store()).values().any(|(_, content)| content == b"never to be copied"));
}

#[test]
fn a_file_that_was_never_seen_is_not_taken_for_a_new_one() {
    let project = in_use().file("uploads/large.bin", vec![1; 2 << 20]);
    let before = project.tree();
    project.script(|| project.write(".gitignore", ""));
    project.undo("");
    assert!(project.tree() == before);
}

#[test]
fn it_stores_each_content_once_and_nothing_that_git_or_npm_has() {
    let project = in_use().file("committed.bin", vec![1; 400_000]);
    project.commit("chore: add a large file");
    for name in ["one.bin", "two.bin"] {
        project.write(name, vec![2; 100_000]);
    }
    for name in ["node_modules/a/index.js", "web/.venv/lib/a.py"] {
        project.write(name, vec![3; 400_000]);
    }
    for number in 0..3 {
        project.script(|| project.write("a.txt", number.to_string()));
    }
    assert!((100_000..130_000).contains(&size_of_tree(&project.store())));
}

#[test]
fn outside_git_it_covers_what_is_named() {
    let project = Project::new()
        .file("docs/a.txt", "a")
        .file("docs/sub/b.md", "b")
        .file("~/Notes/c.txt", "c");
    let before = project.tree();
    project.step(HOOK, bash("mv docs/*.txt . && rm -r docs ~/Notes"), || {
        project.write("a.txt", "a");
        ["docs", "~/Notes"].iter().for_each(|name| project.remove(name));
    });
    project.undo("");
    assert_eq!((project.tree(), project.read("~/Notes/c.txt")), (before, "c".into()));
    let mut below = project.hookbelt("undo --dry-run");
    below.current_dir(project.path("docs"));
    assert!(project.finish(below, b"").stdout.starts_with("Would undo step 2"));
}

#[test]
fn protect_hides_the_store() {
    let project = in_use();
    project.script(|| ());
    let journal = project.store().join("journal");
    assert!(
        project
            .hook("protect", read(journal.to_str().unwrap()))
            .reason()
            .contains("rule: checkpoints")
    );
    let command = format!("grep -r KEY '{}'", hookbelt::paths::slashed(&project.store()));
    assert_eq!(project.hook("protect", bash(&command)).decision(), "deny");
}

#[cfg(unix)]
#[test]
fn what_the_formatter_does_belongs_to_the_edit() {
    let project = Project::repository().config("[checkpoint]\n[format]").file("go.mod", "");
    let project = project.file("a.go", "MINE\n").program("gofmt", "tr a-z A-Z");
    project.step("run", write("a.go", "MINE\nnew\n"), || project.write("a.go", "MINE\nnew\n"));
    project.run(batch());
    assert_eq!(project.read("a.go"), "MINE\nNEW\n");
    project.undo("");
    assert_eq!(project.read("a.go"), "MINE\n");
}

#[cfg(unix)]
#[test]
fn git_is_started_once_for_a_command_and_never_for_an_edit_or_a_look() {
    let project =
        in_use().program("git", "echo \"$1\" >> ~/calls; PATH=${PATH#*:} exec git \"$@\"");
    for command in [
        "ls -l | head",
        "git -C src log --oneline",
        "cd src && grep -rn a . 2>/dev/null",
        "sed -n 1,5p a",
    ] {
        project.step(HOOK, bash(command), || ());
    }
    project.agent_writes("src/clean.ts", "new");
    assert!(!project.path("~/calls").exists());
    assert_eq!(project.history().len(), 1);
    for command in [
        "./ls", "ls > a", "sed -n 'w a' b", "find . -delete", "ls | xargs rm", "echo $(make)",
        "git branch -D a",
    ] {
        project.hook(HOOK, bash(command));
        assert_eq!(project.read("~/calls"), "status\n", "{command}");
        project.hook(HOOK, after(bash(command)));
        project.remove("~/calls");
    }
}

#[cfg(unix)]
#[test]
fn undo_never_deletes_the_only_copy_of_a_file_that_was_moved_in() {
    let project = in_use().file("~/Downloads/a.pdf", "a").file("move.sh", "mv ~/Downloads/*.pdf .");
    let in_temp = project.bin.with_file_name("tmp").join("b.pdf");
    std::fs::write(&in_temp, "b").unwrap();
    std::thread::sleep(std::time::Duration::from_millis(30));
    project.agent_runs(&format!("sh move.sh; mv '{}' .", in_temp.display()));
    let output = project.cli("undo");
    assert!(output.code == 1 && output.stdout.contains("a.pdf: it was moved here"), "{output}");
    assert!(project.path("a.pdf").exists() && in_temp.exists() && !project.path("b.pdf").exists());
}
