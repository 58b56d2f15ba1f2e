//! A linter's own fixes, but none that drops an import: its first use may come with the next edit.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::files::{self, TextFile};
use crate::hooks::Context;
use crate::process::Finished;
use crate::tools::in_place::{self, FileText};
use crate::tools::{Deadline, Invocation, OutputRule, Plan};

pub struct Fixer<'a> {
    pub cx: &'a Context<'a>,
    pub plan: &'a Plan,
    /// The plan's command that fixes.
    pub fixing: &'a Invocation,
    pub deadline: Deadline,
}

impl Fixer<'_> {
    /// Returns the files that were fixed.
    pub fn apply(&self, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let size = in_place::batch_size(self.fixing, paths.iter().map(PathBuf::as_path));
        let lists_fixes = self.plan.output_rules().contains(&OutputRule::ListsFixesAsJson);
        let mut fixed = Vec::new();
        for batch in paths.chunks(size) {
            // Settings may name one exact file, so a linter that can print its fixes gets no copy.
            fixed.extend(match self.plan.tool {
                Some(_) if lists_fixes => self.fix_from_json(batch)?,
                Some(_) => self.fix_each(batch)?,
                None => self.run(batch)?.1,
            });
        }
        Ok(fixed)
    }

    fn fix_from_json(&self, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let files = open(paths);
        // eslint fails on a file that is gone, and with no name it takes the whole project.
        let present = Vec::from_iter(files.iter().map(|file| file.path.clone()));
        if present.is_empty() {
            return Ok(Vec::new());
        }
        let printed = self.fixing.run(&present, self.deadline)?.stdout;
        // A script of settings may print too.
        let json =
            printed.trim_ascii_end().rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
        let results: Vec<Value> = serde_json::from_slice(json).unwrap_or_default();
        let mut fixed = Vec::new();
        for file in &files {
            let is_about = |it: &&Value| it["filePath"].as_str().map(Path::new) == Some(&file.path);
            if let Some(new) = results.iter().find(is_about).and_then(|it| it["output"].as_str()) {
                fixed.extend(self.save(file, new.trim_start_matches('\u{feff}'))?);
            }
        }
        Ok(fixed)
    }

    fn fix_each(&self, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let mut fixed = Vec::new();
        for file in &open(paths) {
            let path = std::slice::from_ref(&file.path);
            if !self.fixing.lists_files() {
                let finished =
                    self.fixing.filter(&file.path, file.text_or_empty(), self.deadline)?;
                if finished.succeeded() {
                    fixed.extend(self.save(file, &files::decode(&finished.stdout, &file.path)?)?);
                }
                continue;
            }
            // The file itself shows whether the settings leave anything to fix.
            let name = file.path.file_name().unwrap_or_default().to_string_lossy();
            if self.plan.invocation.run(path, self.deadline)?.output().contains(&*name) {
                fixed.extend(self.run(path)?.1);
            }
        }
        Ok(fixed)
    }

    /// One run of a command that writes files, with the files whose changes were kept.
    pub fn run(&self, batch: &[PathBuf]) -> Result<(Finished, Vec<PathBuf>)> {
        let files = open(batch);
        let texts: Vec<_> = files.iter().map(|file| (&*file.path, file.text_or_empty())).collect();
        if !self.fixing.takes_files() {
            let finished = self.fixing.run(batch, self.deadline);
            let fixed = self.take_back_harm(&texts)?;
            return Ok((finished?, fixed));
        }
        // Without a name on its command line, a linter would fix the whole project.
        if texts.is_empty() {
            let nothing = Finished { code: Some(0), stdout: Vec::new(), stderr: Vec::new() };
            return Ok((nothing, Vec::new()));
        }
        let (finished, results) =
            in_place::run_on_copies(self.fixing, &self.plan.checkout, &texts, self.deadline)?;
        ensure!(finished.code.is_some(), "it crashed");
        let saved =
            files.iter().zip(results).filter_map(|(it, new)| self.save(it, &new).transpose());
        Ok((finished, saved.collect::<Result<_>>()?))
    }

    /// The file's path, if `new` is a fix worth having and nobody saved the file meanwhile.
    fn save(&self, file: &TextFile, new: &str) -> Result<Option<PathBuf>> {
        let old = file.text_or_empty();
        let is_saved = new != old && !self.is_harmful(old, new) && file.save_if_unchanged(new)?;
        Ok(is_saved.then(|| file.path.clone()))
    }

    /// For a command that finds the files by itself. Returns those whose changes stay.
    fn take_back_harm(&self, before: &[FileText]) -> Result<Vec<PathBuf>> {
        let mut fixed = Vec::new();
        for (path, old) in before {
            let file = TextFile::open(path)?;
            match file.text_or_empty() {
                new if new == *old => {}
                new if self.is_harmful(old, new) => file.save(old)?,
                _ => fixed.push(file.path),
            }
        }
        Ok(fixed)
    }

    fn is_harmful(&self, old: &str, new: &str) -> bool {
        new.is_empty() || drops_import(old, new) || self.cx.rewriting_reveals(old)
    }
}

/// A linter garbles a file that is not text to us.
fn open(paths: &[PathBuf]) -> Vec<TextFile> {
    paths.iter().flat_map(|path| TextFile::open(path)).filter(|file| file.text.is_some()).collect()
}

fn drops_import(old: &str, new: &str) -> bool {
    const KEYWORDS: [&str; 9] =
        ["import", "from", "as", "type", "use", "const", "let", "var", "require"];
    let kept = imported_words(new);
    imported_words(old).iter().any(|word| !kept.contains(word) && !KEYWORDS.contains(word))
}

/// Every name in the import statements of JavaScript, Python, Go or Rust.
fn imported_words(source: &str) -> HashSet<&str> {
    let mut words = HashSet::new();
    let mut open_brackets = 0_usize;
    for line in source.lines().map(|line| line.trim_start_matches(['\u{feff}', ' ', '\t'])) {
        let starts = ["import ", "import{", "from ", "use "].iter().any(|it| line.starts_with(it));
        if open_brackets > 0 || starts || line.contains("require(") {
            open_brackets += line.matches(['(', '{']).count();
            open_brackets = open_brackets.saturating_sub(line.matches([')', '}']).count());
            words.extend(line.split(|c: char| !c.is_alphanumeric() && !"_$".contains(c)));
        }
    }
    words.remove("");
    words
}

#[cfg(test)]
mod tests {
    use super::drops_import;

    #[test]
    fn a_dropped_name_counts_and_a_new_order_does_not() {
        assert!(drops_import(
            "import {\n  a,\n  b,\n} from 'x';\na(); // b",
            "import { a } from 'x';\na(); // b"
        ));
        assert!(drops_import("from x import (a,\n  b)\n", "from x import a\n"));
        assert!(drops_import("const fs = require('fs');\n", "\n"));
        assert!(!drops_import("import b\nimport a\nc = f''\n", "import a\nimport b\n"));
        assert!(!drops_import("import { type A } from 'x'", "import { A } from \"x\";"));
    }
}
