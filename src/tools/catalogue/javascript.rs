//! JavaScript, TypeScript and the web's other languages.

use super::prelude::*;
use super::typescript;
use crate::tools::marker::BIOME_CONFIGURATIONS;
use crate::tools::{eslint, prettier, scripts};

pub const JAVASCRIPT: &[&str] = &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"];
const COMPONENTS: &[&str] = &["vue", "svelte", "astro"];
const JSON: &[&str] = &["json", "jsonc"];
const GRAPHQL: &[&str] = &["graphql", "graphqls", "gql"];
const MARKUP: &[&str] = &["css", "scss", "less", "html", "md", "markdown", "yaml", "yml"];
const DENO_CONFIGURATIONS: &[&str] = &["deno.json", "deno.jsonc"];
const BIOME: Lookup = Lookup::Npm("@biomejs/biome", "biome");

/// It has no offline switch, but a proxy that it cannot use fails each download before it starts.
const DPRINT_PROXY: &str = "offline://none";

pub const FORMATTERS: &[ToolSpec] = &[
    ToolSpec {
        files: &[JAVASCRIPT, JSON, GRAPHQL, &["css"]],
        // Which of these it formats depends on its version and settings.
        fallback_files: &[
            "vue", "svelte", "astro", "html", "htm", "svg", "scss", "md", "markdown", "yaml",
            "yml", "grit", "webmanifest", "code-workspace",
        ],
        configured_by: &[BiomeEnables("formatter")],
        program: BIOME,
        arguments: &["format", "--stdin-file-path", FILE],
        output: &[NothingToDo("the formatter is currently disabled"), OnlyChecksWithout("--write")],
        refine: Some(biome),
        ..ToolSpec::new(Format, "biome")
    },
    ToolSpec {
        files: &[JAVASCRIPT, JSON, GRAPHQL, MARKUP, &["vue", "json5", "mdx"]],
        fallback_files: &[ANY_FILE],
        configured_by: &[FileAs(".oxfmtrc", JSON), FileAs("oxfmt.config", &["ts", "mts"])],
        hinted_by: &[NpmDependency("oxfmt")],
        program: Lookup::Npm("oxfmt", "oxfmt"),
        arguments: &["--stdin-filepath", FILE],
        output: &[NothingToDo("Unsupported file type")],
        refine: Some(oxfmt),
        ..ToolSpec::new(Format, "oxfmt")
    },
    ToolSpec {
        files: &[JAVASCRIPT, JSON, GRAPHQL, MARKUP, COMPONENTS, &["json5", "mdx"]],
        fallback_files: &[ANY_FILE],
        configured_by: &[
            File(&[".prettierrc"]),
            FileAs(".prettierrc", &["json", "yaml", "yml", "json5", "toml"]),
            FileAs(".prettierrc", &["js", "cjs", "mjs", "ts", "cts", "mts"]),
            FileAs("prettier.config", &["js", "cjs", "mjs", "ts", "cts", "mts"]),
            Key(&["package.json"], "/prettier"),
        ],
        hinted_by: &[NpmDependency("prettier"), PreCommitHook("prettier")],
        program: Lookup::Npm("prettier", "prettier"),
        arguments: &["--stdin-filepath", FILE],
        // A plugin or a JavaScript configuration may print too.
        rewrites_with: &["--write", "--ignore-unknown", FILES],
        output: &[NothingToDo("No parser could be inferred")],
        refine: Some(prettier::with_ignore_files),
        ..ToolSpec::new(Format, prettier::NAME)
    },
    ToolSpec {
        files: &[JAVASCRIPT, JSON, GRAPHQL, MARKUP, COMPONENTS, &["json5", "mdx"]],
        fallback_files: &[ANY_FILE],
        configured_by: &[FileAs("dprint", JSON), FileAs(".dprint", JSON)],
        program: Lookup::Npm("dprint", "dprint"),
        arguments: &["fmt", "--stdin", FILE],
        variables: &[("HTTPS_PROXY", DPRINT_PROXY), ("HTTP_PROXY", DPRINT_PROXY), ("NO_PROXY", "")],
        output: &[NeedsDownload { says: &["Invalid proxy offline:"], remedy: "dprint check" }],
        ..ToolSpec::new(Format, "dprint")
    },
    ToolSpec {
        files: &[JAVASCRIPT, JSON, MARKUP],
        fallback_files: DENO_ON_DISK,
        configured_by: &[Key(DENO_CONFIGURATIONS, "/fmt")],
        hinted_by: &[File(DENO_CONFIGURATIONS)],
        yields_to: Some(prettier::NAME),
        excludes: &[
            Exclusion::Paths(DENO_CONFIGURATIONS, &["/exclude", "/fmt/exclude"]),
            Exclusion::AllBut(DENO_CONFIGURATIONS, "/fmt/include"),
        ],
        arguments: &["fmt", "-"],
        // It formats a file until that settles, but its input only once.
        rewrites_with: &["fmt", "--quiet", "--permit-no-files", FILES],
        refine: Some(deno),
        ..ToolSpec::new(Format, "deno")
    },
];

/// Given a file of these types, deno decides by its version and `unstable` settings.
const DENO_ON_DISK: &[&str] =
    &["vue", "svelte", "astro", "sql", "vto", "njk", "ipynb", "svg", "xml"];

pub const CHECKS: &[ToolSpec] = &[
    ToolSpec {
        files: &[JAVASCRIPT, COMPONENTS],
        configured_by: &[FileAs(".oxlintrc", JSON), FileAs("oxlint.config", &["ts", "mts"])],
        hinted_by: &[NpmDependency("oxlint")],
        program: Lookup::Npm("oxlint", "oxlint"),
        arguments: &["--format=unix", "--no-error-on-unmatched-pattern", FILES],
        rewrites_with: &["--fix", "--no-error-on-unmatched-pattern", FILES],
        output: &[Warns(r"\[Warning")],
        ..ToolSpec::new(Lint, "oxlint")
    },
    ToolSpec {
        files: &[JAVASCRIPT, JSON, GRAPHQL, &["css"]],
        fallback_files: COMPONENTS,
        configured_by: &[BiomeEnables("linter")],
        program: BIOME,
        arguments: &["lint", "--colors=off", "--no-errors-on-unmatched", FILES],
        rewrites_with: &["lint", "--write", "--no-errors-on-unmatched", FILES],
        output: &[Warns(r"Found \d+ warning")],
        ..ToolSpec::new(Lint, "biome")
    },
    ToolSpec {
        files: &[JAVASCRIPT, COMPONENTS],
        // Without a configuration it cannot run, so the dependency alone is no marker.
        configured_by: &[
            File(eslint::CONFIGURATIONS),
            FileAs(".eslintrc", &["js", "cjs", "json", "yaml", "yml"]),
            File(&[".eslintrc"]),
            Key(&["package.json"], "/eslintConfig"),
        ],
        program: Lookup::Npm("eslint", "eslint"),
        arguments: &["--no-color", FILES],
        // A variable that is not reassigned yet may be with the next edit.
        rewrites_with: &["--fix-dry-run", "--format=json", "--rule", "prefer-const: off", FILES],
        // At line 0 it warns that it ignores the file.
        output: &[
            CannotRun(&["Oops! Something went wrong"]),
            Warns(r" [1-9]\d*:\d+ +warning "),
            ListsFixesAsJson,
        ],
        ..ToolSpec::new(Lint, "eslint")
    },
    ToolSpec {
        configured_by: &[
            Under(NX_PROJECTS, &Mentions(&["nx.json"], "\"typecheck\"")),
            Key(&["project.json"], "/targets/typecheck"),
        ],
        arguments: &["affected", "--targets=typecheck", "--output-style=static"],
        ..nx(Typecheck)
    },
    ToolSpec {
        configured_by: &[
            Under(NX_PROJECTS, &Mentions(&["nx.json"], "\"test\"")),
            Key(&["project.json"], "/targets/test"),
        ],
        arguments: &["affected", "--targets=test", "--output-style=static"],
        ..nx(Test)
    },
    ToolSpec {
        files: &[JAVASCRIPT, COMPONENTS, &["tsconfig.json"]],
        configured_by: &[NpmScript(scripts::TYPE_CHECKS)],
        refine: Some(scripts::type_check),
        ..ToolSpec::new(Typecheck, "the typecheck script")
    },
    ToolSpec {
        files: &[JAVASCRIPT, &["vue", "tsconfig.json"]],
        configured_by: &[File(&["tsconfig.json"])],
        program: typescript::TSC,
        // A referenced project has not been built.
        output: &[CannotRun(&["error TS6305"])],
        refine: Some(typescript::commands),
        ..ToolSpec::new(Typecheck, "tsc")
    },
    ToolSpec {
        files: &[JAVASCRIPT, COMPONENTS, &["json", "snap"]],
        configured_by: &[NpmScript(scripts::TESTS)],
        refine: Some(scripts::test),
        ..ToolSpec::new(Test, "the test script")
    },
];

const NX_PROJECTS: &[&str] = &["project.json", "package.json"];

const fn nx(role: Role) -> ToolSpec {
    ToolSpec {
        files: &[JAVASCRIPT, COMPONENTS, &["json", "snap"]],
        program: Lookup::Npm("nx", "nx"),
        variables: &[("NX_DAEMON", "false"), ("NX_NO_CLOUD", "true"), ("NX_TUI", "false")],
        refine: Some(affected_by_file),
        ..ToolSpec::new(role, "nx")
    }
}

fn affected_by_file(file: &ProjectFile, project: &Folder, command: CommandLine) -> Commands {
    let root = file.nearest_with("nx.json").unwrap_or(project);
    let targets = vec![format!("--files={}", file.below(root))];
    Ok(vec![CommandLine { targets, covers_workspace: true, ..command.run_in(root) }])
}

fn biome(file: &ProjectFile, _: &Folder, mut command: CommandLine) -> Commands {
    const DEFAULT_MAX_SIZE: u64 = 1 << 20;
    let max_size = |folder: &Folder| {
        folder.document(folder.first_of(BIOME_CONFIGURATIONS)?)["files"]["maxSize"].as_u64()
    };
    let max_size = file.folders().find_map(max_size).unwrap_or(DEFAULT_MAX_SIZE);
    if file.path.metadata().is_ok_and(|it| it.len() > max_size) {
        return Ok(Vec::new());
    }
    // As a filter, earlier versions replace some characters and overlook some exclusions.
    if !file.has_version("@biomejs/biome", [2, 6]) {
        command.rewrites_with = owned(&["format", "--write", "--no-errors-on-unmatched", FILES]);
    }
    Ok(vec![command])
}

fn oxfmt(file: &ProjectFile, folder: &Folder, mut command: CommandLine) -> Commands {
    // A script of settings may print too.
    if file.folders().any(|it| it.first_of(&["oxfmt.config.ts", "oxfmt.config.mts"]).is_some()) {
        command.rewrites_with = owned(&["--no-error-on-unmatched-pattern", FILES]);
    }
    Ok(vec![command.with(prettier::as_arguments(&prettier::all_ignore_files(file, &folder.path)))])
}

fn deno(file: &ProjectFile, _: &Folder, mut command: CommandLine) -> Commands {
    let is_vendored = |folder: &Folder| {
        file.below(folder).starts_with("vendor/")
            && DENO_CONFIGURATIONS.iter().any(|name| folder.document(name)["vendor"] == true)
    };
    if file.folders().any(is_vendored) {
        return Ok(Vec::new());
    }
    if has_type(&file.path, DENO_ON_DISK) {
        command.arguments.clone_from(&command.rewrites_with);
    } else {
        let extension = file.path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        command.arguments.push(format!("--ext={}", extension.replace("markdown", "md")));
    }
    Ok(vec![command])
}
