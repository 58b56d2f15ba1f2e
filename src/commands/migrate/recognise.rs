//! From one handler to the built-ins that do the same.

use super::acts::Act;
use super::builtin::Builtin;
use super::conditions::{Cases, Match, Rule};
use super::patterns::{self, Fit};
use super::{guards, merge, reports, tools};
use crate::client::document::Handler;
use crate::client::schema::{FORMER_TOOLS, SHELL_TOOLS, TOOLS};
use crate::config::Layer;
use crate::project::Project;
use crate::script::facts::{Facts, ScriptUse};
use crate::script::meaning::{self, hole};
use crate::shell::among;

pub struct Recognised<'a> {
    pub handler: &'a Handler<'a>,
    pub project: &'a Project,
    pub builtins: Vec<Builtin>,
    /// Where behaviour changes, a sentence each.
    pub changes: Vec<String>,
    /// It reads a variable that is never set, so it has never done anything.
    pub never_worked: bool,
    /// It exits with 0 whatever happens.
    pub always_succeeds: bool,
    squeezes_spaces: bool,
    /// What is still to be joined into `protect`.
    pub protections: Vec<guards::Protection>,
}

/// What a test is about, once a search in raw JSON has been seen through.
pub enum Subject {
    Path(Vec<String>),
    Command(String),
}

/// The error says why the handler stays.
pub fn recognise<'a>(
    handler: &'a Handler<'a>,
    facts: &Facts,
    project: &'a Project,
) -> Result<Recognised<'a>, String> {
    let is_shared = handler.document.layer == Layer::Project;
    let varies = |script: &ScriptUse| match handler.document.layer {
        Layer::User => {
            script.is_relative
                || script.spelling.contains("$(")
                || script.spelling.contains("CLAUDE_PROJECT_DIR")
        }
        _ => is_shared && (script.spelling.starts_with('~') || script.spelling.contains("HOME")),
    };
    if facts.scripts.iter().any(varies) {
        return Err(format!(
            "its script is another one for each {}",
            if is_shared { "person" } else { "project" }
        ));
    }
    let permission_rules = guards::permission_rules(handler);
    let tools =
        if permission_rules.is_some() { vec!["Bash"] } else { covered_tools(handler, facts)? };
    let meaning = meaning::of(handler, &tools, project)?;
    let cases =
        meaning.courses.chunk_by(|a, b| a.tool == b.tool).map(|it| Cases::of(it, handler.event));
    let cases = cases.collect::<Result<Vec<_>, _>>()?;
    let rules: Vec<_> = cases.iter().flat_map(Cases::rules).collect();
    let changes = meaning.faults.iter().map(|fault| {
        format!("It did not work, because {fault}. The built-in does what was meant.")
    });
    let never_worked = !meaning.faults.is_empty() && !facts.reads_input;
    let mut found = Recognised {
        handler,
        project,
        builtins: Vec::new(),
        changes: changes.collect(),
        never_worked,
        always_succeeds: meaning.courses.iter().all(|course| course.exit == 0),
        squeezes_spaces: meaning.squeezes_spaces,
        protections: Vec::new(),
    };
    match permission_rules {
        Some(commands) => guards::approve_listed(&mut found, &rules, &commands)?,
        None => found.read(&rules)?,
    }
    if found.builtins.is_empty() {
        let is_lost = rules.iter().any(|rule| matches!(rule.act, Act::Say { .. }));
        return Err(if is_lost {
            "it only prints text, which is shown to nobody at this event"
        } else {
            "it does nothing"
        }
        .to_owned());
    }
    if handler.is_async() && found.builtins.iter().any(|it| it.hook != "notify") {
        found.change("Claude now waits for it.");
    }
    Ok(found)
}

/// Lets each space outside brackets stand for any run of blanks.
fn any_blanks(expression: &str) -> String {
    let mut depth = 0;
    let spell = |character: char| {
        depth += i32::from(character == '[') - i32::from(character == ']');
        if character == ' ' && depth == 0 { r"(?:\s+)".to_owned() } else { character.to_string() }
    };
    expression.chars().map(spell).collect()
}

fn differ_in_files(a: &Builtin, b: &Builtin) -> bool {
    let rest = |it: &Builtin| it.clone().with("files", merge::skipped(it).join(" ")).words();
    a.options.contains_key("files") && b.options.contains_key("files") && rest(a) == rest(b)
}

fn covered_tools(handler: &Handler, facts: &Facts) -> Result<Vec<&'static str>, String> {
    if !handler.value["if"].is_null() || handler.value["asyncRewake"] == true {
        return Err("a built-in cannot keep its `if` or `asyncRewake`".to_owned());
    }
    let is_known = |name: &str| {
        let name = name.trim_matches(['^', '$', '(', ')', ' ']);
        !name.chars().all(char::is_alphanumeric)
            || name.is_empty()
            || among(TOOLS, name)
            || among(FORMER_TOOLS, name)
    };
    let tools: Vec<_> = TOOLS.split_whitespace().filter(|tool| handler.covers(tool)).collect();
    let concerns_mcp =
        handler.matcher.contains("mcp") || (handler.covers("mcp__a__b") && facts.mentions("mcp"));
    if handler.is_about_tools()
        && (tools.is_empty() || concerns_mcp || !handler.matcher.split(['|', ',']).all(is_known))
    {
        return Err("its matcher names a tool that hookbelt does not know".to_owned());
    }
    Ok(tools)
}

impl Recognised<'_> {
    fn read(&mut self, rules: &[Rule]) -> Result<(), String> {
        let has = |wanted: fn(&Act) -> bool| rules.iter().any(|rule| wanted(rule.act));
        let runs_tools = has(|act| matches!(act, Act::Tool(_)));
        let reports_changes = reports::git_dirty(self, rules)?;
        for rule in rules {
            match rule.act {
                Act::Tool(words) => tools::run(self, rule, words, rules)?,
                // What follows a failed check is the check's report.
                Act::Block(_) | Act::Complain(_) | Act::Context(_) | Act::Say { .. }
                    if runs_tools && rule.follows_failure() => {}
                Act::Block(_) | Act::Say { .. } if reports_changes => {}
                Act::Say { is_seen: false, .. } => {}
                Act::Say { .. } => return Err("no built-in shows its `systemMessage`".to_owned()),
                Act::Block(_) | Act::Complain(_) | Act::Ask(_) => guards::refuse(self, rule)?,
                Act::Approve => guards::approve(self, rule)?,
                Act::Context(_) if self.handler.is_about_tools() => guards::refuse(self, rule)?,
                Act::Context(_) | Act::Notify(_) => {}
                Act::Log { file, line } => reports::log(self, rule, file, line)?,
                Act::MakeFolder(folder) => {
                    let is_inside = |it: &Rule| matches!(it.act, Act::Log { file, .. } if file.starts_with(folder));
                    if !rules.iter().any(is_inside) {
                        return Err("it makes a folder".to_owned());
                    }
                }
            }
        }
        guards::gather(self);
        reports::notify(self, rules)?;
        reports::context(self, rules)
    }

    pub fn add(&mut self, builtin: Builtin) {
        // `a || b` gives the same tool once for each test.
        if let Some(known) = self.builtins.iter_mut().find(|known| differ_in_files(known, &builtin))
        {
            let (skipped, wanted): (Vec<_>, Vec<_>) = [known.list("files"), builtin.list("files")]
                .concat()
                .into_iter()
                .partition(|it| it.starts_with('!'));
            *known = known
                .clone()
                .with_list("files", &patterns::without_repeats([wanted, skipped].concat()));
            return;
        }
        if self.builtins.iter().all(|known| known.words() != builtin.words()) {
            self.builtins.push(builtin);
        }
    }

    /// At the handler's own event and matcher.
    pub fn add_in_place(&mut self, builtin: Builtin) {
        let at = Some((self.handler.event.to_owned(), self.handler.matcher.to_owned()));
        self.add(Builtin { at, ..builtin });
    }

    pub fn change(&mut self, change: impl Into<String>) {
        let change = change.into();
        if !self.changes.contains(&change) {
            self.changes.push(change);
        }
    }

    pub fn subject(&self, test: &Match, tool: &str, fit: Fit) -> Result<Subject, String> {
        let expression = test.expression;
        let paths =
            |expression: &str, is_name| patterns::of(expression, is_name, fit).map(Subject::Path);
        let subject = match test.subject {
            hole::PATH => paths(expression, false),
            hole::COMMAND | hole::LOWER_COMMAND | hole::EVENT | hole::INPUT
                if hole::is_in(expression) =>
            {
                None
            }
            hole::NAME => paths(expression, true),
            hole::EXTENSION if expression.starts_with('^') => {
                paths(&expression.replace('^', ""), true)
            }
            hole::BARE_EXTENSION if expression.starts_with('^') => {
                paths(&expression.replace('^', r"\."), true)
            }
            hole::COMMAND => Some(Subject::Command(expression.to_owned())),
            hole::LOWER_COMMAND => {
                Some(Subject::Command(format!("(?i){}", expression.trim_start_matches("(?i)"))))
            }
            hole::EVENT | hole::INPUT if among(SHELL_TOOLS, tool) => {
                let is_plain = !expression.replace("[^", "").contains(['"', '^', '$'])
                    || expression.starts_with("^.*");
                (is_plain && !expression.contains('"'))
                    .then(|| Subject::Command(expression.to_owned()))
            }
            hole::EVENT | hole::INPUT => {
                self.path_in_json(expression).and_then(|it| paths(&it, false))
            }
            _ => None,
        };
        let subject = subject.map(|subject| match subject {
            Subject::Command(expression) if self.squeezes_spaces => {
                Subject::Command(any_blanks(&expression))
            }
            other => other,
        });
        subject.ok_or_else(|| {
            format!(
                "no built-in has its test for `{}`",
                crate::text::excerpt(&test.spelling.replace(hole::is_hole, "…"), 50)
            )
        })
    }

    /// A search in the tool's JSON that is meant for the path, as an expression over the path.
    fn path_in_json(&self, expression: &str) -> Option<String> {
        let key =
            regex_lite::Regex::new(r#"^"?file_path"(?:\\s\*| \*|\[\[:space:\]\]\*| \??|:)+""#)
                .ok()?;
        let over_path = match key.find(expression) {
            Some(key) => format!("^{}", &expression[key.end()..]),
            // It would match the file's content too, which a guard that works may rely on.
            None if self.handler.event == "PreToolUse" && !self.never_worked => return None,
            None if expression.contains(['/', '"']) || expression.contains(r"\.") => {
                expression.to_owned()
            }
            None => return None,
        };
        Some(over_path.replace("[^\"]", ".").replace("\\\"", "\"").replace('"', "$"))
    }
}
