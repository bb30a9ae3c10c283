"""A turn as the archive keeps it. Times are Unix milliseconds, or None where the log gives none.

These tuples are stored by position: add fields at the end, with a default.
"""

from typing import Literal, NamedTuple

Op = Literal["edit", "write", "delete", "rename", "read", "fetch", "attach"]
Outcome = Literal["ok", "failed", "rejected", "unknown"]
Via = Literal["tool", "shell"]

CHANGES = ("edit", "write", "delete", "rename")
TOOK_EFFECT = ("ok", "unknown")
MASK_OPEN = "[masked:"  # a secret is stored as [masked:KIND]


class Touch(NamedTuple):
    """What one call did, or tried to do, to one file, URL or paper."""

    op: Op
    path: str  # absolute where the working folder is known; for a rename, the new path
    diff: str = ""  # `@@` hunk heads and lines marked `+`, `-` or a space; see formats/diffs.py
    source: str = ""  # where a rename or a copy came from
    locator: str = ""  # the part that was read: "lines 10-40" or "pages 3-5"
    via: Via = "tool"
    outcome: Outcome = "ok"  # one command can change a file and then fail

    @property
    def changed(self) -> bool:
        return self.op in CHANGES and self.outcome in TOOK_EFFECT

    @property
    def attempted(self) -> bool:
        return self.op in CHANGES and self.outcome not in TOOK_EFFECT


class Speech(NamedTuple):
    """Prose within a turn. A task is what a sub-agent was told; material is what the person attached."""

    kind: Literal["answer", "thinking", "task", "material"]
    text: str
    at: int | None = None
    subagent: bool = False


class Tool(NamedTuple):
    """A call together with its result."""

    name: str
    outcome: Outcome
    touches: tuple[Touch, ...] = ()
    command: str = ""
    output: str = ""  # clipped; empty for files that were only read
    objection: str = ""  # the person's words on refusing
    cwd: str = ""
    at: int | None = None
    subagent: bool = False


Step = Speech | Tool


class Turn(NamedTuple):
    """One thing that a person said, and all that the agent did until the next."""

    question: str
    steps: list[Step]
    at: int | None = None
    cwd: str = ""
    branch: str = ""
    model: str = ""
    anchor: dict[str, str] | None = None  # the agent's own names for this turn, for its deep links

    def tools(self) -> list[Tool]:
        return [step for step in self.steps if type(step) is Tool]

    def changes(self) -> list[Touch]:
        return [touch for tool in self.tools() for touch in tool.touches if touch.changed]

    def said(self, kind: str) -> list[str]:
        return [step.text for step in self.steps if type(step) is Speech and step.kind == kind]

    def texts(self, kind: str) -> list[str]:
        """All the text of one kind: the question, the commands, or a kind of speech."""
        if kind == "command":
            return [tool.command for tool in self.tools() if tool.command]
        return [self.question] if kind == "question" else self.said(kind)

    @property
    def conclusion(self) -> str:
        """The agent's last message to the person."""
        answers = [step for step in self.steps if isinstance(step, Speech) and step.kind == "answer"]
        own = [step for step in answers if not step.subagent] or answers
        return own[-1].text if own else ""
