//! What a rule's conditions are tested against.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::rule::When;
use crate::hooks::Context;
use crate::hooks::branch_switches::{Head, Position, Switches};
use crate::hooks::hook::text_on_disk;
use crate::model::{Action, Edit, Moment};
use crate::paths;
use crate::shell::Script;

#[derive(Default)]
pub struct Facts<'a> {
    pub tool: &'a str,
    /// What the tool is called under every agent, if it has such a name.
    pub common_tool: &'a str,
    pub script: Option<&'a Script>,
    /// The command, the prompt or the agent's last message; for any other tool, each text in its input.
    pub texts: Vec<Cow<'a, str>>,
    /// The texts come from a tool's input, so only a rule that names the tool looks at them.
    pub is_other_tool: bool,
    pub files: Vec<Touched<'a>>,
    /// It is one of a rule's `hits` or `misses`, which hold whatever state the checkout is in.
    pub is_example: bool,
    pub switches: OnceCell<Switches>,
}

/// A file that is edited, or that is read by a tool which the rule has to name.
pub struct Touched<'a> {
    pub path: PathBuf,
    /// The path has wildcards, which stand only for files that exist.
    is_glob: bool,
    added: OnceCell<String>,
    edit: Option<(&'a Edit<'a>, When)>,
}

impl<'a> Facts<'a> {
    pub fn of(cx: &'a Context<'a>) -> Option<(When, Self)> {
        let about = |when, text: &'a str| {
            Some((when, Self { texts: vec![text.into()], ..Self::default() }))
        };
        let (when, call) = match cx.moment {
            Moment::BeforeTool(call) => (When::BeforeTool, call),
            Moment::AfterTool(call) => (When::AfterTool, call),
            Moment::Prompt { text, is_typed: true } => return about(When::Prompt, text),
            Moment::SessionStart { .. } => return about(When::SessionStart, ""),
            Moment::Stop(stop) => return about(When::Stop, &stop.last_message),
            _ => return None,
        };
        let resolve = |path: &str| cx.project.resolve(path, &cx.project.cwd);
        let mut facts = Self { tool: &call.name, ..Self::default() };
        match &call.action {
            Action::Run { script, .. } => {
                facts = Self::of_command(&call.name, script, cx.script()?)
            }
            Action::Change(edits) => {
                let touched = |edit: &'a Edit<'a>| Touched {
                    path: resolve(&edit.path),
                    is_glob: false,
                    added: OnceCell::new(),
                    edit: Some((edit, when)),
                };
                facts.files = edits.iter().map(touched).collect();
            }
            other => {
                facts.is_other_tool = true;
                facts.texts = call.texts().collect();
                let paths = match other {
                    Action::Read(paths) => &paths[..],
                    Action::Search { path, .. } => std::slice::from_ref(path),
                    _ => &[],
                };
                facts.files =
                    paths.iter().map(|path| Touched::with_text(resolve(path), "")).collect();
            }
        }
        Some((when, Self { common_tool: call.common_name, ..facts }))
    }

    /// What the script's command at `index` may find checked out. Where that cannot be told, the
    /// present branch stands in.
    pub fn heads_of(&self, script: &Script, index: usize, cwd: &Path) -> Vec<Head> {
        let switches = self.switches.get_or_init(|| {
            let mut switches = Switches::default();
            for (index, command) in script.commands.iter().enumerate() {
                if let Some(git) = command.git() {
                    switches.note(&git, Position::of(index, command));
                }
            }
            switches
        });
        let command = &script.commands[index];
        let named = command.git().and_then(|git| git.dir);
        let folder = named.as_deref().or(command.cwd.as_deref()).unwrap_or(cwd);
        let heads = switches.heads(Some(folder), Position::of(index, command)).into_iter();
        heads.map(|head| if head == Head::Unknown { Head::at(folder) } else { head }).collect()
    }

    pub fn of_command(tool: &'a str, text: &'a str, script: &'a Script) -> Self {
        let changes = script.effects.iter().filter(|effect| effect.kind.changes_content());
        let files = changes.filter_map(|effect| {
            let added = effect.content.as_ref().map(|content| content.text.clone());
            let added = added.map_or_else(OnceCell::new, OnceCell::from);
            Some(Touched {
                path: effect.path.clone()?,
                is_glob: effect.word.glob,
                added,
                edit: None,
            })
        });
        Self {
            tool,
            script: Some(script),
            texts: vec![text.into()],
            files: files.collect(),
            ..Self::default()
        }
    }
}

impl Touched<'_> {
    pub fn with_text(path: PathBuf, added: &str) -> Self {
        Self { path, is_glob: false, added: OnceCell::from(added.to_owned()), edit: None }
    }

    pub fn exists(&self) -> bool {
        self.is_glob || paths::reachable(&self.path).is_some_and(|it| it.symlink_metadata().is_ok())
    }

    /// The lines that were not there before, so that a rule does not object to old code.
    pub fn added(&self) -> &str {
        self.added.get_or_init(|| {
            let Some((edit, when)) = self.edit else { return String::new() };
            let old = match when {
                _ if !edit.is_whole_file => edit.old_text(),
                When::BeforeTool => text_on_disk(&self.path).into(),
                _ => edit.file_before().unwrap_or_default(),
            };
            let mut unmatched = HashMap::new();
            old.lines().for_each(|line| *unmatched.entry(line.trim()).or_insert(0) += 1);
            let new = edit.new_text();
            let is_added = |line: &&str| match unmatched.get_mut(line.trim()) {
                Some(left @ 1..) => {
                    *left -= 1;
                    false
                }
                _ => true,
            };
            new.lines().filter(is_added).collect::<Vec<_>>().join("\n")
        })
    }
}
