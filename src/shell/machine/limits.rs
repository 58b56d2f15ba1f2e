//! The limits on how much of a script is followed.

use super::Machine;
use crate::shell::model::{MAX_DEPTH, Word};

/// How much text may be read and produced in all.
const MAX_MEGABYTES: usize = 64;

/// How many turns all loops over known words may take together.
const MAX_TURNS: usize = 10_000;

impl Machine<'_> {
    /// Goes one level deeper, unless a limit forbids it. Changes to the context end with `inner`.
    pub fn nested(&mut self, inner: impl FnOnce(&mut Self) -> Word) -> Word {
        if self.depth > MAX_DEPTH {
            self.too_deep();
        }
        if self.stopped() {
            return Word::opaque();
        }
        let context = self.context;
        self.depth += 1;
        let output = inner(self);
        self.depth -= 1;
        self.context = context;
        output
    }

    /// The values that a loop over `items` is read with.
    pub fn iterations(&mut self, items: Vec<Word>, spelling: &str) -> Vec<Word> {
        self.turns += items.len();
        if self.turns > MAX_TURNS {
            self.exceed(format!("its loops take more than {MAX_TURNS} turns"));
        }
        if items.is_empty() || self.stopped() { vec![Word::unknown(spelling)] } else { items }
    }

    /// Counts text that is read or produced towards the limit.
    pub fn charge(&mut self, bytes: usize) {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent > MAX_MEGABYTES << 20 {
            self.exceed(format!("it expands to more than {MAX_MEGABYTES} MB"));
        }
    }

    pub fn depth_left(&self) -> usize {
        MAX_DEPTH + 2 - self.depth
    }

    pub fn too_deep(&mut self) {
        self.exceed(format!("it nests more than {MAX_DEPTH} levels deep"));
    }

    pub fn exceed(&mut self, cause: String) {
        self.script.limit.get_or_insert(cause);
    }

    /// Whether a limit has been passed, so that nothing more is recorded.
    pub fn stopped(&self) -> bool {
        self.script.limit.is_some()
    }
}
