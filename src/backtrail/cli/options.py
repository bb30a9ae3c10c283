"""Options as data, and a quick reading of ordinary calls.

Importing argparse takes longer than most queries, so it is left to give help, report mistakes and read the rest.
"""

from __future__ import annotations

import os
import sys
from types import ModuleType, SimpleNamespace

from backtrail.cli import commands

Args = SimpleNamespace


class Option:
    """A flag, or a positional argument if its name has no dash."""

    def __init__(  # noqa: PLR0913
        self,
        names: str,
        summary: str,
        *,
        value: str | None = None,  # what a flag's value is called; without one it is a switch
        number: bool = False,
        default: object = None,
        choices: tuple[str, ...] | None = None,
        optional: bool = False,
        many: bool = False,
    ) -> None:
        self.names, self.summary, self.value, self.number = names.split(), summary, value, number
        self.choices, self.optional, self.many = choices, optional, many
        self.key = self.names[0].lstrip("-").replace("-", "_")
        self.positional = not names.startswith("-")
        self.switch = not (self.positional or value or choices)
        self.default = False if self.switch else [] if many else default

    def convert(self, text: str) -> object:
        if (self.number and not text.isdecimal()) or (self.choices and text not in self.choices):
            raise ValueError(text)
        return min(int(text), sys.maxsize) if self.number else text


JSON = Option("--json", "print one JSON object")
NO_REFRESH = Option("--no-refresh", "answer from the index as it is")
YES = Option("--yes -y", "do not ask first")
READING = [JSON, NO_REFRESH]
FILTERS = [
    Option("--agent --harness", "only this agent's turns", value="ID"),
    Option("--project", "only sessions in this folder, or in one of this name", value="DIR"),
    Option("--since", "from this date (2026-03-01) or age (36h, 7d, 2w)", value="WHEN"),
    Option("--until", "up to and including this date or age", value="WHEN"),
]


def limit(default: int = 10, summary: str = "show at most this many") -> Option:
    return Option("--limit -n", f"{summary} ({default})", value="N", number=True, default=default)


def parse(argv: list[str]) -> tuple[ModuleType, Args]:
    command = load(argv[0]) if argv and argv[0] in command_names() else None
    if command and (args := read_plain(command.OPTIONS, argv[1:])):
        return command, args
    from backtrail.cli.usage import parse_with_help

    return parse_with_help(argv)


def command_names() -> list[str]:
    return sorted(name[:-3] for name in os.listdir(commands.__path__[0]) if name.endswith(".py") and name[0] != "_")


def load(name: str) -> ModuleType:
    __import__(module := f"{commands.__name__}.{name}")
    return sys.modules[module]


def read_plain(options: list[Option], argv: list[str]) -> Args | None:
    values = {option.key: option.default for option in options}
    flags = {name: option for option in options if not option.positional for name in option.names}
    words: list[str] = []
    unknown: list[str] = []
    rest = iter(argv)
    try:
        for word in rest:
            name, equals, given = word.partition("=")
            if word == "--":
                words += rest
            elif option := flags.get(word if flags.get(name, JSON).switch else name):
                value = option.switch or option.convert(given if equals else next(rest))
                values[option.key] = [*values[option.key], value] if option.many else value  # type: ignore[misc]
            else:
                (unknown if word.startswith("-") and word != "-" and " " not in word else words).append(word)
        positionals = [option for option in options if option.positional]
        # `find --force` looks for those words, when there are no others that it could mean.
        sought = positionals and positionals[0].value == "TEXT" and not words and unknown not in (["-h"], ["--help"])
        if unknown and not (sought and len(unknown) == 1):
            return None
        return _with_positionals(values, positionals, words or unknown)
    except (ValueError, StopIteration):
        return None


def _with_positionals(values: dict[str, object], options: list[Option], words: list[str]) -> Args | None:
    for option in options:
        if not words and not option.optional:
            return None
        if option.many:
            values[option.key], words = [option.convert(word) for word in words], []
        elif words:
            values[option.key] = option.convert(words.pop(0))
    return None if words else Args(**values)
