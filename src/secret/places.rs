//! Where a command line or a message has a password, whatever its value.

use std::ops::Range;

use regex_lite::Regex;

const NAME: &str = "(?:pass(?:word|wd|phrase)?|pwd|secret|token|key|credentials?)";
const VALUE: &str = r#"("[^"]*"?|'[^']*'?|[^\s"'`&;|<]+)"#;
/// More of the same simple command.
const MORE: &str = r"(?:\s[^|;&\n]*?)?\s";
/// A command that takes a secret on its standard input.
const READER: &str =
    r"[^|;&\n]*?(?:-stdin|--with-token|login|passwd|sudo\s+-S|\bsecrets?\s|\benv\s+add)";

const NAME_CUES: &[&str] = &["pass", "pwd", "secret", "token", "key", "credential"];
const READER_CUES: &[&str] =
    &["-stdin", "--with-token", "login", "passwd", "sudo", "secret", "env add"];

/// Each is compiled only for a text that holds one of its cues. Its one group is the password.
const PLACES: &[(&[&str], &str)] = &[
    (
        &["authorization", "cookie", "bearer"],
        r#"(?:(?:authorization|cookie)"?:\s*"?|bearer\s+)([^"'\n]+)"#,
    ),
    (
        NAME_CUES,
        r#"(?:NAME(?:[_-]\w+)?\\?["']?\s*[=:]\s*\\?|(?:\s-[\w-]*|\s[\w./:-]*[_.](?:auth|api)?)NAME\s+)VALUE"#,
    ),
    (&["@"], r"://[^\s/:@]*:([^\s/]+)@"),
    (&[" -u", " --user"], r#"\s(?:-u|--user)[\s=]*["']?[^\s:%]*[:%]([^\s"']+)"#),
    (&["mysql", "mariadb", "7z"], r"(?:mysql|mariadb|7z)\w*MORE(?-i:-p)VALUE"),
    (
        &["login", "sshpass", "mongo", "sqlcmd", "zip"],
        r"(?:login|sshpass|mongo\w*|sqlcmd|zip)MORE-p\s*VALUE",
    ),
    (&["redis-cli"], r"redis-cliMORE(?:-a|auth)\s+VALUE"),
    (&["ldap", "-password"], r"(?:ldap\w+|add-\w+-password)MORE-w\s*VALUE"),
    (&["openssl", "ssh-keygen"], r"(?:opensslMORE-k|ssh-keygenMORE-[NP])\s+VALUE"),
    (&["htpasswd"], r"htpasswdMORE-\w*b\w*(?:\s[^|;&\n]*)?\sVALUE"),
    (&["vault", "net user"], r"(?:vault\s+login|net\s+user\s+\S+)\s+VALUE"),
    (&["securestring"], r"ConvertTo-SecureString\s+(?:-String\s+)?VALUE"),
    (&["password", "identified"], r"(?:password|identified\s+(?:with\s+\w+\s+)?by)\s+('[^']*')"),
    (
        &["secret", "ssm "],
        r"(?:secrets?|secretsmanager|ssm)MORE(?:--body|-b|--value|--secret-string)[\s=]+VALUE",
    ),
    (&["--from-literal"], r"--from-literal[\s=]+[^=\s]+=VALUE"),
    (
        &["secret", "config:set"],
        r"(?:(?:secrets\s+set|config:set)\s+[\w:]+[=\s]|--secret\s+[\w:]+\s)VALUE",
    ),
    (
        READER_CUES,
        r#"(?:echo|printf|write-output)\s+(?:-\w+\s+|["']?%s(?:\\n)?["']?\s+)*VALUE\s*\|READER"#,
    ),
    (READER_CUES, r"READER[^|;&\n]*<<<\s*VALUE"),
];

pub fn find(text: &str) -> Vec<Range<usize>> {
    let folded = text.to_ascii_lowercase();
    let mut found = Vec::new();
    for (_, place) in PLACES.iter().filter(|(cues, _)| cues.iter().any(|cue| folded.contains(cue)))
    {
        let parts = [("NAME", NAME), ("VALUE", VALUE), ("MORE", MORE), ("READER", READER)];
        let place = parts
            .iter()
            .fold(format!("(?i){place}"), |it, (part, meaning)| it.replace(part, meaning));
        let place = Regex::new(&place).expect("built-in expressions are valid");
        let values = place.captures_iter(text).filter_map(|groups| groups.get(1));
        found.extend(values.map(|it| it.range()).filter(|it| !says_nothing(text, it)));
    }
    found
}

/// A variable, a placeholder, an operator, the next option, or the next word of a sentence such as "Fixed the
/// token: now it refreshes".
fn says_nothing(text: &str, value: &Range<usize>) -> bool {
    let (before, written) = (&text[..value.start], &text[value.clone()]);
    let is_variable = |name: &str| {
        name.trim_matches(['{', '}']).bytes().all(|it| it.is_ascii_uppercase() || it == b'_')
    };
    let is_prose = before.ends_with(": ")
        && written.bytes().all(|it| it.is_ascii_lowercase())
        && text[value.end..].starts_with(' ');
    is_prose
        || !written.contains(char::is_alphanumeric)
        || written.starts_with("--")
        || written.starts_with("[masked")
        || written.trim_matches('"').strip_prefix('$').is_some_and(is_variable)
}
