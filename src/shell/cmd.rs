//! Reads a line for Windows' `cmd.exe`.

use crate::shell::machine::{Machine, WriteMode};
use crate::shell::model::{Access, Word, program_name};

#[derive(Debug, PartialEq)]
enum CmdToken<'s> {
    Word(&'s str),
    Redirect(&'s str),
    Pipe,
    /// `&`, `&&`, `||`, a parenthesis or a line break.
    Separator(&'s str),
}

pub(super) fn read(machine: &mut Machine, source: &str, stdin: Option<&Word>) -> Word {
    machine.script.is_dynamic = true;
    let (mut output, mut input) = (Word::default(), stdin.cloned());
    let mut before = machine.statement_start();
    for segment in tokens(source)
        .split_inclusive(|token| matches!(token, CmdToken::Pipe | CmdToken::Separator(_)))
    {
        let printed = run(machine, segment, input.take());
        match segment.last() {
            Some(CmdToken::Pipe) => {
                input = Some(printed);
                continue;
            }
            Some(CmdToken::Separator("||")) => before.has_fallback = true,
            Some(CmdToken::Separator("&" | "\n")) => {
                machine.end_statement(before);
                before = machine.statement_start();
            }
            _ => {}
        }
        output.append(printed);
    }
    output
}

fn tokens(source: &str) -> Vec<CmdToken<'_>> {
    let (mut tokens, mut open) = (Vec::new(), 0_usize);
    let mut rest = source;
    loop {
        rest = rest.trim_start_matches([' ', '\t', '\r', '@']);
        let arrow = usize::from(matches!(rest.as_bytes(), [b'0'..=b'9', b'>', ..]));
        let (token, length) = match &rest.as_bytes()[arrow..] {
            [] => return tokens,
            [b'>', b'&', b'0'..=b'9', ..] => {
                rest = &rest[arrow + 3..];
                continue;
            }
            [b'>', b'>', ..] => (CmdToken::Redirect(&rest[..arrow + 2]), arrow + 2),
            [b'>' | b'<', ..] => (CmdToken::Redirect(&rest[..=arrow]), arrow + 1),
            [b'|', b'|', ..] | [b'&', b'&', ..] => (CmdToken::Separator(&rest[..2]), 2),
            [b'|', ..] => (CmdToken::Pipe, 1),
            [first @ (b'&' | b'\n' | b'(' | b')'), ..] => {
                open = (open + usize::from(*first == b'('))
                    .saturating_sub(usize::from(*first == b')'));
                (CmdToken::Separator(&rest[..1]), 1)
            }
            _ => {
                let length = word_length(rest, open);
                (CmdToken::Word(&rest[..length]), length)
            }
        };
        tokens.push(token);
        rest = &rest[length..];
    }
}

fn word_length(text: &str, open_blocks: usize) -> usize {
    let (mut quoted, mut escaped) = (false, false);
    let ends = |next: char| {
        let ends =
            !quoted && !escaped && (" \t\r&|<>".contains(next) || (open_blocks > 0 && next == ')'));
        let ends = ends || (next == '\n' && !escaped);
        quoted ^= next == '"' && !escaped;
        escaped = next == '^' && !escaped && !quoted;
        ends
    };
    text.find(ends).unwrap_or(text.len())
}

fn run(machine: &mut Machine, tokens: &[CmdToken], mut stdin: Option<Word>) -> Word {
    let (mut words, mut redirects) = (Vec::new(), Vec::new());
    let mut tokens = tokens.iter();
    while let Some(token) = tokens.next() {
        match token {
            // To cmd a backslash is a character, but the shell that it starts takes `\"` for a quote.
            CmdToken::Word(source)
                if source.contains("\\\"") && words.first().is_some_and(is_shell) =>
            {
                let parts: Vec<_> =
                    source.split("\\\"").map(|part| expand(machine, part)).collect();
                words.push(Word::join(&parts, "\""));
            }
            CmdToken::Word(source) => words.push(expand(machine, source)),
            CmdToken::Redirect(arrow) => {
                if let Some(CmdToken::Word(source)) = tokens.next() {
                    redirects.push((*arrow, expand(machine, source)));
                }
            }
            CmdToken::Pipe | CmdToken::Separator(_) => {}
        }
    }
    words.drain(..leading_keywords(&words));
    // A builtin needs no blank before its switches: `rd/s/q`.
    if let Some((name, switches)) = words.first().and_then(|first| first.text.split_once('/'))
        && matches!(name.to_ascii_lowercase().as_str(), "rd" | "rmdir" | "del" | "erase" | "cd")
    {
        words.splice(..1, [Word::literal(name), Word::literal(format!("/{switches}"))]);
    }
    if let [name, setting @ ..] = words.as_slice()
        && name.text.eq_ignore_ascii_case("set")
        && let setting = Word::join(setting, " ")
        && let Some((name, value)) = setting.text.split_once('=')
    {
        machine.variables.export(&name.to_ascii_uppercase(), setting.with_text(value));
    }
    if let Some((_, file)) = redirects.iter().find(|(arrow, _)| *arrow == "<") {
        stdin = Some(machine.content(file));
    }
    let index = machine.script.commands.len();
    let mut output = machine.call(words, stdin);
    for (arrow, file) in redirects {
        machine.attribute_to(index);
        if arrow == "<" {
            machine.touch(Access::Read, &file);
        } else {
            let content =
                if arrow.starts_with('2') { Word::opaque() } else { std::mem::take(&mut output) };
            machine.write(&file, content, WriteMode::of_arrow(arrow));
        }
    }
    output
}

fn is_shell(name: &Word) -> bool {
    matches!(program_name(&name.text).as_str(), "powershell" | "pwsh" | "bash" | "sh")
}

/// How many words come before the command in `if not exist x …`, `do …` and the like.
fn leading_keywords(words: &[Word]) -> usize {
    let word =
        |at: usize| words.get(at).map(|word| word.text.to_ascii_lowercase()).unwrap_or_default();
    let mut at = 0;
    loop {
        at += match word(at).as_str() {
            "rem" | "::" | "for" => return words.len(),
            "do" | "else" => 1,
            "if" => {
                let test = 1
                    + (1..3)
                        .take_while(|ahead| matches!(word(at + ahead).as_str(), "/i" | "not"))
                        .count();
                match word(at + test) {
                    first if matches!(first.as_str(), "exist" | "defined" | "errorlevel") => {
                        test + 2
                    }
                    first if first.contains("==") => test + 1,
                    _ => test + 3,
                }
            }
            _ => return at.min(words.len()),
        };
    }
}

fn expand(machine: &mut Machine, source: &str) -> Word {
    let (mut word, mut quoted) = (Word::default(), false);
    let mut rest = source;
    while let Some(at) = rest.find(['"', '^', '%']) {
        word.append(Word::literal(&rest[..at]));
        let (mark, after) = rest[at..].split_at(1);
        let name = after.split_once('%').map(|(name, _)| name).filter(|name| !name.is_empty());
        let used = match (mark, name) {
            ("\"", _) => {
                quoted = !quoted;
                0
            }
            ("^", _) if !quoted => {
                let escaped = after.chars().next().map_or(0, char::len_utf8);
                word.append(Word::literal(after[..escaped].trim_matches('\n')));
                escaped
            }
            ("%", Some(name)) => {
                let upper = name.to_ascii_uppercase();
                let value = machine.variable(if upper == "CD" { "PWD" } else { &upper });
                word.append(value.unwrap_or_else(|| Word::unknown(format!("%{name}%"))));
                name.len() + 1
            }
            // A loop variable or an argument, as in `%d` and `%1`.
            _ => {
                word.append(Word { known: mark != "%" || after.is_empty(), ..Word::literal(mark) });
                0
            }
        };
        rest = &after[used..];
    }
    word.append(Word::literal(rest));
    word
}
