//! Private keys in PEM and OpenPGP armour, also when quoted in source code or JSON.

use super::{Kind, placeholder};

pub const KIND: Kind = Kind { id: "private-key", name: "a private key" };
pub const START: &str = "BEGIN ";

/// Shorter than the first line of any key.
const LEAST_MATERIAL: usize = 40;
const MAX_LABEL: usize = 32;
const MAX_KEY_BYTES: usize = 16 << 10;
const MAX_HEADER_BYTES: usize = 512;

/// The length of the key that `text` starts with. A header with no key material after it is none.
pub fn length(text: &str) -> Option<usize> {
    let rest = text.strip_prefix(START)?;
    let (label, after_label) =
        rest.split_at(rest.bytes().take(MAX_LABEL).position(|it| it == b'-')?);
    let head = &after_label[..after_label.floor_char_boundary(MAX_HEADER_BYTES)];
    let has_room_for_material = || head.find(START).is_none_or(|next| next >= LEAST_MATERIAL);
    if !label.contains("PRIVATE KEY") || !has_room_for_material() || !starts_with_material(head) {
        return None;
    }
    let whole = &text[..text.floor_char_boundary(MAX_KEY_BYTES)];
    Some(whole.find("-END ").or(whole.find("- END ")).unwrap_or(whole.len()))
}

fn starts_with_material(text: &str) -> bool {
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || c == '+' || c == '/';
    let text = text.replace("\\r", "").replace("\\n", "\n").replace("\\/", "/");
    let mut lines =
        text.lines().map(|line| line.trim_start_matches(|c: char| !c.is_ascii_alphanumeric()));
    // Lines such as `Proc-Type: 4,ENCRYPTED` may come first.
    let is_field = |line: &str| {
        line.split_once(": ").is_some_and(|(name, _)| name.len() < 20 && !name.contains(' '))
    };
    let Some(first) = lines.find(|line| !line.is_empty() && !is_field(line)) else { return false };
    let (material, after) = first.split_at(first.find(|c| !is_base64(c)).unwrap_or(first.len()));
    let is_cut = |rest: &str| rest.starts_with("...") || rest.starts_with('…');
    material.len() >= LEAST_MATERIAL
        && !is_cut(after)
        && placeholder::is_jumbled(material)
        && !placeholder::names_itself(material)
}
