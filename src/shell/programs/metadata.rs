//! Programs that make folders or change permissions, and touch no content.

use crate::shell::machine::{Depth, Machine};
use crate::shell::model::{Access, Command, ParsedOptions, Word};

pub(super) fn follow(machine: &mut Machine, command: &Command) -> Option<Word> {
    let (files, depth) = targets(command)?;
    machine.touch_all(Access::Adjust, &files, depth);
    Some(Word::default())
}

/// The files that the command adjusts, and whether it goes into folders.
fn targets(command: &Command) -> Option<(Vec<&Word>, Depth)> {
    let has = |switches: &[&str]| {
        command.args.iter().any(|arg| switches.iter().any(|it| arg.text.eq_ignore_ascii_case(it)))
    };
    let depth = |switch| if has(&[switch]) { Depth::Recursive } else { Depth::Itself };
    let first_path = || {
        let is_path = |word: &&Word| !word.text.starts_with(['/', '+', '-']);
        command.args.iter().find(is_path).into_iter().collect()
    };
    Some(match command.program.as_str() {
        "mkdir" | "md" => (ParsedOptions::read(&command.args, "m|mode=").operands, Depth::Itself),
        "chmod" | "chown" | "chgrp" | "setfacl" | "chattr" => {
            let options = ParsedOptions::read(&command.args, "R|recursive");
            // The first operand is the mode or owner, unless that looked like a flag, as `-w` does.
            let is_mode = |arg: &Word| {
                arg.text
                    .strip_prefix('-')
                    .is_some_and(|it| it.starts_with(['r', 'w', 'x', 'X', 's', 't']))
            };
            let is_flag = command.program == "chmod" && command.args.iter().any(is_mode);
            let mode = usize::from(
                !is_flag && options.operands.len() > 1 && !options.operand(0).contains('/'),
            );
            (options.operands[mode..].to_vec(), Depth::of(&options))
        }
        "icacls" | "cacls" if command.args.len() > 2 && !has(&["/verify", "/save", "/findsid"]) => {
            (first_path(), depth("/t"))
        }
        "takeown" => (first_path(), depth("/r")),
        "attrib" if has(&["+r", "-r", "+h", "-h", "+s", "-s"]) => (first_path(), depth("/s")),
        _ => return None,
    })
}
