//! A known value never survives, and text without a secret stays as it is.
//!
//! The first line is punctuation for the value, and the rest is the text around it.

#![no_main]

use std::hash::{DefaultHasher, Hash, Hasher};

use hookbelt::secret::{self, Masker};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (punctuation, text) = input.split_once('\n').unwrap_or(("", input));
    let halves = [generated((input, 0)), generated((input, 1))];
    let value = password(punctuation, &halves);
    let masker = Masker::of_dotenv(&format!("DB_PASSWORD='{value}'"));

    other_text_stays(&masker, text);
    let (before, after) = text.split_at(text.floor_char_boundary(text.len() / 2));
    for spelling in spellings(&value) {
        let text = [before, &spelling, after].concat();
        let json = Value::from(&*text).to_string();
        let masked_json = masker.mask_json(&json).filter(|_| !secret::is_media(&text));
        let masked_json = masked_json.map(|it| serde_json::from_str::<String>(&it).unwrap());
        assert!(masked_json.is_some() || secret::is_media(&text), "{json}");
        for masked in masked_json.into_iter().chain([masker.mask(&text).into_owned()]) {
            let survives = |half: &String| without_placeholders(&masked).contains(half);
            assert!(!halves.iter().any(survives), "{value:?} in {masked:?}");
        }
    }
});

/// Made from the input, so that the fuzzer cannot learn to write it.
fn generated(seed: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    seed.hash(&mut hasher);
    format!("q7Z{:012x}K", hasher.finish() >> 16)
}

/// It is neither a path, a URL nor a reference to a variable, which are no secrets.
fn password(punctuation: &str, [first, second]: &[String; 2]) -> String {
    let usable = punctuation.chars().filter(|it| !it.is_control() && *it != '\'').take(4);
    let middle = String::from_iter(usable).replace("://", "");
    let start = middle.replace([' ', '.', '/', ':', '$', '{'], "");
    [start.trim(), first, &middle, second].concat()
}

fn spellings(value: &str) -> [String; 3] {
    let escape = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    [value.to_owned(), Value::from(value).to_string(), value.bytes().map(escape).collect()]
}

fn other_text_stays(masker: &Masker, text: &str) {
    let masked = masker.mask(text);
    if !text.contains("DB_PASSWORD") {
        assert_eq!(masked, Masker::of_dotenv("").mask(text));
    }
    if !text.contains(secret::PLACEHOLDER) {
        let mut original = text.chars();
        assert!(without_placeholders(&masked).chars().all(|kept| original.any(|it| it == kept)));
    }
    let words = text.replace(|it: char| it.is_ascii() && !it.is_ascii_lowercase(), " ");
    assert_eq!(masker.mask(&words), words);
    assert!(text.is_char_boundary(masker.settled_length(text)));
    masker.mask_record(text);
}

fn without_placeholders(text: &str) -> String {
    let names = secret::placeholders(text)
        .chain([""])
        .map(|name| format!("{}{name}]", secret::PLACEHOLDER));
    names.fold(text.to_owned(), |text, placeholder| text.replace(&placeholder, ""))
}
