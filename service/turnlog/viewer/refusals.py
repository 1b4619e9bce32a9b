"""Refused commands, in words."""

from typing import Any

from turnlog.engine import Invalid
from turnlog.engine.envelope import envelopes
from turnlog.engine.errors import GameFault, game_code
from turnlog.engine.plain import phrase
from turnlog.engine.terms import Terms
from turnlog.engine.times import millis
from turnlog.v1.audit_service_pb2 import RefusedCommand
from turnlog.v1.envelope_pb2 import Command


def refusal_data(terms: Terms, refusal: RefusedCommand) -> dict[str, Any]:
    return {
        "after": refusal.after_seq,
        "time": millis(refusal.time),
        "seat": refusal.seat,
        "command": _label(terms, refusal.command),
        "message": refusal.message,
        "rule": refusal.rule,
        "reason": refusal.reason,
    }


def _label(terms: Terms, envelope: Command) -> str:
    """A game only promises labels for legal commands, and this one may name anything."""
    if envelope.HasField("resign"):
        return "Resign"
    try:
        command = envelopes(terms.game).open_command(envelope)
    except Invalid:
        return ""
    try:
        with game_code(terms.game.id):
            return terms.game.label(terms.setup, command)
    except (GameFault, Invalid):
        return phrase(command)
