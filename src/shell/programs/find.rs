//! `find` and `fd`. What they would find is spelled as a glob, `dir/**/name`.

use super::{among, batch};
use crate::shell::machine::Machine;
use crate::shell::{Access, Command, Options, Word};

const WITH_VALUE: &str = "-name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -ilname -type -xtype \
    -mtime -atime -ctime -mmin -amin -cmin -newer -newermt -anewer -cnewer -size -perm -user -group -uid -gid -inum \
    -links -samefile -fstype -used -maxdepth -mindepth -regextype -printf -fprint -fprint0 -fprintf -fls";
/// Words that leave the set of files whole, or nearly so.
const NO_FILTER: &str =
    "-type -xtype -mindepth -maxdepth -depth -xdev -mount -print -print0 -delete -follow ( )";
const FD_OPTIONS: &str = "e|extension= t|type= E|exclude= d|max-depth= S|size= j|threads= c|color= g|glob \
    changed-within= changed-before=";

pub(super) fn follow(machine: &mut Machine, command: &Command, index: usize) -> Option<Word> {
    let search = match command.program.as_str() {
        "find" | "gfind" => Search::find(&command.args),
        "fd" | "fdfind" => Search::fd(&command.args),
        _ => return None,
    };
    machine.spend(search.roots.iter().map(Word::size).sum::<usize>() * search.names.len());
    machine.spend(search.names.iter().map(Word::size).sum::<usize>() * search.roots.len());
    let found = if machine.stopped() { Vec::new() } else { search.found() };
    if search.deletes && !search.finds_empty_folders {
        // With no test, whole trees go.
        for target in if search.filtered { &found } else { &search.roots } {
            machine.touch(index, Access::Delete, target, !search.filtered);
        }
    }
    for template in &search.commands {
        for item in machine.turns(found.clone(), "{}") {
            batch::run_with(machine, template, "{}", &item);
        }
    }
    Some(Word::list(found))
}

#[derive(Default)]
struct Search {
    roots: Vec<Word>,
    names: Vec<Word>,
    filtered: bool,
    shallow: bool,
    deletes: bool,
    finds_empty_folders: bool,
    commands: Vec<Vec<Word>>,
}

impl Search {
    fn find(args: &[Word]) -> Self {
        let mut words = args
            .iter()
            .skip_while(|word| among("-H -L -P -E -X -x -s -d -f -O2 -O3 --", &word.text))
            .peekable();
        let mut search = Self::default();
        search.roots.extend(
            std::iter::from_fn(|| words.next_if(|word| !word.text.starts_with(['-', '(', '!'])))
                .cloned(),
        );
        let has = |words: &[&str]| {
            args.windows(words.len()).any(|run| run.iter().map(|word| &word.text).eq(words))
        };
        search.finds_empty_folders = has(&["-type", "d", "-empty", "-delete"])
            && !args.iter().any(|word| among("-o -or , ! -not", &word.text));
        let mut negated = false;
        while let Some(word) = words.next() {
            let test = word.text.as_str();
            let value = words.next_if(|_| among(WITH_VALUE, test));
            match test {
                "-exec" | "-execdir" | "-ok" | "-okdir" => {
                    search.commands.push(
                        words
                            .by_ref()
                            .take_while(|word| !among("; +", &word.text))
                            .cloned()
                            .collect(),
                    );
                    continue;
                }
                "-name" | "-iname" if !negated => search.names.extend(value.cloned()),
                "-prune" if words.peek().is_some_and(|next| among("-o -or", &next.text)) => {
                    search.names.clear()
                }
                "-maxdepth" => search.shallow = value.is_some_and(|depth| depth.text == "1"),
                "-delete" => search.deletes = true,
                _ => {}
            }
            search.filtered |= !among(NO_FILTER, test);
            negated = matches!(test, "!" | "-not");
        }
        search.with_default_root()
    }

    fn fd(args: &[Word]) -> Self {
        let exec = args.iter().position(|word| among("-x -X --exec --exec-batch", &word.text));
        let options = Options::read(&args[..exec.unwrap_or(args.len())], FD_OPTIONS);
        let mut search = Self { filtered: true, ..Self::default() };
        search.roots.extend(options.operands.iter().skip(1).copied().cloned());
        search.names.extend(
            options
                .values("extension")
                .map(|extension| extension.with_text(format!("*.{}", extension.text))),
        );
        if let Some(pattern) = options.operands.first().filter(|_| search.names.is_empty()) {
            let text = pattern.text.replace(['\\', '^', '$'], "");
            search.names.push(pattern.with_text(if options.has("glob") {
                text
            } else {
                format!("*{text}*")
            }));
        }
        if let Some(at) = exec {
            let mut template = args[at + 1..].to_vec();
            if !template.iter().any(|word| word.text.contains("{}")) {
                template.push(Word::literal("{}"));
            }
            search.commands.push(template);
        }
        search.with_default_root()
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
        self.roots
            .iter()
            .flat_map(|root| names.iter().map(|name| below(root).child(name).globbed()))
            .collect()
    }
}
