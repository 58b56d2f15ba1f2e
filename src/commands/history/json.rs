//! `hookbelt history --json`. Scripts rely on these keys: add to them, and change none.

use serde_json::{Value, json};

use super::{list, local_time};
use crate::project::Project;
use crate::store::{Change, Step, Version};

pub fn line(project: &Project, step: &Step) -> Value {
    let change = |change: &Change| {
        json!({
            "file": project.show(&change.path),
            "change": list::verb(change).0,
            "saved": !matches!(change.before, Version::Unsaved(_)),
            "certain": !change.doubtful,
        })
    };
    let decisive = step.stops.first();
    json!({
        "id": step.id,
        "time": local_time(step).strftime("%FT%T%:z").to_string(),
        "agent": step.actor(),
        "session": step.session,
        "tool": step.tool,
        "command": list::title(project, step),
        "state": step.state,
        "verdict": decisive.map_or("pass", |stop| &stop.verdict),
        "rule": decisive.map(|stop| &stop.rule),
        "stops": step.stops,
        "files": Vec::from_iter(step.files().map(|it| project.show(&it.path))),
        "changes": Vec::from_iter(step.files().map(change)),
        "git": Vec::from_iter(step.git.iter().flat_map(list::describe_git)),
        "undoes": step.undoes,
        "allows": step.allows,
    })
}
