//! Which tools a file gets, and why.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, ensure};
use git2::Repository;

use super::marker::{Detected, detect};
use super::options::{
    EXCLUDE, FIX, ONLY, OWN_CHECKS, RUN, TOOL_FILES, TOOL_RUN, TOOL_STDIN, WITH, warm_seconds,
};
use super::project_file::has_type;
use super::tool::{CommandLine, owned};
use super::{FILES, Invocation, Locator, Plan, ProjectFile, Role, ToolSpec};
use super::{catalogue, scripts, workspace};
use crate::policy::{Options, PathRules, Policy};
use crate::process::Missing;
use crate::project::{Patterns, Project};
use crate::text;

pub struct Chooser<'a> {
    role: Role,
    options: &'a Options,
    project: &'a Project,
    locator: Locator<'a>,
    path_rules: PathRules<'a>,
    only: Patterns<'a>,
    excluded: Patterns<'a>,
    own_tools: Vec<(Patterns<'a>, &'a Options)>,
}

pub struct Choice {
    pub name: String,
    /// What shows that the project uses it, such as `web/tsconfig.json`.
    pub reason: String,
    pub file: ProjectFile,
    /// An error if it is not installed, or must not be started.
    pub plan: Result<Plan>,
}

impl<'a> Chooser<'a> {
    pub fn new(role: Role, project: &'a Project, policy: &'a Policy) -> Result<Self> {
        let options = policy.options(role.hook()).map_err(Clone::clone)?;
        let mut own_tools = Vec::new();
        for tool in options.tables(&OWN_CHECKS) {
            if let Some(key) = [TOOL_FILES, TOOL_RUN].iter().find(|key| tool.list(key).is_empty()) {
                return Err(
                    tool.mistake(key, format!("is missing from this [[{}.tool]]", role.hook()))
                );
            }
            own_tools.push((tool.patterns(&TOOL_FILES)?, tool));
        }
        Ok(Self {
            role,
            options,
            project,
            locator: Locator::new(project),
            path_rules: PathRules::of(project, policy)?,
            only: options.patterns(&ONLY)?,
            excluded: options.patterns(&EXCLUDE)?,
            own_tools,
        })
    }

    /// What a change to `path` would run. It need not exist, and no program is started.
    pub fn choose(&self, path: &Path) -> Vec<Choice> {
        self.choices(path).unwrap_or_default()
    }

    /// Whether the project has a tool for `path`, even if only the packages that use it run one.
    pub fn has_tool_for(&self, path: &Path) -> bool {
        self.choices(path).is_some()
    }

    fn choices(&self, path: &Path) -> Option<Vec<Choice>> {
        let file = self.may_take(path).then(|| self.in_scope(path))??;
        let mut choices = self.own(&file);
        if choices.is_empty() {
            choices = self.built_in(&file)?;
        }
        let is_read_only = || self.path_rules.guards(path).is_some();
        let is_off_limits = || match self.role {
            Role::Format => is_read_only(),
            // A tool's output quotes the file.
            _ => self.path_rules.hides(path).is_some(),
        };
        if is_off_limits() || self.locator.is_ignored(&file) {
            return None;
        }
        if self.role == Role::Format {
            choices.truncate(1);
        } else if !self.options.flag(&FIX) || is_read_only() {
            choices.iter_mut().flat_map(|it| &mut it.plan).for_each(|plan| plan.rewriting = None);
        }
        if let Some(seconds) =
            (self.role == Role::Lint).then(|| warm_seconds(self.options)).flatten()
        {
            choices.iter_mut().flat_map(|it| &mut it.plan).for_each(|plan| plan.keep_warm(seconds));
        }
        Some(choices)
    }

    /// What would run in the packages that depend on `changed`. Each choice has the changed file.
    pub fn choose_for_dependents(&self, changed: &[PathBuf]) -> Vec<Choice> {
        let mut files: Vec<_> = changed.iter().filter_map(|path| self.in_scope(path)).collect();
        files.retain(|file| self.own(file).is_empty());
        let choices = workspace::stand_ins(&files).into_iter().flat_map(|(stand_in, file)| {
            self.choose(&stand_in).into_iter().map(|choice| Choice { file: file.clone(), ..choice })
        });
        choices.filter(|it| !it.plan.as_ref().is_ok_and(|plan| plan.covers_workspace)).collect()
    }

    /// That of a plan's checkout, which is open already.
    pub fn repository(&self, plan: &Plan) -> Option<Rc<Repository>> {
        self.locator.repository(&plan.checkout)
    }

    pub fn has_own_commands(&self) -> bool {
        self.options.is_set(&RUN) || !self.own_tools.is_empty()
    }

    /// A first test, which looks at no folder.
    pub fn may_take(&self, path: &Path) -> bool {
        let takes = |tool: &ToolSpec| tool.takes(path) || has_type(path, tool.fallback_files);
        self.has_own_commands()
            || !self.only.is_empty()
            || catalogue::with_role(self.role).any(takes)
    }

    /// `None` if the file is not the project's own, or the options leave it out.
    fn in_scope(&self, path: &Path) -> Option<ProjectFile> {
        let file = self.locator.locate(path)?;
        let subject = self.project.subject(&file.path);
        let is_named = self.only.is_empty() || self.only.matches(&subject);
        (is_named && !self.excluded.matches(&subject)).then_some(file)
    }

    fn built_in(&self, file: &ProjectFile) -> Option<Vec<Choice>> {
        let mut detected = self.detect(file);
        if detected.is_empty() {
            let error = file.require_readable().err()?;
            let (name, reason) =
                ("the project's tool".into(), "its settings cannot be read".into());
            return Some(vec![Choice { name, reason, file: file.clone(), plan: Err(error) }]);
        }
        // Linters complement each other, while two tools of any other role would do one job.
        if self.role != Role::Lint {
            detected.truncate(1);
        }
        let mut choices = Vec::new();
        for Detected { tool, folder, reason } in detected {
            let choice =
                |name, plan| Choice { name, reason: reason.clone(), file: file.clone(), plan };
            match tool.commands(file, folder) {
                Ok(commands) => choices.extend(
                    commands.into_iter().map(|it| choice(it.name.clone(), plan(tool, file, it))),
                ),
                Err(error) => choices.push(choice(tool.name.into(), Err(error))),
            }
            // Most likely it would do nothing with such a file, so nobody misses it.
            if self.role == Role::Format && !tool.takes(&file.path) {
                choices.retain(|it| !it.plan.as_ref().is_err_and(|error| error.is::<Missing>()));
            }
        }
        Some(choices)
    }

    fn detect<'f>(&self, file: &'f ProjectFile) -> Vec<Detected<'f>> {
        let named = self.options.list(&WITH);
        let tools = catalogue::with_role(self.role);
        let tools = tools.filter(|tool| named.is_empty() || named.contains(&tool.name));
        let (first, mut second): (Vec<_>, Vec<_>) = tools.partition(|tool| tool.takes(&file.path));
        // `files` may name a fixture or a schema, and then the nearest tool is meant.
        let any_will_do =
            matches!(self.role, Role::Typecheck | Role::Test) && !self.only.is_empty();
        second.retain(|tool| any_will_do || has_type(&file.path, tool.fallback_files));
        for tools in [first, second] {
            let detected = detect(file, &tools);
            if !detected.is_empty() {
                return detected;
            }
            if let Some(tool) = tools.first().filter(|_| !named.is_empty()) {
                return vec![Detected {
                    tool,
                    folder: file.root(),
                    reason: "`with` names it".into(),
                }];
            }
        }
        Vec::new()
    }

    /// The user's `[[tool]]` entries for the file, or else their `run`.
    fn own(&self, file: &ProjectFile) -> Vec<Choice> {
        let subject = self.project.subject(&file.path);
        let entries = self.own_tools.iter().filter(|(files, _)| files.matches(&subject));
        let reason = || format!("[[{}.tool]] names it", self.role.hook());
        let mut own =
            Vec::from_iter(entries.filter_map(|(_, it)| self.command(file, it, reason())));
        if own.is_empty() {
            own.extend(self.command(file, self.options, "`run` names it".into()));
        }
        own
    }

    fn command(&self, file: &ProjectFile, table: &Options, reason: String) -> Option<Choice> {
        let words = table.list(&RUN);
        let (&program, arguments) = words.split_first()?;
        let shown: Vec<_> = words.iter().filter(|word| !word.contains("{file")).copied().collect();
        let name = match self.role {
            Role::Format => program.to_owned(),
            _ => text::excerpt(&shown.join(" "), 60),
        };
        let plan = || {
            let ends = !scripts::watches(&words, file.root());
            ensure!(ends, "`{name}` would watch for changes, so it is not started");
            let mut invocation = Invocation::new(
                name.clone(),
                file.own_program(program)?,
                owned(arguments),
                file.checkout.clone(),
            );
            let rewrites = self.role != Role::Format || !table.flag(&TOOL_STDIN);
            if self.role == Role::Format && rewrites && !invocation.takes_files() {
                invocation.arguments.push(FILES.into());
            }
            let (rewriting, checkout) =
                (rewrites.then(|| invocation.clone()), file.checkout.clone());
            Ok(Plan {
                invocation,
                rewriting,
                checkout,
                tool: None,
                skipping: None,
                targets: Vec::new(),
                covers_workspace: false,
            })
        };
        Some(Choice { plan: plan(), name: name.clone(), reason, file: file.clone() })
    }
}

fn plan(tool: &'static ToolSpec, file: &ProjectFile, command: CommandLine) -> Result<Plan> {
    let CommandLine {
        name,
        program,
        arguments,
        rewrites_with,
        folder,
        variables,
        skipping,
        targets,
        covers_workspace,
    } = command;
    // A package may have its own copy of a formatter that is configured further up.
    let installed_above = if tool.role == Role::Format { &file.own_folder().path } else { &folder };
    let program = file.program(program, installed_above)?.with_variables(variables);
    let invocation = Invocation::new(name, program, arguments, folder);
    let rewriting = match rewrites_with.is_empty() {
        true => (tool.role == Role::Format && invocation.lists_files()).then(|| invocation.clone()),
        false => Some(Invocation { arguments: rewrites_with, ..invocation.clone() }),
    };
    Ok(Plan {
        invocation,
        rewriting,
        checkout: file.checkout.clone(),
        tool: Some(tool),
        skipping,
        targets,
        covers_workspace,
    })
}
