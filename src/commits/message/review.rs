//! Everything that is wrong with one message, and the header that was meant.

use std::fmt;

use super::header::Header;
use super::{FORBID_TRAILERS, MAX_LENGTH, SCOPES, SUBJECT_CASE, TYPES};
use crate::policy::Options;
use crate::text;

/// Headers that git writes itself.
const GENERATED: &[&str] = &["Merge ", "Revert ", "Reapply ", "fixup! ", "squash! ", "amend! "];

/// What people write for a standard type.
const SYNONYMS: &[(&str, &str)] = &[
    ("feature", "feat"),
    ("features", "feat"),
    ("bug", "fix"),
    ("bugfix", "fix"),
    ("hotfix", "fix"),
    ("fixed", "fix"),
    ("fixes", "fix"),
    ("documentation", "docs"),
    ("performance", "perf"),
];

/// One thing that is wrong with a message.
pub struct Flaw {
    pub rule: &'static str,
    pub advice: String,
}

impl Flaw {
    fn new(rule: &'static str, advice: impl Into<String>) -> Self {
        Self { rule, advice: advice.into() }
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}", self.rule, self.advice)
    }
}

#[derive(Default)]
pub struct Review {
    pub problems: Vec<Flaw>,
    /// The header with every problem put right, if that takes no guessing.
    pub corrected: Option<String>,
}

pub fn review(options: &Options, message: &str) -> Review {
    let mut lines = message.lines().map(str::trim_end).skip_while(|line| line.is_empty());
    let Some(line) = lines.next().filter(|line| !GENERATED.iter().any(|it| line.starts_with(it)))
    else {
        return Review::default();
    };
    let mut problems = Vec::new();
    let meant = read_and_correct(options, line, &mut problems).map(|header| header.to_string());
    let (length, max) = (line.chars().count() as u64, options.number(&MAX_LENGTH));
    if length > max && max > 0 {
        let advice = format!(
            "the header has {length} characters, and {max} is the most; move detail to the body"
        );
        problems.push(Flaw::new("max-length", advice));
    }
    if lines.clone().next().is_some_and(|second| !second.is_empty()) {
        problems.push(Flaw::new("format", "a blank line must follow the header"));
    }
    for trailer in options.list(&FORBID_TRAILERS) {
        let trailer = trailer.trim_end_matches([':', ' ']);
        let is_named = |line: &str| {
            line.split_once(':').is_some_and(|(it, _)| it.trim().eq_ignore_ascii_case(trailer))
        };
        if lines.clone().any(is_named) {
            problems.push(Flaw::new("forbid-trailers", format!("remove the `{trailer}` trailer")));
        }
    }
    let fits = |header: &String| max == 0 || header.chars().count() as u64 <= max;
    Review { problems, corrected: meant.filter(|header| header != line && fits(header)) }
}

fn read_and_correct(options: &Options, line: &str, problems: &mut Vec<Flaw>) -> Option<Header> {
    let types = options.list(&TYPES);
    let written = Header::read(line);
    let mut header = match written {
        Some(header) => {
            problems.extend(punctuation_problem(line, &header));
            header
        }
        None => {
            problems.push(Flaw::new(
                "format",
                format!(
                    "start with `type: ` or `type(scope): `, where type is one of {}",
                    types.join(", ")
                ),
            ));
            let (first, rest) = line.trim().split_once(' ').unwrap_or((line, ""));
            match types.iter().find(|kind| !rest.is_empty() && kind.eq_ignore_ascii_case(first)) {
                Some(kind) => Header::plain(kind, rest),
                None => {
                    correct_subject(options, &mut line.trim().to_owned(), problems);
                    return None;
                }
            }
        }
    };
    let mut is_certain = correct_choice("types", &mut header.kind, &types, problems);
    let scopes = options.list(&SCOPES);
    if let Some(scope) =
        header.scope.as_mut().filter(|it| !scopes.is_empty() && !scopes.contains(&it.as_str()))
    {
        let mut parts: Vec<_> = scope.split(',').map(|part| part.trim().to_owned()).collect();
        for part in &mut parts {
            is_certain &= correct_choice("scopes", part, &scopes, problems);
        }
        *scope = parts.join(",");
    }
    correct_subject(options, &mut header.subject, problems);
    (is_certain && !header.subject.is_empty()).then_some(header)
}

fn punctuation_problem(line: &str, header: &Header) -> Option<Flaw> {
    let written = line.strip_suffix(&header.subject).unwrap_or(line);
    let full_width = [
        ('：', "colon", ":"),
        ('（', "parenthesis", "("),
        ('）', "parenthesis", ")"),
        ('！', "exclamation mark", "!"),
    ];
    if let Some((mark, name, plain)) = full_width.iter().find(|(mark, ..)| written.contains(*mark))
    {
        return Some(Flaw::new(
            "format",
            format!("`{mark}` is a full-width {name}; write `{plain}`"),
        ));
    }
    (written != header.prefix() && !header.subject.is_empty()).then(|| {
        Flaw::new(
            "format",
            format!("write `{}`, with one space after the colon and none before", header.prefix()),
        )
    })
}

/// Returns whether `word` is now one of `choices`.
fn correct_choice(
    rule: &'static str,
    word: &mut String,
    choices: &[&str],
    problems: &mut Vec<Flaw>,
) -> bool {
    if choices.is_empty() || choices.contains(&word.as_str()) {
        return true;
    }
    problems.push(Flaw::new(
        rule,
        format!("`{}` is not one of {}", text::excerpt(word, 40), choices.join(", ")),
    ));
    let folded = text::excerpt(word, 40).to_lowercase();
    let synonym = SYNONYMS.iter().find(|(it, kind)| *it == folded && choices.contains(kind));
    let meant =
        synonym.map(|(_, kind)| *kind).or_else(|| text::meant(&folded, choices.iter().copied()));
    meant.map(|meant| *word = meant.to_owned()).is_some()
}

pub fn correct_subject(options: &Options, subject: &mut String, problems: &mut Vec<Flaw>) {
    if subject.ends_with(['.', '。', '．']) && !subject.ends_with("...") {
        problems.push(Flaw::new("full-stop", "the subject must not end with a period"));
        *subject = subject.trim_end_matches(['.', '。', '．', ' ']).to_owned();
    }
    let Some(first) = subject.chars().next() else {
        return problems.push(Flaw::new("subject", "say what changed after the colon"));
    };
    let rest = &subject[first.len_utf8()..];
    // `API` and `iOS` are spelt as they are, whatever the rule.
    let is_name = rest.chars().take_while(char::is_ascii_alphanumeric).any(char::is_uppercase);
    let (wanted, first) = match options.text(&SUBJECT_CASE) {
        Some("upper") if first.is_lowercase() && !is_name => {
            ("a capital", first.to_uppercase().to_string())
        }
        Some("lower") if first.is_uppercase() && !is_name => {
            ("a lower-case", first.to_lowercase().to_string())
        }
        _ => return,
    };
    problems.push(Flaw::new("subject-case", format!("start the subject with {wanted} letter")));
    *subject = first + rest;
}
