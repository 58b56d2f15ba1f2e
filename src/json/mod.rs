//! JSON that is decoded only as far as it is looked at, and forgives fields of the wrong type.

mod strings;

use std::borrow::Cow;
use std::collections::BTreeMap;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstInputValue;
use serde::de::IgnoredAny;
use serde_json::Value;

pub use strings::{StringRole, replace_in_strings, strings, text};

#[derive(Default)]
pub struct Object<'a>(Vec<(Cow<'a, str>, Lazy<'a>)>);

/// The JSON of a value. Empty for one that is not there.
#[derive(Clone, Copy, Default)]
pub struct Lazy<'a>(&'a str);

impl<'a> Object<'a> {
    pub fn parse(json: &'a str) -> serde_json::Result<Self> {
        let field = |rest: &mut &'a str| {
            let key = take_value(rest)?.text()?;
            *rest = rest.trim_ascii_start().strip_prefix(':')?;
            Some((key, take_value(rest)?))
        };
        match list(json, ['{', '}'], field) {
            Some(fields) => Ok(Self(fields)),
            // For the words that say what is wrong, and where.
            None => {
                serde_json::from_str::<BTreeMap<String, IgnoredAny>>(json).map(|_| Self::default())
            }
        }
    }

    /// Those of `keys` that can still be made out in JSON that is cut off or broken.
    pub fn salvage(json: &'a str, keys: &[&'a str]) -> Self {
        let field = |key: &&'a str| {
            let (_, rest) = json.split_once(&format!("\"{key}\""))?;
            Some(((*key).into(), take_value(&mut rest.trim_start().strip_prefix(':')?)?))
        };
        Self(keys.iter().filter_map(field).collect())
    }

    /// Of two fields with one key, the last counts, as in JavaScript.
    pub fn get(&self, key: &str) -> Lazy<'a> {
        self.0.iter().rfind(|(it, _)| it == key).map(|(_, value)| *value).unwrap_or_default()
    }

    pub fn first(&self, keys: &[&str]) -> Lazy<'a> {
        keys.iter().map(|key| self.get(key)).find(|it| it.exists()).unwrap_or_default()
    }

    /// Empty unless the field is a string.
    pub fn string(&self, key: &str) -> String {
        self.get(key).filled().unwrap_or_default()
    }
}

impl<'a> Lazy<'a> {
    pub fn exists(self) -> bool {
        !self.0.is_empty()
    }

    pub fn json(self) -> &'a str {
        self.0
    }

    pub fn items(self) -> Vec<Lazy<'a>> {
        list(self.0, ['[', ']'], take_value).unwrap_or_default()
    }

    pub fn is_true(self) -> bool {
        self.json() == "true"
    }

    pub fn text(self) -> Option<Cow<'a, str>> {
        text(self.json())
    }

    /// The string, unless it is empty.
    pub fn filled(self) -> Option<String> {
        self.text().filter(|text| !text.is_empty()).map(Cow::into_owned)
    }
}

/// Takes one value off the start of `json`. serde_json's `RawValue` would read it twice.
fn take_value<'a>(json: &mut &'a str) -> Option<Lazy<'a>> {
    let start = json.trim_ascii_start();
    let mut values = serde_json::Deserializer::from_str(start).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    let value;
    (value, *json) = start.split_at(values.byte_offset());
    Some(Lazy(value))
}

/// What `take` finds between the brackets and the commas.
fn list<'a, T>(
    json: &'a str,
    [open, close]: [char; 2],
    take: impl Fn(&mut &'a str) -> Option<T>,
) -> Option<Vec<T>> {
    let mut rest = json.trim_ascii().strip_prefix(open)?.strip_suffix(close)?.trim_ascii();
    let mut items = Vec::new();
    while !rest.is_empty() {
        if !items.is_empty() {
            rest = rest.trim_ascii_start().strip_prefix(',')?;
        }
        items.push(take(&mut rest)?);
    }
    Some(items)
}

/// `value`, ready to be put into a file that keeps its layout.
pub fn to_cst(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(on) => CstInputValue::Bool(*on),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_cst).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(key, it)| (key.clone(), to_cst(it))).collect(),
        ),
    }
}

/// JSON and nothing more.
pub const STRICT: ParseOptions = ParseOptions {
    allow_comments: false,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { cases: 5000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn an_object_reads_as_it_does_to_serde(json in r#" ?\{(,? ?"[ab]" ?:? ?(1|-2e3|null|"\}"|\[\]|\[1 , \{\}\]|\[1,\]),? ?){0,3}\}\n?"#) {
            let (ours, theirs) = (Object::parse(&json), serde_json::from_str::<Value>(&json));
            prop_assert_eq!(ours.is_ok(), theirs.is_ok());
            if let (Ok(ours), Ok(theirs)) = (ours, theirs) {
                prop_assert_eq!(serde_json::from_str(ours.get("a").json()).ok(), theirs.get("a").cloned());
                prop_assert_eq!(ours.get("a").items().len(), theirs["a"].as_array().map_or(0, Vec::len));
            }
        }
    }
}
