"""A message as another tool copies it from a log, without the flags that tell a person's from a program's."""

from collections.abc import Iterator

from backtrail.events import Prompt
from backtrail.formats.injected import slash_command, spoken
from backtrail.readers.claude_code.transcript import CONTINUED, NOT_SPEECH

EXPANSIONS = ("[Image: source: ", "Base directory for this skill: ", CONTINUED)


def prompts_in(message: str, at: object) -> Iterator[Prompt]:
    text = spoken(message)
    if typed := slash_command(text):
        yield Prompt(typed, at, tentative=True)
    elif text and not text.startswith((*NOT_SPEECH, *EXPANSIONS)):
        yield Prompt(text, at)
