//! checkpoint, `history` and `undo`.

mod faults;
mod files;
mod git;
mod guard;
mod history;
mod ignored;
mod properties;
mod steps;
#[cfg(unix)]
mod untracked;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::harness::events::{after, bash, with, write};
use crate::harness::{Project, Reply};

const HOOK: &str = "checkpoint";

/// `event` with an id of its own, as the client gives each call.
fn call(event: Value) -> Value {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    with(
        event,
        json!({ "tool_use_id": format!("toolu_{}", CALLS.fetch_add(1, Ordering::Relaxed)) }),
    )
}

impl Project {
    /// The events around one tool call, whose `work` the test does. Returns the reply to the second.
    pub fn step(&self, hook: &str, event: Value, work: impl FnOnce()) -> Reply {
        let event = call(event);
        let reply = self.hook(hook, event.clone());
        assert!(reply.is_silent(), "{reply}");
        work();
        self.hook(hook, after(event))
    }

    /// A command whose text tells nothing of what it does.
    pub fn script(&self, work: impl FnOnce()) -> Reply {
        self.step(HOOK, bash("npm run tidy"), work)
    }

    pub fn agent_writes(&self, name: &str, content: &str) -> Reply {
        self.step(HOOK, write(name, content), || self.write(name, content))
    }

    /// Runs git commands, joined by ` && `, as one step.
    fn agent_runs_git(&self, commands: &str) -> Reply {
        self.step(HOOK, bash(commands), || {
            for command in commands.split(" && ") {
                let mut git = self.command("git");
                git.args(&hookbelt::text::split_words(command).unwrap()[1..]);
                self.finish(git, b"");
            }
        })
    }

    #[cfg(unix)]
    fn agent_runs(&self, command: &str) -> Reply {
        self.step(HOOK, bash(command), || {
            let mut shell = self.command("sh");
            shell.args(["-c", command]);
            let output = self.finish(shell, b"");
            assert_eq!(output.code, 0, "{command}: {output}");
        })
    }

    pub fn remove(&self, name: &str) {
        let path = self.path(name);
        fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).unwrap();
    }

    #[track_caller]
    pub fn undo(&self, arguments: &str) -> String {
        let output = self.cli(&format!("undo {arguments}"));
        assert_eq!(output.code, 0, "{output}");
        output.stdout
    }

    fn history(&self) -> Vec<Value> {
        let output = self.cli("history --json");
        assert_eq!(output.code, 0, "{output}");
        output.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn store(&self) -> PathBuf {
        let home = glob::Pattern::escape(self.home.to_str().unwrap());
        glob::glob(&format!("{home}/**/hookbelt/checkpoints/*")).unwrap().next().unwrap().unwrap()
    }

    /// Every file of the work tree.
    pub fn tree(&self) -> Tree {
        let mut files = tree(&self.root);
        files.retain(|path, _| !path.iter().any(|name| name == ".git"));
        files
    }

    /// HEAD, the refs, the stashes, the index and any merge in progress.
    fn git_state(&self) -> String {
        let questions: [&[&str]; 4] = [
            &["status", "--branch"],
            &["for-each-ref"],
            &["stash", "list", "--format=%H %gs"],
            &["ls-files", "-s"],
        ];
        questions.map(|arguments| self.git(arguments)).concat()
    }
}

/// Each file's mode and content, or a link's target.
pub type Tree = BTreeMap<PathBuf, (String, Vec<u8>)>;

fn tree(top: &Path) -> Tree {
    let (mut files, mut folders) = (Tree::new(), vec![top.to_owned()]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let found = path.symlink_metadata().unwrap();
            let content = match fs::read_link(&path) {
                Ok(target) => target.into_os_string().into_encoded_bytes(),
                _ if found.is_dir() => {
                    folders.push(path);
                    continue;
                }
                _ => fs::read(&path).unwrap(),
            };
            let mode =
                if cfg!(unix) { format!("{:?}", found.permissions()) } else { String::new() };
            files.insert(path.strip_prefix(top).unwrap().to_owned(), (mode, content));
        }
    }
    files
}

fn size_of_tree(top: &Path) -> usize {
    tree(top).values().map(|(_, content)| content.len()).sum()
}

/// A repository with the person's work in every state that git knows.
fn in_use() -> Project {
    let project = Project::repository()
        .file(".gitignore", ".env\nuploads/\nnode_modules/\n")
        .file("src/clean.ts", "clean\n")
        .file("src/changed.ts", "committed\n")
        .file("src/staged.ts", "committed\n");
    project.commit("feat: begin");
    project.write("src/staged.ts", "only in the index\n");
    project.git(&["add", "src/staged.ts"]);
    project
        .file("src/staged.ts", "on the disk\n")
        .file("src/changed.ts", "mine\n")
        .file("notes/想法 1.md", b"untracked \xff\r\n")
        .file(".env", "KEY=made-up\n")
        .file("uploads/a.png", "picture")
}
