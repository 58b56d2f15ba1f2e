//! Searches that print the names of files, for another command to work on.

use std::rc::Rc;

use crate::shell::model::{
    Command, FileListing, GIT_GREP, GREP, Git, Origin, ParsedOptions, RIPGREP, ReadFilter, Word,
    has_wildcards, searched,
};

pub(super) fn of_search(command: &Command) -> Option<Word> {
    command.args.iter().find(|arg| arg.text.starts_with('-') && arg.text.contains('l'))?;
    let spec = if command.program == "rg" { RIPGREP } else { GREP };
    let options = Some(ParsedOptions::read(&command.args, spec)).filter(|it| it.has("lists"))?;
    let roots = match searched(&options) {
        [] => vec![command.cwd.as_deref()?.to_owned()],
        paths => paths.iter().filter_map(|path| command.path(path)).collect(),
    };
    Some(word(FileListing { roots, filter: command.read_filter() }))
}

pub(super) fn of_git(command: &Command, git: &Git) -> Option<Word> {
    let (options, pathspecs, mut filter);
    match git.subcommand.as_str() {
        "ls-files" => {
            options = Some(ParsedOptions::read(&git.args, ""))
                .filter(|it| it.are_all_in("z c cached"))?;
            pathspecs = &options.operands[..];
            filter = ReadFilter { skips_ignored: true, ..ReadFilter::default() };
        }
        "grep" => {
            options =
                Some(ParsedOptions::read(&git.args, GIT_GREP)).filter(|it| it.has("lists"))?;
            (pathspecs, filter) = (searched(&options), command.read_filter());
        }
        _ => return None,
    }
    // Magic such as `:!name` is not worked out.
    if pathspecs.iter().any(|path| path.text.starts_with(':')) {
        return None;
    }
    let roots = if pathspecs.is_empty() || pathspecs.iter().any(|path| has_wildcards(&path.text)) {
        filter.include = pathspecs.iter().map(|path| path.text.clone()).collect();
        vec![git.dir.clone()?]
    } else {
        pathspecs.iter().filter_map(|path| git.path(path)).collect()
    };
    Some(word(FileListing { roots, filter }))
}

fn word(listing: FileListing) -> Word {
    Word::opaque_from(Origin::Listing(Rc::new(listing)))
}
