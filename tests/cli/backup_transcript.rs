use std::fs;
use std::path::PathBuf;

use serde_json::json;

use crate::harness::{Project, Reply};

fn compact(project: &Project, flags: &str, transcript: &str) -> Reply {
    project.write("~/session.jsonl", transcript);
    let event = json!({ "hook_event_name": "PreCompact", "transcript_path": project.path("~/session.jsonl") });
    project.hook(&format!("backup-transcript {flags}"), event)
}

/// In the order of their names.
fn files(project: &Project, pattern: &str) -> Vec<PathBuf> {
    let home = glob::Pattern::escape(project.home.to_str().unwrap());
    glob::glob(&format!("{home}/{pattern}")).unwrap().map(Result::unwrap).collect()
}

#[test]
fn the_copy_is_private_and_outside_the_project() {
    let project = Project::new();
    assert!(compact(&project, "", "{}\n").is_silent());
    let [copy] = &files(&project, "**/hookbelt/transcripts/Team Shop/*")[..] else {
        panic!("one copy")
    };
    assert_eq!(fs::read_to_string(copy).unwrap(), "{}\n");
    assert_eq!(fs::read_dir(&project.root).unwrap().count(), 0);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&copy.metadata().unwrap()) & 0o777, 0o600);
}

#[test]
fn only_its_own_oldest_copies_are_pruned_and_git_sees_none() {
    let project = Project::repository().file("saved/transcript-2020.jsonl", "mine");
    project.commit("docs: keep one");
    for transcript in ["1", "2", "3"] {
        assert!(compact(&project, "--dir saved --keep 2", transcript).is_silent());
    }
    let kept = files(&project, "Team Shop/saved/*").into_iter().flat_map(fs::read_to_string);
    assert_eq!(kept.collect::<Vec<_>>(), ["mine", "2", "3"]);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_folder_that_cannot_be_made_is_reported_and_compaction_goes_on() {
    let reply = compact(&Project::new().file("taken", ""), "--dir taken/below", "{}");
    assert!(reply.decision() == "pass" && reply.for_person().contains("cannot create"), "{reply}");
}
