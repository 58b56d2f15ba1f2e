//! What a script meets while it is simulated: the event, the environment, and our limits.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use regex_lite::Regex;

use super::halt::{Halt, bounded, too_intricate, unknown, unknown_use};
use super::streams::{Io, Sink};
use super::{Act, Condition, Trace, ValueSearch, placeholder, regex};
use crate::agents::claude::schema::{EDIT_TOOLS, SHELL_TOOLS};
use crate::agents::claude::unset_variables;
use crate::project::Project;
use crate::shell::outline::{self, Block};
use crate::text::excerpt;

const MAX_DEPTH: usize = 48;
const MAX_ACTS: usize = 200;
/// For all the traces of one hook together.
const MAX_STEPS: usize = 400_000;

/// Fields that hooks try beside the right one, and that no event has.
const GUESSED_FIELDS: &[&str] =
    &["tool_input.filePath", "tool_input.file", "tool_input.cmd", "file_path", "command", "title"];

pub struct Simulator<'a> {
    pub project: &'a Project,
    pub event: &'a str,
    /// The trace that is being recorded.
    pub trace: Trace,
    /// How its first conditions come out. Later ones hold.
    pub answers: Vec<bool>,
    pub has_read_input: bool,
    /// The path of the script that is being read.
    pub script: Option<String>,
    pub quirks: Quirks,
    depth: usize,
    steps: usize,
    parsed: HashMap<String, Rc<Block>>,
    compiled: HashMap<String, Regex>,
}

/// Where the hook was read as its author meant it, and not as it is written.
#[derive(Default)]
pub struct Quirks {
    /// The variables that it expects and the client never sets.
    pub unset_variables: BTreeSet<String>,
    /// The command is expanded without quotes, so its tests see any run of blanks as one space.
    pub squeezes_spaces: bool,
}

impl<'a> Simulator<'a> {
    pub fn new(project: &'a Project, event: &'a str) -> Self {
        Self {
            project,
            event,
            trace: Trace::default(),
            answers: Vec::new(),
            has_read_input: false,
            script: None,
            quirks: Quirks::default(),
            depth: 0,
            steps: 0,
            parsed: HashMap::new(),
            compiled: HashMap::new(),
        }
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), Halt> {
        self.steps += steps;
        if self.steps > MAX_STEPS { too_intricate() } else { Ok(()) }
    }

    /// Every step goes between this and `leave`, which bounds the time and the stack.
    pub fn enter(&mut self) -> Result<(), Halt> {
        self.depth += 1;
        if self.depth > MAX_DEPTH { too_intricate() } else { self.spend(1) }
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    pub fn parse(&mut self, code: &str) -> Result<Rc<Block>, Halt> {
        if !self.parsed.contains_key(code) {
            self.spend(code.len())?;
            let block = outline::read(code).or_else(|_| unknown("the shell cannot parse it"))?;
            self.parsed.insert(code.to_owned(), block.into());
        }
        Ok(self.parsed[code].clone())
    }

    /// Whether `condition` holds in this trace.
    pub fn decide(&mut self, condition: Condition) -> bool {
        let decided = &mut self.trace.conditions;
        if let Some((_, holds)) = decided.iter().find(|(known, _)| *known == condition) {
            return *holds;
        }
        let holds = self.answers.get(decided.len()).copied().unwrap_or(true);
        decided.push((condition, holds));
        holds
    }

    /// Whether the regular expression finds anything in `text`.
    pub fn matches(&mut self, text: &str, expression: &str, spelling: &str) -> Result<bool, Halt> {
        if !self.compiled.contains_key(expression) {
            self.spend(expression.len())?;
            let compiled = Regex::new(expression).or_else(|_| unknown_use(spelling))?;
            self.compiled.insert(expression.to_owned(), compiled);
        }
        let text = text.trim_end_matches('\n');
        match expression {
            _ if !placeholder::is_in(text) && !placeholder::is_in(expression) => {
                Ok(self.compiled[expression].is_match(text))
            }
            // A placeholder stands for a value that is there.
            "^$" | "^null$" => Ok(false),
            "^.*$" | "." => Ok(true),
            "^0$" if text == placeholder::CHANGES => Ok(false),
            _ if placeholder::is_all_of(text) => Ok(self.decide(Condition::Matches(ValueSearch {
                subject: text.to_owned(),
                expression: expression.to_owned(),
                spelling: spelling.to_owned(),
            }))),
            _ => unknown("it tests text that it has put together"),
        }
    }

    pub fn equals(&mut self, left: &str, right: &str) -> Result<bool, Halt> {
        let (text, literal) = if placeholder::is_in(left) { (left, right) } else { (right, left) };
        if !placeholder::is_in(text) {
            return Ok(left == right);
        }
        self.matches(text, &format!("^{}$", regex::escape(literal)), literal)
    }

    pub fn exists(&mut self, path: &str) -> bool {
        let was_just_edited = path == placeholder::PATH && self.event == "PostToolUse";
        !path.is_empty() && (was_just_edited || self.decide(Condition::Exists(path.to_owned())))
    }

    /// All of standard input. A second read of the event gets nothing, which its author cannot
    /// have meant, and neither meaning is safe to assume.
    pub fn read(&mut self, io: &Io) -> Result<String, Halt> {
        match &io.input {
            Some(text) => Ok(text.clone()),
            None if std::mem::replace(&mut self.has_read_input, true) => {
                unknown("it reads its input twice, and the second read gets nothing")
            }
            None => Ok(placeholder::EVENT.to_owned()),
        }
    }

    pub fn write(&mut self, sink: &Sink, text: &str) -> Result<(), Halt> {
        match sink {
            Sink::Client(written) | Sink::Pipe(written) => {
                written.replace(bounded(written.take() + text)?);
            }
            Sink::File(file) if !text.is_empty() => {
                self.act(Act::Log { file: file.clone(), line: text.to_owned() })?;
            }
            Sink::File(_) | Sink::Nowhere => {}
        }
        Ok(())
    }

    pub fn act(&mut self, act: Act) -> Result<(), Halt> {
        self.trace.acts.push(act);
        if self.trace.acts.len() > MAX_ACTS { too_intricate() } else { Ok(()) }
    }

    /// A field of the event, as in `tool_input.command`. `None` if this event does not have it.
    pub fn field(&mut self, path: &str) -> Result<Option<String>, Halt> {
        let (event, tool) = (self.event, self.trace.tool);
        // People often take the variable for the whole event.
        let (is_there, value) = match &*path.replace("tool_input.tool_input", "tool_input") {
            "" => (true, placeholder::EVENT),
            "hook_event_name" => (true, event),
            "session_id" => (true, placeholder::DETAIL),
            "cwd" => (true, placeholder::PROJECT),
            "message" => (event == "Notification", placeholder::MESSAGE),
            "tool_name" => (!tool.is_empty(), tool),
            "tool_input" => (!tool.is_empty(), placeholder::TOOL_INPUT),
            "tool_input.file_path" => {
                (matches!(tool, "Edit" | "Write" | "Read"), placeholder::PATH)
            }
            "tool_input.notebook_path" => (tool == "NotebookEdit", placeholder::PATH),
            "tool_input.path" => (matches!(tool, "Grep" | "Glob"), placeholder::PATH),
            "tool_input.command" => (SHELL_TOOLS.contains(&tool), placeholder::COMMAND),
            "tool_input.description" => (SHELL_TOOLS.contains(&tool), placeholder::DETAIL),
            "tool_response.filePath" if event == "PostToolUse" => {
                (EDIT_TOOLS.contains(&tool), placeholder::PATH)
            }
            "stop_hook_active" => return Ok(Some(self.decide(Condition::IsRetry).to_string())),
            guess if GUESSED_FIELDS.contains(&guess) => return Ok(None),
            _ => return unknown(format!("it reads `{}` from the event", excerpt(path, 50))),
        };
        Ok(is_there.then(|| value.to_owned()))
    }

    /// An environment variable. One that the client never sets is read as what its author meant.
    pub fn environment(&mut self, name: &str) -> Result<Option<String>, Halt> {
        let known = match name {
            "CLAUDE_PROJECT_DIR" | "PWD" => placeholder::PROJECT,
            "HOME" | "USERPROFILE" => placeholder::HOME,
            "OSTYPE" => placeholder::SYSTEM,
            _ => {
                let Some(field) = unset_variables::field(name) else {
                    return unknown(format!("it depends on ${}", excerpt(name, 50)));
                };
                self.quirks.unset_variables.insert(name.to_owned());
                return self.field(field);
            }
        };
        Ok(Some(known.to_owned()))
    }
}
