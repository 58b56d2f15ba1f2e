//! Tests of the real binary, each in its own home and project.

#![expect(clippy::disallowed_methods, reason = "tests start programs themselves")]

mod harness;
mod programs;
mod protect;
#[cfg(windows)]
mod windows;
