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
            let may_start = |three: &[u8]| MAY_START[slot(three)];
            let start = at + text.as_bytes().get(at..)?.windows(3).position(may_start)?;
            let finding = finding_at(text, start);
            at = finding.as_ref().map_or(start + 1, |finding| finding.range.end);
            if finding.is_some() {
                return finding;
            }
        }
    })
}

const SLOT_BITS: u32 = 14;

const fn slot(bytes: &[u8]) -> usize {
    let key = u32::from_le_bytes([bytes[0], bytes[1], bytes[2], 0]);
    (key.wrapping_mul(0x9e37_79b1) >> (u32::BITS - SLOT_BITS)) as usize
}

static MAY_START: [bool; 1 << SLOT_BITS] = {
    let mut table = [false; 1 << SLOT_BITS];
    table[slot(private_key::START.as_bytes())] = true;
    let mut providers = PROVIDERS;
    while let [provider, other_providers @ ..] = providers {
        let mut shapes = provider.shapes;
        while let [shape, other_shapes @ ..] = shapes {
            let mut prefixes = shape.prefixes;
            while let [prefix, other_prefixes @ ..] = prefixes {
                table[slot(prefix.as_bytes())] = true;
                prefixes = other_prefixes;
            }
            shapes = other_shapes;
        }
        providers = other_providers;
    }
    table
};

fn finding_at(text: &str, start: usize) -> Option<Finding> {
    let (before, rest) = text.split_at_checked(start)?;
    if !ends_a_word(before.as_bytes()) {
        return None;
    }
    let found = |kind, within: Range<usize>| Finding {
        kind,
        range: start + within.start..start + within.end,
    };
    if let Some(length) = private_key::length(rest) {
        return Some(found(private_key::KIND, 0..length));
    }
    PROVIDERS.iter().find_map(|provider| {
        Some(found(provider.kind, provider.shapes.iter().find_map(|shape| token(shape, rest))?))
    })
}

/// An escape such as `\n` or `%3D` ends a word too.
fn ends_a_word(text: &[u8]) -> bool {
    match text {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _] | [] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

/// Where the token is, if `text` starts with one of this shape.
fn token(shape: &Shape, text: &str) -> Option<Range<usize>> {
    let first = text.as_bytes().first();
    let mut prefixes = shape.prefixes.iter().filter(|prefix| prefix.as_bytes().first() == first);
    let mut rest = prefixes.find_map(|prefix| text.strip_prefix(prefix))?;
    if shape.prefix_is_label {
        rest = rest.trim_start_matches([' ', '\t', '=', ':', '>', '"', '\'', '\\']);
    }
    let is_body = |byte: &u8| byte.is_ascii_alphanumeric() || shape.marks.as_bytes().contains(byte);
    let length = rest.bytes().take(shape.length.end() + 2).take_while(is_body).count();
    let body = rest[..length].strip_suffix('.').unwrap_or(&rest[..length]);
    let is_real = shape.length.contains(&body.len())
        && (shape.fits)(body)
        && !rest[body.len()..].starts_with("...")
        && !placeholder::is_made_up(body);
    let body_start = text.len() - rest.len();
    is_real.then(|| if shape.prefix_is_label { body_start } else { 0 }..body_start + body.len())
}
