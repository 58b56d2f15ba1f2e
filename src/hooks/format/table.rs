//! The formatters: what each takes, what shows that a project uses it, and how it is called.

use std::path::PathBuf;

use anyhow::Result;

use super::prettier;
use super::settings::{
    black_excludes, clang_format_ignores, rust_edition, rustfmt_ignores, taplo_ignores,
};
use crate::toolchain::Sign::{
    File, FileAs, Key, Line, NpmDependency, Other, PreCommitHook, PythonDependency,
};
use crate::toolchain::{FILE, FILES, Folder, SCRIPTS, Source, Tool, Trail, biome_enables};

pub struct Formatter {
    pub tool: Tool,
    /// Its plugins and overrides can add any kind of file, so it is offered those that nobody takes.
    pub is_extensible: bool,
    /// For its environment.
    pub variables: &'static [(&'static str, &'static str)],
    /// Given the folder that shows the sign. `None` if the project excludes the file.
    pub call: fn(&Trail, &Folder) -> Result<Option<Call>>,
}

/// With [`FILES`] among the arguments the tool rewrites them; otherwise it filters its input.
pub struct Call {
    pub arguments: Vec<String>,
    pub folder: PathBuf,
}

pub const NAMES: [&str; FORMATTERS.len()] = {
    let mut names = [""; FORMATTERS.len()];
    let mut row = 0;
    while row < names.len() {
        names[row] = FORMATTERS[row].tool.name;
        row += 1;
    }
    names
};

const WEB: &str = "json jsonc json5 css scss less html vue md markdown mdx yaml yml graphql gql";
const PYTHON: &str = "py pyi pyw ipynb";

/// Between equal signs in one folder, the earlier row wins.
pub const FORMATTERS: [&Formatter; 14] = [
    &BIOME,
    &OXFMT,
    &PRETTIER,
    &DPRINT,
    &DENO,
    &RUFF,
    &BLACK,
    &RUSTFMT,
    &GOFMT,
    &CLANG_FORMAT,
    &SHFMT,
    &STYLUA,
    &TAPLO,
    &TERRAFORM,
];

// As a filter it overlooks `files.includes`, and older versions replace some characters.
const BIOME: Formatter = Formatter::new(
    Tool {
        source: Source::Npm("@biomejs/biome", "biome"),
        configured_by: &[Other(|trail, folder| biome_enables("formatter", trail, folder))],
        ..Tool::new("biome", &[SCRIPTS, "json jsonc css graphql gql"])
    },
    |_, folder| call(folder, &["format", "--write", "--no-errors-on-unmatched", FILES]),
);

const OXFMT: Formatter = Formatter::new(
    Tool {
        source: Source::Npm("oxfmt", "oxfmt"),
        configured_by: &[FileAs(".oxfmtrc", "json jsonc"), FileAs("oxfmt.config", "ts mts")],
        hinted_by: &[NpmDependency("oxfmt")],
        ..Tool::new("oxfmt", &[SCRIPTS, WEB])
    },
    |trail, folder| {
        let ignore_files = prettier::as_arguments(&prettier::all_ignore_files(trail, folder));
        // As a filter it refuses the lockfiles that it otherwise skips, and whatever a script of
        // settings prints would end up in the file.
        let has_script = folder.has("oxfmt.config.ts") || folder.has("oxfmt.config.mts");
        let arguments = match has_script || trail.is_one_of("json jsonc yaml yml") {
            true => ["--no-error-on-unmatched-pattern", FILES],
            false => ["--stdin-filepath", FILE],
        };
        with(call(folder, &arguments), ignore_files)
    },
);

// Not as a filter: whatever a plugin or a JavaScript configuration prints would end up in the file.
pub const PRETTIER: Formatter = Formatter::new(
    Tool {
        source: Source::Npm("prettier", "prettier"),
        configured_by: &[
            File(".prettierrc"),
            FileAs(".prettierrc", "json yaml yml json5 toml js cjs mjs ts cts mts"),
            FileAs("prettier.config", "js cjs mjs ts cts mts"),
            Key("package.json", "/prettier"),
        ],
        hinted_by: &[NpmDependency("prettier"), PreCommitHook("prettier")],
        ..Tool::new("prettier", &[SCRIPTS, WEB])
    },
    |trail, folder| {
        let ignore_files = prettier::as_arguments(&prettier::ignore_files(trail, folder));
        with(call(folder, &["--write", "--ignore-unknown", FILES]), ignore_files)
    },
)
.extensible();

const DPRINT: Formatter = Formatter {
    // It has no offline switch, but a proxy that it cannot use fails each download before it starts.
    variables: &[("HTTPS_PROXY", UNUSABLE_PROXY), ("HTTP_PROXY", UNUSABLE_PROXY), ("NO_PROXY", "")],
    ..Formatter::new(
        Tool {
            source: Source::Npm("dprint", "dprint"),
            configured_by: &[FileAs("dprint", "json jsonc"), FileAs(".dprint", "json jsonc")],
            ..Tool::new("dprint", &[SCRIPTS, WEB])
        },
        |_, folder| call(folder, &["fmt", "--stdin", FILE]),
    )
    .extensible()
};
const UNUSABLE_PROXY: &str = "offline://none";

// As a filter it would not know the file's name, and so not its exclusions.
const DENO: Formatter = Formatter::new(
    Tool {
        configured_by: &[Key("deno.json deno.jsonc", "/fmt")],
        hinted_by: &[FileAs("deno", "json jsonc")],
        yields_to: Some(&PRETTIER.tool),
        ..Tool::new("deno", &[SCRIPTS, "json jsonc md markdown css scss less html yaml yml"])
    },
    |_, folder| call(folder, &["fmt", "--quiet", "--permit-no-files", FILES]),
);

const RUFF: Formatter = Formatter::new(
    Tool {
        source: Source::Python("ruff"),
        configured_by: &[
            Key("pyproject.toml", "/tool/ruff/format"),
            Key("ruff.toml .ruff.toml", "/format"),
            PreCommitHook("ruff-format"),
        ],
        hinted_by: &[File("ruff.toml .ruff.toml"), Key("pyproject.toml", "/tool/ruff")],
        yields_to: Some(&BLACK.tool),
        ..Tool::new("ruff", &[PYTHON])
    },
    |_, folder| {
        call(folder, &["format", "--force-exclude", "--no-cache", "--stdin-filename", FILE])
    },
);

const BLACK: Formatter = Formatter::new(
    Tool {
        source: Source::Python("black"),
        configured_by: &[Key("pyproject.toml", "/tool/black"), PreCommitHook("black")],
        hinted_by: &[PythonDependency("black")],
        ..Tool::new("black", &["py pyi pyw"])
    },
    |_, folder| with(call(folder, &["-q", "--stdin-filename", FILE, "-"]), black_excludes(folder)),
);

// Given a file, rustfmt follows `mod` into others, and fails on one that is not written yet.
const RUSTFMT: Formatter = Formatter::new(
    Tool {
        configured_by: &[File("Cargo.toml rustfmt.toml .rustfmt.toml")],
        ..Tool::new("rustfmt", &["rs"])
    },
    |trail, _| match rustfmt_ignores(trail)? {
        true => Ok(None),
        false => with(call(trail.own_folder(), &[]), rust_edition(trail)?),
    },
);

const GOFMT: Formatter = Formatter::new(
    Tool { configured_by: &[File("go.mod go.work")], ..Tool::new("gofmt", &["go"]) },
    |trail, folder| {
        let mut names = trail.file.strip_prefix(&folder.path)?.iter();
        // `go fmt ./...` leaves these out too.
        let is_left_out = names.any(|name| name == "vendor" || name == "testdata");
        if is_left_out { Ok(None) } else { call(folder, &[]) }
    },
);

const CLANG_FORMAT: Formatter = Formatter::new(
    Tool {
        source: Source::Any("clang-format"),
        configured_by: &[File(".clang-format _clang-format")],
        ..Tool::new(
            "clang-format",
            &["c h cc cpp cxx c++ hh hpp hxx h++ inl ipp m mm cu cuh proto"],
        )
    },
    |trail, folder| match clang_format_ignores(trail)? {
        true => Ok(None),
        false => call(folder, &["--assume-filename", FILE]),
    },
);

// Any style flag would switch .editorconfig off.
const SHFMT: Formatter = Formatter::new(
    Tool {
        source: Source::Any("shfmt"),
        configured_by: &[Line(".editorconfig", SHFMT_SETTINGS), PreCommitHook("shfmt")],
        ..Tool::new("shfmt", &["sh bash bats"])
    },
    |trail, folder| {
        // Versions before 3.8 refuse the flag, so it is passed only where it matters.
        let ignores = trail.folders().any(|above| above.text(".editorconfig").contains("ignore"));
        with(call(folder, &["--filename", FILE]), ignores.then(|| "--apply-ignore".to_owned()))
    },
);
const SHFMT_SETTINGS: &str = "shell_variant binary_next_line switch_case_indent space_redirects \
                              keep_padding function_next_line [[shell]] [[bash]]";

const STYLUA: Formatter = Formatter::new(
    Tool {
        source: Source::Npm("@johnnymorganz/stylua-bin", "stylua"),
        configured_by: &[File("stylua.toml .stylua.toml")],
        ..Tool::new("stylua", &["lua luau"])
    },
    |_, folder| {
        let search = "--search-parent-directories";
        call(folder, &[search, "--respect-ignores", "--stdin-filepath", FILE, "-"])
    },
);

const TAPLO: Formatter = Formatter::new(
    Tool {
        source: Source::Any("taplo"),
        configured_by: &[File("taplo.toml .taplo.toml"), PreCommitHook("taplo-format")],
        ..Tool::new("taplo", &["toml"])
    },
    |trail, folder| match taplo_ignores(trail, folder)? {
        true => Ok(None),
        false => call(folder, &["fmt", "--stdin-filepath", FILE, "-"]),
    },
);

const TERRAFORM: Formatter = Formatter::new(
    Tool {
        configured_by: &[
            File(".terraform.lock.hcl .terraform-version .terraform"),
            PreCommitHook("terraform_fmt"),
        ],
        ..Tool::new("terraform", &["tf tfvars"])
    },
    |_, folder| call(folder, &["fmt", "-no-color", "-"]),
);

impl Formatter {
    const fn new(tool: Tool, call: fn(&Trail, &Folder) -> Result<Option<Call>>) -> Self {
        Self { tool, is_extensible: false, variables: &[], call }
    }

    const fn extensible(self) -> Self {
        Self { is_extensible: true, ..self }
    }
}

impl AsRef<Tool> for Formatter {
    fn as_ref(&self) -> &Tool {
        &self.tool
    }
}

fn call(folder: &Folder, arguments: &[&str]) -> Result<Option<Call>> {
    let arguments = arguments.iter().map(|&argument| argument.to_owned()).collect();
    Ok(Some(Call { arguments, folder: folder.path.clone() }))
}

fn with(
    call: Result<Option<Call>>,
    more: impl IntoIterator<Item = String>,
) -> Result<Option<Call>> {
    Ok(call?
        .map(|call| Call { arguments: more.into_iter().chain(call.arguments).collect(), ..call }))
}
