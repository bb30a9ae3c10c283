"""The limits of docs/limits.md, each tried in a process whose memory is capped."""

import json
import resource
import sys

import pytest
import zstandard

from support.chat import Chat
from support.logs import FORMATS, Entries, Rollout, answers, fresh_answers, problems
from support.store import questions

MEGABYTE = 1 << 20
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps a process's memory")


def index_within(home, megabytes):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes * MEGABYTE,) * 2)

    ran = home.spawn("index", preexec_fn=cap)
    assert ran.exit_code == 0, ran.stderr


def save_filled(chat, unit, megabytes, text=None):
    """Write the log with FILL grown to a size, without holding it here."""
    before, after = (text or chat.text()).encode().split(b"FILL")
    with chat.home.write(chat.path, before).open("ab") as file:
        file.writelines([unit * (MEGABYTE // len(unit))] * megabytes)
        file.write(after)


@pytest.fixture(autouse=True)
def _free_the_disk(home):
    yield
    for path in home.path.rglob("*.json*"):
        path.unlink()


def named(home):
    return [(each["kind"], each["line"], each["detail"]) for each in problems(home)]


def test_a_line_with_a_huge_image_gives_its_caption(home):
    image = {"type": "image", "source": {"type": "base64", "data": "FILL"}}
    save_filled(Chat(home).add("user", [image, {"type": "text", "text": "turn caption"}]).say("Seen."), b"QUJD", 50)
    index_within(home, 150)
    assert (questions(home), named(home)) == (["turn caption"], [])


@pytest.mark.parametrize("kind", FORMATS)
def test_a_huge_output_keeps_its_ends(home, kind):
    chat = kind(home, "s").ask("turn one").shell("make", "begun FILL error: quokka", 2).ask("turn two")
    save_filled(chat, rb"token caf\u00e9 \\\" " if kind is not Rollout else b"compiling ", 200 if kind is Chat else 20)
    index_within(home, 300)
    output = home.ask("recall", "s#0")["tools"][0]["output"]
    assert ("begun" in output, output[-13:], len(questions(home)), named(home)) == (True, "error: quokka", 2, [])


def test_a_huge_paste_keeps_its_ends_and_says_that_it_was_shortened(home):
    save_filled(Chat(home, "s").ask("turn begun FILL ended").say("Yes."), rb"some pasted words\n", 200)
    index_within(home, 300)
    question = home.ask("recall", "s#0")["question"]
    assert (question[:10], question[-5:], question.count("is left out")) == ("turn begun", "ended", 1)


def test_a_huge_text_in_a_document_keeps_its_ends(home):
    path = home.write(".local/share/amp/threads/T-1.json", "")
    said = {"role": "user", "content": [{"type": "text", "text": "turn begun " + "word " * 10_000_000 + "ended"}]}
    path.write_text(json.dumps({"v": 1, "id": "T-1", "messages": [said]}))
    index_within(home, 300)
    assert home.ask("find", "word ended")["turns"] == 1


@pytest.mark.parametrize(
    ("unit", "megabytes", "detail"),
    [(b"x", 260, "longer than 256 MB"), (b"[", 2, "not a JSON object"), (b'"",', 100, "holds too many values")],
)
def test_a_line_that_is_too_long_deep_or_crowded_is_named_and_the_rest_is_read(home, unit, megabytes, detail):
    chat = Entries(home, "s").ask("turn one")
    text = chat.text() + ('{"a":"FILL"}\n' if unit == b"x" else '{"a":FILL\n')
    save_filled(chat, unit, megabytes, text + chat.ask("turn two").text().splitlines(keepends=True)[-1])
    index_within(home, 200)
    assert (questions(home), named(home)) == (["turn one", "turn two"], [("bad-record", 3, detail)])


@pytest.mark.parametrize("unit", [b"\n", b"x", b'"', b"{}\n"])
def test_a_file_that_expands_without_end_is_refused_and_the_rest_is_read(home, unit):
    chat = Rollout(home, "s").ask("turn one")
    frame = zstandard.compress(unit * (64 * MEGABYTE // len(unit)))
    home.write(f"{chat.path}.zst", zstandard.compress(chat.text().encode()) + frame * 40)
    Chat(home).ask("turn two").save()
    index_within(home, 300)
    assert questions(home) == ["turn one", "turn two"]
    assert "refused" in [kind for kind, _, _ in named(home)]


def test_a_file_of_junk_and_a_document_that_is_too_large_are_refused(home):
    home.write(Chat(home).path, b"junk\n" * 1_000_000)
    with home.write(".local/share/amp/threads/T-1.json", "{").open("ab") as file:
        file.truncate(1025 * MEGABYTE)
    index_within(home, 150)
    refusals = sorted(detail for kind, _, detail in named(home) if kind == "refused")
    assert refusals == ["larger than 1 GB", "more than 100,000 of its lines cannot be read"]


@pytest.mark.parametrize("compressed", [False, True])
def test_a_huge_turn_goes_on_in_others_and_loses_nothing_as_it_grows(home, compressed):
    chat = Chat(home, "s").ask("turn long")
    for number in range(66):
        chat.think("some thought " * 40_000).shell(f"make part{number}", "x" * 500_000)
        if number in (40, 65):
            home.write(chat.path, zstandard.compress(chat.text().encode())) if compressed else chat.save()
            index_within(home, 300)
    grown = answers(home)
    commands = [tool.command for _, turn in sorted(grown.items()) for tool in turn.tools()]
    assert (commands, questions(home)) == ([f"make part{number}" for number in range(66)], ["turn long"] * 4)
    assert grown == fresh_answers(home)


def test_a_pattern_that_would_backtrack_is_answered(home):
    Chat(home).ask("a" * 100_000 + "!").save()
    assert json.loads(home.spawn("search", "--json", "--re", "(a+)+$").stdout)["total"] == 0
