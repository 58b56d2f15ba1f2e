//! What the parser is shown: the source with intricate words and heredocs replaced by filler.
//! It is asked only for statements, and inside words it can take quadratic time or overflow the stack.

use super::lexer::{self, RawRedirect};

/// The parser's time grows with the square of the heredocs that one line opens.
const MAX_HEREDOCS: usize = 16;
const MAX_PLAIN_WORD: usize = 64;

pub(super) struct Skeleton {
    pub text: String,
    /// Where each filler ends in `text`, and where what it stands for ends in the source.
    ends: Vec<(usize, usize)>,
}

impl Skeleton {
    pub fn of(source: &str) -> Option<Self> {
        let offset = |part: &str| part.as_ptr().addr() - source.as_ptr().addr();
        let mut parts = hidden_parts(source)?;
        parts.retain(|part| !part.is_empty());
        parts.sort_by_key(|part| offset(part));
        let (mut text, mut ends, mut copied) = (String::new(), Vec::new(), 0);
        for part in parts {
            text.push_str(&source[copied..offset(part)]);
            // The parser takes `!(…)` for a pattern, and a negation changes nothing here.
            text.push_str(if part == "!" { " " } else { "__x__" });
            copied = offset(part) + part.len();
            ends.push((text.len(), copied));
        }
        text.push_str(&source[copied..]);
        Some(Self { text, ends })
    }

    pub fn in_source(&self, offset: usize) -> usize {
        let passed = &self.ends[..self.ends.partition_point(|(end, _)| *end <= offset)];
        passed.last().map_or(offset, |(end, source_end)| source_end + (offset - end))
    }
}

fn hidden_parts(source: &str) -> Option<Vec<&str>> {
    let (mut parts, mut heredocs) = (Vec::new(), 0);
    for segment in lexer::segments(source) {
        heredocs += segment.heredocs;
        if heredocs > MAX_HEREDOCS {
            return None;
        } else if segment.end == "\n" {
            heredocs = 0;
        }
        if let ([negation @ "!"], "(") = (&segment.words[..], segment.end) {
            parts.push(*negation);
        }
        for word in segment.words {
            let intricate = word.len() > MAX_PLAIN_WORD
                || (word.len() > 1 && word.contains(['\'', '"', '$', '`', '\\', '{', '}', '(']));
            if let Some(sum) = word.strip_prefix("((").and_then(|word| word.strip_suffix("))")) {
                // The semicolons of `for ((;;))` are grammar.
                parts.extend(sum.splitn(3, ';').filter(|part| *part != "!"));
            } else if intricate {
                // Whether a word is an assignment is decided later, from its source text.
                parts.push(word);
            }
        }
        let targets = segment.redirects.iter().map(|redirect| match *redirect {
            RawRedirect::Heredoc(body, _) => body.strip_suffix('\n').unwrap_or(body),
            RawRedirect::Input(target)
            | RawRedirect::HereString(target)
            | RawRedirect::Duplicate(target)
            | RawRedirect::Output { target, .. } => target,
        });
        parts.extend(targets.filter(|part| *part != "!"));
    }
    Some(parts)
}
