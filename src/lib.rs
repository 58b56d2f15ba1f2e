//! Claude Code hooks in one native program.
