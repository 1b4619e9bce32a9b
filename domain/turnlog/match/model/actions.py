"""An action is what someone asks of a match. If the rules allow it, it becomes one entry."""

from collections.abc import Sequence
from dataclasses import dataclass

from google.protobuf.message import Message

from turnlog.engine.errors import Invalid
from turnlog.match.model.entry import Entry
from turnlog.match.signed.statement import command_in
from turnlog.v1 import log_pb2 as log
from turnlog.v1.envelope_pb2 import Command

SEAT = log.ACTOR_KIND_SEAT
CLOCK = log.ACTOR_KIND_CLOCK
BOT = log.ACTOR_KIND_BOT
OPERATOR = log.ACTOR_KIND_OPERATOR
FORCED = log.ACTOR_KIND_FORCED

PLAYED = log.Played()


@dataclass(slots=True)
class Action:
    actor: log.ActorKind.ValueType
    change: Message
    """One of the messages of the header's `change`."""
    seat: int = 0
    command: Command | None = None
    dice: Sequence[int] = ()
    request_id: str = ""
    """Only for judging again an old entry that holds one."""
    note_digest: bytes = b""
    signed: log.Signed | None = None
    link: bytes = b""
    caller_role: log.CallerRole.ValueType = log.CALLER_ROLE_UNSPECIFIED
    caller_digest: bytes = b""

    @classmethod
    def sending(
        cls,
        actor: log.ActorKind.ValueType,
        seat: int,
        command: Command,
        dice: Sequence[int] = (),
    ) -> "Action":
        if command.HasField("resign"):
            return cls(actor, log.Resigned(seat=seat), seat, dice=dice)
        return cls(actor, PLAYED, seat, command, dice)

    @classmethod
    def behind(cls, entry: Entry) -> "Action":
        """The action that a recorded entry claims to be the outcome of."""
        header, body = entry.header, entry.body
        change = header.WhichOneof("change")
        if change is None:
            raise Invalid("header", "does not say what happened")
        return cls(
            header.actor.kind,
            getattr(header, change),
            header.actor.seat,
            command_in(body) if change == "played" else None,
            body.dice,
            body.request_id,
            header.note_digest,
            signed=body.signed if body.HasField("signed") else None,
            link=header.link,
            caller_role=header.caller_role,
            caller_digest=header.caller_digest,
        )
