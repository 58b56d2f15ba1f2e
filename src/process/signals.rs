//! What happens when we are interrupted, or crash. The programs that are running are ended too:
//! each leads a process group of its own, and would go on with no deadline.

use std::ffi::{CString, c_char};
use std::os::unix::ffi::OsStringExt;
use std::ptr;
use std::sync::Once;
use std::sync::atomic::{AtomicI32, AtomicPtr, Ordering::SeqCst};

/// The running groups, with 0 for a free place. A signal handler can take no lock.
static GROUPS: [AtomicI32; 32] = [const { AtomicI32::new(0) }; 32];

/// The command line that replaces us after a crash, as `execv` takes it.
static AFTER_CRASH: AtomicPtr<*const c_char> = AtomicPtr::new(ptr::null_mut());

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

/// If we crash, as when the stack or the memory runs out, a new hookbelt with these `arguments`
/// takes our place. A signal handler itself can neither allocate nor trust what is in memory.
#[expect(unsafe_code, reason = "std has no signal handlers")]
pub fn restart_after_crash(arguments: &[&str]) {
    // Every call comes here twice, and following that link would cost it a few percent.
    let link = cfg!(target_os = "linux").then(|| "/proc/self/exe".into());
    let Some(ourselves) = link.or_else(|| std::env::current_exe().ok()) else { return };
    let words = arguments.iter().map(|word| word.as_bytes().to_vec());
    let words = [ourselves.into_os_string().into_vec()].into_iter().chain(words);
    let words = words.map(|word| CString::new(word).unwrap_or_default().into_raw().cast_const());
    let command_line = Vec::from_iter(words.chain([ptr::null()])).leak();
    if !AFTER_CRASH.swap(command_line.as_mut_ptr(), SeqCst).is_null() {
        return;
    }
    // SAFETY: all zeros are a valid `sigaction`, and the handler makes only async-signal-safe calls.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = restart as *const () as libc::sighandler_t;
        // std gives each thread a spare stack for this.
        action.sa_flags = libc::SA_ONSTACK;
        for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGABRT] {
            libc::sigaction(signal, &action, ptr::null_mut());
        }
    }
}

#[expect(unsafe_code, reason = "std's exec allocates")]
extern "C" fn restart(signal: libc::c_int) {
    end_groups();
    let command_line = AFTER_CRASH.load(SeqCst);
    // SAFETY: it was set before this handler, is never freed, and ends in a null pointer.
    unsafe { libc::execv(*command_line, command_line) };
    pass_on(signal);
}

#[expect(unsafe_code, reason = "std cannot send signals")]
fn end_groups() {
    for group in GROUPS.iter().map(|place| place.load(SeqCst)).filter(|group| *group > 0) {
        // SAFETY: it is async-signal-safe. Not SIGKILL: git has a lock file to remove.
        unsafe { libc::killpg(group, libc::SIGTERM) };
    }
}

#[expect(unsafe_code, reason = "std cannot send signals")]
extern "C" fn pass_on(signal: libc::c_int) {
    end_groups();
    // SAFETY: these calls are async-signal-safe, and take plain numbers.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}
