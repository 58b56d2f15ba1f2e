//! Writing to, partitioning and formatting disks.

use super::{Guard, rules};
use crate::model::Level;
use crate::paths;
use crate::shell::{Access, Command, Effect, ParsedOptions, Word};

const DISKS: &[&str] = &[
    "sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "md", "dm-", "mapper/", "ada",
    "da0",
];
const OTHER_DEVICES: &[&str] = &[
    "null", "zero", "full", "random", "urandom", "std", "fd/", "tty", "pts/", "shm/", "cu.",
    "serial/", "tcp/", "udp/",
];
/// Programs that change the disk they are given, unless an argument from the second list says otherwise.
const DISK_TOOLS: &[(&[&str], &[&str])] = &[
    (
        &["mkfs", "mke2fs", "mkswap", "mkdosfs", "mkntfs", "newfs", "blkdiscard", "pvcreate"],
        &["-n"],
    ),
    (
        &["fdisk", "gdisk", "cfdisk", "sfdisk", "sgdisk", "parted"],
        &["-l", "--list", "-p", "--print", "print", "-d", "--dump"],
    ),
];
/// Programs that change the disk they are given only with one of these arguments.
const DISK_VERBS: &[(&str, &[&str])] = &[
    ("wipefs", &["-a", "--all", "-af", "-fa", "-o"]),
    ("cryptsetup", &["luksFormat", "erase", "luksErase"]),
    ("badblocks", &["-w", "-wsv", "-svw"]),
    ("nvme", &["format", "sanitize"]),
    ("hdparm", &["--security-erase", "--security-erase-enhanced"]),
];
const DISKUTIL_VERBS: &[&str] = &[
    "erasedisk", "erasevolume", "partitiondisk", "zerodisk", "randomdisk", "secureerase",
    "reformat", "deletecontainer", "deletevolume",
];
const DISK_CMDLETS: &[&str] =
    &["format-volume", "clear-disk", "remove-partition", "initialize-disk"];

/// Flags of these tools whose value is no device.
const DISK_TOOL_OPTIONS: &str = "L|label= t|type= U= b= E= O= m= i= d= key-file=";
/// What the name of a variable holds if it stands for a disk.
const DISK_HINTS: &[&str] = &["dev", "disk", "drive", "usb", "card"];
const IMAGES: &[&str] = &["img", "raw", "iso", "bin", "qcow2", "ext4"];

impl Guard<'_> {
    pub(super) fn check_disk_tool(&mut self, command: &Command) {
        let program = command.program.split(['.', '_']).next().unwrap_or_default();

        let changes_operand = DISK_TOOLS
            .iter()
            .any(|(it, safe)| it.contains(&program) && !command.has_any_arg(safe))
            || DISK_VERBS.iter().any(|(it, verbs)| *it == program && command.has_any_arg(verbs));
        let names_disk = || command.args.iter().any(|arg| may_be_disk(&arg.text));
        if erases_a_disk(command, program) || (changes_operand && names_disk()) {
            self.report(&rules::WRITE_DISK, command, "erase what is on the disk");
        } else if changes_operand {
            let operands = ParsedOptions::read(&command.args, DISK_TOOL_OPTIONS).operands;
            if !operands.iter().any(|word| is_image(word))
                && let Some(unknown) = operands.iter().find(|word| !word.known)
            {
                self.ask_about_disk(command, unknown);
            }
        }
    }

    pub(super) fn check_disk_write(&mut self, command: &Command, effect: &Effect) {
        let (shreds, word) = (command.program == "shred", &effect.word);
        if effect.kind != Access::Write && !shreds {
            return;
        }
        let is_disk = if command.program == "dd" { may_be_disk } else { is_disk };
        if is_disk(&word.text)
            || effect.path.as_ref().is_some_and(|it| is_disk(&paths::slashed(it)))
        {
            self.report(&rules::WRITE_DISK, command, format!("overwrite the disk {}", word.text));
        } else if shreds {
            self.report(&rules::SHRED, command, format!("destroy {} beyond recovery", word.text));
        } else if command.program == "dd" && !word.known && is_named_like_disk(word) {
            self.ask_about_disk(command, word);
        }
    }

    fn ask_about_disk(&mut self, command: &Command, unknown: &Word) {
        let harm = format!("erase {}, which may be a disk", unknown.text);
        self.report_as(Level::Ask, &rules::WRITE_DISK, command, harm);
    }
}

/// The programs that have a way of their own to name a disk.
fn erases_a_disk(command: &Command, program: &str) -> bool {
    let mut args = command.args.iter().map(|arg| arg.text.to_ascii_lowercase());
    match program {
        "diskutil" => args.any(|arg| DISKUTIL_VERBS.contains(&arg.as_str())),
        "format" => args.any(|arg| matches!(arg.trim_end_matches('\\').as_bytes(), [_, b':'])),
        "diskpart" => command.stdin.as_ref().is_none_or(|script| {
            let text = script.text.to_lowercase();
            !script.known || ["clean", "format", "delete"].iter().any(|verb| text.contains(verb))
        }),
        "ddrescue" => is_disk(ParsedOptions::read(&command.args, "").operand(1)),
        _ => DISK_CMDLETS.contains(&program) && !command.is_what_if(),
    }
}

fn is_image(word: &Word) -> bool {
    word.text.rsplit_once('.').is_some_and(|(_, kind)| IMAGES.contains(&kind))
}

fn is_named_like_disk(word: &Word) -> bool {
    let name = word.text.to_ascii_lowercase();
    !name.contains(['/', '.']) && DISK_HINTS.iter().any(|hint| name.contains(hint))
}

/// Logical volumes have any name, so a disk tool's device counts unless it is known to be none.
fn may_be_disk(path: &str) -> bool {
    let is_other = |name: &str| OTHER_DEVICES.iter().any(|start| name.starts_with(start));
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
