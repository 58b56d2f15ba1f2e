//! The files as a command line will have left them by the time it stages them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::shell::{Access, Effect, Origin, Script};
use crate::{files, paths};

/// Each costs a process. Later ones are judged once they are committed.
pub const MAX_WRITTEN_FILES: usize = 100;

/// What the commands before a given one do to files, as far as that can be known.
pub struct EarlierWrites {
    pub written: BTreeMap<PathBuf, Vec<u8>>,
    /// The first file that is past the limit.
    pub left_out: Option<PathBuf>,
    deleted: Vec<glob::Pattern>,
}

impl EarlierWrites {
    pub fn new(script: &Script, before: usize) -> Self {
        let mut earlier = Self { written: BTreeMap::new(), left_out: None, deleted: Vec::new() };
        for effect in script.effects.iter().filter(|effect| effect.command < before) {
            let Some(path) = &effect.path else { continue };
            match effect.kind {
                Access::Delete if !effect.moved => {
                    earlier.written.retain(|written, _| !written.starts_with(path));
                    let spelling = paths::slashed(&paths::real(path));
                    let pattern =
                        if effect.word.glob { spelling } else { glob::Pattern::escape(&spelling) };
                    earlier.deleted.extend(glob::Pattern::new(&pattern));
                }
                Access::Write if earlier.written.len() < MAX_WRITTEN_FILES => {
                    if let Some(content) = earlier.result_of(effect, path) {
                        earlier.written.insert(path.clone(), content);
                    }
                }
                Access::Write if earlier.left_out.is_none() => {
                    earlier.left_out = Some(path.clone())
                }
                _ => {}
            }
        }
        earlier
    }

    fn result_of(&self, effect: &Effect, path: &Path) -> Option<Vec<u8>> {
        let current =
            |path: &Path| self.written.get(path).cloned().or_else(|| files::read(path).ok()?);
        let content = effect.content.as_ref().filter(|_| !paths::is_folder(path))?;
        let added = match &content.origin {
            Origin::File(source) => current(source)?,
            // A heredoc with variables in it still shows most of what is written.
            _ if content.known || content.text.contains('\n') => content.text.clone().into_bytes(),
            _ => return None,
        };
        Some([effect.append.then(|| current(path)).flatten().unwrap_or_default(), added].concat())
    }

    pub fn deletes(&self, path: &Path) -> bool {
        let options =
            glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
        let is_deleted = |path: &Path| {
            self.deleted.iter().any(|it| it.matches_with(&paths::slashed(path), options))
        };
        !self.deleted.is_empty() && path.ancestors().any(is_deleted)
    }
}
