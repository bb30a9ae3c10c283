"""A turn as the archive keeps it. Times are Unix milliseconds, or None where the log gives none.

This is the only place that lays a turn out. The tuples are stored and exported by position, so add a field at the end,
with a default. Storing, masking and importing then cover it with no other change.
"""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

Op = Literal["edit", "write", "delete", "rename", "read", "fetch", "attach"]
Outcome = Literal["ok", "failed", "rejected", "unknown"]
Via = Literal["tool", "shell"]
SpeechKind = Literal[
    "answer",
    "thinking",
    "task",  # what a sub-agent was told
    "material",  # what the person attached
    "plan",
    "todo",  # a task list, one `[x] item` to a line
    "report",  # what a sub-agent handed back
    "review",  # findings of a review that the agent ran or fetched
    "summary",  # the agent's own summary of the conversation, made to free its context
    "reply",  # the person's answer to a question or a plan of the agent's
]

CHANGES = ("edit", "write", "delete", "rename")
TOOK_EFFECT = ("ok", "unknown")
CONTAINERS = (tuple, list, dict)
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
    full_diff: str = ""  # for a write over a file: all of the old text removed, then all of the new added

    @property
    def changed(self) -> bool:
        return self.op in CHANGES and self.outcome in TOOK_EFFECT

    @property
    def attempted(self) -> bool:
        return self.op in CHANGES and self.outcome not in TOOK_EFFECT


class Speech(NamedTuple):
    """Prose within a turn."""

    kind: SpeechKind
    text: str
    at: int | None = None
    subagent: bool = False
    outcome: Outcome = "ok"  # of a plan: "ok" if accepted, "rejected", or "unknown" if the log does not say
    question: str = ""  # of a reply: what the agent asked
    option: str = ""  # of a reply: the agent's description of the option that was chosen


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
    arguments: str = ""  # those that no other field shows, such as a search's pattern, as short text
    output_dropped: bool = False  # the call had output, and some or all of it is not kept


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
    withdrawn: bool = False  # the person rewound the conversation to before it; its edits may still be on disk
    plan_from: str = ""  # the session that made the plan which this turn was started to carry out

    def tools(self) -> list[Tool]:
        return [step for step in self.steps if type(step) is Tool]

    def changes(self) -> list[Touch]:
        return [touch for tool in self.tools() for touch in tool.touches if touch.changed]

    def said(self, *kinds: str) -> list[str]:
        return [step.text for step in self.steps if type(step) is Speech and step.kind in kinds]

    def evidence(self) -> list[Speech]:
        """The plans, task lists, briefs, reports, reviews, summaries and replies."""
        plain = ("answer", "thinking", "material")
        return [step for step in self.steps if type(step) is Speech and step.kind not in plain]

    def texts(self, kind: str) -> list[str]:
        """All the text of one kind: the question, the commands, or a kind of speech."""
        if kind == "command":
            return [tool.command for tool in self.tools() if tool.command]
        return [self.question] if kind == "question" else self.said(kind)

    @property
    def conclusion(self) -> str:
        """The agent's last message to the person."""
        answers = [step for step in self.steps if isinstance(step, Speech) and step.kind in ("answer", "plan")]
        own = [step for step in answers if not step.subagent] or answers
        return own[-1].text if own else ""


def all_texts(value: Iterable[object]) -> list[str]:
    """Every text within a turn or a step, at any depth. It names no field, so that none can escape masking."""
    texts: list[str] = []
    for each in filter(None, value.values() if isinstance(value, dict) else value):
        if isinstance(each, str):
            texts.append(each)
        elif isinstance(each, CONTAINERS):
            texts += all_texts(each)
    return texts


def with_texts(value: Any, texts: Iterator[str]) -> Any:
    """A copy of `value` that holds `texts` in place of those that `all_texts` gives."""
    if isinstance(value, str):
        return value and next(texts)
    if isinstance(value, dict):
        return {key: with_texts(each, texts) for key, each in value.items()}
    if isinstance(value, (list, tuple)):
        return getattr(value, "_make", type(value))([with_texts(each, texts) for each in value])
    return value
