"""Fills a data folder through the store itself, which is quicker than through a server."""

from collections.abc import Iterable
from contextlib import closing
from itertools import islice
from os import urandom
from pathlib import Path
from uuid import uuid4

from benchmarks.support.workload import MOVES
from turnlog.match.aggregate import Match
from turnlog.match.model.actions import OPERATOR, SEAT, Action
from turnlog.match.model.erasable import Text, TextKind
from turnlog.registry import installed_games
from turnlog.server.data_folder import DATABASE
from turnlog.store.backends.sqlite import SQLite
from turnlog.store.rows import Accepted, Append
from turnlog.store.store import Store
from turnlog.v1 import log_pb2 as log


def started_match(
    time: int,
    players: tuple[str, str],
    label: str,
    moves: int,
    clock: log.Clock | None = None,
    game_id: str = "machi_koro",
) -> Append:
    """A match all of whose entries are dated `time`. The moves are Machi Koro's."""
    texts = [Text(1, TextKind.LABEL, label, urandom(16))]
    terms = log.Created(seats=2, clock=clock, label_digests=[texts[0].digest])
    game, seed = installed_games()[game_id], urandom(32)
    match = Match.create(game, str(uuid4()), terms, seed=seed, time=time, salt=urandom(16))
    actions = []
    for seat, player in enumerate(players, start=1):
        texts.append(Text(seat + 1, TextKind.PLAYER_ID, player, urandom(16)))
        actions.append(Action(SEAT, log.Joined(seat=seat, player_digest=texts[-1].digest), seat))
    actions += [
        Action(OPERATOR, log.Started()),
        *(Action.sending(SEAT, *move) for move in MOVES[:moves]),
    ]
    for action in actions:
        match.append(action, time, urandom(16))
    requests = [Accepted(urandom(16), seq, urandom(16), seq == 4) for seq in range(4, 5 + moves)]
    return Append(match, requests, texts)


def fill(data: Path, matches: Iterable[Append]) -> None:
    data.mkdir(parents=True)
    with closing(Store(SQLite(data / DATABASE), installed_games())) as store:
        remaining = iter(matches)
        while group := list(islice(remaining, 1000)):
            store.log.save_group(group)
        store.project_all()
