//! Reads one `hookbelt.toml` into the sections that it speaks of.

use std::ops::Range;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::extends::{Family, Loader};
use super::values::{one_or_more, read_entry, read_table, unknown_key};
use super::{
    ENABLED, EXTENDS, GitSource, LOCKED, Layer, LockFile, Mistake, Opt, Options, Policy, Schema,
};
use crate::text;

const MIN_VERSION: &str = "min-version";
/// The keys that are about the whole file.
const FILE_KEYS: [&str; 3] = [MIN_VERSION, EXTENDS, LOCKED];

impl Policy {
    /// Adds a file's text on top of what was read before.
    pub fn add(&mut self, layer: Layer) {
        let mut lock_file = LockFile::of(layer.scope, &layer.path);
        self.add_from(layer, &mut lock_file);
    }

    /// As [`Self::add`], with another source than the lock file for what it extends in git.
    pub fn add_from(&mut self, layer: Layer, source: &mut dyn GitSource) {
        let layer = Arc::new(layer);
        self.layers.push(layer.clone());
        self.add_text(&layer.text, &layer, &mut Loader::new(source));
        self.enforce_locks();
    }

    pub(super) fn add_text(
        &mut self,
        text: &str,
        layer: &Arc<Layer>,
        loader: &mut Loader,
    ) -> Family {
        let table = match DeTable::parse(text) {
            Ok(table) => table.into_inner(),
            Err(error) => {
                let rest = self.blame_syntax(text, &error, layer);
                return rest.map(|rest| self.add_text(&rest, layer, loader)).unwrap_or_default();
            }
        };
        // A newer file may well have keys that we do not know, and the version is then the cause.
        if let Some(Err(mistake)) = table.get(MIN_VERSION).map(|least| check_version(least, layer))
        {
            self.blame(None, mistake);
            return Family::new();
        }
        let extended = table.get(EXTENDS).map(|list| loader.load(self, list, layer));
        let mut family = extended.unwrap_or_default();
        family.push(layer.clone());
        self.add_sections(&table, layer);
        if let Some(list) = table.get(LOCKED) {
            self.lock(list, layer, &family);
        }
        family
    }

    fn add_sections(&mut self, table: &DeTable, layer: &Arc<Layer>) {
        for (key, value) in table.iter().filter(|(key, _)| !FILE_KEYS.contains(&&**key.get_ref())) {
            if let Some(mistake) = misplaced_key(value, layer) {
                self.blame(None, mistake);
                continue;
            }
            let (name, offset) = (key.get_ref().as_ref(), key.span().start);
            match (self.owner(name), value.get_ref()) {
                (Some((schema, Some(option))), _) => {
                    let entry = read_entry(option, value, layer);
                    self.extend(
                        schema.name,
                        layer.scope,
                        entry.map(|entry| Options::of(vec![entry])),
                    );
                }
                (Some((schema, None)), DeValue::Table(keys)) => {
                    let known = schema.options.iter().copied().chain([&ENABLED]);
                    self.extend(schema.name, layer.scope, read_table(keys, known, layer));
                }
                (Some((schema, None)), _) => {
                    let message =
                        format!("`{name}` is a section: write [{name}] on a line of its own");
                    self.blame(Some(schema.name), Mistake::at(layer, offset, message));
                }
                (None, _) => self.blame_unknown(name, offset, layer),
            }
        }
    }

    /// Blames a syntax error on its own section and returns the others, so that guards go on working.
    fn blame_syntax(
        &mut self,
        text: &str,
        error: &toml::de::Error,
        layer: &Arc<Layer>,
    ) -> Option<String> {
        let offset = error.span().map_or(0, |span| span.start);
        let mistake = Mistake::at(layer, offset, format!("this is not TOML: {}", error.message()));
        let (name, span) = section_around(text, offset);
        let owner = name.and_then(|name| self.owner(name)).map(|(schema, _)| schema.name);
        // One broken part per hook bounds the number of times that the file is parsed.
        let is_first = |name: &&str| self.section(name).is_some_and(|it| it.mistake.is_none());
        let owner = owner.filter(is_first);
        self.blame(owner, mistake);
        owner.map(|_| [&text[..span.start], &" ".repeat(span.len()), &text[span.end..]].concat())
    }

    /// A misspelt section is the mistake of the hook that was meant.
    fn blame_unknown(&mut self, name: &str, offset: usize, layer: &Arc<Layer>) {
        let schemas = || self.sections.iter().map(|section| section.schema);
        let top_level = schemas().flat_map(|it| it.options).filter(|option| option.top_level);
        let names = schemas().map(|it| it.name).chain(top_level.map(|option| option.name));
        let names = names.chain(FILE_KEYS);
        let home = schemas().find(|it| it.options.iter().any(|option| option.name == name));
        let meant = text::meant(name, names.clone()).filter(|_| home.is_none());
        let message = match home {
            Some(schema) => format!("`{name}` belongs under a section, such as [{}]", schema.name),
            None => unknown_key(name, names),
        };
        let meant = meant.and_then(|key| self.owner(key)).map(|(schema, _)| schema.name);
        self.blame(meant, Mistake::at(layer, offset, message));
    }

    /// The hook that a top-level key belongs to, and the option if the key is not its section.
    fn owner(&self, key: &str) -> Option<(Schema, Option<&'static Opt>)> {
        let mut schemas = self.sections.iter().map(|section| section.schema);
        let section = schemas.clone().find(|schema| schema.name == key).map(|it| (it, None));
        section.or_else(|| {
            schemas.find_map(|schema| {
                let option = schema.options.iter().find(|it| it.top_level && it.name == key)?;
                Some((schema, Some(*option)))
            })
        })
    }
}

/// TOML gives a key that is added at the end of a file to the last section. All hooks miss it.
fn misplaced_key(section: &Spanned<DeValue>, layer: &Arc<Layer>) -> Option<Mistake> {
    let tables = one_or_more(section).iter().filter_map(|table| table.get_ref().as_table());
    let key = tables
        .flat_map(|table| table.keys())
        .find(|key| [EXTENDS, LOCKED].contains(&&**key.get_ref()))?;
    let message =
        format!("`{}` belongs at the top of the file, above every section", key.get_ref());
    Some(Mistake::at(layer, key.span().start, message))
}

/// The first name in the header above `offset`, and the text from that header to the next.
fn section_around(text: &str, offset: usize) -> (Option<&str>, Range<usize>) {
    let (mut name, mut start, mut at) = (None, 0, 0);
    for line in text.split_inclusive('\n') {
        if line.trim_start().starts_with('[') {
            if at > offset {
                break;
            }
            let header = line.trim_start_matches(['[', ' ', '\t']);
            (name, start) = (header.split([']', '.']).next().map(str::trim), at);
        }
        at += line.len();
    }
    (name, start..at)
}

fn check_version(least: &Spanned<DeValue>, layer: &Arc<Layer>) -> Result<(), Mistake> {
    const OURS: &str = env!("CARGO_PKG_VERSION");
    let numbers = |version: &str| -> Option<Vec<u64>> {
        version.split('.').map(|part| part.parse().ok()).collect()
    };
    let written = least.get_ref().as_str().unwrap_or_default();
    let message = match numbers(written).filter(|numbers| numbers.len() <= 3) {
        Some(needed) if Some(&needed) <= numbers(OURS).as_ref() => return Ok(()),
        Some(_) => format!(
            "this file needs hookbelt {written} or newer, and this is {OURS}: upgrade hookbelt"
        ),
        None => format!("`{MIN_VERSION}` takes a version in quotes, such as \"0.1\""),
    };
    Err(Mistake::at(layer, least.span().start, message))
}
