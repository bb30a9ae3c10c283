"""Settings of Claude Code that decide how much of its work can be known."""

from collections.abc import Iterator

from backtrail.agents.claude import HOME
from backtrail.formats.fields import object_of
from backtrail.formats.log_finder import LogFinder
from backtrail.install.install_record import hooked_agents

DEFAULT_DAYS = 30
ENOUGH_DAYS = 365


def claude_notes(finder: LogFinder) -> Iterator[str]:
    (file,) = finder.expand(f"{HOME}/settings.json")
    settings = object_of(finder.json(file))
    days = given if type(given := settings.get("cleanupPeriodDays")) is int else DEFAULT_DAYS
    if days < ENOUGH_DAYS and "claude" not in hooked_agents(finder.machine):
        yield (
            f"Claude Code deletes a log after {days} days. backtrail keeps what it has indexed, but a log that goes "
            "before backtrail next runs is lost. Raise `cleanupPeriodDays` in Claude Code's settings.json, or let the "
            "hooks of `backtrail install claude` index each session."
        )
    if "bashEditDiffEnabled" not in settings:
        yield (
            "Set `bashEditDiffEnabled` to true in Claude Code's settings.json, and its logs will show what scripts "
            "and formatters changed."
        )
