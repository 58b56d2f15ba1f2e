//! One simple Bash command: its assignments, words and redirections.

use std::borrow::Cow;

use super::lexer::{RawRedirect, assignment, declares, name_length};
use super::scan::HeredocStyle;
use super::words;
use crate::shell::machine::{Machine, WriteMode};
use crate::shell::model::{Access, Command, Script, Word, is_stream};

/// Runs `inner` with its input and output redirected, and returns what is left of the output.
pub(super) fn redirected(
    machine: &mut Machine,
    redirects: &[RawRedirect],
    stdin: Option<&Word>,
    inner: impl FnOnce(&mut Machine, Option<Cow<Word>>) -> (usize, Word),
) -> Word {
    let (mut input, mut reads, mut writes) = (None, Vec::new(), Vec::new());
    for &redirect in redirects {
        match redirect {
            RawRedirect::Input(source) => {
                let file = target(machine, source);

                input = Some(machine.content(&file));
                reads.push(file);
            }
            RawRedirect::HereString(source) => {
                input.insert(words::single(machine, source)).text.push('\n');
            }
            RawRedirect::Heredoc(body, style) => input = Some(heredoc(machine, body, style)),
            RawRedirect::Duplicate(source)
                if source.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-') => {}
            RawRedirect::Duplicate(source) => {
                writes.push((target(machine, source), WriteMode::Replace, true))
            }
            RawRedirect::Output { target: source, mode, stdout } => {
                writes.push((target(machine, source), mode, stdout))
            }
        }
    }
    // The shell opens the files before the command can change folder.
    let mut cwd = if redirects.is_empty() { None } else { machine.cwd.clone() };
    let (index, mut output) = inner(machine, input.map(Cow::Owned).or(stdin.map(Cow::Borrowed)));
    if reads.is_empty() && writes.is_empty() {
        return output;
    }
    let mut targets = reads.iter().chain(writes.iter().map(|(file, ..)| file));
    machine.script.is_dynamic |=
        !targets.all(|it| it.text.starts_with("/dev/") && is_stream(&it.text));
    std::mem::swap(&mut machine.cwd, &mut cwd);
    machine.attribute_to(index);
    for file in &reads {
        if machine.script.commands.get(index).is_none_or(|command| command.program != "wc") {
            machine.touch(Access::Read, file);
        }
    }
    for (file, mode, stdout) in writes {
        let content = if stdout { std::mem::take(&mut output) } else { Word::opaque() };
        machine.write(&file, content, mode);
    }
    machine.cwd = cwd;
    output
}

/// Runs the command that these source words spell.
pub(super) fn run(
    machine: &mut Machine,
    sources: &[&str],
    redirects: &[RawRedirect],
    stdin: Option<&Word>,
) -> Word {
    let (assignments, sources) =
        sources.split_at(sources.iter().take_while(|source| assignment(source).is_some()).count());
    let declares = sources.first().is_some_and(|name| declares(name));
    let exports = declares && (sources[0] == "export" || sources.contains(&"-x"));
    if declares && matches!(sources[0], "local" | "declare" | "typeset") {
        make_local(machine, &sources[1..]);
    }
    let before = (machine.script.commands.len(), machine.script.effects.len());
    let mut words = Vec::with_capacity(sources.len());
    for source in sources {
        if declares && let Some(name) = assign(machine, source) {
            if exports {
                export(machine, name);
            }
            let value = machine.variable(name).unwrap_or_default();
            words.push(value.with_text(format!("{name}={}", value.text)));
        } else {
            if exports {
                export(machine, source);
            }
            words::fields(machine, source, &mut words);
        }
    }
    if exports {
        mark_as_loads(machine, before);
    }
    machine.script.is_dynamic |= declares || !words.iter().all(|word| word.known);
    redirected(machine, redirects, stdin, |machine, stdin| {
        let (mark, prefix) = (machine.variables.mark(), !words.is_empty());
        for source in assignments {
            if let Some(name) = assign(machine, source).filter(|_| prefix) {
                export(machine, name);
            }
        }
        machine.context.finds_functions = prefix;
        let called =
            (machine.script.commands.len(), machine.call(words, stdin.map(Cow::into_owned)));
        if prefix && !assignments.is_empty() {
            machine.variables.restore(mark);
        }
        called
    })
}

fn make_local(machine: &mut Machine, operands: &[&str]) {
    let is_global = |operand: &&str| operand.starts_with('-') && operand.contains('g');
    for operand in operands.iter().take_while(|operand| !is_global(operand)) {
        let (name, assigned) = operand.split_at(name_length(operand));
        machine.make_local(name);
        if assigned.is_empty() {
            machine.variables.forget(name);
        }
    }
}

/// What plain filters read in `export $(grep -v '#' .env | xargs)` ends up in variables only.
fn mark_as_loads(machine: &mut Machine, (first_command, first_effect): (usize, usize)) {
    let Script { commands, effects, .. } = &mut machine.script;
    let is_filter = |command: &Command| {
        matches!(command.program.as_str(), "cat" | "grep" | "egrep" | "sed" | "cut" | "xargs")
    };
    let effects = &mut effects[first_effect..];
    if commands[first_command..].iter().all(is_filter)
        && effects.iter().all(|effect| effect.kind == Access::Read)
    {
        effects.iter_mut().for_each(|effect| effect.loads = true);
    }
}

fn assign<'s>(machine: &mut Machine, source: &'s str) -> Option<&'s str> {
    let (name, operator, source) = assignment(source)?;
    machine.script.is_dynamic = true;
    let array = source.strip_prefix('(').map(|items| items.strip_suffix(')').unwrap_or(items));
    let mut value = match array {
        Some(items) => Word::list(words::split(machine, items)).or_spelling(source),
        None => words::single(machine, source),
    };
    // One that is the whole value is plainly there for its output.
    machine.script.substitutions.pop_if(|last| source.trim_matches('"') == last.spelling);
    if operator == "+" {
        let mut old = machine.variable(name).unwrap_or_else(|| Word::unknown(format!("${name}")));
        if array.is_some() {
            old = Word::list([old.items(), value.items()].concat());
        } else {
            old.append(value);
        }
        value = old;
    } else if !operator.is_empty() {
        words::text(machine, operator);
        value = Word::unknown(format!("${name}"));
    }
    machine.variables.set(name, value);
    Some(name)
}

fn export(machine: &mut Machine, name: &str) {
    if let Some(value) = machine.variable(name) {
        machine.variables.export(name, value);
    }
}

fn target(machine: &mut Machine, source: &str) -> Word {
    let mut fields = Vec::new();
    words::fields(machine, source, &mut fields);
    Word::join(&fields, " ")
}

fn heredoc(machine: &mut Machine, body: &str, style: HeredocStyle) -> Word {
    let stripped: Option<String> = style
        .strips_tabs
        .then(|| body.split_inclusive('\n').map(|line| line.trim_start_matches('\t')).collect());
    let body = stripped.as_deref().unwrap_or(body);
    if style.expands { words::text(machine, body) } else { Word::literal(body) }
}
