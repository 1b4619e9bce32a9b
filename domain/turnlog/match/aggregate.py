"""The Match aggregate: one domain event for each entry, with `seq` as its version."""

from functools import partial
from typing import Self, cast

from eventsourcing.domain import BaseAggregate

from turnlog.engine.chance import Source, commitment, dice_key, draw
from turnlog.engine.game import AnyGame
from turnlog.match.gameplay.catalog import Catalog
from turnlog.match.model.actions import OPERATOR, Action
from turnlog.match.model.config import MatchConfig, new_config
from turnlog.match.model.entry import Entry
from turnlog.match.model.seating import as_in_lobby
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import millis, set_millis
from turnlog.match.rules import keyed
from turnlog.match.rules.draft import Draft
from turnlog.match.rules.judge import judge
from turnlog.match.signed.links import draws_with_link, draws_without_link
from turnlog.v1 import log_pb2 as log


class Match(BaseAggregate[str]):
    """Time and salt are always passed in, so the same actions give the same entries."""

    def __init__(self, match_state: MatchState, seed: bytes) -> None:
        self.head = match_state
        self.seed = seed
        """Stored apart from the log. Empty in a match that is only being read."""
        self._key = b""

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
        caller_role: log.CallerRole.ValueType = log.CALLER_ROLE_UNSPECIFIED,
    ) -> Self:
        config = new_config(game, wanted, opening or log.Opening(), commitment(seed))
        entry = Entry.seal(*first_entry(config, match_id, time, salt, "", caller_role))
        match = cls.at(MatchState.opening(Catalog([game]), entry), seed)
        match.pending_events.append(entry)
        return match

    @classmethod
    def at(cls, match_state: MatchState, seed: bytes = b"") -> Self:
        """A match that goes on from `match_state`, with nothing to save yet."""
        match = cls.__new__(cls)
        match.__base_init__(
            match_state.match_id, match_state.seq, match_state.first_entry.timestamp
        )
        cls.__init__(match, match_state, seed)
        return match

    def judge(self, action: Action, time: int, salt: bytes, source: Source | None = None) -> Draft:
        """What the action would append. Raises Refusal or Invalid, and changes nothing."""
        draft = Draft(self.head, action, time, salt, source or self.dice(action))
        judge(draft)
        draft.finish(self.seed)
        if action.signed is not None:
            keyed.settle(draft)
        return draft

    def append(self, action: Action, time: int, salt: bytes) -> MatchState:
        draft = self.judge(action, time, salt)
        entry = Entry.seal(draft.header, draft.body)
        self.accept(entry, draft)
        self.pending_events.append(entry)
        return self.head

    def accept(self, entry: Entry, draft: Draft) -> None:
        """Move on to an entry that says what `draft` does, without folding it a second time."""
        self.head = self.head.leading_to(entry, draft.state, draft.decisions)
        self.version = entry.seq

    def collect_entries(self) -> list[Entry]:
        """Take the entries that have not been saved yet."""
        entries = cast(list[Entry], self.pending_events[:])
        self.pending_events.clear()
        return entries

    def dice(self, action: Action | None = None) -> Source:
        """The draws of the next entry. Where seats have chains, they depend on its action."""
        head, key = self.head, self._key or self._dice_key()
        signing = head.signing
        if signing is None or not signing.closed_seq:
            return partial(draw, key)
        if action is not None and action.signed is not None and action.link:
            named, first = action.signed.seq, head.entry.body.draw_count
            return draws_with_link(
                key, signing, head.header, action.seat, action.link, named, first
            )
        return draws_without_link(key, signing, signing.dropped_seats if head.state is None else ())

    def _dice_key(self) -> bytes:
        """Contributions can change until the start, and so can the key."""
        given = (seat.entropy for seat in self.head.seats)
        key = dice_key(self.id, self.seed, as_in_lobby(given, self.head.config.dropped_seats, b""))
        if self.head.state is not None:
            self._key = key
        return key


def first_entry(
    config: MatchConfig,
    match_id: str,
    time: int,
    salt: bytes,
    request_id: str,
    caller_role: log.CallerRole.ValueType = log.CALLER_ROLE_UNSPECIFIED,
) -> tuple[log.Header, log.Body]:
    header = log.Header(
        match_id=match_id,
        seq=1,
        actor=log.Actor(kind=OPERATOR),
        status=log.MATCH_STATUS_LOBBY,
        created=config.created,
    )
    if config.general.records_callers:
        header.caller_role = caller_role
    set_millis(header.time, time)
    set_millis(header.due_time, time + millis(config.settings.lobby_timeout))
    opening = config.opening if config.opening.ByteSize() else None
    request_id = "" if config.general.omits_request_ids else request_id
    return header, log.Body(salt=salt, request_id=request_id, opening=opening)
