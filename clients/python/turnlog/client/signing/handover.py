"""The code with which a player moves a seat to another device. The server never sees it."""

import json
from base64 import urlsafe_b64decode, urlsafe_b64encode
from dataclasses import asdict, replace
from typing import Any

from turnlog.client.errors import invalid
from turnlog.client.signing.seat import Answer, Seat

PREFIX = "seat1."
MAX_LINKS = 1_000_000


def code_for(seat: Seat) -> str:
    content = {name: getattr(seat, name) for name in ("match_id", "private_key", "last_link")} | {
        "links": seat.links,
        "protocol": seat.protocol,
        "released": seat.released,
        "seq": seat.seq,
        "hash": seat.hashes[-1],
        "unrecorded": [asdict(replace(each, after_seq=seat.seq)) for each in seat.unrecorded],
    }
    text = json.dumps(content, separators=(",", ":"))
    return PREFIX + urlsafe_b64encode(text.encode()).decode().rstrip("=")


def seat_in(code: str) -> Seat:
    """It has yet to follow the match, which must lead to the old device's head."""
    try:
        _, encoded = "".join(code.split()).split(PREFIX)
        content = json.loads(urlsafe_b64decode(encoded + "=="))
        secrets = {name: content[name] for name in ("private_key", "last_link")}
        numbers: dict[str, Any] = {
            name: int(content[name]) for name in ("links", "protocol", "released")
        }
        if {len(bytes.fromhex(secret)) for secret in secrets.values()} != {32}:
            raise ValueError
        if not 0 <= numbers["links"] <= MAX_LINKS:
            raise ValueError
        return Seat(
            str(content["match_id"]),
            promised={str(int(content["seq"])): str(content["hash"])},
            unrecorded=[Answer(**answer) for answer in content["unrecorded"]],
            **secrets | numbers,
        )
    except (ValueError, TypeError, KeyError):
        raise invalid("That is not a whole code from hand_over. Copy all of it again.") from None
