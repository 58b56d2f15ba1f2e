//! Replaces each secret in a text with `[masked NAME]`.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::Path;

use super::colours::Uncoloured;
use super::examples::Examples;
use super::known::Known;
use super::names::{Naming, naming};
use super::placeholder::{Place, for_places, is_only_placeholder, replace};
use super::scanner::Scanner;
use super::values::{self, Secret};
use super::{declared, hidden_files, places, scanner};
use crate::model::Level;
use crate::paths::Shape;
use crate::policy::{Kind, Opt, Options, PathRules, Policy, built_in};
use crate::project::Project;
use crate::{files, json};

pub const SECTION: &str = "mask";

pub const ALLOW: Opt = Opt::new(
    "allow",
    Kind::List,
    "What is not masked, by the name in its placeholder: a variable, or a rule such as `google-key`",
)
.adding_up();

/// A larger hidden file is data and not a list of secrets, unless it is a dotenv file.
const MAX_FILE_BYTES: u64 = 256 << 10;
/// More than the longest private key.
const MAX_UNSETTLED: usize = 8 << 10;

/// Knows the secrets in the project's hidden files, the user's credential files and the environment.
pub struct Masker {
    known: Known,
    examples: Examples,
    /// Names and rule ids that are not masked.
    allowed: Vec<String>,
    is_off: bool,
}

impl Masker {
    /// With a mistake in `[protect]`, the built-in hidden files still count.
    pub fn of(project: &Project, policy: &Policy) -> Self {
        let none = Options::default();
        let rules = PathRules::of(project, policy).or_else(|_| PathRules::new(project, &none));
        let files = rules.map(|rules| hidden_files::find(project, &rules)).unwrap_or_default();
        let in_files = files.iter().filter_map(|path| read_file(path)).flatten();
        let known = Known::new(in_files.chain(values::in_environment()).collect());
        let in_project = files.iter().filter(|path| path.starts_with(&project.root));
        let folders = in_project.filter_map(|path| path.parent()).chain([&*project.root]);
        let examples = Examples::in_folders(folders.map(Path::to_owned).collect());
        let allowed = policy.options(SECTION).unwrap_or(&none).exceptions(&ALLOW, Level::Deny);
        let allowed = allowed.map(str::to_owned).collect();
        Self { known, examples, allowed, is_off: false }
    }

    /// Knows only the secrets in `text`, which is the content of a dotenv file.
    pub fn of_dotenv(text: &str) -> Self {
        let known = Known::new(values::in_hidden_file(text, ".env"));
        Self { known, examples: Examples::default(), allowed: Vec::new(), is_off: false }
    }

    /// Masks nothing, for when the person turns the hook off in the middle of a session.
    pub fn off() -> Self {
        Self { is_off: true, ..Self::of_dotenv("") }
    }

    /// `text` with every secret replaced, and the rest as it is.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        replace(text, self.places(text))
    }

    /// As [`Self::mask`], for output that may not be text throughout.
    pub fn mask_bytes<'a>(&self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        let mut masked = Vec::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            masked.extend_from_slice(self.mask(chunk.valid()).as_bytes());
            masked.extend_from_slice(chunk.invalid());
        }
        if masked == bytes { bytes.into() } else { masked.into() }
    }

    /// `json` with its strings masked. `None` if they hold no secret.
    pub fn mask_json(&self, json: &str) -> Option<String> {
        json::replace_in_strings(json, |_, text| {
            for_places(if is_media(text) { Vec::new() } else { self.places(text) })
        })
    }

    /// Whether a placeholder may have this name.
    pub fn may_give(&self, name: &str) -> bool {
        naming(name) == Naming::Secret
            || scanner::kinds().any(|kind| kind.id == name)
            || self.known.secrets.iter().any(|secret| secret.name == name)
    }

    /// For a command or a message that is kept or sent: also whatever stands where a password does.
    pub fn mask_record(&self, text: &str) -> String {
        let masked = self.mask(text);
        let passwords = places::find(&masked).into_iter().map(|place| (place, "secret".into()));
        let passwords =
            passwords.filter(|(place, _): &Place| !is_only_placeholder(&masked[place.clone()]));
        replace(&masked, passwords.collect()).into_owned()
    }

    /// How much of `text` can be masked without knowing what follows: all but the start of a secret.
    pub fn settled_length(&self, text: &str) -> usize {
        let from = text.floor_char_boundary(text.len().saturating_sub(MAX_UNSETTLED));
        let open_key = text[from..].rfind("-----BEGIN ").map(|at| from + at);
        let open_key = open_key
            .filter(|at| text[*at..].contains("PRIVATE KEY") && !text[*at..].contains("-----END "));
        let line = text[from..].rfind('\n').map_or(from, |at| from + at + 1);
        let may_go_on = |at: &usize| {
            let (before, rest) = text.split_at(*at);
            let is_start =
                |secret: &Secret| secret.value.len() > rest.len() && secret.value.starts_with(rest);
            scanner::ends_a_word(before.as_bytes())
                && (self.known.secrets.iter().any(is_start)
                    || (scanner::has_prefix(rest) && !rest.contains(' ')))
        };
        let mut starts = text[line..].char_indices().map(|(at, _)| line + at);
        open_key.or_else(|| starts.find(may_go_on)).unwrap_or(text.len())
    }

    /// Also knows what `earlier` did, since a command may print a secret and then remove it.
    pub fn with(self, earlier: Self) -> Self {
        let mut secrets = earlier.known.secrets;
        secrets.retain(|secret| !self.known.secrets.contains(secret));
        if secrets.is_empty() {
            return self;
        }
        secrets.splice(..0, self.known.secrets);
        Self { known: Known::new(secrets), ..self }
    }

    /// Where the secrets are, read with and without the text's colour codes.
    fn places(&self, text: &str) -> Vec<Place> {
        if self.is_off || text.len() < 4 {
            return Vec::new();
        }
        let mut places = self.search(text);
        if let Some(plain) = Uncoloured::of(text) {
            let found = self.search(&plain.text).into_iter();
            places.extend(found.map(|(place, name)| (plain.in_original(&place), name)));
        }
        places
    }

    /// Where one place has several names, the first one stands.
    fn search(&self, text: &str) -> Vec<Place> {
        let mut scanner = Scanner::new(text);
        let known = self
            .known
            .find(text, |at| scanner.visit(at))
            .into_iter()
            .filter(|(_, it)| !self.examples.hold(&it.value));
        let mut places: Vec<Place> = known.map(|(place, it)| (place, it.name.clone())).collect();
        let shapes = scanner.finish().map(|finding| (finding.range, finding.kind.id));
        let others = shapes
            .chain(declared::in_variables(text, &self.known.secrets))
            .chain(declared::in_kubernetes(text));
        let others = others.filter(|(place, _)| !self.examples.hold(&text[place.clone()]));
        places.extend(others.map(|(place, name)| (place, name.into())));
        let lifted = places.iter().filter(|(_, name)| self.allowed.iter().any(|it| it == name));
        let lifted: HashSet<_> = lifted.map(|(place, _)| place.clone()).collect();
        places.retain(|(place, _)| !lifted.contains(place));
        places
    }
}

/// A file that cannot be read is one that the agent's commands cannot print either.
fn read_file(path: &Path) -> Option<Vec<Secret>> {
    let name = path.file_name()?.to_string_lossy();
    let is_list = path.metadata().is_ok_and(|it| it.len() <= MAX_FILE_BYTES)
        || built_in::covers(built_in::DOTENV, &name, Shape::File);
    let bytes = is_list.then(|| files::read(path).ok()?)??;
    let text = files::decode_loosely(&bytes);
    (!text.contains('\0')).then(|| values::in_hidden_file(&text, &name))
}

/// Whether `text` is a picture or a PDF in base64. With any change to it, the model's API would
/// refuse the whole conversation.
pub fn is_media(text: &str) -> bool {
    const STARTS: &[&str] = &["iVBORw0KGgo", "/9j/", "R0lGOD", "UklGR", "JVBERi"];
    STARTS.iter().any(|start| text.starts_with(start)) && !text.contains([' ', '\n'])
}
