//! cmd's file commands and their kin, whose switches start with a slash.

use crate::shell::machine::{Depth, Machine, Transfer};
use crate::shell::model::{Access, Command, Dialect, Word, is_switch, split_folder};

const IN_CMD: &[&str] =
    &["rd", "rmdir", "del", "erase", "copy", "move", "ren", "rename", "type", "more", "start"];
const ANYWHERE: &[&str] = &["rd", "del", "xcopy", "robocopy", "findstr"];

pub(super) fn follow(machine: &mut Machine, command: &Command) -> Option<Word> {
    let program = command.program.as_str();
    if !(ANYWHERE.contains(&program)
        || (command.dialect != Dialect::Bash && IN_CMD.contains(&program)))
    {
        return None;
    }
    let (switches, operands): (Vec<_>, Vec<_>) =
        command.args.iter().partition(|word| is_switch(&word.text));
    let has = |name: &str| {
        switches
            .iter()
            .flat_map(|word| word.text.split('/'))
            .any(|switch| switch.eq_ignore_ascii_case(name))
    };
    let files: Vec<_> = operands.into_iter().map(|word| word.clone().globbed()).collect();
    let files: Vec<_> = files.iter().collect();
    let depth = if has("s") { Depth::Recursive } else { Depth::Itself };
    match (program, files.as_slice()) {
        ("del" | "erase", _) if has("s") => {
            // `del /s` looks for the name in every folder below.
            for file in &files {
                let (folder, name) = split_folder(&file.text);
                let name = if name == "*.*" { "*" } else { name };
                let everywhere = file.with_text(format!("{folder}**/{name}"));
                let target = if file.glob { &everywhere } else { *file };
                machine.touch_all(Access::Delete, &[target], Depth::Recursive);
            }
        }
        ("rd" | "rmdir" | "del" | "erase", _) => machine.touch_all(Access::Delete, &files, depth),
        ("type" | "more", _) => machine.touch_all(Access::Read, &files, Depth::Itself),
        ("findstr", _) => {
            let pattern_in_switch =
                switches.iter().any(|switch| switch.text.to_ascii_lowercase().starts_with("/c:"));
            let files = files.get(usize::from(!pattern_in_switch)..)?;
            machine.touch_all(Access::Read, files, Depth::Itself);
        }
        ("robocopy", [source, target, ..]) => {
            machine.touch_all(Access::Read, &[*source], Depth::Recursive);
            if has("mir") || has("purge") {
                machine.touch_all(Access::Delete, &[*target], Depth::Recursive);
            } else {
                machine.touch(Access::Write, target);
            }
        }
        ("copy" | "xcopy", [sources @ .., target]) => {
            machine.transfer(sources, target, Transfer::Copy(Depth::Itself))
        }
        ("move", [sources @ .., target]) => machine.transfer(sources, target, Transfer::Move),
        ("ren" | "rename", [source, name]) => {
            machine.transfer(&[source], &source.sibling(name), Transfer::Move);
        }
        ("start", _) => {
            let words = command.args.iter().skip_while(|word| {
                is_switch(&word.text) || word.text.is_empty() || word.text.contains(' ')
            });
            machine.start(words.cloned().collect(), None);
        }
        _ => {}
    }
    Some(Word::opaque())
}
