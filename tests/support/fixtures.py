"""Each agent's fixture: a small store under `fixtures/<id>/home`, and what it holds in `expect.json`."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import zstandard

from support.home import WINDOWS

FIXTURES = Path(__file__).parent.parent / "fixtures"


def expected(agent):
    return json.loads((FIXTURES / agent / "expect.json").read_text("utf-8"))


def on_this_system(place):
    """Where a file of Linux's layout lies here. Warp and Zed give their folders other names on Windows."""
    renamed = {".local/state/warp-terminal/": ".local/share/warp/Warp/data/", ".local/share/zed/": ".local/share/Zed/"}
    for linux, windows in renamed.items() if WINDOWS else ():
        place = place.replace(linux, windows)
    return place


def lay_out(home, agent):
    """Copy the fixture into the home. `X.sql` becomes the database X, and `X.to-zstd` the compressed file X."""
    root = FIXTURES / agent / "home"
    for source in sorted(path for path in root.rglob("*") if path.is_file()):
        place = Path(on_this_system(source.relative_to(root).as_posix()))
        content = source.read_bytes().replace(b"{home}", home.path.as_posix().encode())
        if source.suffix == ".sql":
            with closing(sqlite3.connect(home.write(place.with_suffix(""), b""))) as db:
                db.executescript(content.decode())
        elif source.suffix == ".to-zstd":
            home.write(place.with_suffix(""), zstandard.compress(content))
        else:
            home.write(place, content)
