"""The bytes that a seat signs, its command among them. See docs/reference/formats.md."""

from google.protobuf import json_format
from google.protobuf.message import DecodeError

from turnlog.engine.errors import Invalid, require
from turnlog.v1.envelope_pb2 import Command
from turnlog.v1.log_pb2 import Body, Header, Signed

_VERBS = {
    "resigned": "resign",
    "left": "leave",
    "reclaimed": "reclaim",
    "seats_closed": "start",
    "revealed": "reveal",
}


def statement(header: Header, signed: Signed, *, has_marks: bool) -> bytes | None:
    """What the acting seat must have signed for this entry. None if no signature can cover it."""
    change, encoding = header.WhichOneof("change"), signed.WhichOneof("encoding")
    if (change == "played") != (encoding is not None):
        return None
    if change == "played":
        action = "play json" if encoding == "command_json" else "play protobuf"
    elif change == "proposed":
        action = f"propose {header.proposed.kind} {header.proposed.to_seq}"
    elif change == "answered":
        action = f"answer {header.answered.proposal_id} {int(header.answered.accept)}"
    elif change == "vacation":
        action = f"vacation {int(header.vacation.away)}"
    elif change in _VERBS:
        action = _VERBS[change]
    else:
        return None
    label, link = ("turnlog move v3", [header.link.hex()]) if has_marks else ("turnlog move v1", [])
    lines = (
        label,
        header.match_id,
        header.actor.seat,
        signed.seq,
        signed.hash.hex(),
        *link,
        action,
    )
    return "".join(f"{line}\n" for line in lines).encode() + command_bytes(signed)


def command_bytes(signed: Signed) -> bytes:
    return signed.command or signed.command_json.encode()


def signed_command(signed: Signed) -> Command:
    try:
        if signed.HasField("command_json"):
            command = json_format.Parse(signed.command_json, Command())
        else:
            command = Command.FromString(signed.command)
    except (DecodeError, json_format.ParseError):
        raise Invalid(f"signed.{signed.WhichOneof('encoding')}", "is not a valid Command") from None
    require(not command.HasField("resign"), "signed", "holds no command in a resignation")
    return command


def command_in(body: Body) -> Command:
    """The command of a `played` entry, whether or not it was signed."""
    return signed_command(body.signed) if body.signed.WhichOneof("encoding") else body.command
