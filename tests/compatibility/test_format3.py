"""What is stored in format 3 still opens, goes on and verifies."""

import json

import pytest

from tests.compatibility.test_running_matches import upgraded
from tests.support.playing import play, verdict_on
from tests.support.stored import FIXTURES
from turnlog.client import Forbidden, NotFound

FOLDER = FIXTURES / "format3"


def test_the_records_verify(turnlog):
    ran = turnlog("verify", FOLDER / "records", f"--key={FOLDER / 'public.key'}", "--json")

    assert [(v["valid"], v["trusted_signer"]) for v in json.loads(ran.out)] == [(True, True)] * 8


def test_what_was_archived_deleted_or_disabled_stays_so(database_kind, new_server, request):
    server, stored = upgraded("format3", database_kind, new_server, request)
    admin, away = server.client(stored["admin_token"]), server.client(stored["disabled_token"])

    assert all(verdict_on(server, match_id).valid for match_id in stored["archived"].values())
    retried = server.client(stored["service_token"]).submit(**stored["retry"])
    assert retried.receipt.seq == stored["retry_seq"]
    with pytest.raises(NotFound, match="has been deleted"):
        admin.get_match(match_id=stored["deleted"])
    with pytest.raises(Forbidden, match="has been disabled"):
        away.list_matches()
    enabled = admin.update_namespace(namespace="away", disabled=False).namespace
    assert enabled.retention.ToTimedelta().days == 3660
    assert play(away, stored["disabled"], moves=1)
