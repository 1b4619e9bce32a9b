"""Your own board: printed, edited, saved in many ways, and read back."""

import json
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from turnlog.audit.records.reading import read_record
from turnlog.cli.files.options_file import load_options
from turnlog.engine import Invalid
from turnlog.engine.proto_dict import to_plain
from turnlog.match.gameplay.play import complete_options
from turnlog.registry import installed_games

MONZA = installed_games()["monza"]
WITH_BOARDS = ["machi_koro", "monopoly", "monopoly_go", "monopoly_space", "monza"]

SPRINT = """{
  "board": {
    "length": 2,
    "finish": "red",
    "lanes": [{"spaces": [{"colour": "blue", "end": 1}, {"colour": "green", "start": 1, "end": 2}]}]
  }
}
"""


@pytest.mark.parametrize("name", WITH_BOARDS)
def test_a_printed_board_reads_back_as_the_games_own(turnlog, name):
    game = installed_games()[name]
    Path("board.json").write_text(turnlog("games", name, "--board").out)

    assert load_options(game, Path("board.json"), 2) == complete_options(game)


@pytest.mark.parametrize("name", WITH_BOARDS)
def test_a_board_may_stand_alone_in_its_file(tmp_path, name):
    game, path = installed_games()[name], tmp_path / "board.json"
    path.write_text(json.dumps(to_plain(complete_options(game).board)))

    assert load_options(game, path, 2) == complete_options(game)


def test_an_option_that_shares_its_name_with_a_part_of_the_board_stays_an_option(tmp_path):
    path = tmp_path / "options.json"
    path.write_text('{"sides": ["B", "A"]}')

    assert load_options(installed_games()["monopoly_go"], path, 2).sides == ["B", "A"]


def test_an_edited_board_is_played_and_travels_in_the_record(turnlog, server):
    board = turnlog("games", "monopoly_space", "--board").out
    Path("mine.json").write_text(board.replace("Sun Corona", "Cráter <b>Tycho</b>"), "utf-8")

    turnlog("simulate", "monopoly_space", "--options=mine.json", "--out=.")
    played = turnlog("play", "monopoly_space", "--options=mine.json", f"--data={server.data}")
    Path("mine.json").unlink()

    assert "Cráter <b>Tycho</b>" in played.out
    first = read_record(Path("monopoly_space-1.jsonl").read_bytes()).lines[0].entry
    assert "Cráter <b>Tycho</b>".encode() in first.header_bytes
    assert turnlog("verify", "monopoly_space-1.jsonl", "--key=simulation.key").code == 0


SAVED_FORMS = {
    "BOM and CRLF": SPRINT.replace("\n", "\r\n").encode("utf-8-sig"),
    "in a code fence": f"```json\n{SPRINT}```\n".encode(),
    "UTF-16": SPRINT.encode("utf-16"),
    "comments and trailing commas": (
        "// mine\n" + SPRINT.replace("}]\n", "},],  /* é */\n")
    ).encode("cp1252"),
    "typographic quotes": SPRINT.replace('"red"', "\u201cred\u201d").encode(),
    "single quotes and bare keys": SPRINT.replace('"finish": "red"', "finish: 'red'").encode(),
    "capitals": SPRINT.replace("red", " Red").replace("length", "Length").encode(),
    "the API's spellings": SPRINT.replace('"red"', '"COLOUR_RED"')
    .replace(": 2,", ': "2",')
    .encode(),
    "a whole number with a point": SPRINT.replace(": 2,", ": 2.0,").encode(),
    "the board alone": json.dumps(json.loads(SPRINT)["board"]).encode(),
    "in its envelope": f'{{"monza": {SPRINT}}}'.encode(),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_board_loads_however_it_was_saved(tmp_path, form):
    path = tmp_path / "board.json"
    path.write_bytes(SAVED_FORMS[form])

    assert to_plain(load_options(MONZA, path, 2)) == json.loads(SPRINT)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"start": 1', '"start": 0', "board.lanes[0].spaces[1]"),
        ('"green"', '"tyre"', "board.lanes[0].spaces[0]"),
        ('"green"', '"mauve"', "board.lanes[0].spaces[1].colour: must be red, blue"),
        ('"colour": "blue"', '"color": "blue"', "'color' is not a field. Did you mean colour?"),
        (
            '"length": 2',
            '"length": "2.000"',
            "board.length: must be a whole number in plain digits",
        ),
        ('"length": 2', '"length": 99999999999', "board.length: 99999999999 is out of range"),
        ('"length": 2', '"length": 2, "length": 3', "'length' is given twice"),
        ('"red",', '"red"', "is not valid JSON: line 5"),
        (SPRINT, "", "is empty"),
        (SPRINT, "[]", "must be an object"),
    ],
)
def test_a_bad_board_is_refused_with_the_place_and_the_reason(turnlog, old, new, cause):
    Path("mine.json").write_text(SPRINT.replace(old, new))

    ran = turnlog("simulate", "monza", "--options=mine.json")

    assert ran.code == 2
    assert ran.err.startswith("turnlog: mine.json: ")
    assert cause in ran.err


@pytest.mark.parametrize(
    ("suffix", "form"),
    [("json", '{"round_limit": N}'), ("json", "{round_limit: N,}"), ("toml", "round_limit = N")],
)
def test_a_number_that_cannot_be_read_for_certain_is_refused(tmp_path, suffix, form):
    def load(number):
        path = tmp_path / f"options.{suffix}"
        path.write_text(form.replace("N", number))
        return load_options(MONZA, path, 2).round_limit

    assert [load(number) for number in ("2000", "2000.0", "2000.000")] == [2000] * 3
    with pytest.raises(Invalid, match="round_limit: must be a whole number in plain digits"):
        load("2.000")
    for endless in ("9" * 5000, "0x" + "9" * 5000):
        with pytest.raises(Invalid, match="digits"):
            load(endless)


def test_toml_may_be_pasted_from_a_web_page(tmp_path):
    path = tmp_path / "options.toml"
    path.write_text("round_limit\u00a0=\u00a07\ntrack = \u201clong\u201d\n", "utf-8")

    assert to_plain(load_options(MONZA, path, 2)) == {"round_limit": 7, "track": "long"}


@pytest.mark.parametrize("encoding", ["ascii", "cp437", "cp1252", "utf-8"])
def test_a_printed_board_keeps_its_names_in_any_output_encoding(turnlog, encoding):
    name = "Café Пекарня 🌾"
    board = turnlog("games", "machi_koro", "--board").out
    Path("mine.json").write_text(board.replace("Wheat Field", name), "utf-8")

    with Path("copy.json").open("w", encoding=encoding) as copy, redirect_stdout(copy):
        turnlog("games", "machi_koro", "--board", "--options=mine.json")

    options = load_options(installed_games()["machi_koro"], Path("copy.json"), 2)
    assert options.board.establishments[0].name == name


@pytest.mark.parametrize(
    "name", ["Farm \U0001f469\u200d\U0001f33e", "گندم\u200cفروش", "Blé\u202f!"]
)
def test_joiners_and_fixed_spaces_are_part_of_a_name(turnlog, name):
    board = turnlog("games", "machi_koro", "--board").out
    Path("mine.json").write_text(board.replace("Wheat Field", name), "utf-8")

    turnlog("simulate", "machi_koro", "--options=mine.json", "--out=.")

    assert name in turnlog("replay", "machi_koro-1.jsonl").out


def test_options_for_a_larger_table_can_be_printed(turnlog):
    Path("mine.json").write_text('{"first_seat": 4}')

    printed = turnlog("games", "machi_koro", "--board", "--options=mine.json")

    assert json.loads(printed.out)["first_seat"] == 4
