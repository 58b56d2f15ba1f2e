//! `cargo bench [WORD]`: hookbelt through the command line, as Markdown tables.
//! Peers and formatters that are not on PATH are named and left out; `benches/compare` installs them.

#![expect(clippy::disallowed_methods, clippy::print_stdout, reason = "this is a measuring script")]

mod agents;
mod chart;
mod checkpoints;
mod commits;
mod hooks;
mod masking;
mod peers;
mod race;
mod scratch;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use race::{Runner, race};
use scratch::Scratch;

/// The starter set, and commit-lint.
const STARTER: &str =
    "[protect]\n[guard]\n[secrets]\n[format]\n[compact-reminder]\n[commit-lint]\n";

pub struct Programs {
    /// From a plain `cargo build --release`.
    plain: PathBuf,
    /// The static Linux release if `benches/compare` built it, or else the plain one.
    released: PathBuf,
    /// `fn main() {}`, linked as `plain` is.
    empty: PathBuf,
}

type Table = fn(&Programs);

const TABLES: &[(&str, Table)] = &[
    ("Before a command", peers::before_a_command),
    ("Every agent", agents::every_agent),
    ("Every hook", hooks::every_hook),
    ("Masking", masking::masking),
    ("A shared policy", hooks::shared_policy),
    ("Checkpoints", checkpoints::checkpoints),
    ("Read-only commands", checkpoints::read_only_commands),
    ("A history of 10,000 steps", checkpoints::long_history),
    ("Commit messages", peers::commit_messages),
    ("A range of commits", peers::range_of_commits),
    ("A large commit", commits::large_commit),
    ("A small commit", commits::small_commit),
    ("auto-stage and auto-commit", commits::automatic),
    ("git-dirty", peers::git_dirty),
    ("Native formatters", peers::native_formatters),
    ("Prettier", peers::prettier),
    ("ESLint with type information, 1,000 files", peers::eslint),
    ("Large inputs", hooks::large_inputs),
];

fn main() {
    let words: Vec<_> = env::args().skip(1).collect();
    if words.first().is_some_and(|first| first == race::PEAK_FLAG) {
        return race::print_peak_memory(&words[1..]);
    }
    let plain = as_installed(Path::new(env!("CARGO_BIN_EXE_hookbelt")));
    let released =
        env::var_os("HOOKBELT_BENCH_PEERS").map(|peers| Path::new(&peers).join("hookbelt"));
    let programs = Programs {
        released: released.unwrap_or(plain.clone()),
        plain,
        empty: as_installed(&build_empty_program()),
    };
    let wanted: Vec<_> = words.iter().filter(|word| !word.starts_with('-')).collect();
    for (title, table) in TABLES {
        if wanted.is_empty() || wanted.iter().any(|word| title.contains(*word)) {
            println!("\n## {title}\n");
            table(&programs);
        }
    }
}

/// A copy, as an installer would write it. A large file that comes straight from the linker lies in
/// the page cache in small pieces, which makes its start slower for as long as it stays there.
fn as_installed(program: &Path) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("installed");
    let copy = folder.join(program.file_name().unwrap());
    std::fs::create_dir_all(folder).unwrap();
    std::fs::write(&copy, std::fs::read(program).unwrap()).unwrap();
    std::fs::set_permissions(&copy, program.metadata().unwrap().permissions()).unwrap();
    copy
}

fn build_empty_program() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(folder.join("empty.rs"), "fn main() {}").unwrap();
    let mut rustc = Command::new("rustc");
    rustc.current_dir(folder).args(["-O", "-Clto", "-Cstrip=symbols", "empty.rs"]);
    // As in build.rs.
    rustc.args(cfg!(all(target_os = "linux", target_env = "gnu")).then_some("-Clink-arg=-no-pie"));
    assert!(rustc.status().unwrap().success());
    folder.join("empty").with_extension(env::consts::EXE_EXTENSION)
}

fn installed(name: &str) -> Option<PathBuf> {
    hookbelt::process::find_on_path(name)
        .inspect_err(|missing| println!("Left out: {missing}.\n"))
        .ok()
}

/// Races the runners and prints each one's time against the first one's.
fn compare(scratch: &Scratch, runners: &[Runner]) -> Vec<f64> {
    let times = race(scratch, runners);
    println!("| Program | ms | Times the first | ms more |\n|---|--:|--:|--:|");
    for (runner, time) in runners.iter().zip(&times) {
        println!(
            "| {} | {time:.2} | {:.2} | {:+.2} |",
            runner.label,
            time / times[0],
            time - times[0]
        );
    }
    println!();
    times
}
