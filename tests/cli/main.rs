//! Tests of the real binary, each in its own home and project.

#![expect(clippy::disallowed_methods, reason = "tests start programs themselves")]

mod guard;
mod guard_properties;
mod harness;
mod programs;
mod protect;
mod shell;
mod shell_properties;
mod shell_pwsh;
#[cfg(windows)]
mod windows;
