//! What must hold for any text.

use std::path::Path;

use hookbelt::shell::{self, Dialect, MAX_COMMANDS};

/// Reads `text`, and asks the model everything that hooks ask of it.
pub fn check(text: &str, dialect: Dialect) {
    let script =
        shell::parse(text, dialect, Path::new("/home/dev/shop"), Some(Path::new("/home/dev")));
    assert!(script.commands.len() <= MAX_COMMANDS);
    for effect in &script.effects {
        assert!(effect.command < script.commands.len());
        assert!(effect.word.known || effect.path.is_none());
    }
    for command in &script.commands {
        assert!(command.to_string().starts_with(&command.name.text));
        assert!(command.git().and_then(|git| git.commit()).is_none() || command.program == "git");
    }
    for command in script.only_literal_commands().unwrap_or_default() {
        assert!(command.name.known && command.args.iter().all(|word| word.known));
    }
}
