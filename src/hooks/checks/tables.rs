//! The linters, type checkers and test runners: their signs, and how each is called.

use anyhow::Result;

use super::call::{Call, call};
use super::{cargo, python, scripts, typescript};
use crate::toolchain::Sign::{
    File, FileAs, Key, Line, NpmDependency, Other, PreCommitHook, PythonDependency,
};
use crate::toolchain::{FILES, Folder, SCRIPTS, Source, Tool, Trail, biome_enables};

pub struct Checker {
    pub tool: Tool,
    /// Given the folder that shows the sign.
    pub calls: fn(&Trail, &Folder) -> Result<Vec<Call>>,
    /// The arguments with which it applies safe fixes to the named files alone.
    pub fixes_with: &'static [&'static str],
    pub reading: Reading,
}

/// How to tell from a run whether the check passed.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    ByExitCode,
    /// This exit code means that there was nothing to check.
    AlsoPassesWith(i32),
    /// So does output of one line with this text.
    AlsoPassesSaying(&'static str),
    /// Output with one of these texts says nothing about the code.
    CannotRunWith(&'static [&'static str]),
    /// It warns about the whole crate and exits 0. Warnings in the changed files count.
    WarningsInFiles,
}

pub const LINTERS: &[&Checker] = &[&OXLINT, &BIOME, &ESLINT, &RUFF, &CLIPPY, &GO_VET];
pub const TYPE_CHECKERS: &[&Checker] = &[&TYPE_SCRIPT, &TSC, &MYPY, &PYRIGHT, &CARGO_CHECK];
pub const TEST_RUNNERS: &[&Checker] = &[&TEST_SCRIPT, &PYTEST, &CARGO_TEST, &GO_TEST];

const COMPONENTS: &str = "vue svelte astro";
const RUST: &str = "rs Cargo.toml";

const OXLINT: Checker = Checker {
    fixes_with: &["--fix", "--no-error-on-unmatched-pattern", FILES],
    ..Checker::new(
        Tool {
            source: Source::Npm("oxlint", "oxlint"),
            configured_by: &[FileAs(".oxlintrc", "json jsonc"), FileAs("oxlint.config", "ts mts")],
            hinted_by: &[NpmDependency("oxlint")],
            ..Tool::new("oxlint", &[SCRIPTS, COMPONENTS])
        },
        |_, folder| one(folder, &["--format=unix", "--no-error-on-unmatched-pattern", FILES]),
    )
};

const BIOME: Checker = Checker {
    fixes_with: &["lint", "--write", "--no-errors-on-unmatched", FILES],
    ..Checker::new(
        Tool {
            source: Source::Npm("@biomejs/biome", "biome"),
            configured_by: &[Other(|trail, folder| biome_enables("linter", trail, folder))],
            ..Tool::new("biome", &[SCRIPTS, "json jsonc css graphql gql"])
        },
        |_, folder| one(folder, &["lint", "--colors=off", "--no-errors-on-unmatched", FILES]),
    )
};

// Without a configuration eslint cannot run, so the dependency alone is no sign.
const ESLINT: Checker = Checker {
    // A variable that is not reassigned yet may be with the next edit.
    fixes_with: &["--fix", "--rule", "prefer-const: off", FILES],
    reading: Reading::CannotRunWith(&["Oops! Something went wrong"]),
    ..Checker::new(
        Tool {
            source: Source::Npm("eslint", "eslint"),
            configured_by: &[
                FileAs("eslint.config", "js mjs cjs ts mts cts"),
                FileAs(".eslintrc", "js cjs json yaml yml"),
                File(".eslintrc"),
                Key("package.json", "/eslintConfig"),
            ],
            ..Tool::new("eslint", &[SCRIPTS, COMPONENTS])
        },
        |_, folder| one(folder, &["--no-color", FILES]),
    )
};

const RUFF: Checker = Checker {
    fixes_with: &[
        "check",
        "--fix",
        "--extend-unfixable=F401",
        "--force-exclude",
        "--no-cache",
        FILES,
    ],
    reading: Reading::CannotRunWith(&["ruff failed"]),
    ..Checker::new(
        Tool {
            source: Source::Python("ruff"),
            configured_by: &[File("ruff.toml .ruff.toml"), Key("pyproject.toml", "/tool/ruff")],
            hinted_by: &[
                PythonDependency("ruff"),
                PreCommitHook("ruff"),
                PreCommitHook("ruff-check"),
            ],
            ..Tool::new("ruff", &["py pyi ipynb"])
        },
        |_, folder| {
            let concise = "--output-format=concise";
            one(folder, &["check", "--no-fix", "--force-exclude", "--no-cache", concise, FILES])
        },
    )
};

const CLIPPY: Checker = Checker {
    reading: Reading::WarningsInFiles,
    ..Checker::new(cargo("clippy", &["rs"]), |trail, folder| {
        cargo::calls(
            trail,
            folder,
            &[
                "clippy",
                "--offline",
                "--quiet",
                "--all-targets",
                "--no-deps",
                "--message-format=short",
            ],
        )
    })
};

const GO_VET: Checker = Checker {
    reading: Reading::AlsoPassesSaying("build constraints exclude all Go files"),
    ..Checker::new(go("go vet", &["go"]), |trail, module| {
        // `./...` passes these folders by.
        let below = trail.own_folder().path.strip_prefix(&module.path)?;
        let mut names = below.iter().map(|name| name.to_string_lossy());
        match names.any(|it| it == "testdata" || it == "vendor" || it.starts_with(['_', '.'])) {
            true => Ok(Vec::new()),
            false => offline_go(trail.own_folder(), &["vet", "."]),
        }
    })
};

const TYPE_SCRIPT: Checker = Checker::new(
    Tool {
        configured_by: &[Other(|_, folder| scripts::sign(folder, scripts::TYPE_CHECKS))],
        ..Tool::new("the typecheck script", &[SCRIPTS, COMPONENTS, "tsconfig.json"])
    },
    |trail, folder| scripts::call(trail, folder, scripts::TYPE_CHECKS),
);

const TSC: Checker = Checker {
    // A referenced project has not been built.
    reading: Reading::CannotRunWith(&["error TS6305"]),
    ..Checker::new(
        Tool {
            source: typescript::TYPESCRIPT,
            configured_by: &[File("tsconfig.json")],
            ..Tool::new("tsc", &[SCRIPTS, "vue tsconfig.json"])
        },
        typescript::calls,
    )
};

const MYPY: Checker = Checker {
    reading: Reading::CannotRunWith(&[
        "Duplicate module named",
        "Source file found twice",
        "Error importing plugin",
        "There are no .py[i] files",
    ]),
    ..Checker::new(
        Tool {
            source: Source::Python("mypy"),
            configured_by: &[
                File("mypy.ini .mypy.ini"),
                Key("pyproject.toml", "/tool/mypy"),
                Line("setup.cfg", "[mypy]"),
            ],
            hinted_by: &[PythonDependency("mypy")],
            ..Tool::new("mypy", &["py pyi"])
        },
        python::mypy,
    )
};

const PYRIGHT: Checker = Checker::new(
    Tool {
        source: Source::Any("pyright"),
        configured_by: &[File("pyrightconfig.json"), Key("pyproject.toml", "/tool/pyright")],
        hinted_by: &[PythonDependency("pyright"), NpmDependency("pyright")],
        ..Tool::new("pyright", &["py pyi"])
    },
    python::pyright,
);

const CARGO_CHECK: Checker = Checker::new(cargo("cargo check", &[RUST]), |trail, folder| {
    cargo::calls(
        trail,
        folder,
        &["check", "--offline", "--quiet", "--all-targets", "--message-format=short"],
    )
});

const TEST_SCRIPT: Checker = Checker::new(
    Tool {
        configured_by: &[Other(|_, folder| scripts::sign(folder, scripts::TESTS))],
        ..Tool::new("the test script", &[SCRIPTS, COMPONENTS, "json snap"])
    },
    |trail, folder| scripts::call(trail, folder, scripts::TESTS),
);

const PYTEST: Checker = Checker {
    reading: Reading::AlsoPassesWith(5),
    ..Checker::new(
        Tool {
            source: Source::Python("pytest"),
            configured_by: &[
                File("pytest.ini .pytest.ini pytest.toml"),
                Key("pyproject.toml", "/tool/pytest"),
                Line("setup.cfg", "[tool:pytest]"),
                Line("tox.ini", "[pytest]"),
            ],
            hinted_by: &[PythonDependency("pytest"), File("tests/conftest.py test/conftest.py")],
            ..Tool::new("pytest", &["py"])
        },
        python::pytest,
    )
};

const CARGO_TEST: Checker = Checker::new(cargo("cargo test", &[RUST]), |trail, folder| {
    // An old failure would otherwise hide a new one in the next target.
    cargo::calls(trail, folder, &["test", "--offline", "--quiet", "--no-fail-fast"])
});

const GO_TEST: Checker =
    Checker::new(go("go test", &["go go.mod"]), |_, folder| offline_go(folder, &["test", "./..."]));

impl Checker {
    const fn new(tool: Tool, calls: fn(&Trail, &Folder) -> Result<Vec<Call>>) -> Self {
        Self { tool, calls, fixes_with: &[], reading: Reading::ByExitCode }
    }
}

impl AsRef<Tool> for Checker {
    fn as_ref(&self) -> &Tool {
        &self.tool
    }
}

const fn cargo(name: &'static str, takes: &'static [&'static str]) -> Tool {
    Tool {
        source: Source::Path("cargo"),
        configured_by: &[File("Cargo.toml")],
        ..Tool::new(name, takes)
    }
}

const fn go(name: &'static str, takes: &'static [&'static str]) -> Tool {
    Tool { source: Source::Path("go"), configured_by: &[File("go.mod")], ..Tool::new(name, takes) }
}

/// Private modules pass the proxy by, unless `GONOPROXY` says otherwise.
fn offline_go(folder: &Folder, arguments: &[&str]) -> Result<Vec<Call>> {
    let variables = vec![("GOPROXY", "off".into()), ("GONOPROXY", "none".into())];
    Ok(vec![Call { variables, ..call(folder, arguments) }])
}

fn one(folder: &Folder, arguments: &[&str]) -> Result<Vec<Call>> {
    Ok(vec![call(folder, arguments)])
}
