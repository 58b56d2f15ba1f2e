//! Statements that erase data, in the text that a database is given.

use std::collections::BTreeSet;

use super::{Guard, rules};

use crate::shell::Command;

/// In upper case and without blanks, as MongoDB's shell, Redis clients and ORMs spell them.
const ERASING_CALLS: &[&str] = &[
    ".DROP(", ".DROPDATABASE(", ".DROP_DATABASE(", ".DROP_ALL(", ".REMOVE()", ".REMOVE({}",
    ".DELETEMANY()", ".DELETEMANY({}", ".DELETE_MANY({}", ".UPDATEMANY({},", ".ALL().DELETE(",
    ".FLUSHALL(", ".FLUSHDB(",
];
const HOLD_DATA: &[&str] = &["DATABASE", "SCHEMA", "TABLE", "COLUMN", "KEYSPACE", "OWNED"];
/// What `ALTER TABLE … DROP` may name besides a column.
const HOLD_NO_DATA: &[&str] = &[
    "CONSTRAINT", "INDEX", "KEY", "PRIMARY", "FOREIGN", "UNIQUE", "CHECK", "DEFAULT", "NOT",
    "IDENTITY", "EXPRESSION",
];
/// The words that say what a statement does, after any `WITH`, `BEGIN` or `USE`.
const VERBS: &[&str] = &[
    "SELECT", "INSERT", "UPDATE", "DELETE", "MERGE", "CREATE", "ALTER", "DROP", "TRUNCATE",
    "GRANT", "REVOKE",
];
const OPENINGS: &[&str] = &["WITH", "BEGIN", "USE", "GO"];

impl Guard<'_> {
    pub(super) fn check_query(&mut self, command: &Command, query: &str) {
        if let Some(statement) = erasure(query)
            && !self.opens_scratch_database(command)
        {
            self.report(&rules::DROP_DATABASE, command, format!("erase data with {statement}"));
        }
    }

    fn opens_scratch_database(&self, command: &Command) -> bool {
        matches!(command.program.as_str(), "sqlite3" | "sqlite" | "duckdb")
            && command.args.iter().find(|arg| !arg.text.starts_with('-')).is_some_and(|file| {
                file.text == ":memory:"
                    || command.path(file).is_some_and(|it| self.project.is_scratch(&it))
            })
    }
}

fn erasure(query: &str) -> Option<String> {
    let code = without_literals(query).to_ascii_uppercase();
    let dense: String = code.split_whitespace().collect();
    if let Some(call) = ERASING_CALLS.iter().find(|call| dense.contains(*call)) {
        let name = call.rsplit('.').next()?.split('(').next()?;
        return Some(format!("{}()", name.to_ascii_lowercase()));
    }
    let mut created = BTreeSet::new();
    code.split(';').find_map(|statement| {
        let tokens = tokens(statement);
        let outer = outside_brackets(&tokens);
        let has_opening = outer.first().is_some_and(|first| OPENINGS.contains(first));
        let verb = outer.iter().position(|word| has_opening && VERBS.contains(word));
        match outer[verb.unwrap_or(0)..] {
            ["CREATE", "TABLE", name, ..] | ["CREATE", "TEMP" | "TEMPORARY", "TABLE", name, ..] => {
                created.insert(name);
                None
            }
            ["DROP", "TABLE", name] if created.contains(name) => None,
            // Privileges and triggers speak of TRUNCATE without running it.
            ["GRANT" | "REVOKE", ..] | ["CREATE", "TRIGGER", ..] => None,
            ["ALTER", "TABLE", ref rest @ ..] => {
                let drops = |pair: &[&str]| pair[0] == "DROP" && !HOLD_NO_DATA.contains(&pair[1]);
                rest.windows(2).any(drops).then(|| "ALTER TABLE … DROP".to_owned())
            }
            // T-SQL needs no FROM.
            ["DELETE", "FROM", ..] | ["DELETE", _] | ["DELETE", _, "FROM" | "WHERE", ..]
                if takes_every_row(&outer, &tokens) =>
            {
                Some("a DELETE of every row".to_owned())
            }
            ["UPDATE", ref rest @ ..]
                if rest.contains(&"SET") && takes_every_row(&outer, &tokens) =>
            {
                Some("an UPDATE of every row".to_owned())
            }
            _ => (0..tokens.len()).find_map(|at| erasing_words(&tokens[at..])),
        }
    })
}

fn erasing_words(words: &[&str]) -> Option<String> {
    match *words {
        ["DROP", kind, ..] if HOLD_DATA.contains(&kind) => Some(format!("DROP {kind}")),
        ["TRUNCATE", next, ..] if next != "(" => Some("TRUNCATE".to_owned()),
        [flush @ ("FLUSHALL" | "FLUSHDB"), ..] => Some(flush.to_owned()),
        _ => None,
    }
}

/// A subquery's WHERE picks no rows of the statement itself, so that is looked for in `outer`.
fn takes_every_row(outer: &[&str], tokens: &[&str]) -> bool {
    if !outer.contains(&"WHERE") {
        return !outer.contains(&"JOIN");
    }
    let condition = tokens.iter().skip_while(|word| **word != "WHERE").skip(1);
    let condition: String = condition.copied().filter(|word| !matches!(*word, "(" | ")")).collect();
    matches!(condition.as_str(), "1" | "1=1" | "TRUE")
}

/// Words and brackets.
fn tokens(statement: &str) -> Vec<&str> {
    // The client's own commands, such as psql's `\c shop`, end with their line.
    let lines = statement.lines().filter(|line| !line.trim_start().starts_with(['\\', '.']));
    let pieces =
        lines.flat_map(str::split_whitespace).flat_map(|it| it.split_inclusive(['(', ')']));
    let split = pieces.map(|piece| piece.split_at(piece.find(['(', ')']).unwrap_or(0)));
    split.flat_map(<[_; 2]>::from).filter(|token| !token.is_empty()).collect()
}

fn outside_brackets<'a>(tokens: &[&'a str]) -> Vec<&'a str> {
    let mut depth = 0_usize;
    let is_outside = |token: &&str| {
        match *token {
            "(" => depth += 1,
            ")" => depth = depth.saturating_sub(1),
            _ => return depth == 0,
        }
        false
    };
    tokens.iter().copied().filter(is_outside).collect()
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
