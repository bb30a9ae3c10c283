import json
import os
from pathlib import Path
from unittest import mock

import pytest

from support.chat import Chat
from support.team import Person, all_bytes
from support.work import Agent

SEND = "    reply = gateway.send(order, timeout=30)\n"
BLIND = "    reply = retry_forever(lambda: gateway.send(order), pause_seconds=1)\n"
KEYED = "    reply = gateway.send(order, timeout=30, idempotency_key=order.number)\n"
REQUEST = "Customers were billed twice when the gateway timed out. Make sending an order safe to repeat."
OBJECTION = "No, don't retry forever: that charges the card again on every attempt."
REASON = "The gateway drops a repeated idempotency_key, so sending the order again cannot charge twice."
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.fixture
def ada(tmp_path, remote):
    return Person(tmp_path, "ada", remote)


@pytest.fixture
def bob(tmp_path, remote):
    return Person(tmp_path, "bob", remote)


def keyed_send(person, session="billing"):
    chat = Agent(person, session).ask(REQUEST).say(REASON).edit("net.py", SEND, KEYED).save()
    person.commit("Send a key")
    return chat


def add_file(person, name, day):
    text = f"def {name}_total(order):\n    return sum(item.{name} for item in order.items)\n"
    Agent(person, name, start=f"2026-03-{day:02}T09:00:00").ask(f"Add up the {name}").write(f"{name}.py", text).save()
    return person.commit(f"Add {name}", day=day)


def publish(person, *args):
    return person.ask("sync", "publish", "--yes", *args)


def catch_up(person):
    person.git("pull")
    return person.ask("sync", "fetch")


def authors(person, path):
    return [(each["start"], each["end"], each["session"], each["turn"]) for each in person.ask("blame", path)["ranges"]]


def sessions(answer):
    return [story["session"] for story in answer["stories"]]


def test_two_people_publish_squash_fetch_ask_review_and_withdraw(home, ada, bob, remote):
    ada.git("switch", "-c", "billing")
    Chat(ada, "elsewhere", ada.path / "client").ask("Plan the OTHERPROJECT merger").save()
    chat = Agent(ada, "billing").ask("Help me word my OTHERTURN resignation letter").say("Dear OTHERANSWER team.")
    chat.ask(f"{REQUEST} See {ada.project}/net.py and {ada.path}/notes/HOMEFILE.md, with {TOKEN}")
    chat.read("net.py", "READCONTENT").edit("net.py", SEND, BLIND).say("It now retries.")
    chat.ask(OBJECTION).think("THINKING: the idempotency_key is needed because gateway.send charges the order twice.")
    chat.shell("pytest -k COMMANDLINE", "OUTPUT: error: gateway.send failed because idempotency_key is missing", 1)
    chat.say(REASON).edit("net.py", BLIND, KEYED).write(ada.path / "OUTSIDE.txt", "OUTSIDETEXT\n")
    chat.write("UNCOMMITTED.py", "print('UNCOMMITTEDTEXT')\n")
    chat.write("keys.py", "def key_for(order):\n    return order.number_with_prefix\nprint('DROPPEDLINE')\n").save()
    (ada.project / "UNCOMMITTED.py").unlink()
    ada.write("shop/keys.py", "def key_for(order):\n    return order.number_with_prefix\n")
    ada.commit("Send a key")
    ada.git("push", "origin", "billing")

    shown = ada.run("sync", "publish", "--dry-run").stdout
    assert b"backtrail" not in all_bytes(remote)
    [story] = publish(ada)["stories"]
    for entry in story["entries"]:
        assert all(line.rstrip() in shown for line in entry.get("text", entry.get("hunk")).split("\n"))
    sent = all_bytes(remote)
    assert all(text.encode() in sent for text in (REQUEST, OBJECTION, REASON, BLIND.strip(), "See net.py"))
    private = "OTHERPROJECT OTHERTURN OTHERANSWER HOMEFILE READCONTENT THINKING COMMANDLINE OUTPUT OUTSIDE UNCOMMITTED"
    assert [text for text in (*private.split(), "DROPPEDLINE", TOKEN, str(ada.path)) if text.encode() in sent] == []

    bob.git("fetch")
    bob.git("merge", "--squash", "origin/billing")
    merged = bob.commit("Safe retries (#12)", day=3)
    bob.git("push", "origin", "HEAD", ":billing")
    assert bob.ask("sync", "fetch")["sessions"] == 1
    assert authors(bob, "net.py") == authors(ada, "net.py") == [(2, 2, "billing", 2)]
    assert authors(bob, "keys.py") == authors(ada, "keys.py") == [(1, 2, "billing", 2)]
    why = bob.ask("why", "net.py:2")
    assert REASON in [each["text"] for each in why["reasons"]]
    assert why["hits"][0]["author"] == "Ada"
    brief = bob.ask("review", merged)
    assert REQUEST in brief["intent"][0]["text"]
    assert [each["text"] for each in brief["rejected"]] == [OBJECTION]

    net = (bob.project / "net.py").read_text()
    bob.write("shop/net.py", net.replace(KEYED, BLIND))
    [warning] = [each for each in bob.ask("review")["warnings"] if each["kind"] == "returns"]
    assert (warning["session"], warning["turn"], warning["reasons"][0]["text"]) == ("billing", 2, OBJECTION)
    bob.write("shop/net.py", net)

    assert bob.ask("find", "idempotency_key")["hits"]
    ada.ask("sync", "withdraw", "bill", "--yes")
    bob.ask("sync", "fetch")
    assert bob.ask("find", "idempotency_key", "--no-refresh")["hits"] == []
    assert authors(bob, "net.py") == []
    assert bob.run("recall", "billing", 2).exit_code == 1
    home.git("gc", "--prune=now", cwd=remote)
    assert [
        text for text in (REQUEST, OBJECTION, REASON, BLIND.strip(), "billing") if text.encode() in all_bytes(remote)
    ] == []
    assert authors(ada, "net.py") == [(2, 2, "billing", 2)]


@pytest.mark.parametrize("rewrite", ["amend", "rebase"])
def test_answers_survive_a_rewrite_after_publishing(ada, bob, rewrite):
    keyed_send(ada)
    publish(ada)
    if rewrite == "amend":
        ada.write("shop/README", "Shop\n")
        ada.commit("Another subject", "--amend", day=2)
    else:
        add_file(bob, "tax", 2)
        bob.git("push")
        ada.git("pull", "--rebase")
    ada.git("push")
    catch_up(bob)
    assert authors(bob, "net.py") == [(2, 2, "billing", 0)]
    assert [hit["session"] for hit in bob.ask("why", "--commit", "HEAD")["hits"]] == ["billing"]
    assert publish(ada)["stories"] == []


def test_a_reversal_is_published_after_a_rebase_onto_a_later_change_of_the_file(ada, bob):
    Agent(ada, "billing").ask(REQUEST).edit("net.py", SEND, BLIND).ask(OBJECTION).edit("net.py", BLIND, KEYED).save()
    ada.commit("Send a key")
    bob.write("shop/net.py", (bob.project / "net.py").read_text() + "\n\nLIMIT = 3\n")
    bob.commit("Add a limit", day=4)
    bob.git("push")
    ada.git("pull", "--rebase")
    publish(ada)
    ada.git("push")
    catch_up(bob)
    bob.write("shop/net.py", (bob.project / "net.py").read_text().replace(KEYED, BLIND))
    assert OBJECTION in [each["reasons"][0]["text"] for each in bob.ask("review")["warnings"]]


def test_nothing_leaves_without_a_yes(ada, remote):
    keyed_send(ada)
    ran = ada.run("sync", "publish")
    assert (ran.exit_code, REASON in ran.stdout, "Nothing was published" in ran.stderr) == (2, True, True)
    assert ada.run("sync", "publish", "--json").exit_code == 2
    assert b"backtrail" not in all_bytes(remote)
    publish(ada)
    assert ada.run("sync", "withdraw", "billing").exit_code == 2
    assert "Would withdraw" in ada.run("sync", "withdraw", "billing", "--dry-run").stdout
    assert ada.ask("sync", "fetch")["sessions"] == 1


def test_by_default_it_takes_the_authors_own_commits_that_are_not_yet_published(ada, bob):
    add_file(bob, "tax", 1)
    bob.git("push")
    assert sessions(publish(bob)) == ["tax"]
    catch_up(ada)
    first = add_file(ada, "fee", 2)
    assert publish(ada)["commits"] == [first]
    second = add_file(ada, "tip", 3)
    assert [(found := publish(ada))["commits"], sessions(found)] == [[second], ["tip"]]
    assert "No commit of yours is left" in ada.run("sync", "publish").stdout
    assert publish(ada, "HEAD~3..HEAD")["stories"] == []
    assert [hit["author"] for hit in ada.ask("why", "fee.py")["hits"]] == [None]


def test_a_fetch_that_finds_nothing_is_not_suggested_again_until_the_next_pull(ada):
    ada.write(ada.project / ".entire/settings.json", "{}")
    assert "`backtrail sync fetch`" in ada.run("why", "net.py:2").stderr
    for _ in range(2):
        ada.ask("sync", "fetch")
        assert ada.run("why", "net.py:2").stderr == ""
        ada.git("pull")
        assert "`backtrail sync fetch`" in ada.run("why", "net.py:2").stderr


def test_publishing_without_a_git_identity_says_how_to_set_one(ada):
    ada.write(".gitconfig", "[user]\nuseConfigOnly = true\n")
    refused = ada.run("sync", "publish", "--dry-run")
    assert refused.exit_code == 2
    assert "`git config user.email`" in refused.stderr


def test_a_range_does_not_publish_the_turn_that_wrote_the_line_before(ada, remote):
    keyed_send(ada)
    chat = Agent(ada, "patience", start="2026-03-02T09:00:00").ask("The gateway is slow on Fridays; wait longer")
    chat.edit("net.py", KEYED, KEYED.replace("30", "90")).save()
    ada.commit("Wait longer", day=2)
    assert sessions(publish(ada, "HEAD")) == ["patience"]
    assert REQUEST.encode() not in all_bytes(remote)


@pytest.mark.parametrize("order", ["key it", "and add a key", "use a key instead"])
def test_an_unrelated_earlier_turn_is_not_taken_for_the_request(ada, remote, order):
    chat = Agent(ada).ask("My salary is wrong on the PRIVATE payslip. Please fix the letter that I want to send.")
    chat.say("The PRIVATE letter fails because it never names the month, so I added that.")
    chat.ask(order).edit("net.py", SEND, BLIND).edit("net.py", BLIND, KEYED).save()
    ada.commit("Send a key")
    assert publish(ada)["stories"]
    assert b"PRIVATE" not in all_bytes(remote)


def test_what_a_yes_accepted_is_published(ada, bob):
    Agent(ada).ask(REQUEST).say(f"{REASON} Shall I add it?").ask("yes").edit("net.py", SEND, KEYED).save()
    ada.commit("Send a key")
    publish(ada)
    ada.git("push")
    catch_up(bob)
    why = bob.ask("why", "net.py:2")
    assert (why["request"]["text"], REASON in [each["text"] for each in why["reasons"]]) == (REQUEST, True)


def test_moved_lines_keep_their_author_in_each_of_two_clones(home, ada, bob, remote):
    fee = "def fee(order):\n    rate = RATES.lookup(order.country)\n    return round(order.total * rate, 2)\n"
    chat = Agent(ada, "sums").ask("Add fees").edit("net.py", "def fetch", f"{fee}def fetch").ask("Move it down")
    chat.edit("net.py", fee, "").edit("net.py", "reply.body\n", f"reply.body\n{fee}").save()
    ada.commit("Add fees")
    publish(ada)
    ada.git("push")
    catch_up(bob)
    assert authors(bob, "net.py") == authors(ada, "net.py") == [(4, 6, "sums", 0)]
    bob.project = bob.path / "second"
    home.git("clone", remote, bob.project)
    bob.ask("sync", "fetch")
    assert [each["author"] for each in bob.ask("blame", "net.py")["ranges"]] == ["Ada"]
    assert publish(bob, "HEAD")["stories"] == []
    bob.project = bob.path / "shop"
    assert authors(bob, "net.py") == [(4, 6, "sums", 0)]


def test_a_hunk_that_is_committed_in_two_parts_is_filled_in(ada, bob, remote):
    first, second = "def fee(order):\n    return order.total * FEE_RATE\n", "def tip(order):\n    return TIP_RATE * 2\n"
    Agent(ada, "sums").ask("Add fees and tips").write("sums.py", first + second).save()
    ada.write("shop/sums.py", first)
    ada.commit("Add fees")
    publish(ada)
    assert b"TIP_RATE" not in all_bytes(remote)
    ada.write("shop/sums.py", first + second)
    ada.commit("Add tips", day=2)
    publish(ada)
    ada.git("push")
    catch_up(bob)
    assert authors(bob, "sums.py") == authors(ada, "sums.py") == [(1, 4, "sums", 0)]


def test_a_refusal_leaves_without_its_code_and_a_sub_agents_work_with_its_turn(ada, bob, remote):
    chat = Agent(ada, "billing").ask(REQUEST).edit("net.py", SEND, BLIND, objection=OBJECTION)
    chat.delegate("BRIEF: use a key").edit("net.py", SEND, KEYED).save()
    chat.save()
    ada.write("shop/net.py", (ada.project / "net.py").read_text().replace(SEND, KEYED))
    ada.commit("Send a key")
    publish(ada)
    ada.git("push")
    assert not any(text in all_bytes(remote) for text in (b"retry_forever", b"BRIEF"))
    catch_up(bob)
    assert authors(bob, "net.py") == [(2, 2, "billing", 0)]
    assert [each["objection"] for each in bob.ask("why", "net.py")["attempts"]] == [OBJECTION]


@pytest.mark.parametrize(
    "path",
    [
        "/Users/ada/work/acme/a.py",
        r"C:\Users\ada\acme\a.py",
        "~/acme/a.py",
        "/scratch/agent/-home-ada-acme/out",
        "/mnt/c/Users/acme",
    ],
)
def test_no_spelling_of_a_home_path_leaves(ada, path):
    Agent(ada).ask(f"Send a key as in {path} and src/home/page.py").edit("net.py", SEND, KEYED).save()
    ada.commit("Send a key")
    said = json.dumps(publish(ada)["stories"])
    assert "acme" not in said
    assert "[path] and src/home/page.py" in said


def test_a_withdrawn_session_stays_out_until_it_is_asked_for(ada, bob):
    keyed_send(ada)
    add_file(ada, "fee", 2)
    publish(ada)
    ada.ask("forget", "--session", "fee", "--yes")
    ada.ask("sync", "withdraw", "fee", "--yes")
    ada.ask("sync", "withdraw", "billing", "--yes")
    add_file(ada, "tip", 3)
    found = publish(ada, "HEAD~3..HEAD")
    assert (sessions(found), found["heldBack"]) == (["tip"], 1)
    assert sessions(publish(ada, "--full")) == ["billing"]
    assert bob.ask("sync", "fetch")["sessions"] == 2
    assert ada.run("sync", "withdraw", "fee", "--yes").exit_code == 1


def test_one_author_publishes_from_two_machines(ada, bob, remote, tmp_path):
    desktop = Person(tmp_path / "desktop", "ada", remote)
    add_file(ada, "fee", 1)
    add_file(desktop, "tip", 1)
    publish(ada)
    publish(desktop)
    assert [(found := bob.ask("sync", "fetch"))["authors"], found["sessions"]] == [1, 2]


def test_a_change_on_the_remote_while_the_person_reads_is_not_overwritten(ada, bob, remote, tmp_path):
    desktop = Person(tmp_path / "desktop", "ada", remote)
    add_file(ada, "fee", 1)
    add_file(desktop, "tip", 1)

    def publish_elsewhere(*_):
        environ = desktop.environment(os.environ["PATH"])
        assert desktop.spawn("sync", "publish", "--yes", cwd=desktop.project, env=environ).exit_code == 0

    with mock.patch("backtrail.cli.app.App.confirm", publish_elsewhere):
        assert "changed on the remote" in ada.run("sync", "publish").stderr
    publish(ada)
    assert bob.ask("sync", "fetch")["sessions"] == 2


def test_fetch_brings_other_tools_refs_and_overwrites_none_of_the_users_own(ada, bob):
    theirs = ["refs/heads/entire/checkpoints/v1", "refs/entire/checkpoints/ab/0123456789ab", "refs/notes/ai"]
    pushed, own = add_file(ada, "fee", 1), add_file(bob, "tip", 1)
    ada.git("push", "origin", *(f"HEAD:{ref}" for ref in theirs))
    for ref in (kept := [*theirs, "refs/entire/checkpoints/cd/unpushed", "refs/tags/unpushed"]):
        bob.git("update-ref", ref, own)
    bob.git("config", "fetch.pruneTags", "true")
    found = bob.ask("sync", "fetch")
    assert (found["entire"], found["gitAi"], found["changed"]) == (2, True, True)
    assert bob.git("rev-parse", *kept).split() == [own] * len(kept)
    assert len(bob.git("for-each-ref", "--points-at", pushed).splitlines()) == len(theirs)
    assert "Up to date" in bob.run("sync", "fetch").stdout


def test_a_clone_without_blobs_gets_the_stories(home, ada, remote, tmp_path):
    home.git("config", "uploadpack.allowFilter", "true", cwd=remote)
    keyed_send(ada)
    publish(ada)
    ada.git("push")
    carol = Person(tmp_path, "carol", remote, "--filter=blob:none")
    carol.ask("sync", "fetch")
    assert authors(carol, "net.py") == [(2, 2, "billing", 0)]


def story(session, **entry):
    change = {"type": "change", "turn": 0, "step": 1, "at": None, "op": "edit", "path": "net.py", "part": 0}
    return {"format": 1, "author": "Eve", "agent": "claude", "session": session, "entries": [change | entry]}


def test_invalid_files_are_named_and_the_others_are_read(ada, bob):
    files = {
        "good": story("good", hunk=f"@@\n+{SEND}"),
        "later": story("later") | {"format": 2},
        "misnamed": story("good"),
        "escaping": story("escaping", path="docs/../../.ssh/config"),
        "absolute": story("absolute", path="/etc/passwd"),
        "endless": story("endless", turn=10**9),
        "large": story("large", hunk="x" * (17 << 20)),
        "list": [],
    }
    for name, content in files.items():
        ada.write(f"shop/claude@{name}.json", json.dumps(content))
    ada.write("shop/claude@nested.json", '{"a":' * 100_000)
    ada.write("shop/claude@binary.json", b"\xff\0")
    ada.commit("Stories")
    ada.git("push", "origin", "HEAD:refs/backtrail/authors/eve")
    found = bob.ask("sync", "fetch")
    problems = {Path(each["file"].partition("@")[2]).stem: each["problem"] for each in found["skipped"]}
    assert problems.keys() == {*files, "nested", "binary"} - {"good"}
    assert ("upgrade" in problems["later"], "16 MB" in problems["large"]) == (True, True)
    assert [(hit["session"], hit["author"]) for hit in bob.ask("why", "net.py")["hits"]] == [("good", "Eve")]


@pytest.mark.parametrize(
    ("args", "advice"),
    [
        (["fetch", "--remote", "../elsewhere"], "remotes with --remote: origin"),
        (["fetch", "origin"], "--remote origin"),
        (["fetch", "--yes"], "takes no --yes"),
        (["withdraw"], "needs a session"),
        (["withdraw", "billing#2"], "whole session"),
        (["publish", "nowhere..HEAD"], "not a commit or a range"),
    ],
)
def test_a_wrong_call_names_the_remedy(ada, args, advice):
    ran = ada.run("sync", *args)
    assert (ran.exit_code, advice in ran.stderr) == (2, True)


def test_a_push_that_is_refused_is_tried_again_next_time(home, ada, remote):
    keyed_send(ada)
    home.git("config", "receive.hideRefs", "refs/backtrail", cwd=remote)
    ran = ada.run("sync", "publish", "--yes")
    assert (ran.exit_code, "hidden ref" in ran.stderr) == (2, True)
    home.git("config", "--unset", "receive.hideRefs", cwd=remote)
    assert sessions(publish(ada)) == ["billing"]
