//! The working folder, and what the script does to files.

use std::borrow::Borrow;
use std::path::{Component, PathBuf};

use super::Machine;
use crate::paths;
use crate::shell::model::{
    Access, Command, Dialect, Effect, Origin, ParsedOptions, Word, has_wildcards, is_stream,
    resolve,
};

/// No system lets a process into a folder with a longer name.
const MAX_FOLDER_LENGTH: usize = 4096;

/// Following the links in a path costs the square of its depth.
const MAX_PATH_DEPTH: usize = 256;
/// A loop over more folders keeps its wildcard.
const MAX_FOLDERS: usize = 64;

impl Machine<'_> {
    pub fn path(&self, word: &Word) -> Option<PathBuf> {
        resolve(word, self.cwd.as_deref(), self.context.dialect).filter(|_| !self.context.remote)
    }

    pub fn change_dir(&mut self, target: &Word) {
        let target = self
            .path(target)
            .filter(|path| !target.glob && path.as_os_str().len() <= MAX_FOLDER_LENGTH);
        self.previous_dir = std::mem::replace(&mut self.cwd, target.map(Into::into));
    }

    /// `cd -`.
    pub fn go_back(&mut self) {
        std::mem::swap(&mut self.cwd, &mut self.previous_dir);
    }

    pub fn push_dir(&mut self) {
        self.pushed_dirs.push(self.cwd.clone());
    }

    pub fn pop_dir(&mut self) {
        self.cwd = self.pushed_dirs.pop().flatten();
    }

    /// The folders that a word such as `packages/*/` stands for now, or else the word itself.
    pub fn folders(&mut self, word: Word) -> Vec<Word> {
        let parent = word.text.strip_suffix("*/").filter(|parent| {
            word.glob && !has_wildcards(parent) && (parent.is_empty() || parent.ends_with('/'))
        });
        let Some(parent) = parent else { return vec![word] };
        let path = self.path(&word.with_text(format!("{parent}.")));
        let entries = path
            .and_then(|path| paths::reachable(&path)?.read_dir().ok())
            .into_iter()
            .flatten()
            .flatten();
        let folders: Vec<_> = entries
            .inspect(|_| self.charge(size_of::<Effect>()))
            .filter(|entry| entry.path().is_dir())
            .map(|entry| entry.file_name().to_string_lossy().into_owned())
            .filter(|name| !name.starts_with('.'))
            .map(|name| Word::literal(format!("{parent}{name}/")))
            .collect();
        if (1..=MAX_FOLDERS).contains(&folders.len()) { folders } else { vec![word] }
    }

    /// Runs a branch that is taken only if there is no `file`.
    pub fn assuming_absent(
        &mut self,
        file: Option<PathBuf>,
        inner: impl FnOnce(&mut Self) -> Word,
    ) -> Word {
        let outer = self.absent.len();
        self.absent.extend(file);
        let output = inner(self);
        self.absent.truncate(outer);
        output
    }

    /// What reading the file would give.
    pub fn content(&mut self, file: &Word) -> Word {
        if let ([piped], true) = (file.items(), file.text.starts_with("<(")) {
            return piped.clone();
        }
        let Some(path) = self.path(file).filter(|_| !file.glob) else {
            return Word::opaque();
        };
        let Some(writes) = self.files.get(&path).filter(|_| !self.stopped()) else {
            return Word::opaque_from(Origin::File(path.into()));
        };
        let writes = writes.iter().map(|&index| &self.script.effects[index]);
        // What was there before the first append is not known.
        let is_whole = writes.clone().next().is_some_and(|first| !first.append);
        let mut content = if is_whole { Word::default() } else { Word::unknown("") };
        content.append(Word::join(writes.clone().filter_map(|it| it.content.as_ref()), ""));
        self.charge(content.size() + writes.len());
        content
    }

    /// The code in a script file, or on the command's standard input if no file is named.
    pub fn code_in(&mut self, command: &Command, file: Option<&Word>) -> Word {
        match file.filter(|file| !matches!(file.text.as_str(), "-" | "/dev/stdin")) {
            Some(file) => self.content(file),
            None => command.stdin.clone().unwrap_or_default(),
        }
    }

    /// Records that the running command touches the file that `word` names.
    pub fn touch(&mut self, kind: Access, word: &Word) -> Option<&mut Effect> {
        if is_stream(&word.text) || self.stopped() {
            return None;
        }
        let path = self.path(word);
        let names = path.iter().flat_map(|path| path.components());
        if names.filter(|name| matches!(name, Component::Normal(_))).count() > MAX_PATH_DEPTH {
            self.exceed(format!("a path is more than {MAX_PATH_DEPTH} folders deep"));
            return None;
        }
        let path = path.map(|path| self.through_links(path, kind, word));
        let path_size = path.as_ref().map_or(0, |path| path.as_os_str().len());
        self.charge(size_of::<Effect>() + word.size() + path_size);
        if let Some(path) = path.as_ref().filter(|_| kind.changes_content()) {
            self.files.remove(path);
        }
        let is_absent = path.as_ref().is_some_and(|path| self.absent.contains(path));
        let effect = Effect {
            kind,
            path,
            word: word.clone(),
            recursive: false,
            command: self.context.command,
            content: None,
            append: false,
            moved: false,
            only_creates: is_absent && kind == Access::Write,
            loads: false,
        };
        self.script.effects.push(effect);
        self.script.effects.last_mut()
    }

    /// Records that `link` is made to lead to `target`, which is relative to the link.
    pub(super) fn link(&mut self, link: &Word, target: &Word) {
        let path = self.path(link);
        if let Some(path) = &path {
            self.links.remove(path);
        }
        self.write(link, Word::opaque(), WriteMode::Replace);
        if let Some(path) = path.filter(|_| !target.glob)
            && let Some(target) = resolve(target, path.parent(), self.context.dialect)
        {
            self.links.insert(path, target);
        }
    }

    fn through_links(&mut self, path: PathBuf, kind: Access, word: &Word) -> PathBuf {
        // Deleting a link leaves what it leads to, unless a slash follows.
        if self.links.is_empty()
            || (kind == Access::Delete
                && !word.text.ends_with('/')
                && self.links.remove(&path).is_some())
        {
            return path;
        }
        let through = |link| {
            Some(self.links.get(link)?.iter().chain(path.strip_prefix(link).ok()?).collect())
        };
        path.ancestors().find_map(through).unwrap_or(path)
    }

    pub fn touch_all(&mut self, kind: Access, words: &[impl Borrow<Word>], depth: Depth) {
        for word in words {
            if let Some(effect) = self.touch(kind, word.borrow()) {
                effect.recursive = depth == Depth::Recursive;
            }
        }
    }

    /// Records a write, and remembers known content in case the script goes on to run the file.
    pub fn write(&mut self, file: &Word, mut content: Word, mode: WriteMode) {
        let append = mode == WriteMode::Append;
        self.charge(content.size());
        let is_worth_keeping = !content.is_opaque() || content.origin == Origin::Download;
        // The code in `>(…)` was followed when its word was expanded, but with no input yet.
        if let Some(code) = file.text.strip_prefix(">(").and_then(|rest| rest.strip_suffix(')'))
            && is_worth_keeping
            && !file.known
        {
            self.isolated(|machine| machine.read(code, Dialect::Bash, Some(&content)));
        }
        let earlier = self.path(file).filter(|_| append).and_then(|path| self.files.remove(&path));
        let index = self.script.effects.len();
        let Some(effect) = self.touch(Access::Write, file) else { return };
        content.text.shrink_to_fit();
        (effect.content, effect.append) = (Some(content), append);
        if let Some(path) = effect.path.clone().filter(|_| is_worth_keeping) {
            let mut writes = earlier.unwrap_or_default();
            writes.push(index);
            self.files.insert(path, writes);
        }
    }

    /// Gives the next effects to the command at `index`. If there is none, an empty one is recorded.
    pub fn attribute_to(&mut self, index: usize) {
        if index >= self.script.commands.len() {
            self.call(vec![Word::default()], None);
        }
        self.context.command = index;
    }
}

/// How much of a folder a command affects.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Itself,
    Recursive,
}

impl Depth {
    /// As the flag named `recursive` says.
    pub fn of(options: &ParsedOptions) -> Self {
        let by_grep =
            options.value("directories").is_some_and(|action| action.text.starts_with("rec"));
        if options.has("recursive") || by_grep { Self::Recursive } else { Self::Itself }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum WriteMode {
    Replace,
    Append,
}

impl WriteMode {
    /// As the flag named `append` says.
    pub fn of(options: &ParsedOptions) -> Self {
        if options.has("append") { Self::Append } else { Self::Replace }
    }

    pub fn of_arrow(arrow: &str) -> Self {
        if arrow.ends_with(">>") { Self::Append } else { Self::Replace }
    }
}
