//! The states that real repositories are in, and files that are not what they should be.

use super::events::{after, write};
use super::{Project, Reply};

impl Project {
    /// Stopped in a merge, with a conflict in README.md.
    pub fn in_a_merge() -> Self {
        let project = Self::repository();
        project.git(&["checkout", "-q", "-b", "other"]);
        project.write("README.md", "# Other\n");
        project.write("theirs.txt", "untidy \n");
        project.commit("docs: one way");
        project.git(&["checkout", "-q", "main"]);
        project.write("README.md", "# Main\n");
        project.commit("docs: another way");
        let mut merge = project.command("git");
        merge.args(["merge", "other"]);
        assert_eq!(project.finish(merge, b"").code, 1);
        project
    }

    /// With a submodule in `lib`.
    pub fn with_submodule() -> Self {
        let project = Self::repository();
        project.git(&["clone", "-q", ".", "../lib"]);
        project.git(&["-c", "protocol.file.allow=always", "submodule", "-q", "add", "../lib"]);
        project.commit("chore: add lib");
        project
    }

    /// Has Claude write a file, with the events that the client sends to `hook` around that.
    pub fn claude_writes(&self, hook: &str, name: &str, content: &str) -> Reply {
        assert_eq!(self.hook(hook, write(name, content)).decision(), "pass");
        self.write(name, content);
        self.hook(hook, after(write(name, content)))
    }

    /// `git status --short`, with every file by its plain name.
    pub fn status(&self) -> String {
        self.git(&["status", "--porcelain", "-z", "-uall"]).replace('\0', "\n")
    }

    /// Clean checkouts of the unusual kinds, each with a name for messages.
    pub fn unusual_checkouts() -> Vec<(&'static str, Self)> {
        let created = |arguments: &[&str]| {
            let project = Self::new();
            project.git(arguments);
            project
        };
        let committed = |project: Self| {
            project.write("docs/guide.md", "# Guide\n");
            project.commit("docs: add a guide");
            project
        };
        let changed_by = |arguments: &[&str]| {
            let project = committed(Self::repository());
            project.git(arguments);
            project
        };
        let mut checkouts = vec![
            ("no commits", created(&["init", "-q"])),
            ("sha256", committed(created(&["init", "-q", "--object-format=sha256"]))),
            ("detached", changed_by(&["checkout", "-q", "--detach"])),
            ("split index", changed_by(&["update-index", "--split-index"])),
            ("sparse", changed_by(&["sparse-checkout", "set", "--cone", "--sparse-index", "src"])),
        ];
        // An older git cannot make one, so its users have none.
        if checkouts[0].1.git_version() >= (2, 45) {
            let reftable = created(&["init", "-q", "--ref-format=reftable"]);
            checkouts.push(("reftable", committed(reftable)));
        }
        checkouts
    }

    fn git_version(&self) -> (u32, u32) {
        let version = self.git(&["version"]);
        let mut numbers = version.split([' ', '.']).flat_map(str::parse);
        (numbers.next().unwrap(), numbers.next().unwrap())
    }

    /// Leaves nothing on PATH but the project's own programs.
    pub fn without_tools(self) -> Self {
        let bin = self.bin.clone();
        self.env("PATH", bin)
    }

    /// Makes a FIFO, a link to a device, a link loop, a folder and a huge file; returns their names.
    #[cfg(unix)]
    pub fn odd_files(&self) -> [&'static str; 5] {
        let mut mkfifo = self.command("mkfifo");
        mkfifo.arg("fifo");
        assert_eq!(self.finish(mkfifo, b"").code, 0);
        std::os::unix::fs::symlink("/dev/zero", self.path("device")).unwrap();
        std::os::unix::fs::symlink("loop", self.path("loop")).unwrap();
        std::fs::create_dir(self.path("folder")).unwrap();
        std::fs::File::create(self.path("huge")).unwrap().set_len(1 << 32).unwrap();
        ["fifo", "device", "loop", "folder", "huge"]
    }

    pub fn without_state(self) -> Self {
        self.block_state();
        self
    }

    /// Leaves hookbelt nowhere to keep state, by putting files in the way. This holds for root too.
    pub fn block_state(&self) {
        for cache in ["~/.cache", "~/Library", "~/AppData"] {
            let _ = std::fs::remove_dir_all(self.path(cache));
            self.write(cache, "");
        }
        #[cfg(unix)]
        {
            let user = std::os::unix::fs::MetadataExt::uid(&self.home.metadata().unwrap());
            std::fs::write(self.bin.with_file_name(format!("tmp/hookbelt-{user}")), "").unwrap();
        }
    }

    /// Overwrites everything that hookbelt remembers with rubbish.
    pub fn corrupt_state(&self) {
        let home = glob::Pattern::escape(self.home.to_str().unwrap());
        let files = glob::glob(&format!("{home}/**/hookbelt/**/sessions/*/*")).unwrap();
        let ruined = files.map(|file| std::fs::write(file.unwrap(), b"{\"\xff\0[").unwrap());
        assert!(ruined.count() > 0);
    }
}
