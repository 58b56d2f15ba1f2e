//! Running eslint's command line in a warm process.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::json;

use super::warm::{Task, WarmTool, Worker};
use super::{Deadline, Folder, Invocation};
use crate::process::Finished;

/// Options that act outside eslint's own run, or for the whole life of its process.
const NEED_A_PROCESS: &[&str] =
    &["--init", "--mcp", "--stdin", "--debug", "--color", "--concurrency", "--inspect-config"];
/// The starts of the options with which it writes files.
const WRITING: &[&str] = &["--fix", "--cache", "-o", "--output-file", "--suppress", "--prune"];
/// A run on more code than this says little of the memory that the usual one needs.
const MAX_WARM_UP_BYTES: u64 = 256 << 10;

pub(super) const CONFIGURATIONS: &[&str] = &[
    "eslint.config.js", "eslint.config.mjs", "eslint.config.cjs", "eslint.config.ts",
    "eslint.config.mts", "eslint.config.cts",
];

/// Lets an [`Invocation`] of eslint go to the checkout's warm process.
#[derive(Clone, Debug, PartialEq)]
pub struct KeptWarm {
    pub checkout: PathBuf,
    pub idle_seconds: u64,
}

#[derive(Deserialize)]
struct EslintAnswer {
    code: i32,
    stdout: String,
    stderr: String,
}

/// What the plain command would leave. `None` where only that command is sure to.
pub(super) fn run_warm(
    plain: &Invocation,
    files: &[PathBuf],
    deadline: Deadline,
) -> Option<Finished> {
    let KeptWarm { checkout, idle_seconds } = plain.kept_warm.as_ref()?;
    let has = |options: &[&str]| {
        plain.arguments.iter().any(|word| options.iter().any(|it| word.starts_with(it)))
    };
    let is_eslint = Path::new(plain.program.leading.first()?).ends_with("bin/eslint.js");
    // It prints its timings when the process ends.
    if !is_eslint || has(NEED_A_PROCESS) || env::var_os("TIMING").is_some() {
        return None;
    }
    let mut worker = Worker::new(WarmTool::Eslint, plain, checkout, Some(*idle_seconds))?;
    // Plugins remember the working folder, and typescript-eslint each configuration's.
    let configured = files.iter().filter_map(|file| {
        file.ancestors().skip(1).find(|it| Folder::new(it).first_of(CONFIGURATIONS).is_some())
    });
    let scope = [&*plain.folder].into_iter().chain(BTreeSet::from_iter(configured));
    worker.scope = scope.map(Path::to_owned).collect();

    let task = Task {
        input: json!({ "words": plain.words(files), "options": plain.arguments }),
        bytes: files.iter().flat_map(|file| file.metadata()).map(|it| it.len()).sum(),
    };
    let warm_up = (task.bytes < MAX_WARM_UP_BYTES && !has(WRITING)).then(|| task.clone());
    let EslintAnswer { code, stdout, stderr } =
        worker.client(warm_up).ask(task, deadline.remaining())?;
    Some(Finished { code: Some(code), stdout: stdout.into(), stderr: stderr.into() })
}
