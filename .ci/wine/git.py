"""Runs the host's git for git.c, turning Wine's paths into the host's and back."""

import re
import subprocess
import sys
from pathlib import Path

exchange = Path(sys.argv[1])


def host_path(text: str) -> str:
    """Translates a word that is a path on Z:, or ends with one after `=`."""
    if not (match := re.fullmatch(r"([^=]*=)?(?:\\\\\?\\)?[Zz]:([\\/].*)", text)):
        return text
    return (match[1] or "") + match[2].replace("\\", "/")


def wine_paths(output: bytes) -> bytes:
    """Git for Windows prints an absolute path as C:/folder/file."""
    return re.sub(rb"(?m)^/", b"Z:/", output)


request = (exchange / "request").read_bytes().decode("utf-16-le").split("\0")[:-1]
folder, arguments, variables = ([host_path(r[1:]) for r in request if r[0] == k] for k in "DAV")
if "--" in arguments:
    paths = arguments.index("--")
    arguments[paths:] = [path.replace("\\", "/") for path in arguments[paths:]]
environment = dict(v.split("=", 1) for v in variables if v.startswith(("GIT_", "HOME=", "LC_")))
environment.setdefault("HOME", next(v[12:] for v in variables if v.startswith("USERPROFILE=")))
environment["PATH"] = "/usr/local/bin:/usr/bin:/bin"

if objects := environment.get("GIT_OBJECT_DIRECTORY"):
    alternates = Path(objects, "info/alternates")
    alternates.write_bytes(alternates.read_bytes().removeprefix(b"Z:"))

result = subprocess.run(
    ["git", *arguments],
    cwd=folder[0],
    env=environment,
    input=(exchange / "stdin").read_bytes(),
    capture_output=True,
    check=False,
)
if objects:
    # Unlike Windows, Wine 8 cannot delete a folder that holds read-only files.
    for loose in Path(objects).glob("*/*"):
        loose.chmod(0o644)
(exchange / "stdout").write_bytes(
    wine_paths(result.stdout) if "rev-parse" in arguments else result.stdout
)
(exchange / "stderr").write_bytes(result.stderr)
sys.exit(result.returncode)
