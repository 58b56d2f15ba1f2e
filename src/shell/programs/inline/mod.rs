//! Inline code for interpreters. Only calls with literal arguments are understood.

mod tokens;

use self::tokens::Token;
use super::{among, files, shells};
use crate::shell::machine::Machine;
use crate::shell::{Access, Command, Dialect, Options, Origin, Word};

/// Names and option specs. The flag named `code` holds the program.
const INTERPRETERS: &[(&str, &str)] = &[
    ("python py pypy", "c|code= m|module= W= X="),
    ("node nodejs bun tsx ts-node", "e|eval|code= p|print r|require= import= input-type="),
    ("perl ruby", "e|E|code= i? I= M? m? r? F? 0? C? x?"),
    ("php", "r|code= d="),
    ("lua luajit rscript osascript julia", "e|code="),
    ("deno", ""),
    ("awk gawk mawk nawk", "e|source|code= f|module= F= v= i="),
];

const RUNS: &str = "system popen Popen exec execSync execFile execFileSync execvp spawn spawnSync run call check_call \
    check_output getoutput getstatusoutput shell_exec passthru execute capture2 capture3 Command qx";
const DELETES_TREE: &str =
    "rmtree remove_tree rm_rf rm_r remove_dir remove_entry removeSync emptyDirSync rimraf";
const DELETES: &str = "remove unlink unlinkSync rm rmSync rmdir rmdirSync delete";
const WRITES: &str = "writeFile writeFileSync appendFile appendFileSync createWriteStream writeTextFile \
    writeTextFileSync write_text write_bytes file_put_contents";
const READS: &str = "readFile readFileSync createReadStream readTextFile readTextFileSync read_text read_bytes \
    file_get_contents readfile dotenv_values";
/// How far a call's arguments are followed.
const MAX_TOKENS: usize = 64;

pub(super) fn follow(machine: &mut Machine, command: &Command, index: usize) -> Option<Word> {
    let name = command.program.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.');
    let (names, spec) = INTERPRETERS.iter().find(|(names, _)| among(names, name))?;
    let (options, rest) = Options::leading(&command.args, spec);
    let awk = names.starts_with("awk");
    let code = match rest {
        _ if options.has("code") => Word::join(options.values("code"), "\n"),
        _ if options.has("module") => return None,
        [code, ..] if awk || options.has("print") => code.clone(),
        [verb, code, ..] if name == "deno" && verb.text == "eval" => code.clone(),
        [verb, ..] if name == "bun" && among("x exec", &verb.text) => return None,
        _ => shells::script(machine, command, rest.first()),
    };
    machine.script.commands[index].runs_download =
        code.origin == Origin::Download && code.text.starts_with(['$', '`']);
    machine.script.commands[index].inline |= !code.is_opaque();
    machine.spend(code.size());
    let tokens = tokens::read(&code.text, among("perl ruby php", name));
    machine.isolated(|machine| {
        machine.context.inline = true;
        for (at, token) in tokens.iter().enumerate() {
            match (token, &tokens[at + 1..]) {
                _ if machine.stopped() => break,
                (Token::Backticks(code), _) => run(machine, index, &[code]),
                (Token::Text(code), [Token::Mark('|'), Token::Name("getline"), ..])
                | (Token::Mark('|'), [Token::Text(code), ..])
                    if awk =>
                {
                    run(machine, index, &[code]);
                }
                (Token::Name("system"), [Token::Mark('('), Token::Mark('$'), ..]) if awk => {
                    machine.script.commands[index].runs_input = true
                }
                (Token::Mark('>'), [Token::Text(file), ..]) if awk && prints(&tokens[..at]) => {
                    machine.touch(index, Access::Write, &Word::literal(file.as_str()), false);
                }
                (Token::Name(function), after) => {
                    call(machine, index, function, &tokens[..at], after)
                }
                _ => {}
            }
        }
    });
    files::record(machine, command, index);
    Some(Word::opaque(Origin::Plain))
}

/// Whether these tokens end inside an awk `print` statement, where `>` redirects.
fn prints(before: &[Token]) -> bool {
    let mut statement = before
        .iter()
        .rev()
        .take(MAX_TOKENS)
        .take_while(|token| !matches!(token, Token::Mark('{' | '}' | ';')));
    statement.any(|token| matches!(token, Token::Name("print" | "printf")))
}

fn call(machine: &mut Machine, index: usize, function: &str, before: &[Token], after: &[Token]) {
    if !matches!(after.first(), Some(Token::Mark('(') | Token::Text(_))) {
        return;
    }
    let arguments = match before {
        // `Path("x").write_text(…)` names its file first.
        [
            ..,
            Token::Name("Path"),
            Token::Mark('('),
            Token::Text(_),
            Token::Mark(')'),
            Token::Mark('.'),
        ] => &before[before.len() - 3..],
        _ if among("write_text write_bytes read_text read_bytes", function) => return,
        _ => arguments(after),
    };
    let texts: Vec<_> = arguments.iter().filter_map(Token::text).collect();
    if among(RUNS, function) {
        return run(machine, index, &texts);
    }
    let mentions = |names| {
        arguments.iter().any(|token| matches!(token, Token::Name(name) if among(names, name)))
    };
    let on_files = matches!(before, [.., Token::Name("File" | "IO" | "Bun"), Token::Mark('.')]);
    let (kind, recursive) = match function {
        _ if among(DELETES_TREE, function) => (Access::Delete, true),
        "remove" | "delete"
            if !matches!(
                before,
                [.., Token::Name("os" | "File" | "Deno" | "fs"), Token::Mark('.')]
            ) =>
        {
            return;
        }
        _ if among(DELETES, function) => (Access::Delete, mentions("recursive")),
        _ if among(WRITES, function) || (on_files && function == "write") => (Access::Write, false),
        _ if among(READS, function) || (on_files && among("read readlines file", function)) => {
            (Access::Read, false)
        }
        "open" | "openSync" | "fopen"
            if texts
                .get(1)
                .is_some_and(|mode| mode.len() < 4 && mode.contains(['w', 'a', 'x', '+'])) =>
        {
            (Access::Write, false)
        }
        "open" | "openSync" | "fopen" => (Access::Read, false),
        _ => return,
    };
    let home = machine.variable("HOME").unwrap_or_else(|| Word::unknown("~"));
    let file = match (arguments, texts.as_slice()) {
        (_, [path, ..]) if path.starts_with('~') => home.child(&Word::literal(&path[1..])),
        (_, [] | ["HOME"]) if mentions("home homedir HOME environ ENV") => home,
        (_, [path, ..]) if mentions("home homedir HOME") => home.child(&Word::literal(*path)),
        (
            [Token::Text(path), rest @ ..]
            | [Token::Name("Path"), Token::Mark('('), Token::Text(path), rest @ ..],
            _,
        ) if matches!(rest, [] | [Token::Mark(',' | ')'), ..]) => Word::literal(path.as_str()),
        _ => return,
    };
    machine.touch(index, kind, &file, recursive);
}

/// The tokens inside a call's parentheses, or up to the statement's end if it has none.
fn arguments<'t, 's>(after: &'t [Token<'s>]) -> &'t [Token<'s>] {
    let after = &after[..after.len().min(MAX_TOKENS)];
    let Some((Token::Mark('('), inside)) = after.split_first() else {
        return &after[..after
            .iter()
            .take_while(|token| matches!(token, Token::Text(_) | Token::Mark(',')))
            .count()];
    };
    let mut depth = 1;
    let end = inside.iter().position(|token| {
        depth += i32::from(*token == Token::Mark('(')) - i32::from(*token == Token::Mark(')'));
        depth == 0
    });
    &inside[..end.unwrap_or(inside.len())]
}

/// One string is shell code; several are a program and its arguments.
fn run(machine: &mut Machine, index: usize, texts: &[&str]) {
    machine.isolated(|machine| match texts {
        [] => Word::default(),
        [code, rest @ ..] if rest.is_empty() || code.contains(' ') => {
            // What follows a trailing blank is joined on at run time.
            let code =
                if code.ends_with(' ') { format!("{code}$value") } else { (*code).to_owned() };
            shells::execute(machine, index, &Word::literal(code), Dialect::Bash, None)
        }
        _ => machine.nested(|machine| {
            machine.call(texts.iter().copied().map(Word::literal).collect(), None)
        }),
    });
}
