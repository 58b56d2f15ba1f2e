//! Follows text that the parser refused. Every run of words counts as a command.

use super::{lexer, simple};
use crate::shell::machine::Machine;
use crate::shell::model::Word;

const KEYWORDS: &[&str] =
    &["if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "!", "{", "}"];

pub(super) fn read(machine: &mut Machine, source: &str, stdin: Option<&Word>) -> Word {
    machine.script.rejected = true;
    let (mut output, mut piped) = (Word::default(), None);
    let mut subshells = Vec::new();
    for segment in lexer::segments(source) {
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
            "&" => machine.script.starts_job = true,
            "(" => subshells.push(machine.cwd.clone()),
            ")" => machine.cwd = subshells.pop().unwrap_or_else(|| machine.cwd.take()),
            _ => {}
        }
    }
    output
}
