"""Refused commands, in words."""

from typing import Any

from turnlog.engine import Invalid
from turnlog.engine.errors import GameFault, game_code
from turnlog.engine.proto_dict import phrase
from turnlog.engine.words import say
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.config import MatchConfig
from turnlog.match.model.times import millis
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
