#!/usr/bin/env python3
"""Links the static Linux release for a quick start.

rustc calls it, given -Clinker=packaging/startup_linker.py.
Most of a call is page faults. So this links once, watches everyday calls under valgrind, and links
again with the code that they ran, and its constants, side by side.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

COMMANDS = [
    "cat a.txt | head -n 3",
    "git log --oneline -5 && git diff --stat",
    "ls -la docs && git status && grep -rn total src | wc -l",
    "cd web && CI=1 npm test -- --run 2>&1 | tee /dev/null | head -n 5",
    "git add . ; git commit -m \"$(cat <<'E'\nfeat(web): add a page\n\nWhy.\nE\n)\" || git log -1",
    'for name in x y; do if [ -f "$name" ]; then cat "docs/${name}.md" > out.txt; fi; done',
    "mkdir -p out && cp a.txt out/ && sed -n 1p a.txt | grep -v a && python3 tool.py && docker ps",
]
OUTPUTS = ["a.txt\n", "https://a.example/open?b=1\nkey: Qx81mZp0Lw\n"]


def events(project: Path) -> Iterator[dict[str, object]]:
    file = {"file_path": str(project / "a.txt"), "content": "a\n"}
    for command in COMMANDS:
        yield {"tool_name": "Bash", "tool_input": {"command": command}}
    yield {"tool_name": "Read", "tool_input": file}
    yield {"tool_name": "Write", "tool_input": file}
    yield {"tool_name": "Write", "tool_input": file, "hook_event_name": "PostToolUse"}
    for output in OUTPUTS:
        yield {
            "hook_event_name": "PostToolUse",
            "tool_name": "Bash",
            "tool_input": {"command": "ls"},
            "tool_response": {"stdout": output * 100, "stderr": ""},
        }
    yield {"hook_event_name": "UserPromptSubmit", "prompt": "Go on"}


def functions_run(program: Path, home: Path) -> Iterator[set[str]]:
    """For each event, the functions that it runs."""
    project, profile = home / "project", home / "profile"
    subprocess.run(["git", "init", "--quiet", project], check=True)
    (project / ".env").write_text("PORT=80\nAPI_TOKEN=Qx81mZp0Lw\nDB=pg://a:Hk28dLq0@db\n")
    for number in range(40):
        (project / f"package{number}").mkdir()
    environment = {"HOME": str(home), "PATH": os.environ["PATH"]}
    for setup in (["init"], ["add", "commit-lint", "frozen-folder"]):
        subprocess.run([program, *setup], cwd=project, env=environment, check=True)
    tracer = ["valgrind", "-q", "--tool=callgrind", "--demangle=no", "--compress-strings=no"]
    for event in events(project):
        subprocess.run(
            [*tracer, f"--callgrind-out-file={profile}", program, "run"],
            input=json.dumps({"hook_event_name": "PreToolUse", "cwd": str(project), **event}),
            env=environment,
            text=True,
            check=True,
        )
        yield set(re.findall(r"^fn=(?!0x)([\w$.]+)", profile.read_text(), re.MULTILINE))


def constants_of(sections: Iterable[str], objects: list[str]) -> list[str]:
    """The read-only sections that `sections` point to, and those that they point to in turn."""
    listing = subprocess.check_output(["readelf", "--relocs", "--wide", *objects], text=True)
    targets: dict[str, list[str]] = defaultdict(list)
    for part in listing.split("Relocation section '.rela")[1:]:
        targets[part.partition("'")[0]] = re.findall(r" (\.rodata[\w$.]*) [+-] ", part)
    found: dict[str, None] = {}
    pending = list(sections)
    for section in pending:
        news = dict.fromkeys(it for it in targets[section] if it not in found)
        found |= news
        pending += news
    return list(found)


def side_by_side(output: str, sections: Iterable[str]) -> str:
    """A linker script that puts `sections` in front of the rest of `output`."""
    rows = "".join(f"    *({section})\n" for section in sections)
    return f"SECTIONS {{\n  {output}.everyday : {{\n{rows}  }}\n}} INSERT BEFORE {output};\n"


def main() -> None:
    linker = os.environ.get("CARGO_TARGET_X86_64_UNKNOWN_LINUX_MUSL_LINKER", "cc")
    arguments = sys.argv[1:]
    program = Path(arguments[arguments.index("-o") + 1]).resolve()
    subprocess.run([linker, *(it for it in arguments if "--strip-" not in it)], check=True)
    with tempfile.TemporaryDirectory() as home:
        runs = list(functions_run(program, Path(home)))
        # What most calls run comes first, and what the same calls run stays together.
        skips = {name: [name not in run for run in runs] for name in set().union(*runs)}
        names = sorted(skips, key=lambda name: (sum(skips[name]), skips[name], name))
        code = [prefix + name for name in names for prefix in (".text.", ".text.unlikely.")]
        constants = constants_of(code, [it for it in arguments if it.endswith(".rcgu.o")])
        script = Path(home, "everyday.ld")
        script.write_text(side_by_side(".text", code) + side_by_side(".rodata", constants))
        subprocess.run([linker, *arguments, f"-Wl,-T,{script}"], check=True)


if __name__ == "__main__":
    main()
