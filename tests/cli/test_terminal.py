"""`turnlog play` as a person meets it: the screen's width, colour, typed words and forms."""

import fcntl
import io
import os
import pty
import re
import struct
import subprocess
import sys
import termios
from contextlib import suppress
from random import Random

import pytest
from rich.cells import cell_len

from tests.support.playing import play, start
from tests.support.server import environment
from turnlog.cli.output.screen import Screen
from turnlog.cli.play.moves_menu import Menu
from turnlog.cli.play.prompts import meant_by
from turnlog.engine.columns import on_screen
from turnlog.match.bots import bot_command
from turnlog.registry import installed_games
from turnlog.testing import given
from turnlog.v1.log_pb2 import BOT_STANDARD

GAMES = {game.id: game for game in installed_games()}
ESCAPE = re.compile(r"\x1b\[[\d;]*m")


def on_a_terminal(server, game, typed, **variables):
    """What `turnlog play` writes to a terminal of 80 by 24."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
    settings = {k: v for k, v in environment().items() if k not in ("COLUMNS", "LINES", "NO_COLOR")}
    command = [sys.executable, "-m", "turnlog.cli", "play", game, f"--data={server.data}"]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=theirs,
        env={**settings, "TERM": "xterm-256color", **variables},
    ) as process:
        os.close(theirs)
        process.stdin.write(typed.encode())
        process.stdin.close()
        written = b""
        with suppress(OSError):
            while chunk := os.read(ours, 65536):
                written += chunk
    os.close(ours)
    return written.decode()


def chosen(monkeypatch, client, match_id, seat, typed):
    request = {"match_id": match_id, "seat": seat, "display": {"forms": True, "questions": True}}
    game = GAMES[client.get_match(match_id=match_id).match.game]
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    return Menu(Screen(game, seat), game, client.get_view(**request).view).choose()


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_every_table_fits_80_columns_with_the_most_seats(game):
    table, rng = given(game, seats=min(game.seats[-1], 4 if game.id == "monza" else 8)), Random(1)
    for _ in range(250):
        with on_screen(80):
            assert max(map(cell_len, game.show(table.position).split("\n"))) <= 80
        if table.result:
            break
        seat = table.decisions[0].seat
        table.play(seat, bot_command(table.game, table.position, seat, BOT_STANDARD, rng))


def test_a_terminal_gets_colour_and_nothing_wider_than_itself(server):
    written = on_a_terminal(server, "monopoly", "help\nroll\nq\n")

    assert re.search(r"\x1b\[38;5;27mBoardwalk\x1b\[0m", written)
    assert "rolls" in written
    before_the_commands = ESCAPE.sub("", written).split("The match is unfinished")[0]
    # What is typed comes from a pipe, so no line feed follows a prompt.
    lines = re.split(r"\r\n|or help\): ", before_the_commands)
    assert max(map(cell_len, lines)) <= 80


def test_no_color_turns_colour_off(server):
    assert "38;5" not in on_a_terminal(server, "monopoly", "q\n", NO_COLOR="1")


MENU = ["Buy Wheat Field for 1", "Buy Forest for 3", "Buy nothing", "Roll again", "Keep the roll"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("roll", [3]),
        ("KEEP", [4]),
        ("buy whe", [0]),
        ("forest", [1]),
        ("buy", [0, 1, 2]),
        ("buy  Nothing.", [2]),
        ("ro", []),
        ("sell forest", []),
        ("?", []),
    ],
)
def test_words_mean_the_moves_that_have_them(typed, meant):
    assert meant_by(typed, MENU) == meant


def test_a_bid_is_typed_in_words_and_one_out_of_range_is_asked_again(monkeypatch, client, capsys):
    match_id = start(client, "monopoly", script=[6, 6, 1, 2, 1, 2])
    for command in ({"roll": {}}, {"decline": {}}):
        client.submit(match_id=match_id, seat=1, command={"monopoly": command})
    seat = client.get_match(match_id=match_id).match.awaited[0].seat

    at_once = chosen(monkeypatch, client, match_id, seat, "bid $1,200\n")
    again = chosen(monkeypatch, client, match_id, seat, "bid 9000\nback\nbid\nlots\n70\n")

    assert (at_once.monopoly.bid.amount, again.monopoly.bid.amount) == (1200, 70)
    assert capsys.readouterr().out.count("Type a whole number from") == 2
    client.submit(match_id=match_id, seat=seat, command=again)


def test_a_trade_is_made_through_a_form(monkeypatch, client):
    match_id = start(client, "monopoly", script=[6, 6, 1, 2, 1, 2, 2, 4])
    for seat in (1, 2):
        for command in ({"roll": {}}, {"buy": {}}, {"end_turn": {}}):
            client.submit(match_id=match_id, seat=seat, command={"monopoly": command})

    command = chosen(monkeypatch, client, match_id, 1, "trade\nbaltic\n25\n1\n\n")

    offer = command.monopoly.make_offer
    assert (offer.give.deeds, offer.give.cash, offer.take.deeds) == ([3], 25, [6])
    client.submit(match_id=match_id, seat=1, command=command)


def test_a_whole_path_is_driven_through_a_form(monkeypatch, client):
    match_id = start(client, "monza", script=[1, 2, 3, 4, 5, 6] * 4)
    play(client, match_id, moves=1)
    seat = client.get_match(match_id=match_id).match.awaited[0].seat

    command = chosen(monkeypatch, client, match_id, seat, "whole path\n1\n")

    assert len(command.monza.drive.steps) > 1
    client.submit(match_id=match_id, seat=seat, command=command)
