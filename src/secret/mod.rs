//! Finds private keys and the tokens of well-known providers in text.
//!
//! One pass tests every three bytes against a table that is built at compile time, so there is
//! nothing to set up for a small input.

mod mask;
mod placeholder;
mod private_key;
mod providers;

use std::ops::Range;

pub use mask::{mask, mask_command};
use memchr::memmem;
use providers::{PROVIDERS, Shape};

/// What a secret is. Never the secret itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Kind {
    pub id: &'static str,
    /// With its article.
    pub name: &'static str,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: Kind,
    /// In the text that was scanned.
    pub range: Range<usize>,
}

/// Every kind that is recognised.
pub fn kinds() -> impl Iterator<Item = Kind> {
    [private_key::KIND].into_iter().chain(PROVIDERS.iter().map(|provider| provider.kind))
}

/// The secrets in `text`, in order. Placeholders and documented examples are not among them.
pub fn scan(text: &str) -> impl Iterator<Item = Finding> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let may_start = |three: &[u8]| STARTS.is_used[slot(three)];
            let start = at + text.as_bytes().get(at..)?.windows(3).position(may_start)?;
            let (kind, within) = look_at(text, start).unwrap_or((None, 0..1));
            at = start + within.end;
            if let Some(kind) = kind {
                return Some(Finding { kind, range: start + within.start..at });
            }
        }
    })
}

/// Whether the JSON string `json` may hold a secret. It costs far less than decoding the string.
pub fn may_be_in_json(json: &str) -> bool {
    let places = |text: &'static str| memmem::find_iter(json.as_bytes(), text);
    let is_escape =
        |at: usize| json[..at].bytes().rev().take_while(|it| *it == b'\\').count() % 2 == 0;
    let is_printable = |at: &usize| matches!(json.as_bytes().get(at + 4), Some(b'2'..=b'7'));
    // JSON allows, and few writers use, escapes for the very characters that tokens are made of.
    let mut needless_escapes = places("\\u00").filter(is_printable).chain(places("\\/"));
    scan(json).next().is_some()
        || places("PRIVATE KEY").next().is_some()
        || needless_escapes.any(is_escape)
}

const SLOTS: usize = 1 << 14;
const GROUPS: usize = 256;

const fn slot(bytes: &[u8]) -> usize {
    let key = u32::from_le_bytes([bytes[0], bytes[1], bytes[2], 0]);
    (key.wrapping_mul(0x9e37_79b1) >> (u32::BITS - SLOTS.ilog2())) as usize
}

/// The first three bytes of every prefix, by [`slot`].
struct Starts {
    is_used: [bool; SLOTS],
    /// For each group of slots, a bit for each provider that has a prefix there.
    providers: [u64; GROUPS],
}

static STARTS: Starts = {
    let mut starts = Starts { is_used: [false; SLOTS], providers: [0; GROUPS] };
    starts.is_used[slot(private_key::START.as_bytes())] = true;
    let mut providers = PROVIDERS;
    while let [earlier @ .., provider] = providers {
        let mut shapes = provider.shapes;
        while let [shape, other_shapes @ ..] = shapes {
            let mut prefixes = shape.prefixes;
            while let [prefix, other_prefixes @ ..] = prefixes {
                let slot = slot(prefix.as_bytes());
                starts.is_used[slot] = true;
                starts.providers[slot % GROUPS] |= 1 << earlier.len();
                prefixes = other_prefixes;
            }
            shapes = other_shapes;
        }
        providers = earlier;
    }
    starts
};

/// What stands at `start`, and where from there: a secret, or with no kind, text that only began
/// like one. Passing over that too keeps the work linear.
fn look_at(text: &str, start: usize) -> Option<(Option<Kind>, Range<usize>)> {
    let (before, rest) = text.split_at_checked(start)?;
    if !ends_a_word(before.as_bytes()) {
        return None;
    }
    if let Some(length) = private_key::length(rest) {
        return Some((Some(private_key::KIND), 0..length));
    }
    let mut candidates = STARTS.providers[slot(rest.as_bytes()) % GROUPS];
    let mut has_prefix = false;
    while let Some(provider) = PROVIDERS.get(candidates.trailing_zeros() as usize) {
        candidates &= candidates - 1;
        for shape in provider.shapes {
            let mut prefixes = shape.prefixes.iter();
            let Some(prefix) = prefixes.find(|prefix| rest.starts_with(*prefix)) else { continue };
            if let Some(token) = token(shape, rest, prefix.len()) {
                return Some((Some(provider.kind), token));
            }
            has_prefix = true;
        }
    }
    has_prefix.then(|| (None, 0..word_length(rest, "-_", usize::MAX)))
}

/// An escape such as `\n` or `%3D` ends a word too.
fn ends_a_word(text: &[u8]) -> bool {
    match text {
        [.., b'\\', b'n' | b'r' | b't' | b'b' | b'f'] | [.., b'\\', b'u', _, _, _, _] => true,
        [.., b'%', _, _] | [] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

fn word_length(text: &str, marks: &str, max: usize) -> usize {
    let belongs =
        |byte: &u8| byte.is_ascii_alphanumeric() || marks.bytes().any(|mark| mark == *byte);
    text.bytes().take(max).take_while(belongs).count()
}

/// Where the token is, if what follows the prefix of `text` has this shape.
fn token(shape: &Shape, text: &str, prefix_length: usize) -> Option<Range<usize>> {
    let mut rest = &text[prefix_length..];
    if shape.prefix_is_label {
        let separators = [' ', '\t', '=', ':', '>', '"', '\'', '\\'];
        while let Some(after) = rest.strip_prefix("\\t").or(rest.strip_prefix(separators)) {
            rest = after;
        }
    }
    let word = &rest[..word_length(rest, shape.marks, shape.length.end() + 2)];
    let body = word.strip_suffix('.').unwrap_or(word);
    let is_real = shape.length.contains(&body.len())
        && !rest[body.len()..].starts_with("...")
        && (shape.fits)(body)
        && !placeholder::is_made_up(body);
    let body_start = text.len() - rest.len();
    is_real.then(|| if shape.prefix_is_label { body_start } else { 0 }..body_start + body.len())
}
