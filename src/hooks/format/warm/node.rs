//! One Node process with prettier loaded, and the files that it would have to load again.

use std::env;
use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime};

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use super::stamp::Stamps;
use super::{Answer, Request, Runtime, is_for_node};
use crate::process::{Dialogue, Job};
use crate::{files, state};

pub const SCRIPT: &str = include_str!("worker.cjs");
/// Starts the line that is meant for us. Plugins and configurations may print too.
const REPLY_MARK: &[u8] = b"\x1ehookbelt ";

/// Installing can move a link to another version while every file that was loaded stays as it is.
const INSTALLATION: [&str; 8] = [
    "node_modules",
    "node_modules/@prettier",
    "package-lock.json",
    "pnpm-lock.yaml",
    "yarn.lock",
    "bun.lock",
    ".nvmrc",
    ".node-version",
];

pub struct Node {
    runtime: Runtime,
    dialogue: Dialogue,
    loaded: Stamps,
}

#[derive(Deserialize)]
struct Reply {
    answer: Answer,
    /// The files that Node has looked at since its last reply.
    loaded: Vec<PathBuf>,
}

impl Node {
    pub fn start(Request { worker, file, .. }: &Request, own_folder: &Path) -> Result<Self> {
        let script = own_folder.join(format!("prettier-{}.cjs", state::digest(SCRIPT)));
        state::create_private(own_folder)?;
        files::replace(&script, SCRIPT.as_bytes())?;
        let runtime = worker.runtime.clone();
        // A version manager picks Node by the folder, but on Windows its shim would then hold it.
        let folder = if cfg!(windows) { own_folder } else { &worker.folder };
        let mut job = Job::new(&runtime.node).args([&script, &runtime.package]).dir(folder);
        let inherited = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        job = inherited
            .filter(|name| is_for_node(name))
            .fold(job, |job, name| job.without_env(&name));
        job = runtime.variables.iter().fold(job, |job, (name, value)| job.env(name, value));
        let mut loaded = Stamps::default();
        loaded.hold_above(file);
        Ok(Self { runtime, dialogue: job.converse()?, loaded })
    }

    pub fn is_current(&mut self, Request { worker, file, .. }: &Request) -> bool {
        self.runtime == worker.runtime && self.loaded.all_hold() && self.loaded.hold_above(file)
    }

    pub fn ask(&mut self, request: &Request, deadline: Instant) -> Option<Answer> {
        let Request { worker, file, text, .. } = request;
        let asked = SystemTime::now();
        let message = json!({
            "file": file,
            "text": text,
            "folder": worker.folder,
            "ignoreFiles": worker.ignore_files,
            "keepsImports": worker.keeps_imports,
        });
        // Some versions of Node end a line at these two, which JSON leaves as they are.
        let line =
            message.to_string().replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029");
        self.dialogue.say(line.into_bytes());
        let Reply { answer, loaded } = loop {
            if let Some(reply) = self.dialogue.hear(deadline)?.strip_prefix(REPLY_MARK) {
                break serde_json::from_slice(reply).ok()?;
            }
        };
        let above = worker.folder.ancestors().take_while(|it| it.starts_with(&worker.checkout));
        let installation = above.flat_map(|folder| INSTALLATION.map(|name| folder.join(name)));
        let all = loaded.into_iter().chain(installation).chain([worker.runtime.node.clone()]);
        self.loaded.add(all, asked);
        Some(answer)
    }
}
