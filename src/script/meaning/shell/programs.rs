//! What the programs that hooks commonly call would do.

use super::{jq, words};
use crate::files;
use crate::script::launch::{self, Language, Target};
use crate::script::meaning::world::{Effect, Io, Sink, Stop, Test, World, unknown, unknown_use};
use crate::script::meaning::{expressions, hole, interpret, notifications};
use crate::script::tools;
use crate::shell::{Options, Word, among};

pub fn run(world: &mut World, words: &[String], io: &Io) -> Result<i32, Stop> {
    let texts: Vec<_> = words.iter().map(String::as_str).collect();
    if let Some(tool) = tools::recognise(&texts) {
        // Given no file, as for a tool that has none, it would do nothing but fail.
        if texts.iter().any(|word| matches!(*word, "" | "null")) {
            return Ok(1);
        }
        world.effects.push(Effect::Tool(words.to_vec()));
        if !matches!(io.output, Sink::Stream(_)) {
            world.write(&io.output, hole::OUTPUT)?;
        }
        return Ok(i32::from(!world.decide(Test::Passes(tool.name))));
    }
    let target = launch::target(&texts);
    let (Target::Program(at) | Target::Script(at, _) | Target::Inline(at, _)) = target;
    let (Some(first), Some(rest)) = (texts.get(at), words.get(at + 1..)) else {
        return unknown_use(&words.join(" "));
    };
    if let Some(setting) =
        texts[..at].iter().find(|word| word.contains('=') || word.starts_with("--directory"))
    {
        return unknown_use(setting);
    }
    match target {
        Target::Inline(_, Language::PowerShell) => {
            interpret(world, &words[at..].join(" "), Language::PowerShell, &[], io)
        }
        // The first word after a shell's code is its `$0`.
        Target::Inline(_, Language::Shell) => {
            interpret(world, first, Language::Shell, rest.get(1..).unwrap_or_default(), io)
        }
        Target::Inline(_, language) => interpret(world, first, language, rest, io),
        Target::Script(_, language) => script(world, first, Some(language), rest, io),
        Target::Program(_)
            if first.contains('/')
                && !first.starts_with("/usr/")
                && !first.starts_with("/bin/")
                && !first.starts_with("/opt/homebrew/") =>
        {
            script(world, first, None, rest, io)
        }
        Target::Program(_) => utility(world, &launch::program_name(first), rest, io),
    }
}

fn script(
    world: &mut World,
    name: &str,
    language: Option<Language>,
    arguments: &[String],
    io: &Io,
) -> Result<i32, Stop> {
    let whole = if name.starts_with(hole::is_hole) || name.starts_with('/') {
        name.to_owned()
    } else {
        format!("{}/{name}", hole::PROJECT)
    };
    let Some(name) = hole::path(name) else { return unknown_use(name) };
    let text = match files::read_text(&world.project.resolve(&name, &world.project.start)) {
        Ok(Some(text)) if !hole::is_in(&text) => text.replace("\r\n", "\n"),
        Ok(Some(_)) => return unknown("it holds private-use characters"),
        Ok(None) => return unknown(format!("there is no {name}")),
        Err(error) => return unknown(format!("{name} cannot be read: {}", error.root_cause())),
    };
    let language = language.unwrap_or_else(|| Language::of_executable(&name, &text));
    let caller = world.script.replace(whole);
    let status = interpret(world, &text, language, arguments, io);
    world.script = caller;
    status
}

fn utility(world: &mut World, program: &str, arguments: &[String], io: &Io) -> Result<i32, Stop> {
    if let Some(notice) = notifications::read(program, arguments) {
        world.effects.push(Effect::Notify(notice));
        return Ok(0);
    }
    let texts: Vec<_> = arguments.iter().map(String::as_str).collect();
    let input = io.input.trim_end_matches('\n');
    let is_count =
        |word: &&str| word.trim_start_matches(['-', 'n']).chars().all(|c| c.is_ascii_digit());
    let printed = match (program, &texts[..]) {
        ("jq", _) => return jq::run(world, &texts, io),
        ("grep" | "egrep", _) => return grep(world, arguments, program == "egrep", io),
        ("xargs", _) => return xargs(world, arguments, io),
        ("git", _) => return git(world, &texts, io),
        ("cat", [] | ["-" | "/dev/stdin"]) => io.input.clone(),
        ("cat", files) if files.iter().all(|file| !file.starts_with('-')) => {
            let mut status = 0;
            for file in files {
                if world.exists(file) {
                    world.write(&io.output, &[hole::CONTENT, file, hole::END, "\n"].concat())?;
                } else {
                    status = 1;
                }
            }
            return Ok(status);
        }
        // How much of such output is shown is ours to decide.
        ("head" | "tail", counts)
            if counts.iter().all(is_count)
                && ["", hole::OUTPUT, hole::CHANGES, hole::PATH].contains(&input) =>
        {
            io.input.clone()
        }
        ("wc", ["-l"]) if input.is_empty() => "0".to_owned(),
        ("wc", ["-l"]) if input == hole::CHANGES => io.input.clone(),
        ("tr", ["-d", " "]) if input == hole::CHANGES || input == "0" => io.input.clone(),
        ("tr", ["[:upper:]", "[:lower:]"] | ["A-Z", "a-z"]) => words::lower_case(&io.input),
        ("tr", [r"\\" | r"\", "/"] | [r"\n", r"\0"]) if input == hole::PATH || input.is_empty() => {
            io.input.clone()
        }
        ("basename", [hole::PATH] | ["--", hole::PATH]) => hole::NAME.to_owned(),
        ("basename", [hole::PROJECT]) => hole::PROJECT_NAME.to_owned(),
        ("basename", [""]) => String::new(),
        ("date", _) => hole::DETAIL.to_owned(),

        ("uname", [] | ["-s"]) => hole::SYSTEM.to_owned(),
        ("dirname", [path]) if path.contains('/') && !path.contains(hole::PATH) => {
            path.rsplit_once('/').unwrap_or_default().0.to_owned()
        }
        ("mkdir", ["-p", folder]) => {
            world.effects.push(Effect::MakeFolder((*folder).to_owned()));
            String::new()
        }
        ("tee", ["-a", file]) => {
            world.write(&Sink::File((*file).to_owned()), &io.input)?;
            io.input.clone()
        }
        _ => {
            return unknown(format!(
                "it runs `{}`",
                crate::text::excerpt(&program.replace(hole::is_hole, "…"), 50)
            ));
        }
    };
    world.write(&io.output, &printed).and(Ok(0))
}

fn grep(world: &mut World, arguments: &[String], is_extended: bool, io: &Io) -> Result<i32, Stop> {
    let words: Vec<_> = arguments.iter().map(Word::literal).collect();
    let options = Options::read(&words, "regexp|e= quiet|q extended-regexp|E ignore-case|i");
    let mut patterns: Vec<_> = options
        .values("e")
        .chain(options.operands.iter().copied())
        .map(|it| it.text.as_str())
        .collect();
    let flags = arguments
        .iter()
        .filter(|it| it.starts_with('-') && *it != "--" && !patterns.contains(&it.as_str()));
    let is_plain = flags.clone().all(|flag| {
        flag[1..].chars().all(|c| "eqEFPivwxs".contains(c))
            || among("--quiet --extended-regexp --ignore-case", flag)
    });
    if !is_plain || options.operands.len() != usize::from(!options.has("e")) {
        return unknown_use(&format!("grep {}", arguments.join(" ")));
    }
    patterns = patterns.into_iter().flat_map(|it| it.split('\n')).collect();
    let translate = |pattern: &&str| match () {
        () if options.has("F") => expressions::escape(pattern),
        () if options.has("P") => (*pattern).to_owned(),
        () => expressions::from_posix(pattern, !is_extended && !options.has("E")),
    };
    let any = patterns.iter().map(translate).collect::<Vec<_>>().join("|");
    let whole = match () {
        () if options.has("x") => format!("^({any})$"),
        () if options.has("w") => format!(r"\b({any})\b"),
        () => any,
    };
    let expression = if options.has("i") { format!("(?i){whole}") } else { whole };
    let is_found = !io.input.is_empty()
        && world.matches(&io.input, &expression, &patterns.join("|"))? != options.has("v");
    if is_found && !options.has("q") {
        world.write(&io.output, &io.input)?;
    }
    Ok(i32::from(!is_found))
}

fn xargs(world: &mut World, arguments: &[String], io: &Io) -> Result<i32, Stop> {
    let words: Vec<_> = arguments.iter().map(Word::literal).collect();
    let (options, command) = Options::leading(&words, "I= n= d= r|no-run-if-empty 0");
    let (item, command) = (io.input.trim(), command.iter().map(|word| word.text.clone()));
    let command: Vec<_> = match options.value("I") {
        _ if item.is_empty() || item == "null" => return Ok(0),
        _ if item != hole::PATH => return unknown_use("xargs"),
        Some(placeholder) => command.map(|word| word.replace(&placeholder.text, item)).collect(),
        None => command.chain([item.to_owned()]).collect(),
    };
    let status =
        world.nested(|world| run(world, &command, &Io { input: String::new(), ..io.clone() }))?;
    Ok(if status == 0 { 0 } else { 123 })
}

fn git(world: &mut World, arguments: &[&str], io: &Io) -> Result<i32, Stop> {
    let arguments = arguments.strip_prefix(&["-C", hole::PROJECT]).unwrap_or(arguments);
    let only = |rest: &[&str], flags: &str| rest.iter().all(|flag| among(flags, flag));
    let printed = match arguments {
        ["status", rest @ ..] if only(rest, "--porcelain --short -s -sb -b --branch") => {
            if world.decide(Test::HasChanges) { hole::CHANGES } else { "" }.to_owned()
        }
        ["diff" | "diff-index", rest @ ..]
            if rest.contains(&"--quiet") && only(rest, "--quiet HEAD --") =>
        {
            return Ok(i32::from(world.decide(Test::HasChanges)));
        }
        ["branch", "--show-current"] | ["rev-parse", "--abbrev-ref", "HEAD"] => {
            hole::BRANCH.to_owned()
        }
        ["rev-parse", "--show-toplevel"] => hole::PROJECT.to_owned(),
        ["rev-parse", "--is-inside-work-tree" | "--git-dir"]
            if matches!(io.output, Sink::Nowhere) =>
        {
            String::new()
        }
        ["log", rest @ ..] => {
            let count = rest
                .iter()
                .filter(|it| !among("--oneline -n", it))
                .map(|it| it.trim_start_matches(['-', 'n']).parse::<u16>());
            let [Ok(count)] = count.collect::<Vec<_>>()[..] else {
                return unknown_use(&format!("git log {}", rest.join(" ")));
            };
            format!("{}{count}{}\n", hole::COMMITS, hole::END)
        }
        _ => return unknown_use(&format!("git {}", arguments.join(" "))),
    };
    world.write(&io.output, &printed).and(Ok(0))
}
