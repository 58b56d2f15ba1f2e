//! What the journal holds. These types are its format: a field may be added, but never changed.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{Id, StoredPath};

/// One tool call or undo.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    /// Counts up from 1. Zero until the step is in the journal.
    pub id: u64,
    /// When it began, in microseconds since 1970.
    pub time: u64,
    /// When its changes were looked for.
    pub ended: u64,
    /// When they were entered in the journal.
    pub noted: u64,
    pub state: State,
    /// Empty if the person did it.
    pub agent: String,
    /// The agent that ran an undo. What that puts back is not thereby the agent's work.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub run_by: String,
    pub session: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub subagent: String,
    /// Stands for the tool call, whose events may be served by several processes.
    pub call: String,
    pub tool: String,
    /// Masked, and without the text that it writes to files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// The files that a tool was given, or that a command spells out, as with a heredoc or `sed -i`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<StoredPath>,
    /// The worktree that it was made in.
    pub checkout: StoredPath,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stops: Vec<RecordedStop>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    /// What changed where its command cannot have reached, or before that began to run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub by_others: Vec<Change>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub git: Vec<GitChange>,
    /// The steps that it took back.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub undoes: Vec<u64>,
    /// For a refusal that `hookbelt allow` can lift: digests of the call and of who refused it,
    /// joined by `-`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub permit: Option<String>,
    /// The refused steps that it let through.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allows: Vec<u64>,
    /// No scan covered its command, so that only changes to named files are known.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_partial: bool,
    /// Its command runs tests, a checker or a server.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub only_checks: bool,
    /// It brought back stashed work, which may be anyone's.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub replays_work: bool,
    /// What it deleted or emptied that had too many files to be saved.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lost: Vec<StoredPath>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    /// It waits for consent or is running, for all that is known.
    #[default]
    Begun,
    Refused,
    Done,
    Failed,
    /// The tool has returned, and the command runs on.
    Background,
    /// Its end was never reported: the person refused it, or the agent was killed.
    Unfinished,
}

/// A deny, ask or warning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordedStop {
    pub verdict: String,
    pub hook: String,
    pub rule: String,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub path: StoredPath,
    pub before: Version,
    pub after: Version,
    /// It happened while the step was open, but someone else may have made it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub doubtful: bool,
    /// git ignores the file.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ignored: bool,
    /// The file was moved here from a place that was not saved, so it may be the only copy.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub moved_in: bool,
    /// An uncommitted file that had the new content already.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copy_of: Option<StoredPath>,
}

/// What is at a path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Version {
    Absent,
    /// The store has exactly these bytes.
    File {
        content: Id,
        mode: u32,
    },
    /// What git writes for this blob. Line endings and filters may make that differ from the blob.
    Committed {
        blob: Id,
        mode: u32,
    },
    Link {
        target: StoredPath,
    },
    Folder {
        mode: u32,
    },
    Unsaved(Unsaved),
}

/// Why a file's content is not in the store.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unsaved {
    TooLarge,
    NoRoom,
    Excluded,
    Failed,
    /// The step's end was reported, and its beginning was not.
    NotAnnounced,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pair<T> {
    pub before: T,
    pub after: T,
}

/// What a step did to git's own records.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GitChange {
    pub checkout: StoredPath,
    pub head: Pair<Head>,
    /// Branches and tags by their full names.
    pub refs: BTreeMap<String, Pair<Option<Id>>>,
    /// Oldest first. Both are empty if the list stayed as it was.
    pub stashes: Pair<Vec<Stash>>,
    /// Each path's entries: none, one, or the sides of a conflict.
    pub index: BTreeMap<StoredPath, Pair<Vec<IndexEntry>>>,
    /// A git pack of the commits that the step left unreachable.
    pub pack: Option<Id>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Head {
    /// `None` when it is detached.
    pub branch: Option<String>,
    /// `None` before the first commit.
    pub commit: Option<Id>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stash {
    pub commit: Id,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct IndexEntry {
    pub stage: u8,
    pub mode: u32,
    pub blob: Id,
}

impl Step {
    /// Its changes to people's files: no folders, and nothing inside `.git`.
    pub fn files(&self) -> impl Iterator<Item = &Change> {
        let is_file = |change: &&Change| change.before.is_file() || change.after.is_file();
        self.changes.iter().filter(is_file).filter(|change| !change.is_gits_own())
    }

    /// The files that it edited by hand. What a command copies or generates is not among them.
    pub fn edited(&self) -> impl Iterator<Item = &Path> {
        let is_edit = self.command.is_none() && self.state == State::Done && self.ended > 0;
        let certain = self.changes.iter().filter(|change| !change.doubtful && !is_edit);
        let changed: HashSet<_> = certain.map(|change| &*change.path).collect();
        let targets = self.targets.iter().map(|target| &**target);
        targets.filter(move |target| is_edit || changed.contains(&*crate::paths::real(target)))
    }

    /// Whether the real `path` is among them, and has changed.
    pub fn has_edited(&self, path: &Path) -> bool {
        let targets = || self.targets.iter().map(|target| &**target);
        self.changes.iter().any(|it| *it.path == *path && !it.doubtful)
            && (targets().any(|it| it == path)
                || targets().any(|it| crate::paths::real(it) == path))
    }

    /// The agent that did it, or `None` for the person.
    pub fn actor(&self) -> Option<&str> {
        [&self.agent, &self.run_by].into_iter().map(String::as_str).find(|it| !it.is_empty())
    }

    pub(super) fn runs_undo(&self) -> bool {
        !self.agent.is_empty()
            && self.command.as_ref().is_some_and(|it| it.contains("hookbelt undo"))
    }

    /// Whether it needed consent, and nothing shows that it got any.
    pub fn awaited_consent(&self) -> bool {
        matches!(self.state, State::Begun | State::Unfinished)
            && self.stops.iter().any(|stop| stop.verdict == "ask")
    }

    /// Whether anything is known to have run for as long as the step was open.
    pub fn has_ended(&self) -> bool {
        matches!(self.state, State::Done | State::Failed)
    }

    pub(super) fn contents(&self) -> impl Iterator<Item = Id> {
        let changes = self.changes.iter().chain(&self.by_others);
        let versions = changes.flat_map(|change| [&change.before, &change.after]);
        let sides = self.git.iter().flat_map(|git| git.index.values());
        let staged = sides.flat_map(|entries| entries.before.iter().chain(&entries.after));
        let packs = self.git.iter().filter_map(|git| git.pack);
        versions.filter_map(Version::id).chain(staged.map(|entry| entry.blob)).chain(packs)
    }
}

impl Change {
    pub(super) fn new(path: StoredPath, before: Version, after: Version) -> Self {
        Self {
            path,
            before,
            after,
            doubtful: false,
            ignored: false,
            moved_in: false,
            copy_of: None,
        }
    }

    pub(super) fn is_gits_own(&self) -> bool {
        self.path.iter().any(|name| name == ".git")
    }
}

impl Version {
    pub fn is_file(&self) -> bool {
        !matches!(self, Self::Absent | Self::Folder { .. })
    }

    pub(super) fn id(&self) -> Option<Id> {
        match self {
            Self::File { content: id, .. } | Self::Committed { blob: id, .. } => Some(*id),
            _ => None,
        }
    }

    /// Whether both are known to be the same, though git may hold one and the store the other.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        const LINK: u32 = 0o120000;
        match (self, other) {
            (Self::File { content, mode }, Self::Committed { blob, mode: gits }) => {
                content == blob && (cfg!(windows) || mode & 0o100 == gits & 0o100)
            }
            (Self::Link { target }, Self::Committed { blob, mode: LINK }) => {
                blob.names(target.as_os_str().as_encoded_bytes())
            }
            (Self::Committed { .. }, Self::File { .. } | Self::Link { .. }) => {
                other.is_same_as(self)
            }
            (Self::Unsaved(_), _) => false,
            _ => self == other,
        }
    }
}

impl fmt::Display for Unsaved {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::TooLarge => "it is larger than `max-file-size`",
            Self::NoRoom => "there was more to save than `max-size` or the time allowed",
            Self::Excluded => "`exclude` names it",
            Self::Failed => "it could not be read or stored",
            Self::NotAnnounced => "hookbelt was not called before the step",
        })
    }
}

pub fn now() -> u64 {
    micros(SystemTime::now())
}

pub(super) fn micros(time: SystemTime) -> u64 {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_micros() as u64
}
