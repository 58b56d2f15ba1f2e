//! cmd's file commands and their kin, whose switches start with a slash.

use super::transfer::{Transfer, transfer};
use crate::shell::machine::Machine;
use crate::shell::{Access, Command, Dialect, Word, split_folder};
use crate::text::among;

const IN_CMD: &str = "rd rmdir del erase copy move ren rename type more start";
const ANYWHERE: &str = "rd del xcopy robocopy findstr";

pub(super) fn follow(machine: &mut Machine, command: &Command, index: usize) -> Option<Word> {
    let program = command.program.as_str();
    if !(among(ANYWHERE, program) || (command.dialect != Dialect::Bash && among(IN_CMD, program))) {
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
    let mut touch =
        |kind, files: &[&Word], recursive| machine.touch_all(index, kind, files, recursive);
    match (program, files.as_slice()) {
        ("del" | "erase", _) if has("s") => {
            // `del /s` looks for the name in every folder below.
            for file in &files {
                let (folder, name) = split_folder(&file.text);
                let name = if name == "*.*" { "*" } else { name };
                let everywhere = file.with_text(format!("{folder}**/{name}"));
                touch(Access::Delete, &[if file.glob { &everywhere } else { file }], true);
            }
        }
        ("rd" | "rmdir" | "del" | "erase", _) => touch(Access::Delete, &files, has("s")),
        ("type" | "more", _) => touch(Access::Read, &files, false),
        ("findstr", _) => {
            let pattern_in_switch =
                switches.iter().any(|switch| switch.text.to_ascii_lowercase().starts_with("/c:"));
            touch(Access::Read, files.get(usize::from(!pattern_in_switch)..)?, false);
        }
        ("robocopy", [source, target, ..]) => {
            touch(Access::Read, &[source], true);
            let purges = has("mir") || has("purge");
            touch(if purges { Access::Delete } else { Access::Write }, &[target], purges);
        }
        ("copy" | "xcopy", [sources @ .., target]) => {
            transfer(machine, index, sources, target, Transfer::Copy)
        }
        ("move", [sources @ .., target]) => {
            transfer(machine, index, sources, target, Transfer::Move)
        }
        ("ren" | "rename", [source, name]) => {
            transfer(machine, index, &[source], &source.sibling(name), Transfer::Move);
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

/// `/s`, `/s/q`, `/a:h` or `/mir`, but not `/srv/data`.
pub(in crate::shell) fn is_switch(text: &str) -> bool {
    text.strip_prefix('/').is_some_and(|rest| {
        let names =
            rest.trim_start_matches('/').split(':').next().unwrap_or_default().to_ascii_lowercase();
        names.split('/').all(|name| {
            matches!(name.len(), 1 | 2) || among("mir purge wait min max mov move", name)
        })
    })
}
