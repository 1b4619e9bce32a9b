"""A parser accepts its input or says what is wrong with it, and damage never passes for proof."""

import json
from contextlib import suppress

import pytest

from tests.fuzz.damage import damaged_bytes, damaged_json
from tests.support.records import SIGNER, TRUSTED, Offline, forged, record_of, verdict_of
from turnlog.audit.records.reading import read_record
from turnlog.audit.transparency.checkpoint import Checkpoint
from turnlog.cli.files.options_file import load_options
from turnlog.engine import Invalid
from turnlog.engine.errors import Unsupported
from turnlog.engine.proto_dict import to_plain
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.gameplay.play import complete_options
from turnlog.match.model.actions import OPERATOR, SEAT, Action
from turnlog.registry import installed_games
from turnlog.server.rpc.common.paging import make_token, read_token
from turnlog.simulation import simulate
from turnlog.testing.mutation import mutated, words_in
from turnlog.v1.envelope_pb2 import Options
from turnlog.v1.log_pb2 import BOT_RANDOM, Aborted

GAMES = installed_games()
each_game = pytest.mark.parametrize("game", list(GAMES), ids=lambda game: game.id)


def test_a_damaged_record_verifies_only_if_its_entries_are_untouched(cases):
    entries = simulate(GAMES["monza"], [BOT_RANDOM] * 2, "fuzz")[:8]
    record, faults = record_of(entries), 0
    lines = [json.loads(line) for line in record.splitlines()]
    for rng in cases(2000):
        data = damaged_bytes(record, rng)
        if rng.random() < 0.5:
            data = "\n".join(map(json.dumps, damaged_json(lines, rng))).encode()
        with suppress(Invalid, Unsupported):
            if verdict_of(data).valid:
                read = [line.entry.to_message() for line in read_record(data).lines]
                assert read == [entry.to_message() for entry in entries]
            else:
                faults += 1
    assert faults > 1000


@each_game
@pytest.mark.parametrize("ended", [True, False], ids=["ended", "running"])
def test_a_forged_entry_with_mended_hashes_gets_a_verdict(cases, game, ended):
    played = Offline(game.id, game.seats[0])
    for second in range(6):
        now = played.match.head
        seat = now.header.awaited[0].seat
        played.send(second, seat, envelopes(game).command(game.default(now.position, seat)))
    if ended:
        played.act(6, OPERATOR, Aborted())
    faults = 0
    for rng in cases(100):

        def change(header, body, rng=rng):
            part = rng.choice([header, body])
            part.CopyFrom(mutated(part, rng, words_in(part)))

        with suppress(Invalid, Unsupported):
            entries = forged(played.entries, rng.randint(1, len(played.entries) - 1), change)
            faults += not verdict_of(record_of(entries)).valid
    assert faults > 30


@each_game
def test_a_damaged_board_file_is_refused_or_can_be_played(cases, game, tmp_path):
    every_field = dict.fromkeys(game.messages.Options.DESCRIPTOR.fields_by_name)
    options = every_field | to_plain(complete_options(game))
    path, refused = tmp_path / "board.json", 0
    for rng in cases(120):
        if rng.random() < 0.1:
            path.write_bytes(damaged_bytes(json.dumps(options).encode(), rng))
        else:
            path.write_text(json.dumps(damaged_json(options, rng)))
        try:
            loaded = load_options(game, path, game.seats[0])
        except Invalid:
            refused += 1
            continue
        played = Offline(game.id, game.seats[0], options=envelopes(game).wrap(loaded, Options()))
        while played.header.awaited and played.header.seq < 30:
            played.append(0, bot_act_for(played.match.head, rng))
    assert refused > 30


def bot_act_for(now, rng):
    game, seat = now.config.game, now.header.awaited[0].seat
    return Action.sending(SEAT, seat, envelopes(game).command(game.bot(now.position, seat, rng)))


@pytest.mark.parametrize("parse", [Checkpoint.parse, Checkpoint.mended], ids=["parse", "mended"])
def test_a_damaged_checkpoint_is_signed_only_if_it_says_the_same(cases, parse):
    signed = Checkpoint.sign("turnlog/fuzz", 1234, bytes(range(32)), SIGNER)
    assert parse(signed.note).is_signed_by(TRUSTED)
    for rng in cases(4000):
        with suppress(Invalid):
            read = parse(damaged_bytes(signed.note.encode(), rng).decode(errors="surrogateescape"))
            if read.is_signed_by(TRUSTED):
                assert (read.origin, read.size, read.root) == (signed.origin, 1234, signed.root)


def test_a_damaged_cursor_is_refused_or_names_the_same_place(cases):
    for rng in cases(5000):
        place = rng.randrange(2 ** rng.randrange(62)), rng.randbytes(rng.randrange(13)).hex()
        cursor = make_token(b"log", *place)
        assert read_token(b"log", cursor) == place
        with suppress(Invalid):
            text = damaged_bytes(cursor.encode(), rng).decode(errors="replace")
            assert read_token(b"log", text) == place
