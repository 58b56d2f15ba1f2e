//! What each way of writing a job becomes, and what must stay.

use super::{COMMAND, FILE, handlers, migrated};
use crate::doctor::{SETTINGS, ids, project, settings};

const EDITS: (&str, &str) = ("PostToolUse", "Write|Edit");
const BEFORE_EDITS: (&str, &str) = ("PreToolUse", "Write|Edit");
const SHELL: (&str, &str) = ("PreToolUse", "Bash");
const STOP: (&str, &str) = ("Stop", "");

/// The pasted commands, and then the configuration, on one line.
fn result((event, matcher): (&str, &str), command: &str, script: &str) -> String {
    let project = project()
        .file("hook", script)
        .file("package.json", r#"{"scripts": {"fmt": "prettier -w ."}}"#);
    let project = migrated(project, &[(event, matcher, command)]);
    assert!(!ids(&project).contains('!'), "{command}\n{}", project.cli("doctor"));
    let mut parts: Vec<_> =
        handlers(&project).iter().map(|it| it.2["command"].as_str().unwrap().to_owned()).collect();
    parts.retain(|command| command != "hookbelt run");
    parts.extend(std::fs::read_to_string(project.path(".claude/hookbelt.toml")));
    hookbelt::text::one_line(&parts.join(" "))
}

#[test]
fn one_liners() {
    let with_file = |rest: &str| format!("{FILE} {rest}");
    let with_command = |rest: &str| format!("{COMMAND} {rest}");
    let mut wrong = Vec::new();
    for (at, command, expected) in [
        (EDITS, "jq -r .tool_input.file_path | xargs -I{} bunx prettier -w {}".into(), "hookbelt format --with prettier"),
        (EDITS, r#"jq -r .tool_input.file_path | { read p; if echo "$p" | grep -q '\.py$'; then black -q "$p"; fi; }"#.into(), r#"hookbelt format --with black --files "*.py""#),
        (EDITS, r#"jq -r '.tool_input.file_path | select(endswith(".go"))' | xargs -r gofmt -w"#.into(), r#"hookbelt format --with gofmt --files "*.go""#),
        (EDITS, with_file(r#"case "$f" in *.rs) cargo fmt;; *.py|*.pyi) uv run ruff format "$f";; esac"#), r#"hookbelt format --with rustfmt --with ruff --files "*.rs" --files "*.py" --files "*.pyi""#),
        (EDITS, with_file(r#"black -l 100 "$f""#), r#"[format] files = ["*.py", "*.pyi"] [[format.tool]] files = ["*.py", "*.pyi"] run = "black -l 100 {files}""#),
        (EDITS, with_file(r#"[[ $f == *.c || $f == *.h ]] && npm run lint"#), r#"hookbelt lint --run "npm run lint" --files "*.c" --files "*.h""#),
        (BEFORE_EDITS, with_file(r#"case $f in db/*|*/db/*|ops/*) exit 2; esac"#), r#"hookbelt protect --deny "/**/db/" --deny "ops/**""#),
        (SHELL, with_command("echo $c | grep -q 'npm i' && exit 2; :"), r#"[[rule]] name = "npm-i" tool = "Bash|PowerShell|Monitor" matches = 'npm(?:\s+)i' deny = "This project does not allow it.""#),
        (EDITS, "pnpm run fmt".into(), "hookbelt format --with prettier"),
        (("PostToolUse", "Write(*.py)|Edit(*.py)"), "black $CLAUDE_FILE_PATHS".into(), r#"hookbelt format --with black --files "*.py""#),
        (("PostToolUse", "Edit(**/*.{c,h})"), "make lint".into(), r#"hookbelt lint --run "make lint" --files "*.c" --files "*.h""#),
        (EDITS, r"jq -r .tool_input.file_path | tr -d '\r' | xargs gofmt -w".into(), "hookbelt format --with gofmt"),
        (STOP, "npm run types:check".into(), r#"[typecheck] run = "npm run types:check""#),
        (SHELL, with_command(r#"case $c in *"kill -9"*) echo A >&2; exit 2;; *"kill 9"*) echo B >&2; exit 2; esac"#), r#"[[rule]] name = "kill-9" tool = "Bash|PowerShell|Monitor" matches = "kill -9" deny = "A" [[rule]] name = "kill-9-2" tool = "Bash|PowerShell|Monitor" matches = "kill 9" deny = "B""#),
        (EDITS, "make format".into(), r#"[[rule]] name = "make-format" on = "after-tool" tool = "Edit|Write|NotebookEdit" run = "make format""#),
        (EDITS, "npx prettier -w $CLAUDE_FILE_PATHS".into(), "hookbelt format --with prettier"),
        (EDITS, r#"node -e "const p=JSON.parse(require('fs').readFileSync(0)).tool_input.file_path;if(/\.md$/.test(p))require('child_process').execSync('prettier -w "'+p+'"')""#.into(), r#"hookbelt format --with prettier --files "*.md""#),
        (EDITS, with_file(r#"[[ $f =~ \.jsx?$ ]] && npx eslint --quiet "$f" || true"#), r#"hookbelt lint --run "eslint --quiet {files}" --files "*.jsx" --files "*.js""#),
        (EDITS, r#"echo "$CLAUDE_TOOL_INPUT" | grep -q '\.py"' && mypy . | head -n 5"#.into(), r#"hookbelt typecheck --run "mypy ." --files "*.py" --when edit"#),
        (EDITS, with_file(r#"git add -- "$f""#), "[auto-stage]"),
        (EDITS, with_file(r#"mkdir -p logs; echo "$(date) $f" >> logs/edits"#), r#"hookbelt log --file "logs/edits""#),
        (SHELL, r#"jq -r '"\(.tool_input.command) # \(.tool_input.description // "-")"' >> ~/sh.log"#.into(), r#"hookbelt log --file "~/sh.log""#),
        (STOP, "cargo test -q; exit 0".into(), r#"[run-tests] run = "cargo test -q" block = false"#),
        (STOP, r#"jq -e .stop_hook_active && exit 0; out=$(pytest 2>&1) || { echo "$out" >&2; exit 2; }"#.into(), r#"[run-tests] run = "pytest""#),
        (STOP, "git diff --quiet || echo 'Commit your work'".into(), "hookbelt git-dirty"),
        (STOP, r#"[ -z "$(git status -s)" ] || { echo Commit >&2; exit 2; }"#.into(), "hookbelt git-dirty --block"),
        (STOP, "afplay /System/Library/Sounds/Ping.aiff &".into(), "hookbelt notify --via sound"),
        (STOP, r#"osascript -e 'display notification "完成" with title "CI" sound name "Ping"'"#.into(), r#"hookbelt notify --title CI --message "完成" --sound"#),
        (("Notification", ""), r#"notify-send -u low "$(basename "$PWD")" "$(jq -r .message)""#.into(), r#"hookbelt notify --title "{project}" --message "{message}""#),
        (STOP, r#"pwsh -c "New-BurntToastNotification -Text 'A', 'B'""#.into(), "hookbelt notify --title A --message B"),
        (("SessionStart", "compact"), "echo Use uv.; git log --oneline -3".into(), r#"hookbelt compact-reminder --text "Use uv." --commits 3"#),
        (("SessionStart", ""), r#"cat "$CLAUDE_PROJECT_DIR/NOTES.md""#.into(), r#"hookbelt inject-context --file "NOTES.md" --git false"#),
        (("UserPromptSubmit", ""), "test -f todo.txt && cat todo.txt".into(), r#"hookbelt inject-todo --file "todo.txt""#),
        (("PermissionRequest", "Bash(go test:*)"), r#"echo '{"hookSpecificOutput":{"decision":{"behavior":"allow"}}}'"#.into(), r#"hookbelt approve --commands "go test""#),
        (BEFORE_EDITS, with_file(r#"case $f in *.pem|"$CLAUDE_PROJECT_DIR"/gen/*) echo No >&2; exit 2; esac"#), r#"hookbelt protect --deny "*.pem" --deny "/gen/**" --reason No"#),
        (BEFORE_EDITS, r#"python3 -c "import json,sys; p=json.load(sys.stdin)['tool_input']['file_path']; sys.exit(2 if any(x in p for x in ['gen/']) else 0)""#.into(), r#"hookbelt protect --deny "/**/*gen/""#),
        (SHELL, with_command(r#"echo "$c" | grep -qi 'drop table' && { echo No >&2; exit 1; }; :"#), r#"[[rule]] name = "drop-table" tool = "Bash|PowerShell|Monitor" matches = "(?i)drop table" deny = "No""#),
        (SHELL, with_command(r#"case $c in *"git push"*) go test ./... || exit 2; esac"#), r#"[[rule]] name = "go-test" tool = "Bash|PowerShell" matches = "git push" run = "go test ./..." timeout = 500"#),
    ] {
        let got = result(at, &command, "");
        wrong.extend((got != expected).then(|| format!("{command}\n  became {got}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn scripts() {
    let bash = r#"#!/usr/bin/env bash
set -euo pipefail
command -v jq >/dev/null || { echo "jq is needed" >&2; exit 2; }
here="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"
cd "$here"
event=$(cat)
refuse() { jq -n --arg r "$1" '{hookSpecificOutput: {hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: $r}}'; exit 0; }
file=$(jq -r '.tool_input.file_path // ""' <<<"$event")
[ -n "$file" ] || exit 0
for name in VERSION CODEOWNERS; do
  if [[ "$(basename "$file")" == "$name" ]]; then refuse "$name is managed"; fi
done
"#;
    let python = r#"import json, sys
from pathlib import Path

KINDS = {".crt", ".der"}

def main() -> int:
    """Keeps certificates as they are."""
    try:
        event = json.load(sys.stdin)
    except json.JSONDecodeError:
        return 0
    path = event.get("tool_input", {}).get("file_path") or ""
    if event["tool_name"] not in ("Edit", "Write"):
        return 0
    elif Path(path).suffix.lower() in KINDS:
        print(f"Leave {path} alone", file=sys.stderr)
        return 2
    return 0

if __name__ == "__main__":
    sys.exit(main())
"#;
    let node = r#"async function main() {
  const chunks = [];
  for await (const chunk of process.stdin) chunks.push(chunk);
  const { tool_input } = JSON.parse(Buffer.concat(chunks).toString());
  if ([/\.snap$/, /\/golden\//].some((it) => it.test(tool_input?.file_path ?? ""))) {
    console.error(`Regenerate it`);
    process.exit(2);
  }
}
main();
"#;
    for (runner, script, expected) in [
        ("bash", bash, r#"--deny VERSION --deny CODEOWNERS --reason "… is managed""#),
        ("python3", python, r#"--deny "*.crt" --deny "*.der" --reason "Leave this file alone""#),
        ("node", node, r#"--deny "*.snap" --deny "/**/golden/" --reason "Regenerate it""#),
    ] {
        let command = format!(r#"{runner} "$CLAUDE_PROJECT_DIR/hook""#);
        assert_eq!(result(BEFORE_EDITS, &command, script), format!("hookbelt protect {expected}"));
    }
}

#[test]
fn the_idioms_of_python_and_javascript() {
    let python = |body: &str| {
        let start = "import json, re, subprocess, sys\nsys.stdin.reconfigure(encoding='utf-8')\n";
        ("python3", format!("{start}i = json.load(sys.stdin)['tool_input']\n{body}\n"))
    };
    let node = |body: &str| {
        let start = "const i = JSON.parse(require('fs').readFileSync(0)).tool_input;";
        ("node", format!("{start}\nconst f = i.file_path;\n{body}\n"))
    };
    let rule = |name: &str, matches: &str| {
        format!(
            r#"[[rule]] name = "{name}" tool = "Bash|PowerShell|Monitor" matches = {matches} deny = "No""#
        )
    };
    let protect = |pattern: &str| format!(r#"hookbelt protect --deny "{pattern}""#);
    let no = "sys.stderr.buffer.write('No'.encode()); sys.stderr.flush(); raise SystemExit(2)";
    for (at, (runner, script), expected) in [
        (
            SHELL,
            python(&format!("w = 'halt'\nif re.search(rf'\\b{{w}}\\b', i['command']): {no}")),
            rule("halt", r"'\bhalt\b'"),
        ),
        (
            SHELL,
            python(&format!("if re.search(re.escape('a.out') + '[0-9]', i['command']): {no}")),
            rule("a-out", r"'a\.out[0-9]'"),
        ),
        (
            BEFORE_EDITS,
            python(
                "f = i['file_path']\nif isinstance(f, str) and f.rsplit('/', 1)[-1] == 'go.sum': exit(2)",
            ),
            protect("go.sum"),
        ),
        (
            EDITS,
            python(
                "r = subprocess.run([sys.executable, '-m'] + ['flake8', i['file_path']])\nif r.returncode: print(r.stdout[-900:], file=sys.stderr); exit(2)",
            ),
            r#"hookbelt lint --run "python3 -m flake8 {files}""#.to_owned(),
        ),
        (
            BEFORE_EDITS,
            node(
                "if (typeof f === 'string' && new Set(['go.sum']).has(f.split('/').pop())) process.exit(2)",
            ),
            protect("go.sum"),
        ),
        (
            BEFORE_EDITS,
            node(
                "if (require.main === module && f.endsWith('\\.lock')) process.exit(2)\nmodule.exports = { f }",
            ),
            protect("*.lock"),
        ),
    ] {
        let command = format!(r#"{runner} "$CLAUDE_PROJECT_DIR/hook""#);
        assert_eq!(result(at, &command, &script), expected, "{script}");
    }
}

#[test]
fn a_check_keeps_a_longer_timeout() {
    let text = settings(&[("Stop", "", "tsc")]).replace(r#""tsc""#, r#""tsc", "timeout": 300"#);
    let project = project().file(SETTINGS, text);
    assert_eq!(project.cli("migrate --write").code, 0);
    assert_eq!(
        project.read(".claude/hookbelt.toml"),
        "[typecheck]\nrun = \"tsc\"\ntimeout = 300\n"
    );
}

#[test]
fn what_is_not_fully_understood_keeps_its_bytes() {
    let project = project();
    let with_file = |rest: &str| format!("{FILE} {rest}");
    for ((event, matcher), command, nearest) in [
        (EDITS, with_file(r#"prettier -w "$f"; curl -d "$f" "$URL""#), "format"),
        (EDITS, with_file(r#"isort "$f"; black "$f""#), "format"),
        (EDITS, with_file(r#"NODE_ENV=test eslint "$f""#), "lint"),
        (EDITS, with_file(r#"cd web && eslint "$f""#), "lint"),
        (EDITS, with_file(r#"biome format --write "$f" || prettier -w "$f""#), "format"),
        (BEFORE_EDITS, with_file(r#"case $f in tests/*) ;; *.sql) exit 2; esac"#), "protect"),
        (SHELL, format!(r#"{COMMAND} [[ $c == *"$HOME"* ]] && exit 2; :"#), "rules"),
        (SHELL, "jq .tool_input.command -r | grep -q a && jq .cwd -r && exit 2; :".into(), "rules"),
        (("PostToolUse", "Edit(*.py)"), with_file(r#"git add "$f""#), "auto-stage"),
        (("PostToolUse", "Edit(src/*.py)"), with_file(r#"black "$f""#), "format"),
        (EDITS, "git add -A".into(), "auto-stage"),
        (EDITS, "cat >> all.log".into(), "log"),
        (EDITS, "echo saved".into(), "rules"),
        (BEFORE_EDITS, with_file(r#"[ -f "$f" ] && [[ $f == *.sql ]] && exit 2; :"#), "protect"),
        (BEFORE_EDITS, with_file(r#"[[ $f == */src/* ]] || exit 2"#), "protect"),
        (BEFORE_EDITS, with_file(r#"[[ $f == *.sql && -z $ALLOW ]] && exit 2; :"#), "protect"),
        (BEFORE_EDITS, r"grep -q '\.env' && exit 2; :".into(), "protect"),
        (BEFORE_EDITS, "jq -r .tool_input.content | grep -q AKIA && exit 2; :".into(), "secrets"),
        (
            ("PreToolUse", "Edit|mcp__fs__.*"),
            with_file(r#"[[ $f == *.sql ]] && exit 2; :"#),
            "protect",
        ),
        (SHELL, format!(r#"{COMMAND} [[ $c == *"rm -r"* && $c != *tmp* ]] && exit 2; :"#), "guard"),
        (
            ("PermissionRequest", ""),
            r#"echo '{"hookSpecificOutput":{"decision":{"behavior":"allow"}}}'"#.into(),
            "approve",
        ),
        (SHELL, "node -e 'function f() {}; f().then(() => process.exit(2))'".into(), "rules"),
        (STOP, r#"osascript -e 'tell app "Music" to play'"#.into(), "rules"),
        (("SessionStart", ""), "echo Today is $(date)".into(), "inject-context"),
        (("SessionStart", ""), "bash ./missing.sh".into(), "inject-context"),
    ] {
        let text = settings(&[(event, matcher, &command)]);
        project.write(SETTINGS, &text);
        let output = project.cli("migrate --write");
        assert_eq!(project.read(SETTINGS), text, "{command}");
        assert!(
            output.stdout.contains(&format!("Nearest built-in: `{nearest}`")),
            "{command}\n{output}"
        );
    }
}
