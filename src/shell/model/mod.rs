//! What a command line is made of: plain data, and ways to look at it.

pub mod code;
mod commit;
mod escapes;
mod git;
mod names;
mod options;
mod read_filter;
mod script;
mod word;

pub use commit::Commit;
pub use escapes::unescape;
pub use git::Git;
pub use names::*;
pub use options::ParsedOptions;
pub use read_filter::ReadFilter;
pub(super) use read_filter::{GIT_GREP, GREP, RIPGREP, searched};
pub use script::*;
pub use word::*;
