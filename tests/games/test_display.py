"""Boards, forms and names, used as a front end that knows no rules would use them."""

import re
from collections import Counter
from random import Random
from xml.etree import ElementTree

import pytest
from google.protobuf.json_format import MessageToDict, ParseDict

from tests.support.plugin import GAMES
from tests.support.records import Offline
from turnlog.engine import Refusal
from turnlog.match.bots import bot_command
from turnlog.match.display import Display
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.actions import SEAT, Action
from turnlog.match.views import fill_view
from turnlog.v1 import display_pb2 as pb
from turnlog.v1.envelope_pb2 import Command, Options, State
from turnlog.v1.log_pb2 import BOT_STANDARD, Opening
from turnlog.v1.match_pb2 import View

EVERYTHING = Display(board=True, forms=True)
CLICKS_AND_FORMS = {
    "aeroplane_chess": ({"move"}, set()),
    "machi_koro": ({"buy", "build"}, set()),
    "monopoly": ({"buy", "build", "mortgage", "sell_buildings"},
                 {"make_offer", "build", "sell_buildings"}),
    "monopoly_go": ({"take_block", "start_heist"}, set()),
    "monopoly_space": ({"buy"}, {"make_offer"}),
    "monza": ({"step"}, {"drive"}),
}  # fmt: skip


def view_of(table, seat, display=EVERYTHING):
    return fill_view(View(), table.match.head, seat, with_text=True, display=display)


def shapes(view, attribute):
    root = ElementTree.fromstring(view.board)
    return [(shape, shape.get(attribute).split()) for shape in root if shape.get(attribute)]


def kind_of(command):
    return getattr(command, command.WhichOneof("game")).WhichOneof("kind")


def filled(form, **by_label):
    """The form's command, with its first values but for those given by their fields' labels."""
    command = MessageToDict(form.command)
    for field in form.fields:
        *outer, last = field.path
        holder = command
        for key in outer:
            holder = holder.setdefault(key, {})
        holder[last] = by_label.get(field.label, MessageToDict(field.first_value))
    return ParseDict(command, Command())


def refusal_of(table, seat, command):
    try:
        table.match.judge(Action.sending(SEAT, seat, command), 0, bytes(16))
    except Refusal as refusal:
        return refusal
    return None


@pytest.mark.parametrize("game_id", CLICKS_AND_FORMS)
def test_clicks_name_legal_commands_and_each_choice_of_a_form_is_accepted(game_id):
    game, table, rng = GAMES[game_id], Offline(game_id, 2), Random(0)
    clicked, formed = Counter(), Counter()
    while table.header.awaited and table.header.seq < 400:
        seat = table.header.awaited[0].seat
        view = view_of(table, seat)
        width, height = map(int, ElementTree.fromstring(view.board).get("viewBox").split()[2:])
        for shape, indexes in shapes(view, "data-commands"):
            corners = [
                tuple(map(float, corner.split(","))) for corner in shape.get("points").split()
            ]
            assert all(0 <= x <= width and 0 <= y <= height for x, y in corners)
            clicked.update(kind_of(view.legal_commands[int(index)]) for index in indexes)
        for form in view.forms:
            formed[kind_of(form.command)] += 1
            field = form.fields[0]
            if field.kind == pb.FORM_FIELD_KIND_ONE_OF and formed[kind_of(form.command)] < 30:
                for choice in field.choices:
                    command = filled(form, **{field.label: MessageToDict(choice.value)})
                    refusal = refusal_of(table, seat, command)
                    assert refusal is None or refusal.rule == "MON-36", choice.label
        move = bot_command(game, table.match.head.position, seat, BOT_STANDARD, rng)
        table.send(0, seat, envelopes(game).command(move))

    clicks, forms = CLICKS_AND_FORMS[game_id]
    assert clicks <= clicked.keys()
    assert forms <= formed.keys()


@pytest.fixture
def landlords():
    """Seat 1 holds Baltic Avenue, and seat 2 the 14 deeds from space 5 to space 23."""
    options = Options(monopoly={"first_seat": 1})
    start = Offline("monopoly", 2, options=options).match.head
    position = State(monopoly=start.state)
    deeds = [space.number for space in start.config.setup.board.spaces[5:24] if space.price]
    for space, owner in {3: 1, **dict.fromkeys(deeds, 2)}.items():
        position.monopoly.common.owners[space] = owner
    return Offline("monopoly", 2, Opening(position=position), options=options)


def test_a_trade_form_offers_every_deed_and_makes_the_offer_that_was_filled_in(landlords):
    view = view_of(landlords, 1)
    [form] = view.forms
    theirs = next(field for field in form.fields if field.label == "Deeds that you get")

    offer = filled(
        form, **{theirs.label: [5, 23], "Deeds that you give": [3], "Cash that you give": 70}
    )

    assert (form.title, len(theirs.choices)) == ("Offer seat 2 a trade", 14)
    assert [kind_of(view.legal_commands[index]) for index in form.covered_commands] == [
        "make_offer"
    ]
    assert len(shapes(view, "data-choices")) == 15
    assert refusal_of(landlords, 1, filled(form)).rule == "MON-47"
    landlords.send(0, 1, offer)
    [made] = landlords.match.head.state.common.offers
    assert (made.give.cash, list(made.give.deeds), list(made.take.deeds)) == (70, [3], [5, 23])


def test_a_spectators_board_has_nothing_to_click_and_a_plain_view_has_no_board(landlords):
    watched = view_of(landlords, 0)

    assert watched.board.startswith("<svg")
    assert ("data-commands" in watched.board, list(watched.forms)) == (False, [])
    assert view_of(landlords, 1, Display()).board == ""


def test_names_are_used_everywhere_and_stay_text():
    table, name = Offline("monza", 2), '<b a="1">&'

    view = view_of(table, 2, Display(board=True, seat_names=(name, "")))

    texts = [shape.text for shape in ElementTree.fromstring(view.board).iter() if shape.text]
    assert "it is <b a=" in " ".join(texts)
    assert "<b a=" not in view.board


def test_labels_and_forms_use_the_names(landlords):
    view = view_of(landlords, 1, Display(forms=True, seat_names=("Ana", "Bo")))

    assert view.forms[0].title == "Offer Bo a trade"
    assert "Bo" in view.legal_labels[view.forms[0].covered_commands[0]]


@pytest.mark.parametrize("game_id", ["aeroplane_chess", "monza"])
def test_a_phones_board_shows_the_name_of_each_space_that_a_move_leads_to(game_id):
    table, rng, named = Offline(game_id, 2), Random(0), 0
    while table.header.awaited and table.header.seq < 60:
        seat = table.header.awaited[0].seat
        view = view_of(table, seat, Display(board=True, compact=True, questions=True))
        texts = {shape.text for shape in ElementTree.fromstring(view.board).iter()}
        for action in view.actions:
            names = re.findall(r"(?<=square )\d+|\b[A-C]\d+", action.label)
            assert set(names) <= texts, action.label
            named += len(names)
        table.send(0, seat, rng.choice(view.legal_commands))
    assert named > 5
