//! Keeps a copy of the transcript before it is compacted.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

use super::{Context, Hook};
use crate::model::{Outcome, Trigger};
use crate::policy::{Kind, Opt, Preset};
use crate::{git, paths, state};

pub const HOOK: Hook = Hook {
    about: "Keep a copy of the transcript before compaction",
    options: &[&DIR, &KEEP],
    ..Hook::new("backup-transcript", &[Trigger::BeforeCompaction], run)
};

const DIR: Opt = Opt::new("dir", Kind::Text, "The folder for the copies, from the project's root");
const KEEP: Opt = Opt::new("keep", Kind::Number, "How many copies to keep; 0 keeps them all")
    .preset(Preset::Number(20));

/// In UTC, so that names sort by age wherever the machine has been.
const STAMP: &str = "%Y%m%dT%H%M%S%.6fZ";
const PREFIX: &str = "transcript-";

fn run(cx: &Context) -> Result<Outcome> {
    let Some(transcript) = &cx.event.transcript else { return Ok(Outcome::pass()) };
    let transcript = cx.project.resolve(&transcript.to_string_lossy(), &cx.project.cwd);
    let root = &cx.project.root;
    let folder = match cx.options.text(&DIR) {
        Some(folder) => cx.project.resolve(folder, root),
        None => {
            state::data_folder()?.join("transcripts").join(root.file_name().unwrap_or_default())
        }
    };
    let description = format!("copy the transcript to {}", cx.project.show(&folder));
    cx.perform(description, || back_up(cx, &transcript, &folder))
}

fn back_up(cx: &Context, transcript: &Path, folder: &Path) -> Result<Outcome> {
    let root = &cx.project.root;
    anyhow::ensure!(transcript.is_file(), "there is no transcript at {}", transcript.display());
    state::create_private(folder)?;
    let suffix = format!("-{:.8}.jsonl", state::digest(root));
    git::exclude(root, &folder.join(PREFIX), &format!("*{suffix}*"))?;
    let name = format!("{PREFIX}{}{suffix}", jiff::Timestamp::now().strftime(STAMP));
    copy(transcript, folder, &name)
        .with_context(|| format!("cannot copy the transcript to {}", folder.display()))?;
    prune(folder, &suffix, cx.options.number(&KEEP) as usize)?;
    // At this event, the client passes any output on to the summariser.
    Ok(Outcome::pass())
}

/// A temporary file is private from the start, and half a copy never takes a whole one's place.
fn copy(transcript: &Path, folder: &Path, name: &str) -> io::Result<()> {
    let folder = paths::verbatim(folder);
    let mut draft = tempfile::Builder::new().prefix(name).tempfile_in(&folder)?;
    io::copy(&mut File::open(transcript)?, draft.as_file_mut())?;
    draft.persist(folder.join(name)).map(drop).map_err(|refusal| refusal.error)
}

fn prune(folder: &Path, suffix: &str, keep: usize) -> io::Result<()> {
    let is_ours = |path: &PathBuf| {
        let name = path.file_name().and_then(|name| name.to_str());
        let stamp = name.and_then(|name| name.strip_prefix(PREFIX)?.strip_suffix(suffix));
        stamp.is_some_and(|stamp| jiff::civil::DateTime::strptime(STAMP, stamp).is_ok())
    };
    let entries = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    let mut copies: Vec<_> = entries.filter(is_ours).collect();
    copies.sort();
    for old in copies.iter().rev().skip(keep).filter(|_| keep > 0) {
        // Another session may have been quicker; otherwise the next backup tries again.
        let _ = fs::remove_file(old);
    }
    Ok(())
}
