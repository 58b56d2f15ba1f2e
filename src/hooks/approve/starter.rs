//! The list that `hookbelt add approve` writes.

use std::path::Path;

use serde_json::Value;

use crate::files;

const LOOKING: &[&[&str]] = &[
    &["ls", "tree", "find", "pwd", "stat", "file", "du", "which", "realpath"],
    &["cat", "head", "tail", "nl", "wc", "sed -n", "grep", "rg", "jq", "diff"],
    &["git status", "git diff", "git log", "git show", "git blame", "git grep"],
    &["git branch", "git tag", "git remote", "git stash list", "git worktree list"],
    &["git ls-files", "git ls-tree", "git rev-parse", "git rev-list", "git merge-base"],
    &["git describe", "git shortlog", "git check-ignore"],
    &["Get-ChildItem", "Get-Content", "Get-Location", "Select-String", "Test-Path"],
];

/// A file that marks a kind of project, and the commands that check such a project.
const BY_MARKER: &[(&str, &[&str])] = &[
    (
        "Cargo.toml",
        &["cargo test", "cargo check", "cargo clippy", "cargo build", "cargo fmt --check"],
    ),
    ("go.mod", &["go test", "go vet", "go build"]),
    ("tsconfig.json", &["npx tsc --noEmit"]),
    ("deno.json", &["deno test", "deno lint", "deno check"]),
    ("mvnw", &["./mvnw test", "./mvnw compile"]),
    ("pom.xml", &["mvn test", "mvn compile"]),
    ("gradlew", &["./gradlew test", "./gradlew check", "./gradlew build"]),
    ("mix.exs", &["mix test", "mix compile"]),
    (".rspec", &["bundle exec rspec"]),
    ("phpunit.xml", &["vendor/bin/phpunit"]),
    ("pubspec.yaml", &["dart test", "dart analyze", "flutter test", "flutter analyze"]),
    ("Package.swift", &["swift test", "swift build"]),
];
const PYTHON_FILES: &[&str] =
    &["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini", "tox.ini"];
const PYTHON_RUNNERS: &[(&str, &str)] =
    &[("uv.lock", "uv run "), ("poetry.lock", "poetry run "), (".venv", ".venv/bin/")];
const NODE_MANAGERS: &[(&str, &str)] =
    &[("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun"), ("bun.lockb", "bun")];
/// The usual names of scripts and targets that only check or build.
const CHECKS: &[&str] = &["test", "lint", "typecheck", "type-check", "check", "build"];

/// The `[approve]` section. With no `project`, as in the user's own file, it lists only commands that read.
pub fn starter_section(project: Option<&Path>) -> String {
    let line = |entries: &[String]| {
        let quoted: Vec<_> = entries.iter().map(|entry| format!("{entry:?},")).collect();
        format!("  {}\n", quoted.join(" "))
    };
    let mut section = String::from("[approve]\ncommands = [\n  # Looking around\n");
    section.extend(LOOKING.iter().map(|entries| line(&owned(entries))));
    let checks = project.map(checks_of).unwrap_or_default();
    if !checks.is_empty() {
        section += "  # This project's tests, linters and build\n";
        section.extend(checks.iter().flat_map(|entries| entries.chunks(4)).map(line));
    }
    section + "]\n"
}

fn checks_of(root: &Path) -> Vec<Vec<String>> {
    let marked = BY_MARKER.iter().filter(|(marker, _)| root.join(marker).exists());
    let mut groups: Vec<_> = marked.map(|(_, commands)| owned(commands)).collect();
    groups.extend([node_scripts(root), python_tools(root), make_targets(root), dotnet(root)]);
    groups.retain(|group| !group.is_empty());
    groups
}

fn node_scripts(root: &Path) -> Vec<String> {
    let manifest: Value = serde_json::from_str(&text_of(root, "package.json")).unwrap_or_default();
    let by_lockfile = NODE_MANAGERS.iter().find(|(lockfile, _)| root.join(lockfile).exists());
    let manager = by_lockfile.map_or("npm", |(_, manager)| manager);
    let scripts = manifest["scripts"].as_object().into_iter().flatten();
    let checks = scripts.filter(|(name, code)| {
        let rewrites = |text: &str| {
            ["fix", "--write", "update", " -u", "watch", "deploy"]
                .iter()
                .any(|it| text.contains(it))
        };
        let is_plain = name.chars().all(|it| it.is_ascii_alphanumeric() || ":-_".contains(it));
        let kind = name.split(':').next().unwrap_or_default();
        CHECKS.contains(&kind) && is_plain && !rewrites(name) && !code.as_str().is_none_or(rewrites)
    });
    let spellings = checks.flat_map(|(name, _)| {
        let needs_no_run = name == "test" || matches!(manager, "pnpm" | "yarn");
        needs_no_run
            .then(|| format!("{manager} {name}"))
            .into_iter()
            .chain([format!("{manager} run {name}")])
    });
    spellings.collect()
}

fn python_tools(root: &Path) -> Vec<String> {
    if !PYTHON_FILES.iter().any(|name| root.join(name).exists()) {
        return Vec::new();
    }
    let settings: String = PYTHON_FILES.iter().map(|name| text_of(root, name)).collect();
    let is_used = |tool: &&str| {
        *tool == "pytest" || tool.split(' ').next().is_some_and(|it| settings.contains(it))
    };
    let tools: Vec<_> =
        ["pytest", "ruff check", "mypy", "pyright", "flake8"].into_iter().filter(is_used).collect();
    let runners = PYTHON_RUNNERS.iter().filter(|(marker, _)| root.join(marker).exists());
    let runners = [""].into_iter().chain(runners.map(|(_, runner)| *runner));
    let commands =
        runners.flat_map(|runner| tools.iter().map(move |tool| format!("{runner}{tool}")));
    commands.chain(owned(&["python -m pytest", "python3 -m pytest"])).collect()
}

fn make_targets(root: &Path) -> Vec<String> {
    let makefile = text_of(root, "Makefile");
    let is_target = |name: &&&str| {
        makefile.lines().any(|line| line.split(':').next() == Some(name) && line.contains(':'))
    };
    CHECKS.iter().filter(is_target).map(|name| format!("make {name}")).collect()
}

fn dotnet(root: &Path) -> Vec<String> {
    let mut files = root.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let is_dotnet = files.any(|file| {
        file.extension().is_some_and(|it| it == "sln" || it == "slnx" || it == "csproj")
    });
    owned(if is_dotnet { &["dotnet test", "dotnet build"] } else { &[] })
}

fn text_of(root: &Path, name: &str) -> String {
    files::read_text(&root.join(name)).ok().flatten().unwrap_or_default()
}

fn owned(entries: &[&str]) -> Vec<String> {
    entries.iter().map(|entry| (*entry).to_owned()).collect()
}
