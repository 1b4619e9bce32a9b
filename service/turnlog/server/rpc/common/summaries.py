"""The Match message: the log's public facts, joined to the erasable names."""

from collections.abc import Iterable, Sequence

from turnlog.match.gameplay.results import team_messages
from turnlog.match.model.entry import OVER
from turnlog.match.model.erasable import Text, TextKind, add_texts
from turnlog.match.model.seating import empty_seats, seat_results
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import timestamp
from turnlog.server.auth.access import STAFF
from turnlog.server.auth.tokens import Caller
from turnlog.server.node import Node
from turnlog.store.projections.listing import summarise
from turnlog.store.store import Store
from turnlog.v1.admin_service_pb2 import ROLE_SEAT
from turnlog.v1.log_pb2 import MATCH_STATUS_ABORTED, MATCH_STATUS_PAUSED, Result
from turnlog.v1.match_pb2 import Match

LOBBY_ENTRIES = 32
"""How far beyond the last player's arrival the start is looked for."""


def readable(texts: Iterable[Text], caller: Caller, seq: int) -> list[Text]:
    """The texts up to an entry that the caller may read. Labels are for the operator's side, and
    notes and subjects for the players too. A spectator's link may be public."""
    if caller.role in STAFF:
        hidden: tuple[TextKind, ...] = ()
    elif caller.role == ROLE_SEAT:
        hidden = (TextKind.LABEL,)
    else:
        hidden = (TextKind.LABEL, TextKind.NOTE, TextKind.CALLER)
    return [text for text in texts if text.seq <= seq and text.kind not in hidden]


def complete(store: Store, match: Match, texts: Sequence[Text], caller: Caller) -> Match:
    """Add what a summary is stored without. It may block."""
    texts = readable(texts, caller, match.seq)
    add_texts(match, texts)
    match.namespace = store.namespaces.shown_for(match.match_id)
    match.note = standing_note(store, match.match_id, match.seq, match.status, texts)
    if match.HasField("result"):
        add_seat_results(store, match.result, match)
    return match


def standing_note(store: Store, match_id: str, seq: int, status: int, texts: Iterable[Text]) -> str:
    """The note of the entry that ended the match, or of the pause that it is in. It may block."""
    notes = [text for text in texts if text.kind is TextKind.NOTE and text.seq <= seq]
    if not notes or status not in (*OVER, MATCH_STATUS_PAUSED):
        return ""
    at, note = notes[-1].seq, notes[-1].value
    if status in OVER:
        return note if at == seq else ""
    while at < seq:
        later = store.log.entries(match_id, at, min(seq - at, 16))
        if not later or any(entry.header.status != MATCH_STATUS_PAUSED for entry in later):
            return ""
        at = later[-1].seq
    return note


def add_seat_results(store: Store, result: Result, match: Match) -> None:
    """Under version 1 of the general rules, the entries do not hold them. It may block."""
    if result.seats or empty_seats(tuple(match.seats)):
        return
    if match.status == MATCH_STATUS_ABORTED:
        last_seated = max(seat.player_seq for seat in match.seats)
        following = store.log.entries(match.match_id, last_seated, LOBBY_ENTRIES)
        if not any(entry.header.HasField("started") for entry in following):
            return
    result.seats.extend(seat_results(match.seats))


async def match_at(node: Node, caller: Caller, match_state: MatchState) -> Match:
    config, store = match_state.config, node.store
    match = Match(
        game=config.settings.game,
        create_time=timestamp(match_state.first_entry.time),
        terms=config.created,
        dropped_seats=config.dropped_seats,
        teams=team_messages(config.teams),
    )
    summarise(match, match_state.header, match_state.seats)
    if match_state.pause is not None and match_state.pause.after_restore:
        match.restore_pause.CopyFrom(match_state.pause)
    return await node.threads.quick(
        lambda: complete(store, match, store.texts.of(match.match_id), caller)
    )
