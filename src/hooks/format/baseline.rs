//! The text that a file is compared with, to tell which of its lines the agent wrote.

use std::path::Path;
use std::rc::Rc;

use git2::Repository;
use serde::{Deserialize, Serialize};

use super::WHOLE_FILE;
use crate::hooks::Context;
use crate::model::Action;
use crate::store::Version;
use crate::{files, git, paths, state};

/// A file's text before the agent edited it.
#[derive(Serialize, Deserialize)]
pub struct Before {
    /// Claude Code reports it with LF, even if the file has CRLF.
    pub text: String,
    /// The edit replaced the whole file, so that nothing shows which line endings it had.
    pub is_overwritten: bool,
}

/// Finds the earlier texts of one checkout's files.
pub struct EarlierTexts<'a> {
    pub cx: &'a Context<'a>,
    pub repository: Option<Rc<Repository>>,
}

impl EarlierTexts<'_> {
    /// `None` if all of the file is to be formatted.
    pub fn of(&self, file: &Path) -> Option<Before> {
        if self.cx.options.flag(&WHOLE_FILE) {
            return None;
        }
        let Some(before) = before_the_edits(self.cx, file) else {
            return committed(self.repository.as_ref()?, file);
        };
        match self.cx.session().get::<(String, Option<Before>)>(("unformatted", file)) {
            Some((left_as, earlier)) if left_as == fingerprint(&before.text) => earlier,
            _ => Some(before),
        }
    }

    /// For a file that could not be formatted. One edit may open a bracket and the next close it:
    /// the file does not count as untidy for that, and the lines of both are laid out.
    pub fn keep_for_next_edit(&self, file: &Path) {
        if let Ok(Some(text)) = files::read_text(file) {
            // At worst only the next edit's lines are laid out.
            let _ =
                self.cx.session().set(("unformatted", file), &(fingerprint(&text), self.of(file)));
        }
    }
}

/// What `file` held before the first of the edits that are due. `None` if it is new, or unknown.
fn before_the_edits(cx: &Context, file: &Path) -> Option<Before> {
    let file = paths::real(file);
    let from_store = || {
        let step = cx.steps.iter().find(|step| step.has_edited(&file))?;
        let mut change = step.changes.iter().find(|change| *change.path == *file)?;
        // As after `mv old.ts new.ts && sed -i … new.ts`.
        if change.before == Version::Absent {
            let mut moved = step
                .files()
                .filter(|it| !it.after.is_file() && it.path.extension() == file.extension());
            change = moved.next().filter(|_| moved.next().is_none())?;
        }
        let content = cx.store().ok()?.read_quickly(&change.path, &change.before).ok()?;
        Some(Before {
            text: files::decode(content.bytes(), &file).ok()?,
            is_overwritten: step.tool == "Write",
        })
    };
    let from_agent = || {
        let Action::Change(edits) = &cx.tool()?.action else { return None };
        let edit = edits
            .iter()
            .find(|it| paths::real(&cx.project.resolve(&it.path, &cx.project.cwd)) == file)?;
        let text = edit.file_before()?.trim_start_matches('\u{feff}').to_owned();
        Some(Before { text, is_overwritten: edit.is_whole_file })
    };
    from_store().or_else(from_agent)
}

fn fingerprint(text: &str) -> String {
    state::digest(text.lines().collect::<Vec<_>>())
}

fn committed(repository: &Repository, file: &Path) -> Option<Before> {
    let name = paths::within(file, repository.workdir()?)?;
    let tree = repository.find_commit(git::resolve(repository, "HEAD")?).ok()?.tree().ok()?;
    let blob = repository.find_blob(tree.get_path(Path::new(&name)).ok()?.id()).ok()?;
    Some(Before { text: files::decode(blob.content(), file).ok()?, is_overwritten: false })
}
