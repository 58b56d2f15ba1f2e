//! Adds a recipe's sections, and takes them out again.

use toml::Value;

use super::{Block, ConfigText, Key};

/// After a header, it lists the recipes that brought the section in. No other section is removed.
pub(super) const MARK: &str = " # recipe: ";
/// After a value that a recipe sets too, it keeps `remove` away.
const YOURS: &str = " # yours";

impl ConfigText {
    /// Returns the keys that were left because the person had set them to something else.
    pub fn add(&mut self, recipe: &Self, mark: Option<&str>) -> Vec<String> {
        let blocks = recipe.blocks();
        self.turn_on_where(|block| blocks.iter().any(|wanted| block.is_same(wanted)));
        let before = self.lines.clone();
        let shared: Vec<_> = blocks.iter().map(|wanted| self.keys_shared_with(wanted)).collect();
        let mut left = Vec::new();
        for wanted in &blocks {
            match self.find(wanted) {
                Some(existing) => {
                    self.join(&existing, mark);
                    left.extend(self.merge_keys(recipe, wanted));
                }
                None => {
                    self.start_paragraph();
                    let header_line = self.lines.len();
                    self.lines.extend_from_slice(&recipe.lines[wanted.line..wanted.end()]);
                    self.change_marks(header_line, |marks| marks.extend(mark.map(String::from)));
                }
            }
        }
        // If nothing was new, the recipe itself had put those values there.
        if mark.is_some() && self.lines != before {
            for (wanted, names) in blocks.iter().zip(shared) {
                let keys = self.find(wanted).map(|block| block.keys).unwrap_or_default();
                for key in keys.iter().filter(|key| names.contains(&key.name)) {
                    self.lines[key.lines.end - 1] += YOURS;
                }
            }
        }
        left
    }

    /// The keys of a section of the person's own that already have some of what `wanted` sets.
    fn keys_shared_with(&self, wanted: &Block) -> Vec<String> {
        let own = self.find(wanted).filter(|block| !self.lines[block.line].contains(MARK));
        let overlaps = |own: &Key| match (&own.value, wanted.key(&own.name).map(|it| &it.value)) {
            _ if self.lines[own.lines.end - 1].ends_with(YOURS) => false,
            (Value::Array(has), Some(Value::Array(items))) => {
                has.iter().any(|it| items.contains(it))
            }
            (has, value) => Some(has) == value,
        };
        let keys = own.filter(|block| !block.is_list_entry()).into_iter().flat_map(|it| it.keys);
        keys.filter(overlaps).map(|key| key.name).collect()
    }

    /// Lists one more recipe on a section that others brought in, and lifts `enabled = false`.
    fn join(&mut self, block: &Block, mark: Option<&str>) {
        self.change_marks(block.line, |marks| {
            let joins = |mark: &&str| !marks.is_empty() && !marks.iter().any(|it| it == mark);
            let mark = mark.filter(joins);
            marks.extend(mark.map(String::from));
        });
        if let Some(switch) = block.key("enabled").filter(|it| it.value == Value::Boolean(false)) {
            self.remove_key(switch);
        }
    }

    fn merge_keys(&mut self, recipe: &Self, wanted: &Block) -> Vec<String> {
        let mut left = Vec::new();
        for key in &wanted.keys {
            let Some(block) = self.find(wanted) else { break };
            match (block.key(&key.name), &key.value) {
                (None, _) => {
                    let lines = recipe.lines[key.lines.clone()].to_vec();
                    self.lines.splice(block.end()..block.end(), lines);
                }
                (Some(own), _) if own.value == key.value => {}
                (Some(own @ Key { value: Value::Array(has), .. }), Value::Array(items)) => {
                    let new = items.iter().filter(|it| !has.contains(it));
                    self.edit_list(own, |list| list.extend(new.flat_map(Value::as_str)));
                }
                _ => left.push(format!("{} {}", wanted.header, key.name)),
            }
        }
        left
    }

    /// Takes out what [`Self::add`] put in. An entry that the person has changed is turned off.
    /// Returns the keys that stay because the person had set them too.
    pub fn remove(&mut self, recipe: &Self, mark: &str) -> Vec<String> {
        let mut left = Vec::new();
        for wanted in recipe.blocks() {
            let Some(block) = self.find(&wanted) else { continue };
            let (mut was_ours, mut is_shared) = (false, false);
            self.change_marks(block.line, |marks| {
                was_ours = marks.extract_if(.., |it| it == mark).count() > 0;
                is_shared = !marks.is_empty();
            });
            if !block.is_list_entry() {
                left.extend(self.remove_keys(&block, &wanted));
                let emptied = self.find(&wanted).filter(|it| it.keys.is_empty());
                if let Some(emptied) = emptied.filter(|_| was_ours && !is_shared) {
                    self.remove_or_turn_off(&emptied, &recipe.lines[wanted.line..=wanted.line]);
                }
            } else if !is_shared {
                self.remove_or_turn_off(&block, &recipe.lines[wanted.line..wanted.end()]);
            }
        }
        left
    }

    fn remove_keys(&mut self, block: &Block, wanted: &Block) -> Vec<String> {
        let mut left = Vec::new();
        for own in block.keys.iter().rev() {
            let Some(Key { value, .. }) = wanted.key(&own.name) else { continue };
            let last_line = &mut self.lines[own.lines.end - 1];
            if let Some(unmarked) = last_line.strip_suffix(YOURS) {
                *last_line = unmarked.to_owned();
                left.push(format!("{} {}", wanted.header, own.name));
            } else if *value == own.value {
                self.remove_key(own);
            } else if let Value::Array(items) = value {
                self.edit_list(own, |list| {
                    list.retain(|it| !items.iter().any(|item| item.as_str() == it.as_str()));
                });
            }
        }
        left
    }

    fn remove_or_turn_off(&mut self, block: &Block, as_added: &[String]) {
        if self.lines[block.line..block.end()] == *as_added {
            self.remove_block(block);
        } else {
            self.comment_out(block);
        }
    }

    /// Removes the sections of `added` that are still just as it has them.
    pub fn remove_unchanged(&mut self, added: &Self) {
        for wanted in added.blocks() {
            let as_added = &added.lines[wanted.line..wanted.end()];
            if let Some(block) =
                self.find(&wanted).filter(|it| self.lines[it.line..it.end()] == *as_added)
            {
                self.remove_block(&block);
            }
        }
    }

    fn change_marks(&mut self, line: usize, change: impl FnOnce(&mut Vec<String>)) {
        let (header, marks) = self.lines[line].split_once(MARK).unwrap_or((&self.lines[line], ""));
        let mut marks: Vec<_> =
            marks.split(", ").filter(|it| !it.is_empty()).map(str::to_owned).collect();
        change(&mut marks);
        self.lines[line] = if marks.is_empty() {
            header.to_owned()
        } else {
            [header, MARK, &marks.join(", ")].concat()
        };
    }
}
