//! The mask hook: where it learns values, what it replies, and what it refuses.

use std::fs;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::harness::events::{after, bash, powershell, read, session_start, tool, with, write};
use crate::harness::{Project, Reply, as_people_save};
use crate::secrets::{github_token, private_key, sample};

pub const PASSWORD: &str = "gr33n-tea-Leaf";

pub fn project() -> Project {
    Project::new().config("[mask]").file(".env", format!("PORT=5432\nDB_PASSWORD={PASSWORD}\n"))
}

fn returned(call: Value, result: Value) -> Value {
    with(after(call), json!({ "tool_response": result }))
}

fn replacement(reply: &Reply) -> &Value {
    &reply.json["hookSpecificOutput"]["updatedToolOutput"]
}

/// What the model gets of a command that prints `text`.
fn seen(project: &Project, text: &str) -> String {
    let reply = project.run(returned(bash("./show"), json!({ "stdout": text, "stderr": "" })));
    replacement(&reply)["stdout"].as_str().unwrap_or(text).to_owned()
}

#[test]
fn a_result_keeps_its_shape_and_all_its_other_bytes() {
    let result = |secret: &str, token: &str| {
        json!([
            { "type": "text", "text": format!("端口 5432\r\n\t\"{secret}\"\u{1b}[0m {token}\n"), "n": 1.5 },
            { "type": "image", "data": format!("iVBORw0KGgo/{}", github_token()) },
        ])
    };
    let call = tool("mcp__db__config", json!({}));
    let reply = project().run(returned(call, result(PASSWORD, &github_token())));
    assert_eq!(*replacement(&reply), result("[masked DB_PASSWORD]", "[masked github-token]"));
    assert!(reply.for_claude().contains("never write the placeholder"));
    assert!(project().run(returned(bash("ls"), json!({ "stdout": "PORT=5432" }))).is_silent());
}

#[test]
fn a_placeholder_from_the_shells_filter_is_explained_once() {
    let text = "DB_PASSWORD=[masked DB_PASSWORD]";
    let failure = json!({ "hook_event_name": "PostToolUseFailure", "error": text });
    for event in [returned(bash("env"), json!({ "stdout": text })), with(bash("env"), failure)] {
        let project = project();
        assert!(project.run(event.clone()).for_claude().contains("never write the placeholder"));
        assert!(project.run(event).is_silent());
    }
}

#[test]
fn a_large_dotenv_file_and_many_hidden_files_hide_no_other_secret() {
    let padded = format!("{}DB_PASSWORD={PASSWORD}\n", "# a note\n".repeat(40_000));
    let project = project().file(".env", padded).file("~/.netrc", "machine a password Bl4ck-tea\n");
    let project = (0..220).fold(project, |it, at| it.file(&format!("app{}/.env.{at}", at % 2), ""));
    let text = format!("{PASSWORD} Bl4ck-tea");
    assert_eq!(seen(&project, &text), "[masked DB_PASSWORD] [masked password]");
}

#[test]
fn half_a_surrogate_pair_does_not_void_the_reply() {
    let project = project();
    let event = returned(bash("ls"), json!({ "stdout": PASSWORD, "stderr": "HALF" }));
    let payload = project.payload(event).replace("HALF", r"\ud83d");
    let reply = project.finish(project.hookbelt("run"), payload.as_bytes()).stdout;
    assert!(reply.contains(r#":{"stdout":"[masked DB_PASSWORD]","stderr":"\ud83d"}"#), "{reply}");
}

#[test]
fn values_come_from_hidden_files_credential_files_and_the_environment() {
    let files = [
        ("apps/api/.env.local", "KEY='@'"),
        ("config/master.key", "@\n"),
        ("private/settings.yml", "db:\n  password: @\n"),
        ("credentials.json", r#"{"web":{"client_secret":"@"}}"#),
        ("~/.aws/credentials", "[default]\naws_secret_access_key = @\n"),
        ("~/.netrc", "machine example.com login me password @\n"),
        ("~/.pgpass", "db:5432:*:me:@\n"),
        ("~/.git-credentials", "https://me:@@example.com\n"),
        ("~/.npmrc", "//registry.example.com/:_authToken=@\n"),
        ("~/.m2/settings.xml", "<server>\n  <password>@</password>\n</server>\n"),
        (
            if cfg!(windows) {
                "~/AppData/Roaming/Microsoft/UserSecrets/shop/secrets.json"
            } else {
                "~/.microsoft/usersecrets/shop/secrets.json"
            },
            r#"{"Db:Password":"@"}"#,
        ),
        ("~/.config/gh/hosts.yml", "example.com:\n  oauth_token: @\n"),
    ];
    let value = |seed| sample("<10>4<10>7k", seed);
    let project = Project::new()
        .config("[mask]\n[protect]\nhide = ['private/']")
        .env("DEPLOY_TOKEN", value(99));
    for (seed, (name, text)) in files.iter().enumerate() {
        project.write(name, text.replacen('@', &value(seed), 1));
    }
    let printed: Vec<_> = (0..files.len()).chain([99]).map(value).collect();
    assert_snapshot!(seen(&project, &printed.join("\n")), @r"
    [masked KEY]
    [masked master.key]
    [masked password]
    [masked client_secret]
    [masked aws_secret_access_key]
    [masked password]
    [masked password]
    [masked .git-credentials]
    [masked _authToken]
    [masked password]
    [masked DbPassword]
    [masked oauth_token]
    [masked DEPLOY_TOKEN]
    ");
}

#[test]
fn a_value_is_known_however_its_file_is_laid_out() {
    const XML: &str = "~/.m2/settings.xml";
    for (name, text, middle) in [
        (XML, "<servers><server><id>a</id><password>@@</password></server></servers>", ""),
        (XML, "<!-- <password>@&amp;@</password> -->", "&"),
        (XML, "<password>\n  <![CDATA[@<@]]>\n</password>", "<"),
        ("nuget.config", "<add key='ClearTextPassword'\n  value='@&quot;@' />", "\""),
        ("~/.netrc", "machine a password other machine b password\n@@", ""),
        ("~/.netrc", "machine a password \"@ @\" login me", " "),
        ("gradle.properties", r"repoPassword=@\=@", "="),
        ("gradle.properties", "repoPassword @-@", "-"),
        (".env.json", "{\"a\": 1}\n{\"password\": \"@,}@\"}", ",}"),
        ("nuget.config", "<!-- It's mine --><add key='Password' value='@>@' />", ">"),
        ("auth.json", "// Mine\n{\"github-oauth\":{\"token\":\"@@\",}}", ""),
        ("bunfig.toml", "org = { url = 'https://example.com', token = '@@' }", ""),
        ("~/.kube/config", "- user: {token:\t@@}", ""),
    ] {
        let (half, project) = (sample("<4>4<4>k", 1), Project::new().config("[mask]"));
        project.write(name, text.replace('@', &half));
        let seen = seen(&project, &format!("got {half}{middle}{half}."));
        assert!(seen.starts_with("got [masked ") && !seen.contains(&half), "{text}: {seen}");
    }
}

#[test]
fn an_escaped_value_is_known_where_its_own_characters_look_like_escapes() {
    for value in [r"k8Jd\\02mZ", r#"k8Jd$$02"mZ"#, r#"k8Jd%2502"mZ"#, r"k8Jd\\\02mZ"] {
        let project = Project::new().config("[mask]").file(".env", format!("A_KEY='{value}'"));
        assert_eq!(seen(&project, &json!(value).to_string()), r#""[masked A_KEY]""#, "{value}");
    }
}

#[test]
fn any_line_of_a_hidden_key_is_masked() {
    let key = private_key("OPENSSH PRIVATE KEY", "\n");
    let project = project().file("~/.ssh/id_ed25519", &key);
    assert_eq!(seen(&project, key.lines().nth(1).unwrap()), "[masked id_ed25519]");
}

#[test]
fn a_dotenv_file_counts_however_it_was_saved() {
    for saved in as_people_save(&format!("DB_PASSWORD={PASSWORD}\nPORT=1\n")) {
        assert_eq!(seen(&project().file(".env", saved), PASSWORD), "[masked DB_PASSWORD]");
    }
    let broken = [b"# caf\xe9\nA=\"open\ndb.password = ", PASSWORD.as_bytes()].concat();
    assert_eq!(seen(&project().file(".env", broken), PASSWORD), "[masked db.password]");
}

#[test]
fn new_and_distant_files_are_found_and_no_value_is_remembered() {
    let project = project().file("z/y/x/w/.env", "TOKEN=far-away-Value-1");
    (0..50).for_each(|number| project.write(&format!("m{number}/index.ts"), ""));
    assert_eq!(seen(&project, "far-away-Value-1"), "[masked TOKEN]");
    project.write("m1/.env", "KEY=brand-new-Value-2");
    assert_eq!(seen(&project, "brand-new-Value-2 far-away-Value-1"), "[masked KEY] [masked TOKEN]");
    let kept = glob::glob(&format!(
        "{}/**/hookbelt/**/*",
        glob::Pattern::escape(project.home.to_str().unwrap())
    ));
    let kept: String = kept.unwrap().flatten().flat_map(fs::read_to_string).collect();
    assert!(kept.contains(".env") && !kept.contains("Value") && !kept.contains(PASSWORD), "{kept}");
}

#[test]
fn the_values_of_an_example_file_are_public_once_it_is_committed() {
    let line = format!("DB_PASSWORD={PASSWORD}");
    let project = Project::repository().config("[mask]").file(".gitignore", ".env");
    let project = project.file(".env", &line).file(".env.example", &line);
    assert_eq!(seen(&project, &line), "DB_PASSWORD=[masked DB_PASSWORD]");
    project.commit("docs: add an example");
    assert_eq!(seen(&project, &line), line);
}

#[test]
fn allow_lifts_a_name_unless_the_guard_is_the_users() {
    let project = project().config("[mask]\nallow = ['DB_PASSWORD', 'github-token']");
    let text = format!("{PASSWORD} {}", github_token());
    assert_eq!(seen(&project, &text), text);
    project.write("~/.claude/hookbelt.toml", "[mask]");
    assert_eq!(seen(&project, &text), "[masked DB_PASSWORD] [masked github-token]");
}

#[test]
fn the_saved_file_of_a_large_output_is_masked() {
    let content = |secret: &str| [b"\xff\xfe ", secret.as_bytes(), b"\r\n"].concat();
    let project = project().file("out.txt", content(PASSWORD));
    let result = json!({ "stdout": "", "persistedOutputPath": project.path("out.txt") });
    assert!(project.run(returned(powershell("./show"), result)).is_silent());
    assert_eq!(fs::read(project.path("out.txt")).unwrap(), content("[masked DB_PASSWORD]"));
}

#[test]
fn what_cannot_be_checked_is_withheld() {
    let result = json!({ "type": "text", "file": { "content": PASSWORD, "numLines": 1 } });
    for config in ["[mask]\nalow = []", "[mask", "[mask]\n[protect]\nhide = ['[z']"] {
        let reply = project().config(config).run(returned(read("a"), result.clone()));
        let expected =
            json!({ "type": "text", "file": { "content": "[withheld]", "numLines": 1 } });
        assert_eq!(*replacement(&reply), expected, "{config}");
        assert!(
            reply.for_claude().contains("hookbelt.toml") && reply.for_person().contains("withheld")
        );
    }
    let project = project();
    let payload = project.payload(returned(bash("ls"), json!({ "stdout": PASSWORD })));
    let cut = &payload.as_bytes()[..payload.len() - 1];
    let reply = Reply::from(project.finish(project.hookbelt("run"), cut));
    assert_eq!(replacement(&reply)["stdout"], "[withheld]");
}

#[test]
fn a_placeholder_never_overwrites_a_value() {
    let project = project().file("config.yml", format!("password: {PASSWORD}\nport: 1\n"));
    assert_snapshot!(project.run(write("config.yml", "password: [masked DB_PASSWORD]\nport: 2\n")), @"deny: hookbelt mask: the new text for config.yml holds `[masked DB_PASSWORD]`, which only stands for a secret (rule: placeholder). The real value is hidden from you, and would be lost. Change only the text around it, with a small edit that leaves the value out; pass it on as a variable; or ask the user to do this step. To mention a placeholder, write [masked NAME].");
    let edit = |old: &str, new: &str| {
        tool("Edit", json!({ "file_path": "config.yml", "old_string": old, "new_string": new }))
    };
    for event in [
        write("config.new", "password: [masked DB_PASSWORD]"),
        write("config.yml", "password: [masked whatever]"),
        edit("port: 1", "port: 1\npassword: [masked DB_PASSWORD]"),
        bash("cat > config.yml <<E\npassword: [masked DB_PASSWORD]\nE"),
        bash(r"sed -i 's/password: .*/password: \[masked DB_PASSWORD\]/' config.yml"),
        bash("python3 -c \"open('config.yml','w').write('[masked DB_PASSWORD]')\""),
        bash("echo '[masked github-token]' | gh secret set CI"),
        powershell("Set-Content config.yml 'password: [masked DB_PASSWORD]'"),
    ] {
        assert_eq!(project.run(event.clone()).decision(), "deny", "{event}");
    }
    for event in [
        edit("port: 1", "port: 2"),
        write("NOTES.md", "The log showed [masked DB_PASSWORD]."),
        write("src/help.ts", "'Secrets read [masked NAME]'; x[masked & 1]"),
        bash("grep -rn '[masked DB_PASSWORD]' logs | head"),
        bash("git commit -m 'Stop printing [masked DB_PASSWORD]'"),
    ] {
        assert!(project.run(event.clone()).is_silent(), "{event}");
    }
}

#[test]
fn hookbelts_own_messages_are_masked() {
    let project =
        project().config("[inject-todo]").file("TODO.md", format!("- [ ] rotate {PASSWORD}"));
    assert!(
        project.run(session_start("startup")).for_claude().contains("rotate [masked DB_PASSWORD]")
    );
}

#[test]
fn a_refused_read_of_a_dotenv_file_lists_its_names() {
    let dotenv = format!(
        "PORT=5432\nDEBUG=true\nNODE_ENV=production\nURL=http://localhost:3000\nSENTRY_DSN=\n\
         ADMIN_PIN=4711\nDB_PASSWORD={PASSWORD}\nDB_USER=shop\nKEY={}\n",
        private_key("PRIVATE KEY", "\n")
    );
    let project = Project::new().file(".env", dotenv);
    for event in [read(".env"), bash("grep PORT .env")] {
        let reply = project.hook("protect", event);
        assert_eq!(
            reply.reason().split_once("It has: ").unwrap().1,
            "PORT=5432, DEBUG=true, NODE_ENV=production, URL=http://localhost:3000, SENTRY_DSN (empty), \
             ADMIN_PIN (set), DB_PASSWORD (set), DB_USER (set), KEY (set)."
        );
    }
}

#[test]
fn a_mistake_withholds_nothing_where_mask_was_never_on() {
    let event = crate::harness::events::after(crate::harness::events::bash("ls"));
    let event = crate::harness::events::with(event, json!({ "tool_response": { "stdout": "a" } }));
    let reply = Project::new().config("[log]\n[x").run(event);
    assert!(reply.for_person().contains("hookbelt.toml:2") && replacement(&reply).is_null());
}
