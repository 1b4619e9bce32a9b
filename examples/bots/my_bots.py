from random import Random

from google.protobuf.message import Message

from turnlog.engine import AnyGame, AnyPosition
from turnlog.simulation import Lookahead


def most_wins(position: AnyPosition, seat: int, rng: Random, game: AnyGame) -> Message:
    """Send the command that wins most often if everyone then plays at random."""
    worlds = [Lookahead.from_view(game, position, seat, rng) for _ in range(10)]

    def wins(command: Message) -> int:
        won = 0
        for world in worlds:
            line = world.copy()
            line.step(seat, command)
            line.rollout(limit=1000)
            won += line.result is not None and seat in line.result.winners
        return won

    commands = worlds[0].legal(seat)
    return max(commands, key=wins) if len(commands) > 1 else commands[0]
