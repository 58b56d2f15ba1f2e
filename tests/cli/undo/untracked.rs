//! git searches for untracked files only when there may be new ones, and none is missed.

use super::in_use;
use crate::harness::Project;

/// A scan trusts only times that are older than the clock's tick.
fn settle(project: &Project) {
    std::thread::sleep(std::time::Duration::from_millis(30));
    project.script(|| ());
}

fn searches(project: &Project) -> usize {
    project.read("~/calls").matches("--untracked-files=all").count()
}

#[test]
fn a_file_is_saved_however_it_came_to_be_untracked() {
    let cases: [fn(&Project); 8] = [
        |project| project.write("src/new.ts", "mine"),
        |project| project.write("empty/inner/new.ts", "mine"),
        |project| project.write("notes/a/b/new.md", "mine"),
        |project| project.write("src/.env", "A=made-up"),
        |project| project.write("web/.gitignore", "other\n"),
        |project| project.write(".git/info/exclude", ""),
        |project| project.write("~/.config/git/ignore", ""),
        |project| {
            project.git(&["rm", "-q", "--cached", "src/clean.ts"]);
            project.git(&["commit", "-qm", "chore: untrack"]);
        },
    ];
    let ignore_files = ["web/.gitignore", ".git/info/exclude", "~/.config/git/ignore"];
    for (number, case) in cases.into_iter().enumerate() {
        let project =
            in_use().program("git", "echo $* >> ~/calls; PATH=${PATH#*:} exec git \"$@\"");
        std::fs::create_dir_all(project.path("empty/inner")).unwrap();
        if let Some(list) = number.checked_sub(4).and_then(|it| ignore_files.get(it)) {
            project.write(list, "build\n");
            project.write("web/build/deep/a.txt", "mine");
        }
        settle(&project);
        let before = searches(&project);
        // As an editor saves.
        project.write("src/draft", "edited");
        std::fs::rename(project.path("src/draft"), project.path("src/changed.ts")).unwrap();
        project.script(|| ());
        assert_eq!(searches(&project), before, "case {number}");

        case(&project);
        settle(&project);
        // In a folder that git has not entered until now.
        if project.path("web").exists() {
            project.write("web/build/deep/later.txt", "mine");
        }
        let before = project.tree();
        project.script(|| {
            let names = ["src", "empty", "notes", "web"].into_iter();
            names.filter(|it| project.path(it).exists()).for_each(|it| project.remove(it));
        });
        project.undo("");
        assert_eq!(project.tree(), before, "case {number}");
    }
}

#[test]
fn a_file_that_a_script_makes_is_seen_at_once() {
    let project = in_use();
    settle(&project);
    for number in 0..5 {
        let name = format!("notes/{number}.md");
        project.script(|| project.write(&name, "new"));
        assert_eq!(project.history()[0]["files"], serde_json::json!([name]));
    }
}
