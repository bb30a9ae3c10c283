"""Every answer agrees on which commands commit."""

import pytest

from support.chat import Chat

MESSAGE = "Reconnect the idle pool, because the carrier drops idle sockets after a minute"
COMMITS = [
    "git commit",
    "git -C ../shop commit",
    'git -C "../my shop" -c user.name="A B" commit',
    "git --no-pager --git-dir=.git commit",
]
OTHERS = ["git commit-tree HEAD", "git commit --dry-run", "grep 'git commit' notes.txt"]
pytestmark = pytest.mark.parametrize("command", COMMITS + OTHERS)


def changed(home):
    home.write(home.project / "net.py", "IDLE_LIMIT = 45\n")
    return Chat(home).ask("Fix the hangs").edit("net.py", "IDLE_LIMIT = 300", "IDLE_LIMIT = 45")


def test_a_commits_message_is_a_reason(home, command):
    changed(home).shell(f"{command} -m '{MESSAGE}'").save()
    quoted = [each["text"] for each in home.ask("why", "net.py:1")["reasons"] if each["kind"] == "commit"]
    assert quoted == [MESSAGE] * (command in COMMITS)


def test_a_vague_complaint_after_a_commit_is_about_something_else(home, command):
    changed(home).say("Done.").ask("ship it").shell(f"{command} -m Pool").ask("that didn't work").save()
    assert bool(home.ask("why", "net.py:1")["afterwards"]) == (command in OTHERS)


def test_a_commits_message_counts_for_more_in_a_search(home, command):
    earlier = Chat(home).ask("Ship it").shell(f"{command} -m 'Round postage upwards'").save()
    Chat(home, start="2026-04-01T09:00:00").ask("Look round").shell("grep -r 'round postage upwards'").save()
    assert (home.ask("search", "postage upwards")["hits"][0]["session"] == earlier.id) == (command in COMMITS)
