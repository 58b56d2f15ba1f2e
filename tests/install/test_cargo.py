"""`cargo install`, unoptimised so that the test build's dependencies serve."""

import os
from pathlib import Path

from installed import CHECKOUT, VERSION, assert_works, run


def install(scratch: Path, *source: str | Path) -> None:
    run("cargo", "install", "--locked", "--debug", "--root", scratch, *source, cwd=scratch)
    assert_works(scratch / "bin", scratch)


def test_from_the_checkout(tmp_path: Path) -> None:
    install(tmp_path, "--path", CHECKOUT)


def test_from_a_git_url(tmp_path: Path) -> None:
    repository = tmp_path / "hookbelt.git"
    run("git", "init", "--bare", "--initial-branch=main", repository)
    run("git", "fetch", "--update-shallow", CHECKOUT, "HEAD:main", cwd=repository)
    install(tmp_path, "--git", repository.as_uri(), "hookbelt")


def test_from_the_package_archive(tmp_path: Path) -> None:
    run("cargo", "package", "--locked", "--no-verify", "--allow-dirty", cwd=CHECKOUT)
    target = Path(os.environ.get("CARGO_TARGET_DIR", CHECKOUT / "target"))
    # Without --touch the files look older than the last build, and cargo would reuse that.
    run("tar", "--touch", "-xf", target / f"package/hookbelt-{VERSION}.crate", cwd=tmp_path)
    install(tmp_path, "--path", tmp_path / f"hookbelt-{VERSION}")
