//! Programs that run shell code: from an argument, from their input, or from a file.

use base64::Engine;

use super::guess;
use crate::shell::machine::{ARGUMENTS, Machine};
use crate::shell::model::{Access, Command, Dialect, Origin, ParsedOptions, Word};

pub(super) const POSIX_OPTIONS: &str = "c|command o= O= rcfile= init-file=";

pub(super) fn follow(machine: &mut Machine, command: &Command) -> Option<Word> {
    let stdin = command.stdin.as_ref();
    Some(match command.program.as_str() {
        "eval" => {
            let words = command.args.iter().skip_while(|word| word.text == "--");
            machine.execute(&Word::join(words, " "), Dialect::Bash, stdin)
        }
        "source" | "." => {
            let file = command.args.first()?;
            let code = machine.code_in(command, Some(file));
            if let Some(effect) = machine.touch(Access::Read, file) {
                effect.loads = true;
            }
            machine.execute(&code, Dialect::Bash, None)
        }
        "pwsh" | "powershell" => machine.isolated(|machine| powershell(machine, command)),
        "at" | "batch" => machine.isolated(|machine| {
            let code = machine.code_in(command, None);
            in_child(machine, &code, Dialect::Bash, &[], None)
        }),
        "cmd" => machine.isolated(|machine| cmd(machine, command)),
        _ if command.is_posix_shell() => machine.isolated(|machine| posix(machine, command)),
        // A script that an earlier command wrote or downloaded.
        name if command.name.text.contains(['/', '\\']) => {
            let code = machine.content(&command.name);
            let interpreter = code.text.strip_prefix("#!").and_then(|rest| rest.lines().next());
            let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
            let is_script = match code.origin {
                Origin::Download => matches!(extension, "sh" | "bash" | "ps1"),
                _ => code.known && interpreter.is_none_or(|line| line.contains("sh")),
            };
            is_script.then_some(())?;
            let dialect = if extension == "ps1" { Dialect::PowerShell } else { Dialect::Bash };
            machine.isolated(|machine| in_child(machine, &code, dialect, &command.args, stdin))
        }
        _ => return None,
    })
}

fn in_child(
    machine: &mut Machine,
    code: &Word,
    dialect: Dialect,
    args: &[Word],
    stdin: Option<&Word>,
) -> Word {
    machine.variables.shell += 1;
    machine.variables.set(ARGUMENTS, Word::list(args.to_vec()));
    let outer_traps = machine.traps.len();
    let output = machine.execute(code, dialect, stdin);
    machine.run_traps(outer_traps);
    machine.variables.shell -= 1;
    output
}

fn posix(machine: &mut Machine, command: &Command) -> Word {
    let args: Vec<_> = command
        .args
        .iter()
        .map(|word| match word.text.strip_prefix('+') {
            Some(flags @ ("o" | "O" | "e" | "x" | "u")) => word.with_text(format!("-{flags}")),
            _ => word.clone(),
        })
        .collect();
    let (options, rest) = ParsedOptions::leading(&args, POSIX_OPTIONS);
    let (first, after) = (rest.first(), rest.get(1..).unwrap_or_default());
    if options.has("n") {
        return Word::default();
    }
    machine.context.exits_on_error = options.has("e");
    if options.has("command") {
        let Some(code) = first else { return Word::default() };
        if let Some(name) = after.first() {
            machine.variables.export("0", name.clone());
        }
        let args = after.get(1..).unwrap_or_default();
        return in_child(machine, code, Dialect::Bash, args, command.stdin.as_ref());
    }
    let (file, args) = if options.has("s") { (None, rest) } else { (first, after) };
    let code = machine.code_in(command, file);
    // These flags print each line of the script.
    if let Some(file) = file.filter(|_| options.has_any_of(&["x", "v"])) {
        machine.touch(Access::Read, file);
    }
    if code.is_opaque() {
        guess::arguments(machine, args, None);
    }
    in_child(machine, &code, Dialect::Bash, args, None)
}

/// How PowerShell is given its code.
pub(super) enum Given {
    Code,
    Encoded,
    File,
    Input,
}

/// How the code is given, the arguments from there on, and the folder that it starts in.
pub(super) fn powershell_code(mut args: &[Word]) -> (Given, &[Word], Option<&Word>) {
    const WITH_VALUE: &[&str] = &[
        "executionpolicy", "ep", "windowstyle", "inputformat", "outputformat", "version",
        "configurationname", "settingsfile",
    ];
    let mut folder = None;
    while let Some((word, rest)) = args.split_first() {
        let flag = word
            .text
            .strip_prefix(['-', '/'])
            .map(|flag| flag.trim_start_matches('-').to_ascii_lowercase());
        let is = |names: &[&str]| {
            flag.as_ref().is_some_and(|flag| names.iter().any(|name| name.starts_with(flag)))
        };
        if word.text == "-"
            || (is(&["command"]) && rest.first().is_some_and(|code| code.text == "-"))
        {
            break;
        } else if is(&["commandwithargs", "cwa"]) {
            return (Given::Code, rest, folder);
        } else if is(&["encodedcommand", "ec"]) {
            return (Given::Encoded, rest, folder);
        } else if is(&["file"]) {
            return (Given::File, rest, folder);
        } else if word.text.ends_with(".ps1") {
            return (Given::File, args, folder);
        } else if flag.is_none() {
            return (Given::Code, args, folder);
        }
        let changes_dir = is(&["workingdirectory", "wd"]) && !is(&["windowstyle"]);
        folder = rest.first().filter(|_| changes_dir).or(folder);
        args = rest.get(usize::from(changes_dir || is(WITH_VALUE))..).unwrap_or_default();
    }
    (Given::Input, &[], folder)
}

fn powershell(machine: &mut Machine, command: &Command) -> Word {
    let (given, words, folder) = powershell_code(&command.args);
    if let Some(folder) = folder {
        machine.change_dir(folder);
    }
    let code = match given {
        Given::Code => Word::join(words, " "),
        Given::Encoded => words.first().and_then(decode).unwrap_or_default(),
        Given::File | Given::Input => machine.code_in(command, words.first()),
    };
    in_child(machine, &code, Dialect::PowerShell, &[], None)
}

/// `-EncodedCommand` is UTF-16 in Base64.
fn decode(encoded: &Word) -> Option<Word> {
    let bytes = base64::engine::general_purpose::STANDARD.decode(encoded.text.trim()).ok()?;
    Some(Word::literal(encoding_rs::UTF_16LE.decode(&bytes).0))
}

fn cmd(machine: &mut Machine, command: &Command) -> Word {
    // Git Bash users double the slash so that it is not taken for a path.
    let switch = command.args.iter().enumerate().find_map(|(at, word)| {
        let switch = word.text.strip_prefix('/')?.trim_start_matches('/');
        Some((at, switch.strip_prefix(['c', 'C', 'k', 'K'])?))
    });
    let code = match switch {
        None => machine.code_in(command, None),
        Some((at, "")) => cmd_line(&command.args[at + 1..]),
        Some((at, attached)) => {
            cmd_line(&[&[command.args[at].with_text(attached)], &command.args[at + 1..]].concat())
        }
    };
    in_child(machine, &code, Dialect::Cmd, &[], None)
}

/// The line that cmd runs for the arguments after `/c`. The caller quotes each one that has a blank,
/// and cmd takes the first pair off again unless it holds the path of a program.
fn cmd_line(args: &[Word]) -> Word {
    let is_program_path = |text: &str| {
        let path = text.split('"').next().unwrap_or_default();
        let mut parts = path.split(' ');
        parts.next().is_some_and(|start| start.contains(['\\', '/', '%']))
            && parts.all(|part| !part.starts_with(['-', '/', '&', '|']) && !part.contains(':'))
    };
    let quoted = |word: &Word| {
        let needs_quotes = word.text.contains(' ') && !word.text.contains('"');
        if needs_quotes { word.with_text(format!("\"{}\"", word.text)) } else { word.clone() }
    };
    let Some((first, rest)) = args.split_first() else { return Word::default() };
    // PowerShell has ended a string at `\"`, and which quotes are left depends on its version.
    if first.text.ends_with(" \\") {
        return Word::join(args, " ");
    }
    let mut line = if !rest.is_empty() && is_program_path(&first.text) {
        quoted(first)
    } else {
        first.clone()
    };
    for word in rest {
        line.append(Word::literal(" "));
        line.append(quoted(word));
    }
    if let Some(inside) = line.text.strip_prefix('"').filter(|inside| !is_program_path(inside)) {
        let (inside, after) = inside.rsplit_once('"').unwrap_or((inside, ""));
        line.text = [inside, after].concat();
    }
    line
}
