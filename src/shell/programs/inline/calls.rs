//! The calls in inline code that start programs or touch files.

use super::tokens::{self, Token};
use crate::shell::machine::Machine;
use crate::shell::programs::{Transfer, execute, transfer};
use crate::shell::{Access, Dialect, Word, among};

const RUNS: &str = "system popen Popen exec execSync execFile execFileSync execvp spawn spawnSync run call check_call \
    check_output getoutput getstatusoutput shell_exec passthru execute capture2 capture3 Command qx";
const DELETES_TREE: &str =
    "rmtree remove_tree rm_rf rm_r remove_dir remove_entry removeSync emptyDirSync rimraf";
const DELETES: &str = "unlink unlinkSync rm rmSync rmdir rmdirSync";
const WRITES: &str = "writeFile writeFileSync appendFile appendFileSync createWriteStream writeTextFile \
    writeTextFileSync write_text write_bytes file_put_contents";
const READS: &str = "readFile readFileSync createReadStream readTextFile readTextFileSync read_text read_bytes \
    file_get_contents readfile dotenv_values";
const COPIES: &str = "copy copy2 copyfile copytree cp copyFile copyFileSync cpSync";
const MOVES: &str = "move mv rename renameSync replace";
/// What stands before a name such as `remove` or `copy` when it is about files.
const FILE_MODULES: &str = "os shutil fs File FileUtils IO Bun Deno";
/// Code with one of these names deletes a folder of its own making.
const MAKES_TEMP_FOLDER: &str =
    "tempfile mkdtemp mkdtempSync tmpdir mktmpdir tempdir makeTempDir sys_get_temp_dir";
/// How far a call's arguments are followed.
const MAX_TOKENS: usize = 64;

/// Follows `code` on behalf of the interpreter at `index`.
pub(super) fn skim(machine: &mut Machine, index: usize, language: &str, code: &str) {
    machine.spend(code.len());
    let tokens = tokens::read(code, among("perl php", language));
    let has_temp_folder = mentions(&tokens, MAKES_TEMP_FOLDER) || code.contains("/tmp");
    let mut skimmer = Skimmer { machine, index, language, has_temp_folder };
    for at in 0..tokens.len() {
        if skimmer.machine.stopped() {
            break;
        }
        skimmer.step(&tokens[..at], &tokens[at..]);
    }
}

struct Skimmer<'s, 'a> {
    machine: &'s mut Machine<'a>,
    index: usize,
    language: &'s str,
    has_temp_folder: bool,
}

impl Skimmer<'_, '_> {
    fn step(&mut self, before: &[Token], here: &[Token]) {
        use Token::{Backticks, Mark, Name, Text};
        match (self.language, here) {
            (_, [Backticks(code), ..])
            | ("awk", [Text(code), Mark('|'), Name("getline"), ..] | [Mark('|'), Text(code), ..])
            | ("node", [Name("Bun" | "await"), Mark('$'), Text(code), ..])
            | ("node", [Name("Bun"), Mark('.'), Mark('$'), Text(code), ..])
            | (_, [Name("do"), Name("shell"), Name("script"), Text(code), ..]) => self.run(&[code]),
            ("awk", [Text(code), Mark('|'), Text(shell), ..]) if among("sh bash", shell) => {
                self.run(&[code])
            }
            ("awk", [Name("system"), Mark('('), Mark('$'), ..]) => {
                self.machine.script.commands[self.index].runs_input = true;
            }
            ("awk", [Mark('>'), Text(file), ..]) if prints(before) => {
                self.machine.touch(self.index, Access::Write, &Word::literal(file.as_str()), false);
            }
            (_, [Name(function), Mark('(') | Text(_), ..]) => {
                self.call(function, before, &here[1..])
            }
            _ => {}
        }
    }

    fn call(&mut self, function: &str, before: &[Token], after: &[Token]) {
        use Token::{Mark, Name, Text};
        let arguments = match before {
            [.., Name("def" | "function" | "sub")] => return,
            // `Path("x").write_text(…)` names its file first.
            [.., Name("Path"), Mark('('), Text(_), Mark(')'), Mark('.')] => {
                &before[before.len() - 3..]
            }
            [.., Text(_), Mark('.')] if is_path_method(function) => {
                &before[before.len() - 2..][..1]
            }
            _ if is_path_method(function) => return,
            _ => arguments(after),
        };
        let texts: Vec<_> = arguments.iter().filter_map(Token::text).collect();
        let on_files =
            matches!(before, [.., Name(module), Mark('.')] if among(FILE_MODULES, module));
        let is_method = matches!(before, [.., Mark('.')]);
        if !is_method && (function == "eval" || (function, self.language) == ("exec", "python")) {
            self.evaluate(arguments);
        } else if among(RUNS, function) {
            self.run(&texts);
        } else if let [Text(source), Mark(','), Text(target)] = arguments
            && let Some(how) =
                transfer_by(function).filter(|_| on_files || function.ends_with("Sync"))
        {
            let [source, target] = [source, target].map(Word::literal);
            transfer(self.machine, self.index, &[&source], &target, how);
        } else if let Some((kind, recursive)) = access_by(function, on_files, arguments, &texts) {
            let unknown = || (recursive && !self.has_temp_folder).then(|| Word::unknown("$value"));
            if let Some(file) = file_in(self.machine, arguments, &texts).or_else(unknown) {
                self.machine.touch(self.index, kind, &file, recursive);
            }
        }
    }

    fn evaluate(&mut self, arguments: &[Token]) {
        if mentions(arguments, "urlopen requests httpx fetch") {
            self.machine.script.commands[self.index].runs_download = true;
        } else if let [Token::Text(code), ..] = arguments {
            self.machine.nested(|machine| {
                skim(machine, self.index, self.language, code);
                Word::default()
            });
        }
    }

    /// One string is shell code; several are a program and its arguments.
    fn run(&mut self, texts: &[&str]) {
        self.machine.isolated(|machine| match texts {
            [] => Word::default(),
            [code, rest @ ..] if rest.is_empty() || code.contains(' ') => {
                // What follows a trailing blank is joined on at run time.
                let code =
                    if code.ends_with(' ') { format!("{code}$value") } else { (*code).to_owned() };
                execute(machine, self.index, &Word::literal(code), Dialect::Bash, None)
            }
            _ => machine.nested(|machine| {
                machine.call(texts.iter().copied().map(Word::literal).collect(), None)
            }),
        });
    }
}

fn is_path_method(function: &str) -> bool {
    among("write_text write_bytes read_text read_bytes", function)
}

fn transfer_by(function: &str) -> Option<Transfer> {
    let copies = among(COPIES, function).then_some(Transfer::Copy);
    copies.or(among(MOVES, function).then_some(Transfer::Move))
}

/// What the function does to its file, and whether it goes into folders.
fn access_by(
    function: &str,
    on_files: bool,
    arguments: &[Token],
    texts: &[&str],
) -> Option<(Access, bool)> {
    let is =
        |always, if_on_files| among(always, function) || (on_files && among(if_on_files, function));
    let opens = is("open openSync fopen", "");
    let mode_writes =
        texts.get(1).is_some_and(|mode| mode.len() < 4 && mode.contains(['w', 'a', 'x', '+']));
    if is(DELETES_TREE, "") {
        Some((Access::Delete, true))
    } else if is(DELETES, "remove delete") {
        Some((Access::Delete, mentions(arguments, "recursive")))
    } else if is(WRITES, "write") || (opens && mode_writes) {
        Some((Access::Write, false))
    } else {
        (opens || is(READS, "read readlines file")).then_some((Access::Read, false))
    }
}

/// The file that a call's first argument names, if it is a literal or lies in the home folder.
fn file_in(machine: &mut Machine, arguments: &[Token], texts: &[&str]) -> Option<Word> {
    use Token::{Mark, Name, Text};
    let home = machine.variable("HOME").unwrap_or_else(|| Word::unknown("~"));
    Some(match (arguments, texts) {
        (_, [path, ..]) if path.starts_with('~') => home.child(&Word::literal(&path[1..])),
        (_, [] | ["HOME"]) if mentions(arguments, "home homedir HOME environ ENV") => home,
        (_, [path, ..]) if mentions(arguments, "home homedir HOME") => {
            home.child(&Word::literal(*path))
        }
        ([Text(path), rest @ ..] | [Name("Path"), Mark('('), Text(path), rest @ ..], _)
            if matches!(rest, [] | [Mark(',' | ')'), ..]) =>
        {
            Word::literal(path.as_str())
        }
        _ => return None,
    })
}

fn mentions(tokens: &[Token], names: &str) -> bool {
    tokens.iter().any(|token| matches!(token, Token::Name(name) if among(names, name)))
}

/// Whether these tokens end inside an awk `print` statement, where `>` redirects.
fn prints(before: &[Token]) -> bool {
    let in_statement = |token: &&Token| !matches!(token, Token::Mark('{' | '}' | ';'));
    let mut statement = before.iter().rev().take(MAX_TOKENS).take_while(in_statement);
    statement.any(|token| matches!(token, Token::Name("print" | "printf")))
}

/// The tokens inside a call's parentheses, or up to the statement's end if it has none.
fn arguments<'t, 's>(after: &'t [Token<'s>]) -> &'t [Token<'s>] {
    let after = &after[..after.len().min(MAX_TOKENS)];
    let Some((Token::Mark('('), inside)) = after.split_first() else {
        let is_listed = |token: &&Token| matches!(token, Token::Text(_) | Token::Mark(','));
        return &after[..after.iter().take_while(is_listed).count()];
    };
    let mut depth = 1;
    let end = inside.iter().position(|token| {
        depth += i32::from(*token == Token::Mark('(')) - i32::from(*token == Token::Mark(')'));
        depth == 0
    });
    &inside[..end.unwrap_or(inside.len())]
}
