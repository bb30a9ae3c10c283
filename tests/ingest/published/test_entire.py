import json

import pytest

from support.chat import Chat
from support.checkpoints import (
    AFTER,
    AUTHOR,
    BEFORE,
    BRANCH,
    REQUEST,
    SESSION,
    THEIR_FOLDER,
    checkpoint,
    publish,
    start,
    store,
    their_chat,
)
from support.logs import Rollout
from support.repositories import commit

FIRST, SECOND = "a1b2c3d4e5f6", "0f1e2d3c4b5a"


def line_author(home):
    [hit] = home.ask("why", "src/net.py:2")["hits"]
    return hit["author"], hit["session"], hit["question"]


def compact(*records):
    return "".join(json.dumps({"v": 1, "agent": "claude-code", **record}) + "\n" for record in records)


def asked(text, at):
    return {"type": "user", "ts": at, "content": [{"text": text}]}


def edited(at, status="success"):
    arguments = {"file_path": f"{THEIR_FOLDER}/src/net.py", "old_string": BEFORE, "new_string": AFTER}
    call = {"type": "tool_use", "id": "t1", "name": "Edit", "input": arguments, "result": {"status": status}}
    return {"type": "assistant", "ts": at, "content": [call]}


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(
    ("ref", "folder"),
    [
        (BRANCH, None),
        ("refs/heads/entire/checkpoints/v1", None),
        (f"refs/entire/checkpoints/f6/{FIRST}", ""),
        (f"refs/backtrail/remotes/origin/entire/checkpoints/f6/{FIRST}", ""),
    ],
)
def test_a_clone_answers_from_each_store(home, ref, folder, packed):
    start(home)
    assert home.ask("why", "src/net.py")["hits"] == []
    store(home, ref, checkpoint(FIRST, their_chat(home).text(), folder=folder))
    if packed:
        home.git("pack-refs", "--all")
    assert line_author(home) == (AUTHOR, SESSION, REQUEST)


def test_a_session_is_read_once_from_its_longest_copy_and_again_when_it_grows(home):
    start(home)
    chat = their_chat(home)
    files = checkpoint(FIRST, chat.text()) | checkpoint(SECOND, chat.ask("Log it too").say("Done.").text())
    store(home, BRANCH, files)
    assert (home.ask("status")["sessions"], home.ask("status")["turns"]) == (1, 2)
    store(home, BRANCH, files | checkpoint("999999999999", chat.ask("And count it").say("Done.").text()))
    assert home.ask("recall", SESSION, 2)["question"] == "And count it"
    assert home.ask("status")["turns"] == 3


def test_chunks_are_joined(home):
    start(home)
    prompt, *rest = their_chat(home).text().splitlines()
    store(home, BRANCH, checkpoint(FIRST, prompt) | checkpoint(FIRST, "\n".join(rest), file="full.jsonl.001"))
    assert line_author(home) == (AUTHOR, SESSION, REQUEST)


def test_compact_parts_make_one_session(home):
    start(home)
    first = compact(asked(REQUEST, "2026-03-01T09:00:00Z"), edited("2026-03-01T09:00:05Z"))
    second = compact(asked("Once more", "2026-03-01T11:00:00Z"), edited("2026-03-01T11:00:05Z", "error"))
    later = checkpoint(SECOND, second, file="transcript.jsonl", created_at="2026-03-01T12:00:00Z")
    store(home, BRANCH, checkpoint(FIRST, first, file="transcript.jsonl") | later)
    assert line_author(home) == (AUTHOR, SESSION, REQUEST)
    assert home.ask("recall", SESSION, 1)["tools"][0]["outcome"] == "failed"


def test_a_missing_log_is_made_up_for_by_a_shorter_copy_and_the_compact_form(home):
    start(home)
    chat = their_chat(home)
    end = compact(asked("Log it too", "2026-03-01T11:00:00Z"))
    when = {"created_at": "2026-03-01T12:00:00Z"}
    files = checkpoint(FIRST, chat.text()) | checkpoint(SECOND, end, file="transcript.jsonl", **when)
    store(home, BRANCH, files | checkpoint(SECOND, chat.ask("Log it too").say("Logged.").text(), **when))
    blob = home.git("rev-parse", f"{BRANCH}:{SECOND[:2]}/{SECOND[2:]}/0/full.jsonl")
    (loose := home.project / ".git/objects" / blob[:2] / blob[2:]).chmod(0o600)
    loose.unlink()
    assert line_author(home) == (AUTHOR, SESSION, REQUEST)
    assert home.ask("recall", SESSION, 1)["question"] == "Log it too"


def test_damaged_checkpoints_do_not_hide_the_others(home):
    start(home)
    bad = checkpoint(SECOND, "\0{broken", session="other") | {"ab/cd/0/metadata.json": "[", "ab/cd/0/full.jsonl": "{}"}
    escaping = checkpoint("111111111111", their_chat(home, "x").text(), session="../../outside")
    store(home, BRANCH, bad | escaping | checkpoint(FIRST, their_chat(home).text(), agent="Agent"))
    assert line_author(home) == (AUTHOR, SESSION, REQUEST)
    assert home.ask("status")["sessions"] == 1


def test_other_agents_logs_go_through_their_own_readers(home):
    start(home)
    rollout = Rollout(home, SESSION).ask("Rename the queue").say("Renamed.")
    parts = [{"type": "text", "text": "Rename the worker"}]
    export = {"info": {"id": "ses_1"}, "messages": [{"info": {"role": "user", "time": {"created": 1}}, "parts": parts}]}
    files = checkpoint(SECOND, json.dumps(export, indent=2), session="ses_1", agent="OpenCode")
    store(home, BRANCH, files | checkpoint(FIRST, rollout.text(), agent="Codex"))
    assert {hit["runner"] for hit in home.ask("find", "Rename the")["hits"]} == {"codex", "opencode"}


@pytest.mark.parametrize(
    ("cwd", "path"),
    [
        (f"{THEIR_FOLDER}/src", f"{THEIR_FOLDER}/src/net.py"),
        (THEIR_FOLDER, f"{THEIR_FOLDER}/.worktrees/slow/src/net.py"),
        ("/Users/ada", f"{THEIR_FOLDER}/src/net.py"),
        ("C:/Git/shop", "C:/Git/shop/src/net.py"),
    ],
)
def test_the_authors_paths_map_onto_this_clone(home, cwd, path):
    start(home)
    chat = Chat(home, SESSION, cwd).ask(REQUEST)
    chat.tool("Edit", {"file_path": path, "old_string": BEFORE, "new_string": AFTER})
    store(home, BRANCH, checkpoint(FIRST, chat.text(), files_touched=["src/net.py"]))
    assert line_author(home) == (AUTHOR, SESSION, REQUEST)


def test_work_outside_the_repository_says_nothing_of_files_here(home):
    start(home)
    chat = their_chat(home).write(home.path / ".bashrc", "alias ls=true\n").write("/Users/ada/blog/README.md", "Blog\n")
    publish(home, chat)
    assert home.ask("why", home.path / ".bashrc")["hits"] == home.ask("why", "README.md")["hits"] == []


def test_a_trailer_is_evidence_even_without_matching_edits(home):
    start(home)
    made = commit(home, f"Bump\n\nEntire-Checkpoint: {FIRST}\nEntire-Checkpoint: {SECOND}", {"lock": "2\n"})
    publish(home, Chat(home, SESSION, THEIR_FOLDER).ask("Bump the lock file").shell("make lock"))
    [hit] = home.ask("why", "--commit", made)["hits"]
    assert (hit["evidence"], hit["author"], hit["question"]) == (["trailer"], AUTHOR, "Bump the lock file")


def test_trailers_or_settings_without_history_name_the_command_that_fetches_it(home):
    made = start(home, f"Add a timeout\n\nEntire-Checkpoint: {FIRST}")
    questions = [("why", "--commit", made), ("why", "src/net.py:2"), ("blame", "src/net.py")]
    assert [home.run(*question).stderr for question in questions] == [""] * 3  # there is nowhere to fetch from
    home.git("remote", "add", "origin", "../elsewhere.git")
    for question in questions:
        assert "`backtrail sync fetch`" in home.run(*question).stderr
    assert home.run("why", "README.md").stderr == ""
    home.write("shop/.entire/settings.json", "{}")
    assert "`backtrail sync fetch`" in home.run("why", "README.md").stderr
    publish(home, their_chat(home))
    assert home.run("why", "--commit", made).stderr == home.run("why", "README.md").stderr == ""


def test_a_ref_that_holds_no_commit_does_not_stop_answers(home):
    start(home)
    home.git("update-ref", "refs/entire/checkpoints/00/blob", home.git("rev-parse", "HEAD:README.md"))
    home.git("update-ref", "refs/notes/ai", home.git("rev-parse", "HEAD:README.md"))
    publish(home, their_chat(home))
    assert line_author(home) == (AUTHOR, SESSION, REQUEST)


def test_a_checkpoint_without_a_log_still_gives_its_prompts(home):
    made = start(home, f"Add a timeout\n\nEntire-Checkpoint: {FIRST}")
    store(home, BRANCH, checkpoint(FIRST, f"Look at the logs\n\n---\n\n{REQUEST}", file="prompt.txt"))
    assert [(hit["turn"], hit["question"]) for hit in home.ask("why", "--commit", made)["hits"]] == [(1, REQUEST)]
