//! Where `git status` takes seconds, a scan covers less for a while.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::store::step::now;

const SLOW_SCAN: Duration = Duration::from_secs(3);
const RETRY_FULL_SCAN_AFTER: Duration = Duration::from_secs(60 * 60);

/// How many scans in a row were slow, and when the last of them was.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(in crate::store) struct Pace {
    pub(super) slow_scans: u8,
    at: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::store) enum ScanDepth {
    Full,
    TrackedFiles,
    NoScan,
}

impl ScanDepth {
    pub(super) fn warning(self) -> Option<String> {
        let files = match self {
            Self::Full => return None,
            Self::TrackedFiles => "untracked files",
            Self::NoScan => "files",
        };
        Some(format!(
            "`git status` takes seconds here, so for an hour checkpoints leave out {files} that no \
             command names. `git config core.fsmonitor true` may help"
        ))
    }
}

impl Pace {
    /// One slow scan may only have met a cold disk.
    pub fn depth(self) -> ScanDepth {
        match self.slow_scans {
            0..2 => ScanDepth::Full,
            2..4 => ScanDepth::TrackedFiles,
            _ => ScanDepth::NoScan,
        }
    }

    /// After a slow scan that is not worth trying twice.
    pub(super) fn one_depth_less(self) -> Self {
        Self { slow_scans: self.slow_scans.next_multiple_of(2), ..self }
    }

    pub fn or_retry(self) -> Self {
        let is_old = now().saturating_sub(self.at) > RETRY_FULL_SCAN_AFTER.as_micros() as u64;
        if is_old { Self::default() } else { self }
    }

    /// A quick scan wipes out a single slow one, and does not bring back a deeper kind of scan.
    pub(super) fn after_scan(self, took: Duration) -> Self {
        match took > SLOW_SCAN {
            true => Self { slow_scans: self.slow_scans + 1, at: now() },
            false => Self { slow_scans: self.slow_scans & !1, ..self },
        }
    }
}
