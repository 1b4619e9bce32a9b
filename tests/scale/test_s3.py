"""The archive on a real S3 server."""

from contextlib import closing
from datetime import timedelta

import pytest

from tests.scale.stores import AT_ONCE, await_removal, every_read, is_sound, restarted, rows_of
from tests.support.playing import ended_hands, eventually, play_round, start_hands
from tests.support.postgres import PASSWORD
from tests.support.proxy import Proxy
from tests.support.server import failed_start
from turnlog.client import Unavailable
from turnlog.store.archive.bucket import Bucket

pytestmark = pytest.mark.sqlite_only


@pytest.fixture
def bucket(s3, monkeypatch):
    for name, value in s3.variables().items():
        monkeypatch.setenv(name, value)
    return Bucket(s3.new_bucket())


def names_in(bucket):
    return sorted(each["path"].split("/")[0] for each in bucket._objects.list().collect())


def test_matches_are_archived_read_and_deleted(new_server, bucket):
    server = new_server()
    match_id = ended_hands(server.client())
    before = every_read(server, match_id)

    await_removal(restarted(server, f"--archive={bucket.location}", AT_ONCE), match_id)

    assert every_read(restarted(server, *server.flags), match_id) == before
    assert names_in(bucket)[:-1] == ["default"]
    retention = timedelta(seconds=1)
    server.client().update_namespace(namespace="default", retention=retention, confirm="default")
    eventually(lambda: names_in(bucket)[:-1] == ["deleted"])


def test_an_object_is_never_overwritten(bucket):
    bucket.add("name", b"first")
    bucket.add("name", b"second")

    assert (bucket.get("name"), bucket.get("other")) == (b"first", None)


def test_a_bucket_that_falls_silent_stops_no_play_and_loses_nothing(new_server, s3, bucket):
    with closing(Proxy(s3.port)) as proxy:
        server = new_server(f"--archive={bucket.location}", AT_ONCE, **s3.variables(proxy.port))
        archived = ended_hands(server.client())
        await_removal(server, archived)
        client = restarted(server, *server.flags).client(retry_for=0)

        proxy.flowing.clear()
        waiting = ended_hands(client)
        with pytest.raises(Unavailable, match="archive cannot be reached"):
            client.get_view(match_id=archived)
        eventually(lambda: "housekeeping_failed" in server.log_text())
        assert play_round(client, start_hands(client)).receipt.seq == 6
        assert (rows_of(server, waiting), server.is_serving()) == (6, True)

        proxy.flowing.set()
        await_removal(server, waiting)
        assert is_sound(server, archived)
        assert PASSWORD not in server.log_text()


def test_wrong_credentials_stop_the_first_start(new_server, bucket, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")

    said = failed_start(new_server(started=False), f"--archive={bucket.location}")

    assert f"The archive cannot be reached. {bucket.location}" in said
