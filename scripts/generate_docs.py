"""Write the pages that are made from the code: the command reference, the table of agents and registry.json."""

import json
from pathlib import Path

from backtrail import agents
from backtrail.agents import Agent
from backtrail.cli.options import FilterArgs, Option, ReadingArgs
from backtrail.cli.usage import grouped
from backtrail.formats.log_finder import IN_PROJECTS, LogFinder
from backtrail.ingest.logs.discovery import root_variable
from backtrail.machine import Machine

DOCS = Path(__file__).resolve().parent.parent / "docs"
NOTICE = "<!-- Made by scripts/generate_docs.py. -->"
READS = {"speech": ["speech"], "edits": ["speech", "edits"], "outcomes": ["speech", "edits", "outcomes"]}
CHECKS = {"program": "the program's logs", "source": "its source", "fixture": "a fixture only"}


def pages() -> dict[str, str]:
    known = [agents.load(module) for module in agents.built_in().values()]
    entries = [entry(agent) for agent in known]
    return {
        "commands.md": command_reference(),
        "agents.md": agent_table(entries),
        "registry.json": json.dumps({"agents": entries}, indent=2, ensure_ascii=False) + "\n",
    }


def entry(agent: Agent) -> dict:
    machine = Machine({"HOME": "/nonexistent"}, "/")
    machine.platform = "linux"
    finder = LogFinder(machine, lambda: [IN_PROJECTS])
    places = [
        f"{root}/{logs.pattern}".replace(machine.home, "~") for logs in agent.logs for root in logs.folders(finder)
    ]
    return {
        "id": agent.id,
        "name": agent.name,
        "readable": not agent.sealed,
        "reads": [] if agent.sealed else READS[agent.gives],
        "checked": None if agent.sealed else agent.checked,
        "linuxLogs": list(dict.fromkeys(places)),
        "variables": list(dict.fromkeys([root_variable(agent), *finder.variables])),
        "resume": list(agent.resume) or None,
        "installs": sorted({wire.feature for wire in agent.wiring.user}),
    }


def agent_table(entries: list[dict]) -> str:
    read = [each for each in entries if each["readable"]]
    sealed = ", ".join(f"[{each['name']}](formats/{each['id']}.md)" for each in entries if not each["readable"])
    real = sum(each["checked"] == "program" for each in read)
    rows = [
        f"| [{each['name']}](formats/{each['id']}.md) | `{each['id']}` | {', '.join(each['reads'])} "
        f"| {CHECKS[each['checked']]} | {', '.join(each['installs'])} |"
        for each in read
    ]
    return "\n".join(
        [
            NOTICE,
            "# Agents",
            "",
            f"backtrail reads {real} agents whose readers were checked against the real program's logs. It has readers",
            f"for {len(read) - real} more. `backtrail sources --all` shows where it looks on your machine, and",
            "[registry.json](registry.json) has this table as data.",
            "",
            "*Speech* is prompts and answers, *edits* the files that calls changed, and *outcomes* whether each call",
            "worked. A reader checked against source or a fixture was not tested on that program's real logs.",
            "",
            "| Agent | Id | Read | Checked against | `install` adds |",
            "|---|---|---|---|---|",
            *rows,
            "",
            f"Found but not read, as their logs are encrypted or not kept: {sealed}.",
            "",
        ]
    )


def command_reference() -> str:
    lines = [NOTICE, "# Commands", "", "See also [exit codes, JSON and settings](conventions.md).", ""]
    shared = list(dict.fromkeys([*ReadingArgs.options(), *FilterArgs.options()]))
    lines += ["## Common options", "", *option_table(shared)]
    for heading, commands in grouped().items():
        lines += [f"## {heading}", ""]
        for name, command in commands.items():
            own = [option for option in command.Args.options() if option not in shared]
            common = [f"`{option.flags[0]}`" for option in command.Args.options() if option not in own]
            lines += [f"### {name}", "", command.__doc__.strip(), ""]
            lines += ["```sh", *(f"backtrail {example}" for example in command.EXAMPLES), "```", ""]
            lines += option_table(own) if own else []
            lines += [f"Common options: {', '.join(common)}.", ""] if common else []
    return "\n".join(lines)


def option_table(options: list[Option]) -> list[str]:
    def spelled(option: Option) -> str:
        value = "\\|".join(option.choices) or option.value
        return f"{', '.join(option.flags)} {value}".strip()

    return ["| Option | Meaning |", "|---|---|", *(f"| `{spelled(each)}` | {each.summary} |" for each in options), ""]


if __name__ == "__main__":
    for name, text in pages().items():
        (DOCS / name).write_text(text, "utf-8")
