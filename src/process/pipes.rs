//! Feeds a program and gathers its output, without ever waiting on one pipe alone.

use std::process::{ChildStderr, ChildStdin, ChildStdout};

pub use system::Pipes;

/// The pipe to a program's input with what is to go into it, and the pipes of its output.
pub type Ends = (Option<(ChildStdin, Vec<u8>)>, Option<ChildStdout>, Option<ChildStderr>);

/// What a program printed to its output, and to its error output.
pub type Printed = [Vec<u8>; 2];

#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    Moving,
    Quiet,
    /// Both outputs have ended.
    Closed,
}

/// Threads would do here too, but starting three costs half as much as a whole hook call.
#[cfg(unix)]
mod system {
    use std::fs::File;
    use std::io::{self, ErrorKind, Read, Write};
    use std::os::fd::OwnedFd;
    use std::time::Duration;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    use super::{Ends, Flow, Printed};

    pub struct Pipes {
        input: Option<(File, Vec<u8>)>,
        written: usize,
        outputs: [Option<File>; 2],
    }

    impl Pipes {
        pub fn new((input, stdout, stderr): Ends) -> io::Result<Self> {
            let open = |pipe: OwnedFd| -> io::Result<File> {
                rustix::io::ioctl_fionbio(&pipe, true)?;
                Ok(pipe.into())
            };
            let input = input.map(|(pipe, bytes)| open(pipe.into()).map(|pipe| (pipe, bytes)));
            let outputs = [stdout.map(OwnedFd::from), stderr.map(OwnedFd::from)];
            let [stdout, stderr] = outputs.map(|pipe| pipe.map(open).transpose());
            Ok(Self { input: input.transpose()?, written: 0, outputs: [stdout?, stderr?] })
        }

        pub fn pump(&mut self, printed: &mut Printed, patience: Duration) -> Flow {
            const MAX_AT_ONCE: u64 = 1 << 20;
            self.feed();
            if self.outputs.iter().all(Option::is_none) && self.input.is_none() {
                return Flow::Closed;
            }
            let writable = self.input.iter().map(|(pipe, _)| PollFd::new(pipe, PollFlags::OUT));
            let readable =
                self.outputs.iter().flatten().map(|pipe| PollFd::new(pipe, PollFlags::IN));
            let mut waits: Vec<_> = writable.chain(readable).collect();
            if poll(&mut waits, Timespec::try_from(patience).ok().as_ref()) == Ok(0) {
                return Flow::Quiet;
            }
            for (pipe, bytes) in self.outputs.iter_mut().zip(printed) {
                pipe.take_if(|pipe| match pipe.take(MAX_AT_ONCE).read_to_end(bytes) {
                    Ok(length) => (length as u64) < MAX_AT_ONCE,
                    Err(error) => error.kind() != ErrorKind::WouldBlock,
                });
            }
            Flow::Moving
        }

        /// Closes the input once all is written. A program may also rightly exit without reading.
        fn feed(&mut self) {
            self.input.take_if(|(pipe, bytes)| match pipe.write(&bytes[self.written..]) {
                Ok(length) => {
                    self.written += length;
                    self.written == bytes.len()
                }
                Err(error) => {
                    !matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
                }
            });
        }
    }
}

/// Windows cannot wait on several anonymous pipes at once.
#[cfg(not(unix))]
mod system {
    use std::io::{self, Read, Write};
    use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
    use std::thread;
    use std::time::Duration;

    use super::{Ends, Flow, Printed};

    /// Which output, and a piece of it.
    type Chunk = (usize, Vec<u8>);

    pub struct Pipes(Receiver<Chunk>);

    impl Pipes {
        pub fn new((input, stdout, stderr): Ends) -> io::Result<Self> {
            if let Some((mut pipe, bytes)) = input {
                // A program may rightly exit without reading.
                thread::Builder::new().spawn(move || pipe.write_all(&bytes))?;
            }
            let (sender, chunks) = mpsc::sync_channel(16);
            forward(stdout, 0, sender.clone());
            forward(stderr, 1, sender);
            Ok(Self(chunks))
        }

        pub fn pump(&mut self, printed: &mut Printed, patience: Duration) -> Flow {
            match self.0.recv_timeout(patience) {
                Ok((output, chunk)) => {
                    printed[output].extend(chunk);
                    Flow::Moving
                }
                Err(RecvTimeoutError::Timeout) => Flow::Quiet,
                Err(RecvTimeoutError::Disconnected) => Flow::Closed,
            }
        }
    }

    fn forward(pipe: Option<impl Read + Send + 'static>, output: usize, to: SyncSender<Chunk>) {
        let Some(mut pipe) = pipe else { return };
        thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(length @ 1..) = pipe.read(&mut buffer) {
                if to.send((output, buffer[..length].to_vec())).is_err() {
                    break;
                }
            }
        });
    }
}
