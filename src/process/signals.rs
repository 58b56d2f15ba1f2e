//! Passes an interruption on to the programs that are running. Each leads a process group of its
//! own, so a signal to ours would leave it running with no deadline.

use std::sync::Once;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};

/// The running groups, with 0 for a free place. A signal handler can take no lock.
static GROUPS: [AtomicI32; 32] = [const { AtomicI32::new(0) }; 32];

/// While it lives, the group ends when we are told to.
pub struct Following(Option<&'static AtomicI32>);

impl Following {
    #[expect(unsafe_code, reason = "std has no signal handlers")]
    pub fn new(group: u32) -> Self {
        static HANDLERS: Once = Once::new();
        HANDLERS.call_once(|| {
            for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGHUP] {
                // SAFETY: the handler only reads atomics and makes async-signal-safe calls.
                unsafe { libc::signal(signal, pass_on as *const () as libc::sighandler_t) };
            }
        });
        Self(
            GROUPS
                .iter()
                .find(|place| place.compare_exchange(0, group as i32, SeqCst, SeqCst).is_ok()),
        )
    }
}

impl Drop for Following {
    fn drop(&mut self) {
        self.0.inspect(|place| place.store(0, SeqCst));
    }
}

#[expect(unsafe_code, reason = "std cannot send signals")]
extern "C" fn pass_on(signal: libc::c_int) {
    // SAFETY: these calls are async-signal-safe, and take plain numbers.
    unsafe {
        for group in GROUPS.iter().map(|place| place.load(SeqCst)).filter(|group| *group > 0) {
            // Not SIGKILL: git has a lock file to remove.
            libc::killpg(group, libc::SIGTERM);
        }
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}
