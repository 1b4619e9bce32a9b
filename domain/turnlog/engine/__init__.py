"""What a game's author needs. The match, its chain and its clocks are in `turnlog.match`."""

from turnlog.engine.chance import Dice
from turnlog.engine.controls import Area, Choice, Form, Number, OneOf, SomeOf, box, disc
from turnlog.engine.drawing import Canvas
from turnlog.engine.errors import Invalid, Refusal, require, require_name, require_range
from turnlog.engine.game import (
    AnyGame,
    AnyPosition,
    Awaited,
    Bound,
    Game,
    Interruption,
    Outcome,
    Wide,
    ranks_by,
)
from turnlog.engine.optional_parts import OptionalParts, Step
from turnlog.engine.proto_dict import enum_name, load_data
from turnlog.engine.questions import Action, Card, Question
from turnlog.engine.rulebook import Rulebook
from turnlog.engine.table import SPECTATOR, Position, Setup, Table, copy_of
from turnlog.engine.text import is_plain, quoted
from turnlog.engine.words import Verbatim, Who, count, listing, say, sentences, tell

__all__ = [
    "SPECTATOR",
    "Action",
    "AnyGame",
    "AnyPosition",
    "Area",
    "Awaited",
    "Bound",
    "Canvas",
    "Card",
    "Choice",
    "Dice",
    "Form",
    "Game",
    "Interruption",
    "Invalid",
    "Number",
    "OneOf",
    "OptionalParts",
    "Outcome",
    "Position",
    "Question",
    "Refusal",
    "Rulebook",
    "Setup",
    "SomeOf",
    "Step",
    "Table",
    "Verbatim",
    "Who",
    "Wide",
    "box",
    "copy_of",
    "count",
    "disc",
    "enum_name",
    "is_plain",
    "listing",
    "load_data",
    "quoted",
    "ranks_by",
    "require",
    "require_name",
    "require_range",
    "say",
    "sentences",
    "tell",
]
