"""An operator who has the server's keys, seeds and log, and has taken the checks out of its code.

It has no player's secrets: it gets a signature or a link only when a seat sends one. `FORGERIES`
gives each of its attempts as a signed record, for any verifier to be run on.
"""

from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from unittest.mock import patch

from tests.support.keyed import KeyedTable
from tests.support.playing import clock
from tests.support.plugin import GAMES, ROCK, throw
from tests.support.records import SIGNER, forged, record_of
from turnlog.audit.records.record import RecordWriter
from turnlog.client.signing.seat import Seat
from turnlog.match.aggregate import Match
from turnlog.match.model.actions import CLOCK, OPERATOR, SEAT, Action
from turnlog.match.signed import checks
from turnlog.match.views import fill_view
from turnlog.store.backends.opening import open_database
from turnlog.store.store import Store
from turnlog.v1 import log_pb2 as log
from turnlog.v1 import verdict_pb2 as pb
from turnlog.v1.envelope_pb2 import Command
from turnlog.v1.match_pb2 import View

ROLL, PASS = Command(machi_koro={"roll": {}}), Command(machi_koro={"buy_nothing": {}})
SALT = bytes(16)


@contextmanager
def unchecked():
    def passes(*_):
        pass

    names = ("check_header", "check_signature", "check_link_use", "check_outcome")
    with patch.multiple(checks, **dict.fromkeys(names, passes)):
        yield


class Operator:
    """Goes on from an honest history, on a copy that no player follows."""

    def __init__(self, head, seed, entries):
        self.match, self.entries = Match.at(head, seed), list(entries)
        self.time = head.entry.time

    @classmethod
    def of(cls, table):
        return cls(table.head, table.match.seed, table.entries)

    @classmethod
    def inside(cls, server, match_id):
        """With what it reads from a real server's database."""
        with closing(open_database(server.database or "", server.data / "turnlog.db")) as database:
            stored = Store(database, GAMES).log
            match = stored.load(match_id)
            return cls(match.head, match.seed, stored.entries(match_id, 0, match.head.seq))

    @classmethod
    def from_scratch(cls, table, seed=None):
        first, game = table.entries[0], table.head.config.game
        terms, seed = first.header.created, seed or table.match.seed
        match = Match.create(game, table.head.match_id, terms, seed=seed, time=0, salt=SALT)
        return cls(match.head, seed, match.collect_entries())

    def append(self, action):
        with unchecked():
            self.entries.append(self.match.append(action, self.time, SALT).entry)
        return self.entries[-1].seq

    def copy(self, entries):
        for entry in entries:
            self.append(Action.behind(entry))

    def own_device(self):
        """A key and a chain of the operator's own."""
        return Seat(self.match.id, 50, private_key="0b" * 32, last_link="0c" * 32, protocol=3)

    def signing(self, action, words, command=b""):
        device = self.own_device()
        device.number = action.seat
        last = self.entries[-1]
        named = last.seq, last.hash.hex()
        return replace(action, signed=device.sign(words, command, named, action.link))

    def predict(self, action):
        """The dice that this move would roll."""
        with unchecked():
            return [draw.value for draw in self.match.judge(action, self.time, SALT).body.draws]

    def ended(self):
        if not self.match.head.is_over:
            self.append(Action(OPERATOR, log.Aborted()))
        return self.entries


@dataclass(frozen=True)
class Forgery:
    entries: list
    seq: int
    """The entry that a verifier must name."""
    words: str
    """What `turnlog verify` must say."""
    kind: int = pb.FAULT_KIND_SEAT
    kept: tuple = ()
    """Entries for which a player kept a receipt, without which the record passes."""
    needs_rules: bool = False
    in_headers: bool = False
    """Whether it shows even in a sealed record."""

    @property
    def record(self):
        return record_of(self.entries)

    @property
    def receipts(self):
        return [SIGNER.signed(entry.receipt, entry.time) for entry in self.kept]


def headers_only(entries):
    """A sealed record, of entries that no rules need be able to fold."""
    writer, lines = RecordWriter(entries[0], 0), []
    for entry in entries:
        writer.sights.add(b"")
        lines.append(writer._line(entry, "sight", b""))
    return b"".join(
        [writer.first_line(), *lines, writer.last_line(entries[-1], SIGNER, entries[-1].time)]
    )


FORGERIES = {}
"""Functions that each give a Forgery, by name. `records.SIGNER` is the server's key."""


def attempt(make):
    FORGERIES[make.__name__] = cache(make)
    return make


def under_way(**terms):
    """Seat 1 is to roll, and both seats have had two turns."""
    return KeyedTable(clock=clock(30), **terms).start().play(8)


def appended(table, action, words, **rest):
    operator = Operator.of(table)
    seq = operator.append(action)
    return Forgery(operator.ended(), seq, words, **rest)


def offered(table, seat=0):
    fill_view(view := View(), table.head, seat or table.on_turn)
    return view.legal_commands


def side_commands(table):
    return [command for command in offered(table) if not command.offered_for.decision_id]


def after_a_roll():
    table = under_way()
    table.send(table.move(1, ROLL))
    return table


# Moves


@attempt
def forges_a_move():
    return appended(after_a_roll(), Action.sending(SEAT, 1, PASS), "does not bear its signature")


@attempt
def resigns_for_a_player():
    return appended(under_way(), Action(SEAT, log.Resigned(seat=2), 2), "does not bear")


@attempt
def signs_a_move_with_its_own_key():
    table = after_a_roll()
    move = Action.sending(SEAT, 1, PASS)
    move = Operator.of(table).signing(move, "play protobuf", PASS.SerializeToString())
    return appended(table, move, "key of seat 1 did not sign this")


@attempt
def changes_a_signed_command():
    table = after_a_roll()
    move = table.move(1, Command(machi_koro={"buy": {"establishment": "wheat_field"}}))
    move.command, move.signed.command = PASS, PASS.SerializeToString()
    return appended(table, move, "did not sign this")


@attempt
def passes_a_move_off_as_a_resignation():
    table = under_way()
    resignation = Action(SEAT, log.Resigned(seat=1), 1, signed=table.move(1, ROLL).signed)
    return appended(table, resignation, "did not sign this")


@attempt
def turns_a_no_into_a_yes():
    table = under_way(allowed_proposals=[log.PROPOSAL_KIND_TIE])
    number = table.append(table.signed(2, "propose 1 0", log.Proposed(seat=2, kind=1))).seq
    yes = log.Answered(seat=1, proposal_id=number, accept=True)
    return appended(table, table.signed(1, f"answer {number} 0", yes), "did not sign this")


@attempt
def plays_another_move_than_the_one_signed():
    table = after_a_roll()
    move = table.move(1, Command(machi_koro={"buy": {"establishment": "wheat_field"}}))
    move.command = PASS
    return appended(table, move, "the rules give", kind=pb.FAULT_KIND_RULES, needs_rules=True)


@attempt
def names_another_seat_as_the_actor():
    table = KeyedTable(seats=3, keyless=[3]).start()
    seq = table.append(Action(SEAT, log.Resigned(seat=3), 3)).seq
    entries = forged(table.entries, seq, lambda header, _: setattr(header.resigned, "seat", 1))
    return Forgery(entries, seq, "names the wrong seat", in_headers=True)


@attempt
def moves_as_the_operator():
    table = after_a_roll()
    operator = Operator.of(table)
    seq = operator.append(Action.sending(SEAT, 1, PASS))
    entries = forged(operator.entries, seq, lambda h, _: setattr(h.actor, "kind", OPERATOR))
    return Forgery(entries, seq, "cannot cause it", in_headers=True)


@attempt
def times_a_seat_out_early():
    table = after_a_roll()
    seq, now = table.time_out().seq, table.entries[-2].header.time
    entries = forged(table.entries, seq, lambda header, _: header.time.CopyFrom(now))
    return Forgery(entries, seq, "before the deadline", pb.FAULT_KIND_RULES, in_headers=True)


@attempt
def wins_by_a_pause():
    table = under_way()
    seq = table.by_operator(log.Paused()).seq

    def end(header, _):
        header.status, header.seed = log.MATCH_STATUS_ENDED, table.match.seed
        reason = log.END_REASON_RESIGNATION
        header.result.CopyFrom(log.Result(reason=reason, rule="GEN-7", winners=[2], ranks=[2, 1]))
        header.ClearField("awaited"), header.ClearField("clocks")

    return Forgery(forged(table.entries, seq, end), seq, "the status", pb.FAULT_KIND_RULES)


@attempt
def replays_a_signed_move():
    table = after_a_roll()
    table.send(move := table.move(1, PASS))
    table.play(3)
    return appended(table, move, "so it is spent")


@attempt
def holds_a_move_back_and_plays_it_later():
    table = after_a_roll()
    held = table.move(1, PASS)
    table.time_out()
    table.play(2).time_out()
    return appended(table, held, "play has moved on")


@attempt
def holds_a_resignation_back():
    table = under_way()
    held = table.signed(2, "resign", log.Resigned(seat=2))
    return appended(table.play(1), held, "play has moved on")


@attempt
def rewrites_history_before_a_signed_move():
    table = under_way()
    seq = table.time_out().seq
    table.play(1).call_off()
    entries = forged(table.entries, seq, lambda _, body: setattr(body, "salt", bytes(16)))
    return Forgery(entries, seq + 1, "of another history")


# Keys


def with_seat_1_stolen(table):
    operator = Operator.from_scratch(table)
    stolen = log.Joined(seat=1, enrolment=operator.own_device().enrolment)
    operator.append(Action(SEAT, stolen, 1))
    operator.copy(table.entries[2:4])
    reveal = Action(SEAT, log.Revealed(seat=1), 1, link=operator.own_device().link(1))
    operator.append(operator.signing(reveal, "reveal"))
    return operator


@attempt
def swaps_a_key_under_a_rivals_signature():
    table = KeyedTable().start()
    operator = with_seat_1_stolen(table)
    operator.copy(table.entries[5:])
    return Forgery(operator.ended(), 6, "of another history")


@attempt
def swaps_the_only_key():
    table = KeyedTable(keyless=[2]).start()
    operator = with_seat_1_stolen(table)
    operator.copy(table.entries[5:])
    kept = (table.entries[1],)
    return Forgery(operator.ended(), 2, "signed a different entry 2", pb.FAULT_KIND_RECEIPT, kept)


@attempt
def enrols_a_key_that_anyone_can_sign_for():
    weak = log.Enrolment(
        public_key=(1).to_bytes(32, "little"), commitment=bytes(32), links=9, protocol=3
    )
    joined = Action(SEAT, log.Joined(seat=2, enrolment=weak), 2)
    return appended(KeyedTable(joining=[1]), joined, "small order", in_headers=True)


@attempt
def takes_a_new_chain_after_the_start():
    table = KeyedTable(keyless=[2]).start()
    enrolled = log.Enrolled(seat=2, enrolment=Operator.of(table).own_device().enrolment)
    return appended(table, Action(SEAT, enrolled, 2), "takes no new chain", in_headers=True)


# The opening


@attempt
def picks_a_seed_once_the_links_are_out():
    table = KeyedTable().start()
    operator = Operator.from_scratch(table, seed=b"a luckier seed".ljust(32))
    operator.copy(table.entries[1:])
    return Forgery(operator.ended(), 5, "of another history")


@attempt
def reveals_another_seed():
    entries = under_way().call_off().entries
    entries = forged(entries, len(entries), lambda header, _: setattr(header, "seed", bytes(32)))
    return Forgery(entries, len(entries), "not the one that entry 1 locked in", pb.FAULT_KIND_DICE)


@attempt
def picks_the_last_seats_contribution():
    table = KeyedTable(keyless=[2]).start()
    lucky = forged(table.entries, 3, lambda header, _: setattr(header.joined, "entropy", b"six"))
    return Forgery(lucky, 5, "of another history")


def with_one_link_out():
    table = KeyedTable()
    table.close_seats()
    table.reveal(1)
    return table


@attempt
def swaps_a_seat_after_the_links_are_out():
    bot = Action(OPERATOR, log.BotSeated(seat=2, bot=log.BOT_STANDARD), 2)
    return appended(with_one_link_out(), bot, "The seats are final", in_headers=True)


@attempt
def starts_without_a_first_link():
    start = Action(CLOCK, log.Started())
    return appended(with_one_link_out(), start, "awaits a link from seat 2", in_headers=True)


@attempt
def starts_without_asking_for_links():
    start = Action(OPERATOR, log.Started())
    return appended(KeyedTable(), start, "before its seats' first links", in_headers=True)


@attempt
def calls_off_once_every_link_is_out():
    table = with_one_link_out()
    table.reveal(2)
    return appended(table, Action(OPERATOR, log.Aborted()), "can only start")


@attempt
def blames_the_seat_that_revealed():
    entries = with_one_link_out().call_off().entries
    entries = forged(entries, 6, lambda header, _: header.aborted.withheld_seats.insert(0, 1))
    return Forgery(entries, 6, "exactly the seats that withheld")


# Links and dice


@attempt
def rolls_without_the_link():
    table = under_way()
    return appended(table, table.move(1, ROLL), "needs the next link of seat 1")


@attempt
def rolls_with_an_old_link():
    table = under_way()
    move = table.linked(table.move(1, ROLL), table.device(1).link(table.device(1).used))
    return appended(table, move, "not the next link of seat 1", in_headers=True)


@attempt
def uses_up_a_link_that_it_did_not_need_in_version_2():
    table = under_way(engine_version=2)
    table.send(table.move(1, ROLL))
    link = table.device(1).release(table.device(1).used + 1)
    seq = table.send(table.move(1, PASS)).seq
    entries = forged(table.entries, seq, lambda header, _: setattr(header, "link", link))
    return Forgery(entries, seq, "but draws nothing")


@attempt
def shows_a_link_with_an_unmarked_decision():
    table = after_a_roll()
    device = table.device(1)
    seq = table.send(table.move(1, PASS)).seq
    link = device.release(device.used + 1)
    entries = forged(table.entries, seq, lambda header, _: setattr(header, "link", link))
    return Forgery(entries, seq, "no open decision that takes a link", in_headers=True)


@attempt
def shows_a_link_with_a_side_command():
    table = KeyedTable("monopoly").start()
    while table.head.header.awaited[0].kind != "start" or not (sides := side_commands(table)):
        table.play(1)
    device = table.device(table.on_turn)
    move = table.linked(table.move(0, sides[0]), device.release(device.used + 1))
    return appended(table, move, "leaves its decision open", in_headers=True)


@attempt
def takes_the_link_out_of_a_signed_answer():
    table = KeyedTable("hands").start()
    move = table.linked(table.move(1, throw(ROCK)), table.device(1).release(2))
    return appended(table, replace(move, link=b""), "did not sign this")


@attempt
def rolls_with_a_link_that_a_timeout_spent():
    table = under_way()
    device = table.device(1)
    spent = device.release(device.used + 1)
    while table.on_turn == 1:
        table.time_out()
    move = table.linked(table.play(2).move(1, ROLL), spent)
    return appended(table, move, "not the next link of seat 1", in_headers=True)


@attempt
def hides_a_mark_so_that_no_link_comes():
    table = under_way()
    seq = table.head.seq
    entries = forged(table.entries, seq, lambda h, _: h.awaited[0].ClearField("may_draw"))
    return Forgery(
        entries, seq, "awaited that the rules give", pb.FAULT_KIND_RULES, needs_rules=True
    )


@attempt
def puts_a_replaced_key_back():
    table = under_way()
    old = table.device(1).public_key
    table.by_operator(log.Rekeyed(seat=1, public_key=table.new_device(0).public_key))
    back = Action(OPERATOR, log.Rekeyed(seat=1, public_key=old), 1)
    return appended(table, back, "cannot return", in_headers=True)


@attempt
def enrols_a_key_of_an_older_protocol():
    table = KeyedTable(joining=[1])
    enrolment = Operator.of(table).own_device().enrolment
    enrolment.ClearField("protocol")
    joined = Action(SEAT, log.Joined(seat=2, enrolment=enrolment), 2)
    return appended(table, joined, "version 3 of signed play", in_headers=True)


@attempt
def starts_signed_play_with_a_player_who_has_no_key():
    table = KeyedTable(keyless=[1, 2], signed_play=True)
    return appended(table, Action(OPERATOR, log.Started()), "seat 1 and 2 has", in_headers=True)


def reopened():
    table = with_one_link_out()
    table.by_operator(log.Reopened())
    return table


@attempt
def starts_again_without_those_who_stayed_agreeing():
    table = reopened()
    table.enrol(2)
    return appended(table, Action(OPERATOR, log.SeatsClosed()), "seat 1 has", in_headers=True)


@attempt
def reopens_the_lobby_twice():
    table = reopened()
    table.enrol(1), table.enrol(2)
    table.close_seats()
    return appended(table, Action(OPERATOR, log.Reopened()), "only once", in_headers=True)


@attempt
def picks_a_die():
    table = after_a_roll()
    seq = table.head.seq

    def next_face(_, body):
        body.draws[0].value = body.draws[0].value % 6 + 1

    entries = forged(table.call_off().entries, seq, next_face)
    return Forgery(entries, seq, "records a draw of", pb.FAULT_KIND_DICE)


# The log


def two_versions():
    """A history in which seat 1's last move stands, and one in which the clock took its place."""
    shown, other = after_a_roll(), after_a_roll()
    shown.send(shown.move(1, PASS))
    other.time_out()
    return shown.entries, other.entries


@attempt
def replaces_the_end():
    shown, other = two_versions()
    return Forgery(other, len(shown), "was rewritten", pb.FAULT_KIND_RECEIPT, (shown[-1],))
