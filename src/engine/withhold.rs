//! What the model gets when a result cannot be checked for secrets.

use std::fmt::Display;

use crate::json::{self, StringRole};
use crate::model::Outcome;
use crate::secret;

/// An agent ignores a replacement that does not fit the tool's schema, and these fields are its enums.
const STRUCTURE: &[&str] =
    &["type", "mode", "status", "mimeType", "cell_type", "cellType", "output_type"];

/// `output` is the result as JSON, or empty if even that is unknown.
pub fn withhold(output: &str, cause: impl Display) -> Outcome {
    const COMMANDS_RESULT: &str = r#"{"stdout":"?","stderr":"","interrupted":false}"#;
    let output = if output.is_empty() { COMMANDS_RESULT } else { output };
    let notice = format!(
        "hookbelt mask: the result is withheld, since it cannot be checked for secrets: {cause:#}"
    );
    let output = json::replace_in_strings(output, |role, text| match role {
        StringRole::Key => Vec::new(),
        StringRole::Value { key }
            if STRUCTURE.contains(&key) || text.is_empty() || secret::is_media(text) =>
        {
            Vec::new()
        }
        StringRole::Value { key: "" } => vec![(0..text.len(), notice.clone())],
        StringRole::Value { .. } => vec![(0..text.len(), "[withheld]".to_owned())],
    });
    Outcome { output, context: vec![notice.clone()], notices: vec![notice], ..Outcome::pass() }
}
