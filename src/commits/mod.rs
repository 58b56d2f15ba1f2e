//! What makes a commit acceptable, for the hooks that judge one and for `hookbelt check`.

pub mod contents;
pub mod message;
pub mod script;
