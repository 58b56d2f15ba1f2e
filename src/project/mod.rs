//! The project, and where a path stands in it.

pub mod paths;
