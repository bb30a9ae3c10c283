"""Speaking into an agent's context. docs/hooks.md says when.

Nearly every call has nothing to say, so each event is first put to a test that imports next to nothing.
"""

from __future__ import annotations

from backtrail.hooks.conversation import Conversation
from backtrail.hooks.payload import Payload, read_payload, reply
from backtrail.machine import Machine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from backtrail.render.remarks import Remark

REFRESHING = ("session-start", "pre-compact", "stop")


def respond(event: str, agent: str, data: bytes, machine: Machine) -> str:
    """The reply to a payload; empty if there is nothing to say. It raises on any fault, which the caller ignores."""
    payload = read_payload(event, agent, data)
    machine = Machine(machine.environ | {"BACKTRAIL_HOME": machine.store}, payload.cwd or machine.cwd)
    try:
        context = "" if event in ("pre-compact", "stop") else context_for(payload, machine)
    finally:
        if event in REFRESHING:
            from backtrail.hooks.background import refresh_later

            refresh_later(machine)
    return context and reply(payload, context)


def context_for(payload: Payload, machine: Machine) -> str:
    with Conversation(payload, machine) as conversation:
        return conversation.tell(_remarks(payload, conversation))


def _remarks(payload: Payload, conversation: Conversation) -> list[Remark]:
    from backtrail.hooks.leads import files_in_call

    if payload.event in ("pre-tool", "post-tool") and (files := files_in_call(payload, conversation)):
        from backtrail.hooks.calls import on_call

        return on_call(payload, conversation, files)
    return []
