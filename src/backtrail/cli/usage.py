"""Help, and advice on a wrong call. argparse lays out a command's help and feeds shtab; it parses nothing."""

import argparse
import difflib
import shlex
import textwrap
from types import ModuleType
from typing import Any

from backtrail import __version__
from backtrail.cli.commands import command_names, load
from backtrail.cli.options import Option, Switch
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


def help_text(argv: list[str]) -> str:
    if argv[:1] in (["--version"], ["-V"], ["version"]):
        return f"backtrail {__version__}\n"
    name = next((word for word in argv if word != "help"), "--help")
    if name in ("-h", "--help"):
        return overview() + "\n"
    if name not in command_names():
        raise BacktrailError(unknown_command([name]))
    return describe(argparse.ArgumentParser(prog=f"backtrail {name}"), load(name)).format_help()


def describe(parser: argparse.ArgumentParser, command: ModuleType) -> argparse.ArgumentParser:
    paragraphs = str(command.__doc__).strip().split("\n\n")
    parser.description = "\n\n".join(textwrap.fill(each, WIDTH, break_on_hyphens=False) for each in paragraphs)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.epilog = "examples:\n" + "\n".join(f"  backtrail {example}" for example in command.EXAMPLES)
    for option in command.Args.options():
        parser.add_argument(*option.flags or [option.key], **_settings(option))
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
        lines += ["", heading, *(f"  {name:<11} {summary(command)}" for name, command in commands.items())]
        lines += [f"    $ backtrail {command.EXAMPLES[0]}" for command in list(commands.values())[:2]]
    return "\n".join([*lines, "", FOOT])


def _settings(option: Option) -> dict[str, Any]:
    settings: dict[str, Any] = {"help": option.summary.replace("%", "%%")}
    if isinstance(option, Switch):
        return settings | {"action": "store_true"}
    settings |= {"choices": option.choices} if option.choices else {"metavar": option.value}
    if option.flags:
        return settings | {"action": "append" if option.many else "store"}
    return settings | {"nargs": ("+" if option.required else "*") if option.many else None if option.required else "?"}


def unknown_command(argv: list[str]) -> str:
    return f"there is no command {argv[0]!r}; {_suggestion(argv)}"


def unexpected_words(argv: list[str], extra: list[str], options: list[Option]) -> str:
    name, word = argv[0], extra[0]
    if "--demo" in extra:
        return f"--demo comes first: `backtrail --demo {shlex.join(each for each in argv if each != '--demo')}`"
    flags = [flag for option in options for flag in option.flags]
    if word.startswith("-") and (close := difflib.get_close_matches(word.partition("=")[0], flags, 1, 0.75)):
        return f"`{name}` has no option {word}; did you mean {close[0]}?"
    if name == "why" and len(extra) > 1 and not any(each.startswith("-") for each in argv):
        return f"`why` takes one path; for a question, try `backtrail search {shlex.join(argv)}`"
    return f"`{name}` does not take {shlex.join(extra)}; see `backtrail {name} --help`"


def _suggestion(argv: list[str]) -> str:
    if close := difflib.get_close_matches(argv[0], command_names(), 1, 0.65):
        return f"did you mean `backtrail {close[0]}`?"
    verb = "why" if len(argv) == 1 and ("/" in argv[0] or "." in argv[0]) else "search"
    if not argv[0].startswith("-"):
        return f"try `backtrail {verb} {shlex.join(argv)}`, or `backtrail --help`"
    return "`backtrail --help` lists them"
