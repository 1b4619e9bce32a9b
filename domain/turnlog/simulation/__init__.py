"""Whole matches between bots, with no server. The same seed always gives the same entries."""

from collections.abc import Sequence
from hashlib import sha256
from random import Random
from uuid import UUID

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from turnlog.audit.signing import Signer
from turnlog.engine.chance import SEED_BYTES
from turnlog.engine.game import AnyGame
from turnlog.match.aggregate import Match
from turnlog.match.bots import bot_action
from turnlog.match.model.actions import OPERATOR, Action
from turnlog.match.model.entry import SALT_BYTES, Entry
from turnlog.match.model.times import SECOND
from turnlog.match.rules.clocks import awaited_bot
from turnlog.v1.envelope_pb2 import Options
from turnlog.v1.log_pb2 import Bot, BotSeated, Created, Started

START_TIME = 946_684_800 * SECOND
"""Simulated matches begin on 1 January 2000, and each entry takes one second."""


def simulate(
    game: AnyGame, bots: Sequence[Bot.ValueType], seed: str, options: Options | None = None
) -> list[Entry]:
    """Play one match to its end, with one of `bots` in each seat."""
    rng = Random(f"{game.id}/{seed}")
    match = Match.create(
        game,
        str(UUID(bytes=rng.randbytes(16), version=4)),
        Created(seats=len(bots), options=options),
        seed=rng.randbytes(SEED_BYTES),
        time=START_TIME,
        salt=rng.randbytes(SALT_BYTES),
    )

    def append(action: Action) -> None:
        match.append(action, START_TIME + match.version * SECOND, rng.randbytes(SALT_BYTES))

    for seat, bot in enumerate(bots, start=1):
        append(Action(OPERATOR, BotSeated(seat=seat, bot=bot), seat))
    append(Action(OPERATOR, Started()))
    while seat := awaited_bot(match.head):
        append(bot_action(match.head, seat, rng))
    return match.collect_entries()


def simulation_signer() -> Signer:
    """Signs simulated records. Anyone can derive this key, so it vouches for nothing."""
    return Signer(Ed25519PrivateKey.from_private_bytes(sha256(b"turnlog simulation").digest()))
