"""A line belongs to the turn or the commit in which it began, not to the one that last typed it."""

import pytest

from support.repositories import commit, start_repository
from support.viewer import viewing
from support.work import BY_HAND, CART, TAX, Work

SHIPPING = """\
def shipping_for(items, service_level):
    weight_in_grams = sum(item.weight * item.count for item in items)
    parcels_needed = ceil(weight_in_grams / HEAVIEST_PARCEL_IN_GRAMS)
    tariff = TARIFFS.get(service_level) or TARIFFS[DEFAULT_SERVICE]
    surcharge = FUEL_SURCHARGE if tariff.goes_by_air else NO_SURCHARGE
    insurance = insurance_for(items, tariff.highest_declared_value)
    return parcels_needed * (tariff.price + surcharge) + insurance
"""


@pytest.fixture
def work(home):
    start_repository(home, home.project, {"README": "A shop\n"})
    return Work(home, git=False)


def history(home, target):
    """Each commit's subject, then each turn's request and role. `blame` must name the same author."""
    found, blamed = home.ask("why", target), home.ask("blame", target)
    authors = [hit["question"] for hit in found["hits"] if hit["confidence"]]
    assert [each["question"] for each in blamed["ranges"]] == authors
    assert [each["commit"] for each in blamed["commits"]] == [each["commit"] for each in found["commits"]]
    turns = [f"{hit['question']} {hit['role']}" for hit in found["hits"]]
    return [each["subject"] for each in found["commits"]] + turns


@pytest.mark.parametrize("committed", [False, True])
def test_a_file_split_leads_to_the_commit_of_lines_that_no_log_wrote(home, work, committed):
    began = commit(home, "Tax is rounded up, as the law requires", {"cart.py": CART + TAX}, at="2026-02-02T09:00:00")
    work.agent("Split").edit("cart.py", TAX, "").write("tax.py", TAX).save()
    if committed:
        commit(home, "Split the cart")
    assert history(home, "tax.py:3") == ["Tax is rounded up, as the law requires", "Split moved"]
    assert home.ask("why", "tax.py:3")["reasons"][0]["commit"] == began


def test_a_line_is_followed_through_two_moves(home, work):
    work.agent("Tax").write("cart.py", CART + TAX).save()
    work.agent("Split").edit("cart.py", TAX, "").write("sums.py", BY_HAND + TAX).save()
    work.agent("Split again").edit("sums.py", TAX, "").write("tax.py", TAX).save()
    assert history(home, "tax.py:2") == ["Tax wrote", "Split moved", "Split again moved"]
    with viewing() as viewer:
        page = str(viewer.get("lines", path=str(home.project / "tax.py"), lines="2"))
    assert page.index("<b>Wrote") < page.index("<b>Moved")


def test_lines_that_are_taken_out_and_put_back_elsewhere_keep_their_author(home, work):
    work.agent("Tax").write("cart.py", CART + TAX + BY_HAND).save()
    work.agent("No tax").edit("cart.py", TAX, "").save()
    work.agent("Tax after all").edit("cart.py", "def total", f"{TAX}def total").save()
    assert history(home, "cart.py:2") == ["Tax wrote", "Tax after all moved"]


def test_work_that_is_typed_again_after_a_reset_keeps_its_author(home, work):
    work.put("cart.py", CART)
    work.agent("Shipping").edit("cart.py", "def total", f"{SHIPPING}def total").save()
    work.put("cart.py", CART)
    work.agent("Split the commit").edit("cart.py", "def total", f"{SHIPPING}def total").save()
    assert history(home, "cart.py:3") == ["Shipping wrote", "Split the commit moved"]


def test_a_copy_of_a_file_that_the_turn_read_leads_to_the_original(work):
    work.agent("Shipping").write("cart.py", SHIPPING).save()
    work.agent("Second shop").read("cart.py").write("outlet.py", BY_HAND + SHIPPING).save()
    assert work.authors("outlet.py") == ["Second shop"] * 2 + ["Shipping (moved)"] * 7


@pytest.mark.parametrize("recorded", [True, False])
def test_renaming_a_variable_does_not_take_its_lines(home, work, recorded):
    if recorded:
        work.agent("Total").write("cart.py", CART).save()
    commit(home, "Sum the cart", {"cart.py": CART}, at="2026-03-01T10:00:00" if recorded else "2026-02-02T09:00:00")
    old = "rebate" if recorded else CART
    work.agent("Rename").edit("cart.py", old, old.replace("rebate", "reduction"), everywhere=recorded).save()
    commit(home, "Call it a reduction", at="2026-03-09T10:00:00")
    assert history(home, "cart.py:3") == ["Total wrote" if recorded else "Sum the cart", "Rename moved"]


def test_renaming_a_function_does_not_take_the_calls_in_other_files(home, work):
    work.agent("Total").write("cart.py", CART).write("post.py", SHIPPING).save()
    chat = work.agent("Rename").edit("post.py", SHIPPING.splitlines()[0], "def postage_for(items, service_level):")
    line = CART.split("\n")[3]
    chat.edit("cart.py", line, line.replace("shipping_for", "postage_for")).save()
    assert history(home, "cart.py:4") == ["Total wrote", "Rename moved"]


@pytest.mark.parametrize(
    ("old", "new"), [("places=2", "places=4"), ("round_half_even", "round_half_up"), ("subtotal * d", "subtotal // d")]
)
def test_a_deliberate_small_change_keeps_the_turn_that_made_it(home, work, old, new):
    work.agent("Total").write("cart.py", CART).save()
    line = CART.split("\n")[2]
    work.agent("Fix").edit("cart.py", line, line.replace(old, new)).save()
    assert history(home, "cart.py:3") == ["Total wrote", "Fix changed"]


def test_one_line_that_an_old_commit_also_has_is_no_move(home, work):
    commit(home, "Sum the cart", {"cart.py": CART}, at="2026-02-02T09:00:00")
    count = f"def count(items):\n{CART.splitlines()[1]}\n    return len(items), subtotal\n"
    work.agent("Count").edit("cart.py", "def total", f"{count}def total").save()
    commit(home, "Count")
    assert history(home, "cart.py:2") == ["Count wrote"]


def test_lines_that_are_repeated_in_a_new_function_belong_to_its_author(home, work):
    commit(home, "Price the parcels", {"post.py": SHIPPING}, at="2026-02-02T09:00:00")
    repeated = "".join(SHIPPING.splitlines(keepends=True)[1:5])
    parcels = f"def parcels_for(items):\n{repeated}    return max(parcels_needed, FEWEST_PARCELS)\n"
    last = SHIPPING.splitlines(keepends=True)[-1]
    work.agent("Count parcels").edit("post.py", last, last + parcels).save()
    commit(home, "Count parcels")
    assert history(home, "post.py:9") == ["Count parcels wrote"]


def test_imports_that_a_new_file_shares_with_an_old_one_were_not_moved(home, work):
    imports = "from shop.carriers.tariffs import TARIFFS, DEFAULT_SERVICE\nfrom shop.money import quantize, HALF_UP\n"
    commit(home, "Cart", {"cart.py": imports + CART}, at="2026-02-02T09:00:00")
    work.agent("Tax").edit("cart.py", "'standard'", "'express'").write("tax.py", imports + TAX).save()
    home.git("add", "-A")
    commit(home, "Add the tax")
    assert history(home, "tax.py:1") == ["Tax wrote"]


@pytest.mark.parametrize("rest", ["", "RETRIES = 2\n"])
def test_a_short_line_that_a_write_retyped_keeps_its_author(home, work, rest):
    work.agent("Cap the wait").write("a.py", "MAX_WAIT = 93\n\ndef f():\n    return 1\n").save()
    commit(home, "Cap", None, at="2026-03-01T10:00:00")
    work.agent("Drop f").write("a.py", f"MAX_WAIT = 93\n{rest}").save()
    assert home.ask("why", "a.py:1")["request"]["text"] == "Cap the wait"
