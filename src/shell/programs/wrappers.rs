//! Programs that run the command in their arguments.

use super::{among, shells};
use crate::shell::machine::Machine;
use crate::shell::{Command, Dialect, Options, Word, bash};

struct Wrapper {
    names: &'static str,
    /// The subcommands that wrap, if the program has subcommands.
    verbs: &'static str,
    /// Three flag names have a meaning: `chdir`, `command` (shell code) and `inert` (runs nothing).
    options: &'static str,
    /// How many operands come before the command.
    operands: usize,
    runs: Runs,
}

#[derive(Clone, Copy, PartialEq)]
enum Runs {
    Words,
    /// A builtin, so that `cd` lasts.
    InThisShell,
    /// The words are joined and given to a shell.
    Code,
    RemoteWords,
    RemoteCode,
}

const fn plain(names: &'static str, options: &'static str) -> Wrapper {
    Wrapper { names, verbs: "", options, operands: 0, runs: Runs::Words }
}

const CONTAINER_OPTIONS: &str = "e|env= env-file= u|user= w|workdir= v|volume= p|publish= name= network= mount= \
    entrypoint= platform= l|label= m|memory= cpus= gpus= h|hostname= add-host= restart= index= f|file= \
    project-name= profile= context= H|host=";

const WRAPPERS: &[Wrapper] = &[
    plain(
        "sudo doas gsudo run0 pkexec",
        "u|user= g|group= h|host= p|prompt= C|close-from= D|chdir= R|chroot= r|role= t|type= T|command-timeout= \
         U|other-user= l|list|inert",
    ),
    plain("env", "u|unset= C|chdir= S|split-string= P= a|argv0="),
    Wrapper { runs: Runs::InThisShell, ..plain("command builtin", "v|V|inert") },
    Wrapper { runs: Runs::InThisShell, ..plain("call", "") },
    plain("exec", "a="),
    plain(
        "nohup setsid busybox toybox unbuffer chronic winpty noglob nocorrect cross-env valgrind torsocks",
        "",
    ),
    plain("proxychains proxychains4 fakeroot firejail eatmydata", "f="),
    plain("time", "f|format= o|output="),
    plain("nice ionice", "n|adjustment= c|class= classdata="),
    plain("stdbuf", "i|input= o|output= e|error="),
    plain("caffeinate", "t= w="),
    plain("strace ltrace", "e= o= p= s= u= E= P="),
    plain("xvfb-run", "n|server-num= s|server-args= e|error-file= f|auth-file="),
    plain("systemd-run", "u|unit= p|property= E|setenv= uid= gid= working-directory|chdir="),
    plain("npx bunx pnpx uvx", "p|package= c|call|command= from= with= python="),
    plain("dotenv", "e= v= c?"),
    Wrapper { operands: 1, ..plain("timeout gtimeout", "k|kill-after= s|signal=") },
    Wrapper { operands: 1, ..plain("taskset chrt chroot", "") },
    Wrapper { operands: 1, ..plain("flock", "w|timeout= E|conflict-exit-code= c|command=") },
    Wrapper {
        verbs: "new new-session new-window split-window",
        runs: Runs::Code,
        ..plain("tmux", "s= n= t= c|chdir= e= x= y=")
    },
    plain("screen", "S= t= c="),
    Wrapper { operands: 2, ..plain("su script", "c|command= s|shell= g|group=") },
    plain("runuser", "c|command= u|user= g|group="),
    plain("nix-shell", "run|command= p="),
    Wrapper { runs: Runs::Code, ..plain("watch", "n|interval= d|differences? q|equexit=") },
    Wrapper {
        verbs: "exec dlx x",
        ..plain("npm pnpm yarn bun", "package= c|call|command= F|filter= w|workspace= C|dir|chdir=")
    },
    Wrapper {
        verbs: "run exec",
        ..plain(
            "uv poetry pipenv pdm hatch rye pixi conda mamba micromamba bundle asdf",
            "n|name= p|python= with= extra= group= package= project= env-file= directory|chdir=",
        )
    },
    Wrapper { verbs: "exec", operands: 1, ..plain("direnv aws-vault mise", "") },
    Wrapper {
        operands: 1,
        runs: Runs::RemoteCode,
        ..plain("ssh", "b= c= D= E= e= F= I= i= J= L= l= m= O= o= p= Q= R= S= W= w=")
    },
    Wrapper { runs: Runs::RemoteWords, ..plain("wsl", "d|distribution= u|user= cd= l|list|inert") },
    Wrapper {
        verbs: "exec run",
        operands: 1,
        runs: Runs::RemoteWords,
        ..plain("docker podman nerdctl docker-compose podman-compose", CONTAINER_OPTIONS)
    },
    Wrapper {
        verbs: "exec",
        operands: 1,
        runs: Runs::RemoteWords,
        ..plain("kubectl oc", "n|namespace= c|container= context= kubeconfig=")
    },
];

pub(super) fn follow(machine: &mut Machine, command: &Command, index: usize) -> Option<Word> {
    // A malformed assignment, as in `my-name=1 make`, is read as `env` would read it.
    let name =
        if command.name.known && command.program.contains('=') { "env" } else { &command.program };
    let wrapper = WRAPPERS.iter().find(|wrapper| among(wrapper.names, name))?;
    let (first, mut rest) = Options::leading(&command.args, wrapper.options);
    let mut options = vec![first];
    // Flags may follow each word that stands before the command.
    let mut skip = |rest: &mut &'_ [Word]| {
        let at = command.args.len() - rest.len();
        let (more, after) = Options::leading(command.args.get(at + 1..)?, wrapper.options);
        options.push(more);
        *rest = &rest[rest.len() - after.len()..];
        Some(command.args[at].text.as_str())
    };
    if !wrapper.verbs.is_empty() {
        let verb = skip(&mut rest).and_then(|verb| {
            if among("compose container", verb) { skip(&mut rest) } else { Some(verb) }
        })?;
        among(wrapper.verbs, verb).then_some(())?;
    }
    for _ in 0..wrapper.operands {
        skip(&mut rest);
    }
    // A look-up takes only names, so with flags after them it is safer read as a call.
    if options.iter().any(|options| options.has("inert"))
        && !rest.iter().any(|word| word.text.starts_with('-'))
    {
        return None;
    }
    let value = |name| options.iter().find_map(|options| options.value(name));
    if wrapper.runs == Runs::InThisShell {
        return Some(machine.nested(|machine| machine.call(rest.to_vec(), command.stdin.clone())));
    }
    Some(machine.isolated(|machine| {
        if let Some(dir) = value("chdir") {
            machine.change_dir(dir);
        }
        if matches!(wrapper.runs, Runs::RemoteWords | Runs::RemoteCode) {
            (machine.context.remote, machine.cwd) = (true, None);
        }
        let calls_shell = rest.get(1).is_some_and(|flag| flag.text == "-c")
            && among(shells::POSIX_SHELLS, &rest[0].text);
        let joined = matches!(wrapper.runs, Runs::Code | Runs::RemoteCode)
            && !rest.is_empty()
            && !calls_shell;
        let stdin = command.stdin.as_ref();
        if let Some(code) =
            value("command").cloned().or_else(|| joined.then(|| Word::join(rest, " ")))
        {
            return shells::execute(machine, index, &code, Dialect::Bash, stdin);
        }
        let opens_shell = rest.is_empty() && among("sudo su ssh wsl", &command.program);
        if let Some(code) = stdin.filter(|_| opens_shell) {
            return shells::execute(machine, index, code, Dialect::Bash, None);
        }
        let mut words =
            value("split-string").map(|text| bash::split(machine, &text.text)).unwrap_or_default();
        words.extend_from_slice(rest);
        let settings =
            words.iter().take_while(|word| word.text == "-" || word.text.contains('=')).count();
        for setting in words.drain(..settings) {
            if let Some((name, value)) = setting.text.split_once('=') {
                machine.variables.export(name, setting.with_text(value));
            }
        }
        machine.nested(|machine| machine.call(words, stdin.cloned()))
    }))
}
