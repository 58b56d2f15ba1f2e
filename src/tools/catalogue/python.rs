//! Python.

use super::prelude::*;
use crate::paths;
use crate::tools::skipping::Skipping;

const PYTHON: &[&str] = &["py", "pyi"];
const MANIFEST: &[&str] = &["pyproject.toml"];
const RUFF_CONFIGURATIONS: &[&str] = &["ruff.toml", ".ruff.toml"];

pub const TOOLS: &[ToolSpec] = &[
    ToolSpec {
        files: &[PYTHON, &["ipynb"]],
        fallback_files: &["md"],
        configured_by: &[
            Key(MANIFEST, "/tool/ruff/format"),
            Key(RUFF_CONFIGURATIONS, "/format"),
            PreCommitHook("ruff-format"),
        ],
        hinted_by: &[File(RUFF_CONFIGURATIONS), Key(MANIFEST, "/tool/ruff")],
        yields_to: Some("black"),
        program: Lookup::Python("ruff"),
        arguments: &["format", "--force-exclude", "--no-cache", "--stdin-filename", FILE],
        output: &[
            NothingToDo("unknown field `extension`"),
            NothingToDo("Markdown formatting is experimental"),
        ],
        refine: Some(ruff_format),
        ..ToolSpec::new(Format, "ruff")
    },
    ToolSpec {
        files: &[PYTHON],
        fallback_files: &["ipynb"],
        configured_by: &[Key(MANIFEST, "/tool/black"), PreCommitHook("black")],
        hinted_by: &[PythonDependency("black")],
        program: Lookup::Python("black"),
        arguments: &["-q", "--stdin-filename", FILE, "-"],
        refine: Some(black),
        ..ToolSpec::new(Format, "black")
    },
    ToolSpec {
        files: &[PYTHON, &["ipynb"]],
        configured_by: &[File(RUFF_CONFIGURATIONS), Key(MANIFEST, "/tool/ruff")],
        hinted_by: &[PythonDependency("ruff"), PreCommitHook("ruff"), PreCommitHook("ruff-check")],
        program: Lookup::Python("ruff"),
        arguments: &[
            "check", "--no-fix", "--output-format=concise", "--force-exclude", "-n", FILES,
        ],
        rewrites_with: &[
            "check", "--fix-only", "--extend-unfixable=F401", "--force-exclude", "-n",
            "--stdin-filename", FILE,
        ],
        output: &[CannotRun(&["ruff failed"])],
        ..ToolSpec::new(Lint, "ruff")
    },
    ToolSpec {
        files: &[PYTHON],
        configured_by: &[
            File(&["mypy.ini", ".mypy.ini"]),
            Key(MANIFEST, "/tool/mypy"),
            Line("setup.cfg", &["[mypy]"]),
        ],
        hinted_by: &[PythonDependency("mypy")],
        program: Lookup::Python("mypy"),
        output: &[CannotRun(&[
            "Duplicate module named", "Source file found twice", "Error importing plugin",
            "There are no .py[i] files",
        ])],
        refine: Some(mypy),
        ..ToolSpec::new(Typecheck, "mypy")
    },
    ToolSpec {
        files: &[PYTHON],
        configured_by: &[File(&["pyrightconfig.json"]), Key(MANIFEST, "/tool/pyright")],
        hinted_by: &[PythonDependency("pyright"), NpmDependency("pyright")],
        program: Lookup::NpmOrPython("pyright"),
        refine: Some(pyright),
        ..ToolSpec::new(Typecheck, "pyright")
    },
    ToolSpec {
        files: &[&["py"]],
        configured_by: &[
            File(&["pytest.ini", ".pytest.ini", "pytest.toml"]),
            Key(MANIFEST, "/tool/pytest"),
            Line("setup.cfg", &["[tool:pytest]"]),
            Line("tox.ini", &["[pytest]"]),
        ],
        hinted_by: &[PythonDependency("pytest"), File(&["tests/conftest.py", "test/conftest.py"])],
        program: Lookup::Python("pytest"),
        arguments: &[
            "-q",
            "--tb=short",
            "--color=no",
            "--maxfail=0",
            "--continue-on-collection-errors",
        ],
        // Cached bytecode can hide an edit made in the same second.
        variables: &[("PYTHONDONTWRITEBYTECODE", "1")],
        output: &[PassesWith(&[5])],
        refine: Some(pytest),
        ..ToolSpec::new(Test, "pytest")
    },
];

/// A version that does not know Markdown would read it as Python, but refuses this flag.
fn ruff_format(file: &ProjectFile, _: &Folder, command: CommandLine) -> Commands {
    const MARKDOWN: &str = "--config=extension.md='markdown'";
    Ok(vec![command.with(has_type(&file.path, &["md"]).then_some(MARKDOWN))])
}

/// For a file that it is given by name, black heeds only `force-exclude`.
fn black(_: &ProjectFile, folder: &Folder, command: CommandLine) -> Commands {
    let expression = |key| {
        let written = folder.setting("pyproject.toml", &format!("/tool/black/{key}"))?;
        // black reads an expression of several lines as verbose, and so it will read ours.
        let is_verbose = written.contains('\n') || written.starts_with("(?x)");
        let written = Some(written.replace("(?x)", "")).filter(|it| !it.trim().is_empty())?;
        Some(if is_verbose { format!("(?x:{written}\n)") } else { format!("(?-x:{written})") })
    };
    let keys = ["exclude", "extend-exclude", "force-exclude"];
    let all = Vec::from_iter(keys.into_iter().filter_map(expression)).join("|");
    Ok(vec![command.with((!all.is_empty()).then(|| format!("--force-exclude={all}")))])
}

fn mypy(file: &ProjectFile, folder: &Folder, mut command: CommandLine) -> Commands {
    let package = paths::within(&python_package(file, folder).path, &folder.path);
    let target = package.as_deref().filter(|it| !it.is_empty()).unwrap_or(".");
    command.skipping = Some(Skipping::Mypy);
    Ok(vec![command.with((!mypy_names_targets(folder)).then_some(target))])
}

fn pyright(file: &ProjectFile, folder: &Folder, mut command: CommandLine) -> Commands {
    // It resolves imports through the first Python on PATH, unless it is told.
    if let Ok(python) = file.program(Lookup::Python("python"), &folder.path) {
        command = command.with(["--pythonpath", &python.path.to_string_lossy()]);
    }
    let settings = [("pyrightconfig.json", ""), ("pyproject.toml", "/tool/pyright")];
    let names_targets = settings.iter().any(|(name, table)| {
        let has = |key| folder.document(name).pointer(&format!("{table}/{key}")).is_some();
        has("include") || has("extends")
    });
    command.skipping = (!names_targets).then_some(Skipping::ByNamingTheRest);
    Ok(vec![command])
}

fn pytest(file: &ProjectFile, folder: &Folder, mut command: CommandLine) -> Commands {
    let package = python_package(file, folder);
    // As with `python -m pytest`.
    let imports = std::env::var_os("PYTHONPATH").unwrap_or_else(|| package.path.clone().into());
    command.variables.push(("PYTHONPATH", imports));
    command.skipping = Some(Skipping::Pytest);
    Ok(vec![command.run_in(package)])
}

fn mypy_names_targets(folder: &Folder) -> bool {
    const KEYS: [&str; 3] = ["files", "packages", "modules"];
    let in_ini = |name| {
        let text = folder.text(name);
        let section =
            text.split("\n[").find(|it| it.starts_with("mypy]") || it.starts_with("[mypy]"));
        let mut keys =
            section.unwrap_or_default().lines().filter_map(|line| line.split('=').next());
        keys.any(|key| KEYS.contains(&key.trim()))
    };
    let manifest = folder.document("pyproject.toml");
    KEYS.iter().any(|key| !manifest["tool"]["mypy"][key].is_null())
        || ["mypy.ini", ".mypy.ini", "setup.cfg"].into_iter().any(in_ini)
}

/// The workspace member that holds the file, where the tool is configured for the whole workspace.
fn python_package<'a>(file: &'a ProjectFile, configured_in: &'a Folder) -> &'a Folder {
    let nearest = file.nearest_with("pyproject.toml");
    nearest.filter(|it| it.path.starts_with(&configured_in.path)).unwrap_or(configured_in)
}
