from contextlib import closing

import pytest

from support.message_store import PLACE, MessageStore


@pytest.fixture
def store(home):
    made = MessageStore(home.path / PLACE)
    made.ask("first", "Keep baskets for a week")
    with closing(made.db):
        yield made
