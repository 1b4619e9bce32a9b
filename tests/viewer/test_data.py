"""What a page holds, and what the command does with it."""

from pathlib import Path

import pytest

from tests.support.plugin import GAMES
from tests.viewer.pages import (
    data_in,
    page_of,
    record_of,
    rows_of,
    simulated,
    simulated_page,
    with_line_changed,
)
from turnlog.audit.records.reading import read_record
from turnlog.audit.records.replay import frames
from turnlog.engine import Canvas
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.sight import REFEREE
from turnlog.monopoly.v1 import monopoly_pb2
from turnlog.registry import installed_games
from turnlog.simulation import simulate
from turnlog.v1.envelope_pb2 import Options
from turnlog.v1.log_pb2 import BOT_STANDARD
from turnlog.viewer import page


@pytest.fixture
def record(turnlog):
    Path("match.jsonl").write_bytes(record_of(simulated("monza")))
    return Path("match.jsonl")


@pytest.mark.parametrize("game", list(installed_games()), ids=lambda game: game.id)
@pytest.mark.parametrize(("view", "viewer"), [("Referee", REFEREE), ("Seat 2", 2)])
def test_the_differences_add_up_to_what_each_viewer_was_told_and_shown(game, view, viewer):
    data = data_in(simulated_page(game.id))
    replay = frames(read_record(record_of(simulated(game.id))), GAMES, viewer)

    told, scenes = rows_of(data, view, "told"), rows_of(data, view, "scene")

    for frame, sentences, scene in zip(replay, told, scenes, strict=True):
        canvas = Canvas(data["board"]["width"], data["board"]["height"])
        if frame.position:
            canvas.pieces = dict(game.draw_board(frame.position).pieces)
            game.draw(frame.position, canvas)
        assert scene == canvas.painted()
        assert [text for _, text, _ in sentences] == [s.text for s in frame.sentences]


def test_viewers_share_a_track_only_if_they_saw_the_same():
    def scenes(game):
        return {view["scene"] for view in data_in(simulated_page(game))["views"]}

    assert len(scenes("machi_koro")) == 1
    assert len(scenes("monopoly_go")) > 2


def test_a_long_monopoly_match_with_every_view_is_under_five_megabytes():
    game = GAMES["monopoly"]
    rich = monopoly_pb2.Options(starting_cash=100_000, round_limit=300)
    entries = simulate(game, [BOT_STANDARD] * 8, "long", envelopes(game).wrap(rich, Options()))

    html = page_of(record_of(entries[:3000]))

    assert (len(data_in(html)["entries"]), len(data_in(html)["views"])) == (3000, 10)
    assert len(html) < 5_000_000


def test_the_viewer_names_no_game():
    folder = Path(page.__file__).parent
    source = "".join(p.read_text("utf-8") for p in [*folder.glob("*.py"), *folder.glob("assets/*")])

    for game in installed_games():
        assert game.id not in source
        assert game.name not in source


def test_the_command_writes_a_page_that_opens_at_the_entry_asked_for(turnlog, record):
    ran = turnlog("replay", record, "--html", "out.html", "--at", 9)

    assert (ran.code, "anyone could have written" in ran.err) == (3, True)
    data = data_in(Path("out.html").read_bytes())
    assert (data["opensAt"], len(data["entries"])) == (9, len(simulated("monza")))


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--html", "match.jsonl"], "names the record itself"),
        (["--html", "out.html", "--json"], "does not go with --json"),
        (["--html", "out.html", "--seat", "4"], "has no seat 4"),
        (["--html", "out.html", "--at", "9999"], "has entries 1 to"),
        (["--html", "missing/out.html"], "out.html: No such file"),
    ],
)
def test_a_mistaken_command_writes_nothing(turnlog, record, arguments, complaint):
    before = record.read_bytes()

    ran = turnlog("replay", record, *arguments)

    assert ran.code == 2
    assert complaint in ran.err
    assert not Path("out.html").exists()
    assert record.read_bytes() == before


@pytest.mark.parametrize(
    ("damage", "playable", "bad"),
    [
        (lambda record: with_line_changed(record, 12, body=""), 11, 12),
        (lambda record: with_line_changed(record, 1, header=""), 0, 1),
        (lambda record: b"\n".join(record.splitlines()[:9]), 8, 9),
        (lambda record: record.splitlines()[0], 0, 1),
    ],
    ids=["changed", "first entry changed", "cut off", "no entries"],
)
def test_a_record_that_fails_still_gives_a_page(turnlog, record, damage, playable, bad):
    record.write_bytes(damage(record.read_bytes()))

    ran = turnlog("replay", record, "--html", "out.html")

    assert ran.code == 1
    assert f"FAILED at entry {bad}." in ran.err
    data = data_in(Path("out.html").read_bytes())
    assert (len(data["entries"]), data["verdict"]["fault"]["seq"]) == (playable, bad)


@pytest.mark.parametrize("seq", [1, 8])
def test_a_sealed_record_plays_up_to_a_sight_that_cannot_be_read(seq):
    record = with_line_changed(record_of(simulated("monza")[:12], viewer=1), seq, sight="////")

    data = data_in(page_of(record))

    assert (data["verdict"]["valid"], len(data["entries"])) == (False, seq - 1)
