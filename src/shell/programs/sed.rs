//! The commands in a sed script that run a shell or name a file.

use crate::shell::machine::Machine;
use crate::shell::model::{Access, Command, Word};

#[derive(PartialEq)]
enum Delimited {
    Pattern,
    Text,
}

enum SedStep<'s> {
    Run(&'s str),
    /// Runs each line of input, after this replacement if there is one.
    RunInput(&'s str),
    Touch(Access, &'s str),
    Other,
}

pub(super) fn follow(machine: &mut Machine, command: &Command, script: &Word) {
    // The spelling of an unknown part, as in `"${end}p"` or `"s/a/$(b /etc)/"`, would pass for commands.
    let replaces_by_variable = script.text.starts_with('s')
        && !["$(", "`", "//"].iter().any(|intricate| script.text.contains(intricate));
    let mut rest = if script.known || replaces_by_variable { &script.text } else { "" };
    while let Some(step) = next_step(&mut rest).filter(|_| !machine.stopped()) {
        let code = match step {
            SedStep::Run(code) => script.with_text(code),
            SedStep::RunInput(replacement) => {
                machine.current().runs_input = true;
                let input = command.stdin.clone().filter(|_| replacement.is_empty());
                input.unwrap_or_else(|| script.with_text(replacement))
            }
            SedStep::Touch(kind, file) => {
                machine.touch(kind, &script.with_text(file));
                continue;
            }
            SedStep::Other => continue,
        };
        machine.start_shell(&code);
    }
}

/// Takes one address or command off `rest`. `None` at the end, and where sed would give up.
fn next_step<'s>(rest: &mut &'s str) -> Option<SedStep<'s>> {
    Some(match next_character(rest)? {
        '/' => delimited(rest, '/', Delimited::Pattern).map(|_| SedStep::Other)?,
        '\\' => {
            let delimiter = next_character(rest)?;
            delimited(rest, delimiter, Delimited::Pattern).map(|_| SedStep::Other)?
        }
        kind @ ('s' | 'y') => {
            let delimiter = next_character(rest)?;
            let first = if kind == 's' { Delimited::Pattern } else { Delimited::Text };
            delimited(rest, delimiter, first)?;
            let replacement = delimited(rest, delimiter, Delimited::Text)?;
            let flags = take_until(rest, |next| !"egpiImM0123456789".contains(next));
            if flags.contains('e') { SedStep::RunInput(replacement) } else { SedStep::Other }
        }
        'e' => match line(rest) {
            "" => SedStep::RunInput(""),
            code => SedStep::Run(code),
        },
        'r' | 'R' => SedStep::Touch(Access::Read, line(rest)),
        'w' | 'W' => SedStep::Touch(Access::Write, line(rest)),
        'a' | 'i' | 'c' | '#' => {
            while line(rest).ends_with('\\') && next_character(rest).is_some() {}
            SedStep::Other
        }
        ':' | 'b' | 't' | 'T' => {
            take_until(rest, |next| matches!(next, ';' | '\n'));
            SedStep::Other
        }
        other if " \t\n;{}!,~+$0123456789IM=dDFgGhHlnNpPqQxz".contains(other) => SedStep::Other,
        _ => return None,
    })
}

fn next_character(rest: &mut &str) -> Option<char> {
    let next = rest.chars().next()?;
    *rest = &rest[next.len_utf8()..];
    Some(next)
}

fn take_until<'s>(rest: &mut &'s str, ends: impl FnMut(char) -> bool) -> &'s str {
    let taken;
    (taken, *rest) = rest.split_at(rest.find(ends).unwrap_or(rest.len()));
    taken
}

fn line<'s>(rest: &mut &'s str) -> &'s str {
    take_until(rest, |next| next == '\n').trim()
}

/// Takes the text up to and including `delimiter`, which does not count inside a pattern's brackets.
fn delimited<'s>(rest: &mut &'s str, delimiter: char, kind: Delimited) -> Option<&'s str> {
    let is_pattern = kind == Delimited::Pattern;
    let (mut escaped, mut in_brackets) = (false, false);
    let text = take_until(rest, |next| {
        let ends = next == delimiter && !escaped && !in_brackets;
        in_brackets = if in_brackets { next != ']' } else { is_pattern && next == '[' && !escaped };
        escaped = next == '\\' && !escaped && !in_brackets;
        ends
    });
    next_character(rest).map(|_| text)
}
