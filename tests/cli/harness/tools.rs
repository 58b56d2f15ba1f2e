//! Real tools in a scratch project, and the processes that they leave.

use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use super::Project;

/// Where `.ci/install` put the npm packages.
pub fn node_modules() -> PathBuf {
    env::var_os("HOOKBELT_TEST_NODE_MODULES").expect("run .ci/install, then source .ci/env").into()
}

impl Project {
    /// Installs an npm package as pnpm does, by a link. `prettier2` is installed as `prettier`.
    pub fn npm(self, package: &str) -> Self {
        self.link(
            &format!("node_modules/{}", package.trim_end_matches('2')),
            node_modules().join(package),
        );
        self
    }

    pub fn link(&self, name: &str, target: impl Into<PathBuf>) {
        let link = self.path(name);
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        let _ = fs::remove_file(&link);
        std::os::unix::fs::symlink(target.into(), link).unwrap();
    }

    /// A fake program at a path in the project.
    pub fn program_at(self, name: &str, shell_script: &str) -> Self {
        let path = self.path(name);
        self.program(path.to_str().unwrap(), shell_script)
    }
}

/// A zombie, which nobody may reap in a container, does not count.
pub fn is_running(pid: &str) -> bool {
    let listed = Command::new("ps").args(["-o", "stat=", "-p", pid.trim()]).output().unwrap();
    listed.stdout.trim_ascii().first().is_some_and(|state| *state != b'Z')
}

pub fn signal(name: &str, pid: &str) {
    let sent = Command::new("sh").args(["-c", r#"kill -s "$0" "$1""#, name, pid.trim()]).status();
    assert!(sent.unwrap().success());
}

#[track_caller]
pub fn eventually(what: &str, holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(30), "never happened: {what}");
        thread::sleep(Duration::from_millis(20));
    }
}
