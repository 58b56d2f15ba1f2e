//! What is wrong with a commit.

use super::FORBID;
use crate::model::{CommitStage, Exception, Finding, Layout, Level, Outcome};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Problem {
    pub rule: &'static str,
    /// What is wrong and what to do. Problems that share it are listed together.
    pub complaint: String,
    pub path: String,
    pub line: Option<usize>,
    /// The size of the file, where that is the problem.
    pub size: Option<String>,
    pub refuses: bool,
}

impl Problem {
    pub fn new(rule: &'static str, path: impl Into<String>, complaint: impl Into<String>) -> Self {
        let (path, complaint) = (path.into(), complaint.into());
        Self { rule, complaint, path, line: None, size: None, refuses: true }
    }

    pub fn at(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub fn warning(self) -> Self {
        Self { refuses: false, ..self }
    }

    pub fn place(&self) -> String {
        match (self.line, &self.size) {
            (Some(line), _) => format!("{}:{line}", self.path),
            (_, Some(size)) => format!("{} ({size})", self.path),
            _ => self.path.clone(),
        }
    }

    pub fn finding(&self) -> Finding {
        let level = if self.refuses { Level::Deny } else { Level::Warn };
        let exception = if self.rule == FORBID.name { Exception::Entry } else { Exception::Rule };
        let finding = Finding::new(level, self.rule, self.place(), &self.complaint);
        finding.exception(exception).layout(Layout::CommitProblem(CommitStage::Planned))
    }
}

impl From<Problem> for Outcome {
    fn from(problem: Problem) -> Self {
        problem.finding().into()
    }
}
