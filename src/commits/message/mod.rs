//! Whether a message follows Conventional Commits, as the options of commit-lint have them.

mod header;
mod review;

use header::Header;
pub use review::{Flaw, review};

use crate::policy::{Kind, Opt, Options, Preset};
use crate::text;

pub const SECTION: &str = "commit-lint";
pub const OPTIONS: &[&Opt] = &[&TYPES, &SCOPES, &SUBJECT_CASE, &MAX_LENGTH, &FORBID_TRAILERS];

const TYPES: Opt =
    Opt::new("types", Kind::List, "The types that a header may have").preset(Preset::List(&[
        "feat", "fix", "docs", "style", "refactor", "perf", "test", "build", "ci", "chore",
        "revert",
    ]));
const SCOPES: Opt =
    Opt::new("scopes", Kind::List, "The scopes that a header may have; any, if none is listed");
const SUBJECT_CASE: Opt = Opt::new(
    "subject-case",
    Kind::OneOf(&["any", "upper", "lower"]),
    "The case of the subject's first letter",
)
.preset(Preset::Text("any"));
const MAX_LENGTH: Opt =
    Opt::new("max-length", Kind::Number, "The most characters in the header; 0 for no limit")
        .preset(Preset::Number(100));
const FORBID_TRAILERS: Opt = Opt::new(
    "forbid-trailers",
    Kind::List,
    "Trailers that must not appear, such as Co-Authored-By",
);

pub fn problems(options: &Options, message: &str) -> Vec<Flaw> {
    review(options, message).problems
}

/// A header that these options accept: of type `kind` if that is allowed, and cut to fit.
pub fn header(options: &Options, kind: &str, description: &str) -> String {
    let types = options.list(&TYPES);
    let kind = types.iter().find(|it| **it == kind).or(types.first()).unwrap_or(&kind);
    let mut header = Header::plain(kind, &text::one_line(description));
    if let max @ 1.. = options.number(&MAX_LENGTH) as usize {
        header.subject =
            text::excerpt(&header.subject, max.saturating_sub(header.prefix().chars().count()));
    }
    review::correct_subject(options, &mut header.subject, &mut Vec::new());
    header.to_string()
}
