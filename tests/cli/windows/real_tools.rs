//! The Windows builds of real tools.

use std::path::Path;
use std::{env, fs};

use hookbelt::process::find_on_path;

use super::lookup::install_shim;
use crate::harness::Project;
use crate::harness::events::{after, batch, edit};
use crate::programs::AWKWARD_NAMES;

#[test]
#[ignore = "needs Node"]
fn the_script_behind_a_shim_gets_names_as_text_and_beyond_cmd_s_length() {
    let script = "console.log([process.execArgv, process.env.NODE_PATH, ...process.argv.slice(2)].join('|'))";
    let names = AWKWARD_NAMES.repeat(200);
    for (shim, node_path) in
        [("npm-script", ""), ("pnpm-script", r"C:\p\node_modules\.pnpm\node_modules")]
    {
        let project = Project::new().file("node_modules/tool/bin/flag.js", script);
        let output = install_shim(&project, shim).args(&names).run().unwrap().output();
        assert_eq!(output, format!("--no-warnings|{node_path}|{}", names.join("|")), "{shim}");
    }
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &target);
        } else {
            fs::copy(entry.path(), target).unwrap();
        }
    }
}

#[test]
#[ignore = "needs Node and prettier"]
fn the_projects_prettier_formats_awkward_names() {
    let project = Project::named("R&D (100%)").config("[format]\n").file(".prettierrc", "{}");
    let packages = env::var_os("HOOKBELT_TEST_NODE_MODULES").unwrap();
    copy_folder(&Path::new(&packages).join("prettier"), &project.path("node_modules/prettier"));
    for name in AWKWARD_NAMES {
        project.write(name, "let   a='值'");
        assert!(project.run(after(edit(name))).is_silent());
    }
    let reply = project.run(batch());
    for name in AWKWARD_NAMES {
        assert_eq!(project.read(name), "let a = \"值\";\n", "{name}: {reply}");
    }
}

#[test]
#[ignore = "needs ruff"]
fn ruff_is_found_in_the_virtual_environment_and_keeps_crlf() {
    let project = Project::new()
        .without_tools()
        .file(".venv/pyvenv.cfg", "")
        .file(".venv/Scripts/ruff.exe", fs::read(find_on_path("ruff").unwrap()).unwrap())
        .file("ruff.toml", "[format]\n")
        .file("a&b.py", "a  =  '值'\r\n");
    let reply = project.hook("format", after(edit("a&b.py")));
    assert_eq!(project.read("a&b.py"), "a = \"值\"\r\n", "{reply}");
}
