"""A scratch home, and the command line as a user meets it."""

import contextlib
import io
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path, WindowsPath
from typing import NamedTuple
from unittest import mock

WINDOWS = sys.platform == "win32"
BACKTRAIL = str(Path(sysconfig.get_path("scripts"), "backtrail.exe" if WINDOWS else "backtrail"))
# Without these, Windows cannot open a socket or find a program.
SYSTEM = {name: os.environ[name] for name in ("SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP") if WINDOWS}


class SlashedPath(WindowsPath):
    """Text made of it has forward slashes, so that one test suits every system. Programs get it with backslashes."""

    def __str__(self):
        return self.__fspath__().replace("\\", "/")

    def __fspath__(self):
        return super().__str__().replace("/", "\\")


def native(path):
    """A path as an agent on this system would write it."""
    return os.fspath(path).replace("/", os.sep) if re.match("[A-Z]:", os.fspath(path)) else os.fspath(path)


def slashed(output):
    """What a command printed, with the paths of Windows written as `SlashedPath` writes them."""
    if not WINDOWS:
        return output
    if output.startswith('{"'):
        return re.sub(r'(?:\b[A-Z]:|~)(?:\\\\[^\\"]*)+', lambda path: path[0].replace("\\\\", "/"), output)
    return re.sub(r"(?:\b[A-Z]:|~)\\\S*", lambda path: re.sub(r"\\(?!u[\da-f]{4}|x[\da-f]{2})", "/", path[0]), output)


def as_argument(value):
    return os.fspath(value) if isinstance(value, Path) else str(value)


class Ran(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str


class Home:
    def __init__(self, path):
        self.path = SlashedPath(path) if WINDOWS else Path(path)
        self.project = self.path / "shop"
        self.store = self.path / ".backtrail"
        self.project.mkdir(parents=True)

    def environment(self, path):
        # Fixtures are laid out as on Linux, so Windows' own folders point there.
        folders = {"APPDATA": ".config", "LOCALAPPDATA": ".local/share"} if WINDOWS else {}
        return (
            SYSTEM
            | {name: os.fspath(self.path / folder) for name, folder in folders.items()}
            | {
                "HOME": os.fspath(self.path),
                "USERPROFILE": os.fspath(self.path),
                "PATH": os.pathsep.join([str(Path(BACKTRAIL).parent), path]),
                "LANG": "C.UTF-8",
                "TZ": "UTC",
                "GIT_CONFIG_NOSYSTEM": "1",
            }
        )

    def write(self, place, content):
        """Write text or bytes at a place under the home folder."""
        path = self.path / place
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def write_lines(self, place, records):
        return self.write(place, "".join(json.dumps(record) + "\n" for record in records))

    def run(self, *args, stdin=""):
        """Call the command's entry point in this process, which is quicker than `spawn`."""
        from backtrail.cli.main import main

        out, err = io.StringIO(), io.StringIO()
        given = io.TextIOWrapper(io.BytesIO(stdin.encode()))
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err), mock.patch("sys.stdin", given):
            code = main([*map(as_argument, args)])
        return Ran(code, slashed(out.getvalue()), slashed(err.getvalue()))

    def ask(self, command, *args):
        """The JSON answer of a command that must succeed."""
        ran = self.run(command, "--json", *args)
        assert ran.exit_code == 0, ran.stderr
        return json.loads(ran.stdout)

    def spawn(self, *args, stdin="", **options):
        """Run the installed command. Without HOME it would fall back on the real home folder, so `env` keeps that."""
        if "env" in options:
            options["env"] = dict.fromkeys(("HOME", "USERPROFILE"), os.fspath(self.path)) | options["env"]
        call = [BACKTRAIL, *map(as_argument, args)]
        done = subprocess.run(
            call, input=stdin, capture_output=True, encoding="utf-8", timeout=300, check=False, **options
        )
        return Ran(done.returncode, slashed(done.stdout), slashed(done.stderr))

    def git(self, *args, cwd=None):
        if args == ("init",) and WINDOWS and not shutil.which("git"):  # enough for tests that only need a project
            self.write((cwd or self.project) / ".git/HEAD", "ref: refs/heads/main\n")
            return ""
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main"]
        call = ["git", *identity, *map(str, args)]
        return subprocess.run(
            call, cwd=cwd or self.project, capture_output=True, encoding="utf-8", check=True
        ).stdout.strip()
