//! Reads PowerShell in one pass, following each statement as it goes by.

use std::path::PathBuf;

use super::cursor::TextCursor;
use crate::shell::machine::{Machine, StatementStart};
use crate::shell::model::Word;

/// Keywords that are followed by conditions and blocks only.
const BLOCK_KEYWORDS: &[&str] = &[
    "if", "elseif", "else", "while", "until", "do", "for", "try", "catch", "finally", "trap",
    "begin", "process", "end", "clean", "dynamicparam", "param", "filter", "data", "switch",
    "class", "enum", "using",
];

pub fn read(machine: &mut Machine, source: &str, stdin: Option<&Word>) -> Word {
    if let Some(input) = stdin {
        machine.variables.set("input", input.clone());
    }
    PowerShellReader { machine, cursor: TextCursor::new(source) }.statements(None)
}

pub(super) struct PowerShellReader<'m, 'a, 's> {
    pub machine: &'m mut Machine<'a>,
    pub cursor: TextCursor<'s>,
}

impl<'s> PowerShellReader<'_, '_, 's> {
    /// Reads statements up to and including `closer`, and returns their output.
    pub(super) fn statements(&mut self, closer: Option<char>) -> Word {
        let (mut outputs, mut last) = (Vec::new(), None::<(StatementStart, usize)>);
        self.until(closer, |reader| {
            if let Some((mut before, start)) = last.take() {
                before.has_fallback = reader.cursor.since(start).contains("||");
                reader.machine.end_statement(before);
            }
            last = Some((reader.machine.statement_start(), reader.cursor.at));
            outputs.push(reader.statement());
        });
        outputs.retain(|output| *output != Word::default());
        Word::flatten(outputs)
    }

    /// Calls `item` for each thing before `closer`, stepping over whatever it cannot read.
    pub(super) fn until(&mut self, closer: Option<char>, mut item: impl FnMut(&mut Self)) {
        while !self.machine.stopped() {
            self.cursor.skip_lines();
            let start = self.cursor.at;
            match self.cursor.peek() {
                next if next == closer => return self.cursor.advance(),
                None => return self.machine.script.rejected = true,
                Some(';') => self.cursor.advance(),
                Some(_) => item(self),
            }
            if self.cursor.at == start {
                self.machine.script.rejected = true;
                self.cursor.advance();
            }
        }
    }

    /// Gives `inner` a reader at the same place inside one of the machine's scopes.
    pub(super) fn scoped(
        &mut self,
        scope: impl FnOnce(&mut Machine, &mut dyn FnMut(&mut Machine) -> Word) -> Word,
        mut inner: impl FnMut(&mut PowerShellReader<'_, '_, 's>) -> Word,
    ) -> Word {
        self.machine.script.is_dynamic = true;
        let cursor = &mut self.cursor;
        scope(self.machine, &mut |machine| {
            let mut reader = PowerShellReader { machine, cursor: *cursor };
            let output = inner(&mut reader);
            *cursor = reader.cursor;
            output
        })
    }

    pub(super) fn nested(
        &mut self,
        inner: impl FnMut(&mut PowerShellReader<'_, '_, 's>) -> Word,
    ) -> Word {
        self.scoped(|machine, inner| machine.nested(inner), inner)
    }

    /// Reads the bracketed statements whose opening bracket is next.
    pub(super) fn group(&mut self, closer: char) -> Word {
        self.cursor.advance();
        self.nested(|reader| reader.statements(Some(closer)))
    }

    /// Reads the block that is next once for each item, with the variable `name` set to it.
    pub(super) fn block_for_each(&mut self, name: &str, items: &Word) -> Word {
        let (start, mut outputs) = (self.cursor, Vec::new());
        for item in self.machine.iterations(items.items().to_vec(), &format!("${name}")) {
            self.cursor = start;
            self.machine.variables.set(name, item);
            outputs.push(self.group('}'));
            self.machine.charge(self.cursor.at - start.at);
        }
        Word::flatten(outputs)
    }

    pub(super) fn statement(&mut self) -> Word {
        if self.cursor.peek() == Some(':') {
            self.cursor.bare_word();
            self.cursor.skip_lines();
        }
        let start = self.cursor;
        let keyword = self.cursor.bare_word().to_ascii_lowercase();
        self.cursor.skip_blanks();
        match keyword.as_str() {
            "foreach" if self.cursor.peek() == Some('(') => self.foreach(),
            "function" => self.define(),
            "return" | "throw" | "exit" => {
                self.machine.script.is_dynamic = true;
                self.chain()
            }
            "break" | "continue" => {
                self.machine.script.is_dynamic = true;
                self.cursor.bare_word();
                Word::default()
            }
            "if" if self.cursor.peek() == Some('(') => self.if_statement(),
            _ if BLOCK_KEYWORDS.contains(&keyword.as_str()) && !self.calls_function(&keyword) => {
                self.clause(&keyword)
            }
            _ => {
                self.cursor = start;
                self.chain()
            }
        }
    }

    /// The rest of `if (…) {…}`, with the `else` that follows it directly.
    fn if_statement(&mut self) -> Word {
        let (start, first_command) = (self.cursor.at, self.machine.script.commands.len());
        self.group(')');
        let (if_true, if_false) = self.absent_after(self.cursor.since(start), first_command);
        let output = self.branch(if_true);
        let mut ahead = self.cursor;
        ahead.skip_lines();
        if !ahead.bare_word().eq_ignore_ascii_case("else") {
            return output;
        }
        self.cursor = ahead;
        let other = self.branch(if_false);
        if other == Word::default() { output } else { other }
    }

    /// The file that cannot exist if `condition` holds, and the one that cannot if it does not.
    fn absent_after(
        &self,
        condition: &str,
        first_command: usize,
    ) -> (Option<PathBuf>, Option<PathBuf>) {
        let condition = condition.to_ascii_lowercase().replace(['(', ')'], " ");
        let words: Vec<_> = condition.split_whitespace().filter(|word| *word != "-path").collect();
        let file = match &self.machine.script.commands[first_command..] {
            [test] => test.args.last().and_then(|file| test.path(file)),
            _ => None,
        };
        match words[..] {
            ["!" | "-not", "test-path", _] => (file, None),
            ["test-path", _] => (None, file),
            _ => (None, None),
        }
    }

    fn branch(&mut self, absent: Option<PathBuf>) -> Word {
        self.scoped(
            |machine, inner| machine.assuming_absent(absent, inner),
            |reader| reader.clause("if"),
        )
    }

    /// The rest of a statement such as `while (…) {…}`. A `catch` after it is read as the next one.
    fn clause(&mut self, keyword: &str) -> Word {
        self.machine.script.is_dynamic = true;
        let mut has_condition = false;
        while !self.machine.stopped() {
            let ends = keyword == "using"
                || (has_condition && matches!(keyword, "while" | "until" | "param"));
            let before = self.cursor;
            self.cursor.skip_lines();
            match self.cursor.peek() {
                Some('{') => return self.body(keyword),
                _ if ends && (has_condition || self.cursor.since(before.at).contains('\n')) => {
                    break;
                }
                None | Some(';' | '}' | ')' | '|' | '&' | '<' | '>') => break,
                Some('(') if matches!(keyword, "param" | "filter") => {
                    // A default holds only if the caller gives no value.
                    self.scoped(
                        |machine, inner| machine.conditionally(inner),
                        |reader| reader.group(')'),
                    );
                    has_condition = true;
                }
                Some('(') => {
                    self.group(')');
                    has_condition = true;
                }
                Some('[') => drop(self.type_name()),
                Some(',') => self.cursor.advance(),
                Some(_) => drop(self.argument(None)),
            }
        }
        Word::default()
    }

    fn body(&mut self, keyword: &str) -> Word {
        if matches!(keyword, "try" | "finally" | "do" | "begin" | "process" | "end") {
            return self.group('}');
        }
        let output = self.scoped(
            |machine, inner| machine.conditionally(inner),
            |reader| {
                if !matches!(keyword, "switch" | "class" | "enum") {
                    return reader.group('}');
                }
                // These bodies hold labels and blocks, not statements.
                reader.cursor.advance();
                reader.nested(|reader| {
                    reader.until(Some('}'), |reader| drop(reader.argument(None)));
                    Word::default()
                })
            },
        );
        // Which branch gives the value is not known.
        if output == Word::default() { output } else { Word::opaque() }
    }

    fn foreach(&mut self) -> Word {
        self.cursor.advance();
        self.cursor.skip_lines();
        let name = self.cursor.bare_word().trim_start_matches('$').to_ascii_lowercase();
        self.cursor.skip_lines();
        self.cursor.bare_word();
        let items = self.nested(|reader| reader.statements(Some(')')));
        self.cursor.skip_lines();
        if self.cursor.peek() == Some('{') {
            self.block_for_each(&name, &items)
        } else {
            Word::default()
        }
    }

    /// Pipelines joined by `&&` and `||`.
    fn chain(&mut self) -> Word {
        let mut start = self.machine.script.commands.len();
        let mut outputs = vec![self.pipeline()];
        while let Some(operator) = ["&&", "||"].into_iter().find(|it| self.cursor.eat(it)) {
            if operator == "||" {
                self.machine.resume_on_failure(start);
                start = self.machine.script.commands.len();
            }
            self.cursor.skip_lines();
            outputs.push(self.pipeline());
        }
        if self.cursor.eat("&") {
            (self.machine.script.is_dynamic, self.machine.script.starts_job) = (true, true);
        }
        Word::flatten(outputs)
    }

    fn pipeline(&mut self) -> Word {
        let mut output = self.element(None);
        loop {
            self.cursor.skip_blanks();
            let mut ahead = self.cursor;
            ahead.skip_lines();
            if ahead.rest().starts_with("||") || !ahead.eat("|") {
                return output;
            }
            self.cursor = ahead;
            self.cursor.skip_lines();
            output = self.element(Some(output));
        }
    }
}
