//! The PowerShell reader against `pwsh`'s own parser. The samples are parsed, never run.

use std::collections::BTreeSet;
use std::path::Path;

use hookbelt::shell::{Dialect, parse};
use serde::Deserialize;

use crate::harness::Project;

#[derive(Deserialize)]
struct Parsed {
    valid: bool,
    commands: Vec<Call>,
}

#[derive(Deserialize)]
struct Call {
    name: String,
    words: Option<Vec<String>>,
}

#[test]
#[ignore = "needs pwsh"]
fn the_reader_finds_the_commands_and_words_that_pwsh_finds() {
    let samples: Vec<_> = include_str!("shell_pwsh/samples.txt")
        .lines()
        .map(|line| line.replace('⏎', "\n"))
        .collect();
    let project = Project::new()
        .file("parse.ps1", include_str!("shell_pwsh/parse.ps1"))
        .file("samples.json", serde_json::to_string(&samples).unwrap())
        .env("POWERSHELL_TELEMETRY_OPTOUT", "1")
        .env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
    let mut pwsh = project.command("pwsh");
    pwsh.args(["-NoProfile", "-NonInteractive", "-File", "parse.ps1", "samples.json"]);
    let output = project.finish(pwsh, b"");
    let parsed: Vec<Parsed> =
        serde_json::from_str(&output.stdout).unwrap_or_else(|_| panic!("{output}"));
    assert_eq!(parsed.len(), samples.len());

    for (sample, theirs) in samples.iter().zip(parsed) {
        let ours = parse(sample, Dialect::PowerShell, Path::new("/work"), None);
        assert!(theirs.valid && !ours.rejected, "{sample}");
        let words =
            ours.commands.iter().filter(|command| !command.program.is_empty()).map(|command| {
                [&command.name]
                    .into_iter()
                    .chain(&command.args)
                    .map(|word| word.text.clone())
                    .collect()
            });
        let words: Vec<Vec<_>> = words.collect();
        let names: BTreeSet<_> = words.iter().map(|words| &words[0]).collect();
        assert_eq!(names, theirs.commands.iter().map(|call| &call.name).collect(), "{sample}");
        for expected in theirs.commands.iter().filter_map(|call| call.words.as_ref()) {
            assert!(words.contains(expected), "{sample}: {expected:?} is not in {words:?}");
        }
    }
}
