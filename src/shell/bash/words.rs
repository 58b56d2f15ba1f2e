//! Turns the source text of a Bash word into its values, following any substitutions in it.

use super::braces;
use super::lexer::{self, name_length};
use super::pieces::{self, PieceKind, WordPiece};
use crate::shell::machine::{ARGUMENTS, Machine};
use crate::shell::model::{Dialect, MAX_WORDS, Origin, Word, file_name};

/// The arguments that a word becomes.
pub(super) fn fields(machine: &mut Machine, source: &str, into: &mut Vec<Word>) {
    let mut expand = |machine: &mut Machine, source: &str| {
        let mut expansion = Expansion { splits: true, ..Expansion::new(machine) };
        expansion.word(source);
        expansion.end_field();
        into.append(&mut expansion.fields);
    };
    if !source.contains('{') {
        return expand(machine, source);
    }
    match braces::expand(source) {
        Some(words) => {
            machine.charge(words.iter().map(|word| word.len() + size_of::<Word>()).sum());
            words.iter().for_each(|word| expand(machine, word));
        }
        None => machine.exceed(format!("braces expand to more than {MAX_WORDS} words or 1 MB")),
    }
}

/// The items of an array.
pub(super) fn split(machine: &mut Machine, text: &str) -> Vec<Word> {
    let mut fields = Vec::new();
    for source in lexer::words(text) {
        self::fields(machine, source, &mut fields);
    }
    fields
}

/// The value of a word that is not split, as in an assignment.
pub(super) fn single(machine: &mut Machine, source: &str) -> Word {
    let mut expansion = Expansion::new(machine);
    expansion.word(source);
    expansion.current.unwrap_or_default()
}

/// The value of an unquoted heredoc's body, where quotes are ordinary characters.
pub(super) fn text(machine: &mut Machine, source: &str) -> Word {
    let mut expansion = Expansion::new(machine);
    pieces::of_text(source, &mut |piece| expansion.add(piece));
    expansion.current.unwrap_or_default()
}

struct Expansion<'m, 'a> {
    machine: &'m mut Machine<'a>,
    splits: bool,
    fields: Vec<Word>,
    current: Option<Word>,
}

impl<'m, 'a> Expansion<'m, 'a> {
    fn new(machine: &'m mut Machine<'a>) -> Self {
        Self { machine, splits: false, fields: Vec::new(), current: None }
    }

    fn word(&mut self, source: &str) {
        let rest = self.tilde(source);
        pieces::of_word(rest, &mut |piece| self.add(piece));
    }

    fn add(&mut self, WordPiece { kind, spelling, is_quoted }: WordPiece) {
        let value = match kind {
            _ if self.machine.stopped() => return,
            PieceKind::Unclosed => return self.machine.script.rejected = true,
            PieceKind::Text(text) if is_quoted || !self.splits => {
                return self.push(Word::literal(text));
            }
            PieceKind::Text(text) => {
                // Only an extended glob such as `!(keep)` has a bare parenthesis.
                return self
                    .push(Word { known: !text.contains('('), ..Word::literal(text).globbed() });
            }
            PieceKind::Process(code) => {
                // The word names a pipe. Its only item is what can be read from there.
                let output = self.substitute(code, spelling);
                return self.push(Word { text: spelling.to_owned(), ..Word::list(vec![output]) });
            }
            PieceKind::Variable(name) => self.lookup(name, spelling),
            PieceKind::Parameter(inside) => self.parameter(inside, spelling),
            PieceKind::Substitution(code) => self.substitute(&code, spelling),
            PieceKind::Arithmetic(inside) => self.unknown(inside, spelling),
        };
        if !is_quoted {
            self.push_unquoted(value);
        } else if matches!(spelling, "$@" | "${@}") || spelling.ends_with("[@]}") {
            self.push_items(&value, Self::push);
        } else {
            self.push(value);
        }
    }

    fn tilde<'s>(&mut self, source: &'s str) -> &'s str {
        let (head, rest) = source.split_at(source.find('/').unwrap_or(source.len()));
        // Bash also expands it after the `=` of a word such as `of=~/disk.img`.
        let (key, head) = head
            .split_at(head.find("=~").filter(|&at| at == name_length(head)).map_or(0, |at| at + 1));
        let value = match head.strip_prefix('~') {
            Some("") => self.machine.variable("HOME"),
            Some("+") => self.machine.variable("PWD"),
            Some("-") => None,
            Some(user) if name_length(user) == user.len() => {
                let homes = self.machine.home.and_then(|home| home.parent());
                homes.map(|homes| Word::literal(homes.join(user).to_string_lossy()))
            }
            _ => return source,
        };
        self.push(Word::literal(key));
        self.push(value.unwrap_or_else(|| Word::unknown(head)));
        rest
    }

    fn substitute(&mut self, code: &str, spelling: &str) -> Word {
        self.machine.script.is_dynamic = true;
        // `$(< file)` is short for `$(cat < file)`.
        let long = code.trim_start().starts_with('<').then(|| format!("cat {code}"));
        let code = long.as_deref().unwrap_or(code);
        let first = self.machine.script.commands.len();
        let mut output = self.machine.isolated(|machine| machine.read(code, Dialect::Bash, None));
        output.text.truncate(output.text.trim_end_matches('\n').len());
        // Backticks that print nothing, as around `cd` or `true`, were meant as text: keep them in sight.
        output.known &= !(output.text.is_empty() && spelling.starts_with('`'));
        self.machine.substituted(first, output, spelling)
    }

    /// An expansion whose value is not worked out. The substitutions inside it still run.
    fn unknown(&mut self, inside: &str, spelling: &str) -> Word {
        self.machine.script.is_dynamic = true;
        self.machine.nested(|machine| text(machine, inside));
        Word::unknown(spelling)
    }

    fn lookup(&mut self, name: &str, spelling: &str) -> Word {
        self.machine.script.is_dynamic = true;
        let value = match (name, name.parse::<usize>()) {
            ("*", _) => self.machine.variable(ARGUMENTS),
            (_, Ok(position @ 1..)) => {
                let arguments = self.machine.variable(ARGUMENTS);
                arguments.and_then(|arguments| arguments.items().get(position - 1).cloned())
            }
            _ => self.machine.variable(name),
        };
        value.unwrap_or_else(|| Word::unknown(spelling))
    }

    fn parameter(&mut self, inside: &str, spelling: &str) -> Word {
        let (name, operation) = lexer::split_parameter(inside);
        let value = self.lookup(name, spelling);
        let plain = |pattern: &str| {
            value.known && !pattern.contains(['*', '?', '[', '$', '`', '\\', '"', '\'', '%', '#'])
        };
        match operation.strip_prefix(':').unwrap_or(operation).split_at_checked(1) {
            _ if matches!(operation, "" | "[@]" | "[*]") => value,
            Some(("-" | "=" | "?", _)) if value.known && !value.text.is_empty() => value,
            Some(("-" | "=", default)) if value.known => {
                self.machine.nested(|machine| single(machine, default))
            }
            Some(("%", suffix)) if plain(suffix) => {
                value.with_text(value.text.strip_suffix(suffix).unwrap_or(&value.text))
            }
            Some(("#", prefix)) if plain(prefix) => {
                value.with_text(value.text.strip_prefix(prefix).unwrap_or(&value.text))
            }
            Some(("#", "#*/")) if value.known => value.with_text(file_name(&value.text)),
            _ => self.unknown(operation, spelling),
        }
    }

    fn push(&mut self, piece: Word) {
        self.current.get_or_insert_default().append(piece);
    }

    fn push_items(&mut self, list: &Word, push: fn(&mut Self, Word)) {
        for (index, item) in list.items().iter().enumerate() {
            if index > 0 {
                self.end_field();
            }
            push(self, item.clone());
        }
    }

    /// Adds an unquoted value, which Bash splits at blanks and matches against files.
    fn push_unquoted(&mut self, value: Word) {
        if self.splits && matches!(value.origin, Origin::List(_)) {
            self.push_items(&value, Self::push_unquoted);
        } else if self.splits && value.known {
            for (index, part) in value.text.split([' ', '\t', '\n']).enumerate() {
                if index > 0 {
                    self.end_field();
                }
                if !part.is_empty() && !self.machine.stopped() {
                    self.machine.charge(size_of::<Word>());
                    self.push(Word::literal(part).globbed());
                }
            }
        } else {
            self.push(value);
        }
    }

    fn end_field(&mut self) {
        if self.splits {
            self.fields.extend(self.current.take());
        } else {
            self.push(Word::literal(" "));
        }
    }
}
