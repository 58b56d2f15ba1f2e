//! git commands that lose work or skip checks.

use std::path::Path;

use super::places::Target;
use super::rules::{self, Rule};
use super::{Guard, losses};
use crate::shell::{self, Command, Dialect, Git, Options, Word};
use crate::text::among;
use crate::{git, paths};

/// Subcommands that lose nothing. git lets no alias replace them, so they need no look at the disk.
const HARMLESS: &str = "status diff log show add fetch grep blame ls-files ls-tree ls-remote rev-parse rev-list remote \
    describe shortlog cat-file merge-base init clone mv rm apply bisect help version for-each-ref check-ignore";
/// Aliases that each use another twice would double the work at every step.
const MAX_ALIASES: usize = 100;
const RUN_HOOKS: &str = "commit push merge pull rebase am cherry-pick revert";
/// Variables that turn hook managers off, and the value that does it, if only one does.
const HOOK_SWITCHES: &[(&str, Option<&str>)] = &[
    ("HUSKY", Some("0")),
    ("LEFTHOOK", Some("0")),
    ("LEFTHOOK", Some("false")),
    ("HUSKY_SKIP_HOOKS", None),
    ("SKIP", None),
    ("SKIP_SIMPLE_GIT_HOOKS", None),
    ("OVERCOMMIT_DISABLE", None),
];
const CHECKOUT_OPTIONS: &str = "f|force discard-changes b|B|c|C|orphan|create|force-create|new= p|patch d|detach t|track \
    conflict= U|unified= inter-hunk-context= pathspec-from-file= recurse-submodules?";
const RESTORE_OPTIONS: &str = "S|staged W|worktree s|source= p|patch conflict= U|unified= inter-hunk-context= \
    pathspec-from-file= h|version|help";

impl Guard<'_> {
    pub(super) fn check_git(&mut self, command: &Command, git: &Git) {
        let asks_for_help = git.args.first().is_some_and(|first| among("-h --help", &first.text));
        self.makes_repository |= among("init clone", &git.subcommand);
        if asks_for_help || among(HARMLESS, &git.subcommand) {
            return;
        }
        if git.subcommand == "config" {
            self.settings.note(git);
        }
        if among(RUN_HOOKS, &git.subcommand) && skips_hooks(command, git) {
            self.report(&rules::SKIP_HOOKS, command, "skip the repository's hooks");
        }
        let read = |spec| Options::read(&git.args, spec);
        match git.subcommand.as_str() {
            "push" => self.check_push(command, git),
            "branch" => {
                self.check_branch_deletion(command, git);
                self.check_branch_overwrite(command, git);
            }
            "update-ref" => self.check_branch_deletion(command, git),
            "commit" | "cherry-pick" | "revert" | "am" => self.check_commit(command, git),
            "checkout" | "switch" => self.check_checkout(command, git, &read(CHECKOUT_OPTIONS)),
            "reset" if read("hard merge").has_any("hard merge") => {
                self.discards(&rules::GIT_RESET, command, git, &[])
            }
            "read-tree" if read("reset").has("reset") && read("").has("u") => {
                self.discards(&rules::GIT_RESET, command, git, &[])
            }
            "checkout-index" if read("f|force").has("force") => {
                self.discards(&rules::GIT_DISCARD, command, git, &[])
            }
            "restore" => {
                let options = read(RESTORE_OPTIONS);
                let in_work_tree =
                    options.switch("worktree").unwrap_or(options.switch("staged").is_none());
                let has_paths =
                    !options.operands.is_empty() || options.has_any("patch pathspec-from-file");
                let takes_a_side = options.has_any("ours theirs")
                    && self.are_conflicted(command, git, &options.operands);
                if in_work_tree && has_paths && !options.has("help") && !takes_a_side {
                    self.discards(&rules::GIT_DISCARD, command, git, &options.operands);
                }
            }
            "clean" => {
                self.check_clean(command, git, &read("f|force n|dry-run i|interactive e|exclude="))
            }
            "reset" | "pull" => {}
            "stash" | "tag" | "merge" | "rebase" | "worktree" | "submodule" | "reflog" | "gc"
            | "prune" | "config" | "filter-branch" | "filter-repo" => {
                if let Some((rule, harm)) = plain_loss(git) {
                    self.report(rule, command, harm);
                }
            }
            _ => self.check_alias(git),
        }
    }

    fn check_checkout(&mut self, command: &Command, git: &Git, options: &Options) {
        let mut operands = options.operands.as_slice();
        // A mode that was set apart from its flag is no revision, and what follows it is no path.
        if options.has_any("track recurse-submodules")
            && among("direct inherit checkout on-demand", options.operand(0))
        {
            operands = &operands[1..];
        }
        let paths = match (options.dashes, operands) {
            _ if git.subcommand == "switch" || options.has("new") => &[],
            (Some(at), _) => &options.operands[at..],
            (None, [first, ..]) if is_path(git, first) => operands,
            (None, _) => operands.get(1..).unwrap_or_default(),
        };
        if options.has_any("ours theirs") && self.are_conflicted(command, git, paths) {
            return;
        }
        if !paths.is_empty() || options.has_any("force discard-changes patch pathspec-from-file") {
            self.discards(&rules::GIT_DISCARD, command, git, paths);
        }
        if paths.is_empty() {
            self.branches.note(git, options);
        }
    }

    /// Whether every changed file among `paths` is in conflict, so that taking a side resolves it.
    fn are_conflicted(&mut self, command: &Command, git: &Git, paths: &[&Word]) -> bool {
        let is_named = pathspec(command, git, paths);
        let mut has = |state: fn(&git::Change) -> bool| {
            let wanted = |change: &git::Change, path: &Path| state(change) && is_named(path);
            !self.losses.matching(git.dir.as_deref(), wanted).is_empty()
        };
        paths.iter().all(|word| word.known)
            && has(git::Change::is_conflicted)
            && !has(git::Change::is_unstaged)
    }

    fn discards(&mut self, rule: &'static Rule, command: &Command, git: &Git, paths: &[&Word]) {
        let is_named = pathspec(command, git, paths);
        let lost = self
            .losses
            .matching(git.dir.as_deref(), |change, path| !change.is_untracked() && is_named(path));
        self.report(rule, command, format!("discard {}", losses::describe(&lost)));
    }

    fn check_clean(&mut self, command: &Command, git: &Git, options: &Options) {
        let forced = options.has("force") || git.setting("clean.requireforce").is_some();
        if !forced || options.has("dry-run") {
            return;
        }
        let is_named = pathspec(command, git, &options.operands);
        let lost = self.losses.matching(git.dir.as_deref(), |change, path| {
            change.is_untracked()
                && is_named(path)
                && !options.has("X")
                && (options.has("d") || !change.path.ends_with('/'))
        });
        let kinds = if options.has("X") {
            "ignored"
        } else if options.has("x") {
            "untracked and ignored"
        } else {
            "untracked"
        };
        let examples = if lost.is_empty() {
            String::new()
        } else {
            format!(", such as {}", crate::text::some_of(&lost, 5))
        };
        self.report(&rules::GIT_CLEAN, command, format!("delete {kinds} files{examples}"));
    }

    /// Looks into an alias from git's configuration files.
    fn check_alias(&mut self, git: &Git) {
        let is_new = !self.aliases.contains(&git.subcommand);
        // The model has followed an alias that `-c` gives.
        let Some(dir) = git.dir.as_ref().filter(|_| is_new && git.alias().is_none()) else {
            return;
        };

        let settings = self.settings.seen_by(git).with_files();
        let Some(definition) = settings.value(&format!("alias.{}", git.subcommand)) else { return };
        self.aliases_followed += 1;
        if self.aliases_followed == MAX_ALIASES + 1 {
            self.undecided(format!("it uses git aliases more than {MAX_ALIASES} times"));
        }
        if self.aliases_followed > MAX_ALIASES {
            return;
        }
        let start =
            definition.strip_prefix('!').map_or_else(|| format!("git {definition}"), str::to_owned);
        let line = git
            .args
            .iter()
            .fold(start, |line, arg| format!("{line} '{}'", arg.text.replace('\'', r"'\''")));
        self.aliases.push(git.subcommand.clone());
        self.inspect(&shell::parse(&line, Dialect::Bash, dir, self.project.home.as_deref()));
        self.aliases.pop();
    }
}

/// The harm of the subcommands whose words alone tell it.
fn plain_loss(git: &Git) -> Option<(&'static Rule, &'static str)> {
    let options =
        Options::read(&git.args, "f|force d|delete n|dry-run abort prune? analyze m|message=");
    let prunes_at_once = [options.value("prune"), git.setting("gc.pruneexpire")]
        .into_iter()
        .flatten()
        .any(|age| among("now all", &age.text));
    Some(match (git.subcommand.as_str(), options.operand(0)) {
        _ if options.has_any("dry-run analyze") => return None,
        ("stash", "drop") => (&rules::GIT_STASH_DROP, "drop a stash"),
        ("stash", "clear") => (&rules::GIT_STASH_DROP, "drop every stash"),
        ("tag", _) if options.has("delete") => {
            (&rules::GIT_DELETE_REF, "delete a tag, and git keeps no log of tags")
        }
        ("merge" | "rebase", _) if options.has("abort") => {
            (&rules::GIT_ABORT, "drop any conflicts resolved so far")
        }
        ("worktree", "remove") | ("submodule", "deinit" | "update") if options.has("force") => {
            (&rules::GIT_DISCARD, "discard that checkout's uncommitted changes")
        }
        ("reflog", "expire" | "delete" | "drop") => {
            (&rules::GIT_EXPIRE, "erase the log that lost commits are recovered from")
        }
        ("prune", _) => (&rules::GIT_EXPIRE, "erase unreachable commits for good"),
        ("gc", _) if prunes_at_once => (&rules::GIT_EXPIRE, "erase unreachable commits for good"),
        ("filter-branch" | "filter-repo", _) => (&rules::GIT_EXPIRE, "rewrite the whole history"),
        ("config", _)
            if options.operands.windows(2).any(|pair| {
                pair[0].text.eq_ignore_ascii_case("core.hookspath")
                    && among("/dev/null NUL nul", &pair[1].text)
            }) =>
        {
            (&rules::SKIP_HOOKS, "turn the repository's hooks off")
        }
        _ => return None,
    })
}

fn skips_hooks(command: &Command, git: &Git) -> bool {
    let by_flag = match git.commit() {
        Some(commit) => commit.no_verify,
        None => Options::read(&git.args, "no-verify verify m|message=").has("no-verify"),
    };
    let by_variable = HOOK_SWITCHES.iter().any(|(name, off)| {
        command
            .env(name)
            .is_some_and(|value| off.map_or(!value.text.is_empty(), |off| value.text == off))
    });
    by_flag || by_variable || git.setting("core.hookspath").is_some()
}

/// Whether `git checkout WORD` means files. A revision of the same name wins.
fn is_path(git: &Git, word: &Word) -> bool {
    let is_revision = || {
        git.dir
            .as_deref()
            .and_then(git::open)
            .is_some_and(|repository| git::resolve(&repository, &word.text).is_some())
    };
    let looks_like_path = among(". .. :/", &word.text)
        || word.text.ends_with('/')
        || word.text.starts_with("./")
        || (word.known && word.text.contains('*'));
    looks_like_path || (git.path(word).is_some_and(|path| paths::exists(&path)) && !is_revision())
}

/// Tells whether a file is among those that `paths` name. No paths name every file.
fn pathspec(command: &Command, git: &Git, paths: &[&Word]) -> impl Fn(&Path) -> bool + use<> {
    let targets: Vec<_> = paths
        .iter()
        .filter_map(|word| Some(Target::new(command, word, &git.path(word)?)))
        .collect();
    let all = paths.is_empty();
    move |path| all || targets.iter().any(|target| target.holds(path))
}
