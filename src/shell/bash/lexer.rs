//! Splits Bash into words and operators, with no regard for grammar.

use super::scan::{self, Heredoc, HeredocStyle};
use crate::shell::machine::WriteMode;

/// A redirection, with the source text of its target.
#[derive(Clone, Copy)]
pub(super) enum RawRedirect<'s> {
    Input(&'s str),
    HereString(&'s str),
    Heredoc(&'s str, HeredocStyle),
    Output {
        target: &'s str,
        mode: WriteMode,
        stdout: bool,
    },
    /// `>&2`, or `>&file`.
    Duplicate(&'s str),
}

#[derive(Default)]
pub(super) struct RawCommand<'s> {
    pub words: Vec<&'s str>,
    pub redirects: Vec<RawRedirect<'s>>,
    pub heredocs: usize,
    /// The operator that ends it.
    pub end: &'s str,
}

/// The source text of every word in `source`.
pub(super) fn words(source: &str) -> Vec<&str> {
    segments(source).into_iter().flat_map(|segment| segment.words).collect()
}

pub(super) fn segments(source: &str) -> Vec<RawCommand<'_>> {
    split(source, source.len()).0
}

/// The start of `source`, up to the first end of a command that lies `length` bytes in or more.
pub(super) fn first_commands(source: &str, length: usize) -> &str {
    if source.len() <= length { source } else { &source[..split(source, length).1] }
}

/// Splits commands off until `enough` bytes are read, and returns them with the length read.
fn split(source: &str, enough: usize) -> (Vec<RawCommand<'_>>, usize) {
    let (mut done, mut current) = (Vec::new(), RawCommand::default());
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
            done.push(RawCommand { end, ..std::mem::take(&mut current) });
            at += end.len();
            if end == "\n" {
                for (owner, heredoc) in heredocs.drain(..) {
                    let (body, next) = heredoc.body(source, at);
                    done[owner].redirects.push(RawRedirect::Heredoc(body, heredoc.style));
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

fn redirect<'s>(descriptor: &str, arrow: &str, target: &'s str) -> RawRedirect<'s> {
    match arrow {
        "<" => RawRedirect::Input(target),
        "<<<" => RawRedirect::HereString(target),
        "<&" | ">&" => RawRedirect::Duplicate(target),
        _ => RawRedirect::Output {
            target,
            mode: WriteMode::of_arrow(arrow),
            stdout: matches!(descriptor, "" | "1"),
        },
    }
}

/// Splits `name=value`, `name+=value` or `name[key]=value` into name, operator and value.
pub(super) fn assignment(source: &str) -> Option<(&str, &str, &str)> {
    let (name, rest) = source.split_at(name_length(source));
    let (operator, value) = rest.split_once('=')?;
    let valid = !name.is_empty() && !name.starts_with(|first: char| first.is_ascii_digit());
    (valid && (matches!(operator, "" | "+") || operator.starts_with('[')))
        .then_some((name, operator, value))
}

/// Whether the builtin takes assignments for its arguments.
pub(super) fn declares(name: &str) -> bool {
    matches!(name, "export" | "local" | "declare" | "typeset" | "readonly")
}

/// The inside of `${…}` as the variable's name and what is done to it.
pub(super) fn split_parameter(inside: &str) -> (&str, &str) {
    inside.split_at(name_length(inside).max(usize::from(inside.starts_with(['@', '*']))))
}

pub(super) fn name_length(text: &str) -> usize {
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}
