"""Honest matches in which everything that the general rules allow happens, at random."""

from contextlib import suppress
from functools import cache
from random import Random

from tests.support.keyed import KeyedTable
from tests.support.playing import clock
from turnlog.engine import Invalid, Refusal
from turnlog.match.bots import bot_action
from turnlog.match.model.actions import CLOCK, OPERATOR, SEAT, Action
from turnlog.match.model.seating import empty_seats
from turnlog.match.model.times import duration, millis
from turnlog.match.rules import clocks, proposals, restoring
from turnlog.match.rules.forced import forced_action
from turnlog.match.views import fill_view
from turnlog.v1 import log_pb2 as log
from turnlog.v1.match_pb2 import View

GAMES = ["machi_koro", "monopoly", "hands", "monopoly_go", "monza", "monopoly_space"]
CLOCKS = [
    None,
    clock(30, max_timeouts=2),
    log.Clock(bank=duration(90_000), increment=duration(2000)),
]
SLOW = {"vacation": duration(40_000), "increment": duration(500), "bank": duration(5000)}
SLOW_CLOCKS = [
    log.Clock(per_turn=duration(20_000), **SLOW),
    log.Clock(per_decision=duration(8000), **SLOW),
]


@cache
def eventful(seed, steps=70):
    """The entries of a match that is over."""
    rng = Random(seed)
    version, seats = rng.choice([1, 2, 3, 3]), rng.choice([2, 3, 4])
    game = GAMES[seed % len(GAMES)]
    seats = 2 if game == "hands" else seats
    terms = {
        "engine_version": version,
        "clock": rng.choice(CLOCKS + SLOW_CLOCKS * 2 * (version == 3)),
    }
    terms |= {"substitute": rng.choice([0, log.BOT_RANDOM]), "entry_limit": rng.choice([0, 0, 40])}
    if version > 1:
        terms |= {"allowed_proposals": [1, 2] if game == "hands" else [1, 2, 3], "host_seat": 2}
    joining = range(1 + (seats > 2 and version > 1 and rng.random() < 0.3), seats + 1)
    keyless = [seat for seat in joining if version == 1 or seed % 5 < 2 or rng.random() < 0.2]
    table = KeyedTable(game, seats, joining=joining, keyless=keyless, seed=seed, links=20, **terms)
    table.time = 1000
    for _ in range(steps):
        if table.head.is_over:
            break
        table.time += rng.choice([0, 7, 1000, 9000])
        with suppress(Refusal, Invalid):
            (_in_the_lobby if table.head.state is None else _in_play)(table, rng)
    if not table.head.is_over:
        table.append(Action(OPERATOR, log.Aborted(), caller_role=log.CALLER_ROLE_ADMIN))
    if rng.random() < 0.3:
        ranks = rng.choice([[], range(1, len(table.head.seats) + 1)])
        table.append(Action(OPERATOR, log.Ruled(ranks=ranks), note_digest=bytes(32)))
    return table.entries


def _as_seat(table, seat, words, change):
    has_key = table.device(seat) is not None
    table.append(table.signed(seat, words, change) if has_key else Action(SEAT, change, seat))


def _credit(table, rng):
    table.append(Action(CLOCK, log.Credited(downtime=duration(rng.choice([5, 900, 5000])))))


def _in_the_lobby(table, rng):
    head, dice = table.head, rng.random()
    owing = [seat.seat for seat in head.seats if seat.owes_link]
    dropped = empty_seats(head.seats)
    if dice < 0.1:
        _credit(table, rng)
    elif dice < (0.25 if owing else 0.11) and (owing or not head.signing):
        table.time_out()
    elif owing:
        table.reveal(owing[0])
    elif head.signing and head.signing.closed_seq:
        table.append(Action(CLOCK, log.Started(dropped_seats=dropped)))
    elif needy := [seat.seat for seat in head.seats if seat.needs_key]:
        table.enrol(needy[0])
    elif dice < 0.2:
        table.by_operator(log.BotSeated(seat=1, bot=log.BOT_RANDOM))
    elif dice < 0.5 and 1 in dropped:
        table.by_operator(log.Reserved(seat=1))
    elif any(seat.public_key for seat in head.seats):
        _as_seat(table, 2, "start", log.SeatsClosed(seat=2, dropped_seats=dropped))
    else:
        table.by_operator(log.Started(dropped_seats=dropped))


def _in_play(table, rng):
    head, role = table.head, rng.choice([log.CALLER_ROLE_SERVICE, log.CALLER_ROLE_SUPPORT])
    seat, proposal = rng.randint(1, len(head.seats)), head.header.proposal
    weights = {"move": 24, "time_out": 5, "pause": 1, "restore": 0.4, "credit": 2, "propose": 4}
    weights |= {"answer": 40 * bool(proposal.proposal_id), "resume": 30 * bool(head.pause)}
    weights |= {"leave": 0.4, "remove": 0.4, "resign": 0.3, "reclaim": 6, "rekey": 0.4}
    weights |= {"vacation": 3, "give_time": 1, "ask_for_forced": 3}
    weights |= {"forced": 60 * bool(forced := forced_action(head))}
    match rng.choices(list(weights), list(weights.values()))[0]:
        case "move" if bot := clocks.awaited_bot(head):
            table.time = max(table.time, head.bots_wait_until)
            table.append(bot_action(head, bot, table.rng))
        case "move":
            mover = rng.choice(head.header.awaited).seat
            fill_view(view := View(), head, mover)
            if view.legal_commands:
                table.send(table.move(mover, rng.choice(view.legal_commands)))
        case "time_out":
            table.time = max(table.time, millis(head.header.due_time))
            if action := clocks.clock_action(head, table.time):
                table.append(action)
        case "forced":
            table.append(forced)
        case "vacation":
            away = rng.random() < 0.6
            _as_seat(table, seat, f"vacation {int(away)}", log.Vacation(seat=seat, away=away))
        case "give_time":
            table.by_operator(log.TimeGiven(seat=seat, time=duration(3000)))
        case "ask_for_forced":
            wanted = log.ForcedMovesSet(seat=seat, enabled=rng.random() < 0.8)
            table.append(Action(SEAT, wanted, seat))
        case "pause":
            table.append(Action(OPERATOR, log.Paused(by_staff=seat == 1), caller_role=role))
        case "restore":
            table.by_operator(restoring.restore_pause(head))
        case "resume":
            resumed = log.Resumed(after_restore=restoring.is_paused_by_restore(head))
            table.append(Action(OPERATOR, resumed, caller_role=role))
        case "credit":
            _credit(table, rng)
        case "propose":
            reach = proposals.take_back_seqs(head, seat)
            kind, to_seq = (3, rng.choice(reach)) if reach else (rng.choice([1, 2]), 0)
            change = log.Proposed(seat=seat, kind=kind, to_seq=to_seq)
            _as_seat(table, seat, f"propose {kind} {to_seq}", change)
        case "answer":
            number, agrees = proposal.proposal_id, rng.random() < (0.9 if proposal.to_seq else 0.2)
            change = log.Answered(seat=seat, proposal_id=number, accept=agrees)
            _as_seat(table, seat, f"answer {number} {int(agrees)}", change)
        case "leave":
            _as_seat(table, seat, "leave", log.Left(seat=seat))
        case "remove":
            table.by_operator(rng.choice([log.Left(seat=seat), log.BotSeated(seat=seat, bot=1)]))
        case "resign":
            _as_seat(table, seat, "resign", log.Resigned(seat=seat))
        case "reclaim" if rng.random() < 0.7:
            _as_seat(table, seat, "reclaim", log.Reclaimed(seat=seat))
        case "reclaim":
            table.by_operator(log.Reclaimed(seat=seat))
        case "rekey" if head.seats[seat - 1].public_key:
            table.by_operator(log.Rekeyed(seat=seat, public_key=table.new_device(0).public_key))
