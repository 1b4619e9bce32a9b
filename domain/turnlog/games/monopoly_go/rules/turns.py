"""Setting up, and what comes next once a phase has nothing left to decide."""

from turnlog.games.monopoly_go.board import WINNING_HEIGHT
from turnlog.games.monopoly_go.players import Table, height, player, targets, turn_order
from turnlog.monopoly_go.v1 import monopoly_go_pb2 as pb


def setup(table: Table) -> None:
    box = table.board
    table.emit("GO-3", pb.TrayFilled(blocks=box.blocks))
    table.emit("GO-4", pb.PileShuffled(pile=table.dice.shuffled(box.tiles)))
    for seat, side in box.sides.items():
        table.emit("GO-5", pb.BoardTaken(seat=seat, colour=box.seat_colours[seat], side=side.name))
    first = _highest_roller(table) if table.options.highest_roll else table.options.first_seat
    table.emit("GO-7", pb.TurnStarted(seat=first or 1, turn=1))


def _highest_roller(table: Table) -> int:
    seats = list(table.all_seats)
    while len(seats) > 1:
        faces = [table.dice.roll(seat) for seat in seats]
        table.emit("GO-7", pb.StartRolled(seats=seats, faces=faces))
        seats = [seat for seat, face in zip(seats, faces, strict=True) if face == max(faces)]
    return seats[0]


def wins_with(table: Table, seat: int, colour: str) -> bool:
    """End the match if the stack that has just grown is tall enough."""
    won = height(table, seat, colour) == WINNING_HEIGHT
    if won:
        table.emit("GO-24", pb.MatchWon(seat=seat, colour=colour))
    return won


def carry_on(table: Table) -> None:
    """After the building: open the next attack, else the next mega shutdown, else a new turn."""
    order = turn_order(table)
    for seat in order:
        for attack in list(player(table, seat).attacks):
            if targets(table, seat):
                table.emit("GO-40", pb.AttackOpened(seat=seat, attack=attack))
                return
            table.emit("GO-41", pb.AttackSkipped(seat=seat, attack=attack))
    for seat in order:
        if player(table, seat).marker == table.board.track_end:
            table.emit("GO-50", pb.MegaShutdownOpened(seat=seat))
            return
    turn = table.state.turn
    if turn == table.board.turn_limit:
        table.emit("GO-53", pb.TurnLimitReached(turn=turn))
    else:
        table.emit("GO-8", pb.TurnStarted(seat=order[1], turn=turn + 1))
