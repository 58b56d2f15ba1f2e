//! PowerShell's expression mode. Strings, lists and `+` are worked out; other values are unknown.

use std::rc::Rc;

use super::cursor::DASHES;
use super::dotnet;
use super::reader::PowerShellReader;
use crate::shell::model::{Origin, Word};

impl PowerShellReader<'_, '_, '_> {
    pub(super) fn expression(&mut self) -> Word {
        self.machine.script.is_dynamic = true;
        let (mut items, mut value, mut operator) = (Vec::new(), None::<Word>, "");
        let mut variable = None;
        while !self.machine.stopped()
            && !self.cursor.at_end_of_element()
            && !self.at_redirect()
            && self.cursor.peek() != Some(']')
        {
            let start = self.cursor;
            if let Some(operand) = self.operand() {
                variable = self.assignable(start.at);
                value = Some(match (value, std::mem::take(&mut operator)) {
                    (None, "") => operand,
                    (Some(left), "+") => add(left, operand),
                    (Some(left), "-join") if operand.known => {
                        Word::join(left.items(), &operand.text)
                    }
                    (left, _) => {
                        Word::derived([left.as_ref(), Some(&operand)].into_iter().flatten())
                    }
                });
                continue;
            }
            let dash = self.cursor.rest().starts_with(DASHES);
            if !(self.cursor.eat("++") || self.cursor.eat("--")) {
                self.cursor.advance();
                if dash {
                    self.cursor.name();
                }
            }
            if self.cursor.since(start.at) == "=" || self.cursor.eat("=") {
                return self.assign(variable, self.cursor.since(start.at), value);
            }
            match self.cursor.since(start.at) {
                "++" | "--" => continue,
                "," => items.extend(value.take()),
                other => operator = other,
            }
            self.cursor.skip_lines();
        }
        items.extend(value);
        Word::flatten(items)
    }

    /// The key of the variable just read from `start`, if a plain variable is all that it was.
    fn assignable(&mut self, start: usize) -> Option<String> {
        let text = self.cursor.since(start);
        let name = text.rsplit(']').next()?.trim_start();
        let end = self.cursor;
        self.cursor.at -= name.len();
        let key = name
            .starts_with('$')
            .then(|| self.variable_key())
            .flatten()
            .filter(|_| self.cursor.at == end.at);
        self.cursor = end;
        key
    }

    fn assign(&mut self, variable: Option<String>, operator: &str, old: Option<Word>) -> Word {
        self.cursor.skip_lines();
        let new = self.nested(|reader| reader.statement());
        if let Some(key) = variable {
            let value = match (operator, old) {
                ("=", _) => new,
                ("+=", Some(old)) => add(old, new),
                _ => Word::opaque(),
            }
            .or_spelling(&format!("${key}"));
            if key.contains(|letter: char| letter.is_ascii_uppercase()) {
                self.machine.variables.export(&key, value);
            } else {
                self.machine.variables.set(&key, value);
            }
        }
        Word::default()
    }

    /// A value with its members, calls and indexes, if one is next.
    pub(super) fn operand(&mut self) -> Option<Word> {
        let start = self.cursor.at;
        let mut class = None;
        let value = match self.cursor.rest().as_bytes() {
            [b'$', ..] => self.dollar(),
            [b'(', ..] => self.group(')'),
            [b'@', b'(', ..] => {
                self.cursor.advance();
                let items = self.group(')');
                if items == Word::default() {
                    Word::list(Vec::new())
                } else {
                    Word::list(items.items().to_vec())
                }
            }
            [b'@', b'{', ..] => self.table(),
            [b'{', ..] => Word::derived([&self.group('}')]),
            [b'[', ..] => {
                class = Some(self.type_name());
                let mut ahead = self.cursor;
                ahead.skip_blanks();
                if ahead.rest().starts_with(['$', '(', '@', '[', '\'', '"']) {
                    // A cast keeps the value, as far as paths and commands go.
                    self.cursor = ahead;
                    return Some(self.nested(|reader| reader.operand().unwrap_or_default()));
                }
                Word::opaque()
            }
            _ => self.string().or_else(|| {
                Some(self.cursor.name()).filter(|name| !name.is_empty()).map(Word::literal)
            })?,
        };
        Some(self.members(value, class).or_spelling(self.cursor.since(start)))
    }

    fn members(&mut self, mut value: Word, mut class: Option<String>) -> Word {
        while !self.machine.stopped() {
            if self.cursor.peek() == Some('[') {
                self.group(']');
                value = Word::derived([&value]);
                continue;
            }
            let mut ahead = self.cursor;
            if !(ahead.eat("::") || ahead.eat(".") || ahead.eat("?.")) {
                break;
            }
            let member = ahead.name().to_ascii_lowercase();
            if member.is_empty() {
                break;
            }
            self.cursor = ahead;
            let arguments = match self.cursor.peek() {
                Some('(') => Some(self.group(')')),
                Some('{') => Some(self.group('}')),
                _ => None,
            };
            let arguments = arguments.as_ref().map(Word::items);
            value =
                dotnet::member(self.machine, class.take().as_deref(), &value, &member, arguments);
        }
        value
    }

    /// `[System.IO.File]` as `io.file`.
    pub(super) fn type_name(&mut self) -> String {
        let start = self.cursor.at;
        let mut depth = 0_usize;
        while let Some(next) = self.cursor.peek().filter(|_| !self.machine.stopped()) {
            match next {
                // An attribute's arguments look like assignments, and hold no commands but in blocks.
                '(' => {
                    self.cursor.advance();
                    self.nested(|reader| {
                        reader.until(Some(')'), |reader| {
                            reader.operand().map_or_else(|| reader.cursor.advance(), drop)
                        });
                        Word::default()
                    });
                }
                '\n' | ';' => break,
                _ => self.cursor.advance(),
            }
            depth = (depth + usize::from(next == '[')).saturating_sub(usize::from(next == ']'));
            if depth == 0 {
                break;
            }
        }
        self.cursor
            .since(start)
            .trim_matches(['[', ']'])
            .to_ascii_lowercase()
            .trim_start_matches("system.")
            .to_owned()
    }

    /// A hash table, as the arguments that splatting it would give.
    fn table(&mut self) -> Word {
        self.cursor.eat("@{");
        self.nested(|reader| {
            let mut arguments = Vec::new();
            reader.until(Some('}'), |reader| {
                let key = match reader.cursor.peek() {
                    Some(first) if first.is_alphanumeric() => {
                        reader.cursor.take_while(|next| !"=;}\n".contains(next)).trim().to_owned()
                    }
                    _ => reader.operand().unwrap_or_default().text,
                };
                reader.cursor.skip_blanks();
                if reader.cursor.eat("=") {
                    reader.cursor.skip_lines();
                    arguments.extend([Word::literal(format!("-{key}:")), reader.statement()]);
                }
            });
            Word::list(arguments)
        })
    }
}

fn add(mut left: Word, right: Word) -> Word {
    match &mut left.origin {
        Origin::List(items) => Rc::make_mut(items).extend_from_slice(right.items()),
        _ => left.append(right),
    }
    left
}
