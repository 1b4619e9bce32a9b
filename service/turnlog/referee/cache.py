"""The bounded cache of live matches, and how a match gets into it."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from turnlog.engine.errors import Unsupported
from turnlog.match.gameplay.catalog import UnknownGame
from turnlog.match.model.erasable import Text
from turnlog.match.model.state import MatchState
from turnlog.referee.live_match import RECENT, LiveMatch
from turnlog.referee.threads import Threads
from turnlog.store.store import Store
from turnlog.v1.log_pb2 import MATCH_STATUS_LOBBY


class Loaded(NamedTuple):
    states: list[MatchState]
    """Those after the desk's own if `follows`; otherwise only the latest, or none."""
    follows: bool
    seed: bytes = b""
    texts: list[Text] | None = None


class MatchCache:
    def __init__(
        self, store: Store, threads: Threads, capacity: int, on_moment: Callable[[MatchState], None]
    ) -> None:
        self._store = store
        self._threads = threads
        self._capacity = capacity
        self._on_moment = on_moment
        self._desks: OrderedDict[str, LiveMatch] = OrderedDict()
        self.hits = self.misses = 0

    def __iter__(self) -> Iterator[LiveMatch]:
        return iter(list(self._desks.values()))

    def __len__(self) -> int:
        return len(self._desks)

    def peek(self, match_id: str) -> LiveMatch | None:
        return self._desks.get(match_id)

    def get(self, match_id: str) -> LiveMatch:
        """The match's desk. A new one is stale until `refresh` has loaded it."""
        live = self._desks.get(match_id)
        if live is None:
            self.misses += 1
            self._make_room()
            live = self._desks[match_id] = LiveMatch(match_id)
        else:
            self.hits += 1
            self._desks.move_to_end(match_id)
        return live

    def _make_room(self) -> None:
        """Desks in use stay. Their number is bounded by the limits on jobs and streams."""
        for _ in range(min(len(self._desks), 32)):
            if len(self._desks) < self._capacity:
                return
            match_id, live = next(iter(self._desks.items()))
            if live.is_idle:
                del self._desks[match_id]
            else:
                self._desks.move_to_end(match_id)

    def release(self, live: LiveMatch) -> None:
        """Forget a desk that holds no match, so that asking for nonsense evicts nothing more."""
        if live.now is None and live.is_idle and self._desks.get(live.match_id) is live:
            del self._desks[live.match_id]

    async def refresh(self, live: LiveMatch) -> None:
        """Bring a desk up to what the database held when this was called."""
        if live.loading is not None and self._store.database.shared:
            # That load may have read the database before this caller's request arrived.
            await asyncio.wait([live.loading])
        if live.loading is None:
            live.loading = asyncio.create_task(self._refresh(live))
        await asyncio.shield(live.loading)

    async def _refresh(self, live: LiveMatch) -> None:
        known = live.now
        try:
            loaded = await self._threads.quick(self._load, live.match_id, known)
        finally:
            live.loading = None
        before = live.now
        if loaded.follows:
            live.advance(loaded.states)
        elif live.now is known:
            live.replace(loaded.states[0] if loaded.states else None)
        elif live.now and loaded.states and loaded.states[0].seq > live.now.seq:
            live.replace(loaded.states[0])
        live.owned = live.owned and live.now is before
        live.seed = loaded.seed or live.seed
        if loaded.texts is not None:
            live.texts = list({*live.texts, *loaded.texts})
        elif live.now is not before:
            live.texts = []
        live.stale = False
        if live.now is not None and loaded.states:
            self._on_moment(live.now)

    def _load(self, match_id: str, known: MatchState | None) -> Loaded:
        try:
            states = self._since(known) if known else None
            follows = states is not None
            if states is None:
                states = (
                    [match_state.head] if (match_state := self._store.log.load(match_id)) else []
                )
        except UnknownGame as error:
            raise Unsupported(f"The match's game is not installed here. {error}") from None
        if not states:
            return Loaded(states, follows)
        in_lobby = states[-1].header.status == MATCH_STATUS_LOBBY
        seed = b"" if follows else self._store.log.seed(match_id)
        return Loaded(states, follows, seed, self._store.texts.of(match_id) if in_lobby else None)

    def _since(self, known: MatchState) -> list[MatchState] | None:
        """The few moments after `known`. None if it is far behind, or no longer in the log."""
        entries = self._store.log.entries(known.match_id, known.seq - 1, RECENT)
        if not entries or entries[0].hash != known.entry.hash or len(entries) == RECENT:
            return None
        states = [known]
        for entry in entries[1:]:
            states.append(states[-1].after(entry))
        return states[1:]
