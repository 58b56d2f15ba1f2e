//! Finds secrets in text, by their shape and by their value, and masks them.

pub mod allowed;
mod colours;
mod declared;
pub mod dotenv;
mod entries;
mod examples;
mod hidden_files;
mod known;
mod locked;
mod made_up;
mod masker;
mod names;
mod outline;
mod placeholder;
mod places;
mod private_key;
mod providers;
mod scanner;
mod shape;
mod sieve;
mod spellings;
mod unprefixed;
mod values;

pub use allowed::AllowedSecrets;
pub use locked::require_unlocked;
pub use masker::{ALLOW, Masker, SECTION, is_media};
pub use outline::{is_harmless_setting, outline};
pub use placeholder::{PLACEHOLDER, placeholders};
pub use scanner::{FoundSecret, SecretKind, kinds, may_be_in_json, scan};
