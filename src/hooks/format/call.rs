//! How a formatter is started for a file.

use std::path::PathBuf;

use crate::toolchain::{FILES, Folder};

pub struct Call {
    pub arguments: Vec<String>,
    pub folder: PathBuf,
    pub way: Way,
}

/// How the formatted text gets into the file.
#[derive(PartialEq)]
pub enum Way {
    /// It prints the text, and we replace the file.
    Filter,
    /// As a filter, but only a text that a further pass leaves as it is can be trusted. If there is
    /// none, it writes the files itself, with these arguments.
    Settle {
        or_in_place: Vec<String>,
    },
    InPlace,
}

impl Call {
    /// With [`FILES`] among the arguments the tool rewrites them; otherwise it filters its input.
    pub fn new(folder: &Folder, arguments: &[&str]) -> Self {
        let way = if arguments.contains(&FILES) { Way::InPlace } else { Way::Filter };
        Self { arguments: owned(arguments), folder: folder.path.clone(), way }
    }

    pub fn or_in_place(self, arguments: &[&str]) -> Self {
        Self { way: Way::Settle { or_in_place: owned(arguments) }, ..self }
    }

    /// With `options` before the arguments, whichever way it runs.
    pub fn with(mut self, options: impl IntoIterator<Item = String>) -> Self {
        let options = Vec::from_iter(options);
        if let Way::Settle { or_in_place } = &mut self.way {
            or_in_place.splice(..0, options.clone());
        }
        self.arguments.splice(..0, options);
        self
    }
}

fn owned(arguments: &[&str]) -> Vec<String> {
    arguments.iter().map(|&argument| argument.to_owned()).collect()
}
