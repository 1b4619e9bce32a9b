"""What a dishonest operator can do in a record that passes, and what the verdict must then say."""

from dataclasses import dataclass
from functools import cache

from tests.support.dishonest import PASS, ROLL, SALT, Operator, offered, reopened, under_way
from tests.support.keyed import KeyedTable
from tests.support.plugin import GAMES
from tests.support.records import MATCH_ID, SIGNER, record_of
from turnlog.audit.records.record import whole_record
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.actions import CLOCK, OPERATOR, SEAT, Action
from turnlog.match.model.erasable import Text, TextKind
from turnlog.match.model.times import duration, millis
from turnlog.v1 import log_pb2 as log
from turnlog.v1.envelope_pb2 import State


@dataclass(frozen=True)
class Liberty:
    entries: list
    answer: str
    """The kind of the first finding."""
    words: tuple
    kept: tuple = ()

    @property
    def record(self):
        return record_of(self.entries)

    @property
    def receipts(self):
        return [SIGNER.signed(entry.receipt, entry.time) for entry in self.kept]


LIBERTIES = {}


def liberty(make):
    LIBERTIES[make.__name__] = cache(make)
    return make


def resigned(table, seat=2):
    table.append(table.signed(seat, "resign", log.Resigned(seat=seat)))
    return table


@liberty
def takes_none():
    words = "choose a die for seats 1 and 2 before", "Seat 1 won the match"
    return Liberty(resigned(under_way()).entries, "answer_safe", words)


@liberty
def joins_last_with_chance_of_its_own():
    table = KeyedTable(joining=[])
    for seat in (1, 2):
        table.append(Action(SEAT, log.Joined(seat=seat, entropy=b"luck"), seat))
    table.append(Action(SEAT, log.ForcedMovesSet(seat=1, enabled=True), 1))
    table.by_operator(log.Started())
    words = "seats 1 and 2 added chance", "could still have picked them"
    return Liberty(table.call_off().entries, "answer_unchanged", words)


@liberty
def stacks_the_decks():
    state = envelopes(GAMES["monopoly"]).wrap(KeyedTable("monopoly").start().head.state, State())
    origin = log.Receipt(match_id=MATCH_ID[:-1] + "2", seq=9, hash=bytes(32))
    table = KeyedTable("monopoly", opening=log.Opening(position=state), origin=origin)
    words = "and the order of any decks", "comes from entry 9 of match"
    return Liberty(table.start().play(9).call_off().entries, "answer_position", words)


@liberty
def picks_the_dice_of_a_seat_without_a_key():
    table = resigned(KeyedTable(keyless=[1]).start().play(8))
    return Liberty(
        table.entries, "answer_foreseen", ("the dice for seat 1, and could have picked",)
    )


@liberty
def holds_a_roll_while_a_rival_moves():
    table = KeyedTable("monopoly").start()
    while True:
        rival, roll = 3 - table.on_turn, table.move()
        sides = [c for c in offered(table, rival) if c.monopoly.HasField("mortgage")]
        if sides and table.needs_link(roll):
            break
        table.send(roll)
    held = table.with_link(roll)
    table.send(table.move(rival, sides[0]))
    seq = table.append(held).seq
    words = (f"had signed a roll and before it counted, in entry {seq}.",)
    return Liberty(resigned(table).entries, "answer_safe", words)


@liberty
def borrows_a_seat_and_gives_it_back_in_version_2():
    table = under_way(engine_version=2)
    own = table.device(1).public_key
    table.by_operator(log.Rekeyed(seat=1, public_key=table.new_device(0).public_key))
    table.play(1).by_operator(log.Rekeyed(seat=1, public_key=own))
    words = "signed entry 17 for seat 1. Only the operator's word", "entries 5, 8, 9, 12 and 13."
    return Liberty(table.call_off().entries, "answer_old_signed", words)


@liberty
def throws_a_roll_away_by_a_timeout():
    table = under_way()
    table.with_link(table.move(1, ROLL))
    seq = table.time_out().seq
    table.send(table.move(1, PASS))
    words = (f"due from seat 1 when the clock or the operator stepped in, in entry {seq}.",)
    return Liberty(resigned(table).entries, "answer_partly", words)


@liberty
def throws_a_roll_away_by_calling_the_match_off():
    words = "stepped in, in entry 16.", "called the match off in entry 16"
    return Liberty(under_way().call_off().entries, "answer_discards", words)


@liberty
def invents_a_fault():
    operator = Operator.of(under_way())
    operator.time = millis(operator.match.head.header.due_time)
    operator.append(Action(CLOCK, log.Aborted(game_fault=True)))
    words = "which is the operator's claim", "The game's code does not fail here."
    return Liberty(operator.entries, "answer_discards", words)


@liberty
def takes_a_players_seat_in_the_lobby():
    table = KeyedTable()
    table.by_operator(log.Left(seat=1))
    table.append(Action(SEAT, log.Joined(seat=1, enrolment=table.new_device().enrolment), 1))
    entries = resigned(table.start().play(4), 1).entries
    return Liberty(entries, "answer_evicted", ("taken away in entry 4",), (entries[1],))


@liberty
def tries_a_second_opening_whose_shuffles_it_sees():
    table = KeyedTable("monopoly")
    table.close_seats()
    table.by_operator(log.Reopened())
    table.enrol(1), table.enrol(2)
    words = "given up in entry 5", "The opening, in entry 11, shuffled"
    return Liberty(resigned(table.start()).entries, "answer_no_dice", words)


@liberty
def never_starts():
    return Liberty(
        reopened().call_off().entries, "answer_unplayed", ("could have seen that opening",)
    )


@liberty
def overrules_the_result():
    table = resigned(under_way())
    table.append(Action(OPERATOR, log.Ruled(ranks=[2, 1]), note_digest=bytes(32)))
    words = (
        "Seat 1 won the match as it was played.",
        "ruled in entry 17 that the win goes to seat 2",
    )
    return Liberty(table.entries, "answer_safe", words)


@liberty
def gives_a_seat_more_time():
    table = under_way()
    table.time = 20_000
    table.append(Action(CLOCK, log.Credited(downtime=duration(20_000))))
    table.by_operator(log.Paused()), table.by_operator(log.Resumed())
    words = "gave back 20 seconds for outages in entry 16", "paused play in entry 17"
    return Liberty(resigned(table).entries, "answer_safe", words)


def with_names(*names):
    """The entries and the record of a match in which each seat's chain ran out."""
    table = KeyedTable(joining=[])
    texts = [Text(seq, TextKind.PLAYER_ID, name, SALT) for seq, name in enumerate(names, start=2)]
    for seat, text in enumerate(texts, start=1):
        enrolment = table.new_device(links=3).enrolment
        joined = log.Joined(seat=seat, player_digest=text.digest, enrolment=enrolment)
        table.append(Action(SEAT, joined, seat))
    entries = table.start().play(20).call_off().entries
    return entries, whole_record(entries, SIGNER, entries[-1].time, texts)
