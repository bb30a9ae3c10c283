import sqlite3
from contextlib import closing

from support.chat import Chat


def store(home, name):
    return next(each for each in home.ask("doctor")["stores"] if each["id"] == name)


def test_every_agent_is_listed_with_where_it_was_looked_for(home):
    Chat(home).ask("Hello").say("Yes.").save()
    found, absent = store(home, "claude"), store(home, "codex")
    assert (found["found"], found["files"], found["sessions"], found["problems"]) == (True, 1, 1, [])
    assert (absent["found"], absent["roots"][0]) == (False, f"{home.path}/.codex/sessions")
    assert "~/.codex/sessions" in home.run("sources", "--all").stdout


def test_bad_lines_unknown_kinds_and_logs_without_turns_are_named_once(home):
    chat = Chat(home).ask("One").say("Yes.")
    home.write(chat.path, chat.text() + '{"broken\n{"type": "novelty", "uuid": "u"}\n')
    drifted = home.write_lines(chat.path.with_name("drifted.jsonl"), [{"speaker": "me", "words": "Hello"}])
    for _ in range(3):
        home.run("index")
        with chat.path.open("a") as file:
            file.write(Chat(home, chat.id).ask("More").say("Yes.").text())
    named = {(each["kind"], each["path"], each["line"], each["times"]) for each in store(home, "claude")["problems"]}
    assert named >= {
        ("bad-record", str(chat.path), 3, 1),
        ("unknown-kind", str(chat.path), 4, 1),
        ("no-turns", str(drifted), None, 1),
    }
    assert f"{chat.path.name}:3" in home.run("doctor").stdout


def test_deep_finds_a_turn_or_a_derived_row_that_has_gone(home):
    Chat(home).ask("One").edit("a.py", "x", "y").save()
    assert home.ask("doctor", "--deep")["deep"] == {"ok": True, "logs": 1, "turns": 1, "faults": []}
    for table, fault in (("touch", "derived table touch"), ("mark", "missing from the archive")):
        home.run("index")
        with closing(sqlite3.connect(home.store / "archive.db")) as db, db:
            db.execute(f"DELETE FROM {table}")
        ran = home.run("doctor", "--deep", "--no-refresh")
        assert ran.exit_code == 2
        assert fault in ran.stdout
