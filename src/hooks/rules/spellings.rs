//! The other ways to spell a program, a subcommand or an option.

/// A name, and the program that it stands for, with any subcommand that it implies.
const PROGRAMS: &[(&str, &str, &[&str])] = &[
    ("gradlew", "gradle", &[]),
    ("mvnw", "mvn", &[]),
    ("gmake", "make", &[]),
    ("apt-get", "apt", &[]),
    ("flyctl", "fly", &[]),
    ("sls", "serverless", &[]),
    ("docker-compose", "docker", &["compose"]),
    ("podman-compose", "podman", &["compose"]),
    ("npx", "npm", &["exec"]),
    ("pnpx", "pnpm", &["dlx"]),
    ("bunx", "bun", &["x"]),
    ("uvx", "uv", &["tool", "run"]),
];
/// These are also installed with a version, as `pip3` and `python3.12` are.
const VERSIONED: &[&str] = &["python", "pip"];

/// Spellings that mean the same. The first is the usual one.
type Synonyms = &'static [&'static str];

const DOCKER: &[&str] = &["docker", "podman", "nerdctl"];

/// Single words, wherever they stand among a program's arguments.
const WORDS: &[(&[&str], &[Synonyms])] = &[
    (
        &["npm"],
        &[
            &["install", "i", "in", "ins", "inst", "insta", "instal", "isntall", "add"],
            &["uninstall", "un", "unlink", "remove", "rm", "r"],
            &["ci", "clean-install", "ic"],
            &["run", "run-script"],
            &["exec", "x"],
        ],
    ),
    (&["npm", "pnpm"], &[&["update", "up", "upgrade"], &["test", "t", "tst"], &["--global", "-g"]]),
    (&["pnpm", "bun", "composer", "bundle"], &[&["install", "i"]]),
    (&["pnpm", "bun", "brew", "conda"], &[&["remove", "rm", "un", "uninstall"]]),
    (&["bun"], &[&["add", "a"]]),
    (
        &["cargo"],
        &[&["build", "b"], &["check", "c"], &["run", "r"], &["test", "t"], &["remove", "rm"]],
    ),
    (&["composer"], &[&["update", "u", "upgrade"], &["require", "r"]]),
    (&["git"], &[&["add", "stage"], &["--force", "-f"]]),
    (&["rails"], &[&["generate", "g"], &["destroy", "d"], &["console", "c"], &["server", "s"]]),
    (&["gh", "glab"], &[&["create", "new"], &["list", "ls"], &["checkout", "co"]]),
    (&["helm"], &[&["uninstall", "un", "delete", "del"], &["list", "ls"]]),
    (&["pulumi"], &[&["up", "update"], &["destroy", "down"]]),
    (DOCKER, &[&["rm", "remove"], &["ls", "list"]]),
    (
        &["kubectl"],
        &[
            &["pod", "pods", "po"],
            &["deployment", "deployments", "deploy"],
            &["service", "services", "svc"],
            &["namespace", "namespaces", "ns"],
            &["node", "nodes", "no"],
            &["secret", "secrets"],
            &["configmap", "configmaps", "cm"],
            &["statefulset", "statefulsets", "sts"],
            &["daemonset", "daemonsets", "ds"],
            &["ingress", "ingresses", "ing"],
            &["job", "jobs"],
            &["cronjob", "cronjobs", "cj"],
            &["persistentvolume", "persistentvolumes", "pv"],
            &["persistentvolumeclaim", "persistentvolumeclaims", "pvc"],
        ],
    ),
];

/// Subcommands that may be typed with or without the group that they belong to.
const GROUPS: &[(&[&str], &str, &[&str])] = &[
    (DOCKER, "image", &["build", "history", "import", "load", "pull", "push", "save", "tag"]),
    (
        DOCKER,
        "container",
        &[
            "attach", "commit", "cp", "create", "diff", "exec", "export", "kill", "logs", "pause",
            "port", "rename", "restart", "rm", "run", "start", "stats", "stop", "top", "unpause",
            "update", "wait",
        ],
    ),
    (DOCKER, "system", &["events", "info"]),
    (DOCKER, "buildx", &["build"]),
    (DOCKER, "builder", &["build"]),
    (&["yarn"], "npm", &["publish"]),
];
/// Subcommands that have another name in their group.
const RENAMED: &[(&[&str], &[&str], &[&str])] = &[
    (DOCKER, &["rmi"], &["image", "rm"]),
    (DOCKER, &["images"], &["image", "ls"]),
    (DOCKER, &["ps"], &["container", "ls"]),
    (&["dotnet"], &["add", "package"], &["package", "add"]),
    (&["dotnet"], &["remove", "package"], &["package", "remove"]),
];

/// The program's usual name, and the words that `name` implies after it.
pub fn usual_program(name: &str) -> (&str, Vec<&str>) {
    let unversioned = name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.');
    match PROGRAMS.iter().find(|(other, ..)| *other == name) {
        Some((_, usual, words)) => (usual, words.to_vec()),
        None if VERSIONED.contains(&unversioned) => (unversioned, Vec::new()),
        None => (name, Vec::new()),
    }
}

pub fn usual_word<'a>(program: &str, word: &'a str) -> &'a str {
    let rows = WORDS.iter().filter(|(programs, _)| programs.contains(&program));
    let mut synonyms = rows.flat_map(|(_, synonyms)| *synonyms);
    synonyms.find(|words| words.contains(&word)).map_or(word, |words| words[0])
}

/// `words`, and each other way to spell the subcommand that they start with. A group alone, as in
/// `docker image`, stands for its subcommands too.
pub fn of_subcommand<'a>(program: &str, words: &[&'a str]) -> Vec<Vec<&'a str>> {
    let grouped = GROUPS.iter().filter(|(programs, ..)| programs.contains(&program));
    let grouped = grouped.flat_map(|(_, group, verbs)| {
        verbs.iter().map(move |verb| (vec![*verb], vec![*group, *verb]))
    });
    let renamed = RENAMED.iter().filter(|(programs, ..)| programs.contains(&program));
    let renamed = renamed.map(|(_, one, other)| (one.to_vec(), other.to_vec()));
    let pairs: Vec<(Vec<&str>, Vec<&str>)> = grouped.chain(renamed).collect();

    let respell = |words: &[&'a str], from: &[&str], to: &[&'a str]| {
        let fits = !words.is_empty()
            && words.iter().zip(from).all(|(word, it)| usual_word(program, word) == *it);
        fits.then(|| [to, words.get(from.len()..).unwrap_or_default()].concat())
    };
    // Through the short form, `image build` leads to `buildx build`.
    let mut all = vec![words.to_vec()];
    all.extend(pairs.iter().filter_map(|(short, long)| respell(words, long, short)));
    for words in all.clone() {
        all.extend(pairs.iter().filter_map(|(short, long)| respell(&words, short, long)));
    }
    all
}
