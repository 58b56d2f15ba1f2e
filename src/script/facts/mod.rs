//! Whatever can be seen in a handler's command and in the scripts that it calls.

mod code;
mod shell;
mod words;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::launch::{self, Language, Target};
use super::tools::{self, Tool};
use crate::client::document::Handler;
use crate::files;
use crate::project::Project;
use crate::shell::Word;

/// A longer script is a bundle or a program, and is only checked for being there.
pub const MAX_SCRIPT_KIB: usize = 256;
/// The most scripts, pieces of inline code included, that are read for one handler.
pub const MAX_SCRIPTS: usize = 32;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place {
    /// `None` in the handler's own command.
    pub file: Option<Rc<Path>>,
    pub line: usize,
}

#[derive(Default)]
pub struct Facts {
    pub scripts: Vec<ScriptUse>,
    pub runs: Vec<Run>,
    /// Programs that are tested for before use.
    pub probed: HashSet<String>,
    pub variables: Vec<VariableUse>,
    pub assigned: HashSet<String>,
    /// Where a script takes its data from an argument that it is not given.
    pub missing_argument: Option<Place>,
    pub reads_input: bool,
    pub opens_dev_stdin: Option<Place>,
    pub exits: Vec<Exit>,
    pub prints: Option<Place>,
    pub prints_errors: bool,
    /// The keys that are read from JSON, each with the text that names it.
    pub lookups: Vec<(String, Place)>,
    /// All names and literal text, one piece to a line.
    pub text: String,
    /// The words of `text`, in order.
    words: Vec<std::ops::Range<usize>>,
    /// Some of the code was not seen, so nothing follows from what is absent.
    pub is_partial: bool,
    /// It loads code that may define functions or add to PATH.
    pub changes_environment: bool,
    pub syntax_error: Option<(String, Place)>,
    /// Inline code whose inner double quotes the shell takes out.
    pub lost_quotes: Option<Place>,
    /// Bash's own syntax where `sh` will run it.
    pub bash_only: Option<(&'static str, Place)>,
}

pub struct ScriptUse {
    pub path: PathBuf,
    /// The word that names it, as typed.
    pub spelling: String,
    pub place: Place,
    pub language: Language,
    /// `None` if there is no such file.
    pub content: Option<Result<Vec<u8>, String>>,
    /// It is found from the working folder.
    pub is_relative: bool,
    /// The project folder in its path is not in quotes.
    pub is_unquoted: bool,
    /// It is executed itself, not through an interpreter.
    pub is_direct: bool,
    /// It runs only after a test, or has a fallback.
    pub is_optional: bool,
}

pub struct Run {
    pub program: String,
    pub words: Vec<String>,
    pub tool: Option<Tool>,
    pub place: Place,
    pub is_optional: bool,
}

pub struct VariableUse {
    pub name: String,
    pub place: Place,
    pub has_default: bool,
}

pub struct Exit {
    /// `None` if it is worked out as the script runs.
    pub code: Option<i32>,
    pub place: Place,
    /// What is printed just before.
    pub message: String,
    /// The text of the nearest condition above it.
    pub condition: String,
}

impl Facts {
    pub fn of(handler: &Handler, project: &Project) -> Self {
        let mut reader = Reader { project, facts: Self::default(), scripts_left: MAX_SCRIPTS };
        let mut scope = Scope::new(project);
        if let Some(words) = handler.exec_words() {
            let start = project.start.to_string_lossy();
            let argument = |spelling: &&str| Argument {
                word: Word::literal(spelling.replace("${CLAUDE_PROJECT_DIR}", &start)),
                spelling: (*spelling).to_owned(),
                is_unquoted: false,
            };
            reader.run(&words.iter().map(argument).collect::<Vec<_>>(), &mut scope);
        } else if let Some(command) = handler.command() {
            let is_powershell = handler.value["shell"] == "powershell";
            scope.is_posix = handler.value["shell"].is_null();
            let language = if is_powershell { Language::PowerShell } else { Language::Shell };
            reader.read(command, language, &mut scope);
        }
        reader.facts
    }

    /// Whether any of these space-separated words is a part of a name or of literal text.
    pub fn mentions(&self, any: &str) -> bool {
        any.split_whitespace().any(|word| self.text.contains(word))
    }

    /// Whether `key` stands as a word of its own, as in JSON.
    pub fn has_word(&self, key: &str) -> bool {
        self.words().any(|word| word == key)
    }

    /// Whether the word `key` is followed by `value`, as in `"decision": "block"`.
    pub fn has_pair(&self, key: &str, value: &str) -> bool {
        self.words().zip(self.words().skip(1)).any(|pair| pair == (key, value))
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(|word| &self.text[word.clone()])
    }

    pub fn exits_with(&self, code: i32) -> impl Iterator<Item = &Exit> {
        self.exits.iter().filter(move |exit| exit.code == Some(code))
    }

    pub fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.runs.iter().filter_map(|run| run.tool.as_ref())
    }

    fn note(&mut self, text: &str) {
        let mut start = self.text.len();
        for word in text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_') {
            self.words.extend((!word.is_empty()).then(|| start..start + word.len()));
            start += word.len() + 1;
        }
        self.text.extend([text, "\n"]);
    }
}

struct Reader<'a> {
    project: &'a Project,
    facts: Facts,
    scripts_left: usize,
}

/// What holds at one point of a script.
#[derive(Clone)]
struct Scope {
    place: Place,
    /// `None` after a `cd` to an unknown place.
    cwd: Option<PathBuf>,
    has_moved: bool,
    variables: Rc<HashMap<String, String>>,
    has_arguments: bool,
    has_own_input: bool,
    is_optional: bool,
    is_posix: bool,
    /// Where standard output goes: 1, 2, or 0 for anywhere else.
    output: i32,
    condition: Rc<str>,
}

struct Argument {
    word: Word,
    spelling: String,
    is_unquoted: bool,
}

impl Scope {
    fn new(project: &Project) -> Self {
        let home = project.home.iter().flat_map(|home| [("HOME", home), ("USERPROFILE", home)]);
        let folders = home.chain([("CLAUDE_PROJECT_DIR", &project.start)]);
        let variables = folders.map(|(name, path)| (name.into(), path.to_string_lossy().into()));
        Self {
            place: Place::default(),
            cwd: Some(project.start.clone()),
            has_moved: false,
            variables: Rc::new(variables.collect()),
            has_arguments: false,
            has_own_input: false,
            is_optional: false,
            is_posix: false,
            output: 1,
            condition: "".into(),
        }
    }

    fn at(&self, line: usize) -> Place {
        Place { line, ..self.place.clone() }
    }
}

impl Reader<'_> {
    fn read(&mut self, code: &str, language: Language, scope: &mut Scope) {
        if self.scripts_left == 0 || code.len() > MAX_SCRIPT_KIB << 10 {
            return self.facts.is_partial = true;
        }
        self.scripts_left -= 1;
        match language {
            Language::Shell => shell::read(self, code, scope),
            Language::Other => self.facts.is_partial = true,
            _ => code::read(self, code, language, scope),
        }
    }

    /// Notes one command, and reads the code that it starts.
    fn run(&mut self, arguments: &[Argument], scope: &mut Scope) {
        let words: Vec<_> = arguments.iter().map(|it| it.word.text.as_str()).collect();
        let Some(first) = arguments.first() else { return };
        let tool = tools::recognise(&words);
        let mut inner = Scope { is_posix: launch::program_name(words[0]) == "sh", ..scope.clone() };
        if words.iter().any(|word| word.starts_with("--directory") || word.starts_with("--cwd")) {
            inner.cwd = None;
        }
        let target = launch::target(&words);
        let (Target::Program(at) | Target::Script(at, _) | Target::Inline(at, _)) = target;
        inner.has_arguments = words.len() > at + 1;
        match (target, arguments.get(at)) {
            (Target::Inline(_, language), _) => {
                let end = if language == Language::PowerShell { words.len() } else { at + 1 };
                self.read(&words[at..end].join(" "), language, &mut inner);
            }
            (Target::Script(_, language), Some(file)) => {
                self.script(file, Some(language), &mut inner)
            }
            (_, Some(file)) if is_path(&file.word.text, &words[..at]) => {
                self.script(file, None, &mut inner);
            }
            _ => self.facts.is_partial |= tool.is_none() && !shell::is_utility(words[0]),
        }
        if first.word.known {
            self.facts.runs.push(Run {
                program: words[0].to_owned(),
                words: words.iter().map(|word| (*word).to_owned()).collect(),
                tool,
                place: scope.place.clone(),
                is_optional: scope.is_optional,
            });
        }
    }

    /// `interpreter` is `None` for a file that is executed directly.
    fn script(&mut self, file: &Argument, interpreter: Option<Language>, scope: &mut Scope) {
        // Where a hook is written with backslashes, they are separators.
        let name = &file.word.text.replace('\\', "/");
        let is_relative = !name.starts_with('/') && name.get(1..2) != Some(":");
        let base = if is_relative { scope.cwd.as_ref() } else { Some(&self.project.start) };
        let Some(base) = base.filter(|_| file.word.known && self.scripts_left > 0) else {
            return self.facts.is_partial = true;
        };
        let path = crate::project::paths::resolve(name, base, crate::project::paths::Flavour::HOST);
        let content = content_of(&path, interpreter);
        let text = content.iter().flatten().find_map(|bytes| files::decode(bytes, &path).ok());
        let text = text.filter(|text| !text.is_empty()).map(|text| text.replace("\r\n", "\n"));
        let language = interpreter
            .unwrap_or_else(|| Language::of_executable(name, text.as_deref().unwrap_or("")));
        self.facts.scripts.push(ScriptUse {
            path: path.clone(),
            spelling: file.spelling.clone(),
            place: scope.place.clone(),
            language,
            content,
            is_relative: is_relative && !scope.has_moved,
            is_unquoted: file.is_unquoted,
            is_direct: interpreter.is_none(),
            is_optional: scope.is_optional,
        });
        // Someone else's program says nothing about this hook.
        let is_installed = path.iter().any(|name| name == "node_modules" || name == ".venv");
        let Some(text) = text.filter(|_| !is_installed) else {
            return self.facts.is_partial = true;
        };
        if interpreter.is_none() {
            scope.is_posix = launch::shebang(&text).is_none_or(|line| line.trim().ends_with("/sh"));
            let line: Vec<_> =
                launch::shebang(&text).unwrap_or_default().split_whitespace().collect();
            if let ["/usr/bin/env", "-S", program, ..] | ["/usr/bin/env", program, ..] = line[..] {
                let place = Place { file: Some(path.as_path().into()), line: 1 };
                let (program, words) = (program.to_owned(), vec![program.to_owned()]);
                self.facts.runs.push(Run {
                    program,
                    words,
                    tool: None,
                    place,
                    is_optional: scope.is_optional,
                });
            }
        }
        let caller =
            std::mem::replace(&mut scope.place, Place { file: Some(path.into()), line: 1 });
        self.read(&text, language, scope);
        scope.place = caller;
    }
}

/// After `npx` or `uvx`, a name with a slash is a package.
fn is_path(word: &str, wrappers: &[&str]) -> bool {
    let names_package =
        wrappers.iter().any(|it| crate::shell::among("npx bunx uvx pipx dlx tool", it));
    word.contains(['/', '\\']) && (!names_package || word.starts_with(['.', '/']))
}

/// Empty for what is there but is not for reading: a large program, or a package's folder.
fn content_of(path: &Path, interpreter: Option<Language>) -> Option<Result<Vec<u8>, String>> {
    let is_large = |file: std::fs::Metadata| file.len() > (MAX_SCRIPT_KIB << 10) as u64;
    let may_be_package = matches!(interpreter, Some(Language::Python | Language::JavaScript));
    let completed = ["js", "exe", "cmd"].iter().any(|it| path.with_added_extension(it).is_file());
    if path.metadata().is_ok_and(is_large)
        || (may_be_package && path.is_dir())
        || (completed && !path.exists())
    {
        return Some(Ok(Vec::new()));
    }
    files::read(path).map_err(|error| error.root_cause().to_string()).transpose()
}
