//! The commands in a sed script that run a shell or name a file.

use super::shells;
use crate::shell::machine::Machine;
use crate::shell::{Access, Command, Dialect, Word};

enum Step<'s> {
    Run(&'s str),
    /// Runs each line of input, after this replacement if there is one.
    RunInput(&'s str),
    Touch(Access, &'s str),
    Other,
}

pub(super) fn follow(machine: &mut Machine, command: &Command, index: usize, script: &Word) {
    // The spelling of an unknown part, as in `"${end}p"` or `"s/a/$(b /etc)/"`, would pass for commands.
    let replaces_by_variable = script.text.starts_with('s')
        && !["$(", "`", "//"].iter().any(|intricate| script.text.contains(intricate));
    let mut rest = if script.known || replaces_by_variable { &script.text } else { "" };
    while let Some(step) = next_step(&mut rest).filter(|_| !machine.stopped()) {
        let code = match step {
            Step::Run(code) => script.with_text(code),
            Step::RunInput(replacement) => {
                machine.script.commands[index].runs_input = true;
                let input = command.stdin.clone().filter(|_| replacement.is_empty());
                input.unwrap_or_else(|| script.with_text(replacement))
            }
            Step::Touch(kind, file) => {
                machine.touch(index, kind, &script.with_text(file), false);
                continue;
            }
            Step::Other => continue,
        };
        machine.isolated(|machine| shells::execute(machine, index, &code, Dialect::Bash, None));
    }
}

/// Takes one address or command off `rest`. `None` at the end, and where sed would give up.
fn next_step<'s>(rest: &mut &'s str) -> Option<Step<'s>> {
    Some(match next_character(rest)? {
        '/' => delimited(rest, '/', true).map(|_| Step::Other)?,
        '\\' => {
            let delimiter = next_character(rest)?;
            delimited(rest, delimiter, true).map(|_| Step::Other)?
        }
        kind @ ('s' | 'y') => {
            let delimiter = next_character(rest)?;
            delimited(rest, delimiter, kind == 's')?;
            let replacement = delimited(rest, delimiter, false)?;
            let flags = take_until(rest, |next| !"egpiImM0123456789".contains(next));
            if flags.contains('e') { Step::RunInput(replacement) } else { Step::Other }
        }
        'e' => match line(rest) {
            "" => Step::RunInput(""),
            code => Step::Run(code),
        },
        'r' | 'R' => Step::Touch(Access::Read, line(rest)),
        'w' | 'W' => Step::Touch(Access::Write, line(rest)),
        'a' | 'i' | 'c' | '#' => {
            while line(rest).ends_with('\\') && next_character(rest).is_some() {}
            Step::Other
        }
        ':' | 'b' | 't' | 'T' => {
            take_until(rest, |next| matches!(next, ';' | '\n'));
            Step::Other
        }
        other if " \t\n;{}!,~+$0123456789IM=dDFgGhHlnNpPqQxz".contains(other) => Step::Other,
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
fn delimited<'s>(rest: &mut &'s str, delimiter: char, is_pattern: bool) -> Option<&'s str> {
    let (mut escaped, mut in_brackets) = (false, false);
    let text = take_until(rest, |next| {
        let ends = next == delimiter && !escaped && !in_brackets;
        in_brackets = if in_brackets { next != ']' } else { is_pattern && next == '[' && !escaped };
        escaped = next == '\\' && !escaped && !in_brackets;
        ends
    });
    next_character(rest).map(|_| text)
}
