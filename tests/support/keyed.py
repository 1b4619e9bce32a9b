"""A match with keyed seats on the aggregate alone. Each seat has the real client's `Seat`."""

from random import Random

from google.protobuf import json_format

from tests.support.plugin import GAMES
from tests.support.records import MATCH_ID
from turnlog.client.signing.seat import Seat
from turnlog.engine import Refusal, copy_of
from turnlog.match.aggregate import Match
from turnlog.match.bots import bot_command
from turnlog.match.gameplay.envelope import envelopes
from turnlog.match.model.actions import CLOCK, OPERATOR, SEAT, Action
from turnlog.match.model.seating import empty_seats
from turnlog.match.rules.clocks import clock_action
from turnlog.v1 import log_pb2 as log


class KeyedTable:
    """`joining` are the seats that players take, and `keyless` those of them that enrol nothing."""

    def __init__(
        self,
        game="machi_koro",
        seats=2,
        *,
        joining=None,
        keyless=(),
        links=500,
        seed=0,
        opening=None,
        **terms,
    ):
        self.rng, self.time, self.devices = Random(seed), 0, []
        self.match = Match.create(
            GAMES[game],
            MATCH_ID,
            log.Created(seats=seats, **terms),
            seed=self.rng.randbytes(32),
            time=0,
            salt=bytes(16),
            opening=opening,
        )
        for seat in range(1, seats + 1) if joining is None else joining:
            enrolment = None if seat in keyless else self.new_device(links).enrolment
            self.append(Action(SEAT, log.Joined(seat=seat, enrolment=enrolment), seat))

    @property
    def head(self):
        return self.match.head

    @property
    def entries(self):
        return list(self.match.pending_events)

    @property
    def on_turn(self):
        return self.head.header.awaited[0].seat

    @property
    def protocol(self):
        return 3 if self.head.config.general.marks_draws else 2

    def new_device(self, links=500):
        secrets = {name: self.rng.randbytes(32).hex() for name in ("private_key", "last_link")}
        self.devices.append(Seat(MATCH_ID, links, protocol=self.protocol, **secrets))
        for entry in self.entries:
            self.devices[-1].follow(entry.header_bytes)
        return self.devices[-1]

    def device(self, seat):
        return next((device for device in self.devices if device.number == seat), None)

    def append(self, action):
        entry = self.match.append(action, self.time, self.rng.randbytes(16)).entry
        for device in self.devices:
            device.follow(entry.header_bytes)
        return entry

    def by_operator(self, change):
        return self.append(Action(OPERATOR, change, getattr(change, "seat", 0)))

    def signed(self, seat, action, change):
        return Action(SEAT, change, seat, signed=self.device(seat).sign(action))

    def enrol(self, seat, links=500):
        enrolled = log.Enrolled(seat=seat, enrolment=self.new_device(links).enrolment)
        return self.append(Action(SEAT, enrolled, seat))

    def close_seats(self):
        return self.by_operator(log.SeatsClosed(dropped_seats=empty_seats(self.head.seats)))

    def reveal(self, seat):
        device = self.device(seat)
        signed = device.sign("reveal", named=device.roster, link=(link := device.release(1)))
        action = Action(SEAT, log.Revealed(seat=seat), seat, signed=signed, link=link)
        return self.append(action)

    def start(self):
        self.close_seats()
        for device in self.devices:
            if device.number:
                self.reveal(device.number)
        self.append(Action(CLOCK, log.Started(dropped_seats=empty_seats(self.head.seats))))
        return self

    def choice(self, seat):
        game = self.head.config.game
        chosen = bot_command(game, self.head.position, seat, log.BOT_STANDARD, self.rng)
        return envelopes(game).command(chosen)

    def move(self, seat=0, command=None, *, as_json=False):
        """What the seat would send now, signed and without a link."""
        seat = seat or self.on_turn
        action = Action.sending(SEAT, seat, command or self.choice(seat))
        if (device := self.device(seat)) and as_json:
            text = json_format.MessageToJson(action.command, indent=None)
            action.signed = device.sign("play json", text.encode())
            action.signed.command_json = text
        elif device:
            action.signed = device.sign("play protobuf", action.command.SerializeToString())
        return action

    def needs_link(self, action):
        try:
            self.match.judge(action, self.time, bytes(16))
        except Refusal as refusal:
            if refusal.rule != "GEN-35":
                raise
            return True
        return False

    def with_link(self, action):
        """As a client sends a command that was built by hand: with a link if it is asked for."""
        if not self.needs_link(action):
            return action
        device = self.device(action.seat)
        return self.linked(action, device.release(device.used + 1))

    def linked(self, action, link):
        """Changes the action, so that it brings this link and its signature covers it."""
        first, action.link = action.signed, link
        as_json = first.HasField("command_json")
        words = (
            ("play json", first.command_json.encode())
            if as_json
            else ("play protobuf", first.command)
        )
        named = first.seq, first.hash.hex()
        action.signed = copy_of(first)
        action.signed.signature = self.device(action.seat).sign(*words, named, link).signature
        return action

    def send(self, action):
        return self.append(self.with_link(action))

    def play(self, moves=10**6):
        for _ in range(moves):
            if self.head.is_over:
                break
            self.send(self.move())
        return self

    def until_a_roll(self, seat=1):
        """Play on until the seat's next move draws, and return that move."""
        while not ((action := self.move()).seat == seat and self.needs_link(action)):
            self.send(action)
        return action

    def time_out(self):
        self.time = self.head.header.due_time.ToMilliseconds()
        return self.append(clock_action(self.head, self.time))

    def call_off(self):
        self.by_operator(log.Aborted())
        return self
