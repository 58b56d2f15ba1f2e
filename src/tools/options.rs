//! The options that steer the choice of tools. Each hook lists those that it has.

use super::catalogue::FORMATTER_NAMES;
use crate::policy::{Kind, Opt, Options, Preset};

pub const ONLY: Opt = Opt::new("files", Kind::Patterns, "Only changes to these paths count");
pub const EXCLUDE: Opt = Opt::new("exclude", Kind::Patterns, "Paths to leave out").adding_up();
pub const WITH: Opt = Opt::new(
    "with",
    Kind::ListOf(&FORMATTER_NAMES),
    "Use only these formatters, whether or not the project shows a sign of them",
);
pub const RUN: Opt = Opt::new(
    "run",
    Kind::Words,
    "A command to run instead of the project's tool; `{files}` stands for the changed files",
);
pub const FIX: Opt = Opt::new("fix", Kind::Flag, "Let the linter apply its safe fixes first");
pub const WARM: Opt =
    Opt::new("warm", Kind::Flag, "Keep prettier or eslint loaded in a background process")
        .preset(Preset::On);
pub const WARM_SECONDS: Opt =
    Opt::new("warm-seconds", Kind::Number, "How long that process waits for the next edit")
        .preset(Preset::Number(600));

pub const OWN_FORMATTERS: Opt = Opt::new(
    "tool",
    Kind::Tables(&[&TOOL_FILES, &TOOL_RUN, &TOOL_STDIN]),
    "Formatters of your own, which come before the built-in ones",
);
pub const OWN_CHECKS: Opt = Opt::new(
    "tool",
    Kind::Tables(&[&TOOL_FILES, &CHECK_RUN]),
    "Commands of your own for some files; the detected tools keep the others",
);
pub(super) const TOOL_FILES: Opt = Opt::new("files", Kind::Patterns, "The paths that it is for");
pub(super) const TOOL_RUN: Opt = Opt::new(
    "run",
    Kind::Words,
    "Its command, with `{files}` for all files or `{file}` for one at a time; else they go last",
);
const CHECK_RUN: Opt = Opt {
    help: "Its command, with `{files}` for all changed files or `{file}` for one at a time",
    ..TOOL_RUN
};
pub(super) const TOOL_STDIN: Opt =
    Opt::new("stdin", Kind::Flag, "It reads the text and prints the result, and writes no file");

/// `None` if no process is to stay.
pub fn warm_seconds(options: &Options) -> Option<u64> {
    options.flag(&WARM).then(|| options.number(&WARM_SECONDS))
}
