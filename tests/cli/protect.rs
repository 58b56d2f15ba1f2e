use insta::assert_snapshot;
use serde_json::json;

use crate::harness::Project;
use crate::harness::events::{edit, read, tool, with, write};

#[test]
fn a_refusal_teaches_claude_and_tells_only_the_person_about_exceptions() {
    assert_snapshot!(Project::new().hook("protect", write(".env", "A=1")), @"
    deny: hookbelt protect: .env holds secrets and may not be read or changed (rule: dotenv). Work from an example file, or ask the user to do this step.
    person: hookbelt protect: kept Claude from .env. To make an exception, add it to `allow` under [protect] in hookbelt.toml.
    ");
}

#[test]
fn secrets_are_hidden_from_every_file_tool() {
    let project = Project::new();
    for path in [
        ".env", ".Env", "api/.env.production", "prod.env", "certs/server.key", "certs/server.pem",
        "~/.ssh/id_ed25519", "~/.ssh/work", "~/.aws/credentials", "~/.netrc", "src/../.env",
    ] {
        let notebook = tool("NotebookEdit", json!({ "notebook_path": path }));
        for event in [edit(path), read(path), notebook, tool("Grep", json!({ "path": path }))] {
            assert_eq!(project.hook("protect", event).decision(), "deny", "{path}");
        }
    }
}

#[test]
fn look_alikes_get_no_opinion() {
    let project = Project::new()
        .file("ca.pem", "-----BEGIN CERTIFICATE-----\n")
        .file(".npmrc", "//host/:_authToken=${NPM_TOKEN}\n")
        .file("py/.env/pyvenv.cfg", "");
    for path in [
        "src/my.environment.ts", "vite-env.d.ts", ".env.example", ".env.local.template",
        "sample.env", "docs/package-lock.json.md", "src/reset-password.tsx", ".gitignore",
        ".github/ci.yml", "~/.ssh/id_rsa.pub", "ca.pem", ".npmrc", "py/.env/pyvenv.cfg",
        ".vscode/settings.json",
    ] {
        assert!(project.hook("protect", edit(path)).is_silent(), "{path}");
    }
}

#[test]
fn git_data_and_lockfiles_are_read_only() {
    let project = Project::new().file(".git/config", "");
    for (path, way) in [
        (".git/config", "git config"),
        ("web/pnpm-lock.yaml", "pnpm install"),
        ("CARGO.LOCK", "cargo update"),
    ] {
        assert!(project.hook("protect", read(path)).is_silent(), "{path}");
        assert!(project.hook("protect", edit(path)).reason().contains(way), "{path}");
    }
}

#[test]
fn changing_the_settings_asks() {
    let project = Project::new();
    let elsewhere = project.path("~/config");
    let project = project.env("CLAUDE_CONFIG_DIR", elsewhere);
    for path in [
        ".claude/settings.json", ".claude/hookbelt.local.toml", "~/.claude/settings.json",
        "~/config/hookbelt.toml",
    ] {
        assert_eq!(project.hook("protect", edit(path)).decision(), "ask", "{path}");
    }
}

#[test]
fn folders_above_the_root_never_match() {
    let project = Project::named("legacy");
    assert!(project.hook("protect --deny legacy/", edit("src/a.ts")).is_silent());
    assert_eq!(project.hook("protect --deny legacy/", edit("src/Legacy/a.ts")).decision(), "deny");
}

#[test]
fn patterns_may_be_absolute_or_in_the_home_folder() {
    let project = Project::new();
    let absolute = format!("protect --deny '{}'", project.path("gen").display());
    assert_eq!(project.hook(&absolute, edit("gen/a.ts")).decision(), "deny");
    assert_eq!(project.hook("protect --hide ~/{notes,mail}/", read("~/mail/1")).decision(), "deny");
    assert!(project.hook("protect --hide ~/notes/", read("notes/1")).is_silent());
}

#[test]
#[cfg(unix)]
fn links_are_followed_even_to_what_does_not_exist() {
    let project = Project::new().file("legacy/old.ts", "");
    for (link, target) in [("cfg.txt", ".env"), ("short", "legacy"), ("loop", "loop")] {
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
    }
    for path in ["cfg.txt", "short/new/file.ts"] {
        assert_eq!(project.hook("protect --deny legacy/", edit(path)).decision(), "deny", "{path}");
    }
    assert!(project.hook("protect", edit("loop")).is_silent());
}

#[test]
fn anchored_patterns_hold_in_a_worktree_and_in_a_submodule() {
    let project = Project::new()
        .config("[protect]\ndeny = ['/config/', 'vendor/', 't1/']")
        .file(".git/worktrees/t1/commondir", "../..")
        .file(".claude/worktrees/t1/.git", "gitdir: ../../../.git/worktrees/t1")
        .file("vendor/lib/.git", "gitdir: ../../.git/modules/lib");
    let in_worktree =
        |path| project.run(with(edit(path), json!({ "cwd": ".claude/worktrees/t1" })));
    assert_eq!(in_worktree(".claude/worktrees/t1/config/a").decision(), "deny");
    assert!(in_worktree(".claude/worktrees/t1/.env").reason().contains("protect: .env holds"));
    assert!(in_worktree(".claude/worktrees/t1/src/config/a").is_silent());
    assert_eq!(in_worktree("vendor/lib/a.c").decision(), "deny");
}

#[test]
fn allow_lifts_built_in_entries_and_its_own_layers_but_not_the_users() {
    let project = Project::new()
        .file("~/.claude/hookbelt.toml", "[protect]\nhide = ['diary/']")
        .config("[protect]\ndeny = 'gen/'\nallow = ['.env.test', 'gen/own.ts', 'diary/']\nreason = 'Frozen.'");
    assert_eq!(project.run(edit(".env.test")).decision(), "deny");
    assert!(project.run(edit("gen/own.ts")).is_silent());
    assert_snapshot!(project.run(edit("gen/a.ts")).reason(), @"hookbelt protect: gen/a.ts is read-only (rule: deny `gen/`). Frozen.");
    assert_eq!(project.run(read("diary/may.md")).decision(), "deny");
    project.write(".claude/hookbelt.toml", "[protect]\nenabled = false");
    assert_eq!(project.run(read("diary/may.md")).decision(), "deny");
    project.write("~/.claude/hookbelt.toml", "");
    project.write(".claude/hookbelt.toml", "[protect]\nallow = '.env.test'");
    assert!(project.run(edit(".env.test")).is_silent());
}

#[test]
fn the_way_to_an_exception_names_the_layer_that_can_make_it() {
    let project = Project::new()
        .file("~/.claude/hookbelt.toml", "[protect]\ndeny = 'user/'")
        .config("[protect]\ndeny = 'team/'")
        .file(".claude/hookbelt.local.toml", "[protect]\ndeny = 'local/'");
    for (path, place) in [
        ("user/a", "in your user's hookbelt.toml."),
        ("team/a", "in hookbelt.toml."),
        ("local/a", "in hookbelt.local.toml."),
        ("pasted/a", "the hook's command with `--allow`."),
    ] {
        let reply = project.hook("protect --deny pasted/", edit(path));
        assert!(reply.for_person().contains(place), "{reply}");
    }
    assert!(project.hook("protect --deny pasted/ --allow pasted/a", edit("pasted/a")).is_silent());
}

#[test]
fn uploading_a_hidden_file_is_reading_it() {
    use serde_json::json;
    let project = Project::new().config("[protect]\nhide = ['private/']").file("private/a.png", "");
    assert_eq!(project.cli("init").code, 0);
    let settings = project.read(".claude/settings.json");
    for (name, input) in [
        ("SendUserFile", json!({ "files": ["report.md", "FILE"], "caption": ".env" })),
        ("SendUserMessage", json!({ "message": ".env", "attachments": ["FILE"] })),
        ("SendFile", json!({ "to": "peer", "files": ["FILE"] })),
        ("Artifact", json!({ "action": "upload_asset", "file_paths": ["FILE"] })),
        ("Artifact", json!({ "file_path": "a.html", "files": { "a.txt": { "from": "FILE" } } })),
        ("ArtifactData", json!({ "writes": [{ "file_path": "FILE" }] })),
        ("Projects", json!({ "method": "project_write", "path": ".env", "local_path": "FILE" })),
        ("DesignSync", json!({ "files": [{ "path": "a.html", "localPath": "FILE" }] })),
        ("mcp__claude-in-chrome__file_upload", json!({ "paths": ["FILE"] })),
    ] {
        assert!(settings.contains(name), "{name}");
        for (file, expected) in [(".env", "deny"), ("private/a.png", "deny"), ("a.png", "pass")] {
            let input = serde_json::from_str(&input.to_string().replace("FILE", file)).unwrap();
            let reply = project.run(crate::harness::events::tool(name, input));
            assert_eq!(reply.decision(), expected, "{name} {file}");
        }
    }
}

#[test]
fn settings_are_hidden_while_they_hold_a_password() {
    let nuget = |value| format!(r#"<add key="ClearTextPassword" value="{value}" />"#);
    for (path, secret, plain) in [
        (
            "~/.m2/settings.xml",
            "<password>hunter2</password>",
            "<password>${env.PW}</password>\n<a/>",
        ),
        ("~/.m2/settings.xml", "<password><![CDATA[a&b]]>", "<password><![CDATA[${PW}]]>"),
        ("nuget.config", "<add value='a' key='Password'/>", "<add value='%A%' key='Password'/>"),
        ("nuget.config", "<add key='Password'\n value='a'/>", "<add key='Password'\n value=''/>"),
        ("~/.gradle/gradle.properties", "repoPassword = hunter2", "repoPassword=\njvmargs=-Xmx2g"),
        ("android/gradle.properties", "STORE_PASSWORD=hunter2", "android.useAndroidX=true"),
        ("NuGet.Config", &nuget("hunter2"), &nuget("%NUGET_PW%")),
        ("auth.json", r#"{"github-oauth":{"github.com":"a"}}"#, r#"{"password":"Password"}"#),
        (".yarnrc.yml", "npmAuthToken: abc", "npmAuthToken: \"${TOKEN}\""),
        (".npmrc", "//host/:_authToken=abc", "always-auth=true"),
        (
            "~/.config/pip/pip.conf", "index-url = https://a:b@host/",
            "index-url = https://host:8080/",
        ),
    ] {
        for saved in crate::harness::as_people_save(secret) {
            let project = Project::new().file(path, saved);
            assert_eq!(project.hook("protect", read(path)).decision(), "deny", "{path}");
        }
        assert!(Project::new().file(path, plain).hook("protect", read(path)).is_silent(), "{path}");
    }
    let user_secrets = read("~/.microsoft/usersecrets/5c1f/secrets.json");
    assert_eq!(Project::new().hook("protect", user_secrets).decision(), "deny");
}

#[test]
fn an_ask_list_waits_for_consent_and_loosens_nothing() {
    let project = Project::new()
        .config("[protect]\nask = ['db/']\ndeny = ['db/old/']\nallow = ['db/seed.sql']")
        .file("db/1.sql", "")
        .file("db/old/0.sql", "");
    assert_snapshot!(project.run(edit("db/1.sql")), @"ask: hookbelt protect: db/1.sql may change only with the user's consent (rule: ask `db/`).");
    let table = "
        ask  sed -i s/a/b/ db/*.sql
        ask  touch db/2.sql
        deny rm -r db
        deny touch db/.env
        pass cat db/1.sql; touch db/seed.sql
    ";
    crate::guard::assert_verdicts(&project, "run", table);
}
