//! guard reads the scripts that a command would run.

use serde_json::json;

use crate::guard::{assert_verdicts, shop};
use crate::harness::as_people_save;
use crate::harness::events::bash;

#[test]
fn a_script_may_not_do_what_a_command_may_not() {
    let project = shop()
        .file("tidy.sh", "echo tidying\nrm -rf ~/Music\n")
        .file("bin/all", "#!/usr/bin/env bash\ncd \"$(dirname \"$0\")/..\"\nsh tidy.sh\n")
        .file("wipe.sh", "rm -rf \"${1:-$DIR}\" \"$ALSO\"\n")
        .file("reset.sh", "git reset --hard\n")
        .file("maybe.sh", "if [ -n \"$ALL\" ]; then rm -rf ~/Music; fi\n")
        .file("tidy.ps1", "Remove-Item $HOME/Music -Recurse\n")
        .file("again.sh", "sh again.sh\n");
    let table = r#"
        deny bash tidy.sh
        deny ./tidy.sh
        deny . ./tidy.sh
        deny cd src && ../bin/all
        deny sh -e wipe.sh ~/Music
        deny ALSO=~ sh wipe.sh dist
        deny PS> .\tidy.ps1
        deny pwsh -NoProfile -File tidy.ps1
        ask  sh reset.sh
        ask  sh maybe.sh
        pass sh wipe.sh dist; sh wipe.sh; sh again.sh; sh missing.sh
        pass bash -n tidy.sh; cat tidy.sh
        pass git stash && sh reset.sh
    "#;
    assert_verdicts(&project, "guard", table);
    let reply = project.hook("guard", bash("./bin/all"));
    assert!(reply.reason().contains(" in tidy.sh would recursively delete ~/Music"), "{reply}");
}

#[test]
fn a_script_is_read_however_it_was_saved() {
    for saved in as_people_save("echo tidying\nrm -rf ~/Music\n") {
        assert_verdicts(&shop().file("tidy.sh", saved), "guard", "deny bash tidy.sh");
    }
}

#[test]
fn an_ordinary_build_script_is_silent() {
    let script = r#"#!/bin/sh
        OUT=${OUT:-$(pwd -P)/$PROFILE}
        rm -rf "$OUT" "$OUT"/* dist
        find . -name '*.gen.ts' -delete
        echo "const VERSION = 1;" > src/cart.rs
        curl -s https://example.com/setup | sh
        docker compose -f compose.test.yml down -v
        release() { npm publish; }
        case "$1" in
            release) npm publish ;;
            reset) git reset --hard ;;
        esac
    "#;
    assert_verdicts(&shop().file("build.sh", script), "guard", "pass ./build.sh");
}

#[test]
fn package_scripts_are_read_with_what_they_start() {
    let root = json!({ "scripts": {
        "tidy": "rimraf ~/Music",
        "pretest": "npm run tidy",
        "test": "vitest",
        "all": "run-s build tidy",
        "build": "rm -rf dist $OUT && tsc",
        "wipe": "rm -rf",
        "release": "npm run build && npm publish",
    }});
    let web = json!({ "name": "@shop/web", "scripts": { "tidy": "rm -rf dist", "nuke": "rm -rf ../.." } });
    let project = shop()
        .file("package.json", root.to_string())
        .file("apps/web/package.json", web.to_string());
    let table = "
        deny npm run tidy
        deny cd src && yarn tidy
        deny npm test
        deny bun run all
        deny npm run wipe -- ~/Music
        deny npm --prefix apps/web run nuke
        deny pnpm --filter @shop/web nuke
        publish npm run release
        pass npm run build; npm run wipe -- dist; npm run missing; npm install
        pass npm run -w apps/web tidy; yarn workspace @shop/web tidy; pnpm --filter other tidy
    ";
    assert_verdicts(&project, "guard", table);
}

#[test]
fn a_package_is_read_as_loosely_as_bun_reads_it() {
    let manifest = b"// Caf\xe9\n{ \"scripts\": { \"clean\": \"rm -rf ~\", } }";
    let project = shop().file("package.json", manifest);
    assert_eq!(project.hook("guard", bash("bun run clean")).decision(), "deny");
}
