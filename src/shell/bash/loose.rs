//! Splits Bash into words and operators, with no regard for grammar.

use super::scan::{self, Heredoc};
use super::simple::{self, Redirect};
use crate::shell::Word;
use crate::shell::machine::Machine;

const KEYWORDS: &[&str] =
    &["if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "!", "{", "}"];

#[derive(Default)]
pub(super) struct Segment<'s> {
    pub words: Vec<&'s str>,
    pub redirects: Vec<Redirect<'s>>,
    pub heredocs: usize,
    /// The operator that ends it.
    pub end: &'s str,
}

/// Follows text that the parser refused. Every run of words counts as a command.
pub(super) fn read(machine: &mut Machine, source: &str, stdin: Option<&Word>) -> Word {
    machine.script.rejected = true;
    let (mut output, mut piped) = (Word::default(), None);
    let mut subshells = Vec::new();
    for segment in segments(source) {
        if machine.stopped() {
            break;
        }
        let mut words = &segment.words[..];
        while let Some(first) =
            words.first().filter(|first| KEYWORDS.contains(first) || **first == "function")
        {
            words = words.get(if *first == "function" { 2 } else { 1 }..).unwrap_or_default();
        }
        if let ["for" | "select", name, ..] = words {
            machine.variables.forget(name);
        }
        if !words.is_empty() || !segment.redirects.is_empty() {
            let input = piped.take();
            let printed = simple::run(machine, words, &segment.redirects, input.as_ref().or(stdin));
            if matches!(segment.end, "|" | "|&") {
                piped = Some(printed);
            } else {
                output.append(printed);
            }
        } else if matches!(segment.end, "|" | "|&") {
            piped = Some(std::mem::take(&mut output));
        }
        match segment.end {
            "(" => subshells.push(machine.cwd.clone()),
            ")" => machine.cwd = subshells.pop().unwrap_or_else(|| machine.cwd.take()),
            _ => {}
        }
    }
    output
}

/// The source text of every word in `source`.
pub(super) fn words(source: &str) -> Vec<&str> {
    segments(source).into_iter().flat_map(|segment| segment.words).collect()
}

pub(super) fn segments(source: &str) -> Vec<Segment<'_>> {
    split(source, source.len()).0
}

/// The start of `source`, up to the first end of a command that lies `length` bytes in or more.
pub(super) fn first_commands(source: &str, length: usize) -> &str {
    if source.len() <= length { source } else { &source[..split(source, length).1] }
}

/// The segments in the first `enough` bytes, with the rest of their last command, and their length.
fn split(source: &str, enough: usize) -> (Vec<Segment<'_>>, usize) {
    let (mut done, mut current) = (Vec::new(), Segment::default());
    let mut heredocs: Vec<(usize, Heredoc)> = Vec::new();
    let (mut at, mut allowance) = (0, 4 * source.len());
    while at < source.len() {
        let rest = &source[at..];
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        let operator = |operators: &[&'static str], skip: usize| {
            operators.iter().copied().find(|operator| rest[skip..].starts_with(operator))
        };
        if let Some(blank) = operator(&[" ", "\t", "\r", "\\\n"], 0) {
            at += blank.len();
        } else if rest.starts_with("!(") && current.words.is_empty() {
            current.words.push(&rest[..1]);
            at += 1;
        } else if let Some(end) = arithmetic_end(rest, &mut allowance) {
            current.words.push(&rest[..end]);
            at += end;
        } else if rest.starts_with('#') {
            at = scan::line_end(source, at);
        } else if let Some(arrow) =
            operator(&["<<<", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">&", ">|", ">"], digits)
            && operator(&["<(", ">("], digits).is_none()
        {
            if arrow == "<<" {
                let (heredoc, next) = Heredoc::start(source, at + digits);
                heredocs.push((done.len(), heredoc));
                current.heredocs += 1;
                at = next;
                continue;
            }
            let start =
                source.len() - rest[digits + arrow.len()..].trim_start_matches([' ', '\t']).len();
            at = scan::word_end(source, start);
            current.redirects.push(redirect(&rest[..digits], arrow, &source[start..at]));
        } else if let Some(end) = operator(&["&&", "||", "|&", "|", "&", ";", "(", ")", "\n"], 0) {
            let ends_command = matches!(end, ";" | "\n") && !current.words.is_empty();
            done.push(Segment { end, ..std::mem::take(&mut current) });
            at += end.len();
            if end == "\n" {
                for (owner, heredoc) in heredocs.drain(..) {
                    let (body, next) = heredoc.body(source, at);
                    let Heredoc { expands, strips_tabs, .. } = heredoc;
                    done[owner].redirects.push(Redirect::Heredoc { body, expands, strips_tabs });
                    at = next;
                }
            }
            if at >= enough && ends_command && heredocs.is_empty() {
                break;
            }
        } else {
            let end = scan::word_end(source, at);
            current.words.push(&source[at..end]);
            at = end;
        }
    }
    done.push(current);
    (done, at)
}

/// The length of the `((…))` that `text` starts with. The allowance keeps a run of `(` linear.
fn arithmetic_end(text: &str, allowance: &mut usize) -> Option<usize> {
    let (_, end) =
        (text.starts_with("((") && *allowance > 0).then(|| scan::construct(text, 1))??;
    *allowance = allowance.saturating_sub(end);
    text[end..].starts_with(')').then_some(end + 1)
}

fn redirect<'s>(descriptor: &str, arrow: &str, target: &'s str) -> Redirect<'s> {
    match arrow {
        "<" => Redirect::Input(target),
        "<<<" => Redirect::HereString(target),
        "<&" | ">&" => Redirect::Duplicate(target),
        _ => Redirect::Output {
            target,
            append: arrow.ends_with(">>"),
            stdout: matches!(descriptor, "" | "1"),
        },
    }
}
