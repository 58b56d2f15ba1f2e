//! Times whole processes, taking turns so that all of them meet the same noise.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use crate::scratch::Scratch;

const TIME_PER_RACE: Duration = Duration::from_secs(8);
const ROUNDS: std::ops::RangeInclusive<usize> = 15..=600;
pub const PEAK_FLAG: &str = "--peak-memory-of";

pub struct Runner {
    pub label: String,
    /// The folder that the agent started in, if not the root.
    start: Option<PathBuf>,
    words: Vec<String>,
    /// Taken in turn.
    inputs: Vec<String>,
    /// Put back before each run, outside the timing.
    resets: Option<(PathBuf, String)>,
    /// Gets another last line before each run, outside the timing.
    edits: Option<PathBuf>,
    prints: &'static str,
    /// The input of a run that comes before each timed one.
    preparation: Option<String>,
    /// A file that comes or goes before each timed run.
    toggled: Option<PathBuf>,
}

impl Runner {
    pub fn new(label: &str, program: &Path, arguments: &str) -> Self {
        let mut words = vec![program.to_str().unwrap().to_owned()];
        words.extend(hookbelt::text::split_words(arguments).unwrap());
        Self {
            label: label.to_owned(),
            start: None,
            words,
            inputs: vec![String::new()],
            resets: None,
            edits: None,
            prints: "",
            preparation: None,
            toggled: None,
        }
    }

    pub fn inputs(self, inputs: impl IntoIterator<Item = String>) -> Self {
        Self { inputs: inputs.into_iter().collect(), ..self }
    }

    /// Each run follows an untimed one with this input.
    pub fn after(self, input: String) -> Self {
        Self { preparation: Some(input), ..self }
    }

    pub fn toggling(self, file: PathBuf) -> Self {
        Self { toggled: Some(file), ..self }
    }

    /// The runner has to change this file, or it did not do the work.
    pub fn rewrites(self, file: &Path, content: &str) -> Self {
        Self { resets: Some((file.to_owned(), content.to_owned())), ..self }
    }

    /// Each run follows a change to this file of code.
    pub fn after_editing(self, file: &Path) -> Self {
        Self { edits: Some(file.to_owned()), ..self }
    }

    /// The runner has to print this, or it did not do the work.
    pub fn prints(self, prints: &'static str) -> Self {
        Self { prints, ..self }
    }

    /// In megabytes, as the kernel counts it. Linux only.
    pub fn peak_memory(&self, scratch: &Scratch) -> Option<f64> {
        // A child inherits its parent's peak, so a fresh, small copy of us is the parent.
        let mut small_parent = scratch.command(&env::current_exe().unwrap());
        small_parent.arg(PEAK_FLAG).args(&self.words);
        let (_, output) = self.time(small_parent, 0);
        Some(String::from_utf8(output.stdout).ok()?.trim().parse::<f64>().ok()? / 1000.0)
    }

    pub fn practise(&self, scratch: &Scratch, rounds: usize) {
        for round in 0..rounds {
            self.run(scratch, round);
        }
    }

    pub fn starts_in(self, folder: PathBuf) -> Self {
        Self { start: Some(folder), ..self }
    }

    fn run(&self, scratch: &Scratch, round: usize) -> f64 {
        if let Some(input) = &self.preparation {
            let untimed = Self { words: self.words.clone(), ..Self::new("", Path::new(""), "") };
            untimed.inputs([input.clone()]).run(scratch, round);
        }
        if let Some(file) = &self.toggled {
            fs::remove_file(file).or_else(|_| fs::write(file, "new")).unwrap();
        }
        let mut command = scratch.command(Path::new(&self.words[0]));
        command.args(&self.words[1..]).envs(self.start.iter().map(|it| ("CLAUDE_PROJECT_DIR", it)));
        let (elapsed, output) = self.time(command, round);
        let printed = String::from_utf8_lossy(&output.stdout);
        let is_done = self
            .resets
            .as_ref()
            .is_none_or(|(file, old)| fs::read_to_string(file).unwrap() != *old);
        assert!(
            output.status.success() && printed.contains(self.prints) && is_done,
            "{}: {output:?}",
            self.label
        );
        elapsed.as_secs_f64() * 1000.0
    }

    fn time(&self, mut command: Command, round: usize) -> (Duration, Output) {
        if let Some((file, content)) = &self.resets {
            fs::write(file, content).unwrap();
        }
        if let Some(file) = &self.edits {
            let text = fs::read_to_string(file).unwrap();
            let code = text.split("// edited").next().unwrap();
            fs::write(file, format!("{code}// edited at {:?}\n", Instant::now())).unwrap();
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let started = Instant::now();
        let mut child = command.spawn().unwrap_or_else(|error| panic!("{}: {error}", self.label));
        // The empty program exits without reading.
        let _ = child
            .stdin
            .take()
            .unwrap()
            .write_all(self.inputs[round % self.inputs.len()].as_bytes());
        let output = child.wait_with_output().unwrap();
        (started.elapsed(), output)
    }
}

/// Each runner's median, in milliseconds.
pub fn race(scratch: &Scratch, runners: &[Runner]) -> Vec<f64> {
    let mut times = vec![Vec::new(); runners.len()];
    let started = Instant::now();
    for round in 0..*ROUNDS.end() {
        if round > *ROUNDS.start() && started.elapsed() > TIME_PER_RACE {
            break;
        }
        for turn in 0..runners.len() {
            // Nobody always runs in the wake of the same neighbour.
            let index = if round % 2 == 0 {
                (turn + round / 2) % runners.len()
            } else {
                runners.len() - 1 - turn
            };
            let time = runners[index].run(scratch, round);
            // A run right after a slow one meets cold caches, so quick programs get more runs.
            let again = if time < 5.0 && times.iter().any(|it: &Vec<f64>| it.last() > Some(&20.0)) {
                9
            } else {
                0
            };
            times[index].push(time);
            times[index]
                .extend((1..=again).map(|extra| runners[index].run(scratch, round + extra)));
        }
    }
    let median = |mut times: Vec<f64>| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    };
    times.into_iter().map(median).collect()
}

/// Runs `words` on our input and prints its peak resident size in kilobytes.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "std does not report a child's memory")]
pub fn print_peak_memory(words: &[String]) {
    Command::new(&words[0]).args(&words[1..]).stdout(Stdio::null()).status().unwrap();
    // SAFETY: all zeroes is a valid `rusage`, and the call only fills it in.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    println!("{}", usage.ru_maxrss);
}

#[cfg(not(target_os = "linux"))]
pub fn print_peak_memory(_: &[String]) {}
