//! Every parser outside the shell model. The first byte chooses one, and the rest is its input.

#![no_main]

#[path = "../../src/hooks/format/alignment.rs"]
mod alignment;
#[path = "../../src/hooks/inject_todo/checklist.rs"]
mod checklist;
#[path = "../../src/hooks/checks/failure.rs"]
#[allow(dead_code)]
mod failure;
#[path = "../../src/hooks/checks/output.rs"]
#[allow(dead_code)]
mod output;

use std::path::Path;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use hookbelt::adopt::migrate::simulate;
use hookbelt::adopt::script::facts::ScriptFacts;
use hookbelt::agents::claude::document::Document;
use hookbelt::agents::{ADAPTERS, Payload};
use hookbelt::model::{Action, Reply};
use hookbelt::paths::{self, Flavour};
use hookbelt::policy::{ConfigText, Layer, Options, Scope};
use hookbelt::project::{Patterns, Project, Subject};
use hookbelt::secret::dotenv;
use hookbelt::shell::{Dialect, outline};
use hookbelt::{engine, hooks, model, secret, state, text};
use serde_json::{Value, json};
use tempfile::TempDir;

const PARSERS: &[fn(&str)] = &[
    patterns,
    words,
    windows_path,
    payload,
    configuration,
    configuration_edits,
    commit_message,
    dotenv_file,
    todo_list,
    secrets,
    |code| handler(json!({ "type": "command", "command": code })),
    |code| handler(json!({ "type": "command", "command": code, "shell": "powershell" })),
    |code| handler(json!({ "type": "command", "command": "python3", "args": ["-c", code] })),
    |code| handler(json!({ "type": "command", "command": "node", "args": ["-e", code] })),
    |code| drop(outline::read(code)),
    sql,
    settings,
    patch,
    check_output,
    formatted_text,
    json_strings,
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some((choice, input)) = bytes.split_first() {
        PARSERS[usize::from(*choice) % PARSERS.len()](&String::from_utf8_lossy(input));
    }
});

/// The first line is a path, and the others are patterns.
fn patterns(input: &str) {
    let (path, patterns) = input.split_once('\n').unwrap_or(("src/main.rs", input));
    if let Ok(patterns) = Patterns::new(patterns.lines()) {
        let subject = Subject::relative(path);
        assert_eq!(patterns.matches(&subject), patterns.find(&subject).is_some());
    }
}

fn words(input: &str) {
    if let Ok(words) = text::split_words(input) {
        assert!(words.concat().len() <= input.len());
    }
    assert!(text::clip(input, 100).encode_utf16().count() <= 100);
}

fn windows_path(input: &str) {
    let base = Path::new("C:/work/shop");
    let path = paths::resolve(input, base, Flavour::Windows);
    assert_eq!(paths::within(&path, &path).as_deref(), Some(""));
}

/// As each agent would send it, and with no word on who did.
fn payload(input: &str) {
    for sender in ADAPTERS.iter().copied().map(Some).chain([None]) {
        let payload = Payload::read(input.as_bytes()).sent_by(sender);
        let Ok(event) = payload.event() else { continue };
        let Some(call) = event.moment.tool() else { continue };
        assert!(call.texts().all(|text| text.len() <= input.len() * 3));
        if let Action::Change(edits) = &call.action {
            assert!(edits.iter().all(|edit| !edit.path.is_empty()));
            edits.iter().for_each(|edit| drop((edit.old_text(), edit.file_before())));
        }
        let output = engine::withhold(call.output, "a test").output;
        let reply = Reply { output, ..Reply::default() };
        hookbelt::agents::of(event.agent).reply(&event.name, reply);
    }
}

fn configuration(input: &str) {
    let mut policy = engine::empty_policy();
    policy.add(Layer { scope: Scope::Project, path: "hookbelt.toml".into(), text: input.into() });
    assert!(policy.mistakes().all(|mistake| !mistake.to_string().is_empty()));
    engine::needs(engine::Caller::Run, &policy);
}

fn configuration_edits(input: &str) {
    let recipe = ConfigText::new("[guard]\n\n[[rule]]\nname = \"a\"\ndeny = \"b\"\n");
    let mut file = ConfigText::new(input);
    assert_eq!(file.text(), input);
    file.add(&recipe, Some("recipe"));
    file.remove(&recipe, "recipe");
    file.turn_off("guard");
    file.turn_on("guard");
    file.text();
}

fn commit_message(input: &str) {
    let problems = hookbelt::commits::message::problems(&Options::default(), input);
    assert!(problems.iter().all(|problem| !problem.advice.is_empty()));
}

fn dotenv_file(input: &str) {
    for dotenv::Variable { name, value } in dotenv::parse(input).flat_map(|(_, it)| it) {
        assert!(name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'));
        assert!(value.len() <= input.len());
    }
    secret::outline(input);
}

fn patch(input: &str) {
    let fields = json!({ "tool_name": "apply_patch", "tool_input": { "command": input } });
    payload(&fields.to_string());
}

fn check_output(input: &str) {
    let severity = failure::FailureSeverity::Error;
    let failure = failure::Failure::new("test", "", severity, input.into());
    assert!(failure.in_short().len() < 1000);
    let fingerprint = failure.fingerprint();
    assert!(failure.is_among(&fingerprint));
    failure.without(&fingerprint);
}

/// A text and its formatted version, with a form feed between them.
fn formatted_text(input: &str) {
    let (old, new) = input.split_once('\x0c').unwrap_or((input, ""));
    let pieces = alignment::pieces(old, new, Instant::now() + Duration::from_secs(1));
    let whole: (String, String) = pieces.iter().map(|piece| (piece.old, piece.new)).unzip();
    assert_eq!((&*whole.0, &*whole.1), (old, new));
}

/// A withheld result is still JSON.
fn json_strings(input: &str) {
    let is_json = |text: &str| serde_json::from_str::<Value>(text).is_ok();
    let withheld = engine::withhold(input, "a test").output;
    assert!(!is_json(input) || withheld.is_none_or(|output| is_json(&output)));
}

fn todo_list(input: &str) {
    assert!(checklist::without_finished(input).len() <= input.len());
}

fn secrets(input: &str) {
    assert!(secret::scan(input).all(|finding| input.get(finding.range).is_some()));
    let (dotenv, text) = input.split_once("\n\n").unwrap_or(("", input));
    let masker = secret::Masker::of_dotenv(dotenv);
    masker.mask_record(text);
    masker.mask_json(text);
    assert!(text.is_char_boundary(masker.settled_length(text)));
}

/// Quoted, so that guard is given nothing else to look into.
fn sql(query: &str) {
    let command = format!("psql -c '{}'", query.replace('\'', r"'\''"));
    let payload = Payload::before_command(&command, Dialect::Bash);
    let Ok(event) = payload.event() else { unreachable!("the sample is sound") };
    let mut policy = engine::empty_policy();
    policy.add_flags("guard", Ok(Options::default()));
    let project = Project::new(Path::new("/home/dev/shop"), Path::new("/home/dev/shop"));
    engine::answer(engine::Caller::Run, &hooks::Request::new(&event, &project, &policy));
}

fn handler(handler: Value) {
    settings(&json!({ "hooks": { "PreToolUse": [{ "hooks": [handler] }] } }).to_string());
}

/// As doctor and migrate read a settings file, and every command in it.
fn settings(text: &str) {
    static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());
    let (project, file) =
        (Project::new(FOLDER.path(), FOLDER.path()), FOLDER.path().join("settings.json"));
    std::fs::write(&file, text).unwrap();
    let Ok(Some(document)) = Document::open(&file, Scope::Project) else { return };
    for handler in document.handlers() {
        assert!(handler.line() > 0);
        ScriptFacts::of(&handler, &project);
        drop(simulate::traces(&handler, &["Edit", "Bash"], &project));
    }
}
