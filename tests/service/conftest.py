"""Here `server`, `client` and `new_server` run each test once on each database."""

from functools import cache

import pytest

from tests.support.server import Server


@pytest.fixture(scope="session")
def shared_server_on(tmp_path_factory, request):
    servers = []

    @cache
    def start(kind):
        url = request.getfixturevalue("cluster").new_database() if kind == "postgres" else None
        folder = tmp_path_factory.mktemp("shared")
        servers.append(Server(folder, "--heartbeat-seconds=0.3", database=url).start())
        return servers[-1], servers[-1].client()

    yield start
    for shared in servers:
        shared.close()


@pytest.fixture
def server(shared_server_on, database_kind):
    return shared_server_on(database_kind)[0]


@pytest.fixture
def client(shared_server_on, database_kind):
    return shared_server_on(database_kind)[1]


@pytest.fixture
def new_server(new_server, database_kind, request):
    def start(*flags, **options):
        if database_kind == "postgres" and "database" not in options:
            options["database"] = request.getfixturevalue("cluster").new_database()
        return new_server(*flags, **options)

    return start


@pytest.fixture
def new_node(new_server, cluster, turnlog, tmp_path):
    """Starts equal nodes of one new database, each with a data folder of its own."""
    url = cluster.new_database()
    assert turnlog("keygen", tmp_path / "keys").code == 0

    def start(*flags, **options):
        return new_server(f"--keys={tmp_path / 'keys'}", *flags, **{"database": url} | options)

    return start
