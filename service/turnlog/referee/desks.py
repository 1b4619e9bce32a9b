"""The bounded cache of live matches, and how a match gets into it."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from turnlog.engine.catalog import UnknownGame
from turnlog.engine.errors import Unsupported
from turnlog.engine.moment import Moment
from turnlog.engine.texts import Text
from turnlog.referee.desk import RECENT, Desk
from turnlog.referee.threads import Threads
from turnlog.store.store import Store
from turnlog.v1.log_pb2 import MATCH_STATUS_LOBBY


class Loaded(NamedTuple):
    moments: list[Moment]
    """Those after the desk's own if `follows`; otherwise only the latest, or none."""
    follows: bool
    seed: bytes = b""
    texts: list[Text] | None = None


class Desks:
    def __init__(
        self, store: Store, threads: Threads, capacity: int, on_moment: Callable[[Moment], None]
    ) -> None:
        self._store = store
        self._threads = threads
        self._capacity = capacity
        self._on_moment = on_moment
        self._desks: OrderedDict[str, Desk] = OrderedDict()
        self.hits = self.misses = 0

    def __iter__(self) -> Iterator[Desk]:
        return iter(list(self._desks.values()))

    def __len__(self) -> int:
        return len(self._desks)

    def peek(self, match_id: str) -> Desk | None:
        return self._desks.get(match_id)

    def get(self, match_id: str) -> Desk:
        """The match's desk. A new one is stale until `refresh` has loaded it."""
        desk = self._desks.get(match_id)
        if desk is None:
            self.misses += 1
            self._make_room()
            desk = self._desks[match_id] = Desk(match_id)
        else:
            self.hits += 1
            self._desks.move_to_end(match_id)
        return desk

    def _make_room(self) -> None:
        """Desks in use stay. Their number is bounded by the limits on jobs and streams."""
        for _ in range(min(len(self._desks), 32)):
            if len(self._desks) < self._capacity:
                return
            match_id, desk = next(iter(self._desks.items()))
            if desk.is_idle:
                del self._desks[match_id]
            else:
                self._desks.move_to_end(match_id)

    def release(self, desk: Desk) -> None:
        """Forget a desk that holds no match, so that asking for nonsense evicts nothing more."""
        if desk.now is None and desk.is_idle and self._desks.get(desk.match_id) is desk:
            del self._desks[desk.match_id]

    async def refresh(self, desk: Desk) -> None:
        """Bring a desk up to what the database held when this was called."""
        if desk.loading is not None and self._store.database.shared:
            # That load may have read the database before this caller's request arrived.
            await asyncio.wait([desk.loading])
        if desk.loading is None:
            desk.loading = asyncio.create_task(self._refresh(desk))
        await asyncio.shield(desk.loading)

    async def _refresh(self, desk: Desk) -> None:
        known = desk.now
        try:
            loaded = await self._threads.quick(self._load, desk.match_id, known)
        finally:
            desk.loading = None
        before = desk.now
        if loaded.follows:
            desk.advance(loaded.moments)
        elif desk.now is known:
            desk.replace(loaded.moments[0] if loaded.moments else None)
        elif desk.now and loaded.moments and loaded.moments[0].seq > desk.now.seq:
            desk.replace(loaded.moments[0])
        desk.owned = desk.owned and desk.now is before
        desk.seed = loaded.seed or desk.seed
        if loaded.texts is not None:
            desk.texts = list({*desk.texts, *loaded.texts})
        elif desk.now is not before:
            desk.texts = []
        desk.stale = False
        if desk.now is not None and loaded.moments:
            self._on_moment(desk.now)

    def _load(self, match_id: str, known: Moment | None) -> Loaded:
        try:
            moments = self._since(known) if known else None
            follows = moments is not None
            if moments is None:
                moments = [moment] if (moment := self._store.log.moment(match_id)) else []
        except UnknownGame as error:
            raise Unsupported(f"The match's game is not installed here. {error}") from None
        if not moments:
            return Loaded(moments, follows)
        in_lobby = moments[-1].header.status == MATCH_STATUS_LOBBY
        seed = b"" if follows else self._store.log.seed(match_id)
        return Loaded(moments, follows, seed, self._store.texts.of(match_id) if in_lobby else None)

    def _since(self, known: Moment) -> list[Moment] | None:
        """The few moments after `known`. None if it is far behind, or no longer in the log."""
        entries = self._store.log.entries(known.match_id, known.seq - 1, RECENT)
        if not entries or entries[0].hash != known.entry.hash or len(entries) == RECENT:
            return None
        moments = [known]
        for entry in entries[1:]:
            moments.append(moments[-1].after(entry))
        return moments[1:]
