"""windows/install.ps1 under pwsh, where a file stands in for the PATH in the registry."""

import functools
import hashlib
import os
import shutil
import subprocess
import threading
import zipfile
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from installed import CHECKOUT, DIST, WINDOWS_ARCHIVE

SCRIPT = CHECKOUT / "windows/install.ps1"
FILE_AS_REGISTRY = """
    function Get-UserPath { [IO.File]::ReadAllText("$HOME/path") }
    function Set-UserPath($Value) { [IO.File]::WriteAllText("$HOME/path", $Value) }
    $env:Path = ''
"""


class User:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.folder = home / "Local/Programs/hookbelt"
        self.program = self.folder / "hookbelt.exe"
        self.path = home / "path"
        self.path.write_text("")

    def pwsh(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        env = {"HOME": str(self.home), "LOCALAPPDATA": str(self.home / "Local")}
        env |= {"PATH": os.environ["PATH"], "POWERSHELL_TELEMETRY_OPTOUT": "1"}
        command = ("pwsh", "-NoProfile", "-NonInteractive", *arguments)
        return subprocess.run(command, cwd=self.home, env=env, capture_output=True, text=True)

    def installer(self, arguments: str) -> str:
        call = f'try {{ Invoke-Installer {arguments} }} catch {{ "error: $_" }}'
        return self.pwsh("-Command", f". '{SCRIPT}'; {FILE_AS_REGISTRY}; {call}").stdout

    def has_release(self) -> bool:
        with zipfile.ZipFile(WINDOWS_ARCHIVE) as archive:
            return self.program.read_bytes() == archive.read("hookbelt.exe")


@pytest.fixture
def user(tmp_path: Path) -> User:
    home = tmp_path / "李 明 [x] & (y)"
    home.mkdir()
    return User(home)


@pytest.mark.parametrize("before", ["", r"%USERPROFILE%\bin;;C:\工具", "C:\\a;", "C:\\b;" * 900])
def test_installing_twice_and_uninstalling_gives_back_the_same_path(
    user: User, before: str
) -> None:
    user.path.write_text(before)
    for _ in range(2):
        assert "Installed" in user.installer(f"-Archive '{WINDOWS_ARCHIVE}'")
    assert user.has_release()
    assert not list(user.folder.glob("*.old"))
    assert user.path.read_text().startswith(before)
    assert user.path.read_text().split(";").count(str(user.folder)) == 1

    assert "Removed" in user.installer("-Uninstall")
    assert user.path.read_text() == before
    assert not user.folder.exists()


def test_a_shared_folder_keeps_its_files_and_its_place_on_path(user: User) -> None:
    user.folder.mkdir(parents=True)
    (user.folder / "other.exe").write_text("mine")
    before = "%LOCALAPPDATA%/PROGRAMS/hookbelt/"
    user.path.write_text(before)
    user.installer(f"-Archive '{WINDOWS_ARCHIVE}'")
    assert user.has_release()
    user.installer("-Uninstall")
    assert [path.name for path in user.folder.iterdir()] == ["other.exe"]
    assert user.path.read_text() == before


def test_the_script_takes_relative_paths_and_a_given_checksum(user: User) -> None:
    shutil.copy(WINDOWS_ARCHIVE, user.home / "renamed.zip")
    checksum = hashlib.sha256(WINDOWS_ARCHIVE.read_bytes()).hexdigest().upper()
    where = ("-Archive", "renamed.zip", "-Destination", "Local/Programs/hookbelt")
    assert user.pwsh("-File", SCRIPT, *where, "-Sha256", checksum, "-NoPath").stderr == ""
    assert user.has_release()


def test_a_url_is_downloaded_with_its_checksum(user: User) -> None:
    handler = functools.partial(SimpleHTTPRequestHandler, directory=str(DIST))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        release = f"http://127.0.0.1:{server.server_port}"
        missing = user.installer(f"-Archive {release}/missing.zip")
        user.installer(f"-Archive {release}/{WINDOWS_ARCHIVE.name}")
        server.shutdown()
    assert "Cannot download" in missing and "404" in missing
    assert user.has_release()


def test_a_damaged_archive_leaves_the_installed_program(user: User) -> None:
    user.installer(f"-Archive '{WINDOWS_ARCHIVE}'")
    (user.home / WINDOWS_ARCHIVE.name).write_bytes(WINDOWS_ARCHIVE.read_bytes()[:-1])
    assert "error: No checksum" in user.installer(f"-Archive {WINDOWS_ARCHIVE.name}")
    shutil.copy(DIST / "SHA256SUMS", user.home)
    assert "Nothing was installed" in user.installer(f"-Archive {WINDOWS_ARCHIVE.name}")
    assert user.has_release()


def test_without_an_archive_it_fails_and_says_what_it_needs(user: User) -> None:
    result = user.pwsh("-File", SCRIPT)
    assert result.returncode == 1
    assert "Name a release archive" in result.stderr
