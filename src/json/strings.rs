//! The strings in JSON: what they say, and changes to them that leave every other byte as it is.
//!
//! serde_json cannot say where in the JSON a piece of the decoded text came from, and encoding a
//! large output again takes longer than masking it.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr2};

const LARGE: usize = 2 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum StringRole<'a> {
    Key,
    /// `key` is the last one before it.
    Value {
        key: &'a str,
    },
}

/// What `json` says, if it is a string.
pub fn text(json: &str) -> Option<Cow<'_, str>> {
    decode(json.strip_prefix('"')?).map(|(text, _)| text)
}

/// Every string in `json` that is no key, however deep it lies.
pub fn strings(json: &str) -> impl Iterator<Item = Cow<'_, str>> {
    literals(json).filter(|(_, role, _)| *role != StringRole::Key).map(|(_, _, text)| text)
}

/// `json` with the places that `changes` names in each string's text replaced. They come in order
/// and do not overlap. `None` if there are none.
pub fn replace_in_strings(
    json: &str,
    mut changes: impl FnMut(StringRole, &str) -> Vec<(Range<usize>, String)>,
) -> Option<String> {
    let (mut changed, mut copied) = (String::new(), 0);
    for (start, role, text) in literals(json) {
        let places = changes(role, &text);
        if let (Cow::Owned(spent), 0) = (text, copied) {
            // Touching fresh memory would take longer than the copying does.
            changed = spent;
            changed.clear();
        }
        let (mut in_json, mut in_text) = (start, 0);
        for (place, new) in places {
            in_json += written_length(&json[in_json..], place.start - in_text);
            let quoted = serde_json::Value::from(new).to_string();
            changed.reserve(json.len() - copied);
            changed.extend([&json[copied..in_json], &quoted[1..quoted.len() - 1]]);
            in_json += written_length(&json[in_json..], place.len());
            (copied, in_text) = (in_json, place.end);
        }
    }
    (copied > 0).then(|| changed + &json[copied..])
}

/// For each string, where its text starts in `json`.
fn literals(json: &str) -> impl Iterator<Item = (usize, StringRole<'_>, Cow<'_, str>)> {
    let (mut end, mut key) = (0, "");
    std::iter::from_fn(move || {
        let start = end + json[end..].find('"')? + 1;
        let (text, length) = decode(&json[start..])?;
        end = start + length + 1;
        let is_key = json[end..].trim_start().starts_with(':');
        key = if is_key { &json[start..end - 1] } else { key };
        Some((start, if is_key { StringRole::Key } else { StringRole::Value { key } }, text))
    })
}

/// The text up to the closing quote, and where that is.
fn decode(written: &str) -> Option<(Cow<'_, str>, usize)> {
    let (mut text, mut rest) = (String::new(), written);
    loop {
        let (plain, after) = rest.split_at(memchr2(b'"', b'\\', rest.as_bytes())?);
        if after.starts_with('"') {
            let text = if text.is_empty() { plain.into() } else { (text + plain).into() };
            return Some((text, written.len() - after.len()));
        }
        let (character, length) = escape(after)?;
        if text.len() > LARGE {
            // Growing in steps would keep it off huge pages.
            text.reserve(rest.len());
        }
        text.push_str(plain);
        text.push(character);
        rest = &after[length..];
    }
}

/// How many bytes of `written` stand for the first `length` of its text.
fn written_length(written: &str, mut length: usize) -> usize {
    let mut at = 0;
    while let Some(plain) = memchr(b'\\', &written.as_bytes()[at..at + length])
        && let Some((character, escaped)) = escape(&written[at + plain..])
    {
        at += plain + escaped;
        length -= plain + character.len_utf8();
    }
    at + length
}

/// The character of the escape that `written` starts with, and the escape's length.
fn escape(written: &str) -> Option<(char, usize)> {
    let unit = |at| u16::from_str_radix(written.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let character = match *written.as_bytes().get(1)? {
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'b' => '\x08',
        b'f' => '\x0c',
        same @ (b'"' | b'\\' | b'/') => same.into(),
        _ => {
            // JavaScript writes half a surrogate pair where it has cut a text in the wrong place.
            let decoded = char::decode_utf16([0, 6].into_iter().map_while(unit)).next()?;
            let character = decoded.unwrap_or(char::REPLACEMENT_CHARACTER);
            return Some((character, 6 * character.len_utf16()));
        }
    };
    Some((character, 2))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    /// Each character as it is, or escaped as some writer may.
    fn written(characters: &[(char, bool)]) -> String {
        let spell = |(character, is_escaped): &(char, bool)| {
            let text = character.to_string();
            let quoted = serde_json::to_string(&text).unwrap();
            let escaped = text.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect();
            if *is_escaped { escaped } else { quoted[1..quoted.len() - 1].to_owned() }
        };
        characters.iter().map(spell).collect()
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn only_the_named_places_change(parts: [Vec<(char, bool)>; 4]) {
            let [a, b, c, d] = parts.each_ref().map(|part| written(part));
            let texts = parts.map(|part| part.iter().map(|it| it.0).collect::<String>());
            let json = format!(r#"{{"key": "{a}{b}{c}{d}"}}"#);
            let end = |count: usize| texts[..count].concat().len();
            let changed = replace_in_strings(&json, |role, text| match role {
                StringRole::Key => Vec::new(),
                StringRole::Value { .. } => {
                    assert_eq!(text, texts.concat());
                    vec![(end(1)..end(2), "\"".into()), (end(3)..end(4), "x".into())]
                }
            });
            prop_assert_eq!(changed.unwrap(), format!(r#"{{"key": "{a}\"{c}x"}}"#));
        }
    }

    #[test]
    fn half_a_surrogate_pair_is_one_character_and_stays_as_it_is() {
        let json = r#""\ud83d\u0041\ude00\/b""#;
        assert_eq!(text(json).unwrap(), "\u{fffd}A\u{fffd}/b");
        let changed = replace_in_strings(json, |_, _| vec![(8..9, "c".into())]);
        assert_eq!(changed.unwrap(), r#""\ud83d\u0041\ude00\/c""#);
    }
}
