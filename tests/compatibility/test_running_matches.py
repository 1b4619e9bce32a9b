"""Matches that a server of release 1.0 began are played to their end after the upgrade."""

from contextlib import closing

from tests.support.playing import clock, headers, play, start, verdict_on
from tests.support.released import ReleasedServer
from turnlog.registry import installed_games

GAMES = [game.id for game in installed_games()]
OPTIONS = {"monopoly": {"round_limit": 12}}


def begun(client, game):
    """With a clock, so that the upgrade's downtime is credited under the old general rules."""
    match_id = start(client, game, options={game: OPTIONS.get(game, {})}, clock=clock(seconds=600))
    assert play(client, match_id, moves=10)[-1].awaited
    return match_id


def test_all_six_games(database_kind, new_server, request, turnlog):
    url = request.getfixturevalue("cluster").new_database() if database_kind == "postgres" else None
    server = new_server(database=url, started=False)
    with closing(ReleasedServer(server.data.parent, database=url)) as old:
        client = old.start().client()
        matches = [begun(client, game) for game in GAMES]
        seat = client.create_token(role="ROLE_SEAT", match_id=matches[0], seat=1).token
        before = [headers(client, match_id) for match_id in matches]
        receipt = client.get_receipt(match_id=matches[0], seq=5).receipt
        turnlog("checkpoint", "-o", "before.checkpoint", f"--data={old.data}")
        assert old.stop() == 0

    client = server.start().client()

    for match_id, earlier in zip(matches, before, strict=True):
        assert play(client, match_id)[-1].result.winners
        assert headers(client, match_id)[: len(earlier)] == earlier
        assert verdict_on(server, match_id).valid
    watch = server.client(seat).watch(match_id=matches[0], after_seq=5, after_hash=receipt.hash)
    assert list(watch)[-1].over.winners
    assert turnlog("audit", *server.store_flags(), "--since=before.checkpoint").code == 0
