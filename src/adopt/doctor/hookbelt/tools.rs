//! Which formatter and which checks each kind of file in the project gets, and why.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::adopt::doctor::faults::MISSING_PROGRAM;
use crate::adopt::doctor::{Location, Report};
use crate::policy::{LOCKFILES, Policy};
use crate::project::generated::{is_cache, may_be_output};
use crate::text;
use crate::tools::warm::WarmTool;
use crate::tools::{Choice, Chooser, Role, has_type};

/// The project is sampled, so that a large one is answered as quickly as a small one.
const MAX_ENTRIES: usize = 5000;
const MAX_SAMPLES: usize = 40;
const MANIFESTS: &[&str] =
    &["package.json", "pyproject.toml", "Cargo.toml", "go.mod", "composer.json", "Gemfile"];

const LANGUAGES: &[(&str, &[&str])] = &[
    ("C", &["c"]),
    ("C#", &["cs"]),
    ("C++", &["cc", "cpp", "cxx"]),
    ("Clojure", &["clj"]),
    ("Dart", &["dart"]),
    ("Elixir", &["ex"]),
    ("Erlang", &["erl"]),
    ("F#", &["fs"]),
    ("Go", &["go"]),
    ("Haskell", &["hs"]),
    ("Java", &["java"]),
    ("JavaScript", &["js", "jsx", "mjs"]),
    ("Julia", &["jl"]),
    ("Kotlin", &["kt"]),
    ("Lua", &["lua"]),
    ("OCaml", &["ml"]),
    ("Perl", &["pl", "pm"]),
    ("PHP", &["php"]),
    ("PowerShell", &["ps1"]),
    ("Python", &["py"]),
    ("R", &["r"]),
    ("Ruby", &["rb"]),
    ("Rust", &["rs"]),
    ("Scala", &["scala"]),
    ("shell", &["sh", "bash"]),
    ("SQL", &["sql"]),
    ("Swift", &["swift"]),
    ("Terraform", &["tf"]),
    ("TypeScript", &["ts", "tsx"]),
    ("Zig", &["zig"]),
];

/// `hooks` are those that the handler at `at` serves.
pub fn describe(report: &mut Report, hooks: &[&str], policy: &Policy, at: &Location) {
    let project = &report.survey.project;
    let samples = std::cell::LazyCell::new(|| samples(&project.root));
    for role in Role::ALL.into_iter().filter(|role| hooks.contains(&role.hook())) {
        let Ok(chooser) = Chooser::new(role, project, policy) else { continue };
        list(report, role.hook(), &samples, at, &chooser);
        for tool in WarmTool::ALL.into_iter().filter(|tool| tool.role() == role) {
            if let Some(process) = tool.supervisor(&project.root) {
                let (hook, tool) = (role.hook(), tool.name());
                report.healthy.push(format!("{hook}: {tool} is kept warm by process {process}"));
            }
        }
    }
}

fn list(report: &mut Report, hook: &str, samples: &[PathBuf], at: &Location, chooser: &Chooser) {
    let mut kinds: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for file in samples {
        let kind = format!(".{}", file.extension().unwrap_or_default().display());
        for Choice { name, reason, plan, .. } in chooser.choose(file) {
            let trouble = plan.err().map(|error| error.to_string());
            kinds.entry((name, reason, trouble)).or_default().insert(kind.clone());
        }
    }
    let uncovered = LANGUAGES.iter().filter(|(_, types)| {
        let mut files = samples.iter().filter(|file| has_type(file, types)).peekable();
        files.peek().is_some() && !files.any(|file| chooser.has_tool_for(file))
    });
    let uncovered = Vec::from_iter(uncovered.map(|(language, _)| *language)).join(", ");
    if !uncovered.is_empty() {
        report
            .healthy
            .push(format!("{hook}: nothing covers {uncovered}; [[{hook}.tool]] adds a command"));
    } else if kinds.is_empty() && chooser.has_own_commands() {
        report.healthy.push(format!("{hook}: runs your own command, once a file for it changes"));
    } else if kinds.is_empty() {
        report
            .healthy
            .push(format!("{hook}: the project shows no sign of a tool, so nothing runs"));
    }
    for ((name, reason, trouble), kinds) in kinds {
        let kinds = text::some_of(kinds, 8);
        match trouble {
            None => report.healthy.push(format!("{hook}: {name} for {kinds} ({reason})")),
            Some(trouble) => {
                report
                    .warn(
                        MISSING_PROGRAM,
                        at.clone(),
                        format!("`{hook}` would run {name} for {kinds} ({reason}), but {trouble}."),
                    )
                    .remedy("Install the project's dependencies.")
                    .is_about_machine = true;
            }
        }
    }
}

/// One file for each extension in each package, nearest to the root first.
fn samples(root: &Path) -> Vec<PathBuf> {
    let mut found = BTreeMap::<(PathBuf, OsString), _>::new();
    let (mut folders, mut entries_left) =
        (VecDeque::from([(root.to_owned(), root.to_owned())]), MAX_ENTRIES);
    while let Some((folder, package)) = folders.pop_front().filter(|_| entries_left > 0) {
        let mut entries: Vec<_> =
            std::fs::read_dir(&folder).into_iter().flatten().flatten().take(entries_left).collect();
        entries_left -= entries.len();
        entries.sort_by_key(std::fs::DirEntry::file_name);
        let is_package =
            entries.iter().any(|entry| MANIFESTS.iter().any(|name| entry.file_name() == *name));
        let package = if is_package { folder } else { package };
        for entry in entries {
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
            let is_lockfile = LOCKFILES.iter().any(|(lockfile, _)| *lockfile == name);
            let is_generated = is_lockfile || is_cache(&name) || may_be_output(&name);
            if name.starts_with('.') || name == "vendor" || is_generated {
                continue;
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push_back((path, package.clone()));
            } else if let Some(extension) = path.extension()
                && (found.len() < MAX_SAMPLES || found.keys().all(|(_, known)| known != extension))
            {
                found.entry((package.clone(), extension.to_owned())).or_insert(path);
            }
        }
    }
    found.into_values().collect()
}
