//! PowerShell's strings, here-strings, bare words and variables.

use super::cursor::{DOUBLE_QUOTES, SINGLE_QUOTES, ends_word};
use super::reader::PowerShellReader;
use crate::shell::model::{Origin, Word};

impl PowerShellReader<'_, '_, '_> {
    /// The string or here-string that is next, if there is one.
    pub(super) fn string(&mut self) -> Option<Word> {
        let rest = self.cursor.rest();
        if let Some(quote) = rest
            .strip_prefix('@')
            .and_then(|after| after.chars().next())
            .filter(|quote| "'\"".contains(*quote))
        {
            return Some(self.here_string(quote));
        }
        let quotes: &[char] = [&SINGLE_QUOTES[..], &DOUBLE_QUOTES]
            .into_iter()
            .find(|quotes| rest.starts_with(*quotes))?;
        let expands = quotes == DOUBLE_QUOTES;
        self.cursor.advance();
        let mut value = Word::default();
        while !self.machine.stopped() {
            value.append(Word::literal(
                self.cursor.take_while(|next| {
                    !(quotes.contains(&next) || (expands && "`$".contains(next)))
                }),
            ));
            match self.cursor.peek() {
                None => {
                    self.machine.script.rejected = true;
                    break;
                }
                Some('`' | '$') => value.append(self.interpolation()),
                Some(_) => {
                    self.cursor.advance();
                    let Some(doubled) = self.cursor.peek().filter(|next| quotes.contains(next))
                    else {
                        break;
                    };
                    self.cursor.advance();
                    value.append(Word::literal(doubled));
                }
            }
        }
        Some(value)
    }

    fn here_string(&mut self, quote: char) -> Word {
        self.cursor.take_while(|next| next != '\n');
        let closer = format!("\n{quote}@");
        let (mut value, mut first) = (Word::default(), true);
        while !self.cursor.eat(&closer) && !self.machine.stopped() {
            match self.cursor.peek() {
                None => {
                    self.machine.script.rejected = true;
                    break;
                }
                Some('\n') => {
                    self.cursor.advance();
                    value.text.extend((!std::mem::take(&mut first)).then_some('\n'));
                }
                Some('`' | '$') if quote == '"' => value.append(self.interpolation()),
                Some(_) => value.text.push_str(
                    self.cursor
                        .take_while(|next| next != '\n' && !(quote == '"' && "`$".contains(next))),
                ),
            }
        }
        if value.text.ends_with('\r') {
            value.text.pop();
        }
        value
    }

    /// An unquoted argument, which may still hold quotes, escapes and variables.
    pub(super) fn bare_argument(&mut self, mut value: Word) -> Word {
        let special = |next| {
            "`$".contains(next) || SINGLE_QUOTES.contains(&next) || DOUBLE_QUOTES.contains(&next)
        };
        while !self.machine.stopped() {
            let plain = self.cursor.take_while(|next| !ends_word(next) && !special(next));
            value.append(Word::literal(plain).globbed());
            match self.cursor.peek() {
                Some('`' | '$') => value.append(self.interpolation()),
                Some(next) if special(next) => value.append(self.string().unwrap_or_default()),
                _ => break,
            }
        }
        value
    }

    /// The escape, variable or subexpression that is next inside a string.
    fn interpolation(&mut self) -> Word {
        let start = self.cursor.at;
        if self.cursor.eat("`") {
            let escaped = self.cursor.peek().unwrap_or('`');
            self.cursor.advance();
            let control =
                "0abefnrtv".find(escaped).map(|at| char::from(b"\0\x07\x08\x1b\x0c\n\r\t\x0b"[at]));
            return Word::literal(control.unwrap_or(escaped));
        }
        let first = self.machine.script.commands.len();
        let value = self.dollar();
        let value = match &value.origin {
            Origin::List(items) => Word::join(items.iter(), " "),
            _ => value,
        };
        match self.cursor.since(start) {
            spelling if spelling.starts_with("$(") => {
                self.machine.substituted(first, value, spelling)
            }
            spelling => value.or_spelling(spelling),
        }
    }

    /// The value of the variable or `$(…)` that is next.
    pub(super) fn dollar(&mut self) -> Word {
        let start = self.cursor.at;
        if self.cursor.rest().starts_with("$(") {
            self.cursor.advance();
            return self.group(')');
        }
        let Some(key) = self.variable_key() else { return Word::literal("$") };
        let constant = matches!(key.as_str(), "true" | "false" | "null");
        self.machine.script.is_dynamic |= !constant;
        let value = match key.as_str() {
            _ if constant => Some(Word::literal(format!("${key}"))),
            "home" | "pwd" => self.machine.variable(&key.to_ascii_uppercase()),
            "psitem" => self.machine.variable("_"),
            _ => self.machine.variable(&key),
        };
        value.unwrap_or_else(|| Word::unknown(self.cursor.since(start)))
    }

    /// Reads `$name` or `@name`. Environment variables are kept in upper case, the rest in lower.
    pub(super) fn variable_key(&mut self) -> Option<String> {
        self.cursor.advance();
        let start = self.cursor.at;
        let name = if self.cursor.eat("{") {
            let name = self.cursor.take_while(|next| next != '}');
            self.cursor.advance();
            name
        } else {
            let mut ahead = self.cursor;
            if ahead.name().is_empty() {
                ["?", "$", "^"].iter().find(|special| self.cursor.eat(special))?;
            } else {
                self.cursor = ahead;
                if ahead.eat(":") && !ahead.name().is_empty() {
                    self.cursor = ahead;
                }
            }
            self.cursor.since(start)
        };
        Some(match name.split_once(':') {
            Some((scope, name)) if scope.eq_ignore_ascii_case("env") => name.to_ascii_uppercase(),
            Some((_, name)) => name.to_ascii_lowercase(),
            None => name.to_ascii_lowercase(),
        })
    }
}
