//! Whether the groups and handlers under an event have the shape that the client needs.

use super::checks::*;
use super::finding::{Repair, Severity};
use crate::client::document::{child, items};
use crate::client::schema::{self, Shape};
use crate::shell::among;
use serde_json::Value;

use super::structure::{DROPPED, File, SHAPE, unquoted};

/// Keys that promise something, and what the client offers instead.
const IGNORED_KEYS: &[(&str, &str)] = &[
    (
        "condition conditions when filter pattern patterns files paths glob match tools",
        "Use `matcher`, or `if` with one permission rule.",
    ),
    ("blocking block continueOnError failOnError", "A hook blocks by exiting with 2."),
    ("timeout_ms timeoutMs timeoutSec timeout_seconds", "Use `timeout`, in seconds."),
    ("enabled disabled", "To turn a hook off, take it out."),
    ("background run_in_background", "Use `async`."),
    ("env environment cwd", "Set it in the command itself."),
];

/// The keys of a handler that are missing or misshapen, with the shape that each must have.
pub fn faults(handler: &Value) -> Vec<(&'static str, Shape)> {
    let Some((_, needed)) = schema::HANDLER_TYPES.iter().find(|(name, _)| handler["type"] == *name)
    else {
        return vec![("type", Shape::OneOf("command prompt agent http mcp_tool"))];
    };
    let keys = schema::HANDLER_KEYS
        .iter()
        .flat_map(|(shape, keys)| keys.split(' ').map(|key| (key, *shape)));
    let is_faulty = |(key, shape): &(&str, Shape)| {
        handler.get(key).map_or(among(needed, key), |it| !shape.fits(it))
    };
    keys.filter(is_faulty).collect()
}

impl File<'_, '_> {
    pub fn groups(&mut self, event: &str, pointer: &str, groups: &Value) {
        let outcome =
            if among(schema::STRICT_EVENTS, event) { DROPPED } else { "so it never runs" };
        let malformed = |file: &mut Self, pointer: &str, fault: &str| {
            file.report
                .error(MALFORMED_HOOK, file.at(pointer), format!("{fault}, {outcome}."))
                .remedy(SHAPE);
        };
        if !groups.is_array() {
            malformed(self, pointer, &format!("`{event}` is not a list"));
        }
        for (at, group) in items(groups).enumerate() {
            let pointer = format!("{pointer}/{at}");
            if !group["hooks"].is_array() {
                malformed(self, &pointer, "This entry has no inner `hooks` list");
                continue;
            }
            if group.get("matcher").is_some_and(|matcher| !matcher.is_string()) {
                let pointer = child(&pointer, "matcher");
                let names: Option<Vec<_>> = group["matcher"]
                    .as_array()
                    .and_then(|it| it.iter().map(Value::as_str).collect());
                self.report
                    .error(
                        MALFORMED_HOOK,
                        self.at(&pointer),
                        format!("`matcher` is not text, {outcome}."),
                    )
                    .remedy(r#"Write one string, such as "Edit|Write"."#)
                    .repair(
                        names
                            .filter(|it| !it.is_empty())
                            .and_then(|it| Repair::value(self.document, &pointer, it.join("|"))),
                    );
            }
            self.ignored_keys(&pointer, group, "timeout if async");
            for (at, handler) in items(&group["hooks"]).enumerate() {
                self.handler(&format!("{pointer}/hooks/{at}"), handler, outcome);
            }
        }
    }

    fn handler(&mut self, pointer: &str, handler: &Value, outcome: &str) {
        for (key, shape) in faults(handler) {
            let pointer = child(pointer, key);
            let (fault, remedy) = match handler.get(key) {
                Some(_) => (
                    format!("`{key}` has a value that the client refuses"),
                    format!("Make it {}.", shape.describe()),
                ),
                None => (format!("This handler has no `{key}`"), SHAPE.to_owned()),
            };
            self.report
                .error(MALFORMED_HOOK, self.at(&pointer), format!("{fault}, {outcome}."))
                .remedy(remedy)
                .repair(
                    unquoted(&handler[key], shape)
                        .and_then(|it| Repair::value(self.document, &pointer, it)),
                );
        }
        self.ignored_keys(pointer, handler, "matcher");
        // Up to an hour may be meant, but hardly as a round number of thousands.
        if let Some(timeout) =
            handler["timeout"].as_u64().filter(|it| *it > 3600 || (*it >= 1000 && it % 500 == 0))
        {
            let cause = format!(
                "`timeout` is in seconds, so a hook that hangs is given {} minutes.",
                timeout / 60
            );
            self.report
                .add(
                    Severity::Warning,
                    TIMEOUT_IN_MILLISECONDS,
                    self.at(&child(pointer, "timeout")),
                    cause,
                )
                .remedy(format!(
                    "If {timeout} milliseconds are meant, write {}.",
                    timeout.div_ceil(1000)
                ));
        }
    }

    /// `misplaced` are real keys that belong one level up or down.
    fn ignored_keys(&mut self, pointer: &str, entry: &Value, misplaced: &str) {
        for (key, value) in entry.as_object().into_iter().flatten() {
            let known =
                IGNORED_KEYS.iter().find(|(keys, _)| among(keys, key)).map(|(_, remedy)| *remedy);
            let moved = among(misplaced, key).then_some(
                "`matcher` belongs beside the inner `hooks` list, and the other keys inside it.",
            );
            if let Some(remedy) = known.or(moved).filter(|_| key != "enabled" || value != true) {
                let cause = format!("The client ignores `{key}` here.");
                self.report.warn(UNKNOWN_KEY, self.at(&child(pointer, key)), cause).remedy(remedy);
            }
        }
    }
}
