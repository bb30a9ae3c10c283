"""The library answers for the machine that it is given, wherever its own process stands."""

import os

import pytest

from backtrail.api import Filters, History, Machine, find, why_target
from support.chat import Chat
from support.home import WINDOWS

ERROR = "ConnectionResetError: the carrier closed the pooled socket"


@pytest.mark.skipif(WINDOWS, reason="Windows cannot remove a process's working folder")
def test_no_query_looks_at_the_working_folder_of_the_process(home, monkeypatch):
    home.write(home.project / "net.py", "IDLE_LIMIT = 45\n")
    chat = Chat(home).ask(f"Why?\n{ERROR}").edit("net.py", "IDLE_LIMIT = 300", "IDLE_LIMIT = 45")
    chat.ask("Round the totals").edit("cart.py", "a", "b").ask(f"CI says `{ERROR}`").save()
    later = Chat(home, start="2026-03-09T09:00:00").ask(ERROR).save()
    machine, gone = Machine(dict(os.environ), str(home.project)), home.path / "gone"
    gone.mkdir()
    monkeypatch.chdir(gone)
    gone.rmdir()
    with History(machine) as history:
        history.refresh()
        doubts = why_target(history.db, machine, "net.py:1").afterwards
        assert [each.reference for each in doubts] == [f"{chat.id}#2", f"{later.id}#0"]
        for project in ("shop", str(home.project)):
            assert find(history.db, "totals", filters=Filters(project=project)).turns == 1
