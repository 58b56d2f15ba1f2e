//! What cmdlets do to files, and what they pass down the pipeline.

use std::path::Path;

use super::table::{CmdletKind, PARAMETERS, kind};
use super::{aliases, dotnet, filter};
use crate::paths;
use crate::shell::machine::{Depth, Machine, Transfer, WriteMode};
use crate::shell::model::{
    Access, Command, Dialect, Origin, ParsedOptions, Word, split_folder, split_windows_line,
};

/// What may stand before a path to say that it is a file's.
const PROVIDER: &str = "filesystem::";

pub fn follow(machine: &mut Machine, command: &Command) -> Option<Word> {
    let kind = kind(&command.program)?;
    let options = ParsedOptions::cmdlet(&command.args, PARAMETERS);
    if options.has("whatif") {
        return Some(Word::default());
    }
    let operands = options.operands.clone().into_iter();
    Some(
        Cmdlet { machine, command, options: &options, operands }
            .run(kind)
            .unwrap_or_else(|| Word::derived(&command.stdin)),
    )
}

struct Cmdlet<'c, 'a> {
    machine: &'c mut Machine<'a>,
    command: &'c Command,
    options: &'c ParsedOptions<'c>,
    /// The positional arguments that are not bound yet.
    operands: std::vec::IntoIter<&'c Word>,
}

impl<'c> Cmdlet<'c, '_> {
    fn run(&mut self, kind: CmdletKind) -> Option<Word> {
        let input = self.command.stdin.as_ref();
        match kind {
            CmdletKind::Remove => {
                let mut paths = self.paths_or_input();
                // More operands are an error in PowerShell, but on Unix `rm` is the real one.
                paths.extend(self.operands.by_ref().flat_map(Word::items).cloned());
                let paths = self.select(paths);
                self.touch(Access::Delete, &paths, Depth::of(self.options));
            }
            CmdletKind::Copy | CmdletKind::Move | CmdletKind::Rename => self.transfer(kind),
            CmdletKind::Read => {
                let paths = self.paths_or_input();
                self.touch(Access::Read, &paths, Depth::Itself);
                return Some(Word::flatten(
                    paths.iter().map(|path| self.machine.content(path)).collect(),
                ));
            }
            CmdletKind::Search if !self.options.has("quiet") => {
                self.bind("pattern");
                let listed =
                    input.filter(|input| matches!(input.origin, Origin::List(_)) && !input.known);
                let paths = self.paths().or_else(|| Some(listed?.items().to_vec()))?;
                self.touch(Access::Read, &paths, Depth::Itself);
            }
            CmdletKind::Write | CmdletKind::Append => {
                let paths = self.paths()?;
                let content =
                    self.bind("inputobject").or(input).map(Word::to_lines).unwrap_or_default();
                let mode = if kind == CmdletKind::Append {
                    WriteMode::Append
                } else {
                    WriteMode::of(self.options)
                };
                for path in &paths {
                    self.machine.write(path, content.clone(), mode);
                }
                return input.filter(|_| self.command.program == "tee-object").cloned();
            }
            CmdletKind::New => return self.create(),
            CmdletKind::Object => {
                let class = self.bind("typename")?.text.to_ascii_lowercase();
                let arguments = self.bind("argumentlist")?.items();
                let class = class.trim_start_matches("system.");
                return dotnet::call(self.machine, class, "new", arguments);
            }
            CmdletKind::List => {
                let folders = self.paths().or_else(|| input.map(|input| input.items().to_vec()));
                let name = self.bind("filter");
                return Some(Word::list(
                    self.list(&folders.unwrap_or_else(|| vec![Word::literal(".")]), name),
                ));
            }
            CmdletKind::Item => return Some(Word::list(self.paths_or_input())),
            CmdletKind::Location => return self.locate(),
            CmdletKind::JoinPath => {
                let (parent, child) = (self.bind("filepath").or(input)?, self.bind("childpath")?);
                let parent = Word::join(parent.items(), " ");
                return Some(
                    self.operands.by_ref().fold(parent.child(child), |path, name| path.child(name)),
                );
            }
            CmdletKind::Command => return self.bind("name").cloned(),
            CmdletKind::Alias => {
                let (name, target) = (self.bind("name")?, self.bind("inputobject")?);
                self.machine.variables.set(&aliases::key(&name.text), target.clone());
            }
            CmdletKind::Print if self.command.args.is_empty() => return input.cloned(),
            CmdletKind::Print => {
                let values =
                    self.options.value("inputobject").into_iter().chain(&mut self.operands);
                return Some(Word::flatten(values.cloned().collect()));
            }
            CmdletKind::Filter => return Some(Word::flatten(filter::items(self.command, input?))),
            CmdletKind::ForEach => {
                return self.operands.next().filter(|result| !result.known || result.glob).cloned();
            }
            CmdletKind::Evaluate => {
                let code = self.bind("command").or(input)?;
                return Some(self.machine.execute(code, Dialect::PowerShell, None));
            }
            CmdletKind::Start => self.start()?,
            CmdletKind::Download => {
                let download = Word::opaque_from(Origin::Download);
                for file in self.options.values("outfile") {
                    self.machine.write(file, download.clone(), WriteMode::Replace);
                }
                let sent = self.options.value("infile").cloned();
                self.touch(Access::Read, sent.as_slice(), Depth::Itself);
                return Some(download);
            }
            CmdletKind::Search => {}
        }
        None
    }

    /// The parameter's value, by name or else by position.
    fn bind(&mut self, name: &str) -> Option<&'c Word> {
        self.options.value(name).or_else(|| self.operands.next())
    }

    fn paths(&mut self) -> Option<Vec<Word>> {
        let literal = self.options.value("literalpath");
        let items = literal.or_else(|| self.bind("filepath"))?.items();
        let home = self.machine.variable("HOME");
        let path = |item: &Word| {
            let path = match (item.text.strip_prefix('~'), &home) {
                (Some(rest), Some(home)) if rest.is_empty() || rest.starts_with(['/', '\\']) => {
                    Word::join([home, &item.with_text(rest)], "")
                }
                _ => match item.text.to_ascii_lowercase().find(PROVIDER) {
                    Some(at) => item.with_text(&item.text[at + PROVIDER.len()..]),
                    None => item.clone(),
                },
            };
            if literal.is_some() { path } else { path.globbed() }
        };
        Some(items.iter().map(path).collect())
    }

    fn paths_or_input(&mut self) -> Vec<Word> {
        self.paths()
            .or_else(|| Some(self.command.stdin.as_ref()?.items().to_vec()))
            .unwrap_or_default()
    }

    fn touch(&mut self, kind: Access, paths: &[Word], depth: Depth) {
        let files: Vec<_> = paths.iter().filter(|path| is_file_system(path)).collect();
        self.machine.touch_all(kind, &files, depth);
    }

    /// Narrows `paths` to what `-Include` or `-Filter` picks below them.
    fn select(&mut self, paths: Vec<Word>) -> Vec<Word> {
        match self.options.value("filter") {
            None if !self.options.has("include") => paths,
            name => self.list(&paths, name),
        }
    }

    /// What is in `folders`, as globs.
    fn list(&mut self, folders: &[Word], name: Option<&Word>) -> Vec<Word> {
        let any = Word::literal(if self.options.has("exclude") { "?*" } else { "*" });
        let names = name.or(self.options.value("include")).unwrap_or(&any).items();
        let (mut found, recurse) = (Vec::new(), self.options.has("recursive"));
        for (folder, name) in
            folders.iter().flat_map(|folder| names.iter().map(move |name| (folder, name)))
        {
            self.machine.charge(folder.size() + name.size());
            if self.machine.stopped() {
                break;
            }
            let path = self.machine.path(folder).filter(|_| !folder.glob && *name == any);
            if path.as_deref().and_then(paths::reachable).is_some_and(Path::is_file) {
                found.push(folder.clone());
                continue;
            }
            // A wildcard in the last part of the path picks names, as a filter does.
            let (parent, last) = split_folder(&folder.text);
            let (folder, name) = match last {
                _ if !folder.glob || !last.contains(['*', '?']) => (folder.clone(), name.clone()),
                _ => (
                    folder.with_text(format!("{parent}.")),
                    if *name == any { folder.with_text(last) } else { name.clone() },
                ),
            };
            found.push(
                if recurse { folder.child(&Word::literal("**")) } else { folder }
                    .child(&name)
                    .globbed(),
            );
        }
        found
    }

    fn transfer(&mut self, kind: CmdletKind) {
        let piped = self
            .command
            .stdin
            .as_ref()
            .filter(|_| !self.options.has_any_of(&["filepath", "literalpath"]));
        let sources =
            piped.map(|input| input.items().to_vec()).or_else(|| self.paths()).unwrap_or_default();
        let here = Word::literal(".");
        let target = self
            .bind(if kind == CmdletKind::Rename { "newname" } else { "destinationpath" })
            .unwrap_or(&here);
        let how = match kind {
            CmdletKind::Copy if self.command.program == "copy-item" => {
                Transfer::Copy(Depth::of(self.options))
            }
            CmdletKind::Copy => Transfer::Copy(Depth::Recursive),
            _ => Transfer::Move,
        };
        for source in sources.iter().filter(|source| is_file_system(source)) {
            let beside = (kind == CmdletKind::Rename).then(|| source.sibling(target));
            self.machine.transfer(&[source], beside.as_ref().unwrap_or(target), how);
        }
    }

    fn create(&mut self) -> Option<Word> {
        let name = self.options.value("name");
        let folders = self.paths().or_else(|| name.map(|_| vec![Word::literal(".")]))?;
        let paths: Vec<_> = folders
            .into_iter()
            .map(|path| name.map_or_else(|| path.clone(), |name| path.child(name)))
            .collect();
        if !self.options.value("type").is_some_and(|kind| kind.text.starts_with(['d', 'D'])) {
            let content = self.options.value("inputobject").cloned().unwrap_or_default();
            for path in paths.iter().filter(|path| is_file_system(path)) {
                self.machine.write(path, content.clone(), WriteMode::Replace);
            }
        }
        Some(Word::flatten(paths))
    }

    fn locate(&mut self) -> Option<Word> {
        match self.command.program.as_str() {
            "get-location" => return self.machine.variable("PWD"),
            "pop-location" => self.machine.pop_dir(),
            program => {
                if program == "push-location" {
                    self.machine.push_dir();
                }
                let target = self.paths().and_then(|mut paths| paths.pop());
                match target.or_else(|| {
                    self.machine.variable("HOME").filter(|_| program == "set-location")
                })? {
                    back if back.text == "-" => self.machine.go_back(),
                    target if is_file_system(&target) => self.machine.change_dir(&target),
                    _ => self.machine.cwd = None,
                }
            }
        }
        Some(Word::default())
    }

    fn start(&mut self) -> Option<()> {
        let mut words = vec![self.bind("filepath")?.clone()];
        let line =
            self.bind("argumentlist").map(|list| Word::join(list.items(), " ")).unwrap_or_default();
        words.extend(split_windows_line(&line));
        self.machine.isolated(|machine| {
            self.options.values("workingdirectory").for_each(|dir| machine.change_dir(dir));
            machine.nested(|machine| machine.call(words, None));
        });
        Some(())
    }
}

/// Not on a drive such as `Env:` or `HKLM:`.
fn is_file_system(path: &Word) -> bool {
    !path
        .text
        .split_once(':')
        .is_some_and(|(drive, _)| drive.len() > 1 && drive.chars().all(char::is_alphanumeric))
}
