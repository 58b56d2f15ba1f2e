use insta::assert_snapshot;
use serde_json::json;

use crate::guard::assert_verdicts;
use crate::harness::events::{
    after, bash, powershell, prompt, read, session_start, stop, tool, with, write,
};
use crate::harness::{Project, Reply};

fn with_rule(keys: &str) -> Project {
    Project::new().config(&format!("[[rule]]\nname = 'own'\n{keys}"))
}

#[test]
fn command_matches_the_leading_words_of_any_command_and_no_prose() {
    let project = with_rule("command = ['npm', 'git push']\ndeny = 'Use Bun.'");
    assert_snapshot!(project.run(bash("cd web && sudo npm i")), @"deny: hookbelt rules: Use Bun. (rule: own, matched `npm`)");
    for event in [bash("sh -c 'npm i'"), bash("git -C web push"), powershell("& npm.cmd i")] {
        assert_eq!(project.run(event.clone()).decision(), "deny", "{event}");
    }
    for command in ["echo npm", "npm-check", "git commit -m 'push npm'"] {
        assert!(project.run(bash(command)).is_silent(), "{command}");
    }
}

#[test]
fn matches_sees_only_lines_that_are_added_under_the_path() {
    let project = with_rule("path = 'src/'\nmatches = 'console\\.log'\ndeny = 'Use the logger.'")
        .file("src/old.ts", "console.log(1)\n");
    let replace = |old, new| {
        tool("Edit", json!({ "file_path": "src/a.ts", "old_string": old, "new_string": new }))
    };
    for (event, expected) in [
        (write("src/a.ts", "console.log(1)"), "deny"),
        (write("src/old.ts", "console.log(1)\nconsole.log(1)\n"), "deny"),
        (replace("a()", "console.log(1)"), "deny"),
        (bash("echo 'console.log(1)' >> src/a.ts"), "deny"),
        (write("scripts/a.ts", "console.log(1)"), "pass"),
        (write("src/old.ts", "a()\n  console.log(1)\n"), "pass"),
        (replace("console.log(1)\na()", "console.log(1)\nb()"), "pass"),
        (bash("sed -i /console.log/d src/old.ts"), "pass"),
        (read("src/old.ts"), "pass"),
    ] {
        assert_eq!(project.run(event.clone()).decision(), expected, "{event}");
    }
}

#[test]
fn tool_covers_web_and_mcp_tools_and_narrows_the_matcher() {
    let project =
        with_rule("tool = ['WebFetch', 'mcp__db__*']\nmatches = '^(http:|DROP)'\nask = 'Sure?'");
    for (name, input, expected) in [
        ("WebFetch", json!({ "url": "http://localhost" }), "ask"),
        ("mcp__db__query", json!({ "batch": [{ "sql": "DROP x" }] }), "ask"),
        ("WebFetch", json!({ "url": "https://localhost" }), "pass"),
        ("WebFetcher", json!({ "url": "http://localhost" }), "pass"),
    ] {
        assert_eq!(project.run(tool(name, input)).decision(), expected, "{name}");
    }
    project.cli("init");
    assert!(project.read(".claude/settings.json").contains(r#""matcher": "WebFetch|mcp__db__.*""#));
    assert!(project.run(session_start("startup")).is_silent());
}

#[test]
fn other_moments_have_rules_too_and_stop_cannot_loop() {
    let at_prompt = with_rule("on = 'prompt'\nmatches = '(?i)deploy'\ndeny = 'Not on Fridays.'");
    assert_eq!(at_prompt.run(prompt("Deploy it")).decision(), "block");
    assert!(at_prompt.run(prompt("Test it")).is_silent());
    let at_start = with_rule("on = 'session-start'\nwarn = 'Code freeze.'");
    assert_eq!(at_start.run(session_start("compact")).for_claude(), "Code freeze. (rule: own)");
    let at_stop = with_rule("on = 'stop'\ndeny = 'Update the changelog.'");
    assert_eq!(at_stop.run(stop()).decision(), "block");
    assert_eq!(at_stop.run(with(stop(), json!({ "stop_hook_active": true }))).decision(), "pass");
}

#[test]
fn a_commit_that_mentions_security_notifies() {
    let project = with_rule(
        "on = 'after-tool'\ncommand = 'git commit'\nmatches = '(?i)security'\nnotify = 'Security commit'\n[notify]\nvia = 'terminal'",
    );
    let reply = project.run(after(bash("git commit -m 'fix: Security hole'")));
    assert!(reply.to_string().contains("Security commit"), "{reply}");
    assert!(project.run(after(bash("git commit -m 'fix: typo'"))).is_silent());
    assert!(project.run(bash("git commit -m 'fix: security'")).is_silent());
}

#[test]
fn a_program_runs_after_a_push_but_not_in_a_rehearsal() {
    let project =
        with_rule("on = 'after-tool'\ncommand = 'git push'\nrun = 'git init -q \"deployed here\"'");
    project.write("event.json", project.payload(after(bash("git push"))));
    assert!(project.cli("try event event.json").stdout.contains("would run"));
    assert!(!project.path("deployed here").exists());
    assert!(project.run(after(bash("git push origin"))).for_person().contains("succeeded"));
    assert!(project.path("deployed here").exists());
}

#[test]
fn a_program_that_fails_before_a_tool_refuses_it() {
    let reply = with_rule("command = 'make'\nrun = ['git', 'frobnicate']").run(bash("make"));
    assert!(reply.decision() == "deny" && reply.reason().contains("not a git command"), "{reply}");
}

#[test]
fn only_a_broken_rule_that_blocks_asks() {
    for (keys, decision, cause) in [
        (
            "matches = '('\ndeny = 'No.'",
            "ask",
            "hookbelt.toml:3: `matches` is no regular expression",
        ),
        (
            "matches = '('\nwarn = 'Hm.'",
            "pass",
            "hookbelt.toml:3: `matches` is no regular expression",
        ),
        ("deny = 'No.'", "ask", "or another condition"),
        ("command = 'ls'\ndeny = 'No.'\nwarn = 'Hm.'", "ask", "a second action"),
        ("command = 'ls'\nrun = 'a && b'", "ask", "needs a shell"),
    ] {
        let reply = with_rule(keys).run(bash("ls"));
        assert!(reply.decision() == decision && reply.to_string().contains(cause), "{reply}");
    }
}

#[test]
fn try_checks_the_examples() {
    let project =
        with_rule("command = 'npm'\ndeny = 'No.'\nhits = ['x && npm i']\nmisses = ['npm ci']");
    let output = project.cli("try rules");
    assert!(
        output.stdout.starts_with("ok      own hits `x && npm i`\nwrong   own misses `npm ci`"),
        "{output}"
    );
    assert_eq!(output.code, 1);
}

#[test]
fn a_tools_texts_are_seen_however_deep_or_odd_and_its_keys_are_not() {
    let project = with_rule("tool = 'mcp__db__*'\nmatches = '^DROP'\ndeny = 'No.'");
    let deep = format!("{}\"DROP x\"{}", "[".repeat(500), "]".repeat(500));
    for (input, expected) in [
        (deep.as_str(), "deny"),
        (r#"{"note": "\ud800 \": ", "sql" : "\u0044ROP x"}"#, "deny"),
        (r#"{"DROP" : "a \"DROP"}"#, "pass"),
    ] {
        let payload =
            project.payload(tool("mcp__db__query", json!(0))).replace(":0", &format!(":{input}"));
        let reply = Reply::from(project.finish(project.hookbelt("run"), payload.as_bytes()));
        assert_eq!(reply.decision(), expected, "{input}");
    }
}

#[test]
fn after_a_write_the_lines_that_were_there_do_not_count() {
    let project =
        with_rule("on = 'after-tool'\npath = '*.ts'\nmatches = 'TODO'\nwarn = 'Finish it.'");
    let over = |before: &str| {
        let response = json!({ "tool_response": { "originalFile": before } });
        project.run(with(after(write("a.ts", "// TODO\nrun()\n")), response))
    };
    assert!(over("// TODO\n").is_silent());
    assert!(over("run()\n").for_claude().contains("Finish it."));
}

#[test]
fn a_command_is_known_by_its_other_spellings() {
    for (named, hits, misses) in [
        (
            "npm install",
            &["npm i", "npm --prefix web install", "npm -g add x", "npm --prefix=web i x"][..],
            &["npm run install", "npm -s run install", "npm ci", "npm view install", "npm"][..],
        ),
        ("npm i -g", &["npm install x --global"], &["npm install x"]),
        ("npm test", &["npm t", "npm run test"], &["npm run test:unit"]),
        ("pnpm run deploy", &["pnpm deploy", "pnpm -F web run deploy"], &["pnpm run build"]),
        ("yarn install", &["yarn", "yarn --frozen-lockfile"], &["yarn -v", "yarn build"]),
        ("yarn add", &["yarn workspace web add x"], &["yarn why add"]),
        (
            "gradlew publish",
            &["./gradlew clean publish", "gradle :app:publish"],
            &["./gradlew build -x publish", "./gradlew publishToMavenLocal"],
        ),
        ("mvn deploy", &["./mvnw -q clean deploy"], &["mvn verify"]),
        ("cargo publish", &["cargo +nightly publish"], &["cargo +nightly help publish"]),
        ("kubectl delete pod", &["kubectl -n shop delete pod a"], &["kubectl get pod delete"]),
        (
            "git push --force",
            &["git -C web push origin -f", "git push origin main --force"],
            &["git push --force-with-lease", "git stash push --force", "git push -- --force"],
        ),
        ("git log", &["git -c core.pager=x -C app log -1"], &["git show log"]),
        ("git -C web push", &["git -C web push"], &["git push"]),
        (
            "docker push",
            &["docker image push a", "docker -H x image push a"],
            &["docker compose push", "docker image pull push"],
        ),
        ("docker image build", &["docker build .", "docker buildx build ."], &["docker image ls"]),
        ("docker rmi", &["docker image rm a", "docker image remove a"], &["docker rm a"]),
        (
            "docker rm -f",
            &["docker container remove -f a"],
            &["docker image rm -f a", "docker container rm a"],
        ),
        ("docker image", &["docker push a", "docker images"], &["docker run a"]),
        ("docker compose down", &["docker-compose -f a.yml down"], &["docker-compose up"]),
        ("docker-compose", &["docker compose up"], &["docker ps"]),
        (
            "kubectl delete ns",
            &["kubectl delete namespaces a", "kubectl delete namespace/a"],
            &["kubectl delete po a"],
        ),
        ("helm uninstall", &["helm del a"], &["helm install a"]),
        ("pip install", &["pip3.12 install a", "python3 -m pip install a"], &["pipx install a"]),
        ("npx", &["npm exec a"], &["npm test"]),
        ("rm -rf", &["rm -fr a", "rm a -r -f"], &["rm -r a"]),
    ] {
        let keys =
            format!("command = '{named}'\ndeny = 'No.'\nhits = {hits:?}\nmisses = {misses:?}");
        let output = with_rule(&keys).cli("try rules");
        assert_eq!(output.code, 0, "{output}");
    }
}

#[test]
fn unless_exempts_one_command_line_or_file_at_a_time() {
    let publish = "command = 'npm publish'\nunless = '--dry-run'";
    let log = "matches = 'console\\.log'\nunless = '// allowed'";
    let generated = "path = 'gen/'\nunless = 'README|@manual'";
    let web = "tool = 'WebFetch'\nunless = '^https://docs\\.'";
    for (keys, event, expected) in [
        (publish, bash("npm publish --dry-run"), "pass"),
        (publish, bash("npm publish --dry-run && npm publish"), "deny"),
        (publish, bash("npm publish # --dry-run"), "deny"),
        (log, write("a.ts", "a()\nconsole.log(1) // allowed"), "pass"),
        (log, write("a.ts", "console.log(1) // allowed\nconsole.log(2)\n"), "deny"),
        (generated, write("gen/README.md", "a"), "pass"),
        (generated, write("gen/a.ts", "// @manual"), "pass"),
        (generated, bash("rm gen/README.md gen/a.ts"), "deny"),
        (web, tool("WebFetch", json!({ "url": "https://docs.example.com" })), "pass"),
        (web, tool("WebFetch", json!({ "url": "https://example.com" })), "deny"),
    ] {
        let reply = with_rule(&format!("{keys}\ndeny = 'No.'")).run(event.clone());
        assert_eq!(reply.decision(), expected, "{event}: {reply}");
    }
}

#[test]
fn existing_spares_new_files() {
    let project =
        with_rule("path = 'db/'\nexisting = true\ndeny = 'Add one.'").file("db/1.sql", "");
    for (event, expected) in [
        (write("db/1.sql", "a"), "deny"),
        (bash("mv db/1.sql db/2.sql"), "deny"),
        (bash("sed -i s/a/b/ db/*.sql"), "deny"),
        (write("db/2.sql", "a"), "pass"),
        (bash("cp db/1.sql db/2.sql && echo a >> db/2.sql"), "pass"),
        (bash("mkdir -p db && cp /tmp/2.sql db/"), "pass"),
    ] {
        assert_eq!(project.run(event.clone()).decision(), expected, "{event}");
    }
}

#[test]
fn branch_is_the_one_that_the_step_would_be_on() {
    let rule = |keys| format!("[[rule]]\n{keys}\nbranch = ['main', 'release/*']\ndeny = 'No.'\n");
    let config = ["command = 'git commit'", "path = 'src/'"].map(rule).concat();
    let project = Project::repository().config(&config);
    for (branch, event, expected) in [
        ("main", bash("git commit -m a"), "deny"),
        ("main", bash("git switch -c topic && git commit -m a"), "pass"),
        ("main", bash("git checkout README.md && git commit -m a"), "deny"),
        ("release/2", write("src/new/a.ts", ""), "deny"),
        ("topic/main", write("src/a.ts", ""), "pass"),
        ("topic/main", bash("git commit -m a"), "pass"),
        ("topic/main", bash("git checkout main && git commit -m a"), "deny"),
    ] {
        project.git(&["checkout", "-qB", branch]);
        assert_eq!(project.run(event.clone()).decision(), expected, "{branch} {event}");
    }
}

#[test]
fn many_rules_find_in_a_long_text_what_they_would_in_a_short_one() {
    let others = (0..60).map(|number| format!("absent{number}\\b"));
    let expressions = [r"(?i)\bTODO.{2}$", r"start[^!]*end", "[甲乙]丙"].map(String::from);
    let rule = |it: String| format!("[[rule]]\nmatches = '{it}'\nwarn = 'Saw {}.'\n", &it[..1]);
    let rules: String = others.chain(expressions).map(rule).collect();
    let project = Project::new().config(&rules);
    let filler = "const total = 1; // 订单\n".repeat(2_000);
    let reply = project.run(write("a.ts", &format!("start\n{filler}end 乙丙 todo中文")));
    assert_eq!(reply.for_claude().matches("Saw").count(), 3, "{reply}");
    assert!(project.run(write("a.ts", &format!("start!\n{filler}end todo中"))).is_silent());
}

#[test]
fn a_rule_follows_a_switch_back_and_a_script_that_a_shell_runs() {
    let project = Project::repository().config(
        "[[rule]]\nname = 'a'\ncommand = 'git commit'\nbranch = 'main'\ndeny = 'No.'\n\
         [[rule]]\nname = 'b'\ncommand = 'gradlew publish'\ndeny = 'No.'",
    );
    for (command, decision) in [
        ("git switch -c f && git switch - && git commit -m a", "deny"),
        ("git switch -c f && git switch main && git switch - && git commit -m a", "pass"),
        ("sh ./gradlew clean publish", "deny"),
        ("bash gradlew build", "pass"),
    ] {
        assert_eq!(project.run(bash(command)).decision(), decision, "{command}");
    }
}

#[test]
fn a_switch_that_may_fail_leaves_the_branch_for_rules_and_guard_alike() {
    let project = Project::repository().config(
        "[guard]\nno-commit-on = 'main'\n\
         [[rule]]\ncommand = 'git commit'\nbranch = 'main'\ndeny = 'No.'",
    );
    project.git(&["branch", "in-the-way"]);
    project.write("a.ts", "one");
    project.commit("feat: add a");
    project.write("a.ts", "two");
    project.git(&["branch", "topic"]);
    project.git(&["worktree", "add", "-qb", "taken", "../other"]);
    let table = r#"
        deny git switch nope; git commit -m a
        deny git checkout nope && make⏎git commit -m a
        deny git switch nope || true && git commit -m a
        deny git switch nope | tail && git commit -m a
        deny git switch -c topic; git commit -m a
        deny git switch -c new nope; git commit -m a
        deny git switch in-the-way; git commit -m a
        deny git switch taken; git commit -m a
        deny if git switch nope; then ls; else git commit -m a; fi
        deny test -f x && git switch topic; git commit -m a
        deny set -e; sh -c 'git switch nope; git commit -m a'
        deny PS> git switch nope; git commit -m a
        pass git switch nope && git diff | tail && (ls; ls) && git commit -m "$(ls; ls)"
        pass git switch topic; git commit -m a
        pass git checkout -b "fix/$id"⏎git commit -m a
        pass git switch new || git switch -c new; git commit -m a
        pass git switch nope || { echo no; exit 1; }; git commit -m a
        pass set -eu; git switch nope; git commit -m a
        pass git switch --detach && git commit -m a
    "#;
    for hook in ["rules", "guard"] {
        assert_verdicts(&project, hook, table);
    }
    assert_verdicts(&project, "guard", "protected-branch git switch nope; git push -f");
}
