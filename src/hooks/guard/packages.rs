//! The scripts of `package.json` that a call of npm, pnpm, Yarn or Bun runs.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

use super::scripts::with_arguments;
use crate::paths;
use crate::shell::{Command, ParsedOptions, Word};
use crate::tools::Folder;

const OPTIONS: &str = "C|prefix|cwd|dir= w|F|filter|workspace= loglevel= ignore-scripts";
/// What npm runs without `run` before it.
const NPM_SHORTCUTS: &[&str] = &["test", "start", "stop", "restart"];
/// A plain `install` runs these, each with its `pre` and `post`.
const ON_INSTALL: &[&str] = &["install", "prepare"];

pub(super) struct PackageScript {
    pub folder: PathBuf,
    pub name: String,
    pub code: String,
}

/// In the order in which they run.
pub(super) fn scripts(command: &Command, cwd: &Path) -> Vec<PackageScript> {
    let Some(run) = ScriptRun::of(command) else { return Vec::new() };
    let Some((folder, manifest)) = run.package(command, cwd) else { return Vec::new() };
    let mut found = Vec::new();
    for wanted in &run.names {
        for prefix in ["pre", "", "post"] {
            let name = format!("{prefix}{wanted}");
            if let Some(code) = manifest["scripts"][&name].as_str() {
                let code = with_arguments(
                    code.to_owned(),
                    if prefix.is_empty() { &run.args } else { &[] },
                );
                found.push(PackageScript { folder: folder.clone(), name, code });
            }
        }
    }
    found
}

struct ScriptRun {
    names: Vec<String>,
    args: Vec<Word>,
    folder: Option<Word>,
    workspace: Option<String>,
}

impl ScriptRun {
    fn of(command: &Command) -> Option<Self> {
        let program = command.program.as_str();
        let runs_each = matches!(program, "npm-run-all" | "run-s" | "run-p");
        if !runs_each && !matches!(program, "npm" | "pnpm" | "yarn" | "bun") {
            return None;
        }
        // pnpm's `-w` is the root of the workspace, and takes no name.
        let args = command.args.iter().filter(|arg| program != "pnpm" || arg.text != "-w");
        let args: Vec<_> = args.cloned().collect();
        let options = ParsedOptions::read(&args, OPTIONS);
        let mut workspace = options.value("workspace").map(|word| word.text.clone());
        let mut operands = &options.operands[..];
        if let ("workspace", [_, name, rest @ ..]) = (options.operand(0), operands) {
            (workspace, operands) = (Some(name.text.clone()), rest);
        }
        let words: Vec<_> = operands.iter().map(|word| word.text.as_str()).collect();
        let (names, skipped) = match words[..] {
            _ if runs_each => (&words[..], words.len()),
            ["install" | "i" | "ci"] if !options.has("ignore-scripts") => (ON_INSTALL, 1),
            ["run" | "run-script", _, ..] => (&words[1..2], 2),
            [name, ..] if program != "npm" || NPM_SHORTCUTS.contains(&name) => (&words[..1], 1),
            _ => return None,
        };
        Some(Self {
            names: names.iter().map(|name| (*name).to_owned()).collect(),
            args: operands[skipped..].iter().map(|word| (*word).clone()).collect(),
            folder: options.value("dir").cloned(),
            workspace,
        })
    }

    /// The package's folder and its manifest.
    fn package(&self, command: &Command, cwd: &Path) -> Option<(PathBuf, Rc<Value>)> {
        let start = self.folder.as_ref().map_or(Some(cwd.to_owned()), |dir| command.path(dir))?;
        let nearest = paths::reachable(&start)?.ancestors().find_map(manifest_in)?;
        let Some(workspace) = &self.workspace else { return Some(nearest) };
        manifest_in(&nearest.0.join(workspace)).or_else(|| {
            let members =
                format!("{}/*/*/package.json", glob::Pattern::escape(nearest.0.to_str()?));
            let members = glob::glob(&members).ok()?.flatten();
            let members = members.filter(|file| !file.iter().any(|name| name == "node_modules"));
            members
                .filter_map(|file| manifest_in(file.parent()?))
                .find(|(_, it)| it["name"] == **workspace)
        })
    }
}

fn manifest_in(folder: &Path) -> Option<(PathBuf, Rc<Value>)> {
    let manifest = Folder::new(folder).document("package.json");
    manifest.is_object().then(|| (folder.to_owned(), manifest))
}
