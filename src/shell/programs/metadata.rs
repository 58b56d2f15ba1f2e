//! Programs that make folders or change permissions, and touch no content.

use crate::shell::machine::Machine;
use crate::shell::{Access, Command, Options, Word};
use crate::text::among;

pub(super) fn follow(machine: &mut Machine, command: &Command, index: usize) -> Option<Word> {
    let (files, recursive) = targets(command)?;
    machine.touch_all(index, Access::Adjust, &files, recursive);
    Some(Word::default())
}

/// The files that the command adjusts, and whether it goes into folders.
fn targets(command: &Command) -> Option<(Vec<&Word>, bool)> {
    let has =
        |switches| command.args.iter().any(|arg| among(switches, &arg.text.to_ascii_lowercase()));
    let first_path = || {
        let is_path = |word: &&Word| !word.text.starts_with(['/', '+', '-']);
        command.args.iter().find(is_path).into_iter().collect()
    };
    Some(match command.program.as_str() {
        "mkdir" | "md" => (Options::read(&command.args, "m|mode=").operands, false),
        "chmod" | "chown" | "chgrp" | "setfacl" | "chattr" => {
            let options = Options::read(&command.args, "R|recursive");
            // The first operand is the mode or owner, unless that looked like a flag, as `-w` does.
            let mode = usize::from(options.operands.len() > 1 && !options.operand(0).contains('/'));
            (options.operands[mode..].to_vec(), options.has("recursive"))
        }
        "icacls" | "cacls" if command.args.len() > 2 && !has("/verify /save /findsid") => {
            (first_path(), has("/t"))
        }
        "takeown" => (first_path(), has("/r")),
        "attrib" if has("+r -r +h -h +s -s") => (first_path(), has("/s")),
        _ => return None,
    })
}
