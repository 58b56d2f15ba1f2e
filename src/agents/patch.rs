//! The `apply_patch` format, which OpenAI's models write under every agent.

use serde_json::Value;

use crate::model::Edit;

/// A file that the patch names, and its lines on either side. Context counts for both.
#[derive(Default)]
struct PatchedFile<'a> {
    path: &'a str,
    is_whole_file: bool,
    new: String,
    old: String,
}

/// An edit for each file. One that is deleted or moved away is emptied.
pub fn edits(patch: &str) -> Vec<Edit<'static>> {
    let mut files: Vec<PatchedFile> = Vec::new();
    for line in patch.lines() {
        let header = line.trim().strip_prefix("*** ").and_then(|rest| rest.split_once(':'));
        let named = |path, is_whole_file| PatchedFile { path, is_whole_file, ..Default::default() };
        match (header, files.last_mut()) {
            (Some(("Add File" | "Delete File", path)), _) => files.push(named(path, true)),
            (Some(("Update File" | "Move to", path)), _) => files.push(named(path, false)),
            (_, Some(file)) => {
                let (mark, text) = line.split_at_checked(1).unwrap_or((" ", line));
                if matches!(mark, "+" | " ") {
                    file.new.extend([text, "\n"]);
                }
                if matches!(mark, "-" | " ") {
                    file.old.extend([text, "\n"]);
                }
            }
            (_, None) => {}
        }
    }
    let as_json = |text: String| Value::from(text).to_string().into();
    let edit = |file: PatchedFile| Edit {
        path: file.path.trim().to_owned(),
        is_whole_file: file.is_whole_file,
        new: as_json(file.new),
        old: as_json(file.old),
        output: "",
    };
    files.into_iter().map(edit).filter(|edit| !edit.path.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_header_with_no_path_is_no_edit_of_the_working_folder() {
        assert!(super::edits("*** Begin Patch\n*** Delete File: \n*** End Patch").is_empty());
    }
}
