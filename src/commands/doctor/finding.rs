//! What `doctor` found, good and bad.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::checks::Check;
use crate::client::document::{Document, Handler};
use crate::commands::survey::Survey;
use crate::script::facts::{Facts, Place};
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Severity {
    /// It cannot work.
    Error,
    /// It is fragile, slow or not portable.
    Warning,
}

pub struct Finding {
    pub check: &'static Check,
    pub severity: Severity,
    pub at: Spot,
    pub cause: String,
    pub remedy: String,
    pub repair: Option<Repair>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Spot {
    pub file: PathBuf,
    pub line: usize,
}

pub enum Repair {
    /// In the finding's file, each range of the text gives way to other text.
    Replace(Vec<(Range<usize>, String)>),
    /// The same, for one word of the JSON string in this range.
    Word {
        string: Range<usize>,
        old: String,
        new: String,
    },
    MakeExecutable(PathBuf),
    /// Save it as UTF-8 with no BOM and no CRLF.
    SavePlainly(PathBuf),
}

/// A handler with all that is known of it.
pub struct Case<'a> {
    pub handler: Handler<'a>,
    pub facts: Facts,
    /// Its arguments, if it calls hookbelt.
    pub own: Option<Vec<String>>,
}

pub struct Report<'a> {
    pub survey: &'a Survey,
    pub findings: Vec<Finding>,
    /// What is in order, a line each.
    pub healthy: Vec<String>,
}

impl Severity {
    pub fn error_if(cannot_work: bool) -> Self {
        if cannot_work { Self::Error } else { Self::Warning }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

impl Spot {
    pub fn new(file: &Path, line: usize) -> Self {
        Self { file: file.to_owned(), line }
    }

    pub fn of(document: &Document, pointer: &str) -> Self {
        Self::new(document.path(), document.line(pointer))
    }
}

impl Finding {
    pub fn remedy(&mut self, remedy: impl Into<String>) -> &mut Self {
        self.remedy = remedy.into();
        self
    }

    pub fn repair(&mut self, repair: impl Into<Option<Repair>>) {
        self.repair = repair.into();
    }
}

impl Repair {
    /// Gives what `pointer` names another value.
    pub fn value(
        document: &Document,
        pointer: &str,
        new: impl Into<serde_json::Value>,
    ) -> Option<Self> {
        Some(Self::Replace(vec![(document.span(pointer)?.value.clone(), new.into().to_string())]))
    }
}

impl Case<'_> {
    pub fn spot(&self) -> Spot {
        Spot::new(self.handler.document.path(), self.handler.line())
    }

    pub fn spot_of(&self, place: &Place) -> Spot {
        place.file.as_ref().map_or_else(|| self.spot(), |file| Spot::new(file, place.line))
    }

    pub fn matcher_spot(&self) -> Spot {
        Spot::of(self.handler.document, &format!("{}/matcher", self.handler.group_pointer()))
    }

    /// Whether it ever answers with a decision in JSON.
    pub fn decides_in_json(&self) -> bool {
        self.facts.has_word("permissionDecision") || self.facts.has_pair("decision", "block")
    }

    /// Whether it tries to stop anything.
    pub fn blocks(&self) -> bool {
        let facts = &self.facts;
        facts.exits_with(2).next().is_some()
            || facts.has_pair("decision", "block")
            || (facts.has_word("permissionDecision") && facts.has_word("deny"))
    }
}

impl<'a> Report<'a> {
    pub fn new(survey: &'a Survey) -> Self {
        Self { survey, findings: Vec::new(), healthy: Vec::new() }
    }

    pub fn add(
        &mut self,
        severity: Severity,
        check: &'static Check,
        at: Spot,
        cause: impl Into<String>,
    ) -> &mut Finding {
        let cause = cause.into();
        self.findings.push_mut(Finding {
            check,
            severity,
            at,
            cause,
            remedy: String::new(),
            repair: None,
        })
    }

    pub fn error(
        &mut self,
        check: &'static Check,
        at: Spot,
        cause: impl Into<String>,
    ) -> &mut Finding {
        self.add(Severity::Error, check, at, cause)
    }

    pub fn warn(
        &mut self,
        check: &'static Check,
        at: Spot,
        cause: impl Into<String>,
    ) -> &mut Finding {
        self.add(Severity::Warning, check, at, cause)
    }

    pub fn show(&self, path: &Path) -> String {
        self.survey.project.show(path)
    }

    /// A line for each file that has hooks and no error.
    pub fn summarise(&mut self, documents: &[Document]) {
        for document in documents {
            let is_faulty =
                |it: &Finding| it.severity == Severity::Error && it.at.file == *document.path();
            let hooks = document.handlers().len();
            if hooks > 0 && !self.findings.iter().any(is_faulty) {
                let name = self.show(document.path());
                self.healthy.push(format!("{name} loads, with {}", text::count(hooks, "handler")));
            }
        }
    }

    /// By place, and once each: several handlers may share a group or a script.
    pub fn sort(&mut self) {
        let rank = |file: &PathBuf| self.survey.files.iter().position(|(_, path)| path == file);
        self.findings.sort_by_cached_key(|it| {
            (rank(&it.at.file).unwrap_or(usize::MAX), it.at.file.clone(), it.at.line)
        });
        let mut lines = HashSet::new();
        self.healthy.retain(|line| lines.insert(line.clone()));
        let mut seen = HashSet::new();
        self.findings.retain(|it| {
            // On one line, two handlers may need the same repair.
            let repaired = match &it.repair {
                Some(Repair::Word { string, .. }) => string.start,
                Some(Repair::Replace(edits)) => edits.first().map_or(0, |(range, _)| range.start),
                _ => 0,
            };
            seen.insert((it.at.clone(), it.cause.clone(), repaired))
        });
    }
}
