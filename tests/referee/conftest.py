"""Nodes in the test's own process, with a real database and no port."""

import asyncio
from contextlib import ExitStack, closing

import pytest

from tests.support.plugin import GAMES
from turnlog.referee.threads import Threads
from turnlog.server import data_folder
from turnlog.server.runtime.serve import wire
from turnlog.server.settings import Settings
from turnlog.store.backends.opening import open_database
from turnlog.store.store import Store


@pytest.fixture
def run():
    with asyncio.Runner() as runner:
        yield runner.run


@pytest.fixture
def new_node(database_kind, request, tmp_path, run):
    """Each node commits, but has no other background work, so it hears of no other's commits."""
    url = request.getfixturevalue("cluster").new_database() if database_kind == "postgres" else ""
    tasks = []

    async def start(node):
        await node.referee.uptime.check_in()
        tasks.append(asyncio.create_task(node.referee.commits.run()))
        stack.callback(node.history.close)
        return node

    def new(**settings):
        store = stack.enter_context(
            closing(Store(open_database(url, tmp_path / data_folder.DATABASE), GAMES))
        )
        threads = stack.enter_context(closing(Threads()))
        keys = data_folder.open_keys(tmp_path, store.identity)
        return run(
            start(wire(Settings(data=tmp_path, database=url, **settings), store, threads, keys))
        )

    with ExitStack() as stack:
        yield new


@pytest.fixture
def node(new_node):
    return new_node()
