"""Everything that a page holds. What a viewer may not see is left out here, not hidden later."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

from turnlog.audit.record import Record
from turnlog.audit.replay import frames_for_each, require_viewer, viewers_of
from turnlog.engine import Invalid
from turnlog.engine.catalog import Catalog
from turnlog.engine.drawing import seat_colour
from turnlog.engine.entry import OVER
from turnlog.engine.errors import GameFault
from turnlog.engine.moment import Moment
from turnlog.engine.narration import tell_result
from turnlog.engine.rulebook import GENERAL
from turnlog.engine.terms import Terms
from turnlog.engine.texts import TextKind
from turnlog.engine.views import REFEREE
from turnlog.v1.audit_service_pb2 import RefusedCommand
from turnlog.v1.verdict_pb2 import Verdict
from turnlog.viewer.entries import Entries
from turnlog.viewer.reel import Reel
from turnlog.viewer.refusals import refusal_data
from turnlog.viewer.tracks import Pool
from turnlog.viewer.verdict import verdict_data

HOLDS_SECRETS = "This page holds every seat's secrets, and the match may still be going on."


def page_data(
    record: Record,
    games: Catalog,
    verdict: Verdict,
    viewer: int = REFEREE,
    refusals: Sequence[RefusedCommand] = (),
    opens_at: int | None = None,
) -> dict[str, Any]:
    """The referee's page holds every view. Any other viewer's holds that view alone."""
    data: dict[str, Any] = {
        "match": {"id": record.match_id, "game": record.game, "warning": ""},
        "verdict": verdict_data(verdict, viewer),
        "opensAt": opens_at,
        "entries": [],
    }
    playable = verdict.seq if verdict.valid else min(verdict.seq, verdict.fault.seq)
    terms = None
    with _up_to_the_fault(verdict):
        terms = Moment.opening(games, record.lines[0].entry).terms if playable else None
    if terms is None:
        return data

    require_viewer(record, viewer)
    viewers, pool = viewers_of(record) if viewer == REFEREE else [viewer], Pool()
    reel, entries = Reel(terms, viewers, pool), Entries(record, terms.game.rulebook, pool)
    with _up_to_the_fault(verdict):
        for frames in islice(frames_for_each(record, games, viewers), playable):
            reel.add(frames)
            entries.add(frames[0])

    shown = [r for r in refusals if viewer in (REFEREE, r.seat) and r.after_seq <= len(entries)]
    data["match"] |= _match(record, terms, verdict, viewer)
    return data | {
        **entries.as_data(),
        **reel.as_data(),
        "pool": pool.values(),
        "refusals": [refusal_data(terms, refusal) for refusal in shown],
        "rules": _rules(terms, reel.cited | {refusal.rule for refusal in shown}),
    }


@contextmanager
def _up_to_the_fault(verdict: Verdict) -> Iterator[None]:
    """A sealed record is checked as a whole, so its damage may lie before the entry at fault."""
    try:
        yield
    except (Invalid, GameFault):
        if verdict.valid:
            raise


def _match(record: Record, terms: Terms, verdict: Verdict, viewer: int) -> dict[str, Any]:
    created, rulebook, is_referee = terms.created, terms.game.rulebook, viewer == REFEREE
    labels = [text.value for text in record.lines[0].texts if text.kind is TextKind.LABEL]
    origin = {"id": created.origin.match_id, "seq": created.origin.seq}
    result = tell_result(verdict.result) if verdict.HasField("result") else "Not over yet."
    return {
        "game": terms.game.name,
        "colours": [seat_colour(seat) for seat in terms.setup.all_seats],
        "result": result if verdict.valid else "",
        "origin": origin if created.HasField("origin") else None,
        # Labels are for the operator's side, as they are on a server.
        "labels": labels if is_referee else [],
        "warning": HOLDS_SECRETS if is_referee and verdict.status not in OVER else "",
        "standing": rulebook.standing,
    }


def _rules(terms: Terms, cited: set[str]) -> dict[str, str]:
    rules = {**GENERAL.rules, **terms.game.rulebook.rules}
    return {rule.id: rule.text for rule in rules.values() if rule.id in cited}
