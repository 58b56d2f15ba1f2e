//! The Windows builds of real tools.

use super::lookup::install_shim;
use crate::harness::Project;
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
