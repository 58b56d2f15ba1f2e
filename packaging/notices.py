"""The licence texts that have to travel with a program that has its dependencies linked in."""

import json
import subprocess
from collections import defaultdict
from pathlib import Path

LICENCE_NAMES = ("license", "licence", "copying", "copyright", "notice", "unlicense")


def cargo(root: Path, *arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], cwd=root, encoding="utf-8")


def licence_files(crate: Path) -> list[Path]:
    """A crate's own, and those of the C library that it bundles one folder down."""
    paths = [*crate.glob("*"), *crate.glob("*/*")]
    return sorted(p for p in paths if p.is_file() and p.name.lower().startswith(LICENCE_NAMES))


def third_party_notices(root: Path, triple: str) -> str:
    tree = cargo(root, "tree", "--target", triple, "--edges=normal,no-proc-macro", "--prefix=none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()[1:]}
    metadata = json.loads(
        cargo(root, "metadata", "--format-version=1", "--filter-platform", triple)
    )
    users: defaultdict[str, list[str]] = defaultdict(list)
    for crate in metadata["packages"]:
        if (crate["name"], f"v{crate['version']}") in linked:
            files = licence_files(Path(crate["manifest_path"]).parent)
            texts = {file.read_text("utf-8", "replace").strip() for file in files}
            for text in sorted(texts) or [f"Licensed under {crate['license']}."]:
                users[text].append(f"{crate['name']} {crate['version']}")
    return "".join(f"==== {', '.join(names)} ====\n\n{text}\n\n" for text, names in users.items())
