use serde_json::json;

use crate::harness::events::{powershell, tool};
use crate::harness::{Project, Reply};
use hookbelt::paths;

/// The path goes out exactly as it is spelled, which the harness's own events would tidy.
fn write_to(project: &Project, path: &str) -> Reply {
    let input = json!({ "file_path": path, "content": "" });
    let event = json!({ "hook_event_name": "PreToolUse", "session_id": "s", "cwd": project.root,
        "tool_name": "Write", "tool_input": input });
    let protect = project.hookbelt("protect --deny /legacy/a.ts --deny ~/notes/");
    Reply::from(project.finish(protect, event.to_string().as_bytes()))
}

#[test]
fn every_spelling_of_a_protected_path_is_refused() {
    let project = Project::new().file("legacy/a.ts", "").file(".git/config", "");
    for name in ["legacy/a.ts", ".git/config", ".env", "~/notes/new.md"] {
        let path = project.path(name).to_str().unwrap().to_owned();
        let slashed = path.replace('\\', "/");
        for spelling in [
            path.to_uppercase(),
            path.to_lowercase(),
            format!(r"\\?\{path}"),
            format!(r"\\.\{path}"),
            format!("/{}{}", slashed[..1].to_lowercase(), &slashed[2..]),
            format!("{path}. ."),
            format!("{path}::$DATA"),
            path[2..].to_owned(),
            slashed,
            path,
        ] {
            assert_eq!(write_to(&project, &spelling).decision(), "deny", "{spelling}");
        }
    }
    assert!(write_to(&project, project.path("src/legacy/a.ts").to_str().unwrap()).is_silent());
}

#[test]
fn a_secret_on_a_share_is_refused() {
    let project = Project::new();
    for path in [r"\\localhost\team\app\.env", r"\\?\UNC\localhost\team\app\.env"] {
        assert_eq!(write_to(&project, path).decision(), "deny", "{path}");
    }
}

#[test]
fn the_drive_s_administrative_share_is_the_drive() {
    let project = Project::new();
    let path = project.path("legacy/a.ts").to_str().unwrap().replacen(':', "$", 1);
    assert_eq!(write_to(&project, &format!(r"\\localhost\{path}")).decision(), "deny");
}

#[test]
fn a_long_path_is_still_inside_its_project() {
    let name = format!("{}a.ts", "a long folder name/".repeat(15));
    let project = Project::new().file(&name, "");
    assert_eq!(paths::within(&paths::real(&project.path(&name)), &project.root), Some(name));
}

#[test]
fn the_home_folder_is_found_without_home() {
    let project = Project::new().file("~/.claude/hookbelt.toml", "[protect]\nhide = ['~/日记/']\n");
    let grep = tool("Grep", json!({ "path": r"~\日记\today.md" }));
    assert_eq!(project.run(grep).decision(), "deny");
}

#[test]
fn powershell_paths_are_judged() {
    let project = Project::new().file("legacy/a.ts", "");
    for line in [r"Set-Content .\LEGACY\a.ts x", r"'x' > .\.env", r"Get-Content $HOME\.ssh\id_rsa"]
    {
        assert_eq!(
            project.hook("protect --deny legacy/", powershell(line)).decision(),
            "deny",
            "{line}"
        );
    }
}

#[test]
#[cfg_attr(wine, ignore = "Wine 8 cannot make junctions")]
fn a_junction_is_followed() {
    let project = Project::new().file("legacy/a.ts", "");
    let mut mklink = project.command("cmd");
    mklink.args(["/d", "/c", "mklink", "/J", "shortcut", "legacy"]);
    assert!(mklink.output().unwrap().status.success());
    let reply = write_to(&project, project.path("shortcut/a.ts").to_str().unwrap());
    assert_eq!(reply.decision(), "deny");
}

#[test]
fn a_reply_is_utf8_under_any_code_page() {
    use std::os::windows::process::CommandExt;
    let project = Project::new();
    for code_page in [437, 932, 936] {
        let mut cmd = project.command("cmd");
        cmd.raw_arg(format!("/d /c chcp {code_page} <nul >nul & hookbelt protect"));
        let payload = project.payload(crate::harness::events::edit("設定/.env"));
        let reply = Reply::from(project.finish(cmd, payload.as_bytes()));
        assert!(reply.reason().contains("設定/.env"), "{code_page}: {reply}");
    }
}
