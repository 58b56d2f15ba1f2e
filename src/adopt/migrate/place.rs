//! Puts each built-in into the settings or into `hookbelt.toml`, in memory.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};

use super::builtin::Builtin;
use super::merge;
use super::translate::Translation;
use crate::adopt::script::facts::ScriptFacts;
use crate::agents::claude::document::Handler;
use crate::agents::claude::{Need, settings};
use crate::engine::{self, Caller};
use crate::hooks;
use crate::policy::Policy;
use crate::project::Project;
use crate::setup::Setup;
use crate::setup::hook_flags;
use crate::tools::{Chooser, Role};

/// The hooks that work on edited files. Only `run` can keep them in order.
const IN_ORDER: &[&str] = &["format", "lint", "typecheck", "run-tests", "auto-stage"];

pub struct Replacement {
    pub names: Vec<String>,
    pub changes: Vec<String>,
}

/// Returns what each of the `accepted` handlers became.
pub fn all(
    accepted: &[Translation],
    staying: &[(&Handler, Rc<ScriptFacts>)],
    setup: &mut Setup,
    project: &Project,
) -> Result<Vec<Replacement>> {
    let builtins =
        accepted.iter().flat_map(|it| &it.builtins).filter(|it| IN_ORDER.contains(&it.hook));
    let (formatters, others): (Vec<_>, Vec<_>) = builtins.partition(|it| it.hook == "format");
    let format = merge::formatters(&formatters);
    // A handler that stays would race with a pasted hook, while `run` waits for it.
    let has_rival = staying
        .iter()
        .any(|(it, facts)| it.event == "PostToolUse" && facts.tools().next().is_some());
    let present = accepted.first().map(|it| it.handler.document.handlers()).unwrap_or_default();
    let pasted = |it: &Handler| {
        Some((it.event.to_owned(), it.matcher.to_owned(), settings::hookbelt_arguments(it.value)?))
    };
    let placer = Placer {
        policy: setup.policy()?,
        setup,
        project,
        needs_order: others.len() + usize::from(format.is_some()) + usize::from(has_rival) > 1,
        format,
        sections: Vec::new(),
        pasted: present.iter().filter_map(pasted).collect(),
        namesakes: HashMap::new(),
    };
    placer.place_all(accepted)
}

/// The configuration under which the pasted hook would run, read from the command as it is spelt.
pub fn configure(builtin: &Builtin, project: &Project) -> Result<Policy> {
    let words = settings::hookbelt_arguments(&builtin.handler()).unwrap_or_default();
    let hook = hooks::find(builtin.hook).filter(|_| words == builtin.words());
    let caller = Caller::Pasted(hook.context("its text cannot be kept exactly")?);
    let flags = hook_flags::read(caller, &words)??;
    flags.check()?;
    Ok(hook_flags::configure(caller, Ok(flags), project))
}

struct Placer<'x, 'a> {
    setup: &'x mut Setup<'a>,
    project: &'x Project,
    /// As it was before.
    policy: Policy,
    format: Option<Builtin>,
    needs_order: bool,
    /// The hooks that have got a section.
    sections: Vec<&'static str>,
    /// The event, matcher and words of each handler that calls hookbelt by now.
    pasted: HashSet<(String, String, Vec<String>)>,
    /// The words of the different rules that came with each name.
    namesakes: HashMap<String, Vec<Vec<String>>>,
}

impl Placer<'_, '_> {
    fn place_all(mut self, accepted: &[Translation]) -> Result<Vec<Replacement>> {
        let mut replacements = Vec::new();
        let mut is_strict = false;
        for translation in accepted {
            let mut replacement =
                Replacement { names: Vec::new(), changes: translation.changes.clone() };
            for builtin in &translation.builtins {
                let builtin = match builtin.hook {
                    "format" => self.format.clone().unwrap_or_else(|| builtin.clone()),
                    "rules" => self.named_apart(builtin),
                    _ => builtin.clone(),
                };
                let name = self.place(&builtin, translation.handler)?;
                is_strict |=
                    builtin.hook == "rules" && translation.handler.value["onFailure"] == "block";
                replacement.names.extend((!replacement.names.contains(&name)).then_some(name));
            }
            if self.needs_order && translation.builtins.iter().any(|it| IN_ORDER.contains(&it.hook))
            {
                replacement.changes.push(
                    "Formatting, checks and staging now follow one another, in that order."
                        .to_owned(),
                );
            }
            replacements.push(replacement);
        }
        // New groups went to the end, so positions still hold if the last one goes first.
        for Translation { handler, .. } in accepted.iter().rev() {
            self.setup.settings.remove_at(handler.event, handler.position);
        }
        if !self.sections.is_empty() {
            self.setup.register()?;
        }
        if is_strict {
            self.setup.settings.block_on_failure();
        }
        let policy = self.setup.policy()?;
        ensure!(
            self.sections.iter().all(|hook| policy.is_on(hook)),
            "the configuration would not turn the new hooks on"
        );
        Ok(replacements)
    }

    /// A refusal names its rule, so two rules must not share a name.
    fn named_apart(&mut self, rule: &Builtin) -> Builtin {
        let (name, words) = (rule.text("name").unwrap_or_default(), rule.words());
        let namesakes = self.namesakes.entry(name.to_owned()).or_default();
        let at = namesakes.iter().position(|it| *it == words).unwrap_or_else(|| {
            namesakes.push(words);
            namesakes.len() - 1
        });
        rule.clone().with_some("name", (at > 0).then(|| format!("{name}-{}", at + 1)))
    }

    /// Returns how to name it to the person.
    fn place(&mut self, builtin: &Builtin, original: &Handler) -> Result<String> {
        let (hook, section) = (builtin.hook, builtin.section());
        let text = self.setup.config_text.clone().unwrap_or_default();
        let is_there = format!("{}\n", text.replace("\r\n", "\n").trim_end()).contains(&section);
        let is_free = !self.policy.is_on(hook) && !self.sections.contains(&hook);
        // Several events are what `run` is for.
        let waits = self.needs(builtin)?.len() > 1;
        let wants_section = IN_ORDER.contains(&hook)
            && (self.needs_order || waits || builtin.options.contains_key("tool"));
        let file = self.project.show(&self.setup.config_file.path);
        if hook == "format" && self.is_formatted_already(builtin) {
            self.sections.push(hook);
            return Ok("the [format] that is already on".to_owned());
        }
        if hook != "rules" && !(wants_section && (is_free || is_there)) {
            return self.paste(builtin, original);
        }
        if !is_there {
            let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
            let gap = if text.trim().is_empty() {
                ""
            } else if text.ends_with('\n') {
                "\n"
            } else {
                "\n\n"
            };
            self.setup.config_text = Some(text + &[gap, &section].concat().replace('\n', line_end));
        }
        self.sections.push(hook);
        Ok(match builtin.text("name") {
            Some(name) => format!("the rule `{name}` in {file}"),
            None => format!("[{hook}] in {file}"),
        })
    }

    /// Whether the configuration as it is would give these files to the same formatter.
    fn is_formatted_already(&self, builtin: &Builtin) -> bool {
        let Ok(chooser) = Chooser::new(Role::Format, self.project, &self.policy) else {
            return false;
        };
        let is_chosen = |extension: &String| {
            let choice = chooser.choose(&self.project.start.join(format!("a.{extension}")));
            choice.iter().any(|it| builtin.list("with").contains(&it.name))
        };
        let extensions = merge::extensions(builtin);
        let is_shared = self
            .policy
            .layers
            .iter()
            .any(|it| it.scope == self.setup.scope && it.text.contains("[format]"));
        is_shared
            && self.policy.is_on("format")
            && !builtin.options.contains_key("tool")
            && !extensions.is_empty()
            && extensions.iter().all(is_chosen)
    }

    fn needs(&self, builtin: &Builtin) -> Result<Vec<Need>> {
        let caller = hooks::find(builtin.hook).map_or(Caller::Run, Caller::Pasted);
        Ok(engine::needs(caller, &configure(builtin, self.project)?))
    }

    fn paste(&mut self, builtin: &Builtin, original: &Handler) -> Result<String> {
        // A pasted hook reads its section too, which is about another tool.
        let mut builtin = builtin.clone();
        let has_section = self.policy.is_on(builtin.hook) || self.sections.contains(&builtin.hook);
        if has_section && matches!(builtin.hook, "lint" | "typecheck" | "run-tests") {
            builtin.options.get_or_insert("files", "*");
            builtin
                .options
                .get_or_insert("when", if builtin.hook == "lint" { "edit" } else { "stop" });
        }
        let mut handler = builtin.handler();
        let name = match handler["args"].is_null() {
            true => format!("`{}`", handler["command"].as_str().unwrap_or_default()),
            false => format!("`hookbelt {}`, with its options in `args`", builtin.hook),
        };
        for key in ["statusMessage", "onFailure"] {
            if let Some(value) =
                original.value.get(key).filter(|_| key != "onFailure" || builtin.hook == "protect")
            {
                handler[key] = value.clone();
            }
        }
        let needs = self.needs(&builtin)?;
        let needs =
            needs.iter().map(|need| (need.event.to_owned(), need.matcher().unwrap_or_default()));
        for (event, matcher) in builtin.at.clone().map_or_else(|| needs.collect(), |at| vec![at]) {
            if self.pasted.insert((event.clone(), matcher.clone(), builtin.words())) {
                self.setup.settings.append(
                    &event,
                    Some(&*matcher).filter(|it| !it.is_empty()),
                    &handler,
                )?;
            }
        }
        Ok(name)
    }
}
