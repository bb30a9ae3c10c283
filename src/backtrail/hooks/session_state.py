"""One listener: what it remembers, and what it has been told. A sub-agent has its own context, so it is one too."""

from __future__ import annotations

import os

from backtrail.machine import Machine
from backtrail.paths import resolve
from backtrail.query.session_view import SessionView
from backtrail.store.database import transaction
from backtrail.store.hook_deliveries import Delivered, key
from backtrail.store.published import see_only
from backtrail.store.snapshot import open_as_it_is

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Self

    from backtrail.hooks.payload import Payload
    from backtrail.render.hook_context import Remark

COMPACTED = key("compacted")  # its time is that of the last compaction


class Conversation:
    def __init__(self, payload: Payload, machine: Machine) -> None:
        self.payload, self.machine = payload, machine
        self.db = open_as_it_is(machine.store)
        see_only(self.db, machine.cwd, if_trusted=True)
        self.view = SessionView(self.db, machine, payload.session, subagent=bool(payload.subagent))
        self.memory = Delivered(machine.store, key(payload.session or str(os.getppid()), payload.subagent))
        if payload.event == "session-start" and payload.source == "compact":
            self._compacted()
        self.told = self._told()
        self.view.compacted_at = self.told.get(COMPACTED, 0)
        self.settled: set[str] = set()  # topics that need not be looked into again

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()
        self.memory.close()

    def knows(self, topic: str) -> bool:
        return key(topic) in self.told

    def tell(self, remarks: list[Remark]) -> str:
        """The text of those remarks that are new and fit. Of parallel hooks, only one gets to say each thing."""
        if not (remarks or self.settled):
            return ""
        text, now, payload = "", self.machine.now(), self.payload
        with transaction(self.memory.db):
            if remarks:
                from backtrail.render.hook_context import compose

                self.told = self._told()
                text, spoken = compose(remarks, self.knows)
                self.settled |= spoken
            self.memory.add([key(topic) for topic in self.settled], now)
            if text:
                from backtrail.hooks.journal import Injection, record

                listener = payload.agent, payload.session, bool(payload.subagent)
                record(self.machine.store, Injection(now, *listener, payload.event, resolve(self.machine.cwd), text))
        return text

    def _compacted(self) -> None:
        """The listener has lost its earlier turns, and with them what it was told."""
        with transaction(self.memory.db):
            self.memory.clear()
            self.memory.add([COMPACTED], self.machine.now())

    def _told(self) -> dict[int, int]:
        told = self.memory.told()
        if COMPACTED in told or self.payload.subagent:
            return told
        # A fork has heard what the sessions whose turns it took over were told.
        for origin in self.view.forked_from():
            told |= self.memory.told(key(origin, ""))
        told.pop(COMPACTED, None)
        return told
