//! Reads other people's hook commands and the scripts that they call. Nothing is ever executed.
//!
//! [`facts`] notes whatever it can see in any script, for `doctor`.

pub mod facts;
pub mod imagined;
pub mod launch;
mod tokens;
pub mod tools;
