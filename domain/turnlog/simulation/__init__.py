"""Bots without a server: whole matches, and looking ahead. See docs/guides/bots.md."""

from collections.abc import Sequence
from hashlib import sha256
from random import Random
from traceback import extract_tb
from typing import NamedTuple, TypeAlias
from uuid import UUID

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from turnlog.audit.transparency.signing import Signer
from turnlog.engine import Invalid, Position, Refusal, copy_of, quoted
from turnlog.engine.chance import SEED_BYTES
from turnlog.engine.game import AnyGame
from turnlog.match.aggregate import Match
from turnlog.match.bots import bot_action
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.actions import OPERATOR, SEAT, Action
from turnlog.match.model.entry import SALT_BYTES, Entry
from turnlog.match.model.erasable import Text, TextKind
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import SECOND
from turnlog.match.rules.clocks import awaited_bot
from turnlog.simulation.lookahead import Chooser, Lookahead, position_of
from turnlog.simulation.monte_carlo import MonteCarlo
from turnlog.v1.envelope_pb2 import Options
from turnlog.v1.log_pb2 import Bot, BotSeated, Created, Joined, Started

__all__ = [
    "Chooser",
    "Lookahead",
    "MonteCarlo",
    "Player",
    "position_of",
    "simulate",
]

START_TIME = 946_684_800 * SECOND
"""Simulated matches begin on 1 January 2000, and each entry takes one second."""


class Player(NamedTuple):
    """A bot of your own. The record shows it as a player, with this name for its id."""

    name: str
    choose: Chooser


Seated: TypeAlias = Bot.ValueType | Player


def simulate(
    game: AnyGame, bots: Sequence[Seated], seed: str, options: Options | None = None
) -> list[Entry]:
    """Play one match to its end, with one of `bots` in each seat. One seed gives one match."""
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
        if isinstance(bot, Player):
            append(Action(SEAT, Joined(seat=seat, player_digest=_id(seat, bot).digest), seat))
        else:
            append(Action(OPERATOR, BotSeated(seat=seat, bot=bot), seat))
    append(Action(OPERATOR, Started()))
    players_rng = Random(f"{game.id}/{seed}/players")  # Not `rng`, which made the dice.
    while decisions := match.head.header.awaited:
        seat = awaited_bot(match.head) or decisions[0].seat
        bot = bots[seat - 1]
        if not isinstance(bot, Player):
            append(bot_action(match.head, seat, rng))
            continue
        where = f"the bot {bot.name}, in seat {seat} at entry {match.version + 1} of match {seed}"
        try:
            append(_action_of(bot, match.head, seat, players_rng))
        except (Refusal, Invalid) as error:
            lead = "its command was refused: " if isinstance(error, Refusal) else ""
            raise Invalid(where, f"{lead}{error}") from error
    return match.collect_entries()


def _action_of(player: Player, head: MatchState, seat: int, rng: Random) -> Action:
    game, position = head.config.game, head.position
    view = Position(position, copy_of(game.view(position, seat)), position.resigned)
    try:
        command = player.choose(view, seat, rng)
    except Exception as error:
        frames = extract_tb(error.__traceback__)[1:]
        line = f" at {frames[0].filename}, line {frames[0].lineno}" if frames else ""
        raise Invalid("", f"it raised {type(error).__name__}{line}: {error}") from error
    if type(command) not in envelopes(game).command_fields:
        told = quoted(type(command).__name__)
        raise Invalid("", f"it returned {told}, which is not a command of {game.name}")
    return Action.sending(SEAT, seat, envelopes(game).command(command))


def player_ids(bots: Sequence[Seated]) -> list[Text]:
    """The texts that go with the match's entries, for its record."""
    return [_id(seat, bot) for seat, bot in enumerate(bots, start=1) if isinstance(bot, Player)]


def _id(seat: int, player: Player) -> Text:
    return Text(seat + 1, TextKind.PLAYER_ID, player.name, bytes(SALT_BYTES))


def simulation_signer() -> Signer:
    """Signs simulated records. Anyone can derive this key, so it vouches for nothing."""
    return Signer(Ed25519PrivateKey.from_private_bytes(sha256(b"turnlog simulation").digest()))
