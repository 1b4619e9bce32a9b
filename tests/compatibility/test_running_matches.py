"""Matches that an earlier release left running are played to their end after the upgrade."""

import pytest

from tests.support.playing import eventually, play, until_over, verdict_on
from tests.support.stored import FIXTURES, running_server
from turnlog.client import NotFound, Unauthenticated


def upgraded(name, database_kind, new_server, request):
    cluster = request.getfixturevalue("cluster") if database_kind == "postgres" else None
    server, stored = running_server(new_server(started=False), FIXTURES / name, cluster)
    return server.start(), stored


def play_against_the_bot(client, match_id):
    def awaited():
        return [each.seat for each in client.get_match(match_id=match_id).match.awaited]

    while eventually(lambda: 2 not in awaited()) and awaited():
        play(client, match_id, moves=1)


@pytest.mark.parametrize("name", ["format1", "format2", "format3"])
def test_clocks_bots_lobbies_and_tokens_carry_on(name, database_kind, new_server, request, turnlog):
    server, stored = upgraded(name, database_kind, new_server, request)
    admin, site = server.client(stored["admin_token"]), server.client(stored["service_token"])
    ours = [*stored["clocked"].values(), *(stored[k] for k in ("against_a_bot", "lobby"))]

    site.join_match(match_id=stored["lobby"], player_id="bo")
    site.start_match(match_id=stored["lobby"])
    for match_id in [*stored["clocked"].values(), stored["lobby"]]:
        assert play(site, match_id)[-1].result.winners
    play_against_the_bot(site, stored["against_a_bot"])

    for match_id in [*ours, stored["bots_only"]]:
        assert until_over(admin, match_id).winners
        assert verdict_on(server, match_id).valid
        assert not any(s.timed_out for s in admin.get_match(match_id=match_id).match.seats)
    for match_id, (seq, hash_) in stored["heads"].items():
        assert admin.get_receipt(match_id=match_id, seq=seq).receipt.hash.hex() == hash_
    watch = server.client(stored["seat_token"]).watch(
        match_id=stored["clocked"]["monopoly"],
        after_seq=5,
        after_hash=bytes.fromhex(stored["receipt_hash"]),
    )
    assert list(watch)[-1].over.winners
    with pytest.raises(Unauthenticated, match="revoked"):
        server.client(stored["revoked_token"]).list_games()
    since = f"--since={server.data.parent / 'log.checkpoint'}"
    assert turnlog("audit", *server.store_flags(), since).code == 0


@pytest.mark.parametrize("name", ["format2", "format3"])
def test_signed_seats_sign_on_in_their_namespace(name, database_kind, new_server, request):
    server, stored = upgraded(name, database_kind, new_server, request)
    site = server.client(stored["namespace_token"], seat_keys=server.data.parent / "seat-keys")

    site.start_match(match_id=stored["signed_lobby"])

    for match_id in (stored["signed"], stored["signed_lobby"]):
        assert play(site, match_id)[-1].result.winners
        verdict = verdict_on(server, match_id, site)
        assert verdict.valid
        assert all(seat.signed_entries > 6 and not seat.dice_without_link for seat in verdict.seats)
        with pytest.raises(NotFound):
            server.client(stored["service_token"]).get_match(match_id=match_id)
