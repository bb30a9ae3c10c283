"""How an agent can start this backtrail: whatever the agent's PATH, and after an upgrade."""

import json
import os
import re
import shlex
import sys
from collections.abc import Iterable
from importlib import metadata
from typing import Any, NamedTuple
from urllib.request import url2pathname

from backtrail.agents import Agent
from backtrail.errors import BacktrailError
from backtrail.formats import agent_config
from backtrail.formats.log_finder import LogFinder
from backtrail.machine import Machine
from backtrail.programs import find_program

OUR_PATHS = re.compile(r"BACKTRAIL_(HOME|\w+_ROOTS?)")
OUR_OPTIONS = ("BACKTRAIL_STORES", "BACKTRAIL_STORE_TIMEOUT", "BACKTRAIL_MACHINE")
HOOK = re.compile(r"<(?P<syntax>\w+)-hook> (?P<call>.+)")
POWERSHELL_START = "try { "
UV_CACHE = re.compile(r"[\\/](archive|environments|builds)-v\d+[\\/]")


class Launcher(NamedTuple):
    command: list[str]
    environment: dict[str, str]

    def fill(self, value: Any, platform: str) -> Any:
        """A declared value with its placeholders replaced."""
        windows = platform == "win32"
        optional = {agent_config.ENVIRONMENT: self.environment, agent_config.SHELL_SETTING: "powershell" * windows}
        match value:
            case agent_config.PROGRAM:
                return self.command[0]
            case str() if value in optional:
                return optional[value]
            case str() if hook := HOOK.fullmatch(value):
                return self._hook_command(hook["call"], hook["syntax"], windows=windows)
            case str():
                texts = {
                    agent_config.SHELL_COMMAND: self._for_sh(windows=windows),
                    agent_config.JSON_COMMAND: json.dumps(self.command),
                    agent_config.JSON_ENVIRONMENT: json.dumps(self.environment),
                }
                return re.sub("|".join(texts), lambda found: texts[found[0]], value)
            case list():
                arguments = self.command[1:]
                parts = (arguments if item == agent_config.ARGUMENTS else [self.fill(item, platform)] for item in value)
                return [item for part in parts for item in part]
            case dict():
                left_out = [placeholder for placeholder, filling in optional.items() if not filling]
                return {key: self.fill(each, platform) for key, each in value.items() if each not in left_out}
        return value

    def _hook_command(self, call: str, syntax: str, *, windows: bool) -> str:
        if syntax == "sh" or (syntax == "native" and not windows):
            return f"{self._for_sh(windows=windows)} {call}{agent_config.ALWAYS_SUCCEED}"
        settings = "".join(f"${{env:{name}}} = {_powershell_quote(text)}; " for name, text in self.environment.items())
        program = " ".join(map(_powershell_quote, self.command))
        report = "catch { [Console]::Error.WriteLine($_) }"
        return f"{POWERSHELL_START}{settings}& {program} {call} }} {report}{agent_config.ALWAYS_SUCCEED}"

    def _for_sh(self, *, windows: bool) -> str:
        if windows:
            # The shell is Git Bash or else PowerShell, which runs a quoted path only if it starts outside the quotes.
            words = (part.replace("\\", "/") for part in self.command)
            return " ".join(word if shlex.quote(word) == word else word[0] + shlex.quote(word[1:]) for word in words)
        settings = [f"{name}={value}" for name, value in self.environment.items()]
        return shlex.join(["/usr/bin/env", *settings, *self.command] if settings else self.command)

    def portable(self, machine: Machine) -> "Launcher":
        """The same command without the user's name in it, so that it suits others who installed alike."""
        home = os.path.join(machine.home, "")
        variable = ("${USERPROFILE}" if machine.platform == "win32" else "${HOME}") + os.sep
        command = [variable + part.removeprefix(home) if part.startswith(home) else part for part in self.command]
        return self._replace(command=command)


def _powershell_quote(text: str) -> str:
    """PowerShell takes curly apostrophes for quotes too."""
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", text) + "'"


def find(machine: Machine, agents: Iterable[Agent]) -> Launcher:
    return Launcher(_command(machine), _environment(machine, agents))


def _command(machine: Machine) -> list[str]:
    package = metadata.distribution("backtrail")
    # `uvx` and `pipx run` keep the program in a cache that they prune, so the agent must go through them too.
    if UV_CACHE.search(sys.prefix):
        return [_runner(machine, "uv"), "tool", "run", "--from", _source(package), "backtrail"]
    if all(os.path.exists(os.path.join(sys.prefix, name)) for name in ("pipx_metadata.json", "../CACHEDIR.TAG")):
        return [_runner(machine, "pipx"), "run", "--spec", _source(package), "backtrail"]
    scripts = (str(file.locate()) for file in package.files or () if file.name in {"backtrail", "backtrail.exe"})
    if not (script := next(filter(os.path.isfile, map(os.path.normpath, scripts)), None)):
        return [sys.executable, "-P", "-m", "backtrail"]
    # A link on the PATH outlives the folder it points into, which may be named for a version.
    folders = [*machine.environ.get("PATH", "").split(os.pathsep), "~/.local/bin"]
    links = (os.path.join(machine.path(folder), os.path.basename(script)) for folder in folders)
    return [
        next(
            (link for link in links if link != script and os.path.isfile(link) and os.path.samefile(link, script)),
            script,
        )
    ]


def _runner(machine: Machine, name: str) -> str:
    # uv tells the programs that it runs where it is, in UV.
    found = find_program(name, machine.environ) or machine.environ.get(name.upper())
    if not found:
        raise BacktrailError(f"backtrail is running from {name}'s cache, and {name} is not on the PATH; add it there")
    return machine.path(found)


def _source(package: metadata.Distribution) -> str:
    """Where the package came from, as its installer recorded it."""
    origin = json.loads(package.read_text("direct_url.json") or "{}")
    source: str = origin.get("url", "backtrail")
    if vcs := origin.get("vcs_info"):
        source = f"{vcs['vcs']}+{source}" + (f"@{vcs['requested_revision']}" if "requested_revision" in vcs else "")
    if "subdirectory" in origin:
        return f"{source}#subdirectory={origin['subdirectory']}"
    return url2pathname(source.removeprefix("file://")) if source.startswith("file:///") else source


def _environment(machine: Machine, agents: Iterable[Agent]) -> dict[str, str]:
    """The variables that are set and that decide which logs are read and where they are kept."""
    finder = LogFinder(machine)
    for agent in agents:
        for logs in agent.logs:
            logs.folders(finder)  # the finder notes each variable that it reads
    passed = {name: value for name, value in finder.variables.items() if value}
    for name, value in machine.environ.items():
        if name in OUR_OPTIONS:
            passed[name] = value
        elif name == "BACKTRAIL_MEMORY_ROOTS":
            pairs = (entry.partition("=") for entry in value.split(os.pathsep))
            passed[name] = os.pathsep.join(f"{agent}={machine.path(path)}" for agent, _, path in pairs if path)
        elif OUR_PATHS.fullmatch(name):
            passed[name] = os.pathsep.join(machine.path(path) for path in value.split(os.pathsep) if path)
    return dict(sorted(passed.items()))
