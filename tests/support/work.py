"""A git repository in which agents and a person take turns, each really changing the files."""

import itertools

from support.chat import Chat

CART = """\
def total(items, discount_rate):
    subtotal = sum(item.price * item.count for item in items)
    rebate = round_half_even(subtotal * discount_rate, places=2)
    return subtotal - rebate + shipping_for(items, 'standard')
"""
TAX = """\
def tax_for(amount, country_code):
    rate = RATES.get(country_code, DEFAULT_RATE)
    return quantize(amount * rate, rounding=HALF_UP)
"""
BY_HAND = """\
def describe(order):
    return f"{order.number} for {order.customer.name}"
"""


class Work:
    def __init__(self, home, *, git=True):
        self.home, self.days = home, itertools.count(1)
        if git:
            home.git("init")

    def agent(self, request):
        """A new session, a day after the last. Save it when its turn is done."""
        return Agent(self.home, start=f"2026-03-{next(self.days):02}T09:00:00").ask(request)

    def put(self, path, text):
        self.home.write(self.home.project / path, text)

    def text(self, path):
        return (self.home.project / path).read_text("utf-8")

    def change(self, path, old, new):
        assert old in self.text(path)
        self.put(path, self.text(path).replace(old, new))

    def commit(self):
        self.home.git("add", "-A")
        self.home.git("commit", "-m", "Work")

    def authors(self, path):
        """For each line that is not blank: the request behind it, with its confidence unless that is exact."""
        said = {
            number: each["question"] + ("" if each["confidence"] == "exact" else f" ({each['confidence']})")
            for each in self.home.ask("blame", path)["ranges"]
            for number in range(each["start"], each["end"] + 1)
        }
        return [said.get(number) for number, line in enumerate(self.text(path).split("\n"), 1) if line.strip()]


class Agent(Chat):
    def write(self, path, content):
        self.home.write(self.file(path), content)
        return super().write(path, content)

    def edit(self, path, old, new, *, everywhere=False, **refusal):
        if refusal:
            return super().edit(path, old, new, **refusal)
        text = (self.home.path / self.file(path)).read_text("utf-8")
        assert text.count(old) == 1 or everywhere
        self.home.write(self.file(path), text.replace(old, new))
        arguments = {"file_path": self.file(path), "old_string": old, "new_string": new, "replace_all": everywhere}
        return self.tool("Edit", arguments, "Updated.")
