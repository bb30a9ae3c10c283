import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from support.chat import Chat
from support.fixtures import FIXTURES, lay_out
from support.machines import (
    AT,
    Elsewhere,
    carry,
    found,
    lines_of,
    recalled,
    session_line,
    text_of,
    turn_line,
    write_export,
)
from support.repositories import start_repository


def test_an_import_answers_as_the_machine_that_recorded_it(home, laptop, shared):
    output = "\n".join(f"error: line {number} failed" for number in range(900))
    chat = Chat(laptop, "first").ask("Retry on 503").shell("make", output, 1).say("Done.").ask("Look into limits")
    chat.delegate("Find the limiter").edit("limit.py", "a", "b").say("Found the bucket.").save()
    chat.save().fork("second").ask("Try jitter").say("Added.").save()
    laptop.run("remember", "The gateway drops idle sockets")
    assert laptop.ask("sync", "export", shared)["turns"] == 4
    assert home.run("sync", "import", shared).stdout == "Imported 4 turns from laptop.\n"
    for rebuild in (["status"], ["purge", "--cache"], ["index", "--full"]):
        assert home.run(*rebuild).exit_code == 0
        for reference in (("first", 0), ("first", 1), ("second", 2)):
            assert recalled(home, *reference) == recalled(laptop, *reference)
        assert found(home, "Retry on") == [("first", 0, "laptop")]
        assert found(home, "the bucket") == [("first", 1, "laptop")]
    assert "idle sockets" in home.run("remember", "--list").stdout


def test_every_agents_turns_arrive_unchanged(home, laptop, shared):
    def contents(each):
        sql = """SELECT name, agent, kind, title, cwd, forked_from, parent, number, place.at, weight, body
                 FROM place JOIN turn ON turn.id = turn JOIN session ON session.id = session"""
        with closing(sqlite3.connect(each.store / "archive.db")) as db:
            return set(db.execute(sql))

    for fixture in FIXTURES.iterdir():
        lay_out(home, fixture.name)
    assert carry(home, shared, laptop)["skipped"] == []
    assert len(contents(home)) > 50
    assert contents(laptop) == contents(home)


def test_only_what_is_new_is_written_and_no_file_changes(home, laptop, shared):
    chat = Chat(laptop, "s").ask("Retry on 503").say("Done.").ask("Add jitter").say("Looking.").save()
    carry(laptop, shared, home)
    before = {path: path.read_bytes() for path in shared.iterdir()}
    assert laptop.run("sync", "export", shared).stdout == "Nothing new to export.\n"
    assert home.ask("sync", "import", shared)["files"] == 0
    chat.say("Jitter is in.").save()
    assert carry(laptop, shared, home)["turns"] == 1
    [new] = set(shared.iterdir()) - set(before)
    assert "Retry on 503" not in json.dumps(lines_of(new))
    assert all(path.read_bytes() == data for path, data in before.items())
    assert found(home, "Jitter is in") == [("s", 1, "laptop")]
    assert home.ask("sync", "import", shared, "--full")["turns"] == 0
    assert home.ask("status")["turns"] == 2


def test_a_second_or_emptied_folder_gets_everything_and_a_purge_repeats_nothing(home, laptop, shared, tmp_path):
    Chat(laptop).ask("Retry on 503").say("Done.").save()
    carry(laptop, shared, home)
    assert laptop.ask("sync", "export", tmp_path / "second")["turns"] == 1
    shutil.rmtree(shared)
    assert laptop.ask("sync", "export", shared)["turns"] == 1
    for each in (laptop, home):
        assert each.run("purge", "--yes").exit_code == 0
    assert laptop.ask("sync", "export", shared)["files"] == 0
    assert home.ask("sync", "import", shared)["turns"] == 1


def test_nothing_is_echoed_back(home, laptop, shared, tmp_path):
    Chat(laptop, "theirs").ask("Retry on 503").save()
    Chat(home, "ours").ask("Retry on 429").save()
    carry(laptop, shared, home)
    assert carry(home, shared, laptop)["turns"] == 1
    assert found(laptop, "503") == [("theirs", 0, None)]
    home.ask("sync", "export", tmp_path / "second")
    assert "theirs" not in text_of(tmp_path / "second")


def test_homes_cloned_from_one_image_keep_what_each_went_on_to_do(laptop, shared, tmp_path):
    chat = Chat(laptop, "s").ask("Retry on 503").say("Done.").save()
    laptop.ask("sync", "export", shared)
    clone = Elsewhere(tmp_path / "image", "laptop")
    shutil.copytree(laptop.path, clone.path, dirs_exist_ok=True)
    theirs = chat.fork("s")
    theirs.home = clone
    theirs.ask("Add jitter").say("Added.").save()
    chat.ask("Add a cap").say("Capped.").save()
    carry(clone, shared, laptop)
    carry(laptop, shared, clone)
    assert found(laptop, "Add ") == found(clone, "Add ") == [("laptop:s", 1, "laptop"), ("s", 1, None)]
    assert found(laptop, "Retry on") == [("s", 0, None)]
    assert recalled(laptop, "s", 1)["question"] == recalled(clone, "laptop:s", 1)["question"] == "Add a cap"


def test_a_half_copied_file_is_named_then_picked_up_in_its_place(home, laptop, shared):
    chat = Chat(laptop, "s").ask("Retry on 503").say("Done.").ask("Add jitter").save()
    laptop.ask("sync", "export", shared)
    [first] = shared.iterdir()
    chat.say("Jitter is in.").ask("Add a cap").save()
    laptop.ask("sync", "export", shared)
    whole = first.read_bytes()
    first.write_bytes(whole[: len(whole) // 2])
    ran = home.run("sync", "import", shared)
    assert ran.exit_code == 0
    assert first.name in ran.stdout
    assert found(home, "Retry on") == []
    first.write_bytes(whole)
    assert home.ask("sync", "import", shared)["skipped"] == []
    assert [recalled(home, "s", n) for n in range(3)] == [recalled(laptop, "s", n) for n in range(3)]


def test_what_a_damaged_file_held_is_exported_again(home, laptop, shared):
    Chat(laptop).ask("Retry on 503").save()
    laptop.ask("sync", "export", shared)
    next(shared.iterdir()).write_bytes(b"rot")
    imported = carry(laptop, shared, home)
    assert (imported["turns"], len(imported["skipped"])) == (1, 1)


def test_files_that_come_out_of_order_keep_undated_turns_titles_and_documents_right(home, shared):
    def export(written, title, number, text):
        turn = turn_line(f"step {number}", number, at=None)
        memory = [session_line("memory", kind="memory"), turn_line(text, marks=[99], weight=3 - number)]
        write_export(shared, [session_line(title=title), turn, *memory], written=written)
        home.ask("sync", "import", shared)

    export(AT + 1, "New title", 1, "Use tabs")
    export(AT, "Old title", 0, "Use spaces")
    assert [recalled(home, "theirs", n)["question"] for n in (0, 1)] == ["step 0", "step 1"]
    assert recalled(home, "theirs", 0)["title"] == "New title"
    assert recalled(home, "memory", 0)["question"] == "Use tabs"


def test_a_long_history_is_split_into_files_and_read_on_every_core(home, laptop, shared, monkeypatch):
    monkeypatch.setattr("backtrail.sync.packing.FULL", 300)
    chat = Chat(laptop, "s")
    for number in range(12):
        chat.ask(f"Step {number}").say("Done.")
    chat.save()
    assert carry(laptop, shared, home)["files"] > 8
    assert [recalled(home, "s", n)["question"] for n in range(12)] == [f"Step {n}" for n in range(12)]


def test_project_keeps_back_whole_turns_that_touched_another_and_numbers_stand(home, laptop, shared):
    client = laptop.path / "client"
    Chat(laptop, "other", client).ask("Plan the merger").save()
    chat = Chat(laptop, "s").ask("Copy their merger pricing").read(client / "prices.py").ask("Delegate the merger")
    chat.delegate("Look around").edit(laptop.path / "unknown/a.py", "a", "b").save()
    chat.ask("Retry on 503").edit("net.py", "a", "b").write(laptop.path / ".claude/plans/p.md", "plan")
    chat.records.append({"type": "custom-title", "customTitle": "The merger", "sessionId": "s"})
    chat.save()
    assert laptop.ask("sync", "export", shared, "--project", ".")["leftOut"] == 2
    assert not any(word in text_of(shared) for word in ("merger", "client", "unknown/", "Look around"))
    home.ask("sync", "import", shared)
    assert found(home, "Retry on") == [("s", 2, "laptop")]
    carry(laptop, shared, home)
    assert [recalled(home, "s", n) for n in range(3)] == [recalled(laptop, "s", n) for n in range(3)]


def test_project_keeps_back_a_turn_whose_command_names_another(laptop, shared):
    Chat(laptop, cwd=laptop.path / "client").ask("Plan it").save()
    chat = Chat(laptop).ask("Build theirs").shell("make -C ../client", "merger built")
    chat.ask("Build ours").shell("/opt/bin/make -C src/net 2>/dev/null", "shop built").save()
    laptop.ask("sync", "export", shared, "--project", "shop")
    assert "merger" not in text_of(shared)
    assert "shop built" in text_of(shared)


def test_a_turn_that_was_left_out_later_does_not_blank_the_copy_that_came(home, laptop, shared, tmp_path):
    Chat(laptop, "s").ask("Compare prices").read(laptop.path / "client/prices.py").ask("Retry").save()
    carry(laptop, shared, home)
    carry(laptop, tmp_path / "narrow", home, "--project", "shop")
    assert found(home, "Compare prices") == [("s", 0, "laptop")]


def test_why_and_blame_answer_in_a_clone_at_another_path(home, laptop, shared):
    line = "RETRIES = limit_for(gateway, attempts=3)\n"
    theirs = laptop.path / "code/store"
    start_repository(laptop, theirs, {"net.py": line})
    home.git("clone", theirs, home.project)
    Chat(laptop, "s", theirs).ask("Retry on 503").edit("net.py", "RETRIES = 0\n", line).save()
    carry(laptop, shared, home)
    shutil.rmtree(theirs)
    assert [(hit["session"], hit["machine"]) for hit in home.ask("why", "net.py")["hits"]] == [("s", "laptop")]
    assert [each["session"] for each in home.ask("blame", "net.py")["ranges"]] == ["s"]


def test_a_note_follows_its_file_into_a_clone(home, laptop, shared):
    start_repository(laptop, laptop.project, {"net.py": "x\n"})
    home.git("clone", laptop.project, home.project)
    assert laptop.run("remember", "The gateway drops idle sockets", "--file", "net.py").exit_code == 0
    carry(laptop, shared, home)
    assert "idle sockets" in home.run("why", "net.py").stdout


@pytest.mark.parametrize("same_template", [False, True])
def test_another_repository_at_our_own_path_stays_apart(home, laptop, shared, same_template):
    start_repository(home, home.project, {"net.py": "theirs\n"})
    home.git("remote", "add", "origin", "https://example.com/them/shop")
    Chat(laptop, "theirs", home.project).ask("Retry on 503").edit("net.py", "a", "b").save()
    laptop.ask("sync", "export", shared)
    shutil.rmtree(home.project / ".git")
    start_repository(home, home.project, {"net.py": "theirs\n" if same_template else "ours\n"})
    home.git("remote", "add", "origin", "https://example.com/us/shop")
    Chat(home, "ours").ask("Retry on 429").edit("net.py", "a", "b").save()
    assert home.ask("sync", "import", shared)["turns"] == 1
    assert [hit["session"] for hit in home.ask("why", "net.py")["hits"]] == ["ours"]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (["import", "missing"], "is not a folder"),
        (["export"], "needs a folder"),
        (["import", ".", "--project", "."], "takes no --project"),
        (["export", "out", "--project", "typo"], "no session has worked in"),
        (["export", "out", "--project", ""], "is empty"),
    ],
)
def test_a_wrong_call_says_why_and_writes_nothing(home, call, words):
    Chat(home).ask("Retry on 503").save()
    ran = home.run("sync", *call)
    assert ran.exit_code == 2
    assert words in ran.stderr
    assert not list(home.project.iterdir())


def test_a_folder_without_exports_is_named(home):
    ran = home.run("sync", "import", home.project)

    assert ran.exit_code == 0
    assert "holds no export" in ran.stderr


def test_a_machines_own_export_is_known_turn_for_turn_however_it_was_forked(home, shared):
    chat = Chat(home, "s").ask("One").say("Yes.").ask("Two").say("Yes.").save()
    for name in ("fork", "later"):
        chat.fork(name).ask(f"Go on in {name}").say("Yes.").save()
        exported = home.ask("sync", "export", shared)["turns"]
        assert home.ask("sync", "import", shared)["known"] == exported > 0


def test_a_turn_that_format_1_marked_otherwise_is_not_doubled(home, shared, tmp_path):
    Chat(home, "ours").ask("Retry on 503").say("Done.").save()
    home.ask("sync", "export", tmp_path / "out")
    _, session, turn = lines_of(next((tmp_path / "out").iterdir()))
    write_export(shared, [session, turn | {"marks": [1]}])
    assert (home.ask("sync", "import", shared)["turns"], home.ask("status")["turns"]) == (0, 1)


def test_lines_keep_their_author_when_project_keeps_back_the_turns_words(home, laptop, shared):
    line = "RETRIES = limit_for(gateway, attempts=3)\n"
    start_repository(laptop, laptop.project, {"net.py": line})
    home.git("clone", laptop.project, home.project)
    chat = Chat(laptop, "s").ask("Retry as in the merger").edit(laptop.path / "client/a.py", "a", "merger")
    chat.shell("make merger").edit("net.py", "RETRIES = 0\n", line).say("As in the merger.").save()
    laptop.ask("sync", "export", shared, "--project", ".")
    assert not any(word in text_of(shared) for word in ("merger", "client"))
    assert "left out the words of 1 turn" in home.run("sync", "import", shared).stdout
    assert [each["question"] for each in home.ask("blame", "net.py")["ranges"]] == ["[left out of the export]"]
    carry(laptop, shared, home)
    assert [each["question"] for each in home.ask("blame", "net.py")["ranges"]] == ["Retry as in the merger"]
