//! Statements that erase data, in the text that a database is given.

use std::collections::BTreeSet;

use super::{Guard, rules};
use crate::paths;
use crate::shell::Command;
use crate::text::among;

/// In upper case and without blanks, as MongoDB's shell, Redis clients and ORMs spell them.
const ERASING_CALLS: &str = ".DROP( .DROPDATABASE( .DROP_DATABASE( .DROP_ALL( .DELETEMANY() \
    .DELETEMANY({}) .DELETE_MANY({}) .ALL().DELETE( .FLUSHALL( .FLUSHDB(";

impl Guard<'_> {
    pub(super) fn check_query(&mut self, command: &Command, query: &str) {
        if let Some(statement) = erasure(query)
            && !self.opens_scratch_database(command)
        {
            self.report(&rules::DROP_DATABASE, command, format!("erase data with {statement}"));
        }
    }

    fn opens_scratch_database(&self, command: &Command) -> bool {
        let is_scratch = |path: &_| self.is_temporary(path) && !self.is_in_project(path);
        among("sqlite3 sqlite duckdb", &command.program)
            && command.args.iter().find(|arg| !arg.text.starts_with('-')).is_some_and(|file| {
                file.text == ":memory:"
                    || command.path(file).is_some_and(|it| is_scratch(&paths::real(&it)))
            })
    }
}

fn erasure(query: &str) -> Option<String> {
    let code = without_literals(query).to_ascii_uppercase();
    let dense: String = code.split_whitespace().collect();
    if let Some(call) = ERASING_CALLS.split_whitespace().find(|call| dense.contains(call)) {
        return Some(call.trim_matches(['.', '(']).to_ascii_lowercase());
    }
    let mut created = BTreeSet::new();
    code.split(';').find_map(|statement| {
        // The client's own commands, such as psql's `\c shop`, end with their line.
        let lines = statement.lines().filter(|line| !line.trim_start().starts_with(['\\', '.']));
        let words: Vec<_> = lines.flat_map(str::split_whitespace).collect();
        match words[..] {
            ["CREATE", "TABLE", name, ..] | ["CREATE", "TEMP" | "TEMPORARY", "TABLE", name, ..] => {
                created.extend(name.split('(').next());
                None
            }
            ["DROP", "TABLE", name] if created.contains(name) => None,
            // Privileges and triggers speak of TRUNCATE without running it.
            ["GRANT" | "REVOKE", ..] | ["CREATE", "TRIGGER", ..] => None,
            ["DELETE", "FROM", ..] if takes_every_row(&words) => {
                Some("a DELETE of every row".to_owned())
            }
            ["UPDATE", _, "SET", ..] if takes_every_row(&words) => {
                Some("an UPDATE of every row".to_owned())
            }
            _ => (0..words.len()).find_map(|at| erasing_words(&words[at..])),
        }
    })
}

fn erasing_words(words: &[&str]) -> Option<String> {
    match *words {
        ["DROP", kind, ..] if among("DATABASE SCHEMA TABLE COLUMN KEYSPACE OWNED", kind) => {
            Some(format!("DROP {kind}"))
        }
        ["TRUNCATE", next, ..] if !next.starts_with('(') => Some("TRUNCATE".to_owned()),
        [flush @ ("FLUSHALL" | "FLUSHDB"), ..] => Some(flush.to_owned()),
        _ => None,
    }
}

fn takes_every_row(statement: &[&str]) -> bool {
    let condition = statement.iter().position(|word| *word == "WHERE");
    condition.is_none_or(|at| among("1 1=1 TRUE", &statement[at + 1..].concat()))
}

/// SQL without its strings and comments.
fn without_literals(mut code: &str) -> String {
    let mut kept = String::new();
    while let Some(at) = code.find(['\'', '-', '/']) {
        let (before, rest) = code.split_at(at);
        kept.push_str(before);
        code = match [("'", "'"), ("--", "\n"), ("/*", "*/")]
            .into_iter()
            .find(|(open, _)| rest.starts_with(open))
        {
            Some((open, close)) => {
                rest[open.len()..].split_once(close).map_or("", |(_, after)| after)
            }
            None => &rest[1..],
        };
        kept.push(' ');
    }
    kept + code
}
