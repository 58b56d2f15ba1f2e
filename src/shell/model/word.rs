//! A word, or a stream of text, as far as it can be known without running anything.

use std::path::PathBuf;
use std::rc::Rc;

use super::read_filter::ReadFilter;

/// Stands for the output of a program that the model cannot predict.
const OPAQUE: &str = "$(…)";

/// Stands for an item that `xargs` or `parallel` reads.
pub(crate) const INPUT: &str = "$input";

#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    /// The value after quoting and expansion. Unknown parts keep their source spelling.
    pub text: String,
    pub known: bool,
    /// The text holds wildcards that will be matched against files.
    pub glob: bool,
    pub origin: Origin,
}

/// What is known about unknown text. Every word has one, so each payload is a single pointer.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Origin {
    #[default]
    Plain,
    /// Some of it comes from the network.
    Download,
    /// It is the content of this file, as in `$(cat notes.txt)` or `< notes.txt`.
    File(Rc<PathBuf>),
    /// It lists these items, as `find`, `Get-ChildItem` and PowerShell arrays do.
    List(Rc<Vec<Word>>),
    /// It is a wildcard that leaves out what these patterns match, as `find -not -path` does. They
    /// are matched against `/` and the path below the searched folder, and `*` takes in slashes.
    Except(Rc<Vec<String>>),
    /// It names files that a search picks, as `grep -l` and `git ls-files` do.
    Listing(Rc<FileListing>),
}

/// The files that `filter` finds at or below `roots`, which may hold wildcards.
#[derive(Debug, PartialEq)]
pub struct FileListing {
    pub roots: Vec<PathBuf>,
    pub filter: ReadFilter,
}

impl Default for Word {
    fn default() -> Self {
        Self::literal("")
    }
}

impl Word {
    pub fn literal(text: impl Into<String>) -> Self {
        Self { text: text.into(), known: true, glob: false, origin: Origin::Plain }
    }

    pub fn unknown(spelling: impl Into<String>) -> Self {
        Self { known: false, ..Self::literal(spelling) }
    }

    /// Text of which nothing is known.
    pub(crate) fn opaque() -> Self {
        Self::unknown(OPAQUE)
    }

    pub(crate) fn opaque_from(origin: Origin) -> Self {
        Self { origin, ..Self::opaque() }
    }

    pub(crate) fn list(items: Vec<Self>) -> Self {
        Self::opaque_from(Origin::List(Rc::new(items)))
    }

    /// One value as itself, and any other number of them as a flat list.
    pub(crate) fn flatten(mut values: Vec<Self>) -> Self {
        match values.len() {
            0 | 1 => values.pop().unwrap_or_default(),
            _ => Self::list(values.iter().flat_map(Self::items).cloned().collect()),
        }
    }

    /// An unknown value that was computed from these.
    pub(crate) fn derived<'w>(sources: impl IntoIterator<Item = &'w Self>) -> Self {
        let mut origins = sources.into_iter().flat_map(Self::items).map(|source| &source.origin);
        Self::opaque_from(origins.find(|it| **it == Origin::Download).cloned().unwrap_or_default())
    }

    /// The lines that a file or a program would get for this value.
    pub(crate) fn to_lines(&self) -> Self {
        let mut text = Self::join(self.items(), "\n");
        if !text.text.is_empty() && !text.is_opaque() {
            text.text.push('\n');
        }
        text
    }

    /// Turns `folder/*` into `folder/?*`, which is how the model spells "some of the files there".
    pub(crate) fn narrowed(&self) -> Self {
        match self.text.strip_suffix("/*") {
            Some(folder) if self.glob => self.with_text(format!("{folder}/?*")),
            _ => self.clone(),
        }
    }

    /// It is one unknown item of input, and nothing else.
    pub(crate) fn is_input(&self) -> bool {
        !self.known && self.text == INPUT
    }

    /// No part of the text is known.
    pub(crate) fn is_opaque(&self) -> bool {
        !self.known && self.text.split(OPAQUE).all(|rest| rest.trim().is_empty())
    }

    /// It starts with known text, and each unknown part is spelt as the substitution that gives it.
    pub(crate) fn shows_substitutions(&self) -> bool {
        let starts_known = self.text.starts_with(char::is_alphanumeric);
        starts_known && self.text.contains("$(") && !self.text.contains(OPAQUE)
    }

    /// Gives wholly unknown text the spelling of the expression that produced it.
    pub(crate) fn or_spelling(mut self, spelling: &str) -> Self {
        if self.is_opaque() {
            spelling.clone_into(&mut self.text);
        }
        self
    }

    /// Other text with the same origin, which is known if this word is.
    pub(crate) fn with_text(&self, text: impl Into<String>) -> Self {
        let origin = match self.origin {
            Origin::List(_) => Origin::Plain,
            ref other => other.clone(),
        };
        Self { text: text.into(), known: self.known, glob: self.glob, origin }
    }

    /// The text as Bash code that gives it back.
    pub fn in_single_quotes(&self) -> String {
        format!("'{}'", self.text.replace('\'', r"'\''"))
    }

    /// Makes the word's wildcards active, if it has any.
    pub(crate) fn globbed(mut self) -> Self {
        self.glob |= has_wildcards(&self.text);
        self
    }

    /// The path of `name` inside the folder that this word names.
    pub(crate) fn child(&self, name: &Self) -> Self {
        let mut path = self.with_text(format!("{}/", self.text.trim_end_matches(['/', '\\'])));
        path.append(name.clone());
        path
    }

    /// The path of `name` beside the file that this word names.
    pub(crate) fn sibling(&self, name: &Self) -> Self {
        self.child(&Self::literal("..")).child(name)
    }

    pub(crate) fn append(&mut self, next: Self) {
        if self.known && self.text.is_empty() {
            *self = next;
        } else if !(next.known && next.text.is_empty()) {
            let download = self.origin == Origin::Download || next.origin == Origin::Download;
            self.origin = if download { Origin::Download } else { Origin::Plain };
            self.text.push_str(&next.text);
            self.known &= next.known;
            self.glob |= next.glob;
        }
    }

    pub(crate) fn join<'a>(words: impl IntoIterator<Item = &'a Self>, separator: &str) -> Self {
        let mut joined = Self::default();
        for (index, word) in words.into_iter().enumerate() {
            if index > 0 {
                joined.append(Self::literal(separator));
            }
            joined.append(word.clone());
        }
        joined
    }

    /// The items of a list, or the word itself.
    pub(crate) fn items(&self) -> &[Self] {
        match &self.origin {
            Origin::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// What this word is if no variable in a `${NAME:-default}` is set.
    pub(crate) fn by_default(&self) -> Option<Self> {
        const MAX_PATH_LENGTH: usize = 4096;
        let mut text = Some(&self.text).filter(|text| text.len() <= MAX_PATH_LENGTH)?.clone();
        while let Some((before, inner)) = text.rsplit_once("${")
            && let Some((inside, after)) = inner.split_once('}')
            && let Some(default) = inside
                .trim_start_matches(|next: char| next.is_alphanumeric() || "_:".contains(next))
                .strip_prefix(['-', '='])
        {
            text = [before, default.trim_matches(['"', '\'']), after].concat();
        }
        let known = !text.contains(['$', '`', '~']);
        (text != self.text).then(|| Self { known, ..Self::literal(text) })
    }

    /// Roughly the memory that a copy takes.
    pub(crate) fn size(&self) -> usize {
        let own = size_of::<Self>() + self.text.len();
        match &self.origin {
            Origin::List(items) => own + items.iter().map(Self::size).sum::<usize>(),
            Origin::Except(patterns) => {
                own + patterns.iter().map(|it| size_of::<String>() + it.len()).sum::<usize>()
            }
            _ => own,
        }
    }
}

pub(crate) fn has_wildcards(text: &str) -> bool {
    text.contains(['*', '?']) || text.find('[').is_some_and(|open| text[open..].contains(']'))
}

/// The arguments in a Windows command line, where only double quotes group.
pub(crate) fn split_windows_line(line: &Word) -> Vec<Word> {
    let mut quoted = false;
    let sources = line.text.split(|next: char| {
        quoted ^= next == '"';
        next.is_whitespace() && !quoted
    });
    let word = |source: &str| Word {
        known: line.known || !source.contains('$'),
        ..Word::literal(source.replace('"', ""))
    };
    sources.filter(|source| !source.is_empty()).map(|source| word(source).globbed()).collect()
}
