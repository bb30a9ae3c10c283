import json

from support.chat import Chat
from support.checkpoints import AFTER, AUTHOR, BEFORE, REQUEST, SESSION, start, store
from support.repositories import commit

RECORD = {"agent_id": {"tool": "cursor", "id": SESSION, "model": "auto"}, "human_author": f"{AUTHOR} <ada@example.com>"}


def note(listing, **maps):
    return f"{listing}\n---\n{json.dumps({'schema_version': 'authorship/3.0.0', 'prompts': {}} | maps)}"


def authors(home, path="src/net.py"):
    return [(each["start"], each["end"], each["session"], each["author"]) for each in home.ask("blame", path)["ranges"]]


def test_ranges_name_the_session_wherever_the_lines_go(home):
    made = start(home)
    listing = "src/net.py\n  s_0123456789abcd::t_0123456789abcd 2\n  h_0123456789abcd 1"
    notes = {f"{made[:2]}/{made[2:]}": note(listing, sessions={"s_0123456789abcd": RECORD})}
    store(home, "refs/notes/ai", notes | {"f" * 40: note("gone.py\n  k 1", prompts={"k": RECORD}), "README": "?"})
    commit(home, "Import", {"src/net.py": f"import os\n{AFTER}"}, at="2026-03-02T10:00:00")
    assert authors(home) == [(3, 3, SESSION, AUTHOR)]
    [hit] = home.ask("why", "--commit", made)["hits"]
    assert (hit["runner"], hit["evidence"]) == ("cursor", ["note", "content"])


def test_an_older_note_gives_the_prompt_that_led_to_the_lines(home):
    made = start(home)
    edit = {"type": "tool_use", "name": "StrReplace", "input": {"file_path": "c:\\Git\\shop\\src\\net.py"}}
    messages = [{"type": "user", "text": REQUEST}, edit, {"type": "user", "text": "Now commit"}]
    text = note("src/net.py\n  0123456789abcdef 2", prompts={"0123456789abcdef": RECORD | {"messages": messages}})
    store(home, "refs/notes/ai-remote/origin", {made: text})
    assert [hit["question"] for hit in home.ask("why", "src/net.py:2")["hits"]] == [REQUEST]


def test_a_note_joins_our_own_log_to_lines_that_the_log_does_not_hold(home):
    made = start(home)
    logged = "def fetch(url):\n    return session.request('GET', url, {}, timeout=GATEWAY_TIMEOUT_SECONDS)\n"
    Chat(home, SESSION).ask(REQUEST).edit("src/net.py", BEFORE, logged).ask("Lint it").shell("make fix").save()
    assert authors(home) == []
    store(home, "refs/notes/ai", {made: note("src/net.py\n  k 2", prompts={"k": RECORD})})
    assert authors(home) == [(2, 2, SESSION, None)]
    assert [hit["question"] for hit in home.ask("why", "src/net.py:2")["hits"]] == [REQUEST]
    assert home.ask("status")["sessions"] == 1


def test_a_note_gives_a_bracket_to_the_edit_above_it(home):
    start(home)
    logged = "timeouts = [\n    GATEWAY_TIMEOUT_SECONDS,\n]\n"
    made = commit(home, "Limits", {"limits.py": logged.replace("\n]", "\n    BY_HAND,\n    AND_ANOTHER,\n]")})
    Chat(home, SESSION).ask(REQUEST).write("limits.py", logged).save()
    assert [each[:2] for each in authors(home, "limits.py")] == [(1, 2)]
    store(home, "refs/notes/ai", {made: note("limits.py\n  k 1-2,5", prompts={"k": RECORD})})
    assert [each[:2] for each in authors(home, "limits.py")] == [(1, 2), (5, 5)]


def test_a_note_overrules_an_edit_from_after_the_commit(home):
    made = start(home)
    Chat(home, start="2026-04-01T09:00:00").ask("Try it on the other branch").edit("src/net.py", BEFORE, AFTER).save()
    store(home, "refs/notes/ai", {made: note("src/net.py\n  k 2", prompts={"k": RECORD})})
    assert authors(home) == [(2, 2, SESSION, AUTHOR)]
