//! Pushes, judged by the branch that they land on.

use super::settings::GitConfig;
use super::{Guard, rules};
use crate::policy::branches::{PROTECTED_BRANCHES, listed};
use crate::shell::{Command, Git, ParsedOptions, Word};

const PUSH_OPTIONS: &str = "f|force force-with-lease? force-if-includes d|delete mirror branches|all tags prune \
    n|dry-run repo= o|push-option= receive-pack= exec= recurse-submodules= signed?";

/// Each of a remote's refspecs is tried on each branch that is pushed.
const MAX_REFSPECS: usize = 64;

/// What a push does to one branch.
#[derive(Clone, Copy, PartialEq)]
enum Update {
    Plain,
    Lease,
    Force,
    Delete,
}

/// The first that is given decides.
const UPDATE_FLAGS: &[(&str, Update)] = &[
    ("delete", Update::Delete),
    ("force", Update::Force),
    ("mirror", Update::Force),
    ("force-with-lease", Update::Lease),
];

impl Guard<'_> {
    pub(super) fn check_push(&mut self, command: &Command, git: &Git) {
        let options = ParsedOptions::read(&git.args, PUSH_OPTIONS);
        if options.has("dry-run") {
            return;
        }
        if options.has("prune") {
            let harm = "delete the remote's branches that do not exist here";
            self.report(&rules::GIT_DELETE_REF, command, harm);
        }
        let by_flag = UPDATE_FLAGS.iter().find(|(flag, _)| options.has(flag));
        let by_flag = by_flag.map_or(Update::Plain, |(_, update)| *update);
        for refspec in &self.refspecs(git, &options) {
            let (source, destination) =
                refspec.text.split_once(':').unwrap_or((&refspec.text, &refspec.text));
            let update = match by_flag {
                _ if source.trim_start_matches('+').is_empty() && !destination.is_empty() => {
                    Update::Delete
                }
                Update::Plain | Update::Lease
                    if source.starts_with('+') || destination.starts_with('+') =>
                {
                    Update::Force
                }
                Update::Plain => continue,
                other => other,
            };
            for branch in self.branches_named(git, refspec, destination.trim_start_matches('+')) {
                self.check_update(command, update, branch.as_deref());
            }
        }
    }

    /// The branches that `name` may stand for. `None` is one that cannot be told.
    fn branches_named(&self, git: &Git, refspec: &Word, name: &str) -> Vec<Option<String>> {
        let asks_git = ["--show-current", "--abbrev-ref HEAD", "symbolic-ref --short HEAD"]
            .iter()
            .any(|query| name.contains(query));
        vec![match name {
            _ if matches!(name, "HEAD" | "@") || asks_git => return self.current_branches(git),
            _ if !refspec.known && name.contains(['$', '`', '%']) => None,
            "" => Some("*".to_owned()),
            _ => Some(name.trim_start_matches("refs/").trim_start_matches("heads/").to_owned()),
        }]
    }

    /// What is pushed, with the remote's own refspecs and git's defaults filled in.
    fn refspecs(&mut self, git: &Git, options: &ParsedOptions) -> Vec<Word> {
        let settings = self.settings.seen_by(git);
        let remote = options.operands.first().map_or("origin", |word| &word.text);
        let key = |name| format!("remote.{remote}.{name}");
        if let [_, named @ ..] = &options.operands[..]
            && !named.is_empty()
        {
            let mappings = settings.values(&key("push"));
            if mappings.len() > MAX_REFSPECS {
                self.undecided(format!("{remote} has more than {MAX_REFSPECS} refspecs"));
            }
            return named.iter().map(|name| mapped(name, &mappings)).collect();
        }
        let settings = settings.with_files();
        let mirrors = settings
            .value(&key("mirror"))
            .is_some_and(|it| matches!(&*it, "true" | "yes" | "on" | "1"));
        let configured = settings.values(&key("push"));
        let unknown = || Word::unknown("$branch");
        if mirrors {
            vec![Word::literal("+*")]
        } else if options.has_any_of(&["all", "mirror"]) {
            vec![Word::literal("*")]
        } else if options.has("tags") {
            vec![unknown()]
        } else if configured.is_empty() {
            let pushed = |branch| Word::literal(destination(branch, &settings));
            self.current_branches(git)
                .into_iter()
                .map(|it| it.map_or_else(unknown, pushed))
                .collect()
        } else {
            configured.into_iter().map(Word::literal).collect()
        }
    }

    fn check_update(&mut self, command: &Command, update: Update, branch: Option<&str>) {
        let verb = if update == Update::Delete { "delete" } else { "overwrite" };
        if let Some(protected) =
            branch.and_then(|branch| listed(self.options, &PROTECTED_BRANCHES, branch))
        {
            let harm = format!("{verb} the protected branch {protected} on the remote");
            return self.report(&rules::PROTECTED_BRANCH, command, harm);
        }
        let name = branch.unwrap_or("a branch or tag that cannot be told in advance");
        let harm = format!("{verb} {name} on the remote");
        match update {
            Update::Delete => self.report(&rules::GIT_DELETE_REF, command, harm),
            Update::Lease if branch.is_some() => {}
            _ => self.report(&rules::GIT_FORCE_PUSH, command, harm),
        }
    }
}

/// Where a push of `branch` goes if nothing names a destination.
fn destination(branch: String, settings: &GitConfig) -> String {
    let upstream = match settings.value("push.default").as_deref() {
        Some("matching") => Some("*".to_owned()),
        Some("upstream" | "tracking") => settings.value(&format!("branch.{branch}.merge")),
        _ => None,
    };
    upstream.unwrap_or(branch)
}

/// A branch that is pushed by name takes the first of the remote's refspecs that starts from it.
fn mapped(name: &Word, mappings: &[String]) -> Word {
    let mut spelt_out = mappings.iter().take(MAX_REFSPECS).map(|it| it.replace('*', &name.text));
    let mapping = spelt_out.find(|mapping| {
        let source = mapping.trim_start_matches('+').trim_start_matches("refs/heads/");
        source.split(':').next() == Some(&name.text)
    });
    mapping.map_or_else(|| name.clone(), |text| Word { text, ..name.clone() })
}
