//! The steps, one JSON object a line. Lines are only added: a later one with the same id replaces
//! an earlier one, and one that cannot be read is passed over.

use std::collections::{BTreeMap, HashSet};
use std::fs::{File, OpenOptions};
use std::io::{Read, Seek, SeekFrom, Write};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::step::now;
use super::{Step, Store, open_to_write};

#[derive(Serialize, Deserialize)]
pub(super) struct Line<S = Step> {
    /// The highest id so far, so that the last line alone tells the next.
    pub highest: u64,
    pub written: u64,
    pub step: S,
}

impl<S: Serialize> Line<S> {
    /// The line break comes first, so that a torn line cannot swallow this one.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = vec![b'\n'];
        serde_json::to_writer(&mut bytes, self)?;
        Ok(bytes)
    }
}

impl Store<'_> {
    /// Adds a step that saves nothing, such as a refused one. Returns its id.
    pub fn record(&self, mut step: Step) -> Result<u64> {
        self.writing(|| self.append(&mut step)).map(|()| step.id)
    }

    /// Gives the step an id, if it has none.
    pub(super) fn append(&self, step: &mut Step) -> Result<()> {
        let _one_at_a_time = self.lock("journal")?;
        let mut highest = self.lines().next().map_or(0, |line| line.highest);
        if step.id == 0 {
            step.id = highest + 1;
        }
        highest = highest.max(step.id);
        let written = now();
        if step.noted == 0 {
            step.noted = written;
        }
        let bytes = Line { highest, written, step }.to_bytes()?;
        let path = self.folder.join("journal");
        let journal = open_to_write(&path, OpenOptions::new().append(true));
        let written = journal.and_then(|mut journal| journal.write_all(&bytes));
        self.added.update(|added| added + bytes.len() as u64);
        written.with_context(|| format!("cannot write {}", path.display()))
    }

    /// Every step, the highest id first. The journal is read only as far as they are asked for.
    pub fn steps(&self) -> impl Iterator<Item = Step> + use<> {
        let mut lines = self.lines().peekable();
        let mut wanted = lines.peek().map_or(0, |line| line.highest);
        let mut ahead = BTreeMap::new();
        std::iter::from_fn(move || {
            // No line holds a higher id than its `highest`.
            while let Some(line) = lines.next_if(|line| {
                !ahead.contains_key(&wanted)
                    && ahead.last_key_value().is_none_or(|(id, _)| line.highest > *id)
            }) {
                if line.step.id <= wanted {
                    ahead.entry(line.step.id).or_insert(line.step);
                }
            }
            let (id, step) = ahead.pop_last()?;
            wanted = id.saturating_sub(1);
            Some(step)
        })
    }

    pub fn step(&self, id: u64) -> Option<Step> {
        self.lines_with(format!("\"step\":{{\"id\":{id},")).map(|line| line.step).next()
    }

    /// The steps that were recorded or revised at `time` or later, the lowest id first.
    pub fn steps_since(&self, time: u64) -> Vec<Step> {
        in_order(self.lines().take_while(|line| line.written >= time))
    }

    /// The steps of one conversation, the lowest id first.
    pub fn steps_of(&self, session: &str) -> Vec<Step> {
        in_order(self.lines_with(format!("\"session\":{},", serde_json::Value::from(session))))
    }

    /// Those of them whose changes were noted after a `place` in the journal, and the place of its end.
    pub fn steps_after(&self, session: &str, place: Option<u64>) -> (Vec<Step>, u64) {
        let end = self.lines().next().map_or(0, |line| line.written);
        // The clock may have been set back.
        let Some(place) = place.filter(|place| *place <= end) else {
            return (self.steps_of(session), end);
        };
        let mut steps = self.steps_since(place + 1);
        steps.retain(|step| step.session == session && step.noted > place);
        (steps, end)
    }

    pub(super) fn lines(&self) -> impl Iterator<Item = Line> + use<> {
        self.lines_with(String::new())
    }

    /// The last line comes first. Only those that hold `text` are parsed.
    fn lines_with(&self, text: String) -> impl Iterator<Item = Line> + use<> {
        let finder = memchr::memmem::Finder::new(&text).into_owned();
        let lines = Backwards::open(&self.folder.join("journal"));
        let lines = lines.into_iter().flatten().filter(move |line| finder.find(line).is_some());
        lines.filter_map(|line| serde_json::from_slice(&line).ok())
    }
}

fn in_order(lines: impl Iterator<Item = Line>) -> Vec<Step> {
    let mut seen = HashSet::new();
    let mut steps: Vec<_> = lines.map(|line| line.step).filter(|it| seen.insert(it.id)).collect();
    steps.sort_by_key(|step| step.id);
    steps
}

/// A file's lines from the last to the first.
struct Backwards {
    file: File,
    /// The bytes from `start` on that have not been handed out.
    buffer: Vec<u8>,
    start: u64,
    chunk: u64,
}

impl Backwards {
    fn open(path: &std::path::Path) -> Option<Self> {
        let file = path.is_file().then(|| File::open(path).ok())??;
        let start = file.metadata().ok()?.len();
        Some(Self { file, buffer: Vec::new(), start, chunk: 8 << 10 })
    }
}

impl Iterator for Backwards {
    type Item = Vec<u8>;

    fn next(&mut self) -> Option<Vec<u8>> {
        loop {
            if let Some(line_break) = memchr::memrchr(b'\n', &self.buffer) {
                return Some(self.buffer.split_off(line_break));
            }
            if self.start == 0 {
                return Some(std::mem::take(&mut self.buffer)).filter(|rest| !rest.is_empty());
            }
            let length = self.chunk.max(self.buffer.len() as u64).min(self.start);
            (self.start, self.chunk) = (self.start - length, (self.chunk * 2).min(128 << 10));
            let mut earlier = vec![0; length as usize];
            self.file.seek(SeekFrom::Start(self.start)).ok()?;
            self.file.read_exact(&mut earlier).ok()?;
            earlier.append(&mut self.buffer);
            self.buffer = earlier;
        }
    }
}
