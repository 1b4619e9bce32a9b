"""Committed dice: every draw follows from a seed that was fixed before play."""

import hmac
from collections.abc import Callable, Iterable, Sequence
from hashlib import sha256
from typing import TypeVar

from turnlog.engine.errors import Refusal
from turnlog.engine.words import say
from turnlog.v1.log_pb2 import Body

T = TypeVar("T")

SEED_BYTES = 32
KEY_LABEL = b"turnlog dice v1"

Source = Callable[[int, int], int]
"""Gives the value, from 1 to `sides`, of a match's draw number `n`: `source(n, sides)`."""


def commitment(seed: bytes) -> bytes:
    return sha256(seed).digest()


def dice_key(match_id: str, seed: bytes, contributions: Iterable[bytes]) -> bytes:
    """The key of a match's draws. `contributions` has one item per seat, empty if none."""
    return hash_of_parts(KEY_LABEL, match_id.encode(), seed, *contributions)


def hash_of_parts(*parts: bytes) -> bytes:
    return sha256(b"".join(len(part).to_bytes(4) + part for part in parts)).digest()


def draw(key: bytes, n: int, sides: int) -> int:
    """Draw number `n`, from 0. Values that would favour the low faces are thrown away."""
    fair_limit = 2**64 - 2**64 % sides
    attempt = 0
    while True:
        # Not hmac.digest, which gives up the GIL however short the message.
        block = hmac.new(key, n.to_bytes(8) + attempt.to_bytes(4), "sha256").digest()
        value = int.from_bytes(block[:8])
        if value < fair_limit:
            return value % sides + 1
        attempt += 1


class Dice:
    """The only chance that rules may use. It writes each draw into the entry's body."""

    __slots__ = ("_body", "_script", "_sides", "_source", "_unused")

    def __init__(self, body: Body, source: Source, sides: int, script: Sequence[int] = ()) -> None:
        self._body = body
        self._source = source
        self._sides = sides
        self._script = script
        self._unused = len(body.dice)

    def roll(self, seat: int) -> int:
        """One die, rolled for `seat`: a face from 1 to the game's `die_sides`."""
        body = self._body
        if body.dice:
            if not self._unused:
                raise self._miscount(say("more"))
            face = body.dice[-self._unused]
            self._unused -= 1
        elif body.script_count < len(self._script):
            face = self._script[body.script_count]
            body.script_count += 1
        else:
            return self._draw(self._sides, seat)
        body.draws.add(sides=self._sides, value=face, seat=seat, scripted=True)
        return face

    def pick(self, choices: int) -> int:
        """A number from 0 to `choices` − 1. A script never decides it."""
        return self._draw(choices, 0) - 1

    def shuffled(self, items: Iterable[T]) -> list[T]:
        """The items in a random order (Fisher and Yates, from the last place down)."""
        cards = list(items)
        for place in range(len(cards) - 1, 0, -1):
            other = self.pick(place + 1)
            cards[place], cards[other] = cards[other], cards[place]
        return cards

    def settle(self) -> None:
        """Refuse a command that came with more faces than it rolled."""
        if self._unused:
            raise self._miscount(say("fewer"))

    def _draw(self, sides: int, seat: int) -> int:
        body = self._body
        value = self._source(body.draw_count, sides)
        body.draw_count += 1
        body.draws.add(sides=sides, value=value, seat=seat)
        return value

    def _miscount(self, direction: str) -> Refusal:
        given = len(self._body.dice)
        return Refusal(
            "GEN-11",
            "This command rolls {direction} dice than the {given} given.",
            direction=direction,
            given=given,
        )
