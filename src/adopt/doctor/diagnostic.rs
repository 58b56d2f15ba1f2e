//! One fault at one place, with its remedy.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::faults::Fault;
use crate::agents::claude::document::Document;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DiagnosticLevel {
    /// It cannot work.
    Error,
    /// It is fragile, slow or not portable.
    Warning,
}

pub struct Diagnostic {
    pub fault: &'static Fault,
    pub severity: DiagnosticLevel,
    pub at: Location,
    /// What differs from one place to the next stands in backticks, so that repeats can be told.
    pub cause: String,
    pub remedy: String,
    pub repair: Option<Repair>,
    /// Something is absent here, and the settings may well be right.
    pub is_about_machine: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: PathBuf,
    pub line: usize,
}

pub enum Repair {
    /// In the diagnostic's file, each range of the text gives way to other text.
    Replace(Vec<(Range<usize>, String)>),
    MakeExecutable(PathBuf),
    /// Save it as UTF-8 with no BOM and no CRLF.
    SavePlainly(PathBuf),
}

impl DiagnosticLevel {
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

impl Location {
    pub fn new(file: &Path, line: usize) -> Self {
        Self { file: file.to_owned(), line }
    }

    pub fn of(document: &Document, pointer: &str) -> Self {
        Self::new(document.path(), document.line(pointer))
    }
}

impl Diagnostic {
    pub fn remedy(&mut self, remedy: impl Into<String>) -> &mut Self {
        self.remedy = remedy.into();
        self
    }

    /// For a warning of what is certain to fail in some cases.
    pub fn error_if(&mut self, cannot_work: bool) -> &mut Self {
        self.severity = DiagnosticLevel::error_if(cannot_work);
        self
    }

    /// The cause without the names in it.
    pub fn pattern(&self) -> String {
        self.cause.split('`').step_by(2).collect()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.cause.split('`').skip(1).step_by(2)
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
