"""Setting up, rolling, and passing the turn."""

from turnlog.deeds.v1 import deeds_pb2 as pb
from turnlog.engine import say
from turnlog.monopoly_common.model.position import BANK, Position, Table, ask, live_after, player
from turnlog.monopoly_common.model.variant import Question
from turnlog.monopoly_common.rules import bankruptcy, cards, ending, jail, moving, offers

DOUBLES_TO_JAIL = 3


def setup(table: Table) -> None:
    track = table.board
    seats, spaces = len(table.all_seats), len(track.spaces)
    laid = pb.TableSet(seats=seats, cash=track.starting_cash, spaces=spaces)
    table.emit(track.cite.starting_cash, laid)
    track.variant.set_up(table)
    cards.shuffle(table)
    first = track.first_seat or _roll_for_first_seat(table)
    table.emit(track.cite.turn_order, pb.TurnStarted(seat=first, round=1))
    ask(table, first, "start")


def _roll_for_first_seat(table: Table) -> int:
    rule, tied = table.board.cite.turn_order, list(table.all_seats)
    while len(tied) > 1:
        totals = {
            seat: sum(moving.throw(table, rule, seat, pb.PURPOSE_FIRST_SEAT)) for seat in tied
        }
        tied = [seat for seat in tied if totals[seat] == max(totals.values())]
    return tied[0]


def roll(table: Table, seat: int, command: pb.Roll) -> None:
    cite = table.board.cite
    if player(table, seat).jailed:
        jail.roll_for_a_double(table, seat)
        return
    faces = moving.throw(table, cite.roll, seat, pb.PURPOSE_MOVE)
    if table.state.common.turn.doubles == DOUBLES_TO_JAIL:
        jail.send_to_jail(table, seat, cite.third_double)
    else:
        moving.move(table, cite.roll, seat, sum(faces))


def end_turn(table: Table, seat: int, command: pb.EndTurn) -> None:
    _close(table, table.board.cite.turn_order, seat)


def _close(table: Table, rule: str, seat: int) -> None:
    table.emit(rule, pb.TurnEnded(seat=seat))
    offers.lapse_at_turn_end(table)


def pass_turn(table: Table) -> bool:
    """Once a turn is over: remove the seats that resigned, one by one, then start the next."""
    cite, turn = table.board.cite, table.state.common.turn
    if not turn.ended:
        if not player(table, turn.seat).bankruptcy:
            return False
        _close(table, cite.out_of_play, turn.seat)
    leaving = [seat for seat in table.resigned if not player(table, seat).bankruptcy]
    if leaving:
        bankruptcy.go_bankrupt(table, cite.resigning, leaving[0], BANK)
    else:
        _start_next(table)
    return True


def _start_next(table: Table) -> None:
    common = table.state.common
    last, seats = common.turn.seat, len(table.all_seats)
    seat = live_after(table, last)[0]
    wraps = (seat - common.first_seat) % seats < (last - common.first_seat) % seats
    next_round = common.turn.round + wraps
    if next_round > table.board.round_limit:
        ending.end_at_round_limit(table)
    else:
        table.emit(table.board.cite.turn_order, pb.TurnStarted(seat=seat, round=next_round))


def ask_roller(table: Table) -> bool:
    turn = table.state.common.turn
    ask(table, turn.seat, _stage(turn))
    return True


def _stage(turn: pb.Turn) -> str:
    if not turn.dice:
        return "start"
    return "extra_roll" if turn.extra_roll else "end"


def _is_at_stage(position: Position, seat: int) -> bool:
    common = position.state.common
    turn = common.turn
    return turn.seat == seat and not turn.ended and _stage(turn) == common.decision.kind


def _roll_question(reminder: str) -> Question:
    return Question(
        reminder=reminder,
        answers={pb.Roll: roll},
        choices=lambda position, seat: (pb.Roll(),),
        default=lambda position, seat: pb.Roll(),
        fits=_is_at_stage,
    )


START = _roll_question(say("Your turn begins with a roll."))
EXTRA_ROLL = _roll_question(say("You rolled a double, so you must roll again."))
END = Question(
    reminder=say("You have had your roll. End your turn when you are ready."),
    answers={pb.EndTurn: end_turn},
    choices=lambda position, seat: (pb.EndTurn(),),
    default=lambda position, seat: pb.EndTurn(),
    fits=_is_at_stage,
)
