import os

import anyio
import pytest
from mcp import Client, StdioServerParameters

from support.home import BACKTRAIL
from support.work import BY_HAND, CART, TAX, Work


@pytest.fixture
def work(home):
    """Line 3 of cart.py was written, had a change refused, and was then changed twice."""
    work = Work(home)
    work.agent("Total").think("Banks round half to even.").write("cart.py", CART + TAX).save()
    chat = work.agent("Totals are a cent out")
    chat.edit("cart.py", "places=2", "places=0", objection="We bill in cents").say("1. Round late\n2. Keep four places")
    chat.ask("2").say("Four places, so that the error stays under a cent when the lines of an order are summed.")
    chat.edit("cart.py", "places=2", "places=4").save()
    work.agent("Rates").edit("cart.py", "DEFAULT_RATE", "FALLBACK_RATE").edit(
        "cart.py", "HALF_UP", "UP", objection="No"
    ).save()
    work.agent("Cap").edit("cart.py", "subtotal * discount_rate", "subtotal * min(discount_rate, CAP)").save()
    return work


def requests(entries):
    return [entry["question"] for entry in entries]


@pytest.mark.usefixtures("work")
def test_a_line_leads_to_its_first_writer_and_each_change(home):
    found = home.ask("why", "cart.py:3")
    first, second, third = found["hits"]
    assert requests(found["hits"]) == ["Total", "2", "Cap"]
    assert [(hit["role"], hit["current"]) for hit in found["hits"]] == [
        ("wrote", False),
        ("changed", False),
        ("changed", True),
    ]
    assert first["thinking"] == "Banks round half to even."
    assert "places=2" in first["new"]
    assert "tax_for" in first["hunk"]
    assert "quantize" not in first["hunk"]
    assert (second["askedBefore"], second["proposal"]) == ("Totals are a cent out", "2. Keep four places")
    assert second["about"].startswith("Four places")
    assert third["hunk"] == "-subtotal * discount_rate\n+subtotal * min(discount_rate, CAP)"
    assert [attempt["objection"] for attempt in found["attempts"]] == ["We bill in cents"]


@pytest.mark.usefixtures("work")
def test_other_lines_histories_are_left_out(home):
    found = home.ask("why", "cart.py:1-2")
    assert (requests(found["hits"]), found["attempts"]) == (["Total"], [])


@pytest.mark.usefixtures("work")
def test_a_limit_keeps_the_first_writer_and_the_newest(home):
    found = home.ask("why", "cart.py:1-7", "--limit", 2)
    assert (found["turns"], requests(found["hits"])) == (4, ["Total", "Cap"])
    assert requests(home.ask("why", "cart.py:3", "--since", "2026-03-03")["hits"]) == ["Cap"]


@pytest.mark.usefixtures("work")
@pytest.mark.parametrize("typed", ["cart.py:3", "cart.py:3:14:", "cart.py#L3", "cart.py#L3-L3", "`cart.py:3`"])
def test_lines_may_be_spelled_as_other_tools_print_them(home, typed):
    text = home.run("why", typed).stdout
    assert text.startswith("cart.py:3  rebate = ")
    assert "objection: We bill in cents" in text
    assert home.run("why", "--check", typed).exit_code == 0


def test_a_file_whose_name_ends_like_a_line_is_a_file(home):
    Work(home).agent("Notes").write("notes:12", "text\n").save()
    assert home.ask("why", "notes:12")["file"].endswith("notes:12")


def test_a_line_with_no_record_says_so(home, work):
    work.put("cart.py", work.text("cart.py") + BY_HAND)
    assert home.ask("why", "cart.py:9")["hits"] == []
    assert "No recorded edit wrote line 9." in home.run("why", "cart.py:9").stdout
    assert home.ask("why", "cart.py:7-9")["unrecorded"] == [[8, 9]]


def test_history_follows_moved_and_rewrapped_lines(home, work):
    work.agent("Split").edit("cart.py", tax := work.text("cart.py").partition("'standard')\n")[2], "").write(
        "tax.py", tax
    ).save()
    assert requests(home.ask("why", "tax.py:2")["hits"]) == ["Total", "Rates", "Split"]
    work.change(
        "cart.py",
        "sum(item.price * item.count for item in items)",
        "sum(\nitem.price * item.count\nfor item in items\n)",
    )
    [hit] = home.ask("why", "cart.py:3")["hits"]
    assert (hit["question"], hit["confidence"]) == ("Total", "reformatted")


def test_turns_that_did_not_author_a_line_are_named_for_what_they_did(home):
    work, line = Work(home), TAX.split("\n")[1]
    work.agent("Tax").write("tax.py", TAX + BY_HAND).save()
    work.agent("Zero").edit("tax.py", line, "    rate = RATES.get(country_code, 0)").save()
    work.agent("Undo").edit("tax.py", "    rate = RATES.get(country_code, 0)", line).save()
    work.agent("Tabs").edit("tax.py", TAX, TAX.replace("    ", "\t")).save()
    work.agent("Sort").edit("tax.py", tax := TAX.replace("    ", "\t"), "").edit(
        "tax.py", BY_HAND, BY_HAND + tax
    ).save()
    roles = [hit["role"] for hit in home.ask("why", "tax.py:4")["hits"]]
    assert roles == ["wrote", "changed", "restored", "reformatted", "moved"]


def test_the_diff_leads_to_the_history_of_what_it_alters(home, work):
    work.agent("Ship").write("ship.py", "FREE_SHIPPING_ABOVE = Money(50, 'EUR')\n").save()
    work.put("mine.py", BY_HAND)
    work.commit()
    assert "no committed line" in home.run("why", "--diff").stdout
    work.change("cart.py", "places=4", "places=2")
    work.put("cart.py", "import decimal\n" + work.text("cart.py"))
    work.put("mine.py", "")
    home.git("rm", "ship.py")
    found = home.ask("why", "--diff")
    assert [(hit["question"], hit["files"]) for hit in found["hits"]] == [
        ("Ship", ["ship.py"]),
        *((request, ["cart.py"]) for request in ("Cap", "2", "Total")),
    ]
    assert (found["lines"], found["attributed"], found["attempts"][0]["objection"]) == (4, 2, "We bill in cents")
    assert "changed line 3 of cart.py" in home.run("why", "--diff").stdout
    assert requests(home.ask("why", "--diff", "ship.py")["hits"]) == ["Ship"]


def test_commits_and_diffs_need_a_repository_with_a_commit(home):
    assert "not in a git repository" in home.run("why", "--diff").stderr
    work = Work(home)
    work.agent("Total").write("cart.py", CART).save()
    assert "no commit yet" in home.run("why", "--diff").stderr
    work.commit()
    assert requests(home.ask("why", "--commit", "HEAD")["hits"]) == ["Total"]
    assert "not a commit" in home.run("why", "--commit", "nonsense").stderr
    assert [home.run("why", *words).exit_code for words in ([], ["a.py", "--commit", "HEAD"])] == [2, 2]


@pytest.mark.usefixtures("work")
def test_the_mcp_tool_takes_lines(home):
    home.run("index")

    async def ask():
        server = StdioServerParameters(command=BACKTRAIL, args=["mcp"], env=dict(os.environ), cwd=os.getcwd())
        async with Client(server) as client:
            return [await client.call_tool("why_file", {"path": "cart.py", "lines": each}) for each in ("2-3", 1, "x")]

    some, one, wrong = anyio.run(ask)
    assert "We bill in cents" in some.content[0].text
    assert "cart.py:1  def total(" in one.content[0].text
    assert wrong.is_error


def test_a_bracket_that_the_diff_gave_to_older_code_is_not_called_unrecorded(home):
    work = Work(home)
    older = "func total() {\n    return sum(prices)\n}\n"
    work.put("cart.go", older)
    work.commit()
    added = "    return sum(prices)\n}\nfunc tax() {\n    return total() * RATE_OF_THE_COUNTRY\n"
    work.agent("Add the tax").edit("cart.go", "    return sum(prices)\n", added).save()
    found = home.ask("why", "cart.go:4-6")
    assert (found["unrecorded"], found["commits"]) == ([], [])
    assert home.ask("why", "cart.go:6")["unrecorded"] == [[6, 6]]
