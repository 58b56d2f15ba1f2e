//! The formatters, linters, type checkers and test runners that hookbelt knows: which of them a
//! project uses for a file, where its own copies are, and how to run them safely.
//!
//! A [`ToolSpec`] is a row of the [`catalogue`]. The [`Chooser`] turns a file into [`Plan`]s.

pub mod catalogue;
mod choice;
mod eslint;
mod exclusion;
mod folder;
pub mod in_place;
mod invocation;
mod marker;
mod node;
pub mod options;
mod plan;
mod poetry;
pub mod prettier;
mod program;
mod project_file;
mod scripts;
mod skipping;
pub mod sources;
mod tool;
pub mod warm;
mod workspace;

pub use choice::{Choice, Chooser};
pub use folder::{Folder, texts};
pub use invocation::{Deadline, FILE, FILES, Invocation, MAX_FILE_ARGUMENTS};
pub use plan::{Groups, OutputRule, Plan, add_to_group};
pub use program::{Lookup, Program};
pub use project_file::{Locator, ProjectFile, has_type};
pub use tool::{Role, ToolSpec};

/// Patterns for the files that hold tests.
pub const TEST_FILES: &[&str] = &[
    "{test,tests,__tests__,spec,e2e,*.tests}/",
    "*{.test,.spec,_test,_spec}.*",
    "test_*",
    "conftest.py",
    "*{test,tests}.{java,kt,cs,php,swift}",
];
