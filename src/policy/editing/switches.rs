//! Turns a hook's sections off, and on again with the options that they had.

use super::recipes::MARK;
use super::{Block, ConfigText};

/// Starts each line of a section that is turned off. `enabled = false` would not do: it also turns
/// off what other layers turn on.
const OFF: &str = "# off: ";

impl ConfigText {
    /// Removes the sections under these top-level keys, if none has a key or a comment.
    pub fn remove_if_empty(&mut self, keys: &[&str]) -> bool {
        let mut blocks = self.blocks();
        blocks.retain(|block| keys.iter().any(|key| block.belongs_to(key)));
        let is_empty = |block: &Block| {
            let header = self.lines[block.line].split(MARK).next().unwrap_or_default();
            let below = self.lines.get(block.line + 1).map_or("", |line| line.trim_start());
            let has_comment = below.starts_with('#') && !below.starts_with(OFF);
            block.keys.is_empty() && !header.contains('#') && !has_comment
        };
        let are_empty = blocks.iter().all(is_empty);
        blocks.iter().rev().filter(|_| are_empty).for_each(|block| self.remove_block(block));
        are_empty
    }

    /// Makes comments of every section under the top-level `key`.
    pub fn turn_off(&mut self, key: &str) {
        for block in self.blocks().iter().filter(|block| block.belongs_to(key)) {
            self.comment_out(block);
        }
    }

    pub(super) fn comment_out(&mut self, block: &Block) {
        self.lines[block.line..block.end()].iter_mut().for_each(|line| line.insert_str(0, OFF));
    }

    /// Undoes [`Self::turn_off`].
    pub fn turn_on(&mut self, key: &str) {
        // Where an extended file has the hook on, `remove` has written this beside the comments.
        let switch = [format!("[{key}]"), "enabled = false".to_owned()];
        let is_switch = |block: &&Block| self.lines[block.line..block.end()] == switch;
        let has_comments = self.lines.iter().any(|it| it.starts_with(&format!("{OFF}[{key}]")));
        if let Some(block) = self.blocks().iter().find(is_switch).filter(|_| has_comments) {
            self.remove_block(block);
        }
        self.turn_on_where(|block| block.belongs_to(key));
    }

    /// A section that has been written anew since stays off.
    pub(super) fn turn_on_where(&mut self, is_wanted: impl Fn(&Block) -> bool) {
        // An editor may have trimmed the space from an otherwise empty line.
        let uncommented = |line: &String| {
            line.strip_prefix(OFF).or(line.strip_prefix(OFF.trim_end())).map(str::to_owned)
        };
        let lines = self.lines.iter().map(|line| uncommented(line).unwrap_or_default()).collect();
        let off = Self { lines, original: String::new() };
        let live = self.blocks();
        let mut restored: Vec<Block> = Vec::new();
        for block in off.blocks().into_iter().rev().filter(is_wanted) {
            let is_taken = live.iter().any(|it| it.is_same(&block))
                || (!block.is_list_entry() && restored.iter().any(|it| it.is_same(&block)));
            if !is_taken {
                for line in &mut self.lines[block.line..block.end()] {
                    *line = uncommented(line).unwrap_or(line.clone());
                }
                restored.push(block);
            }
        }
    }
}
