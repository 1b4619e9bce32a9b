"""The bounded cache of live matches, and how a match gets into it."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from eventsourcing.persistence import OperationalError

from turnlog.admission.shares import Share, current_share
from turnlog.engine.errors import Unsupported
from turnlog.failures import Overrun, as_failure
from turnlog.match.gameplay.catalog import UnknownGame
from turnlog.match.model.erasable import TextKind
from turnlog.match.model.state import MatchState
from turnlog.referee.live_match import RECENT, LiveMatch, Loaded
from turnlog.referee.threads import Threads
from turnlog.store.archive.errors import ArchiveError, MatchDeleted
from turnlog.store.store import Store

MATCHES_IN_A_READ = 8


class Read(NamedTuple):
    matches: list[LiveMatch]
    task: asyncio.Task[dict[LiveMatch, Exception]]


class MatchCache:
    def __init__(self, store: Store, threads: Threads, capacity: int) -> None:
        self._store = store
        self._threads = threads
        self._capacity = capacity
        self._matches: OrderedDict[str, LiveMatch] = OrderedDict()
        self._reads: dict[LiveMatch, Read] = {}
        self._unbegun: dict[Share | None, Read] = {}
        self.on_head: list[Callable[[MatchState], None]] = []
        """Told each match's latest state when it changes here, or is loaded."""
        self.on_history_changed: Callable[[], None] = lambda: None
        """Told when a match in memory could not be continued from the log, as after a roll-back."""
        self.hits = self.misses = 0

    def __iter__(self) -> Iterator[LiveMatch]:
        return iter(list(self._matches.values()))

    def __len__(self) -> int:
        return len(self._matches)

    def peek(self, match_id: str) -> LiveMatch | None:
        return self._matches.get(match_id)

    def get(self, match_id: str) -> LiveMatch:
        """A match that was not in the cache is stale until `refresh` has loaded it."""
        live = self._matches.get(match_id)
        if live is None:
            self.misses += 1
            self._make_room()
            live = self._matches[match_id] = LiveMatch(match_id)
        else:
            self.hits += 1
            self._matches.move_to_end(match_id)
        return live

    def release(self, live: LiveMatch) -> None:
        """Forget an id that names no match, so that asking for nonsense evicts nothing more."""
        if live.head is None and not live.in_use and self._matches.get(live.match_id) is live:
            del self._matches[live.match_id]

    def announce(self, live: LiveMatch) -> None:
        if (head := live.head) is not None:
            for listener in self.on_head:
                listener(head)

    async def refresh(self, live: LiveMatch) -> None:
        """Bring a match up to what the database held when this was called."""
        if live in self._reads and self._store.database.shared:
            # That read may have been made before this caller's request arrived.
            await asyncio.wait([self._reads[live].task])
        if live not in self._reads:
            self._join_read(live)
        if error := (await asyncio.shield(self._reads[live].task)).get(live):
            raise error

    def _join_read(self, live: LiveMatch) -> None:
        """The matches that one caller asks for in one pass of the loop share a thread's call."""
        share = current_share.get()
        read = self._unbegun.get(share)
        if read is None or len(read.matches) == MATCHES_IN_A_READ:
            matches: list[LiveMatch] = []
            read = self._unbegun[share] = Read(matches, asyncio.create_task(self._read(matches)))
        read.matches.append(live)
        self._reads[live] = read
        live.begin_read()

    def _make_room(self) -> None:
        """Matches in use stay. Their number is bounded by the limits on jobs and streams."""
        for _ in range(min(len(self._matches), 32)):
            if len(self._matches) < self._capacity:
                return
            match_id, live = next(iter(self._matches.items()))
            if live.in_use:
                self._matches.move_to_end(match_id)
            else:
                del self._matches[match_id]

    async def _read(self, matches: list[LiveMatch]) -> dict[LiveMatch, Exception]:
        """Returns the errors of those that could not be read."""
        self._unbegun.pop(current_share.get(), None)
        found: dict[LiveMatch, Loaded] = {}
        try:
            found, errors = await self._threads.quick(self._load_each, {m: m.head for m in matches})
        finally:
            for live in matches:
                del self._reads[live]
                live.end_read(found.get(live))
        for live, loaded in found.items():
            if loaded.base is not None and not loaded.follows:
                self.on_history_changed()
            if loaded.states:
                self.announce(live)
        return errors

    def _load_each(
        self, bases: dict[LiveMatch, MatchState | None]
    ) -> tuple[dict[LiveMatch, Loaded], dict[LiveMatch, Exception]]:
        found, errors = {}, dict[LiveMatch, Exception]()
        for live, base in bases.items():
            try:
                found[live] = self._load(live.match_id, base)
            except UnknownGame as error:
                errors[live] = Unsupported(f"The match's game is not installed here. {error}")
            except Overrun as overrun:
                errors[live] = overrun.failure()
            except (MatchDeleted, ArchiveError) as error:
                errors[live] = as_failure(error)
            except OperationalError as error:  # The others would each wait as long, to no end.
                return found, {each: errors.get(each, error) for each in bases if each not in found}
            except Exception as error:
                errors[live] = error
        return found, errors

    def _load(self, match_id: str, base: MatchState | None) -> Loaded:
        states, seed = self._since(base) if base else None, b""
        follows = states is not None
        if states is None:
            match = self._store.log.load(match_id)
            states, seed = ([match.head], match.seed) if match else ([], b"")
        players = []
        if states and (not follows or base is None or base.state is None):
            players = [t for t in self._store.texts.of(match_id) if t.kind is TextKind.PLAYER_ID]
        return Loaded(base, states, follows, seed, players)

    def _since(self, base: MatchState) -> list[MatchState] | None:
        """The few states after `base`. None if it is far behind, or no longer in the log."""
        entries = self._store.log.entries(base.match_id, base.seq - 1, RECENT)
        if not entries or entries[0].hash != base.entry.hash or len(entries) == RECENT:
            return None
        states = [base]
        for entry in entries[1:]:
            states.append(states[-1].after(entry))
        return states[1:]
