"""The work that every throughput benchmark does: 200 commands of a two-seat Machi Koro match.

Each seat spends its three starting coins on three cards, and from then on rolls, collects and
buys nothing. That is legal whatever the dice, so a load generator need not read the replies.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

from turnlog.client import Client
from turnlog.machi_koro.v1 import machi_koro_pb2 as machi_koro
from turnlog.v1.display_pb2 import Display
from turnlog.v1.envelope_pb2 import Command
from turnlog.v1.match_service_pb2 import SubmitRequest, WatchRequest

CALLERS = 64
TURNS = 100
PURCHASES = ("wheat_field", "ranch", "bakery")
NAMES = ("Ana", "Bo", "Cyrille", "Dagny")
PAGE_WATCH = WatchRequest(
    with_views=True,
    with_sentences=True,
    display=Display(scene=True, questions=True, panels=True, forms=True, seat_names=NAMES),
)
"""What the table page asks for."""


def moves() -> Iterator[tuple[int, Command]]:
    for turn in range(TURNS):
        seat, own_turn = turn % 2 + 1, turn // 2
        yield seat, Command(machi_koro=machi_koro.Command(roll=machi_koro.Roll()))
        if own_turn < len(PURCHASES):
            purchase = machi_koro.Command(buy=machi_koro.Buy(establishment=PURCHASES[own_turn]))
        else:
            purchase = machi_koro.Command(buy_nothing=machi_koro.BuyNothing())
        yield seat, Command(machi_koro=purchase)


MOVES = list(moves())


def new_matches(client: Client, number: int, game: str = "machi_koro", seats: int = 2) -> list[str]:
    def create(_: int) -> str:
        players = [f"player-{seat}" for seat in range(1, seats + 1)]
        return client.create_match(game=game, player_ids=players, start=True).match.match_id

    with ThreadPoolExecutor(16) as pool:
        return list(pool.map(create, range(number)))


def plan(match_ids: list[str], callers: int = CALLERS) -> list[list[SubmitRequest]]:
    """Each caller's commands: it plays its share of the matches, one after another."""
    return [
        [
            SubmitRequest(match_id=match_id, seat=seat, command=command, request_id=str(uuid4()))
            for match_id in match_ids[caller::callers]
            for seat, command in MOVES
        ]
        for caller in range(callers)
    ]
