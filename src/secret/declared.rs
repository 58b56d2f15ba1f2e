//! Secrets that a text itself declares to be such: in a listing of another machine's environment,
//! in an old version of a dotenv file, or in a Kubernetes Secret.

use std::collections::HashMap;
use std::ops::Range;

use memchr::memmem;

use super::made_up::{is_made_up, looks_random};
use super::names::{Naming, naming};

use super::spellings::decode_base64;
use super::values::{Secret, Strength, is_stand_in, strength};

const MAX_VALUE: usize = 2048;
const MIN_DATA: usize = 8;

/// The value and the name of each line such as `-DB_PASSWORD=…`. Source code and manuals have such
/// lines too, so a value must look generated unless one of the `known` secrets has that name.
pub fn in_variables<'a>(
    text: &'a str,
    known: &'a [Secret],
) -> impl Iterator<Item = (Range<usize>, &'a str)> {
    memchr::memchr_iter(b'=', text.as_bytes()).filter_map(move |sign| {
        let is_in_name = |byte: &u8| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_');
        let name = &text[sign - text[..sign].bytes().rev().take_while(is_in_name).count()..sign];
        if name.len() < 5 || naming(name) != Naming::Secret {
            return None;
        }
        let before = &text[..sign - name.len()];
        let before = before.strip_suffix("export ").unwrap_or(before);
        // A diff's mark, or the file's name that grep prints.
        let before = before.strip_suffix(['+', '-', ' ']).unwrap_or(before);
        if !before.is_empty() && !before.ends_with(['\n', ':']) {
            return None;
        }
        let rest = &text[sign + 1..text.floor_char_boundary(sign + MAX_VALUE)];
        let line = rest.split([' ', '\r', '\n', '\0']).next()?;
        let value = line.trim_matches(['"', '\'']);
        let start = sign + 1 + line.len() - line.trim_start_matches(['"', '\'']).len();
        let is_secret = strength(value, Naming::Secret) == Some(Strength::Distinct)
            && !value.contains(['(', '[', '{'])
            && ((looks_random(value) && !is_made_up(value))
                || known.iter().any(|it| it.name == name));
        is_secret.then_some((start..start + value.len(), name))
    })
}

/// The value and the name of each entry under `data` of the Secrets that kubectl printed, wherever
/// it stands: an annotation repeats them.
pub fn in_kubernetes(text: &str) -> Vec<(Range<usize>, &str)> {
    let is_kind = |at| ["kind: ", "\"kind\": \""].iter().any(|key| text[..at].ends_with(key));
    if !memmem::find_iter(text.as_bytes(), "Secret").any(is_kind) {
        return Vec::new();
    }
    let names = kubernetes_data(text);
    let (mut places, mut start) = (Vec::new(), 0);
    for word in text.as_bytes().split(|it| !it.is_ascii_alphanumeric() && !b"+/=".contains(it)) {
        let end = start + word.len();
        // `=` is a value's padding, or comes after a name.
        let sign = word.windows(2).rposition(|pair| pair[0] == b'=' && pair[1] != b'=');
        let value = &word[sign.map_or(0, |at| at + 1)..];
        let name = (value.len() >= MIN_DATA).then(|| names.get(value)).flatten();
        places.extend(name.map(|name| (end - value.len()..end, *name)));
        start = end + 1;
    }
    places
}

/// The name of each value, which is still in base64. kubectl prints YAML or JSON.
fn kubernetes_data(text: &str) -> HashMap<&[u8], &str> {
    let (mut secrets, mut data) = (Vec::new(), Vec::new());
    let (mut data_indent, mut is_secret) = (None, false);
    for line in text.lines().chain(["apiVersion:"]) {
        let entry = line.trim_start_matches([' ', '-']);
        let indent = line.len() - entry.len();
        let Some((name, value)) = entry.split_once(':') else { continue };
        let (name, value) = (name.trim_matches('"'), value.trim_matches([' ', '"', '\'', ',']));
        data_indent = data_indent.filter(|outer| indent > *outer);
        match name {
            _ if data_indent.is_some() => data.push((name, value)),
            "data" => data_indent = Some(indent),
            "kind" => is_secret |= value == "Secret",
            "apiVersion" if std::mem::take(&mut is_secret) => secrets.append(&mut data),
            "apiVersion" => data.clear(),
            _ => {}
        }
    }
    let is_real = |(name, value): &(&str, &str)| {
        value.len() >= MIN_DATA
            && naming(name) != Naming::Harmless
            && !is_stand_in(decode_base64(value).trim())
    };
    secrets
        .into_iter()
        .rev()
        .filter(is_real)
        .map(|(name, value)| (value.as_bytes(), name))
        .collect()
}
