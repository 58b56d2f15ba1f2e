//! The facts of a shell script.

use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;

use super::{Argument, Exit, Reader, Scope};
use crate::script::launch::{self, Language};
use crate::shell::among;
use crate::shell::outline::{self, Assignment, Node, Phrase, Piece, Redirect, Statement};

const BUILTINS: &str = "echo printf read set shopt trap test [ true false : exit return break \
    continue shift unset wait cd pushd popd type hash umask mapfile readarray let getopts disown \
    kill pwd alias ulimit jobs builtin unalias";
/// Programs that neither speak to the client nor decide for the hook.
const UTILITIES: &str = "cat grep egrep sed awk tr cut head tail sort uniq wc date mkdir touch rm \
    cp mv ls find dirname basename realpath readlink tee sleep jq git mktemp stat which xargs \
    osascript notify-send afplay paplay say terminal-notifier uname";

pub fn is_utility(program: &str) -> bool {
    among(UTILITIES, program)
}

pub fn read(reader: &mut Reader, code: &str, scope: &mut Scope) {
    match outline::read(code) {
        Ok(block) => {
            let is_file = scope.place.file.is_some() && scope.place.line == 1;
            let mut walk =
                Walk { reader, is_file, functions: HashSet::new(), message: String::new() };
            walk.block(&block, scope);
        }
        Err(error) => {
            reader.facts.is_partial = true;
            if !error.is_our_limit {
                reader.facts.syntax_error.get_or_insert((error.cause, scope.at(error.line)));
            }
        }
    }
}

pub struct Walk<'r, 'a> {
    pub reader: &'r mut Reader<'a>,
    /// If not, the code is an argument, and its lines are not the file's.
    is_file: bool,
    functions: HashSet<String>,
    /// What the statements just before printed.
    pub message: String,
}

impl Walk<'_, '_> {
    pub fn block(&mut self, block: &[Statement], scope: &mut Scope) {
        block.iter().for_each(|statement| self.statement(statement, scope));
    }

    /// A block that runs only if a test with this text allows it.
    fn branch(&mut self, block: &[Statement], condition: &str, scope: &mut Scope) {
        let mut inner = Scope { is_optional: true, condition: condition.into(), ..scope.clone() };
        self.message.clear();
        self.block(block, &mut inner);
        self.message.clear();
        if inner.cwd != scope.cwd {
            scope.cwd = None;
        }
        if !Rc::ptr_eq(&inner.variables, &scope.variables) {
            Rc::make_mut(&mut scope.variables)
                .retain(|name, it| inner.variables.get(name) == Some(it));
        }
    }

    /// The start of the text that `visit` comes across.
    fn text_of(&mut self, visit: impl FnOnce(&mut Self)) -> String {
        let start = self.reader.facts.text.len();
        visit(self);
        let text = &self.reader.facts.text[start..];
        text[..text.floor_char_boundary(500)].to_owned()
    }

    fn statement(&mut self, statement: &Statement, scope: &mut Scope) {
        if self.is_file {
            scope.place.line = statement.line;
        }
        let outer = (scope.output, scope.has_own_input);
        let given =
            self.text_of(|walk| statement.redirects.iter().for_each(|it| walk.redirect(it, scope)));
        match &statement.node {
            Node::Simple { assignments, words } => {
                assignments.iter().for_each(|assignment| self.assign(assignment, scope));
                self.simple(words, &given, scope);
            }
            Node::Pipeline(stages) => {
                for (at, stage) in stages.iter().enumerate() {
                    let output = if at + 1 == stages.len() { scope.output } else { 0 };
                    let has_own_input = scope.has_own_input || at > 0;
                    self.statement(stage, &mut Scope { output, has_own_input, ..scope.clone() });
                }
            }
            Node::Chain(links) => self.chain(links, scope),
            Node::If(branches) => {
                let mut condition = String::new();
                for (test, body) in branches {
                    if !test.is_empty() {
                        condition = self.text_of(|walk| walk.branch(test, "", scope));
                    }
                    self.branch(body, &condition, scope);
                }
            }
            Node::Case { subject, arms } => {
                let condition = format!("case {}", subject.source);
                self.expand(subject, scope);
                for (patterns, body) in arms {
                    patterns.iter().for_each(|pattern| drop(self.expand(pattern, scope)));
                    self.branch(body, &condition, scope);
                }
            }
            Node::For { name, items, body } => {
                items.iter().for_each(|item| drop(self.expand(item, scope)));
                self.set(name, None, scope);
                self.branch(body, "", scope);
            }
            Node::While { condition, body } => {
                self.block(condition, scope);
                self.branch(body, "", scope);
            }
            Node::Group { body, is_subshell: true } => self.block(body, &mut scope.clone()),
            Node::Group { body, .. } => self.block(body, scope),
            Node::Test(words) => {
                self.bash_only("[[ … ]]", scope);
                words.iter().for_each(|word| drop(self.expand(word, scope)));
            }
            Node::Function { name, body } => {
                self.functions.insert(name.clone());
                // Where its output goes depends on the caller.
                let mut inner = Scope { has_arguments: true, output: 0, ..scope.clone() };
                self.branch(std::slice::from_ref(body), "", &mut inner);
            }
            Node::Other(inside) => self.branch(inside, "", scope),
        }
        (scope.output, scope.has_own_input) = outer;
    }

    fn chain(&mut self, links: &[(bool, Statement)], scope: &mut Scope) {
        let is_plain = |statement: &Statement, names| match &statement.node {
            Node::Simple { words, .. } => words.first().is_none_or(|it| among(names, &it.source)),
            _ => false,
        };
        let has_fallback = links.iter().any(|(and, it)| !and && !is_plain(it, "true : exit echo"));
        let outer = (scope.is_optional, scope.condition.clone());
        scope.is_optional |= has_fallback;
        let mut is_tested = false;
        for (_, link) in links {
            let text = self.text_of(|walk| walk.statement(link, scope));
            if !is_plain(link, "cd echo printf cat mkdir source .") {
                (scope.is_optional, scope.condition) = (true, text.into());
            }
            is_tested |= matches!(link.node, Node::Test(_)) || is_plain(link, "[ test");
        }
        // After `[ -f x ] || exit`, the rest runs only if the test allows it.
        let leaves = links.last().is_some_and(|(_, last)| is_plain(last, "exit"));
        (scope.is_optional, scope.condition) = (outer.0 || (is_tested && leaves), outer.1);
    }

    fn redirect(&mut self, redirect: &Redirect, scope: &mut Scope) {
        match redirect {
            Redirect::Input(phrase) | Redirect::Text(phrase) => {
                self.expand(phrase, scope);
                scope.has_own_input |= phrase.source != "/dev/stdin";
            }
            Redirect::Output { stream, target, .. } => {
                self.expand(target, scope);
                scope.output = if *stream == 1 { 0 } else { scope.output };
            }
            Redirect::Duplicate { from: 1, to } => scope.output = *to,
            Redirect::Duplicate { .. } => {}
        }
        self.reader.facts.prints_errors |= scope.output == 2;
    }

    fn assign(&mut self, assignment: &Assignment, scope: &mut Scope) {
        const DATA: [&str; 8] =
            ["file", "path", "input", "command", "cmd", "tool", "prompt", "json"];
        let name = assignment.name.to_lowercase();
        let mut values = Vec::new();
        for value in &assignment.values {
            let takes_argument = matches!(value.source.trim_matches('"'), "$1" | "${1}" | "${1:-}");
            if takes_argument && !scope.has_arguments && DATA.iter().any(|it| name.contains(it)) {
                self.reader.facts.missing_argument.get_or_insert(scope.place.clone());
            }
            values.push(self.expand(value, scope));
        }
        if assignment.is_array {
            self.bash_only("an array", scope);
        }
        let is_plain = !assignment.is_array && !assignment.appends;
        let value = values.pop().filter(|value| value.known && is_plain).map(|value| value.text);
        // `A=${A:-}` does not give A a value.
        let own = format!("${{{}:-}}", assignment.name);
        if value.is_some() || assignment.values.iter().all(|it| it.source.trim_matches('"') != own)
        {
            self.set(&assignment.name, value, scope);
        }
    }

    fn set(&mut self, name: &str, value: Option<String>, scope: &mut Scope) {
        const MAX_KNOWN: usize = 200;
        self.reader.facts.assigned.insert(name.to_owned());
        match value.filter(|value| value.len() < 1000 && scope.variables.len() < MAX_KNOWN) {
            Some(value) => drop(Rc::make_mut(&mut scope.variables).insert(name.to_owned(), value)),
            None if scope.variables.contains_key(name) => {
                drop(Rc::make_mut(&mut scope.variables).remove(name))
            }
            None => {}
        }
    }

    /// `given` is the text that a heredoc gives it.
    fn simple(&mut self, words: &[Phrase], given: &str, scope: &mut Scope) {
        let is_unquoted = |phrase: &Phrase| {
            phrase.parts.iter().any(|part| {
                !part.is_quoted && matches!(&part.piece, Piece::Variable { name, .. } if name == "CLAUDE_PROJECT_DIR")
            })
        };
        let mut argument = |phrase: &Phrase| Argument {
            word: self.expand(phrase, scope),
            spelling: phrase.source.clone(),
            is_unquoted: is_unquoted(phrase),
        };
        let arguments: Vec<_> = words.iter().map(&mut argument).collect();
        let texts: Vec<_> = arguments.iter().map(|it| it.word.text.as_str()).collect();
        let Some((&program, rest)) = texts.split_first() else { return };
        let facts = &mut self.reader.facts;
        if launch::code_with_lost_quotes(words).is_some() {
            facts.lost_quotes.get_or_insert(scope.place.clone());
        }
        let operands = || rest.iter().filter(|word| !word.starts_with('-') || **word == "-");
        let reads = match program {
            "cat" => operands().all(|file| among("- /dev/stdin", file)),
            "jq" if rest.iter().any(|flag| among("-n -nc -cn --null-input", flag)) => false,
            // A second operand is a file to read instead.
            "jq" | "grep" | "sed" | "awk" | "head" => {
                let values = 2 * rest.iter().filter(|flag| flag.starts_with("--arg")).count();
                operands()
                    .filter(|word| word.parse::<u32>().is_err() && **word != "/dev/stdin")
                    .count()
                    <= usize::from(program != "head") + values
            }
            _ => among("read mapfile tee xargs", program),
        };
        facts.reads_input |= reads && !scope.has_own_input;
        match (program, rest) {
            ("exit", _) => facts.exits.push(Exit {
                code: rest.first().map_or(Some(0), |code| code.parse().ok()),
                place: scope.place.clone(),
                message: std::mem::take(&mut self.message),
                condition: scope.condition.to_string(),
            }),
            ("echo" | "printf", _) | ("cat", []) => {
                if scope.output == 1 && (program != "cat" || scope.has_own_input) {
                    facts.prints.get_or_insert(scope.place.clone());
                }
                if self.message.len() < 1000 {
                    self.message.extend([&rest.join(" "), given, "\n"]);
                }
            }
            ("cd" | "pushd", [.., _]) => {
                let folder = &arguments[rest.len()].word;
                let base = scope
                    .cwd
                    .as_deref()
                    .or(Path::new(&folder.text).has_root().then_some(Path::new("/")));
                scope.has_moved |= Path::new(&folder.text).has_root();
                scope.cwd = base
                    .filter(|_| folder.known)
                    .map(|it| self.reader.project.resolve(&folder.text, it));
            }
            ("command", ["-v" | "-V", names @ ..]) | ("which" | "type" | "hash", names) => {
                facts.probed.extend(names.iter().map(|name| (*name).to_owned()));
            }
            ("read" | "mapfile", _) => operands().for_each(|name| self.set(name, None, scope)),
            ("source" | ".", [_, ..]) => {
                facts.changes_environment = true;
                if program == "source" {
                    self.bash_only("source", scope);
                }
                self.reader.script(&arguments[1], Some(Language::Shell), scope);
            }
            ("set", _) if rest.contains(&"--") => scope.has_arguments = true,
            ("eval", _) => (facts.is_partial, facts.changes_environment) = (true, true),
            ("exec" | "command", _) => {
                let skipped = 1 + rest.iter().take_while(|word| word.starts_with('-')).count();
                self.reader.run(&arguments[skipped..], scope);
            }
            _ if self.functions.contains(program) => self.message.extend([&rest.join(" "), "\n"]),
            _ if among(BUILTINS, program) => {}
            _ => {
                if program == "jq" {
                    let filters = rest.iter().filter(|word| word.starts_with('.'));
                    facts.lookups.extend(filters.map(|it| ((*it).to_owned(), scope.place.clone())));
                }
                self.reader.run(&arguments, scope);
            }
        }
    }

    fn bash_only(&mut self, what: &'static str, scope: &Scope) {
        if scope.is_posix {
            self.reader.facts.bash_only.get_or_insert((what, scope.place.clone()));
        }
    }
}
