import re

import grpc
import pytest
from google.rpc.error_details_pb2 import ErrorInfo, LocalizedMessage
from google.rpc.status_pb2 import Status

from tests.support.playing import play, start, start_hands
from tests.support.plugin import ROCK, throw
from tests.support.server import failed_start
from turnlog.client import InvalidRequest
from turnlog.testing.front_end import HeldScene
from turnlog.v1.match_service_pb2 import SubmitRequest
from turnlog.v1.match_service_pb2_grpc import MatchServiceStub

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


PAGE = {"scene": True, "questions": True, "panels": True, "forms": True}


def test_a_watch_sends_the_scene_once_and_then_its_changes_live_or_resumed(client):
    match_id = start(client, "machi_koro")
    asked = {"match_id": match_id, "seat": 1, "with_views": True, "display": PAGE}
    live = client.watch(**asked)
    views = [next(live).view]
    play(client, match_id, moves=20)
    client.abort_match(match_id=match_id)

    views += [message.update.view for message in live if message.HasField("update")]
    resumed = [m.update.view for m in client.watch(after_seq=9, **asked) if m.HasField("update")]

    whole = HeldScene()
    whole.take(client.get_view(match_id=match_id, seat=1, display=PAGE).view)
    for sent in (views, resumed):
        held = HeldScene()
        for view in sent:
            held.take(view)
        assert vars(held) == vars(whole)
        assert sent[0].scene.is_whole
        assert sum(view.scene.is_whole for view in sent) <= 2
        assert sorted(view.ByteSize() for view in sent)[len(sent) // 2] < 4000


def test_the_journal_names_whoever_has_the_seat_after_others_were_dropped(client):
    match_id = client.create_match(game="machi_koro", player_ids=["", "bo", "cy"]).match.match_id
    display = {"seat_names": ["", "Bo", "Cy"]}
    watch = client.watch(match_id=match_id, with_sentences=True, display=display)
    next(watch)

    client.start_match(match_id=match_id, drop_open_seats=True)

    told = next(message.update.sentences for message in watch if message.HasField("update"))
    assert told[0].startswith("The match starts. 1 empty seat is left out.")
    assert [sentence.split()[0] for sentence in told if "starts with" in sentence] == ["Bo", "Cy"]


def test_a_take_back_says_what_it_would_undo(client):
    match_id = start(client, "machi_koro", allowed_proposals=["PROPOSAL_KIND_TAKE_BACK"])
    for command in ({"roll": {}}, {"buy": {"establishment": "ranch"}}):
        client.submit(match_id=match_id, seat=1, command={"machi_koro": command})
    seq = client.propose(match_id=match_id, seat=1, kind="PROPOSAL_KIND_TAKE_BACK").receipt.seq
    asked = {"match_id": match_id, "seat": 2, "display": PAGE | {"seat_names": ["Ana", "Bo"]}}

    [move] = client.get_view(**asked).view.undoable_moves
    told = next(client.watch(after_seq=seq - 1, with_sentences=True, **asked)).update.sentences

    assert move.sentences == ["Ana buys one Ranch for 1 coin.", "It is your turn."]
    assert told == ["Ana proposes a take-back.", f"It would undo this: {' '.join(move.sentences)}"]


def test_a_plug_in_gets_a_question_actions_panels_and_a_form_with_no_change(client):
    view = client.get_view(match_id=start_hands(client), seat=1, display=PAGE).view
    game = client.get_game(game="hands").game

    assert [(q.seat, q.text) for q in view.questions] == [(1, "Which shape?"), (2, "Which shape?")]
    assert [action.is_side_action for action in view.actions] == [False] * 3
    assert [(fact.label, fact.value) for fact in view.panels[1].facts] == [("Standing", "0")]
    assert (view.scene.is_whole, view.scene.width) == (True, 0)
    assert (game.how_to_play, game.options_form[0].path) == ([game.summary], ["plugin", "target"])


def refusal_details(server, language, **request):
    metadata = [("authorization", f"Bearer {server.client().token}"), ("accept-language", language)]
    with grpc.insecure_channel(server.address) as channel, pytest.raises(grpc.RpcError) as raised:
        MatchServiceStub(channel).Submit(SubmitRequest(**request), metadata=metadata)
    status = Status.FromString(dict(raised.value.trailing_metadata())["grpc-status-details-bin"])
    info, localized = ErrorInfo(), LocalizedMessage()
    assert status.details[0].Unpack(info)
    assert status.details[1].Unpack(localized)
    return status.message, dict(info.metadata), (localized.locale, localized.message)


@pytest.mark.parametrize(
    ("language", "localized"),
    [
        ("zh-CN,zh;q=0.9,en;q=0.8", ("zh-Hans", "没有叫 'moat' 的卡。")),
        ("tlh, zh", ("zh-Hans", "没有叫 'moat' 的卡。")),
        ("en-GB,zh", ("en", "There is no establishment called 'moat'.")),
        ("zh-TW,;;,*," + "x" * 500, ("en", "There is no establishment called 'moat'.")),
    ],
)
def test_a_refusal_has_its_template_its_values_and_the_callers_language(
    server, client, language, localized
):
    move = {"match_id": start(client, "machi_koro"), "seat": 1}
    client.submit(**move, command={"machi_koro": {"roll": {}}})
    buy = {"machi_koro": {"buy": {"establishment": "moat"}}}

    assert refusal_details(server, language, **move, command=buy) == (
        "There is no establishment called 'moat'.",
        {
            "rule": "MK-54",
            "message_id": "There is no establishment called {card_id}.",
            "value_card_id": "'moat'",
        },
        localized,
    )


def test_an_operator_adds_a_language_with_one_catalog(new_server, turnlog):
    server = new_server(started=False)
    (folder := server.data / "languages").mkdir(parents=True)
    english, blank = "{who} {:rolls|roll} {faces}.", turnlog("messages").out
    entry = f'msgid "{english}"\nmsgstr ""'
    assert entry in blank

    (folder / "fr.po").write_text(blank.replace(entry, entry[:-1] + '{whom} lance {faces}."'))
    assert re.search(r"fr.po, line \d+: has \{whom\}", failed_start(server))
    french = blank.replace(entry, entry[:-1] + '{who:# a lancé|Vous lancez} {faces}."')
    (folder / "fr.po").write_text(french, "utf-8-sig", newline="\r\n")
    client = server.start().client()
    match_id = start(client, "machi_koro")
    play(client, match_id, moves=20)

    display = {"locale": "fr-CA", "seat_names": ["Ana", "Bo"]}
    watch = client.watch(
        match_id=match_id, seat=1, after_seq=4, with_sentences=True, display=display
    )
    told = [next(watch).update.sentences[0] for _ in range(3)]

    assert [told[0][:11], told[2][:10]] == ["Vous lancez", "Bo a lancé"]
    assert told[1].startswith("You bu")
