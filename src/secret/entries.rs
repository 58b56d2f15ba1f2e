//! Reads the names and values in a hidden file, whatever its format: dotenv, INI, YAML, TOML, JSON,
//! XML, netrc, a PEM key or one bare token. A line that no parser would take may still hold a secret.

use serde_json::Value;

use super::dotenv;
use super::made_up::looks_random;
use crate::text;

type Found<'a> = dyn FnMut(&str, &str) + 'a;

/// Calls `found` for each entry. A value that has no name gets `origin`, the file's.
pub fn read(text: &str, origin: &str, found: &mut Found) {
    if text.trim_start().starts_with(['{', '['])
        && let Ok(json) = serde_json::from_str(text)
    {
        return read_json(&json, origin, found);
    }
    let format = Format::of(origin);
    if format == Format::Netrc {
        return read_netrc(text, found);
    }
    if text.contains("</") || text.contains("/>") {
        read_xml(text, found);
    }
    for written in text.lines().flat_map(|line| line.split('\r')) {
        // A key that is commented out is often still valid.
        let line = written.trim_start_matches(['#', ';', '-', ' ', '\t']).trim_end();
        let is_comment = written.trim_start().starts_with(['#', ';']);
        if format == Format::Pgpass {
            line.splitn(5, ':').nth(4).inspect(|it| found("password", &it.replace("\\:", ":")));
        } else if !line.starts_with(['{', '<']) {
            read_line(line, origin, if is_comment { Format::Comment } else { format }, found);
        }
        if line.match_indices('{').any(|(at, _)| at == 0 || line[..at].ends_with([' ', ':'])) {
            read_inline_table(line, found);
        }
    }
}

/// Those that a line does not tell by itself.
#[derive(Clone, Copy, PartialEq)]
enum Format {
    Netrc,
    Pgpass,
    Properties,
    /// It may be a sentence, so only one plain assignment counts.
    Comment,
    Other,
}

impl Format {
    fn of(file_name: &str) -> Self {
        match file_name {
            name if name.ends_with("netrc") => Self::Netrc,
            name if name.contains("pgpass") => Self::Pgpass,
            name if name.ends_with(".properties") => Self::Properties,
            _ => Self::Other,
        }
    }
}

fn read_line(line: &str, origin: &str, format: Format, found: &mut Found) {
    if let Some((name, value)) = assignment(line) {
        found(name, &value);
        // Java writes `:` and `=` with a backslash.
        if origin.ends_with(".properties") && value.contains('\\') {
            found(name, &value.replace('\\', ""));
        }
        // A shell takes several on one line: `export USER=a PASSWORD=b`.
        if format == Format::Other && value.contains('=') {
            let words = text::split_words(line).unwrap_or_default();
            let entries = words.iter().filter_map(|word| word.split_once('=')).skip(1);
            entries.for_each(|(name, value)| found(name, value));
        }
    } else if format == Format::Properties
        && let Some((name, value)) = line.split_once([' ', ':'])
    {
        found(name, value);
    } else if !line.contains([' ', '{']) {
        found(origin, line.trim_matches(['"', '\'', ',']));
    }
}

/// One of TOML, YAML or HCL, or JSON with a comment or a comma too many.
fn read_inline_table(mut rest: &str, found: &mut Found) {
    while !rest.is_empty() {
        let (entry, after) = split_unquoted(rest, b"{},").unwrap_or((rest, ""));
        assignment(entry).inspect(|(name, value)| found(name, value));
        rest = after;
    }
}

/// What comes before and after the first of `separators` that is outside quotes.
fn split_unquoted<'a>(text: &'a str, separators: &[u8]) -> Option<(&'a str, &'a str)> {
    const MAX_QUOTED: usize = 4096;
    let (bytes, mut at) = (text.as_bytes(), 0);
    while !separators.contains(bytes.get(at)?) {
        let opens = b"\"'".contains(&bytes[at]) && !text[..at].ends_with(char::is_alphanumeric);
        let closes = |end: &usize| bytes[*end] == bytes[at] && bytes[end - 1] != b'\\';
        let end = opens.then(|| (at + 1..bytes.len()).take(MAX_QUOTED).find(closes)).flatten();
        at = end.unwrap_or(at) + 1;
    }
    Some((&text[..at], &text[at + 1..]))
}

/// Its words may be spread over lines in any way.
fn read_netrc(text: &str, found: &mut Found) {
    let rests = text.match_indices("password").map(|(at, word)| &text[at + word.len()..]);
    for rest in rests.filter(|rest| rest.starts_with(char::is_whitespace)).map(str::trim_start) {
        let quoted = rest.strip_prefix('"').and_then(|rest| rest.split('"').next());
        quoted.or_else(|| rest.split_whitespace().next()).inspect(|it| found("password", it));
    }
}

fn read_json(json: &Value, name: &str, found: &mut Found) {
    match json {
        Value::String(value) if !value.starts_with('{') => found(name, value),
        Value::Array(items) => items.iter().for_each(|item| read_json(item, name, found)),
        Value::Object(fields) => {
            fields.iter().for_each(|(name, item)| read_json(item, name, found))
        }
        _ => {}
    }
}

/// Maven's `<password>x</password>` and NuGet's `<add key="Password" value="x" />`.
fn read_xml(mut rest: &str, found: &mut Found) {
    const ENTITIES: [(&str, &str); 5] =
        [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&amp;", "&")];
    let unescaped = |text: &str| {
        ENTITIES.iter().fold(text.to_owned(), |text, (entity, meant)| text.replace(entity, meant))
    };
    while let Some((before, after)) = split_unquoted(rest, b">") {
        let tag = before.rsplit('<').next().unwrap_or_default();
        let (opening, closing) = match after.trim_start().strip_prefix("<![CDATA[") {
            Some(data) => (data, "]]>"),
            None => (after, "<"),
        };
        let (content, following) = opening.split_once(closing).unwrap_or((opening, ""));
        rest = following;
        if let Some((name, value)) = attribute(tag, "key=").zip(attribute(tag, "value=")) {
            found(name, &unescaped(value));
        } else if tag.starts_with(char::is_alphabetic) && !content.trim().contains('\n') {
            let value = if closing == "<" { unescaped(content) } else { content.to_owned() };
            found(tag.split_whitespace().next().unwrap_or(tag), &value);
        }
    }
}

fn attribute<'a>(tag: &'a str, name: &str) -> Option<&'a str> {
    let mut characters = tag.split_once(name)?.1.chars();
    let quote = characters.next()?;
    characters.as_str().split(quote).next()
}

/// Splits `name = value` and `name: value`. Neither a URL nor base64's padding makes one.
fn assignment(line: &str) -> Option<(&str, String)> {
    let is_sign = |at: &usize| {
        matches!(line.as_bytes()[*at..], [b'=', ..] | [b':', b' ' | b'\t', ..])
            || line[..*at].ends_with('"')
    };
    let at = memchr::memchr2_iter(b'=', b':', line.as_bytes()).find(is_sign)?;
    let (left, spelling) = (line[..at].trim_end().trim_end_matches(['"', '\'']), &line[at + 1..]);
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    let name = left.rsplit(|c| !is_in_name(c)).next()?;
    let is_padding = spelling.trim_matches(['=', '"', '\'']).is_empty() && looks_random(left);
    let loosely = || spelling.trim().trim_end_matches(',').trim_matches(['"', '\'']).to_owned();
    let value = dotenv::value(spelling, &mut std::iter::empty()).unwrap_or_else(|_| loosely());
    (!is_padding && !left.contains("://")).then(|| (name, value.trim_matches('`').to_owned()))
}
