//! The files that hookbelt reads by itself, in a scratch home. The first byte chooses a row of
//! [`READERS`], and the rest is the content of its files, with a form feed between them.

#![no_main]

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use hookbelt::agents::{self, Payload};
use hookbelt::hooks::Request;
use hookbelt::policy::{LockFile, Options, Scope, credential_files};
use hookbelt::project::Project;
use hookbelt::secret::Masker;
use hookbelt::shell::Dialect;
use hookbelt::store::{self, Conflicts, Limits, Selection, Store, Whose};
use hookbelt::tools::{Chooser, Role};
use hookbelt::{engine, paths};
use tempfile::TempDir;

/// Some files, and what reads them.
type Reader = (&'static [&'static str], fn(&Project));

const READERS: &[Reader] = &[
    (&[".claude/hookbelt.toml", ".claude/base.toml", ".claude/hookbelt.lock"], policy),
    (&[".claude/hookbelt.lock"], lock_file),
    (&[".env", ".env.example"], hidden_files),
    (&[".netrc", ".pgpass", ".npmrc", "nuget.config", "auth.json"], hidden_files),
    (&["package.json", "run.sh", "run.ps1", "run.cmd"], scripts),
    (&["package.json", "tsconfig.json", "web/package.json", "web/tsconfig.json"], tools),
    (&["package.json", "pnpm-workspace.yaml", "web/package.json", "turbo.json", "nx.json"], tools),
    (&["biome.json", "deno.json", ".editorconfig", ".pre-commit-config.yaml"], tools),
    (&["pyproject.toml", "web/pyproject.toml", "setup.cfg", "requirements.txt"], tools),
    (&["Cargo.toml", "web/Cargo.toml", "rustfmt.toml", "go.mod", "go.work"], tools),
    (&["pom.xml", "web/pom.xml", "web/web.csproj", ".config/dotnet-tools.json"], tools),
    (&["settings.gradle", "web/build.gradle", "gradle/libs.versions.toml"], tools),
    (&["composer.json", "Gemfile", "mix.exs", "pubspec.yaml"], tools),
    (&[".codex/hooks.json", ".gemini/settings.json", ".cursor/hooks.json"], other_agents),
    (&["journal"], journal),
];

static HOME: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

libfuzzer_sys::fuzz_target!(init: enter_scratch_home(), |bytes: &[u8]| {
    let Some((choice, input)) = bytes.split_first() else { return };
    let (names, read) = READERS[usize::from(*choice) % READERS.len()];
    let root = paths::real(HOME.path()).join("shop");
    let paths: Vec<_> = names.iter().map(|name| root.join(name)).collect();
    for (path, content) in paths.iter().zip(input.split(|byte| *byte == b'\x0c')) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    read(&Project::new(&root, &root));
    paths.iter().for_each(|path| drop(fs::remove_file(path)));
});

fn enter_scratch_home() {
    // SAFETY: no other thread has started yet.
    unsafe {
        std::env::vars_os().for_each(|(name, _)| std::env::remove_var(name));
        std::env::set_var("HOME", HOME.path());
    }
}

fn policy(project: &Project) {
    let policy = engine::load_policy(project);
    assert!(policy.mistakes().all(|mistake| !mistake.to_string().is_empty()));
    engine::needs(engine::Caller::Run, &policy);
    drop(Limits::of(&policy));
}

fn lock_file(project: &Project) {
    let open = || LockFile::of(Scope::Project, &project.root.join(".claude/hookbelt.toml"));
    let mut lock = open();
    let Ok(entries) = lock.entries().map(<[_]>::to_vec) else { return };
    fs::write(&lock.path, LockFile::text(&entries)).unwrap();
    let is_clean = entries.iter().all(|entry| !entry.text.contains("\r\n"));
    assert!(open().entries().unwrap() == entries || !is_clean);
}

fn hidden_files(project: &Project) {
    let masker = Masker::of(project, &engine::empty_policy());
    for entry in fs::read_dir(&project.root).unwrap().flatten() {
        masker.mask_bytes(&fs::read(entry.path()).unwrap_or_default());
        credential_files::holds_credential(&entry.path());
    }
}

fn scripts(project: &Project) {
    let command = "npm test -- a; pnpm install; sh run.sh a; pwsh run.ps1; ./run.cmd";
    let payload = Payload::before_command(command, Dialect::Bash);
    let Ok(event) = payload.event() else { unreachable!("the sample is sound") };
    let mut policy = engine::empty_policy();
    policy.add_flags("guard", Ok(Options::default()));
    engine::answer(engine::Caller::Run, &Request::new(&event, project, &policy).dry_run());
}

fn tools(project: &Project) {
    const TYPES: &[&str] = &["ts", "sh", "py", "rs", "go", "java", "cs", "php", "rb", "ex", "dart"];
    let source = |extension| project.root.join("web/a").with_extension(extension);
    let (sources, policy) =
        (Vec::<PathBuf>::from_iter(TYPES.iter().map(source)), engine::empty_policy());
    for role in Role::ALL {
        let chooser = Chooser::new(role, project, &policy).unwrap();
        sources.iter().for_each(|source| drop(chooser.choose(source)));
        chooser.choose_for_dependents(&sources);
    }
}

fn other_agents(project: &Project) {
    for file in agents::ADAPTERS.iter().filter_map(|it| it.registered(project, Scope::Project)) {
        file.disabled_by();
        drop(file.without_hookbelt());
        if let Ok((old, Some(text))) = file.with_hookbelt()
            && old.text.is_some()
        {
            fs::write(&file.path, &text).unwrap();
            assert!(file.exists(), "{text}");
        }
    }
}

/// An undo is only planned, since a journal may name any path.
fn journal(project: &Project) {
    let store = Store::open(project, Limits::lenient()).unwrap();
    assert!(store.is_writable());
    let folder = fs::read_dir(store::location().unwrap()).unwrap().next().unwrap().unwrap();
    fs::rename(project.root.join("journal"), folder.path().join("journal")).unwrap();
    let steps: Vec<_> = store.steps().collect();
    assert!(steps.is_sorted_by(|later, earlier| later.id >= earlier.id));
    steps.iter().for_each(|step| drop((store.step(step.id), store.losses(step))));
    store.authors(Whose::AnyAgent).owns(&project.root.join("a"));
    let all = Selection { paths: Vec::new(), conflicts: Conflicts::Leave, is_explicit: true };
    drop(store.plan_undo(&steps, &all));
    store.steps_after("s1", Some(1));
    drop(store.record(Default::default()));
}
