//! What only tells: `notify`, `log`, `git-dirty`, and the hooks that give Claude context.

use super::acts::Act;
use super::builtin::Builtin;
use super::conditions::Rule;
use super::recognise::Recognised;
use crate::client::schema::{EDIT_TOOLS, SHELL_TOOLS};
use crate::script::meaning::{Notice, Test, hole};
use crate::shell::among;

pub fn notify(found: &mut Recognised, rules: &[Rule]) -> Result<(), String> {
    let mut all = Notice::default();
    for rule in rules {
        let Act::Notify(notice) = rule.act else { continue };
        rule.only(
            |test, _| matches!(test, Test::Matches { subject, .. } if subject == hole::SYSTEM),
        )?;
        if !among("Notification Stop", found.handler.event) {
            return Err(format!("`notify` does not serve {}", found.handler.event));
        }
        // Of the branches for several systems, the first speaks for all.
        all = Notice {
            title: all.title.or(notice.title.clone()),
            message: all.message.or(notice.message.clone()),
            has_sound: all.has_sound || notice.has_sound,
        };
    }
    if all == Notice::default() {
        return Ok(());
    }
    let fills = [
        (hole::MESSAGE, "{message}"),
        (hole::PROJECT_NAME, "{project}"),
        (hole::BRANCH, "{branch}"),
    ];
    let fill = |text: Option<String>| {
        text.map(|it| hole::fill(&it, &fills).ok_or("its message is put together as it runs"))
            .transpose()
    };
    let builtin = match fill(all.message)? {
        None => Builtin::new("notify").with("via", "sound"),
        message => Builtin::new("notify")
            .with_some("title", fill(all.title)?)
            .with_some("message", message)
            .with_some("sound", all.has_sound.then_some(true)),
    };
    found.add_in_place(builtin);
    found.change(if all.has_sound {
        "It works on every system, with the system's own sound."
    } else {
        "It is a native notification on every system."
    });
    Ok(())
}

pub fn log(found: &mut Recognised, rule: &Rule, file: &str, line: &str) -> Result<(), String> {
    rule.only(|_, _| false)?;
    let event = found.handler.event;
    let is_recorded = match event {
        "PostToolUse" | "PreToolUse" => {
            among(SHELL_TOOLS, rule.tool) || among(EDIT_TOOLS, rule.tool)
        }
        _ => event == "Stop",
    };
    let known = [hole::PATH, hole::NAME, hole::COMMAND, hole::DETAIL].map(|hole| (hole, ""));
    let file = hole::path(file).filter(|_| is_recorded && hole::fill(line, &known).is_some());
    let builtin = Builtin::new("log").with("file", file.ok_or("it records more than `log` does")?);
    found.add_in_place(builtin);
    if event == "PreToolUse" {
        found
            .builtins
            .iter_mut()
            .filter(|it| it.hook == "log")
            .flat_map(|it| &mut it.at)
            .for_each(|at| at.0 = "PostToolUse".into());
        found.change("A call is now recorded after it has succeeded.");
    }
    found.change(
        "Lines are in hookbelt's format, with secrets masked, and the log rotates at 5 MiB.",
    );
    Ok(())
}

/// Returns whether the hook reports uncommitted work.
pub fn git_dirty(found: &mut Recognised, rules: &[Rule]) -> Result<bool, String> {
    let is_report = |rule: &&Rule| matches!(rule.act, Act::Block(_) | Act::Say { .. });
    let reports: Vec<_> = rules.iter().filter(is_report).collect();
    if found.handler.event != "Stop"
        || !reports.iter().any(|rule| rule.when.contains(&&Test::HasChanges))
    {
        return Ok(false);
    }
    let is_block = |rule: &&Rule| matches!(rule.act, Act::Block(_));
    for rule in &reports {
        rule.only(|test, holds| {
            (*test == Test::HasChanges && (holds || !is_block(rule)))
                || (*test == Test::IsRetry && !holds)
        })?;
        if is_block(rule) && rule.when.is_empty() {
            return Err("it sends Claude back whatever the state".to_owned());
        }
    }
    found.add(
        Builtin::new("git-dirty").with_some("block", reports.iter().any(is_block).then_some(true)),
    );
    found.change(
        "You are shown a short summary in hookbelt's words, and nothing if the checkout is clean.",
    );
    Ok(true)
}

pub fn context(found: &mut Recognised, rules: &[Rule]) -> Result<(), String> {
    let texts = rules.iter().filter_map(|rule| match rule.act {
        Act::Context(text) if !found.handler.is_about_tools() && !rule.follows_failure() => {
            Some((rule, text))
        }
        _ => None,
    });
    let texts: Vec<_> = texts.collect();
    // The course in which every file is there and something has changed says the most.
    let Some((_, fullest)) = texts.iter().find(|(rule, _)| rule.unless.is_empty()) else {
        return if texts.is_empty() {
            Ok(())
        } else {
            Err("its text depends on a test".to_owned())
        };
    };
    let mut parts = Parts::of(fullest).ok_or("its text is put together as it runs")?;
    for (rule, text) in &texts {
        let is_its_file =
            |path: &str| hole::path(path).is_some_and(|path| parts.files.contains(&path));
        rule.only(|test, _| {
            *test == Test::HasChanges || matches!(test, Test::Exists(path) if is_its_file(path))
        })?;
        let is_a_part =
            Parts::of(text).is_some_and(|it| it.text.lines().all(|line| parts.text.contains(line)));
        if !is_a_part {
            return Err("its text depends on a test".to_owned());
        }
    }
    let handler = found.handler;
    if !among("SessionStart UserPromptSubmit", handler.event) {
        return Err(format!("no built-in gives Claude text at {}", handler.event));
    }
    let is_heading = parts.text.chars().count() < 60 && parts.text.lines().count() <= 2;
    if !parts.files.is_empty()
        && parts.files.iter().all(|it| it.to_lowercase().contains("todo"))
        && is_heading
        && !parts.has_git
    {
        found.add_in_place(Builtin::new("inject-todo").with_list("file", &parts.files));
        found.change("Finished items are left out, and the heading is hookbelt's own.");
        return Ok(());
    }
    if parts.has_git {
        found.change(
            "Claude gets the branch, the latest commits and the changed files, after your text.",
        );
    }
    if !parts.files.is_empty() {
        found.change("Each file comes after your text, and you are told if one is missing.");
    }
    let after_compaction = handler.event == "SessionStart"
        && handler.covers("compact")
        && !handler.covers("startup resume clear");
    let builtin =
        Builtin::new(if after_compaction { "compact-reminder" } else { "inject-context" })
            .with_some(
                "text",
                Some(std::mem::take(&mut parts.text)).filter(|text| !text.is_empty()),
            )
            .with_list("file", &parts.files)
            .with_some("commits", parts.commits)
            .with_some("git", (!parts.has_git).then_some(false));
    found.add_in_place(builtin);
    Ok(())
}

/// Text for Claude, sorted into what the options take.
#[derive(Default)]
struct Parts {
    text: String,
    files: Vec<String>,
    commits: Option<i64>,
    has_git: bool,
}

impl Parts {
    fn of(whole: &str) -> Option<Self> {
        let mut parts = Self::default();
        for line in whole.lines() {
            let between = |start: &str| Some(line.split_once(start)?.1.split_once(hole::END)?.0);
            if let Some(file) = between(hole::CONTENT) {
                parts.files.push(hole::path(file)?);
                parts.text += &line.replace(&[hole::CONTENT, file, hole::END].concat(), "");
            } else if [hole::COMMITS, hole::BRANCH, hole::CHANGES]
                .iter()
                .any(|it| line.contains(it))
            {
                parts.commits =
                    between(hole::COMMITS).and_then(|count| count.parse().ok()).or(parts.commits);
                parts.has_git = true;
                // A short label goes with what it labels.
                (line.chars().count() < 40).then_some(())?;
                continue;
            } else {
                parts.text += line;
            }
            parts.text.push('\n');
        }
        parts.text = hole::fill(parts.text.trim(), &[])?;
        Some(parts)
    }
}
