"""Setting up, and passing the turn."""

from turnlog.games.machi_koro.towns import Table
from turnlog.machi_koro.v1 import machi_koro_pb2 as pb


def setup(table: Table) -> None:
    cards = table.board.establishments.values()
    starting = {card.id: card.starting_copies for card in cards if card.starting_copies}
    for seat in table.all_seats:
        coins = table.board.starting_coins
        table.emit("MK-2", pb.TownFounded(seat=seat, coins=coins, establishments=starting))
    table.emit("MK-4", pb.SupplyLaid(piles={card.id: card.supply for card in cards}))
    table.emit("MK-8", pb.TurnStarted(seat=table.options.first_seat or 1))


def ask(table: Table, rule: str, phase: pb.Phase.ValueType) -> None:
    table.emit(rule, pb.PhaseOpened(seat=table.state.roller, phase=phase))


def end_turn(table: Table) -> None:
    roller = table.state.roller
    if table.state.extra_turn:
        table.emit("MK-49", pb.TurnStarted(seat=roller, extra=True))
    else:
        table.emit("MK-8", pb.TurnStarted(seat=roller % table.seats + 1))
