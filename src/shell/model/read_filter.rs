//! How much of a folder a command that reads all of it would really show.

use super::options::ParsedOptions;
use super::script::Command;
use super::word::Word;

pub(crate) const GREP: &str = "e|regexp|script= f|file< r|R|dereference-recursive|recursive A|after-context= \
    B|before-context= C|context= m|max-count= d|directories= include= exclude= exclude-dir= v|invert-match \
    F|fixed-strings l|files-with-matches|lists q|L|c|quiet|silent|count|files-without-match|inert";
pub(crate) const RIPGREP: &str = "e|regexp|script= f|file< g|glob|iglob|include= t|type= T|type-not= \
    type-add= A|after-context= B|before-context= C|context= m|max-count= r|replace= j|threads= \
    M|max-columns= d|max-depth= max-filesize= E|encoding= engine= color= colors= sort= sortr= \
    ignore-file= pre|hostname-bin|runs= pre-glob= v|invert-match F|fixed-strings .|hidden u|unrestricted \
    no-ignore-vcs|no-ignore passthrough|passthru \
    l|files-with-matches|lists q|c|quiet|count|files|files-without-match|inert";
pub(crate) const GIT_GREP: &str = "e|script= f|file< A= B= C= m|max-count= max-depth= v|invert-match \
    F|fixed-strings O|open-files-in-pager? no-index untracked exclude-standard \
    l|name-only|files-with-matches|lists q|L|c|quiet|count|files-without-match|inert";

/// What `grep -r`, `rg` or `tar` leaves out of a folder.
#[derive(Debug, Default, PartialEq)]
pub struct ReadFilter {
    /// Only lines that match one of these expressions are shown. Empty if that cannot be known.
    pub expressions: Vec<String>,
    /// Patterns for the only files that are read, if any are given.
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub skips_ignored: bool,
    pub skips_dotfiles: bool,
}

impl Command {
    pub fn read_filter(&self) -> ReadFilter {
        let git = self.git().filter(|git| git.subcommand == "grep");
        let (spec, is_ripgrep) = match self.program.as_str() {
            _ if git.is_some() => (GIT_GREP, false),
            "grep" | "egrep" | "fgrep" | "zgrep" | "ggrep" => (GREP, false),
            "rg" | "ag" | "ack" => (RIPGREP, true),
            "select-string" => {
                let options = ParsedOptions::cmdlet(
                    &self.args,
                    "pattern= path= include= exclude= context= notmatch",
                );
                let pattern = options.value("pattern").or(options.operands.first().copied());
                let pattern = pattern.filter(|it| it.known && !options.has("notmatch"));
                return ReadFilter { expressions: texts(pattern), ..ReadFilter::default() };
            }
            _ => {
                let options = ParsedOptions::read(&self.args, "x|exclude= exclude-vcs-ignores");
                let skips_ignored = options.has("exclude-vcs-ignores");
                return ReadFilter {
                    exclude: texts(options.values("exclude")),
                    skips_ignored,
                    ..ReadFilter::default()
                };
            }
        };
        let options = ParsedOptions::read(git.as_ref().map_or(&self.args, |git| &git.args), spec);
        let mut patterns: Vec<_> = options.values("script").collect();
        patterns.extend(options.operands.first().filter(|_| !options.has("script")));
        if options.has_any_of(&["invert-match", "file", "passthru"])
            || patterns.iter().any(|pattern| !pattern.known)
        {
            patterns.clear();
        }
        let is_fixed = options.has("fixed-strings") || self.program == "fgrep";
        let is_basic = !is_ripgrep
            && self.program != "egrep"
            && !options.has_any_of(&["E", "P", "extended-regexp", "perl-regexp"]);
        let expression = |pattern: &Word| match &pattern.text {
            text if is_fixed => regex_lite::escape(text),
            text if is_basic => extended(text),
            text => text.clone(),
        };
        let (exclude, include): (Vec<_>, _) =
            texts(options.values("include")).into_iter().partition(|it| it.starts_with('!'));
        let exclude = exclude.iter().map(|negated| negated[1..].to_owned());
        let by_type = options.values("type").flat_map(|kind| match kind.text.as_str() {
            "all" => vec!["*".to_owned()],
            "sh" => vec!["*.sh".to_owned(), ".env".to_owned()],
            kind => vec![format!("*.{kind}")],
        });
        let git_skips = || options.switch("exclude-standard").unwrap_or(!options.has("no-index"));
        ReadFilter {
            expressions: patterns.into_iter().map(expression).collect(),
            // A glob of ripgrep's overrides what it would otherwise skip.
            skips_ignored: (git.is_some() && git_skips())
                || (is_ripgrep
                    && include.is_empty()
                    && !options.has_any_of(&["unrestricted", "no-ignore"])),
            skips_dotfiles: is_ripgrep
                && include.is_empty()
                && !options.has_any_of(&["unrestricted", "hidden"]),
            include: include.into_iter().chain(by_type).collect(),
            exclude: exclude
                .chain(texts(options.values("exclude").chain(options.values("exclude-dir"))))
                .collect(),
        }
    }
}

/// The operands of a search that are not its pattern.
pub(crate) fn searched<'o>(options: &'o ParsedOptions) -> &'o [&'o Word] {
    options
        .operands
        .get(usize::from(!options.has_any_of(&["script", "file"]))..)
        .unwrap_or_default()
}

fn texts<'a>(words: impl IntoIterator<Item = &'a Word>) -> Vec<String> {
    words.into_iter().map(|word| word.text.clone()).collect()
}

/// In grep's basic syntax, these characters are special only after a backslash.
fn extended(basic: &str) -> String {
    let mut extended = String::new();
    for character in basic.chars() {
        match character {
            '|' | '(' | ')' | '{' | '}' | '+' | '?' if extended.ends_with('\\') => {
                extended.truncate(extended.len() - 1)
            }
            '|' | '(' | ')' | '{' | '}' | '+' | '?' => extended.push('\\'),
            _ => {}
        }
        extended.push(character);
    }
    extended
}
