//! Statements that erase data, in the text that a database client is given.

use crate::shell::{Command, Script, Word, among};

const CLIENTS: &str = "psql pgcli mysql mariadb mycli sqlite3 sqlite duckdb sqlcmd invoke-sqlcmd sqlplus \
    clickhouse clickhouse-client cockroach cqlsh snowsql usql bq wrangler turso mongo mongosh redis-cli valkey-cli";

/// The first such statement that the script's command at `index` would run.
pub(super) fn erasure(script: &Script, index: usize) -> Option<String> {
    let command = &script.commands[index];
    if !among(CLIENTS, &command.program) || command.args.iter().any(|arg| arg.text == ":memory:") {
        return None;
    }
    let written = command.args.iter().find_map(|arg| written_file(script, command, index, arg));
    let texts = command.args.iter().chain(&command.stdin).chain(written);
    texts.map(|word| without_flag(&word.text)).find_map(destructive_statement)
}

/// What an earlier command put into the SQL file that `arg` names.
fn written_file<'a>(
    script: &'a Script,
    command: &Command,
    index: usize,
    arg: &Word,
) -> Option<&'a Word> {
    let name = Some(without_flag(&arg.text)).filter(|name| name.ends_with(".sql"))?;
    script.written_to(&command.path(&Word::literal(name))?, index)?.content.as_ref()
}

/// The value in `--command=…` or `-e…`.
fn without_flag(text: &str) -> &str {
    match text.as_bytes() {
        [b'-', b'-', b'a'..=b'z', ..] => text.split_once('=').map_or(text, |(_, value)| value),
        [b'-', b'a'..=b'z' | b'Q', ..] => &text[2..],
        _ => text,
    }
}

fn destructive_statement(code: &str) -> Option<String> {
    let code = without_literals(code).to_ascii_uppercase();
    let dense: String = code.split_whitespace().collect();
    let call = [".DROPDATABASE(", ".DROP(", ".DELETEMANY({})"]
        .into_iter()
        .find(|call| dense.contains(call));
    call.map(|call| call.trim_matches(['.', '(']).to_ascii_lowercase()).or_else(|| {
        code.split(';').find_map(|statement| {
            let words: Vec<_> = statement.split_whitespace().collect();
            (0..words.len()).find_map(|at| match words[at..] {
                ["DROP", kind @ ("DATABASE" | "SCHEMA" | "TABLE" | "KEYSPACE" | "OWNED"), ..] => {
                    Some(format!("DROP {kind}"))
                }
                ["TRUNCATE", next, ..]
                    if !next.starts_with('(') && !only_names_truncate(&words) =>
                {
                    Some("TRUNCATE".to_owned())
                }
                ["DELETE", "FROM", ..] if at == 0 && !words.contains(&"WHERE") => {
                    Some("a DELETE that has no WHERE".to_owned())
                }
                [flush @ ("FLUSHALL" | "FLUSHDB"), ..] => Some(flush.to_owned()),
                _ => None,
            })
        })
    })
}

/// Privileges and triggers speak of TRUNCATE without running it.
fn only_names_truncate(statement: &[&str]) -> bool {
    matches!(statement, ["GRANT" | "REVOKE", ..] | ["CREATE", "TRIGGER", ..])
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
