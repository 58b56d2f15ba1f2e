//! Which changes belong to a step that fails, runs on, never ends, or overlaps others.

use serde_json::json;

use super::{HOOK, call, in_use};
use crate::harness::Project;
use crate::harness::events::{after, bash, stop, tool, with, write};

#[test]
fn a_failed_command_is_a_step() {
    let project = in_use();
    let event = call(bash("make clean"));
    project.hook(HOOK, event.clone());
    project.remove("notes");
    let failure = json!({ "hook_event_name": "PostToolUseFailure", "error": "Exit code 2" });
    assert!(project.hook(HOOK, with(event, failure)).for_person().contains("hookbelt undo 1"));
    assert_eq!(project.history()[0]["state"], "failed");
}

#[test]
fn a_command_in_the_background_is_followed_until_the_turn_ends() {
    let project = in_use();
    project.step(
        HOOK,
        tool("Bash", json!({ "command": "npm run watch", "run_in_background": true })),
        || (),
    );
    project.agent_writes("src/clean.ts", "Claude's");
    project.remove("notes");
    let running = with(stop(), json!({ "background_tasks": [{}] }));
    assert!(project.hook(HOOK, running.clone()).for_person().contains("hookbelt undo 1"));
    assert!(project.hook(HOOK, running).is_silent());
    project.remove(".env");
    project.hook(HOOK, stop());
    project.remove("uploads");
    assert_eq!(project.history()[1]["files"], json!([".env", "notes/想法 1.md"]));
    project.undo("1");
    assert!(project.path("notes").exists() && project.read("src/clean.ts") == "Claude's");
}

#[test]
fn when_the_agent_is_killed_its_losses_are_undone_and_the_persons_edits_stay() {
    let project = in_use();
    project.hook(HOOK, call(bash("npm run clean")));
    project.remove("notes");
    project.write("src/clean.ts", "typed after the crash");
    project.undo("");
    assert!(project.path("notes").exists());
    assert_eq!(project.read("src/clean.ts"), "typed after the crash");
}

#[test]
fn a_refused_call_takes_no_blame_for_what_the_person_does() {
    let project = in_use();
    project.agent_writes("a.ts", "Claude's");
    project.hook(HOOK, call(write("src/clean.ts", "refused")));
    project.hook(HOOK, call(bash("npm run refused")));
    project.write("src/clean.ts", "mine");
    project.git(&["commit", "-qam", "mine"]);
    let before = project.git_state();
    assert!(project.undo("").starts_with("Undid step 1"));
    assert_eq!(
        (project.read("src/clean.ts"), project.git_state()),
        ("mine".into(), before.replace("\ta.ts\n", ""))
    );
}

#[test]
fn looking_at_the_history_does_not_split_a_running_step() {
    let project = in_use();
    project.script(|| {
        project.remove("notes");
        assert_eq!(project.history()[0]["state"], "begun");
        project.write("late.ts", "late");
    });
    let history = project.history();
    assert_eq!((history.len(), &history[0]["files"]), (1, &json!(["late.ts", "notes/想法 1.md"])));
}

#[test]
fn calls_with_no_id_are_paired_by_their_input() {
    let project = in_use();
    for name in ["notes", ".env"] {
        project.hook(HOOK, bash("make clean"));
        project.remove(name);
        project.hook(HOOK, after(bash("make clean")));
    }
    let files: Vec<_> = project.history().iter().map(|step| step["files"].clone()).collect();
    assert_eq!(files, [json!([".env"]), json!(["notes/想法 1.md"])]);
}

#[test]
fn twenty_agents_at_once_each_get_their_own_steps() {
    let project = Project::repository();
    (0..20)
        .for_each(|number| project.write(&format!("{number}/mine.txt"), format!("mine {number}")));
    let before = project.tree();
    std::thread::scope(|threads| {
        for number in 0..20 {
            let (project, name) = (&project, format!("{number}/mine.txt"));
            let own = move |event| with(event, json!({ "session_id": format!("agent {number}") }));
            threads.spawn(move || {
                project.step(HOOK, own(write(&name, "new")), || project.write(&name, "new"));
                project.step(HOOK, own(bash(&format!("rm {name}"))), || project.remove(&name));
            });
        }
    });
    let history = project.history();
    assert_eq!(
        Vec::from_iter(history.iter().map(|step| step["id"].as_u64().unwrap())),
        Vec::from_iter((1..=40).rev())
    );
    for step in &history {
        let own = format!("{}/mine.txt", &step["session"].as_str().unwrap()[6..]);
        assert_eq!(step["files"], json!([own]), "{step}");
    }
    project.undo("--to 1");
    assert_eq!(project.tree(), before);
}

#[test]
fn a_question_that_was_never_answered_takes_no_blame() {
    let project = in_use().config("[guard]\n[checkpoint]");
    assert_eq!(project.run(call(bash("git checkout -- src/changed.ts"))).decision(), "ask");
    project.write("src/changed.ts", "mine, and more");
    project.remove("notes");
    assert!(project.run(stop()).is_silent());
    assert!(project.cli("undo").stderr.contains("there is nothing to undo"));
    assert!(project.cli("undo 1 -- README.md").stderr.contains("step 1 did not change that"));
}

#[cfg(unix)]
#[test]
fn a_command_that_is_understood_owns_only_what_it_names() {
    for command in [
        "rm -r notes",
        "sleep 0 && mkdir -p a/b && cp src/*.ts a/b/",
        "cd notes; for name in a b; do echo $name > $name.md; done",
        "sed -i s/mine/Claude/ src/changed.ts",
        "git mv src/changed.ts moved.ts && git add notes",
    ] {
        let project = in_use();
        let mut expected = project.tree();
        let reply = project.step(HOOK, bash(command), || {
            let mut shell = project.command("sh");
            shell.args(["-c", command]);
            assert_eq!(project.finish(shell, b"").code, 0, "{command}");
            project.write("README.md", "saved meanwhile");
            project.remove(".env");
        });
        assert!(!reply.for_person().contains(".env"), "{command}: {reply}");
        assert!(project.cli("history").stdout.contains("someone else changed README.md"));
        project.undo("1");
        expected.get_mut(std::path::Path::new("README.md")).unwrap().1 = b"saved meanwhile".into();
        expected.remove(std::path::Path::new(".env"));
        assert_eq!(project.tree(), expected, "{command}");
        project.undo("1 -- .env");
        assert_eq!(project.read(".env"), "KEY=made-up\n");
    }
}

#[test]
fn a_command_that_may_do_more_than_it_names_owns_all() {
    for command in [
        "rm a && make", "./rm a", "rm $file", "ls | xargs rm", "sed -i.bak s/a/b/ a", "cp -b a b",
        "cp -r a b", "ln a b", "cd nowhere; rm a", "cp --parents a b", "git rm '*.md'",
        "rm [[:upper:]]*", "git commit -m a",
    ] {
        let project = Project::repository();
        project.step(HOOK, bash(command), || project.write("deep/other.md", "new"));
        assert_eq!(project.history()[0]["files"], json!(["deep/other.md"]), "{command}");
    }
}

#[test]
fn the_persons_commit_and_file_are_no_part_of_a_command_that_is_understood() {
    let project = Project::repository().config("[checkpoint]\n[auto-commit]");
    project.step("run", bash("echo a > a.txt"), || {
        project.commit("chore: the person's");
        project.write("a.txt", "a\n");
        project.write("mine.txt", "saved meanwhile");
    });
    assert_eq!(project.history()[0]["git"], json!([]));
    project.run(stop());
    assert_eq!(project.status(), "?? mine.txt\n");
}

#[test]
fn a_file_saved_during_a_script_is_taken_by_undo_and_given_back_by_name() {
    let project = in_use();
    project.script(|| {
        project.remove("notes");
        project.write("mine.md", "saved meanwhile");
    });
    assert!(project.undo("").contains("remove   mine.md"));
    project.undo("mine.md");
    assert!(project.path("notes").exists() && project.read("mine.md") == "saved meanwhile");
    assert_eq!(project.cli("history --json notes").stdout.lines().count(), 2);
}

#[test]
fn only_a_real_job_goes_on_in_the_background() {
    for (command, state) in [
        ("curl -o a 'http://localhost/?a=1&b=2' # this & that", "done"),
        ("cat > a <<E\nR&D\nE\nnpm start &", "background"),
        ("sh -c 'make &'", "background"),
    ] {
        let project = Project::repository();
        project.step(HOOK, bash(command), || ());
        assert_eq!(project.history()[0]["state"], state, "{command}");
    }
}

#[test]
fn a_servers_log_is_no_part_of_a_later_step() {
    let project = Project::repository();
    project.step(HOOK, bash("node dev.js > dev.out &"), || project.write("dev.out", "1\n"));
    project.script(|| {
        project.write("dev.out", "1\n2\n");
        project.write("a.ts", "new");
    });
    assert_eq!(project.history()[0]["files"], json!(["a.ts"]));
}

#[test]
fn an_undo_that_the_agent_runs_is_one_step_and_the_agents() {
    let project = in_use();
    project.script(|| project.remove("notes"));
    project.step(HOOK, bash("hookbelt undo 1"), || drop(project.undo("1")));
    let history = project.history();
    assert_eq!((history.len(), &history[0]["agent"]), (2, &json!("claude")));
    project.step(HOOK, bash("git push"), || ());
    assert!(project.undo("3").contains("such as a push, stays"));
}

#[test]
fn what_the_person_saves_before_they_consent_is_no_part_of_the_step() {
    let (project, event) = (in_use(), call(bash("npm run clean")));
    project.hook(HOOK, event.clone());
    std::thread::sleep(std::time::Duration::from_millis(30));
    project.write("src/clean.ts", "saved while the question stood");
    std::thread::sleep(std::time::Duration::from_millis(5100));
    project.remove("notes");
    project.hook(HOOK, with(after(event), json!({ "duration_ms": 5 })));
    project.undo("");
    assert!(project.path("notes").exists());
    assert_eq!(project.read("src/clean.ts"), "saved while the question stood");
}

#[cfg(unix)]
#[test]
fn a_plain_command_that_reaches_further_than_its_words_is_undone_whole() {
    for command in [
        "cd link && rm ../a", "chmod -x one two", "sed -i -f copy.sed one", "git rm -q module",
        "git mv module moved",
    ] {
        let project = Project::repository().file("sub/a", "a").file("sub/deep/b", "b");
        let project = project.file("one", "1").file("two", "2").file("copy.sed", "w two\n");
        project.agent_runs("chmod +x one two && ln -s sub/deep link");
        project
            .git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", "./", "module"]);
        project.commit("chore: set up");
        project.agent_runs(command);
        assert!(!project.cli("history").stdout.contains("someone else"), "{command}");
        project.undo("");
        assert_eq!(
            project.git(&["status", "--short", "--", ":!module", ":!moved"]),
            "",
            "{command}"
        );
    }
}
