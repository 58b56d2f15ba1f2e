//! What `hookbelt check` found, for a terminal, for GitHub Actions and as JSON.

use serde::Serialize;

use crate::commands::terminal::{BAD, BOLD, WARN, paint, say};
use crate::text;

#[derive(Serialize)]
pub struct Entry {
    pub commit: String,
    pub subject: String,
    pub hook: &'static str,
    pub rule: String,
    pub severity: Severity,
    pub file: Option<String>,
    pub line: Option<usize>,
    pub message: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

pub fn print(entries: &[Entry]) {
    let is_github = std::env::var_os("GITHUB_ACTIONS").is_some_and(|it| it == "true");
    // GitHub takes `##[` for a command, wherever in a line it stands.
    let plain = |text: &str| text::one_line(&text::printable(text)).replace("##[", "## [");
    for of_commit in entries.chunk_by(|one, other| one.commit == other.commit) {
        let Entry { commit, subject, .. } = &of_commit[0];
        say(paint(BOLD, format_args!("{commit:.7} {}", plain(subject))));
        for Entry { hook, rule, severity, file, line, message, .. } in of_commit {
            let (style, label) = match severity {
                Severity::Error => (BAD, "error"),
                Severity::Warning => (WARN, "warning"),
            };
            if is_github {
                let file = file.iter().map(|file| format!(",file={}", escape_property(file)));
                let place: String = file.chain(line.map(|line| format!(",line={line}"))).collect();
                let message = plain(message).replace('%', "%25");
                say(format_args!(
                    "::{label} title={hook} {rule}{place}::{message} (commit {commit:.7})"
                ));
            } else {
                say(format_args!(
                    "  {} {} ({hook}, rule: {rule})",
                    paint(style, label),
                    plain(message)
                ));
            }
        }
    }
}

/// For a property of a GitHub workflow command.
fn escape_property(value: &str) -> String {
    let escape = |c: char| match c {
        '%' | ':' | ',' | '\0'..' ' => format!("%{:02X}", c as u32),
        _ => c.to_string(),
    };
    value.chars().map(escape).collect()
}
