//! Steps as a person reads them: a line each, and below it the stops and the changes.

use std::collections::HashMap;
use std::path::Path;

use anstyle::{AnsiColor, Style};

use super::local_time;
use crate::commands::terminal::{BAD, BOLD, DIM, WARN, paint, say};
use crate::project::Project;
use crate::store::{Change, GitChange, Pair, RecordedStop, State, Step, Store, Version};
use crate::text;

pub const ADDED: Style = AnsiColor::Green.on_default();
pub const REMOVED: Style = AnsiColor::Red.on_default();
pub const CHANGED: Style = AnsiColor::Yellow.on_default();
const ID: Style = AnsiColor::Cyan.on_default().bold();

const FILES_SHOWN: usize = 5;
/// The width of the columns for the id, the time and the agent.
const INDENT: usize = 23;

pub struct List<'a> {
    store: &'a Store<'a>,
    project: &'a Project,
    /// Characters that fit after the indent. Lines are cut only at a terminal.
    room: usize,
    files_shown: usize,
    undone_by: HashMap<u64, u64>,
}

impl<'a> List<'a> {
    pub fn new(store: &'a Store<'a>, project: &'a Project) -> Self {
        let columns = terminal_size::terminal_size_of(std::io::stdout()).map(|(width, _)| width.0);
        let room =
            columns.map_or(1000, |columns| usize::from(columns).saturating_sub(INDENT + 1).max(30));
        Self { store, project, room, files_shown: FILES_SHOWN, undone_by: HashMap::new() }
    }

    /// With every file, and nothing cut.
    pub fn in_full(self) -> Self {
        Self { room: 1000, files_shown: usize::MAX, ..self }
    }

    pub fn show(mut self, steps: impl Iterator<Item = Step>) {
        let today = jiff::ZonedDateTime::now().date();
        let mut last_day = None;
        for step in steps {
            let time = local_time(&step);
            if last_day != Some(time.date()) {
                let day = match time.date() {
                    day if day == today => "Today".to_owned(),
                    day if today.yesterday().ok() == Some(day) => "Yesterday".to_owned(),
                    day => day.strftime("%A %-d %B").to_string(),
                };
                let gap = if last_day.replace(time.date()).is_some() { "\n" } else { "" };
                say(format_args!("{gap}{}", paint(BOLD.underline(), day)));
            }
            let agent = step.actor().unwrap_or("you");
            let columns =
                paint(DIM, format_args!("{}  {:<8}", time.strftime("%R"), text::one_line(agent)));
            let id = paint(ID, format_args!("{:>5}", step.id));
            say(format_args!(
                "{id}  {columns} {}",
                self.lines(&step).join(&format!("\n{:INDENT$}", ""))
            ));
            if !self.undone_by.contains_key(&step.id) {
                self.undone_by.extend(step.undoes.iter().map(|id| (*id, step.id)));
            }
        }
    }

    fn lines(&self, step: &Step) -> Vec<String> {
        let notes = self.notes(step);
        let mut headline = paint(
            BOLD,
            text::excerpt(
                &title(self.project, step),
                self.room.saturating_sub(notes.len()).max(20),
            ),
        );
        let mut files: Vec<_> = step.files().collect();
        if let ([only], [target]) = (&files[..], &step.targets[..])
            && only.path.file_name() == target.file_name()
        {
            headline += &self.line_counts(only);
            files.clear();
        }
        if !notes.is_empty() {
            headline += &paint(DIM, notes);
        }
        let mut lines = vec![headline];
        lines.extend(step.stops.iter().flat_map(|stop| self.stop(stop)));
        let shown = if files.len() > self.files_shown.saturating_add(1) {
            self.files_shown
        } else {
            files.len()
        };
        lines.extend(files[..shown].iter().map(|change| self.file(change)));
        if shown < files.len() {
            lines.push(paint(
                DIM,
                format_args!("and {}", text::count(files.len() - shown, "more file")),
            ));
        }
        let lost = step.lost.iter().map(|folder| self.name(folder));
        lines.extend(lost.map(|name| {
            format!("{} {name}  {}", paint(REMOVED, "emptied"), paint(BAD, "not saved"))
        }));
        let by_others =
            step.by_others.iter().filter(|it| it.before.is_file() || it.after.is_file());
        let by_others: Vec<_> =
            by_others.filter(|it| !it.ignored).map(|it| self.name(&it.path)).collect();
        if !by_others.is_empty() {
            let names = text::some_of(by_others, self.files_shown);
            lines.push(paint(DIM, format_args!("meanwhile, someone else changed {names}")));
        }
        let in_git =
            step.git.iter().flat_map(describe_git).map(|it| text::excerpt(&it, self.room - 8));
        lines.extend(
            in_git.map(|it| format!("{} {it}", paint(AnsiColor::Magenta.on_default(), "git    "))),
        );
        lines
    }

    fn notes(&self, step: &Step) -> String {
        let state = match step.state {
            State::Failed => Some("failed".to_owned()),
            State::Background => Some("in the background".to_owned()),
            State::Begun | State::Unfinished if !step.changes.is_empty() => {
                Some("never reported its end".to_owned())
            }
            State::Unfinished if !step.stops.is_empty() => Some("not run".to_owned()),
            _ => None,
        };
        let undone = self.undone_by.get(&step.id).map(|id| format!("undone by {id}"));
        let is_elsewhere = !step.checkout.starts_with(crate::paths::real(&self.project.root))
            && !crate::paths::real(&self.project.root).starts_with(&*step.checkout);
        let place = is_elsewhere.then(|| format!("in {}", self.name(&step.checkout)));
        state.into_iter().chain(undone).chain(place).map(|note| format!("  {note}")).collect()
    }

    fn stop(&self, RecordedStop { verdict, hook, rule, reason }: &RecordedStop) -> [String; 2] {
        let label = match verdict.as_str() {
            "deny" => paint(BAD, "denied "),
            "allow" => paint(ADDED, "allowed"),
            "ask" => paint(WARN, "asked  "),
            _ => paint(WARN, "warned "),
        };
        let by = text::one_line(&format!("{hook} {rule}"));
        [
            format!("{label} {by}"),
            paint(DIM, format_args!("        {}", text::excerpt(reason, self.room - 8))),
        ]
    }

    fn file(&self, change: &Change) -> String {
        let (verb, style) = verb(change);
        let note = match change {
            Change { before: Version::Unsaved(_), .. } => paint(BAD, "  not saved"),
            Change { doubtful: true, .. } => paint(DIM, "  perhaps by someone else"),
            _ => String::new(),
        };
        format!(
            "{} {}{}{note}",
            paint(style, format_args!("{verb:<7}")),
            self.name(&change.path),
            self.line_counts(change)
        )
    }

    fn name(&self, path: &Path) -> String {
        self.project.show(path)
    }

    fn line_counts(&self, change: &Change) -> String {
        let (added, removed) = self.store.line_counts(change).unwrap_or_default();
        let counts =
            [(added, '+', ADDED), (removed, '−', REMOVED)].into_iter().filter(|it| it.0 > 0);
        let counts: String = counts
            .map(|(count, sign, style)| paint(style, format_args!(" {sign}{count}")))
            .collect();
        if counts.is_empty() { counts } else { format!(" {counts}") }
    }
}

/// The command, or the tool with its files.
pub fn title(project: &Project, step: &Step) -> String {
    let targets = || text::some_of(step.targets.iter().map(|path| project.show(path)), 3);
    text::one_line(&step.command.clone().unwrap_or_else(|| format!("{} {}", step.tool, targets())))
}

pub fn verb(change: &Change) -> (&'static str, Style) {
    match (change.before.is_file(), change.after.is_file()) {
        (false, _) => ("created", ADDED),
        (_, false) => ("deleted", REMOVED),
        _ => ("changed", CHANGED),
    }
}

pub fn describe_git(change: &GitChange) -> Vec<String> {
    let GitChange { head, refs, stashes, index, .. } = change;
    let moves = refs.iter().map(|(name, commits)| {
        let name = crate::store::describe_ref(name);
        match commits {
            Pair { before: Some(old), after: Some(new) } => {
                format!("moved {name} from {} to {}", old.short(), new.short())
            }
            Pair { before: Some(old), .. } => format!("deleted {name} at {}", old.short()),
            _ => format!("created {name}"),
        }
    });
    let switch = match (&head.after.branch, head.after.commit) {
        (Some(branch), _) if head.before.branch != head.after.branch => {
            Some(format!("switched to {branch}"))
        }
        (None, Some(commit)) if head.before != head.after => {
            Some(format!("detached HEAD at {}", commit.short()))
        }
        _ => None,
    };
    let made =
        stashes.after.iter().filter(|it| !stashes.before.contains(it)).map(|it| ("stashed", it));
    let dropped = stashes
        .before
        .iter()
        .filter(|it| !stashes.after.contains(it))
        .map(|it| ("dropped the stash", it));
    let stashes = made.chain(dropped).map(|(verb, stash)| format!("{verb} \"{}\"", stash.message));
    let is_staging = !index.is_empty() && head.before == head.after;
    let staged = is_staging
        .then(|| format!("changed what is staged for {}", text::count(index.len(), "file")));
    moves.take(FILES_SHOWN).chain(switch).chain(stashes).chain(staged).collect()
}
