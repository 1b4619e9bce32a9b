import json
import os
import pty
import re
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.playing import ended_hands, play, someone, start
from tests.support.records import flipped, with_line
from tests.support.server import environment
from turnlog.audit.records.reading import read_record
from turnlog.client import RuleRefused
from turnlog.registry import installed_games

GAMES = [game.id for game in installed_games()]
NO_MATCH = "00000000-0000-4000-8000-000000000000"


@pytest.fixture
def on(server):
    return f"--data={server.data}"


def printed_commands(output):
    commands = [shlex.split(line) for line in output.splitlines() if "turnlog.cli" in line]
    return [words[3:] for words in commands]


def test_play_starts_its_own_server_and_ends_by_printing_commands_that_work(turnlog, tmp_path):
    played = turnlog("play", "machi_koro", typed="help\n99\n" + "1\n" * 2000)

    assert played.code == 0
    assert "Wheat Field" in played.out
    assert "   1  Roll one die" in played.out
    assert re.search(r"You win|Seat 2 wins", played.out)
    assert not (tmp_path / "default-data" / "address").exists()
    export, replay, table, verify = (turnlog(*words) for words in printed_commands(played.out))
    assert [ran.code for ran in (export, replay, table, verify)] == [0, 0, 0, 0]
    assert "as seat 1 sees it" in table.out
    assert "Every hash, move and die was checked" in verify.out
    assert "by the trusted key" in verify.out
    assert "added chance to the dice" in verify.out


@pytest.mark.parametrize("game", GAMES)
def test_every_game_is_played_stopped_resumed_and_resigned_in_the_terminal(turnlog, on, game):
    # The dice are real, so stop after one move: Monopoly GO can be won in four turns.
    stopped = turnlog("play", game, "--players=2", "--seat=2", on, typed="1\nq\n")
    resume, *steps = printed_commands(stopped.out)
    assert [turnlog(*words).code for words in steps] == [0, 0, 0, 0]

    resigned = turnlog(*resume, typed="d\nresign\n")

    assert "Seat 1 wins" in resigned.out
    assert [turnlog(*words).code for words in printed_commands(resigned.out)] == [0, 0, 0, 0]


def test_a_move_can_be_typed_whole_and_a_refusal_gives_its_rule(turnlog, on):
    typed = '?1\n{roll: {dice: 2}}\n{"roll": {"two_dice": true}}\n{"roll": {}}\nq\n'

    out = turnlog("play", "machi_koro", on, typed=typed).out

    assert '{"roll": {}}' in out
    assert "'dice' is not a field" in out
    assert "Refused: You roll one die until you have built the Train Station. (MK-10)" in out
    assert "You roll" in out


def test_a_match_is_played_and_replayed_in_chinese(turnlog, on, tmp_path):
    typed = '{"roll": {"two_dice": true}}\n1\nq\n'

    out = turnlog("play", "machi_koro", on, "--locale", "zh-CN", typed=typed).out
    match_id = re.search(r"[0-9a-f-]{36}", out)[0]
    replayed = turnlog("replay", match_id, on, "--locale", "zh-Hans").out

    assert "你掷出" in out
    assert re.search(r"被拒绝[^a-z]+\(MK-10\)", out)
    assert "1 号位掷出" in replayed
    assert "must be en or zh-Hans" in turnlog("play", "monza", on, "--locale", "xx").err


@pytest.mark.parametrize("game", GAMES)
def test_simulated_records_repeat_by_seed_replay_and_verify(turnlog, tmp_path, game):
    simulate = ("simulate", game, "--players=3", "--matches=2", "--json")
    report = json.loads(turnlog(*simulate, "--seed=7", "--out=a").out)
    turnlog(*simulate, "--seed=7", "--out=b")
    records = sorted((tmp_path / "a").glob("*.jsonl"))

    assert records[0].read_bytes() != records[1].read_bytes()
    assert all(path.read_bytes() == (tmp_path / "b" / path.name).read_bytes() for path in records)
    verdicts = json.loads(turnlog("verify", *records, "--key=a/simulation.key", "--json").out)
    assert [(v["valid"], v["scope"]) for v in verdicts] == [(True, "SCOPE_FULL")] * 2
    assert sum(int(v["seq"]) for v in verdicts) == report["entries"]
    assert "as seat 2 sees it" in turnlog("replay", records[0], "--at=20", "--seat=2", "--why").out


def test_replay_shows_each_seat_only_what_it_could_see(turnlog):
    turnlog("simulate", "monopoly", "--out=.")

    referee, seat = (
        json.loads(turnlog("replay", "monopoly-1.jsonl", "--at=9", "--json", *flags).out)
        for flags in ([], ["--seat=1"])
    )

    assert [entry["seq"] for entry in seat["entries"]] == list(range(1, 10))
    assert "decks" in referee["state"]["common"]
    assert "decks" not in seat["state"]["common"]


def test_support_finds_a_match_reads_its_refusals_rules_on_it_and_forks_it(turnlog, client, on):
    player = f"{someone()}\u202e"
    match_id = start(client, player_ids=[player, "bo"])
    with pytest.raises(RuleRefused):
        client.submit(match_id=match_id, seat=2, command={"machi_koro": {"roll": {}}})
    play(client, match_id)

    found = turnlog("matches", "--player", player, "--around", "20 minutes ago", on)
    missed = turnlog("matches", "--player", player, "--around", "3 days ago", on)
    ruled = turnlog("ruling", match_id, "--winner=2", "--reason", "Line one\nline two", on)
    told = turnlog("replay", match_id, on)
    forked = turnlog("fork", match_id, "--at=10", "--bots", on)

    assert match_id in found.out
    assert "\u202e" not in found.out + told.out
    assert missed.out == "No match fits.\n"
    assert "Seat 2 wins" in ruled.out
    assert "Refused, from seat 2: It is not your turn. [GEN-1]" in told.out
    assert "Note: Line one\\nline two" in told.out
    assert re.search(r"goes on from entry 10, with fresh dice\. Seat [12] wins", forked.out)


def test_a_token_from_the_command_line_works_until_it_is_revoked(turnlog, server, client, on):
    match_id = ended_hands(client)
    issued = json.loads(turnlog("token", "--role=spectator", "--match", match_id, "--json", on).out)
    export = (
        "export",
        match_id,
        "-o",
        "x.jsonl",
        "--server",
        server.address,
        "--token",
        issued["token"],
    )

    assert turnlog(*export, "--anonymous").code == 0
    assert read_record(Path("x.jsonl").read_bytes()).texts == []
    assert turnlog("token", "--revoke", issued["token_id"], on).code == 0
    assert "revoked" in turnlog(*export).err


def test_forget_erases_a_player(turnlog, client, on):
    player = someone()
    start(client, player_ids=[player, "bo"])

    assert turnlog("forget", player, on).out == "The player is erased from 1 match.\n"
    assert turnlog("matches", "--player", player, "--json", on).out == "[]\n"


def test_games_and_rules_need_no_server(turnlog):
    assert [game["id"] for game in json.loads(turnlog("games", "--json").out)] == GAMES
    assert "beginner_limit" in turnlog("games", "machi_koro").out
    assert "Stand-in data" in turnlog("games", "monza").out
    assert "Only the total of the dice" in turnlog("rules", "machi_koro", "mk-12").out
    assert len(json.loads(turnlog("rules", "machi_koro", "--json").out)) == 56


def test_a_bad_record_exits_1_a_foreign_file_2_and_the_others_are_still_checked(turnlog, tmp_path):
    turnlog("simulate", "machi_koro", "--out=.")
    good = tmp_path / "machi_koro-1.jsonl"
    bad = with_line(good.read_bytes(), 9, lambda line: line.update(body=flipped(line["body"])))
    Path("bad.jsonl").write_bytes(bad)
    Path("notes.txt").write_text("hello")

    failed, mixed = turnlog("verify", "bad.jsonl"), turnlog("verify", "notes.txt", good)
    replayed = turnlog("replay", "bad.jsonl")

    assert (failed.code, mixed.code, replayed.code) == (1, 2, 1)
    assert "bad.jsonl: FAILED at entry 9. The body of entry 9" in failed.out
    assert "notes.txt: is not a turnlog record" in mixed.err
    assert "anyone could have written" in mixed.out
    assert "The table after entry 8" in replayed.out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("play chess", "There is no game called 'chess'"),
        ("play machi_koro --players 9", "takes 2 to 4 seats, not 9"),
        ("play machi_koro --seat 3", "--seat: must be from 1 to 2"),
        ("simulate machi_koro --matches -1", "must be a whole number"),
        ("simulate machi_koro --players 99999999999999999999", "must be a whole number"),
        ("simulate machi_koro --bots clever", "takes standard, random, monte_carlo and"),
        ("simulate machi_koro --options missing.json", "missing.json: No such file"),
        ("simulate monza --players 5", "six_cars"),
        ("rules machi_koro MK-999", "There is no rule 'MK-999'"),
        ("games aeroplane_chess --board", "one fixed board"),
        ("verify missing.jsonl", "missing.jsonl: No such file"),
        ("replay .", "Is a directory"),
        ("verify machi_koro-1.jsonl --key machi_koro-1.jsonl", "holds no public key"),
        ("verify machi_koro-1.jsonl --receipt simulation.key", "simulation.key: is not valid JSON"),
        ("replay machi_koro-1.jsonl --at 99999", "the record has entries 1 to"),
        ("replay machi_koro-1.jsonl --seat 3", "no seat 3"),
        ("matches", "holds no database"),
        ("matches --server nowhere", "must be HOST:PORT"),
        ("matches --around 01/02/2025", "could be day and month"),
        ("matches --around today --timezone Mars/Olympus", "is not a zone"),
        ("audit", "holds no database"),
        (f"export {NO_MATCH} ON", "There is no match"),
        ("export \x1b[2J ON", "There is no match '\\x1b[2j'"),
        ("matches --player \udcff ON", "not valid text"),
        ("matches --token wrong ON", "The token is damaged"),
        ("token --role seat ON", "match_id: is required"),
        ("token --role service --ttl soon ON", "must be a length of time"),
    ],
    ids=lambda text: ascii(text),
)
def test_bad_usage_exits_2_and_names_the_cause(turnlog, on, arguments, cause):
    turnlog("simulate", "machi_koro", "--out=.")

    ran = turnlog(*[on if word == "ON" else word for word in arguments.split(" ")])

    assert ran.code == 2
    assert cause in ran.err


def test_long_work_shows_progress_on_a_terminal_and_nowhere_else():
    command = [sys.executable, "-m", "turnlog.cli", "simulate", "machi_koro", "--matches=20"]
    env, shown = environment(TERM="xterm"), b""
    screen, terminal = pty.openpty()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=terminal, env=env):
        os.close(terminal)
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)

    assert b"Simulating" in shown
    assert subprocess.run(command, capture_output=True, env=env, check=True).stderr == b""


def test_a_reader_that_stops_early_is_no_error(turnlog):
    turnlog("simulate", "monopoly", "--players=4", "--out=.")
    command = [sys.executable, "-m", "turnlog.cli", "replay", "monopoly-1.jsonl", "--why"]

    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment()
    ) as replay:
        replay.stdout.close()
        assert (replay.stderr.read(), replay.wait()) == (b"", 0)
