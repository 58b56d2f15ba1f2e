//! The ways in which programs write a value out: escaped for a URL, JSON, HTML or a shell, or in base64.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};

/// Each way to write `character`, the longest first. Encoders differ in which characters they
/// escape, so a value is matched one character at a time.
pub fn of(character: char) -> Vec<String> {
    let plain = character.to_string();
    if character.is_ascii_alphanumeric() {
        return vec![plain];
    }
    let bytes = |spell: fn(u8) -> String| plain.bytes().map(spell).collect::<String>();
    let units = |spell: fn(u16) -> String| plain.encode_utf16().map(spell).collect::<String>();
    let mut spellings = vec![
        bytes(|byte| format!("%{byte:02X}")),
        bytes(|byte| format!("%{byte:02x}")),
        units(|unit| format!("\\u{unit:04X}")),
        units(|unit| format!("\\u{unit:04x}")),
        format!("\\{character}"),
        format!("\\\\\\{character}"),
    ];
    let others: &[&str] = match character {
        ' ' => &["+"],
        '\t' => &["\\t"],
        '$' => &["$$"],
        '&' => &["&amp;"],
        '<' => &["&lt;"],
        '>' => &["&gt;"],
        '"' => &["&quot;", "&#34;"],
        '\'' => &["'\\''", "''", "&#39;", "&#x27;"],
        _ => &[],
    };
    spellings.extend(others.iter().map(|it| it.to_string()).chain([plain]));
    spellings.sort_by_key(|spelling| usize::MAX - spelling.len());
    spellings
}

/// How many bytes at the start of `text` spell how many at the start of `value`.
pub fn common_start(text: &[u8], value: &str) -> (usize, usize) {
    let literal = text.iter().zip(value.bytes()).take_while(|(a, b)| **a == *b).count();
    if literal == value.len() {
        return (literal, literal);
    }
    let may_be_escape = |byte: &u8| b"%\\+$&'".contains(byte);
    if !text.iter().take(literal + 1).any(may_be_escape) {
        let literal = value.floor_char_boundary(literal);
        return (literal, literal);
    }
    // `$$` may be one character or two, so each reading is followed. The furthest comes last.
    const MAX_READINGS: usize = 32;
    let (mut ends, mut next) = (vec![0], Vec::new());
    for (matched, character) in value.char_indices() {
        for &end in &ends {
            let rest = &text[end..];
            let after = |it: &str| rest.starts_with(it.as_bytes()).then_some(end + it.len());
            if !character.is_ascii_alphanumeric() && rest.first().is_some_and(may_be_escape) {
                next.extend(of(character).iter().filter_map(|it| after(it)));
            } else {
                next.extend(after(character.encode_utf8(&mut [0; 4])));
            }
        }
        if next.is_empty() {
            return (ends[ends.len() - 1], matched);
        }
        next.sort_unstable();
        next.dedup();
        ends.clear();
        ends.extend(next.drain(..).take(MAX_READINGS));
    }
    (ends[ends.len() - 1], value.len())
}

/// Appends the base64 digits that depend on `value` alone, when its first `skipped` bytes share
/// their digits with whatever came before.
pub fn push_base64(value: &str, skipped: usize, digits: &mut String) {
    let bytes = &value.as_bytes()[skipped..];
    let end = digits.len() + bytes.len() * 4 / 3;
    STANDARD_NO_PAD.encode_string(bytes, digits);
    digits.truncate(end);
}

/// What the alphabet for URLs has in place of `digit`.
pub fn url_digit(digit: u8) -> u8 {
    match digit {
        b'+' => b'-',
        b'/' => b'_',
        other => other,
    }
}

/// The length of `digits` at the start of `text`, where lines may be wrapped and indented.
pub fn base64_length(text: &[u8], digits: &[u8]) -> Option<usize> {
    let mut rest = text;
    for digit in digits {
        while rest.len() < text.len()
            && let [b'\n' | b'\r' | b' ', after @ ..] | [b'\\', b'n' | b'r', after @ ..] = rest
        {
            rest = after;
        }
        rest = rest.split_first().filter(|(it, _)| url_digit(**it) == url_digit(*digit))?.1;
    }
    Some(text.len() - rest.len())
}

/// As much of `encoded` as is base64 of either alphabet. Empty if it is none.
pub fn decode_base64(encoded: &str) -> String {
    let digits: Vec<_> = encoded.bytes().filter(|it| !b"\r\n=".contains(it)).collect();
    let engine = if encoded.contains(['-', '_']) { URL_SAFE_NO_PAD } else { STANDARD_NO_PAD };
    let bytes = engine.decode(&digits).or_else(|_| engine.decode(&digits[..digits.len() / 4 * 4]));
    String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
}

pub fn decode_percent(encoded: &str) -> String {
    percent_encoding::percent_decode_str(encoded).decode_utf8_lossy().into_owned()
}
