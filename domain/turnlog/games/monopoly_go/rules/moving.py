"""The roll, which moves every token, and what each landing does."""

from turnlog.games.monopoly_go.players import Table, player, turn_order
from turnlog.games.monopoly_go.rules import building
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb


def roll(table: Table, roller: int, command: pb.Roll) -> None:
    faces = [table.dice.roll(seat) for seat in table.all_seats]
    table.emit("GO-9", pb.DiceRolled(seat=roller, faces=faces))
    moved = []
    for seat in turn_order(table):
        own, size = player(table, seat), len(table.board.rings[seat])
        if own.jailed:
            table.emit("GO-16", pb.FreedFromJail(seat=seat))
        else:
            path = [(own.space + step) % size for step in range(1, own.die + 1)]
            table.emit("GO-10", pb.TokenMoved(seat=seat, origin=own.space, path=path))
            moved.append(seat)
    for seat in moved:
        _land(table, seat)
    building.settle(table)


def _land(table: Table, seat: int) -> None:
    ring = table.board.rings[seat]
    match ring[player(table, seat).space]:
        case "free_parking" | "jail":
            pass
        case "go_to_jail":
            table.emit("GO-15", pb.SentToJail(seat=seat, space=ring.index("jail")))
        case "go":
            table.emit("GO-25", pb.DutyGiven(seat=seat, duty=pb.DUTY_GO))
        case "chance":
            _draw_tile(table, seat)
        case "heist":
            table.emit("GO-39", pb.AttackQueued(seat=seat, attack=pb.ATTACK_HEIST))
        case "shutdown":
            table.emit("GO-39", pb.AttackQueued(seat=seat, attack=pb.ATTACK_SHUTDOWN))
        case colour:
            table.emit("GO-18", pb.DutyGiven(seat=seat, duty=pb.DUTY_COLOUR, colour=colour))


def _draw_tile(table: Table, seat: int) -> None:
    state = table.state
    if not state.pile and state.discards:
        table.emit("GO-35", pb.PileShuffled(pile=table.dice.shuffled(state.discards)))
    if not state.pile:
        table.emit("GO-35", pb.NoTileLeft(seat=seat))
        return
    tile = state.pile[0]
    table.emit("GO-27", pb.TileDrawn(seat=seat, tile=tile))
    if tile == pb.TILE_MONEY_BAG:
        table.emit("GO-29", pb.TileUsed(seat=seat, tile=tile))
        table.emit("GO-29", pb.DutyGiven(seat=seat, duty=pb.DUTY_BAG))
