//! What anyone may know about a dotenv file. Mostly, that is all an agent wanted of it.

use super::dotenv::{self, Variable};
use super::made_up::looks_random;
use super::names::{Naming, naming};
use super::scanner::is_mixed_case;
use crate::text;

const MAX_NAMES: usize = 100;

/// `PORT=8080, DB_PASSWORD (set), SENTRY_DSN (empty)`
pub fn outline(dotenv: &str) -> String {
    // The last line of a key that was pasted without quotes reads as an assignment too.
    let is_base64 = |it: &Variable| {
        is_mixed_case(&it.name) && (looks_random(&it.name) || matches!(&*it.value, "" | "="))
    };
    let variables = dotenv::parse(dotenv).filter_map(|(_, it)| it.ok()).filter(|it| !is_base64(it));
    let describe = |Variable { name, value }| match value.as_str() {
        "" => format!("{name} (empty)"),
        value if is_plain_setting(&name, value) => format!("{name}={value}"),
        _ => format!("{name} (set)"),
    };
    text::some_of(variables.map(describe), MAX_NAMES)
}

/// Whether the variable is plainly a setting, which anyone may see: `8080`, `true`, `localhost`.
fn is_plain_setting(name: &str, value: &str) -> bool {
    let is_word = |word: &str| {
        word.bytes().all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.'))
            && !looks_random(word)
    };
    let is_number = value.len() <= 6 && value.parse::<f64>().is_ok();
    let local = value.strip_prefix("http://").unwrap_or(value).trim_end_matches('/');
    let (host, port) = local.split_once(':').unwrap_or((local, "0"));
    let is_local =
        matches!(host, "localhost" | "127.0.0.1" | "0.0.0.0") && port.parse::<u16>().is_ok();
    let is_switch = ["true", "false", "yes", "no", "on", "off", "0", "1"]
        .iter()
        .any(|it| it.eq_ignore_ascii_case(value));
    let is_choice =
        ["ENV", "ENVIRONMENT", "LEVEL", "MODE", "DRIVER", "PROVIDER", "REGION", "MODEL"]
            .iter()
            .any(|end| name.ends_with(end));
    let is_open = matches!(naming(name), Naming::Neutral | Naming::Harmless);
    is_switch
        || is_local
        || (is_open && (is_number || (is_choice && value.len() <= 24 && is_word(value))))
}

/// A plain setting whose name hints at no secret either, so that a command may print it.
pub fn is_harmless_setting(name: &str, value: &str) -> bool {
    matches!(naming(name), Naming::Neutral | Naming::Harmless) && is_plain_setting(name, value)
}
