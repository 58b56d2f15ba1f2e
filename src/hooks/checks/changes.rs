//! Which files changed during a turn.
//!
//! The store knows. Where it does not, as outside git or for a hook that is pasted for Stop alone,
//! files are told by their time.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::memory::Progress;
use crate::agents::claude::transcript;
use crate::files;
use crate::hooks::{Context, News};
use crate::store::Step;
use crate::tools::sources::sources;
use crate::tools::{Chooser, Role};

/// Files get their times from a clock that lags the system's.
const CLOCK_LAG: Duration = Duration::from_millis(10);

/// How far the conversation had come when changes were last looked for.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Bookmark {
    offset: u64,
    time: Option<SystemTime>,
}

impl Bookmark {
    /// What a check wrote is not the agent's doing.
    pub fn skip_own_changes(&mut self) {
        self.time = self.time.map(|_| SystemTime::now());
    }

    /// Moves to the end, and returns the last place's time if the agent has used a tool since.
    fn advance(&mut self, transcript: &Path) -> Option<SystemTime> {
        let metadata = fs::metadata(transcript).ok()?;
        let offset = std::mem::replace(&mut self.offset, metadata.len());
        if offset == self.offset || !transcript::has_tool_call(transcript, offset) {
            return None;
        }
        self.time.replace(SystemTime::now()).or(metadata.created().ok())
    }
}

/// The changed files that concern the check, deleted ones too. There is no `news` without a store.
pub fn find(
    cx: &Context,
    role: Role,
    news: Option<&News>,
    progress: &mut Progress,
) -> Result<Vec<PathBuf>> {
    let steps = news.map_or(&[][..], |news| &news.steps);
    let changes = steps.iter().flat_map(Step::files).filter(|change| !change.ignored);
    let named = changes.map(|change| &*change.path).chain(steps.iter().flat_map(Step::edited));
    let mut changed: Vec<_> = named.map(crate::paths::real).collect();

    let unscanned = steps.iter().filter(|step| step.is_partial);
    let began =
        unscanned.map(|step| SystemTime::UNIX_EPOCH + Duration::from_micros(step.time) - CLOCK_LAG);
    let transcript =
        cx.event.transcript.as_deref().filter(|_| !progress.hears_prompts || news.is_none());
    let last_stop = transcript.and_then(|transcript| progress.bookmark.advance(transcript));
    let ever = std::mem::take(&mut progress.suspects_everything).then_some(SystemTime::UNIX_EPOCH);
    let since = began.chain(last_stop).chain(ever).min();
    if changed.is_empty() && since.is_none() {
        return Ok(changed);
    }
    let chooser = Chooser::new(role, cx.project, cx.policy)?;
    if let Some(since) = since {
        let all = sources(&cx.project.checkout()).into_iter();
        let newer = all.filter(|file| chooser.may_take(file) && has_changed(file, since));
        changed.extend(newer.map(|file| crate::paths::real(&file)));
    }
    changed.sort();
    changed.dedup();
    changed.retain(|file| chooser.has_tool_for(file));
    Ok(changed)
}

/// A file that is gone has left its time on the nearest folder that is not.
pub fn has_changed(file: &Path, since: SystemTime) -> bool {
    let metadata = file.ancestors().find_map(|it| fs::symlink_metadata(it).ok());
    metadata.is_some_and(|metadata| files::last_change(&metadata) >= since)
}
