"""Refused commands, in words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from turnlog.engine import Invalid
from turnlog.engine.errors import GameFault, game_code
from turnlog.engine.proto_dict import phrase
from turnlog.engine.words import say
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.config import MatchConfig
from turnlog.match.model.times import DAY, millis
from turnlog.store.refusals import KEPT_FOR, KEPT_PER_SEAT
from turnlog.v1.audit_service_pb2 import RefusedCommand
from turnlog.v1.envelope_pb2 import Command


def refusal_data(config: MatchConfig, refusal: RefusedCommand) -> dict[str, Any]:
    return {
        "after": refusal.after_seq,
        "time": millis(refusal.time),
        "seat": refusal.seat,
        "command": _label(config, refusal.command),
        "message": refusal.message,
        "rule": refusal.rule,
        "reason": refusal.reason,
    }


def dropped(refusals: Sequence[RefusedCommand], over_for: int) -> Iterator[tuple[int, str]]:
    """Why refusals may be missing, each with the seat that it concerns, or 0 for all."""
    if over_for >= KEPT_FOR:
        words = "The match ended over {days} days ago, so its refused moves may have been dropped."
        yield 0, say(words, days=KEPT_FOR // DAY)
    for seat, count in sorted(Counter(refusal.seat for refusal in refusals).items()):
        if count >= KEPT_PER_SEAT:
            words = "Seat {number}'s refused moves before its latest {most} may have been dropped."
            yield seat, say(words, number=seat, most=KEPT_PER_SEAT)


def _label(config: MatchConfig, envelope: Command) -> str:
    """A game only promises labels for legal commands, and this one may name anything."""
    if envelope.HasField("resign"):
        return say("Resign")
    try:
        command = envelopes(config.game).open_command(envelope)
    except Invalid:
        return ""
    try:
        with game_code(config.game.id):
            return config.game.label(config.setup, command)
    except (GameFault, Invalid):
        return phrase(command)
