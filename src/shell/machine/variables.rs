//! The variables that a script sets, with a journal so that a subshell's changes can be undone.

use std::collections::{BTreeMap, BTreeSet};

use super::Machine;
use crate::shell::model::Word;

/// Holds the positional parameters, from `$1` on.
pub const ARGUMENTS: &str = "@";

#[derive(Default)]
pub struct Variables {
    values: BTreeMap<String, Binding>,
    /// Every name that was ever exported, so that listing the environment skips the rest.
    exports: BTreeSet<String>,
    journal: Vec<(String, Option<Binding>)>,
    /// How many shells deep the reader is. Only exported variables reach a child shell.
    pub shell: usize,
}

struct Binding {
    value: Word,
    exported: bool,
    shell: usize,
}

impl Variables {
    pub fn get(&self, name: &str) -> Option<&Word> {
        let variable = self.values.get(name)?;
        (variable.exported || variable.shell == self.shell).then_some(&variable.value)
    }

    pub fn set(&mut self, name: &str, value: Word) {
        let exported = self.values.get(name).is_some_and(|old| old.exported);
        self.store(name, Binding { value, exported, shell: self.shell });
    }

    pub fn export(&mut self, name: &str, value: Word) {
        self.exports.insert(name.to_owned());
        self.store(name, Binding { value, exported: true, shell: self.shell });
    }

    pub fn forget(&mut self, name: &str) {
        self.set(name, Word::unknown(format!("${name}")));
    }

    pub fn environment(&self) -> impl Iterator<Item = (&String, Option<&Word>)> {
        self.exports.iter().map(|name| {
            let variable = self.values.get(name).filter(|variable| variable.exported);
            (name, variable.map(|variable| &variable.value))
        })
    }

    pub fn mark(&self) -> usize {
        self.journal.len()
    }

    /// Undoes every change since `mark`.
    pub fn restore(&mut self, mark: usize) {
        for (name, old) in self.journal.drain(mark..).rev() {
            match old {
                Some(old) => self.values.insert(name, old),
                None => self.values.remove(&name),
            };
        }
    }

    /// Makes unknown whatever changed since `mark`, as after a branch that may not have run.
    pub fn forget_since(&mut self, mark: usize) {
        for (name, _) in &self.journal[mark..] {
            if let Some(variable) = self.values.get_mut(name) {
                variable.value = Word::unknown(format!("${name}"));
            }
        }
    }

    fn store(&mut self, name: &str, variable: Binding) {
        let old = self.values.insert(name.to_owned(), variable);
        self.journal.push((name.to_owned(), old));
    }
}

impl Machine<'_> {
    /// A variable that the script set, or one that every machine has.
    pub fn variable(&mut self, name: &str) -> Option<Word> {
        if let Some(value) = self.variables.get(name).cloned() {
            self.charge(value.size());
            return (!self.stopped()).then_some(value);
        }
        let path = match name {
            _ if self.context.remote => return None,
            "HOME" | "USERPROFILE" => self.home?.to_owned(),
            "LOCALAPPDATA" => self.home?.join("AppData/Local"),
            "APPDATA" => self.home?.join("AppData/Roaming"),
            "USER" | "USERNAME" | "LOGNAME" => self.home?.file_name()?.into(),
            "PWD" => self.cwd.as_deref()?.to_owned(),
            "TMPDIR" | "TEMP" | "TMP" => std::env::temp_dir(),
            "IFS" => " \t\n".into(),
            "SYSTEMDRIVE" => "C:".into(),
            "SYSTEMROOT" | "WINDIR" => r"C:\Windows".into(),
            "PROGRAMFILES" => r"C:\Program Files".into(),
            "PROGRAMDATA" => r"C:\ProgramData".into(),
            _ => return None,
        };
        Some(Word::literal(path.to_string_lossy()))
    }
}
