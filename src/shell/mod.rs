//! Bash, PowerShell and cmd text to one model: the commands that would run, their words, and the
//! files that they read, write and delete. Nothing is executed, and no policy lives here.
//!
//! A reader for each dialect turns text into calls of the `machine`, which records them in the
//! `model` and asks `programs` what each one does. A program may run more text, which goes to a
//! reader again. Imports point one way: `programs`, the readers, `machine`, `model`.

mod bash;
mod cmd;
mod machine;
mod model;
mod powershell;
mod programs;

use std::path::Path;

pub use bash::outline;
use machine::{Callbacks, Machine};
pub use model::code;
pub use model::{
    Access, Command, Commit, Dialect, Effect, FileListing, Git, MAX_COMMANDS, Origin,
    ParsedOptions, Query, ReadFilter, Script, Substitution, Word, program_name, unescape,
};
pub(crate) use model::{file_name, split_folder};
pub use programs::{CodeSource, Interpreted, Wrapped, interpreted, unwrap};

/// Works out what `source` would do if it ran in `cwd`.
pub fn parse(source: &str, dialect: Dialect, cwd: &Path, home: Option<&Path>) -> Script {
    let callbacks = Callbacks {
        read_bash: bash::read,
        read_powershell: powershell::read,
        read_cmd: cmd::read,
        call_powershell_function: powershell::call_function,
        follow_program: programs::follow,
    };
    Machine::new(callbacks, dialect, cwd, home).run(source)
}
