//! One rule: when it applies, and whether its conditions hold.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use regex_lite::Regex;

use super::facts::{Facts, Touched};
use super::search::RuleSearch;
use super::{ASK, BRANCH, COMMAND, DENY, EXISTING, MATCHES, NAME, NOTIFY, ON, PATH, RUN, TOOL};
use super::{UNLESS, WARN, command};
use crate::hooks::branch_switches::Head;
use crate::model::{Tool, Trigger};
use crate::policy::{Options, branches};
use crate::project::Project;
use crate::shell::Command;
use crate::{paths, text};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum When {
    BeforeTool,
    AfterTool,
    Prompt,
    SessionStart,
    Stop,
}

pub struct CustomRule<'a> {
    pub options: &'a Options,
    pub when: When,
}

/// What a rule matched.
pub struct Found {
    /// The tool, command or file, for the message.
    pub what: String,
    pub files: Vec<PathBuf>,
}

impl<'a> CustomRule<'a> {
    pub fn new(options: &'a Options) -> Self {
        let when = match options.text(&ON) {
            Some("after-tool") => When::AfterTool,
            Some("prompt") => When::Prompt,
            Some("session-start") => When::SessionStart,
            Some("stop") => When::Stop,
            _ => When::BeforeTool,
        };
        Self { options, when }
    }

    pub fn name(&self) -> &'a str {
        self.options.text(&NAME).unwrap_or("unnamed")
    }

    /// Whether it does something, rather than only saying something.
    pub fn acts(&self) -> bool {
        self.options.is_set(&RUN) || self.options.is_set(&NOTIFY)
    }

    pub fn may_block(&self) -> bool {
        [&DENY, &ASK, &RUN].iter().any(|action| self.options.is_set(action))
    }

    pub fn expressions(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        [&MATCHES, &UNLESS].map(|option| self.options.text(option)).into_iter().flatten()
    }

    pub fn triggers(&self) -> Vec<Trigger> {
        let around_tool = match self.when {
            When::BeforeTool => Trigger::Before,
            When::AfterTool => Trigger::After,
            When::Prompt => return vec![Trigger::Prompt],
            When::SessionStart => return vec![Trigger::SessionStart],
            When::Stop => return vec![Trigger::Stop],
        };
        let tools = match self.tool_expressions() {
            named if !named.is_empty() => named.into_iter().map(Tool::Named).collect(),
            _ if self.options.is_set(&COMMAND) => vec![Tool::Shell],
            _ => vec![Tool::Edit, Tool::Shell],
        };
        tools.into_iter().map(around_tool).collect()
    }

    /// Whether the keys make sense together.
    pub fn check(&self) -> Result<()> {
        let options = self.options;
        let mut actions =
            [&DENY, &ASK, &WARN, &NOTIFY, &RUN].into_iter().filter(|it| options.is_set(it));
        let about_tool = [&TOOL, &COMMAND, &PATH].into_iter().find(|it| options.is_set(it));
        let has_tool = matches!(self.when, When::BeforeTool | When::AfterTool);
        let (key, complaint) = match (actions.next(), actions.next(), about_tool) {
            (None, ..) => (&DENY, "or another action (ask, warn, notify, run) is missing"),
            (_, Some(second), _) => (second, "is a second action, and a rule has one"),
            (.., Some(condition)) if !has_tool => {
                (condition, "needs `on` to be before-tool or after-tool")
            }
            (.., None) if has_tool && !options.is_set(&MATCHES) => {
                (&COMMAND, "or another condition (tool, path, matches) is missing")
            }
            _ if options.is_set(&ASK) && self.when != When::BeforeTool => {
                (&ASK, "only works before a tool")
            }
            _ if options.flag(&EXISTING) && self.when != When::BeforeTool => {
                (&EXISTING, "only works before a tool")
            }
            _ if options.flag(&EXISTING) && !options.is_set(&PATH) => (&EXISTING, "needs `path`"),
            _ if options.is_set(&RUN) && options.list(&RUN).is_empty() => {
                (&RUN, "names no program")
            }
            _ => return Ok(()),
        };
        Err(options.mistake(key, complaint))
    }

    /// What was matched, if all the conditions hold. The costly ones come last.
    pub fn find(
        &self,
        facts: &Facts,
        search: &RuleSearch,
        project: &Project,
    ) -> Result<Option<Found>> {
        let options = self.options;
        let (names_tool, names_command, names_path) =
            (options.is_set(&TOOL), options.is_set(&COMMAND), options.is_set(&PATH));
        let concerns_tool = match names_tool {
            true => {
                self.covers_tool(facts.tool)?
                    || (!facts.common_tool.is_empty() && self.covers_tool(facts.common_tool)?)
            }
            false => !facts.is_other_tool,
        };
        if !concerns_tool {
            return Ok(None);
        }
        if let Some(limit) = facts.script.and_then(|script| script.limit.as_ref()) {
            bail!("{limit}");
        }
        let is_about_tool = names_tool && !options.is_set(&MATCHES);
        let mut what = if is_about_tool { facts.tool.to_owned() } else { String::new() };
        if names_command {
            let Some(command) = self.find_command(facts, project)? else { return Ok(None) };
            what = command;
        }
        let mut files = self.files(facts, project)?;
        // With `path`, only what goes into those files counts, not the rest of the command.
        let looks_at_texts = !names_path || facts.is_other_tool;
        let texts = || facts.texts.iter().filter(|_| looks_at_texts).map(AsRef::as_ref);
        // With `command`, `unless` has been applied to each command already.
        let unless = if names_command { None } else { options.regex(&UNLESS)? };
        if !options.is_set(&MATCHES)
            && let Some(unless) = &unless
        {
            let exempts = |text: &str| search.finds(unless, None, text);
            let had_files = !files.is_empty();
            files.retain(|file| {
                !unless.is_match(&project.show(&file.path)) && !exempts(file.added())
            });
            if texts().any(exempts) || (had_files && files.is_empty()) {
                return Ok(None);
            }
        }
        if names_path {
            let Some(file) = files.first() else { return Ok(None) };
            what = project.show(&file.path);
        }
        if let Some(expression) = options.regex(&MATCHES)? {
            // The match itself is not quoted: a rule may well be looking for something confidential.
            let mut texts = texts().chain(files.iter().map(|file| file.added()));
            if !texts.any(|text| search.finds(&expression, unless.as_ref(), text)) {
                return Ok(None);
            }
        }
        let place = files.first().map_or(&project.cwd, |file| &file.path);
        let is_in_force = names_command || self.holds_on(facts, || vec![Head::at(place)]);
        let files = files.iter().map(|file| file.path.clone()).collect();
        Ok(is_in_force.then_some(Found { what, files }))
    }

    /// The files that `path` and `existing` leave.
    fn files<'f>(&self, facts: &'f Facts, project: &Project) -> Result<Vec<&'f Touched<'f>>> {
        let mut files: Vec<_> = facts.files.iter().collect();
        if self.options.is_set(&PATH) && !files.is_empty() {
            let patterns = self.options.patterns(&PATH)?;
            let covers = |path: &Path| {
                patterns.matches(&project.subject(path).shaped(paths::Shape::of(path)))
            };
            files.retain(|file| covers(&file.path) || covers(&paths::real(&file.path)));
        }
        if self.options.flag(&EXISTING) && !facts.is_example {
            files.retain(|file| file.exists());
        }
        Ok(files)
    }

    /// The entry of `command` that one of the script's commands answers to.
    fn find_command(&self, facts: &Facts, project: &Project) -> Result<Option<String>> {
        for entry in self.options.list(&COMMAND) {
            let words = text::split_words(entry).map_err(|error| {
                self.options.mistake(&COMMAND, format!("is not a plain command: {error}"))
            })?;
            let Some(script) = facts.script else { continue };
            let unless = self.options.regex(&UNLESS)?;
            for (index, command) in script.commands.iter().enumerate() {
                if !command::is_named(command, &words) {
                    continue;
                }

                if !unless.as_ref().is_some_and(|it| it.is_match(&as_plain_text(command)))
                    && self.holds_on(facts, || facts.heads_of(script, index, &project.cwd))
                {
                    return Ok(Some(entry.to_owned()));
                }
            }
        }
        Ok(None)
    }

    fn holds_on(&self, facts: &Facts, heads: impl FnOnce() -> Vec<Head>) -> bool {
        let is_listed = |branch: &str| branches::listed(self.options, &BRANCH, branch).is_some();
        !self.options.is_set(&BRANCH)
            || facts.is_example
            || heads().iter().filter_map(Head::branch).any(is_listed)
    }

    /// `mcp__github__*` is as common as the proper `mcp__github__.*`.
    fn tool_expressions(&self) -> Vec<String> {
        let proper = |name: &str| {
            if name.contains(['.', '[', '(', '\\']) {
                name.to_owned()
            } else {
                name.replace('*', ".*")
            }
        };
        self.options.list(&TOOL).into_iter().map(proper).collect()
    }

    pub fn covers_tool(&self, tool: &str) -> Result<bool> {
        for expression in self.tool_expressions() {
            let is_list = expression.chars().all(|c| c.is_alphanumeric() || "_-|".contains(c));
            // Like the client's matcher, `Bash` covers Monitor, which runs Bash commands too.
            let is_listed = |name: &str| name == tool || (name, tool) == ("Bash", "Monitor");
            let compile = || {
                Regex::new(&format!("^(?:{expression})$")).map_err(|error| {
                    self.options.mistake(&TOOL, format!("is no regular expression: {error}"))
                })
            };
            if expression.split('|').any(is_listed) || (!is_list && compile()?.is_match(tool)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Its words without their quotes, after the variables that are set for it.
fn as_plain_text(command: &Command) -> String {
    let variables = command.env.iter().map(|(name, value)| format!("{name}={}", value.text));
    let words = [&command.name].into_iter().chain(&command.args).map(|word| word.text.clone());
    variables.chain(words).collect::<Vec<_>>().join(" ")
}
