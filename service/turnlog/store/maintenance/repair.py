"""Finds damage in all that follows from the log, and makes it afresh."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from eventsourcing.persistence import PersistenceError
from google.protobuf.message import DecodeError

from turnlog.audit.transparency.merkle import Frontier
from turnlog.audit.verify.whole_log import Checked, Claim, Progress, Spread
from turnlog.engine import Invalid
from turnlog.engine.errors import GameFault, Unsupported
from turnlog.match.model.entry import Entry
from turnlog.match.model.state import MatchState
from turnlog.store.archive.errors import MatchDeleted
from turnlog.store.snapshots import WITHOUT_DIGEST, Snapshot
from turnlog.store.store import BATCH, Store
from turnlog.store.whole_log import WholeLog
from turnlog.v1.log_pb2 import Paused

DERIVED = ("tracking", "listing", "tree_tiles", "snapshots")
"""In the order in which the follower locks them."""
MATCHES_IN_A_PAGE = 100


def damage_in(
    store: Store, progress: Progress, spread: Spread, *, with_matches: bool
) -> Iterator[str]:
    """The store may be served meanwhile. Checking each match needs a log that is sound."""
    if broken := [table for table in DERIVED if not store.database.is_intact(table)]:
        yield from (f"The table {table} has a damaged page or index." for table in broken)
        return
    for level, number in store.tree.damaged_tiles(store.positions):
        yield f"Tile {number:,} of the tree's level {level} is damaged."
    if not with_matches:
        return
    if not store.tree.ends_where_tracked(store.positions):
        yield "The tree does not end at the place in the log that it claims to have reached."
    if store.database.tracked(store.listing.name) > store.log.last_position():
        yield "The listing claims to have reached a place beyond the end of the log."
    for [match_id] in store.database.read(
        "SELECT match_id FROM listing WHERE NOT EXISTS"
        " (SELECT 1 FROM seeds WHERE seeds.match_id = listing.match_id)"
    ):
        yield f"The listing has a row for {match_id!r}, which is no match."
    done = 0
    [(total,)] = store.database.read("SELECT count(*) FROM seeds")
    for amount, findings in spread(_check_page, _pages_of_ids(store)):
        yield from findings
        progress("Checking snapshots and the listing", done := done + amount, total)


def _pages_of_ids(store: Store) -> Iterator[list[str]]:
    after = ""
    while page := store.log.seeded_matches(after, MATCHES_IN_A_PAGE):
        after = page[-1]
        yield page


def _check_page(store: Store, page: list[str]) -> Checked:
    findings: list[str] = []
    for match_id in page:
        with suppress(MatchDeleted):
            findings += (f"Match {match_id}: {each}" for each in _damage_to(store, match_id))
    return Checked(len(page), findings)


def _damage_to(store: Store, match_id: str) -> Iterator[str]:
    # What is derived is read before the log, so that it cannot be ahead of the entries.
    listed = store.database.tracked(store.listing.name)
    rows = store.database.read(
        "SELECT originator_version, state FROM snapshots WHERE originator_id = ?", [match_id]
    )
    snapshots = {seq: Snapshot(match_id, seq, state) for seq, state in rows}
    entries = store.log.entries(match_id)
    if not _is_listed_rightly(store, entries, listed):
        yield "its row in the listing is wrong."
    folded = None
    for entry in entries[: max(snapshots, default=0)]:
        folded = folded.after(entry) if folded else MatchState.opening(store.games, entry)
        if entry.seq in snapshots and _is_snapshot_of(folded, snapshots[entry.seq], store):
            del snapshots[entry.seq]
    for seq in sorted(snapshots):
        yield f"its snapshot at entry {seq} does not agree with the log."


def _is_listed_rightly(store: Store, entries: Sequence[Entry], listed: int) -> bool:
    """The row must stand for every entry up to the position `listed`, and for none that the
    listing has yet to reach."""
    match_id = entries[0].originator_id
    try:
        seq = store.listing.agrees_with([entry.header for entry in entries])
    except DecodeError:
        return False
    if seq is None:
        return False
    if seq > len(entries):
        later = store.log.entries(match_id)
        return seq <= len(later) and _is_listed_rightly(store, later, listed)

    def is_within(seq: int, position: int) -> bool:
        return 0 < (store.positions.of(match_id, seq) or 0) <= position

    if seq < len(entries) and is_within(seq + 1, listed):
        return not seq and store.archive.remains(match_id) is not None  # It was just deleted.
    return not seq or is_within(seq, store.database.tracked(store.listing.name))


def _is_snapshot_of(folded: MatchState, snapshot: Snapshot, store: Store) -> bool:
    """One of format 1, which has no digest, is checked too."""
    if not (snapshot.state.startswith(WITHOUT_DIGEST) or snapshot.is_sound(folded.entry.hash)):
        return False
    try:
        restored = snapshot.restore(store.games)
        if snapshot.state.startswith(WITHOUT_DIGEST):
            for stored, true in zip(restored.seats, folded.seats, strict=False):
                stored.timed_out = true.timed_out  # Format 1 lacks it.
        # One of format 2, or one that goes on from it, knows these only on the safe side.
        moves = zip(restored.last_move_seqs, folded.last_move_seqs, strict=False)
        if all(true <= stored <= folded.seq for stored, true in moves):
            restored.last_move_seqs = folded.last_move_seqs
        if restored.pause == Paused(by_staff=True) and folded.pause == Paused():
            restored.pause = folded.pause
        if len(restored.undoable) != len(folded.undoable):
            return False
        restored.undoable = tuple(
            stored if stored.events else stored._replace(events=true.events)
            for stored, true in zip(restored.undoable, folded.undoable, strict=True)
        )
        return Snapshot.of(restored) == Snapshot.of(folded)
    except (DecodeError, GameFault, Invalid, LookupError, Unsupported):
        return False


class Comparison(NamedTuple):
    broken: list[Claim]
    """The checkpoints that the log does not extend."""
    is_in_doubt: bool
    """Whether the stored tree and the log differ where no checkpoint says which is right."""


def compare_log(store: Store, kept: Sequence[Claim], progress: Progress) -> Comparison:
    """The tree is evidence of what the log held. This says what a rebuild would destroy of it."""
    vouched_for = max((claim.size for claim in kept), default=0)
    leaves, goal = _readable_leaves(store), store.log.last_position()
    frontier, position, is_in_doubt = Frontier(), 0, False
    broken = [claim for claim in kept if claim.size]
    next_leaf = next(leaves, None)  # This fixes the tree's size, before the log is read.
    whole_log = WholeLog(store.log)
    while batch := whole_log.read(position, BATCH):
        for _, entry in batch:
            frontier.append(entry.hash)
            is_in_doubt |= next_leaf not in (None, entry.hash) and frontier.size > vouched_for
            broken = [c for c in broken if c.size != frontier.size or c.root != frontier.root]
            next_leaf = next(leaves, None)
        position = batch[-1].position
        progress("Reading the log", position, goal)
    return Comparison(broken, is_in_doubt or next_leaf is not None)


def _readable_leaves(store: Store) -> Iterator[bytes]:
    with suppress(PersistenceError):
        yield from store.tree.leaves(store.tree.size())


def rebuild(store: Store, progress: Progress) -> None:
    """Snapshots come back as matches are loaded."""
    store.database.empty(DERIVED)
    store.database.sequence()
    goal = store.log.last_position()
    while (reached := store.project()) < goal:
        progress("Rebuilding", reached, goal)
