//! Passes a dotenv file to Claude's shell.

mod dotenv;

use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context as _, Result, bail};

use super::context::notes;
use super::{Context, Hook};
use crate::client::{Trigger, Verdict};
use crate::config::{Kind, Opt};
use crate::{files, text};

pub const HOOK: Hook = Hook {
    about: "Load a dotenv file for Claude's shell",
    details: "Sets the file's variables for Claude's Bash commands, through the client's \
        `CLAUDE_ENV_FILE`. There is no default file, because Claude's commands can print these values. \
        The hook itself prints none.\n\n\
        It reads `NAME=value` with an optional `export`, comments, and quoted values over several \
        lines. Values are text: `$HOME` and `$(…)` are not expanded. A line that is no assignment is \
        reported by its number, and the others are loaded.\n",
    options: &[&FILE],
    ..Hook::new("load-env", &[Trigger::SessionStart], run)
};

const FILE: Opt = Opt::new("file", Kind::List, "The dotenv files. Later ones win");

fn run(cx: &Context) -> Result<Verdict> {
    let names = cx.options.list(&FILE);
    if names.is_empty() {
        return Err(cx.options.mistake(&FILE, "must name the dotenv file: there is no default"));
    }
    let mut exports = Vec::new();
    let load = |name: &str| match read(cx, name) {
        Ok((variables, complaints)) => {
            exports.extend(variables.iter().map(export));
            complaints
        }
        Err(error) => Verdict::tell_person(format!("{error:#}")),
    };
    let verdict: Verdict = names.into_iter().map(load).collect();
    if cx.is_rehearsal {
        let count = text::count(exports.len(), "variable");
        return Ok(verdict.and(Verdict::tell_person(format!("would load {count}"))));
    }
    if !exports.is_empty() {
        hand_over(&exports.concat())?;
    }
    Ok(verdict)
}

fn read(cx: &Context, name: &str) -> Result<(Vec<dotenv::Variable>, Verdict)> {
    let path = notes::find(cx.project, name);
    let text = path.as_deref().map(files::read_text).transpose()?.flatten();
    let parsed = dotenv::parse(&text.with_context(|| format!("there is no file {name}"))?);
    let complaints =
        parsed.faults.iter().take(5).map(|(line, fault)| format!("{name}:{line}: {fault}"));
    Ok((parsed.variables, complaints.map(Verdict::tell_person).collect()))
}

/// Nothing is special between single quotes, except the quote itself.
fn export(dotenv::Variable { name, value }: &dotenv::Variable) -> String {
    format!("export {name}='{}'\n", value.replace('\'', r"'\''"))
}

fn hand_over(exports: &str) -> Result<()> {
    let Some(path) = std::env::var_os("CLAUDE_ENV_FILE").filter(|path| !path.is_empty()) else {
        bail!("the client gave no CLAUDE_ENV_FILE, so nothing was loaded");
    };
    // Other hooks write to it too, and it outlasts a compaction.
    let mut file = files::open_to_append(Path::new(&path))?;
    let mut present = Vec::new();
    file.read_to_end(&mut present)?;
    if !present.ends_with(exports.as_bytes()) {
        let separator = if present.last().is_none_or(|last| *last == b'\n') { "" } else { "\n" };
        file.write_all([separator, exports].concat().as_bytes())?;
    }
    Ok(())
}
