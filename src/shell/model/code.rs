//! The tokens of the code that a command hands to an interpreter, with comments left out.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Shell,
    PowerShell,
    Python,
    JavaScript,
    /// Also Ruby and PHP, in which backticks run a command too.
    Perl,
    Other,
}

impl Language {
    /// `interpreter` is named as [`crate::shell::interpreted`] does.
    pub fn of_interpreter(interpreter: &str) -> Self {
        match interpreter {
            "sh" => Self::Shell,
            "pwsh" => Self::PowerShell,
            "python" => Self::Python,
            "node" | "deno" => Self::JavaScript,
            "perl" | "php" => Self::Perl,
            _ => Self::Other,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    /// An identifier or a number.
    Name,
    Text,
    /// A string that is run as a command.
    Backticks,
    /// JavaScript's `/…/`, or Perl's `s/…/…/`.
    Regex,
    Mark,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'s> {
    pub kind: TokenKind,
    /// Of a string, what stands between the quotes.
    pub text: &'s str,
    pub line: usize,
    /// The width of the indentation, for the first token of a line.
    pub indent: Option<usize>,
    /// The code that follows it.
    pub rest: &'s str,
}

/// The marks that would otherwise be taken for an assignment.
const COMPARISONS: &[&str] = &["===", "!==", "==", "!=", "=>", "<=", ">="];
const PYTHON_PREFIXES: &[&str] = &["r", "f", "b", "u", "rb", "br", "rf", "fr"];

/// What opens and what closes a string, beside `"` and `'`.
type Quotes = &'static [(&'static str, &'static str, TokenKind)];
const HERE_STRINGS: Quotes = &[("@\"", "\n\"@", TokenKind::Text), ("@'", "\n'@", TokenKind::Text)];
const LONG_STRINGS: Quotes = &[
    ("\"\"\"", "\"\"\"", TokenKind::Text),
    ("'''", "'''", TokenKind::Text),
    ("`", "`", TokenKind::Text),
];
const PERL_STRINGS: Quotes = &[
    ("`", "`", TokenKind::Backticks),
    ("%x(", ")", TokenKind::Backticks),
    ("%x{", "}", TokenKind::Backticks),
    ("%x[", "]", TokenKind::Backticks),
    ("qx(", ")", TokenKind::Backticks),
    ("qx{", "}", TokenKind::Backticks),
    ("qx/", "/", TokenKind::Backticks),
    ("q{", "}", TokenKind::Text),
    ("q(", ")", TokenKind::Text),
    ("qq{", "}", TokenKind::Text),
    ("qq(", ")", TokenKind::Text),
];

impl Token<'_> {
    pub fn is_string(&self) -> bool {
        matches!(self.kind, TokenKind::Text | TokenKind::Backticks)
    }

    /// Whether it is this name or mark.
    pub fn is(&self, text: &str) -> bool {
        self.text == text && !self.is_string()
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }
}

pub fn tokens(code: &str, language: Language) -> impl Iterator<Item = Token<'_>> {
    let (mut rest, mut line, mut indent, mut before) = (code, 1, Some(0), None);
    std::iter::from_fn(move || {
        loop {
            let (first, mut found) = (rest.chars().next()?, None);
            let length = if first.is_whitespace() {
                indent = if first == '\n' { Some(0) } else { indent.map(|width| width + 1) };
                first.len_utf8()
            } else if let Some(length) = comment(rest, language) {
                length
            } else {
                let (kind, text, length) = token(rest, language, before);
                found =
                    Some(Token { kind, text, line, indent: indent.take(), rest: &rest[length..] });
                length
            };
            line += rest[..length].bytes().filter(|byte| *byte == b'\n').count();
            rest = &rest[length..];
            if found.is_some() {
                before = found;
                return found;
            }
        }
    })
}

fn comment(text: &str, language: Language) -> Option<usize> {
    use Language::{JavaScript, Other, Perl, PowerShell, Python};
    let through = |end: &str| text[2..].find(end).map_or(text.len(), |at| at + 2 + end.len());
    match (language, text.as_bytes()) {
        (JavaScript, [b'/', b'*', ..]) => Some(through("*/")),
        (PowerShell, [b'<', b'#', ..]) => Some(through("#>")),
        (Python, [b'\\', b'\n', ..]) => Some(2),
        (JavaScript, [b'/', b'/', ..] | [b'#', b'!', ..])
        | (Python | PowerShell, [b'#', ..])
        // With no space, they may be operators there.
        | (Perl | Other, [b'#', b' ', ..] | [b'/', b'/', b' ', ..]) => {
            Some(text.find('\n').unwrap_or(text.len()))
        }
        _ => None,
    }
}

fn token<'s>(
    text: &'s str,
    language: Language,
    before: Option<Token>,
) -> (TokenKind, &'s str, usize) {
    let name = &text[..text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len())];
    let is_prefix = language == Language::Python
        && PYTHON_PREFIXES.iter().any(|it| it.eq_ignore_ascii_case(name));
    let prefix = if is_prefix { name.len() } else { 0 };
    if let Some((kind, inside, length)) = string(&text[prefix..], language) {
        return (kind, inside, prefix + length);
    }
    let follows_value = || {
        before.is_some_and(|it| {
            (it.kind != TokenKind::Mark && !it.is("return")) || it.is_any(&[")", "]"])
        })
    };
    let (kind, length) = match (language, name, text.get(1..2)) {
        (Language::Perl, "s", Some(delimiter @ ("/" | "|" | "#"))) => (
            TokenKind::Regex,
            (0..2).fold(2, |at, _| at + quoted(&text[at..], delimiter, language).1),
        ),
        (Language::JavaScript, ..) if text.starts_with('/') && !follows_value() => {
            (TokenKind::Regex, regex_length(text))
        }
        (_, "", _) => {
            let mark = COMPARISONS.iter().find(|mark| text.starts_with(**mark));
            (TokenKind::Mark, mark.map_or(text.ceil_char_boundary(1), |mark| mark.len()))
        }
        _ => (TokenKind::Name, name.len()),
    };
    (kind, &text[..length], length)
}

fn string(text: &str, language: Language) -> Option<(TokenKind, &str, usize)> {
    let own = match language {
        _ if !text.starts_with(['"', '\'', '`', '@', '%', 'q']) => return None,
        Language::PowerShell => HERE_STRINGS,
        Language::Perl => PERL_STRINGS,
        _ => LONG_STRINGS,
    };
    let mut quotes =
        own.iter().chain(&[("\"", "\"", TokenKind::Text), ("'", "'", TokenKind::Text)]);
    let (open, close, kind) = quotes.find(|(open, ..)| text.starts_with(open))?;
    let (inside, length) = quoted(&text[open.len()..], close, language);
    Some((*kind, inside, open.len() + length))
}

/// The inside of a string, which starts `text`, and its length with the closing quote.
fn quoted<'s>(text: &'s str, close: &str, language: Language) -> (&'s str, usize) {
    let is_powershell = language == Language::PowerShell;
    let (escape, mut escaped) = (if is_powershell { b'`' } else { b'\\' }, false);
    let end = text.bytes().enumerate().position(|(at, byte)| {
        // A stray quote must not swallow the lines after it.
        let is_cut = byte == b'\n' && matches!(close, "\"" | "'") && !is_powershell;
        let ends = !escaped && (is_cut || text.as_bytes()[at..].starts_with(close.as_bytes()));
        escaped = byte == escape && !escaped;
        ends
    });
    end.map_or((text, text.len()), |end| (&text[..end], end + close.len()))
}

fn regex_length(text: &str) -> usize {
    let (mut escaped, mut in_class) = (false, false);
    let end = text.bytes().skip(1).position(|byte| {
        let ends = byte == b'\n' || (byte == b'/' && !escaped && !in_class);
        in_class = if escaped { in_class } else { byte == b'[' || (in_class && byte != b']') };
        escaped = byte == b'\\' && !escaped;
        ends
    });
    let Some(end) = end.map(|end| end + 2) else { return text.len() };
    end + text[end..].bytes().take_while(u8::is_ascii_lowercase).count()
}
