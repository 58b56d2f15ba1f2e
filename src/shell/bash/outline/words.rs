//! Splits the source text of a word into its parts.

use shuck_ast as ast;

use super::statements::Outliner;
use super::tree::{Part, PartKind, SourceWord};
use crate::shell::bash::lexer::split_parameter;
use crate::shell::bash::pieces::{self, PieceKind, WordPiece};
use crate::shell::model::MAX_DEPTH;

impl Outliner<'_> {
    pub(super) fn source_word(self, source: &str) -> SourceWord {
        let mut parts = Vec::new();
        let mut rest = source;
        if source == "~" || source.starts_with("~/") {
            parts.push(Part { piece: variable("HOME"), is_quoted: true });
            rest = &source[1..];
        }
        pieces::of_word(rest, &mut |piece| self.add(piece, &mut parts));
        SourceWord { source: source.to_owned(), parts }
    }

    pub(super) fn heredoc(self, heredoc: &ast::Heredoc) -> SourceWord {
        let (body, mut parts) = (self.syntax.text(heredoc.body.span), Vec::new());
        if heredoc.delimiter.expands_body {
            pieces::of_text(body, &mut |piece| self.add(piece, &mut parts));
        } else {
            parts.push(Part { piece: PartKind::Text(body.to_owned()), is_quoted: true });
        }
        SourceWord { source: body.to_owned(), parts }
    }

    fn add(self, WordPiece { kind, is_quoted, .. }: WordPiece, parts: &mut Vec<Part>) {
        let piece = match kind {
            PieceKind::Text(text) => match parts.last_mut() {
                Some(Part { piece: PartKind::Text(last), is_quoted: same })
                    if *same == is_quoted =>
                {
                    return last.push_str(&text);
                }
                _ => Some(PartKind::Text(text.into_owned())),
            },
            PieceKind::Variable(name) => Some(variable(name)),
            PieceKind::Parameter(inside) => self.parameter(inside),
            PieceKind::Substitution(code) => self.nested(&code).map(PartKind::Substitution),
            PieceKind::Process(code) => self.nested(code).map(PartKind::Other),
            PieceKind::Arithmetic(_) => None,
            PieceKind::Unclosed => return,
        };
        parts.push(Part { piece: piece.unwrap_or(PartKind::Other(Vec::new())), is_quoted });
    }

    fn parameter(self, inside: &str) -> Option<PartKind> {
        const OPERATORS: [&str; 16] = [
            ":-", ":=", ":?", ":+", "##", "%%", "//", "[@]", "[*]", "[0]", "-", "=", "#", "%", "/",
            ",,",
        ];
        let (name, rest) = split_parameter(inside);
        if name.is_empty() || self.depth > MAX_DEPTH {
            return None;
        }
        let operator = OPERATORS.into_iter().find(|it| rest.starts_with(it)).unwrap_or(rest);
        let operand =
            Outliner { depth: self.depth + 1, ..self }.source_word(&rest[operator.len()..]);
        Some(PartKind::Variable { name: name.to_owned(), operator: operator.to_owned(), operand })
    }
}

fn variable(name: &str) -> PartKind {
    PartKind::Variable {
        name: name.to_owned(),
        operator: String::new(),
        operand: SourceWord::default(),
    }
}
