//! `xargs` and `parallel`, which build commands from their input.

use crate::shell::machine::Machine;
use crate::shell::model::{
    Access, Command, INPUT, Origin, POSIX_SHELLS, ParsedOptions, Word, program_name,
};

const XARGS_OPTIONS: &str = "a|arg-file= d|delimiter= E= e|eof? I= J= i|replace? L= l|max-lines? n|max-args= \
    P|max-procs= s|max-chars= R= S= process-slot-var= 0|null";
const PARALLEL_OPTIONS: &str = "j|P|jobs= a|arg-file= n|N|max-args= I= S|sshlogin= d|delimiter= colsep= joblog= \
    halt= timeout= delay= results= retries= workdir= 0|null dry-run";

const LINE_ENDS: &[char] = &['\n', '\0'];
const BLANKS: &[char] = &['\n', '\0', ' '];

pub(super) fn follow(machine: &mut Machine, command: &Command) -> Option<Word> {
    match command.program.as_str() {
        "xargs" | "gxargs" => xargs(machine, command),
        "parallel" => parallel(machine, command),
        _ => return None,
    }
    Some(Word::opaque())
}

/// Runs `template` with `item` in the place of each `marker`.
pub(super) fn run_with(machine: &mut Machine, template: &[Word], marker: &str, item: &Word) {
    let words = template.iter().map(|word| fill(machine, word, marker, item)).collect();
    machine.start(words, None);
}

fn fill(machine: &mut Machine, word: &Word, marker: &str, item: &Word) -> Word {
    machine.charge(word.size() + word.text.matches(marker).count() * item.size());
    let mut filled = Word::default();
    for (at, part) in word.text.split(marker).enumerate().take_while(|_| !machine.stopped()) {
        if at > 0 {
            filled.append(item.clone());
        }
        filled.append(word.with_text(part));
    }
    filled
}

/// The text that stands for an item.
fn marker<'o>(options: &'o ParsedOptions, flag: &str) -> &'o str {
    options.value(flag).filter(|word| !word.text.is_empty()).map_or("{}", |word| &word.text)
}

fn input_items(
    machine: &mut Machine,
    command: &Command,
    options: &ParsedOptions,
    separators: &[char],
) -> Vec<Word> {
    let input = options
        .value("arg-file")
        .map(|file| machine.content(file))
        .or_else(|| command.stdin.clone());
    match input {
        Some(Word { origin: Origin::List(items), .. }) => items.to_vec(),
        Some(Word { known: true, text, glob, .. }) => {
            let separators =
                if options.has_any_of(&["null", "delimiter"]) { LINE_ENDS } else { separators };
            let items = text.split(separators);
            let item = |text: &str| Word { glob, ..Word::literal(text.trim_matches(['"', '\''])) };
            items.filter(|text| !text.is_empty()).map(item).collect()
        }
        Some(Word { origin: origin @ (Origin::Download | Origin::Listing(_)), .. }) => {
            vec![Word { origin, ..Word::unknown(INPUT) }]
        }
        _ => vec![Word::unknown(INPUT)],
    }
}

fn xargs(machine: &mut Machine, command: &Command) {
    let (options, template) = ParsedOptions::leading(&command.args, XARGS_OPTIONS);
    if template.is_empty() {
        return;
    }
    let flag = ["I", "J", "replace"].into_iter().find(|name| options.has(name));
    let marker = flag.map(|flag| marker(&options, flag));
    if let Some(file) = options.value("arg-file") {
        machine.touch(Access::Read, file);
    }
    let items =
        input_items(machine, command, &options, if marker.is_some() { LINE_ENDS } else { BLANKS });
    note_input_as_code(machine, template, marker);
    // Where the marker is missing, appending the items is what was meant.
    match marker.filter(|marker| template.iter().any(|word| word.text.contains(marker))) {
        Some(marker) => machine
            .iterations(items, INPUT)
            .iter()
            .for_each(|item| run_with(machine, template, marker, item)),
        None => drop(machine.start([template, &items].concat(), None)),
    }
}

fn parallel(machine: &mut Machine, command: &Command) {
    let (options, rest) = ParsedOptions::leading(&command.args, PARALLEL_OPTIONS);
    let (template, listed) = rest
        .split_at(rest.iter().position(|word| word.text.starts_with(":::")).unwrap_or(rest.len()));
    let items = match listed.first().map(|separator| separator.text.as_str()) {
        _ if options.has("dry-run") || listed.len() == 1 => return,
        Some(":::") => {
            listed.iter().filter(|word| !word.text.starts_with(":::")).cloned().collect()
        }
        Some(_) => vec![Word::unknown(INPUT)],
        None => input_items(machine, command, &options, LINE_ENDS),
    };
    let marker = marker(&options, "I");
    let marked = template.iter().any(|word| word.text.contains(marker));
    if listed.first().is_none_or(|separator| separator.text != ":::") {
        note_input_as_code(machine, template, marked.then_some(marker));
    }
    for item in machine.iterations(items, INPUT) {
        let code = match template {
            [] => item,
            [line] if marked => fill(machine, line, marker, &item),
            [line] => Word::join([line, &item], " "),
            _ if marked => {
                run_with(machine, template, marker, &item);
                continue;
            }
            _ => {
                machine.start([template, &[item]].concat(), None);
                continue;
            }
        };
        machine.start_shell(&code);
    }
}

/// Notes when input becomes the whole of a command or of a shell's code.
fn note_input_as_code(machine: &mut Machine, template: &[Word], marker: Option<&str>) {
    machine.current().runs_input = match template {
        [] => true,
        [shell, .., last] if POSIX_SHELLS.contains(&program_name(&shell.text).as_str()) => {
            let code = template.iter().skip_while(|word| word.text != "-c").nth(1);
            last.text == "-c"
                || code.is_some_and(|code| {
                    Some(code.text.as_str()) == marker
                        || matches!(
                            code.text.trim_start_matches("eval ").trim_matches('"'),
                            "$0" | "$1" | "$@"
                        )
                })
        }
        _ => false,
    };
}
