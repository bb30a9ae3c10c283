"""Whether the wiring works, found by starting it. Only entries that are as backtrail wrote them are started."""

import json
import os
import re
import subprocess
import tempfile
from typing import NamedTuple

from backtrail import debug
from backtrail.errors import BacktrailError
from backtrail.formats.agent_config import Feature, Item
from backtrail.install.hook_repair import can_fail
from backtrail.install.launcher import POWERSHELL_START, Launcher
from backtrail.install.plan import Plan, Target, targets
from backtrail.install.user_wide import known_agents
from backtrail.machine import Machine
from backtrail.model import all_texts
from backtrail.programs import find_program

DEADLINE = 20  # seconds; `uv tool run` may have to rebuild its cache
PROBED_EVENT = "post-tool"  # says nothing of an unknown tool, and starts no indexing
INHERITED = ("HOME", "USERPROFILE", "SYSTEMROOT", "APPDATA", "LOCALAPPDATA", "LANG", "PATHEXT")


class Check(NamedTuple):
    agent: str
    name: str
    feature: Feature
    path: str
    ok: bool
    detail: str
    remedy: str | None


def check_config(machine: Machine) -> list[Check]:
    if not os.path.exists(os.path.join(machine.store, "wiring.json")):
        return []
    try:
        plan, known = Plan(machine), known_agents()
        written = [target for agent in known for target in plan.recorded(agent)]
        project = [plan.as_written(target) for target in targets(machine, known, "project")]
    except BacktrailError as error:
        return [Check("", "The record of wiring", "mcp", machine.store, False, str(error), None)]
    starter = Starter(machine)
    checks: dict[tuple[str, Feature, str], Check] = {}
    for target in [*written, *filter(None, project)]:
        place = (target.agent.id, target.feature, os.path.realpath(target.path))
        if place not in checks or checks[place].ok:
            checks[place] = _check(plan, starter, target)
    return list(checks.values())


def _check(plan: Plan, starter: "Starter", target: Target) -> Check:
    outcome, agent = plan.inspect(target), target.agent
    again = f"install {agent.id}" if target.user.startswith("user:") else f"setup {target.feature}"
    if outcome.state == "present" or (outcome.state == "outdated" and target.feature in ("skill", "rules")):
        old = can_fail(target.name, target.edit.value)
        problem = "its command fails if backtrail is removed" if old else starter.problem(target)
    else:
        problem = outcome.problem or ("it is gone" if outcome.state == "absent" else "it was changed, so was not run")
    done = {"mcp": "answered", "hooks": "ran"}.get(target.feature, "present")
    remedy = f"run `backtrail {again}`" if problem else agent.wiring.advice.get(target.feature)
    return Check(agent.id, agent.name, target.feature, target.path, not problem, problem or done, remedy)


class Starter:
    """Starts each command once, with no more of an environment than the least generous agent gives."""

    def __init__(self, machine: Machine) -> None:
        self.machine, self.cwd = machine, machine.cwd
        self.bare = {name: machine.environ[name] for name in INHERITED if name in machine.environ}
        self.bare["PATH"] = os.defpath
        self.problems: dict[str, str | None] = {}

    def problem(self, target: Target) -> str | None:
        if target.feature not in ("mcp", "hooks"):
            return None
        key = repr((target.feature, target.start, target.feature == "hooks" and target.agent.id))
        if key not in self.problems:
            try:
                self.problems[key] = self._serve(target.start) if target.feature == "mcp" else self._hook(target)
            except (TimeoutError, subprocess.TimeoutExpired):
                self.problems[key] = f"it did not answer within {DEADLINE} seconds"
            except OSError as error:
                self.problems[key] = f"{error.filename or target.start.command[0]} cannot be started: {error.strerror}"
        return self.problems[key]

    def _serve(self, start: Launcher) -> str | None:
        import anyio
        from mcp import Client, StdioServerParameters
        from mcp.client.stdio import stdio_client

        program, *arguments = start.command
        environment = self.bare | start.environment
        server = StdioServerParameters(command=program, args=[*arguments, "mcp"], env=environment, cwd=self.cwd)

        async def tools() -> list[str]:
            with anyio.fail_after(DEADLINE):
                async with Client(stdio_client(server, stderr), mode="legacy") as client:
                    return [tool.name for tool in (await client.list_tools()).tools]

        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as stderr:
            try:
                return None if "why_file" in anyio.run(tools) else "it is not backtrail that answers"
            except ExceptionGroup:
                stderr.seek(0)
                return _failure("it ended without answering", stderr.read())

    def _hook(self, target: Target) -> str | None:
        probe = ["hook", PROBED_EVENT, "--agent", target.agent.id]
        environment = self.bare | {debug.VARIABLE: "1"}
        lines = [text for text in all_texts([target.edit.value]) if " --agent " in text]
        if isinstance(target.edit, Item) and lines:
            shell, line = self._shell_and_line(target, lines)
            call = [*shell, re.sub(r" hook [\w-]+ --agent ", f" hook {PROBED_EVENT} --agent ", line)]
        else:
            call, environment = [*target.start.command, *probe], environment | target.start.environment
        payload = {"session_id": "doctor", "cwd": self.cwd, "tool_name": "doctor", "tool_input": {}}
        done = subprocess.run(
            call,
            input=json.dumps(payload).encode(),
            env=environment,
            cwd=self.cwd,
            capture_output=True,
            timeout=DEADLINE,
            check=False,
        )
        # The command exits 0 whatever happens, so only the program's own words show that it ran.
        said = done.stderr.decode(errors="replace")
        return None if f"debug: hook {PROBED_EVENT}" in said and not done.returncode else _failure("it failed", said)

    def _shell_and_line(self, target: Target, lines: list[str]) -> tuple[list[str], str]:
        """The shell that the agent uses here, and the one of the entry's commands that it would run."""
        environ, windows = self.machine.environ, self.machine.platform == "win32"
        line = next((each for each in lines if each.startswith(POWERSHELL_START) == windows), lines[0])
        if windows:
            git = os.path.dirname(find_program("git", environ) or "")
            git_bash = [os.path.join(git, "..", "bin", "bash.exe")] if git else []
            names = [*([] if line.startswith(POWERSHELL_START) else git_bash), "pwsh", "powershell"]
        else:
            names = [target.agent.wiring.hook_shell.replace("$SHELL", environ.get("SHELL") or "/bin/sh")]
        shell = next(filter(None, (find_program(name, environ) for name in names)), names[-1])
        is_powershell = os.path.basename(shell).lower().startswith(("pwsh", "powershell"))
        return [shell, *(["-NoProfile", "-Command"] if is_powershell else ["-c"])], line


def _failure(what: str, stderr: str) -> str:
    return ": ".join([what, *stderr.strip().splitlines()[-1:]])
