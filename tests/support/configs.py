"""Agents' config files as people keep them."""

import json
import re
import tomllib
from pathlib import Path

from backtrail.formats.agent_config import Item, Key
from backtrail.formats.log_finder import LogFinder
from backtrail.machine import Machine

LIVED_IN = {
    ".json": '// mine\r\n{\r\n\t"theirs": 12345678901234567890123\r\n}',
    ".toml": '# mine\r\nmodel = "theirs"',
    ".yaml": "# mine\r\nmodel: theirs  # for now\r\n\r\n# the end",
    ".yml": "- id: theirs\n  config: !!js process.cwd()\n",
}


def snapshot(home):
    """Every file and folder but the archive."""
    paths = (path for path in home.path.rglob("*") if home.store not in (path, *path.parents))
    return {path: path.is_file() and path.read_bytes() for path in paths}


def lived_in(home, agent):
    """Give the agent each config file that it shares with us, with a setting of the user's in it."""
    written = set()
    for wire in agent.wiring.user:
        if isinstance(wire.edit, Key | Item):
            choices = [wire.file] if isinstance(wire.file, str) else wire.file
            path = next(Path(path) for choice in choices for path in LogFinder(Machine()).expand(choice))
            written.add(home.write(path, LIVED_IN[path.suffix]))
    return written


def parsed(path):
    text = path.read_text("utf-8")
    if path.suffix in (".yaml", ".yml"):
        import yaml

        return yaml.safe_load(text.replace("!!js ", ""))
    return tomllib.loads(text) if path.suffix == ".toml" else json.loads(re.sub(r"(?m)^//.*", "", text))
