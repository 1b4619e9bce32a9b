from contextlib import closing

import pytest

from tests.support.plugin import GAMES
from turnlog.store.backends.opening import open_database
from turnlog.store.store import Store


@pytest.fixture
def store(database_kind, request, tmp_path):
    url = request.getfixturevalue("cluster").new_database() if database_kind == "postgres" else ""
    with closing(Store(open_database(url, tmp_path / "turnlog.db"), GAMES)) as opened:
        yield opened
