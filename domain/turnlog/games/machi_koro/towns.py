"""The game's own words for what lies on the table."""

from turnlog import engine
from turnlog.engine import Refusal, quoted
from turnlog.games.machi_koro.board import Cards
from turnlog.machi_koro.v1 import machi_koro_pb2 as pb

Setup = engine.Setup[pb.Options, Cards]
Position = engine.Position[pb.State, pb.Options, Cards]
Table = engine.Table[pb.State, pb.Options, Cards]

BANK = 0
BEGINNER_LIMIT = 2


def town(position: Position, seat: int) -> pb.Town:
    return position.state.towns[seat - 1]


def copies(position: Position, seat: int, card: pb.Establishment) -> int:
    return position.state.towns[seat - 1].establishments.get(card.id, 0)


def has_power(position: Position, seat: int, power: pb.Power.ValueType) -> bool:
    # A slice is a list. Searching the field itself ends in an exception, which is slow.
    return position.board.landmark_with.get(power) in position.state.towns[seat - 1].landmarks[:]


def unbuilt(position: Position, seat: int) -> list[pb.Landmark]:
    """The seat's remaining landmarks, cheapest first."""
    built = town(position, seat).landmarks[:]
    return [landmark for landmark in position.board.cheapest_first if landmark.id not in built]


def payment_order(position: Position) -> list[int]:
    """The other seats, counterclockwise from the roller."""
    roller = position.state.roller
    return [*range(roller - 1, 0, -1), *range(position.seats, roller, -1)]


def at_beginner_limit(position: Position, seat: int, card: pb.Establishment) -> bool:
    return position.options.beginner_limit and copies(position, seat, card) >= BEGINNER_LIMIT


def establishment(position: Position, card_id: str) -> pb.Establishment:
    card = position.board.establishments.get(card_id)
    if card is None:
        raise Refusal(
            "MK-54", "There is no establishment called {card_id}.", card_id=quoted(card_id)
        )
    return card


def require_other_seat(position: Position, seat: int, rule: str) -> None:
    if seat == position.state.roller or seat not in position.all_seats:
        raise Refusal(rule, "Name one of the other seats.")
