"""What to say about a tool call that names files with a history."""

from backtrail.hooks.conversation import Conversation
from backtrail.hooks.payload import Payload
from backtrail.query.targets import Target
from backtrail.render.remarks import Quote, Remark


def on_call(payload: Payload, conversation: Conversation, files: dict[str, Target]) -> list[Remark]:
    from backtrail.query.lines.files import Named, read_lines
    from backtrail.query.lines.why import why_these_lines

    remarks = []
    for path, target in files.items():
        lines = read_lines(path)
        for change in why_these_lines(conversation.db, Named(target, lines, 1, len(lines))).hits[::-1]:
            if change.current and (hit := change.hit).citation.session != payload.session:
                quotes = [Quote("asked", hit.citation.question), Quote("agent said", hit.about)]
                remarks.append(Remark(f"{path}:{change.lines[0][0]}", hit.citation, quotes))
    return remarks[:3]
