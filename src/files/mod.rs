//! The one way to read, replace and add to people's files.

mod append;
mod read;
mod replace;
mod text_file;

pub use append::{append_lines, open_to_append};
pub use read::{MAX_FILE_MIB, decode, decode_loosely, last_change, read, read_text};
pub use replace::{back_up, overwrite_in_place, replace, reserve_room};
pub use text_file::TextFile;
