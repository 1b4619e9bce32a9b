"""The page of a stored match, as a history worker builds it."""

from turnlog.engine.words import Language, Reader, reading
from turnlog.server.history.reads import Export
from turnlog.server.history.stored_record import Ending, checked_record
from turnlog.store.store import Store
from turnlog.viewer.data import page_data
from turnlog.viewer.page import render

MOST_REFUSALS = 1000


def replay_page(
    store: Store, export: Export, ending: Ending, seat: int, with_refusals: bool, language: Language
) -> bytes:
    """A `seat` gets its own view and refusals alone, even once the record is open to all."""
    refusals = None
    if with_refusals:
        refusals = list(store.refusals.of(export.match_id, 0, MOST_REFUSALS).values())
    with reading(Reader(language)):
        record, verdict = checked_record(store, export, ending)
        return render(page_data(record, store.games, verdict, seat or export.viewer, refusals))
