import pytest

from tests.support.playing import start, start_hands
from tests.support.plugin import ROCK, throw
from turnlog.client import InvalidRequest

pytestmark = pytest.mark.sqlite_only


def test_each_watcher_gets_its_own_names_live_and_from_the_past(client):
    match_id = start(client, "machi_koro")
    watches = {
        name: client.watch(
            match_id=match_id,
            after_seq=1,
            with_sentences=True,
            with_views=True,
            display={"board": True, "seat_names": [name, name]},
        )
        for name in ("Ana", "Bo")
    }
    past = {name: [next(watch).update for _ in range(4)] for name, watch in watches.items()}

    seat = past["Ana"][2].header.awaited[0].seat
    client.submit(match_id=match_id, seat=seat, command={"machi_koro": {"roll": {}}})

    for name, watch in watches.items():
        joined, _, started, _ = past[name]
        assert joined.sentences == ["A player takes seat 1."]
        assert started.sentences[1].startswith(f"{name} starts with")
        update = next(message.update for message in watch if message.HasField("update"))
        assert update.sentences[0].startswith(f"{name} rolls")
        assert update.view.board.startswith("<svg")


def test_a_game_with_no_drawing_has_no_board_and_still_its_commands(client):
    display = {"board": True, "forms": True}

    view = client.get_view(match_id=start_hands(client), seat=1, display=display).view

    assert (view.board, view.legal_commands[0].plugin) == ("", throw(ROCK).plugin)


@pytest.mark.parametrize("names", [["x" * 41], ["a\nb"], ["a"] * 65])
def test_a_bad_name_is_refused(client, names):
    with pytest.raises(InvalidRequest, match="seat_names"):
        client.get_view(match_id=start_hands(client), display={"seat_names": names})
