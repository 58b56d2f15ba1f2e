//! The calls in inline code that start programs or touch files.

use super::queries;
use super::tokens::{self, MAX_TOKENS, Token, arguments, mentions};
use crate::shell::machine::Machine;
use crate::shell::programs::{Transfer, execute, transfer};
use crate::shell::{Access, Dialect, Word};
use crate::text::among;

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

/// Follows `code` on behalf of the interpreter at `index`.
pub(super) fn skim(machine: &mut Machine, index: usize, language: &str, code: &str) {
    machine.spend(code.len());
    let tokens = tokens::read(code, among("perl php", language));
    let has_temp_folder = mentions(&tokens, MAKES_TEMP_FOLDER) || code.contains("/tmp");
    for query in queries::find(&tokens, has_temp_folder) {
        machine.query(index, &query);
    }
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
            (
                "awk",
                [Name("getline"), Mark('<'), Text(file), ..]
                | [Name("getline"), _, Mark('<'), Text(file), ..],
            ) => {
                self.machine.touch(self.index, Access::Read, &Word::literal(file.as_str()), false);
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
            // A definition, or a method of a regular expression.
            [.., Name("def" | "function" | "sub")] | [.., Mark('/'), Mark('.')] => return,
            // `Path("x").write_text(…)` names its file first.
            [.., Name("Path"), Mark('('), Text(_), Mark(')'), Mark('.')] => {
                &before[before.len() - 3..]
            }
            [.., Text(_), Mark('.')] if is_path_method(function) => {
                &before[before.len() - 2..][..1]
            }
            [.., Mark('/'), Text(_), Mark(')'), Mark('.')] if is_path_method(function) => {
                let mut path = before[..before.len() - 2].rsplit(|token| !is_path_part(token));
                let start = before.len() - 2 - path.next().map_or(0, <[_]>::len);
                &before[start.saturating_sub(3)..before.len() - 2]
            }
            _ if is_path_method(function) => return,
            _ => arguments(after),
        };
        let texts: Vec<_> = arguments.iter().filter_map(Token::text).collect();
        let on_files =
            matches!(before, [.., Name(module), Mark('.')] if among(FILE_MODULES, module));
        let list = || match arguments {
            [Name(name)] | [Name(name), Mark(','), ..] => tokens::listed(before, name),
            _ => None,
        };
        let is_method = matches!(before, [.., Mark('.')]);
        if !is_method && (function == "eval" || (function, self.language) == ("exec", "python")) {
            self.evaluate(arguments);
        } else if among(RUNS, function) {
            self.run(&list().unwrap_or(texts));
        } else if let Some(folders) = among(DELETES_TREE, function).then(list).flatten() {
            let folders: Vec<_> = folders.into_iter().map(Word::literal).collect();
            self.machine.touch_all(self.index, Access::Delete, &folders, true);
        } else if let [Text(source), Mark(','), Text(target)] = arguments
            && let Some(how) =
                transfer_by(function).filter(|_| on_files || function.ends_with("Sync"))
        {
            let [source, target] = [source, target].map(Word::literal);
            transfer(self.machine, self.index, &[&source], &target, how);
        } else if let Some((kind, recursive)) = access_by(function, on_files, arguments, &texts) {
            let unknown = || (recursive && !self.has_temp_folder).then(|| Word::unknown("$value"));
            let may_join = !recursive && !self.has_temp_folder;
            let joined = may_join.then(|| joined_path(self.machine, arguments)).flatten();
            let file = joined.or_else(|| file_in(self.machine, arguments, &texts));
            if let Some(file) = file.or_else(unknown) {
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

fn is_path_part(token: &Token) -> bool {
    matches!(token, Token::Text(_) | Token::Mark('/'))
}

/// The file that `join(folder, "a", "b")` or `folder / "a" / "b"` names.
fn joined_path(machine: &mut Machine, tokens: &[Token]) -> Option<Word> {
    use Token::{Mark, Name, Text};
    let call = tokens.iter().take(5).position(|token| matches!(token, Name("join" | "resolve")));
    let parts = match call {
        Some(at) => arguments(&tokens[at + 1..]),
        None => {
            tokens.split(|token| *token == Mark(',')).next().filter(|it| it.contains(&Mark('/')))?
        }
    };
    let is_literal = |token: &&Token| matches!(token, Text(_) | Mark(',' | '/'));
    let (base, names) =
        parts.split_at(parts.len() - parts.iter().rev().take_while(is_literal).count());
    let names: Vec<_> = names.iter().filter_map(Token::text).collect();
    let path = Word::literal(names.join("/"));
    Some(match base {
        _ if names.is_empty() || path.text.starts_with('~') => return None,
        [] => path,
        _ if mentions(base, "home homedir") => machine.variable("HOME")?.child(&path),
        _ if mentions(base, "getcwd cwd __dirname") => path,
        _ => Word::unknown("$value").child(&path),
    })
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

/// Whether these tokens end inside an awk `print` statement, where `>` redirects.
fn prints(before: &[Token]) -> bool {
    let in_statement = |token: &&Token| !matches!(token, Token::Mark('{' | '}' | ';'));
    let mut statement = before.iter().rev().take(MAX_TOKENS).take_while(in_statement);
    statement.any(|token| matches!(token, Token::Name("print" | "printf")))
}
