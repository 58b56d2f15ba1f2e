//! `[masked NAME]`, which stands in a secret's place.

use std::borrow::Cow;
use std::ops::Range;

/// How every placeholder starts.
pub const PLACEHOLDER: &str = "[masked ";

/// Where a secret is, and its name.
pub type Place = (Range<usize>, String);

/// The name in each placeholder of `text`.
pub fn placeholders(text: &str) -> impl Iterator<Item = &str> {
    text.split(PLACEHOLDER).skip(1).filter_map(|rest| {
        let (name, after) = rest.split_at(rest.find(|c| !is_in_name(c))?);
        // In a regular expression, the bracket is escaped.
        (!name.is_empty() && after.trim_start_matches('\\').starts_with(']')).then_some(name)
    })
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || "_-.".contains(character)
}

pub fn is_only_placeholder(text: &str) -> bool {
    let name = text
        .trim_matches(['"', '\''])
        .strip_prefix(PLACEHOLDER)
        .and_then(|it| it.strip_suffix(']'));
    name.is_some_and(|name| name.chars().all(is_in_name))
}

/// The placeholder for each place, in order. Places that overlap become one.
pub fn for_places(mut places: Vec<Place>) -> Vec<(Range<usize>, String)> {
    places.sort_by_key(|(place, _)| (place.start, usize::MAX - place.end));
    let mut placeholders: Vec<(Range<usize>, String)> = Vec::new();
    for (place, name) in places {
        match placeholders.last_mut() {
            Some((last, _)) if place.start < last.end => last.end = last.end.max(place.end),
            _ => {
                let name = name.chars().filter(|c| is_in_name(*c)).take(64);
                placeholders.push((place, PLACEHOLDER.chars().chain(name).chain([']']).collect()));
            }
        }
    }
    placeholders
}

/// `text` with a placeholder in each of the places.
pub fn replace<'a>(text: &'a str, places: Vec<Place>) -> Cow<'a, str> {
    if places.is_empty() {
        return text.into();
    }
    let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
    for (place, placeholder) in for_places(places) {
        masked.extend([&text[copied..place.start], &placeholder]);
        copied = place.end;
    }
    (masked + &text[copied..]).into()
}
