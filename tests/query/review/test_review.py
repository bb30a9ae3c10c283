"""`backtrail review`, and the warnings that it shares with `why --diff`."""

import json

import pytest
from markdown_it import MarkdownIt

from backtrail.api import History, guard
from support.repositories import commit, start_repository
from support.work import Work

START = "def close(session):\n    session.flush_pending_writes()\n"
PURGE = "    shutil.rmtree(session.folder, ignore_errors=True)\n"
ASK = "    confirm_removal(session.folder)\n"
OBJECTION = "we got this wrong, it should ask first"
OPTIONS = """There are two options:

1. Keep an index in SQLite, which survives a restart.
2. Scan the folder on every start.

Which do you want?"""


@pytest.fixture
def work(home):
    start_repository(home, home.project, {"close.py": START})
    return Work(home, git=False)


def commit_on(home, day):
    return commit(home, f"Work of day {day}", {}, "--all", at=f"2026-03-{day:02}T18:00:00")


def texts(answer, key):
    return [each["text"] for each in answer[key]]


@pytest.fixture
def reversal(home, work):
    """The purge is written and committed on day 1, and taken out on day 2."""
    work.agent("Clear the folder on closing").edit("close.py", START, START + PURGE).save()
    written = commit_on(home, 1)
    work.agent(OBJECTION).edit("close.py", PURGE, ASK).save()
    commit_on(home, 2)
    return written


def test_a_brief_tells_the_story_in_order_from_the_first_request(home, work):
    agent = work.agent("Listing the saved sessions is slow, what are our options for the session index?").say(OPTIONS)
    agent.ask("1").think("The user is impatient, because the index is slow.")
    agent.say("The index goes in `open_index`, so that a restart does not scan the folder.")
    agent.write("index.py", "def open_index(folder):\n    return sqlite3.connect(folder / 'index.db')\n")
    correction = "no, don't put the database in the synced folder"
    agent.ask(correction).edit("index.py", "folder / 'index.db'", "CACHE_FILE")
    agent.shell("pytest -q", "3 passed").say("Moved. Pruning of old rows is left for a follow-up PR.").save()
    brief = home.ask("review")
    assert texts(brief, "intent")[0].startswith("Listing the saved sessions is slow")
    assert texts(brief, "decisions")[0] == "Keep an index in SQLite, which survives a restart."
    assert texts(brief, "rejected") == [
        "Scan the folder on every start.",
        correction,
    ]
    assert [(each["command"], each["outcome"]) for each in brief["tested"]] == [("pytest -q", "passed")]
    assert "follow-up PR" in texts(brief, "open")[0]
    assert "impatient" not in str(brief) + home.run("review").stdout
    home.git("add", "-A")
    commit_on(home, 1)
    assert texts(home.ask("review", "HEAD"), "intent") == texts(brief, "intent")
    assert home.ask("why", "--commit", "HEAD")["request"] == brief["intent"][0]


@pytest.mark.usefixtures("reversal")
def test_returning_code_is_warned_of_before_and_after_it_is_committed(home, work):
    work.change("close.py", ASK, ASK + PURGE)
    for answer in (home.ask("review"), home.ask("why", "--diff")):
        [warning] = answer["warnings"]
        assert (warning["kind"], warning["file"], warning["lines"]) == ("returns", "close.py", [[4, 4]])
        assert (warning["question"], warning["reasons"][0]["text"]) == (OBJECTION, OBJECTION)
    assert OBJECTION in home.run("why", "--diff").stdout
    assert (home.run("review").exit_code, home.run("review", "--strict").exit_code) == (0, 1)
    commit_on(home, 3)
    assert OBJECTION in home.run("review", "HEAD~..HEAD").stdout


def test_only_a_removal_before_the_change_counts(home, reversal):
    assert home.ask("review", reversal)["warnings"] == []
    assert home.run("review", "HEAD~2..HEAD", "--strict").exit_code == 0


@pytest.mark.usefixtures("reversal")
def test_the_library_guards_unsaved_text(work):
    with History() as history:
        history.refresh()
        text = work.text("close.py")
        [warning] = guard(history.db, history.machine, "close.py", text, text + PURGE)
        assert (warning.lines, warning.reasons[0].text) == ([(4, 4)], OBJECTION)
        assert guard(history.db, history.machine, "close.py", text + PURGE, PURGE + text) == []


def test_a_second_copy_that_was_never_taken_out_does_not_return(home, work):
    twice = f"{START}{PURGE}def abort(session):\n{PURGE}"
    agent = work.agent("Clear the folder on closing and on aborting").edit("close.py", START, twice)
    agent.ask(OBJECTION).edit("close.py", START + PURGE, START + ASK).save()
    assert home.ask("review")["warnings"] == []


def test_a_removed_line_that_had_a_reason_is_warned_of_but_a_moved_one_is_not(home, work):
    work.agent("Clear the folder, because full disks stopped the uploads").edit("close.py", START, START + PURGE).save()
    commit_on(home, 1)
    work.change("close.py", PURGE, "")
    [warning] = home.ask("review")["warnings"]
    assert (warning["kind"], warning["lines"], warning["turn"]) == ("removes", [[3, 3]], 0)
    assert "full disks" in warning["reasons"][0]["text"]
    work.put("purge.py", PURGE)
    home.git("add", "-A")
    assert home.ask("review")["warnings"] == []


def test_quoted_text_stays_text(home, work):
    prompt = "Ask @octocat, fixes #12 and a/b#3 GH-4 <img src=x> [a](http://e.test/1) *b* _c_ `d`@e &amp; ##[error]x"
    work.agent(f"{prompt}\n::error::boom\n# Title").edit("close.py", START, START + PURGE).save()
    printed = home.run("review").stdout
    [quote] = [token for token in MarkdownIt().parse(printed) if "octocat" in token.content]
    assert {child.type for child in quote.children} == {"text", "code_inline"}
    prose = "".join(child.content for child in quote.children if child.type == "text")
    assert not any(mark in prose for mark in ("@", "#12", "#3", "GH-4", "http"))
    assert "<img src=x>" in prose
    assert "##[" not in printed
    assert not any(line.lstrip().startswith("::") for line in printed.splitlines())


def test_many_commits_fit_a_page(home, work):
    for day in range(1, 21):
        agent = work.agent(f"Add exporter number {day} for " + " ".join(f"format{day}x{n}" for n in range(40)))
        agent.write(f"export{day}.py", f"def export_{day}(rows): return render(rows, style={day})\n").save()
        home.git("add", "-A")
        commit_on(home, day)
    printed = home.run("review", "HEAD~20..HEAD").stdout
    assert "exporter number 1 " in printed
    assert len(printed.splitlines()) < 30


def test_no_change_and_no_record_are_said_plainly(home, work):
    assert "no uncommitted change" in home.run("review").stdout
    work.change("close.py", START, START + ASK)
    assert "No record of a turn" in home.run("review", "--strict").stdout
    assert home.run("review", "nowhere..HEAD").exit_code == 2


def test_a_review_has_the_choice_its_reason_and_the_doubt_that_remains(home):
    home.git("--version")  # the demo has commits only where git is installed
    brief = json.loads(home.run("--demo", "review", "HEAD~2..HEAD", "--json").stdout)
    decisions = " ".join(each["text"] for each in brief["decisions"])
    assert "Stop retrying on 500" in decisions
    assert "A 500 does not mean that the purchase failed" in decisions
    assert brief["open"][0]["text"].startswith("I was wrong about 502")


def rewritten(work, request):
    return work.agent(request).edit("close.py", START, START + PURGE)


@pytest.mark.parametrize(
    "report",
    [
        "Both callers of `close` now use `shutil.rmtree` instead of duplicated code for the session folder.",
        "Added `shutil.rmtree` to `close` for consistency with the other session folders.",
        "Now update `close` to remove the session folder instead of keeping it.",
        "After closing, `close` prints a note that the session folder won't work any more.",
    ],
)
def test_a_report_of_work_is_no_decision(home, work, report):
    rewritten(work, "Clear the session folder on closing").say(report).save()
    brief = home.ask("review")
    assert brief["decisions"] == brief["rejected"] == []


def test_the_plans_choices_are_decisions_but_findings_picked_from_a_list_are_not(home, work):
    choice = "Remove the session folder in `close` rather than in a nightly job, because full disks stop the uploads."
    context = "Finished sessions leave their files on the disk. " * 8
    plan = f"# Clear folders\n\n## Context\n{context}\n\n## Design\n{choice}\n"
    agent = rewritten(work, f"Implement the following plan:\n\n{plan}")
    agent.ask("Any flaws?").say("I found two issues:\n\n1. It never asks.\n2. It has a typo.")
    agent.ask("do 1").edit("close.py", PURGE, ASK + PURGE).save()
    assert [(each["kind"], each["text"]) for each in home.ask("review")["decisions"]] == [("plan", choice)]


def test_a_chore_is_neither_the_intent_nor_a_correction(home, work):
    rewritten(work, "can you look at the comments on the PR and fix them?").save()
    request = "Ask before the session folder is removed, so that nobody loses their drafts"
    agent = work.agent(request).edit("close.py", PURGE, ASK + PURGE)
    agent.edit("close.py", START, "", objection="rebase on main first").ask("no, read the review on the PR")
    agent.write("drafts.py", "KEEP_DRAFTS_FOR_DAYS = 30\n").save()
    brief = home.ask("review")
    assert (texts(brief, "intent"), brief["rejected"]) == ([request], [])


@pytest.mark.parametrize("prompt", ["--- FAIL: TestClose leaves the folder", "```close()``` leaves the folder"])
def test_a_quote_that_starts_like_markup_is_not_emptied(home, work, prompt):
    rewritten(work, prompt).save()
    assert "leaves the folder" in home.run("review").stdout
