//! What a program prints, where that can be told from its words and input.

use base64::Engine;

use super::listing;
use crate::shell::machine::Machine;
use crate::shell::model::{Command, Dialect, Origin, ParsedOptions, Word, file_name, unescape};

const DOWNLOADERS: &[&str] =
    &["curl", "wget", "fetch", "http", "https", "xh", "aria2c", "nc", "ncat"];
/// Programs that pass on some of the lines they get, unchanged.
const FILTERS: &[&str] = &["sort", "uniq", "head", "tail", "grep", "egrep", "rg", "tac", "shuf"];

/// After these, a list of files still names the same ones, or some of them.
const KEEP_NAMES: &[&str] = &["sort", "uniq", "tac", "tr", "head", "tail", "shuf"];

pub(super) fn predict(machine: &mut Machine, command: &Command) -> Word {
    known(machine, command).unwrap_or_else(|| {
        match command.stdin.as_ref().map(|input| &input.origin) {
            _ if DOWNLOADERS.contains(&command.program.as_str()) => {
                Word::opaque_from(Origin::Download)
            }
            Some(Origin::Download) => Word::opaque_from(Origin::Download),
            Some(Origin::List(items)) if FILTERS.contains(&command.program.as_str()) => {
                Word::list(items.iter().map(Word::narrowed).collect())
            }
            Some(listing @ Origin::Listing(_))
                if KEEP_NAMES.contains(&command.program.as_str()) =>
            {
                Word::opaque_from(listing.clone())
            }
            // Any of these lines may come out, which matters if a shell reads them.
            Some(Origin::Plain) if FILTERS.contains(&command.program.as_str()) => {
                Word::join([&Word::opaque()].into_iter().chain(&command.stdin), "\n")
            }
            _ => Word::opaque(),
        }
    })
}

fn known(machine: &mut Machine, command: &Command) -> Option<Word> {
    let options = |spec| ParsedOptions::read(&command.args, spec);
    let operand = || options("").operands.first().copied();
    match command.program.as_str() {
        "echo" => Some(echo(command)),
        "printf" => printf(machine, ParsedOptions::leading(&command.args, "").1),
        "cat" if command.args.iter().all(|word| word.text == "-") => command.stdin.clone(),
        "cat" => Some(command.args.iter().fold(Word::default(), |mut all, file| {
            all.append(machine.content(file));
            all
        })),
        "grep" | "egrep" | "fgrep" | "rg" => listing::of_search(command),
        "tee" => command.stdin.clone(),
        "ls" if command.args.iter().any(|word| word.glob) => {
            let options = options("a A d t r 1");
            let lists_names = options.are_all_in("a A d t r 1");
            lists_names.then(|| Word::list(options.operands.into_iter().cloned().collect()))
        }
        "pwd" => machine.variable("PWD"),
        "whoami" => machine.variable("USER"),
        "which" | "command" => operand().cloned(),
        "realpath" | "readlink" => Some(Word::literal(machine.path(operand()?)?.to_string_lossy())),
        "dirname" => operand().filter(|path| path.known).map(|path| {
            match path.text.trim_end_matches('/').rsplit_once('/') {
                Some((parent, _)) => path.with_text(if parent.is_empty() { "/" } else { parent }),
                None => Word::literal("."),
            }
        }),
        "basename" if command.args.len() == 1 => {
            operand().map(|path| path.with_text(file_name(&path.text)))
        }
        "mktemp" => {
            // The real name is random. This one is as good for telling where the file lives.
            let options = options("p= tmpdir? suffix=");
            let name = Word::literal(format!("tmp.{}", machine.script.commands.len()));
            let dir = options.value("p").or(options.value("tmpdir")).cloned();
            match options.operands.first() {
                Some(template) if !options.has_any_of(&["t", "p", "tmpdir"]) => {
                    Some(Word::join([*template, &name], ""))
                }
                _ => Some(dir.or_else(|| machine.variable("TMPDIR"))?.child(&name)),
            }
        }
        "base64" if options("d|D|decode").has("decode") => {
            let input = command.stdin.as_ref().filter(|input| input.known)?;
            let encoded: String = input.text.split_whitespace().collect();
            let bytes = base64::engine::general_purpose::STANDARD.decode(encoded).ok()?;
            Some(Word::literal(String::from_utf8_lossy(&bytes)))
        }
        _ => None,
    }
}

fn echo(command: &Command) -> Word {
    let is_flag = |word: &&Word| {
        let letters = word.text.strip_prefix('-').filter(|_| command.dialect == Dialect::Bash);
        letters.is_some_and(|letters| {
            !letters.is_empty() && letters.chars().all(|letter| "neE".contains(letter))
        })
    };
    let (flags, words) = command.args.split_at(command.args.iter().take_while(is_flag).count());
    let has = |letter| flags.iter().any(|flag| flag.text.contains(letter));
    let mut line = Word::join(words, " ");
    if has('e') {
        line.text = unescape(&line.text);
    }
    if !has('n') {
        line.text.push('\n');
    }
    line
}

pub(super) fn printf(machine: &mut Machine, args: &[Word]) -> Option<Word> {
    let (format, values) = args.split_first()?;
    let (mut output, mut values) = (Word::default(), values.iter());
    loop {
        machine.charge(format.size());
        let (before, mut rest) = (values.len(), format.text.as_str());
        while let Some((text, directive)) = rest.split_once('%') {
            output.append(format.with_text(unescape(text)));
            let (kind, after) = directive.split_at_checked(1)?;
            let value = match kind {
                "%" => Word::literal("%"),
                _ => values.next().cloned().unwrap_or_default(),
            };
            output.append(match kind {
                "%" | "s" | "d" => value,
                "q" => value.with_text(value.in_single_quotes()),
                "b" => value.with_text(unescape(&value.text)),
                _ => return None,
            });
            rest = after;
        }
        output.append(format.with_text(unescape(rest)));
        // The format repeats while it uses up values.
        if values.len() == 0 || values.len() == before || machine.stopped() {
            return Some(output);
        }
    }
}
