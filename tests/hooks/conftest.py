import pytest

from support.listener import Listener
from support.work import CART, TAX, Work


@pytest.fixture
def work(home):
    """A cart with two reasons, and a refusal."""
    work = Work(home)
    agent = work.agent("Add totals, rounding half to even because the auditors insist")
    agent.write("cart.py", CART).save()
    agent = work.agent("Charge tax by country, since we now ship abroad")
    agent.edit("cart.py", "'standard')\n", f"'standard')\n{TAX}").say("`tax_for` is in place.").save()
    agent = work.agent("Make the totals quicker")
    agent.edit("cart.py", "places=2", "places=0, fast_path=True", objection="Never drop the cents").save()
    home.run("index")
    return work


@pytest.fixture
def agent(home):
    return Listener(home)
