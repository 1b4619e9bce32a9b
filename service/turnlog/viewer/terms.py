"""A match's terms and missed deadlines, for whoever has to settle a dispute about it."""

import json
from collections.abc import Iterator

from turnlog.engine import Verbatim, copy_of, listing, say
from turnlog.engine.game import AnyGame
from turnlog.engine.proto_dict import to_plain
from turnlog.engine.words import template
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.times import millis, span
from turnlog.v1.log_pb2 import ACTOR_KIND_CLOCK, Created, Header


def tell_terms(game: AnyGame, terms: Created) -> Iterator[str]:
    yield say("Options: {options}.", options=_options(game, terms) or say("the defaults"))
    if not terms.HasField("clock"):
        yield say(
            "There is no clock. A player may be silent for {time}.",
            time=span(millis(terms.idle_timeout)),
        )
        return
    clock = terms.clock
    parts = (
        (clock.per_decision, template("{time} for each decision")),
        (clock.per_turn, template("{time} for each turn")),
        (clock.bank, template("a bank of {time}")),
        (clock.increment, template("an increment of {time}")),
        (clock.vacation, template("a vacation of {time}")),
    )
    given = listing(say(words, time=span(millis(time))) for time, words in parts if millis(time))
    yield say(
        "Clock: {parts}. A player is out at timeout {most} in a row.",
        parts=given,
        most=clock.max_timeouts,
    )


def missed_deadline(before: Header, header: Header) -> int:
    """That of the seat for which the clock made an entry, or 0."""
    for decision in before.awaited if header.actor.kind == ACTOR_KIND_CLOCK else ():
        if decision.seat == header.actor.seat:
            return millis(decision.deadline) or millis(decision.idle_deadline)
    return 0


def _options(game: AnyGame, terms: Created) -> str:
    options, named = copy_of(envelopes(game).unwrap(terms.options)), []
    if (usual := game.default_board(options)) is not None:
        named += [say("a custom board")] * (options.board != usual)
        options.ClearField("board")
    named += [Verbatim(f"{name}={json.dumps(value)}") for name, value in to_plain(options).items()]
    return listing(named, "")
