//! Functions: their definition, and how a call's arguments reach their parameters.

use super::cursor::TextCursor;
use super::reader::PowerShellReader;
use crate::shell::machine::Machine;
use crate::shell::model::{Dialect, Word};

/// A function with one of these sets variables that outlast it.
const OUTER_SCOPES: [&str; 3] = ["$script:", "$global:", "$env:"];

/// What a call counts for, in bytes of text, besides its body.
const CALL_COST: usize = 1024;

struct Parameter {
    name: String,
    is_switch: bool,
    default: Option<Word>,
    given: Option<Word>,
}

/// Follows a call of the function whose text, from after its name, is `definition`.
pub fn call(machine: &mut Machine, definition: &str, args: &[Word], stdin: Option<&Word>) -> Word {
    machine.charge(definition.len() + CALL_COST);
    let mark = machine.variables.mark();
    machine.variables.set("input", stdin.cloned().unwrap_or_else(|| Word::unknown("$input")));
    let output = PowerShellReader { machine, cursor: TextCursor::new(definition) }.function(args);
    let definition = definition.to_ascii_lowercase();
    if OUTER_SCOPES.iter().any(|scope| definition.contains(scope)) {
        machine.variables.forget_since(mark);
    } else {
        machine.variables.restore(mark);
    }
    output
}

impl PowerShellReader<'_, '_, '_> {
    /// The rest of `function Name …`. Only reading the body tells where it ends.
    pub(super) fn define(&mut self) -> Word {
        let name = self.cursor.bare_word().rsplit(':').next().unwrap_or_default();
        let start = self.cursor.at;
        self.scoped(
            |machine, inner| machine.dry_run(inner),
            |reader| reader.function(&[Word::opaque()]),
        );
        self.machine.define(
            name.to_ascii_lowercase(),
            self.cursor.since(start),
            Dialect::PowerShell,
        );
        Word::default()
    }

    /// Whether the `keyword` just read is rather a function's name, as `Clean` often is.
    pub(super) fn calls_function(&self, keyword: &str) -> bool {
        let mut ahead = self.cursor;
        ahead.skip_lines();
        matches!(keyword, "begin" | "process" | "end" | "clean") && ahead.peek() != Some('{')
    }

    /// Reads `(…) {…}` or `{ param(…) … }`.
    fn function(&mut self, args: &[Word]) -> Word {
        self.nested(|reader| {
            let mut parameters = reader.parameters();
            reader.cursor.skip_lines();
            if !reader.cursor.eat("{") {
                return Word::default();
            }
            if reader.enter_param_block() {
                parameters = reader.parameters();
            }
            reader.bind(parameters, args);
            reader.statements(Some('}'))
        })
    }

    /// Steps over the word `param` and the attributes before it, if they are next.
    fn enter_param_block(&mut self) -> bool {
        let start = self.cursor;
        self.cursor.skip_lines();
        while self.cursor.peek() == Some('[') && !self.machine.stopped() {
            self.type_name();
            self.cursor.skip_lines();
        }
        let is_there = self.cursor.bare_word().eq_ignore_ascii_case("param");
        if !is_there {
            self.cursor = start;
        }
        is_there
    }

    fn parameters(&mut self) -> Vec<Parameter> {
        let (mut parameters, mut is_switch) = (Vec::new(), false);
        self.cursor.skip_lines();
        if !self.cursor.eat("(") {
            return parameters;
        }
        self.until(Some(')'), |reader| match reader.cursor.peek() {
            Some('[') => is_switch |= reader.type_name() == "switch",
            Some('$') => {
                let name = reader.variable_key().unwrap_or_default();
                reader.cursor.skip_blanks();
                let default = reader.cursor.eat("=").then(|| reader.default_value());
                parameters.push(Parameter {
                    name,
                    is_switch: std::mem::take(&mut is_switch),
                    default,
                    given: None,
                });
            }
            _ => reader.cursor.advance(),
        });
        parameters
    }

    /// A single value is known; an expression of several is not.
    fn default_value(&mut self) -> Word {
        self.cursor.skip_lines();
        let mut value = self.operand();
        while !self.machine.stopped()
            && !self.cursor.at_end_of_element()
            && self.cursor.peek() != Some(',')
        {
            value = None;
            if self.operand().is_none() {
                self.cursor.advance();
            }
        }
        value.unwrap_or_else(Word::opaque)
    }

    /// Binds by name and then by position. What is left over is `$args`.
    fn bind(&mut self, mut parameters: Vec<Parameter>, args: &[Word]) {
        self.machine.charge(parameters.len() * (args.len() + 1));
        let (mut args, mut rest) = (args.iter(), Vec::new());
        while let Some(arg) = args.next().filter(|_| !self.machine.stopped()) {
            let flag = arg.text.strip_prefix('-').unwrap_or_default();
            let (typed, attached) = flag.split_once(':').unwrap_or((flag, ""));
            let typed = typed.to_ascii_lowercase();
            let fitting =
                parameters.iter_mut().filter(|it| !typed.is_empty() && it.name.starts_with(&typed));
            match fitting.min_by_key(|parameter| parameter.name.len()) {
                None => rest.push(arg.clone()),
                Some(parameter) if !attached.is_empty() => {
                    parameter.given = Some(arg.with_text(attached))
                }
                Some(parameter) if parameter.is_switch && !flag.ends_with(':') => {
                    parameter.given = Some(Word::literal("$true"));
                }
                Some(parameter) => parameter.given = args.next().cloned(),
            }
        }
        let mut positional = rest.extract_if(.., |arg| !arg.text.starts_with('-'));
        for Parameter { name, is_switch, default, given } in parameters {
            let value = given.or_else(|| (!is_switch).then(|| positional.next())?).or(default);
            self.machine
                .variables
                .set(&name, value.unwrap_or_else(Word::opaque).or_spelling(&format!("${name}")));
        }
        drop(positional);
        self.machine.variables.set("args", Word::list(rest));
    }
}
