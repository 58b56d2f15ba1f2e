//! Which parts of a variable's value are secret.

use super::entries;
use super::made_up::{is_jumbled, looks_random};
use super::names::{Naming, naming};
use super::scanner::{is_mixed_case, word_length};
use super::spellings::{decode_base64, decode_percent};
use super::unprefixed::password_in_url;

#[derive(Clone, Debug, PartialEq)]
pub struct Secret {
    /// For the placeholder.
    pub name: String,
    pub value: String,
    pub strength: Strength,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Strength {
    /// No other text has it by chance.
    Distinct,
    /// It could be any word or number, so it is only a secret beside its name.
    Plain,
}

#[derive(Clone, Copy, PartialEq)]
enum ValueSource {
    /// Whatever looks generated is a secret, unless its name says otherwise.
    HiddenFile,
    /// Most variables are no secret, so the name has to point to one.
    Environment,
}

/// What people put where no real secret is needed.
const STOCK: &[&str] = &[
    "true", "false", "none", "null", "undefined", "enabled", "disabled", "required", "optional",
    "localhost", "local", "default", "development", "production", "staging", "test", "testing",
    "password", "passwd", "pass", "secret", "token", "changeme", "change-me", "change_me",
    "changeit", "admin", "administrator", "root", "user", "guest", "postgres", "postgresql",
    "mysql", "redis", "mongo", "minioadmin", "example", "dummy", "placeholder", "todo", "basic",
    "bearer", "oauth2", "x-oauth-basic", "1234", "12345", "123456", "12345678", "abc123",
];

/// The secrets in `text`, which is the content of the file called `file_name`.
pub fn in_hidden_file(text: &str, file_name: &str) -> Vec<Secret> {
    let mut secrets = Vec::new();
    entries::read(text, file_name, &mut |name, value| {
        // What looks generated is no name, and may be part of the secret.
        let name = if name.is_empty() || looks_random(name) { file_name } else { name };
        collect(name, value, ValueSource::HiddenFile, &mut secrets);
    });
    secrets
}

pub fn in_environment() -> Vec<Secret> {
    let mut secrets = Vec::new();
    for (name, value) in std::env::vars_os() {
        collect(
            &name.to_string_lossy(),
            &value.to_string_lossy(),
            ValueSource::Environment,
            &mut secrets,
        );
    }
    secrets
}

/// Adds the secrets in the variable `name` to `secrets`.
fn collect(name: &str, value: &str, source: ValueSource, secrets: &mut Vec<Secret>) {
    let value = value.trim();
    if value.len() < 4 {
        return;
    }
    let naming = match (naming(name), source) {
        (Naming::Neutral, ValueSource::Environment) => Naming::Harmless,
        (naming, _) => naming,
    };
    let mut add = |value: &str, naming| {
        let secret = |strength| Secret { name: name.into(), value: value.into(), strength };
        secrets.extend(strength(value, naming).map(secret));
    };
    if word_length(value, "-_+/", usize::MAX) == value.len() && !name.ends_with("auth") {
        // Most values are one word, and have no parts to look for.
        add(value, naming);
    } else if (value.starts_with('{') && value.contains("\":")) || value.contains('\n') {
        if source == ValueSource::HiddenFile || naming != Naming::Harmless {
            entries::read(value, name, &mut |name, value| collect(name, value, source, secrets));
        }
    } else if value.contains("://") || is_connection_string(value) {
        let may_hold_key =
            source == ValueSource::HiddenFile || name.contains("WEBHOOK") || name.ends_with("DSN");
        parts_of_address(value, if may_hold_key { Naming::Neutral } else { naming }, add);
    } else {
        let value = value.strip_prefix("Bearer ").or(value.strip_prefix("Basic ")).unwrap_or(value);
        add(value, naming);
        // Docker and npm keep `user:password` in base64.
        let decoded = if name.ends_with("auth") { decode_base64(value) } else { String::new() };
        let is_dsn = name.ends_with("DSN") || value.contains("@tcp(") || value.contains("@unix(");
        let naming = if is_dsn || name.ends_with("AUTH") { Naming::Secret } else { naming };
        for part in parts(value).chain(parts(&decoded)) {
            if part.len() >= 8 && strength(part, naming) == Some(Strength::Distinct) {
                add(part, naming);
            }
        }
    }
}

/// What a program may print of a value: an item of a list, the password of `user:password@host`, or
/// what comes before a `#`, which some readers of dotenv files take for a comment.
fn parts(value: &str) -> impl Iterator<Item = &str> {
    let items = value.contains(',').then(|| value.split(',')).into_iter().flatten();
    let items = items.map(|item| item.trim_matches([' ', '[', ']', '"', '\'']));
    let after_user = value.split_once(':').map(|(_, rest)| rest);
    let password =
        after_user.map(|rest| rest.rsplit_once('@').map_or(rest, |(password, _)| password));
    items.chain(password).chain(value.split_once('#').map(|(before, _)| before))
}

/// `Server=db;Password=x`. A password may have such punctuation too, but not between words.
fn is_connection_string(value: &str) -> bool {
    let is_word =
        |name: &str| name.len() >= 3 && name.chars().all(|c| c.is_ascii_alphabetic() || c == ' ');
    let is_setting = |piece: &&str| piece.split_once('=').is_some_and(|(name, _)| is_word(name));
    value.contains(';') && value.split(';').filter(is_setting).count() > 1
}

/// The host and the database in a URL or a connection string are no secret, and Claude needs them.
fn parts_of_address(address: &str, otherwise: Naming, mut add: impl FnMut(&str, Naming)) {
    // People also leave the slashes in a generated password unescaped.
    let with_slashes = |at: usize| {
        let (user, password) = address[at + 3..].rsplit_once('@')?.0.split_once(':')?;
        let (start, port) = (at + 4 + user.len(), password.split('/').next()?.parse::<u16>());
        (!user.contains('/') && port.is_err()).then_some(start..start + password.len())
    };
    let password = address
        .find("://")
        .and_then(|at| password_in_url(address, at).or_else(|| with_slashes(at)));
    if let Some(password) = password.clone() {
        let (written, meant) = (&address[password.clone()], decode_percent(&address[password]));
        add(written, Naming::Secret);
        if meant != written {
            add(&meant, Naming::Secret);
        }
    }
    let mut pieces = address[password.map_or(0, |it| it.end)..].split(['?', '&', ';']);
    if address.contains("://") {
        let path = pieces.next().unwrap_or_default().split(['/', '@']);
        path.filter(|part| part.len() >= 20 && !part.contains('.'))
            .for_each(|it| add(it, otherwise));
    }
    for (name, value) in pieces.filter_map(|piece| piece.split_once('=')) {
        let is_secret = naming(name) == Naming::Secret || name == "sig";
        add(value, if is_secret { Naming::Secret } else { Naming::Harmless });
    }
}

/// `None` if `value` is no secret.
pub fn strength(value: &str, naming: Naming) -> Option<Strength> {
    if naming == Naming::Harmless || value.len() < 4 || is_stand_in(value) || is_path(value) {
        return None;
    }
    let has = |class: fn(char) -> bool| value.contains(class);
    let has_symbol = || value.contains(['!', '#', '$', '%', '^', '&', '*', '?', '@']);
    let is_password = || has(char::is_alphabetic) && (has(char::is_numeric) || has_symbol());
    let is_distinct = match naming {
        Naming::Secret => {
            let has_inner_capital =
                || value.chars().skip(1).any(char::is_uppercase) && is_mixed_case(value);
            value.len() >= 12
                || (value.len() >= 6 && is_password())
                || (value.len() >= 8 && has_inner_capital())
        }
        _ if has(char::is_whitespace) => false,
        Naming::Hinted => {
            looks_random(value)
                || (value.len() >= 8 && is_password() && (has_symbol() || is_mixed_case(value)))
        }
        _ => {
            (looks_random(value) && !is_uuid(value) && !is_host(value))
                || (value.len() >= 8
                    && has(char::is_numeric)
                    && is_mixed_case(value)
                    && has(|c| "!#$&*".contains(c)))
        }
    };
    if is_distinct {
        Some(Strength::Distinct)
    } else {
        (naming == Naming::Secret).then_some(Strength::Plain)
    }
}

/// A default, an instruction, or a reference to another variable.
pub fn is_stand_in(value: &str) -> bool {
    let starts_with =
        |start: &&str| value.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start));
    let is_variable = |name: &str| name.bytes().all(|it| it.is_ascii_uppercase() || it == b'_');
    STOCK.iter().any(|word| word.eq_ignore_ascii_case(value))
        || ["your-", "your_", "your ", "${", "$(", "{{", "[masked "].iter().any(starts_with)
        || value.strip_prefix('$').is_some_and(is_variable)
        || (value.starts_with('<') && value.ends_with('>'))
        || ["xxxx", "XXXX", "****", "..."].iter().any(|end| value.ends_with(end))
}

/// A key in base64 may start with a slash too.
fn is_path(value: &str) -> bool {
    let is_base64 =
        || value.len() >= 32 && !value.contains(['.', '-', '_', ' ']) && is_jumbled(value);
    ["./", "../", "~/"].iter().any(|start| value.starts_with(start))
        || value.get(1..3) == Some(":\\")
        || (value.starts_with('/')
            && !is_base64()
            && !value.contains(['!', '#', '$', '^', '&', '*']))
}

fn is_uuid(value: &str) -> bool {
    value.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}

/// Or a mail address, or a file's name.
fn is_host(value: &str) -> bool {
    let is_suffix = |end: &str| end.len() <= 5 && end.bytes().all(|it| it.is_ascii_lowercase());
    value.rsplit_once('.').is_some_and(|(_, end)| is_suffix(end.split(':').next().unwrap_or(end)))
}
