//! Finds private keys and the tokens of well-known providers in text.
//!
//! One pass tests every three bytes against a table that is built at compile time, so there is
//! nothing to set up for a small input.

use std::ops::Range;

use memchr::memmem;

use super::made_up::{is_jumbled, is_made_up};
use super::providers::PROVIDERS;
use super::shape::{Prefix, TokenShape};
use super::sieve::{Sieve, slot};
use super::{private_key, unprefixed};

/// What a secret is. Never the secret itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SecretKind {
    pub id: &'static str,
    /// With its article.
    pub name: &'static str,
}

#[derive(Clone, Debug)]
pub struct FoundSecret {
    pub kind: SecretKind,
    /// In the text that was scanned.
    pub range: Range<usize>,
}

/// Every kind that is recognised.
pub fn kinds() -> impl Iterator<Item = SecretKind> {
    let providers = PROVIDERS.iter().map(|provider| provider.kind);
    [private_key::KIND].into_iter().chain(providers).chain(unprefixed::KINDS)
}

/// The secrets in `text`, in order. Placeholders and documented examples are not among them.
pub fn scan(text: &str) -> impl Iterator<Item = FoundSecret> + use<> {
    let mut scanner = Scanner::new(text);
    SIEVE.sift(text.as_bytes(), |at| scanner.visit(at));
    scanner.finish()
}

/// [`scan`] in steps, for a pass whose sieve holds [`SIEVE`] and more.
pub struct Scanner<'a> {
    text: &'a str,
    findings: Vec<FoundSecret>,
    /// What comes before this has been looked at.
    next: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, findings: unprefixed::zhipu_keys(text).collect(), next: 0 }
    }

    pub fn visit(&mut self, at: usize) {
        if SIEVE.has(slot(&self.text.as_bytes()[at..])) {
            self.findings.extend(unprefixed::around(self.text, at));
            if at >= self.next {
                self.next = look_at(self.text, at, &mut self.findings).unwrap_or(at);
            }
        }
    }

    pub fn finish(mut self) -> std::vec::IntoIter<FoundSecret> {
        self.findings.sort_by_key(|finding| finding.range.start);
        self.findings.dedup_by(|later, earlier| later.range.start < earlier.range.end);
        self.findings.into_iter()
    }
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

const GROUPS: usize = 256;

/// The first three bytes of every prefix.
pub static SIEVE: &Sieve = &STARTS.sieve;

struct Starts {
    sieve: Sieve,
    /// For each group of slots, a bit for each provider that has a prefix there.
    providers: [[u64; PROVIDERS.len().div_ceil(64)]; GROUPS],
}

static STARTS: Starts = {
    let mut starts = Starts { sieve: Sieve::EMPTY, providers: [[0; _]; GROUPS] };
    add_all(&mut starts.sieve, private_key::STARTS);
    add_all(&mut starts.sieve, unprefixed::MARKS);
    let mut providers = PROVIDERS;
    while let [earlier @ .., provider] = providers {
        let mut shapes = provider.shapes;
        while let [shape, other_shapes @ ..] = shapes {
            add_all(&mut starts.sieve, shape.prefixes);
            let mut prefixes = shape.prefixes;
            while let [prefix, other_prefixes @ ..] = prefixes {
                let group = &mut starts.providers[slot(prefix.as_bytes()) % GROUPS];
                group[earlier.len() / 64] |= 1 << (earlier.len() % 64);
                prefixes = other_prefixes;
            }
            shapes = other_shapes;
        }
        providers = earlier;
    }
    starts
};

const fn add_all(sieve: &mut Sieve, mut texts: &[&str]) {
    while let [text, others @ ..] = texts {
        sieve.add(slot(text.as_bytes()));
        texts = others;
    }
}

/// The shapes that have a prefix which `text` starts with, and that prefix's length.
fn shapes_at(text: &str) -> Vec<(SecretKind, &'static TokenShape, usize)> {
    // Words such as `open` and `secret` get here all the time, and their ends soon tell them apart.
    let fits = |prefix: &&&str| {
        text.as_bytes().get(prefix.len() - 1) == prefix.as_bytes().last()
            && text.starts_with(**prefix)
    };
    let mut shapes = Vec::new();
    for (word, mut bits) in (0..).zip(STARTS.providers[slot(text.as_bytes()) % GROUPS]) {
        while bits != 0 {
            let provider = &PROVIDERS[word * 64 + bits.trailing_zeros() as usize];
            bits &= bits - 1;
            for shape in provider.shapes {
                if let Some(prefix) = shape.prefixes.iter().find(fits) {
                    shapes.push((provider.kind, shape, prefix.len()));
                }
            }
        }
    }
    shapes
}

/// Adds the secret that stands at `start`, and returns where to go on. Passing over text that only
/// began like one keeps the work linear.
fn look_at(text: &str, start: usize, findings: &mut Vec<FoundSecret>) -> Option<usize> {
    let (before, rest) = text.split_at_checked(start)?;
    if !ends_a_word(before.as_bytes()) {
        return None;
    }
    if let Some(length) = private_key::length(rest) {
        findings.push(FoundSecret { kind: private_key::KIND, range: start..start + length });
        return Some(start + length);
    }
    let mut passed_over = None;
    for (kind, shape, prefix_length) in shapes_at(rest) {
        match token(shape, text, start..start + prefix_length) {
            Some(range) => {
                let end = range.end;
                let second_half = shape.second_half.and_then(|length| word_near(text, end, length));
                findings.extend(
                    [range].into_iter().chain(second_half).map(|range| FoundSecret { kind, range }),
                );
                return Some(end);
            }
            None if shape.prefix == Prefix::Label => {}
            None => passed_over = Some(if shape.marks.contains('.') { "-_." } else { "-_" }),
        }
    }
    passed_over.map(|marks| start + word_length(rest, marks, usize::MAX).max(1))
}

/// An escape such as `\n`, `%3D` or a terminal's colour code ends a word too.
pub fn ends_a_word(text: &[u8]) -> bool {
    match text {
        [.., b'\\', b'n' | b'r' | b't' | b'b' | b'f'] | [.., b'\\', b'u', _, _, _, _] => true,
        [.., b'%', _, _] | [] => true,
        [.., b'[', b'm' | b'K'] | [.., b'[' | b';', b'0'..=b'9', b'm'] => true,
        [.., b'[' | b';', b'0'..=b'9', b'0'..=b'9', b'm'] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

/// How many letters, digits and `marks` `text` starts with, up to `max`.
pub fn word_length(text: &str, marks: &str, max: usize) -> usize {
    let belongs =
        |byte: &u8| byte.is_ascii_alphanumeric() || marks.bytes().any(|mark| mark == *byte);
    text.bytes().take(max).take_while(belongs).count()
}

/// What may stand between a name and its value.
pub const SEPARATORS: [char; 9] = [' ', '\t', '=', ':', '>', '"', '\'', '\\', '`'];

/// Where the token is, if what follows `prefix` in `text` has this shape.
fn token(shape: &TokenShape, text: &str, prefix: Range<usize>) -> Option<Range<usize>> {
    let mut rest = &text[prefix.end..];
    if shape.prefix == Prefix::Label {
        while let Some(after) = rest.strip_prefix("\\t").or(rest.strip_prefix(SEPARATORS)) {
            rest = after;
        }
    }
    let word = &rest[..word_length(rest, shape.marks, shape.length.end() + 2)];
    let body = word.strip_suffix('.').unwrap_or(word);
    let body_start = text.len() - rest.len();
    let start = if shape.prefix == Prefix::Label { body_start } else { prefix.start };
    let range = start..body_start + body.len();
    let is_real = shape.length.contains(&body.len())
        && !rest[body.len()..].starts_with("...")
        && shape.body.fits(body, text, &range)
        && !is_made_up(body);
    is_real.then_some(range)
}

/// The secret half of a key pair has no prefix, but mostly follows its id closely.
fn word_near(text: &str, mut at: usize, length: usize) -> Option<Range<usize>> {
    const REACH: usize = 80;
    let last_start = text.floor_char_boundary(at + REACH);
    while at < last_start {
        at += text[at..last_start].find(|c: char| c.is_ascii_alphanumeric() || c == '/')?;
        at += usize::from(text[..at].ends_with('\\'));
        let word = &text[at..at + word_length(&text[at..], "+/", length + 1)];
        if word.len() == length && is_mixed_case(word) && is_jumbled(word) && !is_made_up(word) {
            return Some(at..at + length);
        }
        at += word.len();
    }
    None
}

pub fn is_mixed_case(word: &str) -> bool {
    word.contains(char::is_uppercase) && word.contains(char::is_lowercase)
}

/// Whether `text` starts as a provider's tokens do.
pub fn has_prefix(text: &str) -> bool {
    text.len() >= 3 && !shapes_at(text).is_empty()
}
