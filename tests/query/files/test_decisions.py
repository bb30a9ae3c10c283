import pytest

from support.mcp_client import ask, converse
from support.work import Work

WHY_CACHE = "Every quote costs a request to the carrier, so the cache keeps us under their rate limit."
OBJECTION = "No, that's wrong: cached prices go stale and we undercharge. Take the cache out."


def code(name, lines):
    return f"def {name}(order):\n" + "".join(f"    {name}_{n} = order.{name}({n})\n" for n in range(lines - 1))


def standings(found):
    return [(each["question"], each["standing"]) for each in found["decisions"]]


@pytest.fixture
def work(home):
    work = Work(home)
    work.agent("Quote shipping prices").write("ship/quote.py", code("quote", 30)).save()
    return work


def small_changes(work, number):
    for n in range(number):
        work.agent(f"Tweak step {n}").edit("ship/quote.py", f"order.quote({n})", f"order.quote({n}, exact=True)").save()


def test_what_survives_outranks_what_is_recent(home, work):
    small_changes(work, 12)
    found = home.ask("why", "ship/quote.py")
    assert standings(found)[0] == ("Quote shipping prices", "current")
    assert (len(found["decisions"]), found["decisions"][0]["linesLeft"]) == (5, 18)
    assert found["decisions"][0].keys() >= found["hits"][0].keys()
    assert all(hit["request"] for hit in found["hits"])
    text = home.run("why", "ship/quote.py").stdout
    assert text.index("Quote shipping prices") < text.index("Latest turns")
    assert len(text.split("\n")) < 45


@pytest.mark.parametrize("command", ["rm ship/cache.py", "git reset --hard"])
def test_a_dead_end_leads_with_why_it_was_built_and_why_it_was_taken_out(home, work, command):
    work.commit()
    chat = work.agent("Cache the quotes").say(WHY_CACHE).write("ship/cache.py", code("cache", 40))
    (home.project / "ship/cache.py").unlink()
    chat.ask(OBJECTION).shell(command).save()
    small_changes(work, 12)
    first = home.ask("why", "ship")["decisions"][0]
    assert (first["standing"], first["about"], first["afterwards"][0]["text"]) == ("abandoned", WHY_CACHE, OBJECTION)
    assert OBJECTION in " ".join(home.run("why", "ship").stdout.split())


def test_work_that_other_code_took_the_place_of_is_replaced(home, work):
    work.agent("Use the carrier's tariff instead").write("ship/quote.py", code("tariff", 25)).save()
    assert sorted(standings(home.ask("why", "ship/quote.py"))) == [
        ("Quote shipping prices", "replaced"),
        ("Use the carrier's tariff instead", "current"),
    ]


def test_code_that_moved_out_was_not_abandoned(home, work):
    chat = work.agent("Put it with the rest").write("billing/quote.py", code("quote", 30))
    chat.edit("ship/quote.py", code("quote", 30), "import billing\n").save()
    work.commit()
    assert {standing for _, standing in standings(home.ask("why", "ship"))} == {"current"}


def test_a_large_deletion_of_older_code_is_a_decision_that_stands(home, work):
    work.put("ship/fax.py", code("fax", 60) + "END = 1\n")
    work.agent("Nobody orders by fax any more").edit("ship/fax.py", code("fax", 60), "").save()
    first = home.ask("why", "ship")["decisions"][0]
    assert (first["question"], first["standing"], first["linesRemoved"]) == (
        "Nobody orders by fax any more",
        "current",
        60,
    )


def test_git_says_why_when_a_commit_took_it_out(home, work):
    work.commit()
    work.put("ship/quote.py", "PRICE = 5\n")
    home.git("commit", "-am", "Charge a flat price, because quotes were too slow")
    [decision] = home.ask("why", "ship/quote.py")["decisions"]
    assert decision["standing"] == "replaced"
    assert decision["afterwards"][0]["text"] == "Charge a flat price, because quotes were too slow"


def test_work_on_another_branch_is_not_called_abandoned(home, work):
    work.commit()
    home.git("checkout", "-b", "caching")
    work.agent("Cache the quotes").write("ship/cache.py", code("cache", 40)).save()
    work.commit()
    home.git("checkout", "-")
    small_changes(work, 6)
    assert {standing for _, standing in standings(home.ask("why", "ship"))} == {"current"}


def test_filters_narrow_the_decisions(home, work):
    small_changes(work, 2)
    assert standings(home.ask("why", "ship", "--since", "2026-03-03")) == [("Tweak step 1", "current")]


def test_an_agent_gets_the_decisions_on_the_first_page(work):
    small_changes(work, 12)

    async def script(client):
        first = await ask(client, "why_file", path="ship/quote.py")
        assert "Quote shipping prices" in first
        assert "Latest turns" not in first
        assert "Latest turns" in await ask(client, "why_file", path="ship/quote.py", page=2)

    converse(script)


def test_a_folder_shows_its_code_before_its_tests_and_further_dead_ends(home, work):
    for name in ("cache", "batch", "queue", "relay"):
        chat = work.agent(f"Try a {name}").write(f"ship/{name}.py", code(name, 60))
        (home.project / f"ship/{name}.py").unlink()
        chat.ask(OBJECTION).shell(f"rm ship/{name}.py").save()
    work.agent("Test the quotes").write("ship/test_quote.py", code("check", 400)).save()
    for name in ("label", "track", "refund"):
        work.agent(f"Add {name}").write(f"ship/{name}.py", code(name, 20)).save()
    kinds = standings(home.ask("why", "ship"))
    assert sorted(standing for _, standing in kinds) == ["abandoned"] * 2 + ["current"] * 4
    assert ("Test the quotes", "current") not in kinds


def test_a_trifle_is_no_decision_of_a_folder(home, work):
    small_changes(work, 2)
    assert standings(home.ask("why", "ship")) == [("Quote shipping prices", "current")]


def test_the_line_shown_is_the_definition_that_was_asked_for(home, work):
    work.agent("Add an insurance premium").write("ship/cover.py", code("pad", 9) + code("insurance_premium", 9)).save()
    assert "+ def insurance_premium(order):" in [each["change"] for each in home.ask("why", "ship")["decisions"]]


def test_items_that_lost_their_bullets_are_not_run_together(home, work):
    items = ["Quotes fail because the carrier rejects parcels without a weight", "Labels fail because of that too"]
    work.agent("Weigh parcels").say("\n".join(items)).write("ship/weigh.py", code("parcel_weight", 20)).save()
    about = home.ask("why", "ship/weigh.py")["hits"][0]["about"]
    assert about in (items[0], "; ".join(items))
