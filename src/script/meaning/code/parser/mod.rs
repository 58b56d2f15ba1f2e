//! Parses Python and JavaScript. Whatever is outside the part that we know is an error.

mod expressions;
mod statements;

use super::syntax::{Expression, Statement};
use crate::script::launch::Language;
use crate::script::meaning::stop::{Stop, too_intricate, unknown, unknown_use};
use crate::script::tokens::{self, Kind, Token};

const MAX_NESTING: usize = 24;

pub fn program(code: &str, language: Language) -> Result<Vec<Statement>, Stop> {
    Parser::new(code, language).statements(|_| true)
}

/// Code that is one expression and no more.
pub fn expression(code: &str, language: Language) -> Result<Expression, Stop> {
    Parser::new(code, language).whole_expression()
}

struct Parser<'s> {
    code: &'s str,
    tokens: Vec<Token<'s>>,
    at: usize,
    language: Language,
    depth: usize,
    /// Inside brackets, a line break does not end a Python statement.
    brackets: usize,
}

impl<'s> Parser<'s> {
    fn new(code: &'s str, language: Language) -> Self {
        Self { code, tokens: tokens::read(code, language), at: 0, language, depth: 0, brackets: 0 }
    }

    fn is_python(&self) -> bool {
        self.language == Language::Python
    }

    fn ahead(&self, distance: usize) -> Option<Token<'s>> {
        self.tokens.get(self.at + distance).copied()
    }

    fn before(&self, distance: usize) -> Option<Token<'s>> {
        self.tokens.get(self.at.checked_sub(distance)?).copied()
    }

    fn sees(&self, any: &str) -> bool {
        self.is_ahead(0, any)
    }

    fn is_ahead(&self, distance: usize, any: &str) -> bool {
        self.ahead(distance).is_some_and(|token| token.is(any))
    }

    fn takes(&mut self, any: &str) -> bool {
        let sees = self.sees(any);
        self.at += usize::from(sees);
        sees
    }

    /// Whether the next token belongs to the statement so far.
    fn continues(&self) -> bool {
        self.ahead(0).is_some_and(|it| {
            it.indent.is_none() || self.brackets > 0 || (!self.is_python() && !it.is("( ["))
        })
    }

    fn unexpected<T>(&self) -> Result<T, Stop> {
        let Some(line) = self.ahead(0).map(|token| token.line) else {
            return unknown("its code is cut short");
        };
        unknown_use(self.code.lines().nth(line - 1).unwrap_or_default())
    }

    fn expect(&mut self, mark: &str) -> Result<(), Stop> {
        if self.takes(mark) { Ok(()) } else { self.unexpected() }
    }

    fn name(&mut self) -> Result<String, Stop> {
        let Some(token) = self.ahead(0).filter(|token| token.kind == Kind::Name) else {
            return self.unexpected();
        };
        self.at += 1;
        Ok(token.text.to_owned())
    }

    fn deeper<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T, Stop>) -> Result<T, Stop> {
        self.depth += 1;
        let parsed = if self.depth > MAX_NESTING { too_intricate() } else { parse(self) };
        self.depth -= 1;
        parsed
    }

    /// Items up to and including `close`.
    fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T, Stop>,
    ) -> Result<Vec<T>, Stop> {
        self.brackets += 1;
        let mut items = Vec::new();
        while !self.takes(close) {
            items.push(item(self)?);
            if !self.sees(close) {
                self.expect(",")?;
            }
        }
        self.brackets -= 1;
        Ok(items)
    }

    fn whole_expression(mut self) -> Result<Expression, Stop> {
        let expression = self.expression()?;
        if self.ahead(0).is_some() { self.unexpected() } else { Ok(expression) }
    }
}
