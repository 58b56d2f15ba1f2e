//! A scratch home and project, and the real binary run inside them with a clean environment.

mod checkouts;
pub mod events;
mod reply;
#[cfg(unix)]
pub mod tools;
#[cfg(unix)]
pub mod warm;

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use hookbelt::paths;
pub use reply::{Output, Reply};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const HOOKBELT: &str = env!("CARGO_BIN_EXE_hookbelt");

pub struct Project {
    _scratch: TempDir,
    pub home: PathBuf,
    pub root: PathBuf,
    /// Comes first on PATH.
    pub bin: PathBuf,
    variables: Vec<(String, OsString)>,
}

impl Project {
    /// An empty folder. Its path has a space and Chinese in it, as real ones do.
    pub fn new() -> Self {
        Self::named("Team Shop")
    }

    pub fn named(folder: &str) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let top = paths::real(scratch.path());
        let home = top.join("用户 home");
        let (root, bin) = (home.join(folder), top.join("bin"));
        for folder in [&root, &bin, &top.join("tmp")] {
            fs::create_dir_all(folder).unwrap();
        }
        let project = Self { _scratch: scratch, home, root, bin, variables: Vec::new() };
        let identity =
            "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n";
        project.file("~/.gitconfig", identity)
    }

    /// A git repository on `main` with one commit.
    pub fn repository() -> Self {
        let project = Self::new().file("README.md", "# Shop\n");
        project.git(&["init", "-q"]);
        project.commit("chore: start");
        project
    }

    /// Below the project's root, or with `~/` below the home folder.
    pub fn path(&self, name: &str) -> PathBuf {
        let (base, rest) =
            name.strip_prefix("~/").map_or((&self.root, name), |rest| (&self.home, rest));
        base.join(rest).components().collect()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(name, content);
        self
    }

    pub fn config(self, toml: &str) -> Self {
        self.file(".claude/hookbelt.toml", toml)
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.variables.push((name.to_owned(), value.as_ref().to_owned()));
        self
    }

    /// Puts a fake program on PATH.
    #[cfg(unix)]
    pub fn program(self, name: &str, shell_script: &str) -> Self {
        // A child writes it: a descriptor of ours could leak into another test's fork, and the
        // program could then not be started ("text file busy").
        let mut writer = self.command("sh");
        writer
            .args(["-c", r#"mkdir -p "${0%/*}" && cat > "$0" && chmod +x "$0""#])
            .arg(self.bin.join(name));
        assert_eq!(self.finish(writer, format!("#!/bin/sh\n{shell_script}\n").as_bytes()).code, 0);
        self
    }

    /// Any program, in the project, with nothing of the caller's environment but the way to tools.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let inherited =
            ["SYSTEMROOT", "COMSPEC", "PATHEXT", "WINEDEBUG", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"];
        let outer_path = env::var_os("PATH").unwrap_or_default();
        let own = [self.bin.clone(), paths::real(Path::new(HOOKBELT).parent().unwrap())];
        let temp = self.bin.with_file_name("tmp");
        let mut command = Command::new(program);
        command
            .current_dir(&self.root)
            .env_clear()
            .env("RUSTUP_HOME", env::home_dir().unwrap_or_default().join(".rustup"))
            .envs(inherited.iter().filter_map(|name| Some((name, env::var_os(name)?))))
            .env(
                "PATH",
                env::join_paths(own.into_iter().chain(env::split_paths(&outer_path))).unwrap(),
            )
            .env(if cfg!(windows) { "USERPROFILE" } else { "HOME" }, &self.home)
            .env("LOCALAPPDATA", self.home.join("AppData").join("Local"))
            .envs(["TMPDIR", "TEMP", "TMP"].map(|name| (name, &temp)))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("CLAUDE_PROJECT_DIR", &self.root)
            .envs(self.variables.iter().cloned());
        command
    }

    /// Feeds `input` to a command and waits for it.
    pub fn finish(&self, mut command: Command, input: &[u8]) -> Output {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        let text = |bytes| String::from_utf8(bytes).expect("output is UTF-8");
        Output {
            code: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Runs `hookbelt ARGUMENTS` as a person would. Quotes group words.
    pub fn cli(&self, arguments: &str) -> Output {
        self.finish(self.hookbelt(arguments), b"")
    }

    pub fn hookbelt(&self, arguments: &str) -> Command {
        let mut command = self.command(HOOKBELT);
        command.args(hookbelt::text::split_words(arguments).unwrap());
        command
    }

    /// Sends one of [`events`] to `hookbelt ARGUMENTS`, as the client would.
    pub fn hook(&self, arguments: &str, event: Value) -> Reply {
        Reply::from(self.finish(self.hookbelt(arguments), self.payload(event).as_bytes()))
    }

    pub fn run(&self, event: Value) -> Reply {
        self.hook("run", event)
    }

    /// Adds the common fields, and makes `cwd` and the tool's file absolute as the client does.
    pub fn payload(&self, mut event: Value) -> String {
        let common = json!({ "session_id": "session", "prompt_id": "prompt", "cwd": "" });
        for (key, value) in common.as_object().unwrap() {
            event.as_object_mut().unwrap().entry(key).or_insert(value.clone());
        }
        for pointer in ["/cwd", "/tool_input/file_path", "/tool_input/notebook_path"] {
            if let Some(Value::String(path)) = event.pointer_mut(pointer) {
                *path = self.path(path).to_str().unwrap().to_owned();
            }
        }
        event.to_string()
    }

    /// Runs git in the project and returns what it printed.
    pub fn git(&self, arguments: &[&str]) -> String {
        let mut git = self.command("git");
        git.args(arguments);
        let output = self.finish(git, b"");
        assert_eq!(output.code, 0, "git {arguments:?}: {}", output.stderr);
        output.stdout
    }

    /// Commits everything.
    pub fn commit(&self, message: &str) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
    }
}

/// `text` as Windows tools and editors save it: with CRLF, a BOM, or as UTF-16.
pub fn as_people_save(text: &str) -> Vec<Vec<u8>> {
    let crlf = text.replace('\n', "\r\n");
    let marked = format!("\u{feff}{crlf}");
    vec![
        text.trim_end().into(),
        crlf.into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into(),
    ]
}

/// Fails if the generated file at `path` in the source tree is stale. `UPDATE_DOCS=1` rewrites it.
pub fn assert_generated(path: &str, content: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, content).unwrap();
    }
    let is_current = fs::read_to_string(&file).is_ok_and(|text| text == content);
    assert!(is_current, "{path} is stale: run `UPDATE_DOCS=1 cargo test`");
}
