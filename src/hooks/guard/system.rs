//! Harm to the machine itself: disks, permissions, fork bombs, and code that nobody has read.

use std::path::Path;

use super::places::{self, Landmarks, Target};
use super::{Guard, rules};
use crate::project::paths;
use crate::shell::{Access, Command, Effect, Options, Word, among};

const DISKS: &[&str] = &[
    "sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "md", "dm-", "mapper/", "ada",
    "da0",
];
const OTHER_DEVICES: &str =
    "null zero full random urandom std fd/ tty pts/ shm/ cu. serial/ tcp/ udp/";
/// Programs that change the disk they are given, unless an argument from the second list says otherwise.
const DISK_TOOLS: &[(&str, &str)] = &[
    ("mkfs mke2fs mkswap mkdosfs mkntfs newfs blkdiscard pvcreate", "-n"),
    ("fdisk gdisk cfdisk sfdisk sgdisk parted", "-l --list -p --print print -d --dump"),
];
/// Programs that change the disk they are given only with one of these arguments.
const DISK_VERBS: &[(&str, &str)] = &[
    ("wipefs", "-a --all -af -fa -o"),
    ("cryptsetup", "luksFormat erase luksErase"),
    ("badblocks", "-w -wsv -svw"),
    ("nvme", "format sanitize"),
    ("hdparm", "--security-erase --security-erase-enhanced"),
];
const DISKUTIL_VERBS: &str = "erasedisk erasevolume partitiondisk zerodisk randomdisk secureerase reformat deletecontainer deletevolume";
const DISK_CMDLETS: &str = "format-volume clear-disk remove-partition initialize-disk";

impl Guard<'_> {
    pub(super) fn check_system(&mut self, command: &Command) {
        if command.forks_itself {
            self.report(
                &rules::FORK_BOMB,
                command,
                "start copies of itself until the machine stalls",
            );
        }
        if command.runs_download {
            self.report(&rules::RUN_DOWNLOAD, command, "run downloaded code that nobody has read");
        }
        if command.runs_input {
            self.report(
                &rules::RUN_INPUT,
                command,
                "run its input as commands, which cannot be checked",
            );
        }
        if changes_disk(command) {
            self.report(&rules::WRITE_DISK, command, "erase what is on the disk");
        }
    }

    pub(super) fn check_disk_write(&mut self, command: &Command, effect: &Effect) {
        let shreds = command.program == "shred";
        if effect.kind != Access::Write && !shreds {
            return;
        }
        let is_disk = if command.program == "dd" { may_be_disk } else { is_disk };
        if is_disk(&effect.word.text)
            || effect.path.as_ref().is_some_and(|path| is_disk(&paths::slashed(path)))
        {
            self.report(
                &rules::WRITE_DISK,
                command,
                format!("overwrite the disk {}", effect.word.text),
            );
        } else if shreds {
            self.report(
                &rules::SHRED,
                command,
                format!("destroy {} beyond recovery", effect.word.text),
            );
        }
    }

    pub(super) fn check_permissions(&mut self, command: &Command, effect: &Effect) {
        let recursive = effect.recursive || effect.word.text.contains("**");
        let (Access::Adjust, true, Some(path)) = (effect.kind, recursive, &effect.path) else {
            return;
        };
        let target = Target::new(command, &effect.word, path);
        let Landmarks { root, home, .. } = self.landmarks();
        let is_home =
            |home: &Path| target.swallows(home) || (target.base == home && target.is_search());
        let is_own = (places::is_within(&target.base, root) && root.parent().is_some())
            || (target.base != *path && self.is_temporary(&target.base));
        if home.as_deref().is_some_and(is_home) || (places::is_system(&target.base) && !is_own) {
            let folder = self.project.show(&target.base);
            let harm = format!("change the permissions of everything in {folder}");
            self.report(&rules::RECURSIVE_PERMISSIONS, command, harm);
        }
    }
}

fn changes_disk(command: &Command) -> bool {
    let program = command.program.split(['.', '_']).next().unwrap_or_default();
    let names_disk = || command.args.iter().any(|Word { text, .. }| may_be_disk(text));
    let given = |words| command.args.iter().any(|arg| among(words, &arg.text));
    match program {
        "diskutil" => has_any(command, DISKUTIL_VERBS),
        "format" => command
            .args
            .iter()
            .any(|arg| matches!(arg.text.trim_end_matches('\\').as_bytes(), [_, b':'])),
        "diskpart" => command.stdin.as_ref().is_none_or(|script| {
            !script.known
                || ["clean", "format", "delete"]
                    .iter()
                    .any(|verb| script.text.to_lowercase().contains(verb))
        }),
        "ddrescue" => Options::read(&command.args, "")
            .operands
            .get(1)
            .is_some_and(|target| is_disk(&target.text)),
        _ if among(DISK_CMDLETS, program) => {
            !Options::cmdlet(&command.args, "wi|whatif").has("whatif")
        }
        _ => {
            DISK_TOOLS
                .iter()
                .any(|(names, harmless)| among(names, program) && !given(harmless) && names_disk())
                || DISK_VERBS
                    .iter()
                    .any(|(names, verbs)| among(names, program) && given(verbs) && names_disk())
        }
    }
}

/// Logical volumes have any name, so a disk tool's device counts unless it is known to be none.
fn may_be_disk(path: &str) -> bool {
    let is_other = |name: &str| OTHER_DEVICES.split(' ').any(|start| name.starts_with(start));
    is_disk(path) || path.strip_prefix("/dev/").is_some_and(|name| !is_other(name))
}

fn is_disk(path: &str) -> bool {
    let device = path.strip_prefix("/dev/").is_some_and(|name| {
        name.starts_with('$') || DISKS.iter().any(|disk| name.starts_with(disk))
    });
    let raw = path.strip_prefix(r"\\.\").or(path.strip_prefix("//./"));
    device
        || raw.is_some_and(|name| {
            name.to_ascii_lowercase().starts_with("physicaldrive") || name.ends_with(':')
        })
}

fn has_any(command: &Command, lower_case_words: &str) -> bool {
    command.args.iter().any(|arg| among(lower_case_words, &arg.text.to_ascii_lowercase()))
}
