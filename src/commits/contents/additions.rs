//! The checks on what each file gains.

use std::cell::{LazyCell, OnceCell};
use std::path::Path;

use anyhow::Result;
use git2::{DiffOptions, Patch, Repository};
use regex_lite::Regex;

use super::versions::{Version, Versions};
use super::{DENY, FORBID, Judge, MATCHES, PATH, Problem, WARN, whitespace};
use crate::git::{ChangedFile, Objection, Objections, TextSettings};
use crate::policy::{LOCKFILES, Options, PathRules, Protection};
use crate::project::{NameFilter, Patterns, Subject};
use crate::secret::AllowedSecrets;
use crate::text;

pub struct Checks<'a> {
    judge: Judge<'a>,
    size_limit: u64,
    allowed: AllowedSecrets<'a>,
    path_rules: PathRules<'a>,
    /// Spares `path_rules` nearly every new file.
    hidden_names: OnceCell<NameFilter>,
    forbidden: Vec<Forbidden<'a>>,
    text_settings: TextSettings<'a>,
}

impl<'a> Checks<'a> {
    pub fn new(judge: Judge<'a>, repository: &'a Repository) -> Result<Self> {
        let forbidden = judge.options.into_iter().flat_map(|options| options.tables(&FORBID));
        Ok(Self {
            judge,
            size_limit: judge.size_limit()?,
            allowed: AllowedSecrets::of(judge.policy)?,
            path_rules: PathRules::of(judge.project, judge.policy)?,
            hidden_names: OnceCell::new(),
            forbidden: forbidden.map(Forbidden::new).collect::<Result<_>>()?,
            text_settings: TextSettings::of(repository)?,
        })
    }

    /// Those of `files` that have a problem, or that git may object to. The others are fine.
    pub fn doubtful<'f>(
        &self,
        versions: &Versions,
        files: &'f [ChangedFile],
    ) -> Result<Vec<&'f ChangedFile>> {
        let is_doubtful = |file: &ChangedFile| -> Result<bool> {
            if file.new.is_some() && self.text_settings.may_cover(&file.path) {
                return Ok(true);
            }
            let (old, new) =
                (LazyCell::new(|| versions.before(file)), additions_of(versions, file));
            let may_object = || new.is_too_large_to_read() || adds_suspect_line(&old, &new);
            Ok(!self.of_file(versions, file, &old, &new, &[])?.is_empty()
                || (self.judge.options.is_some() && may_object()))
        };
        let verdicts = files.iter().map(|file| Ok(is_doubtful(file)?.then_some(file)));
        verdicts.filter_map(Result::transpose).collect()
    }

    pub fn problems<'f>(
        &self,
        versions: &Versions,
        files: impl Iterator<Item = &'f ChangedFile>,
        objections: &Objections,
    ) -> Result<Vec<Problem>> {
        let mut problems = Vec::new();
        for file in files {
            let (old, new) =
                (LazyCell::new(|| versions.before(file)), additions_of(versions, file));
            let objections = objections.get(&file.path).map_or(&[][..], Vec::as_slice);
            problems.extend(self.of_file(versions, file, &old, &new, objections)?);
        }
        Ok(problems)
    }

    /// Most files are judged without their `old` version.
    fn of_file(
        &self,
        versions: &Versions,
        file: &ChangedFile,
        old: &LazyCell<Version, impl FnOnce() -> Version>,
        new: &Version,
        objections: &[Objection],
    ) -> Result<Vec<Problem>> {
        let mut problems = Vec::new();
        if new.size > self.size_limit {
            problems.extend(too_large(&file.path, old.size, new.size, self.size_limit));
        }
        if !objections.is_empty() {
            let is_meant = whitespace::is_meant(versions.repository(), &file.path, &new.text);
            problems.extend(objected(
                file,
                &new.text,
                objections.iter().filter(|it| !is_meant(it)),
            ));
        }
        for entry in self.forbidden.iter().filter(|entry| entry.concerns(file)) {
            problems.extend(entry.problems(file, || old.text.clone(), &new.text)?);
        }
        let path = versions.on_disk(&file.path);
        let mut secrets = added_secrets(&self.allowed, file, || old.text.clone(), &new.text);
        let was_open = |old: &String| self.hides(&versions.on_disk(old)).is_none();
        if (file.is_added() || file.old_path.is_some())
            && let Some(Protection::Secret { holds, .. }) = self.hides(&path)
            && file.old_path.as_ref().is_none_or(was_open)
            && file.new.is_some()
        {
            let complaint =
                format!("such a file holds {holds}. Unstage it, and add it to .gitignore");
            secrets.push(Problem::new("secret", &file.path, complaint));
        }
        if !secrets.is_empty() && !self.allowed.covers(self.judge.project, &path)? {
            problems.append(&mut secrets);
        }
        Ok(problems)
    }

    fn hides(&self, path: &Path) -> Option<Protection<'a>> {
        let names = self.hidden_names.get_or_init(|| self.path_rules.names_of_hidden());
        let may_be_hidden = path.iter().any(|name| names.matches(&name.to_string_lossy()));
        may_be_hidden.then(|| self.path_rules.hides(path))?
    }
}

/// The new version, unless the file is only renamed or gets another mode.
fn additions_of(versions: &Versions, file: &ChangedFile) -> Version {
    if file.old == file.new { Version::default() } else { versions.after(file) }
}

/// Comparing just those lines costs far less than a diff.
fn adds_suspect_line(old: &LazyCell<Version, impl FnOnce() -> Version>, new: &Version) -> bool {
    let mut suspects = new.text.lines().filter(|line| is_suspect(line)).peekable();
    if suspects.peek().is_none() {
        return false;
    }
    let mut old_lines = old.text.lines();
    !suspects.all(|line| old_lines.any(|old| old == line))
}

/// Whether git, with its usual rules, could object to the line.
fn is_suspect(line: &str) -> bool {
    matches!(
        line.as_bytes(),
        [.., b' ' | b'\t' | b'\r']
            | [b'<', b'<', b'<', b'<', ..]
            | [b'=', b'=', b'=', b'=', ..]
            | [b'>', b'>', b'>', b'>', ..]
            | [b'|', b'|', b'|', b'|', ..]
    )
}

pub fn too_large(path: &str, old_size: u64, size: u64, limit: u64) -> Option<Problem> {
    let is_lockfile = || LOCKFILES.iter().any(|(name, _)| path.rsplit('/').next() == Some(name));
    (old_size <= limit && size > limit && !is_lockfile()).then(|| {
        let complaint =
            format!("larger than {}. Leave it out, or track it with Git LFS", show_size(limit));
        Problem { size: Some(show_size(size)), ..Problem::new("max-file-size", path, complaint) }
    })
}

fn show_size(bytes: u64) -> String {
    match bytes {
        0..1024 => format!("{bytes} B"),
        1024..0x10_0000 => format!("{} KB", bytes.div_ceil(1024)),
        _ => format!("{} MB", (bytes * 10).div_ceil(1 << 20) as f64 / 10.0),
    }
}

fn objected<'a>(
    file: &ChangedFile,
    text: &str,
    objections: impl Iterator<Item = &'a Objection>,
) -> Vec<Problem> {
    // Seven equals signs alone underline a heading in Markdown and reStructuredText.
    let has_marker = text.lines().any(|line| line.starts_with("<<<") || line.starts_with(">>>>"));
    let problem = |Objection { line, cause }: &Objection| {
        if cause.contains("conflict marker") {
            let complaint = "a conflict marker. Finish resolving the conflict";
            has_marker.then(|| Problem::new("conflict-marker", &file.path, complaint).at(*line))
        } else {
            Some(Problem::new("whitespace", &file.path, format!("{cause}. Remove it")).at(*line))
        }
    };
    objections.filter_map(problem).collect()
}

fn added_secrets(
    allowed: &AllowedSecrets,
    file: &ChangedFile,
    old: impl FnOnce() -> String,
    new: &str,
) -> Vec<Problem> {
    let (mut line, mut counted) = (1, 0);
    let problem = |finding: crate::secret::FoundSecret| {
        line += text::line_at(&new[counted..], finding.range.start - counted) - 1;
        counted = finding.range.start;
        let complaint = format!("{}. Read it from the environment instead", finding.kind.name);
        Problem::new("secret", &file.path, complaint).at(line)
    };
    allowed.added(new, old).map(problem).collect()
}

/// One entry of `forbid`.
struct Forbidden<'a> {
    entry: &'a Options,
    paths: Patterns<'a>,
    expression: Option<Regex>,
}

impl<'a> Forbidden<'a> {
    fn new(entry: &'a Options) -> Result<Self> {
        if !entry.is_set(&PATH) && !entry.is_set(&MATCHES) {
            return Err(entry.mistake(&FORBID, "needs `path`, `matches` or both in each entry"));
        }
        Ok(Self { entry, paths: entry.patterns(&PATH)?, expression: entry.regex(&MATCHES)? })
    }

    fn concerns(&self, file: &ChangedFile) -> bool {
        self.paths.is_empty() || self.paths.matches(&Subject::relative(&file.path))
    }

    fn problems(
        &self,
        file: &ChangedFile,
        old: impl FnOnce() -> String,
        new: &str,
    ) -> Result<Vec<Problem>> {
        let (what, lines) = match &self.expression {
            Some(expression) if !new.lines().any(|line| expression.is_match(line)) => {
                return Ok(Vec::new());
            }
            Some(expression) => {
                let lines = added_lines(&old(), new, |line| expression.is_match(line))?;
                let lines = lines.into_iter().map(|line| Some(line as usize));
                (format!("matches `{expression}`"), lines.collect())
            }
            None => ("may not be committed".to_owned(), Vec::from_iter(file.new.map(|_| None))),
        };
        let why = self.entry.text(&DENY).or(self.entry.text(&WARN)).unwrap_or("Take it out");
        let refuses = self.entry.is_set(&DENY) || !self.entry.is_set(&WARN);
        let complaint = format!("{what}. {}", why.trim_end_matches('.'));
        let problem =
            |line| Problem { refuses, line, ..Problem::new("forbid", &file.path, &complaint) };
        Ok(lines.into_iter().map(problem).collect())
    }
}

/// The numbers of the lines that `new` adds to `old` and that are `wanted`.
fn added_lines(old: &str, new: &str, wanted: impl Fn(&str) -> bool) -> Result<Vec<u32>> {
    // A last line is not new for having gained its line break.
    let old = format!("{}\n", old.trim_end_matches('\n'));
    let new = format!("{}\n", new.trim_end_matches('\n'));
    let mut options = DiffOptions::new();
    let options = Some(options.context_lines(0).force_text(true));
    let mut numbers = Vec::new();
    Patch::from_buffers(old.as_bytes(), None, new.as_bytes(), None, options)?.print(
        &mut |_, _, line| {
            if line.origin() == '+'
                && wanted(String::from_utf8_lossy(line.content()).trim_end_matches('\n'))
            {
                numbers.extend(line.new_lineno());
            }
            true
        },
    )?;
    Ok(numbers)
}
