//! What the binary answered.

use std::fmt;

use serde_json::Value;

#[derive(Debug)]
pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl fmt::Display for Output {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}{}[exit {}]", self.stdout, self.stderr, self.code)
    }
}

/// A hook's reply. Making one checks the first contract: exit 0, and one JSON object or nothing.
#[derive(Debug)]
pub struct Reply {
    /// Null when nothing was printed.
    pub json: Value,
}

impl From<Output> for Reply {
    fn from(output: Output) -> Self {
        assert_eq!((output.code, output.stderr.as_str()), (0, ""), "{output}");
        if output.stdout.is_empty() {
            return Self { json: Value::Null };
        }
        let json: Value = serde_json::from_str(&output.stdout).expect("one JSON value");
        assert!(json.as_object().is_some_and(|fields| !fields.is_empty()), "{output}");
        Self { json }
    }
}

impl Reply {
    pub fn is_silent(&self) -> bool {
        self.json.is_null()
    }

    /// `deny`, `ask`, `allow`, `block` or `pass`.
    pub fn decision(&self) -> &str {
        self.text(&["/hookSpecificOutput/permissionDecision", "/decision"]).unwrap_or("pass")
    }

    pub fn reason(&self) -> &str {
        self.text(&["/hookSpecificOutput/permissionDecisionReason", "/reason"]).unwrap_or("")
    }

    pub fn for_claude(&self) -> &str {
        self.text(&["/hookSpecificOutput/additionalContext"]).unwrap_or("")
    }

    pub fn for_person(&self) -> &str {
        self.text(&["/systemMessage"]).unwrap_or("")
    }

    fn text(&self, pointers: &[&str]) -> Option<&str> {
        pointers.iter().find_map(|pointer| self.json.pointer(pointer)?.as_str())
    }
}

/// The whole reply, for snapshots.
impl fmt::Display for Reply {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        // The offer of `hookbelt allow` has a step's id in it, and tests of its own.
        let notices = self.for_person().lines().filter(|it| !it.contains("To let this one call"));
        let notices = Vec::from_iter(notices).join("\n");
        let parts = [
            (self.decision(), self.reason()),
            ("claude", self.for_claude()),
            ("person", &notices),
            (
                "terminal",
                &self.text(&["/terminalSequence"]).unwrap_or("").escape_debug().to_string(),
            ),
        ]
        .map(|(label, text)| (!text.is_empty()).then(|| format!("{label}: {text}")));
        let lines: Vec<_> = parts.into_iter().flatten().collect();
        formatter.write_str(&if self.is_silent() { "silent".to_owned() } else { lines.join("\n") })
    }
}
