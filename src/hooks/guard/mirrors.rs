//! `rsync --delete` into another machine's root or home folder.

use super::{Guard, rules};
use crate::model::Level;
use crate::shell::{Command, ParsedOptions};

const OPTIONS: &str = "n|dry-run e|rsh= f|filter= exclude= include= exclude-from= include-from= files-from= chmod= \
    chown= port= rsync-path= timeout= bwlimit= del|delete-before|delete-after|delete-during|delete-delay|delete-excluded|delete";
const SERVER_FOLDERS: &[&str] =
    &["root", "home", "Users", "etc", "usr", "var", "opt", "srv", "bin", "lib", "boot"];

impl Guard<'_> {
    pub(super) fn check_remote_mirror(&mut self, command: &Command) {
        if command.program != "rsync" {
            return;
        }
        let options = ParsedOptions::read(&command.args, OPTIONS);
        let Some((target, sources)) = options.operands.split_last() else { return };
        let Some((host, folder)) = target.text.split_once(':') else { return };
        // Without its slash, a source is mirrored into a subfolder of its own name.
        let replaces_content = sources.iter().any(|source| source.text.ends_with(['/', '.']));
        let is_remote = host.len() > 1 && !host.contains('/');
        if options.has("delete")
            && !options.has("dry-run")
            && is_remote
            && replaces_content
            && is_vital(folder)
        {
            let harm = format!("delete whatever the source lacks from {}", target.text);
            self.report_as(Level::Ask, &rules::DELETE_OUTSIDE, command, harm);
        }
    }
}

fn is_vital(folder: &str) -> bool {
    let names: Vec<_> = folder.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
    match (folder.starts_with('/'), &names[..]) {
        (_, []) | (true, ["home" | "Users", _]) => true,
        (true, [top]) => SERVER_FOLDERS.contains(top),
        (false, [home]) => home.starts_with('~') || matches!(*home, "$HOME" | "${HOME}"),
        _ => false,
    }
}
