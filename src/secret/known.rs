//! Finds known values in text, however they are spelt.
//!
//! The values differ on every call, so an automaton would take longer to build than the search
//! takes. A table of their first three bytes costs next to nothing.

use std::iter::successors;
use std::ops::Range;

use super::made_up::is_jumbled;
use super::scanner::{SEPARATORS, SIEVE, ends_a_word, has_prefix, word_length};
use super::sieve::{Sieve, slot};
use super::spellings::{self, base64_length, common_start, push_base64, url_digit};
use super::values::{Secret, Strength};

/// Shorter values turn up by chance inside hashes and base64.
const LEAST_IN_A_WORD: usize = 8;
/// So much of a value, and half of it, gives it away when a program cuts it short.
const LEAST_OF_A_PIECE: usize = 16;
const ELLIPSES: [&str; 2] = ["...", "…"];
/// Once so many needles start alike, as the keys of one provider do, the next is sought by later bytes.
const CROWD: u8 = 8;

pub struct Known {
    pub secrets: Vec<Secret>,
    /// The first three bytes of every needle, and of every shape.
    sieve: Box<Sieve>,
    /// For each group of slots, the last of its needles. Their number is a power of two.
    chains: Vec<u32>,
    needles: Vec<Needle>,
    /// Every value's base64, end to end.
    digits: String,
}

struct Needle {
    secret: u32,
    form: Form,
    /// Where it starts: in the value, or for base64 in `digits`.
    offset: u32,

    /// The one before it in its chain, and how many there are up to this one.
    previous: u32,
    count: u8,
}

#[derive(Clone, Copy)]
enum Form {
    /// The value from its start, with any escapes.
    Spelt,
    /// Any piece of the value around the needle.
    Piece,
    Base64 {
        end: u32,
    },
}

/// Ends a chain.
const NONE: u32 = u32::MAX;

impl Known {
    pub fn new(secrets: Vec<Secret>) -> Self {
        let needles = secrets.len() * 10;
        let mut known = Self {
            secrets: Vec::new(),
            sieve: Box::new(SIEVE.clone()),
            chains: vec![NONE; needles.next_power_of_two()],
            needles: Vec::with_capacity(needles),
            digits: String::new(),
        };
        let mut digits =
            String::with_capacity(secrets.iter().map(|it| it.value.len() * 4 + 4).sum());
        // Chains are read from their ends, and of two names for one value the first should stand.
        for (index, secret) in secrets.iter().enumerate().rev() {
            known.add_spellings(index, &secret.value);
            for skipped in (0..3).filter(|_| secret.strength == Strength::Distinct) {
                let start = digits.len();
                push_base64(&secret.value, skipped, &mut digits);
                known.add_base64(index, digits.as_bytes(), start);
            }
        }
        Self { secrets, digits, ..known }
    }

    fn add_spellings(&mut self, secret: usize, value: &str) {
        let bytes = value.as_bytes();
        let is_plain = |at: usize| word_length(value, "-_.", at + 4) == at + 4;
        let offset = self.past_crowds(bytes, 0, is_plain);
        if bytes[offset..offset + 3].iter().all(u8::is_ascii_alphanumeric) {
            self.add(&bytes[offset..], secret, Form::Spelt, offset);
        } else {
            for start in spelt_starts(&value[offset..]) {
                self.add(&start, secret, Form::Spelt, offset);
            }
        }
        if value.len() > LEAST_OF_A_PIECE {
            for offset in [value.len() / 2, value.len() - 4] {
                self.add(&bytes[offset..], secret, Form::Piece, offset);
            }
        }
    }

    fn add_base64(&mut self, secret: usize, digits: &[u8], start: usize) {
        // A line may end inside the first three digits, so the next three are sought as well.
        let has_room = |at: usize| digits.len() - at >= LEAST_IN_A_WORD + 3;
        let start = self.past_crowds(digits, start, has_room);
        let form = Form::Base64 { end: digits.len() as u32 };
        for offset in [start].into_iter().chain(has_room(start).then_some(start + 3)) {
            let own = [digits[offset], digits[offset + 1], digits[offset + 2]];
            self.add(&own, secret, form, offset);
            if own != own.map(url_digit) {
                self.add(&own.map(url_digit), secret, form, offset);
            }
        }
    }

    /// The first offset from `at` on that few needles start as, or the last one that `fits`.
    fn past_crowds(&self, bytes: &[u8], mut at: usize, fits: impl Fn(usize) -> bool) -> usize {
        while self.last_at(&bytes[at..]).is_some_and(|it| it.count >= CROWD) && fits(at + 1) {
            at += 1;
        }
        at
    }

    fn add(&mut self, start: &[u8], secret: usize, form: Form, offset: usize) {
        let count = self.last_at(start).map_or(1, |last| last.count.saturating_add(1));
        let chain = slot(start) & (self.chains.len() - 1);
        let previous = std::mem::replace(&mut self.chains[chain], self.needles.len() as u32);
        let (secret, offset) = (secret as u32, offset as u32);
        self.needles.push(Needle { secret, form, offset, previous, count });
        self.sieve.add(slot(start));
    }

    fn last_at(&self, start: &[u8]) -> Option<&Needle> {
        self.needles.get(self.chains[slot(start) & (self.chains.len() - 1)] as usize)
    }

    /// Each place of a value. They may overlap. `also` is called wherever a shape may start.
    pub fn find(&self, text: &str, mut also: impl FnMut(usize)) -> Vec<(Range<usize>, &Secret)> {
        let (bytes, mut found, mut covered) = (text.as_bytes(), Vec::new(), 0);
        self.sieve.sift(bytes, |at| {
            also(at);
            let last = self.last_at(&bytes[at..]);
            for needle in successors(last, |it| self.needles.get(it.previous as usize)) {
                let (secret, offset) =
                    (&self.secrets[needle.secret as usize], needle.offset as usize);
                let place = match needle.form {
                    Form::Spelt => at.checked_sub(offset).and_then(|at| spelt_at(text, at, secret)),
                    Form::Piece => piece_at(text, at, &secret.value, offset),
                    Form::Base64 { end } => {
                        let digits = &self.digits.as_bytes()[offset..end as usize];
                        encoded_at(bytes, at, digits, covered)
                    }
                };
                covered = place.as_ref().map_or(covered, |place| covered.max(place.end));
                found.extend(place.map(|place| (place, secret)));
            }
        });
        found
    }
}

/// The first three bytes of each way to spell `value`.
fn spelt_starts(value: &str) -> Vec<Vec<u8>> {
    value.chars().take(3).fold(vec![Vec::new()], |starts, character| {
        let spellings = spellings::of(character);
        let longer = starts.iter().flat_map(|start| {
            spellings.iter().map(|next| start.iter().copied().chain(next.bytes()).take(3).collect())
        });
        let mut longer: Vec<_> = longer.collect();
        longer.sort_unstable();
        longer.dedup();
        longer
    })
}

fn spelt_at(text: &str, start: usize, secret: &Secret) -> Option<Range<usize>> {
    // Most calls come from a slot that the value only shares.
    let (first, own) = (text.as_bytes()[start], secret.value.as_bytes()[0]);
    if first != own && own.is_ascii_alphanumeric() {
        return None;
    }
    let (length, matched) = common_start(&text.as_bytes()[start..], &secret.value);
    if matched < secret.value.len().min(LEAST_IN_A_WORD) {
        return None;
    }
    let (before, after) = (text.get(..start)?, text.get(start + length..)?);
    let ends_here = !after.starts_with(|c: char| c.is_ascii_alphanumeric());
    let is_secret = match secret.strength {
        _ if matched < secret.value.len() => {
            // Manuals shorten a provider's token after the part that all of them share.
            let is_cut =
                ELLIPSES.iter().any(|it| after.starts_with(it)) && !has_prefix(&secret.value);
            (ends_here && gives_away(matched, &secret.value))
                || (is_cut && is_jumbled(&secret.value[..matched]))
        }
        Strength::Distinct if matched >= LEAST_IN_A_WORD => true,
        Strength::Distinct => {
            ends_here && (ends_a_word(before.as_bytes()) || before.ends_with(" -p"))
        }
        Strength::Plain => {
            let label = before.trim_end_matches(SEPARATORS);
            let is_named = label.len() < before.len() && label.ends_with(&secret.name);
            ends_here && (is_named || (before.ends_with(':') && after.starts_with('@')))
        }
    };
    is_secret.then_some(start..start + length)
}

/// A later piece of `value`, whose byte at `offset` is the text's at `at`. pytest shows the two ends
/// of a long value, and `tail -c` its last part.
fn piece_at(text: &str, at: usize, value: &str, offset: usize) -> Option<Range<usize>> {
    let ((earlier, later), (head, tail)) =
        (text.as_bytes().split_at(at), value.as_bytes().split_at(offset));
    let is_same = |(a, b): &(&u8, &u8)| a == b;
    let end = at + Some(later.iter().zip(tail).take_while(is_same).count()).filter(|it| *it > 2)?;
    let start = at - earlier.iter().rev().zip(head.iter().rev()).take_while(is_same).count();
    let piece = text.get(start..end).filter(|piece| piece.len() >= LEAST_IN_A_WORD)?;
    let is_cut = ELLIPSES.iter().any(|it| text[..start].ends_with(it));
    let is_a_word = ends_a_word(&text.as_bytes()[..start])
        && !text[end..].starts_with(|c: char| c.is_ascii_alphanumeric());
    (is_a_word && (is_cut || gives_away(piece.len(), value)) && is_jumbled(piece))
        .then_some(start..end)
}

fn gives_away(length: usize, value: &str) -> bool {
    length >= LEAST_OF_A_PIECE.max(value.len() / 2)
}

/// The digits at either end hold bits of the value too, so the whole word goes, less what is
/// `covered` already.
fn encoded_at(text: &[u8], start: usize, digits: &[u8], covered: usize) -> Option<Range<usize>> {
    let end = Some(start + base64_length(&text[start..], digits)?).filter(|end| *end > covered)?;
    let is_digit = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
    let before = text[covered.min(start)..start].iter().rev().take_while(is_digit).count();
    let end = end + text[end..].iter().take_while(is_digit).count();
    let padding = text[end..].iter().take(2).take_while(|byte| **byte == b'=').count();
    // The `n` of an escaped line break is no digit.
    let escape = usize::from(before > 0 && text[..start - before].ends_with(b"\\"));
    Some(start - before + escape..end + padding)
}
