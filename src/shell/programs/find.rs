//! `find` and `fd`. What they would find is spelled as a glob, `dir/**/name`.

use std::mem::{replace, take};

use super::batch;
use crate::shell::machine::{Depth, Machine};
use crate::shell::model::{Access, Command, Origin, ParsedOptions, Word};

const LEADING_OPTIONS: &[&str] =
    &["-H", "-L", "-P", "-E", "-X", "-x", "-s", "-d", "-f", "-O2", "-O3", "--"];
const WITH_VALUE: &[&str] = &[
    "-name", "-iname", "-path", "-ipath", "-wholename", "-iwholename", "-regex", "-iregex",
    "-lname", "-ilname", "-type", "-xtype", "-mtime", "-atime", "-ctime", "-mmin", "-amin",
    "-cmin", "-newer", "-newermt", "-anewer", "-cnewer", "-size", "-perm", "-user", "-group",
    "-uid", "-gid", "-inum", "-links", "-samefile", "-fstype", "-used", "-maxdepth", "-mindepth",
    "-regextype", "-printf", "-fprint", "-fprint0", "-fprintf", "-fls",
];
/// Words that leave the set of files whole, or nearly so.
const NO_FILTER: &[&str] = &[
    "-type", "-xtype", "-mindepth", "-maxdepth", "-depth", "-xdev", "-mount", "-print", "-print0",
    "-delete", "-follow", "(", ")",
];
const FD_OPTIONS: &str = "e|extension= t|type= E|exclude= d|max-depth= S|size= j|threads= c|color= g|glob \
    changed-within= changed-before=";

pub(super) fn follow(machine: &mut Machine, command: &Command) -> Option<Word> {
    let search = match command.program.as_str() {
        "find" | "gfind" => FileSearch::find(&command.args),
        "fd" | "fdfind" => FileSearch::fd(&command.args),
        _ => return None,
    };
    let patterns = search.roots.iter().chain(&search.names).chain(&search.except);
    let count = search.roots.len() * search.names.len().max(1);
    machine.charge(patterns.map(Word::size).sum::<usize>().saturating_mul(count));
    let found = if machine.stopped() { Vec::new() } else { search.found() };
    machine.touch_all(Access::Write, &search.outputs, Depth::Itself);
    if search.deletes {
        // With no test, whole trees go.
        let (targets, depth) = if search.filtered {
            (&found, Depth::Itself)
        } else {
            (&search.roots, Depth::Recursive)
        };
        machine.touch_all(Access::Delete, targets, depth);
    }
    for template in &search.commands {
        for item in machine.iterations(found.clone(), "{}") {
            batch::run_with(machine, template, "{}", &item);
        }
    }
    Some(Word::list(found))
}

#[derive(Default)]
struct FileSearch {
    roots: Vec<Word>,
    names: Vec<Word>,
    /// Patterns for whole paths that are left out.
    except: Vec<Word>,
    filtered: bool,
    shallow: bool,
    /// Anything but empty folders.
    deletes: bool,
    commands: Vec<Vec<Word>>,
    outputs: Vec<Word>,
}

/// The tests inside one pair of brackets, or outside all of them.
#[derive(Default)]
struct Group {
    is_negated: bool,
    /// Since the last `-o`.
    has_name: bool,
    /// An earlier alternative tests no name.
    had_unnamed: bool,
}

impl Group {
    fn picks_by_name(&self) -> bool {
        self.has_name && !self.had_unnamed && !self.is_negated
    }
}

impl FileSearch {
    fn find(args: &[Word]) -> Self {
        let mut words =
            args.iter().skip_while(|it| LEADING_OPTIONS.contains(&&*it.text)).peekable();
        let mut search = Self::default();
        while let Some(root) = words.next_if(|word| !word.text.starts_with(['-', '(', '!'])) {
            search.roots.push(root.clone());
        }
        let has_alternatives = args.iter().any(|word| matches!(&*word.text, "-o" | "-or" | ","));
        let (mut only_folders, mut only_empty) = (false, false);
        // What the tests so far pick, in case a `-prune` follows them.
        let mut picked = Vec::new();
        let mut negated = false;
        let (mut group, mut outer_groups) = (Group::default(), Vec::new());
        while let Some(word) = words.next() {
            let (test, is_outermost) = (word.text.as_str(), outer_groups.is_empty());
            let value = words.next_if(|_| WITH_VALUE.contains(&test));
            match test {
                "-exec" | "-execdir" | "-ok" | "-okdir" => {
                    let template = words.by_ref().take_while(|it| !matches!(&*it.text, ";" | "+"));
                    search.commands.push(template.cloned().collect());
                    continue;
                }
                "-name" | "-iname" | "-path" | "-ipath" | "-wholename" => {
                    let is_name = matches!(test, "-name" | "-iname");
                    let path = value.map(|it| if is_name { anywhere(it) } else { it.clone() });
                    if !negated {
                        search.names.extend(value.filter(|_| is_name).cloned());
                        picked.extend(path);
                        group.has_name = true;
                    } else if is_outermost {
                        search.except.extend(path);
                    }
                }
                "-prune" if words.next_if(|it| it.text == "-o" || it.text == "-or").is_some() => {
                    search.names.clear();
                    (group.has_name, group.had_unnamed) = (false, false);
                    picked.drain(..).for_each(|path| search.prune(path));
                }
                "-o" | "-or" => {
                    group.had_unnamed |= !take(&mut group.has_name);
                    if is_outermost {
                        search.except.clear();
                    }
                }
                "(" => outer_groups
                    .push(replace(&mut group, Group { is_negated: negated, ..Group::default() })),
                ")" => {
                    let inner = replace(&mut group, outer_groups.pop().unwrap_or_default());
                    group.has_name |= inner.picks_by_name();
                }
                "-maxdepth" => search.shallow = value.is_some_and(|depth| depth.text == "1"),
                "-type" if !negated && is_outermost => {
                    only_folders |= value.is_some_and(|it| it.text == "d")
                }
                "-empty" if !negated && is_outermost => only_empty = true,
                "-delete" => search.deletes |= has_alternatives || !(only_folders && only_empty),
                "-fprint" | "-fprint0" | "-fprintf" | "-fls" => {
                    search.outputs.extend(value.cloned())
                }
                _ => {}
            }
            search.filtered |= !NO_FILTER.contains(&test);
            negated = matches!(test, "!" | "-not");
        }
        if !group.picks_by_name() && !search.names.is_empty() {
            search.names.push(Word::literal("?*"));
        }
        search.with_default_root()
    }

    fn fd(args: &[Word]) -> Self {
        let exec = args
            .iter()
            .position(|word| matches!(word.text.as_str(), "-x" | "-X" | "--exec" | "--exec-batch"));
        let options = ParsedOptions::read(&args[..exec.unwrap_or(args.len())], FD_OPTIONS);
        let mut search = Self { filtered: true, ..Self::default() };
        search.roots.extend(options.operands.iter().skip(1).copied().cloned());
        for extension in options.values("extension") {
            search.names.push(extension.with_text(format!("*.{}", extension.text)));
        }
        if let Some(pattern) = options.operands.first().filter(|_| search.names.is_empty()) {
            let text = pattern.text.replace(['\\', '^', '$'], "");
            let name = if options.has("glob") { text } else { format!("*{text}*") };
            search.names.push(pattern.with_text(name));
        }
        options.values("exclude").for_each(|name| search.prune(anywhere(name)));
        if let Some(at) = exec {
            let mut template = args[at + 1..].to_vec();
            if !template.iter().any(|word| word.text.contains("{}")) {
                template.push(Word::literal("{}"));
            }
            search.commands.push(template);
        }
        search.with_default_root()
    }

    fn prune(&mut self, path: Word) {
        self.except.extend([path.child(&Word::literal("*")), path]);
    }

    fn with_default_root(mut self) -> Self {
        if self.roots.is_empty() {
            self.roots.push(Word::literal("."));
        }
        self
    }

    fn found(&self) -> Vec<Word> {
        // `?*` matches every name too, but tells a filtered folder from a whole one.
        let any = [Word::literal(if self.filtered { "?*" } else { "*" })];
        let names = if self.names.is_empty() { &any[..] } else { &self.names };
        let below = |root: &Word| {
            if self.shallow { root.clone() } else { root.child(&Word::literal("**")) }
        };
        let found = |root, name| {
            let word = below(root).child(name).globbed();
            if self.except.is_empty() { word } else { Word { origin: self.left_out(root), ..word } }
        };
        self.roots.iter().flat_map(|root| names.iter().map(move |name| found(root, name))).collect()
    }

    /// find matches a path as it would print it, which is with `root` in front.
    fn left_out(&self, root: &Word) -> Origin {
        let from_root = |Word { text, .. }: &Word| {
            let below = text.strip_prefix(root.text.trim_end_matches('/'));
            below.or(text.starts_with('*').then_some(text)).map(str::to_owned)
        };
        Origin::Except(Vec::from_iter(self.except.iter().filter_map(from_root)).into())
    }
}

fn anywhere(name: &Word) -> Word {
    Word::literal("*").child(name)
}
