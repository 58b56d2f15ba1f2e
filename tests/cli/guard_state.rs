//! The folder and the variables that a command is judged with.

use crate::guard::{assert_verdicts, shop};

#[test]
fn a_failed_cd_leaves_the_shell_where_it_was() {
    let table = r#"
        delete-root cd out; rm -rf *
        delete-root cd "$TMPDIR/missing"⏎rm -rf .git
        delete-root ls; cd out && make; rm -rf *
        delete-root cd out || echo missing; rm -rf *
        delete-root bash -c 'cd out; rm -rf *'
        delete-root PS> Set-Location out; Remove-Item * -Recurse -Force
        delete-root clean() { cd out; rm -rf *; }; clean
        pass bash -ec 'cd out; rm -rf *'
        pass cd dist; rm -rf *
        pass cd dist && cd out; rm -rf *
        pass cd out && rm -rf *
        pass cd out && { ls; rm -rf *; }
        pass cd out || exit; rm -rf *
        pass set -euo pipefail; cd out; rm -rf *
        pass mkdir out; cd out; rm -rf *
        pass make; cd out; rm -rf *
        pass if cd out; then rm -rf *; fi
        pass if [[ -d out ]]; then cd out; rm -rf *; fi
        pass PS> Set-Location out -ErrorAction Stop; Remove-Item * -Recurse
        pass PS> $ErrorActionPreference = 'Stop'; cd out; Remove-Item * -Recurse
    "#;
    assert_verdicts(&shop(), "guard", table);
}

#[test]
fn a_local_variable_ends_with_its_function() {
    let table = r#"
        delete-outside d=~/Pictures; f() { local d=dist; }; f; rm -rf "$d"
        delete-outside d=~/Pictures; f() { declare d; d=dist; }; f; rm -rf "$d"
        delete-root d=dist; f() { declare -g d=~; }; f; rm -rf "$d"
        delete-root d=dist; g() { rm -rf "$d"; }; f() { local d=~; g; }; f
        pass d=dist; show() { local d=$HOME; ls $d; }; show; rm -rf "$d"
    "#;
    assert_verdicts(&shop(), "guard", table);
}

#[test]
fn a_trap_runs_when_its_own_shell_ends() {
    let table = r#"
        pass (t=$(mktemp -d); trap 'rm -rf "$t"' EXIT; ls)
        pass bash -c 't=$(mktemp -d); trap "rm -rf \$t" EXIT'
        delete-root t=dist; (t=~; trap 'rm -rf "$t"' EXIT)
    "#;
    assert_verdicts(&shop(), "guard", table);
}

#[test]
fn a_powershell_function_gets_its_arguments() {
    let table = r#"
        protected-branch PS> function Run { git @args }; Run push -f origin main
        protected-branch PS> function Run($verb) { git $verb $args }; run push -f origin main
        delete-root PS> function Clean($p) { ri $p -Recurse }; $all = 'dist', $HOME; Clean $all
        delete-root PS> function Clean { [CmdletBinding()] param([switch]$All, $a, $Path = 'dist') ri $Path -r }; Clean -All -pa ~
        delete-root PS> $p = $HOME; function Show($p) { $p = 'dist' }; Show a; ri $p -Recurse
        delete-root PS> function Clean { ri ~ -Recurse }
        delete-unknown PS> function Clean($p = 'dist') { ri $p -Recurse }
        pass PS> function Clean($p) { Remove-Item $p -Recurse -Force }; Clean dist
        pass PS> function Clean([string]$p = 'dist') { ri $p -Recurse }; Clean
        pass PS> function git { git.exe @args }; git status
    "#;
    assert_verdicts(&shop(), "guard", table);
    assert_verdicts(
        &shop(),
        "protect",
        "dotenv PS> function Show($p) { Get-Content $p }; Show .env",
    );
}
