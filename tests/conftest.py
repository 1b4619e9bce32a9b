import io
import os
import re
from contextlib import closing
from dataclasses import dataclass
from itertools import count

import pytest

from tests.support import postgres
from tests.support.citus import Citus
from tests.support.neighbours import S3
from tests.support.server import Server
from tests.support.stored import FIXTURES, stored_server
from turnlog.cli.main import main

FORMAT_1 = FIXTURES / "format1"

SLOW = (
    "polyglot/",
    "scale/",
    "web/test_firefox.py",
    "web/test_typescript_client.py",
    "unit/test_planted_bugs.py",
    "games/monopoly/test_whole_matches.py",
    "viewer/test_data.py::test_a_long_monopoly_match",
)
ABOUT_TROUBLE = (
    "faults/",
    "fuzz/",
    "ports/test_strangers.py",
    "ports/test_other_programs.py",
    "service/test_connections.py",
    "service/test_greedy_callers.py",
    "service/test_outages.py",
    "service/test_overruns.py",
    "service/test_restore.py",
    "service/test_timely_moves.py",
    "store/test_damage.py",
    "store/test_lost_writes.py",
    "web/test_namespace_walk.py",
)
"""They flood, freeze or damage a server, and wait for it to recover."""
VARIANT = re.compile(r"::test_conformance\[.*-([3-9]seats|options[1-9])")
"""A case of the conformance suite with more than two seats, or with house rules."""
ABOUT_THE_DATABASE = (
    "store/test_contract.py",
    "store/test_library.py",
    "store/test_postgres.py",
    "store/test_schema.py",
    "service/test_feed.py",
    "service/test_listing.py",
    "service/test_forgetting.py",
    "compatibility/test_format",
)
"""Every other use of PostgreSQL is left to `make test-slow`."""
QUICK = ("games/", "monopoly_common/", "unit/", "signing/", "referee/")
NOT_QUICK = ("games/test_every_game.py",)


def pytest_addoption(parser):
    parser.addoption("--accept", action="store_true", help="rewrite the recorded playthroughs")
    parser.addoption("--seeds", type=int, default=1, help="seeds for each conformance case")
    parser.addoption("--citus", action="store_true", help="use Citus in place of PostgreSQL")


def is_slow(item, place):
    given = item.callspec.params if hasattr(item, "callspec") else {}
    kinds = given.get("database_kind"), given.get("old_store")
    if "postgres" in kinds or "postgres_installed" in item.fixturenames:
        return not place.startswith(ABOUT_THE_DATABASE)
    needs_more = {"browser", "s3"} & set(item.fixturenames)
    return place.startswith(SLOW + ABOUT_TROUBLE) or needs_more or VARIANT.search(place)


def pytest_collection_modifyitems(items, config):
    for item in items:
        if config.getoption("--citus") and item.get_closest_marker("not_on_citus"):
            item.add_marker(pytest.mark.skip("it is about triggers or plans, which Citus changes"))
        place = item.nodeid.removeprefix("tests/")
        if is_slow(item, place):
            item.add_marker("slow")
        elif place.startswith(QUICK) and not place.startswith(NOT_QUICK):
            item.add_marker("quick")


def pytest_generate_tests(metafunc):
    if "database_kind" in metafunc.fixturenames:
        kinds = ["sqlite", "postgres"]
        only = [kind for kind in kinds if metafunc.definition.get_closest_marker(f"{kind}_only")]
        metafunc.parametrize("database_kind", only or kinds, indirect=True)


@pytest.fixture
def database_kind(request):
    if request.param == "postgres":
        request.getfixturevalue("cluster")
    return request.param


@pytest.fixture(scope="session")
def postgres_installed():
    if postgres.find_binaries() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(postgres.MISSING)


@pytest.fixture(scope="session")
def cluster(postgres_installed, request):
    with closing(Citus() if request.config.getoption("--citus") else postgres.Cluster()) as running:
        yield running


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    with closing(S3(tmp_path_factory.mktemp("s3"))) as running:
        yield running


@pytest.fixture
def own_cluster(postgres_installed):
    """For a test that stops PostgreSQL."""
    with closing(postgres.Cluster()) as running:
        yield running


@pytest.fixture
def accept(request):
    return request.config.getoption("--accept")


@pytest.fixture(autouse=True)
def no_settings_from_this_machine(monkeypatch, tmp_path):
    """No test may find the developer's own server or data folder."""
    for name in [name for name in os.environ if name.startswith("TURNLOG_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("TURNLOG_DATA", str(tmp_path / "default-data"))
    monkeypatch.setenv("PYTHONSAFEPATH", "")  # A node in this process sets it.


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A server shared by the tests that neither stop it nor mind each other's matches."""
    shared = Server(tmp_path_factory.mktemp("shared"), "--heartbeat-seconds=0.3").start()
    yield shared
    shared.close()


@pytest.fixture(scope="session")
def client(server):
    return server.client()


@pytest.fixture
def new_server(tmp_path):
    """Starts servers of a test's own, with the flags given."""
    servers, numbers = [], count()

    def start(*flags, started=True, **env):
        folder = tmp_path / f"server-{next(numbers)}"
        folder.mkdir()
        servers.append(Server(folder, *flags, **env))
        return servers[-1].start() if started else servers[-1]

    yield start
    for own in servers:
        own.close()


@pytest.fixture
def old_sqlite(new_server):
    """A server, not yet started, on a copy of what version 1 stored."""
    return stored_server(new_server(started=False), FORMAT_1)


@pytest.fixture
def old_postgres(new_server, cluster):
    return stored_server(new_server(started=False), FORMAT_1, cluster)


@pytest.fixture(params=["sqlite", "postgres"])
def old_store(request):
    return request.getfixturevalue(f"old_{request.param}")


@dataclass
class Ran:
    code: int
    out: str
    err: str


@pytest.fixture
def turnlog(capsys, monkeypatch, tmp_path):
    """Runs the command line in this process, in a scratch folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as exit_:
            code = exit_.code
        return Ran(code, *capsys.readouterr())

    return run
