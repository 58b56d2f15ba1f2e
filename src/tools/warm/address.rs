//! Where a tool's supervisor is found: a socket in a folder that only this user can enter.

use std::fs::{self, File};
#[cfg(unix)]
pub use std::os::unix::net::{UnixListener as Listener, UnixStream as Stream};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{io, process, thread};

use anyhow::{Context, Result};
#[cfg(windows)]
pub use uds_windows::{UnixListener as Listener, UnixStream as Stream};

use super::WarmTool;
use super::node::SCRIPTS;
use crate::{files, state};

pub struct Address {
    folder: PathBuf,
    name: String,
}

impl Address {
    pub fn of(checkout: &Path, tool: WarmTool) -> Result<Self> {
        // Another version may speak differently, so it has its own supervisor.
        let name = state::digest((checkout, tool.name(), env!("CARGO_PKG_VERSION"), SCRIPTS));
        Ok(Self { folder: state::cache_folder()?.join("warm"), name })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn connect(&self) -> Result<Stream> {
        Ok(self.at_socket("socket", Stream::connect)?)
    }

    /// Fails where no supervisor could listen, which spares every edit the wait for one.
    pub fn try_out(&self) -> Result<()> {
        let extension = process::id().to_string();
        let bound = self.at_socket(&extension, Listener::bind).map(drop);
        let _ = fs::remove_file(self.file(&extension));
        Ok(bound?)
    }

    /// Makes this process the supervisor, unless there is one. It stays so while it holds the file.
    pub fn claim(&self) -> Result<(Listener, File)> {
        let lock = File::create(self.file("lock"))?;
        // The last one may be on its way out.
        let is_ours = |_: &u32| {
            lock.try_lock().inspect_err(|_| thread::sleep(Duration::from_millis(20))).is_ok()
        };
        (0..10).find(is_ours).context("another supervisor is running")?;
        let _ = fs::remove_file(self.file("socket"));
        files::replace(&self.file("pid"), process::id().to_string().as_bytes())?;
        Ok((self.at_socket("socket", Listener::bind)?, lock))
    }

    pub fn owner(&self) -> Option<u32> {
        files::read_text(&self.file("pid")).ok()??.parse().ok()
    }

    /// Frees the address. A supervisor that still runs notices, and ends.
    pub fn abandon(&self) {
        for extension in ["socket", "pid", "lock"] {
            let _ = fs::remove_file(self.file(extension));
        }
    }

    fn file(&self, extension: &str) -> PathBuf {
        self.folder.join(&self.name).with_extension(extension)
    }

    /// A socket's path may have about 100 bytes. Linux has a short name for any open folder.
    fn at_socket<T>(&self, extension: &str, open: fn(PathBuf) -> io::Result<T>) -> io::Result<T> {
        let path = self.file(extension);
        #[cfg(target_os = "linux")]
        if path.as_os_str().len() > 100 {
            let folder = File::open(&self.folder)?;
            let descriptor = std::os::fd::AsRawFd::as_raw_fd(&folder);
            return open(format!("/proc/self/fd/{descriptor}/{}.{extension}", self.name).into());
        }
        open(path)
    }
}
