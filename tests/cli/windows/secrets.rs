//! mask with locked files, long paths, and names in another case.

use serde_json::json;

use super::{SHARE_NOTHING, SHARE_READ, SHARE_WRITE, hold, long_folder};
use crate::harness::Project;
use crate::harness::events::{after, bash, with};
use crate::mask::{PASSWORD, project};

/// What the model gets of a command that prints the password in `folder`.
fn seen(project: &Project, folder: &str) -> String {
    let result = json!({ "cwd": folder, "tool_response": { "stdout": PASSWORD, "stderr": "" } });
    let reply = project.run(with(after(bash("./show")), result));
    let replacement = &reply.json["hookSpecificOutput"]["updatedToolOutput"];
    replacement["stdout"].as_str().unwrap_or(PASSWORD).to_owned()
}

#[test]
fn a_dotenv_file_that_is_open_in_an_editor_is_read() {
    let project = project();
    let _editor = hold(&project, ".env", SHARE_READ | SHARE_WRITE);
    assert_eq!(seen(&project, ""), "[masked DB_PASSWORD]");
}

#[test]
fn a_dotenv_file_that_is_locked_lets_no_value_through() {
    let project = project();
    let lock = hold(&project, ".env", SHARE_NOTHING);
    assert!(!seen(&project, "").contains(PASSWORD));
    drop(lock);
    assert_eq!(seen(&project, ""), "[masked DB_PASSWORD]");
}

#[test]
fn a_dotenv_file_is_found_at_a_long_path_and_in_any_case() {
    for (folder, name) in [(&*long_folder(), ".env"), ("", ".ENV"), ("API", ".Env.Local")] {
        let file = std::path::Path::new(folder).join(name);
        let project = Project::new().config("[mask]");
        project.write(file.to_str().unwrap(), format!("DB_PASSWORD={PASSWORD}\r\n"));
        assert_eq!(seen(&project, &folder.to_lowercase()), "[masked DB_PASSWORD]", "{name}");
    }
}
