//! What a script meets while it is interpreted, and the record of what it does.

use std::collections::BTreeSet;

use super::hole;
use crate::client::schema::{EDIT_TOOLS, SHELL_TOOLS};
use crate::project::Project;
use crate::script::imagined;
use crate::shell::among;
use crate::text::excerpt;

const MAX_STEPS: usize = 20_000;
const MAX_DEPTH: usize = 48;
const MAX_EFFECTS: usize = 200;
const MAX_TEXT: usize = 32 << 10;

/// A question whose answer is only known when the hook runs.
#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    /// `subject` is one hole. `spelling` is the pattern as the script has it.
    Matches {
        subject: String,
        expression: String,
        spelling: String,
    },
    Exists(String),
    Installed(String),
    /// The formatter or check of this name succeeds.
    Passes(String),
    HasChanges,
    /// A Stop hook has already sent Claude back.
    IsRetry,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Print {
        stream: i32,
        text: String,
    },
    Append {
        file: String,
        text: String,
    },
    MakeFolder(String),
    /// A formatter, a check, or `git add`.
    Tool(Vec<String>),
    Notify(Notice),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notice {
    pub title: Option<String>,
    /// `None` for a sound alone.
    pub message: Option<String>,
    pub has_sound: bool,
}

/// Why interpretation does not go on with the next statement.
#[derive(Debug)]
pub enum Stop {
    Exit(i32),
    Return(i32),
    Break,
    Continue,
    Thrown,
    Unknown(String),
}

pub fn unknown<T>(what: impl Into<String>) -> Result<T, Stop> {
    Err(Stop::Unknown(what.into()))
}

/// For a construct of the script, quoted.
pub fn unknown_use<T>(source: &str) -> Result<T, Stop> {
    unknown(format!("it uses `{}`", excerpt(&source.replace(hole::is_hole, "…"), 50)))
}

#[derive(Clone)]
pub struct Io {
    pub input: String,
    pub output: Sink,
    pub errors: Sink,
}

#[derive(Clone)]
pub enum Sink {
    /// The hook's own standard output or error.
    Stream(i32),
    Nowhere,
    /// An index into the world's captures.
    Capture(usize),
    File(String),
}

impl Io {
    pub fn of_hook() -> Self {
        Self { input: hole::EVENT.to_owned(), output: Sink::Stream(1), errors: Sink::Stream(2) }
    }
}

pub struct World<'a> {
    pub project: &'a Project,
    pub event: &'a str,
    pub tool: &'static str,
    /// How the first tests come out. Later ones are true.
    choices: Vec<bool>,
    pub tests: Vec<(Test, bool)>,
    pub effects: Vec<Effect>,
    pub faults: BTreeSet<String>,
    pub squeezes_spaces: bool,
    /// The path of the script that is being read.
    pub script: Option<String>,
    captures: Vec<String>,
    steps: usize,
    depth: usize,
}

impl<'a> World<'a> {
    pub fn new(
        project: &'a Project,
        event: &'a str,
        tool: &'static str,
        choices: Vec<bool>,
    ) -> Self {
        let (tests, effects, faults, captures) = Default::default();
        Self {
            project,
            event,
            tool,
            choices,
            tests,
            effects,
            faults,
            captures,
            squeezes_spaces: false,
            script: None,
            steps: 0,
            depth: 0,
        }
    }

    /// Every step of interpretation goes through here, which bounds its time and its stack.
    pub fn nested<T>(
        &mut self,
        step: impl FnOnce(&mut Self) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        self.enter()?;
        let outcome = step(self);
        self.leave();
        outcome
    }

    pub fn enter(&mut self) -> Result<(), Stop> {
        (self.steps, self.depth) = (self.steps + 1, self.depth + 1);
        if self.steps > MAX_STEPS || self.depth > MAX_DEPTH {
            unknown("it is too intricate")
        } else {
            Ok(())
        }
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    pub fn bounded(text: String) -> Result<String, Stop> {
        if text.len() > MAX_TEXT { unknown("it is too intricate") } else { Ok(text) }
    }

    pub fn decide(&mut self, test: Test) -> bool {
        if let Some((_, outcome)) = self.tests.iter().find(|(known, _)| *known == test) {
            return *outcome;
        }
        let outcome = self.choices.get(self.tests.len()).copied().unwrap_or(true);
        self.tests.push((test, outcome));
        outcome
    }

    /// Whether the regular expression finds anything in `text`.
    pub fn matches(&mut self, text: &str, expression: &str, spelling: &str) -> Result<bool, Stop> {
        let Ok(regex) = regex_lite::Regex::new(expression) else { return unknown_use(spelling) };
        let text = text.trim_end_matches('\n');
        let is_for_blank = ["^$", "^null$", "^None$"].contains(&expression);
        match text.chars().count() {
            _ if !hole::is_in(text) && !hole::is_in(expression) => Ok(regex.is_match(text)),
            _ if is_for_blank => Ok(false),
            _ if expression == "^.*$" || expression == "." => Ok(true),
            1 if text == hole::CHANGES && expression == "^0$" => Ok(false),
            1 if hole::is_in(text) => Ok(self.decide(Test::Matches {
                subject: text.to_owned(),
                expression: expression.to_owned(),
                spelling: spelling.to_owned(),
            })),
            _ => unknown("it tests text that it has put together"),
        }
    }

    pub fn equals(&mut self, left: &str, right: &str) -> Result<bool, Stop> {
        let (text, literal) = if hole::is_in(left) { (left, right) } else { (right, left) };
        if !hole::is_in(text) {
            return Ok(left == right);
        }
        self.matches(text, &format!("^{}$", super::expressions::escape(literal)), literal)
    }

    pub fn exists(&mut self, path: &str) -> bool {
        // A file that was just edited is there.
        let was_edited = path == hole::PATH && self.event == "PostToolUse";
        !path.is_empty() && (was_edited || self.decide(Test::Exists(path.to_owned())))
    }

    pub fn write(&mut self, sink: &Sink, text: &str) -> Result<(), Stop> {
        match sink {
            _ if text.is_empty() => {}
            _ if text.len() > MAX_TEXT || self.effects.len() > MAX_EFFECTS => {
                return unknown("it is too intricate");
            }
            Sink::Stream(stream) => {
                self.effects.push(Effect::Print { stream: *stream, text: text.to_owned() })
            }
            Sink::File(file) => {
                self.effects.push(Effect::Append { file: file.clone(), text: text.to_owned() })
            }
            Sink::Capture(at) => {
                self.captures[*at] = Self::bounded([&self.captures[*at], text].concat())?
            }
            Sink::Nowhere => {}
        }
        Ok(())
    }

    pub fn capture(&mut self) -> Sink {
        self.captures.push(String::new());
        Sink::Capture(self.captures.len() - 1)
    }

    pub fn captured(&mut self, sink: &Sink) -> String {
        match sink {
            Sink::Capture(at) => std::mem::take(&mut self.captures[*at]),
            _ => String::new(),
        }
    }

    /// A field of the event, as in `tool_input.command`. `None` if this event does not have it.
    pub fn field(&mut self, path: &str) -> Result<Option<String>, Stop> {
        let tool = self.tool;
        let only_for = |tools: &str, hole: &str| among(tools, tool).then(|| hole.to_owned());
        // People often take the variable for the whole event.
        Ok(match &*path.replace("tool_input.tool_input", "tool_input") {
            "" => Some(hole::EVENT.to_owned()),
            "hook_event_name" => Some(self.event.to_owned()),
            "tool_name" => (!tool.is_empty()).then(|| tool.to_owned()),
            "tool_input" => (!tool.is_empty()).then(|| hole::INPUT.to_owned()),
            "tool_input.file_path" => only_for("Edit Write Read", hole::PATH),
            "tool_response.filePath" if self.event == "PostToolUse" => {
                only_for(EDIT_TOOLS, hole::PATH)
            }
            "tool_input.notebook_path" => only_for("NotebookEdit", hole::PATH),
            "tool_input.path" => only_for("Grep Glob", hole::PATH),
            "tool_input.command" => only_for(SHELL_TOOLS, hole::COMMAND),
            "tool_input.description" => only_for(SHELL_TOOLS, hole::DETAIL),
            "tool_input.filePath"
            | "tool_input.file"
            | "tool_input.cmd"
            | "file_path"
            | "command"
            | "title" => None,
            "message" => (self.event == "Notification").then(|| hole::MESSAGE.to_owned()),
            "session_id" => Some(hole::DETAIL.to_owned()),
            "cwd" => Some(hole::PROJECT.to_owned()),
            "stop_hook_active" => Some(self.decide(Test::IsRetry).to_string()),
            _ => return unknown(format!("it reads `{}` from the event", excerpt(path, 50))),
        })
    }

    /// An environment variable. One that the client never sets is read as what its author meant.
    pub fn environment(&mut self, name: &str) -> Result<Option<String>, Stop> {
        let known = match name {
            "CLAUDE_PROJECT_DIR" | "PWD" => hole::PROJECT,
            "HOME" | "USERPROFILE" => hole::HOME,
            "OSTYPE" => hole::SYSTEM,
            _ => {
                let Some(field) = imagined::field(name) else {
                    return unknown(format!("it depends on ${}", excerpt(name, 50)));
                };
                self.faults.insert(format!("Claude Code never sets ${name}"));
                return self.field(field);
            }
        };
        Ok(Some(known.to_owned()))
    }
}
