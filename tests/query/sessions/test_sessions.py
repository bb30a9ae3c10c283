import json
import os
import pty
import shutil
import subprocess

import pytest

from support.chat import Chat
from support.home import BACKTRAIL


def program(home, monkeypatch, name, script):
    home.write(f"bin/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)
    monkeypatch.setenv("PATH", f"{home.path / 'bin'}{os.pathsep}{os.environ['PATH']}")


def test_last_lists_sessions_by_their_latest_turn(home):
    older = Chat(home).ask("Add a cart").say("Added.")
    newer = Chat(home, start="2026-03-02T09:00:00").ask("Add tax").say("Taxed.").save()
    older.now = newer.now
    older.ask("Now discounts").say("Discounted.").save()
    hits = home.ask("last")["hits"]
    assert [(hit["session"], hit["turns"], hit["conclusion"]) for hit in hits] == [
        (older.id, 2, "Discounted."),
        (newer.id, 1, "Taxed."),
    ]
    assert "1 earlier session" in home.run("last", 1).stdout


def test_show_pages_through_a_session(home):
    chat = Chat(home)
    for number in range(5):
        chat.ask(f"Step {number}").edit("cart.py", "a", "b").say(f"Did {number}\x1b[2J")
    chat.save()
    text = home.run("show", chat.id, "--offset", 1, "--limit", 2).stdout
    assert [f"Q Step {number}" in text for number in range(5)] == [False, True, True, False, False]
    assert "--offset 3" in text
    assert "\x1b" not in text
    assert [hit["turn"] for hit in home.ask("show", f"{chat.id}#3")["hits"]] == [3, 4]
    assert home.run("show", chat.id, "--offset", 5).exit_code == home.run("show", "nothing").exit_code == 1


def test_show_uses_a_pager_only_on_a_terminal(home, monkeypatch):
    chat = Chat(home).ask("Add a cart").save()
    program(home, monkeypatch, "less", 'cat > "$HOME/paged"')
    assert "Add a cart" in home.spawn("show", chat.id).stdout
    assert not (home.path / "paged").exists()
    ours, theirs = pty.openpty()
    subprocess.run([BACKTRAIL, "show", chat.id], stdout=theirs, check=True, timeout=60)
    os.close(ours), os.close(theirs)
    assert "Add a cart" in (home.path / "paged").read_text()


def test_a_pager_with_an_unclosed_quote_is_named(home, monkeypatch):
    chat = Chat(home).ask("Add a cart").save()
    monkeypatch.setenv("PAGER", "less '-R")
    ours, theirs = pty.openpty()
    ran = subprocess.run([BACKTRAIL, "show", chat.id], stdout=theirs, stderr=subprocess.PIPE, check=False, timeout=60)
    os.close(ours), os.close(theirs)
    assert b"PAGER has an unclosed quote" in ran.stderr


def test_recap_sums_up_a_period_by_project(home):
    Chat(home, start="2026-01-01T09:00:00").ask("Something long ago").save()
    chat = (
        Chat(home)
        .ask("hi")
        .ask("Round totals to cents")
        .edit("cart.py", "a", "b")
        .edit("tax.py", "a", "b", failed=True)
    )
    chat.say("Totals are rounded. <img src=x> ![a](b)").ask("commit")
    chat.shell("git commit -m 'Round totals'", "[main 1a2b3c4] Round totals").say("Done.").save()
    Chat(home, cwd=home.project / ".claude/worktrees/tax").ask("Explain the tax rules").save()
    Chat(home, cwd="/work/blog").ask("Write a post on carts").save()
    period = ("--until", "2026-03-03")
    projects = {each["project"]: each for each in home.ask("recap", *period)["projects"]}
    assert {name: each["sessions"] for name, each in projects.items()} == {str(home.project): 2, "/work/blog": 1}
    hit = projects[str(home.project)]["hits"][0]
    assert hit["asked"] == {"text": "Round totals to cents", "reference": f"{chat.id}#1"}
    assert (hit["changed"], hit["committed"]) == (
        [chat.file("cart.py")],
        [{"hash": "1a2b3c4", "subject": "Round totals"}],
    )
    assert "committed 1a2b3c4 Round totals" in home.run("recap", *period).stdout
    assert (
        r"**Concluded:** Totals are rounded. \<img src=x> !\[a](b)" in home.run("recap", "--markdown", *period).stdout
    )
    assert "No sessions" in home.run("recap", "--since", "2026-04-01").stdout


def test_resume_runs_the_agent_in_the_sessions_folder(home, monkeypatch):
    folder = home.path / "it's $(here)"
    folder.mkdir()
    chat = Chat(home, cwd=folder).ask("Add a cart").save()
    program(home, monkeypatch, "claude", 'pwd; echo "$@"')
    expected = f"{folder}\n--resume {chat.id}\n"
    assert home.spawn("resume", f"{chat.id}#0", "--exec").stdout == expected
    printed = home.run("resume", chat.id).stdout
    assert subprocess.run(["sh", "-c", printed], capture_output=True, text=True, check=True).stdout == expected


@pytest.mark.parametrize("session", ["--dangerous", "a;b", "a$(b)"])
def test_resume_refuses_an_id_that_could_be_more_than_an_id(home, session):
    Chat(home, session).ask("Add a cart").save()
    ran = home.run("resume", "--", session)
    assert (ran.exit_code, ran.stdout, "not safe" in ran.stderr) == (2, "", True)


def test_resume_says_what_is_gone(home):
    folder = home.path / "old"
    folder.mkdir()
    chat = Chat(home, cwd=folder).ask("Add a cart").save()
    shutil.rmtree(folder)
    assert f"its folder, {folder}, is gone" in home.run("resume", chat.id).stderr
    chat.path.unlink()
    assert "its log is gone" in home.run("resume", chat.id).stderr
    assert "Add a cart" in home.run("handoff", chat.id).stdout


def test_a_handoff_says_where_the_work_stands(home):
    chat = Chat(home).ask("Round totals to cents").say("Floats drift.\n\nShall I store integers?")
    chat.ask("yes").edit("cart.py", "float", "int").edit("api.py", "a", "b", objection="Leave the API alone")
    chat.shell("ruff check", "cart.py:1:1: F401 unused import", 1).shell("ruff check").shell("pytest", "3 passed")
    chat.ask("Let's use banker's rounding.").ask("Also round the tax").shell("ls nothing", "No such file", 1)
    chat.shell("pytest | tail -3", "FAILED test_tax.py::test_half - assert 2 == 3").say("One test is left.").save()
    Chat(home, cwd="/work/blog", start="2026-04-01T09:00:00").ask("Write a post").save()
    brief = home.ask("handoff")
    assert (brief["goal"]["text"], brief["askedLast"]["text"]) == ("Round totals to cents", "Also round the tax")
    assert [each["by"] for each in brief["decisions"]] == ["agreed", "person"]
    assert brief["objections"] == [{"text": "Leave the API alone", "reference": f"{chat.id}#1"}]
    assert brief["files"] == [chat.file("cart.py")]
    assert [each["command"] for each in brief["works"]] == ["ruff check"]
    assert [(each["command"], "test_half" in each["error"]) for each in brief["failing"]] == [("pytest", True)]
    assert home.ask("handoff", f"{chat.id}#1")["failing"] == []


@pytest.mark.parametrize(
    ("rerun", "output", "failing"),
    [
        ("make test 2>&1 | tail -1", "Finished in 2s", []),
        ("go test -run TestTotal ./cart", "ok  cart 0.1s", []),
        ("go test -run TestTotal ./tax", "ok  tax 0.1s [no tests to run]", ["make test"]),
        ("go test -run TestOther ./cart", "ok  cart 0.1s", ["make test"]),
    ],
)
def test_a_check_is_still_failing_only_if_nothing_says_otherwise(home, rerun, output, failing):
    Chat(home).ask("Test").shell("make test", "--- FAIL: TestTotal (0.1s)", 1).shell(rerun, output).save()
    assert [each["command"] for each in home.ask("handoff")["failing"]] == failing


def test_a_pass_in_a_later_session_or_a_finished_merge_ends_a_failure(home):
    chat = Chat(home).ask("Merge main").shell("git merge main", "CONFLICT (content): Merge conflict in a.py", 1)
    chat.shell("git commit -am merged").shell("pytest", "FAILED test_a.py::test_a", 1).save()
    Chat(home, start="2026-03-02T09:00:00").ask("Mend the test").shell("pytest", "1 passed").save()
    assert [each["command"] for each in home.ask("handoff", f"{chat.id}#0")["failing"]] == ["pytest"]
    assert home.ask("handoff", chat.id)["failing"] == []


def test_scratch_files_stay_out_of_a_handoff_and_a_recap(home):
    reason = "Floats drift when summed, so totals in cart.py must be integers instead."
    chat = Chat(home, cwd="/work/shop").ask("Round totals").write("/tmp/try.py", "1").write("probe.py", "2")  # noqa: S108
    chat.shell("rm probe.py").say(reason).edit("cart.py", "float", "int").save()
    brief = home.ask("handoff", chat.id)
    assert brief["files"] == [chat.file("cart.py")]
    assert [(each["by"], each["text"]) for each in brief["decisions"]] == [("agent", reason)]
    assert home.ask("recap", "--since", "2026-01-01")["projects"][0]["hits"][0]["changed"] == brief["files"]


def test_a_handoff_is_bounded_however_long_the_session(home):
    chat = Chat(home)
    for number in range(80):
        chat.ask(f"No, {number} {'長' * 900}").edit(f"{'深/' * 90}{number}.py", "a", "b")
        chat.shell(f"make test{number}", f"Error: {'錯 ' * 900}", 1).say(f"I chose {number} {'話' * 900}.")
    text = home.run("handoff", chat.save().id).stdout
    assert len(text.encode()) < 7000
    assert "## Still failing" in text
    assert text.endswith(f"{chat.id}#79`\n")


def test_with_no_history_each_command_says_what_to_try(home):
    assert "backtrail sources" in home.run("last").stdout
    ran = home.run("handoff", "--json")
    assert (ran.exit_code, "backtrail sources" in json.loads(ran.stdout)["error"]) == (1, True)


def test_last_shows_the_request_behind_a_reply(home):
    Chat(home).ask("Choose a queue for the jobs").say("1. Redis 2. SQLite").ask("2").say("SQLite it is.").save()
    assert home.ask("last")["hits"][0]["askedBefore"] == "Choose a queue for the jobs"
    assert "⤴ Choose a queue for the jobs\n  Q 2" in home.run("last").stdout


def test_a_note_is_not_a_session(home):
    chat = Chat(home).ask("Choose a queue for the jobs").say("SQLite.").save()
    home.run("remember", "Never use Redis here")
    assert [hit["session"] for hit in home.ask("last")["hits"]] == [chat.id]
    assert home.ask("recap", "--since", "2020-01-01")["sessions"] == 1
    assert home.ask("handoff")["session"] == chat.id


def test_files_of_one_name_are_told_apart(home):
    chat = Chat(home).ask("Rename it everywhere").edit("api/main.go", "a", "b").edit("cli/main.go", "a", "b")
    chat.edit("go.mod", "a", "b").save()
    assert "api/main.go, cli/main.go, go.mod" in home.run("show", chat.id).stdout


def test_a_session_that_starts_from_a_plan_is_named_by_it_and_summed_up_without_tables(home):
    context = "Totals are a cent out on large orders. " * 9
    chat = Chat(home).ask(f"Implement the following plan:\n\n# Round late\n\n## Context\n{context}")
    chat.edit("cart.py", "a", "b").say(
        "Fixed:\n\n| File | Fix |\n|---|---|\n| cart.py | late |\n\nSee [PR 4](https://e.test/4)."
    ).save()
    assert home.ask("last")["hits"][0]["title"] == "Round late"
    recap = " ".join(home.run("recap", "--since", "2026-01-01").stdout.split())
    assert "asked Round late: Totals are a cent out" in recap
    assert "concluded Fixed: See PR 4." in recap


def test_a_title_that_was_cut_says_so(home):
    Chat(home).ask("Round the totals " * 9).say("Done.").save()
    assert home.run("handoff").stdout.partition("\n")[0].endswith("…")
