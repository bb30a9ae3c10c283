"""What to say about lines that the agent is looking at."""

from collections import Counter
from collections.abc import Sequence

from backtrail.hooks.authored_lines import authored_lines
from backtrail.hooks.refused_edits import only_imports, refusals, targets_text
from backtrail.hooks.seen_lines import remember_lines
from backtrail.hooks.session_state import Conversation
from backtrail.paths import relative_to, resolve
from backtrail.query.identity.targets import Target
from backtrail.query.notes import notes_on
from backtrail.query.turns import Turns
from backtrail.render.hook_context import Remark

MOST_NOTES = 2
MOST_REFUSALS = 2
SEVERAL = 3  # lines


def on_lines(
    conversation: Conversation, turns: Turns, target: Target, lines: list[str], asked: Sequence[int], topic: str = ""
) -> list[Remark]:
    """Notes on the file, then what the person refused for these lines, then the reasons for them."""
    name, authors = short_name(conversation, target.name), authored_lines(conversation, turns, target, lines, asked)
    if authors:
        remember_lines(conversation, target.name, lines, authors)
    remarks = [
        Remark(f"A note on {name}", note.citation, [("note", note.text, 400)], topic)
        for note in notes_on(turns.db, target)[:MOST_NOTES]
    ]
    if refused := [
        each
        for each in refusals(conversation, turns, target, lines)
        if not only_imports(each.touch) and each.is_explained()
    ]:
        # What a turn wrote after a refusal is the way it is because of that refusal.
        text, wrote = "\n".join(lines[number - 1] for number in asked), Counter(line.head for line in authors)
        least = 1 if len(asked) == len(lines) else SEVERAL
        bearing = {each.head: each for each in refused if wrote[each.head] >= least or targets_text(each, text)}
        remarks += [
            Remark(
                f"{cited.author or 'The person'} refused a change to {name}", cited, each.quotes(cited.author), topic
            )
            for each in list(bearing.values())[:MOST_REFUSALS]
            for cited in [turns.cite(each.head)]
        ]
    if not authors:
        return remarks
    from backtrail.hooks.line_reasons import best_reasons

    return remarks + [
        Remark(f"{name}:{why.lines}{why.standing}", turns.cite(why.first.head), why.quotes, topic, glossed=why.glossed)
        for why in best_reasons(turns, target, authors)
    ]


def short_name(conversation: Conversation, path: str) -> str:
    return relative_to(path, resolve(conversation.machine.cwd)) or path


def interleaved(lists: list[list[Remark]]) -> list[Remark]:
    """The best of each list before the second best of any."""
    return [each[rank] for rank in range(max(map(len, lists), default=0)) for each in lists if rank < len(each)]
