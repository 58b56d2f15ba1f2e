//! Claude Code hooks in one native program.

pub mod files;
pub mod project;
pub mod shell;
pub mod text;
