//! Takes secrets out of text that is about to be stored or sent.

use regex_lite::Regex;

const MASK: &str = "***";

/// `text` with each recognised key and token replaced.
pub fn mask(text: &str) -> String {
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for finding in super::scan(text) {
        masked.extend([&text[copied..finding.range.start], MASK]);
        copied = finding.range.end;
    }
    masked + &text[copied..]
}

const NAME: &str = "(?:pass(?:word|wd|phrase)?|pwd|secret|token|key|credentials?)";
const VALUE: &str = r#"(?:"[^"]*"?|'[^']*'?|[^\s"'&;|]+)"#;

/// Each is compiled only for a command that holds one of its cues. The first group is kept.
const PLACES: &[(&[&str], &str)] = &[
    (
        &["authorization", "cookie", "bearer"],
        r#"((?:authorization|cookie)"?:\s*"?|bearer\s+)[^"'\n]+"#,
    ),
    (
        &["pass", "pwd", "secret", "token", "key", "credential"],
        r#"(NAME(?:[_-]\w+)?\\?["']?\s*[=:]\s*\\?|(?:\s-[\w-]*|\s\w+_)NAME\s+)VALUE"#,
    ),
    (&["@"], r"(://[^\s/:@]*:)[^\s/]+(@)"),
    (&[" -u", " --user"], r#"(\s(?:-u|--user)[\s=]*["']?[^\s:]*:)[^\s"']+"#),
    (&["mysql", "mariadb"], r"((?:mysql|mariadb)[^|;&\n]*\s(?-i:-p))VALUE"),
    (
        &["login", "sshpass", "redis-cli"],
        r"((?:login|sshpass|redis-cli)(?:\s[^|;&\n]*?)?\s-[pa]\s*)VALUE",
    ),
    (&["securestring"], r"(ConvertTo-SecureString\s+(?:-String\s+)?)VALUE"),
];

/// As [`mask`], and also whatever stands where a command line takes a password.
pub fn mask_command(command: &str) -> String {
    let folded = command.to_ascii_lowercase();
    let cued = PLACES.iter().filter(|(cues, _)| cues.iter().any(|cue| folded.contains(cue)));
    cued.fold(mask(command), |text, (_, place)| {
        let place = format!("(?i){place}").replace("NAME", NAME).replace("VALUE", VALUE);
        let place = Regex::new(&place).expect("built-in expressions are valid");
        place.replace_all(&text, format!("${{1}}{MASK}${{2}}")).into_owned()
    })
}

#[cfg(test)]
mod tests {
    use super::mask_command;

    #[test]
    fn passwords_are_masked_by_their_place() {
        for (command, masked) in [
            ("DB_PASSWORD='a b' API_KEY=k1 make", "DB_PASSWORD=*** API_KEY=*** make"),
            ("tool --token t1 --password=p1 -v", "tool --token *** --password=*** -v"),
            (
                "curl -H 'Authorization: Basic YTpi' -u me:p1 x",
                "curl -H 'Authorization: ***' -u me:*** x",
            ),
            (
                r#"curl -d '{"password": "p1"}' 'x?token=t1&a=1'"#,
                r#"curl -d '{"password": ***}' 'x?token=***&a=1'"#,
            ),
            ("psql postgres://me:p@1@db/shop", "psql postgres://me:***@db/shop"),
            ("mysql -u root -pp1 shop", "mysql -u root -p*** shop"),
            ("docker login -u me -p p1", "docker login -u me -p ***"),
            ("$env:SECRET_KEY_BASE = \"s1\"", "$env:SECRET_KEY_BASE = ***"),
            (
                "cargo test token && git push -u origin main",
                "cargo test token && git push -u origin main",
            ),
        ] {
            assert_eq!(mask_command(command), masked);
        }
    }
}
