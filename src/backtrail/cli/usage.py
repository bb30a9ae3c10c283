"""Help and wrong calls, through argparse."""

import argparse
import difflib
import shlex
import textwrap
from types import ModuleType
from typing import Any, NoReturn

from backtrail import __version__
from backtrail.cli.options import Args, Option, command_names, load
from backtrail.errors import BacktrailError

GROUPS = {
    "code": "Ask about code",
    "search": "Search the history",
    "resume": "Pick work up again",
    "agents": "Connect your agents",
    "archive": "Look after the archive",
}
ABOUT = "Why is this code like this? Answers from the logs that coding agents leave."
FOOT = """`backtrail COMMAND --help` gives a command's options.
`backtrail --demo COMMAND` runs it on a small built-in history."""
WIDTH = 79


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BacktrailError(f"{message}; see `{self.prog} --help`")


def parse_with_help(argv: list[str]) -> tuple[ModuleType, Args]:
    if argv[:1] == ["help"]:
        argv = [*argv[1:2], "--help"]
    name = argv[0] if argv else "--help"
    if name in ("-h", "--help", "--version", "-V", "version"):
        print(overview() if name in ("-h", "--help") else f"backtrail {__version__}")  # noqa: T201
        raise SystemExit(0)
    if name not in command_names():
        raise BacktrailError(f"there is no command {name!r}; {_suggestion(argv)}")
    command = load(name)
    parser = describe(Parser(prog=f"backtrail {name}"), command)
    args, extra = parser.parse_known_intermixed_args(argv[1:])
    if extra:
        raise BacktrailError(_unexpected(argv, extra, command))
    return command, Args(**vars(args))


def describe(parser: argparse.ArgumentParser, command: ModuleType) -> argparse.ArgumentParser:
    paragraphs = str(command.__doc__).strip().split("\n\n")
    parser.description = "\n\n".join(textwrap.fill(each, WIDTH, break_on_hyphens=False) for each in paragraphs)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.epilog = "examples:\n" + "\n".join(f"  backtrail {example}" for example in command.EXAMPLES)
    for option in command.OPTIONS:
        parser.add_argument(*option.names, **_settings(option))
    return parser


def summary(command: ModuleType) -> str:
    return str(command.__doc__).partition("\n")[0]


def grouped() -> dict[str, dict[str, ModuleType]]:
    """Every command under the heading for what a person wants to do, most wanted first."""
    commands = sorted(((name, load(name)) for name in command_names()), key=lambda pair: pair[1].GROUP[1])
    return {heading: {name: each for name, each in commands if each.GROUP[0] == key} for key, heading in GROUPS.items()}


def overview() -> str:
    lines = ["usage: backtrail COMMAND [options]", "", ABOUT]
    for heading, commands in grouped().items():
        if commands:
            lines += ["", heading, *(f"  {name:<11} {summary(command)}" for name, command in commands.items())]
            lines += [f"    $ backtrail {command.EXAMPLES[0]}" for command in list(commands.values())[:2]]
    return "\n".join([*lines, "", FOOT])


def _settings(option: Option) -> dict[str, Any]:
    settings: dict[str, Any] = {"help": option.summary.replace("%", "%%"), "default": option.default}
    if option.switch:
        return settings | {"action": "store_true"}
    settings |= {"metavar": option.value, "choices": option.choices, "type": whole_number if option.number else str}
    if option.positional:
        nargs = ("*" if option.optional else "+") if option.many else "?" if option.optional else None
        return settings | {"nargs": nargs}
    return settings | {"action": "append" if option.many else "store"}


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def _unexpected(argv: list[str], extra: list[str], command: ModuleType) -> str:
    name, word = argv[0], extra[0]
    if "--demo" in extra:
        return f"--demo comes first: `backtrail --demo {shlex.join(each for each in argv if each != '--demo')}`"
    flags = [flag for option in command.OPTIONS if not option.positional for flag in option.names]
    if word.startswith("-") and (close := difflib.get_close_matches(word.partition("=")[0], flags, 1, 0.75)):
        return f"`{name}` has no option {word}; did you mean {close[0]}?"
    if name == "why" and len(extra) > 1 and not any(each.startswith("-") for each in argv):
        return f"`why` takes one path; for a question, try `backtrail search {shlex.join(argv)}`"
    return f"`{name}` does not take {shlex.join(extra)}; see `backtrail {name} --help`"


def _suggestion(argv: list[str]) -> str:
    names = command_names()
    if close := difflib.get_close_matches(argv[0], names, 1, 0.65):
        return f"did you mean `backtrail {close[0]}`?"
    verb = "why" if len(argv) == 1 and ("/" in argv[0] or "." in argv[0]) else "search"
    if verb in names and not argv[0].startswith("-"):
        return f"try `backtrail {verb} {shlex.join(argv)}`, or `backtrail --help`"
    return "`backtrail --help` lists them"
