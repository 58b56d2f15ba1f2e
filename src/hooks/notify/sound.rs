//! Plays the system's notification sound.

#[cfg(not(windows))]
pub use players::*;
#[cfg(windows)]
pub use windows::*;

#[cfg(not(windows))]
mod players {
    use std::path::Path;

    use anyhow::{Context, Result, ensure};

    use crate::hooks::notify::channel::HELPER_DEADLINE;
    use crate::hooks::notify::surroundings;
    use crate::process::{self, Job};

    /// Its name in freedesktop sound themes.
    pub const THEME_SOUND: &str = "complete";
    const THEME_FILE: &str = "/usr/share/sounds/freedesktop/stereo/complete.oga";

    const PLAYERS: &[(&str, &[&str])] = &[
        ("afplay", &["/System/Library/Sounds/Glass.aiff"]),
        ("canberra-gtk-play", &["--id", THEME_SOUND]),
        ("pw-play", &[THEME_FILE]),
        ("paplay", &[THEME_FILE]),
    ];

    fn player() -> Option<Job> {
        let has_its_file =
            |words: &[&str]| !words[0].starts_with('/') || Path::new(words[0]).exists();
        let mut usable = PLAYERS.iter().filter(|(_, words)| has_its_file(words));
        usable.find_map(|(name, words)| {
            Some(Job::new(&process::find_on_path(name).ok()?).args(*words))
        })
    }

    pub fn can_play() -> bool {
        !surroundings::is_remote() && player().is_some()
    }

    pub fn play() -> Result<()> {
        let player = player().context("no program that plays sounds is installed")?;
        let finished = player.timeout(HELPER_DEADLINE).run()?;
        ensure!(finished.succeeded(), "the sound player failed: {}", finished.output());
        Ok(())
    }
}

#[cfg(windows)]
mod windows {
    use std::time::Duration;

    use anyhow::{Result, ensure};
    use windows_sys::Win32::System::Diagnostics::Debug::MessageBeep;
    use windows_sys::Win32::UI::WindowsAndMessaging::MB_ICONINFORMATION;

    pub fn can_play() -> bool {
        !crate::hooks::notify::surroundings::is_remote()
    }

    #[expect(unsafe_code, reason = "std cannot play a sound")]
    pub fn play() -> Result<()> {
        // SAFETY: the call takes a plain number.
        let is_queued = unsafe { MessageBeep(MB_ICONINFORMATION) } != 0;
        ensure!(is_queued, "cannot play a sound: {}", std::io::Error::last_os_error());
        // The sound is only queued, and must not end with this process.
        std::thread::sleep(Duration::from_secs(2));
        Ok(())
    }
}
