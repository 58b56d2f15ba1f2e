//! The `{a,b}` alternatives of a path pattern.

use anyhow::{Result, ensure};

const MAX_ALTERNATIVES: usize = 1024;
/// Each alternative is a copy of the pattern.
const MAX_PATTERN_BYTES: usize = 16 << 10;

/// `a.{ts,js}` as `a.ts` and `a.js`.
pub fn expand(pattern: &str) -> Result<Vec<String>> {
    ensure!(
        pattern.len() <= MAX_PATTERN_BYTES,
        "it is longer than {} KiB",
        MAX_PATTERN_BYTES >> 10
    );
    let mut expanded = Vec::new();
    let mut pending = vec![pattern.to_owned()];
    while let Some(text) = pending.pop() {
        let Some(cuts) = first_group(&text) else {
            expanded.push(text);
            continue;
        };
        let count = expanded.len() + pending.len() + cuts.len() - 1;
        ensure!(count <= MAX_ALTERNATIVES, "it stands for more than {MAX_ALTERNATIVES} patterns");
        let (before, after) = (&text[..cuts[0]], &text[cuts[cuts.len() - 1] + 1..]);
        let choices = cuts.windows(2).rev().map(|cut| &text[cut[0] + 1..cut[1]]);
        pending.extend(choices.map(|choice| [before, choice, after].concat()));
    }
    Ok(expanded)
}

/// The offsets of the braces and commas of the first outermost group that has a comma.
fn first_group(text: &str) -> Option<Vec<usize>> {
    let mut open: Vec<Vec<usize>> = Vec::new();
    let mut first: Option<Vec<usize>> = None;
    for (at, byte) in text.bytes().enumerate() {
        match (byte, open.last_mut()) {
            (b'{', _) => open.push(vec![at]),
            (b',', Some(group)) => group.push(at),
            (b'}', Some(group)) => {
                group.push(at);
                let group = open.pop()?;
                if group.len() > 2 && first.as_ref().is_none_or(|first| group[0] < first[0]) {
                    first = Some(group);
                }
            }
            _ => {}
        }
    }
    first
}

#[cfg(test)]
mod tests {
    use super::expand;

    #[test]
    fn braces_expand_in_order_and_within_limits() {
        assert_eq!(expand("{a,b{1,2}}.{x}").unwrap(), ["a.{x}", "b1.{x}", "b2.{x}"]);
        assert_eq!(expand("{{a,b}").unwrap(), ["{a", "{b"]);
        assert_eq!(expand(&"{a,b}".repeat(10)).unwrap().len(), 1024);
        assert!(expand(&"{a,b}".repeat(11)).is_err());
        assert!(expand(&"{".repeat(20_000)).is_err());
    }
}
