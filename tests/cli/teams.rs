//! `docs/teams.md`, played from top to bottom.

use crate::harness::Project;
use crate::harness::events::{bash, edit, write};

fn shell(project: &Project, script: &str) -> String {
    let mut sh = project.command("sh");
    sh.args(["-ec", &script.replace(" && ", "\n")]);
    let output = project.finish(sh, b"");
    assert_eq!(output.code, 0, "{script}\n{output}");
    output.stdout
}

/// Writes each `toml` block to the file that its first line names, and runs each `sh` block.
fn play(project: &Project, section: &str) -> String {
    let mut printed = String::new();
    for block in section.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("toml", text) => project.write(&text.lines().next().unwrap()["# ".len()..], text),
            ("sh", script) => printed += &shell(project, script),
            (language, _) => panic!("a {language} block is not played"),
        }
    }
    printed
}

#[test]
fn the_page_works_as_it_says() {
    let project = Project::repository();
    shell(
        &project,
        r#"git init -q --bare ~/acme/policy.git
        git config --global "url.$HOME/acme/.insteadOf" https://example.com/acme/
        git clone -q https://example.com/acme/policy.git ../policy
        git update-ref refs/remotes/origin/main HEAD"#,
    );
    let decision = |event| project.run(event).decision().to_owned();
    let force = || bash("git push --force origin main");
    let mut sections = include_str!("../../docs/teams.md").split("\n## ").skip(1);
    let mut next = |title: &str| {
        let section = sections.next().unwrap();
        assert!(section.starts_with(title), "{section}");
        section.to_owned()
    };

    play(&project, &next("Start in one repository"));
    assert_eq!(decision(bash("git commit -m 'fix: a'")), "deny");

    play(&project, &next("Warn first"));
    let reply = project.run(bash("npm install"));
    assert!(reply.decision() == "pass" && reply.for_person().contains("moving to Bun"), "{reply}");
    assert!(play(&project, &next("Read what happened")).contains("warn  rules use-bun"));

    play(&project, &next("Share the policy"));
    let events = [edit("legacy/a"), edit("legacy/MIGRATION.md"), bash("npm install")];
    assert_eq!(events.map(decision), ["deny", "pass", "pass"]);

    assert!(
        play(&project, &next("Lock it"))
            .contains("# locked in https://example.com/acme/policy.git@v2")
    );
    project.write(".claude/hookbelt.local.toml", "[guard]\nenabled = false");
    assert_eq!(decision(force()), "deny");

    let refusal = project.run(write("legacy/a", "new"));
    let offered =
        refusal.for_person().split('`').find(|it| it.starts_with("hookbelt allow")).unwrap();
    play(&project, &next("Exceptions").replace("hookbelt allow 7", offered));
    let events = [write("legacy/a", "new"), write("legacy/a", "new"), edit(".env.test")];
    assert_eq!(events.map(decision), ["pass", "deny", "pass"]);

    shell(&project, "rm .claude/*.local.*");
    assert!(play(&project, &next("Check it in CI")).contains("Checked 3 commits"));
    assert!(sections.all(|section| !section.contains("```")));

    let reference = include_str!("../../docs/configuration.md");
    let example = reference.split("```toml\n").find(|it| it.starts_with("extends = ")).unwrap();
    project.write(".claude/hookbelt.toml", example.split("```").next().unwrap());
    project.write("node_modules/@acme/policy/frontend.toml", "[protect]\ndeny = ['public/']");
    shell(&project, "hookbelt update");
    assert_eq!([edit("legacy/a"), edit("public/a")].map(decision), ["deny", "deny"]);
}
