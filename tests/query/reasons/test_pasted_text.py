"""What is quoted of a log or a plan that was pasted into a prompt."""

import pytest

from backtrail.query.reasons.requests import task_in
from backtrail.query.reasons.sentences import joined, sentences
from support.chat import Chat
from support.idle_limit import ERROR, REASON, edit, texts, why

FAILURE = "fatal: the carrier closed the pooled socket"
STAMPED = "2026-03-01T09:00:{0:02} INFO buying label {0} for the idle pool"
LOG_LINES = [
    STAMPED,
    "Mar 01 09:00:{0:02} web1 shop[22]: Buying a label for the idle pool",
    "INFO: Buying a label for the idle pool.",
    "Etikett {0} wird gekauft, idle pool",
    "pnpm warn deprecated idle-pool{0}@1.0: no longer supported",
    "    at IdlePool.send (/srv/shop/pool.js:{0}:7)",
    " ❯ test/idle-pool.test.ts:{0}:5",
    "--- FAIL: TestIdlePoolLimit{0} (0.01s)",
]
STEPS = "## Schritte\n" + "".join(f"- Check endpoint {number} of the reporting service\n" for number in range(12))
GOAL = "Purchases must survive a pause."


def log(line):
    return "".join(f"{line.format(number)}\n" for number in range(12))


def test_of_a_pasted_log_the_request_is_the_question_and_the_error(home):
    request = why(home, edit(Chat(home).ask(f"{ERROR}\n\nWhy does this happen after lunch?")))["request"]
    assert request["text"] == f"Why does this happen after lunch? … {ERROR.splitlines()[-1]}"


def test_of_a_pasted_log_with_no_error_the_question_after_it_is_kept(home):
    waiting = log("12:00:{0:02} pool=labels state=waiting sockets=4")
    request = why(home, edit(Chat(home).ask(f"{waiting}12:01:00 pool=labels idle_limit=300\nWhy so slow?")))["request"]
    assert request["text"].startswith("Why so slow? … 12:0")


@pytest.mark.parametrize("line", LOG_LINES)
def test_a_pasted_log_is_quoted_only_for_its_error(home, line):
    answer = why(home, edit(Chat(home).ask(f"{log(line)}{FAILURE}\n{log(line)}what is going on here")))
    assert answer["request"]["text"] == f"what is going on here … {FAILURE}"
    assert set(texts(answer["reasons"])) <= {FAILURE}


@pytest.mark.parametrize("line", LOG_LINES)
def test_failing_output_is_a_reason_only_for_its_error(home, line):
    error = "net.py:1:1: IDLE_LIMIT is longer than the carrier allows, so the idle pool fails"
    chat = Chat(home).ask("Fix it").tool("Bash", {"command": "make check"}, f"{log(line)}{error}", failed=True)
    assert texts(why(home, edit(chat))["reasons"]) == [error]


def test_the_words_typed_beside_a_log_are_a_reason(home):
    assert texts(why(home, edit(Chat(home).ask(f"{log(STAMPED)}{REASON}")))["reasons"]) == [REASON]


@pytest.mark.parametrize(
    "typed",
    [
        "src/net.py keeps dropping sockets, please fix it",
        "502s started after the deploy",
        "`pool.send()` hangs",
        "购买标签失败，请修复",
        "Remove the old pool\nRemove the old limit\nRemove the old retry",
    ],
)
def test_a_typed_line_is_not_taken_for_output(typed):
    assert task_in(f"{typed}\n{log(STAMPED)}{FAILURE}") == f"{typed.replace(chr(10), '; ')} … {FAILURE}"


def test_a_log_that_lost_its_line_breaks_still_shows_its_error():
    quote = task_in(f"Why does this fail? {log(STAMPED)}{FAILURE}".replace("\n", " "))
    assert quote == f"Why does this fail? … INFO buying label 11 for the idle pool {FAILURE}"


def test_an_error_at_the_end_of_a_long_line_is_shown():
    line = f"12:00:00 {'pool=labels ' * 27}{FAILURE}"
    assert task_in(f"Why?\n{line}") == f"Why? … {FAILURE}"


def test_a_comment_in_a_pasted_script_is_not_a_title():
    script = "# Buy everything\n" + log("shop buy --label {0} --carrier post")
    quote = task_in(f"Why does this fail?\n{script}{FAILURE}")
    assert quote == f"Why does this fail? … {FAILURE}"


def test_a_pasted_diff_does_not_hide_the_question():
    diff = log("+       // reconnect number {0} if the socket was idle")
    assert task_in(f"{diff}\nisn't this done twice").startswith("isn't this done twice … +")


def test_of_a_pasted_plan_the_request_is_the_goal_and_the_reason_its_problem(home):
    plan = f"Implement this plan:\n\n# Stop the hangs\n\n## Context\n\n{REASON}\n\n{STEPS}"
    answer = why(home, edit(Chat(home).ask(plan)))
    assert answer["request"]["text"] == f"Stop the hangs: {REASON}"
    assert texts(answer["reasons"])[0] == REASON


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "plan",
    [
        f"---\nname: stop-hangs\ntodos:\n  - id: pool\n---\n# Stop the hangs\n\n{STEPS}\n## Goal\n{GOAL}\n",
        f"# Stop the hangs\n\n## Dateien\n- net.py\n- cli.py\n\n## Ziel\n{GOAL}\n\n{STEPS}",
    ],
)
def test_a_plans_goal_is_found_past_front_matter_and_in_any_language(plan, ending):
    assert task_in(plan.replace("\n", ending)) == f"Stop the hangs: {GOAL}"


def test_a_long_introduction_leaves_room_for_the_plans_goal():
    quote = task_in(f"{'We agreed on this in the review. ' * 12}\n\n# Stop the hangs\n\n## Goal\n{GOAL}\n\n{STEPS}")
    assert quote.startswith("We agreed on this")
    assert quote.endswith(f" … Stop the hangs: {GOAL}")


def test_a_blank_heading_is_not_a_title():
    assert "some pasted words" in task_in("# \t\n```\n" + "some pasted words here\n" * 20)


def test_the_pieces_of_a_long_sentence_join_without_signs():
    sentence = "the pool waits, " * 30 + "and ends."
    assert joined(sentences(sentence)) == sentence


@pytest.mark.parametrize("code", ["```py\nidle_limit = pool.limit\nreturn idle_limit```", "```pyidle_limit = 300```"])
def test_code_fenced_inside_a_line_is_left_out_and_the_prose_is_kept(code):
    said = sentences(f"The limit is set here:{code}{REASON}")
    assert [each.text for each in said] == ["The limit is set here:", REASON]


@pytest.mark.parametrize("mention", ['The linter wants a language after "```".', "It must open with ```json here."])
def test_a_fence_that_is_only_mentioned_hides_nothing(mention):
    assert joined(sentences(f"{mention}\n\n{REASON}")) == f"{mention} {REASON}"


@pytest.mark.parametrize("border", ["   ┃  ", " ┃\n┃ ", "  │  "])
def test_the_border_of_a_terminal_is_not_quoted(home, border):
    answer = why(home, edit(Chat(home).ask(REASON.replace(" so ", f"{border}so "))))
    assert (answer["request"]["text"], texts(answer["reasons"])) == (REASON, [REASON])
