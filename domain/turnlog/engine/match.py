"""The Match aggregate: one domain event for each entry, with `seq` as its version."""

from functools import partial
from typing import Self, cast

from eventsourcing.domain import BaseAggregate

from turnlog.engine.acts import OPERATOR, Act
from turnlog.engine.catalog import Catalog
from turnlog.engine.chance import Source, commitment, dice_key, draw
from turnlog.engine.draft import Draft
from turnlog.engine.entry import Entry
from turnlog.engine.game import AnyGame
from turnlog.engine.judge import judge
from turnlog.engine.moment import Moment
from turnlog.engine.terms import Terms, new_terms
from turnlog.engine.times import millis, set_millis
from turnlog.v1 import log_pb2 as log


class Match(BaseAggregate[str]):
    """Time and salt are always passed in, so the same acts give the same entries."""

    def __init__(self, moment: Moment, seed: bytes) -> None:
        self.now = moment
        self.seed = seed
        """Stored apart from the log. Empty in a match that is only being read."""
        self._source: Source | None = None

    @classmethod
    def create(
        cls,
        game: AnyGame,
        match_id: str,
        wanted: log.Created,
        *,
        seed: bytes,
        time: int,
        salt: bytes,
        opening: log.Opening | None = None,
        request_id: str = "",
    ) -> Self:
        terms = new_terms(game, wanted, opening or log.Opening(), commitment(seed))
        entry = Entry.seal(*first_entry(terms, match_id, time, salt, request_id))
        match = cls.at(Moment.opening(Catalog([game]), entry), seed)
        match.pending_events.append(entry)
        return match

    @classmethod
    def at(cls, moment: Moment, seed: bytes = b"") -> Self:
        """A match that goes on from `moment`, with nothing to save yet."""
        match = cls.__new__(cls)
        match.__base_init__(moment.match_id, moment.seq, moment.origin.timestamp)
        cls.__init__(match, moment, seed)
        return match

    def judge(self, act: Act, time: int, salt: bytes, source: Source | None = None) -> Draft:
        """What the act would append. Raises Refusal or Invalid, and changes nothing."""
        draft = Draft(self.now, act, time, salt, source or self.dice())
        judge(draft)
        draft.finish(self.seed)
        return draft

    def append(self, act: Act, time: int, salt: bytes) -> Moment:
        draft = self.judge(act, time, salt)
        entry = Entry.seal(draft.header, draft.body)
        self.accept(entry, draft)
        self.pending_events.append(entry)
        return self.now

    def accept(self, entry: Entry, draft: Draft) -> None:
        """Move on to an entry that says what `draft` does, without folding it a second time."""
        self.now = self.now.leading_to(entry, draft.state, draft.asks)
        self.version = entry.seq

    def collect_entries(self) -> list[Entry]:
        """Take the entries that have not been saved yet."""
        entries = cast(list[Entry], self.pending_events[:])
        self.pending_events.clear()
        return entries

    def dice(self) -> Source:
        """The match's draws. Contributions can change until the start, and so can the key."""
        if self._source is not None:
            return self._source
        key = dice_key(self.id, self.seed, (seat.entropy for seat in self.now.seats))
        source = partial(draw, key)
        if self.now.state is not None:
            self._source = source
        return source


def first_entry(
    terms: Terms, match_id: str, time: int, salt: bytes, request_id: str
) -> tuple[log.Header, log.Body]:
    header = log.Header(
        match_id=match_id,
        seq=1,
        actor=log.Actor(kind=OPERATOR),
        status=log.MATCH_STATUS_LOBBY,
        created=terms.created,
    )
    set_millis(header.time, time)
    set_millis(header.due_time, time + millis(terms.brief.lobby_timeout))
    opening = terms.opening if terms.opening.ByteSize() else None
    return header, log.Body(salt=salt, request_id=request_id, opening=opening)
