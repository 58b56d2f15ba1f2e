//! Which failures were there before the session. A check that fails runs a second time, on a copy
//! of the checkout as it was then.

mod copy;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context as _, Result, ensure};
use serde::{Deserialize, Serialize};

use super::failure::{Failure, Fingerprint};
use crate::hooks::Context;
use crate::tools::{Deadline, Plan};
use crate::{files, git, state};
use copy::EarlierCheckout;

const START: &str = "start of the session";

/// A copy has no build cache, so it gets at least this long.
const MIN_PATIENCE: Duration = Duration::from_secs(60);

/// Such a command works on the real files, wherever it is started.
const RUNS_ELSEWHERE: &[&str] =
    &["docker", "docker-compose", "podman", "kubectl", "ssh", "vagrant", "sail", "ddev", "lando"];

#[derive(Serialize, Deserialize)]
struct SessionStart {
    time: SystemTime,
    checkout: PathBuf,
    commit: Option<String>,
}

/// Remembers the first moment that a check hears of. `edited` were changed just before it.
pub fn note_start(cx: &Context, edited: &[PathBuf]) {
    let session = cx.session();
    if session.has(START) {
        return;
    }
    // Files get their times from a clock that lags the system's by some milliseconds.
    let now = tempfile::tempfile().and_then(|file| file.metadata());
    let times = edited.iter().flat_map(|file| file.metadata()).chain(now);
    let Some(time) = times.map(|file| files::last_change(&file)).min() else { return };
    let checkout = crate::paths::real(&cx.project.checkout());
    let commit = git::open(&checkout).and_then(|it| git::resolve(&it, "HEAD"));
    // Without it, every failure counts as new.
    let _ = session
        .set(START, &SessionStart { time, checkout, commit: commit.map(|it| it.to_string()) });
}

pub struct Baseline<'a> {
    cx: &'a Context<'a>,
    copies: HashMap<PathBuf, Option<EarlierCheckout>>,
}

impl<'a> Baseline<'a> {
    pub fn new(cx: &'a Context<'a>) -> Self {
        Self { cx, copies: HashMap::new() }
    }

    /// Whatever fails from now on is new.
    pub fn note_pass(&self, plan: &Plan, files: &[PathBuf]) {
        let _ = self.cx.session().set(key(plan, files), &Fingerprint::new());
    }

    /// What was wrong before the session: nothing, if that cannot be found out. The real run
    /// `took` so long, and `check` repeats it. A session asks each check once.
    pub fn failure(
        &mut self,
        plan: &Plan,
        files: &[PathBuf],
        took: Duration,
        deadline: Deadline,
        check: impl FnOnce(&Plan, &[PathBuf], Deadline) -> Result<Option<Failure>>,
    ) -> Fingerprint {
        let (session, key) = (self.cx.session(), key(plan, files));
        session.get(&key).unwrap_or_else(|| {
            let patience = (took * 3).max(MIN_PATIENCE).min(deadline.remaining() / 2);
            let old = self.run(plan, files, Deadline::in_seconds(patience.as_secs()), check);
            let old = old.ok().flatten().map(|it| it.fingerprint()).unwrap_or_default();
            let _ = session.set(&key, &old);
            old
        })
    }

    fn run(
        &mut self,
        plan: &Plan,
        files: &[PathBuf],
        deadline: Deadline,
        check: impl FnOnce(&Plan, &[PathBuf], Deadline) -> Result<Option<Failure>>,
    ) -> Result<Option<Failure>> {
        ensure!(!runs_elsewhere(plan), "it would not look at the copy");
        let cx = self.cx;
        let copy = self.copies.entry(plan.checkout.clone());
        let copy = copy.or_insert_with(|| EarlierCheckout::make(cx, &plan.checkout, deadline).ok());
        let copy = copy.as_ref().context("there is no copy")?;
        let is_source = |file: &Path| {
            file.starts_with(&plan.invocation.folder)
                && plan.tool.is_none_or(|it| it.is_source(file))
        };
        ensure!(copy.sources().any(is_source), "there was nothing to check");

        let mut moved = plan.moved_to(&copy.root, copy.variables());
        moved.rewriting = None;
        let files: Vec<_> = files.iter().map(|file| copy.path_of(file)).collect();
        let Some(mut failure) = check(&moved, &files, deadline)? else { return Ok(None) };
        ensure!(!copy.has_leaked_into(&failure.output), "it has looked at the real files");
        failure.output =
            failure.output.replace(&*copy.root.to_string_lossy(), &plan.checkout.to_string_lossy());
        Ok(Some(failure))
    }
}

fn key(plan: &Plan, files: &[PathBuf]) -> (&'static str, String) {
    let run = &plan.invocation;
    let files = run.takes_files().then_some(files);
    ("baseline", state::digest((&run.name, &run.folder, &run.arguments, &plan.targets, files)))
}

fn runs_elsewhere(plan: &Plan) -> bool {
    let run = &plan.invocation;
    let script = match run.arguments.as_slice() {
        [verb, name, ..] if verb == "run" => crate::tools::Folder::new(&run.folder)
            .setting("package.json", &format!("/scripts/{name}")),
        _ => None,
    };
    let texts = [Some(run.name.clone()), script, plan.own_script()];
    let mut words = texts.iter().flatten().flat_map(|text| text.split([' ', '\t', '\n', '/']));
    words.any(|word| RUNS_ELSEWHERE.contains(&word))
}
