//! A linter's own fixes, but none that drops an import: its first use may come with the next edit.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::files;
use crate::process::Finished;
use crate::toolchain::in_place::Originals;
use crate::toolchain::{Deadline, Invocation};

/// Returns the files that were fixed.
pub fn apply(
    fixing: &Invocation,
    checkout: &Path,
    files: &[PathBuf],
    deadline: Deadline,
) -> Result<Vec<PathBuf>> {
    // A linter would garble any other encoding.
    let is_utf8 =
        |file: &&PathBuf| matches!(files::read(file), Ok(Some(it)) if str::from_utf8(&it).is_ok());
    let files: Vec<_> = files.iter().filter(is_utf8).cloned().collect();
    let mut fixed = Vec::new();
    for batch in fixing.batches(&files) {
        let originals = Originals::keep(checkout, batch)?;
        let finished = fixing.run(batch, deadline);
        if !finished.as_ref().is_ok_and(|finished| finished.code.is_some()) {
            originals.restore()?;
            finished?;
        }
        for (file, old, new) in originals.changes() {
            if new.is_empty()
                || drops_import(&String::from_utf8_lossy(old), &String::from_utf8_lossy(&new))
            {
                files::replace(file, old)?;
            } else {
                fixed.push(file.to_owned());
            }
        }
    }
    Ok(fixed)
}

/// Runs a command for its report, and takes back what it does to `files`.
pub fn without_changes(
    invocation: &Invocation,
    checkout: &Path,
    files: &[PathBuf],
    deadline: Deadline,
) -> Result<Finished> {
    let originals = Originals::keep(checkout, files)?;
    let finished = invocation.run(files, deadline);
    originals.restore().and(finished)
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
