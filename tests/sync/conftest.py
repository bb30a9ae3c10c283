import pytest

from support.machines import Elsewhere
from support.team import start_remote


@pytest.fixture
def laptop(tmp_path):
    return Elsewhere(tmp_path, "laptop")


@pytest.fixture
def shared(tmp_path):
    return tmp_path / "shared"


@pytest.fixture
def remote(home, tmp_path):
    return start_remote(home, tmp_path / "remote.git")
