//! Work on a dotenv file that shows no value and loses none.

use std::collections::BTreeSet;
use std::path::Path;

use crate::shell::{Command, Effect, ParsedOptions, Script};
use crate::{files, paths, secret};

/// Whether `command` prints only what stands before each `=`, and that is no part of a value.
pub fn shows_only_names(command: &Command, path: &Path) -> bool {
    let is = |options: &ParsedOptions, flag, value: &str| {
        options.value(flag).is_some_and(|it| it.text == value)
    };
    let cuts_values = match command.program.as_str() {
        "cut" => {
            let options = ParsedOptions::read(&command.args, "d|delimiter= f|fields= s");
            is(&options, "delimiter", "=")
                && is(&options, "fields", "1")
                && options.are_all_in("delimiter fields s")
        }
        "awk" => {
            let options = ParsedOptions::read(&command.args, "F=");
            is(&options, "F", "=")
                && options.operand(0).replace(' ', "") == "{print$1}"
                && options.are_all_in("F")
        }
        "sed" => {
            let options = ParsedOptions::read(&command.args, "E");
            let replacement =
                options.operand(0).strip_prefix("s/=.*/").and_then(|it| it.strip_suffix('/'));
            replacement.is_some_and(|it| !it.contains(['&', '\\', '/'])) && options.are_all_in("E")
        }
        _ => false,
    };
    cuts_values && text_of(path).is_some_and(|text| names(&text).is_some())
}

/// The variables that `effect` adds to the end of the file, if none of them is there already.
pub fn new_names(effect: &Effect, path: &Path) -> Option<Vec<String>> {
    let added = names(&effect.content.as_ref().filter(|_| effect.append)?.text)?;
    let present = text_of(path)?;
    let is_present = |name: &String| present.lines().any(|line| name_in(line) == Some(name));
    (!added.is_empty() && !added.iter().any(is_present)).then_some(added)
}

/// The variables that the script loads and whose values anyone may see, such as `PORT=3000`.
pub fn plain_settings(script: &Script) -> BTreeSet<String> {
    const MAX_FILES: usize = 8;
    let loaded: Vec<_> = script.effects.iter().filter(|effect| effect.loads).collect();
    let is_rewritten = |path: &Path| script.written_to(path, script.commands.len()).is_some();
    let (mut plain, mut others) = (BTreeSet::new(), BTreeSet::new());
    for effect in &loaded {
        let path =
            effect.path.as_deref().filter(|it| loaded.len() <= MAX_FILES && !is_rewritten(it));
        let Some(text) = path.and_then(text_of) else { return BTreeSet::new() };
        for variable in secret::dotenv::parse(&text).filter_map(|(_, it)| it.ok()) {
            let is_plain = secret::is_harmless_setting(&variable.name, &variable.value);
            let names = if is_plain { &mut plain } else { &mut others };
            names.insert(variable.name);
        }
    }
    &plain - &others
}

fn text_of(path: &Path) -> Option<String> {
    Some(files::read_text(paths::reachable(path)?).ok()?.unwrap_or_default())
}

/// `None` if a line is anything but a whole assignment or a comment, as in a value of several lines.
fn names(text: &str) -> Option<Vec<String>> {
    let lines =
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let name = |line: &str| {
        let value = line.split_once('=')?.1.trim_start();
        let is_open = |quote| value.strip_prefix(quote).is_some_and(|rest| !rest.contains(quote));
        name_in(line)
            .filter(|_| !['"', '\'', '`'].into_iter().any(is_open) && !value.ends_with('\\'))
            .map(str::to_owned)
    };
    lines.map(name).collect()
}

fn name_in(line: &str) -> Option<&str> {
    let name = line.trim().trim_start_matches("export ").split_once('=')?.0.trim();
    name.chars().all(|it| it.is_ascii_alphanumeric() || "_.-".contains(it)).then_some(name)
}
