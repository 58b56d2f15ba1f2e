//! Copies, moves and links, as effects on their two ends.

use super::{Depth, Machine, WriteMode};
use crate::paths;
use crate::shell::model::{Access, ParsedOptions, Word, file_name};

#[derive(Clone, Copy, PartialEq)]
pub enum Transfer {
    Copy(Depth),
    Move,
    Link,
}

impl Machine<'_> {
    /// Reads the operands as `cp`, `mv`, `ln` and `rsync` do.
    pub fn copy(&mut self, options: &ParsedOptions, how: Transfer) {
        let (operands, first_effect) = (options.operands.as_slice(), self.script.effects.len());
        match (options.value("target-directory"), operands.split_last()) {
            (Some(dir), _) => self.transfer(operands, &dir.child(&Word::default()), how),
            (None, Some((_, []))) if how == Transfer::Link => {
                self.transfer(operands, &Word::literal("./"), how)
            }
            (None, Some((target, [source]))) if options.has("no-target-directory") => {
                self.transfer_one(source, target, how)
            }
            (None, Some((target, sources @ [first, ..]))) => {
                self.transfer(sources, target, how);
                // `rsync --delete` removes whatever the source lacks.
                if options.has("mirror") && !is_remote(target) {
                    let name =
                        if first.text.ends_with('/') { "?*" } else { file_name(&first.text) };
                    let surplus = target.child(&Word::literal(name).globbed());
                    self.touch_all(Access::Delete, &[surplus], Depth::Recursive);
                }
            }
            _ => {}
        }
        let keeps = options.value("update").is_some_and(|which| which.text.starts_with("none"));
        if keeps || options.has("no-clobber") {
            let effects = self.script.effects[first_effect..].iter_mut();
            effects.for_each(|effect| effect.only_creates = effect.kind == Access::Write);
        }
    }

    /// Copies, moves or links `sources` to `target`, or into it if it is a folder.
    pub fn transfer(&mut self, sources: &[&Word], target: &Word, how: Transfer) {
        let is_nowhere =
            ["/dev/null", "nul", "$null"].iter().any(|it| target.text.eq_ignore_ascii_case(it));
        if how == Transfer::Move && is_nowhere {
            return self.touch_all(Access::Delete, sources, Depth::Recursive);
        }
        let into = sources.len() > 1
            || target.text.ends_with(['/', '\\'])
            || self.path(target).is_some_and(|path| paths::is_folder(&path));
        for source in sources {
            let inside = into.then(|| target.child(&source.with_text(file_name(&source.text))));
            self.transfer_one(source, inside.as_ref().unwrap_or(target), how);
        }
    }

    fn transfer_one(&mut self, source: &Word, destination: &Word, how: Transfer) {
        let content = self.content(source);
        match how {
            _ if is_remote(source) => {}
            Transfer::Copy(depth) => self.touch_all(Access::Read, &[source], depth),
            Transfer::Move => self.move_away(source),
            Transfer::Link => return self.link(destination, source),
        }
        if !is_remote(destination) {
            self.write(destination, content, WriteMode::Replace);
        }
    }

    pub fn move_away(&mut self, file: &Word) {
        if let Some(effect) = self.touch(Access::Delete, file) {
            (effect.recursive, effect.moved) = (true, true);
        }
    }
}

/// `host:path`, as opposed to `C:\path`.
fn is_remote(word: &Word) -> bool {
    word.text
        .split_once(':')
        .is_some_and(|(host, _)| host.len() > 1 && !host.contains(['/', '\\', '$']))
}
