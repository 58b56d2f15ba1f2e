//! Deleting and overwriting files. The target decides, not the flags.

use std::path::Path;

use super::files::{self, Extent};
use super::target::Target;
use super::{Guard, losses, places, rules};
use crate::model::Level;
use crate::project::{self, generated};
use crate::shell::{Access, Command, Effect, ParsedOptions, Word, file_name};
use crate::{git, paths};

impl Guard<'_> {
    pub(super) fn check_deletion(&mut self, command: &Command, effect: &Effect) {
        if effect.kind != Access::Delete || command.program == "rmdir" && !effect.recursive {
            return;
        }
        let recursive = effect.recursive || (effect.word.glob && effect.word.text.contains("**"));
        let Some(path) = &effect.path else {
            if recursive
                && !effect.moved
                && command.git().is_none()
                && !self.is_surely_disposable(command, &effect.word)
            {
                let harm = format!(
                    "recursively delete {}, which cannot be checked before it runs",
                    effect.word.text
                );
                self.report(&rules::DELETE_UNKNOWN, command, harm);
            }
            return;
        };
        let target = Target::new(command, &effect.word, path);
        // `Remove-Item` offers to recurse when it meets a folder.
        let may_take_trees = recursive || (command.program == "remove-item" && !effect.word.glob);
        if let Some(git) = command.git() {
            // Without force, git itself refuses to remove what it could not bring back.
            if !effect.moved
                && !self.project.is_scratch(path)
                && ParsedOptions::read(&git.args, "f|force").has("force")
            {
                // git's `*` crosses slashes.
                let wildcards = target.wildcards.map(|rest| format!("**/{rest}"));
                let target = Target { wildcards, ..target };
                self.check_files(&rules::DELETE_UNCOMMITTED, command, &target, Extent::Trees);
            }
        } else if effect.moved {
            self.check_move(command, &target);
        } else if let Some(what) = self.irreplaceable_folder(&target).filter(|_| may_take_trees) {
            self.report(&rules::DELETE_ROOT, command, format!("delete {what}"));
        } else if recursive {
            self.check_tree(command, effect, &target);
            for source in
                self.earlier.moved_into(&target).iter().filter(|it| paths::exists(&it.base))
            {
                self.check_tree(command, effect, source);
            }
        } else if !self.is_startup_file(path) {
            self.check_single_files(&rules::DELETE_UNCOMMITTED, command, &target);
        }
    }

    /// `effects` are all of the command's.
    pub(super) fn check_overwrite(
        &mut self,
        command: &Command,
        effect: &Effect,
        effects: &[&Effect],
    ) {
        let empties = matches!(command.program.as_str(), "truncate" | "dd" | "clear-content");
        let replaces = effect.kind == Access::Write && (effect.content.is_some() || empties);
        let path =
            effect.path.as_ref().filter(|_| replaces && !effect.append && !effect.only_creates);
        let Some(path) = path.filter(|path| !self.is_startup_file(path)) else { return };
        let spares_file = || {
            command.program == "ln"
                && (paths::is_link(path)
                    || !ParsedOptions::read(&command.args, "f|force").has("force"))
        };
        if paths::reachable(path).is_some_and(Path::is_file) && !spares_file() {
            // A write goes through a link.
            let target = Target { base: paths::real(path), wildcards: None };
            self.check_single_files(&rules::OVERWRITE_FILE, command, &target);
        } else if (effect.word.glob || paths::is_folder(path)) && !self.scripts.is_inside() {
            // A copy records its source just before its destination.
            let source = effects.iter().take_while(|it| !std::ptr::eq(**it, effect)).last();
            let source = source.filter(|it| it.kind == Access::Read || it.moved);
            let source = source.and_then(|it| Target::of(command, it));
            let target = Target::new(command, &effect.word, path);
            if let Some(source) = source.filter(|_| self.is_in_project(&target.base)) {
                let replaced = Extent::AlsoIn(&source.base);
                self.check_files(&rules::OVERWRITE_FILE, command, &target, replaced);
            }
        }
    }

    /// Scripts remove and rewrite their own files all the time, so only a command itself is judged.
    fn check_single_files(
        &mut self,
        rule: &'static rules::Rule,
        command: &Command,
        target: &Target,
    ) {
        if self.scripts.is_inside()
            || generated::is_cache(file_name(&paths::slashed(&target.path())))
        {
            return;
        }
        if self.is_in_project(&target.base) {
            return self.check_files(rule, command, target, Extent::Files);
        }
        if self.is_temporary(&target.base) || self.is_known_cache(&target.base) {
            return;
        }
        let is_work = |file: &Path| {
            file.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() > 0)
                && !file.starts_with("/sys")
                && !generated::may_be_output(file_name(&paths::slashed(file)))
                && !files::is_compiled(file)
                && !self.earlier.may_have_copied(file)
                && !(self.undo)().is_some_and(|undo| undo.covers(file))
        };
        let what = match target.matches().find(|file| is_work(file)) {
            _ if target.wildcards.is_some() && target.is_whole() => {
                format!("every file in {}", self.project.show(&target.base))
            }
            Some(file) => self.project.show(&file),
            None => return,
        };
        let rule = if *rule == rules::OVERWRITE_FILE { rule } else { &rules::DELETE_OUTSIDE };
        let harm = format!("{} {what}, which is outside the project", losses::verb(rule));
        self.report_as(Level::Ask, rule, command, harm);
    }

    /// What is moved lives on, but a system or a home folder no longer works without it.
    fn check_move(&mut self, command: &Command, target: &Target) {
        if let Some(what) = self.drive_or_home(target) {
            self.report(&rules::DELETE_ROOT, command, format!("take away {what}"));
        } else if target.is_whole() && places::is_system_root(&target.base) {
            let harm = format!("take away {}", target.base.display());
            self.report(&rules::DELETE_OUTSIDE, command, harm);
        } else if target.wildcards.is_none()
            && !self.is_in_project(&target.base)
            && self.takes_main_folder(target)
        {
            let harm = format!("take away {}", self.project.show(&target.base));
            self.report_as(Level::Ask, &rules::DELETE_OUTSIDE, command, harm);
        }
    }

    fn drive_or_home(&self, target: &Target) -> Option<&'static str> {
        let is_drive = target.base.parent().is_none_or(|parent| parent.as_os_str().is_empty());
        if target.is_whole() && is_drive {
            return Some("everything on the drive");
        }
        let home = self.project.real_home();
        home.is_some_and(|home| target.takes_all_of(home)).then_some("the home folder")
    }

    fn irreplaceable_folder(&self, target: &Target) -> Option<&'static str> {
        let roots = [self.project.real_root(), &paths::real(&self.project.checkout())];
        let is_git_data = |root: &Path| {
            let data = root.join(".git");
            let inside = paths::within(&target.path(), &data).filter(|_| !target.is_search());
            target.takes_all_of(&data) || inside.is_some_and(|path| git::is_own_data(&path))
        };
        self.drive_or_home(target).or_else(|| {
            if roots.iter().any(|root| target.takes_all_of(root)) {
                return Some("the whole project");
            }
            roots.iter().any(|root| is_git_data(root)).then_some("the repository's data in .git")
        })
    }

    fn check_tree(&mut self, command: &Command, effect: &Effect, target: &Target) {
        let shown = self.project.show(&target.path());
        let name = file_name(&shown);
        let unknown = |place| format!("delete whatever matches {shown} in the whole {place}");
        if self.is_in_project(&target.base) {
            if generated::is_cache(name) {
                return;
            }
            let is_checkout = || project::is_checkout(&target.base);
            let is_root = || is_checkout() || target.base == self.project.real_root();
            // `bin` is .NET's output, but holds scripts elsewhere, so its changes still count.
            let is_output =
                !name.contains('*') && (generated::may_be_output(name) || name == "bin");
            // As in `find . -name '*.log' -delete`, which takes no folder along.
            let is_leftover =
                !effect.recursive && generated::may_be_leftover(name) && is_checkout();
            if target.is_search() && is_root() && !is_output && !is_leftover {
                self.report(&rules::DELETE_UNKNOWN, command, unknown("project"));
            } else {
                self.check_files(&rules::DELETE_UNCOMMITTED, command, target, Extent::Trees);
            }
        } else if !self.is_temporary(&target.base) {
            self.check_tree_outside(command, target, &shown);
        } else if self.project.temp_folders().includes(&target.base) {
            // Other programs keep their sockets and work there too.
            if target.wildcards.is_none() {
                let harm = "delete the temp folder that all programs share";
                self.report(&rules::DELETE_OUTSIDE, command, harm);
            } else if matches!(name, "*" | "?*") {
                self.report(&rules::DELETE_UNKNOWN, command, unknown("temp folder"));
            }
        }
    }

    fn check_tree_outside(&mut self, command: &Command, target: &Target, shown: &str) {
        if self.is_known_cache(&target.path()) {
            return;
        }
        let is_home = self.project.real_home() == Some(&target.base);
        let harm = format!("recursively delete {shown}, which is outside the project");
        if self.takes_main_folder(target) || (places::is_system(&target.base) && !is_home) {
            self.report(&rules::DELETE_OUTSIDE, command, harm);
        } else if !self.scripts.is_inside() || target.matches().next().is_some() {
            self.report_as(Level::Ask, &rules::DELETE_OUTSIDE, command, harm);
        }
    }

    /// Whether the known parts of a word settle it: `$app/node_modules`, `/tmp/build-$id`, or
    /// `dist/$name` where git ignores `dist`.
    fn is_surely_disposable(&self, command: &Command, word: &Word) -> bool {
        let start = &word.text[..word.text.find(['$', '%', '`', '(']).unwrap_or(word.text.len())];
        let in_scratch_folder = || {
            let Some(path) = command.path(&Word::literal(format!("{start}*"))) else {
                return start.starts_with("/tmp/");
            };
            let target = Target::new(command, &Word { glob: true, ..word.clone() }, &path);
            let is_scratch = if self.is_in_project(&target.base) {
                is_ignored(&target.base)
            } else {
                self.is_temporary(&target.base) || self.is_known_cache(&target.base)
            };
            is_scratch && self.irreplaceable_folder(&target).is_none()
        };
        generated::is_cache(file_name(&word.text))
            || (start.contains(['/', '\\']) && !word.text.contains("..") && in_scratch_folder())
    }
}

fn is_ignored(path: &Path) -> bool {
    let repository =
        project::nearest_checkout(path).filter(|checkout| *checkout != path).and_then(git::open);
    repository.is_some_and(|repository| git::is_ignored(&repository, path))
}
