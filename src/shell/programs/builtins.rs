//! Commands that change the shell itself.

use super::output;
use crate::shell::machine::{ARGUMENTS, Machine};
use crate::shell::model::{Command, Dialect, Origin, ParsedOptions, Word};

pub(super) fn follow(machine: &mut Machine, command: &Command) -> Option<Word> {
    let operands = |spec| ParsedOptions::read(&command.args, spec).operands;
    match command.program.as_str() {
        "cd" | "chdir" | "pushd" => {
            if command.program == "pushd" {
                machine.push_dir();
            }
            let is_switch = |word: &Word| {
                command.dialect == Dialect::Cmd && word.text.eq_ignore_ascii_case("/d")
            };
            match operands("").into_iter().find(|word| !is_switch(word)) {
                Some(word) if word.text == "-" => machine.go_back(),
                Some(word) if word.known && word.text.is_empty() => {}
                Some(word) => machine.change_dir(word),
                None if command.dialect == Dialect::Cmd => {}
                None => {
                    let home = machine.variable("HOME").unwrap_or_else(|| Word::unknown("~"));
                    machine.change_dir(&home);
                }
            }
        }
        "popd" => machine.pop_dir(),
        "read" | "mapfile" | "readarray" => read(machine, command),
        "printf" if command.args.first()?.text == "-v" => {
            let name = &command.args.get(1)?.text;
            let value = output::printf(machine, ParsedOptions::leading(&command.args[2..], "").1);
            machine
                .variables
                .set(name, value.unwrap_or_else(Word::opaque).or_spelling(&format!("${name}")));
        }
        "unset" => {
            operands("").iter().for_each(|name| machine.variables.set(&name.text, Word::default()))
        }
        "set" if command.args.first()?.text == "--" => {
            machine.variables.set(ARGUMENTS, Word::list(command.args[1..].to_vec()))
        }
        "set" => {
            for (at, arg) in command.args.iter().enumerate() {
                let is_long = command.args.get(at + 1).is_some_and(|name| name.text == "errexit");
                if arg.text.starts_with(['-', '+']) && (arg.text.contains('e') || is_long) {
                    machine.context.exits_on_error = arg.text.starts_with('-');
                }
            }
        }
        "shift" => {
            let count = command.args.first().map_or(Ok(1), |count| count.text.parse()).ok();
            let rest = machine
                .variable(ARGUMENTS)
                .and_then(|all| Some(all.items().get(count?..)?.to_vec()));
            machine.variables.set(ARGUMENTS, rest.map_or_else(|| Word::unknown("$@"), Word::list));
        }
        "alias" => {
            for (name, value) in command.args.iter().filter_map(|word| word.text.split_once('=')) {
                machine.define_alias(name, value);
            }
        }
        "trap" => machine.traps.extend(operands("").first().copied().cloned()),
        "" | ":" | "true" | "false" | "test" | "[" | "exit" | "export" | "local" | "sleep" => {}
        _ => return None,
    }
    Some(Word::default())
}

fn read(machine: &mut Machine, command: &Command) {
    let options = ParsedOptions::read(&command.args, "a= d= i= n= N= p= t? u=");
    let input = command.stdin.clone().unwrap_or_else(Word::opaque);
    if let ("read", [name]) = (command.program.as_str(), options.operands.as_slice())
        && options.are_all_in("r")
        && input.known
        && input.text.lines().count() == 1
    {
        return machine.variables.set(&name.text, input.with_text(input.text.trim()));
    }
    let origin = if matches!(input.origin, Origin::File(_)) { Origin::Plain } else { input.origin };
    for name in options.operands.iter().copied().chain(options.value("a")) {
        let value = Word { origin: origin.clone(), ..Word::unknown(format!("${}", name.text)) };
        machine.charge(value.size());
        machine.variables.set(&name.text, value);
    }
}
