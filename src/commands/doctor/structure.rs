//! Whether the client loads a settings file, and knows its events.

use std::ops::Range;
use std::path::Path;

use serde_json::Value;

use super::checks::*;
use super::entries::faults;
use super::finding::{Repair, Report, Spot};
use crate::client::document::{Document, child, items};
use crate::client::schema::{self, Shape};
use crate::shell::among;
use crate::text::{self, excerpt};

pub const DROPPED: &str = "so the client drops the whole file and none of its hooks run";
pub const SHAPE: &str =
    r#"Each entry is {"matcher": "…", "hooks": [{"type": "command", "command": "…"}]}."#;

/// Words of events that people invent, and what does the job that they had in mind.
const INVENTED: &[(&str, &str)] = &[
    (
        "commit",
        "For checks before a commit, use `hookbelt add commit-check`; for its message, `commit-lint`.",
    ),
    (
        "push",
        "To act on a push, write a `[[rule]]` for `git push`; `commit-check` judges each commit before that.",
    ),
    ("edit write save", "Use PreToolUse or PostToolUse with the matcher `Edit|Write`."),
    ("bash toolcall toolexec", "Use PreToolUse or PostToolUse with a matcher such as `Bash`."),
];

pub fn unreadable(report: &mut Report, path: &Path, error: &anyhow::Error) {
    report
        .error(UNREADABLE_SETTINGS, Spot::new(path, 1), format!("{error:#}."))
        .remedy("Settings must be a JSON file in UTF-8.");
}

pub fn check(report: &mut Report, document: &Document) {
    let mut file = File { report, document };
    file.syntax();
    if document.value.is_object() {
        file.settings();
        file.events();
    }
}

pub struct File<'x, 'a> {
    pub report: &'x mut Report<'a>,
    pub document: &'x Document,
}

impl File<'_, '_> {
    pub fn at(&self, pointer: &str) -> Spot {
        Spot::of(self.document, pointer)
    }

    fn syntax(&mut self) {
        let document = self.document;
        let on_line = |line| Spot::new(document.path(), line);
        for (ranges, what) in
            [(&document.comments, "comment"), (&document.trailing_commas, "trailing comma")]
        {
            let Some(first) = ranges.first() else { continue };
            let edits =
                ranges.iter().map(|range| (with_its_line(document.text(), range), String::new()));
            let cause = format!("JSON allows no {what}, {DROPPED}.");
            self.report
                .error(INVALID_JSON, on_line(document.line_at(first.start)), cause)
                .remedy(format!("Take out {}.", text::count(ranges.len(), what)))
                .repair(document.value.is_object().then(|| Repair::Replace(edits.collect())));
        }
        if let Some((line, cause)) = &document.syntax_error {
            self.report
                .error(INVALID_JSON, on_line(*line), format!("This is not valid JSON ({cause}), {DROPPED}."))
                .remedy("Look for a missing comma, quote or bracket here or just above. A backslash is written twice.");
        } else if !document.value.is_object() {
            self.report
                .error(
                    INVALID_JSON,
                    on_line(1),
                    format!("The settings are not an object, {DROPPED}."),
                )
                .remedy(r#"Write {"hooks": {…}}."#);
        }
        let holds_hooks = |pointer: &str| {
            pointer.starts_with("/hooks")
                && (pointer.matches('/').count() <= 2 || pointer.ends_with("/hooks"))
        };
        // What is inside a lost key is lost with it.
        let lost = |pointer: &String| {
            document
                .overridden
                .iter()
                .take(100)
                .any(|(outer, _)| pointer.starts_with(&format!("{outer}/")))
        };
        for (pointer, offset) in
            document.overridden.iter().filter(|(it, _)| holds_hooks(it) && !lost(it))
        {
            let key = excerpt(pointer.rsplit('/').next().unwrap_or_default(), 40);
            let cause = format!(
                "`{key}` comes again on line {}, so the hooks here are lost.",
                document.line(pointer)
            );
            self.report
                .error(DUPLICATE_KEY, on_line(document.line_at(*offset)), cause)
                .remedy("Merge the two.");
        }
    }

    fn settings(&mut self) {
        let document = self.document;
        for (shape, keys) in schema::SETTINGS {
            for key in keys.split_whitespace() {
                let pointer = format!("/{key}");
                let Some(value) = document.value.pointer(&pointer).filter(|it| !shape.fits(it))
                else {
                    continue;
                };
                let key = key.replace('/', ".");
                self.report
                    .error(
                        WRONG_TYPE,
                        self.at(&pointer),
                        format!("`{key}` has a value that the client refuses, {DROPPED}."),
                    )
                    .remedy(format!("Make it {}.", shape.describe()))
                    .repair(
                        unquoted(value, *shape)
                            .and_then(|it| Repair::value(document, &pointer, it)),
                    );
            }
        }
        for key in document.value.as_object().into_iter().flat_map(|it| it.keys()) {
            let is_lost = among(schema::EVENTS, key)
                || (key != "hooks" && among("hook hooks", &key.to_lowercase()));
            if is_lost {
                let cause =
                    format!("Hooks are only read under `hooks`, so those under `{key}` never run.");
                self.report
                    .error(MISPLACED_HOOKS, self.at(&child("", key)), cause)
                    .remedy(r#"Write {"hooks": {"EVENT": […]}}."#);
            }
        }
    }

    fn events(&mut self) {
        let Some(hooks) = self.document.value.get("hooks") else { return };
        let Some(events) = hooks.as_object() else {
            self.report
                .error(
                    MALFORMED_HOOK,
                    self.at("/hooks"),
                    "`hooks` is not an object of events, so no hook runs.",
                )
                .remedy(format!(r#"Write "hooks": {{"PreToolUse": […]}}. {SHAPE}"#));
            return;
        };
        for (event, groups) in events {
            let pointer = child("/hooks", event);
            let is_remark =
                event.starts_with(['_', '$', '/', '#']) || among("description comment", event);
            if among(schema::EVENTS, event) {
                self.groups(event, &pointer, groups);
            } else if !is_remark && groups.as_array().is_none_or(|list| !list.is_empty()) {
                self.unknown_event(event, &pointer, groups);
            }
        }
    }

    fn unknown_event(&mut self, event: &str, pointer: &str, groups: &Value) {
        let letters = |name: &str| name.replace(['_', '-', ' ', ':'], "").to_lowercase();
        let (event, plain) = (excerpt(event, 60), letters(&excerpt(event, 60)));
        let distance = |known: &&str| strsim::damerau_levenshtein(&plain, &letters(known));
        let slip = schema::EVENTS
            .split_whitespace()
            .min_by_key(distance)
            .filter(|it| distance(it) <= it.len() / 5);
        let subject =
            ["pre", "post", "before", "after", "on"].iter().find_map(|it| plain.strip_prefix(it));
        let is_about = |words: &str| {
            subject.is_some_and(|it| {
                words.split(' ').any(|word| it.ends_with(word) || it.starts_with(word))
            })
        };
        let invented = INVENTED.iter().find(|(words, _)| is_about(words));
        let is_spelt_as_ours =
            event.starts_with(char::is_uppercase) && event.chars().all(char::is_alphanumeric);
        let is_shaped_as_ours =
            groups.is_array() && items(groups).all(|group| group["hooks"].is_array());
        let remedy = match (slip, invented) {
            (Some(meant), _) => format!("Write `{meant}`."),
            (_, Some((_, remedy))) => (*remedy).to_owned(),
            _ if is_spelt_as_ours && is_shaped_as_ours => {
                let cause = format!(
                    "hookbelt does not know the event `{event}`. Unless it is a new one, its hooks never run."
                );
                self.report
                    .warn(UNKNOWN_EVENT, self.at(pointer), cause)
                    .remedy("`/hooks` in the client lists the events that it has.");
                return;
            }
            _ => format!(
                "The nearest event is `{}`. {SHAPE}",
                text::nearest(&plain, schema::EVENTS.split_whitespace()).unwrap_or_default()
            ),
        };
        // Renaming a malformed entry to PreToolUse would cost the file all its hooks.
        let is_sound = is_shaped_as_ours
            && items(groups).all(|group| {
                group.get("matcher").is_none_or(Value::is_string)
                    && items(&group["hooks"]).all(|it| faults(it).is_empty())
            });
        let is_certain = |meant: &&str| {
            distance(meant) == 0
                && is_sound
                && *meant != "PermissionRequest"
                && self.document.value["hooks"].get(meant).is_none()
                && self.document.value["hooks"]
                    .as_object()
                    .is_some_and(|all| all.keys().filter(|it| letters(it) == plain).count() == 1)
        };
        let rename = slip.filter(is_certain).zip(self.document.span(pointer));
        self.report
            .error(
                UNKNOWN_EVENT,
                self.at(pointer),
                format!("Claude Code has no event `{event}`, so these hooks never run."),
            )
            .remedy(remedy)
            .repair(rename.map(|(meant, span)| {
                Repair::Replace(vec![(span.key.clone(), format!("\"{meant}\""))])
            }));
    }
}

/// `"5"` as 5, `"true"` as true, and one item as a list of it, if that fits.
pub fn unquoted(value: &Value, shape: Shape) -> Option<Value> {
    let parsed = serde_json::from_str(value.as_str()?)
        .ok()
        .filter(|it: &Value| it.is_number() || it.is_boolean());
    let listed = matches!(shape, Shape::List).then(|| Value::Array(vec![value.clone()]));
    parsed.or(listed).filter(|it| shape.fits(it))
}

/// `range` with the spaces before it, and with its line's end if nothing else is on that line.
fn with_its_line(text: &str, range: &Range<usize>) -> Range<usize> {
    let before = text[..range.start].trim_end_matches([' ', '\t']);
    let end = text[..range.end].trim_end_matches('\r').len();
    let line_end = ["\r\n", "\n"].into_iter().find(|it| text[end..].starts_with(it));
    let is_alone = before.is_empty() || before.ends_with('\n');
    match line_end {
        Some(line_end) if is_alone => before.len()..end + line_end.len(),
        None if is_alone => range.start..end,
        _ => before.len()..end,
    }
}
