//! A program that no table lists may be a wrapper all the same, as in `with-env rm -rf ~`.
//! Its arguments are taken for a command only from where they plainly are one.

use super::table::{PROGRAMS, interpreter};
use super::{databases, wrappers};
use crate::paths;
use crate::shell::machine::Machine;
use crate::shell::model::{
    Command, Dialect, POSIX_SHELLS, ParsedOptions, Word, program_name, split_folder,
};

/// How many arguments of its own a wrapper may have.
const MAX_OWN_ARGUMENTS: usize = 12;

/// Programs that wrap nothing, and are in no other table, but that a wrapper may well start.
const OTHER_PROGRAMS: &[&str] = &[
    "git", "find", "fd", "chmod", "chown", "cmd", "pwsh", "powershell", "xargs", "robocopy",
    "remove-item", "cargo", "make", "just", "pip", "pip3", "gem", "composer", "dotnet", "mvn",
    "mvnw", "gradle", "gradlew", "terraform", "tofu", "terragrunt", "pulumi", "cdk", "helm", "az",
    "vercel", "netlify", "firebase", "flyctl", "supabase", "dropdb", "pg_restore", "mysqladmin",
    "mongorestore", "rails", "rake", "mix", "alembic", "django-admin", "manage.py", "artisan",
    "flyway", "liquibase", "knex", "drizzle-kit", "twine", "aliyun", "ossutil", "s3cmd", "tccli",
    "systemctl", "pkill", "killall", "taskkill", "mkfs", "wipefs", "fdisk", "parted", "diskutil",
    "sequelize", "typeorm", "flask", "diesel", "sqlx", "dbmate", "pscale", "cdktf", "serverless",
    "sls", "sst", "amplify", "kubeadm", "k3d", "minikube", "eksctl", "kops", "hcloud", "azcopy",
    "doctl", "azd", "fly", "glab", "crontab", "zfs", "zpool", "lerna", "changeset", "vsce", "flit",
    "maturin", "nuget", "flutter",
];

/// Programs and subcommands after which the words are text or names.
const NAMING_WORDS: &[&str] = &[
    "echo", "printf", "print", "say", "man", "help", "explain", "which", "search", "install",
    "uninstall", "reinstall", "upgrade", "add", "remove",
];
/// More such programs.
const NAMING_PROGRAMS: &[&str] = &[
    "title", "espeak", "logger", "notify-send", "figlet", "cowsay", "banner", "yes", "info",
    "tldr", "cheat", "whatis", "apropos", "whereis", "where", "type", "hash", "ls", "stat", "file",
    "wc", "du", "pgrep", "pidof", "ps", "for", "apt", "apt-get", "dnf", "yum", "apk", "pacman",
    "brew", "choco", "scoop", "winget", "go", "hookbelt", "claude", "codex", "gemini",
];
const NAMING_CMDLETS: &[&str] = &["write-", "get-", "out-", "test-", "read-", "format-"];

/// Names of programs that, among arguments, are more often a subcommand of another meaning.
const ORDINARY_WORDS: &[&str] = &[
    "fmt", "view", "diff", "patch", "tree", "join", "look", "fold", "expand", "column", "paste",
    "delta", "trash", "http", "https", "exec", "call", "command", "builtin", "env", "time",
    "watch", "script", "screen", "arch", "nice", "ex",
];
/// These may be either: `ipfs files rm -r /photos` deletes nothing on this machine.
const FILE_VERBS: &[&str] = &[
    "rm", "rd", "del", "rmdir", "unlink", "cp", "mv", "ln", "cat", "head", "tail", "more", "touch",
    "truncate", "sort", "cut", "find", "zip", "chmod", "chown",
];

/// Flags whose value is commonly shell code.
const CODE_FLAGS: &[&str] = &["-c", "--command", "--cmd", "--exec", "--run"];

pub(super) fn follow(machine: &mut Machine, command: &Command) -> Option<Word> {
    let program = command.program.as_str();
    let is_naming_cmdlet = command.dialect == Dialect::PowerShell
        && NAMING_CMDLETS.iter().any(|verb| program.starts_with(verb));
    if command.args.len() < 2
        || is_naming_cmdlet
        || NAMING_WORDS.contains(&program)
        || NAMING_PROGRAMS.contains(&program)
        || is_known(program)
    {
        return None;
    }
    arguments(machine, &command.args, command.stdin.as_ref())
}

/// Follows the command that plainly stands in `args`, if one does.
pub(super) fn arguments(
    machine: &mut Machine,
    args: &[Word],
    stdin: Option<&Word>,
) -> Option<Word> {
    for (at, pair) in args.windows(2).enumerate().take(MAX_OWN_ARGUMENTS + 1) {
        let (word, next) = (pair[0].text.as_str(), &pair[1]);
        // As in `shellcheck -s bash deploy.sh`.
        let names_language = || {
            let follows_flag =
                args[..at].last().is_some_and(|it| it.text.starts_with('-') && it.text != "--");
            follows_flag && !next.text.starts_with('-') && is_interpreter(&program_name(word))
        };
        if NAMING_WORDS.contains(&word) || names_language() {
            break;
        } else if is_plainly_command(machine, word, &args[at + 1..]) {
            return Some(machine.start(args[at..].to_vec(), stdin.cloned()));
        } else if CODE_FLAGS.contains(&word)
            && next.text.split_once(' ').is_some_and(|(name, _)| name == "cd" || is_known(name))
        {
            return Some(machine.isolated(|it| it.execute(next, Dialect::Bash, stdin)));
        }
    }
    None
}

fn is_plainly_command(machine: &Machine, name: &str, args: &[Word]) -> bool {
    let folder = split_folder(name).0.to_ascii_lowercase();
    let may_hold_programs = matches!(folder.as_str(), "" | "./" | ".\\")
        || folder.contains("bin")
        || folder.contains("scripts");
    if name.starts_with('-') || name.contains([' ', '=']) || !may_hold_programs {
        return false;
    }
    let program = program_name(name);
    if !FILE_VERBS.contains(&program.as_str()) {
        return !ORDINARY_WORDS.contains(&program.as_str()) && is_known(&program);
    }
    let options = ParsedOptions::read(args, "r|R|recursive f|force");
    (options.has("recursive") && options.has("force"))
        || options
            .operands
            .iter()
            .any(|it| it.text.eq_ignore_ascii_case("/s") || is_local_file(machine, it))
}

fn is_local_file(machine: &Machine, word: &Word) -> bool {
    machine.path(word).is_some_and(|path| {
        let is_near = [machine.home, machine.cwd.as_deref()]
            .into_iter()
            .flatten()
            .any(|it| path.starts_with(it));
        let is_spelt_as_path = word.text.contains(['.', '/', '\\']) && !word.text.contains("://");
        word.glob || (is_near && is_spelt_as_path) || paths::exists(&path)
    })
}

fn is_known(program: &str) -> bool {
    OTHER_PROGRAMS.contains(&program)
        || program.starts_with("mkfs.")
        || wrappers::is_wrapper(program)
        || databases::CLIENTS.contains(&program)
        || is_interpreter(program)
        || PROGRAMS.iter().any(|(names, ..)| names.contains(&program))
}

fn is_interpreter(program: &str) -> bool {
    POSIX_SHELLS.contains(&program) || interpreter(program).is_some()
}
