//! What only the Windows build does.

mod files;
mod lookup;
mod paths;
mod real_tools;
