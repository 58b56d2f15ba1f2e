//! Settings files that are hidden only while they hold a credential.

use std::path::Path;

use regex_lite::Regex;

use crate::{files, paths};

/// Most of these are plain settings, or take their password from a variable.
pub const PATTERNS: &[&str] = &[
    ".npmrc", ".yarnrc.yml", "bunfig.toml", "pip.conf", "pip.ini", "gradle.properties",
    "nuget.config", "auth.json", ".my.cnf", ".s3cfg", ".terraformrc", "rclone.conf",
    "**/.m2/settings*.xml", "**/.bundle/config",
];

/// `password = x`, `<password>x`, `"ClearTextPassword" value="x"` and `//user:x@`, where `x` is no variable.
const CREDENTIAL: &str = r#"(?ix)
    (password|passphrase|token|secret|secret_?\w*key|api_?key|\.key|_auth|authident|\bpass)
    ( ["']?([\ \t]*[=:]|\s*value=)[\ \t]*["']? | >\s*(<!\[CDATA\[)? ) [^\s"'<$%@]
  | value=["'][^\s"'$%][^"']*["']\s+key=["']\w*password
  | ://[^\s/:@]+:[^\s/@$%]+@
  | bundle_\w+__\w+:\ "[^"/:]+:[^"/]+""#;
/// The sections of Composer's file, and those in which coding agents keep their login.
const AUTH_SECTIONS: &[&str] = &[
    "http-basic", "bearer", "github-oauth", "gitlab-oauth", "gitlab-token", "bitbucket-oauth",
    "forgejo-token", "tokens", "OPENAI_API_KEY",
];

/// In doubt, it does.
pub fn holds_credential(path: &Path) -> bool {
    let text = match paths::reachable(path).map(files::read) {
        Some(Ok(Some(bytes))) => files::decode_loosely(&bytes).into_owned(),
        Some(Ok(None)) => return false,
        _ => return !paths::is_folder(path),
    };
    // Translations have this name too, and are full of the word "password".
    if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json")) {
        let Ok(json) = serde_json::from_str::<serde_json::Value>(&text) else {
            return AUTH_SECTIONS.iter().any(|name| text.contains(&format!("\"{name}\"")));
        };
        let is_filled = |name: &&str| match &json[name] {
            serde_json::Value::Object(section) => !section.is_empty(),
            other => other.is_string() && name.contains("KEY"),
        };
        return AUTH_SECTIONS.iter().any(is_filled);
    }
    Regex::new(CREDENTIAL).map_or(true, |credential| credential.is_match(&text))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_expression_compiles() {
        regex_lite::Regex::new(super::CREDENTIAL).unwrap();
    }
}
