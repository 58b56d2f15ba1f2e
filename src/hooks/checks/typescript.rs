//! How a TypeScript package is checked, so that the result is that of the project's own check.

use anyhow::{Result, ensure};

use super::call::{Call, call};
use super::scripts::{self, TYPE_CHECKS};
use super::tsconfig::Tsconfig;
use crate::project::is_checkout;
use crate::toolchain::{Folder, Source, Trail};
use crate::{git, paths, state};

pub const TYPESCRIPT: Source = Source::Npm("typescript", "tsc");
const COMPILERS: [&str; 3] = ["tsc", "vue-tsc", "tsgo"];

/// `package` holds the nearest `tsconfig.json`, and has no script of its own for this.
pub fn calls(trail: &Trail, package: &Folder) -> Result<Vec<Call>> {
    let upwards = || trail.folders().filter(|it| package.path.starts_with(&it.path));
    if let Some(above) = upwards().find(|above| script_covers(trail, above, package)) {
        return scripts::call(trail, above, TYPE_CHECKS);
    }
    let projects_of = |folder: &Folder| Tsconfig::named(".", &folder.path, trail.root()).projects();
    let lists_package = |it: &&Folder| projects_of(it).iter().any(|it| it.folder() == package.path);
    let name = |folder: &Folder| compiler(trail, folder, &[]).name;
    let has_compiler =
        |it: &&Folder| name(it) == name(package) && trail.program(TYPESCRIPT, &it.path).is_ok();
    let top = upwards().filter(lists_package).filter(has_compiler).last().unwrap_or(package);
    let all = projects_of(top);
    if all.iter().any(needs_a_build)
        && (upwards().any(has_build_script) || git_ignores_outputs(trail, &all))
    {
        return Ok(vec![build(trail, top, &all)]);
    }
    let own = Tsconfig::named(".", &package.path, trail.root());
    let own = if own.is_only_a_list() { own.projects() } else { vec![own] };
    ensure!(
        !own.iter().any(needs_a_build),
        "its `references` have to be built, and git does not ignore what that writes. \
         Ignore it, or add a `typecheck` script"
    );
    Ok(own.iter().map(|project| without_output(trail, package, project)).collect())
}

/// Whether the script of `folder` has the compiler look at `package`.
fn script_covers(trail: &Trail, folder: &Folder, package: &Folder) -> bool {
    let Some(script) = scripts::text(folder, TYPE_CHECKS) else { return false };
    let config = |name: &str| Tsconfig::named(name, &folder.path, trail.root());
    let covers = |project: Tsconfig| {
        project.folder() == package.path
            || (project.path.is_file()
                && trail.is_one_of("ts tsx mts cts tsconfig.json")
                && project.takes_in(&package.path, &trail.file))
    };
    compiler_arguments(&script).any(|arguments| {
        let mut named: Vec<_> = arguments.into_iter().map(config).collect();
        named.retain(|it| it.path.is_file());
        if named.is_empty() {
            named.push(config("."));
        }
        named.iter().flat_map(Tsconfig::projects).any(covers)
    })
}

fn has_build_script(folder: &Folder) -> bool {
    let manifest = folder.document("package.json");
    let scripts = manifest["scripts"].as_object().into_iter().flat_map(|it| it.values());
    let mut arguments = scripts.filter_map(|it| it.as_str()).flat_map(compiler_arguments).flatten();
    arguments.any(|argument| ["-b", "--build"].contains(&argument))
}

/// For each command of `script` that runs the compiler.
fn compiler_arguments(script: &str) -> impl Iterator<Item = Vec<&str>> {
    scripts::commands(script).filter_map(|mut words| {
        let compiler = words.iter().position(|word| COMPILERS.contains(word))?;
        Some(words.split_off(compiler + 1))
    })
}

/// tsc reads what a referenced project last emitted, never its sources. A configuration next door
/// with no place for output is there for the editor, as Vite's `tsconfig.node.json` is.
fn needs_a_build(project: &Tsconfig) -> bool {
    project.references().iter().any(|it| it.folder() != project.folder() || it.out_dir().is_some())
}

fn git_ignores_outputs(trail: &Trail, projects: &[Tsconfig]) -> bool {
    let repository = is_checkout(&trail.checkout).then(|| git::open(&trail.checkout)).flatten();
    let mut outputs = projects.iter().flat_map(Tsconfig::outputs);
    repository.is_none_or(|repository| outputs.all(|it| git::is_ignored(&repository, &it)))
}

fn build(trail: &Trail, folder: &Folder, projects: &[Tsconfig]) -> Call {
    let mut call = compiler(trail, folder, &["--build", "--pretty", "false"]);
    // tsc trusts its record of the last build, even once the output is deleted.
    let mut referenced = projects.iter().flat_map(Tsconfig::references);
    if referenced.any(|project| project.out_dir().is_some_and(|it| !it.exists())) {
        call.arguments.push("--force".into());
    }
    call
}

fn without_output(trail: &Trail, folder: &Folder, project: &Tsconfig) -> Call {
    let name = paths::within(&project.path, &folder.path);
    let name = name.unwrap_or_else(|| project.path.to_string_lossy().into_owned());
    let mut call = compiler(trail, folder, &["--noEmit", "--pretty", "false", "--project", &name]);
    // What it remembers makes the next run fast, and must not land in the project.
    if let Some(memory) = memory(project) {
        call.arguments.extend(["--incremental".into(), "--tsBuildInfoFile".into(), memory]);
    }
    call
}

fn memory(project: &Tsconfig) -> Option<String> {
    let memories = state::cache_folder().ok()?.join("tsc");
    state::create_private(&memories).ok()?;
    Some(format!("{}.tsbuildinfo", memories.join(state::digest(&project.path)).to_str()?))
}

fn compiler(trail: &Trail, folder: &Folder, arguments: &[&str]) -> Call {
    let mut call = call(folder, arguments);
    let mut upwards = trail.folders().filter(|it| folder.path.starts_with(&it.path));
    if upwards.any(|above| above.depends_on_npm("vue-tsc")) {
        (call.name, call.source) =
            (Some("vue-tsc".into()), Some(Source::Npm("vue-tsc", "vue-tsc")));
    }
    call
}
