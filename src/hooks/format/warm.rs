//! Formatting with the prettier that is kept loaded.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use super::formatter::FormatterAnswer;
use crate::tools::warm::{Task, WarmTool, Worker};
use crate::tools::{Deadline, Invocation, ProjectFile, prettier};

/// The file, which need not exist, that a new process practises on.
pub const WARM_UP_FILE: &str = "index.ts";

#[derive(PartialEq)]
pub struct WarmPrettier {
    worker: Worker,
    checkout: PathBuf,
    ignore_files: Vec<PathBuf>,
    keeps_imports: bool,
}

impl WarmPrettier {
    /// `None` where only prettier's own command is sure to give its result.
    pub fn new(file: &ProjectFile, plain: &Invocation, idle_seconds: Option<u64>) -> Option<Self> {
        if env::var_os("PRETTIER_EXPERIMENTAL_CLI").is_some() {
            return None;
        }
        Some(Self {
            worker: Worker::new(WarmTool::Prettier, plain, &file.checkout, idle_seconds)?,
            checkout: file.checkout.clone(),
            ignore_files: prettier::ignore_files(file, &plain.folder),
            keeps_imports: plain.arguments.iter().any(|it| it == prettier::KEEP_IMPORTS),
        })
    }

    /// Has prettier loaded, and its parser for TypeScript, without waiting for that.
    pub fn start(&self) -> Result<()> {
        self.worker.start(self.warm_up())
    }

    /// Formats the texts of one batch's files. It gives `None` on any doubt.
    pub fn formatter(
        &self,
        deadline: Deadline,
    ) -> impl FnMut(&Path, &str) -> Option<FormatterAnswer> {
        let mut client = self.worker.client(Some(self.warm_up()));
        move |file, text| client.ask(self.task(file, text), deadline.remaining() / 3)
    }

    fn warm_up(&self) -> Task {
        self.task(&self.checkout.join(WARM_UP_FILE), "export const ready = true\n")
    }

    fn task(&self, file: &Path, text: &str) -> Task {
        let ignore_files = self.ignore_files.iter().map(|it| it.to_string_lossy());
        let input = json!({
            "file": file.to_string_lossy(),
            "text": text,
            "ignoreFiles": Vec::from_iter(ignore_files),
            "keepsImports": self.keeps_imports,
        });
        Task { input, bytes: text.len() as u64 }
    }
}
