//! A project whose prettier or eslint is kept loaded.

use std::ops::Deref;
use std::path::PathBuf;
use std::{fs, thread};

use super::Project;
use super::tools::{eventually, is_running};

/// Records each process that loads it, and whether that is the warm one.
pub const WITNESS: &str = r#"const isWarm = /worker\.cjs$/.test(require.main?.filename);
require("fs").appendFileSync(require("os").homedir() + "/loads", `${isWarm ? "warm" : "plain"} ${process.pid}\n`);
console.log("noise");"#;

/// Ends its worker when it is dropped.
pub struct Warm(pub Project);

impl Warm {
    pub fn supervisor(&self) -> Option<String> {
        let files = fs::read_dir(self.cache().join("warm")).ok()?.flatten();
        let pid = files.map(|file| file.path()).find(|it| it.extension() == Some("pid".as_ref()));
        fs::read_to_string(pid?).ok()
    }

    pub fn cache(&self) -> PathBuf {
        self.path(if cfg!(target_os = "macos") {
            "~/Library/Caches/hookbelt"
        } else {
            "~/.cache/hookbelt"
        })
    }

    /// The ids of the `warm` or `plain` processes that have loaded the configuration.
    pub fn loads(&self, kind: &str) -> Vec<String> {
        let loads = fs::read_to_string(self.path("~/loads")).unwrap_or_default();
        loads.lines().filter_map(|line| Some(line.strip_prefix(kind)?.trim().to_owned())).collect()
    }
}

impl Deref for Warm {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.0
    }
}

impl Drop for Warm {
    fn drop(&mut self) {
        let started = self.supervisor().into_iter().chain(self.loads("warm")).collect::<Vec<_>>();
        let _ = fs::remove_dir_all(&self.root);
        if !thread::panicking() {
            eventually("the worker ends with its project", || {
                !started.iter().any(|it| is_running(it))
            });
        }
    }
}
