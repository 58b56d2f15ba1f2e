//! Edits a `hookbelt.toml` line by line, so that the person's comments and layout stay as they are.

mod recipes;
mod switches;

use std::ops::Range;

use similar::{Algorithm, DiffTag};
use toml::{Table, Value};

pub struct ConfigText {
    lines: Vec<String>,
    /// As it was given, with its line endings.
    original: String,
}

/// A header and the keys below it.
struct Block {
    /// Without spaces or comment, as in `[format]` or `[[rule]]`.
    header: String,
    line: usize,
    keys: Vec<Key>,
}

struct Key {
    name: String,
    value: Value,
    lines: Range<usize>,
}

impl Block {
    fn end(&self) -> usize {
        self.keys.last().map_or(self.line + 1, |key| key.lines.end)
    }

    fn key(&self, name: &str) -> Option<&Key> {
        self.keys.iter().find(|key| key.name == name)
    }

    fn is_list_entry(&self) -> bool {
        self.header.starts_with("[[")
    }

    /// Entries of a list are told apart by their first key, such as a rule's name.
    fn is_same(&self, other: &Self) -> bool {
        let has = |key: &Key| self.key(&key.name).is_some_and(|own| own.value == key.value);
        self.header == other.header
            && (!self.is_list_entry() || other.keys.first().is_some_and(has))
    }

    fn belongs_to(&self, key: &str) -> bool {
        self.header.trim_matches(['[', ']']).split('.').next() == Some(key)
    }
}

impl ConfigText {
    pub fn new(text: &str) -> Self {
        Self { lines: text.lines().map(str::to_owned).collect(), original: text.to_owned() }
    }

    /// A line that was there keeps its ending, and a new one ends as the file's first does.
    pub fn text(&self) -> String {
        let old: Vec<_> = self.original.lines().map(str::to_owned).collect();
        let ending = |line: &str| if line.ends_with("\r\n") { "\r\n" } else { "\n" };
        let whole_lines = self.original.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        let old_endings: Vec<_> = whole_lines.map(ending).collect();
        let usual = old_endings.first().copied().unwrap_or("\n");
        let mut endings = vec![usual; self.lines.len()];
        let steps = similar::capture_diff_slices(Algorithm::Myers, &old, &self.lines);
        for step in steps.iter().filter(|step| step.tag() != DiffTag::Insert) {
            for (new_at, old_at) in step.new_range().zip(step.old_range()) {
                endings[new_at] = old_endings.get(old_at).unwrap_or(&usual);
            }
        }
        if let Some(last) = endings.last_mut().filter(|_| old_endings.len() < old.len()) {
            *last = "";
        }
        self.lines.iter().zip(endings).flat_map(|(line, ending)| [line, ending]).collect()
    }

    /// Adds a comment at the end, unless the file has it.
    pub fn add_comment(&mut self, comment: &str) {
        let line = format!("# {comment}");
        if !self.lines.contains(&line) {
            self.start_paragraph();
            self.lines.push(line);
        }
    }

    fn start_paragraph(&mut self) {
        if self.lines.last().is_some_and(|line| !line.is_empty()) {
            self.lines.push(String::new());
        }
    }

    /// The line, from 1, that sets `key` above every header, as in `protect.deny = []`.
    pub fn line_of_inline(&self, key: &str) -> Option<usize> {
        let first_header = self.blocks().first().map_or(self.lines.len(), |block| block.line);
        let sets_it = |at: &usize| self.key_at(*at).is_some_and(|it| it.name == key);
        (0..first_header).find(sets_it).map(|at| at + 1)
    }

    /// Whether this file has the key `name` in `section`.
    pub fn has_key(&self, section: &Self, name: &str) -> bool {
        let block = section.blocks().first().and_then(|wanted| self.find(wanted));
        block.is_some_and(|block| block.key(name).is_some())
    }

    /// Gives the key `name` a new value, if this file has it in `section`. Its comment stays.
    pub fn replace(&mut self, section: &Self, name: &str, mut new: toml_edit::Value) {
        let block = section.blocks().first().and_then(|wanted| self.find(wanted));
        if let Some(key) = block.as_ref().and_then(|block| block.key(name)) {
            self.edit_value(key, |value| {
                *new.decor_mut() = value.decor().clone();
                *value = new;
            });
        }
    }

    /// A key with a comment on it becomes a comment.
    fn remove_key(&mut self, key: &Key) {
        let old: Vec<_> = self.lines.drain(key.lines.clone()).collect();
        if old.iter().any(|line| line.contains('#')) {
            self.insert_as_comments(key.lines.start, &old);
        }
    }

    fn insert_as_comments(&mut self, at: usize, lines: &[String]) {
        self.lines.splice(at..at, lines.iter().map(|line| format!("# {line}")));
    }

    fn remove_block(&mut self, block: &Block) {
        self.lines.drain(block.line..block.end());
        let is_gap = |line: Option<&String>| line.is_none_or(String::is_empty);
        if block.line > 0
            && is_gap(self.lines.get(block.line - 1))
            && is_gap(self.lines.get(block.line))
        {
            self.lines.remove(block.line - 1);
        }
    }

    fn edit_list(&mut self, key: &Key, edit: impl FnOnce(&mut toml_edit::Array)) {
        self.edit_value(key, |value| value.as_array_mut().map_or((), edit));
    }

    fn edit_value(&mut self, key: &Key, edit: impl FnOnce(&mut toml_edit::Value)) {
        let Ok(mut statement) =
            self.lines[key.lines.clone()].join("\n").parse::<toml_edit::DocumentMut>()
        else {
            return;
        };
        if let Some(value) = statement[&key.name].as_value_mut() {
            edit(value);
            let new = statement.to_string();
            let old: Vec<_> =
                self.lines.splice(key.lines.clone(), new.lines().map(str::to_owned)).collect();
            // A comment inside a list goes with the item after it.
            if old.concat().matches('#').count() > new.matches('#').count() {
                self.insert_as_comments(key.lines.start, &old);
            }
        }
    }

    fn find(&self, wanted: &Block) -> Option<Block> {
        self.blocks().into_iter().find(|block| block.is_same(wanted))
    }

    fn blocks(&self) -> Vec<Block> {
        let mut blocks: Vec<Block> = Vec::new();
        let mut at = 0;
        while let Some(line) = self.lines.get(at).map(|line| line.trim_start()) {
            if line.starts_with('[') {
                let header =
                    line.split('#').next().unwrap_or(line).replace([' ', '\t', '"', '\''], "");
                blocks.push(Block { header, line: at, keys: Vec::new() });
            } else if let Some(key) = self.key_at(at) {
                at = key.lines.end - 1;
                if let Some(block) = blocks.last_mut() {
                    block.keys.push(key);
                }
            }
            at += 1;
        }
        blocks
    }

    /// A value ends on the first line that makes it whole.
    fn key_at(&self, start: usize) -> Option<Key> {
        let may_close = |end: &usize| {
            let line = &self.lines[end - 1];
            *end == start + 1
                || line.contains([']', '}'])
                || line.contains("'''")
                || line.contains("\"\"\"")
        };
        let whole = |end| Some((self.lines[start..end].join("\n").parse::<Table>().ok()?, end));
        let (table, end) = (start + 1..=self.lines.len()).filter(may_close).find_map(whole)?;
        let (name, value) = table.into_iter().next()?;
        Some(Key { name, value, lines: start..end })
    }
}
