"""ReadLog: the headers of all matches, in the log's order."""

import asyncio
import re
import time
from bisect import bisect_left
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache

from turnlog.engine import SPECTATOR, require
from turnlog.engine.game import AnyGame
from turnlog.failures import Failure, shutting_down
from turnlog.match.gameplay.versions import game_rules
from turnlog.match.model.erasable import add_texts
from turnlog.match.model.seating import as_in_lobby
from turnlog.match.model.times import SECOND, millis
from turnlog.match.sight import visible_events
from turnlog.server.auth import access
from turnlog.server.auth.tokens import Caller
from turnlog.server.rpc import checks
from turnlog.server.rpc.audit.notices import notices_of
from turnlog.server.rpc.common.paging import fitting, make_token, read_token
from turnlog.server.rpc.common.summaries import add_seat_results
from turnlog.server.rpc.servicer import Servicer, Stalled, rpc, too_slow
from turnlog.store.archive.errors import MatchDeleted
from turnlog.store.archive.packing import is_stand_in, stand_in
from turnlog.store.namespaces import tag_for, tag_in
from turnlog.store.rows import Logged
from turnlog.store.whole_log import WholeLog
from turnlog.v1 import audit_service_pb2 as pb
from turnlog.v1.errors_pb2 import ERROR_REASON_CURSOR_LOST, ERROR_REASON_STORE_UNAVAILABLE
from turnlog.v1.log_pb2 import MATCH_STATUS_LOBBY
from turnlog.v1.match_pb2 import Match

PAGE = 500
SCOPE = b"log"
DISORDER = 60 * SECOND
"""How far the times of different matches' entries may be out of the log's order."""

Read = Callable[[int, int], list[Logged] | None]


def _without_content(logged: Logged) -> Logged:
    """An entry of a deleted match, whose row may not have gone yet."""
    position, entry = logged
    if entry.header.HasField("deleted"):
        return logged
    return Logged(position, stand_in(entry.header, entry.hash))


def cursor_of(logged: Logged) -> str:
    return make_token(SCOPE, logged.position, f"{_mark(logged)} {logged.entry.time}")


def _mark(logged: Logged) -> str:
    return logged.entry.hash[:12].hex()


class FeedServicer(Servicer):
    @cached_property
    def _rules_of(self) -> Callable[[str], AnyGame]:
        return lru_cache(maxsize=self.node.settings.live_matches)(self._read_rules)

    @rpc("ReadLog", access.STAFF)
    async def read_log(
        self, caller: Caller, request: pb.ReadLogRequest
    ) -> AsyncIterator[pb.ReadLogResponse]:
        follower, cursor = self.node.follower, request.cursor
        tag = tag_for(access.namespace_for(caller, request.namespace))
        checks.checked_labels(request.labels)
        request.game = request.game and self.store.games[request.game].id
        require(
            not (request.from_now and request.HasField("start_time")),
            "from_now",
            "cannot be set together with start_time",
        )
        since = checks.checked_time(request.start_time, "start_time")
        await follower.catch_up()
        if not cursor and request.from_now:
            cursor = await self.threads.slow(self._cursor_at, follower.position)
        elif not cursor and since:
            cursor = await self.threads.slow(self._cursor_before, since - DISORDER)
        # Every result stays in the database.
        read = self.store.log.read if request.results_only else WholeLog(self.store.log, tag).step
        announced, last_sent = False, time.monotonic()
        while True:
            if self.referee.closed.is_set():
                raise shutting_down()
            # Items are joined to the listing, so the feed goes no further than the listing has.
            end = follower.position
            response = await self.threads.slow(self._page, read, cursor, end, tag, request)
            silence = time.monotonic() - last_sent
            heartbeat_in = self.node.settings.heartbeat_seconds - silence
            if response.items or heartbeat_in <= 0 or (response.caught_up and not announced):
                try:
                    yield response
                except Stalled:
                    raise too_slow(cursor=cursor) from None
                announced, last_sent = response.caught_up, time.monotonic()
                heartbeat_in = self.node.settings.heartbeat_seconds
            cursor = response.cursor
            if response.caught_up and not request.follow:
                return
            if response.caught_up and follower.position == end and not self.referee.closed.is_set():
                with suppress(TimeoutError):
                    async with asyncio.timeout(heartbeat_in):
                        await follower.advanced()

    def _page(
        self, read: Read, cursor: str, end: int, tag: str | None, request: pb.ReadLogRequest
    ) -> pb.ReadLogResponse:
        """It is empty while the archive is being read, or if a match was deleted under it."""
        with suppress(MatchDeleted):
            if (run := self._after(read, cursor)) is not None:
                run = [logged for logged in run if logged.position <= end]
                return self._page_of(run, cursor, end, tag, request)
        return pb.ReadLogResponse(cursor=cursor)

    def _page_of(
        self, run: list[Logged], cursor: str, end: int, tag: str | None, request: pb.ReadLogRequest
    ) -> pb.ReadLogResponse:
        wanted = [
            logged
            for logged in run
            if tag in (None, tag_in(logged.entry.originator_id))
            and (logged.entry.header.HasField("result") or not request.results_only)
            and logged.entry.time >= millis(request.start_time)
        ]
        matches, deleted = self._matches(wanted, request)
        wanted = [
            _without_content(logged) if logged.entry.originator_id in deleted else logged
            for logged in wanted
            if logged.entry.originator_id in matches
        ]
        wanted = [x for x in wanted if request.with_bytes or not is_stand_in(x.entry)]
        every = (self._item(x, matches[x.entry.originator_id], request) for x in wanted)
        left = self._with_notices(every, run, matches) if request.notices_only else every
        items = fitting(left)
        if next(left, None) is not None:
            return pb.ReadLogResponse(items=items, cursor=items[-1].cursor)
        cursor = cursor_of(run[-1]) if run else cursor
        caught_up = not run or run[-1].position == end
        return pb.ReadLogResponse(items=items, cursor=cursor, caught_up=caught_up)

    def _with_notices(
        self, items: Iterable[pb.LogItem], run: Sequence[Logged], matches: dict[str, Match]
    ) -> Iterator[pb.LogItem]:
        entries = {(entry.originator_id, entry.seq): entry for _, entry in run}
        for item in items:
            match_id, seq = item.header.match_id, item.header.seq
            if item.header.status != MATCH_STATUS_LOBBY and matches[match_id].seq:
                before = (
                    entries.get((match_id, seq - 1))
                    or self.store.log.entries(match_id, seq - 2, 1)[0]
                )
                seats = matches[match_id].seats
                item.notices.extend(
                    notices_of(entries[match_id, seq], before.header, item.player_ids, seats)
                )
                if item.notices:
                    yield item

    def _matches(
        self, run: Sequence[Logged], request: pb.ReadLogRequest
    ) -> tuple[dict[str, Match], set[str]]:
        """Those that pass the filters, as they stand now. And the ids of the deleted ones."""
        latest = {logged.entry.originator_id: logged.entry for logged in run}
        summaries, deleted = self.store.listing.summaries(list(latest)), set[str]()
        for match_id, entry in latest.items():
            unlisted = Match(match_id=match_id, game=entry.header.deleted.game)
            if summaries.setdefault(match_id, unlisted).seq >= entry.seq:
                continue
            if is_stand_in(entry) or self.store.archive.remains(match_id):
                deleted.add(match_id)
            elif request.game or request.with_seats or request.notices_only:
                # Plain headers still go out, for an audit, but nothing is filtered by a guess.
                message = "The listing is behind the log, as it is during a rebuild. Try again."
                raise Failure(ERROR_REASON_STORE_UNAVAILABLE, message)
        matches = [match for match in summaries.values() if request.game in ("", match.game)]
        texts = self.store.texts.of_many([match.match_id for match in matches])
        for match in matches:
            add_texts(match, texts[match.match_id])
            match.namespace = self.store.namespaces.shown_for(match.match_id)
        labels = request.labels.items()
        found = {m.match_id: m for m in matches if all(m.labels.get(k) == v for k, v in labels)}
        return found, deleted

    def _item(self, logged: Logged, match: Match, request: pb.ReadLogRequest) -> pb.LogItem:
        entry, header = logged.entry, logged.entry.header
        item = pb.LogItem(header=header, hash=entry.hash, cursor=cursor_of(logged))
        item.game, item.namespace = match.game, match.namespace
        players = (seat.player_id if seat.player_seq <= entry.seq else "" for seat in match.seats)
        dropped = match.dropped_seats if header.status == MATCH_STATUS_LOBBY else ()
        item.player_ids.extend(as_in_lobby(players, dropped, ""))
        if request.with_bytes:
            item.header_bytes = entry.header_bytes
        if request.with_labels:
            item.labels.update(match.labels)
        if request.with_events and (events := entry.body.events):
            item.events.extend(visible_events(self._rules_of(match.match_id), events, SPECTATOR))
        if header.HasField("result") and match.seats:
            item.result.CopyFrom(header.result)
            add_seat_results(self.store, item.result, match)
            item.seats.extend(match.seats if request.with_seats else ())
        return item

    def _read_rules(self, match_id: str) -> AnyGame:
        """What is secret depends on the version of the rules."""
        created = self.store.log.entries(match_id, 0, 1)[0].header.created
        return game_rules(self.store.games[created.game], created.rules_version)

    def _after(self, read: Read, cursor: str) -> list[Logged] | None:
        position, name = read_token(SCOPE, cursor, "cursor") if cursor else (0, "")
        if not position:
            return read(0, PAGE)
        mark, _, time = name.partition(" ")
        if (run := read(position - 1, PAGE + 1)) is None:
            return None
        if run and (run[0].position, _mark(run[0])) == (position, mark):
            return run[1:]
        if not re.fullmatch("[0-9a-f]{24}", mark) or not self.store.holds(
            position, bytes.fromhex(mark)
        ):
            # What a restore kept is older than the lost entry, and what came since is newer.
            lost_at = int(time) + 1 if time.isdecimal() else self.referee.uptime.restored
            message = (
                "The log does not hold the entry that the cursor names. If the database was "
                "restored from a backup, go on from `resume_cursor`."
            )
            raise Failure(
                ERROR_REASON_CURSOR_LOST, message, resume_cursor=self._cursor_before(lost_at)
            )
        return run

    def _cursor_at(self, position: int) -> str:
        if not position:
            return make_token(SCOPE, 0)
        return cursor_of(self.store.log.read(position - 1, 1)[0])

    def _cursor_before(self, time: int) -> str:
        """The cursor of the last entry that is older than a time."""
        log = self.store.log
        positions = range(log.last_position())
        return self._cursor_at(
            bisect_left(positions, time, key=lambda after: log.read(after, 1)[0].entry.time)
        )
