"""Every agent's fixture, as other programs save it and as crashes leave it."""

import json
import random
import re
import shutil
from datetime import datetime, timedelta, timezone

import pytest

from support.logs import answers, fresh_answers, lay_out_all, problems
from support.mutations import damaged

BOM = b"\xef\xbb\xbf"
UTC_TIME = re.compile(rb'(?<=")20\d\d-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z(?=")')


def respelled(data, *, document, **style):
    values = [data] if document else data.splitlines()
    indent = "\t" if document else None
    return "".join(json.dumps(json.loads(value), indent=indent, **style) + "\n" for value in values).encode()


def in_zone(data, colon):
    def moved(found):
        local = datetime.fromisoformat(found[0].decode()).astimezone(timezone(timedelta(hours=1)))
        return local.isoformat().replace("+01:00", f"+01{colon}00").encode()

    return UTC_TIME.sub(moved, data)


FORMS = {
    "windows": lambda data, _: BOM + in_zone(data, ":").replace(b"\n", b"\r\n").rstrip(),
    "blank lines": lambda data, _: b"\n" + in_zone(data, "").replace(b"\n", b"\n \n"),
    "spaced and sorted": lambda data, whole: respelled(data, document=whole, separators=(" , ", " : "), sort_keys=True),
    "compact and padded": lambda data, whole: (
        respelled(data, document=whole, separators=(",", ":")) + b"\0" * 300 * (not whole)
    ),
}


def differing(found, expected):
    return sorted({key[0] for key in found.keys() | expected.keys() if found.get(key) != expected.get(key)})


@pytest.mark.parametrize("mixed", [False, True], ids=["in place", "told by content"])
def test_a_log_reads_the_same_however_it_was_saved(home, monkeypatch, mixed):
    lines, documents = lay_out_all(home)
    if mixed:
        monkeypatch.setenv("BACKTRAIL_SESSION_ROOTS", str(home.path))
    clean, changed = answers(home), {}
    assert len({agent for agent, _, _ in clean}) >= (20 if mixed else 55)
    for name, form in FORMS.items():
        for path, data in (lines | documents).items():
            path.write_bytes(form(data, path in documents))
        changed[name] = differing(fresh_answers(home), clean)
    assert changed == {name: [] for name in FORMS}


def test_junk_between_records_costs_nothing_and_is_named(home):
    lines, _ = lay_out_all(home)
    clean = answers(home)
    for path, data in lines.items():
        first, *rest = data.splitlines(keepends=True)
        junk = [b"{broken\n", b"\0" * 500, b'{"type":"user","message":{"content":"torn', b"[1]\n", b"[" * 5000 + b"\n"]
        path.write_bytes(first + b"".join(junk[number % len(junk)] + line for number, line in enumerate(rest)))
    assert differing(fresh_answers(home), clean) == []
    named = {(each["path"], each["line"]) for each in problems(home) if each["kind"] == "bad-record"}
    assert len({path for path, line in named if line == 2}) > 50


def test_logs_indexed_as_they_grow_by_any_number_of_bytes_end_as_if_read_once(home):
    lines, _ = lay_out_all(home)
    lines = {path: data for path, data in lines.items() if path.name != "index.jsonl"}  # written before its logs
    clean, chance, rounds = answers(home), random.Random(1), 12
    shutil.rmtree(home.store)
    cuts = {path: [0, *sorted(chance.choices(range(len(data)), k=rounds)), len(data)] for path, data in lines.items()}
    for step in range(rounds + 1):
        for path, data in lines.items():
            with path.open("ab" if step else "wb") as file:
                file.write(data[cuts[path][step] : cuts[path][step + 1]])
        assert home.run("status").exit_code == 0
    assert differing(answers(home), clean) == []
    assert [each for each in problems(home) if each["kind"] in ("bad-record", "unreadable")] == []


@pytest.mark.parametrize("seed", range(3))
def test_a_damaged_record_does_not_cost_the_turns_around_it(home, seed):
    """A damaged copy of a record is put before it, so that every question is still whole somewhere in the log."""
    lines, _ = lay_out_all(home)
    chance = random.Random(seed)

    def questions():
        return {(agent, turn.question) for (agent, _, _), turn in fresh_answers(home).items()}

    clean = questions()
    for path, data in lines.items():
        records = data.splitlines()
        place = chance.randrange(len(records))
        records.insert(place, damaged(records[place], chance))
        path.write_bytes(b"\n".join([*records, b""]))
    found = questions()
    assert [pair for pair in clean if not any(pair[0] == agent and pair[1] in text for agent, text in found)] == []


def test_an_odd_entry_among_a_documents_messages_costs_no_turn(home):
    _, documents = lay_out_all(home)
    clean = {(agent, turn.question) for (agent, _, _), turn in answers(home).items()}
    for path, data in documents.items():
        path.write_bytes(re.sub(rb'("(?:messages|history|requests)":\s*\[)(?=\s*\{)', rb'\1null,7,"x",[],', data))
    assert clean - {(agent, turn.question) for (agent, _, _), turn in fresh_answers(home).items()} == set()
