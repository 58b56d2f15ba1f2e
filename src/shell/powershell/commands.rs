//! PowerShell's argument mode: a command's name, arguments and redirections.

use super::cursor::{DASHES, DOUBLE_QUOTES, SINGLE_QUOTES, ends_word};
use super::reader::PowerShellReader;
use super::{aliases, table};
use crate::shell::machine::WriteMode;
use crate::shell::model::{Word, split_windows_line};

impl PowerShellReader<'_, '_, '_> {
    /// One part of a pipeline.
    pub(super) fn element(&mut self, input: Option<Word>) -> Word {
        self.cursor.skip_blanks();
        let rest = self.cursor.rest();
        let calls = rest.strip_prefix('&').is_some_and(|after| !after.starts_with('&'))
            || rest
                .strip_prefix('.')
                .is_some_and(|after| after.starts_with([' ', '{', '(', '$', '"', '\'']));
        if calls {
            self.cursor.advance();
            self.cursor.skip_blanks();
        } else if self.cursor.at_end_of_element() {
            return Word::default();
        } else if starts_expression(rest) {
            let value = self.expression();
            return self.finish(None, value, None);
        }
        if self.cursor.peek() == Some('{') {
            let value = self.group('}');
            return self.finish(None, value, None);
        }
        let name = self.argument(None);
        self.finish(Some(name), Word::default(), input)
    }

    /// Reads the arguments and redirections, and runs the command if there is one.
    fn finish(&mut self, name: Option<Word>, mut output: Word, input: Option<Word>) -> Word {
        let (mut args, mut redirects) = (Vec::new(), Vec::new());
        while !self.machine.stopped() && !self.cursor.at_end_of_element() {
            if self.at_redirect() {
                redirects.extend(self.redirect());
            } else if name.is_none() && self.cursor.peek() == Some(']') {
                break;
            } else if self.cursor.eat("--% ") {
                let verbatim = self.cursor.take_while(|next| !"\n|".contains(next));
                self.machine.script.is_dynamic = true;
                args.extend(split_windows_line(&Word::literal(verbatim)));
            } else if self
                .cursor
                .rest()
                .strip_prefix('@')
                .is_some_and(|name| name.starts_with(char::is_alphabetic))
            {
                args.extend_from_slice(self.dollar().items());
            } else {
                self.arguments(&mut args, input.as_ref());
            }
        }
        let index = self.machine.script.commands.len();
        if let Some(name) = name {
            output = self.call(name, args, input);
        }
        for (arrow, file) in redirects {
            self.machine.script.is_dynamic = true;
            let content = if arrow.starts_with(['>', '1', '*']) {
                std::mem::take(&mut output)
            } else {
                Word::opaque()
            };
            self.machine.attribute_to(index);
            self.machine.write(&file, content.to_lines(), WriteMode::of_arrow(&arrow));
        }
        output
    }

    fn call(&mut self, name: Word, mut args: Vec<Word>, mut input: Option<Word>) -> Word {
        let defined = self.machine.variables.get(&aliases::key(&name.text));
        let program = aliases::resolve(&defined.unwrap_or(&name).text, &args);
        let is_function = self.machine.defines(&program) && !name.text.contains(['.', '/', '\\']);
        self.machine.context.finds_functions = is_function;
        if table::kind(&program).is_none() && !is_function {
            // A program gets each item of an array as an argument, but `a,b` as it was typed.
            args = args
                .iter()
                .flat_map(|arg| if arg.known { std::slice::from_ref(arg) } else { arg.items() })
                .cloned()
                .collect();
            input = input.map(|input| {
                if input.items().iter().any(|item| item.glob) { input } else { input.to_lines() }
            });
        }
        let mut output = self.machine.call_as(program, name, args, input);
        output.text.truncate(output.text.trim_end_matches('\n').len());
        output
    }

    /// Reads one argument, with the rest of its comma-separated list.
    fn arguments(&mut self, args: &mut Vec<Word>, input: Option<&Word>) {
        let mut parameter = None;
        if self.cursor.rest().starts_with(DASHES) {
            let mut ahead = self.cursor;
            ahead.advance();
            let name = ahead.name();
            let colon = ahead.eat(":");
            if !name.is_empty() && (colon || ahead.peek().is_none_or(ends_word)) {
                self.cursor = ahead;
                if !colon {
                    return args.push(Word::literal(format!("-{name}")));
                }
                parameter = Some(Word::literal(format!("-{name}:")));
            }
        }
        let mut items = vec![self.argument(input)];
        while !self.cursor.at_end_of_element() && self.cursor.eat(",") {
            self.cursor.skip_lines();
            items.push(self.argument(input));
        }
        match (parameter, items.as_slice()) {
            (Some(parameter), [value]) if value.items().len() == 1 => {
                args.push(Word::join([&parameter, &value.items()[0]], ""))
            }
            (parameter, [_]) => args.extend(parameter.into_iter().chain(items)),
            (parameter, _) => args.extend(parameter.into_iter().chain([Word {
                origin: Word::flatten(items.clone()).origin,
                ..Word::join(&items, ",")
            }])),
        }
    }

    /// A single value in argument mode. A block is read as if it ran for each item of `input`.
    pub(super) fn argument(&mut self, input: Option<&Word>) -> Word {
        let (start, rest) = (self.cursor.at, self.cursor.rest());
        if let Some(input) = input.filter(|_| rest.starts_with('{')) {
            return self.block_for_each("_", input).or_spelling(self.cursor.since(start));
        }
        let literal = rest.strip_prefix('@').unwrap_or(rest);
        if literal.starts_with(['(', '{', '\'', '"'])
            || rest.starts_with(SINGLE_QUOTES)
            || rest.starts_with(DOUBLE_QUOTES)
        {
            return self.operand().unwrap_or_default();
        }
        let mut value = if rest.starts_with('$') {
            self.operand().unwrap_or_default()
        } else {
            Word::default()
        };
        if rest.strip_prefix('~').is_some_and(|after| {
            after.chars().next().is_none_or(|next| ends_word(next) || "/\\".contains(next))
        }) {
            self.cursor.advance();
            value = self.machine.variable("HOME").unwrap_or_else(|| Word::unknown("~"));
        }
        if let ([item], false) = (value.items(), self.cursor.peek().is_none_or(ends_word)) {
            value = item.clone();
        }
        let mut value = self.bare_argument(value);
        // PowerShell makes a block of the braces in `stash@{0}`, but a path was meant.
        if self.cursor.at > start
            && self.cursor.peek() == Some('{')
            && self.cursor.since(start).ends_with(['/', '\\', '@', '^'])
        {
            value.append(Word::literal(
                self.cursor.take_while(|next| !ends_word(next) || "{}".contains(next)),
            ));
        }
        value
    }

    pub(super) fn at_redirect(&self) -> bool {
        matches!(self.cursor.rest().as_bytes(), [b'>', ..] | [b'1'..=b'6' | b'*', b'>', ..])
    }

    /// The operator and file of the redirection that is next, unless it merges or discards.
    fn redirect(&mut self) -> Option<(String, Word)> {
        let start = self.cursor.at;
        self.cursor.advance();
        self.cursor.take_while(|next| next == '>');
        let arrow = self.cursor.since(start).to_owned();
        if self.cursor.eat("&1") || self.cursor.eat("&2") || self.cursor.at_end_of_element() {
            return None;
        }
        Some((arrow, self.argument(None)))
            .filter(|(_, file)| file.text != "$null" && file.text != "/dev/null")
    }
}

fn starts_expression(text: &str) -> bool {
    // `7z` is a command, while `7`, `1..9` and `2kb` are numbers.
    let after_digits = text.trim_start_matches(|next: char| next.is_ascii_digit());
    let suffix = after_digits
        .split(|next: char| !next.is_alphabetic())
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase();
    let number = after_digits.len() < text.len()
        && matches!(suffix.as_str(), "" | "x" | "e" | "d" | "l" | "kb" | "mb" | "gb" | "tb");
    number
        || [&['$', '(', '@', '[', '{', '+', '!', ','][..], &DASHES, &SINGLE_QUOTES, &DOUBLE_QUOTES]
            .iter()
            .any(|marks| text.starts_with(*marks))
}
