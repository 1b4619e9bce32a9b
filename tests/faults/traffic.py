"""Callers that play and watch one game, at any node, and keep all that they are told."""

import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from itertools import count
from random import Random

from tests.support.playing import clock
from turnlog.client import RuleRefused, TurnlogError
from turnlog.v1.log_pb2 import BOT_RANDOM

MOVES_PER_MATCH = 150
PATIENCE_SECONDS = 1
GIVE_UP_SECONDS = 120


@dataclass
class Evidence:
    """What the callers of one match were told."""

    match_id: str
    acknowledged: dict = field(default_factory=dict)
    """Receipts, by request id."""
    viewed: list = field(default_factory=list)
    watched: list = field(default_factory=list)
    refused: list = field(default_factory=list)
    """Of each refused move: its decision, and when it was first sent, in milliseconds."""


class Table:
    """Plays match after match. Every other one also has a bot and a clock."""

    def __init__(self, game, nodes, seed):
        self.game = game
        self.matches, self.errors, self.retries = [], [], Counter()
        self.moves = 0
        self._clients = [node.client(retry_for=0, timeout=PATIENCE_SECONDS) for node in nodes]
        self._rng = Random(f"{seed}/{game.id}")
        self._home = self._rng.choice(self._clients)
        self._ids = (f"{game.id}/{number}" for number in count())
        self._stopping = threading.Event()
        self._threads = []
        self._spawn(self._play)

    def stop(self):
        self._stopping.set()

    def join(self):
        for thread in self._threads:
            thread.join(GIVE_UP_SECONDS)
            if thread.is_alive():
                self.errors.append(f"A caller of {self.game.id} never finished.")

    def _spawn(self, work, *arguments):
        def run():
            try:
                work(*arguments)
            except Exception as error:
                self.errors.append(f"A caller of {self.game.id} got {error!r}.")

        self._threads.append(threading.Thread(target=run, daemon=True))
        self._threads[-1].start()

    def _play(self):
        while not self._stopping.is_set():
            players = [f"p{seat}" for seat in range(self.game.seats[0])]
            extras = {}
            if len(self.matches) % 2:
                extras = {"bots": {len(players): BOT_RANDOM}, "clock": clock(2, max_timeouts=99)}
                players.pop()
            request = {"game": self.game.id, "player_ids": players, "request_id": next(self._ids)}
            created = self._call("create_match", start=True, **request, **extras)
            evidence = Evidence(created.match.match_id, viewed=[created.receipt])
            self.matches.append(evidence)
            self._spawn(self._watch, evidence, Random(self._rng.random()))
            for _ in range(MOVES_PER_MATCH):
                if self._stopping.is_set() or not self._move(evidence, len(players)):
                    break
            self._change("abort_match", evidence)

    def _move(self, evidence, people):
        """Returns False once the match is over."""
        awaited = self._view(evidence, 0).awaited
        if not (seats := [decision.seat for decision in awaited if decision.seat <= people]):
            time.sleep(0.02)
            return bool(awaited)
        view = self._view(evidence, self._rng.choice(seats))
        for decision in view.awaited:
            if decision.seat == view.seat:
                command = self._rng.choice([view.default_command, *view.legal_commands[:2]])
                sent = time.time() * 1000
                if not self._change("submit", evidence, seat=view.seat, command=command):
                    evidence.refused.append((decision, sent))
        return True

    def _view(self, evidence, seat):
        response = self._call("get_view", match_id=evidence.match_id, seat=seat)
        evidence.viewed.append(response.receipt)
        return response.view

    def _change(self, rpc, evidence, **request):
        request_id = next(self._ids)
        try:
            reply = self._call(rpc, match_id=evidence.match_id, request_id=request_id, **request)
        except RuleRefused:
            return False  # The clock or a bot came first.
        evidence.acknowledged[request_id] = reply.receipt
        self.moves += 1
        return True

    def _call(self, rpc, **request):
        """Keeps to one node for a while. After a failure, sends the same request to any."""
        deadline = time.monotonic() + GIVE_UP_SECONDS
        if self._rng.random() < 0.05:
            self._home = self._rng.choice(self._clients)
        while True:
            try:
                return getattr(self._home, rpc)(**request)
            except TurnlogError as error:
                if not error.retryable or time.monotonic() > deadline:
                    raise
                self.retries[rpc] += 1
                self._home = self._rng.choice(self._clients)
                time.sleep(0.05)

    def _watch(self, evidence, rng):
        seen = evidence.watched
        while True:
            resume = {"after_seq": seen[-1].seq, "after_hash": seen[-1].hash} if seen else {}
            request = {"match_id": evidence.match_id, "after_seq": 0} | resume
            try:
                for message in rng.choice(self._clients).watch(**request):
                    if message.HasField("update"):
                        seen.append(message.receipt)
                return
            except TurnlogError as error:
                if not error.retryable:
                    raise
                time.sleep(0.05)


class Feed:
    """Follows the whole log, at any node, from the last cursor that it was given."""

    def __init__(self, nodes, seed):
        self.seen, self.errors, self._cursor = [], [], ""
        self._clients = [node.client(retry_for=0) for node in nodes]
        self._rng = Random(f"{seed}/feed")
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    def finish(self):
        """Read on to the log's end."""
        self._stopping.set()
        self._thread.join(GIVE_UP_SECONDS)

    def _follow(self):
        while True:
            is_last = self._stopping.is_set()
            try:
                for page in self._rng.choice(self._clients).read_log(cursor=self._cursor):
                    self.seen += map(place_in_feed, page.items)
                    self._cursor = page.cursor
                if is_last:
                    return
            except TurnlogError as error:
                if not error.retryable:
                    self.errors.append(f"The feed got {error!r}.")
                    return
            time.sleep(0.05)


def place_in_feed(item):
    return item.header.match_id, item.header.seq, item.hash
