//! The arguments of `git checkout` and `git switch`.

use crate::shell::{Git, ParsedOptions, Word};
use crate::{git, paths};

const OPTIONS: &str = "f|force discard-changes b|B|c|C|orphan|create|force-create|new= p|patch d|detach t|track \
    conflict= U|unified= inter-hunk-context= pathspec-from-file= recurse-submodules?";

pub struct CheckoutArguments<'a> {
    /// Each option that starts a branch goes by the name `new`.
    pub options: ParsedOptions<'a>,
    pub revision: Option<&'a Word>,
    pub paths: Vec<&'a Word>,
}

impl<'a> CheckoutArguments<'a> {
    pub fn read(git: &'a Git) -> Self {
        let options = ParsedOptions::read(&git.args, OPTIONS);
        // In `--track direct`, the second word is neither a revision nor a path.
        let has_mode = options.has_any_of(&["track", "recurse-submodules"])
            && matches!(options.operand(0), "direct" | "inherit" | "checkout" | "on-demand");
        let operands = &options.operands[usize::from(has_mode)..];
        let (revisions, paths) = match (options.dashes, operands) {
            _ if git.subcommand == "switch" || options.has("new") => (operands, &[][..]),
            (Some(at), _) => options.operands.split_at(at),
            (None, [first, ..]) if is_path(git, first) => (&[][..], operands),
            (None, _) => operands.split_at(operands.len().min(1)),
        };
        Self { revision: revisions.first().copied(), paths: paths.to_vec(), options }
    }
}

/// The branch that `-B` or `-C` starts again, if it exists already.
pub fn restarted_branch(git: &Git) -> Option<Word> {
    ParsedOptions::read(&git.args, "B|C|force-create|restart=").value("restart").cloned()
}

/// Whether `git checkout WORD` means files. A revision of the same name wins.
fn is_path(git: &Git, word: &Word) -> bool {
    let is_revision = || {
        git.dir
            .as_deref()
            .and_then(git::open)
            .is_some_and(|repository| git::resolve(&repository, &word.text).is_some())
    };
    let looks_like_path = matches!(word.text.as_str(), "." | "..")
        || word.text.ends_with('/')
        || word.text.starts_with("./")
        || (word.known && word.text.contains('*'));
    looks_like_path || (git.path(word).is_some_and(|path| paths::exists(&path)) && !is_revision())
}
