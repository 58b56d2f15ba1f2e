//! Whether what a commit contains is acceptable, by the options of commit-check.

mod additions;
mod companions;
mod problem;
mod range;
mod staged;
mod versions;
mod whitespace;

use std::collections::HashSet;
use std::path::Path;

pub use additions::too_large;
use anyhow::Result;
use git2::{Commit, Repository};
pub use problem::Problem;
pub use staged::Committing;

use crate::git::{self, Index};
use crate::model::{CommitStage, Finding, Layout, Outcome};
use crate::policy::{Kind, Lift, Opt, Options, Policy, Preset};
use crate::project::Project;

pub const SECTION: &str = "commit-check";
pub const OPTIONS: &[&Opt] = &[&FORBID, &TOGETHER, &NEEDS_TEST, &MAX_FILE_SIZE, &ALLOW, &ONLY_WARN];

const FORBID: Opt =
    Opt::new("forbid", Kind::Tables(&[&PATH, &MATCHES, &DENY, &WARN]), "What may not be added")
        .protecting();
const PATH: Opt = Opt::new("path", Kind::Patterns, "The files that the entry is about");
const MATCHES: Opt = Opt::new("matches", Kind::Regex, "What an added line may not hold");
const DENY: Opt = Opt::new("deny", Kind::Text, "Why the commit is refused");
const WARN: Opt = Opt::new("warn", Kind::Text, "A warning to give instead of refusing");
const TOGETHER: Opt =
    Opt::new("together", Kind::Tables(&[&PATH, &WITH]), "Paths that change only with another");
const WITH: Opt = Opt::new("with", Kind::Patterns, "What has to change as well");
const NEEDS_TEST: Opt =
    Opt::new("needs-test", Kind::Flag, "Warn of a new source file with no test");
const MAX_FILE_SIZE: Opt =
    Opt::new("max-file-size", Kind::Text, "The largest file, such as `500KB`; `0` for no limit")
        .preset(Preset::Text("5MB"));
const ALLOW: Opt =
    Opt::new("allow", Kind::ListOf(RULES), "Rules to turn off").adding_up().lifting(Lift::Allow);
const ONLY_WARN: Opt = Opt::new("warn", Kind::ListOf(RULES), "Rules that warn instead of refusing")
    .lifting(Lift::Warn);

/// Not `forbid`: each entry says whether it warns, and a project may not lift the user's.
const RULES: &[&str] = &[
    "conflict-marker", "whitespace", "secret", "max-file-size", "together", "lockfile",
    "needs-test",
];

/// What the checks work with.
#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub project: &'a Project,
    pub policy: &'a Policy,
    /// Those of commit-check. With none, only secrets are sought.
    pub options: Option<&'a Options>,
}

impl Judge<'_> {
    /// In bytes.
    pub fn size_limit(self) -> Result<u64> {
        let Some(options) = self.options else { return Ok(u64::MAX) };
        match options.text(&MAX_FILE_SIZE).and_then(crate::text::parse_size) {
            Some(0) => Ok(u64::MAX),
            Some(bytes) => Ok(bytes),
            _ => Err(options.mistake(&MAX_FILE_SIZE, "takes a size such as 500KB or 5MB")),
        }
    }

    /// The problems of `commits`, each naming its commit.
    pub fn findings_in(
        self,
        repository: &Repository,
        commits: &[Commit],
        stage: CommitStage,
    ) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        for (commit, problems) in commits.iter().zip(self.commits(repository, commits)?) {
            findings.extend(problems.iter().map(|problem| Finding {
                subject: format!("{} in {:.7}", problem.place(), commit.id().to_string()),
                layout: Layout::CommitProblem(stage),
                ..problem.finding()
            }));
        }
        Ok(findings)
    }
}

/// What commit-check, if it is on, says about committing `paths` of `checkout` as they are on disk.
pub fn judge_files(
    project: &Project,
    policy: &Policy,
    checkout: &Path,
    paths: &[String],
) -> Result<Outcome> {
    let repository = policy.is_on(SECTION).then(|| git::open(checkout)).flatten();
    let Some(repository) = repository else { return Ok(Outcome::pass()) };
    let options = policy.options(SECTION).map_err(Clone::clone)?;
    let mut index = Index::of(checkout, &repository);
    index.detach()?;
    git::output(index.git(checkout)?.args(["reset", "-q", "--", ":/"]))?;
    index.stage_lazily(paths.to_vec())?;
    let judge = Judge { project, policy, options: Some(options) };
    let mut outcome: Outcome =
        judge.staged(&index, Committing::New, checkout, &[])?.into_iter().collect();
    options.make_exceptions(&mut outcome.findings);
    outcome.findings.iter_mut().for_each(|finding| finding.hook = SECTION);
    Ok(outcome)
}

/// Of a merge's problems against each parent, its own. What either side has is not being added.
fn in_all(sides: Vec<Vec<Problem>>) -> Vec<Problem> {
    let common = sides.into_iter().reduce(|mut problems, other| {
        let other = HashSet::<_>::from_iter(other);
        problems.retain(|problem| other.contains(problem));
        problems
    });
    common.unwrap_or_default()
}
