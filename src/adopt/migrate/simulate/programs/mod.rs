//! What the programs that hooks commonly call would do.

mod git;
mod grep;
mod jq;
pub mod notifications;

use super::halt::{Halt, unknown, unknown_use};
use super::streams::{Io, Sink};
use super::{Act, Condition, Simulator, placeholder, refuse_placeholders, run_code};
use crate::adopt::script::launch::{self, Launch, Launched};
use crate::adopt::script::tools;
use crate::files;
use crate::shell::code::Language;
use crate::shell::{ParsedOptions, Word, program_name};
use crate::text::excerpt;

const SYSTEM_FOLDERS: [&str; 3] = ["/usr/", "/bin/", "/opt/homebrew/"];

pub fn run(simulator: &mut Simulator, words: &[String], io: &Io) -> Result<i32, Halt> {
    let texts: Vec<_> = words.iter().map(String::as_str).collect();
    if let Some(tool) = tools::recognise(&texts) {
        // Given no file, as for a tool that has none, it would do nothing but fail.
        if texts.iter().any(|word| matches!(*word, "" | "null")) {
            return Ok(1);
        }
        simulator.act(Act::RunTool(words.to_vec()))?;
        if !matches!(io.output, Sink::Client(_)) {
            simulator.write(&io.output, placeholder::OUTPUT)?;
        }
        return Ok(i32::from(!simulator.decide(Condition::ToolPasses(tool.name))));
    }
    let Launch { index, target, is_plain } = Launch::of(&texts);
    let Some((first, rest)) = words[index..].split_first().filter(|_| is_plain) else {
        return unknown_use(&words.join(" "));
    };
    match target {
        Launched::Inline(Language::PowerShell) => {
            run_code(simulator, &words[index..].join(" "), Language::PowerShell, &[], io)
        }
        // The first word after a shell's code is its `$0`.
        Launched::Inline(language) => {
            run_code(simulator, first, language, rest.get(1..).unwrap_or_default(), io)
        }
        Launched::Script(language) => script(simulator, first, Some(language), rest, io),
        Launched::Program
            if first.contains('/') && !SYSTEM_FOLDERS.iter().any(|it| first.starts_with(it)) =>
        {
            script(simulator, first, None, rest, io)
        }
        Launched::Program => utility(simulator, &program_name(first), rest, io),
    }
}

fn script(
    simulator: &mut Simulator,
    name: &str,
    language: Option<Language>,
    arguments: &[String],
    io: &Io,
) -> Result<i32, Halt> {
    let whole = if placeholder::starts(name) || name.starts_with('/') {
        name.to_owned()
    } else {
        format!("{}/{name}", placeholder::PROJECT)
    };
    let Some(name) = placeholder::to_path(name) else { return unknown_use(name) };
    let text = match files::read_text(&simulator.project.resolve(&name, &simulator.project.start)) {
        Ok(Some(text)) => text.replace("\r\n", "\n"),
        Ok(None) => return unknown(format!("there is no {name}")),
        Err(error) => return unknown(format!("{name} cannot be read: {}", error.root_cause())),
    };
    refuse_placeholders(&text)?;
    let language = language.unwrap_or_else(|| launch::language_of_executable(&name, &text));
    let caller = simulator.script.replace(whole);
    let status = run_code(simulator, &text, language, arguments, io);
    simulator.script = caller;
    status
}

fn utility(
    simulator: &mut Simulator,
    program: &str,
    arguments: &[String],
    io: &Io,
) -> Result<i32, Halt> {
    if let Some(notice) = notifications::read(program, arguments) {
        simulator.act(Act::Notify(notice))?;
        return Ok(0);
    }
    let texts: Vec<_> = arguments.iter().map(String::as_str).collect();
    let printed = match (program, &texts[..]) {
        ("jq", _) => return jq::run(simulator, &texts, io),
        ("grep", _) => return grep::run(simulator, arguments, io),
        ("egrep", _) => return grep::run(simulator, &[&["-E".to_owned()], arguments].concat(), io),
        ("git", _) => return git::run(simulator, &texts, io),
        ("xargs", _) => return xargs(simulator, arguments, io),
        ("cat", [] | ["-" | "/dev/stdin"]) => simulator.read(io)?,
        ("cat", files) if files.iter().all(|file| !file.starts_with('-')) => {
            return cat(simulator, files, io);
        }
        ("head" | "tail" | "wc" | "tr", _) => filter(program, &texts, &simulator.read(io)?)?,
        ("basename", [placeholder::PATH] | ["--", placeholder::PATH]) => {
            placeholder::FILE_NAME.to_owned()
        }
        ("basename", [placeholder::PROJECT]) => placeholder::PROJECT_NAME.to_owned(),
        ("basename", [""]) => String::new(),
        ("date", _) => placeholder::DETAIL.to_owned(),
        ("uname", [] | ["-s"]) => placeholder::SYSTEM.to_owned(),
        ("dirname", [path]) if path.contains('/') && !path.contains(placeholder::PATH) => {
            path.rsplit_once('/').unwrap_or_default().0.to_owned()
        }
        ("mkdir", ["-p", folder]) => {
            simulator.act(Act::MakeFolder((*folder).to_owned()))?;
            String::new()
        }
        ("tee", ["-a", file]) => {
            let input = simulator.read(io)?;
            simulator.write(&Sink::File((*file).to_owned()), &input)?;
            input
        }
        _ => return unknown_run(program, &texts),
    };
    simulator.write(&io.output, &printed).and(Ok(0))
}

fn unknown_run<T>(program: &str, arguments: &[&str]) -> Result<T, Halt> {
    let line = format!("{program} {}", arguments.join(" "));
    unknown(format!("it runs `{}`", excerpt(&line, 50)))
}

fn cat(simulator: &mut Simulator, files: &[&str], io: &Io) -> Result<i32, Halt> {
    let mut status = 0;
    for file in files {
        if simulator.exists(file) {
            let Some(path) = placeholder::to_path(file) else { return unknown_run("cat", files) };
            let content = placeholder::with_argument(placeholder::CONTENT_OF, &path);
            simulator.write(&io.output, &(content + "\n"))?;
        } else {
            status = 1;
        }
    }
    Ok(status)
}

/// What a program that only reworks its input prints.
fn filter(program: &str, arguments: &[&str], input: &str) -> Result<String, Halt> {
    let is_count =
        |word: &&str| word.trim_start_matches(['-', 'n']).chars().all(|c| c.is_ascii_digit());
    Ok(match (program, arguments, input.trim_end_matches('\n')) {
        // How much of such output is shown is ours to decide.
        (
            "head" | "tail",
            counts,
            "" | placeholder::OUTPUT | placeholder::CHANGES | placeholder::PATH,
        ) if counts.iter().all(is_count) => input.to_owned(),
        ("wc", ["-l"], "") => "0".to_owned(),
        ("tr", ["[:upper:]", "[:lower:]"] | ["A-Z", "a-z"], _) => placeholder::lower_case(input),
        ("wc", ["-l"], placeholder::CHANGES)
        | ("tr", ["-d", " "], placeholder::CHANGES | "0")
        | ("tr", [r"\\" | r"\", "/"] | [r"\n", r"\0"] | ["-d", r"\r"], placeholder::PATH | "") => {
            input.to_owned()
        }
        _ => return unknown_run(program, arguments),
    })
}

fn xargs(simulator: &mut Simulator, arguments: &[String], io: &Io) -> Result<i32, Halt> {
    let words: Vec<_> = arguments.iter().map(Word::literal).collect();
    let (options, command) = ParsedOptions::leading(&words, "I= n= d= r|no-run-if-empty 0");
    let input = simulator.read(io)?;
    let (item, command) = (input.trim(), command.iter().map(|word| word.text.clone()));
    let command: Vec<_> = match options.value("I") {
        _ if item.is_empty() || item == "null" => return Ok(0),
        _ if item != placeholder::PATH => return unknown_use("xargs"),
        Some(marker) => command.map(|word| word.replace(&marker.text, item)).collect(),
        None => command.chain([item.to_owned()]).collect(),
    };
    simulator.enter()?;
    let outcome = run(simulator, &command, &Io { input: Some(String::new()), ..io.clone() });
    simulator.leave();
    let status = outcome?;
    Ok(if status == 0 { 0 } else { 123 })
}
