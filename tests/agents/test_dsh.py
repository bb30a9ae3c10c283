import json

import pytest
import zstandard

START = 1_772_442_000_000
FOLDER = ".dsh/sessions/--work-shop--"


def lines(events, name="main", **header):
    head = {"type": "session", "id": name, "createdAt": START, "cwd": "/work/shop", **header}
    return [head, *({"seq": seq, "time": START + seq * 1000, **each} for seq, each in enumerate(events))]


def write(home, events, name="main", file="session.jsonl", **header):
    home.write_lines(f"{FOLDER}/{name}/{file}", lines(events, name, **header))


def frames(events):
    compress = zstandard.ZstdCompressor(write_checksum=True).compress
    return [compress(json.dumps(line).encode() + b"\n") for line in lines(events)]


def event(kind, **data):
    return {"type": kind, "data": data}


def said(text, source="user"):
    return event("user/message", id=f"id of {text}", content=[{"type": "text", "text": text}], source={"kind": source})


def ran(name, arguments, text="", *, error=False):
    """A call and its result, as format 4 has them."""
    message = {"source": {"callId": "c"}, "content": [{"type": "text", "text": text}], "isError": error}
    call = event("tool/call", callId="c", name=name, arguments=json.dumps(arguments))
    return [call, event("tool/result", message=message)]


def test_a_torn_last_frame_is_read_once_it_is_whole(home):
    whole = b"".join(frames([said(f"Question {number}") for number in range(200)]))
    home.write(f"{FOLDER}/main/session.jsonl.zstd", whole[:-20])
    assert home.ask("find", "Question")["turns"] == 199
    home.write(f"{FOLDER}/main/session.jsonl.zstd", whole)
    assert home.ask("find", "Question")["turns"] == 200


@pytest.mark.parametrize("place", [2, 3])
@pytest.mark.parametrize("damage", [lambda frame: frame[:20], lambda frame: bytes(len(frame))])
def test_a_damaged_frame_costs_only_itself(home, place, damage):
    parts = frames([said(f"Question {number}") for number in range(3)])
    parts[place] = damage(parts[place])
    home.write(f"{FOLDER}/main/session.jsonl.zstd", b"".join(parts))
    assert home.ask("find", "Question")["turns"] == 2


def test_only_the_newest_format_of_a_session_is_read(home):
    write(home, [said("Question in the old file")], file="session.v3.jsonl")
    write(home, [said("Question in the new file")], file="session.v10.jsonl")
    assert [hit["question"] for hit in home.ask("find", "Question")["hits"]] == ["Question in the new file"]


@pytest.mark.parametrize(
    ("text", "error", "outcome"),
    [
        ("boom\n[exit code: 2]", False, "failed"),
        ("[killed by signal: SIGKILL]", False, "failed"),
        ("[timed out after 100ms]", False, "failed"),
        ("[exit code: 2]\nwas in the file", False, "ok"),
        ('Error: the user rejected tool "bash"', True, "rejected"),
    ],
)
def test_a_commands_outcome_is_read_from_its_text(home, text, error, outcome):
    write(home, [said("Build it"), *ran("bash", {"command": "make"}, text, error=error)])
    assert home.ask("recall", "main", 0)["tools"][0]["outcome"] == outcome


def test_a_result_shortened_by_compaction_does_not_replace_the_original(home):
    call, result = ran("bash", {"command": "make"}, "boom\n[exit code: 2]")
    write(home, [said("Build it"), call, result, result | {"surfaceOp": {"op": "replace"}}])
    assert home.ask("recall", "main", 0)["tools"][0]["outcome"] == "failed"


@pytest.mark.parametrize("kind", ["tool/code-dispatch", "tool/ptc-dispatch"])
@pytest.mark.parametrize("announced", [True, False])
def test_a_write_made_from_a_script_is_a_change(home, kind, announced):
    call = {"subCallId": "c:1", "name": "write", "arguments": {"file_path": "a.py", "content": "x\n"}}
    start = [event(f"{kind}-start", **call)] if announced else []
    write(home, [said("Script it"), *start, event(kind, **call, isError=False, content=[])])
    assert home.ask("why", "/work/shop/a.py")["turns"] == 1


@pytest.mark.parametrize("seed", [{"seedLength": 3}, {"isSeeded": True}])
def test_a_subagent_does_not_repeat_the_history_it_inherited(home, seed):
    before = [said("Start"), *ran("write", {"file_path": "a.py", "content": "x\n"})]
    write(home, [*before, said("Delegate the rest")])
    own = [event("turn/start"), said("Write b"), *ran("write", {"file_path": "b.py", "content": "y\n"})]
    write(home, before + own, "child", parentSession="main", origin="subagent", createdAt=START + 3000, **seed)
    assert len(home.ask("recall", "main", 0)["tools"]) == 1
    [hit] = home.ask("why", "/work/shop/b.py")["hits"]
    assert (hit["session"], hit["question"], hit["subagent"]) == ("main", "Delegate the rest", True)


def test_a_command_opens_a_turn_only_when_it_starts_the_work(home):
    goal, midway = event("command/run", name="goal", args=" ship it"), event("command/run", name="goal", args=" pause")
    work = ran("write", {"file_path": "a.py", "content": "x\n"})
    write(home, [goal, event("turn/start"), said("Round 1", "goal"), midway, *work])
    assert home.ask("why", "/work/shop/a.py")["hits"][0]["question"] == "/goal ship it"


def test_an_answer_that_was_cut_off_is_rebuilt_from_its_stream(home):
    first = event("assistant/chunk", chunk={"type": "text-delta", "text": "The cause "})
    write(home, [said("Why?"), first, event("text-chunks", texts=["is the ", "cache"]), said("Stop")])
    assert home.ask("recall", "main", 0)["answer"] == "The cause is the cache"
