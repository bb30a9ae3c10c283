"""Finding and naming the other programs that backtrail starts."""

import os
import shlex
from collections.abc import Mapping

from backtrail.errors import BacktrailError


def find_program(name: str, environ: Mapping[str, str]) -> str | None:
    """Its absolute path. On Windows, `shutil.which` would look first in the working folder: someone's project."""
    folders = [""] if os.path.dirname(name) else filter(None, os.get_exec_path(environ))
    endings = [""]
    if os.name == "nt":
        runnable = environ.get("PATHEXT", ".com;.exe;.bat;.cmd").lower().split(";")
        endings = endings if os.path.splitext(name)[1].lower() in filter(None, runnable) else runnable
    places = (os.path.abspath(os.path.join(folder, name + ending)) for folder in folders for ending in endings)
    return next((place for place in places if os.path.isfile(place) and os.access(place, os.X_OK)), None)


def split_command(line: str, given_in: str) -> list[str]:
    """The words of a command that a person gave in the option or variable named `given_in`."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if os.name == "nt":
        words.escape = ""  # a backslash is part of a path
    try:
        return list(words)
    except ValueError:
        raise BacktrailError(f"{given_in} has an unclosed quote; give it as a shell would read it") from None
