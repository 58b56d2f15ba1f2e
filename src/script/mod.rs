//! Reads other people's hook commands and the scripts that they call. Nothing is ever executed.
//!
//! [`facts`] notes whatever it can see in any script, for `doctor`. [`meaning`] works out all that a
//! short script does, or gives up, for `migrate`.

pub mod facts;
pub mod launch;
pub mod meaning;
mod tokens;
pub mod tools;
pub mod unset_variables;
