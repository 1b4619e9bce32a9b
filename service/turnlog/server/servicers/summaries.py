"""The Match message: the log's public facts, joined to the erasable names."""

from collections.abc import Iterable

from turnlog.match.model.erasable import Text, TextKind
from turnlog.match.model.state import MatchState
from turnlog.match.model.times import timestamp
from turnlog.server.auth.access import STAFF
from turnlog.server.auth.tokens import Caller
from turnlog.server.node import Node
from turnlog.store.projections.listing import summarise
from turnlog.v1.match_pb2 import Match


def readable(texts: Iterable[Text], caller: Caller, seq: int) -> list[Text]:
    """The texts up to an entry that the caller may read. Labels are for the operator's side."""
    sees_labels = caller.role in STAFF
    return [t for t in texts if t.seq <= seq and (sees_labels or t.kind is not TextKind.LABEL)]


def add_names(match: Match, texts: Iterable[Text], caller: Caller) -> Match:
    seats = {seat.player_seq: seat for seat in match.seats}
    for text in readable(texts, caller, match.seq):
        if text.kind is TextKind.LABEL:
            key, _, value = text.value.partition("=")
            match.labels[key] = value
        elif text.kind is TextKind.PLAYER_ID and text.seq in seats:
            seats[text.seq].player_id = text.value
        elif text.kind is TextKind.NOTE and text.seq == match.seq and match.HasField("result"):
            match.note = text.value
    return match


async def match_at(node: Node, caller: Caller, match_state: MatchState) -> Match:
    created = match_state.config.created
    match = Match(
        game=created.game, create_time=timestamp(match_state.first_entry.time), terms=created
    )
    texts = await node.threads.quick(node.store.texts.of, match_state.match_id)
    return add_names(summarise(match, match_state.header, match_state.seats), texts, caller)
