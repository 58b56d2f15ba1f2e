//! The formatters: what each takes, what shows that a project uses it, and how it is called.

use anyhow::Result;

use super::call::Call;
use super::{prettier, settings};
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
    /// What it says, as a failure, of a file that is not its to format.
    pub passes_over_with: Option<&'static str>,
    /// Whether the project excludes the file in a way that the tool overlooks as a filter.
    pub excludes: Look<bool>,
    pub call: Look<Call>,
}

/// Given the folder that shows the sign.
type Look<T> = fn(&Trail, &Folder) -> Result<T>;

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

const BIOME: Formatter = Formatter::new(
    Tool {
        source: Source::Npm("@biomejs/biome", "biome"),
        configured_by: &[Other(|trail, folder| biome_enables("formatter", trail, folder))],
        ..Tool::new("biome", &[SCRIPTS, "json jsonc css graphql gql"])
    },
    // As a filter, earlier versions replace some characters and overlook some exclusions.
    |trail, folder| match trail.has_version("@biomejs/biome", [2, 6]) {
        true => Ok(Call::new(folder, &["format", "--stdin-file-path", FILE])),
        false => Ok(Call::new(folder, &["format", "--write", "--no-errors-on-unmatched", FILES])),
    },
)
.excluding(settings::biome_excludes)
.passing_over_with("the formatter is currently disabled");

const OXFMT: Formatter = Formatter::new(
    Tool {
        source: Source::Npm("oxfmt", "oxfmt"),
        configured_by: &[FileAs(".oxfmtrc", "json jsonc"), FileAs("oxfmt.config", "ts mts")],
        hinted_by: &[NpmDependency("oxfmt")],
        ..Tool::new("oxfmt", &[SCRIPTS, WEB])
    },
    |trail, folder| {
        let mut call = Call::new(folder, &["--stdin-filepath", FILE]);
        // A script of settings may print too.
        if trail.folders().any(|it| it.has("oxfmt.config.ts") || it.has("oxfmt.config.mts")) {
            call = call.or_in_place(&["--no-error-on-unmatched-pattern", FILES]);
        }
        Ok(call.with(prettier::as_arguments(&prettier::all_ignore_files(trail, folder))))
    },
)
.passing_over_with("Unsupported file type");

// A plugin or a JavaScript configuration may print too.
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
        Ok(Call::new(folder, &["--stdin-filepath", FILE])
            .or_in_place(&["--write", "--ignore-unknown", FILES])
            .with(prettier::as_arguments(&prettier::ignore_files(trail, folder))))
    },
)
.passing_over_with("No parser could be inferred")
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
        |_, folder| Ok(Call::new(folder, &["fmt", "--stdin", FILE])),
    )
    .extensible()
};
const UNUSABLE_PROXY: &str = "offline://none";

// It formats a file until that settles, but its input only once.
const DENO: Formatter = Formatter::new(
    Tool {
        configured_by: &[Key("deno.json deno.jsonc", "/fmt")],
        hinted_by: &[FileAs("deno", "json jsonc")],
        yields_to: Some(&PRETTIER.tool),
        ..Tool::new("deno", &[SCRIPTS, "json jsonc md markdown css scss less html yaml yml"])
    },
    |trail, folder| {
        let extension = trail.file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        Ok(Call::new(folder, &["fmt", "--ext", &extension.replace("markdown", "md"), "-"])
            .or_in_place(&["fmt", "--quiet", "--permit-no-files", FILES]))
    },
)
.excluding(settings::deno_excludes);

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
        Ok(Call::new(
            folder,
            &["format", "--force-exclude", "--no-cache", "--stdin-filename", FILE],
        ))
    },
);

const BLACK: Formatter = Formatter::new(
    Tool {
        source: Source::Python("black"),
        configured_by: &[Key("pyproject.toml", "/tool/black"), PreCommitHook("black")],
        hinted_by: &[PythonDependency("black")],
        ..Tool::new("black", &["py pyi pyw"])
    },
    |_, folder| {
        let call = Call::new(folder, &["-q", "--stdin-filename", FILE, "-"]);
        Ok(call.with(settings::black_exclusions(folder)))
    },
);

// Given a file, rustfmt follows `mod` into others, and fails on one that is not written yet.
const RUSTFMT: Formatter = Formatter::new(
    Tool {
        configured_by: &[File("Cargo.toml rustfmt.toml .rustfmt.toml")],
        ..Tool::new("rustfmt", &["rs"])
    },
    |trail, _| Ok(Call::new(trail.own_folder(), &[]).with(settings::rust_edition(trail)?)),
)
.excluding(settings::rustfmt_excludes);

const GOFMT: Formatter = Formatter::new(
    Tool { configured_by: &[File("go.mod go.work")], ..Tool::new("gofmt", &["go"]) },
    |_, folder| Ok(Call::new(folder, &[])),
)
.excluding(settings::go_excludes);

const CLANG_FORMAT: Formatter = Formatter::new(
    Tool {
        source: Source::Any("clang-format"),
        configured_by: &[File(".clang-format _clang-format")],
        ..Tool::new(
            "clang-format",
            &["c h cc cpp cxx c++ hh hpp hxx h++ inl ipp m mm cu cuh proto"],
        )
    },
    |_, folder| Ok(Call::new(folder, &["--assume-filename", FILE])),
)
.excluding(settings::clang_format_excludes);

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
        Ok(Call::new(folder, &["--filename", FILE]).with(ignores.then(|| "--apply-ignore".into())))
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
        Ok(Call::new(folder, &[search, "--respect-ignores", "--stdin-filepath", FILE, "-"]))
    },
);

const TAPLO: Formatter = Formatter::new(
    Tool {
        source: Source::Any("taplo"),
        configured_by: &[File("taplo.toml .taplo.toml"), PreCommitHook("taplo-format")],
        ..Tool::new("taplo", &["toml"])
    },
    |_, folder| Ok(Call::new(folder, &["fmt", "--stdin-filepath", FILE, "-"])),
)
.excluding(settings::taplo_excludes);

const TERRAFORM: Formatter = Formatter::new(
    Tool {
        configured_by: &[
            File(".terraform.lock.hcl .terraform-version .terraform"),
            PreCommitHook("terraform_fmt"),
        ],
        ..Tool::new("terraform", &["tf tfvars"])
    },
    |_, folder| Ok(Call::new(folder, &["fmt", "-no-color", "-"])),
);

impl Formatter {
    const fn new(tool: Tool, call: Look<Call>) -> Self {
        let excludes: Look<bool> = |_, _| Ok(false);
        Self { tool, is_extensible: false, variables: &[], passes_over_with: None, excludes, call }
    }

    const fn excluding(self, excludes: Look<bool>) -> Self {
        Self { excludes, ..self }
    }

    const fn passing_over_with(self, words: &'static str) -> Self {
        Self { passes_over_with: Some(words), ..self }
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
