//! Splits the source text of a word into its parts.

use super::statements::Reader;
use super::{Part, Phrase, Piece};
use crate::shell::MAX_DEPTH;
use crate::shell::bash::scan;
use crate::shell::bash::words::name_length;
use crate::shell::escapes::unescape;

impl Reader<'_> {
    pub(super) fn phrase(self, source: &str) -> Phrase {
        let mut parts = Vec::new();
        let mut rest = source;
        if source == "~" || source.starts_with("~/") {
            parts.push(Part { piece: variable("HOME"), is_quoted: true });
            rest = &source[1..];
        }
        while !rest.is_empty() {
            rest = &rest[self.unquoted(rest, &mut parts)..];
        }
        Phrase { source: source.to_owned(), parts }
    }

    pub(super) fn heredoc(self, body: &str, expands: bool) -> Phrase {
        let mut parts = Vec::new();
        if expands {
            self.quoted(body, "$`\\", &mut parts);
        } else {
            push_text(&mut parts, body, true);
        }
        Phrase { source: body.to_owned(), parts }
    }

    /// Reads the part that `text` starts with, and returns its length.
    fn unquoted(self, text: &str, parts: &mut Vec<Part>) -> usize {
        let construct = || scan::construct(text, 0).unwrap_or((0..0, 1));
        let (inside, end) = match text.as_bytes() {
            [b'\'' | b'"', ..] | [b'$', b'\'', ..] | [b'<' | b'>', b'(', ..] => construct(),
            _ => (0..0, 0),
        };
        match text.as_bytes() {
            [b'\\', b'\n', ..] => return 2,
            [b'\\', _, ..] => {
                let end = text.ceil_char_boundary(2);
                push_text(parts, &text[1..end], true);
                return end;
            }
            [b'\'', ..] => push_text(parts, &text[inside], true),
            [b'$', b'\'', ..] => push_text(parts, &unescape(&text[inside]), true),
            [b'"', ..] => self.quoted(&text[inside], "$`\\\"", parts),
            [b'<' | b'>', b'(', ..] => {
                let piece = Piece::Other(self.nested(&text[inside]).unwrap_or_default());
                parts.push(Part { piece, is_quoted: false });
            }
            [b'$' | b'`', ..] => return self.expansion(text, false, parts),
            _ => {
                let special = text.bytes().skip(1).position(|byte| b"\\'\"$`".contains(&byte));
                let end = special.map_or(text.len(), |at| at + 1);
                push_text(parts, &text[..end], false);
                return end;
            }
        }
        end
    }

    fn quoted(self, mut rest: &str, escapable: &str, parts: &mut Vec<Part>) {
        if rest.is_empty() {
            push_text(parts, "", true);
        }
        while !rest.is_empty() {
            let length = match rest.find(['\\', '$', '`']) {
                Some(0) if rest.starts_with("\\\n") => 2,
                Some(0) if rest.starts_with('\\') => {
                    let skip = usize::from(rest[1..].starts_with(|next| escapable.contains(next)));
                    push_text(parts, &rest[skip..=skip], true);
                    1 + skip
                }
                Some(0) => self.expansion(rest, true, parts),
                plain => {
                    let length = plain.unwrap_or(rest.len());
                    push_text(parts, &rest[..length], true);
                    length
                }
            };
            rest = &rest[length..];
        }
    }

    fn expansion(self, text: &str, is_quoted: bool, parts: &mut Vec<Part>) -> usize {
        let (piece, length) = match text.as_bytes() {
            [b'`', ..] | [b'$', b'(' | b'{', ..] => {
                let (inside, end) = scan::construct(text, 0).unwrap_or((0..0, text.len()));
                let piece = if text.starts_with("${") {
                    self.parameter(&text[inside])
                } else if text.starts_with("$((") {
                    None
                } else {
                    self.nested(&text[inside]).map(Piece::Substitution)
                };
                (piece.unwrap_or(Piece::Other(Vec::new())), end)
            }
            [b'$', b'0'..=b'9' | b'@' | b'*' | b'#' | b'?' | b'$' | b'!' | b'-', ..] => {
                (variable(&text[1..2]), 2)
            }
            _ => match name_length(&text[1..]) {
                0 => {
                    push_text(parts, "$", is_quoted);
                    return 1;
                }
                length => (variable(&text[1..=length]), 1 + length),
            },
        };
        parts.push(Part { piece, is_quoted });
        length
    }

    fn parameter(self, inside: &str) -> Option<Piece> {
        const OPERATORS: [&str; 16] = [
            ":-", ":=", ":?", ":+", "##", "%%", "//", "[@]", "[*]", "[0]", "-", "=", "#", "%", "/",
            ",,",
        ];
        let length = name_length(inside).max(usize::from(inside.starts_with(['@', '*'])));
        if length == 0 || self.depth > MAX_DEPTH {
            return None;
        }
        let (name, rest) = inside.split_at(length);
        let operator = OPERATORS.into_iter().find(|it| rest.starts_with(it)).unwrap_or(rest);
        let operand = Reader { depth: self.depth + 1, ..self }.phrase(&rest[operator.len()..]);
        Some(Piece::Variable { name: name.to_owned(), operator: operator.to_owned(), operand })
    }
}

fn variable(name: &str) -> Piece {
    Piece::Variable { name: name.to_owned(), operator: String::new(), operand: Phrase::default() }
}

fn push_text(parts: &mut Vec<Part>, text: &str, quoted: bool) {
    match parts.last_mut() {
        Some(Part { piece: Piece::Text(last), is_quoted }) if *is_quoted == quoted => *last += text,
        _ => parts.push(Part { piece: Piece::Text(text.to_owned()), is_quoted: quoted }),
    }
}
